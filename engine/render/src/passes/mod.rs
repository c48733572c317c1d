//! The frame, as the list of its passes. Each pass returns at once if the view has no use for it.

mod accumulate;
mod atlas;
mod bloom;
mod color;
mod context;
mod depth;
mod depth_of_field;
mod grid;
mod history;
mod local_shadows;
mod motion;
mod occlusion;
mod outline;
mod plan;
mod see_through;
mod sky;
mod sky_shadows;
mod sun_shadows;
mod temporal;
mod tone_map;

use longshot_gpu::{Image, Result};

use crate::custom::{CustomPasses, Inputs};
use crate::uniforms::Uniforms;
use crate::{Pass, Point, Target};
pub(crate) use atlas::Atlas;
pub(crate) use bloom::bloom_levels;
use color::LightMaps;
pub(crate) use context::{Context, Fixtures};
pub(crate) use local_shadows::LocalShadows;
pub(crate) use outline::Selection;
pub(crate) use plan::Plan;
pub(crate) use sky::SkyMaps;
pub(crate) use temporal::History;

/// Draws one sample of a view. With `show`, it goes on to the finished picture, outlining that selection.
pub(crate) fn draw(
    cx: &mut Context<'_>,
    target: &mut Target,
    sky: &mut SkyMaps,
    custom: &mut CustomPasses,
    show: Option<&Selection>,
) -> Result<()> {
    let mut uniforms = cx.look_through(&cx.plan.camera, &mut target.draws)?;
    if matches!(cx.plan.options.pass, Pass::Depth | Pass::Id) {
        return depth::draw_ids(cx, target, &uniforms);
    }
    let light = draw_light(cx, target, sky, custom, &mut uniforms)?;
    match show {
        Some(selection) if cx.plan.options.pass == Pass::Color => {
            finish(cx, target, custom, &light, selection, uniforms)
        }
        _ => Ok(()),
    }
}

/// The light that reaches each pixel, times the exposure.
fn draw_light(
    cx: &mut Context<'_>,
    target: &mut Target,
    sky: &mut SkyMaps,
    custom: &mut CustomPasses,
    uniforms: &mut Uniforms,
) -> Result<Image> {
    target.lights.gather(cx.tools.scene, &cx.plan.camera, cx.plan.accumulated(), uniforms);
    let sun_shadows = sun_shadows::draw(cx, target, uniforms)?;
    let local_shadows = local_shadows::draw(cx, target)?;
    let sky_shadows = sky_shadows::draw(cx, target, sky, uniforms)?;
    let sky = sky.prepare(cx, uniforms)?;
    let depth = depth::prepass(cx, target, uniforms)?;
    let occlusion = occlusion::draw(cx, &mut target.images, &depth, uniforms)?;
    let history = history::draw(cx, &mut target.images, &depth)?;
    let maps = LightMaps { sky, sun_shadows, local_shadows, sky_shadows, occlusion, history };
    let light = color::draw(cx, target, &maps, &depth, uniforms)?;
    let inputs = Inputs { radiance: &light, picture: None, depth: &depth.image, uniforms };
    custom.draw(cx, target, Point::Radiance, &inputs)?;
    let light = depth_of_field::draw(cx, &mut target.images, light, &depth)?;
    let light = temporal::draw(cx, target, light, &depth.image)?;
    accumulate::draw(cx, &mut target.images, light)
}

/// From light to what is shown.
fn finish(
    cx: &mut Context<'_>,
    target: &mut Target,
    custom: &mut CustomPasses,
    light: &Image,
    selection: &Selection,
    mut uniforms: Uniforms,
) -> Result<()> {
    let glow = bloom::draw(cx, &mut target.images, light)?;
    let picture = tone_map::draw(cx, &mut target.images, light, glow)?;
    let reads_depth = custom.runs_at(Point::Picture) || cx.plan.options.overlays != Default::default();
    let depth = depth::central(cx, target, reads_depth, &mut uniforms)?;
    let inputs = Inputs { radiance: light, picture: Some(&picture), depth: &depth, uniforms: &uniforms };
    custom.draw(cx, target, Point::Picture, &inputs)?;
    grid::draw(cx, &picture, &depth, &uniforms)?;
    outline::draw(cx, target, &picture, &depth, selection)
}
