//! Depth of field for a rasterised picture.

use longshot_gpu::{Image, Result};

use super::Context;
use super::context::Filter;
use super::depth::DepthBuffer;
use crate::shaders::POST_DEPTH_OF_FIELD;
use crate::target::Images;

/// The largest circle of confusion's radius, as a part of the picture's height.
const LARGEST: f64 = 0.025;

pub(super) fn draw(
    cx: &mut Context<'_>,
    images: &mut Images,
    light: Image,
    depth: &DepthBuffer,
) -> Result<Image> {
    defocus(cx, images, "Defocused light", (cx.plan.preset.lens_taps, false), light, &depth.image)
}

/// Blurs any image of the picture into one called `name`.
pub(super) fn defocus(
    cx: &mut Context<'_>,
    images: &mut Images,
    name: &'static str,
    (taps, keeps_alpha): (u32, bool),
    light: Image,
    depth: &Image,
) -> Result<Image> {
    let (camera, look) = (&cx.plan.camera, &cx.tools.scene.look);
    let Some(radius) = camera.lens_radius(look).filter(|_| taps > 0) else { return Ok(light) };
    // The circle's radius is this times the difference of the inverse depths, and stored depth is near / depth.
    let scale = radius * camera.focal_pixels();
    let at_infinity = scale / f64::from(look.rendering.focus_distance);
    let largest = (at_infinity * 3.0).min(LARGEST * f64::from(camera.whole.y));
    let lens = [
        at_infinity,
        -scale / camera.view.near(),
        largest,
        0.0,
        camera.origin.x.into(),
        camera.origin.y.into(),
    ]
    .map(|value| value as f32);
    let defocused = images.get(cx.gpu, name, light.desc())?;
    let inputs = [&light, depth];
    let gather = Filter::new("Depth of field", &POST_DEPTH_OF_FIELD, &inputs);
    cx.filter(&Filter { constants: [taps, keeps_alpha.into(), 0, 0], ..gather }, &defocused, &lens)?;
    Ok(defocused)
}
