//! Procedural pictures of wood, masonry, metal, cloth and ground, for the library of materials.
//!
//! A [`Recipe`] paints a square of its material in metres, as colour, height and gloss, so that it joins itself on
//! every side. Its [`Layout`] tells a renderer how the square may be cut up and dealt out again, which hides the
//! repeat. This is a crate of its own so that it is optimised in every build.

mod canvas;
mod cells;
pub mod cloth;
pub mod ground;
pub mod masonry;
pub mod metal;
mod noise;
pub mod stone;
#[cfg(test)]
mod tests;
pub mod wall;
pub mod wood;

use canvas::Canvas;
pub use canvas::{Map, Maps};

/// Raise it when any recipe's texels change: caches of textures are keyed on it.
pub const REVISION: u32 = 1;

/// One material's pictures, and how to lay them.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// The metres along a side of the square.
    pub side: f32,
    /// Texels across and down.
    pub size: [u32; 2],
    pub layout: Layout,
    /// How much lighter or darker it may be from one piece, or one stretch of a few squares, to the next.
    pub variation: f32,
    /// Its linear colour from afar, which is known without painting it.
    pub mean: [f32; 3],
    paint: fn(&mut Canvas),
}

/// How a square can be rearranged without showing a cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Any part can follow any other.
    Even {
        /// A part is moved by whole steps, of which a side has this many.
        steps: u32,
        /// From 0, where parts meet along a ragged line, to 1, where they mingle grain by grain.
        dissolve: f32,
    },
    /// Rows of pieces, each with half a joint all round it, so that any can take another's place either way up.
    Pieces {
        /// Across and down.
        count: [u32; 2],
        /// How far each row starts after the last, in pieces.
        stagger: f32,
        /// Rows may start anywhere.
        is_loose: bool,
    },
}

impl Layout {
    /// For what is so broken already that one more edge is lost in it.
    const RAGGED: Self = Self::Even { steps: 1024, dissolve: 0.0 };
    /// For what is smooth.
    const SOFT: Self = Self::Even { steps: 1024, dissolve: 1.0 };
    /// For what would show any cut, and has no feature to know a repeat by.
    const WHOLE: Self = Self::Even { steps: 1, dissolve: 0.0 };
}

impl Recipe {
    /// The same on every run. It takes a few tenths of a second, on all the processor's cores.
    pub fn paint(&self) -> Maps {
        let mut canvas = Canvas::new(self);
        (self.paint)(&mut canvas);
        canvas.into_maps()
    }

    /// Gloss varies slowly, so its map has half the texels each way.
    pub fn size_of(&self, map: Map) -> [u32; 2] {
        if map == Map::Gloss { self.size.map(|side| side / 2) } else { self.size }
    }
}
