//! The chances with which `shaders/trace/sky.glsl` chooses among the parts of a sky.
//!
//! They follow only what is above the mean, since materials find the rest well by themselves; see Karlík and
//! others, "MIS Compensation" (2019).

use std::f32::consts::PI;

use longshot_scene::asset::HdrImage;
use longshot_scene::sky::luminance;

use crate::layout::Texel;

const LEVELS: u32 = 7;
const SIDE: usize = 1 << LEVELS;
/// With less of its light above the mean than this, a sky is not worth a ray of its own.
const LEAST_EXCESS: f32 = 0.02;

/// A quadtree in the order of a heap; `None` for a sky that is nearly even.
pub(super) fn chances(picture: &HdrImage) -> Option<Vec<Texel>> {
    let (width, height) = (picture.width as usize, picture.height as usize);
    let covered = |cell: usize, length: usize| cell * length / SIDE..((cell + 1) * length).div_ceil(SIDE);
    let area = |cell: usize| ((cell / SIDE) as f32 + 0.5) / SIDE as f32 * PI;
    let brightness = |cell: usize| {
        let (columns, rows) = (covered(cell % SIDE, width), covered(cell / SIDE, height));
        let count = (columns.len() * rows.len()).max(1) as f32;
        let texels = rows.flat_map(|row| &picture.rgb[row * width..][columns.clone()]);
        texels.map(|&rgb| luminance(rgb.into())).sum::<f32>() / count
    };
    let cells: Vec<_> = (0..SIDE * SIDE).map(|cell| (brightness(cell), area(cell).sin())).collect();
    let total: f32 = cells.iter().map(|(light, area)| light * area).sum();
    let mean = total / cells.iter().map(|(_, area)| area).sum::<f32>();
    let excess = |&(light, area): &(f32, f32)| (light - mean).max(0.0) * area;
    let sum: f32 = cells.iter().map(excess).sum();
    if !sum.is_normal() || sum < LEAST_EXCESS * total {
        return None;
    }

    let gather = |bits: usize| (0..LEVELS).map(|level| (bits >> (2 * level) & 1) << level).sum::<usize>();
    let mut level: Vec<f32> =
        (0..SIDE * SIDE).map(|at| excess(&cells[gather(at >> 1) * SIDE + gather(at)]) / sum).collect();
    let mut levels = Vec::new();
    while level.len() > 1 {
        levels.push(bytemuck::pod_collect_to_vec::<_, Texel>(&level));
        level = level.chunks(4).map(|four| four.iter().sum()).collect();
    }
    Some(levels.into_iter().rev().flatten().collect())
}
