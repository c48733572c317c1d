//! The files that [`LightProfile`]s name, each read once for as long as a lamp has it.

mod ies;
#[cfg(test)]
mod tests;
mod web;

use std::path::Path;

use longshot_ecs::{AssetRef, Entity};
use rustc_hash::FxHashMap;

use crate::asset::{Handle, Profile, WeakHandle};
use crate::components::LightProfile;
use crate::{Extractor, Stage};

/// Far more than the finest measurement takes.
const MOST_BYTES: u64 = 64 << 20;

/// An error names the file and the cause.
type Reading = Result<Handle<Profile>, String>;

#[derive(Clone, Default)]
pub(crate) struct ProfileStore(FxHashMap<AssetRef, WeakHandle<Reading>>);

impl Extractor for ProfileStore {
    type Component = LightProfile;
    type Output = Option<Handle<Reading>>;

    fn extract(
        &mut self,
        LightProfile { file, .. }: &LightProfile,
        _: Option<&Self::Output>,
    ) -> Self::Output {
        let known = self.0.get(file).and_then(WeakHandle::upgrade);
        if known.is_some() || file.is_empty() {
            return known;
        }
        let reading = read(file.path()).map(Handle::new).map_err(|cause| format!("{file}: {cause}"));
        let reading = Handle::new(reading.inspect_err(|error| tracing::warn!("{error}")));
        self.0.insert(file.clone(), reading.downgrade());
        Some(reading)
    }

    fn forget(&mut self, file: &AssetRef) {
        self.0.remove(file);
    }

    fn problems(&self) -> Vec<String> {
        let readings = self.0.values().filter_map(WeakHandle::upgrade);
        let mut problems: Vec<_> = readings.filter_map(|reading| (*reading).clone().err()).collect();
        problems.sort();
        problems
    }
}

fn read(path: &Path) -> Result<Profile, String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() || metadata.len() > MOST_BYTES {
        return Err(format!("an IES profile is a file of at most {} MiB", MOST_BYTES >> 20));
    }
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    ies::parse(&longshot_files::text(&bytes))
}

impl Stage {
    /// What came of reading the file that an entity's [`LightProfile`] names.
    pub(crate) fn profile_of(&self, entity: Entity) -> Option<&Reading> {
        self.tables.get::<ProfileStore>()?.output(entity)?.as_deref()
    }
}

impl crate::Scene {
    /// The profile that an entity's [`LightProfile`] names, or the file and why it cannot be read.
    pub fn light_profile(&self, entity: Entity) -> Option<Result<&Profile, &str>> {
        Some(self.stage.profile_of(entity)?.as_deref().map_err(String::as_str))
    }
}
