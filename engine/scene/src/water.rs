//! Water: a lake, or a sea without end.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use longshot_ecs::{Component, Registry};

use crate::asset::{GeometryData, GeometryError, Material, Mesh};
use crate::{Bounds, Extraction, Extractor, Ray, Solid, SolidMesh};

/// Picking takes a sea for a plane, which on a planet it is not; so it is picked from no further than this.
const PICKED_WITHIN: f64 = 50_000.0;

/// Water whose level is its entity's. Whatever rises through it makes its shore.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Water {
    /// Goes to the horizon, and round the planet of an Atmosphere.
    pub endless: bool,
    /// Its extent along X and Z. Of an endless sea, the part that is framed and exported.
    #[reflect(above = 0.0, max = 1e7, unit = "m")]
    pub size: DVec2,
    /// From trough to crest, of the highest third of the waves. At most a tenth of their length is drawn.
    #[reflect(min = 0.0, max = 100.0, unit = "m")]
    pub wave_height: f32,
    /// From crest to crest, of the highest waves.
    #[reflect(min = 0.1, max = 1000.0, unit = "m")]
    pub wave_length: f32,
    /// Which way the waves go: 0 is toward −Z, and 90 toward +X.
    #[reflect(unit = "°")]
    pub direction: f32,
    /// How much the wind ruffles it: from a mirror at 0 to a fresh breeze at 1.
    #[reflect(min = 0.0, max = 2.0)]
    pub ripples: f32,
    /// How much the ripples gather in drifting patches, with calm between.
    #[reflect(min = 0.0, max = 1.0)]
    pub gusts: f32,
    /// 1 is the true speed of waves of their length.
    #[reflect(min = 0.0, max = 100.0)]
    pub speed: f32,
    /// Of water too deep to see through.
    #[reflect(color, min = 0.0, max = 1.0)]
    pub color: Vec3,
    /// What a white bed looks like under a metre of it.
    #[reflect(color, min = 0.0, max = 1.0)]
    pub tint: Vec3,
    /// The depth at which the bed is lost to sight.
    #[reflect(min = 0.01, max = 1000.0, unit = "m")]
    pub clarity: f32,
    /// The depth over which it fades in at its edge.
    #[reflect(min = 0.0, max = 100.0, unit = "m")]
    pub shore: f32,
    /// How much there is in the surf and on the steepest crests.
    #[reflect(min = 0.0, max = 1.0)]
    pub foam: f32,
}

/// A calm lake.
impl Default for Water {
    fn default() -> Self {
        Self {
            endless: false,
            size: DVec2::splat(100.0),
            wave_height: 0.02,
            wave_length: 2.0,
            direction: 150.0,
            ripples: 0.15,
            gusts: 0.8,
            speed: 1.0,
            color: Vec3::new(0.005, 0.016, 0.016),
            tint: Vec3::new(0.55, 0.85, 0.8),
            clarity: 5.0,
            shore: 0.08,
            foam: 0.0,
        }
    }
}

impl Water {
    /// The open sea in a moderate breeze.
    pub fn sea() -> Self {
        Self {
            endless: true,
            wave_height: 0.8,
            wave_length: 22.0,
            ripples: 0.7,
            gusts: 0.4,
            color: Vec3::new(0.002, 0.014, 0.034),
            tint: Vec3::new(0.45, 0.87, 0.93),
            clarity: 20.0,
            shore: 0.1,
            foam: 0.8,
            ..Self::default()
        }
    }

    /// The wave height that is drawn: steeper waves would break.
    pub fn unbroken_height(&self) -> f32 {
        self.wave_height.min(self.wave_length / 10.0)
    }

    /// For each metre that light goes through it. Light goes about 2.15 metres for each of depth.
    pub fn absorption(&self) -> Vec3 {
        self.tint.map(|left| -left.max(1e-4).ln() / 2.15 + 1.5 / self.clarity)
    }
}

/// Makes scenes know water.
pub fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    Extraction::new(Waters).solid().add_to(registry)
}

#[derive(Clone)]
struct Waters;

impl Extractor for Waters {
    type Component = Water;
    type Output = Water;

    fn extract(&mut self, water: &Water, _: Option<&Water>) -> Water {
        water.clone()
    }
}

/// Its level, without the waves.
impl Solid for Water {
    fn bounds(&self) -> Bounds {
        Bounds::around(DVec3::ZERO, DVec3::new(self.size.x, 0.0, self.size.y) * 0.5)
    }

    fn cast_ray(&self, ray: &Ray) -> Option<(f64, DVec3)> {
        let distance = ray.meets_plane(DVec3::ZERO, DVec3::Y).filter(|_| ray.direction.y < 0.0)?;
        let is_inside = match self.endless {
            true => distance < PICKED_WITHIN,
            false => ray.at(distance).xz().abs().cmple(self.size * 0.5).all(),
        };
        is_inside.then_some((distance, DVec3::Y))
    }

    fn triangle_count(&self) -> usize {
        2
    }

    fn to_mesh(&self) -> Result<SolidMesh, GeometryError> {
        let corners = [[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]]
            .map(|at| Vec2::from(at) * self.size.as_vec2());
        let positions = corners.map(|at| Vec3::new(at.x, 0.0, at.y)).into();
        let geometry = GeometryData { positions, indices: vec![0, 1, 2, 0, 2, 3], ..GeometryData::default() };
        let material = Material {
            name: "Water".into(),
            base_color: self.tint.extend(1.0),
            roughness: 0.05 + 0.2 * self.ripples,
            transmission: 1.0,
            ior: 1.333,
            ..Material::clay()
        };
        let mesh = Mesh { name: "Water".into(), ..Mesh::new(geometry, material)? };
        Ok(SolidMesh { mesh, warning: Some("is exported as a flat pane of its size, without waves".into()) })
    }
}
