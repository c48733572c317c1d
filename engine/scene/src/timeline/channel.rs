//! One property's keys as a curve over time.

use glam::{DQuat, DVec4, Vec4Swizzles};
use longshot_animation::{self as kernel, Blend};
use longshot_ecs::Range;

use super::angles::{angles_near, rotation_of};
use super::{Easing, KeyedProperty, PropertyTrack, Tangents};

/// One property's keys, ready to sample.
#[derive(Clone)]
pub struct Channel {
    /// In order of time.
    points: Vec<Point>,
    kind: Kind,
    wrap: kernel::Wrap,
    range: Range,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Numbers,
    /// A rotation that takes the shortest way between its keys.
    Turns,
    /// A rotation whose three angles are curves of their own.
    Angles,
}

#[derive(Clone)]
struct Point {
    /// Its index in the track.
    key: usize,
    time: f64,
    /// The numbers, or a rotation's angles.
    value: DVec4,
    /// Only for [`Kind::Turns`].
    rotation: DQuat,
    easing: Easing,
    /// Arriving and leaving, in units a second.
    slopes: [DVec4; 2],
    has_tangents: bool,
}

fn padded(numbers: &[f64]) -> DVec4 {
    DVec4::from_array(std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0)))
}

impl Channel {
    /// Says why, if a key does not fit the property.
    pub fn new(property: &KeyedProperty, track: &PropertyTrack) -> Result<Self, String> {
        let width = property.value.len();
        if let Some(key) = track.keys.iter().find(|key| !property.takes(&key.value)) {
            return Err(format!("the key of {} at {} s needs {width} numbers", track.property, key.time));
        }
        let is_plain = track.keys.iter().all(|key| key.value.len() == 4 && key.tangents == Tangents::Eased);
        let kind = match (property.is_rotation, is_plain) {
            (false, _) => Kind::Numbers,
            (true, true) => Kind::Turns,
            (true, false) => Kind::Angles,
        };
        let mut plotted = std::borrow::Cow::Borrowed(track);
        if property.is_rotation {
            plotted.to_mut().use_angles();
        }
        let points = plotted.keys.iter().enumerate().map(|(index, key)| Point {
            key: index,
            time: key.time,
            value: padded(&key.value),
            rotation: super::angles::quaternion(&track.keys[index].value).unwrap_or_default(),
            easing: if property.is_switch() { Easing::Step } else { key.easing },
            slopes: [DVec4::ZERO; 2],
            has_tangents: key.tangents != Tangents::Eased,
        });
        let mut points: Vec<_> = points.filter(|point| point.time.is_finite()).collect();
        points.sort_by(|a, b| a.time.total_cmp(&b.time));
        for index in 0..points.len() {
            points[index].slopes = slopes(&points, index, &track.keys[points[index].key].tangents);
        }
        Ok(Self { points, kind, wrap: track.wrap.into(), range: property.range })
    }

    /// The property's numbers at `time`. `None` without keys.
    pub fn sample(&self, time: f64) -> Option<DVec4> {
        let (from, to, fraction) = self.around(time)?;
        Some(match self.kind {
            Kind::Turns if fraction == 0.0 => from.rotation.into(),
            Kind::Turns => from.rotation.blend(&to.rotation, progress(to, fraction)).into(),
            Kind::Angles => rotation_of(between(from, to, fraction).xyz()).into(),
            Kind::Numbers => {
                let Range { min, max, excludes_min } = self.range;
                let least = if excludes_min { min + 1e-9 * min.abs().max(1.0) } else { min };
                between(from, to, fraction).max(DVec4::splat(least)).min(DVec4::splat(max))
            }
        })
    }

    /// As [`sample`](Self::sample), but a rotation is given as its angles, with their whole turns.
    pub fn plot(&self, time: f64) -> Option<DVec4> {
        let (from, to, fraction) = self.around(time)?;
        let angles = between(from, to, fraction);
        Some(match self.kind {
            Kind::Numbers => self.sample(time)?,
            Kind::Angles => angles,
            Kind::Turns => angles_near(DQuat::from_vec4(self.sample(time)?), angles.xyz()).extend(0.0),
        })
    }

    /// Each key's index in its track, its time, its plotted numbers, and its slopes arriving and leaving.
    pub fn keys(&self) -> impl Iterator<Item = (usize, f64, DVec4, [DVec4; 2])> {
        self.points.iter().map(|point| (point.key, point.time, point.value, point.slopes))
    }

    /// Times between the keys that part a long turn, so that no piece of it is a whole one.
    pub(super) fn turn_marks(&self) -> impl Iterator<Item = f64> {
        const MOST: f64 = 1e4;
        self.points.windows(2).filter(|_| self.kind == Kind::Angles).flat_map(|pair| {
            let pieces = ((pair[1].value - pair[0].value).abs().max_element() / 120.0).ceil().min(MOST);
            let (start, length) = (pair[0].time, pair[1].time - pair[0].time);
            (1..pieces as u32).map(move |piece| start + length * f64::from(piece) / pieces)
        })
    }

    /// The keys on either side of `time`, and how far it is from the one to the other.
    fn around(&self, time: f64) -> Option<(&Point, &Point, f64)> {
        let time = self.wrap.apply(time, self.points.last()?.time);
        let next = self.points.partition_point(|point| point.time <= time);
        let from = &self.points[next.saturating_sub(1)];
        Some(match self.points.get(next).filter(|_| next > 0) {
            Some(to) => (from, to, (time - from.time) / (to.time - from.time)),
            None => (from, from, 0.0),
        })
    }
}

