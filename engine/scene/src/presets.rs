//! Ready-made lighting, fog and lamps, with real-world values.

use glam::Vec3;

use crate::air::Atmosphere;
use crate::components::{Backdrop, Environment, Exposure, Fog, PointLight, SpotLight, Sun};
use crate::kelvin;

/// A time and weather whose sun, sky and exposure match.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightingPreset {
    pub name: &'static str,
    pub exposure: Exposure,
    pub sun_lux: f32,
    /// The sky's mean luminance.
    pub sky_nits: f32,
    sun_elevation: f32,
    sun_diameter: f32,
    sun_tint: Vec3,
    cloud_cover: f32,
    backdrop: Backdrop,
}

impl LightingPreset {
    pub const MIDDAY: Self = Self {
        name: "Midday",
        exposure: Exposure::manual(15.0, 16.0),
        sun_lux: 100_000.0,
        sky_nits: 9_000.0,
        sun_elevation: 60.0,
        sun_diameter: 0.53,
        sun_tint: Vec3::new(1.0, 0.96, 0.9),
        cloud_cover: 0.35,
        backdrop: Backdrop::Clouds,
    };
    pub const OVERCAST: Self = Self {
        name: "Overcast",
        exposure: Exposure::manual(12.0, 8.0),
        sun_lux: 10_000.0,
        sky_nits: 2_400.0,
        sun_elevation: 45.0,
        sun_diameter: 30.0,
        sun_tint: Vec3::new(0.96, 0.98, 1.0),
        cloud_cover: 1.0,
        ..Self::MIDDAY
    };
    pub const SUNSET: Self = Self {
        name: "Sunrise/Sunset",
        exposure: Exposure::manual(10.0, 4.0),
        sun_lux: 2_500.0,
        sky_nits: 420.0,
        sun_elevation: 8.0,
        sun_tint: Vec3::new(1.0, 0.62, 0.34),
        ..Self::MIDDAY
    };
    pub const INDOORS: Self = Self {
        name: "Indoors",
        exposure: Exposure::manual(8.0, 2.8),
        sun_lux: 600.0,
        sky_nits: 120.0,
        sun_diameter: 12.0,
        sun_tint: Vec3::new(1.0, 0.92, 0.8),
        backdrop: Backdrop::Gradient,
        ..Self::MIDDAY
    };
    pub const TWILIGHT: Self = Self {
        name: "Twilight",
        exposure: Exposure::manual(4.0, 2.0),
        sun_lux: 40.0,
        sky_nits: 5.0,
        sun_elevation: 1.5,
        sun_diameter: 8.0,
        sun_tint: Vec3::new(1.0, 0.5, 0.32),
        ..Self::MIDDAY
    };
    /// The sun stands in for a full moon.
    pub const NIGHT: Self = Self {
        name: "Night",
        exposure: Exposure::manual(-2.0, 1.4),
        sun_lux: 0.3,
        sky_nits: 0.008,
        sun_elevation: 40.0,
        sun_tint: Vec3::new(0.65, 0.78, 1.0),
        backdrop: Backdrop::Stars,
        ..Self::MIDDAY
    };
    pub const ALL: &[Self] =
        &[Self::MIDDAY, Self::OVERCAST, Self::SUNSET, Self::INDOORS, Self::TWILIGHT, Self::NIGHT];

    /// Sets the sun, sky and exposure. A file or colour backdrop stays, and is made to suit the exposure.
    pub fn apply(&self, environment: &mut Environment) {
        match environment.backdrop {
            Backdrop::File => environment.file_exposure = Some(100.0),
            Backdrop::Color => {}
            _ => environment.backdrop = self.backdrop,
        }
        environment.brightness = self.sky_nits;
        environment.cloud_cover = self.cloud_cover;
        let Exposure { ev100, aperture, .. } = self.exposure;
        environment.exposure = Exposure { ev100, aperture, ..environment.exposure };
        let sun = &mut environment.sun;
        (sun.lux, sun.multiplier, sun.tint) = (self.sun_lux, 1.0, self.sun_tint);
        sun.kelvin = kelvin::WHITE;
        (sun.elevation, sun.diameter) = (self.sun_elevation, self.sun_diameter);
        // A wide sun stands for light through cloud or a window, which has no disc.
        sun.disc = self.sun_diameter < 1.0;
    }
}

/// A thickness of fog.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FogPreset {
    pub name: &'static str,
    /// How far off a dark thing can just be made out, in metres.
    pub visibility: f32,
    falloff: f32,
}

