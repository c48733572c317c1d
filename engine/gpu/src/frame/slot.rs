//! What each frame in flight owns: its commands, transient memory, descriptor sets and timestamps.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};

use super::{FRAMES_IN_FLIGHT, arena::Arena, barrier::Barriers, label::Labels};
use crate::debug::Timer;
use crate::device::{Device, Owned};
use crate::resource::DescriptorPools;
use crate::{Buffer, Error, FrameTimings, Image, Result};

pub(crate) struct Slot {
    pool: Owned<vk::CommandPool>,
    /// One for each submission of a frame.
    buffers: Vec<vk::CommandBuffer>,
    /// How many of them this frame has begun.
    begun: usize,
    /// The frame last recorded here.
    pub(super) number: u64,
    pub(super) transient: Arena,
    pub(super) staging: Arena,
    pub(super) sets: DescriptorPools,
    pub(super) timer: Timer,
    pub(super) barriers: Barriers,
    pub(super) labels: Labels,
    /// Written by transfers and not yet made readable.
    pub(super) uploaded_buffers: Vec<Buffer>,
    pub(super) uploaded_images: Vec<Image>,
    pub(super) copies: Vec<vk::BufferCopy>,
}

impl Slot {
    fn new(device: &Arc<Device>) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.adapter.queue_family);
        // SAFETY: the device was created with this queue family.
        let pool = device.own("Frame commands", unsafe { device.raw.create_command_pool(&info, None) }?);
        let bound = Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER;
        let drawn = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER;
        Ok(Self {
            pool,
            buffers: Vec::new(),
            begun: 0,
            number: 0,
            transient: Arena::new("Transient data", bound | drawn),
            staging: Arena::new("Staging", Usage::TRANSFER_SRC),
            sets: DescriptorPools::new(vk::DescriptorPoolCreateFlags::empty()),
            timer: Timer::new(device),
            barriers: Barriers::default(),
            labels: Labels::default(),
            uploaded_buffers: Vec::new(),
            uploaded_images: Vec::new(),
            copies: Vec::new(),
        })
    }

    /// Starts the commands afresh, and takes back the staging memory.
    ///
    /// # Safety
    /// The device has finished the commands.
    pub(super) unsafe fn restart(&mut self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.pool.device().raw.reset_command_pool(*self.pool, vk::CommandPoolResetFlags::empty())?;
            self.staging.reset();
        }
        self.begun = 0;
        self.continue_recording()
    }

    /// Begins the frame's next command buffer.
    pub(super) fn continue_recording(&mut self) -> Result<()> {
        let device = self.pool.device();
        if self.begun == self.buffers.len() {
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(*self.pool).command_buffer_count(1);
            // SAFETY: the slot is borrowed exclusively, and nobody else has its pool.
            self.buffers.extend(unsafe { device.raw.allocate_command_buffers(&info) }?);
            device.name(self.buffers[self.begun], "Frame commands");
        }
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: this buffer is new, or has not been begun since the pool was reset.
        unsafe { device.raw.begin_command_buffer(self.buffers[self.begun], &info) }?;
        self.begun += 1;
        Ok(())
    }

    /// The command buffer that is recording.
    pub(super) fn commands(&self) -> vk::CommandBuffer {
        self.buffers[self.begun - 1]
    }

    /// Waits for the frame last recorded here, and makes ready for another.
    fn recycle(&mut self, timings: &mut FrameTimings) -> Result<()> {
        let device = self.pool.device().clone();
        device.wait_for_frame(self.number)?;
        self.timer.read(self.number, timings);
        // SAFETY: the only frame that used these has finished.
        unsafe {
            self.transient.reset();
            self.sets.reset(&device.raw);
            self.restart()?;
        }
        device.collect_garbage()
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let device = self.pool.device();
        _ = device.wait_idle();
        // SAFETY: the device is idle, or lost.
        unsafe { self.sets.destroy(&device.raw) };
    }
}

/// The slots that are not being recorded, oldest first.
pub(crate) struct Slots {
    idle: Vec<Slot>,
    pub(crate) timings: FrameTimings,
}

impl Slots {
    pub(crate) fn new(device: &Arc<Device>) -> Result<Self> {
        let idle = (0..FRAMES_IN_FLIGHT).map(|_| Slot::new(device)).collect::<Result<_>>()?;
        Ok(Self { idle, timings: FrameTimings::default() })
    }

    pub(super) fn is_recording(&self) -> bool {
        self.idle.len() < FRAMES_IN_FLIGHT
    }

    pub(super) fn take(&mut self) -> Result<Slot> {
        if self.is_recording() {
            return Err(Error::Invalid("a frame is already being recorded".into()));
        }
        self.idle[0].recycle(&mut self.timings)?;
        Ok(self.idle.remove(0))
    }

    pub(super) fn give_back(&mut self, slot: Slot) {
        self.idle.push(slot);
    }

    /// For an idle device: reads the latest timings, and frees the staging memory of a large upload.
    pub(crate) fn settle(&mut self) {
        const WORTH_FREEING: u64 = 8 << 20;
        for slot in &mut self.idle {
            slot.timer.read(slot.number, &mut self.timings);
            if slot.staging.taken() > WORTH_FREEING {
                slot.staging.release();
            }
        }
    }
}
