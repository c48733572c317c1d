//! Operations on all the attributes of a geometry at once.

use std::hash::Hash;

use glam::Vec4;
use longshot_scene::asset::{GeometryData, GeometryError, MorphTarget};
use rustc_hash::FxHashMap;

use crate::error::{Cause, Parsed, ensure};

/// Makes sure that the vertices can be indexed, before anything does.
pub(super) fn check(data: &GeometryData) -> Parsed<()> {
    let vertices = data.positions.len();
    let targets = data.morph_targets.iter().flat_map(|t| [&t.positions, &t.normals, &t.tangents]);
    let counts = [data.normals.len(), data.tangents.len(), data.colors.len()];
    let is_whole = data.joints.len().is_multiple_of(vertices) && data.weights.len() == data.joints.len();
    ensure!(is_whole, "an attribute has {} values for {vertices} vertices", data.joints.len());
    for count in counts.into_iter().chain(data.uvs.iter().map(Vec::len)).chain(targets.map(Vec::len)) {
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

/// Makes each vertex's joint weights add up to 1.
pub(super) fn normalize_weights(data: &mut GeometryData) {
    data.weights.iter_mut().for_each(|weights| *weights = weights.max(Vec4::ZERO));
    let vertices = data.positions.len();
    for vertex in 0..vertices.min(data.weights.len()) {
        let sum: f32 = data.influences(vertex).map(|(_, weight)| weight).sum();
        let is_usable = sum > 0.0 && sum.is_finite();
        for weights in data.weights[vertex..].iter_mut().step_by(vertices) {
            *weights = if is_usable { *weights / sum } else { Vec4::ZERO };
        }
        if !is_usable {
            data.weights[vertex] = Vec4::X;
        }
    }
}

/// Splits each vertex whose corners differ in `key`, and returns one corner of each new vertex.
pub(super) fn split<K: Hash + Eq>(data: &mut GeometryData, key: impl Fn(usize) -> K) -> Vec<usize> {
    // Most vertices are not split, so only what differs from a vertex's first corner is hashed.
    let (mut firsts, mut others) = (vec![u32::MAX; data.positions.len()], FxHashMap::default());
    let (mut corners, mut kept) = (Vec::new(), Vec::new());
    for (corner, index) in data.indices.iter_mut().enumerate() {
        let (own, first, next) = (key(corner), &mut firsts[*index as usize], kept.len() as u32);
        *first = next.min(*first);
        let is_first = *first == next || key(corners[*first as usize]) == own;
        let vertex = if is_first { *first } else { *others.entry((*index, own)).or_insert(next) };
        if vertex == next {
            corners.push(corner);
            kept.push(*index);
        }
        *index = vertex;
    }
    *data = GeometryData { indices: std::mem::take(&mut data.indices), ..gathered(data, &kept) };
    corners
}

/// The faces with these `indices`, and only the vertices that they use.
pub(crate) fn part_of(data: &GeometryData, mut indices: Vec<u32>) -> GeometryData {
    let (mut known, mut kept) = (FxHashMap::default(), Vec::new());
    for index in &mut indices {
        *index = *known.entry(*index).or_insert_with(|| {
            kept.push(*index);
            kept.len() as u32 - 1
        });
    }
    GeometryData { indices, ..gathered(data, &kept) }
}

/// The vertices that are listed, with no faces.
fn gathered(data: &GeometryData, kept: &[u32]) -> GeometryData {
    /// A skin's lists hold several rounds of all the vertices.
    fn gather<T: Copy>(list: &[T], vertices: usize, kept: &[u32]) -> Vec<T> {
        let rounds = list.chunks(vertices.max(1));
        let mut gathered = Vec::with_capacity(rounds.len() * kept.len());
        rounds.for_each(|round| gathered.extend(kept.iter().map(|&vertex| round[vertex as usize])));
        gathered
    }
    let vertices = data.positions.len();
    let target = |target: &MorphTarget| MorphTarget {
        positions: gather(&target.positions, vertices, kept),
        normals: gather(&target.normals, vertices, kept),
        tangents: gather(&target.tangents, vertices, kept),
    };
    GeometryData {
        topology: data.topology,
        positions: gather(&data.positions, vertices, kept),
        normals: gather(&data.normals, vertices, kept),
        tangents: gather(&data.tangents, vertices, kept),
        uvs: data.uvs.iter().map(|uvs| gather(uvs, vertices, kept)).collect(),
        colors: gather(&data.colors, vertices, kept),
        joints: gather(&data.joints, vertices, kept),
        weights: gather(&data.weights, vertices, kept),
        morph_targets: data.morph_targets.iter().map(target).collect(),
        indices: Vec::new(),
    }
}
