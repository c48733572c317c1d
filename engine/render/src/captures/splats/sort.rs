//! A stable radix sort on the device, a byte at a time. It needs no subgroups, and no workgroup waits for another.

use longshot_gpu::vk::{BufferUsageFlags as Usage, DescriptorType as Type};
use longshot_gpu::{Bind, Buffer, Gpu, Result, Use};

use crate::PlatePass;
use crate::captures::kernel;
use crate::shaders::{CAPTURES_SORT_COUNT, CAPTURES_SORT_MOVE, CAPTURES_SORT_SUM};

/// Keys a workgroup; mirrors `shaders/captures/sort.glsl`.
const TILE: u32 = 256 * 16;

/// Room to sort in, besides the keys' own.
pub(super) struct Sorter {
    other_keys: Buffer,
    places: [Buffer; 2],
    counts: Buffer,
}

impl Sorter {
    pub(super) fn new(gpu: &Gpu, most: u32) -> Result<Self> {
        let words = |name, count: u32| gpu.buffer(name, u64::from(count) * 4, Usage::STORAGE_BUFFER);
        Ok(Self {
            other_keys: words("Splats' keys", most)?,
            places: [words("Splats' order", most)?, words("Splats' order", most)?],
            counts: words("Splats' digits", 256 * (most.div_ceil(TILE) + 1))?,
        })
    }

    /// The places of the first `count` of `keys`, from the least key up; `None` while its pipelines are being built.
    pub(super) fn sort(&self, pass: &mut PlatePass<'_>, keys: &Buffer, count: u32) -> Result<Option<Buffer>> {
        let kernels = (
            kernel(pass, &CAPTURES_SORT_COUNT, &[Type::STORAGE_BUFFER; 2], [0; 5])?,
            kernel(pass, &CAPTURES_SORT_SUM, &[Type::STORAGE_BUFFER], [0; 5])?,
            kernel(pass, &CAPTURES_SORT_MOVE, &[Type::STORAGE_BUFFER; 5], [0; 5])?,
        );
        let (Some(counting), Some(summing), Some(moving)) = kernels else { return Ok(None) };
        let (tiles, keys, counts) = (count.div_ceil(TILE), [keys, &self.other_keys], &self.counts);
        let mut pass = pass.frame.compute_pass("Sort splats", &[])?;
        for byte in 0..4 {
            let (from, to) = (byte % 2, 1 - byte % 2);
            let steps: [(_, &[_], &[_], _); 3] = [
                (&counting, &[keys[from]], &[counts], tiles),
                (&summing, &[], &[counts], 256),
                (&moving, &[counts, keys[from], &self.places[from]], &[keys[to], &self.places[to]], tiles),
            ];
            for (pipeline, reads, writes, groups) in steps {
                let uses =
                    reads.iter().map(|own| Use::Read(own)).chain(writes.iter().map(|own| Use::Write(own)));
                pass.then(&uses.collect::<Vec<_>>());
                pass.pipeline(pipeline);
                pass.bind(
                    0,
                    &reads.iter().chain(writes).map(|own| Bind::Buffer(own.all())).collect::<Vec<_>>(),
                )?;
                pass.push(&[count, tiles, byte as u32 * 8]);
                pass.dispatch([groups, 1, 1]);
            }
        }
        Ok(Some(self.places[0].clone()))
    }
}
