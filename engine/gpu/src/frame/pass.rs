//! Render and compute passes. A pass ends when it is dropped.

use std::{marker::PhantomData, ops::Range};

use ash::vk;
use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

use super::barrier::{self, Use};
use super::{Frame, FrameSet};
use crate::pipeline::push_stages;
use crate::{Bind, BufferSlice, DescriptorSet, Error, Image, PUSH_CONSTANT_BYTES, Pipeline, Result};

/// An image that a render pass draws to: one level of it. Its contents are kept unless [`discard`](Self::discard)ed.
#[derive(Clone, Copy)]
pub struct Attachment<'a> {
    image: &'a Image,
    load: vk::AttachmentLoadOp,
    store: vk::AttachmentStoreOp,
    clear: vk::ClearValue,
    resolve: Option<&'a Image>,
    read_only: bool,
}

impl<'a> Attachment<'a> {
    /// Draws over what the image holds.
    pub fn load(image: &'a Image) -> Self {
        let (load, store) = (vk::AttachmentLoadOp::LOAD, vk::AttachmentStoreOp::STORE);
        Self { image, load, store, clear: vk::ClearValue::default(), resolve: None, read_only: false }
    }

    /// For a pass that writes every pixel.
    pub fn overwrite(image: &'a Image) -> Self {
        Self { load: vk::AttachmentLoadOp::DONT_CARE, ..Self::load(image) }
    }

    /// Starts from a colour. All zeroes also clear an integer image.
    pub fn clear(image: &'a Image, color: [f32; 4]) -> Self {
        let clear = vk::ClearValue { color: vk::ClearColorValue { float32: color } };
        Self { load: vk::AttachmentLoadOp::CLEAR, clear, ..Self::load(image) }
    }

    /// Starts from a depth.
    pub fn clear_depth(image: &'a Image, depth: f32) -> Self {
        let clear = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } };
        Self { load: vk::AttachmentLoadOp::CLEAR, clear, ..Self::load(image) }
    }

    /// Depth that is tested and not written, so that the pass may also sample it.
    pub fn read_only(depth: &'a Image) -> Self {
        Self { read_only: true, store: vk::AttachmentStoreOp::NONE, ..Self::load(depth) }
    }

    /// Resolves the samples into `target` at the end: colour by averaging, depth by taking the first.
    #[must_use]
    pub fn resolve(self, target: &'a Image) -> Self {
        Self { resolve: Some(target), ..self }
    }

    /// Nothing reads this image after the pass.
    #[must_use]
    pub fn discard(self) -> Self {
        Self { store: vk::AttachmentStoreOp::DONT_CARE, ..self }
    }

    fn prepare(&self, frame: &mut Frame) -> vk::RenderingAttachmentInfo<'static> {
        let need = barrier::attachment(self.image, self.read_only);
        frame.slot().barriers.image(self.image, self.image.range(), need);
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(self.image.raw_view())
            .image_layout(need.layout)
            .load_op(self.load)
            .store_op(self.store)
            .clear_value(self.clear);
        let Some(target) = self.resolve else { return info };
        let need = barrier::resolve_target(target);
        frame.slot().barriers.image(target, target.range(), need);
        let mode =
            if target.is_depth() { vk::ResolveModeFlags::SAMPLE_ZERO } else { vk::ResolveModeFlags::AVERAGE };
        info.resolve_mode(mode).resolve_image_view(target.raw_view()).resolve_image_layout(need.layout)
    }
}

/// The attachments of a render pass, all of one size.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    /// Colour outputs 0, 1, and so on.
    pub colors: &'a [Attachment<'a>],
    /// The depth buffer.
    pub depth: Option<Attachment<'a>>,
}

impl<'a> Targets<'a> {
    /// Colour without depth.
    pub fn color(colors: &'a [Attachment<'a>]) -> Self {
        Self { colors, depth: None }
    }

    /// Depth without colour.
    pub fn depth(depth: Attachment<'a>) -> Self {
        Self { colors: &[], depth: Some(depth) }
    }
}

/// One indexed draw, as an indirect buffer holds it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawIndexed {
    /// Indices an instance.
    pub index_count: u32,
    /// Instances.
    pub instance_count: u32,
    /// Where in the index buffer it starts.
    pub first_index: u32,
    /// Added to each index.
    pub vertex_offset: i32,
    /// The first `gl_InstanceIndex`.
    pub first_instance: u32,
}