fn progress(to: &Point, fraction: f64) -> f64 {
    kernel::Easing::from(to.easing).apply(fraction)
}

/// The easing's way, or where either key has tangents a cubic Hermite curve.
fn between(from: &Point, to: &Point, t: f64) -> DVec4 {
    if !(from.has_tangents || to.has_tangents) || to.easing == Easing::Step {
        return from.value.blend(&to.value, progress(to, t));
    }
    let bend = (from.slopes[1] * (1.0 - t) - to.slopes[0] * t) * (to.time - from.time) * t * (1.0 - t);
    from.value.blend(&to.value, t * t * (3.0 - 2.0 * t)) + bend
}

/// A key without tangents has the slopes of its easings, so that giving it those changes little or nothing.
fn slopes(points: &[Point], index: usize, tangents: &Tangents) -> [DVec4; 2] {
    let legs = [index.checked_sub(1), Some(index)].map(|first| {
        let [from, to] = points.get(first?..first? + 2)? else { return None };
        (to.time > from.time).then(|| ((to.value - from.value) / (to.time - from.time), to))
    });
    match (tangents, legs) {
        (Tangents::Slopes(own), _) => [padded(&own.arriving), padded(&own.leaving)],
        (Tangents::Smooth, [Some((before, _)), Some((after, next))]) => {
            let last = &points[index - 1];
            let through = (next.value - last.value) / (next.time - last.time);
            // The limit of Fritsch and Carlson, within which a curve does not overshoot its keys.
            let limit = before.abs().min(after.abs()) * 3.0;
            [DVec4::select((before * after).cmpgt(DVec4::ZERO), through.clamp(-limit, limit), DVec4::ZERO); 2]
        }
        (Tangents::Smooth, _) => [DVec4::ZERO; 2],
        (Tangents::Eased, [arriving, leaving]) => {
            const NEAR: f64 = 1e-6;
            let slope = |leg: Option<(DVec4, &Point)>, from: f64| {
                let Some((mean, to)) = leg.filter(|(_, to)| to.easing != Easing::Step) else {
                    return DVec4::ZERO;
                };
                let rate = (progress(to, from + NEAR) - progress(to, from)) / NEAR;
                mean * (rate.clamp(-30.0, 30.0) * 1e4).round() / 1e4 + 0.0
            };
            [slope(arriving, 1.0 - NEAR), slope(leaving, 0.0)]
        }
    }
}

#[cfg(test)]
mod tests {
    use longshot_ecs::Reflect;
    use serde_json::{Value, json};

    use super::*;
    use crate::Scene;
    use crate::components::Transform;

    fn channel(property: &str, keys: Value) -> Channel {
        let mut scene = Scene::new();
        let thing = scene.world_mut().edit().spawn("Thing", None, (Transform::IDENTITY,)).unwrap();
        let track = PropertyTrack::from_value(&json!({"property": property, "keys": keys})).unwrap();
        Channel::new(&KeyedProperty::find(scene.world(), thing, property).unwrap(), &track).unwrap()
    }

    #[test]
    fn keys_of_angles_make_every_turn() {
        let keys = json!([{"time": 0, "value": [0, 0, 0, 1]}, {"time": 8, "value": [0, 720, 0]}]);
        let turning = channel("Transform.rotation", keys);
        for second in 0..=8 {
            let (time, degrees) = (f64::from(second), f64::from(second) * 90.0);
            let rotation = DQuat::from_vec4(turning.sample(time).unwrap());
            assert!(rotation.angle_between(DQuat::from_rotation_y(degrees.to_radians())) < 1e-6);
            assert_eq!(turning.plot(time).unwrap().y, degrees);
        }
        assert_eq!(turning.turn_marks().count(), 5);
    }

    #[test]
    fn tangents_set_the_slope_and_smooth_ones_do_not_overshoot() {
        let with = |tangents: Value, easing: &str| {
            let key = |time: f64, value: f64| json!({"time": time, "value": [value], "easing": easing});
            let mut keys = json!([key(0.0, 0.0), key(1.0, 5.0), key(3.0, 5.5)]);
            keys[1]["tangents"] = tangents;
            channel("Transform.translation.x", keys)
        };
        let at = |channel: &Channel, time| channel.sample(time).unwrap().x;
        let set = with(json!({"slopes": {"arriving": [-2], "leaving": [4]}}), "natural");
        assert!(((5.0 - at(&set, 1.0 - 1e-6)) * 1e6 + 2.0).abs() < 1e-3);
        assert!(((at(&set, 1.0 + 1e-6) - 5.0) * 1e6 - 4.0).abs() < 1e-3);

        let smooth = with(json!("smooth"), "natural");
        let rise: Vec<_> = (0..=30).map(|step| at(&smooth, f64::from(step) / 10.0)).collect();
        assert!(rise.is_sorted() && rise[11] > 5.05, "{rise:?}");

        for easing in ["linear", "natural", "ease_in", "ease_out", "overshoot"] {
            let eased = with(json!("eased"), easing);
            let [arriving, leaving] = eased.keys().nth(1).unwrap().3.map(|slope| [slope.x]);
            let same = with(json!({"slopes": {"arriving": arriving, "leaving": leaving}}), easing);
            assert!(
                [0.3, 2.2].iter().all(|&time| (at(&eased, time) - at(&same, time)).abs() < 1e-3),
                "{easing}"
            );
        }
    }
}
