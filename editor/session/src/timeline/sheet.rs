//! Keys of any kind, edited together.
//!
//! A [`Sheet`] is a copy of some tracks in which every key has a time of its own, as a camera's do not. It can be
//! written again and again, so each frame of a drag starts from the same copy.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use longshot_ecs::{Edit, Entity, Result, Uuid, World};
use longshot_scene::timeline::{
    CameraKey, CameraTrack, Keyframes, PathShape, PropertyKey, PropertyTrack, Tangents,
};

use super::properties::SAME_TIME;

/// One keyed property of an entity, or its camera track.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TrackRef {
    pub entity: Uuid,
    /// `None` for the camera track.
    pub property: Option<String>,
}

/// A key of any kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyRef {
    pub track: TrackRef,
    pub index: usize,
}

impl TrackRef {
    /// Every track of an entity.
    pub fn all_of(world: &World, entity: Entity) -> Vec<Self> {
        let flies = world.get::<CameraTrack>(entity).is_some_and(|track| !track.keys.is_empty());
        let keyframes = world.get::<Keyframes>(entity);
        let keyed = keyframes.iter().flat_map(|keys| &keys.tracks).map(|track| Some(track.property.clone()));
        let properties = flies.then_some(None).into_iter().chain(keyed);
        properties.map(|property| Self { entity: world.id(entity), property }).collect()
    }

    /// The time of each of its keys; none if it is gone.
    pub fn times(&self, world: &World) -> Vec<f64> {
        let times = world.entity(self.entity).and_then(|entity| match &self.property {
            None => Some(world.get::<CameraTrack>(entity)?.times().collect()),
            Some(property) => {
                let keyframes = world.get::<Keyframes>(entity)?;
                let track = keyframes.tracks.iter().find(|track| track.property == *property)?;
                Some(track.keys.iter().map(|key| key.time).collect())
            }
        });
        times.unwrap_or_default()
    }

    /// A copy of it, if it is a property's.
    pub fn property_track(&self, world: &World) -> Option<PropertyTrack> {
        let keyframes = world.get::<Keyframes>(world.entity(self.entity)?)?;
        keyframes.tracks.iter().find(|track| Some(&track.property) == self.property.as_ref()).cloned()
    }

    /// One of its keys.
    pub fn key(&self, index: usize) -> KeyRef {
        KeyRef { track: self.clone(), index }
    }

    fn entries(&self, world: &World) -> Vec<Entry> {
        let camera = world.entity(self.entity).filter(|_| self.property.is_none());
        let flown = camera.and_then(|camera| world.cloned::<CameraTrack>(camera)).unwrap_or_default();
        let keyed = self.property_track(world).unwrap_or_default().keys.into_iter().map(AnyKey::Property);
        let keys = flown.keys.into_iter().map(AnyKey::Camera).chain(keyed);
        keys.zip(self.times(world)).map(|(key, time)| Entry { time, is_chosen: false, key }).collect()
    }
}

/// What a key holds. Its time is kept beside it.
#[derive(Clone, Debug)]
pub enum AnyKey {
    Camera(CameraKey),
    Property(PropertyKey),
}

#[derive(Clone)]
struct Entry {
    time: f64,
    is_chosen: bool,
    key: AnyKey,
}

/// Copies of some tracks, with some of their keys chosen.
#[derive(Clone, Default)]
pub struct Sheet(BTreeMap<TrackRef, Vec<Entry>>);

impl Sheet {
    /// The tracks of `keys`, with those chosen.
    pub fn of(world: &World, keys: &[KeyRef]) -> Self {
        let mut sheet = Self::default();
        for key in keys {
            sheet.row(world, &key.track).get_mut(key.index).into_iter().for_each(|one| one.is_chosen = true);
        }
        sheet
    }

    fn row(&mut self, world: &World, track: &TrackRef) -> &mut Vec<Entry> {
        self.0.entry(track.clone()).or_insert_with(|| track.entries(world))
    }

    /// Each chosen key, with its track and its time.
    pub fn chosen(&self) -> impl Iterator<Item = (&TrackRef, f64, &AnyKey)> {
        let all = self.0.iter().flat_map(|(track, row)| row.iter().map(move |entry| (track, entry)));
        all.filter(|(_, entry)| entry.is_chosen).map(|(track, entry)| (track, entry.time, &entry.key))
    }

    /// From the first chosen key to the last.
    pub fn span(&self) -> Option<RangeInclusive<f64>> {
        let times = || self.chosen().map(|(_, time, _)| time);
        Some(times().reduce(f64::min)?..=times().reduce(f64::max)?)
    }

    /// In each track, also chooses the keys after its first chosen one.
    pub fn choose_later(&mut self) {
        for row in self.0.values_mut() {
            row.sort_by(|a, b| a.time.total_cmp(&b.time));
            row.iter_mut().skip_while(|entry| !entry.is_chosen).for_each(|entry| entry.is_chosen = true);
        }
    }

