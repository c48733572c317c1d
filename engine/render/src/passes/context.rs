//! What every pass is given, and the ways to run a shader over a whole image.

use bytemuck::Pod;
use glam::{UVec2, Vec2};
use longshot_gpu::vk::DescriptorType as Type;
use longshot_gpu::{Attachment, Bind, Blend, Frame, Gpu, Image, ImageDesc, Result};
use longshot_gpu::{ComputeDesc, Pipeline, Sampler, SamplerDesc, Shader, Targets, Use, vk};
use smallvec::SmallVec;

use super::Plan;
use crate::Plate;
use crate::camera::Camera;
use crate::draws::{DrawList, Purpose, Sight, Tools};
use crate::pipelines::{DEPTH_FORMAT, Inputs, Key, Layouts, Screen};
use crate::shaders::FULLSCREEN;
use crate::uniforms::Uniforms;

/// Samplers, and a one-texel shadow map for bindings that a specialised shader never reads.
pub(crate) struct Fixtures {
    pub linear: Sampler,
    pub nearest: Sampler,
    /// Wraps round an equirectangular picture.
    pub panorama: Sampler,
    pub shadow: Sampler,
    pub no_shadow: Image,
}

impl Fixtures {
    pub(crate) fn new(frame: &mut Frame) -> Result<Self> {
        let gpu = frame.gpu().clone();
        let no_shadow = gpu.image("No shadow", &ImageDesc::target(DEPTH_FORMAT, [1, 1]))?;
        frame.clear_image(&no_shadow, [0.0; 4]);
        let flat = SamplerDesc { mip: None, ..SamplerDesc::LINEAR };
        let wrap = [vk::SamplerAddressMode::REPEAT, vk::SamplerAddressMode::CLAMP_TO_EDGE];
        Ok(Self {
            linear: gpu.sampler("Linear", &SamplerDesc::LINEAR)?,
            nearest: gpu.sampler("Nearest", &SamplerDesc::NEAREST)?,
            panorama: gpu.sampler("Panorama", &SamplerDesc { wrap, ..flat })?,
            shadow: gpu
                .sampler("Shadow", &SamplerDesc { compare: Some(vk::CompareOp::GREATER_OR_EQUAL), ..flat })?,
            no_shadow,
        })
    }
}

pub(crate) struct Context<'a> {
    pub gpu: &'a Gpu,
    pub frame: &'a mut Frame,
    pub tools: Tools<'a>,
    pub fixtures: &'a Fixtures,
    pub plan: &'a Plan,
    pub plates: &'a mut [Box<dyn Plate>],
}

/// A pass that runs one fragment shader over all of an image.
pub(super) struct Filter<'a> {
    pub name: &'static str,
    pub shader: &'static Shader<'static>,
    pub constants: [u32; 4],
    /// Bound first, if the shader reads them.
    pub uniforms: Option<&'a Uniforms>,
    pub inputs: &'a [&'a Image],
    /// For the inputs. Without it, depth is read unfiltered and all else linearly.
    pub sampler: Option<&'a Sampler>,
    pub blend: Blend,
}

impl<'a> Filter<'a> {
    pub(super) fn new(name: &'static str, shader: &'static Shader<'static>, inputs: &'a [&'a Image]) -> Self {
        Self { name, shader, constants: [0; 4], uniforms: None, inputs, sampler: None, blend: Blend::Replace }
    }
}

/// A compute shader that runs once for each texel of what it writes, in groups of 8 by 8. Its bindings are those
/// images, then those that it reads.
pub(super) struct Kernel<'a> {
    pub name: &'static str,
    pub shader: &'static Shader<'static>,
    pub writes: &'a [&'a Image],
    pub reads: &'a [&'a Image],
}

/// An image of full floats for kernels.
pub(super) fn storage(size: UVec2) -> ImageDesc {
    let plain = ImageDesc::texture(vk::Format::R32G32B32A32_SFLOAT, size.into());
    ImageDesc { usage: plain.usage | vk::ImageUsageFlags::STORAGE, ..plain }
}

