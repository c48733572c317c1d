//! Where a scatter brush plants things.
//!
//! The ground is cut into squares of one thing each, and a square's thing always has the same place.
//! So going over ground twice never crowds it, and the result does not depend on the frame rate.

use fastrand::Rng;
use glam::{DQuat, DVec2, DVec3, I64Vec2};
use longshot_ecs::{Component, EntityRef, Reflect};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Brush, Heightfield};
use crate::components::Transform;

/// On a terrain: what the editor scatters on it.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct ScatterMix {
    /// With none, it is the first of the scene's prefabs.
    pub shares: Vec<Share>,
}

/// One kind of thing in a [`ScatterMix`].
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct Share {
    /// A prefab, or a model that has been imported.
    pub prefab: EntityRef,
    /// How often it is chosen, beside the others.
    #[reflect(min = 0.0, max = 1e6)]
    pub weight: f64,
}

impl Default for Share {
    fn default() -> Self {
        Self { prefab: EntityRef::NONE, weight: 1.0 }
    }
}

/// How things are strewn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scatter {
    /// Things to a hundred square metres, under a brush at full strength.
    pub density: f64,
    /// The least and greatest slope, in degrees.
    pub slopes: [f64; 2],
    /// Sizes differ by up to this part, either way.
    pub size_variation: f64,
    /// From upright at 0 to square to the ground at 1.
    pub lean: f64,
    /// Gives each kind of thing its own places.
    pub seed: u64,
}

impl Scatter {
    /// The most things that one dab may consider.
    pub(crate) const MAX_PER_DAB: f64 = 100_000.0;

    fn square_size(&self) -> f64 {
        (100.0 / self.density).sqrt()
    }

    /// The square that an X and Z is in.
    pub fn square_of(&self, at: DVec2) -> I64Vec2 {
        (at / self.square_size()).floor().as_i64vec2()
    }

    /// Whether one dab of a brush this large stays within the limit on things.
    pub fn fits(&self, brush: &Brush) -> bool {
        (2.0 * brush.radius / self.square_size()).powi(2) <= Self::MAX_PER_DAB
    }

    /// The things under a brush at `at`, each with its square; none unless the brush [`fits`](Self::fits).
    pub fn under(&self, field: &Heightfield, brush: &Brush, at: DVec2) -> Vec<(I64Vec2, Transform)> {
        if !self.fits(brush) {
            return Vec::new();
        }
        self.between([at - brush.radius, at + brush.radius], field, |place| brush.weight(place.distance(at)))
            .collect()
    }

    /// How many things there would be on all of a ground that had no slope too steep or too flat.
    pub fn most_on(&self, field: &Heightfield) -> f64 {
        field.terrain().size.element_product() * self.density / 100.0
    }

    /// The things of the whole ground, where a brush at full strength would put them.
    pub fn all_over(&self, field: &Heightfield) -> impl Iterator<Item = (I64Vec2, Transform)> {
        self.between([-0.5, 0.5].map(|part| field.terrain().size * part), field, |_| 1.0)
    }

    /// A number from 0 to 1 that a square always has, by which its kind of thing is chosen.
    pub fn lot_of(&self, square: I64Vec2) -> f64 {
        Rng::with_seed(xxh3_64_with_seed(bytemuck::bytes_of(&square), !self.seed)).f64()
    }

    fn between(
        &self,
        corners: [DVec2; 2],
        field: &Heightfield,
        chance: impl Fn(DVec2) -> f64,
    ) -> impl Iterator<Item = (I64Vec2, Transform)> {
        let [first, last] = corners.map(|corner| self.square_of(corner));
        let squares = (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| I64Vec2 { x, y }));
        squares.filter_map(move |square| Some((square, self.thing_in(square, field, &chance)?)))
    }

    fn thing_in(
        &self,
        square: I64Vec2,
        field: &Heightfield,
        chance: impl Fn(DVec2) -> f64,
    ) -> Option<Transform> {
        let mut rng = Rng::with_seed(xxh3_64_with_seed(bytemuck::bytes_of(&square), self.seed));
        let at = (square.as_dvec2() + 0.1 + DVec2::new(rng.f64(), rng.f64()) * 0.8) * self.square_size();
        if rng.f64() >= chance(at) || !field.covers(at) {
            return None;
        }
        let normal = field.normal_at(at);
        let lean = DQuat::from_rotation_arc(DVec3::Y, DVec3::Y.lerp(normal, self.lean).normalize());
        let slope = normal.y.min(1.0).acos().to_degrees();
        (self.slopes[0]..=self.slopes[1]).contains(&slope).then(|| Transform {
            translation: field.point_at(at),
            rotation: lean * DQuat::from_rotation_y(rng.f64() * std::f64::consts::TAU),
            scale: DVec3::splat(1.0 + (rng.f64() * 2.0 - 1.0) * self.size_variation),
        })
    }
}
