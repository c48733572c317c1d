//! Draws the patches that culling chose: one instanced draw for each terrain.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec3, UVec2, Vec3Swizzles};
use longshot_gpu::vk::{self, CullModeFlags as Cull, DescriptorType as Type, FrontFace};
use longshot_gpu::{Bind, Depth, DrawIndexed, Gpu, GraphicsDesc, Pipeline, RenderPass, Result, VertexBuffer};
use longshot_scene::frame::{Extracted, InstanceId};
use longshot_scene::terrain::{Heightfield, Layer};

use super::layers::{LayerValues, switches};
use super::patches::PatchRecord;
use super::upload::{Shared, Uploaded};
use crate::camera::Camera;
use crate::drawable::Recipe;
use crate::draws::Tools;
use crate::pipelines::{Key, Layouts, Output, Pipelines};
use crate::resident::Streamed;
use crate::shaders::{TERRAIN_COLOR, TERRAIN_ID, TERRAIN_PLACE};

/// Mirrors `Terrain` in `shaders/terrain/terrain.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    placement: [f32; 16],
    normal_matrix: [f32; 16],
    anchor: [u32; 2],
    last_sample: [u32; 2],
    spacing: [f32; 2],
    softness: [f32; 2],
    height: f32,
    id: u32,
    switches: u32,
    slant: f32,
    layers: [LayerValues; 4],
}

impl Uniforms {
    /// Without an `eye`, samples are counted from the first.
    pub(super) fn new(
        id: InstanceId,
        Extracted { data: field, transform, .. }: &Extracted<Heightfield>,
        eye: Option<DVec3>,
        slant: f32,
    ) -> Self {
        let (terrain, spacing, last) = (field.terrain(), field.spacing(), field.heights().size() - 1);
        let relative = DAffine3 {
            translation: transform.translation - eye.unwrap_or(transform.translation),
            ..*transform
        };
        let under_eye = relative.inverse().translation.xz() + terrain.size / 2.0;
        let anchor = eye.map_or(UVec2::ZERO, |_| (under_eye / spacing).as_uvec2().min(last));
        let metres = anchor.as_dvec2() * spacing;
        let [x, z] = (metres - terrain.size / 2.0).to_array();
        let local = DMat4::from_translation(DVec3::new(x, 0.0, z))
            * DMat4::from_scale(DVec3::new(spacing.x, terrain.height, spacing.y));
        let normals = transform.matrix3.inverse().transpose();
        let largest = normals.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
        let layer = |nth: usize| {
            LayerValues::new(&terrain.layers[nth], field.layer_covers()[nth], metres, terrain.size)
        };
        Self {
            placement: (DMat4::from(relative) * local).as_mat4().to_cols_array(),
            normal_matrix: DMat4::from_mat3(normals / largest).as_mat4().to_cols_array(),
            anchor: anchor.into(),
            last_sample: last.into(),
            spacing: spacing.as_vec2().into(),
            softness: Layer::SOFTNESS.into(),
            height: terrain.height as f32,
            id: id.0,
            switches: switches(field),
            slant,
            layers: std::array::from_fn(layer),
        }
    }
}

/// There is one for each output, and for colour one for each set of switches.
pub(super) fn pipeline<'p>(
    pipelines: &'p mut Pipelines,
    output: Output,
    own: &Uploaded,
) -> Result<Option<&'p Pipeline>> {
    let images = if matches!(output, Output::Color(_)) { own.switches } else { 0 };
    pipelines.get(Key::Drawable(output, "Terrain", images), move |gpu, layouts| {
        build(gpu, layouts, output, images)
    })
}

fn build(gpu: &Gpu, layouts: &Layouts, output: Output, images: u32) -> Result<Pipeline> {
    let own = gpu.set_layout(
        "Terrain",
        &[&[Type::UNIFORM_BUFFER][..], &[Type::COMBINED_IMAGE_SAMPLER; 14]].concat(),
    )?;
    let attributes = &[(0, vk::Format::R32G32B32_SINT, 0), (1, vk::Format::R8G8B8A8_UINT, 12)];
    let plain = GraphicsDesc {
        vertex_buffers: &[VertexBuffer {
            stride: size_of::<PatchRecord>() as u32,
            per_instance: true,
            attributes,
        }],
        depth: Some(Depth::WRITE),
        ..GraphicsDesc::new(TERRAIN_PLACE, None)
    };
    Recipe {
        name: "Terrain",
        plain,
        own: &own,
        id: TERRAIN_ID,
        color: TERRAIN_COLOR,
        switches: images,
        more_constants: &[],
    }
    .build(gpu, layouts, output)
}

/// One terrain in one view.
pub(super) struct Draw<'a> {
    pub slot: InstanceId,
    pub placed: &'a Extracted<Heightfield>,
    pub own: &'a Uploaded,
    pub shared: &'a Shared,
    pub patches: &'a [PatchRecord],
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
        let (Self { slot, placed, own, shared, patches }, white) = (self, &tools.scene.assets.textures.white);
        let uniforms = Bind::Buffer(pass.transient(&[Uniforms::new(
            slot,
            placed,
            Some(camera.view.position),
            shared.slant,
        )])?);
        let [heights, paint] = [Some(&own.heights), own.paint.as_ref()]
            .map(|image| Bind::Texture(image.unwrap_or(white), &shared.clamped));
        let pictures = own.textures.each_ref().map(|texture| texture.as_ref().map(Streamed::image));
        let binds: [Bind<'_>; 15] = std::array::from_fn(|binding| match binding {
            0 => uniforms,
            1 => heights,
            2 => paint,
            _ => Bind::Texture(pictures[binding - 3].as_ref().unwrap_or(white), &shared.repeating),
        });
        pass.bind(1, &binds)?;
        pass.push(&camera.eye());
        let records = pass.transient(patches)?;
        pass.vertex_buffer(0, records);
        pass.index_buffer(shared.indices.all(), vk::IndexType::UINT32);
        let mirrored = placed.transform.matrix3.determinant() < 0.0;
        pass.cull(
            if matches!(output, Output::Shadow { .. }) { Cull::NONE } else { Cull::BACK },
            if mirrored { FrontFace::CLOCKWISE } else { FrontFace::COUNTER_CLOCKWISE },
        );
        let (index_count, instance_count) = (shared.index_count, patches.len() as u32);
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
