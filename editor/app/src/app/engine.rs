//! What plugins have added that needs no editor.

use std::path::Path;

use longshot_ecs::Registry;
use longshot_formats::{Formats, LoadOptions, Opened};
use longshot_gpu::Gpu;
use longshot_render::{Extensions, Renderer};
use longshot_scene::Scene;

/// Makes scenes and renderers that have all of an [`App`](crate::App)'s plugins. It can go to any thread.
#[derive(Clone)]
pub struct Engine {
    pub(crate) registry: Registry,
    pub(crate) extensions: Extensions,
}

impl Engine {
    pub(super) fn core() -> Self {
        Self { registry: longshot_scene::components::registry(), extensions: Extensions::default() }
    }

    /// An empty scene.
    pub fn scene(&self) -> Scene {
        Scene::with_registry(self.registry.clone())
    }

    /// The built-in formats and those of plugins. Its scenes have them too.
    pub fn formats(&self) -> Formats {
        Formats::of(&self.registry)
    }

    /// Opens a scene file, a model or a named scene.
    pub fn open(&self, path: &Path, options: &LoadOptions) -> Result<Opened, longshot_formats::Error> {
        longshot_formats::open(path, self.registry.clone(), options)
    }

    /// An empty renderer. No frame may be open on `gpu`.
    pub fn renderer(&self, gpu: &Gpu) -> longshot_gpu::Result<Renderer> {
        Renderer::extended(gpu, &self.extensions)
    }
}
