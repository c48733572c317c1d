//! Motion vectors: for each pixel, how many pixels away its surface was in the picture before.

use bytemuck::{Pod, Zeroable};
use glam::DMat4;
use longshot_gpu::{Attachment, Bind, Blend, Image, Result, Targets, Use, vk};

use super::Context;
use crate::Target;
use crate::batch::Layer;
use crate::camera::Camera;
use crate::draws::Drawing;
use crate::pipelines::{ID_FORMAT, Inputs, MOTION_FORMAT, Output, Screen};
use crate::shaders::{FULLSCREEN, POST_CAMERA_MOTION};
use crate::target::Images;
use crate::uniforms::Uniforms;

/// Mirrors `shaders/post/reprojection.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Reprojection {
    matrices: [[f32; 16]; 4],
    size: [f32; 4],
}

/// The picture of [`Pass::Motion`](crate::Pass), in full floats.
pub(super) fn draw_output(cx: &mut Context<'_>, target: &mut Target, uniforms: &Uniforms) -> Result<()> {
    let (mut earlier, moves) = (cx.plan.central_camera, cx.tools.scene.moves);
    let (view, earlier_moves) = target.moved_from.unwrap_or((earlier.view, moves));
    earlier.view = view;
    let depth = super::depth::prepass(cx, target, uniforms)?;
    if super::plates::are_drawn(cx) {
        let ids = target.images.get(cx.gpu, Images::IDS, &cx.plan.picture(ID_FORMAT))?;
        super::plates::identify(cx, target, &ids, &depth.image)?;
    }
    let motion = draw(cx, target, &depth.image, &earlier, earlier_moves != moves)?;
    let output =
        target.images.get(cx.gpu, Images::LIGHT, &cx.plan.picture(vk::Format::R32G32B32A32_SFLOAT))?;
    cx.frame.blit(&motion, &output, vk::Filter::NEAREST)
}

/// `earlier` is the central camera of the picture before, since which meshes `have_moved` or not.
pub(super) fn draw(
    cx: &mut Context<'_>,
    target: &mut Target,
    depth: &Image,
    earlier: &Camera,
    have_moved: bool,
) -> Result<Image> {
    let (camera, central) = (&cx.plan.camera, cx.plan.central_camera.clip_from_relative());
    let earlier =
        earlier.clip_from_relative() * DMat4::from_translation(camera.view.position - earlier.view.position);
    let from_drawn = camera.clip_from_relative().inverse();
    let matrices = [central, earlier, central * from_drawn, earlier * from_drawn]
        .map(|own| own.as_mat4().to_cols_array());
    let size = [camera.size.x as f32, camera.size.y as f32, 0.0, 0.0];
    let reprojection = Bind::Buffer(cx.frame.transient(&[Reprojection { matrices, size }])?);

    let motion = target.images.get(cx.gpu, "Motion", &cx.plan.picture(MOTION_FORMAT))?;
    let pipeline = cx.tools.pipelines.screen(&Screen {
        vertex: &FULLSCREEN,
        shader: &POST_CAMERA_MOTION,
        inputs: Inputs::Textures(true, 1),
        constants: [0; 4],
        color: Some((MOTION_FORMAT, Blend::Replace)),
        depth: None,
        samples: 1,
    })?;
    let Some(pipeline) = pipeline else { return Ok(motion) };
    let mut pass = cx.frame.render_pass(
        "Camera motion",
        &Targets::color(&[Attachment::overwrite(&motion)]),
        &[Use::Sample(depth)],
    )?;
    pass.pipeline(pipeline);
    pass.bind(0, &[reprojection, Bind::Texture(depth, &cx.fixtures.nearest)])?;
    pass.draw(0..3, 0..1);
    drop(pass);

    if have_moved {
        let targets =
            Targets { colors: &[Attachment::load(&motion)], depth: Some(Attachment::read_only(depth)) };
        let mut pass = cx.frame.render_pass("Mesh motion", &targets, &[])?;
        let drawing =
            Drawing { view: Some(&[reprojection]), ..Drawing::new(camera, Output::Motion, &[Layer::Opaque]) };
        target.draws.record_meshes(&mut pass, &mut cx.tools, &drawing)?;
    }
    Ok(motion)
}