impl Context<'_> {
    fn kernel(
        &mut self,
        shader: &'static Shader<'static>,
        writes: usize,
        reads: usize,
    ) -> Result<Option<Pipeline>> {
        let build = move |gpu: &Gpu, _: &Layouts| {
            let bindings =
                [vec![Type::STORAGE_IMAGE; writes], vec![Type::COMBINED_IMAGE_SAMPLER; reads]].concat();
            let sets = [&gpu.set_layout(shader.file, &bindings)?];
            gpu.compute_pipeline(shader.file, &ComputeDesc { shader: *shader, sets: &sets, constants: &[] })
        };
        Ok(self.tools.pipelines.get(Key::Kernel(shader.file), build)?.cloned())
    }

    /// Whether the kernel that writes and reads so many images is built.
    pub(super) fn has_kernel(
        &mut self,
        shader: &'static Shader<'static>,
        writes: usize,
        reads: usize,
    ) -> Result<bool> {
        Ok(self.kernel(shader, writes, reads)?.is_some())
    }

    pub(super) fn compute<T: Pod>(&mut self, kernel: &Kernel<'_>, constants: &T) -> Result<()> {
        let &Kernel { name, shader, writes, reads } = kernel;
        let Some(pipeline) = self.kernel(shader, writes.len(), reads.len())? else { return Ok(()) };
        let written = writes.iter().map(|&image| (Use::WriteImage(image), Bind::Image(image)));
        let read =
            reads.iter().map(|&image| (Use::Sample(image), Bind::Texture(image, &self.fixtures.nearest)));
        let (uses, binds): (SmallVec<[_; 16]>, SmallVec<[_; 16]>) = written.chain(read).unzip();
        let mut pass = self.frame.compute_pass(name, &uses)?;
        pass.pipeline(&pipeline);
        pass.bind(0, &binds)?;
        pass.push(constants);
        let [across, down] = writes[0].size().map(|side| side.div_ceil(8));
        pass.dispatch([across, down, 1]);
        Ok(())
    }

    /// Fills `draws` with what `camera` sees, and starts that view's uniforms.
    pub(super) fn look_through(&mut self, camera: &Camera, draws: &mut DrawList) -> Result<Uniforms> {
        let (scene, plan) = (self.tools.scene, self.plan);
        let purpose = Purpose::Picture { samples: plan.multisampling };
        draws.fill(self.frame, &mut self.tools, &Sight { camera, cull: plan.cull_view(camera), purpose })?;

        let view = &camera.view;
        let [mut near, mut far] = draws.depth_range().unwrap_or([f64::MAX, 0.0]);
        if let Some(ground) = scene.look.ground {
            // The ground matters for as far as something could cast a shadow on it.
            let height = (view.position.y - ground.height).abs();
            let scene_reach =
                scene.bounds().non_empty().map(|b| b.centre().distance(view.position) + b.radius() * 3.0);
            (near, far) = (near.min(height * 0.5), far.max(scene_reach.unwrap_or(0.0)).max(height * 16.0));
        }
        if let Some(casters) = draws.has_clear.then(|| scene.bounds().non_empty()).flatten() {
            // Clear things tell only how near they come, and matter as far as the ground does.
            far = far.max(casters.centre().distance(view.position) + casters.radius() * 3.0);
        }
        let near = near.min(far).max(view.near());
        let mut uniforms = Uniforms::new(camera, &scene.look, self.plan.sample);
        uniforms.time = scene.time as f32;
        uniforms.depth_range = Vec2::new(near as f32, far.max(near + near.abs() * 1e-3) as f32);
        Ok(uniforms)
    }

    /// Whether the picture is given up for want of a pipeline. Filters then draw nothing, so keep nothing of theirs.
    pub(crate) fn holds(&self) -> bool {
        self.tools.pipelines.store.holds()
    }

    pub(super) fn filter<T: Pod>(
        &mut self,
        filter: &Filter<'_>,
        output: &Image,
        constants: &T,
    ) -> Result<()> {
        let mut binds = SmallVec::<[Bind<'_>; 4]>::new();
        if let Some(uniforms) = filter.uniforms {
            binds.push(Bind::Buffer(self.frame.transient(std::slice::from_ref(uniforms))?));
        }
        binds.extend(filter.inputs.iter().map(|image| {
            let usual =
                if image.format() == DEPTH_FORMAT { &self.fixtures.nearest } else { &self.fixtures.linear };
            Bind::Texture(image, filter.sampler.unwrap_or(usual))
        }));
        let uses: SmallVec<[_; 4]> = filter.inputs.iter().map(|image| Use::Sample(image)).collect();
        let pipeline = self.tools.pipelines.screen(&Screen {
            vertex: &FULLSCREEN,
            shader: filter.shader,
            inputs: Inputs::Textures(filter.uniforms.is_some(), filter.inputs.len()),
            constants: filter.constants,
            color: Some((output.format(), filter.blend)),
            depth: None,
            samples: 1,
        })?;
        let Some(pipeline) = pipeline.cloned().filter(|_| !self.holds()) else { return Ok(()) };
        let attachment = if filter.blend == Blend::Replace {
            Attachment::overwrite(output)
        } else {
            Attachment::load(output)
        };
        let mut pass = self.frame.render_pass(filter.name, &Targets::color(&[attachment]), &uses)?;
        pass.pipeline(&pipeline);
        if !binds.is_empty() {
            pass.bind(0, &binds)?;
        }
        if size_of::<T>() > 0 {
            pass.push(constants);
        }
        pass.draw(0..3, 0..1);
        Ok(())
    }
}
