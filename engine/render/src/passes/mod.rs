//! The frame, as the list of its passes. Each pass returns at once if the view has no use for it.

mod accumulate;
mod air;
mod atlas;
mod bloom;
mod clear;
mod color;
mod contact;
mod context;
mod denoise;
mod depth;
mod depth_of_field;
mod grid;
mod local_shadows;
mod matte;
mod meter;
mod motion;
mod occlusion;
mod outline;
pub(crate) mod paths;
mod plan;
mod plates;
mod probes;
mod scopes;
mod see_through;
mod sky;
mod sun_shadows;
mod temporal;
mod tone_map;
mod tracer;

use std::ops::Range;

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
pub(crate) use probes::{Probes, ROUNDS as PROBE_ROUNDS};
pub(crate) use scopes::Scopes;
pub use scopes::{FALSE_COLORS, Histogram};
pub(crate) use sky::{SkyMaps, ViewSky};
pub(crate) use temporal::History;
pub(crate) use tracer::items_in;

/// One piece of the work of a picture.
#[derive(Clone)]
pub(crate) enum Step {
    /// Rasterises one moment of the exposure, after so many rounds of the probes. If it `shows`, it goes on to the
    /// finished picture.
    Raster { moment: u32, rounds: u32, shows: bool },
    /// Only adds rounds to the probes.
    Probes(u32),
    /// Traces one sample of some pixels.
    Paths { sample: u32, items: Range<u32> },
    /// One stage of the built-in denoiser.
    Denoise { samples: u32, stage: usize },
    /// Goes from what was traced to the finished picture.
    Show { is_filtered: bool },
}

impl Step {
    pub(crate) fn sample(&self) -> u32 {
        match *self {
            Self::Raster { moment: sample, .. } | Self::Paths { sample, .. } => sample,
            Self::Denoise { samples, .. } => samples - 1,
            Self::Probes(_) | Self::Show { .. } => 0,
        }
    }
}

/// Returns whether the step could be taken.
pub(crate) fn draw(
    cx: &mut Context<'_>,
    target: &mut Target,
    sky: &mut SkyMaps,
    custom: &mut CustomPasses,
    selection: &Selection,
    step: Step,
) -> Result<bool> {
    match step {
        Step::Probes(rounds) => {
            let sky = sky.prepare(cx, &mut target.sky)?;
            target.probes.trace(cx, &sky, rounds)?;
        }
        Step::Paths { items, .. } => {
            let sky = sky.prepare(cx, &mut target.sky)?;
            return paths::trace(cx, target, &sky, items);
        }
        Step::Denoise { stage, .. } => paths::denoise(cx, &mut target.images, stage)?,
        Step::Raster { .. } | Step::Show { .. } => {
            let mut uniforms = cx.look_through(&cx.plan.camera, &mut target.draws)?;
            if matches!(cx.plan.options.pass, Pass::Depth | Pass::Id) {
                return depth::draw_ids(cx, target, &uniforms).map(|()| true);
            } else if cx.plan.options.pass == Pass::Motion {
                return motion::draw_output(cx, target, &uniforms).map(|()| true);
            }
            let (light, plate_share) = draw_light(cx, target, sky, custom, &step, &mut uniforms)?;
            if cx.plan.options.pass == Pass::Color && !matches!(step, Step::Raster { shows: false, .. }) {
                let light = matte::straighten(cx, &mut target.images, light)?;
                finish(cx, target, custom, (&light, plate_share.as_ref()), selection, uniforms)?;
            }
        }
    }
    Ok(true)
}

/// The light that reaches each pixel, times the exposure, and how much of that is plates'.
fn draw_light(
    cx: &mut Context<'_>,
    target: &mut Target,
    sky: &mut SkyMaps,
    custom: &mut CustomPasses,
    step: &Step,
    uniforms: &mut Uniforms,
) -> Result<(Image, Option<Image>)> {
    target.lights.gather(cx.tools.scene, &cx.plan.camera, uniforms);
    let sun_shadows = sun_shadows::draw(cx, target, uniforms)?;
    let local_shadows = local_shadows::draw(cx, target)?;
    let sky = sky.prepare(cx, &mut target.sky)?;
    sky.describe(uniforms);
    let mut probes = None;
    match *step {
        Step::Raster { rounds, .. } if cx.plan.preset.has_probes => {
            target.probes.trace(cx, &sky, rounds)?;
            probes = target.probes.filtered(cx)?;
            uniforms.probe_stride = probes.as_ref().map_or(1.0, |maps| maps.stride as f32);
        }
        Step::Show { is_filtered } => {
            _ = paths::compose(cx, &mut target.images, is_filtered, uniforms.exposure, 0.0)?
        }
        _ => {}
    }
    let depth = depth::prepass(cx, target, uniforms)?;
    let occlusion = occlusion::draw(cx, &mut target.images, &depth, uniforms)?;
    let contact =
        contact::draw(cx, &mut target.images, &depth, sun_shadows.is_some() || local_shadows.is_some())?;
    let maps = LightMaps { sky, contact, sun_shadows, local_shadows, occlusion, probes };
    let light = color::draw(cx, target, &maps, &depth, uniforms, 0.0)?;
    if !cx.plan.options.pass.is_light() {
        return Ok((light, None));
    }
    let plate_share = plates::share(cx, &mut target.images, &light, &depth.image)?;
    let light = matte::draw(cx, target, light, (&maps, &depth), step, uniforms)?;
    meter::draw(cx, target, &light, &depth.image)?;
    let inputs = Inputs { radiance: &light, picture: None, depth: &depth.image, uniforms };
    custom.draw(cx, target, Point::Radiance, &inputs)?;
    let light = depth_of_field::draw(cx, &mut target.images, light, &depth)?;
    let light = temporal::draw(cx, target, light, &depth.image)?;
    Ok((accumulate::draw(cx, &mut target.images, light)?, plate_share))
}

/// From light to what is shown.
fn finish(
    cx: &mut Context<'_>,
    target: &mut Target,
    custom: &mut CustomPasses,
    (light, plate_share): (&Image, Option<&Image>),
    selection: &Selection,
    mut uniforms: Uniforms,
) -> Result<()> {
    let glow = bloom::draw(cx, &mut target.images, light)?;
    let picture = tone_map::draw(cx, &mut target.images, light, glow, plate_share)?;
    let reads_depth = custom.runs_at(Point::Picture) || cx.plan.options.overlays != Default::default();
    let depth = depth::central(cx, target, reads_depth, &mut uniforms)?;
    let inputs = Inputs { radiance: light, picture: Some(&picture), depth: &depth, uniforms: &uniforms };
    custom.draw(cx, target, Point::Picture, &inputs)?;
    scopes::draw(cx, target, light, &picture)?;
    grid::draw(cx, &picture, &depth, &uniforms)?;
    outline::draw(cx, target, &picture, &depth, selection)
}