    /// Moves the chosen keys, but none before the start.
    pub fn shift(&mut self, seconds: f64) {
        let seconds = self.span().map_or(0.0, |span| seconds.max(-span.start()));
        self.chosen_mut().for_each(|entry| entry.time += seconds);
    }

    /// Stretches the chosen keys' times away from `pivot`. Their curves keep their shapes.
    pub fn scale(&mut self, pivot: f64, factor: f64) {
        for entry in self.chosen_mut() {
            entry.time = (pivot + (entry.time - pivot) * factor).max(0.0);
            if let AnyKey::Property(PropertyKey { tangents: Tangents::Slopes(own), .. }) = &mut entry.key {
                own.arriving.iter_mut().chain(&mut own.leaving).for_each(|slope| *slope /= factor);
            }
        }
    }

    fn chosen_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.0.values_mut().flatten().filter(|entry| entry.is_chosen)
    }

    /// Calls `change` with each key of `track`, its index, and whether it is chosen.
    pub fn change(&mut self, track: &TrackRef, mut change: impl FnMut(usize, bool, &mut AnyKey)) {
        let row = self.0.get_mut(track).into_iter().flatten();
        row.enumerate().for_each(|(index, entry)| change(index, entry.is_chosen, &mut entry.key));
    }

    /// Adds a chosen key, in place of any other at that time.
    pub(super) fn put(&mut self, world: &World, track: &TrackRef, time: f64, key: AnyKey) {
        let row = self.row(world, track);
        row.retain(|entry| entry.is_chosen || (entry.time - time).abs() >= SAME_TIME);
        row.push(Entry { time, is_chosen: true, key });
    }

    /// Takes the chosen keys out. The others keep their times, but for a camera's first, which is always at 0.
    pub(super) fn remove(&mut self) {
        for (track, row) in &mut self.0 {
            row.retain(|entry| !entry.is_chosen);
            row.first_mut()
                .into_iter()
                .filter(|_| track.property.is_none())
                .for_each(|first| first.time = 0.0);
        }
    }

    /// Replaces the tracks by these, and gives the chosen keys as they are then.
    pub fn write(self, edit: &mut Edit) -> Result<Vec<KeyRef>> {
        let mut chosen = Vec::new();
        for (track, mut row) in self.0 {
            let entity = edit.require(track.entity)?;
            row.sort_by(|a, b| a.time.total_cmp(&b.time));
            match &track.property {
                Some(property) => write_property(edit, entity, property, &mut row)?,
                None => write_camera(edit, entity, &mut row)?,
            }
            chosen.extend((0..row.len()).filter(|index| row[*index].is_chosen).map(|index| track.key(index)));
        }
        Ok(chosen)
    }
}

/// A chosen key takes the place of one that it lands on.
fn write_property(edit: &mut Edit, entity: Entity, property: &str, row: &mut Vec<Entry>) -> Result<()> {
    row.dedup_by(|later, earlier| {
        let clash = later.time - earlier.time < SAME_TIME && later.is_chosen != earlier.is_chosen;
        if clash && later.is_chosen {
            std::mem::swap(later, earlier);
        }
        clash
    });
    let keys = row.iter().filter_map(|entry| match &entry.key {
        AnyKey::Property(key) => Some(PropertyKey { time: entry.time, ..key.clone() }),
        AnyKey::Camera(_) => None,
    });
    let mut keyframes = edit.cloned::<Keyframes>(entity).unwrap_or_default();
    super::properties::track_mut(&mut keyframes, property).keys = keys.collect();
    super::properties::store(edit, entity, keyframes)
}

/// A track begins at 0, so the camera waits there for a first key that is later.
fn write_camera(edit: &mut Edit, entity: Entity, row: &mut Vec<Entry>) -> Result<()> {
    let place = |entry: Option<&Entry>| match &entry?.key {
        AnyKey::Camera(key) => Some((key.position, key.rotation, key.fov)),
        AnyKey::Property(_) => None,
    };
    let waits_already = place(row.first()) == place(row.get(1));
    if let Some(first) = row.first_mut().filter(|first| first.time >= SAME_TIME) {
        let start = Entry { time: 0.0, is_chosen: false, ..first.clone() };
        if waits_already {
            *first = start;
        } else if let AnyKey::Camera(key) = &mut first.key {
            key.path = PathShape::Straight;
            row.insert(0, start);
        }
    }
    let keys = row.iter().enumerate().filter_map(|(index, entry)| {
        let AnyKey::Camera(key) = &entry.key else { return None };
        let since = index.checked_sub(1).map(|before| entry.time - row[before].time);
        // Rounding must neither creep into the keys that stay, nor make a cut a move.
        let exact = |since: &f64| (since - key.duration).abs() > 1e-9;
        let duration =
            since.filter(exact).map_or(key.duration, |since| if since < SAME_TIME { 0.0 } else { since });
        Some(CameraKey { duration, ..key.clone() })
    });
    let track = CameraTrack { keys: keys.collect(), ..edit.cloned(entity).unwrap_or_default() };
    edit.set(entity, track)
}
