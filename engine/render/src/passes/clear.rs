//! Clear drawables. They are shaded over a copy of all that is opaque, in which they find what they refract and
//! reflect, and from then on they are part of the picture's depth.

use longshot_gpu::{Attachment, Bind, Image, ImageDesc, Result, Targets, Use, mip_count, vk};
use smallvec::SmallVec;

use super::Context;
use super::context::Filter;
use super::see_through::Canvas;
use crate::camera::Camera;
use crate::drawable::BEHIND;
use crate::draws::{DrawList, Drawing};
use crate::features::Lighting;
use crate::pipelines::{Output, Shading};
use crate::shaders::POST_COPY;
use crate::target::Images;

/// `opaque` has drawn the canvas, with these `uses`. `depth` is the picture's, with one sample a pixel.
pub(super) fn draw(
    cx: &mut Context<'_>,
    images: &mut Images,
    draws: &DrawList,
    (canvas, depth): (&Canvas<'_>, &Image),
    opaque: &Drawing<'_>,
    uses: &[Use<'_>],
) -> Result<()> {
    let (plan, fixtures) = (cx.plan, cx.fixtures);
    let (Output::Color(shading), true) = (opaque.output, draws.has_clear) else { return Ok(()) };
    let size = canvas.light.size();
    // Glass takes the same image next.
    let desc = ImageDesc { mips: mip_count(size), ..ImageDesc::texture(plan.format, size) };
    let light = images.get(cx.gpu, Images::OPAQUE, &desc)?;
    let under = images.get(cx.gpu, Images::OPAQUE_DEPTH, &plan.picture(vk::Format::R32_SFLOAT))?;
    cx.frame.blit(canvas.light, &light, vk::Filter::NEAREST)?;
    cx.frame.generate_mips(&light)?;
    cx.filter(&Filter::new("Depth behind", &POST_COPY, &[depth]), &under, &1.0_f32)?;

    let overview = plan.tile.as_ref().and_then(|tile| tile.opaque.as_ref().zip(tile.opaque_depth.as_ref()));
    let (whole_light, whole_depth) = overview.unwrap_or((&light, &under));
    let behind: [_; BEHIND] = [
        (&light, &fixtures.linear),
        (&under, &fixtures.nearest),
        (whole_light, &fixtures.linear),
        (whole_depth, &fixtures.nearest),
    ];
    let view = opaque.view.unwrap_or_default().iter().copied();
    let binds: SmallVec<[_; 32]> =
        view.chain(behind.map(|(image, sampler)| Bind::Texture(image, sampler))).collect();
    let uses: SmallVec<[_; 32]> =
        uses.iter().copied().chain(behind.map(|(image, _)| Use::Sample(image))).collect();
    // The occlusion of a pixel is that of what lies under it.
    let output =
        Output::Color(Shading { lighting: shading.lighting - Lighting::AMBIENT_OCCLUSION, ..shading });
    let colors = [canvas.resolved(Attachment::load(canvas.color))];
    let targets = Targets { colors: &colors, depth: Some(Attachment::load(canvas.depth)) };
    let mut pass = cx.frame.render_pass("Clear surfaces", &targets, &uses)?;
    draws.record_clear(&mut pass, &mut cx.tools, &Drawing { output, view: Some(&binds), ..*opaque })?;
    drop(pass);
    if canvas.depth != depth { add_depth(cx, draws, opaque.camera, depth) } else { Ok(()) }
}

pub(super) fn add_depth(
    cx: &mut Context<'_>,
    draws: &DrawList,
    camera: &Camera,
    depth: &Image,
) -> Result<()> {
    if !draws.has_clear {
        return Ok(());
    }
    let mut pass = cx.frame.render_pass("Clear depth", &Targets::depth(Attachment::load(depth)), &[])?;
    draws.record_clear(&mut pass, &mut cx.tools, &Drawing::new(camera, Output::Depth { samples: 1 }, &[]))
}
