//! From declared uses to barriers.
//!
//! Every buffer, and every level of every layer of an image, remembers its last write and the reads since.
//! A new use is held against that history. All reads by shaders count as one kind of use, so that data which
//! has been made readable once needs no further mention.

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use crate::device::Device;
use crate::{Buffer, Image};

/// What a pass does with a resource other than its attachments.
#[derive(Clone, Copy)]
pub enum Use<'a> {
    /// Samples an image.
    Sample(&'a Image),
    /// Reads or writes a storage image.
    WriteImage(&'a Image),
    /// Reads a buffer in any way: uniform, storage, vertex, index or indirect.
    Read(&'a Buffer),
    /// Writes a storage buffer, and may read it.
    Write(&'a Buffer),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Access {
    stages: Stage,
    flags: Flags,
}

impl Access {
    pub(crate) fn new(stages: Stage, flags: Flags) -> Self {
        Self { stages, flags }
    }

    fn union(self, other: Self) -> Self {
        Self::new(self.stages | other.stages, self.flags | other.flags)
    }

    fn writes(self) -> Flags {
        let attachments = Flags::COLOR_ATTACHMENT_WRITE | Flags::DEPTH_STENCIL_ATTACHMENT_WRITE;
        self.flags & (attachments | Flags::SHADER_WRITE | Flags::TRANSFER_WRITE)
    }
}

/// An access to an image, and the layout that it takes.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub(crate) access: Access,
    pub(crate) layout: Layout,
}

pub(crate) const TRANSFER_READ: Access = Access { stages: Stage::ALL_TRANSFER, flags: Flags::TRANSFER_READ };
pub(crate) const TRANSFER_WRITE: Access =
    Access { stages: Stage::ALL_TRANSFER, flags: Flags::TRANSFER_WRITE };
pub(crate) const HOST_READ: Access = Access { stages: Stage::HOST, flags: Flags::HOST_READ };
pub(crate) const COPY_FROM: Need = Need { access: TRANSFER_READ, layout: Layout::TRANSFER_SRC_OPTIMAL };
pub(crate) const COPY_TO: Need = Need { access: TRANSFER_WRITE, layout: Layout::TRANSFER_DST_OPTIMAL };
/// The stage at which a swapchain's semaphores are waited for and signalled.
pub(crate) const PRESENT_STAGE: Stage = Stage::COLOR_ATTACHMENT_OUTPUT;
pub(crate) const PRESENT: Need =
    Need { access: Access { stages: PRESENT_STAGE, flags: Flags::NONE }, layout: Layout::PRESENT_SRC_KHR };

fn shaders(flags: Flags) -> Access {
    Access::new(Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER, flags)
}

fn depth_tests(flags: Flags) -> Access {
    Access::new(
        Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
        flags | Flags::DEPTH_STENCIL_ATTACHMENT_READ,
    )
}

fn color_output() -> Access {
    Access::new(Stage::COLOR_ATTACHMENT_OUTPUT, Flags::COLOR_ATTACHMENT_READ | Flags::COLOR_ATTACHMENT_WRITE)
}

fn buffer_read() -> Access {
    let fixed = Flags::INDIRECT_COMMAND_READ | Flags::INDEX_READ | Flags::VERTEX_ATTRIBUTE_READ;
    shaders(Flags::UNIFORM_READ | Flags::SHADER_READ)
        .union(Access::new(Stage::DRAW_INDIRECT | Stage::VERTEX_INPUT, fixed))
}

fn sampled(image: &Image) -> Need {
    let tests = if image.is_depth() { depth_tests(Flags::NONE) } else { Access::default() };
    Need { access: shaders(Flags::SHADER_READ).union(tests), layout: image.sampled_layout() }
}

pub(crate) fn attachment(image: &Image, read_only: bool) -> Need {
    match (image.is_depth(), read_only) {
        (false, _) => Need { access: color_output(), layout: Layout::COLOR_ATTACHMENT_OPTIMAL },
        (true, true) => sampled(image),
        (true, false) if image.desc().samples > 1 => resolve_target(image),
        (true, false) => Need {
            access: depth_tests(Flags::DEPTH_STENCIL_ATTACHMENT_WRITE),
            layout: Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        },
    }
}

/// Resolving happens in the colour stage, even for depth.
pub(crate) fn resolve_target(image: &Image) -> Need {
    if !image.is_depth() {
        return attachment(image, false);
    }
    let access = depth_tests(Flags::DEPTH_STENCIL_ATTACHMENT_WRITE).union(color_output());
    Need { access, layout: Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct History {
    write: Access,
    /// The reads since, to which the write has been made visible.
    reads: Access,
}

impl History {
    /// Records `next`, and gives the source and destination of the barrier that must precede it, if any.
    fn enter(&mut self, next: Access, changes_layout: bool) -> Option<(Access, Access)> {
        if changes_layout || !next.writes().is_empty() {
            let before = Access::new(self.write.stages | self.reads.stages, self.write.flags);
            let reads = if next.writes().is_empty() { next } else { Access::default() };
            *self = Self { write: Access::new(next.stages, next.writes()), reads };
            return (changes_layout || !before.stages.is_empty()).then_some((before, next));
        }
        let seen = self.reads;
        self.reads = seen.union(next);
        (self.reads != seen && !self.write.stages.is_empty()).then_some((self.write, self.reads))
    }
}

#[derive(Default)]
pub(crate) struct BufferState {
    history: History,
    /// While transfers are all that has happened since the last barrier: where the furthest ended.
    transferred_to: Option<u64>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ImageState {
    history: History,
    layout: Layout,
}

impl ImageState {
    /// A swapchain's image just after it was acquired.
    pub(crate) fn acquired() -> Self {
        Self {
            history: History { write: PRESENT.access, reads: Access::default() },
            layout: Layout::UNDEFINED,
        }
    }
}

/// The barriers that the next command needs, gathered into one call.
#[derive(Default)]
pub(crate) struct Barriers {
    memory: Option<(Access, Access)>,
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
}

impl Barriers {
    pub(crate) fn declare(&mut self, usage: &Use<'_>) {
        let storage = shaders(Flags::SHADER_READ | Flags::SHADER_WRITE);
        match *usage {
            Use::Sample(image) => self.image(image, image.range(), sampled(image)),
            Use::WriteImage(image) => {
                self.image(image, image.range(), Need { access: storage, layout: Layout::GENERAL })
            }
            Use::Read(buffer) => self.buffer(buffer, buffer_read()),
            Use::Write(buffer) => self.buffer(buffer, storage),
        }
    }

    pub(crate) fn buffer(&mut self, buffer: &Buffer, access: Access) {
        let mut state = buffer.0.state.lock();
        state.transferred_to = None;
        if let Some((before, after)) = state.history.enter(access, false) {
            let (source, destination) = self.memory.unwrap_or_default();
            self.memory = Some((source.union(before), destination.union(after)));
        }
    }

    /// Transfers that move forward through a buffer cannot overlap, and share one barrier.
    pub(crate) fn transfer_to(&mut self, buffer: &Buffer, start: u64, end: u64) {
        if buffer.0.state.lock().transferred_to.is_none_or(|furthest| start < furthest) {
            self.buffer(buffer, TRANSFER_WRITE);
        }
        buffer.0.state.lock().transferred_to = Some(end);
    }

    pub(crate) fn image(&mut self, image: &Image, range: vk::ImageSubresourceRange, need: Need) {
        let (storage, mips) = (image.storage(), image.desc().mips);
        let mut states = storage.states.lock();
        for layer in range.base_array_layer..range.base_array_layer + range.layer_count {
            for mip in range.base_mip_level..range.base_mip_level + range.level_count {
                let state = &mut states[(layer * mips + mip) as usize];
                let old_layout = std::mem::replace(&mut state.layout, need.layout);
                let Some((before, after)) = state.history.enter(need.access, old_layout != need.layout)
                else {
                    continue;
                };
                let part = range.base_mip_level(mip).level_count(1).base_array_layer(layer).layer_count(1);
                self.images.push(
                    vk::ImageMemoryBarrier2::default()
                        .src_stage_mask(before.stages)
                        .src_access_mask(before.flags)
                        .dst_stage_mask(after.stages)
                        .dst_access_mask(after.flags)
                        .old_layout(old_layout)
                        .new_layout(need.layout)
                        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                        .image(storage.raw)
                        .subresource_range(part),
                );
            }
        }
    }

    /// # Safety
    /// `commands` is recording, outside any render pass.
    pub(crate) unsafe fn record(&mut self, device: &Device, commands: vk::CommandBuffer) {
        let memory = self.memory.take().map(|(before, after)| {
            vk::MemoryBarrier2::default()
                .src_stage_mask(before.stages)
                .src_access_mask(before.flags)
                .dst_stage_mask(after.stages)
                .dst_access_mask(after.flags)
        });
        if memory.is_some() || !self.images.is_empty() {
            let info = vk::DependencyInfo::default()
                .memory_barriers(memory.as_slice())
                .image_memory_barriers(&self.images);
            // SAFETY: the caller's promise; the images outlive the frame.
            unsafe { device.synchronization.cmd_pipeline_barrier2(commands, &info) };
            self.images.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_is_made_visible_once() {
        let mut history = History::default();
        assert_eq!(history.enter(TRANSFER_WRITE, false), None);
        assert_eq!(history.enter(buffer_read(), false), Some((TRANSFER_WRITE, buffer_read())));
        assert_eq!(history.enter(buffer_read(), false), None);
    }

    #[test]
    fn a_write_waits_for_the_reads_before_it() {
        let mut history = History::default();
        assert_eq!(history.enter(buffer_read(), false), None);
        let (before, _) = history.enter(TRANSFER_WRITE, false).unwrap();
        assert!(before.stages.contains(Stage::VERTEX_INPUT | Stage::FRAGMENT_SHADER));
    }

    #[test]
    fn a_new_kind_of_read_waits_for_a_layout_change() {
        let mut history = History::default();
        assert!(history.enter(shaders(Flags::SHADER_READ), true).is_some());
        assert_eq!(history.enter(shaders(Flags::SHADER_READ), false), None);
        assert!(history.enter(TRANSFER_READ, false).is_some());
    }
}
