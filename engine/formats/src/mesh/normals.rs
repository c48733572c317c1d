//! Normals for triangles that have none, or broken ones.

use glam::{DVec3, Vec3};
use longshot_scene::asset::GeometryData;
use rayon::slice::ParallelSliceMut;

use super::vertices;

/// The cosine of 30°: faces that meet more sharply than this make a crease.
const CREASE: f64 = 0.866;
/// Past this many faces round one point, comparing each with each costs too much, and they stay flat.
const MOST_NEIGHBOURS: usize = 256;

/// How a face without normals is shaded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Smoothing {
    /// Smooth except at creases, which suits both scans and machined parts.
    #[default]
    ByAngle,
    Flat,
    /// Smooth with the other faces of the same group.
    Group(u32),
}

/// Makes the normals that are missing or zero from the faces that meet at each position.
pub(super) fn fill_in(data: &mut GeometryData, smoothing: &[Smoothing]) {
    data.normals.resize(data.positions.len(), Vec3::ZERO);
    if !data.normals.contains(&Vec3::ZERO) {
        return;
    }
    let triangles = data.indices.as_chunks().0.iter();
    let areas: Vec<_> = triangles.map(|&triangle| area(triangle, |vertex| data.positions[vertex])).collect();
    let faces: Vec<_> = areas.iter().map(|area| area.normalize_or_zero()).collect();
    let mut normals: Vec<_> = data.indices.iter().map(|&vertex| data.normals[vertex as usize]).collect();

    let (corners, starts) = corners_by_place(data);
    for meeting in starts.windows(2).map(|ends| &corners[ends[0] as usize..ends[1] as usize]) {
        // Most corners of a meeting have the same sum, and so the same normal.
        let mut latest = (DVec3::NAN, Vec3::ZERO);
        for corner in meeting.iter().map(|&corner| corner as usize) {
            let face = corner / 3;
            let blends = |other: &usize| match smoothing[face] {
                Smoothing::ByAngle => faces[face].dot(faces[*other]) > CREASE,
                group => smoothing[*other] == group,
            };
            if normals[corner] != Vec3::ZERO {
                continue;
            }
            let sum = if smoothing[face] == Smoothing::Flat || meeting.len() > MOST_NEIGHBOURS {
                areas[face]
            } else {
                let others = meeting.iter().map(|&other| other as usize / 3);
                others.filter(blends).map(|other| areas[other]).sum()
            };
            if sum != latest.0 {
                latest = (sum, unit(sum));
            }
            normals[corner] = latest.1;
        }
    }
    drop((corners, starts, areas, faces));
    let kept = vertices::split(data, |corner| normals[corner].to_array().map(f32::to_bits));
    data.normals = kept.into_iter().map(|corner| normals[corner]).collect();
}

/// The corners, with those at one position together and in order; and where each such run starts, and the last ends.
fn corners_by_place(data: &GeometryData) -> (Vec<u32>, Vec<u32>) {
    let bits = |position: &Vec3| (*position + Vec3::ZERO).to_array().map(f32::to_bits);
    let mut sorted: Vec<_> = data.positions.iter().map(bits).zip(0_u32..).collect();
    sorted.par_sort_unstable_by_key(|&([x, y, z], _)| (u64::from(x) << 32 | u64::from(y), z));
    // The first vertex at a position stands for all, so that runs follow the mesh's own order in memory.
    let mut places = vec![0; sorted.len()];
    for same in sorted.chunk_by(|a, b| a.0 == b.0) {
        let first = same.iter().fold(u32::MAX, |first, &(_, vertex)| first.min(vertex));
        same.iter().for_each(|&(_, vertex)| places[vertex as usize] = first);
    }
    drop(sorted);
    let mut starts = vec![0_u32; places.len() + 1];
    data.indices.iter().for_each(|&vertex| starts[places[vertex as usize] as usize] += 1);
    (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
    let mut corners = vec![0; data.indices.len()];
    for (corner, &vertex) in data.indices.iter().enumerate().rev() {
        let start = &mut starts[places[vertex as usize] as usize];
        *start -= 1;
        corners[*start as usize] = corner as u32;
    }
    (corners, starts)
}

/// Gives every triangle its own normal, as glTF asks, in each morph target too.
pub(super) fn make_flat(data: &mut GeometryData) {
    let triangles = data.indices.as_chunks().0;
    let faces: Vec<_> = triangles.iter().map(|&t| unit(area(t, |vertex| data.positions[vertex]))).collect();
    let morphs = !data.morph_targets.is_empty();
    // Triangles that share a plane at rest need not share one when morphed.
    let key =
        |corner: usize| (faces[corner / 3].to_array().map(f32::to_bits), if morphs { corner / 3 } else { 0 });
    let corners = vertices::split(data, key);
    data.normals = corners.iter().map(|corner| faces[corner / 3]).collect();

    let triangles = data.indices.as_chunks().0;
    for target in data.morph_targets.iter_mut().filter(|target| !target.positions.is_empty()) {
        let morphed = |vertex: usize| data.positions[vertex] + target.positions[vertex];
        let offset = |corner: &usize| unit(area(triangles[corner / 3], morphed)) - faces[corner / 3];
        target.normals = corners.iter().map(offset).collect();
    }
}

/// Makes every normal of unit length; one that is zero or NaN is taken from the triangles round it.
pub(super) fn repair(data: &mut GeometryData) {
    data.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    if !data.normals.contains(&Vec3::ZERO) {
        return;
    }
    let mut sums = vec![DVec3::ZERO; data.positions.len()];
    for &triangle in data.indices.as_chunks().0 {
        let area = area(triangle, |vertex| data.positions[vertex]);
        triangle.iter().for_each(|&vertex| sums[vertex as usize] += area);
    }
    for (normal, sum) in data.normals.iter_mut().zip(sums).filter(|(normal, _)| **normal == Vec3::ZERO) {
        *normal = unit(sum);
    }
}

/// Along the normal and as long as twice the area; in binary64, where tiny triangles do not vanish.
fn area(triangle: [u32; 3], position: impl Fn(usize) -> Vec3) -> DVec3 {
    let [a, b, c] = triangle.map(|vertex| position(vertex as usize).as_dvec3());
    (b - a).cross(c - a)
}

fn unit(direction: DVec3) -> Vec3 {
    // Adding zero turns −0 into 0, so that equal normals have equal bits.
    direction.normalize_or(DVec3::Y).as_vec3() + Vec3::ZERO
}
