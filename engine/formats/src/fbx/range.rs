//! Cuts a take's channels to the time that it states. Takes often share one long curve.

use std::ops::Range;

use glam::DQuat;
use longshot_scene::asset::{Channel, ChannelTarget, Interpolation};

/// Leaves the keys inside `range`, and one at each of its ends, with times from its start.
pub(super) fn cut(channel: &mut Channel, range: &Range<f64>) {
    let inside = channel.times.iter().copied().filter(|&time| range.start < time && time < range.end);
    let times: Vec<_> = [range.start].into_iter().chain(inside).chain([range.end]).collect();
    channel.values = times.iter().flat_map(|&time| value_at(channel, time)).collect();
    channel.times = times.into_iter().map(|time| time - range.start).collect();
}

fn value_at(channel: &Channel, time: f64) -> Vec<f64> {
    let Channel { times, values, .. } = channel;
    let width = values.len() / times.len();
    let key = |index: usize| &values[index * width..][..width];
    let next = times.partition_point(|&key| key <= time);
    let last = next.saturating_sub(1);
    if next == 0 || next == times.len() || times[last] == time || channel.interpolation == Interpolation::Step
    {
        return key(last).to_vec();
    }
    let share = (time - times[last]) / (times[next] - times[last]);
    if matches!(channel.target, ChannelTarget::Rotation { .. }) {
        return DQuat::from_slice(key(last)).slerp(DQuat::from_slice(key(next)), share).to_array().to_vec();
    }
    key(last).iter().zip(key(next)).map(|(from, to)| from + (to - from) * share).collect()
}
