//! A flight through keys.
//!
//! The way from one key to the next is a *leg*. Consecutive smooth legs form a *run*, and any other leg is a
//! run of its own. A run's shape depends on its positions alone. Its easing warps time over the whole run,
//! and distance along the shape is a monotone spline in that warped time, so each key is passed at its own
//! time and without a jolt.

use std::ops::{Range, RangeInclusive};

use glam::{DQuat, DVec3};

use super::gaze::{Passes, Watch};
use super::shape::{Shape, bend};
use super::spline::Place;
use super::zoom::Zoom;
use super::{CameraPose, LookAt, PoseProvider, gaze};
use crate::{Easing, Wrap};

/// The share of a leg, and the most seconds, spent turning to a new look-at target.
const TURN_IN: (f64, f64) = (0.25, 1.0);

/// A key of a [`CameraPath`]. What is `None` stays as at the key before, or failing that as the provider has
/// it. The duration, easing, smoothness, look-at and pivot describe the leg that arrives here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PathKey {
    /// Metres.
    pub position: DVec3,
    /// A unit quaternion.
    pub orientation: Option<DQuat>,
    /// Overrules the orientation, all the way here.
    pub look_at: Option<LookAt>,
    /// A point to sweep round by the shortest arc.
    pub pivot: Option<DVec3>,
    /// Degrees.
    pub fov: Option<f64>,
    /// Metres.
    pub focus_distance: Option<f64>,
    /// EV100.
    pub exposure: Option<f64>,
    /// Seconds from the key before. The first key is at 0 whatever it says, and 0 makes a cut.
    pub duration: f64,
    /// A smooth run takes the easing of its last key.
    pub easing: Easing,
    /// Whether to curve through the keys on either side without stopping.
    pub smooth: bool,
    /// Whether the distance to what is in view changes by the same factor each second, in place of the above.
    pub zoom: bool,
    /// That distance here, in metres, if there is no look-at point to measure it from.
    pub depth: Option<f64>,
}

#[derive(Clone, Debug)]
struct Leg {
    shape: Shape,
    /// Takes the shape's place.
    zoom: Option<Zoom>,
    /// The first and last key of its run.
    run: RangeInclusive<usize>,
    /// The run's progress at either end of this leg.
    progress: [f64; 2],
}

impl Leg {
    fn offset(&self, t: f64) -> DVec3 {
        self.zoom.as_ref().map_or_else(|| self.shape.offset(t), |zoom| zoom.offset(t))
    }
}

/// Keys prepared for sampling. Sampling allocates nothing, and depends on no earlier sample.
#[derive(Clone, Debug, Default)]
pub struct CameraPath {
    keys: Vec<PathKey>,
    times: Vec<f64>,
    /// Leg `i` leads from key `i` to key `i + 1`.
    legs: Vec<Leg>,
    /// For each key, the legs round it that watch its target.
    watches: Vec<Range<usize>>,
    /// For each key, the last one up to it that says which way to face.
    aimed: Vec<Option<usize>>,
    passes: Passes,
    wrap: Wrap,
}

impl CameraPath {
    /// Prepares `keys`. `wrap` maps time to them before anything else.
    pub fn new(keys: impl IntoIterator<Item = PathKey>, wrap: Wrap) -> Self {
        let mut keys: Vec<_> = keys.into_iter().collect();
        inherit(&mut keys);
        keys.iter_mut().for_each(|key| key.smooth &= !key.zoom);
        let mut times = vec![0.0; keys.len()];
        for index in 1..keys.len() {
            times[index] = times[index - 1] + keys[index].duration.max(0.0);
        }
        let aimed = keys.iter().enumerate().scan(None, |last, (index, key)| {
            *last = (key.look_at.is_some() || key.orientation.is_some()).then_some(index).or(*last);
            Some(*last)
        });
        let (aimed, watches, passes) = (aimed.collect(), watches(&keys, &times), Passes::new(&times));
        let mut path = Self { keys, times, legs: Vec::new(), watches, aimed, passes, wrap };
        let mut first = 0;
        while first + 1 < path.keys.len() {
            let joins = |key: usize| path.keys[key].smooth && path.times[key] > path.times[key - 1];
            let length = (first + 1..path.keys.len()).take_while(|&key| joins(key)).count().max(1);
            path.add_run(first, first + length);
            first += length;
        }
        path
    }

