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
    let (camera, look, taps) = (&cx.plan.camera, &cx.tools.scene.look, cx.plan.preset.lens_taps);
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
    let defocused = images.get(cx.gpu, "Defocused light", light.desc())?;
    let inputs = [&light, &depth.image];
    let gather = Filter::new("Depth of field", &POST_DEPTH_OF_FIELD, &inputs);
    cx.filter(&Filter { constants: [taps, 0, 0, 0], ..gather }, &defocused, &lens)?;
    Ok(defocused)
}
