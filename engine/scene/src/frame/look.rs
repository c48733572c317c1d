//! The environment, resolved to the numbers that are drawn with.

use glam::{Quat, Vec3};

use crate::air::Air;
use crate::asset::{ColorTable, Handle};
use crate::components::{Backdrop, Environment, Exposure, Fog, Grade, Ground, Rendering};
use crate::sky::{Sky, luminance};

/// A sun or a moon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DistantLight {
    /// A unit vector that points at it.
    pub direction: Vec3,
    /// In each channel, on a surface that faces it.
    pub lux: Vec3,
    /// Radians.
    pub angular_radius: f32,
    /// Whether to draw it in the sky.
    pub disc: bool,
    pub shadows: bool,
}

/// Everything that is not at a place: sky, sun, ground, fog, lens and finish.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// A new handle only when its pixels change.
    pub sky: Handle<Sky>,
    /// Nits for each unit of the sky's values, as it lights the scene.
    pub sky_scale: Vec3,
    /// The same, as it is seen.
    pub backdrop_scale: Vec3,
    /// Radians about +Y, from the sky's pictures to the world.
    pub sky_rotation: f32,
    /// How much of the sky to draw clouds over.
    pub clouds: f32,
    /// The luminance of a bright star, in nits; zero for no stars.
    pub stars: f32,
    /// In world space, and outside any air.
    pub sun: Option<DistantLight>,
    /// It takes the place of the sky.
    pub air: Option<Air>,
    pub ground: Option<Ground>,
    pub exposure: Exposure,
    pub fog: Fog,
    pub rendering: Rendering,
    pub grade: Grade,
    /// What the grade's look holds, if that could be read.
    pub color_table: Option<Handle<ColorTable>>,
}

impl Default for Look {
    fn default() -> Self {
        static GRADIENT: std::sync::LazyLock<Handle<Sky>> =
            std::sync::LazyLock::new(|| Handle::new(Sky::gradient()));
        Self::new(&Environment::default(), GRADIENT.clone())
    }
}

impl Look {
    /// How many times brighter than the night sky a bright star is drawn.
    const STAR_CONTRAST: f32 = 60.0;
    /// A correct exposure shows a level white surface as this part of white.
    const EXPOSED_WHITE: f32 = 0.9;

    /// `environment` under `sky`, which must be the one for its backdrop. It has no fog, and the default finish.
    pub fn new(environment: &Environment, sky: Handle<Sky>) -> Self {
        let Environment { backdrop, brightness, sun, .. } = *environment;
        let sky_scale = match backdrop {
            Backdrop::Gradient | Backdrop::Clouds => Vec3::splat(brightness),
            Backdrop::Stars => Vec3::new(0.7, 0.95, 1.9) * brightness,
            Backdrop::Color => environment.color * brightness,
            Backdrop::File => Vec3::splat(environment.file_exposure.map_or(1.0, |percent| {
                let nits = luminance(sky.illuminance(Vec3::Y)) / std::f32::consts::PI;
                percent / 100.0 * Self::EXPOSED_WHITE * environment.exposure.white() / nits.max(1e-12)
            })),
            Backdrop::None => Vec3::ZERO,
        };
        // The daylight sky is painted round the sun, so it must not turn away from it.
        let sky_rotation = if backdrop == Backdrop::Clouds { 0.0 } else { environment.rotation.to_radians() };
        let light = if backdrop == Backdrop::File {
            sky.sun.map(|found| DistantLight {
                direction: Quat::from_rotation_y(sky_rotation) * found.direction,
                lux: found.lux * sky_scale,
                shadows: sun.shadows,
                ..found
            })
        } else {
            Some(DistantLight {
                direction: sun.toward(),
                lux: sun.illuminance(),
                angular_radius: sun.diameter.to_radians() * 0.5,
                disc: sun.disc && backdrop != Backdrop::None,
                shadows: sun.shadows,
            })
        };
        Self {
            sky,
            sky_scale,
            backdrop_scale: sky_scale,
            sky_rotation,
            clouds: if backdrop == Backdrop::Clouds { environment.cloud_cover } else { 0.0 },
            stars: if backdrop == Backdrop::Stars { brightness * Self::STAR_CONTRAST } else { 0.0 },
            sun: light.filter(|light| light.lux.max_element() > 0.0),
            air: None,
            ground: environment.ground.enabled.then_some(environment.ground),
            exposure: environment.exposure,
            fog: Fog::default(),
            rendering: Rendering::default(),
            grade: Grade::default(),
            color_table: None,
        }
    }

    /// Whether it differs from the `other`, earlier one at most in how its light is exposed and finished, and
    /// needs no new reading of the meter.
    pub fn has_same_light(&self, other: &Self) -> bool {
        if self.exposure.automatic
            && !(other.exposure.automatic && other.exposure.ev100 == self.exposure.ev100)
        {
            return false;
        }
        let Rendering { tone_mapping, bloom, dithering, .. } = self.rendering;
        *self
            == Self {
                exposure: Exposure { aperture: other.exposure.aperture, ..self.exposure },
                rendering: Rendering { tone_mapping, bloom, dithering, ..other.rendering },
                grade: self.grade.clone(),
                color_table: self.color_table.clone(),
                ..other.clone()
            }
    }

    /// Replaces the whole environment by `sky`, its values times `scale` taken as nits, at the default
    /// exposure. The lens and finish stay.
    pub fn under(&self, sky: Handle<Sky>, scale: Vec3) -> Self {
        let plain = Self::new(&Environment { backdrop: Backdrop::File, ..Environment::default() }, sky);
        let sun = plain.sun.map(|sun| DistantLight { lux: sun.lux * scale, ..sun });
        let Self { rendering, grade, color_table, .. } = self.clone();
        Self { sky_scale: scale, backdrop_scale: scale, sun, rendering, grade, color_table, ..plain }
    }
}
