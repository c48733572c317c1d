//! The layered state machine.

use std::cmp::Ordering;

use longshot_animation::Track;
use longshot_animation::machine::{Condition, Layer, Machine, MachinePlayer, State, Transition};

use crate::{assert_near, skeleton, slide};

fn player(layers: Vec<Layer>) -> MachinePlayer {
    MachinePlayer::new(Machine { layers }, skeleton(2))
}

fn xs(player: &mut MachinePlayer, time: f64, parameter: &dyn Fn(f64) -> f64) -> [f64; 2] {
    let pose = player.sample(time, &|_, time| parameter(time));
    [0, 1].map(|bone| pose.bones[bone].translation.x)
}

fn still(x: f64) -> State {
    State::clip(slide(&[0, 1], 1.0, x, x))
}

fn when(ordering: Ordering, value: f64) -> Vec<Condition> {
    vec![Condition { parameter: 0, ordering, value }]
}

#[test]
fn blended_clips_keep_in_step() {
    let clips = vec![(4.0, slide(&[0], 1.0, 100.0, 110.0)), (2.0, slide(&[0], 3.0, 0.0, 10.0))];
    let blend = || player(vec![Layer::new(vec![State::blend(0, clips.clone())])]);
    // Halfway the cycle takes 2 s, so after 0.5 s both clips are a quarter through.
    assert_near(xs(&mut blend(), 0.5, &|_| 3.0)[0], 52.5, 1e-9);
    assert_near(xs(&mut blend(), 1.5, &|_| 0.0)[0], 5.0, 1e-9);
    assert_near(xs(&mut blend(), 1.5, &|_| 9.0)[0], 105.0, 1e-9);
}

#[test]
fn a_transition_waits_for_its_condition_and_exit_time_then_fades() {
    let transition = Transition {
        from: Some(0),
        to: 1,
        conditions: when(Ordering::Greater, 0.5),
        exit_time: Some(2.0),
        fade: 1.0,
    };
    let layer = Layer { transitions: vec![transition], ..Layer::new(vec![still(0.0), still(10.0)]) };
    assert_eq!(xs(&mut player(vec![layer.clone()]), 9.0, &|_| 0.0), [0.0; 2]);

    let mut machine = player(vec![layer]);
    for (time, x, state, fading) in [(1.9, 0.0, 0, false), (2.25, 2.5, 1, true), (3.5, 10.0, 1, false)] {
        assert_near(xs(&mut machine, time, &|_| 1.0)[0], x, 1e-9);
        assert_eq!((machine.status()[0].state, machine.status()[0].fade.is_some()), (state, fading));
    }
}

#[test]
fn layers_override_or_add_within_their_mask() {
    let wave = Layer {
        weight: 0.5,
        mask: vec![0.0, 1.0],
        ..Layer::new(vec![State::clip(slide(&[0, 1], 2.0, 20.0, 28.0))])
    };
    for (additive, upper) in [(false, 14.0), (true, 6.0)] {
        let mut machine = player(vec![Layer::new(vec![still(4.0)]), Layer { additive, ..wave.clone() }]);
        let [lower_x, upper_x] = xs(&mut machine, 1.0, &|_| 0.0);
        assert_eq!(lower_x, 4.0);
        assert_near(upper_x, upper, 1e-9);
    }
}

#[test]
fn seeking_gives_the_very_pose_of_playing() {
    let gait =
        State::blend(0, vec![(0.0, slide(&[0, 1], 1.3, 0.0, 1.0)), (1.0, slide(&[0, 1], 0.7, 5.0, 9.0))]);
    let transitions = vec![
        Transition {
            from: Some(0),
            to: 1,
            conditions: when(Ordering::Greater, 0.1),
            exit_time: Some(0.5),
            fade: 0.4,
        },
        Transition { from: None, to: 0, conditions: when(Ordering::Less, 0.1), exit_time: None, fade: 0.3 },
    ];
    let wave = Layer { weight_parameter: Some(0), mask: vec![0.0, 1.0], ..Layer::new(vec![still(7.0)]) };
    let fresh = player(vec![Layer { transitions, ..Layer::new(vec![still(-1.0), gait]) }, wave]);
    let keyed = Track::linear([(0.0, 0.0), (3.0, 1.0), (5.0, 0.0), (7.0, 0.6)]);
    let speed = |time| keyed.sample(time).unwrap();

    let (mut played, mut scrubbed) = (fresh.clone(), fresh.clone());
    let (mut random, mut time) = (fastrand::Rng::with_seed(3), 0.0);
    while time < 8.0 {
        time += random.f64() * 0.1;
        xs(&mut scrubbed, random.f64() * 8.0, &speed);
        let expected = xs(&mut played, time, &speed);
        assert_eq!(xs(&mut fresh.clone(), time, &speed), expected);
        assert_eq!(xs(&mut scrubbed, time, &speed), expected);
    }
}
