//! One frame's commands, from the first upload to the submission.

mod arena;
mod barrier;
mod label;
mod pass;
mod readback;
mod relay;
mod slot;
mod transfer;

use ash::vk;
use bytemuck::Pod;

pub use barrier::Use;
pub(crate) use barrier::{BufferState, ImageState};
pub use pass::{Attachment, Compute, ComputePass, DrawIndexed, Graphics, Pass, RenderPass, Targets};
pub use readback::Readback;
pub use relay::Relay;
use slot::Slot;
pub(crate) use slot::Slots;
pub use transfer::Region;

use crate::device::Device;
use crate::{Bind, BufferSlice, Error, Fault, Gpu, Image, Result, SetLayout};

/// How many frames the device may be working on. Beginning one more waits for the oldest.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// The largest alignment that the specification lets a driver demand of a bound range.
pub(crate) const BINDING_ALIGNMENT: u64 = 256;

/// The commands of one frame, run in the order recorded.
///
/// Dropping a frame submits it, so that what resources remember of it stays true after an early return.
pub struct Frame {
    gpu: Gpu,
    /// `None` once submitted.
    slot: Option<Slot>,
    commands: vk::CommandBuffer,
    number: u64,
    /// Signalled when the swapchain's image may be drawn to.
    acquired: Option<vk::Semaphore>,
}

/// A descriptor set for the frame that made it.
#[derive(Clone, Copy)]
pub struct FrameSet {
    raw: vk::DescriptorSet,
    frame: u64,
}

impl Gpu {
    /// Starts recording, after waiting for the frame before last. One frame is recorded at a time.
    pub fn begin_frame(&self) -> Result<Frame> {
        let _span = tracing::info_span!("Wait for GPU").entered();
        self.device.check_alive()?;
        let mut slot = self.slots.lock().take()?;
        slot.number = self.device.next_frame();
        let (commands, number) = (slot.commands(), slot.number);
        Ok(Frame { gpu: self.clone(), slot: Some(slot), commands, number, acquired: None })
    }
}

