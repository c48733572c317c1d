//! Passes that only place surfaces: the depth prepass, and the depth and id outputs.

use longshot_gpu::{Attachment, Bind, Blend, Depth, Image, Result, Targets};

use super::Context;
use crate::Target;
use crate::batch::Layer;
use crate::camera::Camera;
use crate::draws::{DrawList, Drawing};
use crate::pipelines::{DEPTH_FORMAT, ID_FORMAT, Inputs, Output, Screen};
use crate::shaders::{FULLSCREEN, SURFACE_GROUND_DEPTH};
use crate::target::Images;
use crate::uniforms::Uniforms;

/// The single-sample depth of the opaque surfaces.
pub(super) struct DepthBuffer {
    pub image: Image,
    /// If not, the colour pass fills it.
    pub drawn: bool,
}

/// Draws depth first if contact shadows, occlusion or motion vectors need it, or if the colour pass will not fill it.
pub(super) fn prepass(cx: &mut Context<'_>, target: &mut Target, uniforms: &Uniforms) -> Result<DepthBuffer> {
    let image = image(cx, target)?;
    let drawn = cx.plan.preset.occlusion_directions > 0
        || cx.plan.preset.wide_penumbras
        || cx.plan.preset.is_traced
        || cx.plan.multisampling > 1
        || cx.plan.options.pass == crate::Pass::Motion
        || cx.plan.is_temporal();
    if drawn {
        draw(cx, "Depth", &target.draws, &cx.plan.camera, (&image, None), uniforms)?;
    }
    Ok(DepthBuffer { image, drawn })
}

/// Draws every surface, blended ones too, with its instance's id.
pub(super) fn draw_ids(cx: &mut Context<'_>, target: &mut Target, uniforms: &Uniforms) -> Result<()> {
    let depth = image(cx, target)?;
    let ids = target.images.get(cx.gpu, Images::IDS, &cx.plan.picture(ID_FORMAT))?;
    draw(cx, "Ids", &target.draws, &cx.plan.camera, (&depth, Some(&ids)), uniforms)?;
    super::plates::identify(cx, target, &ids, &depth)
}

/// The finished picture's depth. A jittered picture's own is off centre, so if it `is_read` it is drawn anew.
pub(super) fn central(
    cx: &mut Context<'_>,
    target: &mut Target,
    is_read: bool,
    uniforms: &mut Uniforms,
) -> Result<Image> {
    let (image, camera) = (image(cx, target)?, &cx.plan.central_camera);
    if cx.plan.is_temporal() && is_read {
        *uniforms = cx.look_through(camera, &mut target.draws)?;
        draw(cx, "Depth", &target.draws, camera, (&image, None), uniforms)?;
        super::clear::add_depth(cx, &target.draws, camera, &image)?;
        super::plates::add_depth(cx, &target.images, &image)?;
    }
    Ok(image)
}

fn image(cx: &Context<'_>, target: &mut Target) -> Result<Image> {
    target.images.get(cx.gpu, Images::DEPTH, &cx.plan.picture(DEPTH_FORMAT))
}

fn draw(
    cx: &mut Context<'_>,
    name: &'static str,
    draws: &DrawList,
    camera: &Camera,
    (depth, ids): (&Image, Option<&Image>),
    uniforms: &Uniforms,
) -> Result<()> {
    let colors = ids.map(|ids| Attachment::clear(ids, [0.0; 4]));
    let targets = Targets { colors: colors.as_slice(), depth: Some(Attachment::clear_depth(depth, 0.0)) };
    let mut pass = cx.frame.render_pass(name, &targets, &[])?;
    if cx.tools.scene.look.ground.is_some()
        && let Some(pipeline) = cx.tools.pipelines.screen(&Screen {
            vertex: &FULLSCREEN,
            shader: &SURFACE_GROUND_DEPTH,
            inputs: Inputs::Textures(true, 0),
            constants: [0; 4],
            color: ids.map(|_| (ID_FORMAT, Blend::Keep)),
            depth: Some(Depth::WRITE),
            samples: 1,
        })?
    {
        pass.pipeline(pipeline);
        let uniforms = pass.transient(std::slice::from_ref(uniforms))?;
        pass.bind(0, &[Bind::Buffer(uniforms)])?;
        pass.draw(0..3, 0..1);
    }
    let only_depth = Output::Depth { samples: 1 };
    let (output, layers) =
        if ids.is_some() { (Output::Id, &Layer::ALL[..]) } else { (only_depth, &[Layer::Opaque][..]) };
    draws.record(&mut pass, &mut cx.tools, &Drawing::new(camera, output, layers))
}
