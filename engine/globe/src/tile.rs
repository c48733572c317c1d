//! The sphere as a cube's six faces, each quartered again and again.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{DVec2, DVec3, UVec2};

/// Along a tile's side; mirrors `shaders/planet/place.vert`.
pub const CELLS: u32 = 16;

/// One square of a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    face: u8,
    pub(crate) level: u8,
    at: UVec2,
}

impl Tile {
    pub fn faces() -> impl Iterator<Item = Self> {
        (0..6).map(|face| Self { face, level: 0, at: UVec2::ZERO })
    }

    pub fn children(self) -> [Self; 4] {
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| Self {
            level: self.level + 1,
            at: self.at * 2 + corner,
            ..self
        })
    }

    /// About its side, in radii.
    pub(crate) fn size(self) -> f64 {
        FRAC_PI_2 / f64::from(1u32 << self.level)
    }

    /// The direction of a point that is so many parts of its side from its first corner.
    pub(crate) fn direction(self, part: DVec2) -> DVec3 {
        let even = (self.at.as_dvec2() + part) * (2.0 / f64::from(1u32 << self.level)) - 1.0;
        // Near enough to a tangent that tiles at a face's middle and edge are of a size.
        let DVec2 { x, y } = even * (FRAC_PI_4 + (1.0 - FRAC_PI_4) * even * even);
        let on_cube = match self.face {
            0 => DVec3::new(1.0, x, y),
            1 => DVec3::new(-1.0, y, x),
            2 => DVec3::new(y, 1.0, x),
            3 => DVec3::new(x, -1.0, y),
            4 => DVec3::new(x, y, 1.0),
            _ => DVec3::new(y, x, -1.0),
        };
        on_cube.normalize()
    }

    /// Its middle, and how far from that its corners are at most, on the unit sphere.
    pub(crate) fn circle(self) -> (DVec3, f64) {
        let middle = self.direction(DVec2::splat(0.5));
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
        let squares = corners.map(|corner| self.direction(corner).distance_squared(middle));
        (middle, squares.into_iter().fold(0.0, f64::max).sqrt())
    }
}
