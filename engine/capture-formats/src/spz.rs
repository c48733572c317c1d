//! Niantic's `.spz`: a list for each attribute. Versions 1 to 3 are one gzip stream, and 4 a Zstandard stream for each.

use std::io::Read;

use glam::{Vec3, Vec4};
use half::f16;
use longshot_captures::splats::{Gaussian, SplatDraft};
use longshot_files::{Cause, Parsed, contain, ensure};
use rayon::prelude::*;

use crate::{Decoded, bytes_at, coefficients, color_of, with_largest};

const MAGIC: &[u8] = b"NGSP";
const ANTIALIASED: u8 = 1;
const HAS_EXTENSIONS: u8 = 2;
/// What a colour's constant coefficient was multiplied by.
const COLOR_SCALE: f32 = 0.15;
/// A file cannot hold more splats than this for each of its bytes.
const SPLATS_A_BYTE: usize = 64;

struct Header {
    version: u32,
    count: usize,
    degree: u8,
    fraction_bits: u8,
    flags: u8,
}

impl Header {
    fn new(bytes: &[u8], file_length: usize) -> Parsed<Self> {
        ensure!(bytes.starts_with(MAGIC), "this is not an SPZ file");
        ensure!(bytes.len() >= 16, "the file is truncated");
        let [version, count] = [4, 8].map(|at| u32::from_le_bytes(bytes_at(bytes, at)));
        let (count, [degree, fraction_bits, flags]) = (count as usize, bytes_at(bytes, 12));
        if !(1..=4).contains(&version) {
            return Err(Cause::Unsupported(format!("this is SPZ version {version}; 1 to 4 are read")));
        }
        if count / SPLATS_A_BYTE > file_length {
            return Err(Cause::TooLarge(format!("{count} splats are more than the file can hold")));
        }
        ensure!(degree <= 4, "{degree} is no degree of its harmonics");
        ensure!(fraction_bits <= 24, "its positions cannot have {fraction_bits} bits of fraction");
        Ok(Self { version, count, degree, fraction_bits, flags })
    }

    /// Of the positions, opacities, colours, scales, rotations and harmonics.
    fn lengths(&self) -> [usize; 6] {
        let (position, rotation) =
            (if self.version == 1 { 6 } else { 9 }, if self.version < 3 { 3 } else { 4 });
        [position, 1, 3, 3, rotation, 3 * coefficients(self.degree)].map(|each| each * self.count)
    }
}

/// It grows with what is really there, whatever the header claims.
fn unpack(stream: &mut dyn Read, length: usize) -> Parsed<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(length as u64).read_to_end(&mut bytes).map_err(|error| match Cause::from(error) {
        Cause::Io(error) => Cause::Invalid(format!("the data is damaged: {error}")),
        other => other,
    })?;
    if bytes.len() == length { Ok(bytes) } else { Err(Cause::truncated()) }
}

pub fn read(file: &[u8]) -> Parsed<Decoded> {
    let mut gzip = file.starts_with(&[0x1f, 0x8b]).then(|| flate2::bufread::GzDecoder::new(file));
    let start = gzip.as_mut().map(|gzip| unpack(gzip, 16)).transpose()?;
    let header = Header::new(start.as_deref().unwrap_or(file), file.len())?;
    let mut draft = SplatDraft::new(header.count, header.degree)?;
    let lists = match &mut gzip {
        Some(gzip) => {
            let lists = header.lengths().iter().map(|&length| unpack(gzip, length)).collect::<Parsed<_>>()?;
            // The checksum is tested at the stream's end.
            let end = std::io::copy(&mut gzip.take(1 << 20), &mut std::io::sink());
            end.map(|_| lists).map_err(|error| Cause::Invalid(format!("the data is damaged: {error}")))?
        }
        None => streams(file, &header)?,
    };
    draft.add_each(header.count, &|index| gaussian(&header, &lists, index));
    let mut decoded = Decoded { is_antialiased: header.flags & ANTIALIASED != 0, ..draft.into() };
    if header.degree > 3 {
        decoded.warnings.push("harmonics of the fourth degree are left out".into());
    }
    if header.flags & HAS_EXTENSIONS != 0 {
        decoded.warnings.push("its extensions are not read, so it may not be the right way up".into());
    }
    Ok(decoded)
}

fn streams(file: &[u8], header: &Header) -> Parsed<Vec<Vec<u8>>> {
    ensure!(file.len() >= 32, "the file is truncated");
    let (count, table) = (usize::from(file[15]), u32::from_le_bytes(bytes_at(file, 16)) as usize);
    let after = file.get(table..).and_then(|rest| rest.split_at_checked(count * 16));
    let (table, mut rest) = after.ok_or_else(Cause::truncated)?;
    let (mut entries, mut packed) = (table.as_chunks::<16>().0.iter(), Vec::new());
    for length in header.lengths() {
        // An empty list has no stream.
        let entry = if length == 0 { Some(&[0; 16]) } else { entries.next() };
        let sizes = entry.map(|entry| [0, 8].map(|at| u64::from_le_bytes(bytes_at(entry, at))));
        let [stored, _] = sizes
            .filter(|sizes| sizes[1] == length as u64)
            .ok_or_else(|| Cause::Invalid(format!("its streams do not fit its {} splats", header.count)))?;
        let stream;
        (stream, rest) = rest.split_at_checked(stored as usize).ok_or_else(Cause::truncated)?;
        packed.push((stream, length));
    }
    let one = |(stream, length): (&[u8], usize)| match length {
        0 => Ok(Vec::new()),
        _ => contain(|| unpack(&mut ruzstd::StreamingDecoder::new(stream).map_err(Cause::invalid)?, length)),
    };
    packed.into_par_iter().map(one).collect()
}

fn gaussian(header: &Header, lists: &[Vec<u8>], index: usize) -> Gaussian {
    let three = |list: usize, nth: usize| Vec3::from(bytes_at(&lists[list], nth * 3).map(f32::from));
    let coordinate = |axis: usize| match header.version {
        1 => f16::from_le_bytes(bytes_at(&lists[0], index * 6 + axis * 2)).to_f32(),
        _ => {
            let [a, b, c] = bytes_at(&lists[0], index * 9 + axis * 3);
            (i32::from_le_bytes([0, a, b, c]) >> 8) as f32 / (1 << header.fraction_bits) as f32
        }
    };
    let rotation: Vec4 = if header.version < 3 {
        let turn = three(4, index) / 127.5 - 1.0;
        turn.extend((1.0 - turn.length_squared()).max(0.0).sqrt())
    } else {
        let word = u32::from_le_bytes(bytes_at(&lists[4], index * 4));
        let part =
            |shift: u32| (word >> shift & 511) as f32 / if word >> shift & 512 == 0 { 511.0 } else { -511.0 };
        with_largest([20, 10, 0].map(part).into(), (word >> 30) as usize)
    };
    let each = coefficients(header.degree);
    Gaussian {
        position: [0, 1, 2].map(coordinate).into(),
        opacity: f32::from(lists[1][index]) / 255.0,
        color: color_of((three(2, index) / 255.0 - 0.5) / COLOR_SCALE),
        scale: (three(3, index) / 16.0 - 10.0).exp(),
        rotation,
        harmonics: std::array::from_fn(|nth| {
            if nth < each { three(5, index * each + nth) / 128.0 - 1.0 } else { Vec3::ZERO }
        }),
    }
}
