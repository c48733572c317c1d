//! Gaussian splats in a scene.

use glam::{DAffine3, DVec3};
use longshot_captures::Crops;
use longshot_captures::splats::SplatSet;
use longshot_ecs::{AssetRef, Component, Components, Reflect};

use super::cropping::crops_round;
use super::{bounds_of, mesh_of};
use crate::asset::{GeometryError, Handle, Payload};
use crate::{Bounds, Extractor, Ray, Solid, SolidMesh, Surroundings};

/// Draws the Gaussian splats of a model's file.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Splats {
    /// The model's file.
    pub model: AssetRef,
    /// Which of its nodes has them.
    pub node: u32,
    /// Scales the opacity of each splat.
    #[reflect(min = 0.0, max = 1.0)]
    pub opacity: f32,
    /// The highest degree of the harmonics that change colours with the view. At 0 nothing shines.
    #[reflect(min = 0.0, max = 3.0)]
    pub harmonics: u32,
    /// Whether splats grow fainter as they are widened to a pixel. It suits captures that were trained so.
    pub antialiased: bool,
    /// What splats are sorted by. If any capture asks for distance, all are sorted by that.
    pub order: SplatOrder,
}

/// What splats are sorted by.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SplatOrder {
    /// Along the view's axis, as most captures are trained.
    #[default]
    Depth,
    /// From the eye, so that turning changes no order and a panorama has no seams.
    Distance,
}

impl Default for Splats {
    fn default() -> Self {
        Self {
            model: AssetRef::default(),
            node: 0,
            opacity: 1.0,
            harmonics: 3,
            antialiased: false,
            order: SplatOrder::Depth,
        }
    }
}

/// The splats of a model's node.
#[derive(Debug)]
pub struct SplatPayload {
    pub set: Handle<SplatSet>,
    /// How their file asks for them to be drawn.
    pub style: Splats,
}

impl Payload for SplatPayload {
    fn name(&self) -> &'static str {
        "Splats"
    }

    fn components(&self, model: &AssetRef, node: u32, out: &mut Components<'_>) {
        out.add(Splats { model: model.clone(), node, ..self.style });
    }
}

/// What an entity with [`Splats`] draws.
pub struct ShownSplats {
    pub style: Splats,
    /// `None` while their file is missing.
    pub set: Option<Handle<SplatSet>>,
    pub crops: Crops,
}

/// The extractor of [`Splats`].
#[derive(Clone)]
pub struct SplatSets;

impl Extractor for SplatSets {
    type Component = Splats;
    type Output = ShownSplats;

    fn extract(&mut self, style: &Splats, _: Option<&ShownSplats>) -> ShownSplats {
        ShownSplats { style: style.clone(), set: None, crops: Crops::default() }
    }

    /// The file is watched and read as a model.
    fn files(_: &Splats) -> Vec<AssetRef> {
        Vec::new()
    }
}

impl ShownSplats {
    pub(super) fn fitted(&self, surroundings: &Surroundings<'_>) -> Option<Self> {
        let set = surroundings
            .payload::<SplatPayload>(&self.style.model, self.style.node)
            .map(|own| own.set.clone());
        let crops = crops_round(surroundings);
        (set != self.set || crops != self.crops).then(|| Self { style: self.style.clone(), set, crops })
    }
}

impl Solid for ShownSplats {
    fn bounds(&self) -> Bounds {
        bounds_of(self.set.as_ref().map(|set| self.crops.subject(set.body(), set.extent())))
    }

    fn tight_bounds(&self, transform: &DAffine3) -> Bounds {
        bounds_of(self.set.as_ref().map(|set| set.tight_extent(transform, &self.crops)))
    }

    fn subject_bounds(&self, transform: &DAffine3) -> Bounds {
        self.bounds().transformed(transform)
    }

    fn cast_ray(&self, ray: &Ray) -> Option<(f64, DVec3)> {
        let distance =
            self.set.as_ref()?.cast_ray(ray.origin, ray.direction, &self.crops, self.style.opacity)?;
        Some((distance, -ray.direction.normalize()))
    }

    fn triangle_count(&self) -> usize {
        0
    }

    fn to_mesh(&self) -> Result<SolidMesh, GeometryError> {
        let points = self.set.iter().flat_map(|set| set.as_points(&self.crops));
        let warning = Some("is made of splats: only their centres and plain colours were exported".into());
        Ok(SolidMesh { mesh: mesh_of("Splats", points)?, warning })
    }
}
