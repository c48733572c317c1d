//! Deferred destruction: a dropped object waits here until the last frame that could use it has finished.

use std::{ops::Deref, ptr::NonNull, sync::Arc};

use ash::vk::{self, Handle, ObjectType as Type};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::Device;
use crate::{Error, Fault, MemoryKind, Result};

pub(crate) enum Garbage {
    Object(Type, u64),
    Memory(Allocation, MemoryKind),
    /// A lasting descriptor set, after the index of its pool.
    Set(usize, vk::DescriptorSet),
}

/// A named, counted Vulkan object that goes to the queue when dropped.
pub(crate) struct Owned<H: Handle + Copy> {
    device: Arc<Device>,
    raw: H,
}

impl<H: Handle + Copy> Owned<H> {
    pub(crate) fn device(&self) -> &Arc<Device> {
        &self.device
    }
}

impl<H: Handle + Copy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.raw
    }
}

impl<H: Handle + Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        self.device.discard(Garbage::Object(H::TYPE, self.raw.as_raw()));
    }
}

/// A range of device memory that goes to the queue when dropped.
pub(crate) struct Memory {
    device: Arc<Device>,
    allocation: Allocation,
    kind: MemoryKind,
}

impl Memory {
    pub(crate) fn new(
        device: &Arc<Device>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        kind: MemoryKind,
    ) -> Result<Self> {
        if device.faults.take(Fault::OutOfMemory) {
            return Err(Error::OutOfMemory);
        }
        let linear = !matches!(kind, MemoryKind::Textures | MemoryKind::Targets);
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = device.allocator.lock().allocate(&desc)?;
        device.counters.allocated(kind, allocation.size());
        Ok(Self { device: device.clone(), allocation, kind })
    }

    pub(crate) fn raw(&self) -> vk::DeviceMemory {
        // SAFETY: callers only bind their own range of it.
        unsafe { self.allocation.memory() }
    }

    pub(crate) fn offset(&self) -> u64 {
        self.allocation.offset()
    }

    pub(crate) fn mapped(&self) -> Option<NonNull<u8>> {
        self.allocation.mapped_ptr().map(NonNull::cast)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.discard(Garbage::Memory(std::mem::take(&mut self.allocation), self.kind));
    }
}

impl Device {
    /// Names a newly created object and takes charge of it.
    pub(crate) fn own<H: Handle + Copy>(self: &Arc<Self>, name: &str, raw: H) -> Owned<H> {
        self.name(raw, name);
        self.counters.created();
        Owned { device: self.clone(), raw }
    }

    pub(crate) fn discard(&self, garbage: Garbage) {
        let mut queue = self.garbage.lock();
        queue.push_back((self.latest_frame(), garbage));
    }

    /// Destroys what no unfinished frame can use.
    pub(crate) fn collect_garbage(&self) -> Result<()> {
        // SAFETY: the timeline says that those frames have finished.
        unsafe { self.destroy_garbage(self.finished_frame()?) };
        Ok(())
    }

    /// # Safety
    /// Every frame up to `finished` has finished.
    pub(super) unsafe fn destroy_garbage(&self, finished: u64) {
        let mut queue = self.garbage.lock();
        while let Some((_, garbage)) = queue.pop_front_if(|(frame, _)| *frame <= finished) {
            match garbage {
                Garbage::Memory(allocation, kind) => {
                    self.counters.freed(kind, allocation.size());
                    if let Err(error) = self.allocator.lock().free(allocation) {
                        tracing::error!("GPU memory could not be freed: {error}");
                    }
                    continue;
                }
                // SAFETY: its owner dropped it before a frame that has finished.
                Garbage::Set(pool, set) => unsafe { self.lasting_sets.lock().free(&self.raw, pool, set) },
                // SAFETY: likewise.
                Garbage::Object(kind, raw) => unsafe { destroy(&self.raw, kind, raw) },
            }
            self.counters.destroyed();
        }
    }
}

/// # Safety
/// `raw` is an object of type `kind` on `device` that nothing uses.
unsafe fn destroy(device: &ash::Device, kind: Type, raw: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        match kind {
            Type::BUFFER => device.destroy_buffer(Handle::from_raw(raw), None),
            Type::BUFFER_VIEW => device.destroy_buffer_view(Handle::from_raw(raw), None),
            Type::COMMAND_POOL => device.destroy_command_pool(Handle::from_raw(raw), None),
            Type::DESCRIPTOR_SET_LAYOUT => device.destroy_descriptor_set_layout(Handle::from_raw(raw), None),
            Type::IMAGE => device.destroy_image(Handle::from_raw(raw), None),
            Type::IMAGE_VIEW => device.destroy_image_view(Handle::from_raw(raw), None),
            Type::PIPELINE => device.destroy_pipeline(Handle::from_raw(raw), None),
            Type::PIPELINE_CACHE => device.destroy_pipeline_cache(Handle::from_raw(raw), None),
            Type::PIPELINE_LAYOUT => device.destroy_pipeline_layout(Handle::from_raw(raw), None),
            Type::QUERY_POOL => device.destroy_query_pool(Handle::from_raw(raw), None),
            Type::SAMPLER => device.destroy_sampler(Handle::from_raw(raw), None),
            Type::SEMAPHORE => device.destroy_semaphore(Handle::from_raw(raw), None),
            Type::SHADER_MODULE => device.destroy_shader_module(Handle::from_raw(raw), None),
            other => unreachable!("nothing owns a {other:?}"),
        }
    }
}
