//! Uploads and copies. What they touch is readable by any later pass without being declared.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::Frame;
use super::barrier::{COPY_FROM, COPY_TO, Need, TRANSFER_READ};
use crate::{Buffer, Error, Image, Result, Tier, image_bytes};

/// Past this much staged data, a frame waits for its uploads so far, so a large scene is never held twice.
const STAGING_LIMIT: u64 = 32 << 20;

/// A rectangle of one level of one layer, counted from the first of the [`Image`]'s view. Of a volume, it is
/// that rectangle of every slice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Region {
    /// The level.
    pub mip: u32,
    /// The layer, or face of a cube.
    pub layer: u32,
    /// The top left texel.
    pub offset: [u32; 2],
    /// Width and height, or `None` for the whole level.
    pub size: Option<[u32; 2]>,
}

impl Region {
    /// The whole of one level of one layer.
    pub fn level(mip: u32, layer: u32) -> Self {
        Self { mip, layer, ..Self::default() }
    }

    /// The copy between this region and the start of a buffer, and its size in bytes.
    pub(super) fn copy(self, image: &Image) -> Result<(vk::BufferImageCopy, u64)> {
        let level = image.mip_size(self.mip);
        let size = self.size.unwrap_or(level);
        let fits =
            |axis: usize| size[axis] > 0 && self.offset[axis].saturating_add(size[axis]) <= level[axis];
        let inside = fits(0) && fits(1) && self.mip < image.mips() && self.layer < image.layers();
        let Some(bytes) = image_bytes(image.format(), size).filter(|_| inside) else {
            return Err(Error::Invalid(format!(
                "cannot transfer {self:?} of image \"{}\"",
                image.storage().name
            )));
        };
        let depth = image.mip_depth(self.mip);
        let copy = vk::BufferImageCopy::default()
            .image_subresource(layers(image, self.mip, self.layer, 1))
            .image_offset(vk::Offset3D { x: self.offset[0] as i32, y: self.offset[1] as i32, z: 0 })
            .image_extent(vk::Extent3D { width: size[0], height: size[1], depth });
        Ok((copy, bytes * u64::from(depth)))
    }
}

fn layers(image: &Image, mip: u32, layer: u32, count: u32) -> vk::ImageSubresourceLayers {
    let range = image.range();
    vk::ImageSubresourceLayers {
        aspect_mask: range.aspect_mask,
        mip_level: range.base_mip_level + mip,
        base_array_layer: range.base_array_layer + layer,
        layer_count: count,
    }
}

impl Frame {
    /// Uploads `data` to `buffer` at a byte offset.
    pub fn write_buffer<T: Pod>(&mut self, buffer: &Buffer, offset: u64, data: &[T]) -> Result<()> {
        let pieces = bytemuck::cast_slice::<T, u8>(data).chunks(STAGING_LIMIT as usize / 4);
        buffer.check_range(offset, size_of_val(data) as u64)?;
        let mut offset = offset;
        for piece in pieces {
            self.write_scattered(buffer, [(offset, piece)])?;
            offset += piece.len() as u64;
        }
        Ok(())
    }

    /// Uploads many pieces, each at its byte offset. Pieces in rising order share one copy command.
    pub fn write_scattered<'d, T: Pod>(
        &mut self,
        buffer: &Buffer,
        pieces: impl IntoIterator<Item = (u64, &'d [T]), IntoIter: Clone>,
    ) -> Result<()> {
        let pieces = pieces.into_iter().filter(|(_, data)| !data.is_empty());
        pieces.clone().try_for_each(|(offset, data)| buffer.check_range(offset, size_of_val(data) as u64))?;
        if pieces.clone().next().is_none() {
            return Ok(());
        }
        self.make_staging_room()?;
        let (source, mut src_offset) =
            self.stage(pieces.clone().map(|(_, data)| bytemuck::cast_slice(data)))?;
        for (dst_offset, data) in pieces {
            if self.slot().copies.last().is_some_and(|last| dst_offset < last.dst_offset + last.size) {
                self.record_copies(source, buffer);
            }
            let size = size_of_val(data) as u64;
            self.slot().copies.push(vk::BufferCopy { src_offset, dst_offset, size });
            src_offset += size;
        }
        self.record_copies(source, buffer);
        Ok(())
    }

