//! Paths, behaviours, lenses and rows of clips, posed in whole scenes.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use longshot_ecs::{AssetRef, Entity, Schedule, Tick};
use serde_json::{Value, json};

use crate::asset::{self, Channel, ChannelTarget, Interpolation, Node};
use crate::components::Transform;
use crate::timeline::Animator;
use crate::{Scene, View};

#[derive(Default)]
struct Set {
    scene: Scene,
    animator: Animator,
}

impl Set {
    fn add(&mut self, components: Value) -> Entity {
        let entity = self.scene.world_mut().edit().spawn("Thing", None, (Transform::IDENTITY,)).unwrap();
        self.give(entity, components);
        entity
    }

    fn give(&mut self, entity: Entity, components: Value) {
        for (name, fields) in components.as_object().unwrap() {
            self.scene.world_mut().edit().set_component(entity, name, fields).unwrap();
        }
    }

    fn id(&self, entity: Entity) -> String {
        self.scene.world().id(entity).to_string()
    }

    /// The id of a new path.
    fn path(&mut self, points: Value) -> String {
        let path = self.add(json!({"Path": {"points": points}}));
        self.id(path)
    }

    fn at(&mut self, entity: Entity, time: f64) -> Transform {
        self.animator.pose(&mut self.scene, time);
        Transform::from_affine(&self.scene.world_transform(entity))
    }

    fn place(&mut self, entity: Entity, time: f64) -> DVec3 {
        self.at(entity, time).translation
    }

    /// The root of a new [`figure`], its hips and its left foot.
    fn walker(&mut self) -> [Entity; 3] {
        let root = self.scene.place_model(AssetRef::new("/hero.glb"), Arc::new(figure("", 1.0))).unwrap();
        let part = |path| self.scene.world().find(path).unwrap();
        [root, part("hero/Hips"), part("hero/Hips/Left")]
    }
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3], within: f64) {
    assert!(found.distance(expected.into()) <= within, "{found} is not {expected:?}");
}

/// Hips on two feet. `Walk` goes 1 m/s on the spot, `March` travels at that, and `Idle` only sinks a little.
fn figure(prefix: &str, size: f64) -> asset::Model {
    let keys = |node, keys: &[(f64, [f64; 3])]| Channel {
        target: ChannelTarget::Translation { node },
        interpolation: Interpolation::Linear,
        times: keys.iter().map(|key| key.0).collect(),
        values: keys.iter().flat_map(|key| key.1.map(|number| number * size)).collect(),
    };
    let (front, back, lifted) = ([0.0, -1.0, 0.25], [0.0, -1.0, -0.25], [0.0, -0.8, 0.0]);
    let feet = [
        keys(1, &[(0.0, front), (0.5, back), (0.75, lifted), (1.0, front)]),
        keys(2, &[(0.0, back), (0.25, lifted), (0.5, front), (1.0, back)]),
    ];
    let hips = |to| keys(0, &[(0.0, [0.0, 1.0, 0.0]), (1.0, to)]);
    let clips = [
        ("Walk", feet.to_vec()),
        ("March", [&feet[..], &[hips([0.0, 1.0, 1.0])]].concat()),
        ("Idle", vec![hips([0.0, 0.9, 0.0])]),
    ];
    let node = |name, parent, y: f64| Node {
        name: format!("{prefix}{name}").into(),
        parent,
        transform: Transform::at(DVec3::Y * y * size),
        ..Node::default()
    };
    asset::Model {
        nodes: vec![node("Hips", None, 1.0), node("Left", Some(0), -1.0), node("Right", Some(0), -1.0)]
            .into(),
        animations: clips.map(|(name, channels)| asset::Animation { name: name.into(), channels }).into(),
        ..asset::Model::default()
    }
}

