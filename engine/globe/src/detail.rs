//! Which tiles suit an eye.
//!
//! A tile is split once the eye is within a few of its widths, and before it is merged again its vertices have slid
//! onto its parent's triangles, after Strugar, "Continuous Distance-Dependent Level of Detail" (2009). Distances are
//! taken over the bare sphere and the eye's height above the ground, so choosing needs no tile's heights.

use glam::DVec3;

use crate::{CELLS, Globe, Tile};

/// The faces are always split so often.
const LEAST_LEVEL: u8 = 1;
const MOST_LEVEL: u8 = 28;
/// A tile that holds much of a site is split from this many times as far, so that the site is never lost between vertices.
const SITE_REACH: f64 = 4.0;
/// At a site's rim, cells get down to this part of its width.
const FINEST_ON_RIM: f64 = 1.0 / 1024.0;
/// Level ground is split to this many metres, so that it is steady to a fraction of a millimetre.
const WIDEST_LEVEL: f64 = 256.0;
/// A tile's diagonal, in sides.
const DIAGONAL: f64 = 1.42;

/// Where a planet is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// The point of sea level under it.
    pub foot: DVec3,
    /// Above the ground there.
    pub height: f64,
    /// A tile is split within this many of its widths. From 2 up, nothing jumps as the eye moves.
    pub reach: f64,
    /// How far round the unit sphere from `foot` anything shows.
    horizon: f64,
}

/// A tile to draw.
#[derive(Clone, Copy, Debug)]
pub struct Chosen {
    pub tile: Tile,
    /// The distances between which its vertices slide onto its parent's triangles.
    pub slide: [f64; 2],
    /// The least and greatest distance of any of them.
    pub distances: [f64; 2],
    /// Differs when the sites that touch it do.
    pub stamp: u64,
    /// It is beyond the horizon, and only casts shadows.
    pub is_hidden: bool,
}

impl Eye {
    /// The distance that detail goes by, of a point of sea level.
    pub(crate) fn distance(&self, point: DVec3) -> f64 {
        (self.foot.distance_squared(point) + self.height * self.height).sqrt()
    }

    /// For a view that has no one place, and sees `width` metres.
    #[must_use]
    pub fn without_perspective(self, width: f64) -> Self {
        Self { height: width, horizon: f64::INFINITY, ..self }
    }
}

impl Globe {
    pub fn eye(&self, position: DVec3, reach: f64) -> Eye {
        let (up, radius) = (position.normalize_or(DVec3::Y), position.length());
        let ([lowest, highest], ground) = (self.shell(), self.smooth_point(up, 0.0).length());
        // With room for the sag of coarse triangles, and for an eye in a pit.
        let dip = |radius: f64| (lowest / radius).min(1.0).acos() * 1.1;
        let horizon = dip(radius) + dip(highest) + 1e-4;
        Eye { foot: up * self.shape.radius(), height: (radius - ground).abs(), reach, horizon }
    }

    /// No ground that shows is nearer to the centre than the first, or farther than the second.
    pub fn shell(&self) -> [f64; 2] {
        let [lowest, highest] = self.shape.shell();
        [
            lowest.max(self.shape.radius() * 0.01),
            self.sites.iter().map(|site| site.top()).fold(highest, f64::max),
        ]
    }

    /// Appends tiles that cover the planet once, but for what is wholly under a site.
    pub fn choose(&self, eye: &Eye, chosen: &mut Vec<Chosen>) {
        Tile::faces().for_each(|face| self.choose_in(face, eye, f64::INFINITY, chosen));
    }

    /// `reach` is what its parent was split by.
    fn choose_in(&self, tile: Tile, eye: &Eye, reach: f64, chosen: &mut Vec<Chosen>) {
        let (radius, (middle, spread)) = (self.shape.radius(), tile.circle());
        let (width, along) = (tile.size() * radius, eye.foot.distance(middle * radius));
        let (cell, spread) = (width / f64::from(CELLS), spread * radius);
        let (mut stamp, mut own_reach, mut finest) = (0u64, eye.reach, self.shape.finest_cell());
        for site in self.sites.iter().filter(|site| site.touches(middle, spread)) {
            if site.hides(middle, spread + 4.0 * cell) {
                return;
            }
            stamp = stamp.wrapping_add(site.stamp | 1);
            if site.distance(middle) < spread {
                finest = finest.min(site.width() * FINEST_ON_RIM);
                own_reach = if width > site.width() { eye.reach * SITE_REACH } else { own_reach };
            }
        }
        let distances = [(along - spread).max(0.0), along + spread].map(|along| along.hypot(eye.height));
        let is_hidden = along - spread > eye.horizon * radius;
        let recipe = &self.shape.recipe;
        let is_level = stamp == 0 && middle.distance(recipe.home) * radius + spread < recipe.clearing;
        let has_more = cell > finest && tile.level < MOST_LEVEL && !(is_level && width < WIDEST_LEVEL);
        if tile.level < LEAST_LEVEL || has_more && !is_hidden && distances[0] < own_reach * width {
            let reach = if tile.level < LEAST_LEVEL { f64::INFINITY } else { own_reach };
            return tile.children().into_iter().for_each(|child| self.choose_in(child, eye, reach, chosen));
        }
        let end = (2.0 * reach * width).min(1e30);
        let slide = [((reach + DIAGONAL) * width).min(0.9 * end), end];
        chosen.push(Chosen { tile, slide, distances, stamp, is_hidden });
    }
}
