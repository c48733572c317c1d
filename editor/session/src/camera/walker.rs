//! A person's body, which stands on floors, climbs stairs, and is kept out of walls. It knows the scene only by rays.

use std::f64::consts::TAU;

use glam::DVec3;
use longshot_scene::Ray;

use crate::picking::Surface;

/// The body's, which fits through a door of 0.6 m.
const RADIUS: f64 = 0.25;
/// The highest step that is climbed, or stepped down without a fall.
const STEP: f64 = 0.35;
/// The ground is felt for this far round the middle, so that a gap narrower than a foot is walked over.
const FOOT: f64 = 0.12;
/// The least upward part of a normal that can be walked on: about 50°.
const WALKABLE: f64 = 0.64;
const GRAVITY: f64 = 9.81;
const FASTEST_FALL: f64 = 55.0;
/// A longer move is made in parts, so that no wall is passed.
const STRIDE: f64 = 0.1;
const FEELERS: u32 = 12;
/// The eye follows the feet up and down steps in about this many seconds.
const KNEE_SECONDS: f64 = 0.08;

/// The first surface along a ray.
pub(crate) type Feel<'a> = &'a dyn Fn(&Ray) -> Option<Surface>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Walker {
    feet: DVec3,
    /// Of the eye above the feet, as it is now.
    eye: f64,
    /// In metres a second.
    falling: f64,
}

impl Walker {
    /// On the floor under `point`, clear of the walls; `None` if there is no floor.
    pub(super) fn under(point: DVec3, eye: f64, feel: Feel<'_>) -> Option<Self> {
        let feet = feel(&Ray::new(point, DVec3::NEG_Y))?.position;
        Some(Self { feet: clear_of_walls(feet, eye, feel), eye, falling: 0.0 })
    }

    pub(super) fn eye(&self) -> DVec3 {
        self.feet + DVec3::Y * self.eye
    }

    /// Walks level by `travel`, with the eye at `height`. True if it would go on moving by itself.
    pub(super) fn step(&mut self, travel: DVec3, height: f64, dt: f64, feel: Feel<'_>) -> bool {
        let strides = (travel.length() / STRIDE).ceil();
        for _ in 0..strides as usize {
            let stride = travel / strides;
            // What only the feelers from above find has no side to slide along, so the axes stand in.
            let ways =
                [stride, stride * DVec3::X, stride * DVec3::Z].into_iter().filter(|way| *way != DVec3::ZERO);
            let mut places = ways.filter_map(|way| self.after(way, height, feel));
            self.feet = places.next().unwrap_or(self.feet);
            self.stand(feel);
        }
        let floor = self.stand(feel).filter(|floor| *floor < self.feet.y);
        self.falling = floor.map_or(0.0, |_| (self.falling + GRAVITY * dt).min(FASTEST_FALL));
        self.feet.y = floor.map_or(self.feet.y, |floor| floor.max(self.feet.y - self.falling * dt));

        let lag = (self.eye - height) * (-dt / KNEE_SECONDS).exp();
        self.eye = if lag.abs() < 1e-3 { height } else { height + lag };
        self.falling > 0.0 || self.eye != height
    }

    /// Takes a step up or down if there is one, and gives the floor's height.
    fn stand(&mut self, feel: Feel<'_>) -> Option<f64> {
        let floor = floor_at(self.feet, feel)?;
        if self.falling == 0.0 && floor >= self.feet.y - STEP || floor > self.feet.y {
            self.eye += self.feet.y - floor;
            self.feet.y = floor;
        }
        Some(floor)
    }

    /// Where a stride would end, unless that is under a table or a beam, or over nothing at all.
    fn after(&self, stride: DVec3, height: f64, feel: Feel<'_>) -> Option<DVec3> {
        let feet = clear_of_walls(self.feet + stride, height, feel);
        let is_in_the_way = |from: DVec3| {
            let head = from + stride.normalize_or_zero() * FOOT + DVec3::Y * (height + FOOT);
            feel(&Ray::new(head, DVec3::NEG_Y)).is_some_and(|top| top.position.y > feet.y + STEP)
        };
        // Whoever has got under something may walk out again.
        let is_free = !is_in_the_way(feet) || is_in_the_way(self.feet - stride.normalize_or_zero() * FOOT);
        (is_free && floor_at(feet, feel).is_some()).then_some(feet)
    }
}

fn round(count: u32) -> impl Iterator<Item = DVec3> {
    (0..count)
        .map(move |nth| (TAU * f64::from(nth) / f64::from(count)).sin_cos())
        .map(|(z, x)| DVec3::new(x, 0.0, z))
}

/// The highest ground under the feet, from a step above them down.
fn floor_at(feet: DVec3, feel: Feel<'_>) -> Option<f64> {
    let below = |offset: DVec3| feel(&Ray::new(feet + offset * FOOT + DVec3::Y * STEP, DVec3::NEG_Y));
    round(4).chain([DVec3::ZERO]).filter_map(below).map(|ground| ground.position.y).reduce(f64::max)
}

/// Pushes the body square out of each wall that it is too near, which leaves it sliding along them.
fn clear_of_walls(mut feet: DVec3, height: f64, feel: Feel<'_>) -> DVec3 {
    for level in [STEP + 0.01, (STEP + height) / 2.0, height] {
        for way in round(FEELERS) {
            let from = feet + DVec3::Y * level;
            if let Some(wall) = feel(&Ray::new(from, way)).filter(|wall| wall.distance < RADIUS * 1.05)
                && wall.normal.y < WALKABLE
                && let Some(away) = wall.normal.with_y(0.0).try_normalize()
            {
                // A face that is only grazed may end at once, as the side of a door does.
                let depth = RADIUS + wall.distance * way.dot(away);
                feet += away * depth.min(RADIUS * 1.05 - wall.distance).max(0.0);
            }
        }
    }
    feet
}
