//! What the earlier samples of an accumulated picture saw, from which the next takes its bounced light.

use longshot_gpu::{Image, Result};

use super::Context;
use super::context::Filter;
use super::depth::DepthBuffer;
use crate::shaders::POST_HISTORY;
use crate::target::Images;

pub(super) fn draw(cx: &mut Context<'_>, images: &mut Images, depth: &DepthBuffer) -> Result<Option<Image>> {
    let Some(mean) = images.accumulated.image().filter(|_| cx.shot.sample > 0 && depth.drawn) else {
        return Ok(None);
    };
    let history = images.history.get(cx.gpu, "Earlier samples", mean.desc())?;
    cx.filter(&Filter::new("Earlier samples", &POST_HISTORY, &[mean, &depth.image]), &history, &())?;
    Ok(Some(history))
}
