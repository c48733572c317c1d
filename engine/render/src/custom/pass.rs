//! What a custom pass draws with.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, UVec2, UVec3};
use longshot_gpu::vk::{self, DescriptorType as Kind};
use longshot_gpu::{Attachment, Bind, Binding, Buffer, BufferSlice, Error, Frame, Image, ImageDesc};
use longshot_gpu::{PUSH_CONSTANT_BYTES, Result, Targets, Use};
use longshot_scene::View;
use rustc_hash::FxHashMap;

use super::programs::{Program, Programs};
use super::{Entry, Inputs, Run, ShaderSource};
use crate::passes::{Fixtures, Plan};
use crate::target::Images;

/// What one entity's pass keeps for one view, by the names that its shaders use.
#[derive(Default)]
pub(super) struct Resources {
    pub(super) images: FxHashMap<&'static str, Image>,
    buffers: FxHashMap<&'static str, Buffer>,
}

impl Resources {
    pub(super) fn is_empty(&self) -> bool {
        self.images.is_empty() && self.buffers.is_empty()
    }
}

/// What a run of a pass is given and cannot change.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub entry: &'a Entry,
    pub inputs: &'a Inputs<'a>,
    pub run: &'a Run<'a>,
    pub time: f64,
    pub plan: &'a Plan,
    pub fixtures: &'a Fixtures,
}

/// Mirrors `Pass` in `shaders/include/pass.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PassUniforms {
    placement: [f32; 16],
    size: [f32; 2],
    time: f32,
    padding: f32,
}

/// One run of a custom pass. Its steps happen in the order called, with the barriers between them.
///
/// A shader's resources are bound by their names: those of `<longshot/pass.glsl>`, and the pass's own
/// [images](Self::image) and [buffers](Self::buffer).
pub struct CustomPass<'a> {
    frame: &'a mut Frame,
    setting: Setting<'a>,
    programs: &'a mut Programs,
    resources: &'a mut Resources,
    view_images: &'a mut Images,
    constants: [u32; PUSH_CONSTANT_BYTES / 4],
    pub(super) wants_redraw: bool,
    /// A step has had no pipeline yet, so it and those after it do nothing.
    pub(super) is_unbuilt: bool,
}

impl<'a> CustomPass<'a> {
    pub(super) fn new(
        frame: &'a mut Frame,
        setting: Setting<'a>,
        programs: &'a mut Programs,
        resources: &'a mut Resources,
        view_images: &'a mut Images,
    ) -> Self {
        Self {
            frame,
            setting,
            programs,
            resources,
            view_images,
            constants: Zeroable::zeroed(),
            wants_redraw: false,
            is_unbuilt: false,
        }
    }

    /// The picture's, in pixels.
    pub fn size(&self) -> UVec2 {
        self.setting.plan.camera.uncropped().size
    }

    /// Seconds: the timeline's, or in Play those since it began.
    pub fn time(&self) -> f64 {
        self.setting.time
    }

    /// What the picture is seen from.
    pub fn view(&self) -> &View {
        &self.setting.plan.central_camera.view
    }

    /// The frame being recorded, for uploads and whatever else the steps do not cover.
    pub fn frame(&mut self) -> &mut Frame {
        self.frame
    }

    /// Says that the picture is out of date already, so that a viewport draws it again.
    pub fn request_redraw(&mut self) {
        self.wants_redraw = true;
    }

    /// The pass's image of this name: a `sampler2D` or an `image2D` to its shaders. It starts as zeroes, and
    /// keeps its contents while the view and these arguments stay the same.
    pub fn image(&mut self, name: &'static str, format: vk::Format, size: UVec2) -> Result<Image> {
        let mut desc = ImageDesc::target(format, size.max(UVec2::ONE).into());
        if self.frame.gpu().supports(format, vk::FormatFeatureFlags::STORAGE_IMAGE) {
            desc.usage |= vk::ImageUsageFlags::STORAGE;
        }
        if let Some(image) = self.resources.images.get(name).filter(|image| *image.desc() == desc) {
            return Ok(image.clone());
        }
        let image = self.frame.gpu().image(name, &desc)?;
        self.frame.clear_image(&image, [0.0; 4]);
        self.resources.images.insert(name, image.clone());
        Ok(image)
    }

