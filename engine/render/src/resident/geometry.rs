//! One geometry in the shared tables: first as it came, later with its levels of detail.

use std::ops::Range;

use glam::Vec3;
use half::f16;
use longshot_gpu::{Error, Frame, Result, Tier};
use longshot_scene::asset::{Geometry, Topology};
use smallvec::SmallVec;

use super::tables::Tables;
use crate::detail::{CUT_FROM, Cluster, Detail, NO_ERROR, Piece, Sphere};
use crate::features::Surface;
use crate::layout::{Layout, Texel, texel};

const HEADER_TEXELS: usize = 4;
/// Vertices are packed this many at a time.
const BATCH: usize = 1 << 16;
/// The software tier skips clusters this many at a time.
pub(crate) const CLUSTERS_A_RUN: usize = 64;

/// The whole surface at one level of detail.
pub(crate) struct Level {
    pub error: f32,
    pub indices: Range<u32>,
    /// Better drawn by whichever of the geometry's clusters suit the view.
    pub is_cut: bool,
    /// If the processor has its triangles: the address of its first vertex, and their stride.
    pub addresses: Option<[u32; 2]>,
    /// Those triangles, unless they are the geometry's own.
    pub copy: Option<Box<LevelCopy>>,
}

pub(crate) struct LevelCopy {
    pub positions: Box<[Vec3]>,
    pub indices: Box<[u32]>,
}

/// The ranges that a geometry holds of each table.
#[derive(Default)]
struct Held {
    vertices: SmallVec<[Range<u32>; 2]>,
    indices: SmallVec<[Range<u32>; 2]>,
    meshes: SmallVec<[Range<u32>; 2]>,
}

impl Held {
    fn release(self, tables: &mut Tables) {
        self.vertices.into_iter().for_each(|range| tables.vertices.release(range));
        self.indices.into_iter().for_each(|range| tables.indices.release(range));
        self.meshes.into_iter().for_each(|range| tables.meshes.release(range));
    }

    /// Takes so many elements of each table, or none of any.
    fn take(frame: &mut Frame, tables: &mut Tables, [vertices, indices, meshes]: [usize; 3]) -> Result<Self> {
        let mut held = Self::default();
        let mut take = || {
            held.vertices.push(tables.vertices.take(frame, vertices)?);
            held.indices.push(tables.indices.take(frame, indices)?);
            held.meshes.push(tables.meshes.take(frame, meshes)?);
            Ok(())
        };
        match take() {
            Ok(()) => Ok(held),
            Err(error) => {
                held.release(tables);
                Err(error)
            }
        }
    }
}

pub(crate) struct ResidentGeometry {
    /// From full detail to the coarsest.
    pub levels: SmallVec<[Level; 1]>,
    /// Of every cut level.
    pub cluster_count: u32,
    /// On the software tier: the clusters, and for each run of them what holds their parents' spheres and errors.
    pub clusters: Vec<Cluster>,
    pub runs: Vec<(Sphere, f32)>,
    pub layout: Layout,
    pub features: Surface,
    held: Held,
}

impl ResidentGeometry {
    /// About how many texels and indices a geometry will take, its levels included.
    pub(super) fn room_for(geometry: &Geometry) -> [usize; 2] {
        let own = [geometry.positions.len() * Layout::of(geometry).stride() as usize, geometry.indices.len()];
        if Detail::suits(geometry) { own.map(|count| count * 9 / 4) } else { own }
    }

    pub(super) fn new(
        frame: &mut Frame,
        tables: &mut Tables,
        geometry: &Geometry,
        sent: &mut u64,
    ) -> Result<Self> {
        let (layout, count) = (Layout::of(geometry), geometry.positions.len());
        let (stride, targets) = (layout.stride(), geometry.morph_targets.len());
        let room = [count * (stride as usize + 2 * targets), geometry.indices.len(), HEADER_TEXELS + 1];
        let held = Held::take(frame, tables, room)?;
        let (first_vertex, first_index) = (held.vertices[0].start, held.indices[0].start);
        let level = Level {
            error: NO_ERROR,
            indices: first_index..first_index + geometry.indices.len() as u32,
            is_cut: false,
            addresses: Some([first_vertex, stride]),
            copy: None,
        };
        let (levels, features) = ([level].into(), features(geometry));
        let own =
            Self { levels, cluster_count: 0, clusters: Vec::new(), runs: Vec::new(), layout, features, held };
        let mut write = || {
            let mut texels = Vec::new();
            for first in (0..count).step_by(BATCH) {
                own.layout.pack_own(geometry, first..count.min(first + BATCH), &mut texels);
                *sent +=
                    tables.vertices.stream(frame, first_vertex + first as u32 * stride, texels.drain(..))?;
            }
            *sent += tables.vertices.stream(
                frame,
                first_vertex + count as u32 * stride,
                morph_texels(geometry),
            )?;
            let indices = geometry.indices.iter().map(|index| first_vertex + index * stride);
            *sent += tables.indices.stream(frame, first_index, indices)?;
            let records = own
                .header(geometry, own.address() + HEADER_TEXELS as u32)
                .into_iter()
                .chain(own.level_texels());
            *sent += tables.meshes.stream(frame, own.address(), records)?;
            Ok(())
        };
        match write() {
            Ok(()) => Ok(own),
            Err(error) => {
                own.release(tables);
                Err(error)
            }
        }
    }

