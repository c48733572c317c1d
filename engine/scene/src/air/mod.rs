//! A planet's air: its components, and the numbers that it is drawn with.

mod almanac;
mod components;
mod medium;
mod surroundings;
mod tables;
#[cfg(test)]
mod tests;

use glam::{DQuat, DVec3, Quat, Vec3};
use longshot_ecs::Registry;

use crate::asset::Handle;
use crate::frame::DistantLight;
pub(crate) use almanac::Heavens;
pub use components::{Atmosphere, Clouds, TimeOfDay};
pub use medium::{Medium, TOP};
pub use surroundings::Place;
pub use tables::{Table, Tables};

/// Moonlight is really a little warmer than sunlight, but eyes and films see it as cool.
const MOON_TINT: Vec3 = Vec3::new(0.86, 1.01, 1.3);

pub(crate) fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    registry.register::<Atmosphere>()?.register::<Clouds>()?.register::<TimeOfDay>().map(drop)
}

/// An atmosphere at its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Air {
    pub centre: DVec3,
    /// In metres, as is the scale height.
    pub radius: f64,
    pub scale_height: f64,
    /// A new handle only when the medium changes.
    pub tables: Handle<Tables>,
    /// The sun and the moon, outside the air. One that is missing is dark.
    pub lights: [DistantLight; 2],
    pub clouds: Option<Clouds>,
    /// From the world to the axes in which stars stand still.
    pub to_stars: Quat,
}

impl Air {
    /// Under `sun`, with no clouds or moon. It shares the tables of `earlier` if it can.
    pub fn new(
        atmosphere: &Atmosphere,
        centre: DVec3,
        sun: Option<DistantLight>,
        earlier: Option<&Self>,
    ) -> Self {
        let medium = Medium::of(atmosphere);
        let tables = earlier.map(|air| air.tables.clone()).filter(|tables| tables.medium == medium);
        let dark = DistantLight {
            direction: Vec3::Y,
            lux: Vec3::ZERO,
            angular_radius: 0.0,
            disc: false,
            shadows: false,
        };
        Self {
            centre,
            radius: atmosphere.radius,
            scale_height: atmosphere.scale_height(),
            tables: tables.unwrap_or_else(|| Handle::new(Tables::new(medium))),
            lights: [sun.unwrap_or(dark), dark],
            clouds: None,
            to_stars: Quat::IDENTITY,
        }
    }

    pub(crate) fn under(self, heavens: &Heavens) -> Self {
        let sun = self.lights[0];
        let moon = DistantLight {
            direction: heavens.moon.as_vec3(),
            lux: sun.lux * MOON_TINT * heavens.moonlight() as f32,
            angular_radius: heavens.moon_radius as f32,
            disc: true,
            ..sun
        };
        Self { lights: [sun, moon], to_stars: heavens.to_stars.as_quat(), ..self }
    }

    /// Whether it differs from one moment to the next.
    pub fn drifts(&self) -> bool {
        self.clouds.is_some_and(|clouds| clouds.wind != glam::Vec2::ZERO)
    }

    /// From the world to the axes in which clouds stand still. Wind turns them about the planet's centre.
    pub fn to_clouds(&self, time: f64) -> Quat {
        let wind =
            self.clouds.map_or(DVec3::ZERO, |clouds| Vec3::new(clouds.wind.x, 0.0, clouds.wind.y).as_dvec3());
        DQuat::from_scaled_axis(wind.cross(DVec3::Y) * time / self.radius).as_quat()
    }
}
