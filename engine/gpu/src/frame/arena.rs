//! Mapped memory that is handed out in order during a frame, and taken back whole once the frame has finished.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::BINDING_ALIGNMENT;
use crate::device::Device;
use crate::{Buffer, Result};

const SMALLEST_CHUNK: u64 = 256 << 10;
const LARGEST_CHUNK: u64 = 16 << 20;

pub(super) struct Arena {
    name: &'static str,
    usage: vk::BufferUsageFlags,
    /// Each buffer, and how much of it is taken.
    chunks: Vec<(Buffer, u64)>,
}

impl Arena {
    pub(super) fn new(name: &'static str, usage: vk::BufferUsageFlags) -> Self {
        Self { name, usage, chunks: Vec::new() }
    }

    pub(super) fn taken(&self) -> u64 {
        self.chunks.iter().map(|(_, taken)| taken).sum()
    }

    /// Takes `size` bytes, and gives their buffer, their offset and the bytes themselves to fill.
    pub(super) fn take(&mut self, device: &Arc<Device>, size: usize) -> Result<(vk::Buffer, u64, &mut [u8])> {
        let room = (size as u64).max(1).next_multiple_of(BINDING_ALIGNMENT);
        let index = match self.chunks.iter().position(|(buffer, taken)| taken + room <= buffer.size()) {
            Some(index) => index,
            None => {
                // Headroom keeps a slowly growing demand from allocating each frame.
                let size = (self.taken() + room / 2).clamp(SMALLEST_CHUNK, LARGEST_CHUNK) + room;
                self.chunks
                    .push((Buffer::new(device, self.name, size, self.usage, MemoryLocation::CpuToGpu)?, 0));
                self.chunks.len() - 1
            }
        };
        let (buffer, taken) = &mut self.chunks[index];
        let offset = *taken;
        *taken += room;
        // SAFETY: the range lies within the mapping, and is given out once between two resets, when the
        // device has finished with it.
        let bytes =
            unsafe { std::slice::from_raw_parts_mut(buffer.mapped()?.as_ptr().add(offset as usize), size) };
        Ok((*buffer.0.raw, offset, bytes))
    }

    /// Takes everything back, and frees what the last frame did not need.
    ///
    /// # Safety
    /// The device has finished with every range given out.
    pub(super) unsafe fn reset(&mut self) {
        self.chunks.retain_mut(|(buffer, taken)| {
            let was_taken = std::mem::take(taken);
            buffer.size() <= 2 * SMALLEST_CHUNK || was_taken > buffer.size() / 64
        });
    }

    /// Frees everything, once the frames that use it have finished.
    pub(super) fn release(&mut self) {
        self.chunks.clear();
    }
}