    /// Of its header in the table of meshes.
    pub(crate) fn address(&self) -> u32 {
        self.held.meshes[0].start
    }

    pub(crate) fn first_vertex(&self) -> u32 {
        self.held.vertices[0].start
    }

    /// The coarsest level within `error`.
    pub(crate) fn level_within(&self, error: f32) -> &Level {
        &self.levels[self.levels[1..].iter().take_while(|level| level.error <= error).count()]
    }

    /// Whether it has clusters, or will have.
    pub(crate) fn is_large(&self) -> bool {
        self.levels[0].indices.len() / 3 > CUT_FROM
    }

    pub(super) fn release(self, tables: &mut Tables) {
        self.held.release(tables);
    }

    /// Mirrors `Geometry` in `shaders/surface/tables.glsl`. The clusters follow the levels.
    fn header(&self, geometry: &Geometry, levels_at: u32) -> [Texel; HEADER_TEXELS] {
        let (bounds, levels) = (geometry.bounds(), self.levels.len() as u32);
        let (first_vertex, stride) = (self.held.vertices[0].start, self.layout.stride());
        let morphs = first_vertex + geometry.positions.len() as u32 * stride;
        [
            texel(bounds.centre().as_vec3(), levels_at),
            texel((bounds.size() * 0.5).as_vec3(), levels),
            [first_vertex, stride, morphs, geometry.morph_targets.len() as u32],
            [levels_at + levels, self.cluster_count, 0, 0],
        ]
    }

    fn level_texels(&self) -> impl Iterator<Item = Texel> {
        self.levels
            .iter()
            .map(|own| [own.indices.start, own.indices.len() as u32, own.error.to_bits(), own.is_cut.into()])
    }

