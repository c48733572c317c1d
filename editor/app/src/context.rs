//! What every command is given.

use std::path::PathBuf;

use longshot_files::Inputs;
use longshot_gpu::RenderDoc;
use longshot_scene::asset::Reading;
use longshot_session::Folders;

use crate::app::{App, DeviceOptions};
use crate::diagnostics::trace;
use crate::outputs::checked;

pub(crate) struct Context {
    pub(crate) app: App,
    pub(crate) folders: Folders,
    pub(crate) device: DeviceOptions,
    /// What `--up` and `--unit` say.
    pub(crate) reading: Reading,
    /// The file that `--capture` names, until the frame has been taken.
    pub(crate) capture: Option<(RenderDoc, PathBuf)>,
}

impl Context {
    /// Runs `draw`, inside the capture if one is still wanted.
    pub(crate) fn captured<T>(&mut self, draw: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        let Some((mut renderdoc, file)) = self.capture.take() else { return draw() };
        let (drawn, saved) = renderdoc.capture(Some(&file), draw);
        let drawn = drawn?;
        tracing::info!("Captured {}", saved?.display());
        Ok(drawn)
    }

    /// Refuses a `--trace` or `--capture` that would replace one of `inputs`.
    pub(crate) fn spare(&self, inputs: impl FnOnce() -> Inputs) -> anyhow::Result<()> {
        if !trace::is_on() && self.capture.is_none() {
            return Ok(());
        }
        let inputs = inputs();
        trace::check(&inputs)?;
        self.capture.iter().try_for_each(|(_, file)| checked(&inputs, file).map(drop))
    }
}

/// What the program was started as. One with plugins has a name of its own.
pub(crate) fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let name = path.file_name().unwrap_or("longshot".as_ref()).to_string_lossy();
    name.trim_end_matches(".exe").into()
}
