//! One growing buffer that many things share, each holding a range of it.

use std::ops::Range;

use bytemuck::Pod;
use longshot_gpu::vk::BufferUsageFlags as Usage;
use longshot_gpu::{Buffer, Error, Frame, Gpu, Result};
use range_alloc::RangeAllocator;

const LEAST_BYTES: usize = 64 << 10;
/// Writes are gathered up to this size, so that thousands of small ones are one copy.
const GATHERED_BYTES: usize = 4 << 20;

pub(crate) struct Table<T> {
    pub buffer: Buffer,
    name: &'static str,
    usage: Usage,
    room: RangeAllocator<u32>,
    /// Past the last element in use.
    end: u32,
    /// Free after the next flush.
    released: Vec<Range<u32>>,
    /// Each waiting write's first element, and its part of `gathered`.
    writes: Vec<(u32, Range<usize>)>,
    gathered: Vec<T>,
}

impl<T: Pod> Table<T> {
    pub(crate) fn new(gpu: &Gpu, name: &'static str, usage: Usage) -> Result<Self> {
        let texels =
            usage.contains(Usage::UNIFORM_TEXEL_BUFFER).then(|| gpu.limits().max_texel_buffer_elements);
        // Shaders count in signed integers.
        let most = texels.unwrap_or(u32::MAX).min(i32::MAX as u32);
        Ok(Self {
            buffer: gpu.buffer(name, LEAST_BYTES as u64, usage)?,
            name,
            usage,
            room: RangeAllocator::new(0..most),
            end: 0,
            released: Vec::new(),
            writes: Vec::new(),
            gathered: Vec::new(),
        })
    }

    fn bytes(elements: u32) -> u64 {
        u64::from(elements) * size_of::<T>() as u64
    }

    fn capacity(&self) -> u32 {
        (self.buffer.size() / Self::bytes(1)) as u32
    }

    fn resize(&mut self, frame: &mut Frame, elements: u32) -> Result<()> {
        let bytes = Self::bytes(elements.min(self.room.initial_range().end)).max(LEAST_BYTES as u64);
        let buffer = frame.gpu().buffer(self.name, bytes, self.usage)?;
        frame.copy_buffer((&self.buffer, 0), (&buffer, 0), Self::bytes(self.end))?;
        self.buffer = buffer;
        Ok(())
    }

    fn grow(&mut self, frame: &mut Frame, end: u32) -> Result<()> {
        let capacity = self.capacity();
        if end <= capacity {
            return Ok(());
        }
        self.resize(frame, end.max(capacity + capacity / 2))
            .or_else(|error| if end < capacity + capacity / 2 { self.resize(frame, end) } else { Err(error) })
    }

    /// Grows once for about so many more elements, rather than step by step. Whether they fit, `take` will tell.
    pub(crate) fn expect(&mut self, frame: &mut Frame, elements: usize) {
        let unused = self.room.total_available() - (self.room.initial_range().end - self.end);
        let more = u32::try_from(elements).unwrap_or(u32::MAX);
        if more > unused && more as usize * size_of::<T>() > GATHERED_BYTES {
            _ = self.grow(frame, self.end.saturating_add(more));
        }
    }

    pub(crate) fn take(&mut self, frame: &mut Frame, elements: usize) -> Result<Range<u32>> {
        let range =
            u32::try_from(elements.max(1)).ok().and_then(|length| self.room.allocate_range(length).ok());
        let range = range.ok_or_else(|| {
            let (name, most) = (self.name.to_lowercase(), Self::bytes(self.room.initial_range().end) >> 20);
            Error::Unsupported(format!(
                "the scene's {name} need more than the {most} MiB that this device binds"
            ))
        })?;
        self.grow(frame, range.end).inspect_err(|_| self.room.free_range(range.clone()))?;
        self.end = self.end.max(range.end);
        Ok(range)
    }

    pub(crate) fn release(&mut self, range: Range<u32>) {
        self.released.push(range);
    }

    /// Notes a write from element `first` on, for the next flush. Until then, no other may overlap it.
    pub(crate) fn write(&mut self, first: u32, elements: impl IntoIterator<Item = T>) {
        let start = self.gathered.len();
        self.gathered.extend(elements);
        match self.writes.last_mut() {
            Some((last, part)) if *last as usize + part.len() == first as usize => {
                part.end = self.gathered.len()
            }
            _ => self.writes.push((first, start..self.gathered.len())),
        }
    }

    /// Writes any number of elements, without holding them all. Returns the bytes written.
    pub(crate) fn stream(
        &mut self,
        frame: &mut Frame,
        first: u32,
        elements: impl IntoIterator<Item = T>,
    ) -> Result<u64> {
        let (mut elements, piece, mut at) = (elements.into_iter(), GATHERED_BYTES / size_of::<T>(), first);
        loop {
            let before = self.gathered.len();
            self.write(at, elements.by_ref().take(piece));
            let written = self.gathered.len() - before;
            at += written as u32;
            if self.gathered.len() >= piece {
                self.send(frame)?;
            }
            if written < piece {
                return Ok(Self::bytes(at - first));
            }
        }
    }

    /// The bytes from the first to the last that wait to be written.
    pub(super) fn waiting(&self) -> Option<Range<u64>> {
        let start = self.writes.iter().map(|(first, _)| *first).min()?;
        let end = self.writes.iter().map(|(first, part)| first + part.len() as u32).max()?;
        Some(Self::bytes(start)..Self::bytes(end))
    }

    fn send(&mut self, frame: &mut Frame) -> Result<()> {
        self.writes.sort_by_key(|(first, _)| *first);
        let writes =
            self.writes.iter().map(|(first, part)| (Self::bytes(*first), &self.gathered[part.clone()]));
        frame.write_scattered(&self.buffer, writes)?;
        self.writes.clear();
        self.gathered.clear();
        Ok(())
    }

    pub(crate) fn flush(&mut self, frame: &mut Frame) -> Result<()> {
        self.send(frame)?;
        self.gathered.shrink_to(LEAST_BYTES);
        if self.released.is_empty() {
            return Ok(());
        }
        // Neighbours join first, since each range costs the allocator a walk of its gaps.
        self.released.sort_unstable_by_key(|range| range.start);
        for run in self.released.chunk_by(|a, b| a.end == b.start) {
            self.room.free_range(run[0].start..run[run.len() - 1].end);
        }
        self.released.clear();
        self.end = self.room.allocated_ranges().last().map_or(0, |range| range.end);
        if self.end < self.capacity() / 4 && self.buffer.size() > LEAST_BYTES as u64 {
            // Without memory for a smaller buffer, the large one serves on.
            _ = self.resize(frame, self.end * 2);
        }
        Ok(())
    }
}
