//! A track as the curve editor sees it: a few numbers over time, and how high each is drawn.

use glam::DVec4;
use longshot_animation::camera::{CameraPath, CameraPose};
use longshot_ecs::World;
use longshot_scene::components::Camera;
use longshot_scene::timeline::{CameraTrack, Channel, KeyedProperty};
use longshot_session::timeline::sheet::{AnyKey, Sheet, TrackRef};

use super::property_key;
use crate::ui::paint::Rect;
use crate::ui::theme;

pub(super) struct Plot {
    pub(super) track: TrackRef,
    pub(super) label: String,
    pub(super) unit: &'static str,
    /// How many curves it has.
    pub(super) width: usize,
    pub(super) keys: Vec<PlottedKey>,
    source: Source,
}

pub(super) struct PlottedKey {
    pub(super) index: usize,
    pub(super) time: f64,
    pub(super) value: DVec4,
    /// Arriving and leaving; `None` for a key that has no tangents to set.
    pub(super) slopes: Option<[DVec4; 2]>,
}

enum Source {
    Property(KeyedProperty, Channel),
    Position(CameraPath),
    /// With the Camera's own field of view.
    Fov(CameraPath, f64),
}

impl Plot {
    /// One for a property. A camera track has its position and its field of view.
    pub(super) fn all_of(world: &World, track: &TrackRef) -> Option<Vec<Self>> {
        let entity = world.entity(track.entity)?;
        let plot = |label: &str, unit, width, source| Self {
            track: track.clone(),
            label: format!("{}  {label}", world.name(entity)),
            unit,
            width,
            keys: Vec::new(),
            source,
        };
        let Some(path) = &track.property else {
            let (flown, fov) =
                (world.get::<CameraTrack>(entity)?, world.cloned::<Camera>(entity).unwrap_or_default().fov);
            let mut position = plot("Position", " m", 3, Source::Position(flown.path()));
            let mut lens = plot("Field of view", "°", 1, Source::Fov(flown.path(), fov));
            for (index, (key, time)) in flown.keys.iter().zip(flown.times()).enumerate() {
                position.keys.push(PlottedKey { index, time, value: key.position.extend(0.0), slopes: None });
                lens.keys.extend(key.fov.map(|fov| PlottedKey {
                    index,
                    time,
                    value: DVec4::X * fov,
                    slopes: None,
                }));
            }
            return Some(vec![position, lens]);
        };
        let property = KeyedProperty::find(world, entity, path).ok()?;
        let channel = Channel::new(&property, &track.property_track(world)?).ok()?;
        let keys = channel.keys().map(|(index, time, value, slopes)| PlottedKey {
            index,
            time,
            value,
            slopes: (!property.is_switch()).then_some(slopes),
        });
        let (keys, label) = (keys.collect(), property_key::label(world, entity, path));
        let (unit, width) = if property.is_rotation { ("°", 3) } else { ("", property.value.len()) };
        Some(vec![Self { keys, ..plot(&label, unit, width, Source::Property(property, channel)) }])
    }

    pub(super) fn at(&self, time: f64) -> DVec4 {
        match &self.source {
            Source::Property(_, channel) => channel.plot(time).unwrap_or_default(),
            Source::Position(path) => path.sample(time, &CameraPose::default()).position.extend(0.0),
            Source::Fov(path, fov) => {
                DVec4::X * path.sample(time, &CameraPose { fov: *fov, ..CameraPose::default() }).fov
            }
        }
    }

    pub(super) fn is_constant(&self) -> bool {
        let is_level = |key: &PlottedKey| key.slopes.is_none_or(|slopes| slopes == [DVec4::ZERO; 2]);
        self.keys.iter().all(|key| key.value == self.keys[0].value && is_level(key))
    }

    pub(super) fn color(&self, curve: usize) -> theme::Color {
        if self.width == 1 { theme::VIOLET } else { theme::AXES[curve] }
    }

    /// Gives a rotation's keys in `sheet` as the angles that are drawn, so that one of those can be changed.
    pub(super) fn use_angles(&self, sheet: &mut Sheet) {
        if matches!(&self.source, Source::Property(property, _) if property.is_rotation) {
            let mut by_index: Vec<_> = self.keys.iter().collect();
            by_index.sort_by_key(|key| key.index);
            sheet.change(&self.track, |index, _, key| {
                if let (AnyKey::Property(key), Some(plotted)) = (key, by_index.get(index)) {
                    key.value = plotted.value.truncate().to_array().into();
                }
            });
        }
    }

    /// Adds `by` to one curve, at each of its keys that `sheet` has chosen.
    pub(super) fn raise(&self, sheet: &mut Sheet, curve: usize, by: f64) {
        self.use_angles(sheet);
        sheet.change(&self.track, |_, is_chosen, key| match (key, &self.source) {
            _ if !is_chosen => {}
            (AnyKey::Property(key), Source::Property(property, _)) => {
                let raised = (key.value[curve] + by).clamp(property.range.min, property.range.max);
                key.value[curve] = if property.is_switch() { raised.round() } else { raised };
            }
            (AnyKey::Camera(key), Source::Position(_)) => key.position[curve] += by,
            (AnyKey::Camera(key), _) => key.fov = key.fov.map(|fov| (fov + by).clamp(0.01, 179.0)),
            _ => {}
        });
    }
}

/// The mapping between a plot's numbers and the window's y.
#[derive(Clone, Copy)]
pub(super) struct Height {
    low: f64,
    /// The y of `low`.
    bottom: f64,
    pub(super) per_pixel: f64,
}

impl Height {
    /// Makes room in `rect` for `values`.
    pub(super) fn fitting(values: impl Iterator<Item = f64>, rect: Rect) -> Self {
        const MARGIN: f32 = 14.0;
        let (low, high) =
            values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = if low > high { (0.0, 0.0) } else { (low, high) };
        let spare = if high - low > 1e-9 * high.abs().max(1.0) { 0.0 } else { (high.abs() * 0.5).max(1.0) };
        let per_pixel = (high - low + 2.0 * spare) / f64::from((rect.height() - 2.0 * MARGIN).max(1.0));
        Self { low: low - spare, bottom: f64::from(rect.max[1] - MARGIN), per_pixel }
    }

    pub(super) fn y(&self, value: f64) -> f32 {
        (self.bottom - (value - self.low) / self.per_pixel).clamp(-1e6, 1e6) as f32
    }

    pub(super) fn value(&self, y: f32) -> f64 {
        self.low + (self.bottom - f64::from(y)) * self.per_pixel
    }

    /// The smallest round difference that takes at least `pixels`.
    pub(super) fn step(&self, pixels: f64) -> f64 {
        let least = self.per_pixel * pixels;
        let decade = 10_f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0]
            .map(|digit| digit * decade)
            .into_iter()
            .find(|step| *step >= least)
            .unwrap_or(10.0 * decade)
    }
}
