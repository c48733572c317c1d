//! Turns terrains into lands, reading each file once, and writes sculpt files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use longshot_ecs::{AssetRef, World};
use longshot_files::Output;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sculpt::{file_name, hash_of};
use super::source::{Readers, Source, samples_of};
use super::{Grid, Land, Sculpt, Terrain, TerrainError};
use crate::asset::{Handle, Image, WeakHandle};

/// Sculpt files that a scene no longer uses are deleted, but for this many: a copy of the scene file, or a
/// backup of it, may still name one.
const SPARE_SIDECARS: usize = 4;

/// The data behind a scene's terrains.
#[derive(Clone, Default)]
pub struct LandStore {
    /// Without them, heightmaps are flat and layers plain.
    readers: Option<Readers>,
    bases: Vec<(Source, Weak<Grid<f32>>)>,
    textures: FxHashMap<AssetRef, WeakHandle<Image>>,
    /// Kept for good, since undo may return to any of them. They share most of their tiles.
    pub(super) sculpts: FxHashMap<AssetRef, Arc<Sculpt>>,
    /// Those that [`keep`](Self::keep) wrote.
    pub(super) in_scratch: FxHashSet<AssetRef>,
    /// Not tried again until [`forget`](Self::forget).
    unreadable: FxHashMap<PathBuf, TerrainError>,
}

/// The sculpt files written beside a scene, for the scene file to name.
#[derive(Debug, Default)]
pub struct Sidecars {
    folder: PathBuf,
    moved: FxHashMap<AssetRef, AssetRef>,
    /// The hashes of the files that the scene was opened with, or that were pasted into it. Undo returns to them.
    in_history: FxHashSet<u128>,
}

impl LandStore {
    /// The land for `terrain`, sharing what it can with the one that it had before. What cannot be read is
    /// left out, with a warning in the log and in [`errors`](Self::errors).
    pub fn land(&mut self, terrain: &Terrain, before: Option<&Land>) -> Land {
        let base = self.base(terrain);
        let mut land = match before {
            Some(before) if Arc::ptr_eq(&before.base, &base) => before.clone(),
            _ => Land::new(terrain.clone(), base),
        };
        let size = land.base.size();
        let sculpt = match self.sculpt(&terrain.sculpt) {
            None => Arc::new(Sculpt::blank(size)),
            Some(sculpt) if sculpt.offsets.size() == size => sculpt,
            Some(sculpt) => Arc::new(sculpt.resized(size)),
        };
        land.set_sculpt(sculpt);
        land.textures = terrain.layers.each_ref().map(|layer| self.texture(&layer.texture));
        land.terrain = terrain.clone();
        land
    }

    /// Says whether these are the first readers, so that lands made before lack their files.
    pub(crate) fn set_readers(&mut self, readers: Readers) -> bool {
        let first = self.readers.replace(readers).is_none();
        self.bases.retain(|(source, _)| !(first && matches!(source, Source::File(_))));
        first
    }

    /// Why each file that could not be read could not be.
    pub fn errors(&self) -> impl Iterator<Item = &TerrainError> {
        self.unreadable.values()
    }

    pub fn error_of(&self, file: &AssetRef) -> Option<&TerrainError> {
        self.unreadable.get(file.path())
    }

    /// Makes the next [`land`](Self::land) read this heightmap or texture again.
    pub fn forget(&mut self, file: &AssetRef) {
        self.bases.retain(|(source, _)| *source != Source::File(file.clone()));
        self.textures.remove(file);
        self.unreadable.remove(file.path());
    }

    /// Keeps a brushed land's sculpting, and returns the name to set as its [`Terrain::sculpt`].
    ///
    /// The tiles that changed are written to a file in `scratch`, where recovery after a crash finds them.
    /// If that fails there is a warning, and the sculpting is still kept and saved.
    pub fn keep(&mut self, land: &Land, scratch: &Path) -> AssetRef {
        let earlier = &land.terrain.sculpt;
        let builds_on = self.sculpts.get(earlier).zip(hash_of(earlier.path())).filter(|(sculpt, _)| {
            earlier.path().parent() == Some(scratch)
                && sculpt.offsets.size() == land.base.size()
                && earlier.path().exists()
        });
        let encoded = land.sculpt.encode(builds_on.map(|(sculpt, hash)| (&**sculpt, hash)));
        let path = scratch.join(file_name(encoded.hash));
        let name = AssetRef::new(&path);
        match longshot_files::write(Output::scratch(&path), &encoded.bytes) {
            Ok(()) => _ = self.in_scratch.insert(name.clone()),
            Err(error) => tracing::warn!("{name}: {error}. A crash may lose this stroke: save the scene."),
        }
        self.sculpts.insert(name.clone(), land.sculpt.clone());
        name
    }

    /// Writes the sculpting of each terrain in `world` whole into a folder beside `scene_file`, before that file is saved.
    ///
    /// The files are named by their content, so the old scene file stays true until the new one replaces it.
    /// A sculpt that cannot be read keeps its name.
    pub fn write_sidecars(&self, world: &World, scene_file: &Path) -> Result<Sidecars, TerrainError> {
        let linked = scene_file.is_symlink().then(|| longshot_files::real_path(scene_file));
        let scene_file = linked.as_deref().unwrap_or(scene_file);
        let name = scene_file.file_name().unwrap_or_default().to_string_lossy();
        let folder = scene_file.with_file_name(format!("{}.terrain", name.trim_end_matches(".scene.json")));
        let mut moved = FxHashMap::default();
        for Terrain { sculpt: name, .. } in world.query_with_templates::<&Terrain>().iter() {
            if name.is_empty() || moved.contains_key(name) {
                continue;
            }
            let known = self.sculpts.get(name).cloned();
            let Some(sculpt) = known.or_else(|| Sculpt::read(name.path()).ok().map(Arc::new)) else {
                continue;
            };
            let encoded = sculpt.encode(None);
            let path = folder.join(file_name(encoded.hash));
            if !fs::read(&path).is_ok_and(|bytes| bytes == encoded.bytes) {
                longshot_files::write(&path, &encoded.bytes).map_err(|e| TerrainError::new(&path, e))?;
            }
            moved.insert(name.clone(), AssetRef::new(path));
        }
        let read = self.sculpts.keys().filter(|name| !self.in_scratch.contains(name));
        Ok(Sidecars { folder, moved, in_history: read.filter_map(|name| hash_of(name.path())).collect() })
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

impl Sidecars {
    /// The name that the scene file should give for `file`.
    pub fn name_for<'a>(&'a self, file: &'a AssetRef) -> &'a AssetRef {
        self.moved.get(file).unwrap_or(file)
    }

    /// Deletes old sculpt files. Call it once the scene file is safely saved.
    pub fn tidy(&self) {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let in_use = |path: &Path| self.moved.values().any(|name| name.path() == path);
        let is_old = |path: &Path| hash_of(path).is_some_and(|hash| !self.in_history.contains(&hash));
        let mut unused: Vec<_> = paths.filter(|path| is_old(path) && !in_use(path)).collect();
        unused.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|m| m.modified()).ok()));
        for path in unused.into_iter().skip(SPARE_SIDECARS * self.moved.len().max(1)) {
            // One that stays costs only space.
            fs::remove_file(path).ok();
        }
    }
}
