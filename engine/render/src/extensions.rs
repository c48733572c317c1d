//! What features add to a renderer. It holds nothing of a device, so one serves every renderer of a program.

use std::path::PathBuf;
use std::sync::Arc;

use longshot_gpu::Result;

use crate::custom::{self, Library};
use crate::drawable::Drawable;
use crate::{CustomPass, Parameters, Point};

/// Passes and kinds of drawable, for [`Renderer::extended`](crate::Renderer::extended). Clones share their
/// compiled shaders.
#[derive(Clone, Default)]
pub struct Extensions {
    pub(crate) passes: Vec<custom::Maker>,
    pub(crate) drawables: Vec<fn() -> Box<dyn Drawable>>,
    pub(crate) shaders: Library,
}

impl Extensions {
    /// Calls `draw` at `point` of each picture, once for each entity from which a `P` was extracted.
    pub fn add_pass<P: Parameters>(
        &mut self,
        name: &'static str,
        point: Point,
        draw: impl Fn(&mut CustomPass<'_>, &P) -> Result<()> + Send + Sync + 'static,
    ) {
        self.passes.push(custom::maker(name, point, Arc::new(draw)));
    }

    pub(crate) fn add_drawable(&mut self, make: fn() -> Box<dyn Drawable>) {
        self.drawables.push(make);
    }

    /// Whether any pass has been added.
    pub fn has_passes(&self) -> bool {
        !self.passes.is_empty()
    }

    /// The files that the passes' shaders have been read from so far.
    pub fn shader_files(&self) -> Vec<PathBuf> {
        self.shaders.files()
    }

    /// Compiles those shaders again, and returns how many changed. One that fails keeps the code that it had.
    pub fn reload_shaders(&self) -> Result<usize> {
        self.shaders.reload()
    }
}