impl Frame {
    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Counts the device's frames from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    fn device(&self) -> &Device {
        &self.gpu.device
    }

    fn slot(&mut self) -> &mut Slot {
        self.slot.as_mut().expect("only submitting takes the slot, and that consumes the frame")
    }

    /// Copies `data` to memory that this frame's passes can use as uniform, storage, vertex, index or indirect
    /// data. It needs no [`Use`], and does not count as an upload.
    pub fn transient<T: Pod>(&mut self, data: &[T]) -> Result<BufferSlice<'static>> {
        let data = bytemuck::cast_slice::<T, u8>(data);
        self.transient_filled(data.len(), |bytes| bytes.copy_from_slice(data))
    }

    /// As [`transient`](Self::transient), for `count` items that are not in a list.
    pub fn transient_from<T: Pod>(
        &mut self,
        count: usize,
        items: impl Iterator<Item = T>,
    ) -> Result<BufferSlice<'static>> {
        self.transient_filled(count * size_of::<T>(), |bytes| {
            for (place, item) in bytes.chunks_exact_mut(size_of::<T>()).zip(items) {
                place.copy_from_slice(bytemuck::bytes_of(&item));
            }
        })
    }

    fn transient_filled(
        &mut self,
        length: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<BufferSlice<'static>> {
        // An empty list still has to be bindable.
        const LEAST: usize = 16;
        let (device, size) = (self.gpu.device.clone(), if length == 0 { LEAST } else { length });
        let (buffer, offset, bytes) = self.slot().transient.take(&device, size)?;
        if length == 0 {
            bytes.fill(0)
        } else {
            fill(bytes)
        }
        Ok(BufferSlice::transient(buffer, offset, size as u64, self.number))
    }

    /// Makes a descriptor set for this frame, with one [`Bind`] for each binding of `layout`.
    pub fn set(&mut self, layout: &SetLayout, binds: &[Bind<'_>]) -> Result<FrameSet> {
        let device = self.gpu.device.clone();
        let (_, raw) = self.slot().sets.allocate(&device, layout)?;
        device.write_set(raw, layout, binds, Some(self.number))?;
        Ok(FrameSet { raw, frame: self.number })
    }

    fn open_pass(&mut self, name: &'static str, uses: &[Use<'_>]) -> Result<()> {
        self.finish_uploads();
        let commands = self.commands;
        // SAFETY: a pass borrows its frame, so none is open.
        unsafe { self.slot().timer.start(commands, name) }?;
        self.push_label(name);
        for usage in uses {
            self.slot().barriers.declare(usage);
        }
        Ok(())
    }

    fn close_pass(&mut self, draws: u32) {
        self.pop_label();
        let commands = self.commands;
        // SAFETY: `open_pass` started it.
        unsafe { self.slot().timer.stop(commands, draws) };
    }

    /// Makes whatever transfers touched readable by every later pass.
    fn finish_uploads(&mut self) {
        let Slot { barriers, uploaded_buffers, uploaded_images, .. } = self.slot();
        for buffer in uploaded_buffers.drain(..) {
            barriers.declare(&Use::Read(&buffer));
        }
        for image in uploaded_images.drain(..) {
            barriers.declare(&Use::Sample(&image));
        }
        self.flush_barriers();
    }

    fn flush_barriers(&mut self) {
        let Some(slot) = &mut self.slot else { return };
        // SAFETY: a pass borrows its frame, so none is open.
        unsafe { slot.barriers.record(&self.gpu.device, self.commands) };
    }

    /// Sends the frame to the device, without waiting for it.
    pub fn submit(mut self) -> Result<()> {
        self.finish(None)
    }

    pub(crate) fn wait_on(&mut self, acquired: vk::Semaphore) {
        self.acquired = Some(acquired);
    }

    /// Submits, leaving a swapchain's image ready to present once `drawn` is signalled.
    pub(crate) fn submit_for_present(mut self, image: &Image, drawn: vk::Semaphore) -> Result<()> {
        self.slot().barriers.image(image, image.range(), barrier::PRESENT);
        self.finish(Some(drawn))
    }

    fn finish(&mut self, drawn: Option<vk::Semaphore>) -> Result<()> {
        let _span = tracing::info_span!("Submit").entered();
        self.finish_uploads();
        // A panic can leave labels open.
        self.close_labels();
        let signal = |semaphore, value| {
            vk::SemaphoreSubmitInfo::default()
                .semaphore(semaphore)
                .value(value)
                .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        let signals = [signal(self.device().timeline, self.number), signal(drawn.unwrap_or_default(), 0)];
        let result = self.send(&signals[..1 + usize::from(drawn.is_some())]);
        if let Some(slot) = self.slot.take() {
            self.gpu.slots.lock().give_back(slot);
        }
        result?;
        if self.device().faults.take(Fault::DeviceLost) {
            return Err(self.device().lose());
        }
        if self.device().faults.take(Fault::DeviceHung) {
            self.device().lose();
        }
        Ok(())
    }

    fn send(&mut self, signals: &[vk::SemaphoreSubmitInfo<'_>]) -> Result<()> {
        let wait = self.acquired.take().map(|semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(barrier::PRESENT_STAGE)
        });
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(self.commands)];
        let submit = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(signals);
        let device = self.device();
        device.check_alive()?;
        device.counters.submitted();
        // SAFETY: the commands are recording with no pass open, and the queue is locked.
        let result = unsafe {
            device.raw.end_command_buffer(self.commands).and_then(|()| {
                device.synchronization.queue_submit2(*device.queue.lock(), &[submit], vk::Fence::null())
            })
        };
        // Resources now remember commands that never ran, so no failure here can be recovered from.
        result.map_err(|error| {
            tracing::error!("A frame could not be submitted: {}", Error::from(error));
            device.lose()
        })
    }

    /// Sends what has been recorded to the device, and goes on recording. A system resets a device that one
    /// submission keeps busy for about two seconds, so a long frame needs several.
    pub fn submit_so_far(&mut self) -> Result<()> {
        self.send_and_resume(Slot::continue_recording)
    }

    /// Runs what has been recorded and waits for it, which frees the staging memory.
    fn drain(&mut self) -> Result<()> {
        let device = self.gpu.device.clone();
        self.send_and_resume(|slot| {
            device.wait_idle()?;
            // SAFETY: the device is idle.
            unsafe { slot.restart() }
        })
    }

    fn send_and_resume(&mut self, resume: impl FnOnce(&mut Slot) -> Result<()>) -> Result<()> {
        // The specification lets a label span command buffers, but Mesa's drivers crash on one that does.
        let labels = self.slot().labels.clone();
        self.close_labels();
        self.send(&[])?;
        resume(self.slot()).map_err(|_| self.device().lose())?;
        self.commands = self.slot().commands();
        labels.iter().for_each(|name| self.push_label(name));
        Ok(())
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        if self.slot.is_some() {
            // A failure marks the device as lost, which the next frame reports.
            _ = self.finish(None);
        }
    }
}
