//! Reduces a recorded flight to a few smooth camera keys.

use glam::{DQuat, DVec3, DVec4, EulerRot};
use longshot_animation::Blend;
use longshot_animation::camera::CameraPose;

use super::{CameraKey, CameraTrack, PathShape};
use crate::Bounds;

/// The flight is read this often, and smoothed by a bell of this many readings, which takes out a hand's tremor.
const PER_SECOND: f64 = 30.0;
const SMOOTHING: f64 = 4.0;
/// The keys may stray from it by this part of its extent, and by this many degrees of direction and of field of view.
const STRAY: (f64, f64, f64) = (0.01, 1.5, 0.5);
/// The fewest readings between two keys.
const LEAST_GAP: usize = 8;

/// A camera at one moment of a flight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlightSample {
    /// Seconds from the flight's start.
    pub time: f64,
    pub position: DVec3,
    pub rotation: DQuat,
    pub fov: f64,
}

/// `samples` are in order of time. The first key's duration is 0.
pub fn keys_of_flight(samples: &[FlightSample]) -> Vec<CameraKey> {
    let flight = smoothed(&evenly(samples));
    let Some(last) = flight.len().checked_sub(1) else { return Vec::new() };
    let extent = Bounds::of_points(flight.iter().map(|sample| sample.position)).size().length().max(1e-9);
    let mut chosen = vec![0, last];
    loop {
        let track = CameraTrack { keys: keys(&flight, &chosen), ..CameraTrack::default() };
        let path = track.path();
        let stray = |index: usize| {
            let (flown, keyed) = (&flight[index], path.sample(flight[index].time, &CameraPose::default()));
            let turned = keyed.orientation.angle_between(flown.rotation).to_degrees();
            let moved = keyed.position.distance(flown.position) / extent;
            (moved / STRAY.0).max(turned / STRAY.1).max((keyed.fov - flown.fov).abs() / STRAY.2)
        };
        let worst = |leg: &[usize]| {
            let strays =
                (leg[0] + LEAST_GAP..=leg[1].checked_sub(LEAST_GAP)?).map(|index| (index, stray(index)));
            strays.max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let worst: Vec<_> = chosen.windows(2).filter_map(worst).collect();
        // A key also mends the legs beside it, so only the worst get one in each round.
        let bar = worst.iter().map(|(_, stray)| 0.5 * stray).fold(1.0, f64::max);
        let count = chosen.len();
        chosen.extend(worst.iter().filter(|(_, stray)| *stray > bar).map(|(index, _)| index));
        if chosen.len() == count {
            return track.keys;
        }
        chosen.sort();
    }
}

fn keys(flight: &[FlightSample], chosen: &[usize]) -> Vec<CameraKey> {
    let key = |before: &mut f64, &index: &usize| {
        let FlightSample { time, position, rotation, fov } = flight[index];
        let (duration, path) = (time - std::mem::replace(before, time), PathShape::Smooth);
        Some(CameraKey {
            position,
            rotation: Some(rotation),
            fov: Some(fov),
            duration,
            path,
            ..CameraKey::default()
        })
    };
    chosen.iter().scan(0.0, key).collect()
}

fn evenly(samples: &[FlightSample]) -> Vec<FlightSample> {
    let Some(end) = samples.last().map(|last| last.time) else { return Vec::new() };
    let at = |step: u32| {
        let time = f64::from(step) / PER_SECOND;
        let next = samples.partition_point(|sample| sample.time < time).min(samples.len() - 1);
        let (from, to) = (&samples[next.saturating_sub(1)], &samples[next]);
        let t = if to.time > from.time { ((time - from.time) / (to.time - from.time)).min(1.0) } else { 1.0 };
        FlightSample {
            time,
            position: from.position.blend(&to.position, t),
            rotation: from.rotation.blend(&to.rotation, t),
            fov: from.fov.blend(&to.fov, t),
        }
    };
    (0..=(end * PER_SECOND).ceil().max(1.0) as u32).map(at).collect()
}

fn smoothed(flight: &[FlightSample]) -> Vec<FlightSample> {
    let roll = |rotation: DQuat| rotation.to_euler(EulerRot::YXZ).2;
    let smooth = |(index, own): (usize, &FlightSample)| {
        // The bell narrows toward the ends, which so stay where they were.
        let reach = (3 * SMOOTHING as usize).min(index).min(flight.len() - 1 - index);
        let (mut total, mut shift, mut turn, mut zoom, mut rolled) =
            (0.0, DVec3::ZERO, DVec4::ZERO, 0.0, 0.0_f64);
        for (other, sample) in flight.iter().enumerate().take(index + reach + 1).skip(index - reach) {
            let weight = (-0.5 * (other.abs_diff(index) as f64 / SMOOTHING).powi(2)).exp();
            total += weight;
            shift += (sample.position - own.position) * weight;
            turn += DVec4::from(sample.rotation) * weight.copysign(sample.rotation.dot(own.rotation));
            zoom += (sample.fov - own.fov) * weight;
            rolled = rolled.max(roll(sample.rotation).abs());
        }
        // Averaging tilts the horizon a little.
        let mean = DQuat::from_vec4(turn).normalize();
        let rotation = if rolled < 1e-6 { mean * DQuat::from_rotation_z(-roll(mean)) } else { mean };
        FlightSample {
            time: own.time,
            position: own.position + shift / total,
            rotation,
            fov: own.fov + zoom / total,
        }
    };
    flight.iter().enumerate().map(smooth).collect()
}

#[test]
fn a_shaky_flight_becomes_a_few_level_keys_that_follow_it() {
    let meant = |time: f64| DVec3::new(10.0 * (0.5 * time).sin(), 2.0, -3.0 * time);
    let sample = |step: u32| {
        let (time, tremor) = (f64::from(step) / 60.0, (f64::from(step) * 1.3).sin());
        let rotation =
            DQuat::from_euler(EulerRot::YXZ, 0.3 * time + 0.01 * tremor, -0.2 + 0.01 * tremor, 0.0);
        FlightSample { time, position: meant(time) + 0.02 * tremor, rotation, fov: 50.0 }
    };
    let track =
        CameraTrack { keys: keys_of_flight(&Vec::from_iter((0..=600).map(sample))), ..<_>::default() };
    assert!((3..=12).contains(&track.keys.len()), "{} keys", track.keys.len());
    assert!((track.duration() - 10.0).abs() < 1e-9);
    for time in (0..100).map(|step| f64::from(step) / 10.0) {
        let pose = track.path().sample(time, &CameraPose::default());
        assert!(pose.position.distance(meant(time)) < 0.45, "at {time}");
        assert!((pose.orientation * DVec3::X).y.abs() < 1e-6);
    }
}
