//! Brushes: each dab makes a new [`Heightfield`] that shares every tile it did not touch.

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2, Vec3Swizzles, Vec4};

use super::{Heightfield, Sculpt};

/// At full strength, the ground rises by this part of the brush's radius in a second.
const RISE: f64 = 0.6;
/// At full strength, how fast smoothing, flattening and paint close on their goal, per second.
const APPROACH: f64 = 12.0;
/// Smoothing averages over this part of the brush's radius.
const SMOOTHING_REACH: f64 = 0.1;

/// The shape and force of a brush.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    /// In the terrain's own metres.
    pub radius: f64,
    /// From 0 to 1.
    pub strength: f64,
    /// The part of the radius over which it fades: 0 is a hard edge.
    pub falloff: f64,
}

/// What a brush does to the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Effect {
    Raise,
    Lower,
    Smooth,
    /// Toward this height, in the terrain's own metres.
    Flatten(f64),
    /// Lays one of the four layers on, or with `None` takes paint off.
    Paint(Option<usize>),
}

impl Brush {
    /// How strongly it acts at `distance` from its middle, from 0 to `strength`.
    pub fn weight(&self, distance: f64) -> f64 {
        let inside = ((1.0 - distance / self.radius) / self.falloff.max(1e-6)).clamp(0.0, 1.0);
        self.strength * inside * inside * (3.0 - 2.0 * inside)
    }
}

impl Heightfield {
    /// This heightfield after holding a brush at X and Z `at` for some seconds.
    #[must_use]
    pub fn brushed(&self, brush: &Brush, effect: Effect, at: DVec2, seconds: f64) -> Self {
        // A brush finer than the grid would fall between samples and do nothing.
        let brush = Brush { radius: brush.radius.max(self.spacing().max_element()), ..*brush };
        let edge = self.heights().size() - 1;
        let first = self.to_samples(at - brush.radius).ceil().as_uvec2();
        let last = self.to_samples(at + brush.radius).as_uvec2().min(edge);
        let reach = (brush.radius * SMOOTHING_REACH / self.spacing()).as_ivec2().max(IVec2::ONE);
        let mut sculpt = Sculpt::clone(&self.sculpt);
        for sample in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2 { x, y })) {
            let point = self.vertex(sample);
            let amount = brush.weight(point.xz().distance(at)) * seconds;
            if amount <= 0.0 {
                continue;
            }
            let approach = || 1.0 - (-amount * APPROACH).exp();
            let metres = match effect {
                Effect::Raise => amount * RISE * brush.radius,
                Effect::Lower => -amount * RISE * brush.radius,
                Effect::Smooth => (self.mean_height(sample, reach) - point.y) * approach(),
                Effect::Flatten(level) => (level - point.y) * approach(),
                Effect::Paint(layer) => {
                    sculpt.paint.set(sample, painted(sculpt.paint.get(sample), layer, approach() as f32));
                    continue;
                }
            };
            let offset = sculpt.offsets.get(sample) + (metres / self.terrain.height) as f32;
            if offset.is_finite() {
                sculpt.offsets.set(sample, offset);
            }
        }
        let mut field = self.clone();
        field.set_sculpt(Arc::new(sculpt));
        field
    }

    /// Of near and far neighbours, so that both grain and bumps go.
    fn mean_height(&self, sample: UVec2, reach: IVec2) -> f64 {
        let (sample, edge) = (sample.as_ivec2(), self.heights().size().as_ivec2() - 1);
        // Shrunk alike on both sides at the edge, which keeps a slope from sagging there.
        let room = sample.min(edge - sample);
        let (near, far) = (room.min(IVec2::ONE), room.min(reach));
        let steps = [IVec2::ZERO, near * IVec2::X, near * IVec2::Y, far, far * IVec2::new(1, -1)];
        let height = |at: IVec2| f64::from(self.heights().get(at.as_uvec2()));
        steps.into_iter().map(|step| height(sample + step) + height(sample - step)).sum::<f64>() / 10.0
            * self.terrain.height
    }
}

fn painted(weights: [u8; 4], layer: Option<usize>, amount: f32) -> [u8; 4] {
    let old = Vec4::from(weights.map(f32::from));
    let goal = layer.and_then(|layer| Vec4::AXES.get(layer)).map_or(Vec4::ZERO, |own| own * 255.0);
    let new = old.lerp(goal, amount);
    // Rounded toward the goal, so that short frames still get there.
    Vec4::select(goal.cmpgt(old), new.ceil(), new.floor()).to_array().map(|weight| weight as u8)
}