    /// As [`image`](Self::image), for a storage buffer. A fragment shader must declare it `readonly`.
    pub fn buffer(&mut self, name: &'static str, bytes: u64) -> Result<Buffer> {
        let bytes = bytes.max(1).next_multiple_of(4);
        if let Some(buffer) = self.resources.buffers.get(name).filter(|buffer| buffer.size() == bytes) {
            return Ok(buffer.clone());
        }
        let buffer = self.frame.gpu().buffer(name, bytes, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        self.frame.fill_buffer(&buffer, 0);
        self.resources.buffers.insert(name, buffer.clone());
        Ok(buffer)
    }

    /// Exchanges the images of two names, so that the next step reads what the last one wrote.
    pub fn swap(&mut self, first: &'static str, second: &'static str) {
        let images = &mut self.resources.images;
        let swapped = [(first, images.remove(second)), (second, images.remove(first))];
        images.extend(swapped.into_iter().filter_map(|(name, image)| Some((name, image?))));
    }

    /// Sets the push constants of the steps that follow.
    pub fn push<T: Pod>(&mut self, constants: &T) {
        const { assert!(size_of::<T>() <= PUSH_CONSTANT_BYTES) };
        bytemuck::bytes_of_mut(&mut self.constants)[..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(constants));
    }

    /// Replaces each pixel of the radiance, or at [`Point::Picture`](super::Point) of the picture, by what a
    /// fragment shader returns. The shader reads them as they were.
    pub fn filter(&mut self, shader: ShaderSource) -> Result<()> {
        let Inputs { radiance, picture, .. } = *self.setting.inputs;
        let output = picture.unwrap_or(radiance);
        let name = if picture.is_some() { "Picture before a filter" } else { "Light before a filter" };
        let before = self.view_images.get(self.frame.gpu(), name, output.desc())?;
        self.frame.blit(output, &before, vk::Filter::NEAREST)?;
        let inputs = match picture {
            Some(_) => Inputs { picture: Some(&before), ..*self.setting.inputs },
            None => Inputs { radiance: &before, ..*self.setting.inputs },
        };
        self.draw_from(&inputs, shader, output)
    }

    /// Runs a fragment shader over all of one of the pass's images, which it must not also read.
    pub fn draw(&mut self, shader: ShaderSource, output: &Image) -> Result<()> {
        self.draw_from(self.setting.inputs, shader, output)
    }

    /// Runs a compute shader in enough work groups to cover `threads`.
    pub fn compute(&mut self, shader: ShaderSource, threads: UVec3) -> Result<()> {
        let Self { frame, setting, programs, resources, constants, .. } = self;
        let program = programs.get(frame.gpu(), setting, shader, None)?;
        self.is_unbuilt |= program.is_none();
        let Some(program) = program.filter(|_| !self.is_unbuilt) else { return Ok(()) };
        let group = UVec3::from(program.interface.group_size.unwrap_or([1; 3]));
        let groups = [0, 1, 2].map(|axis| threads[axis].div_ceil(group[axis].max(1)));
        if UVec3::from(groups).cmpgt(frame.gpu().limits().max_compute_work_group_count.into()).any() {
            return Err(Error::Unsupported(format!(
                "{}: {groups:?} work groups are too many",
                shader.file()
            )));
        }
        let bound = Bound::new(frame, setting, setting.inputs, resources, shader, &program)?;
        let mut pass = frame.compute_pass(setting.entry.name, &bound.uses)?;
        pass.pipeline(&program.pipeline);
        bound.bind(&mut pass, constants)?;
        pass.dispatch(groups);
        Ok(())
    }

    fn draw_from(&mut self, inputs: &Inputs<'_>, shader: ShaderSource, output: &Image) -> Result<()> {
        let Self { frame, setting, programs, resources, constants, .. } = self;
        let program = programs.get(frame.gpu(), setting, shader, Some(output.format()))?;
        self.is_unbuilt |= program.is_none();
        let Some(program) = program.filter(|_| !self.is_unbuilt) else { return Ok(()) };
        let bound = Bound::new(frame, setting, inputs, resources, shader, &program)?;
        let targets = [Attachment::load(output)];
        let mut pass = frame.render_pass(setting.entry.name, &Targets::color(&targets), &bound.uses)?;
        pass.pipeline(&program.pipeline);
        bound.bind(&mut pass, constants)?;
        pass.draw(0..3, 0..1);
        Ok(())
    }
}

/// The resources that one shader names.
struct Bound<'r> {
    binds: Vec<Bind<'r>>,
    uses: Vec<Use<'r>>,
}