#[test]
fn a_follower_keeps_an_even_speed_faces_its_way_and_ends_the_film_when_it_arrives() {
    let mut set = Set::default();
    let points = json!([[0, 0, 0], [0.5, 0, 0], [9, 2, 4], [10, 0, 12]]);
    let path = set.add(
        json!({"Path": {"points": points}, "Transform": {"translation": [1e9, 0, 0], "scale": [2, 2, 2]}}),
    );
    let thing = set.add(json!({"FollowPath": {"path": set.id(path), "speed": 3, "start": 1}}));
    assert_near(set.place(thing, 0.5), [1e9, 0.0, 0.0], 1e-6);
    let end = set.animator.duration();
    for time in (0..50).map(|step| 1.0 + (end - 1.1) * f64::from(step) / 50.0) {
        let (here, next) = (set.at(thing, time), set.place(thing, time + 0.01));
        assert!((here.translation.distance(next) - 0.03).abs() < 1e-4, "at {time}");
        assert!((here.rotation * DVec3::NEG_Z).angle_between(next - here.translation) < 0.1, "at {time}");
        assert!((here.rotation * DVec3::X).y.abs() < 1e-9);
    }
    assert_near(set.place(thing, end), [1e9 + 20.0, 0.0, 24.0], 1e-5);

    set.scene.world_mut().edit().despawn(path).unwrap();
    assert_eq!((set.place(thing, end), set.animator.duration()), (DVec3::ZERO, 0.0));
    assert!(set.animator.problem_of(thing).unwrap().contains("no Path"));
}

#[test]
fn keyed_speed_and_easing_add_up_to_the_way_gone() {
    let mut set = Set::default();
    let path = set.path(json!([[0, 0, 0], [10, 0, 0]]));
    let eased = set.add(json!({"FollowPath": {"path": path, "speed": 2, "ease": 1}}));
    let keys = json!([{"time": 0, "value": [4]}, {"time": 2, "value": [1]}]);
    let slowing = set.add(json!({"FollowPath": {"path": path}, "Keyframes": {"tracks": [{"property": "FollowPath.speed", "keys": keys}]}}));
    assert_eq!([1.0, 3.0, 5.0, 6.0].map(|time| set.place(eased, time).x.round()), [1.0, 5.0, 9.0, 10.0]);
    assert_near(set.place(slowing, 3.0), [6.0, 0.0, 0.0], 1e-6);
    assert_eq!([eased, slowing].map(|it| set.animator.trip_span(it).unwrap().end), [6.0, 7.0]);
}

#[test]
fn on_the_ground_it_climbs_what_the_path_cuts_through_and_passes_under_a_roof() {
    let mut set = Set::default();
    let block =
        |at: [f64; 3], size: [f64; 3]| json!({"Transform": {"translation": at}, "Block": {"size": size}});
    for solid in [
        block([10.0, -1.5, 0.0], [40.0, 1.0, 4.0]),
        block([8.0, 1.0, 0.0], [2.0, 4.0, 2.0]),
        block([14.0, 2.5, 0.0], [2.0, 0.2, 2.0]),
    ] {
        set.add(solid);
    }
    let follow = json!({"path": set.path(json!([[0, 0, 0], [20, 0, 0]])), "speed": 1, "on_ground": true, "height": 0.5});
    let [thing, _other] = [(); 2].map(|()| set.add(json!({"Block": {}, "FollowPath": follow})));
    for (time, y) in [(2.0, -0.5), (8.0, 3.5), (14.0, -0.5), (2.0, -0.5)] {
        assert_near(set.place(thing, time), [time, y, 0.0], 1e-9);
    }
}

#[test]
fn behaviours_on_the_timeline_do_what_they_do_in_play_and_not_twice() {
    let build = |on_timeline: bool| {
        let mut set = Set::default();
        let planet = set.add(json!({"Transform": {"translation": [100, 0, 0]}, "Orbit": {}, "Spin": {}}));
        let moon = set.add(json!({"Transform": {"translation": [102, 0, 0]}, "Orbit": {"target": set.id(planet), "degrees_per_second": 90}}));
        let chaser = set.add(json!({"Transform": {"translation": [102, 2, 5]}, "Follow": {"target": set.id(moon), "lag": 0.5}}));
        let all = [planet, moon, chaser];
        all.iter().filter(|_| on_timeline).for_each(|&entity| set.give(entity, json!({"OnTimeline": {}})));
        let mut systems = Schedule::default();
        crate::play::add_behaviours(&mut systems).unwrap();
        (0..2000).for_each(|_| set.scene.run_systems(&systems, Tick::new(0.0, 1e-3)).unwrap());
        all.map(|entity| set.at(entity, 2.0))
    };
    for (played, timed) in build(false).into_iter().zip(build(true)) {
        assert_near(timed.translation, played.translation.into(), 0.2);
        assert!(timed.rotation.angle_between(played.rotation) < 0.01);
    }
}

