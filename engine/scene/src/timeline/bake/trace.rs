//! From a function of time to the few straight or stepped keys that follow it.

use glam::{DQuat, DVec3};

use crate::asset::Interpolation;

/// Curves are followed no more finely than this.
const FINEST_SECONDS: f64 = 1.0 / 120.0;
/// For what can only be played forward.
pub(super) const EVEN_PER_SECOND: f64 = 60.0;
/// How far keys may stray: a place in metres, a quaternion's numbers, and anything else as a share of its size.
const PLACE_ERROR: f64 = 5e-4;
const TURN_ERROR: f64 = 5e-5;
const RELATIVE_ERROR: f64 = 2e-4;

/// How a value is measured and mixed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Place,
    Turn,
    Numbers,
    /// On or off.
    Switch,
}

/// What a function does between its breaks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// It holds or runs straight.
    Straight,
    /// It curves, and is sampled wherever that shows.
    Curved,
    /// It curves, and going back in time is costly.
    Forward,
}

/// The keys of one value. Two at one time are a jump.
pub(super) struct Strand {
    kind: Kind,
    /// Where its numbers are in a sample.
    place: std::ops::Range<usize>,
    pub(super) interpolation: Interpolation,
    pub(super) times: Vec<f64>,
    pub(super) values: Vec<f64>,
}

struct Sample {
    time: f64,
    numbers: Vec<f64>,
}

/// Follows values of the given kinds and widths, which `function` lists one after another. `breaks` are the first
/// time, every time at which a value may jump or turn a corner, and the last time.
pub(super) fn trace(
    shapes: impl IntoIterator<Item = (Kind, usize)>,
    breaks: &[f64],
    pace: Pace,
    function: &mut dyn FnMut(f64) -> Vec<f64>,
) -> Vec<Strand> {
    let strands = shapes.into_iter().scan(0, |end, (kind, width)| {
        let place = std::mem::replace(end, *end + width)..*end;
        Some(Strand {
            kind,
            place,
            interpolation: Interpolation::Linear,
            times: Vec::new(),
            values: Vec::new(),
        })
    });
    let mut tracer = Tracer { strands: strands.collect(), function };
    let all: Vec<_> = (0..tracer.strands.len()).map(|strand| (strand, 0.0)).collect();
    let mut last: Option<Sample> = None;
    for &time in breaks {
        if let Some(last) = last.as_ref().filter(|_| pace == Pace::Forward) {
            tracer.step_evenly(last.time, time);
        }
        // Rounding may put the break itself on either side of a jump.
        let [before, at, after] =
            [-1.0, 0.0, 1.0].map(|side| tracer.sample((time + side * instant(time)).max(0.0)));
        if let Some(last) =
            last.as_ref().filter(|last| pace == Pace::Curved && time - last.time > FINEST_SECONDS)
        {
            let middle = tracer.sample(last.time.midpoint(before.time));
            tracer.refine([last, &middle, &before], &all);
        }
        for strand in &mut tracer.strands {
            if strand.jumps(&before, &after) && last.is_some() {
                strand.push(time, &before);
            }
            strand.push(time, if strand.jumps(&at, &after) { &after } else { &at });
        }
        last = Some(after);
    }
    tracer.strands.iter_mut().for_each(Strand::prefer_steps);
    tracer.strands
}

/// Times that are nearer to each other than this are one.
pub(super) fn instant(time: f64) -> f64 {
    1e-9 * time.max(1.0)
}

struct Tracer<'a> {
    strands: Vec<Strand>,
    function: &'a mut dyn FnMut(f64) -> Vec<f64>,
}

impl Tracer<'_> {
    fn sample(&mut self, time: f64) -> Sample {
        Sample { time, numbers: (self.function)(time) }
    }

    fn step_evenly(&mut self, from: f64, to: f64) {
        let times = ((from * EVEN_PER_SECOND) as u64 + 1..).map(|step| step as f64 / EVEN_PER_SECOND);
        for time in times.take_while(|&time| time < to - instant(to)) {
            let sample = self.sample(time);
            self.strands.iter_mut().for_each(|strand| strand.push(time, &sample));
        }
    }

    /// Adds the keys between the outer samples. `open` are the strands that may need some, each with its size so far.
    fn refine(&mut self, [from, middle, to]: [&Sample; 3], open: &[(usize, f64)]) {
        // The quarters too, since an S-curve is exactly halfway in the middle.
        let [early, late] = [from, to].map(|end| self.sample(end.time.midpoint(middle.time)));
        let inner = [&early, middle, &late];
        let strays = |&(index, size): &(usize, f64)| {
            let strand = &self.strands[index];
            let size =
                inner.into_iter().chain([to]).map(|sample| strand.size(from, sample)).fold(size, f64::max);
            strand.strays(from, inner, to, size).then_some((index, size))
        };
        let open: Vec<_> = open.iter().filter_map(strays).collect();
        let keep = |tracer: &mut Self, sample: &Sample| {
            open.iter().for_each(|&(index, _)| tracer.strands[index].push(sample.time, sample));
        };
        // Binary32 cannot tell late times apart as finely.
        if to.time - from.time <= 4.0 * FINEST_SECONDS.max(5e-7 * to.time) {
            inner.into_iter().for_each(|sample| keep(self, sample));
        } else if !open.is_empty() {
            self.refine([from, &early, middle], &open);
            keep(self, middle);
            self.refine([middle, &late, to], &open);
        }
    }
}