const DRAW_STRIDE: u64 = size_of::<DrawIndexed>() as u64;

/// Marks a [`RenderPass`].
pub enum Graphics {}
/// Marks a [`ComputePass`].
pub enum Compute {}

/// A pass that draws.
pub type RenderPass<'f> = Pass<'f, Graphics>;
/// A pass that dispatches.
pub type ComputePass<'f> = Pass<'f, Compute>;

/// A labelled, timed run of commands. Bind a pipeline first: sets and push constants go through its layout.
pub struct Pass<'f, Kind> {
    frame: &'f mut Frame,
    point: vk::PipelineBindPoint,
    pipeline: Option<Pipeline>,
    draws: u32,
    kind: PhantomData<Kind>,
}

impl Frame {
    /// Starts drawing to `targets`, with viewport and scissor covering them. `uses` lists whatever else the
    /// pass reads that an earlier pass wrote, and whatever else it writes. Uploaded data needs no mention.
    pub fn render_pass(
        &mut self,
        name: &'static str,
        targets: &Targets<'_>,
        uses: &[Use<'_>],
    ) -> Result<RenderPass<'_>> {
        let mut sizes = targets.colors.iter().chain(&targets.depth).map(|attachment| attachment.image.size());
        let Some(size) = sizes.next().filter(|&first| sizes.all(|size| size == first)) else {
            return Err(Error::Invalid(format!("pass \"{name}\" needs targets, all of one size")));
        };
        self.open_pass(name, uses)?;
        let colors: SmallVec<[_; 4]> = targets.colors.iter().map(|color| color.prepare(self)).collect();
        let depth = targets.depth.map(|depth| depth.prepare(self));
        self.flush_barriers();
        let mut info = vk::RenderingInfo::default()
            .render_area(rect([0, 0], size))
            .layer_count(1)
            .color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        // SAFETY: the commands are recording outside any pass, and the attachments are in the layouts named.
        unsafe { self.device().rendering.cmd_begin_rendering(self.commands, &info) };
        let mut pass = Pass::new(self, vk::PipelineBindPoint::GRAPHICS);
        pass.viewport([0, 0], size);
        Ok(pass)
    }

    /// Starts dispatching. Dispatches within one pass are not ordered: one that reads another's results
    /// comes after [`then`](Pass::then).
    pub fn compute_pass(&mut self, name: &'static str, uses: &[Use<'_>]) -> Result<ComputePass<'_>> {
        self.open_pass(name, uses)?;
        self.flush_barriers();
        Ok(Pass::new(self, vk::PipelineBindPoint::COMPUTE))
    }
}

fn rect(offset: [u32; 2], size: [u32; 2]) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: offset[0] as i32, y: offset[1] as i32 },
        extent: vk::Extent2D { width: size[0], height: size[1] },
    }
}

impl<'f, Kind> Pass<'f, Kind> {
    fn new(frame: &'f mut Frame, point: vk::PipelineBindPoint) -> Self {
        Self { frame, point, pipeline: None, draws: 0, kind: PhantomData }
    }

    pub(crate) fn raw(&self) -> (&ash::Device, vk::CommandBuffer) {
        (&self.frame.device().raw, self.frame.commands)
    }

    fn bound(&self) -> &Pipeline {
        self.pipeline.as_ref().expect("a pass binds a pipeline first")
    }

    fn handle(&self, slice: &BufferSlice<'_>) -> vk::Buffer {
        slice.handle(Some(self.frame.number()))
    }

    /// Counts draws or dispatches, and insists on a pipeline for them.
    fn count(&mut self, draws: u32) {
        self.bound();
        self.add_draws(draws);
    }

    pub(crate) fn add_draws(&mut self, draws: u32) {
        self.draws += draws;
    }

    /// Binds a pipeline. Sets stay bound as far as its layouts are those of the one before.
    pub fn pipeline(&mut self, pipeline: &Pipeline) {
        assert_eq!(pipeline.bind_point(), self.point, "the pipeline is for the other kind of pass");
        let (device, commands) = self.raw();
        // SAFETY: the pipeline is alive, and of this pass's kind.
        unsafe { device.cmd_bind_pipeline(commands, self.point, pipeline.raw()) };
        if let Some((cull, front_face)) = pipeline.culling() {
            self.set_culling(cull, front_face);
        }
        self.pipeline = Some(pipeline.clone());
    }

