//! Copies of sculpt files for a journal to keep. The originals are not the journal's: a later save tidies
//! them away, and so does a change of branch.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use longshot_ecs::{AssetRef, World};
use xxhash_rust::xxh3::xxh3_128;

use super::sculpt::file_name;
use super::{Sculpt, Terrain};
use crate::Scene;

/// One terrain's sculpting: quick to take on the thread that edits, and written on another.
pub struct SculptBackup {
    name: AssetRef,
    sculpt: Arc<Sculpt>,
}

impl SculptBackup {
    /// The file that it stands in for.
    pub fn name(&self) -> &AssetRef {
        &self.name
    }

    pub fn write_into(&self, folder: &Path) -> io::Result<()> {
        longshot_files::write(&path_in(folder, &self.name), &self.sculpt.encode(None).bytes)
    }
}

fn path_in(folder: &Path, name: &AssetRef) -> PathBuf {
    folder.join(file_name(xxh3_128(name.as_str().as_bytes())))
}

fn sculpt_names(world: &World) -> Vec<AssetRef> {
    world.query_with_templates::<&Terrain>().iter().map(|terrain| terrain.sculpt.clone()).collect()
}

impl Scene {
    /// Reads the sculpting of every terrain, a prefab's too, so that undo can return to it after any save.
    pub fn hold_sculpts(&mut self) {
        sculpt_names(self.world()).iter().for_each(|name| _ = self.land_store_mut().sculpt(name));
    }

    /// Every terrain's sculpting, but for the strokes that were put where recovery finds it.
    pub fn sculpt_backups(&mut self) -> Vec<SculptBackup> {
        let (mut names, store) = (sculpt_names(self.world()), self.land_store_mut());
        names.retain(|name| !store.in_scratch.contains(name));
        names
            .into_iter()
            .filter_map(|name| Some(SculptBackup { sculpt: store.sculpt(&name)?, name }))
            .collect()
    }

    /// Takes the backups in `folder` in the place of the files that they stand in for.
    pub fn restore_sculpts(&mut self, folder: &Path) {
        for name in sculpt_names(self.world()) {
            if let Ok(sculpt) = Sculpt::read(&path_in(folder, &name)) {
                self.land_store_mut().sculpts.insert(name, Arc::new(sculpt));
            }
        }
    }
}