    fn make_staging_room(&mut self) -> Result<()> {
        // Waiting costs a software driver nothing, and its staging memory is the process's own.
        let limit = if self.gpu.tier() == Tier::Software { STAGING_LIMIT / 4 } else { STAGING_LIMIT };
        if self.slot().staging.taken() > limit { self.drain() } else { Ok(()) }
    }

    /// Puts `pieces` one after another into staging memory.
    fn stage<'d>(&mut self, pieces: impl Iterator<Item = &'d [u8]> + Clone) -> Result<(vk::Buffer, u64)> {
        let (device, size) = (self.gpu.device.clone(), pieces.clone().map(<[u8]>::len).sum());
        let (buffer, offset, bytes) = self.slot().staging.take(&device, size)?;
        pieces.fold(0, |at, piece| {
            bytes[at..][..piece.len()].copy_from_slice(piece);
            at + piece.len()
        });
        device.counters.uploaded(size as u64);
        Ok((buffer, offset))
    }

    /// Records and forgets the slot's list of copies, which rise through `to` without overlap.
    fn record_copies(&mut self, from: vk::Buffer, to: &Buffer) {
        let mut copies = std::mem::take(&mut self.slot().copies);
        if let (Some(first), Some(last)) = (copies.first(), copies.last()) {
            self.prepare_buffer(to, first.dst_offset, last.dst_offset + last.size);
            // SAFETY: no pass is open, and every range was checked against its buffer.
            unsafe { self.device().raw.cmd_copy_buffer(self.commands, from, *to.0.raw, &copies) };
        }
        copies.clear();
        self.slot().copies = copies;
    }

    fn prepare_buffer(&mut self, buffer: &Buffer, start: u64, end: u64) {
        let slot = self.slot();
        slot.barriers.transfer_to(buffer, start, end);
        if !slot.uploaded_buffers.last().is_some_and(|last| Arc::ptr_eq(&last.0, &buffer.0)) {
            slot.uploaded_buffers.push(buffer.clone());
        }
        self.flush_barriers();
    }

    /// Copies `size` bytes between two different buffers, each given with its offset.
    pub fn copy_buffer(&mut self, from: (&Buffer, u64), to: (&Buffer, u64), size: u64) -> Result<()> {
        from.0.check_range(from.1, size)?;
        to.0.check_range(to.1, size)?;
        if size > 0 {
            self.slot().barriers.buffer(from.0, TRANSFER_READ);
            self.slot().copies.push(vk::BufferCopy { src_offset: from.1, dst_offset: to.1, size });
            self.record_copies(*from.0.0.raw, to.0);
        }
        Ok(())
    }

    /// Sets every 32-bit word of `buffer` to `value`.
    pub fn fill_buffer(&mut self, buffer: &Buffer, value: u32) {
        self.prepare_buffer(buffer, 0, buffer.size());
        // SAFETY: no pass is open, and a buffer's size is a multiple of four.
        unsafe { self.device().raw.cmd_fill_buffer(self.commands, *buffer.0.raw, 0, buffer.size(), value) };
    }

    /// Makes `buffer` hold at least `size` bytes, keeping its contents. Returns whether it had to be replaced,
    /// in which case clones and lasting descriptor sets still refer to the old one.
    pub fn reserve(&mut self, buffer: &mut Buffer, size: u64) -> Result<bool> {
        if size <= buffer.size() {
            return Ok(false);
        }
        let mut roomy = buffer.size() + buffer.size() / 2;
        if buffer.0.usage.contains(vk::BufferUsageFlags::STORAGE_BUFFER) {
            // Headroom must not be what makes it too large to bind.
            roomy = roomy.min(u64::from(self.gpu.limits().max_storage_buffer_range) & !3);
        }
        let grown = self.gpu.buffer(&buffer.0.name, size.max(roomy), buffer.0.usage)?;
        self.copy_buffer((buffer, 0), (&grown, 0), buffer.size())?;
        *buffer = grown;
        Ok(true)
    }

    pub(super) fn prepare_image(&mut self, image: &Image, part: vk::ImageSubresourceLayers, need: Need) {
        let range = image.range().base_mip_level(part.mip_level).level_count(1);
        let range = range.base_array_layer(part.base_array_layer).layer_count(part.layer_count);
        self.prepare_range(image, range, need);
    }

    fn prepare_range(&mut self, image: &Image, range: vk::ImageSubresourceRange, need: Need) {
        let slot = self.slot();
        slot.barriers.image(image, range, need);
        if image.desc().usage.contains(vk::ImageUsageFlags::SAMPLED)
            && slot.uploaded_images.last() != Some(image)
        {
            slot.uploaded_images.push(image.clone());
        }
    }

    /// Uploads tightly packed rows, or blocks of a compressed format, to a region of `image`.
    pub fn write_image(&mut self, image: &Image, region: Region, data: &[u8]) -> Result<()> {
        let (copy, bytes) = region.copy(image)?;
        if bytes != data.len() as u64 {
            let name = &image.storage().name;
            return Err(Error::Invalid(format!(
                "image \"{name}\" takes {bytes} bytes there, not {}",
                data.len()
            )));
        }
        self.make_staging_room()?;
        let (source, offset) = self.stage(std::iter::once(data))?;
        self.prepare_image(image, copy.image_subresource, COPY_TO);
        self.flush_barriers();
        let (raw, copies) = (image.storage().raw, [copy.buffer_offset(offset)]);
        // SAFETY: no pass is open, the region was checked, and it is in the layout named.
        unsafe {
            self.device().raw.cmd_copy_buffer_to_image(self.commands, source, raw, COPY_TO.layout, &copies)
        };
        Ok(())
    }

    /// Fills each level of `image` after its first by halving the one before.
    pub fn generate_mips(&mut self, image: &Image) -> Result<()> {
        (1..image.mips())
            .try_for_each(|mip| self.blit_levels((image, mip - 1), (image, mip), vk::Filter::LINEAR))
    }

    /// Scales and converts the first level of `from` onto that of `to`.
    pub fn blit(&mut self, from: &Image, to: &Image, filter: vk::Filter) -> Result<()> {
        self.blit_levels((from, 0), (to, 0), filter)
    }

    fn blit_levels(&mut self, from: (&Image, u32), to: (&Image, u32), filter: vk::Filter) -> Result<()> {
        use vk::FormatFeatureFlags as Can;
        let (source, target) = (from.0.desc().format, to.0.desc().format);
        let allowed = from.0.desc().usage.contains(vk::ImageUsageFlags::TRANSFER_SRC)
            && to.0.desc().usage.contains(vk::ImageUsageFlags::TRANSFER_DST);
        if !allowed || !self.gpu.supports(source, Can::BLIT_SRC) || !self.gpu.supports(target, Can::BLIT_DST)
        {
            return Err(Error::Unsupported(format!("this device cannot scale {source:?} into {target:?}")));
        }
        let can_filter = self.gpu.supports(source, Can::SAMPLED_IMAGE_FILTER_LINEAR) && !from.0.is_depth();
        let filter = if can_filter { filter } else { vk::Filter::NEAREST };
        let count = from.0.layers().min(to.0.layers());
        let corners = |(image, mip): (&Image, u32)| {
            let [x, y] = image.mip_size(mip).map(|side| side as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: image.mip_depth(mip) as i32 }]
        };
        let blit = vk::ImageBlit {
            src_subresource: layers(from.0, from.1, 0, count),
            src_offsets: corners(from),
            dst_subresource: layers(to.0, to.1, 0, count),
            dst_offsets: corners(to),
        };
        self.prepare_image(from.0, blit.src_subresource, COPY_FROM);
        self.prepare_image(to.0, blit.dst_subresource, COPY_TO);
        self.flush_barriers();
        let (source, target) = (from.0.storage().raw, to.0.storage().raw);
        // SAFETY: no pass is open, both formats can be blitted, and the levels are in the layouts named.
        unsafe {
            self.device().raw.cmd_blit_image(
                self.commands,
                source,
                COPY_FROM.layout,
                target,
                COPY_TO.layout,
                &[blit],
                filter,
            );
        }
        Ok(())
    }

    /// Fills every level and layer of `image` with a colour; a depth image takes the first value.
    pub fn clear_image(&mut self, image: &Image, value: [f32; 4]) {
        self.prepare_range(image, image.range(), COPY_TO);
        self.flush_barriers();
        let (device, raw, ranges) = (&self.device().raw, image.storage().raw, [image.range()]);
        // SAFETY: no pass is open, and the range is in the layout named.
        unsafe {
            if image.is_depth() {
                let depth = vk::ClearDepthStencilValue { depth: value[0], stencil: 0 };
                device.cmd_clear_depth_stencil_image(self.commands, raw, COPY_TO.layout, &depth, &ranges);
            } else {
                let color = vk::ClearColorValue { float32: value };
                device.cmd_clear_color_image(self.commands, raw, COPY_TO.layout, &color, &ranges);
            }
        }
    }
}
