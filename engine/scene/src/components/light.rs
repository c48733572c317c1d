//! Lights in physical units.

use glam::{Vec2, Vec3};
use longshot_ecs::{AssetRef, Component};

use crate::asset::Profile;
use crate::kelvin;

/// That of a household bulb.
const RADIUS: f32 = 0.03;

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
    /// The temperature of its light, which `color` then filters: 2,700 for a bulb. 6,500 is white.
    #[reflect(unit = "K", min = 1000.0, max = 20000.0)]
    pub kelvin: f32,
    /// Where it has faded to nothing. At 0 it reaches as far as it can be seen.
    #[reflect(unit = "m", min = 0.0, max = 1e13)]
    pub range: f32,
    /// Of the ball that glows. A larger one casts softer shadows and has wider highlights.
    #[reflect(unit = "m", min = 0.0, max = 1e12, absent = 0.0)]
    pub radius: f32,
    /// Whether it casts shadows.
    #[reflect(absent = false)]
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
    /// The temperature of its light, which `color` then filters: 2,700 for a bulb. 6,500 is white.
    #[reflect(unit = "K", min = 1000.0, max = 20000.0)]
    pub kelvin: f32,
    /// Where it has faded to nothing. At 0 it reaches as far as it can be seen.
    #[reflect(unit = "m", min = 0.0, max = 1e13)]
    pub range: f32,
    /// Of the ball that glows. A larger one casts softer shadows and has wider highlights.
    #[reflect(unit = "m", min = 0.0, max = 1e12, absent = 0.0)]
    pub radius: f32,
    /// Whether it casts shadows.
    #[reflect(absent = false)]
    pub shadows: bool,
    /// From the axis to where the beam starts to fade. It is never wider than the cone.
    #[reflect(unit = "°", min = 0.0, max = 90.0)]
    pub inner_angle: f32,
    /// From the axis to the edge of the cone.
    #[reflect(unit = "°", min = 0.01, max = 90.0)]
    pub outer_angle: f32,
}

/// A matte rectangle that shines from one side, along its −Z.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct AreaLight {
    /// All the light that it gives, whatever its size.
    #[reflect(unit = "lm", min = 0.0, max = 1e30)]
    pub lumens: f32,
    /// Scales the lumens.
    #[reflect(min = 0.0, max = 1e6)]
    pub multiplier: f32,
    /// The colour of its light.
    #[reflect(color)]
    pub color: Vec3,
    /// The temperature of its light, which `color` then filters: 2,700 for a bulb. 6,500 is white.
    #[reflect(unit = "K", min = 1000.0, max = 20000.0)]
    pub kelvin: f32,
    /// Along its X and Y, before the entity's scale. A larger one casts softer shadows.
    #[reflect(unit = "m", above = 0.0, max = 1e9)]
    pub size: Vec2,
    /// How far beyond its corners it has faded to nothing. At 0 it reaches as far as it can be seen.
    #[reflect(unit = "m", min = 0.0, max = 1e13)]
    pub range: f32,
    /// Whether it casts shadows.
    pub shadows: bool,
}

/// Spreads the light of the entity's point or spot as a real lamp's was measured, with straight down along its −Z.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct LightProfile {
    /// An IES (LM-63) file.
    pub file: AssetRef,
    /// Whether the lamp is as bright as the file says, whatever its lumens. Its multiplier still counts.
    pub measured: bool,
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
    /// The temperature of its light, which `color` then filters: 2,700 for a bulb. 6,500 is white.
    #[reflect(unit = "K", min = 1000.0, max = 20000.0)]
    pub kelvin: f32,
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

    /// The same, for the greatest candela of a profile within the cone.
    pub(crate) fn solid_angle_with(&self, profile: &Profile) -> f32 {
        let [inner, outer] = [self.beam_angle(), self.outer_angle].map(|a| f64::from(a).to_radians().cos());
        let fade = |cosine: f64| ((cosine - outer) / (inner - outer).max(1e-12)).clamp(0.0, 1.0).powi(2);
        profile.solid_angle_within(self.outer_angle, fade)
    }
}

impl AreaLight {
    /// Candela straight ahead times this is lumens.
    pub(crate) const SOLID_ANGLE: f32 = std::f32::consts::PI;
}

impl Default for PointLight {
    fn default() -> Self {
        Self {
            lumens: 800.0,
            multiplier: 1.0,
            color: Vec3::ONE,
            kelvin: kelvin::WHITE,
            range: 20.0,
            radius: RADIUS,
            shadows: true,
        }
    }
}

impl Default for SpotLight {
    fn default() -> Self {
        Self {
            lumens: 800.0,
            multiplier: 1.0,
            color: Vec3::ONE,
            kelvin: kelvin::WHITE,
            range: 30.0,
            radius: RADIUS,
            shadows: true,
            inner_angle: 20.0,
            outer_angle: 30.0,
        }
    }
}

impl Default for AreaLight {
    fn default() -> Self {
        Self {
            lumens: 800.0,
            multiplier: 1.0,
            color: Vec3::ONE,
            kelvin: kelvin::WHITE,
            size: Vec2::ONE,
            range: 0.0,
            shadows: true,
        }
    }
}

impl Default for DirectionalLight {
    fn default() -> Self {
        Self { lux: 1.0, color: Vec3::ONE, kelvin: kelvin::WHITE, shadows: true }
    }
}
