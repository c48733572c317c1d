//! Tracks: authored values at times, with an easing between each pair.

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, DVec4};

use crate::Easing;

/// A value with others between it and the next.
pub trait Blend: Clone {
    /// The value `amount` of the way to `other`. An overshoot takes `amount` outside 0..1.
    fn blend(&self, other: &Self, amount: f64) -> Self;
}

macro_rules! blend_linearly {
    ($($type:ty),*) => {$(
        impl Blend for $type {
            fn blend(&self, other: &Self, amount: f64) -> Self {
                *self + (*other - *self) * amount
            }
        }
    )*};
}
blend_linearly!(f64, DVec2, DVec3, DVec4);

impl Blend for DQuat {
    /// Turns the short way. Key an angle instead for more than half a turn.
    fn blend(&self, other: &Self, amount: f64) -> Self {
        self.slerp(*other, amount).normalize()
    }
}

/// A value at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Key<T> {
    /// Seconds.
    pub time: f64,
    /// The value at that time.
    pub value: T,
    /// Shapes the way here from the key before.
    pub easing: Easing,
}

/// Keys in order of time. A track never changes, and a clone shares its keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Track<T> {
    keys: Arc<[Key<T>]>,
}

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self { keys: Arc::default() }
    }
}

impl<T: Blend> Track<T> {
    /// Takes keys in any order. Two at one time make a cut; one whose time is not finite is left out.
    pub fn new(keys: impl IntoIterator<Item = Key<T>>) -> Self {
        let mut keys: Vec<_> = keys.into_iter().filter(|key| key.time.is_finite()).collect();
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        Self { keys: keys.into() }
    }

    /// A track of `(time, value)` pairs joined at constant speed.
    pub fn linear(keys: impl IntoIterator<Item = (f64, T)>) -> Self {
        Self::new(keys.into_iter().map(|(time, value)| Key { time, value, easing: Easing::Linear }))
    }

    /// The time of the last key.
    pub(crate) fn duration(&self) -> f64 {
        self.keys.last().map_or(0.0, |key| key.time)
    }

    /// The value at `time`, held before the first key and after the last. `None` without keys.
    pub fn sample(&self, time: f64) -> Option<T> {
        let next = self.keys.partition_point(|key| key.time <= time);
        let from = self.keys.get(next.saturating_sub(1))?;
        Some(match self.keys.get(next) {
            Some(to) if next > 0 => {
                from.value.blend(&to.value, to.easing.apply((time - from.time) / (to.time - from.time)))
            }
            _ => from.value.clone(),
        })
    }
}
