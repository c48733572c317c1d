//! Reads the numbers and compressed blocks of a binary layer, never past its end.

use bytemuck::Pod;

use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;

/// LZ4 makes at most this many bytes of one.
const LZ4_EXPANSION: usize = 255;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    file: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(file: &'a [u8], at: u64) -> Self {
        Self { file, at: at as usize }
    }

    pub(super) fn bytes(&mut self, count: usize, each: usize) -> Parsed<&'a [u8]> {
        let bytes = self.file.get(self.at..).and_then(|rest| rest.get(..count.checked_mul(each)?));
        let bytes =
            bytes.ok_or_else(|| Cause::invalid("the file is cut short, or names data past its end"))?;
        self.at += bytes.len();
        Ok(bytes)
    }

    pub(super) fn read<T: Pod>(&mut self) -> Parsed<T> {
        self.bytes(1, size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub(super) fn count(&mut self) -> Parsed<usize> {
        self.read::<u64>().map(|count| count as usize)
    }

    pub(super) fn array<T: Pod>(&mut self, count: usize) -> Parsed<Vec<T>> {
        self.bytes(count, size_of::<T>()).map(bytemuck::pod_collect_to_vec)
    }

    /// A count, and then that many items.
    pub(super) fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// Follows a relative offset to the word that stands for a value.
    pub(super) fn jump(&mut self) -> Parsed<()> {
        let (from, offset) = (self.at, self.count()?);
        ensure!((8..self.file.len()).contains(&offset), "an offset leads out of the file");
        self.at = from + offset;
        Ok(())
    }

    /// A size, and LZ4 blocks that hold at most `most` bytes.
    pub(super) fn unpack(&mut self, most: usize) -> Parsed<Vec<u8>> {
        let size = self.count()?;
        let mut packed = Cursor::new(self.bytes(size, 1)?, 0);
        let (mut out, mut filled) = (vec![0; most.min(size * LZ4_EXPANSION)], 0);
        let blocks = packed.read::<u8>()?;
        for _ in 0..blocks.max(1) {
            let size = if blocks == 0 { size - 1 } else { packed.read::<u32>()? as usize };
            filled += lz4_flex::block::decompress_into(packed.bytes(size, 1)?, &mut out[filled..])
                .map_err(|_| Cause::invalid("compressed data is damaged"))?;
        }
        out.truncate(filled);
        Ok(out)
    }

    /// Compressed integers of `WIDTH` bytes. Each is a step from the last: the commonest step, or one of three sizes.
    pub(super) fn steps<const WIDTH: usize, T>(
        &mut self,
        count: usize,
        source: &Source,
        convert: impl Fn(i64) -> T,
    ) -> Parsed<Vec<T>> {
        source.reserve(count, WIDTH)?;
        let mut bytes = self.unpack(WIDTH + count.div_ceil(4) + count * WIDTH)?;
        let (length, mut at) = (bytes.len(), WIDTH + count.div_ceil(4));
        ensure!(count == 0 || at <= length, "compressed integers are cut short");
        // With room after the end, every step is one load and two shifts.
        bytes.extend([0; 8]);
        let signed = |at: usize, size: usize| {
            let word = bytes
                .get(at..)
                .and_then(|rest| rest.first_chunk())
                .map_or(0, |word| i64::from_le_bytes(*word));
            (word << (64 - 8 * size)) >> (64 - 8 * size)
        };
        let (common, mut value) = (signed(0, WIDTH), 0_i64);
        let next = |index: usize| {
            let size = [0, WIDTH / 4, WIDTH / 2, WIDTH]
                [usize::from(bytes[WIDTH + index / 4] >> (index % 4 * 2) & 3)];
            value = value.wrapping_add(if size == 0 { common } else { signed(at, size) });
            at += size;
            convert(value)
        };
        let values = (0..count).map(next).collect();
        ensure!(count == 0 || at <= length, "compressed integers are cut short");
        Ok(values)
    }

    pub(super) fn ints(&mut self, count: usize, source: &Source) -> Parsed<Vec<i32>> {
        self.steps::<4, _>(count, source, |value| value as i32)
    }
}
