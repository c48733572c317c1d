//! Rows, grids and rings of copies, and where each copy belongs.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, EulerRot};
use longshot_ecs::{Component, EntityRef, Reflect};

use super::{Path, Transform};

const MOST_COPIES: u64 = 100_000;

/// Has the editor keep instances of a prefab in a pattern, as the entity's children. They are saved like any others.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Array {
    /// The prefab or model that is repeated.
    pub source: EntityRef,
    /// The pattern.
    pub layout: ArrayLayout,
    /// How many stand on the line, the circle, or each side of the path.
    #[reflect(min = 1.0, max = 100_000.0)]
    pub count: u32,
    /// From each to the next on the line.
    #[reflect(unit = "m", min = -1e13, max = 1e13)]
    pub step: DVec3,
    /// How many the grid has along X.
    #[reflect(min = 1.0, max = 100_000.0)]
    pub columns: u32,
    /// How many it has along Z.
    #[reflect(min = 1.0, max = 100_000.0)]
    pub rows: u32,
    /// How many it has along Y.
    #[reflect(min = 1.0, max = 100_000.0)]
    pub layers: u32,
    /// From each to the next in the grid, along each axis.
    #[reflect(unit = "m", min = -1e13, max = 1e13)]
    pub spacing: DVec3,
    /// Of the circle, whose centre is the entity.
    #[reflect(unit = "m", min = 0.0, max = 1e13)]
    pub radius: f64,
    /// How much of the circle is used. Short of a whole turn, there is a copy at both ends.
    #[reflect(unit = "°", min = -360.0, max = 360.0)]
    pub sweep: f64,
    /// The distance between them along the path, in place of a count.
    #[reflect(unit = "m", min = 1e-6, max = 1e13)]
    pub every: Option<f64>,
    /// How far to the right of the path they stand.
    #[reflect(unit = "m", min = -1e13, max = 1e13)]
    pub aside: f64,
    /// Whether a second row faces the first across the path.
    pub both_sides: bool,
    /// Whether they turn with the circle or the path.
    pub turn_along: bool,
    /// Whether each stands on what is below it.
    pub on_ground: bool,
    /// How the copies differ.
    pub variation: Variation,
    /// Where each copy is, from its place in the pattern.
    pub each: Transform,
    /// How many cells each way have been given a copy. One of those that has none now is a gap that was wanted.
    #[reflect(hidden)]
    pub filled: [u32; 3],
    /// The source that they were given.
    #[reflect(hidden)]
    pub filled_with: EntityRef,
}

/// The pattern of an [`Array`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ArrayLayout {
    #[default]
    Line,
    Grid,
    Circle,
    /// Along the Path of the entity's parent.
    Path,
}

/// The most that a copy strays, either way. A copy keeps its luck when others come or go.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub struct Variation {
    /// Along each axis.
    #[reflect(unit = "m", min = 0.0, max = 1e13)]
    pub shift: DVec3,
    /// About the upright.
    #[reflect(unit = "°", min = 0.0, max = 180.0)]
    pub turn: f64,
    /// From the upright, about each level axis.
    #[reflect(unit = "°", min = 0.0, max = 180.0)]
    pub tilt: f64,
    /// In size.
    #[reflect(unit = "%", min = 0.0, max = 95.0)]
    pub size: f64,
    /// Another number gives other luck.
    pub seed: u32,
}

/// Marks one of the copies of its parent's Array.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct ArrayCopy {
    /// Whether it stays where it is when the array changes. Moving it by hand pins it.
    pub pinned: bool,
    /// Its place in the pattern.
    #[reflect(hidden)]
    pub cell: [u32; 3],
}

impl Default for Array {
    fn default() -> Self {
        Self {
            source: EntityRef::NONE,
            layout: ArrayLayout::Line,
            count: 5,
            step: DVec3::X * 2.0,
            columns: 3,
            rows: 3,
            layers: 1,
            spacing: DVec3::splat(2.0),
            radius: 3.0,
            sweep: 360.0,
            every: None,
            aside: 0.0,
            both_sides: false,
            turn_along: true,
            on_ground: false,
            variation: Variation::default(),
            each: Transform::IDENTITY,
            filled: [0; 3],
            filled_with: EntityRef::NONE,
        }
    }
}

