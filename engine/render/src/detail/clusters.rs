//! The hierarchy of clusters, after Karis et al., "Nanite: A Deep Dive" (SIGGRAPH 2021).
//!
//! Neighbouring clusters are grouped, each group is simplified within its fixed border, and the result is cut into
//! the next level's clusters. All that goes into a group and comes out of it shares one sphere and one error, so
//! every cluster can decide alone whether to be drawn, and the choices never leave a crack.
//!
//! meshopt does each step. Its own loop over them runs on one core, cannot be stopped, and never moves a vertex.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use meshopt::VertexDataAdapter;
use rayon::prelude::*;

use super::piece::{Piece, Simplifier, renumber};
use super::{CUT_FROM, Detail, LEAST_GAIN, NO_ERROR};

const MOST_TRIANGLES: usize = 128;
const CLUSTERS_A_GROUP: usize = 12;
const KEPT_PERCENT: usize = 35;
/// Full detail is cut this many triangles at a time.
const CHUNK: usize = 1 << 14;
/// Keeps a group's sphere and error above its members', however a view rounds them.
const GROWTH: f32 = 1.001;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

impl Sphere {
    pub(crate) fn around(spheres: impl Iterator<Item = Self> + Clone) -> Self {
        let (min, max) = spheres.clone().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), sphere| {
            (min.min(sphere.centre - sphere.radius), max.max(sphere.centre + sphere.radius))
        });
        let centre = min.midpoint(max);
        let radius = spheres.map(|sphere| sphere.centre.distance(centre) + sphere.radius).fold(0.0, f32::max);
        Self { centre, radius: radius * GROWTH }
    }
}

/// It is drawn where its own error is too small to see and its parent's is not. Mirrors `shaders/cull/clusters.comp`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cluster {
    /// Holds its triangles.
    pub bounds: Sphere,
    /// Of the group that it came out of, and of the one that it went into.
    pub own: Sphere,
    pub parent: Sphere,
    pub own_error: f32,
    pub parent_error: f32,
    /// Its first vertex within a [`CutLevel`]; once uploaded, its first index.
    pub first: u32,
    pub corners: u32,
}

/// A whole surface, in clusters.
#[derive(Default, PartialEq)]
pub(crate) struct CutLevel {
    pub clusters: Vec<Cluster>,
    /// Those of each cluster in turn, and the corners of its triangles among them.
    pub vertices: Vec<u32>,
    pub corners: Vec<u8>,
}

impl CutLevel {
    pub(crate) fn error(&self) -> f32 {
        self.clusters.iter().map(|cluster| cluster.own_error).fold(NO_ERROR, f32::max)
    }

    /// Each cluster's vertices, and its corners among them.
    fn members(&self) -> impl Iterator<Item = (&[u32], &[u8])> {
        let ends = self.clusters.iter().skip(1).map(|next| next.first as usize).chain([self.vertices.len()]);
        self.clusters.iter().zip(ends).scan(0, |at, (cluster, end)| {
            let corners = &self.corners[*at..][..cluster.corners as usize];
            *at += corners.len();
            Some((&self.vertices[cluster.first as usize..end], corners))
        })
    }

    pub(crate) fn indices(&self) -> impl Iterator<Item = u32> {
        self.members().flat_map(indices_of)
    }

    /// Cuts triangles into clusters, as of full detail.
    fn of(indices: &[u32], positions: &[Vec3]) -> Self {
        let mut level = Self::default();
        let Some(adapter) = adapter(positions).filter(|_| !indices.is_empty()) else { return level };
        let meshlets =
            meshopt::build_meshlets_spatial(indices, &adapter, 255, MOST_TRIANGLES / 2, MOST_TRIANGLES, 0.5);
        for meshlet in meshlets.iter() {
            let points = meshlet
                .vertices
                .iter()
                .map(|&vertex| Sphere { centre: positions[vertex as usize], radius: 0.0 });
            let bounds = Sphere::around(points);
            level.clusters.push(Cluster {
                bounds,
                own: bounds,
                parent: bounds,
                own_error: NO_ERROR,
                parent_error: f32::MAX,
                first: level.vertices.len() as u32,
                corners: meshlet.triangles.len() as u32,
            });
            level.vertices.extend(meshlet.vertices);
            level.corners.extend(meshlet.triangles);
        }
        level
    }

    /// Adds the clusters of `other`, whose vertices have these `numbers`.
    fn append(&mut self, other: &Self, numbers: &[u32]) {
        let first = self.vertices.len() as u32;
        self.clusters.extend(other.clusters.iter().map(|own| Cluster { first: first + own.first, ..*own }));
        self.vertices.extend(other.vertices.iter().map(|&vertex| numbers[vertex as usize]));
        self.corners.extend(&other.corners);
    }
}

fn indices_of<'a>((vertices, corners): (&'a [u32], &'a [u8])) -> impl Iterator<Item = u32> + 'a {
    corners.iter().map(|&corner| vertices[usize::from(corner)])
}

fn adapter(positions: &[Vec3]) -> Option<VertexDataAdapter<'_>> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0).ok()
}

/// A group after simplifying.
struct Simplified {
    sphere: Sphere,
    level: CutLevel,
    /// For each vertex of `piece`: the one that it was, and whether it has moved.
    sources: Vec<(u32, bool)>,
    piece: Piece,
}

