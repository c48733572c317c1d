//! When things happen: the times on the timeline at which keys are passed.

use longshot_ecs::{Entity, World};

use super::trace::instant;
use crate::asset::{self, Channel, Interpolation};
use crate::timeline::{
    Animation, Animator, CameraTrack, KeyedProperty, Keyframes, PropertyTrack, Shake, Wrap,
};

/// About how many keys it takes to follow an authored key's curve.
const KEYS_PER_CURVE: f64 = 16.0;
/// How often a state machine looks for transitions.
const MACHINE_STEPS_PER_SECOND: f64 = 120.0;

/// A mover is looked at this often a second at the least and at the most, and once for each so many degrees of a turn.
const MOVER_RATE: (f64, f64) = (4.0, 240.0);
const MOVER_DEGREES: f64 = 45.0;

/// The keys of one track or clip, and how they are laid on the timeline.
pub(super) struct Beat {
    times: Vec<f64>,
    length: f64,
    start: f64,
    speed: f64,
    wrap: Wrap,
    /// About how many baked keys each of them becomes.
    weight: f64,
}

impl Beat {
    /// Those of the entity's keyed properties and camera track.
    pub(super) fn authored(world: &World, entity: Entity) -> Vec<Self> {
        let beat = |times: Vec<f64>, length, wrap| Self {
            times,
            length,
            start: 0.0,
            speed: 1.0,
            wrap,
            weight: KEYS_PER_CURVE,
        };
        let (keyframes, track) = (world.get::<Keyframes>(entity), world.get::<CameraTrack>(entity));
        let tracks = keyframes.iter().flat_map(|keyframes| &keyframes.tracks);
        let times = |track: &PropertyTrack| {
            let property = KeyedProperty::find(world, entity, &track.property).ok();
            let channel = property.and_then(|property| crate::timeline::Channel::new(&property, track).ok());
            let marks = channel.iter().flat_map(|channel| channel.turn_marks());
            track.keys.iter().map(|key| key.time).chain(marks).collect()
        };
        tracks
            .map(|track| beat(times(track), track.duration(), track.wrap))
            .chain(track.map(|track| beat(track.times().collect(), track.duration(), track.wrap)))
            .collect()
    }

    /// A mover has no keys, so it gets a pulse that is too quick for any of its motion to slip through.
    pub(super) fn of_mover(animator: &Animator, world: &World, entity: Entity) -> Vec<Self> {
        let Some(mover) = animator.movers.all.get(&entity) else { return Vec::new() };
        let pulse = |(start, length)| Self {
            times: vec![0.0],
            length,
            start,
            speed: 1.0,
            wrap: Wrap::Loop,
            weight: KEYS_PER_CURVE,
        };
        let tremor = world.get::<Shake>(entity).map_or(0.0, |shake| 8.0 * shake.frequency);
        let rate = (mover.degrees_per_second / MOVER_DEGREES).max(tremor).clamp(MOVER_RATE.0, MOVER_RATE.1);
        let rounds =
            mover.trip.and_then(|trip| trip.rounds()).filter(|(_, length)| length * MOVER_RATE.1 > 1.0);
        [(0.0, rate.recip())].into_iter().chain(rounds).map(pulse).collect()
    }

    /// That of some channels of a clip which is `length` seconds long.
    pub(super) fn of_clip(channels: &[Channel], length: f64, animation: &Animation) -> Self {
        let Animation { start, speed, wrap, .. } = *animation;
        Self { times: key_times(channels.iter()), length, start, speed, wrap, weight: 1.0 }
    }

    fn moves(&self) -> bool {
        self.length > 0.0 && self.speed > 0.0
    }

    /// How many keys it adds for each second that it goes on repeating.
    pub(super) fn rate(&self) -> f64 {
        let repeats = self.moves() && self.wrap != Wrap::Once;
        if repeats { self.weight * self.times.len() as f64 * self.speed / self.length } else { 0.0 }
    }

    /// When it has played once, if it repeats.
    pub(super) fn first_end(&self) -> f64 {
        if self.rate() > 0.0 { self.wrap.cycle(self.length) / self.speed } else { 0.0 }
    }

    fn unroll(&self, until: f64, breaks: &mut Vec<f64>) {
        if !self.moves() {
            return;
        }
        let round_at = |time: f64| ((time - self.start) * self.speed / self.length).max(0.0) as u64;
        for round in if self.wrap == Wrap::Once { 0..=0 } else { round_at(0.0)..=round_at(until) } {
            let is_backward = self.wrap == Wrap::PingPong && round % 2 == 1;
            breaks.extend(self.times.iter().chain(&[0.0]).map(|&time| {
                let time = if is_backward { self.length - time } else { time };
                self.start + (round as f64 * self.length + time) / self.speed
            }));
        }
    }
}

fn key_times<'a>(channels: impl Iterator<Item = &'a Channel>) -> Vec<f64> {
    let mut times: Vec<_> = channels.flat_map(|channel| channel.times.iter().copied()).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// The times of `beats` and `others` from 0 to `until`, in order and with those two.
pub(super) fn breaks(beats: &[Beat], mut others: Vec<f64>, until: f64) -> Vec<f64> {
    beats.iter().for_each(|beat| beat.unroll(until, &mut others));
    others.retain(|&time| 0.0 < time && time < until - instant(until));
    others.extend([0.0, until]);
    others.sort_by(f64::total_cmp);
    others.dedup_by(|time, earlier| *time - *earlier < 0.5 * instant(*time));
    others
}

/// The times up to `until` at which the state machine at `root` changes state, starts a clip again, or passes
/// a stepped key of its lowest layer.
pub(super) fn machine_breaks(animator: &mut Animator, root: Entity, until: f64) -> Vec<f64> {
    let Some(driver) = animator.models.get_mut(&root) else { return Vec::new() };
    let steps_of = |clip: &asset::Animation| {
        key_times(clip.channels.iter().filter(|channel| channel.interpolation == Interpolation::Step))
    };
    let steps: Vec<_> = driver.model.animations.iter().map(steps_of).collect();
    let mut rounds_at = |time: f64| {
        driver.play(time.into(), animator.properties.get(&root));
        let rounds = |layer: &longshot_animation::machine::LayerStatus| {
            (layer.state, layer.phase.floor(), layer.fade.map(|fade| fade.phase.floor()))
        };
        let passed = |&(clip, time, _): &(usize, f64, f64)| steps[clip].partition_point(|&step| step <= time);
        (
            Vec::from_iter(driver.status().iter().map(rounds)),
            Vec::from_iter(driver.playing.iter().map(passed)),
        )
    };
    let mut breaks = Vec::new();
    let mut before = rounds_at(0.0);
    for step in 0..(until * MACHINE_STEPS_PER_SECOND).ceil() as u64 {
        let [start, end] = [step, step + 1].map(|step| step as f64 / MACHINE_STEPS_PER_SECOND);
        let (mut early, mut late) = (start + 0.25 * instant(start), end - 0.25 * instant(end));
        let [first, last] = [early, late].map(&mut rounds_at);
        if first != before {
            breaks.push(start);
        }
        if first != last {
            // Within one step a machine goes back and forth at no cost.
            while late - early > 0.25 * instant(late) {
                let middle = early.midpoint(late);
                if rounds_at(middle) == first { early = middle } else { late = middle }
            }
            breaks.push(late);
        }
        before = last;
    }
    breaks
}
