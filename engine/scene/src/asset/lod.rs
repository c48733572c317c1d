//! Levels of detail: ever fewer triangles over the same vertices, each with its measured error.

use std::path::Path;

use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::{GeometryData, Lod, Topology};
use crate::cache::Entry;

/// A geometry of fewer triangles is cheap enough as it is.
const LEAST_TRIANGLES: usize = 128;
const COARSEST_TRIANGLES: usize = 16;
const MAX_LEVELS: usize = 12;
/// A level that keeps more than this part of the one before is not worth its memory.
const LEAST_GAIN: f64 = 0.8;
/// From this many triangles, reading levels from a file is much faster than making them.
const CACHED_FROM_TRIANGLES: usize = 50_000;
/// How much a change of normal, texture coordinate and colour counts beside a change of shape.
const WEIGHTS: [f32; 3] = [0.5, 1.0, 1.0];
/// Part of the cache's key: raise it when the levels made here change.
const RECIPE: u64 = 1;

impl GeometryData {
    /// Fills `lods`. Small, skinned and morphed geometries get none: their error at rest says nothing of a pose.
    /// Invalid data is left for [`Geometry::new`](super::Geometry::new) to refuse.
    pub fn build_lods(&mut self) {
        self.lods = if self.wants_lods() { self.simplified() } else { Vec::new() };
    }

    /// As [`build_lods`](Self::build_lods), keeping large results in `folder` under a hash of the content.
    pub fn build_lods_cached(&mut self, folder: &Path) {
        if self.indices.len() / 3 < CACHED_FROM_TRIANGLES || !self.wants_lods() {
            return self.build_lods();
        }
        let mut hash = Xxh3::with_seed(RECIPE);
        hash.update(bytemuck::cast_slice(&self.indices));
        hash.update(bytemuck::cast_slice(&self.positions));
        hash.update(bytemuck::cast_slice(&self.attributes().0));
        let entry = Entry::new(folder, hash.digest128());
        self.lods = entry.read().and_then(from_words).unwrap_or_else(|| {
            let lods = self.simplified();
            entry.write(&to_words(&lods));
            lods
        });
    }

    fn wants_lods(&self) -> bool {
        self.topology == Topology::Triangles
            && self.indices.len() / 3 >= LEAST_TRIANGLES
            && self.joints.is_empty()
            && self.morph_targets.is_empty()
            && self.check().is_ok()
    }

    /// What shading reads of each vertex, interleaved, and the weight of each number.
    fn attributes(&self) -> (Vec<f32>, Vec<f32>) {
        let lists: [(&[f32], usize, f32); 4] = [
            (bytemuck::cast_slice(&self.normals), 3, WEIGHTS[0]),
            (bytemuck::cast_slice(&self.uvs[0]), 2, WEIGHTS[1]),
            (bytemuck::cast_slice(&self.uvs[1]), 2, WEIGHTS[1]),
            (bytemuck::cast_slice(&self.colors), 4, WEIGHTS[2]),
        ];
        let present = || lists.iter().filter(|(list, ..)| !list.is_empty());
        let of_vertex =
            |vertex| present().flat_map(move |&(list, width, _)| &list[vertex * width..][..width]);
        let values =
            (0..self.positions.len()).flat_map(of_vertex).map(|&v| if v.is_finite() { v } else { 0.0 });
        (
            values.collect(),
            present().flat_map(|&(_, width, weight)| std::iter::repeat_n(weight, width)).collect(),
        )
    }

    /// Protects the seams of texture coordinates. Creases may go, at the price of their error.
    fn seams(&self) -> Vec<SimplifyVertex> {
        let mut seams = vec![SimplifyVertex::None; self.positions.len()];
        for uvs in self.uvs.iter().filter(|uvs| !uvs.is_empty()) {
            let mut first_at = FxHashMap::default();
            for (vertex, position) in self.positions.iter().enumerate() {
                let first = *first_at.entry(position.to_array().map(f32::to_bits)).or_insert(vertex);
                if uvs[first] != uvs[vertex] {
                    seams[vertex] = SimplifyVertex::Protect;
                }
            }
        }
        seams
    }

