//! Levels of detail: ever fewer triangles, each level with its own vertices and its measured error.
//!
//! The vertices that remain are moved to fit the surface best. A level that kept a subset of them would lie
//! inside every curve, and need about twice the triangles to look as good.

use std::path::Path;

use bytemuck::{Pod, cast_slice};
use glam::{Vec3, Vec4};
use longshot_files::Cache;
use meshopt::{SimplifyOptions, SimplifyVertex};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::{GeometryData, Lod, Topology};
use crate::Bounds;

/// A geometry of fewer triangles is cheap enough as it is.
const LEAST_TRIANGLES: usize = 128;
const COARSEST_TRIANGLES: usize = 16;
const MAX_LEVELS: usize = 20;
/// How much of the level before each level aims to keep.
const KEPT_PERCENT: usize = 55;
/// A level that keeps more than this part of the one before is not worth its memory.
const LEAST_GAIN: f64 = 0.8;
/// Errors add up from level to level, so each is made from the finest that has at most this many triangles.
const MOST_SOURCE_TRIANGLES: usize = 32_768;
/// From this many triangles, reading levels from a file is much faster than making them.
const CACHED_FROM_TRIANGLES: usize = 50_000;
const CACHE_BYTES: u64 = 1 << 30;
/// The most numbers of a vertex that the simplifier takes beside its position.
const MOST_ATTRIBUTES: usize = 32;
/// Part of the cache's key: raise it when the levels made here change.
const RECIPE: u64 = 2;

/// A level as the simplifier and the cache take it.
#[derive(Clone, Default)]
struct Packed {
    error: f32,
    indices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    /// Each vertex's [`GeometryData::shading`], one vertex after another.
    attributes: Vec<f32>,
}

impl GeometryData {
    /// Fills `lods`. Small, skinned and morphed geometries get none: their error at rest says nothing of a pose.
    /// Invalid data is left for [`Geometry::new`](super::Geometry::new) to refuse.
    pub fn build_lods(&mut self) {
        self.build_lods_by(Self::simplified);
    }

    /// As [`build_lods`](Self::build_lods), keeping large results in `folder` under a hash of the content.
    pub fn build_lods_cached(&mut self, folder: &Path) {
        if self.indices.len() / 3 < CACHED_FROM_TRIANGLES {
            return self.build_lods();
        }
        self.build_lods_by(|data| {
            let mut hash = Xxh3::with_seed(RECIPE);
            hash.update(cast_slice(&data.indices));
            hash.update(cast_slice(&data.positions));
            for (list, ..) in data.shading() {
                hash.update(&list.len().to_ne_bytes());
                hash.update(cast_slice(list));
            }
            let (cache, key) = (Cache::new(folder, CACHE_BYTES), hash.digest128());
            cache
                .read(key)
                .map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
                .and_then(from_words)
                .unwrap_or_else(|| {
                    let levels = data.simplified();
                    cache.write(key, cast_slice(&to_words(&levels)));
                    levels
                })
        });
    }

    fn build_lods_by(&mut self, make: impl FnOnce(&Self) -> Vec<Packed>) {
        self.lods.clear();
        if self.topology == Topology::Triangles
            && self.indices.len() / 3 >= LEAST_TRIANGLES
            && self.joints.is_empty()
            && self.morph_targets.is_empty()
            && self.check().is_ok()
            && self.widths().iter().sum::<usize>() <= MOST_ATTRIBUTES
        {
            let bounds =
                Bounds::of_points(self.indices.iter().map(|&i| self.positions[i as usize].as_dvec3()));
            self.lods = make(self).into_iter().map(|level| self.unpacked(level, &bounds)).collect();
        }
    }

    /// What shading reads of the vertices, and how much a change of each counts beside a change of shape.
    fn shading(&self) -> Vec<(&[f32], f32)> {
        let uvs = self.uvs.iter().map(|set| (cast_slice(set), 1.0));
        let last = [(cast_slice(&self.colors), 1.0), (cast_slice(&self.tangents), 0.0)];
        [(cast_slice(&self.normals), 0.5)].into_iter().chain(uvs).chain(last).collect()
    }

