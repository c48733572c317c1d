//! From time samples to the keys of one clip.

use longshot_scene::asset::{Animation, Channel, ChannelTarget, Interpolation};

use crate::error::{Parsed, ensure};
use crate::usd::layer::Outline;
use crate::usd::stage::Attribute;

#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// The time code of the model at rest. With none stated, each attribute has its first sample.
    pub(super) start: f64,
    /// The first and last time codes, if the stage has such a range.
    range: Option<[f64; 2]>,
    /// Time codes a second.
    pub(super) rate: f64,
}

impl Clock {
    pub(super) fn of(outline: &Outline) -> Self {
        let (start, end) = (outline.number("startTimeCode"), outline.number("endTimeCode"));
        let range = end.map(|end| [start.unwrap_or(0.0), end]).filter(|[start, end]| start < end);
        let start = range.map(|[start, _]| start).or(start).unwrap_or(f64::NEG_INFINITY);
        Self { start, range, rate: outline.time_codes_per_second() }
    }

    /// When any of `attributes` has a sample, in order and cut to the stage's range.
    pub(super) fn times<'a>(&self, attributes: impl IntoIterator<Item = Attribute<'a>>) -> Vec<f64> {
        let within = |time: f64| self.range.map_or(time, |[start, end]| time.clamp(start, end));
        let mut times: Vec<_> = attributes.into_iter().flat_map(Attribute::times).map(within).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    /// Turns the channels' time codes into seconds from the start.
    pub(super) fn animation(&self, name: String, mut channels: Vec<Channel>) -> Parsed<Option<Animation>> {
        let Some(first) = channels.first_mut() else { return Ok(None) };
        // So that the clip is as long as the stage, and loops when that does.
        if let Some([_, end]) = self.range.filter(|[_, end]| first.times.last() < Some(end)) {
            first.values.extend_from_within(first.values.len() - first.values.len() / first.times.len()..);
            first.times.push(end);
        }
        let earliest = channels.iter().map(|channel| channel.times[0]).fold(f64::INFINITY, f64::min);
        let start = self.range.map_or(earliest, |[start, _]| start);
        for time in channels.iter_mut().flat_map(|channel| &mut channel.times) {
            *time = (*time - start) / self.rate;
            ensure!(*time < 1e12, "a time sample is more than 10¹² seconds from the start");
        }
        Ok(Some(Animation { name, channels }))
    }
}

/// Linear keys of `value` at `times`, unless it never changes.
pub(super) fn channel(
    target: ChannelTarget,
    times: &[f64],
    value: impl Fn(f64) -> Parsed<Vec<f64>>,
) -> Parsed<Option<Channel>> {
    let values = times.iter().map(|&time| value(time)).collect::<Parsed<Vec<_>>>()?;
    keys(target, times, values.concat())
}

/// As [`channel`], from all the values in one list.
pub(super) fn keys(target: ChannelTarget, times: &[f64], values: Vec<f64>) -> Parsed<Option<Channel>> {
    let Some(width) = values.len().checked_div(times.len()) else { return Ok(None) };
    ensure!(values.iter().all(|value| value.abs() < 1e30), "a time sample is not a finite number");
    let changes = values[width..].iter().zip(&values).any(|(now, before)| now != before);
    Ok(changes.then(|| Channel {
        target,
        interpolation: Interpolation::Linear,
        times: times.to_vec(),
        values,
    }))
}
