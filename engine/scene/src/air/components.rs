//! What is authored of the air: a planet's atmosphere, its clouds, and the place and time.

use glam::{Vec2, Vec3};
use longshot_ecs::Component;

/// The air round a planet whose centre is at the entity. The environment's sun lights it from outside, and it takes
/// the place of the backdrop, but for the stars.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Atmosphere {
    /// Of the planet, at sea level.
    #[reflect(unit = "m", min = 1.0, max = 1e10)]
    pub radius: f64,
    /// How much air there is overhead; Earth has 1.
    #[reflect(min = 0.0, max = 20.0)]
    pub density: f32,
    /// The optical depth of dust and droplets overhead: 0.02 in the mountains, 0.3 on a hazy day.
    #[reflect(min = 0.0, max = 2.0)]
    pub haze: f32,
    /// The part of the light that the haze scatters. It absorbs the rest.
    #[reflect(color)]
    pub haze_color: Vec3,
    /// How much ozone there is, which makes twilight blue; Earth has 1.
    #[reflect(min = 0.0, max = 20.0)]
    pub ozone: f32,
    /// The planet's mean colour. It lights the air from below, and is seen where nothing covers the planet.
    #[reflect(color)]
    pub ground_color: Vec3,
}

/// A layer of clouds round the planet of the entity's `Atmosphere`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Clouds {
    /// How much of the ground they cover at the planet's top. Far from there the weather varies.
    #[reflect(min = 0.0, max = 1.0)]
    pub cover: f32,
    /// Of their undersides, above sea level.
    #[reflect(unit = "m", min = 0.0, max = 1e6)]
    pub altitude: f32,
    /// How tall the tallest are.
    #[reflect(unit = "m", min = 0.1, max = 1e5)]
    pub thickness: f32,
    /// The usual distance from one to the next.
    #[reflect(unit = "m", min = 0.1, max = 1e6)]
    pub size: f32,
    /// How fast they drift along X and Z, as the timeline runs.
    #[reflect(unit = "m/s", min = -1e5, max = 1e5)]
    pub wind: Vec2,
    /// Chooses among all skies with these numbers.
    #[reflect(max = 9999)]
    pub seed: u32,
}

/// A place on Earth and a moment, which put the environment's sun where it then is. An `Atmosphere` also gets the
/// moon, and stars that turn.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct TimeOfDay {
    /// By the local clock. Key it for a time-lapse; from 24 on it is the next day.
    #[reflect(unit = "h", min = -1e5, max = 1e5)]
    pub hour: f64,
    /// Of the month. One past its end counts into the next.
    #[reflect(min = 1, max = 31)]
    pub day: u32,
    /// From 1 for January.
    #[reflect(min = 1, max = 12)]
    pub month: u32,
    /// Of the Gregorian calendar.
    #[reflect(min = 1600, max = 2400)]
    pub year: u32,
    /// North of the equator.
    #[reflect(unit = "°", min = -90.0, max = 90.0)]
    pub latitude: f64,
    /// East of Greenwich.
    #[reflect(unit = "°", min = -180.0, max = 180.0)]
    pub longitude: f64,
    /// How far the clock is ahead of UTC, summer time included. Without it, the longitude's own hour.
    #[reflect(unit = "h", min = -12.0, max = 14.0)]
    pub time_zone: Option<f64>,
    /// The bearing of north: 0° is −Z and 90° is +X.
    #[reflect(unit = "°", min = -360.0, max = 360.0)]
    pub north: f64,
}

impl Atmosphere {
    pub const EARTH_RADIUS: f64 = 6_371_000.0;
    /// The sun's illuminance outside Earth's air.
    pub const SUN_LUX: f32 = 128_000.0;

    /// The metres over which the air thins by a factor of e. It goes as the root of the radius, which gives Earth
    /// 8 km and Jupiter its 27, and stays a thin shell on the smallest planet.
    pub fn scale_height(&self) -> f64 {
        (8000.0 * (self.radius / Self::EARTH_RADIUS).sqrt()).min(self.radius / 60.0)
    }
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self {
            radius: Self::EARTH_RADIUS,
            density: 1.0,
            haze: 0.07,
            haze_color: Vec3::splat(0.93),
            ozone: 1.0,
            ground_color: Vec3::new(0.11, 0.13, 0.09),
        }
    }
}

impl Default for Clouds {
    fn default() -> Self {
        let wind = Vec2::new(8.0, 3.0);
        Self { cover: 0.25, altitude: 1500.0, thickness: 1500.0, size: 2500.0, wind, seed: 0 }
    }
}

impl Default for TimeOfDay {
    fn default() -> Self {
        let (latitude, longitude) = (45.0, 0.0);
        Self { hour: 15.0, day: 1, month: 5, year: 2026, latitude, longitude, time_zone: None, north: 0.0 }
    }
}
