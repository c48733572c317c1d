//! A pipeline's description in owned form, from which it can be built again when a shader changes.

use ash::vk;

use super::{Blend, ComputeDesc, Depth, GraphicsDesc};
use crate::device::Device;
use crate::{Features, Result};

pub(super) struct Recipe {
    stages: Vec<vk::ShaderStageFlags>,
    constants: Vec<u32>,
    pub(super) graphics: Option<FixedState>,
}

pub(super) struct FixedState {
    bindings: Vec<vk::VertexInputBindingDescription>,
    attributes: Vec<vk::VertexInputAttributeDescription>,
    topology: vk::PrimitiveTopology,
    pub(super) culling: (vk::CullModeFlags, vk::FrontFace),
    wireframe: bool,
    colors: Vec<(vk::Format, Blend)>,
    depth: Option<Depth>,
    samples: u32,
    alpha_to_coverage: bool,
}

impl Recipe {
    pub(super) fn compute(desc: &ComputeDesc<'_>) -> Self {
        Self { stages: vec![vk::ShaderStageFlags::COMPUTE], constants: desc.constants.into(), graphics: None }
    }

    pub(super) fn graphics(desc: &GraphicsDesc<'_>, features: &Features) -> Self {
        let mut stages = vec![vk::ShaderStageFlags::VERTEX];
        stages.extend(desc.fragment.map(|_| vk::ShaderStageFlags::FRAGMENT));
        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        for (binding, buffer) in (0..).zip(desc.vertex_buffers) {
            let input_rate =
                if buffer.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
            bindings.push(vk::VertexInputBindingDescription { binding, stride: buffer.stride, input_rate });
            attributes.extend(buffer.attributes.iter().map(|&(location, format, offset)| {
                vk::VertexInputAttributeDescription { location, binding, format, offset }
            }));
        }
        let state = FixedState {
            bindings,
            attributes,
            topology: desc.topology,
            culling: (desc.cull, desc.front_face),
            wireframe: desc.wireframe && features.wireframe,
            colors: desc.colors.into(),
            depth: desc.depth.map(|depth| Depth { clamp: depth.clamp && features.depth_clamp, ..depth }),
            samples: desc.samples,
            alpha_to_coverage: desc.alpha_to_coverage,
        };
        Self { stages, constants: desc.constants.into(), graphics: Some(state) }
    }

    /// Builds the pipeline from one module for each of its stages.
    pub(super) fn build(
        &self,
        device: &Device,
        cache: vk::PipelineCache,
        layout: vk::PipelineLayout,
        modules: &[vk::ShaderModule],
    ) -> Result<vk::Pipeline> {
        let entry =
            |constant_id| vk::SpecializationMapEntry { constant_id, offset: 4 * constant_id, size: 4 };
        let entries: Vec<_> = (0..self.constants.len() as u32).map(entry).collect();
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(&self.constants));
        let stage = |(&stage, &module): (&vk::ShaderStageFlags, &vk::ShaderModule)| {
            let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
            if entries.is_empty() { info } else { info.specialization_info(&constants) }
        };
        let stages: Vec<_> = self.stages.iter().zip(modules).map(stage).collect();
        let built = match &self.graphics {
            Some(state) => state.build(device, cache, layout, &stages),
            None => {
                let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
                // SAFETY: everything that `info` names is alive.
                unsafe { device.raw.create_compute_pipelines(cache, &[info], None) }
            }
        };
        Ok(built.map_err(|(_, error)| error)?[0])
    }
}

impl FixedState {
    fn build(
        &self,
        device: &Device,
        cache: vk::PipelineCache,
        layout: vk::PipelineLayout,
        stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
        use vk::DynamicState as Dynamic;
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&self.bindings)
            .vertex_attribute_descriptions(&self.attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(self.topology);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let bias = self.depth.and_then(|depth| depth.bias);
        let [constant_bias, slope_bias] = bias.unwrap_or_default();
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(if self.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
            .line_width(1.0)
            .depth_clamp_enable(self.depth.is_some_and(|depth| depth.clamp))
            .depth_bias_enable(bias.is_some())
            .depth_bias_constant_factor(constant_bias)
            .depth_bias_slope_factor(slope_bias);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(self.samples))
            .alpha_to_coverage_enable(self.alpha_to_coverage);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth.is_some())
            .depth_write_enable(self.depth.is_some_and(|depth| depth.write))
            .depth_compare_op(self.depth.map_or(vk::CompareOp::ALWAYS, |depth| depth.compare));
        let (formats, blends): (Vec<_>, Vec<_>) =
            self.colors.iter().map(|&(format, blend)| (format, blend_state(blend))).unzip();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = [Dynamic::VIEWPORT, Dynamic::SCISSOR, Dynamic::CULL_MODE, Dynamic::FRONT_FACE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(self.depth.map_or(vk::Format::UNDEFINED, |depth| depth.format));
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut rendering);
        // SAFETY: everything that `info` points at is alive, and optional features are used only where enabled.
        unsafe { device.raw.create_graphics_pipelines(cache, &[info], None) }
    }
}

fn blend_state(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    use vk::BlendFactor as Factor;
    let replace =
        vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
    let (color, alpha, destination) = match blend {
        Blend::Replace => return replace,
        Blend::Keep => return vk::PipelineColorBlendAttachmentState::default(),
        Blend::Alpha => (Factor::SRC_ALPHA, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Premultiplied => (Factor::ONE, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Covering => (Factor::ONE, Factor::ZERO, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Add => (Factor::ONE, Factor::ONE, Factor::ONE),
        Blend::Multiply => (Factor::DST_COLOR, Factor::DST_ALPHA, Factor::ZERO),
    };
    replace
        .blend_enable(true)
        .src_color_blend_factor(color)
        .src_alpha_blend_factor(alpha)
        .dst_color_blend_factor(destination)
        .dst_alpha_blend_factor(destination)
}
