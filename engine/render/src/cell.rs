//! Binary64 positions as the GPU holds them: a 64 m cell, and a binary32 offset from its centre.
//!
//! An offset is exact to 2 µm. Each axis of a cell has 42 bits, which reach 1.4 × 10¹⁴ m either way.

use glam::{DVec3, Vec3};

const CELL_SIZE: f64 = 64.0;
const HIGH_BITS: u32 = 10;

/// The low 32 bits of the cell on each axis, then the high bits of all three; and the offset.
pub(crate) fn split(position: DVec3) -> ([u32; 4], Vec3) {
    let cell = (position * CELL_SIZE.recip() + 0.5).floor();
    let [x, y, z] = cell.as_i64vec3().to_array();
    let high = |axis: i64| (axis >> 32) as u32 & ((1 << HIGH_BITS) - 1);
    let highs = high(x) | high(y) << HIGH_BITS | high(z) << (2 * HIGH_BITS);
    ([x as u32, y as u32, z as u32, highs], (position - cell * CELL_SIZE).as_vec3())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_near_the_origin_is_all_offset() {
        assert_eq!(split(DVec3::new(-1e-4, 2.0, -31.0)), ([0; 4], Vec3::new(-1e-4, 2.0, -31.0)));
    }

    #[test]
    fn far_cells_keep_their_high_bits_and_sign() {
        let (cell, offset) = split(DVec3::new(64.0 * (3.0 * 2_f64.powi(32) + 5.0) + 0.25, -64.0, 0.0));
        assert_eq!(cell, [5, u32::MAX, 0, 3 | 1023 << 10]);
        assert_eq!(offset, Vec3::new(0.25, 0.0, 0.0));
    }
}
