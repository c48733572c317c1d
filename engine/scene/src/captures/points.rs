//! Point clouds in a scene.

use glam::{DAffine3, DVec3, Vec3};
use longshot_captures::Crops;
use longshot_captures::points::PointTree;
use longshot_ecs::{AssetRef, Component, Components, Reflect};

use super::cropping::crops_round;
use super::{bounds_of, mesh_of};
use crate::asset::{GeometryError, Handle, Payload};
use crate::{Bounds, Extractor, Ray, Solid, SolidMesh, Surroundings};

/// A larger cloud is thinned as it is exported.
const MOST_EXPORTED: u64 = 20_000_000;

/// Draws the point cloud of a model's file.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct PointCloud {
    /// The model's file.
    pub model: AssetRef,
    /// Which of its nodes has it.
    pub node: u32,
    /// What gives each point its colour.
    pub color_by: ColorBy,
    /// The height or intensity at which the ramp of colours begins. Without it, the least of all clouds coloured so.
    #[reflect(min = -1e15, max = 1e15)]
    pub low: Option<f64>,
    /// The one at which it ends.
    #[reflect(min = -1e15, max = 1e15)]
    pub high: Option<f64>,
    /// Scales the points. At 1 they just close the gaps between them.
    #[reflect(min = 0.05, max = 8.0)]
    pub size: f32,
    /// How much points are darkened beside nearer ones, which shows their shape.
    #[reflect(min = 0.0, max = 1.0)]
    pub eye_dome: f32,
}

/// What gives a point its colour.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorBy {
    /// The colour that it was scanned with.
    #[default]
    Rgb,
    /// Its height in the world, from blue to red.
    Height,
    /// The strength of its echo, from dark to white.
    Intensity,
    /// What it was classed as, such as ground, plants or a building.
    Class,
}

impl Default for PointCloud {
    fn default() -> Self {
        Self {
            model: AssetRef::default(),
            node: 0,
            color_by: ColorBy::Rgb,
            low: None,
            high: None,
            size: 1.0,
            eye_dome: 0.5,
        }
    }
}

/// The point cloud of a model's node.
#[derive(Debug)]
pub struct CloudPayload(pub Handle<PointTree>);

impl Payload for CloudPayload {
    fn name(&self) -> &'static str {
        "Points"
    }

    fn components(&self, model: &AssetRef, node: u32, out: &mut Components<'_>) {
        let color_by = match self.0.facts() {
            facts if facts.brightest > 0 => ColorBy::Rgb,
            facts if facts.intensities[0] < facts.intensities[1] => ColorBy::Intensity,
            // The first two classes say that there is none.
            facts if facts.highest_class > 1 => ColorBy::Class,
            _ => ColorBy::Height,
        };
        out.add(PointCloud { model: model.clone(), node, color_by, ..PointCloud::default() });
    }
}

/// What an entity with a [`PointCloud`] draws.
pub struct ShownPoints {
    pub style: PointCloud,
    /// `None` while its file is missing.
    pub tree: Option<Handle<PointTree>>,
    pub crops: Crops,
}

/// The extractor of [`PointCloud`].
#[derive(Clone)]
pub struct Clouds;

impl Extractor for Clouds {
    type Component = PointCloud;
    type Output = ShownPoints;

    fn extract(&mut self, style: &PointCloud, _: Option<&ShownPoints>) -> ShownPoints {
        ShownPoints { style: style.clone(), tree: None, crops: Crops::default() }
    }

    /// The file is watched and read as a model.
    fn files(_: &PointCloud) -> Vec<AssetRef> {
        Vec::new()
    }
}

impl ShownPoints {
    pub(super) fn fitted(&self, surroundings: &Surroundings<'_>) -> Option<Self> {
        let tree =
            surroundings.payload::<CloudPayload>(&self.style.model, self.style.node).map(|own| own.0.clone());
        let crops = crops_round(surroundings);
        (tree != self.tree || crops != self.crops).then(|| Self { style: self.style.clone(), tree, crops })
    }
}

impl Solid for ShownPoints {
    fn bounds(&self) -> Bounds {
        bounds_of(self.tree.as_ref().map(|tree| self.crops.subject(tree.facts().body, tree.facts().extent)))
    }

    fn tight_bounds(&self, transform: &DAffine3) -> Bounds {
        bounds_of(self.tree.as_ref().map(|tree| tree.tight_extent(transform, &self.crops)))
    }

    fn subject_bounds(&self, transform: &DAffine3) -> Bounds {
        self.bounds().transformed(transform)
    }

    fn cast_ray(&self, ray: &Ray) -> Option<(f64, DVec3)> {
        let (distance, _) = self.tree.as_ref()?.cast_ray(ray.origin, ray.direction, &self.crops)?;
        Some((distance, -ray.direction.normalize()))
    }

    fn triangle_count(&self) -> usize {
        0
    }

    fn to_mesh(&self) -> Result<SolidMesh, GeometryError> {
        let (points, warning) =
            match self.tree.as_ref().map(|tree| tree.as_points(&self.crops, MOST_EXPORTED)) {
                None => (Vec::new(), None),
                Some(Ok((points, is_all))) => {
                    let thinned =
                        format!("is a large point cloud: {} of its points were exported", points.len());
                    (points, (!is_all).then_some(thinned))
                }
                Some(Err(fault)) => (Vec::new(), Some(format!("was left out: {fault}"))),
            };
        let has_colors = self.tree.as_ref().is_some_and(|tree| tree.facts().brightest > 0);
        let color =
            |own: [u8; 3]| if has_colors { Vec3::from(own.map(f32::from)) / 255.0 } else { Vec3::splat(0.7) };
        Ok(SolidMesh {
            mesh: mesh_of("Points", points.into_iter().map(|(at, own)| (at, color(own))))?,
            warning,
        })
    }
}
