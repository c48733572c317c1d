//! The authored description of a terrain.

use glam::{DVec2, Vec2, Vec3};
use longshot_ecs::{AssetRef, Component, EntityRef, Reflect};

use crate::library::Pattern;

/// Ground made from a grid of heights, centred on its entity.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Terrain {
    /// Its extent along X and Z.
    #[reflect(above = 0.0, unit = "m")]
    pub size: DVec2,
    /// How far a white pixel is above the entity; black is level with it.
    #[reflect(min = 0.0, unit = "m")]
    pub height: f64,
    /// A PNG, TIFF or EXR picture of the heights. Its columns run along +X and its rows along +Z.
    pub heightmap: AssetRef,
    /// Hills to start from where there is no heightmap. With neither, the ground is flat.
    pub noise: Option<Noise>,
    /// Samples along the longer side, where there is no heightmap.
    #[reflect(min = 2.0, max = 8193.0)]
    pub resolution: u32,
    /// The ground's materials. Where nothing is painted, each lies over those before it by its own rule.
    #[reflect(absent = Layer::plain_set())]
    pub layers: [Layer; 4],
    /// The file of what brushes have sculpted and painted.
    #[reflect(hidden)]
    pub sculpt: AssetRef,
}

/// Fractal hills and mountains.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    /// Each number gives another landscape.
    pub seed: u32,
    /// About how many hills there are along the longer side.
    #[reflect(min = 0.1, max = 1000.0)]
    pub hills: f32,
    /// How much fine detail there is.
    #[reflect(min = 0.0, max = 1.0)]
    pub roughness: f32,
    /// From rolling hills at 0 to sharp ridges at 1.
    #[reflect(min = 0.0, max = 1.0)]
    pub ridges: f32,
    /// The part of the way to the edge that is left level, for building on.
    #[reflect(min = 0.0, max = 1.0)]
    pub clearing: f32,
    /// The part of the way in from the edge over which the ground sinks, to as far below zero as it is high.
    #[reflect(min = 0.0, max = 1.0)]
    pub coast: f32,
}

/// One of a terrain's four materials.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Layer {
    /// What the Land panel calls it.
    pub name: String,
    /// A material, which takes the place of all that follows but the slopes and heights.
    pub material: EntityRef,
    /// Procedural ground, at its true size. It shows where there is no texture.
    pub pattern: Pattern,
    /// Its colour from afar, which a pattern is tinted to. It multiplies a texture.
    #[reflect(color, min = 0.0, max = 1.0)]
    pub color: Vec3,
    /// From polished at 0 to matt at 1.
    #[reflect(min = 0.0, max = 1.0)]
    pub roughness: f32,
    /// A picture that is laid on from above, and repeated across the ground.
    pub texture: AssetRef,
    /// How wide one repeat of the texture is.
    #[reflect(min = 0.001, unit = "m")]
    pub repeat: f32,
    /// Unpainted, it covers ground between these slopes.
    #[reflect(min = 0.0, max = 90.0, unit = "°")]
    pub slopes: Vec2,
    /// Unpainted, it covers ground between these parts of the terrain's height; 0 and 1 mean no limit.
    #[reflect(min = 0.0, max = 1.0)]
    pub heights: Vec2,
}

impl Terrain {
    /// The most samples along a side.
    pub const MAX_SAMPLES: u32 = 8193;

    /// Hills from `seed`, `size` metres square and up to `height` metres high.
    pub fn from_noise(size: f64, height: f64, seed: u32) -> Self {
        let noise = Some(Noise { seed, ..Noise::default() });
        Self { size: DVec2::splat(size), height, noise, ..Self::default() }
    }
}

impl Default for Terrain {
    fn default() -> Self {
        let mut layers = Layer::plain_set();
        let patterns = [Pattern::Grass, Pattern::Earth, Pattern::Rock, Pattern::Snow];
        layers.iter_mut().zip(patterns).for_each(|(layer, pattern)| layer.pattern = pattern);
        Self {
            size: DVec2::splat(256.0),
            height: 40.0,
            heightmap: AssetRef::default(),
            noise: None,
            resolution: 257,
            layers,
            sculpt: AssetRef::default(),
        }
    }
}

impl Default for Noise {
    fn default() -> Self {
        Self { seed: 1, hills: 2.0, roughness: 0.5, ridges: 0.5, clearing: 0.0, coast: 0.0 }
    }
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            name: "Layer".into(),
            material: EntityRef::NONE,
            pattern: Pattern::None,
            color: Vec3::splat(0.3),
            roughness: 0.9,
            texture: AssetRef::default(),
            repeat: 4.0,
            slopes: Vec2::new(0.0, 90.0),
            heights: Vec2::new(0.0, 1.0),
        }
    }
}

impl Layer {
    /// Half the width of the blend at the ends of [`slopes`](Self::slopes) and [`heights`](Self::heights).
    pub const SOFTNESS: Vec2 = Vec2::new(4.0, 0.04);

    /// Grass, earth, rock and snow, as colours alone.
    fn plain_set() -> [Self; 4] {
        let layer = |name: &str, color: [f32; 3], slopes: [f32; 2], lowest: f32| Layer {
            name: name.into(),
            color: color.into(),
            slopes: slopes.into(),
            heights: Vec2::new(lowest, 1.0),
            ..Layer::default()
        };
        [
            layer("Grass", [0.09, 0.135, 0.04], [0.0, 90.0], 0.0),
            layer("Earth", [0.135, 0.11, 0.06], [27.0, 90.0], 0.0),
            layer("Rock", [0.17, 0.155, 0.135], [36.0, 90.0], 0.0),
            layer("Snow", [0.8, 0.82, 0.85], [0.0, 48.0], 0.68),
        ]
    }

    /// The least and greatest (slope, height) that it covers, with open ends moved out of reach.
    pub fn limits(&self) -> [Vec2; 2] {
        const OPEN: f32 = 1e5;
        let (low, high) =
            (Vec2::new(self.slopes.x, self.heights.x), Vec2::new(self.slopes.y, self.heights.y));
        [
            Vec2::select(low.cmple(Vec2::ZERO), Vec2::splat(-OPEN), low),
            Vec2::select(high.cmpge(Vec2::new(90.0, 1.0)), Vec2::splat(OPEN), high),
        ]
    }

    /// How much it covers unpainted ground of this (slope, height). The terrain's shader does the same.
    pub(super) fn cover(&self, ground: Vec2) -> f32 {
        let [low, high] = self.limits();
        let inside = (ground - low).min(high - ground) / Self::SOFTNESS * 0.5 + 0.5;
        inside.clamp(Vec2::ZERO, Vec2::ONE).element_product()
    }
}
