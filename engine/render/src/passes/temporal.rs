//! Temporal anti-aliasing, for the viewport and the player. A picture at rest goes on to a plain mean.

use longshot_gpu::{Image, Result};

use super::context::Filter;
use super::{Context, motion};
use crate::Target;
use crate::camera::Camera;
use crate::shaders::{POST_COPY, POST_TEMPORAL};

/// How much of a changing picture is new.
const WEIGHT: f32 = 0.125;
/// A picture at rest is finished after this many more.
const PICTURES_AT_REST: u32 = 16;

/// What the mean of a view's pictures holds.
#[derive(Default)]
pub(crate) struct History {
    /// How many pictures have gone into it.
    pub pictures: u32,
    /// The central camera of the last, and the scene's count of moves then.
    last: Option<(Camera, u64)>,
    /// How many pictures in a row, this one included, show what the one before did.
    at_rest: u32,
}

impl History {
    /// Says whether the next picture shows what the last did.
    pub(crate) fn expect(&mut self, is_unchanged: bool) {
        self.at_rest = if is_unchanged { self.at_rest.saturating_add(1) } else { 0 };
    }

    /// Whether it was settled before the picture that is expected.
    pub(crate) fn was_settled(&self) -> bool {
        self.last.is_none() || self.at_rest > PICTURES_AT_REST
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.last.is_none() || self.at_rest >= PICTURES_AT_REST
    }
}

pub(super) fn draw(cx: &mut Context<'_>, target: &mut Target, light: Image, depth: &Image) -> Result<Image> {
    let (plan, moves, last) = (cx.plan, cx.tools.scene.moves, target.history.last.take());
    if !plan.is_temporal() {
        return Ok(light);
    }
    let History { pictures, at_rest, .. } = target.history;
    let mut mean = |turn: u32| {
        target.images.nth(cx.gpu, ("Temporal mean", turn as usize % 2), &plan.picture(plan.format))
    };
    let (before, after) = (mean(pictures)?, mean(pictures.wrapping_add(1))?);
    match last.filter(|(camera, _)| camera.size == plan.camera.size) {
        None => cx.filter(&Filter::new("Temporal anti-aliasing", &POST_COPY, &[&light]), &after, &1.0_f32)?,
        Some((camera, earlier_moves)) => {
            let motion = match at_rest {
                0 => motion::draw(cx, target, depth, &camera, earlier_moves != moves)?,
                _ => light.clone(),
            };
            // At rest each picture counts for more than the one before, so what motion left behind fades away.
            let weight = if at_rest == 0 { WEIGHT } else { 2.0 / (at_rest.min(64) + 7) as f32 };
            let inputs = [&light, &before, &motion, depth];
            let filter = Filter::new("Temporal anti-aliasing", &POST_TEMPORAL, &inputs);
            cx.filter(&Filter { constants: [at_rest.min(1), 0, 0, 0], ..filter }, &after, &weight)?;
        }
    }
    target.history = History {
        pictures: pictures.wrapping_add(1),
        last: (!cx.holds()).then_some((plan.central_camera, moves)),
        at_rest,
    };
    Ok(after)
}
