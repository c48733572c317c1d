//! Bringing results back to the host.

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::barrier::{COPY_FROM, HOST_READ, TRANSFER_READ, TRANSFER_WRITE};
use super::{Frame, Region};
use crate::{Buffer, Error, Image, Result};

/// Bytes on their way from the device. They arrive when their frame has been submitted and has finished.
#[must_use]
pub struct Readback {
    buffer: Buffer,
    size: usize,
    frame: u64,
    gpu: crate::Gpu,
}

impl Readback {
    /// Whether waiting would return at once.
    pub fn has_arrived(&self) -> bool {
        !self.gpu.device.finished_frame().is_ok_and(|finished| finished < self.frame)
    }

    /// Waits for the bytes: an image's rows are tightly packed, top first.
    pub fn wait(self) -> Result<Vec<u8>> {
        self.wait_as()
    }

    /// Waits for the bytes, and reads them as `T`s.
    pub fn wait_as<T: Pod>(self) -> Result<Vec<T>> {
        if self.gpu.slots.lock().is_recording() && self.gpu.device.latest_frame() == self.frame {
            return Err(Error::Invalid("a readback arrives only after its frame is submitted".into()));
        }
        self.gpu.device.wait_for_frame(self.frame)?;
        self.arrived()
    }

    /// The device must have run the copy.
    fn arrived<T: Pod>(self) -> Result<Vec<T>> {
        // SAFETY: the mapping holds `size` bytes, which the device has finished writing.
        let bytes = unsafe { std::slice::from_raw_parts(self.buffer.mapped()?.as_ptr(), self.size) };
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }
}

impl Frame {
    /// Reads the first level and layer of `image`, as it is at this point of the frame.
    pub fn read_image(&mut self, image: &Image) -> Result<Readback> {
        self.read_region(image, Region::default())
    }

    /// As [`read_image`](Self::read_image), at once. It waits for the device, which only a software one can afford.
    pub fn read_image_now<T: Pod>(&mut self, image: &Image) -> Result<Vec<T>> {
        let readback = self.read_image(image)?;
        self.drain()?;
        readback.arrived()
    }

    /// Reads a region of `image`.
    pub fn read_region(&mut self, image: &Image, region: Region) -> Result<Readback> {
        let (copy, size) = region.copy(image)?;
        self.read(size, |frame, target| frame.copy_out(image, copy, target))
    }

    /// `copy` is of a checked region of `image`, and `target` has room for it.
    pub(super) fn copy_out(&mut self, image: &Image, copy: vk::BufferImageCopy, target: vk::Buffer) {
        self.prepare_image(image, copy.image_subresource, COPY_FROM);
        self.flush_barriers();
        let (device, source) = (&self.device().raw, image.storage().raw);
        // SAFETY: no pass is open, the region was checked, and `target` has room for it.
        unsafe { device.cmd_copy_image_to_buffer(self.commands, source, COPY_FROM.layout, target, &[copy]) };
    }

    /// Reads the whole of `buffer`.
    pub fn read_buffer(&mut self, buffer: &Buffer) -> Result<Readback> {
        self.read(buffer.size(), |frame, target| {
            frame.slot().barriers.buffer(buffer, TRANSFER_READ);
            frame.flush_barriers();
            let copy = vk::BufferCopy::default().size(buffer.size());
            // SAFETY: no pass is open, and both buffers hold that many bytes.
            unsafe { frame.device().raw.cmd_copy_buffer(frame.commands, *buffer.0.raw, target, &[copy]) };
        })
    }

    /// Whether any sample of the render passes that `draw` records passes its tests. It waits for the device.
    pub fn draws_anything(&mut self, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<bool> {
        let device = self.gpu.device.clone();
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::OCCLUSION).query_count(1);
        // SAFETY: `info` is complete.
        let pool = device.own("Samples drawn", unsafe { device.raw.create_query_pool(&info, None) }?);
        let commands = self.commands;
        // SAFETY: no pass is open, and the query is reset before it begins.
        unsafe {
            device.raw.cmd_reset_query_pool(commands, *pool, 0, 1);
            device.raw.cmd_begin_query(commands, *pool, 0, vk::QueryControlFlags::empty());
        }
        let drawn = draw(self);
        assert_eq!(commands, self.commands, "a query cannot span submissions");
        // SAFETY: a pass borrows its frame, so none is open, and the query began in these commands.
        unsafe { device.raw.cmd_end_query(commands, *pool, 0) };
        drawn?;
        self.drain()?;
        let mut samples = [0_u64];
        // SAFETY: the query has finished, and `samples` has room for it.
        unsafe {
            device.raw.get_query_pool_results(
                *pool,
                0,
                &mut samples,
                vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT,
            )
        }?;
        Ok(samples[0] > 0)
    }

    fn read(&mut self, size: u64, copy: impl FnOnce(&mut Self, vk::Buffer)) -> Result<Readback> {
        let buffer = self.host_buffer(size)?;
        self.fill_for_host(&buffer, copy);
        Ok(Readback { buffer, size: size as usize, frame: self.number, gpu: self.gpu.clone() })
    }

    pub(super) fn host_buffer(&self, size: u64) -> Result<Buffer> {
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        Buffer::new(&self.gpu.device, "Readback", size, usage, MemoryLocation::GpuToCpu)
    }

    pub(super) fn fill_for_host(&mut self, buffer: &Buffer, copy: impl FnOnce(&mut Self, vk::Buffer)) {
        self.slot().barriers.buffer(buffer, TRANSFER_WRITE);
        copy(self, *buffer.0.raw);
        self.slot().barriers.buffer(buffer, HOST_READ);
        self.flush_barriers();
    }
}