impl<'r> Bound<'r> {
    fn new(
        frame: &mut Frame,
        setting: &Setting<'r>,
        inputs: &Inputs<'r>,
        resources: &'r Resources,
        shader: ShaderSource,
        program: &Program,
    ) -> Result<Self> {
        let mut bound = Self { binds: vec![Bind::Unused; program.binding_count], uses: Vec::new() };
        for Binding { name, binding, kind, format, .. } in &program.interface.bindings {
            let (image, buffer) = (resources.images.get(&**name), resources.buffers.get(&**name));
            let found = match *kind {
                Kind::UNIFORM_BUFFER => {
                    uniform_block(frame, setting, name).transpose()?.map(|block| (Bind::Buffer(block), None))
                }
                Kind::COMBINED_IMAGE_SAMPLER => inputs.named(name).or(image).map(|image| {
                    let blends = frame
                        .gpu()
                        .supports(image.format(), vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR);
                    let Fixtures { linear, nearest, .. } = setting.fixtures;
                    let sampler = if blends && name != "depth" { linear } else { nearest };
                    (Bind::Texture(image, sampler), Some(Use::Sample(image)))
                }),
                Kind::STORAGE_IMAGE => image.map(|image| (Bind::Image(image), Some(Use::WriteImage(image)))),
                Kind::STORAGE_BUFFER => {
                    buffer.map(|buffer| (Bind::Buffer(buffer.all()), Some(Use::Write(buffer))))
                }
                _ => None,
            };
            let fault = |cause: String| Error::Shader(format!("{}: {cause}", shader.file()));
            let (bind, usage) = found.ok_or_else(|| {
                let mut own: Vec<_> = resources.images.keys().chain(resources.buffers.keys()).collect();
                own.sort();
                fault(format!("the pass has no {kind:?} named `{name}`; its images and buffers are {own:?}"))
            })?;
            if let Some((declared, actual)) = format.zip(image.map(Image::format)).filter(|(a, b)| a != b) {
                return Err(fault(format!(
                    "`{name}` is declared as {declared:?}, and the image is {actual:?}"
                )));
            }
            bound.binds[*binding as usize] = bind;
            bound.uses.extend(usage);
        }
        Ok(bound)
    }

    fn bind<K>(&self, pass: &mut longshot_gpu::Pass<'_, K>, constants: &impl Pod) -> Result<()> {
        pass.push(constants);
        if self.binds.is_empty() { Ok(()) } else { pass.bind(0, &self.binds) }
    }
}

impl<'r> Inputs<'r> {
    fn named(&self, name: &str) -> Option<&'r Image> {
        match name {
            "radiance" => Some(self.radiance),
            "picture" => self.picture,
            "depth" => Some(self.depth),
            _ => None,
        }
    }
}

fn uniform_block(
    frame: &mut Frame,
    setting: &Setting<'_>,
    name: &str,
) -> Option<Result<BufferSlice<'static>>> {
    let camera =
        if setting.inputs.picture.is_some() { &setting.plan.central_camera } else { &setting.plan.camera };
    Some(match name {
        "frame" => frame.transient(&[setting.inputs.uniforms.uncropped(camera)]),
        "params" => frame.transient(setting.run.parameters),
        "pass" => {
            let place = setting.run.transform;
            let relative = DAffine3 { translation: place.translation - camera.view.position, ..*place };
            frame.transient(&[PassUniforms {
                placement: DMat4::from(relative).as_mat4().to_cols_array(),
                size: camera.whole.as_vec2().into(),
                time: setting.time as f32,
                padding: 0.0,
            }])
        }
        _ => return None,
    })
}