    fn set_culling(&self, cull: vk::CullModeFlags, front_face: vk::FrontFace) {
        let state = &self.frame.device().dynamic_state;
        // SAFETY: the commands are recording, and extended dynamic state is enabled.
        unsafe {
            state.cmd_set_cull_mode(self.frame.commands, cull);
            state.cmd_set_front_face(self.frame.commands, front_face);
        }
    }

    /// Makes a set for this frame from the pipeline's layout number `index`, and binds it.
    pub fn bind(&mut self, index: u32, binds: &[Bind<'_>]) -> Result<()> {
        let layout = self.bound().set_layout(index).clone();
        let set = self.frame.set(&layout, binds)?;
        self.bind_frame_set(index, set);
        Ok(())
    }

    /// Binds a set from [`Frame::set`].
    pub fn bind_frame_set(&mut self, index: u32, set: FrameSet) {
        assert_eq!(set.frame, self.frame.number(), "a frame's set was used in another frame");
        self.bind_raw(index, set.raw);
    }

    /// Binds a lasting set.
    pub fn bind_set(&mut self, index: u32, set: &DescriptorSet) {
        self.bind_raw(index, set.raw());
    }

    fn bind_raw(&self, index: u32, set: vk::DescriptorSet) {
        let (device, commands) = self.raw();
        // SAFETY: the set and the layout outlive this frame.
        unsafe {
            device.cmd_bind_descriptor_sets(commands, self.point, self.bound().layout(), index, &[set], &[])
        };
    }

    /// Sets the push constants, from their first byte.
    pub fn push<T: Pod>(&mut self, constants: &T) {
        const { assert!(size_of::<T>() <= PUSH_CONSTANT_BYTES && size_of::<T>().is_multiple_of(4)) };
        let (device, commands) = self.raw();
        // SAFETY: every layout has a range of `PUSH_CONSTANT_BYTES` for these stages.
        unsafe {
            device.cmd_push_constants(
                commands,
                self.bound().layout(),
                push_stages(self.point == vk::PipelineBindPoint::GRAPHICS),
                0,
                bytemuck::bytes_of(constants),
            )
        };
    }

    /// As [`Frame::transient`].
    pub fn transient<T: Pod>(&mut self, data: &[T]) -> Result<BufferSlice<'static>> {
        self.frame.transient(data)
    }
}

