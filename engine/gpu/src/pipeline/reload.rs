//! Compiling shaders while the program runs, and swapping them into the pipelines that use them.

use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::{Arc, Weak};

use longshot_glsl::Build;

use super::{Shader, Sources};
use crate::{Error, Gpu, Result};

pub(super) fn compile(folder: &Path, file: &str) -> Result<Vec<u8>> {
    longshot_glsl::compile(folder, file, Build::Debug).map_err(|error| Error::Shader(error.to_string()))
}

impl Gpu {
    /// Until the next [reload](Self::reload_shaders), a shader of that folder that does not compile fails its
    /// pipeline, where the built-in code would have stood in.
    pub fn require_shaders(&self) {
        self.pipelines.sources.lock().is_required = true;
    }

    /// Takes shaders from `folder` from now on, with their source in them for graphics debuggers, and rebuilds
    /// the pipelines whose code has changed. Returns how many were rebuilt.
    ///
    /// If any shader fails to compile or to fit its layout, no pipeline changes.
    pub fn reload_shaders(&self, folder: &Path) -> Result<usize> {
        let pipelines = &self.pipelines;
        pipelines.sources.lock().folder = Some(folder.into());
        let live: Vec<_> = pipelines.live.lock().iter().filter_map(Weak::upgrade).collect();
        let mut fresh = Sources { folder: Some(folder.into()), ..Sources::default() };
        for &file in live.iter().flat_map(|pipeline| &pipeline.files) {
            if let Entry::Vacant(entry) = fresh.compiled.entry(file) {
                entry.insert(Arc::from(compile(folder, file)?));
            }
        }
        let is_new = |file| pipelines.sources.lock().compiled.get(file) != fresh.compiled.get(file);
        let mut rebuilt = Vec::new();
        for pipeline in live.iter().filter(|pipeline| pipeline.files.iter().any(is_new)) {
            let shader = |&file| Shader { file, reloads: false, spirv: &fresh.compiled[file] };
            let shaders: Vec<_> = pipeline.files.iter().map(shader).collect();
            let raw =
                self.build(&pipeline.name, &shaders, &pipeline.sets, &pipeline.recipe, *pipeline.layout)?;
            rebuilt.push((pipeline, raw));
        }
        *pipelines.sources.lock() = fresh;
        let count = rebuilt.len();
        rebuilt.into_iter().for_each(|(pipeline, raw)| *pipeline.raw.lock() = raw);
        Ok(count)
    }
}
