//! One shot, from the coin on the table to the station's cabin.

use glam::DVec3;
use longshot_ecs::{Edit, Entity, Result};

use super::house::COIN;
use super::kit::spawn;
use super::station::ALTITUDE;
use longshot_scene::View;
use longshot_scene::components::{Camera, Environment, Transform};
use longshot_scene::timeline::{CameraKey, CameraTrack, Keyframes, PathShape, PropertyKey, PropertyTrack};

/// The seconds over which the camera climbs out of the air.
const LEAVING_THE_AIR: [f64; 2] = [15.5, 18.5];

pub(super) fn build(edit: &mut Edit, environment: Entity) -> Result<()> {
    let (coin, station, point) = (DVec3::from(COIN), DVec3::Y * ALTITUDE, DVec3::new);
    // Seconds from the key before, where the camera is, and what it faces. Distances grow by a steady factor
    // and shrink again, which is what looks like an even speed across eight orders of magnitude.
    let stops = [
        (0.0, coin + point(0.02, 0.03, 0.065), coin + point(-0.005, 0.008, 0.0)),
        (2.5, coin + point(0.05, 0.14, 0.36), coin),
        (2.5, point(-1.5, 1.95, 3.0), coin),
        (2.5, point(-3.5, 2.8, 13.0), point(-0.5, 2.4, 0.0)),
        (2.5, point(-16.0, 14.0, 50.0), point(0.0, 4.0, 0.0)),
        (2.5, point(-60.0, 130.0, 240.0), DVec3::ZERO),
        (2.0, point(-200.0, 1_100.0, 900.0), DVec3::ZERO),
        (2.0, point(-400.0, 12_000.0, 4_000.0), DVec3::ZERO),
        (2.0, point(-800.0, 150_000.0, 9_000.0), point(0.0, 0.0, -200_000.0)),
        (2.0, station + point(-600.0, -9_000.0, 7_000.0), station + point(0.0, -12_500.0, 0.0)),
        (1.5, station + point(-150.0, 170.0, 600.0), station),
        (2.0, station + point(-30.0, 14.0, 60.0), station + point(0.0, 0.0, -12.0)),
        (3.0, station + point(-2.0, 0.8, 12.0), station),
        (3.0, station + point(0.0, -0.1, 1.4), station + point(0.0, -0.25, -1.0)),
    ];
    let key = |(duration, position, target): (f64, DVec3, DVec3)| CameraKey {
        position,
        rotation: Some(View::facing(target - position)),
        duration,
        path: PathShape::Smooth,
        ..CameraKey::default()
    };
    let track = CameraTrack { keys: stops.map(key).into(), ..CameraTrack::default() };
    let start = Transform { rotation: View::facing(stops[0].2 - stops[0].1), ..Transform::at(stops[0].1) };
    spawn(edit, None, "Long shot", (start, Camera { fov: 50.0, near: 0.005, ..Camera::default() }, track))?;

    leave_the_air(edit, environment)
}

/// Darkens the sky, clears the clouds and fog, and whitens the sun.
fn leave_the_air(edit: &mut Edit, holder: Entity) -> Result<()> {
    let low = edit.cloned::<Environment>(holder).unwrap_or_default();
    let fade = |property: &str, from: &[f32], to: &[f32]| {
        let key = |(time, value): (f64, &[f32])| PropertyKey {
            time,
            value: value.iter().copied().map(f64::from).collect(),
            ..PropertyKey::default()
        };
        let keys = LEAVING_THE_AIR.into_iter().zip([from, to]).map(key).collect();
        PropertyTrack { property: property.into(), keys, ..PropertyTrack::default() }
    };
    let tracks = vec![
        fade("Environment.brightness", &[low.brightness], &[0.75]),
        fade("Environment.cloud_cover", &[low.cloud_cover], &[0.0]),
        fade("Environment.sun.tint", &low.sun.tint.to_array(), &[1.0, 0.97, 0.92]),
        fade("Fog.opacity", &[1.0], &[0.0]),
    ];
    edit.set(holder, Keyframes { tracks })
}
