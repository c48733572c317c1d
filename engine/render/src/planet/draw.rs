//! Draws the tiles that culling chose: one instanced draw for each planet.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Vec3};
use longshot_globe::TileMesh;
use longshot_gpu::vk::{
    self, CullModeFlags as Cull, DescriptorType as Type, FrontFace, ShaderStageFlags as Stages,
};
use longshot_gpu::{
    Bind, Buffer, Depth, DrawIndexed, Frame, Gpu, GraphicsDesc, Pipeline, RenderPass, Result, Sampler,
    VertexBuffer,
};
use longshot_scene::frame::{Extracted, InstanceId};
use longshot_scene::planet::Body;

use super::maps::Maps;
use super::numbers::{Described, Origin};
use super::tiles::Tiles;
use crate::camera::Camera;
use crate::drawable::Recipe;
use crate::draws::Tools;
use crate::pipelines::{Key, Layouts, Output, Pipelines};
use crate::resident::Textures;
use crate::shaders::{PLANET_COLOR, PLANET_ID, PLANET_PLACE};

/// Pushed back by a little of a pixel, so that whatever is laid on the ground wins.
const DEPTH: Depth = Depth { bias: Some([-32.0, -0.03]), ..Depth::WRITE };

/// One tile in one view; mirrors the inputs of `shaders/planet/place.vert`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    origin: Origin,
    relative: Vec3,
    start: f32,
    from_foot: Vec3,
    end: f32,
}

impl Record {
    pub(super) fn new(origin: Origin, from_foot: DVec3, slide: [f64; 2]) -> Self {
        let [start, end] = slide.map(|distance| distance as f32);
        Self { origin, relative: Vec3::ZERO, start, from_foot: from_foot.as_vec3(), end }
    }

    /// With its origin so far from the eye.
    pub(super) fn at(self, relative: DVec3) -> Self {
        Self { relative: relative.as_vec3(), ..self }
    }
}

/// Mirrors `shaders/planet/bound.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    described: Described,
    placement: [f32; 16],
    normal_matrix: [f32; 16],
    eye_height: f32,
    scale: f32,
    id: [u32; 2],
}

/// What every planet is drawn with.
pub(super) struct Shared {
    indices: Buffer,
    index_count: u32,
    sampler: Sampler,
}

impl Shared {
    pub(super) fn new(frame: &mut Frame, textures: &mut Textures) -> Result<Self> {
        let (gpu, list) = (frame.gpu().clone(), TileMesh::indices(1));
        let indices =
            gpu.buffer("Planet tile", size_of_val(&list[..]) as u64, vk::BufferUsageFlags::INDEX_BUFFER)?;
        frame.write_buffer(&indices, 0, &list)?;
        Ok(Self {
            indices,
            index_count: list.len() as u32,
            sampler: textures.sampler(&gpu, Maps::sampler())?,
        })
    }
}

/// There is one for each output, with a bit for each map and one for craters.
pub(super) fn pipeline<'p>(
    pipelines: &'p mut Pipelines,
    output: Output,
    body: &Body,
) -> Result<Option<&'p Pipeline>> {
    let has = [body.color_map.is_some(), body.globe.shape.map().is_some(), body.planet.craters > 0.0];
    let switches =
        (0..).zip(has).map(|(bit, has)| u32::from(has && matches!(output, Output::Color(_))) << bit).sum();
    pipelines.get(Key::Drawable(output, "Planet", switches), move |gpu, layouts| {
        build(gpu, layouts, output, switches)
    })
}

fn build(gpu: &Gpu, layouts: &Layouts, output: Output, switches: u32) -> Result<Pipeline> {
    let map = (Type::COMBINED_IMAGE_SAMPLER, Stages::FRAGMENT);
    let uniforms = (Type::UNIFORM_BUFFER, Stages::VERTEX | Stages::FRAGMENT);
    let own = gpu
        .set_layout_by_stage("Planet", &[uniforms, (Type::UNIFORM_TEXEL_BUFFER, Stages::VERTEX), map, map])?;
    let format = |nth| if nth == 0 { vk::Format::R32G32B32A32_SINT } else { vk::Format::R32G32B32A32_SFLOAT };
    let attributes = &[0, 1, 2, 3, 4].map(|nth| (nth, format(nth), 16 * nth));
    let plain = GraphicsDesc {
        vertex_buffers: &[VertexBuffer {
            stride: size_of::<Record>() as u32,
            per_instance: true,
            attributes,
        }],
        depth: Some(DEPTH),
        ..GraphicsDesc::new(PLANET_PLACE, None)
    };
    Recipe {
        name: "Planet",
        plain,
        own: &own,
        id: PLANET_ID,
        color: PLANET_COLOR,
        switches,
        more_constants: &[],
    }
    .build(gpu, layouts, output)
}

/// One planet in one view.
pub(super) struct Draw<'a> {
    pub slot: InstanceId,
    pub placed: &'a Extracted<Body>,
    pub maps: &'a Maps,
    pub tiles: &'a Tiles,
    pub shared: &'a Shared,
    pub records: &'a [Record],
}

impl Draw<'_> {
    /// With its pipeline bound.
    pub(super) fn record(
        self,
        pass: &mut RenderPass<'_>,
        tools: &mut Tools<'_>,
        camera: &Camera,
        output: Output,
    ) -> Result<()> {
        let Self { slot, placed, maps, tiles, shared, records } = self;
        let Some((eye, vertices)) = tiles.eye().zip(tiles.buffer()) else { return Ok(()) };
        let linear = placed.data.placement(&placed.transform).matrix3;
        let scale = linear.determinant().cbrt();
        let uniforms = Uniforms {
            described: Described::of(&placed.data),
            placement: DMat4::from_mat3(linear).as_mat4().to_cols_array(),
            normal_matrix: DMat4::from_mat3(linear.inverse().transpose() * scale.abs())
                .as_mat4()
                .to_cols_array(),
            eye_height: eye.height as f32,
            scale: scale.abs() as f32,
            id: [slot.0, 0],
        };
        let (images, white) = (maps.images(), &tools.scene.assets.textures.white);
        let [colors, heights] =
            images.each_ref().map(|image| Bind::Texture(image.as_ref().unwrap_or(white), &shared.sampler));
        let uniforms = Bind::Buffer(pass.transient(&[uniforms])?);
        pass.bind(1, &[uniforms, Bind::Texels(vertices), colors, heights])?;
        pass.push(&camera.eye());
        let instances = pass.transient(records)?;
        pass.vertex_buffer(0, instances);
        pass.index_buffer(shared.indices.all(), vk::IndexType::UINT32);
        pass.cull(
            if matches!(output, Output::Shadow { .. }) { Cull::NONE } else { Cull::BACK },
            if scale < 0.0 { FrontFace::CLOCKWISE } else { FrontFace::COUNTER_CLOCKWISE },
        );
        let (index_count, instance_count) = (shared.index_count, records.len() as u32);
        pass.draw_indexed(&DrawIndexed {
            index_count,
            instance_count,
            first_index: 0,
            vertex_offset: 0,
            first_instance: 0,
        });
        tools.stats.draws += 1;
        Ok(())
    }
}
