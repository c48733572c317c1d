//! The sculpt files beside a scene, and their copies in a journal.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use longshot_ecs::{AssetRef, World};
use rustc_hash::FxHashSet;

use super::sculpt::{file_name, hash_of};
use super::{Sculpt, Terrain, TerrainError, TerrainStore};
use crate::{Backup, SideFiles, WrittenBeside};

/// Sculpt files that a scene no longer uses are deleted, but for this many a terrain: a copy of the scene file, or
/// a backup of it, may still name one.
const SPARE_FILES: usize = 4;

fn sculpt_names(world: &World) -> FxHashSet<AssetRef> {
    let mut terrains = world.query_with_templates::<&Terrain>();
    terrains.iter().map(|terrain| terrain.sculpt.clone()).filter(|name| !name.is_empty()).collect()
}

impl SideFiles for TerrainStore {
    /// Each terrain's sculpting is written whole. One that cannot be read keeps its name.
    fn write_beside(&self, world: &World, scene_file: &Path, written: &mut WrittenBeside) -> io::Result<()> {
        let linked = scene_file.is_symlink().then(|| longshot_files::real_path(scene_file));
        let scene_file = linked.as_deref().unwrap_or(scene_file);
        let name = scene_file.file_name().unwrap_or_default().to_string_lossy();
        let folder = scene_file.with_file_name(format!("{}.terrain", name.trim_end_matches(".scene.json")));
        // Undo returns to the files that the scene was opened with, or that were pasted into it.
        let read = self.sculpts.keys().filter(|name| !self.in_scratch.contains(name));
        let mut needed: FxHashSet<_> = read.filter_map(|name| hash_of(name.path())).collect();
        let names = sculpt_names(world);
        for name in &names {
            let known = self.sculpts.get(name).cloned();
            let Some(sculpt) = known.or_else(|| Sculpt::read(name.path()).ok().map(Arc::new)) else {
                continue;
            };
            let encoded = sculpt.encode(None);
            let path = folder.join(file_name(encoded.hash));
            if !fs::read(&path).is_ok_and(|bytes| bytes == encoded.bytes) {
                let named = |error| io::Error::other(TerrainError::new(&path, error));
                longshot_files::write(&path, &encoded.bytes).map_err(named)?;
            }
            needed.insert(encoded.hash);
            written.renamed.insert(name.clone(), AssetRef::new(path));
        }

        let paths = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut unused: Vec<_> =
            paths.filter(|path| hash_of(path).is_some_and(|hash| !needed.contains(&hash))).collect();
        unused.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|m| m.modified()).ok()));
        written.obsolete.extend(unused.into_iter().skip(SPARE_FILES * names.len().max(1)));
        Ok(())
    }

    /// Strokes need no copy, since they were put where recovery finds them.
    fn hold(&mut self, world: &World) -> Vec<Backup> {
        let mut names = sculpt_names(world);
        names.retain(|name| !self.in_scratch.contains(name));
        let backup =
            |name| self.sculpt(&name).map(|sculpt| Backup::new(name, move || sculpt.encode(None).bytes));
        names.into_iter().filter_map(backup).collect()
    }

    fn restore(&mut self, world: &World, copy_of: &dyn Fn(&AssetRef) -> PathBuf) {
        for name in sculpt_names(world) {
            if let Ok(sculpt) = Sculpt::read(&copy_of(&name)) {
                self.sculpts.insert(name, Arc::new(sculpt));
            }
        }
    }
}
