//! The square as rows of planks, bricks or tiles.

use glam::{IVec2, UVec2, Vec2};

use crate::Layout;
use crate::canvas::{Canvas, Texel};
use crate::noise::{Dice, Spot};

/// A place on one piece.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    /// From the piece's middle, with noises and dice that are the piece's own.
    pub spot: Spot,
    /// Half its size, with its share of the joints.
    pub half: Vec2,
    /// Spreads the pieces evenly from 0 to 1, in no order, so that a few of them still cover a palette.
    pub rank: f32,
}

impl Piece {
    /// Metres inside its outline, with the corners rounded to `radius`.
    pub(crate) fn inset(&self, radius: f32) -> f32 {
        let outside = self.spot.at.abs() - self.half + radius;
        radius - outside.max(Vec2::ZERO).length() - outside.max_element().min(0.0)
    }

    /// The part that this place is in, when the piece is cut across `axis` at `share` of its length.
    pub(crate) fn cut(mut self, axis: usize, share: f32) -> Self {
        let (half, at) = (self.half[axis], self.spot.at[axis]);
        let line = half * (2.0 * share - 1.0);
        let end = half.copysign(at - line);
        self.half[axis] = (end - line).abs() / 2.0;
        self.spot.at[axis] -= (end + line) / 2.0;
        self.spot.dice = self.spot.dice.with(100 + u32::from(end > 0.0));
        Self { rank: self.spot.dice.unit(99), ..self }
    }
}

impl Canvas {
    /// Paints each piece of the layout. One that is even has a single piece.
    pub(crate) fn lay(&mut self, paint: impl Fn(Piece) -> Texel + Sync) {
        let (count, stagger) = match self.layout {
            Layout::Pieces { count, stagger, .. } => (UVec2::from(count).as_ivec2(), stagger),
            Layout::Even { .. } => (IVec2::ONE, 0.0),
        };
        let size = self.side / count.as_vec2();
        self.fill(|spot| {
            let row = (spot.at.y / size.y).floor();
            let place = spot.at / size - Vec2::X * row * stagger;
            let index = row as i32 * count.x + (place.x.floor() as i32).rem_euclid(count.x);
            let spot =
                Spot { at: (place - place.floor() - 0.5) * size, dice: Dice(7).with(index as u32), ..spot };
            paint(Piece { spot, half: size / 2.0, rank: (index as f32 * 0.618_034 + 0.3).fract() })
        });
    }
}
