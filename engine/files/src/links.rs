//! Where a path leads.

use std::path::{Component, Path, PathBuf};

/// As many as Linux follows. A loop ends here, and whatever then opens the path reports it.
const MOST_LINKS: u32 = 40;

/// The absolute path without links, `.` or `..`. Unlike with [`std::fs::canonicalize`], it need not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    follow(&std::path::absolute(path).unwrap_or_else(|_| path.into()), &mut real, &mut 0);
    real
}

fn follow(path: &Path, real: &mut PathBuf, links: &mut u32) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::Prefix(_) | Component::RootDir => real.push(component),
            Component::Normal(name) => {
                real.push(name);
                if let Some(target) = real.read_link().ok().filter(|_| *links < MOST_LINKS) {
                    *links += 1;
                    real.pop();
                    follow(&target, real, links);
                }
            }
        }
    }
}
