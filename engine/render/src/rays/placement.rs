//! A body at a place, as `shaders/trace/traversal.glsl` enters it.

use glam::{DAffine3, DMat3, DVec3};

use super::top::Record;
use crate::cell;
use crate::layout::texel;
use crate::visibility::is_mirroring;

/// How thick a flattened thing is taken to be, beside its width.
const THINNEST: f64 = 1e-6;

/// `transform`, given a little thickness if it flattens; `None` if it leaves no area.
pub(super) fn invertible(transform: &DAffine3) -> Option<DAffine3> {
    let mut axes = transform.matrix3.to_cols_array_2d().map(DVec3::from);
    let across = [0, 1, 2].map(|axis| axes[(axis + 1) % 3].cross(axes[(axis + 2) % 3]));
    let thinnest =
        (0..3).max_by(|&a, &b| across[a].length_squared().total_cmp(&across[b].length_squared()))?;
    let (normal, least) = (across[thinnest].try_normalize()?, across[thinnest].length().sqrt() * THINNEST);
    if axes[thinnest].dot(normal).abs() < least {
        let thickness = if is_mirroring(&transform.matrix3.as_mat3()) { -least } else { least };
        axes[thinnest] += normal * (thickness - axes[thinnest].dot(normal));
    }
    let matrix3 = DMat3::from_cols(axes[0], axes[1], axes[2]);
    let is_sound = transform.is_finite()
        && matrix3.inverse_or_zero().as_mat3().abs().to_cols_array().iter().sum::<f32>().is_normal();
    is_sound.then_some(DAffine3 { matrix3, ..*transform })
}

/// The rows of the inverse with the origin's offset, the origin's cell, and `names`.
pub(super) fn record(transform: &DAffine3, names: [u32; 4]) -> Record {
    let (inverse, (cell, offset)) =
        (transform.matrix3.inverse_or_zero().as_mat3(), cell::split(transform.translation));
    let [x, y, z] = [0, 1, 2].map(|row| texel(inverse.row(row), offset[row].to_bits()));
    [x, y, z, cell, names]
}
