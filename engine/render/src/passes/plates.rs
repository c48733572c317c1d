//! Lays [plates](crate::Plate) over the light, so that all that follows treats them as any other surface.
//!
//! Their colours are final, and no tone curve can reach every colour. So the light gets them as they are to be shown,
//! with what shows through them toned already. A second image says which pixels those are. It is blurred and
//! averaged as the light is, and the tone curve then leaves them alone.

use longshot_gpu::{Attachment, Bind, Blend, Depth, Image, Result, Shader, Targets, Use, vk};
use longshot_scene::components::Quality;
use smallvec::SmallVec;

use super::context::Filter;
use super::see_through::Canvas;
use super::{Context, accumulate, depth_of_field, tone_map};
use crate::pipelines::{DEPTH_FORMAT, Inputs, Screen};
use crate::plate::{Kept, Optics};
use crate::preset::Preset;
use crate::shaders::{
    FULLSCREEN, PLATES_COMPOSE, PLATES_COVERED, PLATES_DEPTH, PLATES_FARTHEST, PLATES_SHARE,
};
use crate::target::Images;
use crate::{Pass, Plate, PlatePass, Target};

const DEFOCUSED: &str = "Defocused plates";

/// Whether the picture has any.
pub(super) fn are_drawn(cx: &Context<'_>) -> bool {
    cx.plan.options.pass != Pass::Normal && cx.plates.iter().any(|plate| !plate.is_empty())
}

