//! The depth that contact shadows march through. It is a copy, since the colour pass may be drawing to the original.

use longshot_gpu::{Image, Result, vk};

use super::Context;
use super::context::Filter;
use super::depth::DepthBuffer;
use crate::shaders::POST_COPY;
use crate::target::Images;

pub(super) fn draw(
    cx: &mut Context<'_>,
    images: &mut Images,
    depth: &DepthBuffer,
    any_shadows: bool,
) -> Result<Option<Image>> {
    if !cx.plan.preset.wide_penumbras || !any_shadows {
        return Ok(None);
    }
    let copy = images.get(cx.gpu, "Contact depth", &cx.plan.picture(vk::Format::R32_SFLOAT))?;
    cx.filter(&Filter::new("Contact depth", &POST_COPY, &[&depth.image]), &copy, &1.0_f32)?;
    Ok(Some(copy))
}
