//! One move from the coin on the table to the planet from orbit.

use glam::DVec3;
use longshot_ecs::{Edit, Result};
use longshot_scene::View;
use longshot_scene::components::{Camera, Transform};
use longshot_scene::timeline::{CameraKey, CameraTrack, Easing, LookAt, PathShape};

use super::dining::COIN;
use super::kit::spawn;

/// An eye and its target: from the back of the room, over the table to the lake.
pub(super) const ACROSS_THE_ROOM: (DVec3, DVec3) = (DVec3::new(-3.4, 1.35, -2.0), DVec3::new(0.6, 1.05, 2.2));

pub(super) fn build(edit: &mut Edit) -> Result<()> {
    let (point, house) = (DVec3::new, DVec3::Y * 1.5);
    // Seconds from the key before, where the camera is, and what it faces.
    let stops = [
        (0.0, COIN + point(-0.012, 0.036, -0.095), COIN + point(0.006, 0.032, 0.02)),
        (3.0, COIN + point(-0.12, 0.2, -0.55), COIN + point(0.0, 0.1, 0.1)),
        (3.5, point(-2.6, 1.45, -1.3), point(0.6, 1.0, 1.8)),
        (3.0, point(-3.1, 1.55, 1.4), point(1.5, 1.0, -0.6)),
        (2.5, point(-1.9, 1.6, 4.6), point(0.8, 1.2, -1.0)),
        (3.0, point(-5.0, 1.2, 19.0), house),
        (3.0, point(-25.0, 16.0, 85.0), house),
        (3.0, point(-90.0, 170.0, 420.0), house),
    ];
    let key = |(duration, position, target): (f64, DVec3, DVec3)| CameraKey {
        position,
        rotation: Some(View::facing(target - position)),
        duration,
        path: PathShape::Smooth,
        depth: Some(position.distance(target)),
        ..CameraKey::default()
    };
    let mut keys = Vec::from(stops.map(key));
    keys.push(CameraKey {
        position: point(-2.5e6, 1.15e7, 3.0e6),
        look_at: Some(LookAt::Point(house)),
        duration: 15.0,
        path: PathShape::Zoom,
        easing: Easing::EaseOut,
        ..CameraKey::default()
    });
    let track = CameraTrack { keys, ..CameraTrack::default() };
    let camera = Camera { fov: 50.0, near: 0.005, ..Camera::default() };
    spawn(edit, None, "Long shot", (facing(stops[0].1, stops[0].2), camera, track)).map(drop)
}

pub(super) fn facing(eye: DVec3, target: DVec3) -> Transform {
    Transform { rotation: View::facing(target - eye), ..Transform::at(eye) }
}