/// Fills the cut levels of `detail`, and returns the coarsest. `None` if it stopped being `wanted`.
pub(super) fn build(
    simplifier: &Simplifier<'_>,
    detail: &mut Detail,
    wanted: &(dyn Fn() -> bool + Sync),
) -> Option<Piece> {
    let own = adapter(&simplifier.geometry.positions)?;
    let mut level = finest(simplifier, wanted)?;
    // For each vertex, the first of the geometry's own at the place where it started. Seams share theirs.
    let mut origins = meshopt::generate_position_remap(&own);
    while level.corners.len() / 3 > CUT_FROM {
        let (groups, members) = (groups(&level, &origins, &own), Vec::from_iter(level.members()));
        let simplify = |group: &Vec<usize>| {
            let clusters = group.iter().map(|&cluster| &level.clusters[cluster]);
            let indices = group.iter().flat_map(|&cluster| indices_of(members[cluster]));
            wanted().then(|| simplify_group(simplifier, clusters, indices, &detail.added))
        };
        let simplified: Vec<_> = groups.par_iter().map(simplify).collect::<Option<_>>()?;
        let kept: usize = simplified.iter().map(|group| group.level.corners.len()).sum();
        if kept == 0 || kept as f64 > level.corners.len() as f64 * LEAST_GAIN {
            break;
        }
        let mut next = CutLevel::default();
        for (group, Simplified { sphere, level: clusters, sources, piece }) in groups.iter().zip(simplified) {
            for &member in group {
                (level.clusters[member].parent, level.clusters[member].parent_error) = (sphere, piece.error);
            }
            let number = |(vertex, &(source, moved)): (usize, &(u32, bool))| {
                if !moved {
                    return source;
                }
                detail.added.take_vertex(&piece, vertex);
                origins.push(origins[source as usize]);
                origins.len() as u32 - 1
            };
            next.append(&clusters, &Vec::from_iter(sources.iter().enumerate().map(number)));
        }
        detail.cut.push(std::mem::replace(&mut level, next));
    }
    let coarsest = simplifier.gather(level.indices(), &detail.added).0;
    let error = level.error().max(0.0);
    detail.cut.push(level);
    Some(Piece { error, ..coarsest })
}

fn finest(simplifier: &Simplifier<'_>, wanted: &(dyn Fn() -> bool + Sync)) -> Option<CutLevel> {
    let (positions, triangles) =
        (&simplifier.geometry.positions, simplifier.geometry.indices.as_chunks::<3>().0);
    let mut order: Vec<_> = (0..triangles.len() as u32).map(|triangle| (0.0, triangle)).collect();
    arrange(&mut order, &|triangle| {
        triangles[triangle as usize].iter().map(|&i| positions[i as usize]).sum()
    });
    let cut = |chunk: &[(f32, u32)]| {
        wanted().then(|| {
            let (indices, numbers) =
                renumber(chunk.iter().flat_map(|&(_, triangle)| triangles[triangle as usize]));
            let positions: Vec<_> = numbers.iter().map(|&vertex| positions[vertex as usize]).collect();
            (CutLevel::of(&indices, &positions), numbers)
        })
    };
    let chunks: Vec<_> = order.par_chunks(CHUNK).map(cut).collect::<Option<_>>()?;
    drop(order);
    let mut level = CutLevel::default();
    chunks.into_iter().for_each(|(chunk, numbers)| level.append(&chunk, &numbers));
    Some(level)
}

/// Orders triangles so that each run of [`CHUNK`] lies together. The float is room for a key.
fn arrange(triangles: &mut [(f32, u32)], place: &(impl Fn(u32) -> Vec3 + Sync)) {
    if triangles.len() <= CHUNK {
        return;
    }
    let sample = triangles.iter().step_by(61).map(|&(_, triangle)| place(triangle).as_dvec3());
    let axis = longshot_scene::Bounds::of_points(sample).size().max_position();
    triangles.iter_mut().for_each(|(key, triangle)| *key = place(*triangle)[axis]);
    let middle = triangles.len().div_ceil(CHUNK) / 2 * CHUNK;
    triangles.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    let (low, high) = triangles.split_at_mut(middle);
    rayon::join(|| arrange(low, place), || arrange(high, place));
}

/// The clusters of each group.
fn groups(level: &CutLevel, origins: &[u32], own: &VertexDataAdapter<'_>) -> Vec<Vec<usize>> {
    let vertices: Vec<_> = level.vertices.iter().map(|&vertex| origins[vertex as usize]).collect();
    let counts: Vec<_> = level.members().map(|(vertices, _)| vertices.len() as u32).collect();
    let mut group_of = vec![0; counts.len()];
    let count =
        meshopt::partition_clusters_with_positions(&mut group_of, &vertices, &counts, own, CLUSTERS_A_GROUP);
    let mut groups = vec![Vec::new(); count];
    group_of.into_iter().enumerate().for_each(|(cluster, group)| groups[group as usize].push(cluster));
    groups
}

fn simplify_group<'a>(
    simplifier: &Simplifier<'_>,
    clusters: impl Iterator<Item = &'a Cluster> + Clone,
    indices: impl Iterator<Item = u32>,
    added: &Piece,
) -> Simplified {
    let (mut source, numbers) = simplifier.gather(indices, added);
    source.error = clusters.clone().map(|cluster| cluster.own_error).fold(0.0, f32::max) * GROWTH;
    let sphere = Sphere::around(clusters.map(|cluster| cluster.own));
    let (piece, sources) = simplifier.simplify(&source, source.triangles() * KEPT_PERCENT / 100);
    let mut level = CutLevel::of(&piece.indices, &piece.positions);
    level.clusters.iter_mut().for_each(|cluster| (cluster.own, cluster.own_error) = (sphere, piece.error));
    // The border has not moved, so it keeps its vertices, which the neighbours share.
    let sources = sources.into_iter().zip(&piece.positions);
    let sources =
        sources.map(|(was, now)| (numbers[was as usize], source.positions[was as usize] != *now)).collect();
    Simplified { sphere, level, sources, piece }
}
