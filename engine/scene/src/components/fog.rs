//! Height fog.

use glam::Vec3;
use longshot_ecs::Component;

/// Fog that is even up to a height and thins above it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Whether there is any.
    pub enabled: bool,
    /// The part of the sky's light that it scatters.
    #[reflect(color)]
    pub color: Vec3,
    /// The most that it can hide.
    #[reflect(min = 0.0, max = 1.0)]
    pub opacity: f32,
    /// The part of the light lost over a metre of the ground layer.
    #[reflect(unit = "/m", min = 0.0, max = 10.0)]
    pub density: f32,
    /// Nothing nearer than this is fogged.
    #[reflect(unit = "m", min = 0.0, max = 1e9)]
    pub start: f32,
    /// The top of the ground layer, along +Y.
    #[reflect(unit = "m")]
    pub height: f64,
    /// Above the ground layer, density falls by a factor of e over this height.
    #[reflect(unit = "m", min = 0.01, max = 1e6)]
    pub falloff: f32,
    /// How much it glows round the sun.
    #[reflect(min = 0.0, max = 1.0)]
    pub sun_scattering: f32,
    /// Whether the backdrop is fogged too.
    pub hides_backdrop: bool,
}

impl Default for Fog {
    fn default() -> Self {
        Self {
            enabled: false,
            color: Vec3::splat(0.9),
            opacity: 1.0,
            density: 0.004,
            start: 5.0,
            height: 0.0,
            falloff: 80.0,
            sun_scattering: 0.3,
            hides_backdrop: true,
        }
    }
}