#[test]
fn things_that_follow_each_other_in_a_circle_are_posed_all_the_same() {
    let mut set = Set::default();
    let [first, second] = [(); 2].map(|()| set.add(json!({"OnTimeline": {}})));
    for (entity, target) in [(first, second), (second, first)] {
        set.give(entity, json!({"Follow": {"target": set.id(target)}, "Orbit": {"target": set.id(target)}}));
    }
    assert!(set.place(first, 5.0).is_finite());
}

#[test]
fn a_damped_aim_trails_its_target_and_a_shake_depends_on_its_seed_and_the_time_alone() {
    let mut set = Set::default();
    let follow = json!({"path": set.path(json!([[0, 0, -10], [50, 0, -10]])), "speed": 2});
    let runner = set.add(json!({"FollowPath": follow}));
    let aim = json!({"target": set.id(runner), "offset": [0, 1, 0], "damping": 0.5});
    let camera = set.add(json!({"Camera": {}, "LookAtTarget": aim}));
    let steady = set.at(camera, 6.0);
    assert!(steady.rotation.angle_between(View::facing(DVec3::new(11.0, 1.0, -10.0))) < 1e-3);

    set.give(camera, json!({"Shake": {"angle": 2, "seed": 7}}));
    let shaken = set.at(camera, 6.0);
    assert!((0.05..5.0).contains(&shaken.rotation.angle_between(steady.rotation).to_degrees()));
    assert!(set.at(camera, 6.001).rotation.angle_between(shaken.rotation) < 1e-3);
    set.at(camera, 1.0);
    assert_eq!(set.at(camera, 6.0), shaken);
    set.give(camera, json!({"Shake": {"seed": 8}}));
    assert_ne!(set.at(camera, 6.0), shaken);
}

#[test]
fn a_camera_is_level_until_it_is_rolled_or_banked_into_its_turn() {
    let mut set = Set::default();
    let points = (0..24).map(|step| DQuat::from_rotation_y(TAU * f64::from(step) / 24.0) * DVec3::X * 100.0);
    let ring = set.add(json!({"Path": {"points": Vec::from_iter(points), "closed": true}}));
    let camera =
        set.add(json!({"Camera": {}, "FollowPath": {"path": set.id(ring), "speed": 20, "wrap": "loop"}}));
    let mut right_dips = |roll: Value| {
        set.give(camera, json!({"Roll": roll}));
        -(set.at(camera, 5.0).rotation * DVec3::X).y.asin().to_degrees()
    };
    assert!(right_dips(json!({})).abs() < 1e-9);
    assert!((right_dips(json!({"angle": 10})) - 10.0).abs() < 1e-9);
    let left_turn = -(4.0_f64 / 9.81).atan().to_degrees();
    assert!((right_dips(json!({"angle": 0, "banking": 1})) - left_turn).abs() < 0.5);
}

#[test]
fn a_zoom_from_orbit_closes_in_by_one_factor_each_second() {
    let door = DVec3::new(3.0, 1.0, 0.0);
    let eyes = [DVec3::new(0.0, 2e7, 1e5), DVec3::new(3.0, 1.6, 2.0)];
    let by_point = eyes.map(|eye| json!({"position": eye, "look_at": door, "duration": 10, "path": "zoom"}));
    let by_depth = eyes.map(|eye| json!({"position": eye, "rotation": View::facing(door - eye), "depth": eye.distance(door), "duration": 10, "path": "zoom"}));
    for keys in [by_point, by_depth] {
        let mut set = Set::default();
        let camera = set.add(json!({"Camera": {}, "CameraTrack": {"keys": keys}}));
        for second in 0..=10 {
            let Transform { translation, rotation, .. } = set.at(camera, second.into());
            let expected = eyes[0].distance(door)
                * (eyes[1].distance(door) / eyes[0].distance(door)).powf(f64::from(second) / 10.0);
            assert!((translation.distance(door) / expected - 1.0).abs() < 1e-6, "at {second} s");
            assert!((rotation * DVec3::NEG_Z).angle_between(door - translation) < 1e-5);
        }
    }
}

