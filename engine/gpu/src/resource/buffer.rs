//! Buffers, and borrowed ranges of them.

use std::{ops::Range, ptr::NonNull, sync::Arc};

use ash::vk;
use gpu_allocator::MemoryLocation;
use parking_lot::Mutex;

use crate::device::{Device, Memory, Owned};
use crate::frame::BufferState;
use crate::{Error, Gpu, MemoryKind, Result};

/// A buffer in device memory. Fill it with [`Frame::write_buffer`](crate::Frame::write_buffer), and grow it
/// with [`Frame::reserve`](crate::Frame::reserve).
#[derive(Clone)]
pub struct Buffer(pub(crate) Arc<BufferCore>);

/// The bytes of an element of a buffer that is bound as [`Bind::Texels`](crate::Bind).
const TEXEL_BYTES: u64 = 16;

pub(crate) struct BufferCore {
    /// Before `raw`, so that it is destroyed first.
    pub(crate) texels: Option<Owned<vk::BufferView>>,
    pub(crate) raw: Owned<vk::Buffer>,
    memory: Memory,
    pub(crate) name: String,
    size: u64,
    pub(crate) usage: vk::BufferUsageFlags,
    pub(crate) state: Mutex<BufferState>,
}

impl Gpu {
    /// Creates a buffer of at least `size` bytes with undefined contents. Transfers are always allowed.
    pub fn buffer(&self, name: &str, size: u64, usage: vk::BufferUsageFlags) -> Result<Buffer> {
        Buffer::new(&self.device, name, size, usage, MemoryLocation::GpuOnly)
    }
}

impl Buffer {
    pub(crate) fn new(
        device: &Arc<Device>,
        name: &str,
        size: u64,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        if size > device.adapter.max_allocation {
            return Err(Error::OutOfMemory);
        }
        // Vulkan has no empty buffers, and fills go by whole words.
        let size = size.max(16).next_multiple_of(4);
        let usage = usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: `info` is complete and its size is not zero.
        let raw = device.own(name, unsafe { device.raw.create_buffer(&info, None) }?);
        // SAFETY: the buffer was just created on this device.
        let needs = unsafe { device.raw.get_buffer_memory_requirements(*raw) };
        let kind = match location {
            MemoryLocation::CpuToGpu | MemoryLocation::GpuToCpu => MemoryKind::Transfer,
            _ if usage.intersects(Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER) => MemoryKind::Geometry,
            _ => MemoryKind::Data,
        };
        let memory = Memory::new(device, name, needs, location, kind)?;
        // SAFETY: the memory meets the buffer's requirements and nothing else is bound to that range.
        unsafe { device.raw.bind_buffer_memory(*raw, memory.raw(), memory.offset()) }?;
        let texels =
            usage.contains(Usage::UNIFORM_TEXEL_BUFFER).then(|| texel_view(device, name, *raw, size));
        Ok(Self(Arc::new(BufferCore {
            texels: texels.transpose()?,
            raw,
            memory,
            name: name.into(),
            size,
            usage,
            state: Mutex::default(),
        })))
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// The whole buffer.
    pub fn all(&self) -> BufferSlice<'_> {
        BufferSlice { raw: *self.0.raw, offset: 0, size: self.size(), source: Source::Buffer(self) }
    }

    /// A range of bytes.
    ///
    /// # Panics
    /// If the range does not lie within the buffer.
    pub fn slice(&self, bytes: Range<u64>) -> BufferSlice<'_> {
        self.all().slice(bytes)
    }

    pub(crate) fn check_range(&self, offset: u64, size: u64) -> Result<()> {
        if offset.checked_add(size).is_some_and(|end| end <= self.size()) {
            return Ok(());
        }
        let (name, capacity) = (&self.0.name, self.size());
        Err(Error::Invalid(format!(
            "{size} bytes at {offset} do not fit the {capacity} of buffer \"{name}\""
        )))
    }

    /// Where the host sees this buffer. The memory is coherent: gpu-allocator maps no other kind.
    pub(crate) fn mapped(&self) -> Result<NonNull<u8>> {
        self.0.memory.mapped().ok_or_else(|| Error::Invalid(format!("\"{}\" is not mapped", self.0.name)))
    }
}

fn texel_view(
    device: &Arc<Device>,
    name: &str,
    buffer: vk::Buffer,
    size: u64,
) -> Result<Owned<vk::BufferView>> {
    let most = u64::from(device.adapter.properties.limits.max_texel_buffer_elements) * TEXEL_BYTES;
    if size > most {
        return Err(Error::Unsupported(format!("{name}: this device binds {most} bytes, not {size}")));
    }
    let info = vk::BufferViewCreateInfo::default()
        .buffer(buffer)
        .format(vk::Format::R32G32B32A32_UINT)
        .range(size - size % TEXEL_BYTES);
    // SAFETY: the buffer has its memory and the usage for a view, and every device supports this format in one.
    Ok(device.own(name, unsafe { device.raw.create_buffer_view(&info, None) }?))
}

/// A range of a [`Buffer`], or data from [`Frame::transient`](crate::Frame::transient).
#[derive(Clone, Copy)]
pub struct BufferSlice<'a> {
    pub(crate) raw: vk::Buffer,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) source: Source<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Buffer(&'a Buffer),
    /// Valid in the frame of this number only.
    Frame(u64),
}

impl BufferSlice<'_> {
    pub(crate) fn transient(raw: vk::Buffer, offset: u64, size: u64, frame: u64) -> Self {
        Self { raw, offset, size, source: Source::Frame(frame) }
    }

    /// A range of bytes, counted from this slice's start.
    ///
    /// # Panics
    /// If the range does not lie within this slice.
    #[must_use]
    pub fn slice(self, bytes: Range<u64>) -> Self {
        assert!(
            bytes.start <= bytes.end && bytes.end <= self.size,
            "{bytes:?} is outside {} bytes",
            self.size
        );
        Self { offset: self.offset + bytes.start, size: bytes.end - bytes.start, ..self }
    }

    /// The buffer's handle, for use in `frame`, or in a lasting descriptor set if there is none.
    pub(crate) fn handle(&self, frame: Option<u64>) -> vk::Buffer {
        if let Source::Frame(born) = self.source {
            assert_eq!(Some(born), frame, "transient data was used outside its frame");
        }
        self.raw
    }

    pub(crate) fn owner(&self) -> Option<&Buffer> {
        match self.source {
            Source::Buffer(buffer) => Some(buffer),
            Source::Frame(_) => None,
        }
    }
}

impl<'a> From<&'a Buffer> for BufferSlice<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        buffer.all()
    }
}
