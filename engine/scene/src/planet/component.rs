//! The authored description of a planet.

use glam::{DVec2, Vec3};
use longshot_ecs::{AssetRef, Component};

/// The land and sea of a planet or a moon whose centre is at the entity.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Planet {
    /// Of sea level. If the entity has an Atmosphere, its radius counts instead.
    #[reflect(unit = "m", min = 0.001, max = 1e10)]
    pub radius: f64,
    /// Each number gives other continents.
    pub seed: u32,
    /// About the height of the highest mountains. No more than a twentieth of the radius counts.
    #[reflect(unit = "m", min = 0.0, max = 1e9)]
    pub relief: f64,
    /// The share of the surface that is sea. With a map, any share but 0 floods what is below sea level.
    #[reflect(min = 0.0, max = 1.0)]
    pub sea: f32,
    /// How much grows where the climate lets it.
    #[reflect(min = 0.0, max = 1.0)]
    pub life: f32,
    /// How much warmer than the Earth it is, which moves the ice caps and the snow line.
    #[reflect(unit = "°C", min = -100.0, max = 100.0)]
    pub warmth: f32,
    /// How thickly it is cratered. The more, the less it is worn by water and the less snow lies.
    #[reflect(min = 0.0, max = 1.0)]
    pub craters: f32,
    /// The colour of bare ground.
    #[reflect(color, min = 0.0, max = 1.0)]
    pub soil: Vec3,
    /// Of the place that is at the top, straight up from the centre. North is −Z there.
    #[reflect(unit = "°", min = -90.0, max = 90.0)]
    pub latitude: f64,
    /// Of that place, eastward.
    #[reflect(unit = "°", min = -360.0, max = 360.0)]
    pub longitude: f64,
    /// The radius of the dry, level ground at the top; 0 leaves it as nature has it. No more than a fiftieth of the
    /// planet's radius counts.
    #[reflect(unit = "m", min = 0.0, max = 1e9)]
    pub clearing: f64,
    /// How far above sea level that ground is.
    #[reflect(unit = "m", min = 0.0, max = 1e9)]
    pub clearing_height: f64,
    /// An equirectangular picture of the ground's colours, with longitude 0 in its middle.
    pub color_map: AssetRef,
    /// An equirectangular picture of its heights, best as a 16-bit PNG or an EXR.
    pub height_map: AssetRef,
    /// How far above sea level that picture's black and its white are.
    #[reflect(unit = "m", min = -1e9, max = 1e9)]
    pub map_heights: DVec2,
}

impl Planet {
    /// Grey, dry and cratered, and the size of the Earth's.
    pub fn moon() -> Self {
        Self {
            radius: 1_737_400.0,
            sea: 0.0,
            life: 0.0,
            craters: 1.0,
            soil: Vec3::new(0.155, 0.148, 0.138),
            latitude: 10.0,
            clearing: 60.0,
            ..Self::default()
        }
    }
}

impl Default for Planet {
    fn default() -> Self {
        Self {
            radius: 6_371_000.0,
            seed: 1,
            relief: 6000.0,
            sea: 0.65,
            life: 1.0,
            warmth: 0.0,
            craters: 0.0,
            soil: Vec3::new(0.38, 0.27, 0.16),
            latitude: 45.0,
            longitude: 0.0,
            clearing: 300.0,
            clearing_height: 0.0,
            color_map: AssetRef::default(),
            height_map: AssetRef::default(),
            map_heights: DVec2::new(0.0, 8848.0),
        }
    }
}
