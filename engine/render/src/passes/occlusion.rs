//! Ambient occlusion from the depth buffer.

use longshot_gpu::{Image, Result, vk};

use super::Context;
use super::context::Filter;
use super::depth::DepthBuffer;
use crate::shaders::{POST_OCCLUSION, POST_OCCLUSION_BLUR};
use crate::target::Images;
use crate::uniforms::Uniforms;

pub(super) fn draw(
    cx: &mut Context<'_>,
    images: &mut Images,
    depth: &DepthBuffer,
    uniforms: &Uniforms,
) -> Result<Option<Image>> {
    let directions = cx.plan.preset.occlusion_directions;
    if directions == 0 {
        return Ok(None);
    }
    let desc = cx.plan.picture(vk::Format::R8_UNORM);
    let noisy = images.get(cx.gpu, "Noisy ambient occlusion", &desc)?;
    let overview = cx.plan.tile.as_ref().and_then(|tile| tile.depth.as_ref());
    let inputs = [&depth.image, overview.unwrap_or(&depth.image)];
    let search = Filter::new("Ambient occlusion", &POST_OCCLUSION, &inputs);
    cx.filter(
        &Filter {
            constants: [directions, overview.is_some().into(), 0, 0],
            uniforms: Some(uniforms),
            ..search
        },
        &noisy,
        &(),
    )?;
    let smooth = images.get(cx.gpu, "Ambient occlusion", &desc)?;
    cx.filter(
        &Filter::new("Blur ambient occlusion", &POST_OCCLUSION_BLUR, &[&noisy, &depth.image]),
        &smooth,
        &(),
    )?;
    Ok(Some(smooth))
}
