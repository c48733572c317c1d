//! One geometry on the GPU: a buffer with a stream for each attribute, and the indices of every level.

use std::ops::Range;

use bytemuck::cast_slice;
use glam::Vec3;
use longshot_gpu::vk::{self, BufferUsageFlags as Usage, Format};
use longshot_gpu::{Bind, Buffer, DescriptorSet, Frame, RenderPass, Result};
use longshot_scene::asset::{Geometry, GeometryData, Topology};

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
    bytes: fn(&GeometryData) -> &[u8],
}

const fn stream(
    location: u32,
    feature: Surface,
    format: Format,
    stride: u32,
    bytes: fn(&GeometryData) -> &[u8],
) -> Stream {
    Stream { feature, stride, attribute: [(location, format, 0)], bytes }
}

pub(crate) static STREAMS: [Stream; 8] = [
    stream(1, Surface::empty(), Format::R32G32B32_SFLOAT, 12, |g| cast_slice(&g.positions)),
    stream(2, Surface::NORMALS, Format::R32G32B32_SFLOAT, 12, |g| cast_slice(&g.normals)),
    stream(3, Surface::TANGENTS, Format::R32G32B32A32_SFLOAT, 16, |g| cast_slice(&g.tangents)),
    stream(4, Surface::UVS, Format::R32G32_SFLOAT, 8, |g| cast_slice(&g.uvs[0])),
    stream(5, Surface::SECOND_UVS, Format::R32G32_SFLOAT, 8, |g| cast_slice(&g.uvs[1])),
    stream(6, Surface::COLORS, Format::R32G32B32A32_SFLOAT, 16, |g| cast_slice(&g.colors)),
    stream(7, Surface::SKINNED, Format::R16G16B16A16_UINT, 8, |g| cast_slice(&g.joints)),
    stream(8, Surface::SKINNED, Format::R32G32B32A32_SFLOAT, 16, |g| cast_slice(&g.weights)),
];

pub(crate) struct GpuGeometry {
    buffer: Buffer,
    /// The bytes of each of [`STREAMS`].
    streams: [Range<u64>; 8],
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
        let streams =
            STREAMS.each_ref().map(|stream| take(details().map(|data| (stream.bytes)(data).len()).sum()));
        let indices = take(details().map(|data| data.indices.len() * 4).sum());

        let buffer = frame.gpu().buffer(name, size, Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER)?;
        frame.write_buffer(&buffer, 0, &[0_u8; ZEROES as usize])?;
        let mut features = match geometry.topology {
            Topology::Points => Surface::POINTS,
            Topology::Lines => Surface::LINES,
            Topology::Triangles => Surface::empty(),
        };
        for (stream, range) in STREAMS.iter().zip(&streams).filter(|(_, range)| !range.is_empty()) {
            features |= stream.feature;
            let mut start = range.start;
            for bytes in details().map(stream.bytes) {
                frame.write_buffer(&buffer, start, bytes)?;
                start += bytes.len() as u64;
            }
        }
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
            let (offsets, name) = (morph_offsets(geometry), format!("{name} morph targets"));
            let bytes = size_of_val(&offsets[..]) as u64;
            let storage = frame.gpu().buffer(&name, bytes, Usage::STORAGE_BUFFER)?;
            frame.write_buffer(&storage, 0, &offsets)?;
            morphs =
                Some(frame.gpu().descriptor_set(&name, &layouts.morphs, &[Bind::Buffer(storage.all())])?);
            size += bytes;
        }
        Ok(Self { buffer, streams, levels, features, morphs, bytes: size })
    }

    /// Binds the indices, and the streams that a pipeline for `surface` reads.
    pub(crate) fn bind(&self, pass: &mut RenderPass<'_>, surface: Surface) {
        pass.vertex_buffer(1, self.buffer.slice(0..ZEROES));
        let read = STREAMS.iter().zip(&self.streams).filter(|(stream, _)| surface.contains(stream.feature));
        for (index, (_, range)) in (2..).zip(read) {
            pass.vertex_buffer(index, self.buffer.slice(range.clone()));
        }
        pass.index_buffer(self.buffer.all(), vk::IndexType::UINT32);
    }
}

/// For each target and vertex, the offsets of its position, normal and tangent.
fn morph_offsets(geometry: &Geometry) -> Vec<[Vec3; 3]> {
    let targets = geometry.morph_targets.iter();
    let offsets = targets.flat_map(|target| {
        (0..geometry.positions.len()).map(|vertex| {
            [&target.positions, &target.normals, &target.tangents]
                .map(|list| list.get(vertex).copied().unwrap_or_default())
        })
    });
    offsets.collect()
}