impl FogPreset {
    pub const ALL: &[Self] = &[
        Self { name: "Very thin", visibility: 20_000.0, falloff: 600.0 },
        Self { name: "Thin", visibility: 4_000.0, falloff: 200.0 },
        Self { name: "Moderate", visibility: 800.0, falloff: 80.0 },
        Self { name: "Thick", visibility: 150.0, falloff: 50.0 },
        Self { name: "Very thick", visibility: 35.0, falloff: 40.0 },
    ];

    /// Turns the fog on and fills in all but its height.
    pub fn apply(&self, fog: &mut Fog) {
        // Visibility is where 2% of the contrast is left.
        let density = -0.02_f32.ln() / self.visibility;
        let start = (self.visibility * 0.01).min(20.0);
        *fog = Fog {
            enabled: true,
            density,
            start,
            falloff: self.falloff,
            height: fog.height,
            ..Fog::default()
        };
    }
}

/// A familiar lamp.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LampPreset {
    pub name: &'static str,
    pub lumens: f32,
    color: Vec3,
    range: f32,
    /// A spot's outer angle.
    cone: f32,
}

const FLAME: Vec3 = Vec3::new(1.0, 0.5, 0.18);
const TUNGSTEN: Vec3 = Vec3::new(1.0, 0.76, 0.5);
const DAYLIGHT: Vec3 = Vec3::new(1.0, 0.97, 0.94);

impl LampPreset {
    pub const POINTS: &[Self] = &[
        Self::new("Candle", 12.0, FLAME, 5.0, 90.0),
        Self::new("40 W bulb", 450.0, TUNGSTEN, 15.0, 90.0),
        Self::new("60 W bulb", 800.0, TUNGSTEN, 20.0, 90.0),
        Self::new("100 W bulb", 1_600.0, TUNGSTEN, 25.0, 90.0),
        Self::new("200 W bulb", 3_000.0, TUNGSTEN, 35.0, 90.0),
        Self::new("Floodlight", 10_000.0, DAYLIGHT, 60.0, 90.0),
    ];
    pub const SPOTS: &[Self] = &[
        Self::new("Desk lamp", 400.0, TUNGSTEN, 8.0, 45.0),
        Self::new("Torch", 200.0, DAYLIGHT, 50.0, 12.0),
        Self::new("Headlight", 1_500.0, DAYLIGHT, 120.0, 20.0),
        Self::new("Stage spot", 15_000.0, TUNGSTEN, 150.0, 15.0),
        Self::new("Searchlight", 150_000.0, DAYLIGHT, 3_000.0, 3.0),
    ];

    const fn new(name: &'static str, lumens: f32, color: Vec3, range: f32, cone: f32) -> Self {
        Self { name, lumens, color, range, cone }
    }

    /// Sets lumens, colour and range; the multiplier and shadows stay.
    pub fn apply_to_point(&self, light: &mut PointLight) {
        (light.lumens, light.color, light.range) = (self.lumens, self.color, self.range);
        light.kelvin = kelvin::WHITE;
    }

    /// Sets lumens, colour, range and cone; the multiplier and shadows stay.
    pub fn apply_to_spot(&self, light: &mut SpotLight) {
        (light.lumens, light.color, light.range) = (self.lumens, self.color, self.range);
        light.kelvin = kelvin::WHITE;
        (light.inner_angle, light.outer_angle) = (self.cone * 0.7, self.cone);
    }
}

impl Environment {
    /// As it suits an [`Atmosphere`]: the sun as it is in space, stars behind the air, and an exposure that follows the day.
    #[must_use]
    pub fn under_open_sky(mut self) -> Self {
        /// Makes the light of a clear noon white at the ground, as a camera set for daylight does.
        const DAYLIGHT_BALANCE: Vec3 = Vec3::new(0.96, 1.0, 1.1);
        let Sun { azimuth, elevation, shadows, .. } = self.sun;
        self.sun = Sun {
            azimuth,
            elevation,
            shadows,
            lux: Atmosphere::SUN_LUX,
            tint: DAYLIGHT_BALANCE,
            ..Sun::default()
        };
        (self.backdrop, self.brightness) = (Backdrop::Stars, LightingPreset::NIGHT.sky_nits);
        self.exposure = Exposure { automatic: true, ev100: 14.0, ..self.exposure };
        self.ground.enabled = false;
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lighting_preset_shows_a_grey_card_that_faces_the_sun_as_a_mid_tone() {
        for preset in LightingPreset::ALL {
            let mut environment = Environment::default();
            preset.apply(&mut environment);
            let nits = 0.18 * (environment.sun.lux / std::f32::consts::PI + environment.brightness);
            let shown = nits / environment.exposure.white();
            assert!((0.05..0.3).contains(&shown), "{}: {shown}", preset.name);
        }
    }
}
