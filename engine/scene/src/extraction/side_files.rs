//! Data that is too large for a scene file, and is kept in files beside it that components name.

use std::io;
use std::path::{Path, PathBuf};

use longshot_ecs::{AssetRef, Batch, World};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_128;

use crate::Scene;

/// What an [`Extractor`](super::Extractor) with files of its own does when a scene is saved or journalled.
pub trait SideFiles {
    /// Writes the files that the components of `world` name, before `scene_file` itself is written. The old scene
    /// file must stay true meanwhile, so name them by their content.
    fn write_beside(&self, world: &World, scene_file: &Path, written: &mut WrittenBeside) -> io::Result<()>;

    /// Reads each file that `world` names, and keeps it for undo. Returns those that a journal needs a copy of:
    /// a later save may tidy the originals away.
    fn hold(&mut self, world: &World) -> Vec<Backup>;

    /// After a crash, reads each file from the copy that `copy_of` names, where there is one.
    fn restore(&mut self, world: &World, copy_of: &dyn Fn(&AssetRef) -> PathBuf);
}

/// The files written beside a scene.
#[derive(Debug, Default)]
pub struct WrittenBeside {
    /// For a name that a component has, the one that the scene file should give.
    pub renamed: FxHashMap<AssetRef, AssetRef>,
    /// Earlier files, to delete once the scene file is safely saved.
    pub obsolete: Vec<PathBuf>,
}

impl WrittenBeside {
    /// The name that the scene file should give for `file`.
    pub fn name_for<'a>(&'a self, file: &'a AssetRef) -> &'a AssetRef {
        self.renamed.get(file).unwrap_or(file)
    }

    /// Deletes the obsolete files. One that stays costs only space.
    pub fn tidy(&self) {
        self.obsolete.iter().for_each(|path| _ = std::fs::remove_file(path));
    }
}

/// A copy of a side file: quick to take on the thread that edits, and encoded on another.
pub struct Backup {
    name: AssetRef,
    encode: Box<dyn FnOnce() -> Vec<u8> + Send>,
}

impl Backup {
    /// Stands in for the file `name`.
    pub fn new(name: AssetRef, encode: impl FnOnce() -> Vec<u8> + Send + 'static) -> Self {
        Self { name, encode: Box::new(encode) }
    }

    pub fn name(&self) -> &AssetRef {
        &self.name
    }

    pub fn write_into(self, folder: &Path) -> io::Result<()> {
        longshot_files::write(&copy_in(folder, &self.name), &(self.encode)())
    }
}

fn copy_in(folder: &Path, name: &AssetRef) -> PathBuf {
    folder.join(format!("{:032x}.backup", xxh3_128(name.as_str().as_bytes())))
}

impl Scene {
    /// Writes every extractor's side files for a scene that is about to be saved as `scene_file`.
    pub fn write_side_files(&self, scene_file: &Path) -> io::Result<WrittenBeside> {
        let mut written = WrittenBeside::default();
        for files in self.stage.tables.iter().filter_map(|table| table.side_files()) {
            files.write_beside(self.world(), scene_file, &mut written)?;
        }
        Ok(written)
    }

    /// See [`SideFiles::hold`].
    pub fn hold_side_files(&mut self) -> Vec<Backup> {
        let all = self.stage.tables.iter_mut().filter_map(|table| table.side_files_mut());
        all.flat_map(|files| files.hold(&self.source.world)).collect()
    }

    /// Takes the backups in `folder` in the place of the files that they stand in for.
    pub fn restore_side_files(&mut self, folder: &Path) {
        for files in self.stage.tables.iter_mut().filter_map(|table| table.side_files_mut()) {
            files.restore(&self.source.world, &|name| copy_in(folder, name));
        }
    }

    /// A scene of only the entities, templates too, whose components may name side files. It writes and holds
    /// the files that this one would now, whatever becomes of this one.
    pub fn side_file_users(&self) -> Scene {
        let (world, tables) = (self.world(), self.stage.tables.with_side_files());
        let users: FxHashSet<_> =
            tables.iter().flat_map(|table| world.entities_with(table.component())).collect();
        let mut batch = Batch::new();
        for user in users {
            let row = batch.push(world.id(user), "", None);
            // An instance's fields and its base's may be valid only apart. The base is a user too.
            let valid = |name| {
                let own = || Some(world.record(world.id(user))?.overrides?.component(name)?.value.clone());
                world.component(user, name).into_iter().chain(own()).find(|value| value.check().is_ok())
            };
            let components = world.components(user).into_iter().filter_map(|info| valid(info.name));
            components.for_each(|component| batch.set_dynamic(row, &component));
        }
        let mut scene = Scene::with_registry(world.registry().unobserved());
        scene.stage.tables = tables;
        scene.world_mut().load().spawn_batch(None, batch).expect("each value has been checked");
        scene
    }
}
