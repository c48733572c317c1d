//! The compute pipelines of the hardware tier's culling.

use longshot_gpu::vk::DescriptorType as Type;
use longshot_gpu::{ComputeDesc, Gpu, Pipeline, Result, SetLayout, Shader};

use crate::pipelines::Layouts;
use crate::shaders::*;

/// The buffers of `shaders/cull/work.glsl`.
pub(super) const WORK_BUFFERS: usize = 12;

pub(crate) struct Kernels {
    pub(super) entries: Pipeline,
    /// Over pages, and over tasks.
    pub(super) sum: [Pipeline; 2],
    pub(super) write_entries: Pipeline,
    pub(super) clusters: Pipeline,
    pub(super) write_clusters: Pipeline,
    pub(super) halve: Pipeline,
    pub(super) halve_samples: Pipeline,
}

impl Kernels {
    pub(crate) fn new(gpu: &Gpu, layouts: &Layouts) -> Result<Self> {
        let work = gpu.set_layout(
            "Culling",
            &[&[Type::STORAGE_BUFFER; WORK_BUFFERS][..], &[Type::SAMPLED_IMAGE]].concat(),
        )?;
        let halving = gpu.set_layout("Depth pyramid", &[Type::SAMPLED_IMAGE, Type::STORAGE_IMAGE])?;
        let build = |shader: Shader<'static>, sets: &[&SetLayout], constant| {
            gpu.compute_pipeline(shader.file, &ComputeDesc { shader, sets, constants: &[constant] })
        };
        let culling = &[&work, &layouts.tables];
        Ok(Self {
            entries: build(CULL_ENTRIES, culling, 0)?,
            sum: [build(CULL_SUM, culling, 0)?, build(CULL_SUM, culling, 1)?],
            write_entries: build(CULL_WRITE_ENTRIES, culling, 0)?,
            clusters: build(CULL_CLUSTERS, culling, 0)?,
            write_clusters: build(CULL_WRITE_CLUSTERS, culling, 0)?,
            halve: build(CULL_HALVE, &[&halving], 0)?,
            halve_samples: build(CULL_HALVE_SAMPLES, &[&halving], 0)?,
        })
    }
}
