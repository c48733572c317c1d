//! Camera paths.

use glam::{DQuat, DVec3, EulerRot};
use longshot_animation::camera::{CameraPath, CameraPose, LookAt, PathKey, PoseProvider};
use longshot_animation::{Easing, Wrap};

use crate::assert_near;

fn key(x: f64, y: f64, z: f64, duration: f64) -> PathKey {
    PathKey { position: DVec3::new(x, y, z), duration, ..PathKey::default() }
}

fn at(path: &CameraPath, time: f64) -> CameraPose {
    path.sample(time, &CameraPose::default())
}

fn velocity(path: &CameraPath, from: f64, to: f64) -> DVec3 {
    (at(path, to).position - at(path, from).position) / (to - from)
}

fn random_flight(random: &mut fastrand::Rng, easing: Easing) -> Vec<PathKey> {
    (0..6)
        .map(|_| PathKey {
            smooth: true,
            easing,
            orientation: Some(DQuat::from_euler(EulerRot::YXZ, random.f64() * 6.0, random.f64() - 0.5, 0.0)),
            ..key(random.f64() * 40.0, random.f64() * 10.0, random.f64() * 40.0, 1.0 + random.f64() * 3.0)
        })
        .collect()
}

#[test]
fn wrap_maps_time_to_the_keys_first() {
    for (wrap, x) in [(Wrap::Once, 8.0), (Wrap::Loop, 2.0), (Wrap::PingPong, 6.0)] {
        let path = CameraPath::new([key(0.0, 0.0, 0.0, 3.0), key(8.0, 0.0, 0.0, 4.0)], wrap);
        assert_eq!((path.duration(), at(&path, 5.0).position.x), (4.0, x));
    }
}

#[test]
fn a_millimetre_survives_a_million_kilometres() {
    let path = CameraPath::new([key(1e9, 0.0, 0.0, 0.0), key(1e9 + 0.002, 0.0, 0.0, 2.0)], Wrap::Once);
    assert_near(at(&path, 1.0).position.x - 1e9, 0.001, 2e-7);
}

#[test]
fn no_duration_is_a_cut() {
    let keys = [
        key(0.0, 0.0, 0.0, 0.0),
        key(1.0, 0.0, 0.0, 1.0),
        key(50.0, 0.0, 0.0, 0.0),
        key(51.0, 0.0, 0.0, 1.0),
    ];
    let path = CameraPath::new(keys.map(|key| PathKey { smooth: true, ..key }), Wrap::Once);
    for (time, x) in [(0.5, 0.5), (1.0, 50.0), (1.5, 50.5)] {
        assert_near(at(&path, time).position.x, x, 1e-9);
    }
}

#[test]
fn lens_values_hold_until_keyed_again() {
    let keys = [None, Some(40.0), None, Some(20.0)].map(|fov| PathKey { fov, ..key(0.0, 0.0, 0.0, 2.0) });
    let path = CameraPath::new(keys, Wrap::Once);
    assert_eq!([1.0, 3.0, 5.0].map(|time| at(&path, time).fov), [50.0, 40.0, 30.0]);
}

#[test]
fn smooth_paths_pass_their_keys_on_time_without_a_stop_or_a_jolt() {
    let mut random = fastrand::Rng::with_seed(8);
    for easing in [Easing::Linear, Easing::Natural, Easing::ExtraSmooth, Easing::EaseIn].repeat(5) {
        let keys = random_flight(&mut random, easing);
        let path = CameraPath::new(keys.clone(), Wrap::Once);
        for (key, &time) in keys.iter().zip(path.times()).take(5).skip(1) {
            assert!(at(&path, time).position.abs_diff_eq(key.position, 1e-9));
            assert!(at(&path, time).forward().abs_diff_eq(key.orientation.unwrap() * DVec3::NEG_Z, 1e-9));
            let (before, after) = (velocity(&path, time - 1e-6, time), velocity(&path, time, time + 1e-6));
            assert!(
                before.length() > 0.5 && (before - after).length() < 1e-2 * before.length(),
                "{before} {after}"
            );
            assert_near((at(&path, time + 0.4).orientation * DVec3::X).y, 0.0, 1e-9);
        }
        assert_eq!(velocity(&path, 0.0, 1e-5).length() < 0.01, easing != Easing::Linear);
    }
}

#[test]
fn a_smooth_path_from_a_coin_to_orbit_never_backs_up() {
    let keys = [0.0, 0.05, 2.0, 300.0, 4e5].map(|y| PathKey { smooth: true, ..key(y * 0.1, y, 0.0, 3.0) });
    let path = CameraPath::new(keys, Wrap::Once);
    assert!((0..240).all(|step| velocity(&path, f64::from(step) * 0.05, f64::from(step + 1) * 0.05).y > 0.0));
}

#[test]
fn even_speed_is_even_within_a_percent() {
    let mut random = fastrand::Rng::with_seed(9);
    for round in 0..10 {
        let mut keys = random_flight(&mut random, Easing::Natural);
        keys[3].pivot = (round % 2 == 0).then_some(DVec3::new(5.0, 0.0, 5.0));
        keys[3].smooth = round % 4 > 1;
        let seconds = CameraPath::new(keys.clone(), Wrap::Once).duration();
        CameraPath::even_speed(&mut keys, Wrap::Once);
        let path = CameraPath::new(keys, Wrap::Once);
        assert_near(path.duration(), seconds, 1e-9);
        let speed = |time: f64| velocity(&path, time, time + 1e-5).length();
        for step in 0..300 {
            assert_near(speed(seconds * f64::from(step) / 300.0) / speed(0.0), 1.0, 0.01);
        }
    }
}

