//! The picture of `ultra`: the mean of paths from every pixel, in nits, and the same with its noise taken out.

use std::ops::Range;

use longshot_gpu::{Image, Result};

use super::Context;
use super::context::{Filter, Kernel};
use super::denoise::{self, Signal};
use super::sky::SkyImages;
use super::tracer::{self, Job, Means};
use crate::shaders::{DENOISE_COMPOSE, DENOISE_PREPARE};
use crate::target::Images;
use crate::{Pass, Target};

/// With the denoiser, glints that are seen by way of a rough surface are spread this wide.
const LEAST_ROUGHNESS: f32 = 0.3;
/// One to prepare, and six of the filter.
pub(crate) const DENOISING_STAGES: usize = 7;
/// The pixels that either denoiser reads round each one.
pub(crate) const DENOISING_REACH: u32 = 96;

/// Of the means. Light has the mean of its luminance's square in alpha.
pub(crate) const SEEN: &str = "Traced backdrop and glow";
pub(crate) const GUIDE: &str = "Traced normal and depth";
pub(crate) const DIFFUSE: &str = "Traced diffuse light";
pub(crate) const OTHER: &str = "Traced reflections";
pub(crate) const DIFFUSE_ALBEDO: &str = "Traced diffuse albedo";
pub(crate) const OTHER_ALBEDO: &str = "Traced reflectance";

fn means(cx: &Context<'_>, images: &mut Images) -> Result<Means> {
    Means::get(
        cx.gpu,
        images,
        [SEEN, GUIDE, DIFFUSE, OTHER, DIFFUSE_ALBEDO, OTHER_ALBEDO],
        cx.plan.camera.size,
    )
}

/// What a stage of the denoiser leaves.
fn signal(cx: &Context<'_>, images: &mut Images, stage: usize) -> Result<Signal> {
    let names = ["Denoised diffuse light", "Denoised reflections", "Noise"];
    Signal::get(cx.gpu, images, names, stage % 2, cx.plan.camera.size)
}

/// Adds the plan's sample to some pixels. Returns whether it could.
pub(super) fn trace(
    cx: &mut Context<'_>,
    target: &mut Target,
    sky: &SkyImages,
    items: Range<u32>,
) -> Result<bool> {
    let (plan, means) = (cx.plan, &means(cx, &mut target.images)?);
    let job = Job {
        camera: &plan.camera,
        means,
        items,
        stride: None,
        sample: plan.sample,
        samples: super::Plan::sample_count(&plan.options),
        seed: 0,
        least_roughness: if plan.options.denoise { LEAST_ROUGHNESS } else { 0.0 },
    };
    Ok(!cx.holds() && tracer::trace(cx, sky, &job)?)
}

/// One stage of the built-in denoiser, after the plan's sample.
pub(super) fn denoise(cx: &mut Context<'_>, images: &mut Images, stage: usize) -> Result<()> {
    let (means, to) = (means(cx, images)?, signal(cx, images, stage)?);
    let Some(before) = stage.checked_sub(1) else {
        let reads = [&means.diffuse, &means.other, &means.diffuse_factor, &means.other_factor];
        let kernel =
            Kernel { name: "Prepare to denoise", shader: &DENOISE_PREPARE, writes: &to.all(), reads: &reads };
        return cx.compute(&kernel, &((cx.plan.sample + 1) as f32));
    };
    denoise::filter(cx, before, 1, &means, &signal(cx, images, before)?, &to)
}

/// The light that reaches each pixel, times `exposure`: as the built-in denoiser left it if `is_filtered`. A
/// transparent picture has `flat` in the backdrop's place.
pub(super) fn compose(
    cx: &mut Context<'_>,
    images: &mut Images,
    is_filtered: bool,
    exposure: f32,
    flat: f32,
) -> Result<Image> {
    let (means, light) =
        (means(cx, images)?, images.get(cx.gpu, Images::LIGHT, &cx.plan.picture(cx.plan.format))?);
    let filtered = is_filtered.then(|| signal(cx, images, DENOISING_STAGES - 1)).transpose()?;
    let [diffuse, other] =
        filtered.as_ref().map_or([&means.diffuse, &means.other], |own| [&own.diffuse, &own.other]);
    let inputs = [&means.stamped, diffuse, other, &means.diffuse_factor, &means.other_factor];
    let filter = Filter {
        constants: [is_filtered.into(), 0, 0, 0],
        sampler: Some(&cx.fixtures.nearest),
        ..Filter::new("Compose paths", &DENOISE_COMPOSE, &inputs)
    };
    let brightest = if cx.plan.options.pass == Pass::Radiance { 1e30 } else { 65_000.0 };
    cx.filter(&filter, &light, &[exposure, brightest, flat])?;
    Ok(light)
}
