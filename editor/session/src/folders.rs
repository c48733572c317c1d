//! Where the user's own files live, and how small versioned files are kept there.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The user's folders. They are made when something is first written to them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Folders {
    /// Settings, keys and layout.
    pub config: PathBuf,
    /// Remembered views, recent files and autosaves.
    pub state: PathBuf,
    /// What can be made again.
    pub cache: PathBuf,
}

impl Folders {
    /// Under `LONGSHOT_HOME` if that is set, else the platform's usual folders.
    pub fn from_environment() -> Self {
        if let Some(home) = std::env::var_os("LONGSHOT_HOME").filter(|home| !home.is_empty()) {
            return Self::under(std::path::absolute(&home).unwrap_or_else(|_| home.into()));
        }
        match directories::ProjectDirs::from("", "", "Longshot") {
            Some(usual) => Self {
                config: usual.config_dir().into(),
                state: usual.state_dir().unwrap_or(usual.data_local_dir()).into(),
                cache: usual.cache_dir().into(),
            },
            None => Self::under(std::env::temp_dir().join("longshot")),
        }
    }

    pub fn under(home: impl AsRef<Path>) -> Self {
        let home = home.as_ref();
        Self { config: home.join("config"), state: home.join("state"), cache: home.join("cache") }
    }
}

/// A file that could not be used. It was renamed, so that writing a fresh one loses nothing.
#[derive(Debug, thiserror::Error)]
#[error("{} could not be read ({cause}); it was set aside as {}", path.display(), kept.display())]
pub struct SetAside {
    path: PathBuf,
    kept: PathBuf,
    cause: String,
}

impl SetAside {
    /// Renames `path` to a free name that ends in `.corrupt`.
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        let numbered = |n| path.with_added_extension(format!("{n}.corrupt"));
        let mut names = std::iter::once(path.with_added_extension("corrupt")).chain((2..100).map(numbered));
        let kept = names.find(|name| !name.exists()).unwrap_or_else(|| numbered(100));
        if let Err(error) = fs::rename(path, &kept) {
            tracing::warn!("{} could not be renamed: {error}", path.display());
        }
        Self { path: path.into(), kept, cause: cause.to_string() }
    }
}

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Reads what [`store`] wrote; `None` if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, SetAside> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(_) if !path.exists() => return Ok(None),
        Err(error) => return Err(SetAside::new(path, error)),
    };
    let text = longshot_files::whole_text(&bytes).map_err(|error| SetAside::new(path, error))?;
    match serde_json::from_str::<Versioned<T>>(&text) {
        Ok(file) if file.version <= VERSION => Ok(Some(file.content)),
        Ok(file) => Err(SetAside::new(path, format!("version {} is from a newer Longshot", file.version))),
        Err(error) => Err(SetAside::new(path, error)),
    }
}

/// Writes a JSON object with a version, atomically. A failure is logged: these files hold nobody's work.
pub fn store<T: Serialize>(path: &Path, content: &T) {
    let write = || -> io::Result<()> {
        let text = serde_json::to_string_pretty(&Versioned { version: VERSION, content })? + "\n";
        longshot_files::write(path, text.as_bytes())
    };
    if let Err(error) = write() {
        tracing::warn!("{} could not be written: {error}", path.display());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Content = std::collections::BTreeMap<String, f64>;

    #[test]
    fn unreadable_files_are_set_aside_and_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        for bytes in [&b"{\"version\": 1, "[..], b"\xff\xfe", b"{\"version\": 9}", b"[]"] {
            fs::write(&path, bytes).unwrap();
            let error = load::<Content>(&path).unwrap_err();
            assert_eq!(fs::read(&error.kept).unwrap(), bytes);
            assert!(load::<Content>(&path).unwrap().is_none());
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
    }

    #[test]
    fn a_file_edited_on_windows_still_loads() {
        let folder = tempfile::tempdir().unwrap();
        let (path, content) = (folder.path().join("new/file.json"), Content::from([("a".into(), 0.1)]));
        store(&path, &content);
        let edited = format!("\u{feff}{}", fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
        fs::write(&path, edited).unwrap();
        assert_eq!(load(&path).unwrap(), Some(content));
    }
}
