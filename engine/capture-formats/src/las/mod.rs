//! LAS 1.0 to 1.4, and LAZ. A COPC file is a LAZ file.

mod compressed;
mod system;

use std::io::SeekFrom;

use glam::DVec3;
use longshot_captures::points::{MOST_POINTS, Scanned, Sink};
use longshot_files::{Cause, Parsed, ensure};

use crate::{About, BATCH, Input, bytes_at, length_of, stood_up};
use system::System;

/// For each format of point record: its least length, and where its colour is.
const FORMATS: [(usize, Option<usize>); 11] = [
    (20, None),
    (28, None),
    (26, Some(20)),
    (34, Some(28)),
    (57, None),
    (63, Some(28)),
    (30, None),
    (36, Some(30)),
    (38, Some(30)),
    (59, None),
    (67, Some(30)),
];
/// The first with a whole byte for the class.
const FIRST_EXTENDED: usize = 6;
/// No compressed file holds more points than this for each of its bytes.
const POINTS_A_BYTE: u64 = 256;
/// Of the records that describe the file, none that is read is longer.
const LONGEST_RECORD: u64 = 1 << 20;

struct Header {
    file_length: u64,
    /// Where the points begin.
    start: u64,
    count: u64,
    format: usize,
    stride: usize,
    scale: DVec3,
    offset: DVec3,
    system: System,
    /// The record that says how the points are compressed, if they are.
    laszip: Option<Vec<u8>>,
}

impl Header {
    fn read(input: &mut dyn Input) -> Parsed<Self> {
        let (file_length, mut bytes) = (length_of(input)?, [0; 375]);
        input.rewind()?;
        input.read_exact(&mut bytes[..file_length.min(375) as usize])?;
        ensure!(bytes.starts_with(b"LASF"), "this is not a LAS or LAZ file");
        ensure!(file_length >= 227, "the file is truncated");
        let short = |at| u16::from_le_bytes(bytes_at(&bytes, at));
        let word = |at| u64::from(u32::from_le_bytes(bytes_at(&bytes, at)));
        let long = |at| u64::from_le_bytes(bytes_at(&bytes, at));
        let vector = |at: usize| DVec3::from([0, 8, 16].map(|own| f64::from_bits(long(at + own))));
        let (size, start, stride) = (u64::from(short(94)), word(96), usize::from(short(105)));
        let (format, is_compressed) = (usize::from(bytes[104] & 0x3f), bytes[104] & 0xc0 != 0);
        let Some(&(least, _)) = FORMATS.get(format) else {
            return Err(Cause::Unsupported(format!("its points are of format {format}; 0 to 10 are read")));
        };
        ensure!(stride >= least, "points of format {format} cannot be {stride} bytes long");
        ensure!((227..=file_length).contains(&start), "the file is truncated, or its header is damaged");
        let (scale, offset) = (vector(131), vector(155));
        ensure!(scale.is_finite() && offset.is_finite(), "its scale or offset is not a finite number");

        let is_extended = bytes[25] >= 4 && size >= 375;
        let mut records = read_records(input, size..start, word(100), false)?;
        if is_extended && long(235) >= start {
            records.extend(read_records(input, long(235)..file_length, word(243), true)?);
        }
        let record = |id| records.iter().find(|record| record.0 == id).map(|record| &record.1[..]);
        let laszip = record(laz::LazVlr::RECORD_ID).filter(|_| is_compressed).map(<[u8]>::to_vec);
        ensure!(laszip.is_some() == is_compressed, "it is compressed, and does not say how");

        let room = (file_length - start) / stride as u64;
        let count = match if is_extended && long(247) > 0 { long(247) } else { word(107) } {
            // A writer that was stopped has not gone back to fill the count in.
            0 if !(is_compressed || is_extended && word(243) > 0) => room,
            count => count,
        };
        ensure!(
            is_compressed || count <= room,
            "the file is truncated: it holds {room} of its {count} points"
        );
        if count > MOST_POINTS.min(file_length.saturating_mul(POINTS_A_BYTE)) {
            return Err(Cause::TooLarge(format!(
                "{count} points are more than the file can hold, or than are read"
            )));
        }
        let middle = DVec3::from(
            [179, 195, 211].map(|at| f64::from_bits(long(at)).midpoint(f64::from_bits(long(at + 8)))),
        );
        let system = System::new(record(system::GEO_KEYS), record(system::WKT), middle);
        Ok(Self { file_length, start, count, format, stride, scale, offset, system, laszip })
    }

