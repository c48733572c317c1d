//! The pipelines of custom passes, with layouts read from their SPIR-V.

use std::sync::Arc;

use longshot_gpu::vk;
use longshot_gpu::{Blend, ComputeDesc, Error, Gpu, GraphicsDesc, Interface, Pipeline, Result, Shader};
use rustc_hash::FxHashMap;

use super::library::Code;
use super::pass::Setting;
use super::{Library, ShaderSource};
use crate::background::{Lane, Task};
use crate::shaders::FULLSCREEN;

pub(super) struct Program {
    pub pipeline: Pipeline,
    pub interface: Interface,
    /// The length of its one set, gaps included.
    pub binding_count: usize,
}

/// The pass, the file, the format that a fragment shader draws to, and whether that is a tile.
type Key = (&'static str, &'static str, Option<vk::Format>, bool);
/// What came of some code. An error is kept too, so that it is not met afresh in each frame.
type Built = (Code, Result<Arc<Program>>);

pub(crate) struct Programs {
    library: Library,
    built: FxHashMap<Key, Built>,
    /// The library keeps the error of one that does not compile.
    tasks: FxHashMap<Key, Task<Result<Built>>>,
}

impl Programs {
    pub(super) fn new(library: Library) -> Self {
        Self { library, built: FxHashMap::default(), tasks: FxHashMap::default() }
    }

    pub(crate) fn is_preparing(&self) -> bool {
        !self.tasks.is_empty()
    }

    pub(crate) fn has_news(&self) -> bool {
        self.is_preparing() && self.tasks.values().all(Task::is_done)
    }

    /// Takes in all that were being built.
    pub(crate) fn collect(&mut self) {
        self.built.extend(self.tasks.drain().filter_map(|(key, task)| Some((key, task.wait().ok()?))));
    }

    /// A graphics pipeline that draws to `format`, or without one a compute pipeline. While it is being built, that
    /// is the one from the code before, if there was any.
    pub(super) fn get(
        &mut self,
        gpu: &Gpu,
        setting: &Setting<'_>,
        source: ShaderSource,
        format: Option<vk::Format>,
    ) -> Result<Option<Arc<Program>>> {
        let is_tile = setting.plan.tile.is_some();
        let (key, declaration) = (
            (setting.entry.name, source.file(), format, is_tile),
            &setting.entry.declarations[usize::from(is_tile)],
        );
        let code = self.library.known(source, declaration).transpose()?;
        if !self.built.get(&key).zip(code).is_some_and(|(built, code)| Arc::ptr_eq(&built.0, &code)) {
            let (gpu, library, declaration) = (gpu.clone(), self.library.clone(), declaration.clone());
            let work = move || {
                let code = library.code(source, &declaration)?;
                Ok((code.clone(), build(&gpu, source.file(), &code, format).map(Arc::new)))
            };
            if setting.plan.options.waits_for_pipelines() {
                self.built.insert(key, work()?);
            } else {
                self.tasks.entry(key).or_insert_with(|| Task::start(Lane::Pipelines, work));
            }
        }
        match self.built.get(&key).map(|built| built.1.clone()).transpose() {
            Err(error @ (Error::OutOfMemory | Error::DeviceLost)) => {
                self.built.remove(&key);
                Err(error)
            }
            other => other,
        }
    }
}

fn build(gpu: &Gpu, file: &'static str, code: &[u8], format: Option<vk::Format>) -> Result<Program> {
    let ending = if format.is_some() { ".frag" } else { ".comp" };
    if !file.ends_with(ending) {
        return Err(Error::Shader(format!("{file}: this step takes a {ending} shader")));
    }
    let shader = Shader { file, reloads: false, spirv: code };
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
    Ok(Program { pipeline, interface, binding_count: kinds.len() })
}