    /// The numbers that each of [`Self::shading`] has for one vertex; 0 if there are none.
    fn widths(&self) -> Vec<usize> {
        self.shading().iter().map(|(list, _)| list.len() / self.positions.len()).collect()
    }

    fn packed(&self) -> Packed {
        let lists: Vec<_> = self.shading().into_iter().map(|(list, _)| list).zip(self.widths()).collect();
        let of_vertex =
            |vertex| lists.iter().flat_map(move |&(list, width)| &list[vertex * width..][..width]);
        let attributes =
            (0..self.positions.len()).flat_map(of_vertex).map(|&v| if v.is_finite() { v } else { 0.0 });
        let (indices, positions) = (self.indices.clone(), cast_slice(&self.positions).to_vec());
        Packed { error: 0.0, indices, positions, attributes: attributes.collect() }
    }

    fn unpacked(&self, level: Packed, bounds: &Bounds) -> Lod {
        fn column<T: Pod>(level: &Packed, widths: &[usize], which: usize) -> Vec<T> {
            let (first, stride) = (widths[..which].iter().sum::<usize>(), widths.iter().sum());
            let vertices = level.attributes.chunks_exact(stride).filter(|_| widths[which] > 0);
            vertices
                .map(|vertex| bytemuck::pod_read_unaligned(cast_slice(&vertex[first..][..widths[which]])))
                .collect()
        }
        let (widths, sets) = (self.widths(), self.uvs.iter().len());
        // Culling goes by the bounds at full detail.
        let inside =
            |position: &[f32; 3]| Vec3::from(*position).max(bounds.min.as_vec3()).min(bounds.max.as_vec3());
        let geometry = Self {
            positions: level.positions.iter().map(inside).collect(),
            normals: column(&level, &widths, 0).into_iter().map(|n: Vec3| n.normalize_or(Vec3::Y)).collect(),
            uvs: (1..=sets).map(|set| column(&level, &widths, set)).collect(),
            colors: column(&level, &widths, sets + 1).into_iter().map(|c: Vec4| c.max(Vec4::ZERO)).collect(),
            tangents: column(&level, &widths, sets + 2),
            indices: level.indices,
            ..Self::default()
        };
        Lod { geometry, error: level.error }
    }

    fn simplified(&self) -> Vec<Packed> {
        let _span = tracing::debug_span!("levels of detail").entered();
        let widths = self.widths();
        let weights = self.shading().into_iter().zip(&widths);
        let weights: Vec<f32> =
            weights.flat_map(|((_, weight), &n)| std::iter::repeat_n(weight, n)).collect();
        let uvs = widths[0]..widths[..=self.uvs.iter().len()].iter().sum();
        let mut levels = vec![self.packed()];
        while let Some(last) = levels.last().filter(|_| levels.len() <= MAX_LEVELS) {
            let target = last.indices.len() / 3 * KEPT_PERCENT / 100;
            if target < COARSEST_TRIANGLES {
                break;
            }
            let source =
                levels.iter().find(|level| level.indices.len() / 3 <= MOST_SOURCE_TRIANGLES).unwrap_or(last);
            let mut level = source.simplified(target, &weights, &source.seams(weights.len(), uvs.clone()));
            if level.indices.is_empty() || level.indices.len() as f64 > last.indices.len() as f64 * LEAST_GAIN
            {
                break;
            }
            level.error = level.error.max(last.error);

            levels.push(level);
        }
        levels.split_off(1)
    }
}

