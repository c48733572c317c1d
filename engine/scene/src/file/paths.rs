//! Asset paths: absolute in memory; in a file, relative to its folder and with forward slashes.

use std::path::{Component, Path, PathBuf};

/// `path` from the working folder, with `.` and `..` worked out. Links are not followed.
pub fn absolute(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let mut plain = PathBuf::new();
    for component in whole.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

/// The folder that a scene file's paths start from.
pub(super) fn folder_of(file: &Path) -> PathBuf {
    let mut folder = absolute(file);
    folder.pop();
    folder
}

pub(super) fn resolve(stored: &str, folder: &Path) -> PathBuf {
    absolute(&folder.join(stored.replace('\\', "/")))
}

/// A path on another drive has no relative form, and stays absolute.
pub(super) fn store(path: &Path, folder: &Path) -> String {
    let path = absolute(path);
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
        let folder = absolute(Path::new("/work/town/scenes"));
        for stored in ["lamp.glb", "props/lamp é.glb", "../models/lamp.glb", "../../../lamp.glb"] {
            assert_eq!(store(&resolve(stored, &folder), &folder), stored);
        }
        assert_eq!(store(&resolve(r".\props\..\lamp.glb", &folder), &folder), "lamp.glb");
    }
}