    /// The time of the last key.
    pub fn duration(&self) -> f64 {
        self.times.last().copied().unwrap_or(0.0)
    }

    /// The time of each key.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The keys that share one easing with `key`: those at which a leg of its run arrives.
    pub fn run_of(&self, key: usize) -> RangeInclusive<usize> {
        self.legs.get(key.saturating_sub(1)).map_or(key..=key, |leg| leg.run.start() + 1..=*leg.run.end())
    }

    /// The point `t` of the way along the leg that arrives at `key`, for drawing it. `None` for a cut.
    pub fn point_on_leg(&self, key: usize, t: f64) -> Option<DVec3> {
        let leg = self.legs.get(key.checked_sub(1)?).filter(|_| self.times[key] > self.times[key - 1])?;
        Some(self.keys[key - 1].position + leg.offset(t))
    }

    /// Changes durations and easings so that the camera moves at one speed and takes as long as before. A leg
    /// on which it stays in place or zooms keeps its duration.
    pub fn even_speed(keys: &mut [PathKey], wrap: Wrap) {
        for key in keys.iter_mut() {
            key.easing = Easing::Linear;
            // A straight sweep is even in angle; a smooth one has the same shape and is even in distance.
            key.smooth |= key.pivot.is_some();
        }
        let path = Self::new(keys.iter().cloned(), wrap);
        let mut moving: Vec<_> =
            (keys.iter_mut().skip(1).zip(path.legs.iter().map(|leg| leg.shape.length())))
                .filter(|(key, length)| key.duration > 0.0 && *length > 0.0 && !key.zoom)
                .collect();
        let seconds: f64 = moving.iter().map(|(key, _)| key.duration).sum();
        let metres: f64 = moving.iter().map(|(_, length)| length).sum();
        for (key, length) in &mut moving {
            key.duration = seconds * *length / metres;
        }
    }

    /// The provider's pose with the path laid over it.
    pub fn sample(&self, time: f64, provider: &dyn PoseProvider) -> CameraPose {
        let mut pose = provider.pose();
        if self.keys.is_empty() {
            return pose;
        }
        let time = self.wrap.apply(time, self.duration());
        let (around, place) = self.locate(time);
        let keys = around.map(|key| &self.keys[key]);
        pose.position = self.position(time);
        pose.fov = place.number(keys.map(|key| key.fov.unwrap_or(pose.fov)));
        pose.focus_distance = place.number(keys.map(|key| key.focus_distance.unwrap_or(pose.focus_distance)));
        pose.exposure = place.number(keys.map(|key| key.exposure.unwrap_or(pose.exposure)));

        let at_key = |key| self.orientation_at_key(key, provider).unwrap_or(pose.orientation);
        let [_, from, to, _] = around;
        pose.orientation = match self.gaze(to, time, provider) {
            Some(gaze) if keys[1].look_at == keys[2].look_at => gaze,
            Some(gaze) => {
                let seconds = (TURN_IN.0 * keys[2].duration).min(TURN_IN.1);
                let (t, start) = (Easing::Natural.apply((time - self.times[from]) / seconds), at_key(from));
                if t == 1.0 {
                    gaze
                } else {
                    Place { t, neighbours: [0.0; 2] }.orientation([start, start, gaze, gaze])
                }
            }
            None => place.orientation(around.map(at_key)),
        };
        pose.keep_usable();
        pose
    }

    fn add_run(&mut self, first: usize, last: usize) {
        let chord = |leg: usize| self.keys[leg + 1].position - self.keys[leg].position;
        let plain: Vec<_> = (first..last)
            .map(|leg| match self.keys[leg + 1].pivot {
                Some(pivot) => Shape::arc(chord(leg), pivot - self.keys[leg].position),
                None => Shape::line(chord(leg)),
            })
            .collect();
        let whole = first == 0 && last + 1 == self.keys.len();
        let closed =
            whole && self.wrap == Wrap::Loop && self.keys[first].position == self.keys[last].position;
        let easing = self.keys[last].easing;
        let progress = |key: usize| {
            let fraction = (self.times[key] - self.times[first]) / (self.times[last] - self.times[first]);
            if easing.always_advances() { easing.apply(fraction) } else { fraction }
        };
        let legs: Vec<_> = (first..last)
            .map(|leg| Leg {
                shape: bend(&plain, leg - first, closed),
                zoom: Zoom::between(&self.keys[leg], &self.keys[leg + 1]),
                run: first..=last,
                progress: [progress(leg), progress(leg + 1)],
            })
            .collect();
        self.legs.extend(legs);
    }