#[test]
fn a_lens_focuses_on_its_target_as_far_as_it_is_pulled() {
    let mut set = Set::default();
    let target = set.add(json!({"Transform": {"translation": [3, 0, -8]}, "Block": {}}));
    let camera = set.add(json!({"Camera": {}, "CameraLens": {"focus_target": set.id(target), "focus_distance": 2, "f_stop": 2}}));
    for (pull, distance) in [(1.0, 8.0), (0.5, 3.2), (0.0, 2.0)] {
        set.give(camera, json!({"CameraLens": {"focus_pull": pull}}));
        set.at(camera, 0.0);
        let shot = set.animator.shot(&set.scene, camera).unwrap();
        assert!((shot.focus_distance.unwrap() - distance).abs() < 1e-9);
        assert_eq!((shot.aperture, shot.depth_of_field), (Some(2.0), Some(1.0)));
    }
}

#[test]
fn a_walker_on_a_path_plants_its_feet_at_any_speed_and_size() {
    for (clip, speed, scale) in [("Walk", 0.5, 1.0), ("Walk", 3.0, 2.0), ("March", 2.0, 1.0)] {
        let mut set = Set::default();
        let ([root, hips, foot], path) = (set.walker(), set.path(json!([[0, 0, 0], [-30, 0, 0]])));
        set.give(root, json!({"Transform": {"scale": DVec3::splat(scale)}, "Animation": {"clip": clip}, "FollowPath": {"path": path, "speed": speed}}));
        // The left foot is down in the first half of each round.
        for rounds in [2.05, 2.25, 2.45] {
            let time = rounds * scale / speed;
            assert_near(set.place(foot, time), [-2.25 * scale, 0.0, 0.0], 1e-6);
            assert_near(set.place(hips, time), [-speed * time, scale, 0.0], 1e-6);
        }
    }
}

#[test]
fn clips_in_a_row_loop_fade_and_go_on_from_where_the_last_has_come_to() {
    let mut set = Set::default();
    let [root, hips, _] = set.walker();
    let bars = json!([{"clip": "Idle", "start": 3.5, "fade": 0.5, "offset": 0.2}, {"clip": "March", "start": 1, "duration": 2.5}]);
    set.give(root, json!({"ClipSequence": {"bars": bars}}));
    for (time, y, z) in
        [(0.0, 1.0, 0.0), (3.25, 1.0, 2.25), (3.75, 0.9775, 2.6875), (4.3, 0.9, 2.75), (9.0, 0.9, 2.75)]
    {
        assert_near(set.place(hips, time), [0.0, y, z], 1e-6);
    }
    assert_eq!(set.animator.duration(), 4.3);
}

#[test]
fn a_borrowed_clip_plays_at_the_borrowers_size_once_its_file_is_there() {
    let mut set = Set::default();
    let [root, hips, foot] = set.walker();
    set.give(root, json!({"BorrowedClips": {"files": ["/Strut.fbx"]}, "Animation": {"clip": "Strut"}}));
    set.at(root, 0.0);
    assert!(set.animator.problem_of(root).unwrap().contains("Strut.fbx"));

    // In centimetres.
    let mut lender = figure("mixamorig:", 100.0);
    lender.animations = vec![lender.animations.remove(1)];
    set.scene.insert_model(AssetRef::new("/Strut.fbx"), Arc::new(lender));
    assert_near(set.place(hips, 0.75), [0.0, 1.0, 0.75], 1e-9);
    assert_near(set.place(foot, 0.75), [0.0, 0.2, 0.75], 1e-9);
    assert_eq!(set.animator.problem_of(root), None);
}
