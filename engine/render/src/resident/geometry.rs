//! One geometry on the GPU: a buffer with a stream for each attribute, and the indices of every level.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};
use glam::Vec3;
use longshot_gpu::vk::{self, BufferUsageFlags as Usage, Format};
use longshot_gpu::{Bind, Buffer, DescriptorSet, Frame, RenderPass, Result};
use longshot_scene::asset::{Geometry, GeometryData, Topology};

use super::material::ReadSets;
use crate::features::Surface;
use crate::pipelines::Layouts;

/// A buffer starts with this many zeroes, which stand in for attributes that are left out.
const ZEROES: u64 = 16;

/// One vertex attribute.
pub(crate) struct Stream {
    /// A pipeline reads it if it has this feature.
    pub feature: Surface,
    pub stride: u32,
    /// Location, format and offset.
    pub attribute: [(u32, Format, u32); 1],
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Own(fn(&GeometryData) -> &[u8]),
    /// The set of coordinates that the material wants in this place.
    Uvs(usize),
}

const fn stream(
    location: u32,
    feature: Surface,
    format: Format,
    stride: u32,
    bytes: fn(&GeometryData) -> &[u8],
) -> Stream {
    Stream { feature, stride, attribute: [(location, format, 0)], content: Content::Own(bytes) }
}

const fn uvs(location: u32, feature: Surface, place: usize) -> Stream {
    Stream {
        feature,
        stride: 8,
        attribute: [(location, Format::R32G32_SFLOAT, 0)],
        content: Content::Uvs(place),
    }
}

/// With the instances and the zeroes, these fill the 16 bindings that every device has.
pub(crate) static STREAMS: [Stream; 14] = [
    stream(1, Surface::empty(), Format::R32G32B32_SFLOAT, 12, |g| cast_slice(&g.positions)),
    stream(2, Surface::NORMALS, Format::R32G32B32_SFLOAT, 12, |g| cast_slice(&g.normals)),
    stream(3, Surface::TANGENTS, Format::R32G32B32A32_SFLOAT, 16, |g| cast_slice(&g.tangents)),
    uvs(4, Surface::UVS, 0),
    uvs(5, Surface::SECOND_UVS, 1),
    stream(6, Surface::COLORS, Format::R32G32B32A32_SFLOAT, 16, |g| cast_slice(&g.colors)),
    stream(7, Surface::SKINNED, Format::R16G16B16A16_UINT, 8, |g| first_round(&g.joints, g)),
    stream(8, Surface::SKINNED, Format::R32G32B32A32_SFLOAT, 16, |g| first_round(&g.weights, g)),
    uvs(9, Surface::MORE_UVS, 2),
    uvs(10, Surface::MORE_UVS, 3),
    uvs(11, Surface::MORE_UVS, 4),
    uvs(12, Surface::MORE_UVS, 5),
    uvs(13, Surface::MORE_UVS, 6),
    uvs(14, Surface::MORE_UVS, 7),
];

fn first_round<'a, T: Pod>(list: &'a [T], geometry: &GeometryData) -> &'a [u8] {
    cast_slice(list.get(..geometry.positions.len()).unwrap_or_default())
}

pub(crate) struct GpuGeometry {
    buffer: Buffer,
    /// The bytes of each of [`STREAMS`] that has its own.
    streams: [Range<u64>; STREAMS.len()],
    /// The bytes that stand for each set of coordinates.
    uvs: Vec<Range<u64>>,
    /// The indices of each level of detail, finest first, counted from the buffer's start: lavapipe 22
    /// ignores an index buffer's offset in indirect draws.
    pub levels: Vec<Range<u32>>,
    pub features: Surface,
    /// For a geometry that can be deformed.
    pub morphs: Option<DescriptorSet>,
    /// What was uploaded.
    pub bytes: u64,
}

