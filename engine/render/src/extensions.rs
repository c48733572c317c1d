//! What features add to a renderer. It holds nothing of a device, so one serves every renderer of a program.

use std::borrow::Borrow;
use std::path::PathBuf;
use std::sync::Arc;

use longshot_gpu::Result;

use crate::custom::{self, Library, SurfaceShaders};
use crate::{CustomPass, Drawable, Parameters, Plate, Point, ShaderSource, drawable, plate};

/// Passes and kinds of drawable, for [`Renderer::extended`](crate::Renderer::extended). Clones share their
/// compiled shaders.
#[derive(Clone, Default)]
pub struct Extensions {
    pub(crate) passes: Vec<custom::Maker>,
    pub(crate) drawables: Vec<drawable::Maker>,
    pub(crate) plates: Vec<plate::Maker>,
    pub(crate) shaders: Library,
    pub(crate) surface_shaders: SurfaceShaders,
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

    /// Draws each entity from which a `P` was extracted. The shader sees the `P` as `params`.
    pub fn add_pieces<P: Parameters + Borrow<T>, T: 'static>(&mut self, drawable: Drawable<T>) {
        self.drawables.push(custom::things::maker::<P, T>(drawable, &self.surface_shaders));
    }

    /// Returns the `kind` of a [`Painter`](longshot_scene::asset::Painter) whose parameters are a `P`'s bytes.
    pub fn add_surface_shader<P: Parameters>(&mut self, shader: ShaderSource) -> u32 {
        self.surface_shaders.add(shader, P::members())
    }

    /// Gives each renderer a [`Plate`], which is drawn over those that were added before.
    pub fn add_plate<P: Plate + 'static>(&mut self, make: fn() -> P) {
        self.plates.push(Arc::new(move || Box::new(make())));
    }

    pub(crate) fn add_drawable(&mut self, make: fn() -> Box<dyn drawable::Drawable>) {
        self.drawables.push(Arc::new(make));
    }

    /// Whether any pass or surface shader has been added.
    pub fn has_passes(&self) -> bool {
        !self.passes.is_empty() || !self.surface_shaders.is_empty()
    }

    /// The files that their shaders have been read from so far.
    pub fn shader_files(&self) -> Vec<PathBuf> {
        self.shaders.files().into_iter().chain(self.surface_shaders.files()).collect()
    }

    /// Compiles those shaders again, and returns how many changed. One that fails keeps the code that it had.
    pub fn reload_shaders(&self) -> Result<usize> {
        let (passes, surfaces) = (self.shaders.reload(), self.surface_shaders.reload());
        Ok(passes? + usize::from(surfaces?))
    }
}
