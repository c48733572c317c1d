//! Keeps the mean of a picture's moments, in full floats. It is also where radiance is read back from.

use longshot_gpu::{Blend, Image, Result, vk};

use super::Context;
use super::context::Filter;
use crate::Pass;
use crate::shaders::POST_COPY;
use crate::target::Images;

pub(super) fn draw(cx: &mut Context<'_>, images: &mut Images, light: Image) -> Result<Image> {
    if (cx.plan.options.moments <= 1 || cx.plan.preset.is_traced) && cx.plan.options.pass != Pass::Radiance {
        return Ok(light);
    }
    add(cx, images, Images::ACCUMULATED, &light)
}

/// Adds the plan's sample to the mean called `name`.
pub(super) fn add(
    cx: &mut Context<'_>,
    images: &mut Images,
    name: &'static str,
    sample: &Image,
) -> Result<Image> {
    let mean = images.get(cx.gpu, name, &cx.plan.picture(vk::Format::R32G32B32A32_SFLOAT))?;
    let blend = if cx.plan.sample == 0 { Blend::Replace } else { Blend::Premultiplied };
    let weight = ((cx.plan.sample + 1) as f32).recip();
    cx.filter(&Filter { blend, ..Filter::new("Accumulate", &POST_COPY, &[sample]) }, &mean, &weight)?;
    Ok(mean)
}