#[test]
fn captured_keys_turn_the_short_way() {
    let facing = |yaw: f64| Some(DQuat::from_rotation_y(yaw.to_radians()));
    let keys = [-160.0, 163.0].map(|yaw| PathKey { orientation: facing(yaw), ..key(0.0, 0.0, 0.0, 1.0) });
    let path = CameraPath::new(keys, Wrap::Once);
    let turn = |step: i32| {
        at(&path, f64::from(step) / 10.0)
            .forward()
            .angle_between(at(&path, f64::from(step + 1) / 10.0).forward())
    };
    assert_near((0..10).map(turn).sum::<f64>().to_degrees(), 37.0, 1e-4);
}

#[test]
fn a_pivot_is_swept_by_the_shortest_arc_at_an_evenly_changing_distance() {
    let pivot = DVec3::new(1.0, 2.0, 3.0);
    let path = CameraPath::new(
        [key(3.0, 2.0, 3.0, 0.0), PathKey { pivot: Some(pivot), ..key(1.0, 2.0, 9.0, 4.0) }],
        Wrap::Once,
    );
    for second in 0..=4 {
        let (offset, time) = (at(&path, f64::from(second)).position - pivot, f64::from(second));
        assert_near(offset.length(), 2.0 + time, 1e-12);
        assert_near(offset.z.atan2(offset.x).to_degrees(), 22.5 * time, 1e-9);
    }
}

#[test]
fn passing_over_the_target_gives_no_flip() {
    for (xs, miss, height) in [
        (&[-10.0, 10.0][..], 0.0, 5.0),
        (&[-10.0, 0.0, 10.0], 0.0, 5.0),
        (&[-7.0, 10.0], 0.01, 2.0),
        (&[-10.0, 0.0], 0.0, 5.0),
        (&[0.0, 10.0], 0.0, -5.0),
    ] {
        let keys = xs
            .iter()
            .map(|&x| PathKey { look_at: Some(LookAt::Point(DVec3::ZERO)), ..key(x, height, miss, 4.0) });
        let path = CameraPath::new(keys, Wrap::Once);
        let mut before = at(&path, 0.0);
        for frame in 1..=(path.duration() * 60.0) as u32 {
            let pose = at(&path, f64::from(frame) / 60.0);
            assert!(pose.forward().abs_diff_eq(-pose.position.normalize(), 1e-9));
            assert!(
                pose.orientation.angle_between(before.orientation).to_degrees() < 4.0,
                "{xs:?} at {frame}"
            );
            before = pose;
        }
        assert!(before.up().y > -1e-9, "it ends upright");
    }
}

#[test]
fn a_moving_target_is_watched_with_a_level_horizon_after_a_short_turn() {
    struct Runner;
    impl PoseProvider for Runner {
        fn pose(&self) -> CameraPose {
            CameraPose::default()
        }
        fn locate(&self, _: usize, time: f64) -> Option<DVec3> {
            Some(DVec3::new(20.0, 0.0, time))
        }
    }
    let first = PathKey { orientation: Some(DQuat::IDENTITY), ..key(0.0, 3.0, 0.0, 0.0) };
    let path = CameraPath::new(
        [first, PathKey { look_at: Some(LookAt::Target(0)), ..key(5.0, 3.0, 0.0, 4.0) }],
        Wrap::Once,
    );
    assert!(path.sample(0.01, &Runner).forward().abs_diff_eq(DVec3::NEG_Z, 1e-3));
    for time in [1.0, 2.5, 4.0] {
        let pose = path.sample(time, &Runner);
        assert!(
            pose.forward().abs_diff_eq((Runner.locate(0, time).unwrap() - pose.position).normalize(), 1e-9)
        );
        assert_near((pose.orientation * DVec3::X).y, 0.0, 1e-9);
    }
}

/// A target at the origin that counts how often it is asked for.
#[derive(Default)]
struct Counted(std::cell::Cell<usize>);

impl PoseProvider for Counted {
    fn pose(&self) -> CameraPose {
        CameraPose::default()
    }

    fn locate(&self, _: usize, _: f64) -> Option<DVec3> {
        self.0.set(self.0.get() + 1);
        Some(DVec3::ZERO)
    }
}

#[test]
fn watching_a_target_costs_the_same_for_each_frame_however_many_keys_there_are() {
    let orbit = |index: f64| key(5.0 * index.cos(), 2.0, 5.0 * index.sin(), 1.0);
    let zigzag = |index: f64| key(3.0 - 6.0 * (index % 2.0), 4.0, 0.01, 1.0);
    let hover = |index: f64| key(0.0, 5.0 + index, 0.0, 1.0);
    for place in [orbit, zigzag, hover] {
        let [few, many] = [20, 200].map(|count| {
            let look_at = Some(LookAt::Target(0));
            let keys = (0..=count).map(|index| PathKey { look_at, smooth: true, ..place(index.into()) });
            let (path, target) = (CameraPath::new(keys, Wrap::Once), Counted::default());
            for frame in 0..count * 4 {
                let time = f64::from(frame) / 4.0;
                let pose = path.sample(time, &target);
                assert!(pose.forward().abs_diff_eq(-pose.position.normalize(), 1e-9));
                if frame % 37 == 0 {
                    assert_eq!(pose, path.clone().sample(time, &Counted::default()));
                }
            }
            target.0.get()
        });
        assert!(many < 12 * few, "{few} and {many}");
    }
}