impl Strand {
    fn of<'s>(&self, sample: &'s Sample) -> &'s [f64] {
        &sample.numbers[self.place.clone()]
    }

    fn key(&self, index: usize) -> &[f64] {
        &self.values[index * self.place.len()..][..self.place.len()]
    }

    fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let apart = |sign: f64| a.iter().zip(b).map(|(a, b)| (a - sign * b).abs()).fold(0.0, f64::max);
        if self.kind == Kind::Turn { apart(1.0).min(apart(-1.0)) } else { apart(1.0) }
    }

    /// What an error is measured against: the way that a place goes, or how large a number is.
    fn size(&self, from: &Sample, other: &Sample) -> f64 {
        match self.kind {
            Kind::Place => self.distance(self.of(from), self.of(other)),
            _ => largest(self.of(from)).max(largest(self.of(other))),
        }
    }

    fn jumps(&self, before: &Sample, after: &Sample) -> bool {
        let (before, after) = (self.of(before), self.of(after));
        let noise = if self.kind == Kind::Place { 1e-14 } else { 1e-6 };
        self.distance(before, after) > 1e-6 + noise * largest(after)
    }

    /// Whether a straight way between the outer samples misses any of the inner ones.
    fn strays(&self, from: &Sample, inner: [&Sample; 3], to: &Sample, size: f64) -> bool {
        let (start, end) = (self.of(from), self.of(to));
        inner.into_iter().any(|sample| {
            let (found, share) = (self.of(sample), (sample.time - from.time) / (to.time - from.time));
            match self.kind {
                Kind::Turn => {
                    let (start, end) = (DQuat::from_slice(start), DQuat::from_slice(end));
                    // Near half a turn, a reader's rounding could take the other way round.
                    start.dot(end).abs() < 0.1
                        || self.distance(&start.slerp(end, share).to_array(), found) > TURN_ERROR
                }
                Kind::Place => {
                    let expected = DVec3::from_slice(start).lerp(DVec3::from_slice(end), share);
                    let noise = 1e-9 + 1e-7 * size + 1e-14 * largest(found);
                    self.distance(&expected.to_array(), found) > PLACE_ERROR.min(1e-3 * size) + noise
                }
                Kind::Numbers | Kind::Switch => (0..found.len()).any(|at| {
                    (start[at] + (end[at] - start[at]) * share - found[at]).abs() > RELATIVE_ERROR * size
                }),
            }
        })
    }

    fn push(&mut self, time: f64, sample: &Sample) {
        let (numbers, count) = (self.of(sample), self.times.len());
        if count >= 2 && (count - 2..count).all(|key| self.distance(self.key(key), numbers) == 0.0) {
            self.times[count - 1] = time;
            return;
        }
        // Each rotation is on the side of the one before, for readers that do not take the short way themselves.
        let is_far = self.kind == Kind::Turn
            && count > 0
            && DQuat::from_slice(self.key(count - 1)).dot(DQuat::from_slice(numbers)) < 0.0;
        self.times.push(time);
        self.values.extend(numbers.iter().map(|&number| if is_far { -number } else { number }));
    }

    /// A value that only ever holds and jumps needs one stepped key for each jump.
    fn prefer_steps(&mut self) {
        let holds = |key: usize| self.distance(self.key(key - 1), self.key(key)) == 0.0;
        let count = self.times.len();
        if self.kind != Kind::Switch
            && !(1..count).all(|key| self.times[key - 1] == self.times[key] || holds(key))
        {
            return;
        }
        let kept: Vec<_> = (0..count).filter(|&key| key == 0 || key == count - 1 || !holds(key)).collect();
        let values = kept.iter().flat_map(|&key| self.key(key)).copied().collect();
        self.times = kept.iter().map(|&key| self.times[key]).collect();
        (self.interpolation, self.values) = (Interpolation::Step, values);
    }

    /// Whether it never leaves `rest`.
    pub(super) fn stays_at(&self, rest: &[f64]) -> bool {
        rest.len() == self.place.len()
            && (0..self.times.len()).all(|key| self.distance(self.key(key), rest) <= 1e-12)
    }
}

fn largest(numbers: &[f64]) -> f64 {
    numbers.iter().fold(0.0, |largest, number| number.abs().max(largest))
}
