//! The glow of a lens: the picture halved again and again, and each level blended back over the one before.

use glam::UVec2;
use longshot_gpu::{Blend, Image, ImageDesc, Result, vk};
use smallvec::SmallVec;

use super::Context;
use super::context::Filter;
use crate::shaders::{POST_BLOOM_DOWN, POST_BLOOM_UP};
use crate::target::Images;

/// The widest level is at least this many texels high, so that the glow has the same size in any picture.
const LEAST_SIDE: u32 = 6;
const MOST_LEVELS: u32 = 7;

pub(crate) fn bloom_levels(picture: UVec2) -> u32 {
    (1..=MOST_LEVELS).take_while(|level| picture.min_element().div_ceil(1 << level) >= LEAST_SIDE).count()
        as u32
}

pub(super) fn draw(cx: &mut Context<'_>, images: &mut Images, light: &Image) -> Result<Option<Image>> {
    if cx.plan.preset.cheap || cx.tools.scene.look.rendering.bloom <= 0.0 {
        return Ok(None);
    }
    let mut levels = SmallVec::<[Image; 8]>::new();
    for index in 0..bloom_levels(cx.plan.camera.whole) as usize {
        let source = levels.last().unwrap_or(light);
        let size = source.size().map(|side| side.div_ceil(2));
        let level =
            images.nth(cx.gpu, ("Glow", index), &ImageDesc::target(vk::Format::R16G16B16A16_SFLOAT, size))?;
        cx.filter(&Filter::new("Bloom", &POST_BLOOM_DOWN, &[source]), &level, &())?;
        levels.push(level);
    }
    for pair in levels.windows(2).rev() {
        cx.filter(
            &Filter { blend: Blend::Premultiplied, ..Filter::new("Bloom", &POST_BLOOM_UP, &[&pair[1]]) },
            &pair[0],
            &(),
        )?;
    }
    Ok(levels.into_iter().next())
}
