//! Height fog.

use glam::Vec3;

/// Fog that is even up to a height and thins above it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Whether there is any.
    pub enabled: bool,
    /// The part of the sky's light that it scatters.
    pub color: Vec3,
    /// The most that it can hide.
    pub opacity: f32,
    /// The part of the light lost over a metre of the ground layer.
    pub density: f32,
    /// Nothing nearer than this is fogged.
    pub start: f32,
    /// The top of the ground layer, along +Y.
    pub height: f64,
    /// Above the ground layer, density falls by a factor of e over this height.
    pub falloff: f32,
    /// How much it glows round the sun.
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
