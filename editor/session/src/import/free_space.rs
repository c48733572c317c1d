//! Finds where a new thing can stand: on the surface in view, and clear of everything else.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3};
use longshot_ecs::Entity;
use longshot_scene::{Bounds, Hit, Projection, Ray, Scene, View};

use crate::picking::{hit_or_ground, visible_ray};

/// Ground further below the camera than this many metres is not the ground that the user is working on.
const GROUND_REACH: f64 = 2000.0;
/// A surface whose normal rises less than this is a wall.
const LEVEL: f64 = 0.7;
/// Spots are tried on this many rings round the first. Each is wider than the last, by half a footprint or more.
const RINGS: usize = 28;
/// The sixteenths of a turn that a ring is tried at: sideways first, and toward the eye last.
const WAYS: [u8; 16] = [0, 8, 1, 7, 2, 6, 3, 5, 4, 15, 9, 14, 10, 13, 11, 12];

pub(super) struct Search<'a> {
    pub scene: &'a Scene,
    pub view: View,
    pub picture: DVec2,
    /// The view's, made level.
    pub right: DVec3,
    /// The room that it takes, from the spot that it stands on.
    pub needed: Bounds,
    /// Its greatest extent.
    pub size: f64,
    /// Tells what was there before it.
    pub is_old: &'a dyn Fn(Entity) -> bool,
}

impl Search<'_> {
    /// The nearest free spot to the one that is looked at, and whether there is any. One in the picture and on the same
    /// surface is preferred.
    pub(super) fn spot(&self) -> (DVec3, bool) {
        let first = self.looked_at();
        let step = self.needed.size().with_y(0.0).max_element().max(0.2 * self.size) * 0.55;
        let radii = std::iter::successors(Some(step), |radius| Some((radius + step).max(radius * 1.2)));
        let way = |sixteenths| DQuat::from_rotation_y(TAU * f64::from(sixteenths) / 16.0) * self.right;
        let rings = radii.take(RINGS).flat_map(|radius| WAYS.map(|nth| first + way(nth) * radius));
        let mut second_best = None;
        for near in std::iter::once(first).chain(rings) {
            // What hangs in space, with no ground in reach, stays in the plane of the first spot.
            let (spot, normal) = match self.ground_at(near) {
                Some(ground) => ground,
                None if self.ground_at(first).is_none() => (near, DVec3::Y),
                None => continue,
            };
            let is_shown = |pixel: DVec2| pixel.cmpge(DVec2::ZERO).all() && pixel.cmple(self.picture).all();
            let is_near =
                (spot.y - first.y).abs() <= 0.5 * spot.distance(first) && !self.is_a_step(first, spot);
            let is_best =
                near == first || (is_near && self.view.project(spot, self.picture).is_some_and(is_shown));
            if (is_best || second_best.is_none()) && normal.y > LEVEL && self.is_free(spot, normal) {
                if is_best {
                    return (spot, true);
                }
                second_best = Some(spot);
            }
        }
        (second_best.unwrap_or(first), second_best.is_some())
    }

    /// Whether one of two spots is on level ground, and the other well above or below that.
    fn is_a_step(&self, first: DVec3, spot: DVec3) -> bool {
        (spot.y - first.y).abs() > 0.25 * self.size
            && self.ground_at(first).is_some_and(|(_, normal)| normal.y > 0.999)
    }

    /// Floors and walls: what is large beside the new thing, or so near that it fills the view.
    fn is_large(&self, bounds: &Bounds) -> bool {
        let eye = self.view.position;
        bounds.size().with_y(0.0).max_element()
            > (2.0 * self.size).min(eye.distance(eye.max(bounds.min).min(bounds.max)))
    }

    fn cast(&self, ray: &Ray) -> Option<Hit> {
        self.scene.cast_ray_at_large(ray, |bounds| self.is_large(bounds), self.is_old)
    }

    /// The large surface, the ground or the grid on a ray, and its normal.
    fn meet(&self, ray: &Ray) -> Option<(DVec3, DVec3)> {
        match hit_or_ground(self.scene, ray, self.cast(ray)) {
            Some(surface) => Some((surface.position, surface.normal)),
            None => ray
                .meets_plane(DVec3::ZERO, DVec3::Y)
                .map(|distance| (ray.at(distance).with_y(0.0), DVec3::Y)),
        }
    }

    /// It is felt for from no higher than the eye, so that a ceiling is not taken for ground.
    fn ground_at(&self, near: DVec3) -> Option<(DVec3, DVec3)> {
        let rise = self.size.min((self.view.position.y - near.y).max(1e-3 * self.size));
        self.meet(&Ray::new(near + DVec3::Y * rise, DVec3::NEG_Y))
            .filter(|(spot, _)| near.y - spot.y < GROUND_REACH)
    }

    /// The surface in the middle of the view if that is level and at a fair distance, else the ground ahead.
    fn looked_at(&self) -> DVec3 {
        let Self { view, size, .. } = *self;
        let ahead = DVec3::Y.cross(self.right);
        let seen = self.meet(&visible_ray(&view, DVec2::ONE, DVec2::splat(2.0)));
        let is_fair = |point: DVec3| {
            (size..(20.0 * size).max(30.0)).contains(&point.distance(view.position))
                || matches!(view.projection, Projection::Orthographic { .. })
        };
        if let Some((point, _)) = seen.filter(|(point, normal)| normal.y > LEVEL && is_fair(*point)) {
            return point;
        }
        // Short of a wall, even if the model is too large to fit there.
        let faced =
            seen.filter(|(_, normal)| normal.y <= LEVEL).map(|(point, _)| (point - view.position).dot(ahead));
        let level = self.cast(&Ray::new(view.position, ahead)).map(|hit| hit.distance);
        let wall = faced.into_iter().chain(level).fold(f64::INFINITY, f64::min);
        let above = view.position + ahead * (2.0 * size).max(3.0).min((wall - size / 2.0).max(wall / 2.0));
        let ground = self.meet(&Ray::new(above, DVec3::NEG_Y)).map_or(above.with_y(0.0), |(point, _)| point);
        if ground.distance(above) < GROUND_REACH {
            ground
        } else {
            view.position + view.forward() * 2.0 * size
        }
    }

    /// It keeps out of the boxes of small things, and off the triangles of large ones. To be seen past those, it cannot
    /// be inside one or behind a wall.
    fn is_free(&self, spot: DVec3, normal: DVec3) -> bool {
        let Bounds { min, max } = self.needed;
        let slope = normal.with_y(0.0).length() / normal.y;
        let lift =
            slope * self.needed.size().with_y(0.0).length() * 0.6 + (0.02 * max.y).max(1e-3 * self.size);
        let area = Bounds { min: spot + min.with_y(lift), max: spot + max.with_y(max.y.max(lift)) };
        let is_hidden = || {
            let low = area.centre().with_y(area.min.y);
            let from = match self.view.projection {
                Projection::Perspective { .. } => self.view.position,
                Projection::Orthographic { near, .. } => {
                    low + self.view.forward() * (near + self.view.to_view(low).z)
                }
            };
            self.cast(&Ray::new(from, low - from)).is_some_and(|hit| hit.distance < from.distance(low))
        };
        let holds_the_eye = area.contains(&Bounds::of_points([self.view.position]));
        !(holds_the_eye
            || self
                .scene
                .is_occupied(&area, |entity, bounds| (self.is_old)(entity) && !self.is_large(bounds))
            || self.scene.is_cut(&area, |entity, _| (self.is_old)(entity))
            || is_hidden())
    }
}
