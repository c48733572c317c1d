//! Which folders, models and pictures a folder has.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use longshot_formats::Formats;
use longshot_formats::materials::IMAGE_EXTENSIONS;

/// A listing looks at no more of the disk's entries than this, and keeps no more than that.
const MOST_SEEN: usize = 200_000;
const MOST_KEPT: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Folder,
    Model,
    Picture,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub(super) kind: Kind,
    pub(super) path: PathBuf,
    pub(super) name: String,
    /// Its path from the folder that was listed, in lower case.
    pub(super) searched: String,
    pub(super) bytes: u64,
    pub(super) changed: Option<SystemTime>,
}

#[derive(Default)]
pub(super) struct Listing {
    /// Folders, models and then pictures, each by name.
    pub(super) entries: Vec<Entry>,
    /// Why there are none, or not all.
    pub(super) problem: Option<String>,
}

/// Hidden files and folders are left out. If `deep`, those of all the folders below are listed too.
pub(super) fn list(folder: &Path, deep: bool, formats: &Formats) -> Listing {
    let (mut listing, most_depth) = (Listing::default(), if deep { usize::MAX } else { 1 });
    let walk =
        walkdir::WalkDir::new(folder).min_depth(1).max_depth(most_depth).follow_links(true).into_iter();
    for (seen, found) in
        walk.filter_entry(|own| !own.file_name().as_encoded_bytes().starts_with(b".")).enumerate()
    {
        if seen >= MOST_SEEN || listing.entries.len() >= MOST_KEPT {
            listing.problem = Some("The folder is too large to list all of it.".into());
            break;
        }
        match found {
            Ok(found) => listing.entries.extend(entry(found, folder, formats)),
            Err(error) if error.depth() == 0 => {
                listing.problem = error.io_error().map(|cause| format!("{}: {cause}", folder.display()));
            }
            // A link that leads nowhere or in a circle, or a folder that may not be read.
            Err(_) => {}
        }
    }
    listing.entries.sort_by_cached_key(|entry| (entry.kind, entry.name.to_lowercase()));
    listing
}

fn entry(found: walkdir::DirEntry, folder: &Path, formats: &Formats) -> Option<Entry> {
    let is_picture = |path: &Path| {
        path.extension()
            .is_some_and(|own| IMAGE_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
    };
    let kind = match found.file_type() {
        kind if kind.is_dir() => Kind::Folder,
        kind if kind.is_file() && formats.imports(found.path()) => Kind::Model,
        kind if kind.is_file() && is_picture(found.path()) => Kind::Picture,
        _ => return None,
    };
    let (about, name) = (found.metadata().ok()?, found.file_name().to_string_lossy().into_owned());
    let searched = found.path().strip_prefix(folder).ok()?.to_string_lossy().to_lowercase();
    Some(Entry {
        kind,
        path: found.into_path(),
        name,
        searched,
        bytes: about.len(),
        changed: about.modified().ok(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_has_what_can_be_placed_whatever_its_case_and_ends_in_a_circle_of_links() {
        let home = tempfile::tempdir().unwrap();
        let project = home.path().join(".project");
        for file in ["b.GLB", "a.png", "notes.txt", ".git/c.glb", "Seats/stool.obj"] {
            longshot_files::write(&project.join(file), b"").unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(&project, project.join("Seats/all")).unwrap();
        let names = |deep| {
            Vec::from_iter(list(&project, deep, &Formats::built_in()).entries.into_iter().map(|own| own.name))
        };
        assert_eq!(names(false), ["Seats", "b.GLB", "a.png"]);
        assert_eq!(names(true), ["Seats", "b.GLB", "stool.obj", "a.png"]);
        assert!(list(&project.join("gone"), false, &Formats::built_in()).problem.unwrap().contains("gone"));
    }
}
