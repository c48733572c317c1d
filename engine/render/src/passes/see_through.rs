//! Blended surfaces and glass, in order at every sample, by depth peeling (Everitt, 2001).
//!
//! The depths of the nearest layers are found first, each behind the one before. Then the layers are shaded from
//! the farthest, so that glass can look up a picture of all that is behind it. The farthest also takes whatever
//! lies deeper still, in the order drawn.

use longshot_gpu::{Attachment, Bind, Frame, Image, ImageDesc, Result, Targets, Tier, Use, mip_count, vk};

use super::Context;
use crate::batch::Layer;
use crate::draws::{DrawList, Drawing};
use crate::features::Surface;
use crate::pipelines::{DEPTH_FORMAT, Output};
use crate::target::Images;

/// The binding of `shaders/surface/transmission.glsl`.
const PICTURE_BEHIND: usize = 12;

/// What the colour pass draws to.
pub(super) struct Canvas<'a> {
    /// The result, which is `color` itself unless that is multisampled.
    pub light: &'a Image,
    pub color: &'a Image,
    pub depth: &'a Image,
}

impl<'a> Canvas<'a> {
    pub(super) fn resolved(&self, color: Attachment<'a>) -> Attachment<'a> {
        if self.color == self.light { color } else { color.resolve(self.light) }
    }
}

/// `shading` draws the layers that are seen through, and has these `uses`.
pub(super) fn draw(
    cx: &mut Context<'_>,
    images: &mut Images,
    draws: &DrawList,
    canvas: &Canvas<'_>,
    shading: &Drawing<'_>,
    uses: &[Use<'_>],
) -> Result<()> {
    let (scene, plan) = (cx.tools.scene, cx.plan);
    if !draws.has(scene, |batch| batch.layer != Layer::Opaque && shading.includes(batch)) {
        return Ok(());
    }
    let layers = peel(cx, images, draws, canvas.depth, shading)?;
    let desc = ImageDesc {
        mips: mip_count(canvas.light.size()),
        ..ImageDesc::texture(plan.format, canvas.light.size())
    };
    let refracts = draws.has(scene, |batch| batch.features.contains(Surface::TRANSMISSION));
    let behind = refracts.then(|| images.get(cx.gpu, Images::OPAQUE, &desc)).transpose()?;
    let mut binds = shading.view.unwrap_or_default().to_vec();
    if let Some(behind) = &behind {
        binds[PICTURE_BEHIND] = Bind::Texture(behind, &cx.fixtures.linear);
    }
    for (number, layer) in layers.iter().enumerate().rev() {
        if let Some(behind) = &behind {
            cx.frame.blit(canvas.light, behind, vk::Filter::NEAREST)?;
            cx.frame.generate_mips(behind)?;
        }
        let far = if number + 1 == layers.len() { canvas.depth } else { layer };
        let color = Attachment::load(canvas.color);
        let colors = [if refracts || number == 0 { canvas.resolved(color) } else { color }];
        let targets = Targets { colors: &colors, depth: Some(Attachment::read_only(layer)) };
        let mut pass =
            cx.frame.render_pass("Seen through", &targets, &[uses, &[Use::Sample(far)]].concat())?;
        draws.record(
            &mut pass,
            &mut cx.tools,
            &Drawing { view: Some(&binds), between: Some((None, far)), ..*shading },
        )?;
    }
    Ok(())
}

/// The depth of each layer, from the nearest.
fn peel(
    cx: &mut Context<'_>,
    images: &mut Images,
    draws: &DrawList,
    opaque: &Image,
    shading: &Drawing<'_>,
) -> Result<Vec<Image>> {
    let (plan, mut layers) = (cx.plan, Vec::new());
    let output = Output::Peel { samples: plan.multisampling };
    let desc = ImageDesc { samples: plan.multisampling, ..plan.picture(DEPTH_FORMAT) };
    for number in 0..plan.preset.layers {
        let (layer, near) = (images.nth(cx.gpu, ("Layer depth", number), &desc)?, layers.last());
        let uses = [Use::Sample(opaque), Use::Sample(near.unwrap_or(opaque))];
        let drawing = Drawing { between: Some((near, opaque)), output, view: None, ..*shading };
        let mut draw = |frame: &mut Frame| {
            let mut pass =
                frame.render_pass("Peel", &Targets::depth(Attachment::clear_depth(&layer, 0.0)), &uses)?;
            draws.record(&mut pass, &mut cx.tools, &drawing)
        };
        // Waiting costs a software driver nothing, and each empty layer would cost it a picture.
        let is_drawn = match cx.gpu.tier() {
            Tier::Software => cx.frame.draws_anything(draw)?,
            Tier::Hardware => draw(cx.frame).map(|()| true)?,
        };
        if !is_drawn {
            break;
        }
        layers.push(layer);
    }
    Ok(layers)
}
