//! Cameras that belong to the scene.

use glam::DAffine3;
use longshot_ecs::Component;

use super::Transform;
use crate::{Projection, View};

/// A point of view that looks along its −Z.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The vertical field of view.
    #[reflect(unit = "°", min = 0.01, max = 179.0)]
    pub fov: f64,
    /// Magnifies the picture: the tangent of half the field of view is divided by it.
    #[reflect(min = 1e-3, max = 1e6)]
    pub zoom: f64,
    /// Nothing nearer than this is drawn.
    #[reflect(unit = "m", min = 1e-6, max = 1e9)]
    pub near: f64,
    /// Makes it orthographic, showing this much from bottom to top.
    #[reflect(unit = "m", min = 1e-6, max = 1e13)]
    pub orthographic_height: Option<f64>,
}

impl Camera {
    /// An orthographic camera sees this many of its heights ahead.
    const ORTHOGRAPHIC_REACH: f64 = 1000.0;

    /// The vertical field of view with the zoom applied.
    pub fn zoomed_fov(&self) -> f64 {
        if self.zoom == 1.0 {
            return self.fov;
        }
        2.0 * ((self.fov.to_radians() * 0.5).tan() / self.zoom).atan().to_degrees()
    }

    /// What it sees when placed by `transform`, whose scale plays no part.
    pub fn view(&self, transform: &DAffine3) -> View {
        let near = self.near;
        let projection = match self.orthographic_height {
            Some(height) => {
                let far = near + height * Self::ORTHOGRAPHIC_REACH;
                Projection::Orthographic { height: height / self.zoom, near, far }
            }
            None => Projection::Perspective { fov: self.zoomed_fov(), near },
        };
        let Transform { translation, rotation, .. } = Transform::from_affine(transform);
        View::new(translation, rotation, projection)
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self { fov: View::DEFAULT_FOV, zoom: 1.0, near: View::DEFAULT_NEAR, orthographic_height: None }
    }
}