    fn simplified(&self) -> Vec<Lod> {
        let _span = tracing::debug_span!("levels of detail").entered();
        let Ok(positions) = VertexDataAdapter::new(bytemuck::cast_slice(&self.positions), 12, 0) else {
            return Vec::new();
        };
        let ((attributes, weights), seams) = (self.attributes(), self.seams());
        // An open border may be where another primitive joins, and moving it would open a crack.
        let options = SimplifyOptions::LockBorder | SimplifyOptions::Permissive;
        let scale = meshopt::simplify_scale(&positions);
        let mut lods: Vec<Lod> = Vec::new();
        while lods.len() < MAX_LEVELS {
            let (finer, finer_error) =
                lods.last().map_or((&self.indices, 0.0), |lod| (&lod.indices, lod.error));
            let (target, mut error) = (finer.len() / 6, 0.0);
            if target < COARSEST_TRIANGLES {
                break;
            }
            let mut indices = meshopt::simplify_with_attributes_and_locks(
                finer,
                &positions,
                &attributes,
                &weights,
                weights.len() * size_of::<f32>(),
                &seams,
                target * 3,
                1.0,
                options,
                Some(&mut error),
            );
            if indices.is_empty() || indices.len() as f64 > finer.len() as f64 * LEAST_GAIN {
                break;
            }
            meshopt::optimize_vertex_cache_in_place(&mut indices, self.positions.len());
            indices.shrink_to_fit();
            // Each level strays from the one before in its own direction, so errors add as squares.
            lods.push(Lod { indices, error: f32::hypot(finer_error, error * scale) });
        }
        lods
    }
}

/// For each level its error, its count of indices and the indices.
fn to_words(lods: &[Lod]) -> Vec<u32> {
    let header = |lod: &Lod| [lod.error.to_bits(), lod.indices.len() as u32];
    lods.iter().flat_map(|lod| header(lod).into_iter().chain(lod.indices.iter().copied())).collect()
}

fn from_words(words: Vec<u32>) -> Option<Vec<Lod>> {
    let (mut words, mut lods) = (words.into_iter(), Vec::new());
    while let Some(error) = words.next() {
        let count = words.next()? as usize;
        lods.push(Lod { indices: words.by_ref().take(count).collect(), error: f32::from_bits(error) });
    }
    Some(lods)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use glam::Vec3;

    use super::*;
    use crate::asset::Geometry;

    const TUBE: f32 = 3.0;

    fn torus(around: u32, across: u32) -> GeometryData {
        let mut data = GeometryData::default();
        for (i, j) in (0..around * across).map(|vertex| (vertex / across, vertex % across)) {
            let (u, v) = (TAU * i as f32 / around as f32, TAU * j as f32 / across as f32);
            let outward = Vec3::new(u.cos(), u.sin(), 0.0);
            let normal = outward * v.cos() + Vec3::Z * v.sin();
            data.positions.push(outward * 10.0 + normal * TUBE);
            data.normals.push(normal);
            let at = |di, dj| (i + di) % around * across + (j + dj) % across;
            data.indices.extend([at(0, 0), at(1, 0), at(1, 1), at(0, 0), at(1, 1), at(0, 1)]);
        }
        data
    }

    #[test]
    fn levels_shrink_and_stray_about_as_far_as_they_say() {
        let mut data = torus(100, 40);
        data.build_lods();
        assert!(data.lods.len() >= 6);
        assert!(data.lods.is_sorted_by(|a, b| a.indices.len() > b.indices.len() && a.error <= b.error));
        for lod in &data.lods {
            let strays = lod.indices.as_chunks::<3>().0.iter().map(|corners| {
                let middle = corners.iter().map(|&i| data.positions[i as usize]).sum::<Vec3>() / 3.0;
                (middle.distance(middle.with_z(0.0).normalize() * 10.0) - TUBE).abs()
            });
            let worst = strays.fold(0.0, f32::max);
            assert!(worst < 2.0 * lod.error && lod.error < 10.0 * worst, "{worst} against {}", lod.error);
        }
        Geometry::new(data).unwrap();
    }

    #[test]
    fn small_morphed_and_invalid_geometries_get_none() {
        let morphed = GeometryData { morph_targets: vec![Default::default()], ..torus(40, 20) };
        let mut invalid = torus(40, 20);
        invalid.indices[0] = u32::MAX;
        for mut data in [torus(6, 4), morphed, invalid] {
            data.build_lods();
            assert!(data.lods.is_empty());
        }
    }

    #[test]
    fn the_cache_is_read_back_and_a_damaged_one_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let levels = || {
            let mut data = torus(250, 100);
            data.build_lods_cached(folder.path());
            data.lods.into_iter().map(|lod| (lod.indices, lod.error)).collect::<Vec<_>>()
        };
        let made = levels();
        let path = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        let key = u128::from_str_radix(path.file_stem().unwrap().to_str().unwrap(), 16).unwrap();
        Entry::new(folder.path(), key).write(&to_words(&[Lod { indices: vec![0, 1, 2], error: 7.0 }]));
        assert_eq!(levels(), [(vec![0, 1, 2], 7.0)]);
        std::fs::write(&path, [1; 64]).unwrap();
        assert_eq!(levels(), made);
    }
}
