//! The first animation as time samples, between which USD always blends linearly.

use glam::DVec3;
use longshot_animation::{self as animation, Curve};
use longshot_scene::asset::{CameraProperty, Channel, ChannelTarget, Interpolation, LightProperty, Model};
use longshot_scene::components::Transform;
use rustc_hash::FxHashMap;

use super::tree::TIME_CODES_PER_SECOND;
use crate::transform::unit_rotation;
use crate::usd::value::Value;

/// Seconds that a jump takes.
const JUMP: f64 = 1e-4;
/// Samples between two keys of a spline, at most.
const SPLINE_SAMPLES: f64 = 600.0;

/// What a channel moves of the node, camera, light or material that its number names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Keyed<'a> {
    Translation,
    Rotation,
    Scale,
    Weights,
    Weight(u32),
    Visible,
    Camera(CameraProperty),
    Light(LightProperty),
    Material(&'a str),
}

pub(super) const TRANSFORM: [Keyed; 3] = [Keyed::Translation, Keyed::Rotation, Keyed::Scale];

#[derive(Default)]
pub(super) struct Keys<'a> {
    channels: FxHashMap<(u32, Keyed<'a>), (&'a Channel, Curve)>,
}

impl<'a> Keys<'a> {
    pub(super) fn of(model: &'a Model) -> Self {
        let entry = |channel: &'a Channel| {
            let key = match channel.target {
                ChannelTarget::Translation { node } => (node, Keyed::Translation),
                ChannelTarget::Rotation { node } => (node, Keyed::Rotation),
                ChannelTarget::Scale { node } => (node, Keyed::Scale),
                ChannelTarget::MorphWeights { node } => (node, Keyed::Weights),
                ChannelTarget::MorphWeight { node, target } => (node, Keyed::Weight(target)),
                ChannelTarget::Visible { node } => (node, Keyed::Visible),
                ChannelTarget::Camera { camera, property } => (camera, Keyed::Camera(property)),
                ChannelTarget::Light { light, property } => (light, Keyed::Light(property)),
                ChannelTarget::Material { material, ref property } => (material, Keyed::Material(property)),
            };
            let interpolation = match channel.interpolation {
                Interpolation::Step => animation::Interpolation::Step,
                Interpolation::Linear => animation::Interpolation::Linear,
                Interpolation::CubicSpline => animation::Interpolation::Cubic,
            };
            let curve =
                Curve::new(interpolation, channel.times.iter().copied(), channel.values.iter().copied());
            Some((key, (channel, curve.ok()?)))
        };
        Self {
            channels: model
                .animations
                .iter()
                .take(1)
                .flat_map(|first| &first.channels)
                .filter_map(entry)
                .collect(),
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Keyed<'a>> {
        self.channels.keys().map(|&(_, keyed)| keyed)
    }

    /// The last time code.
    pub(super) fn end(&self) -> Option<f64> {
        let ends = self.channels.values().filter_map(|(channel, _)| channel.times.last().copied());
        ends.reduce(f64::max).map(|end| end.max(0.0) * TIME_CODES_PER_SECOND)
    }

    /// A sample of `value`, which takes seconds, wherever one of `keyed` needs one.
    pub(super) fn samples(
        &self,
        keyed: impl IntoIterator<Item = (u32, Keyed<'a>)>,
        value: impl Fn(Option<f64>) -> Value,
    ) -> Vec<(f64, Value)> {
        self.times(keyed).into_iter().map(|time| (time * TIME_CODES_PER_SECOND, value(Some(time)))).collect()
    }

    /// In seconds.
    pub(super) fn times(&self, keyed: impl IntoIterator<Item = (u32, Keyed<'a>)>) -> Vec<f64> {
        let mut times = Vec::new();
        for (channel, _) in keyed.into_iter().filter_map(|key| self.channels.get(&key)) {
            times.extend(&channel.times);
            for pair in channel.times.windows(2) {
                let gap = pair[1] - pair[0];
                if gap == 0.0 || channel.interpolation == Interpolation::Step {
                    times.push(pair[1] - JUMP);
                } else if channel.interpolation == Interpolation::CubicSpline {
                    let count = (gap * TIME_CODES_PER_SECOND).ceil().min(SPLINE_SAMPLES);
                    times.extend((1..count as u32).map(|step| pair[0] + gap * f64::from(step) / count));
                }
            }
        }
        times.sort_by(f64::total_cmp);
        times.dedup_by_key(|time| *time * TIME_CODES_PER_SECOND);
        times
    }

    /// Replaces `numbers` by the keyed ones, if there are any and `time` is not the rest pose.
    pub(super) fn read(&self, key: (u32, Keyed<'a>), time: Option<f64>, numbers: &mut [f64]) {
        if let Some(((_, curve), time)) = self.channels.get(&key).zip(time) {
            curve.sample(time, numbers);
        }
    }

    pub(super) fn numbers<const N: usize>(
        &self,
        key: (u32, Keyed<'a>),
        time: Option<f64>,
        mut rest: [f64; N],
    ) -> [f64; N] {
        self.read(key, time, &mut rest);
        rest
    }

    pub(super) fn transform(&self, node: u32, time: Option<f64>, rest: Transform) -> Transform {
        let vector = |keyed, rest: DVec3| DVec3::from(self.numbers((node, keyed), time, rest.into()));
        let turned = self.channels.get(&(node, Keyed::Rotation)).zip(time);
        Transform {
            translation: vector(Keyed::Translation, rest.translation),
            rotation: turned.map_or(unit_rotation(rest.rotation.into()), |((_, curve), time)| {
                curve.sample_rotation(time)
            }),
            scale: vector(Keyed::Scale, rest.scale),
        }
    }
}
