//! A node of either level's tree, as `shaders/trace/traversal.glsl` reads it: the boxes of up to four children, in
//! 255ths of its own. The children's records lie together, and are named by their distance from the node's.

use glam::{DVec3, Vec3};
use longshot_scene::Bounds;

use crate::layout::{Texel, texel};

pub(super) const WIDTH: usize = 4;

/// What a child's record is.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Triangle = 1,
    TwoTriangles,
    Node,
    /// A node whose fourth texel is the cell that its corner is in.
    TopNode,
    Placement,
}

/// `offset` counts texels from the first child's record, and is under 32.
#[derive(Clone, Copy)]
pub(super) struct Child {
    pub bounds: Bounds,
    pub kind: Kind,
    pub offset: usize,
}

/// A side is up to `steps` of the power of two with this biased exponent.
fn exponent(side: f64, steps: f64) -> u32 {
    (((side / steps) as f32).to_bits() >> 23).min(253) + 1
}

/// Where a node's steps start. Small things stand on large ones, and their rays should not start inside the large
/// one's box, so it is the top that falls on a step.
pub(super) fn corner_below(children: &[Child]) -> DVec3 {
    const MARGIN: f64 = 0.01;
    let Some(whole) = children.iter().map(|child| child.bounds).collect::<Bounds>().non_empty() else {
        return DVec3::ZERO;
    };
    let height = whole.size().y;
    let step = f64::from(f32::from_bits(exponent(height, 252.0) << 23));
    let lowest = whole.max.y - ((height / step + MARGIN).ceil() - MARGIN) * step;
    whole.min.with_y(lowest.min(whole.min.y))
}

/// The record stores `stored`, which stands for `corner`; that is below all of the children. Their records start
/// `ahead` texels after this one, in arithmetic that wraps.
pub(super) fn encode(stored: Vec3, corner: DVec3, children: &[Child], ahead: u32) -> [Texel; 3] {
    /// Of a step, for the rounding in the shader.
    const SLACK: f64 = 1e-3;
    let size = children.iter().fold(DVec3::ZERO, |size, child| size.max(child.bounds.max - corner));
    let exponents = size.to_array().map(|side| exponent(side, 254.0));
    let steps = Vec3::from(exponents.map(|exponent| f32::from_bits(exponent << 23))).as_dvec3();
    let (mut low, mut high, mut codes) = ([[0_u8; WIDTH]; 3], [[0_u8; WIDTH]; 3], [0_u8; WIDTH]);
    for (lane, child) in children.iter().enumerate() {
        let [min, max] = [child.bounds.min, child.bounds.max].map(|end| (end - corner) / steps);
        for axis in 0..3 {
            low[axis][lane] = (min[axis] - SLACK).floor() as u8;
            high[axis][lane] = (max[axis] + SLACK).ceil() as u8;
        }
        codes[lane] = (child.offset as u8) << 3 | child.kind as u8;
    }
    let (low, high) = (low.map(u32::from_le_bytes), high.map(u32::from_le_bytes));
    [
        texel(stored, exponents[0] | exponents[1] << 8 | exponents[2] << 16),
        [low[0], low[1], low[2], high[0]],
        [high[1], high[2], ahead, u32::from_le_bytes(codes)],
    ]
}
