//! What the earlier samples of an accumulated picture saw, from which the next takes its bounced light.

use longshot_gpu::{Image, Result};

use super::Context;
use super::context::Filter;
use super::depth::DepthBuffer;
use crate::shaders::POST_HISTORY;
use crate::target::Images;

pub(super) fn draw(cx: &mut Context<'_>, images: &mut Images, depth: &DepthBuffer) -> Result<Option<Image>> {
    if let Some(tile) = &cx.plan.tile {
        return Ok(tile.history.clone().filter(|_| cx.plan.sample > 0));
    }
    let Some(mean) =
        images.existing(Images::ACCUMULATED).filter(|_| cx.plan.sample > 0 && depth.drawn).cloned()
    else {
        return Ok(None);
    };
    let history = images.get(cx.gpu, Images::HISTORY, mean.desc())?;
    cx.filter(&Filter::new("Earlier samples", &POST_HISTORY, &[&mean, &depth.image]), &history, &())?;
    Ok(Some(history))
}