/// Calls `visit` with each plate that has something to draw.
fn each(
    cx: &mut Context<'_>,
    images: &mut Images,
    kept: &mut Vec<Kept>,
    mut visit: impl FnMut(&mut dyn Plate, &mut PlatePass<'_>) -> Result<()>,
) -> Result<()> {
    let plan = cx.plan;
    kept.resize_with(cx.plates.len(), Kept::default);
    cx.plates.iter_mut().zip(kept).filter(|(plate, _)| !plate.is_empty()).try_for_each(|(plate, kept)| {
        let mut pass = PlatePass {
            frame: cx.frame,
            view: plan.camera.view,
            drawn: Optics::of(&plan.camera),
            whole: Optics::of(&plan.central_camera.uncropped()),
            look: &cx.tools.scene.look,
            quality: plan.options.quality,
            waits: plan.options.waits_for_pipelines(),
            nearest: &cx.fixtures.nearest,
            draws: &mut cx.tools.stats.draws,
            pipelines: cx.tools.pipelines,
            images,
            kept,
        };
        visit(&mut **plate, &mut pass)
    })
}

/// Adds their ids and depths to those of the surfaces.
pub(super) fn identify(cx: &mut Context<'_>, target: &mut Target, ids: &Image, depth: &Image) -> Result<()> {
    each(cx, &mut target.images, &mut target.plates, |plate, pass| plate.identify(pass, ids, depth))
}

/// Draws them over what is opaque on `canvas`. `depth` is the picture's, with one sample a pixel.
pub(super) fn draw(
    cx: &mut Context<'_>,
    (images, kept): (&mut Images, &mut Vec<Kept>),
    canvas: &Canvas<'_>,
    depth: &Image,
) -> Result<()> {
    if !are_drawn(cx) {
        return Ok(());
    }
    let (plan, samples) = (cx.plan, cx.plan.multisampling);
    let mut surfaces = depth.clone();
    if samples > 1 {
        surfaces = images.get(cx.gpu, "Depth behind plates", &plan.picture(DEPTH_FORMAT))?;
        let screen = Screen { constants: [samples, 0, 0, 0], ..writing_depth(&PLATES_FARTHEST, 1) };
        let targets = Targets::depth(Attachment::clear_depth(&surfaces, 0.0));
        cover(cx, "Depth behind plates", &screen, &targets, &[canvas.depth])?;
    }
    let mut drawn = None;
    each(cx, images, kept, |plate, pass| {
        let canvas = drawn.take().map_or_else(|| pass.canvas(&surfaces), Ok)?;
        plate.draw(pass, drawn.insert(canvas))
    })?;
    let Some(mut drawn) = drawn else { return Ok(()) };
    add_depth(cx, images, depth)?;
    if plan.preset.is_traced {
        // What was traced came through the lens already.
        let taps = Preset::of(Quality::High).lens_taps;
        drawn.colors = depth_of_field::defocus(cx, images, DEFOCUSED, (taps, true), drawn.colors, depth)?;
    }

    let is_linear = plan.options.transparent || plan.options.pass != Pass::Color;
    let behind = images.get(cx.gpu, "Light behind plates", canvas.light.desc())?;
    cx.frame.blit(canvas.light, &behind, vk::Filter::NEAREST)?;
    let screen = Screen {
        vertex: &FULLSCREEN,
        shader: &PLATES_COMPOSE,
        inputs: Inputs::Textures(false, 3),
        constants: [tone_map::curve(cx), is_linear.into(), 0, 0],
        // The meter leaves out what has no alpha.
        color: Some((plan.format, Blend::Covering)),
        depth: (samples > 1).then_some(Depth::TEST),
        samples,
    };
    let targets = Targets {
        colors: &[canvas.resolved(Attachment::load(canvas.color))],
        depth: (samples > 1).then(|| Attachment::read_only(canvas.depth)),
    };
    cover(cx, "Plates", &screen, &targets, &[&drawn.colors, &drawn.depths, &behind])?;
    if samples > 1 { add_depth(cx, images, canvas.depth) } else { Ok(()) }
}

/// Adds the depth of those that were last drawn.
pub(super) fn add_depth(cx: &mut Context<'_>, images: &Images, depth: &Image) -> Result<()> {
    let Some(depths) = images.existing(Images::PLATE_DEPTHS).filter(|_| are_drawn(cx)) else { return Ok(()) };
    let screen = writing_depth(&PLATES_DEPTH, depth.desc().samples);
    cover(cx, "Plates' depth", &screen, &Targets::depth(Attachment::load(depth)), &[depths])
}

/// For a traced picture: a depth that keeps surfaces to where they are in front of plates, which have covered them.
pub(super) fn covered(cx: &mut Context<'_>, images: &mut Images) -> Result<Option<Image>> {
    let depths = images.existing(Images::PLATE_DEPTHS).filter(|_| cx.plan.preset.is_traced && are_drawn(cx));
    let Some(depths) = depths.cloned() else { return Ok(None) };
    let covered = images.get(cx.gpu, "Depth behind plates", &cx.plan.picture(DEPTH_FORMAT))?;
    let targets = Targets::depth(Attachment::clear_depth(&covered, 0.0));
    cover(cx, "Depth behind plates", &writing_depth(&PLATES_COVERED, 1), &targets, &[&depths])?;
    Ok(Some(covered))
}

/// How much of each pixel of the finished light is theirs. `light` is as the surfaces left it.
pub(super) fn share(
    cx: &mut Context<'_>,
    images: &mut Images,
    light: &Image,
    depth: &Image,
) -> Result<Option<Image>> {
    let plan = cx.plan;
    let is_defocused = plan.preset.is_traced && plan.camera.lens_radius(&cx.tools.scene.look).is_some();
    let colors = images.existing(if is_defocused { DEFOCUSED } else { Images::PLATE_COLORS });
    let Some(colors) = colors.filter(|_| are_drawn(cx) && plan.options.pass == Pass::Color).cloned() else {
        return Ok(None);
    };
    let share = images.get(cx.gpu, "Plates' share", &plan.picture(vk::Format::R8_UNORM))?;
    let inputs = [&colors, light];
    let filter = Filter::new("Plates' share", &PLATES_SHARE, &inputs);
    cx.filter(&Filter { sampler: Some(&cx.fixtures.nearest), ..filter }, &share, &())?;
    let lens = (plan.preset.lens_taps, false);
    let share = depth_of_field::defocus(cx, images, "Plates' defocused share", lens, share, depth)?;
    if plan.options.moments > 1 && !plan.preset.is_traced {
        return accumulate::add(cx, images, "Plates' mean share", &share).map(Some);
    }
    Ok(Some(share))
}

fn writing_depth(shader: &'static Shader<'static>, samples: u32) -> Screen {
    Screen {
        vertex: &FULLSCREEN,
        shader,
        inputs: Inputs::Textures(false, 1),
        constants: [0; 4],
        color: None,
        depth: Some(Depth::WRITE),
        samples,
    }
}

fn cover(
    cx: &mut Context<'_>,
    name: &'static str,
    screen: &Screen,
    targets: &Targets<'_>,
    inputs: &[&Image],
) -> Result<()> {
    let uses: SmallVec<[_; 4]> = inputs.iter().map(|image| Use::Sample(image)).collect();
    let binds: SmallVec<[_; 4]> =
        inputs.iter().map(|image| Bind::Texture(image, &cx.fixtures.nearest)).collect();
    let mut pass = cx.frame.render_pass(name, targets, &uses)?;
    if let Some(pipeline) = cx.tools.pipelines.screen(screen)? {
        pass.pipeline(pipeline);
        pass.bind(0, &binds)?;
        pass.draw(0..3, 0..1);
    }
    Ok(())
}
