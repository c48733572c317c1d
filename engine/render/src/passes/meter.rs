//! Sends spots of the picture's light to the host, for the [automatic exposure](crate::exposure).

use longshot_gpu::{Image, ImageDesc, Result, vk};
use longshot_scene::components::Quality;

use super::Context;
use super::context::Filter;
use crate::Target;
use crate::exposure::SPOTS;
use crate::shaders::POST_METER;

/// `light` is as the surfaces left it, with their albedo in its alpha.
pub(super) fn draw(cx: &mut Context<'_>, target: &mut Target, light: &Image, depth: &Image) -> Result<()> {
    // Ultra takes the exposure of the picture that predicts it, and so never starts again for a better reading.
    let is_metered = cx.plan.options.quality != Quality::Ultra;
    let Some(drawn_at) = target.meter.wanted.filter(|_| is_metered) else { return Ok(()) };
    let desc = ImageDesc::target(vk::Format::R32G32B32A32_SFLOAT, SPOTS.into());
    let spots = target.images.get(cx.gpu, "Meter's spots", &desc)?;
    cx.filter(&Filter::new("Meter", &POST_METER, &[light, depth]), &spots, &())?;
    if cx.holds() { Ok(()) } else { target.meter.spots.send(cx.frame, &spots, drawn_at) }
}
