//! What the session tells or asks the user interface.

/// A line for the status bar.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
    /// A button's label, and the id of the command that it runs.
    pub action: Option<(String, String)>,
}

impl Notice {
    const SECONDS: f64 = 6.0;
    /// For a notice that the user may need to act on.
    const LONG_SECONDS: f64 = 20.0;

    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_warning: false, action: None }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::new(text) }
    }

    pub fn with_action(self, label: impl Into<String>, command: impl Into<String>) -> Self {
        Self { action: Some((label.into(), command.into())), ..self }
    }
}

/// The status bar's current notice.
#[derive(Debug, Default)]
pub struct Notices {
    current: Option<(Notice, std::time::Instant)>,
}

impl Notices {
    /// Shows `notice` for a while in place of the last one, and logs it for the Output panel.
    pub fn post(&mut self, notice: Notice) {
        if notice.is_warning {
            tracing::warn!("{}", notice.text);
        } else {
            tracing::info!("{}", notice.text);
        }
        self.current = Some((notice, std::time::Instant::now()));
    }

    pub fn current(&self) -> Option<&Notice> {
        self.seconds_left().and(self.current.as_ref()).map(|(notice, _)| notice)
    }

    pub fn dismiss(&mut self) {
        self.current = None;
    }

    pub(crate) fn seconds_left(&self) -> Option<f64> {
        let (notice, posted) = self.current.as_ref()?;
        let urgent = notice.is_warning || notice.action.is_some();
        let seconds = if urgent { Notice::LONG_SECONDS } else { Notice::SECONDS };
        Some(seconds - posted.elapsed().as_secs_f64()).filter(|left| *left > 0.0)
    }
}

/// Something that only the user interface can do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// Open the dialog, or show the panel, of this id.
    Dialog(&'static str),
    /// Open this file, after asking about unsaved work.
    Open(std::path::PathBuf),
    ResetLayout,
    SetClipboard(String),
    /// Hand the clipboard's text to [`Session::paste`](crate::Session::paste).
    Paste,
    Quit,
}
