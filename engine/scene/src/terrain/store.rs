//! Turns terrains into heightfields, reading each file once, and keeps strokes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use longshot_ecs::{AssetRef, EntityRef};
use longshot_files::Output;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sculpt::{file_name, hash_of};
use super::source::{Readers, Source, samples_of};
use super::{Cover, Grid, Heightfield, Sculpt, Terrain, TerrainError};
use crate::Extractor;
use crate::asset::{Handle, Image, Material, WeakHandle};

/// The data behind a scene's terrains.
#[derive(Clone, Default)]
pub struct TerrainStore {
    /// Without them, heightmaps are flat and layers plain.
    readers: Option<Readers>,
    bases: Vec<(Source, Weak<Grid<f32>>)>,
    textures: FxHashMap<AssetRef, WeakHandle<Image>>,
    /// Kept for good, since undo may return to any of them. They share most of their tiles.
    pub(super) sculpts: FxHashMap<AssetRef, Arc<Sculpt>>,
    /// Those that [`keep`](Self::keep) wrote.
    pub(super) in_scratch: FxHashSet<AssetRef>,
    /// Not tried again until the file changes.
    unreadable: FxHashMap<PathBuf, TerrainError>,
}

impl Extractor for TerrainStore {
    type Component = Terrain;
    type Output = Heightfield;

    /// It shares what it can with `before`. What cannot be read is left out, with a warning.
    fn extract(&mut self, terrain: &Terrain, before: Option<&Heightfield>) -> Heightfield {
        let base = self.base(terrain);
        let mut field = match before {
            Some(before) if Arc::ptr_eq(&before.base, &base) => before.clone(),
            _ => Heightfield::new(terrain.clone(), base),
        };
        let size = field.base.size();
        let sculpt = match self.sculpt(&terrain.sculpt) {
            None => Arc::new(Sculpt::blank(size)),
            Some(sculpt) if sculpt.offsets.size() == size => sculpt,
            Some(sculpt) => Arc::new(sculpt.resized(size)),
        };
        field.set_sculpt(sculpt);
        field.covers =
            terrain.layers.each_ref().map(|layer| Cover::of_layer(layer, self.texture(&layer.texture)));
        field.terrain = terrain.clone();
        field
    }

    fn materials(terrain: &Terrain) -> Vec<EntityRef> {
        terrain.layers.iter().map(|layer| layer.material).collect()
    }

    fn dressed(field: &Heightfield, worn: &[Option<Handle<Material>>]) -> Option<Heightfield> {
        let worn = std::array::from_fn(|layer| worn.get(layer)?.as_deref().map(Cover::of_material));
        (worn != field.worn).then(|| field.wearing(worn))
    }

    fn files(terrain: &Terrain) -> Vec<AssetRef> {
        // A sculpt file is named by its content, and so never changes.
        terrain.layers.iter().map(|layer| &layer.texture).chain([&terrain.heightmap]).cloned().collect()
    }

    fn forget(&mut self, file: &AssetRef) {
        self.bases.retain(|(source, _)| *source != Source::File(file.clone()));
        self.textures.remove(file);
        self.unreadable.remove(file.path());
    }

    fn problems(&self) -> Vec<String> {
        self.unreadable.values().map(ToString::to_string).collect()
    }
}

impl TerrainStore {
    pub(super) fn new(readers: Option<Readers>) -> Self {
        Self { readers, ..Self::default() }
    }

    pub fn error_of(&self, file: &AssetRef) -> Option<&TerrainError> {
        self.unreadable.get(file.path())
    }

    /// Keeps a brushed heightfield's sculpting, and returns the name to set as its [`Terrain::sculpt`].
    ///
    /// The tiles that changed are written to a file in `scratch`, where recovery after a crash finds them.
    /// If that fails there is a warning, and the sculpting is still kept and saved.
    pub fn keep(&mut self, field: &Heightfield, scratch: &Path) -> AssetRef {
        let earlier = &field.terrain.sculpt;
        let builds_on = self.sculpts.get(earlier).zip(hash_of(earlier.path())).filter(|(sculpt, _)| {
            earlier.path().parent() == Some(scratch)
                && sculpt.offsets.size() == field.base.size()
                && earlier.path().exists()
        });
        let encoded = field.sculpt.encode(builds_on.map(|(sculpt, hash)| (&**sculpt, hash)));
        let path = scratch.join(file_name(encoded.hash));
        let name = AssetRef::new(&path);
        match longshot_files::write(Output::scratch(&path), &encoded.bytes) {
            Ok(()) => _ = self.in_scratch.insert(name.clone()),
            Err(error) => tracing::warn!("{name}: {error}. A crash may lose this stroke: save the scene."),
        }
        self.sculpts.insert(name.clone(), field.sculpt.clone());
        name
    }

    fn base(&mut self, terrain: &Terrain) -> Arc<Grid<f32>> {
        let source = Source::of(terrain);
        self.bases.retain(|(_, heights)| heights.strong_count() > 0);
        if let Some(heights) =
            self.bases.iter().find(|(own, _)| *own == source).and_then(|(_, h)| h.upgrade())
        {
            return heights;
        }
        let readers = self.readers;
        let heights = self.read(terrain.heightmap.path(), |_| source.heights(readers));
        let heights = Arc::new(heights.unwrap_or_else(|| Grid::blank(samples_of(terrain))));
        self.bases.push((source, Arc::downgrade(&heights)));
        heights
    }

    pub(super) fn sculpt(&mut self, file: &AssetRef) -> Option<Arc<Sculpt>> {
        if !file.is_empty() && !self.sculpts.contains_key(file) {
            let sculpt = self.read(file.path(), Sculpt::read)?;
            self.sculpts.insert(file.clone(), Arc::new(sculpt));
        }
        self.sculpts.get(file).cloned()
    }

    fn texture(&mut self, file: &AssetRef) -> Option<Handle<Image>> {
        let known = self.textures.get(file).and_then(WeakHandle::upgrade);
        if known.is_some() || file.is_empty() {
            return known;
        }
        let image = Handle::new(self.read(file.path(), self.readers?.texture)?);
        self.textures.insert(file.clone(), image.downgrade());
        Some(image)
    }

    fn read<T>(&mut self, path: &Path, read: impl FnOnce(&Path) -> Result<T, TerrainError>) -> Option<T> {
        if self.unreadable.contains_key(path) {
            return None;
        }
        let note = |error: TerrainError| {
            tracing::warn!("{error}");
            self.unreadable.insert(path.to_owned(), error);
        };
        read(path).map_err(note).ok()
    }
}