impl Pass<'_, Graphics> {
    /// Sets viewport and scissor, in pixels from the top left. Clip-space +Y points down.
    pub fn viewport(&mut self, offset: [u32; 2], size: [u32; 2]) {
        let ([x, y], [width, height]) = (offset.map(|n| n as f32), size.map(|n| n.max(1) as f32));
        let viewport = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
        let (device, commands) = self.raw();
        // SAFETY: the commands are recording.
        unsafe { device.cmd_set_viewport(commands, 0, &[viewport]) };
        self.scissor(offset, size);
    }

    /// Sets the scissor alone.
    fn scissor(&mut self, offset: [u32; 2], size: [u32; 2]) {
        let (device, commands) = self.raw();
        // SAFETY: the commands are recording.
        unsafe { device.cmd_set_scissor(commands, 0, &[rect(offset, size)]) };
    }

    /// Overrides the pipeline's culling until the next is bound.
    pub fn cull(&mut self, cull: vk::CullModeFlags, front_face: vk::FrontFace) {
        self.set_culling(cull, front_face);
    }

    /// Clears a rectangle of the depth target, such as a tile of an atlas.
    pub fn clear_depth(&mut self, offset: [u32; 2], size: [u32; 2], depth: f32) {
        let clear_value = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } };
        let what = vk::ClearAttachment {
            aspect_mask: vk::ImageAspectFlags::DEPTH,
            color_attachment: 0,
            clear_value,
        };
        let area = vk::ClearRect { rect: rect(offset, size), base_array_layer: 0, layer_count: 1 };
        let (device, commands) = self.raw();
        // SAFETY: the commands are inside a render pass.
        unsafe { device.cmd_clear_attachments(commands, &[what], &[area]) };
    }

    /// Binds vertex buffer number `index`.
    pub fn vertex_buffer(&mut self, index: u32, data: BufferSlice<'_>) {
        let (device, commands) = self.raw();
        // SAFETY: the buffer outlives this frame, and the offset lies within it.
        unsafe { device.cmd_bind_vertex_buffers(commands, index, &[self.handle(&data)], &[data.offset]) };
    }

    /// Binds the index buffer.
    pub fn index_buffer(&mut self, data: BufferSlice<'_>, kind: vk::IndexType) {
        let (device, commands) = self.raw();
        // SAFETY: the buffer outlives this frame, and the offset lies within it.
        unsafe { device.cmd_bind_index_buffer(commands, self.handle(&data), data.offset, kind) };
    }

    /// Draws without indices.
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        self.count(1);
        let (device, commands) = self.raw();
        // SAFETY: the commands are inside a render pass, with a pipeline bound.
        unsafe {
            device.cmd_draw(
                commands,
                vertices.len() as u32,
                instances.len() as u32,
                vertices.start,
                instances.start,
            )
        };
    }

    /// Draws with indices.
    pub fn draw_indexed(&mut self, draw: &DrawIndexed) {
        self.count(1);
        let DrawIndexed { index_count, instance_count, first_index, vertex_offset, first_instance } = *draw;
        let (device, commands) = self.raw();
        // SAFETY: the commands are inside a render pass, with a pipeline bound.
        unsafe {
            device.cmd_draw_indexed(
                commands,
                index_count,
                instance_count,
                first_index,
                vertex_offset,
                first_instance,
            )
        };
    }

    /// Draws each [`DrawIndexed`] in `draws`.
    pub fn draw_indexed_indirect(&mut self, draws: BufferSlice<'_>) {
        let total = (draws.size / DRAW_STRIDE) as u32;
        self.count(total);
        let most = self.frame.gpu().limits().max_draw_indirect_count;
        let (device, commands) = self.raw();
        for first in (0..total).step_by(most as usize) {
            let (offset, count) = (draws.offset + u64::from(first) * DRAW_STRIDE, most.min(total - first));
            // SAFETY: a pipeline is bound inside a render pass, and the records lie within the buffer.
            unsafe {
                device.cmd_draw_indexed_indirect(
                    commands,
                    self.handle(&draws),
                    offset,
                    count,
                    DRAW_STRIDE as u32,
                )
            };
        }
    }

    /// Draws as many of the [`DrawIndexed`] in `draws` as the first word of `count` says. For the hardware tier.
    pub fn draw_indexed_counted(&mut self, draws: BufferSlice<'_>, count: BufferSlice<'_>) {
        assert!(self.frame.gpu().features().counted_draws, "this device has no drawIndirectCount");
        self.count(1);
        let (count, most) = (count.slice(0..4), (draws.size / DRAW_STRIDE) as u32);
        let (device, commands) = self.raw();
        // SAFETY: a pipeline is bound inside a render pass, the feature is on, and both ranges lie in their buffers.
        unsafe {
            device.cmd_draw_indexed_indirect_count(
                commands,
                self.handle(&draws),
                draws.offset,
                self.handle(&count),
                count.offset,
                most,
                DRAW_STRIDE as u32,
            )
        };
    }
}

impl Pass<'_, Compute> {
    /// Starts the pass's next step, which has these `uses` of what earlier steps wrote.
    pub fn then(&mut self, uses: &[Use<'_>]) {
        uses.iter().for_each(|usage| self.frame.slot().barriers.declare(usage));
        self.frame.flush_barriers();
    }

    /// Runs as many workgroups as the first three words of `groups` say.
    pub fn dispatch_indirect(&mut self, groups: BufferSlice<'_>) {
        self.count(1);
        let groups = groups.slice(0..12);
        let (device, commands) = self.raw();
        // SAFETY: a compute pipeline is bound outside any render pass, and the words lie within their buffer.
        unsafe { device.cmd_dispatch_indirect(commands, self.handle(&groups), groups.offset) };
    }

    /// Runs this many workgroups. Every device allows 65,535 along an axis.
    pub fn dispatch(&mut self, groups: [u32; 3]) {
        self.count(1);
        let (device, commands) = self.raw();
        // SAFETY: a compute pipeline is bound outside any render pass.
        unsafe { device.cmd_dispatch(commands, groups[0], groups[1], groups[2]) };
    }
}

impl<Kind> Drop for Pass<'_, Kind> {
    fn drop(&mut self) {
        if self.point == vk::PipelineBindPoint::GRAPHICS {
            // SAFETY: `render_pass` began it, and this pass has borrowed the frame ever since.
            unsafe { self.frame.device().rendering.cmd_end_rendering(self.frame.commands) };
        }
        self.frame.close_pass(self.draws);
    }
}
