//! The lamps' profiles, in one buffer of floats. Each is its count of rows, its count of columns, and its values.

use std::ops::Range;

use longshot_gpu::vk::BufferUsageFlags as Usage;
use longshot_gpu::{Bind, Frame, Gpu, Result};
use longshot_scene::asset::{Handle, HandleKey, Profile, WeakHandle};
use rustc_hash::FxHashMap;

use super::table::Table;

pub(crate) struct Profiles {
    table: Table<f32>,
    places: FxHashMap<HandleKey, (WeakHandle<Profile>, Range<u32>)>,
    waiting: Vec<Handle<Profile>>,
}

impl Profiles {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let table = Table::new(gpu, "Light profiles", Usage::STORAGE_BUFFER)?;
        Ok(Self { table, places: FxHashMap::default(), waiting: Vec::new() })
    }

    pub(super) fn request(&mut self, profile: &Handle<Profile>) {
        if !self.places.contains_key(&profile.key()) {
            self.waiting.push(profile.clone());
        }
    }

    /// Sends those that are new, and lets go of those that nothing has.
    pub(super) fn upload(&mut self, frame: &mut Frame, sent: &mut u64) -> Result<()> {
        for (_, (_, place)) in self.places.extract_if(|_, (profile, _)| !profile.is_alive()) {
            self.table.release(place);
        }
        while let Some(profile) = self.waiting.pop() {
            if !self.places.contains_key(&profile.key()) {
                let place = self.table.take(frame, 2 + profile.values().len())?;
                let numbers = profile.size().map(|count| count as f32).into_iter();
                *sent +=
                    self.table.stream(frame, place.start, numbers.chain(profile.values().iter().copied()))?;
                self.places.insert(profile.key(), (profile.downgrade(), place));
            }
        }
        self.table.flush(frame)
    }

    pub(crate) fn place_of(&self, profile: &Handle<Profile>) -> Option<u32> {
        self.places.get(&profile.key()).map(|(_, place)| place.start)
    }

    pub(crate) fn bind(&self) -> Bind<'_> {
        Bind::Buffer(self.table.buffer.all())
    }
}
