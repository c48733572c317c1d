//! The pipelines of custom passes, with layouts read from their SPIR-V.

use std::sync::Arc;

use longshot_gpu::vk;
use longshot_gpu::{Blend, ComputeDesc, Error, Gpu, GraphicsDesc, Interface, Pipeline, Result, Shader};
use rustc_hash::FxHashMap;

use super::library::Code;
use super::{Entry, Library, ShaderSource};
use crate::shaders::FULLSCREEN;

pub(super) struct Program {
    code: Code,
    pub pipeline: Pipeline,
    pub interface: Interface,
    /// The length of its one set, gaps included.
    pub binding_count: usize,
}

pub(super) struct Programs {
    library: Library,
    /// By pass, file, and the format that a fragment shader draws to.
    built: FxHashMap<(&'static str, &'static str, Option<vk::Format>), Arc<Program>>,
}

impl Programs {
    pub(super) fn new(library: Library) -> Self {
        Self { library, built: FxHashMap::default() }
    }

    /// A graphics pipeline that draws to `format`, or without one a compute pipeline.
    pub(super) fn get(
        &mut self,
        gpu: &Gpu,
        entry: &Entry,
        source: ShaderSource,
        format: Option<vk::Format>,
    ) -> Result<Arc<Program>> {
        let (code, key) =
            (self.library.code(source, &entry.declaration)?, (entry.name, source.file(), format));
        if let Some(program) = self.built.get(&key).filter(|program| Arc::ptr_eq(&program.code, &code)) {
            return Ok(program.clone());
        }
        let program = Arc::new(build(gpu, source.file(), code, format)?);
        self.built.insert(key, program.clone());
        Ok(program)
    }
}

fn build(gpu: &Gpu, file: &'static str, code: Code, format: Option<vk::Format>) -> Result<Program> {
    let ending = if format.is_some() { ".frag" } else { ".comp" };
    if !file.ends_with(ending) {
        return Err(Error::Shader(format!("{file}: this step takes a {ending} shader")));
    }
    let shader = Shader { file, reloads: false, spirv: &code };
    let interface = shader.interface()?;
    let mut kinds = Vec::new();
    for binding in &interface.bindings {
        if binding.set != 0 {
            return Err(Error::Shader(format!("{file}: `{}` must be in set 0", binding.name)));
        }
        kinds.resize(binding.binding as usize, None);
        kinds.push(Some(binding.kind));
    }
    let sets = &[&gpu.set_layout_with_gaps(file, &kinds)?];
    let pipeline = match format {
        Some(format) => {
            let colors = &[(format, Blend::Replace)];
            gpu.graphics_pipeline(
                file,
                &GraphicsDesc { sets, colors, ..GraphicsDesc::new(FULLSCREEN, Some(shader)) },
            )
        }
        None => gpu.compute_pipeline(file, &ComputeDesc { shader, sets, constants: &[] }),
    }?;
    Ok(Program { code, pipeline, interface, binding_count: kinds.len() })
}