    /// The four keys round `time`, and the place between the middle two.
    fn locate(&self, time: f64) -> ([usize; 4], Place) {
        let key = self.times.partition_point(|&key| key <= time).saturating_sub(1);
        let Some(leg) = self.legs.get(key) else {
            return ([key; 4], Place { t: 0.0, neighbours: [0.0; 2] });
        };
        let (first, last) = (*leg.run.start(), *leg.run.end());
        let fraction = (time - self.times[first]) / (self.times[last] - self.times[first]);
        let progress = self.keys[last].easing.apply(fraction);
        let index = first + self.legs[first..last - 1].partition_point(|leg| leg.progress[1] <= progress);
        let span =
            |leg: usize| (self.legs[leg].progress[1] - self.legs[leg].progress[0]).max(f64::MIN_POSITIVE);
        let relative = |other: Option<usize>| other.map_or(0.0, |other| span(other) / span(index));
        let (before, after) = ((index > first).then(|| index - 1), (index + 1 < last).then_some(index + 1));
        let t = (progress - self.legs[index].progress[0]) / span(index);
        let around = [before.unwrap_or(index), index, index + 1, after.unwrap_or(index) + 1];
        (around, Place { t, neighbours: [relative(before), relative(after)] })
    }

    fn position(&self, time: f64) -> DVec3 {
        let ([before, from, to, after], place) = self.locate(time);
        let start = self.keys[from].position;
        let Some(leg) = self.legs.get(from) else { return start };
        if !self.keys[to].smooth {
            return start + leg.offset(place.t);
        }
        start
            + leg.shape.offset_at_distance(
                place.change([before, from, after - 1].map(|leg| self.legs[leg].shape.length())),
            )
    }

    fn orientation_at_key(&self, key: usize, provider: &dyn PoseProvider) -> Option<DQuat> {
        std::iter::successors(self.aimed[key], |key| self.aimed[key.checked_sub(1)?])
            .find_map(|key| self.gaze(key, self.times[key], provider).or(self.keys[key].orientation))
    }

    /// The orientation toward the look-at target of `key`, if it has one that can be found.
    fn gaze(&self, key: usize, time: f64, provider: &dyn PoseProvider) -> Option<DQuat> {
        let look_at = self.keys[key].look_at?;
        let target = |time| match look_at {
            LookAt::Point(point) => Some(point),
            LookAt::Target(target) => provider.locate(target, time),
        };
        let now = target(time)?;
        let legs = self.watches[key].clone();
        let last = legs.end;
        // A cut may follow the last key at the very same time.
        let position =
            |time| if time >= self.times[last] { self.keys[last].position } else { self.position(time) };
        let sight = &|time| target(time).unwrap_or(now) - position(time);
        gaze::orientation(&Watch { times: &self.times, legs, sight }, &self.passes, time)
    }
}

/// For each key, the unbroken stretch of legs on either side of it that look where it does.
fn watches(keys: &[PathKey], times: &[f64]) -> Vec<Range<usize>> {
    let mut legs: Vec<_> = (0..keys.len()).map(|key| key..key).collect();
    let is_cut = |key: usize| times[key] <= times[key - 1];
    let is_same = |key: usize| keys[key].look_at == keys[key - 1].look_at;
    for key in (1..keys.len()).filter(|&key| !is_cut(key)) {
        legs[key].start = if is_same(key) { legs[key - 1].start } else { key - 1 };
    }
    for key in (1..keys.len()).rev().filter(|&key| !is_cut(key) && is_same(key)) {
        legs[key - 1].end = legs[key].end;
    }
    legs
}

/// Carries lens values forward, and lets a first key without an orientation share the second's look-at.
fn inherit(keys: &mut [PathKey]) {
    for index in 1..keys.len() {
        let PathKey { fov, focus_distance, exposure, .. } = keys[index - 1];
        let key = &mut keys[index];
        key.fov = key.fov.or(fov);
        key.focus_distance = key.focus_distance.or(focus_distance);
        key.exposure = key.exposure.or(exposure);
    }
    if let [first, second, ..] = keys
        && first.orientation.is_none()
    {
        first.look_at = first.look_at.or(second.look_at);
    }
}
