//! Draws the pieces of a [`Drawable`](super::Drawable): one instanced call for each geometry of each thing.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec3, Vec2};
use longshot_gpu::vk::{self, BufferUsageFlags as Usage, CullModeFlags as Cull, DescriptorType as Type};
use longshot_gpu::{Bind, Buffer, Depth, DrawIndexed, Frame, Gpu, GraphicsDesc};
use longshot_gpu::{Pipeline, RenderPass, Result, VertexBuffer};
use longshot_scene::asset::{Geometry, Handle, HandleKey, WeakHandle};
use longshot_scene::frame::InstanceId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{FIRST_OUTSIDE, Piece};
use crate::DebugView;
use crate::camera::Camera;
use crate::drawable::{BEHIND, Recipe};
use crate::draws::Tools;
use crate::layout::Texel;
use crate::pipelines::{Key, Layouts, Output};
use crate::shaders::{CUSTOM_CLEAR, CUSTOM_COLOR, CUSTOM_ID, CUSTOM_PLACE};

/// Mirrors the inputs of `shaders/custom/place.vert`: a position, a normal and texture coordinates.
type Corner = [f32; 8];

/// One piece in one view.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    rows: [[f32; 4]; 3],
    own: [f32; 4],
}

impl Record {
    pub(super) fn new(piece: &Piece, eye: DVec3) -> Self {
        let relative =
            DMat4::from(DAffine3 { translation: piece.transform.translation - eye, ..piece.transform });
        Self { rows: [0, 1, 2].map(|row| relative.row(row).as_vec4().into()), own: piece.own.into() }
    }
}

pub(super) struct Call {
    pub slot: InstanceId,
    geometry: HandleKey,
    is_mirrored: bool,
    records: Range<usize>,
}

impl Call {
    /// Adds a piece to the last of `calls`, or to a new one.
    pub(super) fn extend(calls: &mut Vec<Self>, slot: InstanceId, piece: &Piece, record: usize) {
        let (geometry, is_mirrored) = (piece.geometry.key(), piece.is_mirrored());
        match calls.last_mut() {
            Some(last) if (last.slot, last.geometry, last.is_mirrored) == (slot, geometry, is_mirrored) => {
                last.records.end += 1;
            }
            _ => calls.push(Self { slot, geometry, is_mirrored, records: record..record + 1 }),
        }
    }
}

struct Uploaded {
    owner: WeakHandle<Geometry>,
    corners: Buffer,
    indices: Buffer,
    index_count: u32,
}

/// Geometries on the device.
#[derive(Default)]
pub(super) struct Buffers(FxHashMap<HandleKey, Uploaded>);

impl Buffers {
    pub(super) fn hold(
        &mut self,
        frame: &mut Frame,
        geometry: &Handle<Geometry>,
        sent: &mut u64,
    ) -> Result<()> {
        if self.0.contains_key(&geometry.key()) {
            return Ok(());
        }
        let uvs = geometry.uvs.iter().next();
        let corner = |(index, (at, normal)): (usize, (&glam::Vec3, &glam::Vec3))| {
            let uv = uvs.and_then(|uvs| uvs.get(index)).unwrap_or(&Vec2::ZERO);
            [at.x, at.y, at.z, normal.x, normal.y, normal.z, uv.x, uv.y]
        };
        let corners: Vec<Corner> =
            geometry.positions.iter().zip(&geometry.normals).enumerate().map(corner).collect();
        let mut upload = |name, bytes: &[u8], usage| {
            let buffer = frame.gpu().buffer(name, bytes.len() as u64, usage)?;
            *sent += bytes.len() as u64;
            frame.write_buffer(&buffer, 0, bytes).map(|()| buffer)
        };
        let uploaded = Uploaded {
            owner: geometry.downgrade(),
            corners: upload("Piece vertices", bytemuck::cast_slice(&corners), Usage::VERTEX_BUFFER)?,
            indices: upload("Piece indices", bytemuck::cast_slice(&geometry.indices), Usage::INDEX_BUFFER)?,
            index_count: geometry.indices.len() as u32,
        };
        self.0.insert(geometry.key(), uploaded);
        Ok(())
    }

    /// Frees those whose handles are gone.
    pub(super) fn sweep(&mut self) {
        self.0.retain(|_, own| own.owner.is_alive());
    }
}

/// What all the things of a drawable share.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub name: &'static str,
    pub kind: u32,
    pub is_clear: bool,
}

