//! Which files to ask the user for.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Open,
    OpenMany,
    Save,
    Folder,
}

/// What to ask for.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub(crate) title: &'static str,
    pub(crate) mode: Mode,
    /// The name of the kind of file, and its endings without the first dot; with none, any file will do.
    pub(crate) kind: (&'static str, Vec<&'static str>),
    pub(crate) folder: PathBuf,
    pub(crate) name: String,
}

impl Choice {
    pub(crate) fn open(title: &'static str) -> Self {
        Self {
            title,
            mode: Mode::Open,
            kind: ("All files", Vec::new()),
            folder: PathBuf::new(),
            name: String::new(),
        }
    }

    /// A file to write, at first called `name`. A name without one of the endings is given the first.
    pub(crate) fn save(title: &'static str, name: impl Into<String>) -> Self {
        Self { mode: Mode::Save, name: name.into(), ..Self::open(title) }
    }

    pub(crate) fn folder(title: &'static str) -> Self {
        Self { mode: Mode::Folder, ..Self::open(title) }
    }

    pub(crate) fn of(self, kind: &'static str, endings: &[&'static str]) -> Self {
        Self { kind: (kind, endings.into()), ..self }
    }

    pub(crate) fn accepts(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.kind.1.is_empty() || self.kind.1.iter().any(|ending| name.ends_with(&format!(".{ending}")))
    }

    /// A path to save to, with its ending made good: `a` and `a.json` both become `a.scene.json`.
    pub(crate) fn completed(&self, path: &Path) -> PathBuf {
        match self
            .kind
            .1
            .first()
            .filter(|_| self.mode == Mode::Save && !self.accepts(&path.to_string_lossy()))
        {
            Some(ending) if path.extension() == Path::new(ending).extension() && ending.contains('.') => {
                path.with_extension("").with_added_extension(ending)
            }
            Some(ending) => path.with_added_extension(ending),
            None => path.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_to_save_under_gets_its_ending_once() {
        let scene = Choice::save("", "").of("Scenes", &["scene.json"]);
        for (typed, saved) in
            [("a", "a.scene.json"), ("v1.2.json", "v1.2.scene.json"), ("A.SCENE.JSON", "A.SCENE.JSON")]
        {
            assert_eq!(scene.completed(Path::new(typed)), Path::new(saved));
        }
        let model = Choice::save("", "").of("glTF", &["glb", "gltf"]);
        assert_eq!(
            ["a", "a.gltf"].map(|typed| model.completed(Path::new(typed))),
            ["a.glb", "a.gltf"].map(PathBuf::from)
        );
    }
}
