//! Why a file could not be read or written.

use std::path::{Path, PathBuf};

/// A failure, with the file that it is about.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct Error {
    pub path: PathBuf,
    pub cause: Cause,
}

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    #[error("{0}")]
    Io(std::io::Error),
    /// The file breaks its format's rules.
    #[error("{0}")]
    Invalid(String),
    /// The file needs something that Longshot does not have.
    #[error("{0}")]
    Unsupported(String),
    /// The file is past a limit, or claims more data than it holds.
    #[error("{0}")]
    TooLarge(String),
    #[error("cancelled")]
    Cancelled,
}

/// A result inside a reader or writer, which does not know its file's name.
pub type Parsed<T> = Result<T, Cause>;

impl Cause {
    /// Names the file.
    pub fn in_file(self, path: &Path) -> Error {
        Error { path: path.to_owned(), cause: self }
    }

    /// Says which part of the file is at fault, such as `line 7`.
    #[must_use]
    pub fn within(self, part: impl std::fmt::Display) -> Self {
        match self {
            Self::Io(cause) => Self::Invalid(format!("{part}: {cause}")),
            Self::Invalid(cause) => Self::Invalid(format!("{part}: {cause}")),
            Self::Unsupported(cause) => Self::Unsupported(format!("{part}: {cause}")),
            Self::TooLarge(cause) => Self::TooLarge(format!("{part}: {cause}")),
            Self::Cancelled => Self::Cancelled,
        }
    }

    /// The file breaks its format's rules, as `cause` says.
    pub fn invalid(cause: impl ToString) -> Self {
        Self::Invalid(cause.to_string())
    }

    /// The file ends too soon.
    pub fn truncated() -> Self {
        Self::invalid("the file is truncated")
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::UnexpectedEof { Self::truncated() } else { Self::Io(error) }
    }
}

/// Returns [`Cause::Invalid`] unless a condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Cause::Invalid(format!($($message)+)));
        }
    }};
}

/// Runs another crate's decoder, which may panic on damaged data.
pub fn contain<T>(decode: impl FnOnce() -> Parsed<T>) -> Parsed<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Cause::invalid("the data is damaged")))
}
