//! A layout for copies of a file and those that it reads, in which it finds each of them again.
//!
//! Models are copied unchanged, so each copy has to be where [`locate`](crate::locate) will look first.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use longshot_files::real_path;
use longshot_scene::file;

use crate::Importer;

/// Places are relative to the folder that stands for `base`.
pub(super) struct Bundle {
    /// The highest folder that a relative name climbs to.
    pub(super) base: PathBuf,
    pub(super) main: PathBuf,
    /// The source of each place, `main` included.
    pub(super) files: BTreeMap<PathBuf, PathBuf>,
    pub(super) missing: BTreeMap<PathBuf, PathBuf>,
    /// Folders that a name enters and leaves by `..`, which must exist though they may be empty.
    pub(super) passages: Vec<PathBuf>,
}

impl Bundle {
    /// `others` are spelt as they were found: the folder of `main` and then a name, or else an absolute name.
    pub(super) fn new(main: &Path, others: &[PathBuf], importer: Option<&Importer>) -> Self {
        let main = file::absolute(main);
        let folders = crate::locate::folders_of(&main);
        // A name that is absolute is next looked for, whole, beside the model.
        let name_of = |file: &Path| -> PathBuf {
            let nearest_first = folders.iter().filter_map(|folder| file.strip_prefix(folder).ok());
            let name = nearest_first.min_by_key(|name| name.components().count()).unwrap_or(file);
            name.components()
                .filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir))
                .collect()
        };
        // Or beside the model's libraries, since it is they that name its maps.
        let is_library = |file: &&PathBuf| importer.is_some_and(|importer| importer.is_library(file));
        let libraries: BTreeSet<_> =
            others.iter().filter(is_library).filter_map(|file| file.parent()).collect();
        let mut names = Vec::new();
        for file in others.iter().chain([&main]) {
            let mut starts = folders.iter().map(PathBuf::as_path).chain(libraries.iter().copied());
            if libraries.is_empty() || starts.any(|start| file.starts_with(start)) {
                names.push((name_of(file), file));
            } else {
                names.extend(libraries.iter().map(|library| (name_of(library).join(name_of(file)), file)));
            }
        }

        let mut base = real_path(main.parent().unwrap_or(&main));
        let mut home = PathBuf::new();
        for _ in 0..names.iter().map(|(name, _)| climb(name)).max().unwrap_or(0) {
            home = Path::new(base.file_name().unwrap_or("root".as_ref())).join(home);
            base.pop();
        }
        let main = home.join(main.file_name().unwrap_or_default());
        let mut bundle =
            Self { base, main, files: BTreeMap::new(), missing: BTreeMap::new(), passages: Vec::new() };
        for (name, file) in names {
            let (mut place, is_there) = (home.clone(), file.is_file());
            for part in name.components() {
                if part == Component::ParentDir {
                    bundle.passages.extend(is_there.then(|| place.clone()));
                    place.pop();
                } else {
                    place.push(part);
                }
            }
            if is_there { &mut bundle.files } else { &mut bundle.missing }.insert(place, file.clone());
        }
        bundle
    }

    /// Whether each file is at its place under `base` itself, and not behind a link or an absolute name.
    pub(super) fn is_as_on_disk(&self) -> bool {
        self.files.iter().all(|(place, file)| real_path(file) == self.base.join(place))
    }
}

/// How many folders above its start `name` goes.
fn climb(name: &Path) -> isize {
    let heights = name.components().scan(0, |height, part| {
        *height += if part == Component::ParentDir { 1 } else { -1 };
        Some(*height)
    });
    heights.max().unwrap_or(0)
}
