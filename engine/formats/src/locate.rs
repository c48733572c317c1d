//! Finds the files that a model names, though the names were written on another computer.

use std::path::{Path, PathBuf};

use crate::{text, udim};

/// Where authors keep textures, relative to the model.
const USUAL_FOLDERS: [&str; 7] =
    ["textures", "texture", "tex", "maps", "images", "../textures", "../materials/textures"];

/// Whether `reference` is a URL or a Windows share, neither of which is ever opened.
pub(crate) fn is_remote(reference: &str) -> bool {
    let has_scheme = reference.split_once("://").is_some_and(|(scheme, _)| {
        scheme.len() > 1 && !scheme.eq_ignore_ascii_case("file") && scheme.chars().all(char::is_alphanumeric)
    });
    has_scheme || normalised(reference).starts_with("//")
}

/// Where the names in `model` start from: the folder that it really is in, and then that of a link to it.
pub(crate) fn folders_of(model: &Path) -> Vec<PathBuf> {
    let model = longshot_scene::file::absolute(model);
    let files = model.is_symlink().then(|| longshot_files::real_path(&model)).into_iter().chain([model]);
    files.map(|file| file.parent().unwrap_or(&file).to_owned()).collect()
}

/// Looks for `reference` as written, then for ever shorter ends of it beside the model, in any letter
/// case. Of UDIM tiles it finds the first. The error is the place where the user would put the file.
pub(crate) fn find(folder: &Path, reference: &str) -> Result<PathBuf, PathBuf> {
    let written = normalised(reference);
    let parts: Vec<_> = written.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let name = parts.last().copied().unwrap_or_default();
    let exact = folder.join(&written);
    if !is_remote(reference) && exact.is_file() {
        return Ok(exact);
    }
    let ends = (0..parts.len()).map(|skipped| parts[skipped..].to_vec());
    let usual = USUAL_FOLDERS.iter().map(|usual| usual.split('/').chain([name]).collect());
    let is_relative = !written.starts_with('/') && !written.contains(':');
    ends.chain(usual)
        .find_map(|parts| descend(folder, &parts))
        .ok_or_else(|| if is_relative { exact } else { folder.join(name) })
}

pub(crate) fn normalised(reference: &str) -> String {
    let reference = reference.trim().trim_matches('"').replace('\\', "/");
    match reference.strip_prefix("file:") {
        Some(rest) if rest.starts_with("///") && rest.get(4..5) == Some(":") => rest[3..].to_owned(),
        Some(rest) if rest.starts_with("///") => rest[2..].to_owned(),
        Some(rest) => rest.to_owned(),
        None => reference,
    }
}

fn descend(folder: &Path, parts: &[&str]) -> Option<PathBuf> {
    let mut path = if folder.as_os_str().is_empty() { PathBuf::from(".") } else { folder.to_owned() };
    for part in parts {
        // On Windows, joining a drive letter would leave the folder.
        if part.contains(':') {
            return None;
        }
        let exact = path.join(part);
        path = if exact.exists() {
            exact
        } else {
            let wanted = part.to_lowercase();
            let named = |entry: std::fs::DirEntry| {
                (text::decode(entry.file_name().as_encoded_bytes()).to_lowercase(), entry.path())
            };
            let entries: Vec<_> = path.read_dir().ok()?.flatten().map(named).collect();
            let same = entries.iter().filter(|(name, _)| *name == wanted).min();
            let mut alike = entries.iter().filter(|(name, _)| text::may_match(name, &wanted));
            let tiles = udim::Pattern::of(&wanted);
            let first_tile = || {
                entries.iter().filter(|(name, _)| tiles.and_then(|tiles| tiles.number(name)).is_some()).min()
            };
            same.or_else(first_tile).or_else(|| alike.next().filter(|_| alike.next().is_none()))?.1.clone()
        };
    }
    path.is_file().then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_paths_are_found_beside_the_model() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("Textures")).unwrap();
        std::fs::write(folder.path().join("Textures/Old Wood.PNG"), "wood").unwrap();
        for reference in [
            "Textures/Old Wood.PNG",
            r".\textures\old wood.png",
            r"C:\Users\artist\TEXTURES\Old Wood.png",
            "/home/artist/Old Wood.png",
            "file:///D:/work/Old Wood.png",
            "\"old wood.png\"",
        ] {
            let found = find(folder.path(), reference).expect(reference);
            assert_eq!(std::fs::read(found).unwrap(), b"wood");
        }
        assert_eq!(find(folder.path(), r"C:\maps\none.png"), Err(folder.path().join("none.png")));
    }

    #[test]
    fn urls_and_shares_are_remote() {
        for remote in ["https://host.invalid/a.bin", r"\\host.invalid\share\a.png", "file://host.invalid/a"] {
            assert!(is_remote(remote), "{remote}");
        }
        for local in ["a.bin", "C://maps/a.png", "file:///tmp/a.png"] {
            assert!(!is_remote(local), "{local}");
        }
    }
}