impl GpuGeometry {
    pub(super) fn new(frame: &mut Frame, layouts: &Layouts, name: &str, geometry: &Geometry) -> Result<Self> {
        let mut size = ZEROES;
        let mut take = |bytes: usize| {
            let start = size.next_multiple_of(16);
            size = start + bytes as u64;
            start..size
        };
        // Each stream, and the indices, hold every level in turn.
        let details = || std::iter::once(&**geometry).chain(geometry.lods.iter().map(|lod| &lod.geometry));
        let streams = STREAMS.each_ref().map(|stream| match stream.content {
            Content::Own(bytes) => take(details().map(|data| bytes(data).len()).sum()),
            Content::Uvs(_) => 0..0,
        });
        let sets = 0..geometry.uvs.iter().len();
        let uvs: Vec<_> =
            sets.map(|set| take(details().map(|data| size_of_val(&data.uvs[set][..])).sum())).collect();
        let indices = take(details().map(|data| data.indices.len() * 4).sum());

        let buffer = frame.gpu().buffer(name, size, Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER)?;
        frame.write_buffer(&buffer, 0, &[0_u8; ZEROES as usize])?;
        let mut features = match geometry.topology {
            Topology::Points => Surface::POINTS,
            Topology::Lines => Surface::LINES,
            Topology::Triangles => Surface::empty(),
        };
        let mut write = |range: &Range<u64>, bytes: &dyn Fn(&GeometryData) -> &[u8]| -> Result<()> {
            let mut start = range.start;
            for bytes in details().map(bytes).filter(|bytes| !bytes.is_empty()) {
                frame.write_buffer(&buffer, start, bytes)?;
                start += bytes.len() as u64;
            }
            Ok(())
        };
        for (stream, range) in STREAMS.iter().zip(&streams).filter(|(_, range)| !range.is_empty()) {
            if let Content::Own(bytes) = stream.content {
                features |= stream.feature;
                write(range, &bytes)?;
            }
        }
        for (set, range) in uvs.iter().enumerate() {
            features |= Surface::UVS;
            write(range, &|data| cast_slice(&data.uvs[set]))?;
        }
        let uvs =
            (0..=u8::MAX).take(uvs.len()).map(|set| uvs[geometry.uvs.standing_for(set)].clone()).collect();
        let mut levels: Vec<Range<u32>> = Vec::new();
        let mut first_vertex = 0;
        for data in details() {
            let list: Vec<u32> = data.indices.iter().map(|index| index + first_vertex).collect();
            first_vertex += data.positions.len() as u32;
            let start = levels.last().map_or((indices.start / 4) as u32, |level| level.end);
            frame.write_buffer(&buffer, u64::from(start) * 4, &list)?;
            levels.push(start..start + list.len() as u32);
        }

        let mut morphs = None;
        if features.contains(Surface::SKINNED) || !geometry.morph_targets.is_empty() {
            let (offsets, name) = (deformation_data(geometry), format!("{name} morph targets"));
            let bytes = size_of_val(&offsets[..]) as u64;
            let storage = frame.gpu().buffer(&name, bytes, Usage::STORAGE_BUFFER)?;
            frame.write_buffer(&storage, 0, &offsets)?;
            morphs =
                Some(frame.gpu().descriptor_set(&name, &layouts.morphs, &[Bind::Buffer(storage.all())])?);
            size += bytes;
        }
        Ok(Self { buffer, streams, uvs, levels, features, morphs, bytes: size })
    }

    /// Binds the indices, and the streams that a pipeline for `surface` reads.
    pub(crate) fn bind(&self, pass: &mut RenderPass<'_>, surface: Surface, sets: ReadSets) {
        pass.vertex_buffer(1, self.buffer.slice(0..ZEROES));
        let read = STREAMS.iter().zip(&self.streams).filter(|(stream, _)| surface.contains(stream.feature));
        for (index, (stream, own)) in (2..).zip(read) {
            let range = match stream.content {
                Content::Own(_) => own,
                Content::Uvs(place) => self.uvs.get(usize::from(sets[place])).unwrap_or(&self.uvs[0]),
            };
            pass.vertex_buffer(index, self.buffer.slice(range.clone()));
        }
        pass.index_buffer(self.buffer.all(), vk::IndexType::UINT32);
    }
}

/// Mirrors `Morphs` in `shaders/surface/deform.glsl`.
fn deformation_data(geometry: &Geometry) -> Vec<u32> {
    let vertices = geometry.positions.len();
    let mut words = vec![0; 2];
    for target in &geometry.morph_targets {
        for vertex in 0..vertices {
            let lists = [&target.positions, &target.normals, &target.tangents];
            let offsets: [Vec3; 3] = lists.map(|list| list.get(vertex).copied().unwrap_or_default());
            words.extend(cast_slice::<_, u32>(&offsets));
        }
    }
    let more_rounds = geometry.joints.len().checked_div(vertices).unwrap_or(0).saturating_sub(1);
    (words[0], words[1]) = (words.len() as u32 - 2, more_rounds as u32 * 4);
    for at in (0..vertices).flat_map(|vertex| (1..=more_rounds).map(move |round| round * vertices + vertex)) {
        let pairs = geometry.joints[at].into_iter().zip(geometry.weights[at].to_array());
        words.extend(pairs.flat_map(|(joint, weight)| [f32::from(joint), weight]).map(f32::to_bits));
    }
    words
}
