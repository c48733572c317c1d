//! Compiling shaders while the program runs, and swapping them into the pipelines that use them.

use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::{Arc, Weak};

use longshot_glsl::Build;

use super::{Shader, ShaderKey, Sources};
use crate::{Error, Gpu, Result};

pub(super) fn compile(folder: &Path, shader: &Shader) -> Result<Vec<u8>> {
    longshot_glsl::compile(folder, shader.file, shader.defines, Build::Debug)
        .map_err(|error| Error::Shader(error.to_string()))
}

impl Gpu {
    /// Takes shaders from `folder` from now on, with their source in them for graphics debuggers, and rebuilds
    /// the pipelines whose code has changed. Returns how many were rebuilt.
    ///
    /// If any shader fails to compile, no pipeline changes.
    pub fn reload_shaders(&self, folder: &Path) -> Result<usize> {
        let pipelines = &self.pipelines;
        pipelines.sources.lock().folder = Some(folder.into());
        let live: Vec<_> = pipelines.live.lock().iter().filter_map(Weak::upgrade).collect();
        let mut fresh = Sources { folder: Some(folder.into()), ..Sources::default() };
        for (_, shader) in live.iter().flat_map(|pipeline| &pipeline.recipe.stages) {
            if let Entry::Vacant(entry) = fresh.compiled.entry(shader.key()) {
                entry.insert(Arc::from(compile(folder, shader)?));
            }
        }
        let is_new = |key: ShaderKey| pipelines.sources.lock().compiled.get(&key) != fresh.compiled.get(&key);
        let changed: Vec<_> = live
            .iter()
            .filter(|pipeline| pipeline.recipe.stages.iter().any(|(_, shader)| is_new(shader.key())))
            .collect();
        *pipelines.sources.lock() = fresh;
        for pipeline in &changed {
            *pipeline.raw.lock() = self.build(&pipeline.name, &pipeline.recipe, *pipeline.layout)?;
        }
        Ok(changed.len())
    }
}
