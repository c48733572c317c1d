//! PlayCanvas's compressed PLY: four words a splat, as fractions of the ranges of its chunk.

use glam::{Vec3, Vec4};
use longshot_captures::splats::{Gaussian, SplatDraft};
use longshot_files::{Cause, Parsed, ensure};

use super::{Layout, Rows, three};
use crate::{Decoded, Input, w_last, with_largest};

const CHUNK: usize = 256;

/// Fields of a word from 0 to 1, the highest first, given their bits.
fn fractions<const N: usize>(word: u32, bits: [u32; N]) -> [f32; N] {
    let mut below: u32 = bits.iter().sum();
    bits.map(|bits| {
        below -= bits;
        (word >> below & ((1 << bits) - 1)) as f32 / ((1 << bits) - 1) as f32
    })
}

pub(super) fn read(layout: &Layout, input: &mut dyn Input) -> Parsed<Decoded> {
    let (vertices, rest) = (layout.vertices()?, layout.element("sh").filter(|own| own.count > 0));
    let chunks = layout
        .element("chunk")
        .ok_or_else(|| Cause::invalid("its splats are packed, and it has no chunks"))?;
    ensure!(
        chunks.count >= vertices.count.div_ceil(CHUNK),
        "it has too few chunks for its {} splats",
        vertices.count
    );
    ensure!(rest.is_none_or(|own| own.count == vertices.count), "its harmonics are not one for each splat");
    let columns = vertices.needs(["packed_position", "packed_rotation", "packed_scale", "packed_color"])?;
    let limits = [
        Some([chunks.needs(["min_x", "min_y", "min_z"])?, chunks.needs(["max_x", "max_y", "max_z"])?]),
        Some([
            chunks.needs(["min_scale_x", "min_scale_y", "min_scale_z"])?,
            chunks.needs(["max_scale_x", "max_scale_y", "max_scale_z"])?,
        ]),
        // The first version has no range of colours.
        chunks
            .columns(["min_r", "min_g", "min_b"])
            .zip(chunks.columns(["max_r", "max_g", "max_b"]))
            .map(Into::into),
    ];
    let (degree, harmonics) = rest.map(|own| own.harmonics()).unwrap_or_default();
    let mut rows = Rows::new(input, layout)?;
    let mut draft = SplatDraft::new(vertices.count, degree)?;

    let (mut ranges, mut words) = (Vec::new(), Vec::new());
    let ranges_of = |_, row: &[f64]| {
        limits.map(|own| own.map_or([Vec3::ZERO, Vec3::ONE], |own| own.map(|end| three(row, end).as_vec3())))
    };
    rows.read("chunk", &ranges_of, &mut |more| {
        ranges.extend_from_slice(more);
        Ok(())
    })?;
    rows.read("vertex", &|_, row: &[f64]| columns.map(|column| row[column] as u32), &mut |more| {
        words.extend_from_slice(more);
        Ok(())
    })?;
    let gaussian = |index: usize| {
        let [position, rotation, scale, color] = words[index];
        let within = |nth: usize, part: Vec3| {
            let [min, max] = ranges[index / CHUNK][nth];
            min + (max - min) * part
        };
        let color = Vec4::from(fractions(color, [8; 4]));
        Gaussian {
            position: within(0, fractions(position, [11, 10, 11]).into()),
            scale: within(1, fractions(scale, [11, 10, 11]).into()).exp(),
            rotation: w_last(with_largest(
                Vec3::from(fractions(rotation, [10; 3])) * 2.0 - 1.0,
                (rotation >> 30) as usize,
            )),
            color: within(2, color.truncate()),
            opacity: color.w,
            ..Gaussian::default()
        }
    };
    if degree == 0 {
        draft.add_each(vertices.count, &gaussian);
        return Ok(draft.into());
    }
    let with_harmonics = |index: usize, row: &[f64]| {
        let mut own = gaussian(index);
        for (own, &columns) in own.harmonics.iter_mut().zip(&harmonics) {
            *own = ((three(row, columns).as_vec3() + 0.5) / 256.0 - 0.5) * 8.0;
        }
        own.packed()
    };
    rows.read("sh", &with_harmonics, &mut |packed| {
        draft.add(packed);
        Ok(())
    })?;
    Ok(draft.into())
}
