//! The natural ground: what it depends on, and the clearing at home. Mirrors `shaders/planet/shape.glsl`.

use std::f64::consts::TAU;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::relief::{RELIEF_OCTAVES, smooth_step};
use crate::{Anchor, HeightMap};

/// The ground is natural again this many of the clearing's radii from its middle.
pub(crate) const CLEARING_REACH: f32 = 7.0;
/// What the regions are made to be at home: not far from a coast, among mountains, and in a river's valley.
const AT_HOME: Vec3 = Vec3::new(0.045, 0.1, 0.12);
/// The ground is lowered to the clearing over this many times the drop.
const BASIN: f32 = 40.0;

/// All that the natural ground depends on.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// Of sea level.
    pub radius: f64,
    pub seed: u32,
    /// About the height of the highest mountains.
    pub relief: f64,
    /// The share of the surface that is sea.
    pub sea: f32,
    /// From 0 to 1.
    pub craters: f32,
    /// The direction of a place that is dry, level for a radius of `clearing`, and `clearing_height` above the sea.
    pub home: DVec3,
    pub clearing: f64,
    pub clearing_height: f64,
    /// Takes the place of the regions, with the heights of its samples 0 and 1.
    pub map: Option<(Arc<HeightMap>, DVec2)>,
}

/// What follows from a recipe; mirrors `Shape` in `shaders/planet/shape.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Numbers {
    home: Vec3,
    pub(crate) radius: f32,
    /// Added to the noises of land, mountains and rivers round home; and the metres by which it is then too high.
    pub(crate) lifts: Vec3,
    sunk: f32,
    pub(crate) seed: u32,
    /// The relief's first octave, and the first that is finer than the map.
    pub(crate) first: i32,
    pub(crate) coarsest: i32,
    pub(crate) relief: f32,
    pub(crate) craters: f32,
    clearing: f32,
    clearing_height: f32,
    pub(crate) map_width: f32,
    /// The height of black, and what white adds.
    pub(crate) map_heights: Vec2,
    pub(crate) sea_level: f32,
    pub(crate) has_sea: f32,
}

/// The natural ground at one place.
#[derive(Clone, Copy, Debug)]
pub struct Ground {
    /// From the centre.
    pub radius: f64,
    /// Metres of rise for a metre.
    pub slope: Vec3,
    pub is_sea: bool,
}

/// A recipe that is ready to be sampled.
#[derive(Clone, Debug)]
pub struct Shape {
    pub(crate) recipe: Recipe,
    pub(crate) numbers: Numbers,
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        let exact = |Recipe { radius, home, clearing_height, map, .. }: &Recipe| {
            (*radius, *home, *clearing_height, map.as_ref().map(|(map, _)| Arc::as_ptr(map)))
        };
        self.numbers == other.numbers && exact(&self.recipe) == exact(&other.recipe)
    }
}

impl Shape {
    /// The relief is cut down to a twentieth of the radius, and the clearing to a fiftieth.
    pub fn new(mut recipe: Recipe) -> Self {
        let radius = recipe.radius;
        (recipe.relief, recipe.clearing) =
            (recipe.relief.min(radius / 20.0), recipe.clearing.min(radius / 50.0));
        let first = (radius / (4.0 * recipe.relief)).log2().round().clamp(2.0, 16.0) as i32;
        let (map_width, heights) =
            recipe.map.as_ref().map_or((0, DVec2::ZERO), |(map, heights)| (map.size().x, *heights));
        let finer_than_map = (f64::from(map_width) / TAU).log2().ceil() as i32;
        let numbers = Numbers {
            home: recipe.home.as_vec3(),
            radius: radius as f32,
            has_sea: f32::from(recipe.sea > 0.0),
            seed: recipe.seed.wrapping_mul(0x9e37_79b9),
            first,
            coarsest: first.max(finer_than_map),
            relief: (recipe.relief.max(radius * 1e-12)) as f32,
            craters: recipe.craters,
            clearing: recipe.clearing as f32,
            clearing_height: recipe.clearing_height as f32,
            map_width: map_width as f32,
            map_heights: Vec2::new(heights.x as f32, (heights.y - heights.x) as f32),
            ..Numbers::zeroed()
        };
        let mut shape = Self { recipe, numbers };
        shape.numbers.sea_level = shape.sea_level();
        if shape.recipe.clearing > 0.0 {
            shape.make_home();
        }
        shape
    }

    fn make_home(&mut self) {
        let (home, has_sea) = (self.recipe.home, self.recipe.sea > 0.0);
        if has_sea && self.map().is_none() {
            let own = self.regions(Anchor::new(home), f32::MAX);
            let wanted = Vec2::new(self.numbers.sea_level + AT_HOME.x, AT_HOME.y.copysign(own.folds.w));
            self.numbers.lifts = (wanted - Vec2::new(own.land, own.folds.w)).extend(0.0);
            let flow = self.relief(home, 0.0, 0.0).map_or(0.0, |relief| relief.flow);
            self.numbers.lifts.z = AT_HOME.z.copysign(flow) - flow;
        }
        let height = self.relief(home, self.recipe.clearing, 0.0).map_or(0.0, |relief| relief.height.w);
        self.numbers.sunk = (height - self.numbers.clearing_height).max(if has_sea { 0.0 } else { f32::MIN });
    }

