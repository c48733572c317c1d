//! A camera's lens: its sensor, shift, aperture and focus.

use glam::DVec2;
use longshot_ecs::{Component, EntityRef};

use super::Shot;
use super::steady::Steady;
use crate::Scene;

/// Gives a Camera a lens of its own.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct CameraLens {
    /// The sensor's height, by which the field of view has a focal length. A smaller one blurs less.
    #[reflect(unit = "mm", min = 0.1, max = 1000.0)]
    pub sensor_height: f64,
    /// Slides the picture, in its heights, and keeps uprights upright. A positive y shows more of what is above.
    #[reflect(min = -10.0, max = 10.0)]
    pub shift: DVec2,
    /// Switches depth of field on, with this f-number in place of the scene's.
    #[reflect(min = 0.1, max = 1000.0)]
    pub f_stop: Option<f64>,
    /// Replaces the focus distance of the scene and of the camera's track.
    #[reflect(unit = "m", min = 1e-4, max = 1e13)]
    pub focus_distance: Option<f64>,
    /// An entity whose centre is kept sharp.
    pub focus_target: EntityRef,
    /// How far the focus has gone from the distance to the target. Key it to pull focus.
    #[reflect(min = 0.0, max = 1.0)]
    pub focus_pull: f64,
}

impl Default for CameraLens {
    fn default() -> Self {
        Self {
            sensor_height: Self::FULL_FRAME,
            shift: DVec2::ZERO,
            f_stop: None,
            focus_distance: None,
            focus_target: EntityRef::NONE,
            focus_pull: 1.0,
        }
    }
}

impl CameraLens {
    const FULL_FRAME: f64 = 24.0;
    /// Common sensors and films, with their heights in millimetres.
    pub const SENSORS: [(&str, f64); 9] = [
        ("Full frame", Self::FULL_FRAME),
        ("Super 35", 18.66),
        ("APS-C", 15.6),
        ("Micro Four Thirds", 13.0),
        ("One inch", 8.8),
        ("Super 16", 7.41),
        ("Phone", 5.7),
        ("Medium format", 32.9),
        ("IMAX", 52.63),
    ];

    /// The millimetres that give a vertical field of view of `fov` degrees.
    pub fn focal_length(&self, fov: f64) -> f64 {
        0.5 * self.sensor_height / (0.5 * fov).to_radians().tan()
    }

    /// The inverse of [`focal_length`](Self::focal_length), to a hundred-thousandth of a degree so that it reads well.
    pub fn fov(&self, focal_length: f64) -> f64 {
        (2e5 * (0.5 * self.sensor_height).atan2(focal_length).to_degrees()).round() / 1e5
    }

    /// `shot` as seen through it.
    pub(super) fn applied_to(&self, shot: Shot, scene: &Scene, steady: Steady) -> Shot {
        let rendering = &scene.look().rendering;
        let set = self.focus_distance.or(shot.focus_distance);
        let target = scene.world().entity(self.focus_target).map(|target| {
            let depth = (-shot.view.to_view(steady.centre_of(scene, target)).z).max(shot.view.near());
            // Blur goes with the inverse of the distance, as the turn of a focus ring does.
            let from = set.unwrap_or(rendering.focus_distance.into());
            ((1.0 - self.focus_pull) / from + self.focus_pull / depth).recip()
        });
        let is_switched_on = self.f_stop.is_some() && rendering.depth_of_field == 0.0;
        let scale = if is_switched_on { 1.0 } else { rendering.depth_of_field.into() };
        Shot {
            shift: self.shift,
            aperture: self.f_stop,
            // The renderer reckons with a full frame.
            depth_of_field: Some(scale * self.sensor_height / Self::FULL_FRAME),
            focus_distance: target.or(set),
            ..shot
        }
    }
}
