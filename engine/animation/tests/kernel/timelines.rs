//! Tracks, players and the shared clock.

use std::sync::Arc;

use glam::DVec3;
use longshot_animation::camera::{Camera, CameraPose, Rig, ViewId};
use longshot_animation::{
    Clip, Clock, Curve, Interpolation, ModelPlayer, Player, Pose, ScalarChannel, Timeline, Track,
};

use crate::{assert_near, hero_clip, skeleton, slide};

/// A model whose bone is as many metres along X as its clip has played seconds.
fn model(player: Player, seconds: f64) -> ModelPlayer {
    ModelPlayer::new(player, skeleton(1), slide(&[0], seconds, 0.0, seconds))
}

fn shown(model: &mut ModelPlayer) -> f64 {
    model.sample(1.0).bones[0].translation.x
}

/// Three models and two cameras on one timeline, each showing its time as a position.
struct Stage {
    timeline: Timeline,
    models: Vec<ModelPlayer>,
    cameras: Vec<Camera>,
}

impl Stage {
    fn new() -> Self {
        let timeline = Timeline::new(10.0);
        let clip =
            hero_clip(|hero| hero.position = Track::linear([(0.0, DVec3::ZERO), (16.0, DVec3::X * 16.0)]));
        let camera = |id| {
            let mut rig = Rig::new(CameraPose::default());
            rig.bind(clip.clone(), "hero").expect("the clip has that channel");
            Camera::new(ViewId(id), rig, Player::on(&timeline))
        };
        let models = (0..3).map(|_| model(Player::on(&timeline), 16.0)).collect();
        Self { models, cameras: vec![camera(1), camera(2)], timeline }
    }

    fn times(&mut self) -> Vec<f64> {
        let frames = self.cameras.iter().filter_map(|camera| camera.handle().frame(1.0).expect("it is open"));
        self.models.iter_mut().map(shown).chain(frames.map(|frame| frame.pose.position.x)).collect()
    }
}

#[test]
fn a_track_sorts_and_owns_its_keys() {
    let mut keys = vec![(3.0, 30.0), (1.0, 10.0), (2.0, 25.0)];
    let track = Track::linear(keys.iter().copied());
    keys[1].1 = -1.0;
    keys.clear();
    let values = [0.0, 1.0, 1.5, 2.0, 3.0, 9.0].map(|time| track.sample(time).unwrap());
    assert_eq!(values, [10.0, 10.0, 17.5, 25.0, 30.0, 30.0]);
}

#[test]
fn a_lone_player_is_sampled_between_ticks_without_moving() {
    let mut lone = model(Player::new(Clock::default()), 8.0);
    lone.player.tick(1.0);
    lone.player.tick(1.0);
    for fraction in [0.1, 0.3, 0.5, 0.7, 0.9] {
        assert_near(lone.sample(fraction).bones[0].translation.x, 1.0 + fraction, 1e-12);
        assert_eq!(lone.player.clock().time(), 2.0);
    }
}

#[test]
fn only_the_host_moves_a_timeline_and_its_controls_reach_every_player() {
    let mut stage = Stage::new();
    stage.timeline.tick(1.0);
    stage.models.iter_mut().for_each(|model| model.player.tick(1.0));
    stage.cameras.iter().for_each(|camera| camera.handle().tick(1.0).unwrap());
    assert_eq!(stage.times(), [1.0; 5]);

    stage.timeline.update(|clock| clock.set_paused(true));
    stage.timeline.tick(1.0);
    assert_eq!(stage.times(), [1.0; 5]);

    stage.timeline.update(|clock| clock.seek(4.0));
    assert_eq!(stage.times(), [4.0; 5]);

    stage.timeline.update(|clock| {
        clock.set_paused(false);
        clock.set_speed(2.0);
    });
    stage.timeline.tick(1.0);
    assert_eq!(stage.times(), [6.0; 5]);
}

#[test]
fn closing_detaching_or_pausing_one_leaves_the_others_going() {
    let mut stage = Stage::new();
    stage.timeline.tick(1.0);
    stage.models.pop();
    stage.models[0].player.detach();
    stage.cameras[0].handle().set_output_paused(true).unwrap();
    stage.timeline.tick(1.0);
    assert_eq!(stage.times(), [1.0, 2.0, 2.0]);

    stage.cameras.pop();
    stage.timeline.tick(1.0);
    stage.cameras[0].handle().set_output_paused(false).unwrap();
    assert_eq!(stage.times(), [1.0, 3.0, 3.0]);
}

#[test]
fn a_short_clip_waits_for_the_timeline_to_loop() {
    let mut timeline = Timeline::new(5.0);
    timeline.update(|clock| clock.set_looping(true));
    let mut models = [2.0, 5.0].map(|seconds| model(Player::on(&timeline), seconds));
    for expected in [[1.0, 1.0], [2.0, 2.0], [2.0, 3.0], [2.0, 4.0], [0.0, 0.0], [1.0, 1.0]] {
        timeline.tick(1.0);
        let [short, long] = models.each_mut().map(shown);
        assert_near(short, expected[0], 1e-12);
        assert_near(long, expected[1], 1e-12);
    }

    timeline.update(|clock| clock.set_looping(false));
    timeline.tick(60.0);
    assert_eq!(models.each_mut().map(shown), [2.0, 5.0]);
    models[0].player.set_keep_last_pose(false);
    assert_eq!(models.each_mut().map(shown), [0.0, 5.0]);
}

#[test]
fn a_reloaded_model_is_posed_at_the_current_time() {
    let mut timeline = Timeline::new(8.0);
    let mut reloaded = model(Player::on(&timeline), 8.0);
    timeline.tick(3.0);
    reloaded.reload(skeleton(2), slide(&[1], 4.0, 0.0, 40.0));
    assert_eq!(reloaded.sample(1.0).bones[1].translation.x, 30.0);
}

#[test]
fn another_thread_reads_whole_snapshots() {
    const TICKS: u64 = 20_000;
    let mut timeline = Timeline::default();
    let reader = timeline.reader();
    let renderer = std::thread::spawn(move || {
        loop {
            let clock = reader.snapshot();
            assert_eq!(clock.time(), clock.ticks() as f64);
            assert_eq!(clock.speed(), clock.time() + 1.0);
            if clock.ticks() == TICKS {
                break;
            }
        }
    });
    for _ in 0..TICKS {
        timeline.update(|clock| {
            clock.set_speed(1.0);
            clock.tick(1.0);
            clock.set_speed(clock.time() + 1.0);
        });
    }
    renderer.join().unwrap();
}

#[test]
fn morphs_and_materials_have_channels_of_their_own() {
    let ramp =
        |to: [f64; 2]| Curve::new(Interpolation::Linear, [0.0, 2.0], [0.0, 0.0, to[0], to[1]]).unwrap();
    let clip = Clip::new("glow")
        .with_morphs(ScalarChannel { first: 1, curve: ramp([1.0, 0.5]) })
        .with_materials(ScalarChannel { first: 0, curve: ramp([8.0, 4.0]) });
    let rest = Pose { morphs: vec![0.9; 3], materials: vec![0.9; 3], ..skeleton(1) };
    let mut model = ModelPlayer::new(Player::new(Clock::default()), rest, Arc::new(clip));
    model.player.tick(1.0);
    assert_eq!(
        *model.sample(1.0),
        Pose { morphs: vec![0.9, 0.5, 0.25], materials: vec![4.0, 2.0, 0.9], ..skeleton(1) }
    );
}
