//! Asset paths: absolute in memory; in a file, relative to its folder and with forward slashes.

use std::path::{Component, Path, PathBuf};

use longshot_files::real_path;

/// `path` from the working folder, with `.` and `..` worked out. Only a link that `..` leaves is followed.
pub fn absolute(path: &Path) -> PathBuf {
    worked_out(path, Path::is_symlink)
}

/// `path` as it reads, whatever is on the disk.
fn plain(path: &Path) -> PathBuf {
    worked_out(path, |_| false)
}

fn worked_out(path: &Path, is_link: fn(&Path) -> bool) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let mut plain = PathBuf::new();
    for component in whole.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                if is_link(&plain) {
                    plain = real_path(&plain);
                }
                plain.pop();
            }
            other => plain.push(other),
        }
    }
    plain
}

/// Where a scene file's paths start from: the folder that it really is in.
pub(super) struct Folder {
    real: PathBuf,
    /// The folder in the path that it was reached by, if a link makes that another.
    spelt: Option<PathBuf>,
}

pub(super) fn folder_of(file: &Path) -> Folder {
    let (mut real, mut spelt) = (real_path(file), absolute(file));
    real.pop();
    spelt.pop();
    Folder { spelt: (spelt != real).then_some(spelt), real }
}

impl Folder {
    /// A file that is only beside the link is found too, as where every file is a link into a store.
    pub(super) fn resolve(&self, stored: &str) -> PathBuf {
        let stored = stored.replace('\\', "/");
        let real = plain(&self.real.join(&stored));
        let spelt = self.spelt.as_ref().map(|folder| plain(&folder.join(&stored)));
        let is_meant =
            |spelt: &PathBuf| real_path(spelt) == real_path(&real) || spelt.exists() && !real.exists();
        spelt.filter(is_meant).unwrap_or(real)
    }

    /// Of the ways from the real folder to `path`, the one with the fewest steps.
    pub(super) fn store(&self, path: &Path) -> String {
        let path = absolute(path);
        let direct = relative(&path, &self.real);
        let Some(spelt) = &self.spelt else { return direct };
        let unlinked = real_path(path.parent().unwrap_or(&path)).join(path.file_name().unwrap_or_default());
        let leads_there = |way: &String| real_path(&plain(&self.real.join(way))) == real_path(&path);
        let others =
            [relative(&path, spelt), relative(&unlinked, &self.real)].into_iter().filter(leads_there);
        let steps = |way: &str| way.matches('/').count();
        others.fold(direct, |best, way| if steps(&way) < steps(&best) { way } else { best })
    }
}

/// A path on another drive has no relative form, and stays absolute.
fn relative(path: &Path, folder: &Path) -> String {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_string_lossy().replace('\\', "/");
    }
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|name| name.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_paths_are_relative_with_forward_slashes() {
        let folder = folder_of(Path::new("/home/town/scenes/a.scene.json"));
        for stored in ["lamp.glb", "props/lamp é.glb", "../models/lamp.glb", "../../../lamp.glb"] {
            assert_eq!(folder.store(&folder.resolve(stored)), stored);
        }
        assert_eq!(folder.store(&folder.resolve(r".\props\..\lamp.glb")), "lamp.glb");
    }

    #[cfg(unix)]
    #[test]
    fn paths_are_the_same_through_any_link() {
        let top = tempfile::tempdir().unwrap();
        let at = |name: &str| real_path(top.path()).join(name);
        for file in ["town/scenes/a.scene.json", "town/models/lamp.glb", "models/lamp.glb", "desk/own.glb"] {
            longshot_files::write(&at(file), file.as_bytes()).unwrap();
        }
        let links = [
            ("desk/a.scene.json", "town/scenes/a.scene.json"),
            ("scenes", "town/scenes"),
            ("desk/town", "town"),
        ];
        links.iter().for_each(|(link, target)| std::os::unix::fs::symlink(at(target), at(link)).unwrap());
        for way in ["desk", "scenes", "desk/town/scenes"] {
            let folder = folder_of(&at(way).join("a.scene.json"));
            let lamp = folder.resolve("../models/lamp.glb");
            assert_eq!(real_path(&lamp), at("town/models/lamp.glb"), "{way}");
            for spelling in [lamp, at("desk/town/models/lamp.glb"), at("scenes/../models/lamp.glb")] {
                assert_eq!(folder.store(&spelling), "../models/lamp.glb", "{way}");
            }
        }
        assert_eq!(absolute(&at("scenes/../models")), at("town/models"));
        let folder = folder_of(&at("desk/a.scene.json"));
        assert_eq!(folder.resolve("own.glb"), at("desk/own.glb"));
        assert_eq!(folder.store(&at("desk/own.glb")), "../../desk/own.glb");
        assert_eq!(folder.store(&folder.resolve("missing.glb")), "missing.glb");
    }
}
