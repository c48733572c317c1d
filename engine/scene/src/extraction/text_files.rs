//! The extractor of a component that names a small text file, which is read once for as long as something has it.

use std::path::Path;

use longshot_ecs::{AssetRef, Component, Entity};
use rustc_hash::FxHashMap;

use crate::asset::{Handle, WeakHandle};
use crate::{Extraction, Extractor, Stage};

pub(crate) trait NamesTextFile: Component {
    type Contents: Send + Sync + 'static;

    /// What such a file is, with its article, and far more than any takes.
    const KIND: &str;
    const MOST_MEBIBYTES: u64;

    fn file(&self) -> Option<&AssetRef>;
    fn parse(text: &str) -> Result<Self::Contents, String>;
}

/// An error names the file and the cause.
type Reading<C> = Result<Handle<<C as NamesTextFile>::Contents>, String>;

#[derive(Clone)]
pub(crate) struct TextFiles<C: NamesTextFile>(FxHashMap<AssetRef, WeakHandle<Reading<C>>>);

impl<C: NamesTextFile> TextFiles<C> {
    pub(crate) fn extraction() -> Extraction<Self> {
        Extraction { is_sent: false, ..Extraction::new(Self(FxHashMap::default())) }
    }
}

impl<C: NamesTextFile> Extractor for TextFiles<C> {
    type Component = C;
    type Output = Option<Handle<Reading<C>>>;

    fn extract(&mut self, component: &C, _: Option<&Self::Output>) -> Self::Output {
        let file = component.file().filter(|file| !file.is_empty())?;
        self.0.get(file).and_then(WeakHandle::upgrade).or_else(|| {
            let reading = read::<C>(file.path()).map(Handle::new).map_err(|cause| format!("{file}: {cause}"));
            let reading = Handle::new(reading.inspect_err(|error| tracing::warn!("{error}")));
            self.0.insert(file.clone(), reading.downgrade());
            Some(reading)
        })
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

fn read<C: NamesTextFile>(path: &Path) -> Result<C::Contents, String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() || metadata.len() > C::MOST_MEBIBYTES << 20 {
        return Err(format!("{} is a file of at most {} MiB", C::KIND, C::MOST_MEBIBYTES));
    }
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    C::parse(&longshot_files::text(&bytes))
}

impl Stage {
    /// What came of reading the file that an entity's `C` names.
    pub(crate) fn reading_of<C: NamesTextFile>(&self, entity: Entity) -> Option<&Reading<C>> {
        self.tables.get::<TextFiles<C>>()?.output(entity)?.as_deref()
    }
}
