//! Graphics and compute pipelines.

mod cache;
mod desc;
mod interface;
mod recipe;
#[cfg(feature = "shader-reload")]
mod reload;

use std::path::Path;
use std::sync::{Arc, Weak};

use ash::vk;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use cache::DiskCache;
pub use desc::{Blend, ComputeDesc, Depth, GraphicsDesc, PUSH_CONSTANT_BYTES, Shader, VertexBuffer};
pub use interface::{Binding, Interface};
use recipe::Recipe;

use crate::device::{Device, Owned};
use crate::{Gpu, Result, SetLayout};

pub(crate) const ALL_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

/// The stages that see push constants. Lavapipe 22 crashes at a query if a dispatch's were meant for vertices too.
pub(crate) fn push_stages(is_graphics: bool) -> vk::ShaderStageFlags {
    let compute = vk::ShaderStageFlags::COMPUTE;
    if is_graphics { ALL_STAGES & !compute } else { compute }
}

/// A graphics or compute pipeline. It follows its shaders when they are reloaded.
#[derive(Clone)]
pub struct Pipeline(Arc<PipelineCore>);

struct PipelineCore {
    #[cfg(feature = "shader-reload")]
    name: String,
    /// The source of each stage.
    #[cfg(feature = "shader-reload")]
    files: Vec<&'static str>,
    raw: Mutex<Owned<vk::Pipeline>>,
    layout: Owned<vk::PipelineLayout>,
    sets: Vec<SetLayout>,
    recipe: Recipe,
}

/// What a device's pipelines share.
pub(crate) struct Pipelines {
    cache: DiskCache,
    pub(crate) cache_folder: Option<std::path::PathBuf>,
    /// Those whose shaders all reload.
    live: Mutex<Vec<Weak<PipelineCore>>>,
    sources: Mutex<Sources>,
}

/// Code that takes the place of what is built in.
#[derive(Default)]
struct Sources {
    #[cfg(feature = "shader-reload")]
    folder: Option<std::path::PathBuf>,
    /// Whether a shader that does not compile is an error. Otherwise the built-in code stands in.
    #[cfg(feature = "shader-reload")]
    is_required: bool,
    compiled: FxHashMap<&'static str, Arc<[u8]>>,
}

impl Sources {
    /// The code to use for `shader`, if it is not its own.
    fn replacement(&mut self, shader: &Shader<'_>) -> Result<Option<Arc<[u8]>>> {
        if !shader.reloads {
            return Ok(None);
        }
        #[cfg(feature = "shader-reload")]
        if let Some(folder) = self.folder.as_ref().filter(|_| !self.compiled.contains_key(shader.file)) {
            let code = match reload::compile(folder, shader.file) {
                Err(error) if self.is_required => return Err(error),
                code => code.inspect_err(|error| tracing::error!("{error}")),
            };
            self.compiled.insert(shader.file, code.as_deref().unwrap_or(shader.spirv).into());
        }
        Ok(self.compiled.get(shader.file).cloned())
    }
}

impl Pipelines {
    pub(crate) fn new(device: &Arc<Device>, cache_folder: Option<&Path>) -> Result<Self> {
        Ok(Self {
            cache: DiskCache::open(device, cache_folder)?,
            cache_folder: cache_folder.map(Into::into),
            live: Mutex::default(),
            sources: Mutex::default(),
        })
    }
}

impl Gpu {
    /// Builds a graphics pipeline, through the cache. Its sets must have every binding that its shaders use.
    pub fn graphics_pipeline(&self, name: &str, desc: &GraphicsDesc<'_>) -> Result<Pipeline> {
        let shaders: Vec<_> = [desc.vertex].into_iter().chain(desc.fragment).collect();
        self.pipeline(name, &shaders, desc.sets, Recipe::graphics(desc, self.features()))
    }

    /// Builds a compute pipeline, likewise.
    pub fn compute_pipeline(&self, name: &str, desc: &ComputeDesc<'_>) -> Result<Pipeline> {
        self.pipeline(name, &[desc.shader], desc.sets, Recipe::compute(desc))
    }

    fn pipeline(
        &self,
        name: &str,
        shaders: &[Shader<'_>],
        sets: &[&SetLayout],
        recipe: Recipe,
    ) -> Result<Pipeline> {
        let sets: Vec<_> = sets.iter().map(|&set| set.clone()).collect();
        let layouts: Vec<_> = sets.iter().map(SetLayout::raw).collect();
        let stage_flags = push_stages(recipe.graphics.is_some());
        let ranges = [vk::PushConstantRange { stage_flags, offset: 0, size: PUSH_CONSTANT_BYTES as u32 }];
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&ranges);
        // SAFETY: the set layouts are alive, and every device has this many bytes of push constants.
        let layout = self.device.own(name, unsafe { self.device.raw.create_pipeline_layout(&info, None) }?);
        let pipeline = Arc::new(PipelineCore {
            #[cfg(feature = "shader-reload")]
            name: name.into(),
            #[cfg(feature = "shader-reload")]
            files: shaders.iter().map(|shader| shader.file).collect(),
            raw: Mutex::new(self.build(name, shaders, &sets, &recipe, *layout)?),
            layout,
            sets,
            recipe,
        });
        if shaders.iter().all(|shader| shader.reloads) {
            let mut live = self.pipelines.live.lock();
            live.retain(|other| other.strong_count() > 0);
            live.push(Arc::downgrade(&pipeline));
        }
        Ok(Pipeline(pipeline))
    }

    fn build(
        &self,
        name: &str,
        shaders: &[Shader<'_>],
        sets: &[SetLayout],
        recipe: &Recipe,
        layout: vk::PipelineLayout,
    ) -> Result<Owned<vk::Pipeline>> {
        let _span = tracing::info_span!("Build pipeline").entered();
        let modules = shaders.iter().map(|shader| self.module(shader, sets)).collect::<Result<Vec<_>>>()?;
        let raw: Vec<_> = modules.iter().map(|module| **module).collect();
        Ok(self.device.own(name, recipe.build(&self.device, *self.pipelines.cache.raw, layout, &raw)?))
    }

    fn module(&self, shader: &Shader<'_>, sets: &[SetLayout]) -> Result<Owned<vk::ShaderModule>> {
        let replacement = self.pipelines.sources.lock().replacement(shader)?;
        let shader = Shader { spirv: replacement.as_deref().unwrap_or(shader.spirv), ..*shader };
        shader.interface()?.check_against(shader.file, sets)?;
        let words = shader.words()?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the words are SPIR-V from shaderc.
        Ok(self.device.own(shader.file, unsafe { self.device.raw.create_shader_module(&info, None) }?))
    }
}

impl Pipeline {
    pub(crate) fn raw(&self) -> vk::Pipeline {
        **self.0.raw.lock()
    }

    pub(crate) fn layout(&self) -> vk::PipelineLayout {
        *self.0.layout
    }

    pub(crate) fn set_layout(&self, index: u32) -> &SetLayout {
        &self.0.sets[index as usize]
    }

    pub(crate) fn culling(&self) -> Option<(vk::CullModeFlags, vk::FrontFace)> {
        self.0.recipe.graphics.as_ref().map(|state| state.culling)
    }

    pub(crate) fn bind_point(&self) -> vk::PipelineBindPoint {
        if self.culling().is_some() {
            vk::PipelineBindPoint::GRAPHICS
        } else {
            vk::PipelineBindPoint::COMPUTE
        }
    }
}