    /// Gives whole `records` to the sink.
    fn deliver(&self, records: &[u8], sink: &mut Sink<'_>) -> Parsed<()> {
        let point = |record: &[u8]| {
            let short = |at| u16::from_le_bytes(bytes_at(record, at));
            let steps = DVec3::from([0, 4, 8].map(|at| f64::from(i32::from_le_bytes(bytes_at(record, at)))));
            Scanned {
                position: stood_up(self.system.in_metres(steps * self.scale + self.offset)),
                color: FORMATS[self.format].1.map_or([0; 3], |at| [at, at + 2, at + 4].map(short)),
                class: if self.format < FIRST_EXTENDED { record[15] & 31 } else { record[16] },
                intensity: short(12).into(),
            }
        };
        let mut batches = records.chunks(BATCH * self.stride);
        batches.try_for_each(|batch| sink(&batch.chunks_exact(self.stride).map(point).collect::<Vec<_>>()))
    }

    /// Has `fill` give all the records, some at a time.
    fn read_in_turn(&self, sink: &mut Sink<'_>, fill: &mut dyn FnMut(&mut [u8]) -> Parsed<()>) -> Parsed<()> {
        let (mut records, most) = (Vec::new(), ((4 << 20) / self.stride) as u64);
        for first in (0..self.count).step_by(most as usize) {
            records.resize(most.min(self.count - first) as usize * self.stride, 0);
            fill(&mut records)?;
            self.deliver(&records, sink)?;
        }
        Ok(())
    }
}

/// The number and the contents of those that matter. Writers often miscount them, so it stops at the end of `room`.
fn read_records(
    input: &mut dyn Input,
    mut room: std::ops::Range<u64>,
    count: u64,
    are_extended: bool,
) -> Parsed<Vec<(u16, Vec<u8>)>> {
    let (mut found, mut head) = (Vec::new(), vec![0; if are_extended { 60 } else { 54 }]);
    for _ in 0..count.min(1 << 12) {
        let Some(left) = room.end.checked_sub(room.start.saturating_add(head.len() as u64)) else { break };
        input.seek(SeekFrom::Start(room.start))?;
        input.read_exact(&mut head)?;
        let length = match are_extended {
            true => u64::from_le_bytes(bytes_at(&head, 20)),
            false => u16::from_le_bytes(bytes_at(&head, 20)).into(),
        };
        let id = u16::from_le_bytes(bytes_at(&head, 18));
        let matters = match id {
            laz::LazVlr::RECORD_ID => head[2..].starts_with(laz::LazVlr::USER_ID.as_bytes()),
            system::GEO_KEYS | system::WKT => head[2..].starts_with(b"LASF_Projection"),
            _ => false,
        };
        if matters && length <= left.min(LONGEST_RECORD) && found.iter().all(|(known, _)| *known != id) {
            let mut contents = vec![0; length as usize];
            input.read_exact(&mut contents)?;
            found.push((id, contents));
        }
        room.start = (room.start + head.len() as u64).saturating_add(length);
    }
    Ok(found)
}

pub fn about(input: &mut dyn Input) -> Parsed<About> {
    let Header { count, system, .. } = Header::read(input)?;
    Ok(About {
        count,
        system: system.code,
        has_unit: system.has_unit,
        warnings: system.warning().into_iter().collect(),
    })
}

pub fn scan(input: &mut dyn Input, sink: &mut Sink<'_>) -> Parsed<()> {
    let header = Header::read(input)?;
    input.seek(SeekFrom::Start(header.start))?;
    match &header.laszip {
        Some(laszip) => compressed::scan(input, &header, laszip, sink),
        None => header.read_in_turn(sink, &mut |records| Ok(input.read_exact(records)?)),
    }
}
