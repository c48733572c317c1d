//! Dear ImGui's draw lists, drawn by `imgui-rs-vulkan-renderer`, with our images as its textures.

mod naming;

use std::sync::{Arc, Mutex};

use ash::vk;
use imgui::{BackendFlags, DrawCmd, DrawCmdParams, DrawData, TextureId};
use imgui_rs_vulkan_renderer::{DynamicRendering, Options, Renderer, RendererError};
use smallvec::SmallVec;

use naming::naming;

use crate::device::Owned;
use crate::{Attachment, Bind, DescriptorSet, Error, FRAMES_IN_FLIGHT, Frame, Gpu, Image, Result};
use crate::{ImageDesc, Sampler, SamplerDesc, SetLayout, Targets, Use};

const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
/// The id that the renderer gives the font atlas.
const FONTS: TextureId = TextureId::new(usize::MAX);

/// Draws a Dear ImGui context's frames.
pub struct UiRenderer {
    renderer: Renderer,
    font_commands: Owned<vk::CommandPool>,
    layout: SetLayout,
    sampler: Sampler,
    textures: Vec<(TextureId, Image, DescriptorSet)>,
    blank: Image,
    last_frame: u64,
    gpu: Gpu,
}

fn convert(error: RendererError) -> Error {
    match error {
        RendererError::Vulkan(result) => result.into(),
        RendererError::GpuAllocator(error) => error.into(),
        other => Error::Invalid(format!("the UI renderer failed: {other}")),
    }
}

impl UiRenderer {
    /// Uploads the fonts of `context`, and builds a pipeline for targets of `format`.
    pub fn new(gpu: &Gpu, context: &mut imgui::Context, format: vk::Format) -> Result<Self> {
        let device = &gpu.device;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the device was created with this queue family.
        let font_commands =
            device.own("Font upload", unsafe { device.raw.create_command_pool(&info, None) }?);
        context.io_mut().backend_flags |= BackendFlags::RENDERER_HAS_VTX_OFFSET;
        // It allocates images as if they were linear, so it must not share blocks with our buffers.
        let allocator = Arc::new(Mutex::new(device.small_allocator()?));
        let renderer = naming(device, || {
            Renderer::with_gpu_allocator(
                allocator,
                naming::intercepted(device),
                *device.queue.lock(),
                *font_commands,
                DynamicRendering { color_attachment_format: format, depth_attachment_format: None },
                context,
                Some(Options { in_flight_frames: FRAMES_IN_FLIGHT, ..Options::default() }),
            )
        });
        let renderer = renderer.map_err(convert)?;
        let blank = gpu.image("UI blank", &ImageDesc::texture(vk::Format::R8G8B8A8_UNORM, [1, 1]))?;
        let mut frame = gpu.begin_frame()?;
        frame.clear_image(&blank, BLACK);
        frame.submit()?;
        // Identical to the renderer's own layout, which makes our sets compatible with its pipeline.
        let bindings = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER];
        Ok(Self {
            renderer,
            font_commands,
            layout: gpu.set_layout_for(
                "UI texture",
                bindings.map(Some).into(),
                vk::ShaderStageFlags::FRAGMENT,
            )?,
            sampler: gpu.sampler("UI texture", &SamplerDesc::LINEAR)?,
            textures: Vec::new(),
            blank,
            last_frame: 0,
            gpu: gpu.clone(),
        })
    }

    /// Uploads the fonts again after they changed. It waits for the device, so call it between frames.
    pub fn reload_fonts(&mut self, context: &mut imgui::Context) -> Result<()> {
        self.gpu.wait_idle()?;
        let queue = self.gpu.device.queue.lock();
        naming(&self.gpu.device, || self.renderer.update_fonts_texture(*queue, *self.font_commands, context))
            .map_err(convert)
    }

    /// Makes `id` show `image`, whose view should be UNORM. Setting the same image again costs nothing.
    pub fn set_texture(&mut self, id: TextureId, image: &Image) -> Result<()> {
        if self.textures.iter().any(|texture| texture.0 == id && texture.1 == *image) {
            return Ok(());
        }
        let set =
            self.gpu.descriptor_set("UI texture", &self.layout, &[Bind::Texture(image, &self.sampler)])?;
        self.retain_textures(|other| other != id);
        self.renderer.textures().replace(id, set.raw());
        self.textures.push((id, image.clone(), set));
        Ok(())
    }

    /// Lets go of the images whose ids `keep` refuses.
    pub fn retain_textures(&mut self, keep: impl Fn(TextureId) -> bool) {
        for (id, ..) in self.textures.extract_if(.., |texture| !keep(texture.0)) {
            self.renderer.textures().remove(id);
        }
    }

    /// Clears `target` and draws `data` to it, once a frame at most. A texture that is not set shows black.
    pub fn draw(&mut self, frame: &mut Frame, target: &Image, data: &DrawData) -> Result<()> {
        // The renderer has one vertex buffer for each frame in flight.
        if std::mem::replace(&mut self.last_frame, frame.number()) == frame.number() {
            return Err(Error::Invalid("the UI was drawn twice in one frame".into()));
        }
        // An empty frame has no list of lists to look at.
        let lists = (data.total_vtx_count > 0).then(|| data.draw_lists()).into_iter().flatten();
        let mut draws = 0;
        for command in lists.flat_map(imgui::DrawList::commands) {
            let DrawCmd::Elements { cmd_params: DrawCmdParams { texture_id, .. }, .. } = command else {
                continue;
            };
            if texture_id != FONTS && self.renderer.textures().get(texture_id).is_none() {
                self.set_texture(texture_id, &self.blank.clone())?;
            }
            draws += 1;
        }
        let uses: SmallVec<[_; 16]> = self.textures.iter().map(|texture| Use::Sample(&texture.1)).collect();
        let mut pass =
            frame.render_pass("UI", &Targets::color(&[Attachment::clear(target, BLACK)]), &uses)?;
        pass.add_draws(draws);
        naming(&self.gpu.device, || self.renderer.cmd_draw(pass.raw().1, data)).map_err(convert)
    }
}

impl Drop for UiRenderer {
    fn drop(&mut self) {
        // The renderer destroys its objects at once.
        _ = self.gpu.device.wait_idle();
    }
}
