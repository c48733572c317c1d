//! Why a capture could not be read.

/// It does not name the file, which only the caller knows.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Io(std::io::Error),
    /// The file breaks its format's rules.
    #[error("{0}")]
    Invalid(String),
    /// The file needs something that is not here.
    #[error("{0}")]
    Unsupported(String),
    /// The file is past a limit, or claims more than it holds.
    #[error("{0}")]
    TooLarge(String),
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn invalid(cause: impl ToString) -> Self {
        Self::Invalid(cause.to_string())
    }

    pub fn truncated() -> Self {
        Self::invalid("the file is truncated")
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::UnexpectedEof { Self::truncated() } else { Self::Io(error) }
    }
}