impl Style {
    fn reads_behind(self, output: Output) -> bool {
        self.is_clear && matches!(output, Output::Color(shading) if shading.debug == DebugView::None as u32)
    }

    /// Sets `pass` up for its things; `None` if their pipeline is on its way.
    pub(super) fn begin<'a, 'p>(
        self,
        pass: &'a mut RenderPass<'p>,
        tools: &mut Tools<'_>,
        camera: &Camera,
        output: Output,
        lit: Option<&'a [Bind<'a>]>,
    ) -> Result<Option<Recorder<'a, 'p>>> {
        let revision = tools.pipelines.use_surface_shaders(self.kind >= FIRST_OUTSIDE);
        let key = Key::Drawable(output, self.name, revision);
        let pipeline = tools.pipelines.get(key, move |gpu, layouts| self.build(gpu, layouts, output))?;
        let Some(pipeline) = pipeline else { return Ok(None) };
        pass.pipeline(pipeline);
        let lit = lit.unwrap_or_default();
        let (view, behind) = lit.split_at(lit.len() - if self.reads_behind(output) { BEHIND } else { 0 });
        if !view.is_empty() {
            pass.bind(0, view)?;
        }
        pass.push(&camera.eye());
        let cull = if matches!(output, Output::Shadow { .. }) { Cull::NONE } else { Cull::BACK };
        Ok(Some(Recorder { pass, behind, cull }))
    }

    fn build(self, gpu: &Gpu, layouts: &Layouts, output: Output) -> Result<Pipeline> {
        use vk::Format as F;
        let (name, reads_behind) = (self.name, self.reads_behind(output));
        let images = vec![Type::COMBINED_IMAGE_SAMPLER; if reads_behind { BEHIND } else { 0 }];
        let own = gpu.set_layout("Thing", &[vec![Type::UNIFORM_BUFFER], images].concat())?;
        let variant = |shader| layouts.surface_shaders.variant(shader, self.kind >= FIRST_OUTSIDE);
        let vertex = variant(CUSTOM_PLACE);
        let corners = VertexBuffer {
            stride: size_of::<Corner>() as u32,
            per_instance: false,
            attributes: &[
                (0, F::R32G32B32_SFLOAT, 0),
                (1, F::R32G32B32_SFLOAT, 12),
                (2, F::R32G32_SFLOAT, 24),
            ],
        };
        let attributes = &[0, 1, 2, 3].map(|row| (3 + row, F::R32G32B32A32_SFLOAT, 16 * row));
        let records = VertexBuffer { stride: size_of::<Record>() as u32, per_instance: true, attributes };
        let plain = GraphicsDesc {
            vertex_buffers: &[corners, records],
            depth: Some(Depth::WRITE),
            ..GraphicsDesc::new(vertex.shader(), None)
        };
        let color = variant(if reads_behind { CUSTOM_CLEAR } else { CUSTOM_COLOR });
        Recipe {
            name,
            plain,
            own: &own,
            id: CUSTOM_ID,
            color: color.shader(),
            switches: 0,
            more_constants: &[self.kind],
        }
        .build(gpu, layouts, output)
    }
}

/// A pass that is ready for the things of one drawable.
pub(super) struct Recorder<'a, 'p> {
    pass: &'a mut RenderPass<'p>,
    behind: &'a [Bind<'a>],
    cull: Cull,
}

impl Recorder<'_, '_> {
    pub(super) fn draw(
        &mut self,
        numbers: &[Texel],
        calls: &[Call],
        records: &[Record],
        buffers: &Buffers,
    ) -> Result<()> {
        let pass = &mut *self.pass;
        let mut binds: SmallVec<[_; BEHIND + 1]> =
            smallvec::smallvec![Bind::Buffer(pass.transient(numbers)?)];
        binds.extend(self.behind.iter().copied());
        pass.bind(1, &binds)?;
        for call in calls {
            let Some(own) = buffers.0.get(&call.geometry) else { continue };
            let placed = pass.transient(&records[call.records.clone()])?;
            pass.vertex_buffer(0, own.corners.all());
            pass.vertex_buffer(1, placed);
            pass.index_buffer(own.indices.all(), vk::IndexType::UINT32);
            let front =
                if call.is_mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
            pass.cull(self.cull, front);
            pass.draw_indexed(&DrawIndexed {
                index_count: own.index_count,
                instance_count: call.records.len() as u32,
                first_index: 0,
                vertex_offset: 0,
                first_instance: 0,
            });
        }
        Ok(())
    }
}