impl Packed {
    /// Protects the seams of the attributes in `uvs`. Creases may go, at the price of their error.
    fn seams(&self, stride: usize, uvs: std::ops::Range<usize>) -> Vec<SimplifyVertex> {
        let mut first_at = FxHashMap::default();
        let mut is_seam =
            |position: &[f32; 3], own| *first_at.entry(position.map(f32::to_bits)).or_insert(own) != own;
        let vertices = self.positions.iter().zip(self.attributes.chunks_exact(stride));
        let seams = vertices
            .map(|(position, attributes)| !uvs.is_empty() && is_seam(position, &attributes[uvs.clone()]));
        seams.map(|seam| if seam { SimplifyVertex::Protect } else { SimplifyVertex::None }).collect()
    }

    fn simplified(&self, triangles: usize, weights: &[f32], seams: &[SimplifyVertex]) -> Self {
        let (Self { mut indices, mut positions, mut attributes, .. }, mut error) = (self.clone(), 0.0);
        // An open border may be where another primitive joins, and moving it would open a crack.
        let options =
            SimplifyOptions::LockBorder | SimplifyOptions::Permissive | SimplifyOptions::ErrorAbsolute;
        let count = meshopt::simplify_with_update(
            &mut indices,
            &mut positions,
            &mut attributes,
            weights,
            size_of_val(weights),
            Some(seams),
            triangles * 3,
            f32::MAX,
            options,
            Some(&mut error),
        );
        // Each level strays from its source in its own direction, so errors add as squares.
        let mut level = Self { error: self.error.hypot(error), ..Self::default() };
        level.indices = meshopt::optimize_vertex_cache(&indices[..count], positions.len());
        let mut places = vec![None; positions.len()];
        for index in &mut level.indices {
            let old = *index as usize;
            *index = *places[old].get_or_insert_with(|| {
                level.positions.push(positions[old]);
                level.attributes.extend(&attributes[old * weights.len()..][..weights.len()]);
                level.positions.len() as u32 - 1
            });
        }
        level
    }
}

/// Each level's error, then its indices, positions and attributes, each after its length.
fn to_words(levels: &[Packed]) -> Vec<u32> {
    let mut words = Vec::new();
    for level in levels {
        words.push(level.error.to_bits());
        for list in [&level.indices[..], cast_slice(&level.positions), cast_slice(&level.attributes)] {
            words.push(list.len() as u32);
            words.extend(list);
        }
    }
    words
}

fn from_words(words: Vec<u32>) -> Option<Vec<Packed>> {
    let (mut words, mut levels) = (words.into_iter(), Vec::new());
    while let Some(error) = words.next() {
        let mut list = || words.next().map(|count| words.by_ref().take(count as usize).collect::<Vec<u32>>());
        let (indices, positions, attributes) = (list()?, list()?, bytemuck::cast_vec(list()?));
        let positions = bytemuck::try_cast_slice(&positions).ok()?.to_vec();
        levels.push(Packed { error: f32::from_bits(error), indices, positions, attributes });
    }
    Some(levels)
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
        assert!(
            data.lods.is_sorted_by(
                |a, b| a.geometry.indices.len() > b.geometry.indices.len() && a.error <= b.error
            )
        );
        for lod in &data.lods {
            let strays = lod.geometry.indices.as_chunks::<3>().0.iter().map(|corners| {
                let middle = corners.iter().map(|&i| lod.geometry.positions[i as usize]).sum::<Vec3>() / 3.0;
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
            data.lods
                .into_iter()
                .map(|lod| (lod.geometry.indices, lod.geometry.normals, lod.error))
                .collect::<Vec<_>>()
        };
        let made = levels();
        let path = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        let key = u128::from_str_radix(path.file_stem().unwrap().to_str().unwrap(), 16).unwrap();
        let planted = to_words(&[Packed { error: 7.0, ..Packed::default() }]);
        Cache::new(folder.path(), CACHE_BYTES).write(key, cast_slice(&planted));
        assert_eq!(levels(), [(vec![], vec![], 7.0)]);
        std::fs::write(&path, [1; 64]).unwrap();
        assert_eq!(levels(), made);
    }
}