    /// The level of the land's noise that the sea's share of the surface lies under.
    fn sea_level(&self) -> f32 {
        const COUNT: usize = 1024;
        const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
        let mut levels: [f32; COUNT] = std::array::from_fn(|nth| {
            let y = (2 * nth + 1) as f64 / COUNT as f64 - 1.0;
            let round = DVec2::from_angle(nth as f64 * GOLDEN_ANGLE) * (1.0 - y * y).sqrt();
            self.regions(Anchor::new(DVec3::new(round.x, y, round.y)), 8.0).land
        });
        levels.sort_unstable_by(f32::total_cmp);
        let at = self.recipe.sea * (COUNT - 1) as f32;
        let [below, above] = [at.floor(), at.ceil()].map(|nth| levels[(nth as usize).min(COUNT - 1)]);
        // Peaks between the samples would outlast a flood.
        below + (above - below) * at.fract() + 0.3 * smooth_step(0.99, 1.0, self.recipe.sea)
    }

    pub fn numbers(&self) -> &Numbers {
        &self.numbers
    }

    pub fn radius(&self) -> f64 {
        self.recipe.radius
    }

    pub fn map(&self) -> Option<&Arc<HeightMap>> {
        self.recipe.map.as_ref().map(|(map, _)| map)
    }

    /// No ground is nearer to the centre than the first, or farther than the second.
    pub fn shell(&self) -> [f64; 2] {
        let Recipe { radius, relief, clearing, clearing_height, craters, .. } = self.recipe;
        let heights = self.numbers.map_heights;
        let [a, b] =
            self.map().map_or([0.0; 2], |map| map.range).map(|own| f64::from(heights.x + own * heights.y));
        let level = clearing_height + (clearing * f64::from(CLEARING_REACH)).powi(2) / radius;
        let (dug, sunk) = (relief * (0.1 + 2.0 * f64::from(craters)), f64::from(self.numbers.sunk));
        let lowest = if self.recipe.sea > 0.0 { 0.0 } else { a.min(b).min(0.0) - dug - sunk.max(0.0) };
        [
            radius + lowest.min(clearing_height),
            radius + a.max(b).max(level).max(0.0) + 1.7 * relief - sunk.min(0.0),
        ]
    }

    /// Cells smaller than this, in metres, would show no more.
    pub(crate) fn finest_cell(&self) -> f64 {
        self.recipe.radius / f64::from(2 << (self.numbers.first + RELIEF_OCTAVES))
    }

    /// The ground in a direction, without what is smaller than about `width` metres.
    pub fn ground(&self, direction: DVec3, width: f64) -> Ground {
        let Recipe { radius, home, clearing, clearing_height, .. } = self.recipe;
        let (up, from_home) = (direction.as_vec3(), (direction - home).as_vec3());
        let away = from_home.length() * self.numbers.radius / self.numbers.clearing.max(1e-30);
        let along = ((away - 1.0) / (CLEARING_REACH - 1.0)).clamp(0.0, 1.0);
        let plane = (radius + clearing_height) / direction.dot(home).max(0.5);
        if clearing > 0.0 && along == 0.0 {
            return Ground { radius: plane, slope: from_home.reject_from_normalized(up), is_sea: false };
        }
        let away = if clearing > 0.0 { away } else { f32::MAX };
        let Some(height) = self.relief(direction, width, away).map(|own| self.sunk(own.height, from_home))
        else {
            return Ground { radius, slope: Vec3::ZERO, is_sea: true };
        };
        let (mut own, mut slope) = (radius + f64::from(height.w), height.xyz());
        if away < CLEARING_REACH {
            let rise = along * along * (3.0 - 2.0 * along);
            let steepness = 6.0 * along * (1.0 - along) / ((CLEARING_REACH - 1.0) * self.numbers.clearing);
            slope = from_home.lerp(slope, rise) + from_home.normalize() * (steepness * (own - plane) as f32);
            own = plane + (own - plane) * f64::from(rise);
        }
        Ground { radius: own, slope: slope.reject_from_normalized(up), is_sea: false }
    }

    fn sunk(&self, height: Vec4, from_home: Vec3) -> Vec4 {
        let basin = (BASIN * self.numbers.sunk.abs()).max(1e-9);
        let inward = (1.0 - from_home.length() * self.numbers.radius / basin).max(0.0);
        let slope = from_home.normalize_or_zero() * (6.0 * inward * (inward - 1.0) / basin);
        let sunk = height - slope.extend(inward * inward * (3.0 - 2.0 * inward)) * self.numbers.sunk;
        if self.recipe.sea > 0.0 && sunk.w < 0.1 * height.w { 0.1 * height } else { sunk }
    }
}
