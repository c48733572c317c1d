//! One move from the coin on the table to the planet from orbit.

use glam::DVec3;
use longshot_ecs::{Edit, Result};
use longshot_scene::View;
use longshot_scene::components::{Camera, Transform};
use longshot_scene::timeline::{CameraKey, CameraLens, CameraTrack, Easing, LookAt, PathShape};

use super::dining::COIN;
use super::kit::spawn;

/// An eye and its target: from the back of the room, over the table to the lake.
pub(super) const ACROSS_THE_ROOM: (DVec3, DVec3) = (DVec3::new(-3.0, 1.4, -1.3), DVec3::new(1.2, 1.05, 1.6));

pub(super) fn build(edit: &mut Edit) -> Result<()> {
    let (point, house) = (DVec3::new, DVec3::Y * 1.5);
    // Seconds from the key before, where the camera is, what it faces, and its EV100.
    let stops = [
        (0.0, COIN + point(-0.012, 0.036, -0.095), COIN + point(0.006, 0.032, 0.02), 13.2),
        (3.0, COIN + point(-0.12, 0.2, -0.55), COIN + point(0.0, 0.1, 0.1), 13.1),
        (3.5, point(-2.4, 1.45, -1.1), point(0.8, 1.0, 1.8), 12.7),
        (3.0, point(-3.0, 1.55, 1.5), point(1.5, 1.0, -0.6), 12.2),
        (2.5, point(-1.8, 1.6, 4.6), point(0.8, 1.2, -1.0), 12.5),
        (3.0, point(-5.0, 1.2, 19.0), house, 13.0),
        (3.0, point(-25.0, 16.0, 85.0), house, 13.0),
        (3.0, point(-90.0, 130.0, 420.0), house, 13.1),
    ];
    let key = |(duration, position, target, exposure): (f64, DVec3, DVec3, f64)| CameraKey {
        position,
        rotation: Some(View::facing(target - position)),
        duration,
        path: PathShape::Smooth,
        depth: Some(position.distance(target)),
        focus_distance: Some(position.distance(target)),
        exposure: Some(exposure),
        ..CameraKey::default()
    };
    let zoom = |(duration, position, exposure, easing): (f64, DVec3, f64, Easing)| CameraKey {
        look_at: Some(LookAt::Point(house)),
        path: PathShape::Zoom,
        easing,
        ..key((duration, position, house, exposure))
    };
    let climb = [
        (5.0, point(-1_100.0, 4_200.0, 4_800.0), 13.5, Easing::Linear),
        (13.0, point(-0.3e6, 1.15e7, 0.9e6), 13.6, Easing::EaseOut),
    ];
    let keys = stops.map(key).into_iter().chain(climb.map(zoom)).collect();
    let camera = Camera { fov: 50.0, near: 0.005, ..Camera::default() };
    let lens = CameraLens { f_stop: Some(22.0), ..CameraLens::default() };
    let track = CameraTrack { keys, ..CameraTrack::default() };
    spawn(edit, None, "Long shot", (facing(stops[0].1, stops[0].2), camera, lens, track)).map(drop)
}

pub(super) fn facing(eye: DVec3, target: DVec3) -> Transform {
    Transform { rotation: View::facing(target - eye), ..Transform::at(eye) }
}
