//! Lights in physical units.

use glam::Vec3;
use longshot_ecs::Component;

/// Shines equally in all directions.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct PointLight {
    /// All the light that it gives: 12 for a candle, 800 for a bulb.
    #[reflect(unit = "lm", min = 0.0, max = 1e30)]
    pub lumens: f32,
    /// Scales the lumens.
    #[reflect(min = 0.0, max = 1e6)]
    pub multiplier: f32,
    /// The colour of its light.
    #[reflect(color)]
    pub color: Vec3,
    /// Where it has faded to nothing. At 0 it reaches as far as it can be seen.
    #[reflect(unit = "m", min = 0.0, max = 1e13)]
    pub range: f32,
    /// Whether it casts shadows.
    pub shadows: bool,
}

/// Shines in a cone along its −Z.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct SpotLight {
    /// All the light that it gives. A narrower cone is brighter.
    #[reflect(unit = "lm", min = 0.0, max = 1e30)]
    pub lumens: f32,
    /// Scales the lumens.
    #[reflect(min = 0.0, max = 1e6)]
    pub multiplier: f32,
    /// The colour of its light.
    #[reflect(color)]
    pub color: Vec3,
    /// Where it has faded to nothing. At 0 it reaches as far as it can be seen.
    #[reflect(unit = "m", min = 0.0, max = 1e13)]
    pub range: f32,
    /// Whether it casts shadows.
    pub shadows: bool,
    /// From the axis to where the beam starts to fade. It is never wider than the cone.
    #[reflect(unit = "°", min = 0.0, max = 90.0)]
    pub inner_angle: f32,
    /// From the axis to the edge of the cone.
    #[reflect(unit = "°", min = 0.01, max = 90.0)]
    pub outer_angle: f32,
}

/// Shines along its −Z from far away, beside the environment's sun.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct DirectionalLight {
    /// The illuminance on a surface that faces it.
    #[reflect(unit = "lx", min = 0.0, max = 1e30)]
    pub lux: f32,
    /// The colour of its light.
    #[reflect(color)]
    pub color: Vec3,
    /// Whether it casts shadows.
    pub shadows: bool,
}

impl PointLight {
    /// Candela times this is lumens.
    pub const SOLID_ANGLE: f32 = 4.0 * std::f32::consts::PI;

    pub fn candela(&self) -> f32 {
        self.lumens * self.multiplier / Self::SOLID_ANGLE
    }
}

impl SpotLight {
    /// The inner angle that is drawn.
    pub fn beam_angle(&self) -> f32 {
        self.inner_angle.min(self.outer_angle)
    }

    /// Candela on the axis times this is lumens: the cone, weighted by glTF's squared fade.
    pub(crate) fn solid_angle(&self) -> f32 {
        let [inner, outer] = [self.beam_angle(), self.outer_angle].map(|a| f64::from(a).to_radians().cos());
        (std::f64::consts::TAU * (1.0 - inner + (inner - outer) / 3.0)) as f32
    }

    /// On the axis.
    pub(crate) fn candela(&self) -> f32 {
        self.lumens * self.multiplier / self.solid_angle()
    }
}

impl Default for PointLight {
    fn default() -> Self {
        Self { lumens: 800.0, multiplier: 1.0, color: Vec3::ONE, range: 20.0, shadows: false }
    }
}

impl Default for SpotLight {
    fn default() -> Self {
        Self {
            lumens: 800.0,
            multiplier: 1.0,
            color: Vec3::ONE,
            range: 30.0,
            shadows: false,
            inner_angle: 20.0,
            outer_angle: 30.0,
        }
    }
}

impl Default for DirectionalLight {
    fn default() -> Self {
        Self { lux: 1.0, color: Vec3::ONE, shadows: true }
    }
}
