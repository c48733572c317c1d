//! The points of a LAZ file, a chunk to a core. The decoder believes every size that it reads, so they are checked first.

use std::io::SeekFrom;

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{DecompressionSelection as Layers, LasZipDecompressor, LazVlr};
use longshot_captures::points::Sink;
use longshot_files::{Cause, Parsed, contain, ensure};

use super::{FIRST_EXTENDED, FORMATS, Header};
use crate::{Input, bytes_at};

/// Chunks are decoded together until they come to this many bytes. No chunk may come to more than the second.
const AT_ONCE: u64 = 32 << 20;
const LARGEST_CHUNK: u64 = 512 << 20;
/// The compressor of the oldest files, which have no chunks.
const POINTWISE: [u8; 2] = [1, 0];

fn damaged(cause: impl std::fmt::Display) -> Cause {
    Cause::Invalid(format!("the compressed points are damaged or truncated: {cause}"))
}

pub(super) fn scan(input: &mut dyn Input, header: &Header, laszip: &[u8], sink: &mut Sink<'_>) -> Parsed<()> {
    let vlr = contain(|| LazVlr::from_buffer(laszip).map_err(damaged))?;
    let is_layered = header.format >= FIRST_EXTENDED;
    let fits = vlr.items().iter().map(|item| usize::from(item.size())).sum::<usize>() == header.stride;
    let are_layered = vlr.items().iter().all(|item| (item.version() >= 3) == is_layered);
    ensure!(fits && are_layered, "its compressed points are not of the format that its header states");
    let stride = header.stride as u64;
    let chunks = if laszip.starts_with(&POINTWISE) { None } else { chunks(input, header, &vlr)? };
    let is_small = |chunk: &ChunkTableEntry| chunk.point_count * stride <= LARGEST_CHUNK;
    let Some(chunks) = chunks.filter(|chunks| chunks.iter().all(is_small)) else {
        ensure!(
            !is_layered,
            "its table of chunks is missing, or has one of over {} MiB",
            LARGEST_CHUNK >> 20
        );
        input.seek(SeekFrom::Start(header.start))?;
        let mut decoder = contain(|| LasZipDecompressor::new(input, vlr).map_err(damaged))?;
        return header.read_in_turn(sink, &mut |records| {
            contain(|| decoder.decompress_many(records).map_err(damaged))
        });
    };

    input.seek(SeekFrom::Start(header.start + 8))?;
    let (mut rest, mut packed, mut records) = (&chunks[..], Vec::new(), Vec::new());
    while !rest.is_empty() {
        let mut bytes = 0;
        let is_full = |chunk: &ChunkTableEntry| {
            bytes += chunk.point_count * stride;
            bytes >= AT_ONCE
        };
        let group;
        (group, rest) = rest.split_at(rest.iter().position(is_full).map_or(rest.len(), |last| last + 1));
        packed.clear();
        let mut filled = Vec::new();
        for chunk in group {
            let start = packed.len();
            packed.resize(start + chunk.byte_count as usize, 0);
            input.read_exact(&mut packed[start..])?;
            if chunk.point_count == 0 {
                packed.truncate(start);
                continue;
            }
            ensure!(
                !is_layered || layers_fit(header, &packed[start..]),
                "one of its compressed chunks is damaged"
            );
            filled.push(*chunk);
        }
        records.resize(bytes as usize, 0);
        let wanted = Layers(Layers::Z | Layers::CLASSIFICATION | Layers::INTENSITY | Layers::RGB);
        contain(|| {
            laz::par_decompress_selective(&packed, &mut records, &vlr, &filled, wanted).map_err(damaged)
        })?;
        header.deliver(&records, sink)?;
    }
    Ok(())
}

/// The chunks that hold the header's count of points; `None` if the writer left no table.
fn chunks(input: &mut dyn Input, header: &Header, vlr: &LazVlr) -> Parsed<Option<Vec<ChunkTableEntry>>> {
    let mut read = |from: SeekFrom| {
        let mut bytes = [0; 8];
        input.seek(from).and_then(|_| input.read_exact(&mut bytes)).map(|()| i64::from_le_bytes(bytes))
    };
    // A writer that cannot go back puts the table's place at the end.
    let (first, last) = (read(SeekFrom::Start(header.start))?, read(SeekFrom::End(-8))?);
    let Some(place) = [first, last].into_iter().find(|&place| place > header.start as i64) else {
        return Ok(None);
    };
    let place = place as u64;
    ensure!(place + 8 <= header.file_length, "the file is truncated");
    let count = read(SeekFrom::Start(place))? as u64 >> 32;
    let room = place.saturating_sub(header.start + 8);
    ensure!(count <= room / 16 + 1, "its table of chunks is damaged");
    input.seek(SeekFrom::Start(header.start))?;
    let table = contain(|| ChunkTable::read_from(input, vlr).map_err(damaged))?;

    let (mut chunks, mut left) = (table.as_ref().to_vec(), header.count);
    for chunk in &mut chunks {
        chunk.point_count = chunk.point_count.min(left);
        left -= chunk.point_count;
    }
    let bytes = chunks.iter().fold(0_u64, |sum, chunk| sum.saturating_add(chunk.byte_count));
    ensure!(left == 0 && bytes <= room, "its table of chunks does not fit its {} points", header.count);
    Ok(Some(chunks))
}

/// A chunk of LAS 1.4 is its first point, a count, the size of each layer, and the layers.
fn layers_fit(header: &Header, chunk: &[u8]) -> bool {
    let of_format = [9, 10, 11, 10, 12][header.format - FIRST_EXTENDED];
    let layers = of_format + header.stride - FORMATS[header.format].0;
    let parts = chunk.get(header.stride + 4..).and_then(|rest| rest.split_at_checked(layers * 4));
    parts.is_some_and(|(sizes, rest)| {
        let size = |layer: usize| u64::from(u32::from_le_bytes(bytes_at(sizes, layer * 4)));
        (0..layers).map(size).sum::<u64>() <= rest.len() as u64
    })
}
