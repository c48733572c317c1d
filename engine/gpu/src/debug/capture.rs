//! Frame captures through RenderDoc's in-application API.

use std::{fs, path::Path, ptr};

use renderdoc::V112;

use crate::{Error, Result};

/// RenderDoc, where the program was started under it.
pub struct RenderDoc(renderdoc::RenderDoc<V112>);

impl RenderDoc {
    /// Connects, or says how to start the program so that it can.
    pub fn connect() -> Result<Self> {
        let mut api = renderdoc::RenderDoc::<V112>::new().map_err(|_| {
            Error::Capture(
                "RenderDoc is not attached; start Longshot with `renderdoccmd capture -w -d . longshot ...`, or from \
                 RenderDoc's Launch Application tab"
                    .into(),
            )
        })?;
        // The application has a key of its own, which also works for frames that present nothing.
        api.set_capture_keys::<renderdoc::InputButton>(&[]);
        Ok(Self(api))
    }

    /// Captures all that `draw` submits. With a `file`, the capture is moved there; without, it stays in
    /// RenderDoc's own list.
    pub fn capture<R>(
        &mut self,
        file: Option<&Path>,
        draw: impl FnOnce() -> R,
    ) -> (R, Result<std::path::PathBuf>) {
        let index = self.0.get_num_captures();
        self.0.start_frame_capture(ptr::null(), ptr::null());
        let result = draw();
        self.0.end_frame_capture(ptr::null(), ptr::null());
        let Some((written, _)) = self.0.get_capture(index) else {
            return (
                result,
                Err(Error::Capture("RenderDoc recorded no frame; is its Vulkan layer registered?".into())),
            );
        };
        let Some(file) = file else { return (result, Ok(written)) };
        let moved = longshot_files::copy(&written, file)
            .and_then(|()| fs::remove_file(&written))
            .map_err(|error| Error::Capture(format!("{}: {error}", file.display())));
        (result, moved.map(|()| file.into()))
    }
}
