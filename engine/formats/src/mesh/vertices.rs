//! Operations on all the attributes of a geometry at once.

use std::hash::Hash;

use longshot_scene::asset::{GeometryData, GeometryError};
use rustc_hash::FxHashMap;

use crate::error::{Cause, Parsed, ensure};

/// Makes sure that the vertices can be indexed, before anything does.
pub(super) fn check(data: &GeometryData) -> Parsed<()> {
    let vertices = data.positions.len();
    let targets = data.morph_targets.iter().flat_map(|t| [&t.positions, &t.normals, &t.tangents]);
    let [first_uvs, second_uvs] = data.uvs.each_ref().map(Vec::len);
    let counts = [data.normals.len(), data.tangents.len(), first_uvs, second_uvs, data.colors.len()];
    for count in
        counts.into_iter().chain([data.joints.len(), data.weights.len()]).chain(targets.map(Vec::len))
    {
        ensure!(count == 0 || count == vertices, "an attribute has {count} values for {vertices} vertices");
    }
    if let Some(&index) = data.indices.iter().find(|&&index| index as usize >= vertices) {
        return Err(Cause::invalid(GeometryError::IndexOutOfRange { index, vertices }));
    }
    match data.positions.iter().position(|position| !position.is_finite()) {
        Some(vertex) => Err(Cause::invalid(GeometryError::NotFinite(vertex))),
        None => Ok(()),
    }
}

/// Zeroes the NaNs that exporters leave in attributes, and says whether there were any.
pub(super) fn zero_non_finite(data: &mut GeometryData) -> bool {
    use bytemuck::cast_slice_mut;
    let mut lists: Vec<&mut [f32]> =
        vec![cast_slice_mut(&mut data.colors), cast_slice_mut(&mut data.weights)];
    lists.extend(data.uvs.iter_mut().map(|uvs| cast_slice_mut(uvs)));
    for target in &mut data.morph_targets {
        let offsets = [&mut target.positions, &mut target.normals, &mut target.tangents];
        lists.extend(offsets.map(|list| cast_slice_mut(list)));
    }
    lists.into_iter().flatten().filter(|value| !value.is_finite()).map(|value| *value = 0.0).count() > 0
}

/// Splits each vertex whose corners differ in `key`, and returns one corner of each new vertex.
pub(super) fn split<K: Hash + Eq>(data: &mut GeometryData, key: impl Fn(usize) -> K) -> Vec<usize> {
    let mut known = FxHashMap::with_capacity_and_hasher(data.positions.len(), Default::default());
    let (mut corners, mut kept) = (Vec::new(), Vec::new());
    for (corner, index) in data.indices.iter_mut().enumerate() {
        *index = *known.entry((*index, key(corner))).or_insert_with(|| {
            corners.push(corner);
            kept.push(*index);
            kept.len() as u32 - 1
        });
    }
    keep(data, &kept);
    corners
}

/// Replaces the vertices by those listed.
fn keep(data: &mut GeometryData, kept: &[u32]) {
    fn gather<T: Copy>(list: &mut Vec<T>, kept: &[u32]) {
        if !list.is_empty() {
            *list = kept.iter().map(|&vertex| list[vertex as usize]).collect();
        }
    }
    gather(&mut data.positions, kept);
    gather(&mut data.normals, kept);
    gather(&mut data.tangents, kept);
    data.uvs.iter_mut().for_each(|uvs| gather(uvs, kept));
    gather(&mut data.colors, kept);
    gather(&mut data.joints, kept);
    gather(&mut data.weights, kept);
    for target in &mut data.morph_targets {
        for offsets in [&mut target.positions, &mut target.normals, &mut target.tangents] {
            gather(offsets, kept);
        }
    }
}
