//! The GPU that the command line asked for.

use std::path::PathBuf;

use longshot_gpu::{Gpu, GpuOptions};

use super::Engine;

/// How to open the GPU, and make renderers on it.
#[derive(Clone)]
pub(crate) struct DeviceOptions {
    pub(crate) gpu: GpuOptions,
    pub(crate) shaders: Option<PathBuf>,
    pub(crate) engine: Engine,
}

impl Default for DeviceOptions {
    fn default() -> Self {
        Self { gpu: GpuOptions::default(), shaders: None, engine: Engine::core() }
    }
}

impl DeviceOptions {
    /// Opens the device for work whose result is kept, which a broken shader must stop.
    pub(crate) fn open(&self) -> anyhow::Result<Gpu> {
        let gpu = Gpu::new(&self.gpu)?;
        self.load_shaders(&gpu)?;
        #[cfg(feature = "shader-reload")]
        gpu.require_shaders();
        Ok(gpu)
    }

    /// Takes shaders from the folder that `--shaders` names, if any, and returns how many pipelines changed.
    pub(crate) fn load_shaders(&self, gpu: &Gpu) -> anyhow::Result<usize> {
        let Some(folder) = &self.shaders else { return Ok(0) };
        anyhow::ensure!(folder.is_dir(), "{}: there is no such folder of shaders", folder.display());
        #[cfg(feature = "shader-reload")]
        return Ok(gpu.reload_shaders(folder)?);
        #[cfg(not(feature = "shader-reload"))]
        anyhow::bail!(
            "this build has no shader compiler for {}; build with the feature shader-reload",
            gpu.info().name
        )
    }
}