    pub(super) fn add_detail(
        &mut self,
        frame: &mut Frame,
        tables: &mut Tables,
        geometry: &Geometry,
        Detail { added, cut, whole }: &Detail,
        sent: &mut u64,
    ) -> Result<()> {
        if cut.is_empty() && whole.is_empty() {
            return Ok(());
        }
        let (stride, is_software) = (self.layout.stride(), frame.gpu().tier() == Tier::Software);
        let vertices = added.positions.len() + whole.iter().map(|level| level.positions.len()).sum::<usize>();
        let indices = cut
            .iter()
            .skip(1)
            .map(|level| level.corners.len())
            .chain(whole.iter().map(|level| level.indices.len()));
        let cluster_count: usize = cut.iter().map(|level| level.clusters.len()).sum();
        let records =
            cut.len().max(1) + whole.len() + cluster_count * size_of::<Cluster>() / size_of::<Texel>();
        let more = match Held::take(frame, tables, [vertices * stride as usize, indices.sum(), records]) {
            Err(error @ (Error::OutOfMemory | Error::Unsupported(_))) => {
                tracing::warn!(
                    "A mesh of {} triangles has no room for levels of detail: {error}",
                    geometry.triangle_count()
                );
                return Ok(());
            }
            other => other?,
        };
        let (first_added, mut next_index, levels_at) =
            (more.vertices[0].start, more.indices[0].start, more.meshes[0].start);
        self.held.vertices.extend(more.vertices);
        self.held.indices.extend(more.indices);
        self.held.meshes.extend(more.meshes);

        let mut next_vertex = first_added + self.write_vertices(frame, tables, first_added, added, sent)?;
        let (first_own, own_count) = (self.held.vertices[0].start, geometry.positions.len() as u32);
        let address = |vertex: u32| {
            vertex.checked_sub(own_count).map_or(first_own + vertex * stride, |n| first_added + n * stride)
        };
        let (mut levels, mut clusters) = (Vec::new(), Vec::with_capacity(cluster_count));
        for (depth, level) in cut.iter().enumerate() {
            // Full detail keeps its place, with the same triangles in the order of their clusters.
            let first = if depth == 0 { self.held.indices[0].start } else { next_index };
            *sent += tables.indices.stream(frame, first, level.indices().map(address))?;
            let end = level.clusters.iter().fold(first, |first, cluster| {
                clusters.push(Cluster { first, ..*cluster });
                first + cluster.corners
            });
            next_index = if depth == 0 { next_index } else { end };
            levels.push(Level {
                error: level.error(),
                indices: first..end,
                is_cut: level.corners.len() / 3 > CUT_FROM,
                addresses: None,
                copy: None,
            });
        }
        for level in whole {
            let indices = next_index..next_index + level.indices.len() as u32;
            *sent += tables.indices.stream(
                frame,
                next_index,
                level.indices.iter().map(|index| next_vertex + index * stride),
            )?;
            let addresses = is_software.then_some([next_vertex, stride]);
            let copy = is_software.then(|| {
                Box::new(LevelCopy {
                    positions: level.positions[..].into(),
                    indices: level.indices[..].into(),
                })
            });
            next_vertex += self.write_vertices(frame, tables, next_vertex, level, sent)?;
            next_index = indices.end;
            levels.push(Level { error: level.error, indices, is_cut: false, addresses, copy });
        }

        self.levels.truncate(usize::from(cut.is_empty()));
        self.levels.reserve_exact(levels.len());
        self.levels.extend(levels);
        self.cluster_count = cluster_count as u32;
        let records = self.level_texels().chain(bytemuck::cast_slice(&clusters).iter().copied());
        *sent += tables.meshes.stream(frame, levels_at, records)?;
        *sent += tables.meshes.stream(frame, self.address(), self.header(geometry, levels_at))?;
        if is_software {
            let run = |run: &[Cluster]| {
                let error = run.iter().map(|cluster| cluster.parent_error).fold(0.0, f32::max);
                (Sphere::around(run.iter().map(|cluster| cluster.parent)), error)
            };
            self.runs = clusters.chunks(CLUSTERS_A_RUN).map(run).collect();
            self.clusters = clusters;
        }
        Ok(())
    }

    /// Returns the texels written.
    fn write_vertices(
        &self,
        frame: &mut Frame,
        tables: &mut Tables,
        first: u32,
        piece: &Piece,
        sent: &mut u64,
    ) -> Result<u32> {
        let (mut vertices, mut texels, mut written) = (piece.vertices().peekable(), Vec::new(), 0);
        while vertices.peek().is_some() {
            vertices
                .by_ref()
                .take(BATCH)
                .for_each(|(position, attributes)| self.layout.pack(position, attributes, true, &mut texels));
            let at = first + written;
            written += texels.len() as u32;
            *sent += tables.vertices.stream(frame, at, texels.drain(..))?;
        }
        Ok(written)
    }
}

fn features(geometry: &Geometry) -> Surface {
    let all = [
        (Surface::POINTS, geometry.topology == Topology::Points),
        (Surface::LINES, geometry.topology == Topology::Lines),
        (Surface::NORMALS, !geometry.normals.is_empty()),
        (Surface::TANGENTS, !geometry.tangents.is_empty()),
        (Surface::UVS, geometry.uvs.iter().len() > 0),
        (Surface::COLORS, !geometry.colors.is_empty()),
        (Surface::SKINNED, !geometry.joints.is_empty()),
        (Surface::DEFORMED, !geometry.joints.is_empty() || !geometry.morph_targets.is_empty()),
    ];
    all.into_iter().filter_map(|(feature, has)| has.then_some(feature)).collect()
}

/// For each vertex and then each target: the position's offset, and those of normal and tangent as half floats.
fn morph_texels(geometry: &Geometry) -> impl Iterator<Item = Texel> {
    let vertices = if geometry.morph_targets.is_empty() { 0 } else { geometry.positions.len() };
    (0..vertices).flat_map(move |vertex| {
        geometry.morph_targets.iter().flat_map(move |target| {
            let lists = [&target.positions, &target.normals, &target.tangents];
            let [position, normal, tangent] = lists.map(|list| list.get(vertex).copied().unwrap_or_default());
            let halves = [normal, tangent].map(|offset| offset.extend(0.0).to_array().map(f16::from_f32));
            [texel(position, 0), bytemuck::cast(halves)]
        })
    })
}
