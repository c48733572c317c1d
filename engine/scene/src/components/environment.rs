//! The sky, the sun, the ground and the exposure.

use glam::Vec3;
use longshot_ecs::{AssetRef, Component, Reflect};

/// What surrounds and lights the scene. The default suits a model opened by itself: 1 nit is about white.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Environment {
    /// What is seen behind everything, and lights it from all round.
    pub backdrop: Backdrop,
    /// The mean luminance of the upper half of a procedural sky, or of a white colour backdrop.
    #[reflect(unit = "nit", min = 0.0, max = 1e6)]
    pub brightness: f32,
    /// The colour of a colour backdrop.
    #[reflect(color)]
    pub color: Vec3,
    /// How much of the sky is cloud.
    #[reflect(min = 0.0, max = 1.0)]
    pub cloud_cover: f32,
    /// The equirectangular HDR or EXR picture of a file backdrop.
    pub file: Option<AssetRef>,
    /// Scales a file backdrop to this part of a correct exposure. Without it, the file's values are nits.
    #[reflect(unit = "%", min = 0.0)]
    pub file_exposure: Option<f32>,
    /// Turns the backdrop about +Y.
    #[reflect(unit = "°", min = -360.0, max = 360.0)]
    pub rotation: f32,
    /// How sharp the backdrop is.
    pub resolution: SkyResolution,
    /// The sun. A file backdrop brings its own instead.
    pub sun: Sun,
    /// An endless floor.
    pub ground: Ground,
    /// How much light makes a white pixel.
    pub exposure: Exposure,
}

/// A kind of sky.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backdrop {
    /// A plain gradient from blue overhead to grey below.
    #[default]
    Gradient,
    /// A daylight sky with clouds, which follows the sun.
    Clouds,
    /// A starfield.
    Stars,
    /// One colour all round.
    Color,
    /// A picture.
    File,
    /// Darkness.
    None,
}

/// How finely a backdrop is stored.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SkyResolution {
    Low,
    #[default]
    Medium,
    High,
}

/// A distant light.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Its bearing: 0° is −Z and 90° is +X.
    #[reflect(unit = "°", min = -360.0, max = 360.0)]
    pub azimuth: f32,
    /// Its height above the horizon.
    #[reflect(unit = "°", min = -90.0, max = 90.0)]
    pub elevation: f32,
    /// The illuminance on a surface that faces it.
    #[reflect(unit = "lx", min = 0.0, max = 1e7)]
    pub lux: f32,
    /// Scales the illuminance.
    #[reflect(min = 0.0, max = 1000.0)]
    pub multiplier: f32,
    /// The colour of its light.
    #[reflect(color)]
    pub tint: Vec3,
    /// The temperature of its light, which `tint` then filters: 3,500 for a low sun. 6,500 is white.
    #[reflect(unit = "K", min = 1000.0, max = 20000.0)]
    pub kelvin: f32,
    /// How wide it looks, which sets how soft its shadows are.
    #[reflect(unit = "°", min = 0.01, max = 45.0)]
    pub diameter: f32,
    /// Whether it is seen in the sky.
    pub disc: bool,
    /// Whether it casts shadows.
    pub shadows: bool,
}

/// A level plane that reaches the horizon and takes shadows.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// Whether there is one.
    pub enabled: bool,
    /// Its place along +Y.
    #[reflect(unit = "m")]
    pub height: f64,
    /// Its base colour.
    #[reflect(color)]
    pub color: Vec3,
}

/// The camera's response to light.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    /// Whether the picture is metered. It then keeps to `ev100` only while that is about right.
    pub automatic: bool,
    /// The exposure value at ISO 100: 15 for midday, 8 indoors. Higher is darker.
    #[reflect(unit = "EV", min = -16.0, max = 32.0)]
    pub ev100: f32,
    /// The stops by which an automatic exposure is made brighter.
    #[reflect(unit = "EV", min = -8.0, max = 8.0)]
    pub compensation: f32,
    /// The f-number. It sets the depth of field; the shutter makes up the exposure.
    #[reflect(min = 0.5, max = 64.0)]
    pub aperture: f32,
}

impl Sun {
    /// A unit vector that points at it.
    pub fn toward(&self) -> Vec3 {
        let (azimuth, elevation) = (self.azimuth.to_radians(), self.elevation.to_radians());
        Vec3::new(azimuth.sin() * elevation.cos(), elevation.sin(), -azimuth.cos() * elevation.cos())
    }

    pub(crate) fn point_to(&mut self, direction: Vec3) {
        self.azimuth = direction.x.atan2(-direction.z).to_degrees();
        self.elevation = direction.y.clamp(-1.0, 1.0).asin().to_degrees();
    }

    /// How much of it is above the level.
    pub(crate) fn part_risen(&self) -> f32 {
        (0.5 + self.elevation / self.diameter).clamp(0.0, 1.0)
    }

    /// Lux in each channel.
    pub(crate) fn illuminance(&self) -> Vec3 {
        self.tint * crate::kelvin::color(self.kelvin) * self.lux * self.multiplier
    }
}

/// The singleton of a scene that began empty or as a model: until it has an environment, its exposure is automatic.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(hidden)]
pub(crate) struct AutomaticExposure;

impl Environment {
    /// Makes the exposure manual at `ev100`. A backdrop that goes by the exposure keeps its light.
    pub fn lock_exposure(&mut self, ev100: f32) {
        let brighter = (self.exposure.ev100 - ev100).exp2();
        self.file_exposure = self.file_exposure.map(|percent| percent * brighter);
        self.exposure = Exposure { automatic: false, ev100, ..self.exposure };
    }
}

impl Exposure {
    pub const fn manual(ev100: f32, aperture: f32) -> Self {
        Self { automatic: false, ev100, compensation: 0.0, aperture }
    }

    /// The automatic EV100, where the meter asks for a picture that is `stops` darker.
    pub fn metered(&self, stops: f32) -> f32 {
        (self.ev100 + stops - self.compensation).clamp(-16.0, 32.0)
    }

    /// The luminance that saturates the sensor, in nits.
    pub fn white(&self) -> f32 {
        1.2 * self.ev100.exp2()
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            backdrop: Backdrop::default(),
            brightness: 0.5,
            color: Vec3::ONE,
            cloud_cover: 0.4,
            file: None,
            file_exposure: None,
            rotation: 0.0,
            resolution: SkyResolution::default(),
            sun: Sun::default(),
            ground: Ground::default(),
            exposure: Exposure::default(),
        }
    }
}

impl Default for Sun {
    fn default() -> Self {
        Self {
            azimuth: 210.0,
            elevation: 50.0,
            lux: 2.2,
            multiplier: 1.0,
            tint: Vec3::new(1.0, 0.97, 0.92),
            kelvin: crate::kelvin::WHITE,
            diameter: 0.53,
            disc: true,
            shadows: true,
        }
    }
}

impl Default for Ground {
    fn default() -> Self {
        Self { enabled: false, height: 0.0, color: Vec3::splat(0.25) }
    }
}

impl Default for Exposure {
    fn default() -> Self {
        Self::manual(-0.25, 4.0)
    }
}