impl Array {
    /// Each cell, the last one last, with the frame that its copy stands in. An error says why there are none.
    pub fn stands(&self, path: Option<&Path>) -> Result<Vec<([u32; 3], Transform)>, String> {
        let (route, closed) =
            (path.and_then(|path| path.route(DVec3::ONE)), path.is_some_and(|path| path.closed));
        let length = route.as_ref().map_or(0.0, |route| route.length());
        let along = self.every.map_or(self.count, |every| {
            (((length / every + 1e-9).floor() + f64::from(!closed)) as u32).max(1)
        });
        let [columns, rows, layers] = match self.layout {
            ArrayLayout::Line | ArrayLayout::Circle => [self.count, 1, 1],
            ArrayLayout::Grid => [self.columns, self.rows, self.layers],
            ArrayLayout::Path => [along, 1 + u32::from(self.both_sides), 1],
        };
        if [columns, rows, layers].into_iter().map(u64::from).product::<u64>() > MOST_COPIES {
            return Err(format!("an array has at most {MOST_COPIES} copies"));
        }
        let share =
            |nth: u32, is_loop: bool| f64::from(nth) / f64::from((columns - u32::from(!is_loop)).max(1));
        let stand = |[column, row, layer]: [u32; 3]| match self.layout {
            ArrayLayout::Line => (self.step * f64::from(column), 0.0),
            ArrayLayout::Grid => (self.spacing * DVec3::new(column.into(), layer.into(), row.into()), 0.0),
            ArrayLayout::Circle => {
                let angle = self.sweep / 360.0 * TAU * share(column, self.sweep.abs() == 360.0);
                (DQuat::from_rotation_y(angle) * DVec3::Z * self.radius, angle * f64::from(self.turn_along))
            }
            ArrayLayout::Path => route.as_ref().map_or((DVec3::ZERO, 0.0), |route| {
                let distance = self.every.map_or(length * share(column, closed), |d| d * f64::from(column));
                let (way, across) = (route.direction_at(distance, 0.0), PI * f64::from(row));
                let heading = (-way.x).atan2(-way.z);
                let aside = DQuat::from_rotation_y(heading + across) * DVec3::X * self.aside;
                (route.point_at(distance) + aside, heading * f64::from(self.turn_along) + across)
            }),
        };
        let cells = (0..layers).flat_map(|layer| {
            (0..rows).flat_map(move |row| (0..columns).map(move |column| [column, row, layer]))
        });
        Ok(cells.map(|cell| (cell, self.variation.of(cell, stand(cell)))).collect())
    }

    /// The transform of the copy in one of those frames.
    pub fn copy_in(&self, stand: &Transform) -> Transform {
        Transform {
            translation: stand.translation + stand.rotation * (self.each.translation * stand.scale),
            rotation: (stand.rotation * Transform::unit(self.each.rotation)).normalize(),
            scale: self.each.scale * stand.scale,
        }
    }
}

impl Variation {
    fn of(&self, cell: [u32; 3], (position, heading): (DVec3, f64)) -> Transform {
        let seed = cell.into_iter().fold(u64::from(self.seed), |seed, part| {
            fastrand::Rng::with_seed(seed).u64(..) ^ u64::from(part)
        });
        let mut random = fastrand::Rng::with_seed(seed).fork();
        let [x, y, z, turn, pitch, roll, size] = [(); 7].map(|()| random.f64() * 2.0 - 1.0);
        let [turn, pitch, roll] =
            [turn * self.turn, pitch * self.tilt, roll * self.tilt].map(f64::to_radians);
        Transform {
            translation: position + DQuat::from_rotation_y(heading) * (self.shift * DVec3::new(x, y, z)),
            rotation: DQuat::from_euler(EulerRot::YXZ, heading + turn, pitch, roll),
            scale: DVec3::splat(1.0 + size * self.size / 100.0),
        }
    }
}
