//! Faults in a scene file, and finding the line that they are on.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use longshot_ecs::{PropertyPath, Step, ValueError};
use serde_json::value::RawValue;

/// Why a scene file could not be read.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileError {
    pub path: PathBuf,
    /// Counts from 1.
    pub line: Option<usize>,
    pub cause: String,
}

impl FileError {
    pub(super) fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.into(), line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        match self.line {
            Some(line) => write!(f, "{path}: line {line}: {}", self.cause),
            None => write!(f, "{path}: {}", self.cause),
        }
    }
}

impl std::error::Error for FileError {}

/// The text of a file, which turns a position in it into an error.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) path: &'a Path,
    pub(super) text: &'a str,
}

impl<'a> Source<'a> {
    pub(super) fn new(path: &'a Path, text: &'a str) -> Self {
        Self { path, text }
    }

    /// A fault at the start of `part`, which is a slice of the text.
    pub(super) fn fault(self, part: &str, cause: impl ToString) -> FileError {
        let before = self.text.as_bytes().get(..part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr()));
        let line = before.map(|before| 1 + before.iter().filter(|&&byte| byte == b'\n').count());
        FileError { line, ..FileError::new(self.path, cause) }
    }

    /// Parses `part`, which is a slice of the text.
    pub(super) fn parse<T: serde::Deserialize<'a>>(self, part: &'a str) -> Result<T, FileError> {
        serde_json::from_str(part).map_err(|error| {
            let line = part.lines().nth(error.line().saturating_sub(1)).unwrap_or(&part[part.len()..]);
            let message = error.to_string();
            let cause = match message.rsplit_once(" at line ").map_or(&*message, |split| split.0) {
                "recursion limit exceeded" => "values are nested more than 127 levels deep",
                cause => cause,
            };
            match key_before(line, error.column()) {
                Some(key) if !cause.contains(&format!("`{key}`")) => {
                    self.fault(line, format_args!("{key}: {cause}"))
                }
                _ => self.fault(line, cause),
            }
        })
    }

    /// A fault in the value that `error`'s path names under `root`.
    pub(super) fn value_fault(self, root: &'a RawValue, owner: &str, error: &ValueError) -> FileError {
        let mut found = root;
        if let Ok(path) = PropertyPath::parse(error.path()) {
            for step in std::iter::once(Step::Field(path.component)).chain(path.steps) {
                let Some(inner) = descend(found, step) else { break };
                found = inner;
            }
        }
        self.fault(found.get(), format_args!("{owner}: {error}"))
    }
}

pub(super) fn descend<'a>(value: &'a RawValue, step: Step<'_>) -> Option<&'a RawValue> {
    match step {
        Step::Field(name) => {
            serde_json::from_str::<BTreeMap<String, &RawValue>>(value.get()).ok()?.remove(name)
        }
        Step::Item(index) => serde_json::from_str::<Vec<&RawValue>>(value.get()).ok()?.get(index).copied(),
    }
}

/// The last `"key":` on a line before a byte column.
fn key_before(line: &str, column: usize) -> Option<&str> {
    let before = &line[..line.floor_char_boundary(column)];
    Some(before.rsplit_once("\":")?.0.rsplit_once('"')?.1)
}
