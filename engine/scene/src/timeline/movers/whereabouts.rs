//! Where any entity is at any time, worked out without posing the scene.
//!
//! That is what lets one thing trail another with no memory of earlier frames.

use glam::{DAffine3, DQuat, DVec3};
use longshot_animation::trailing;
use longshot_ecs::{Component, Entity, EntityRef};
use smallvec::SmallVec;

use super::trip::summed;
use super::{Facing, FollowPath, Mover, ground};
use crate::components::{Model, Transform};
use crate::play::{Follow, Orbit, Spin};
use crate::timeline::{Animator, point_in};
use crate::{Scene, View};

/// An entity can depend on a chain of this many others. Past the first few, a lag is taken as a plain delay.
const MOST_HOPS: usize = 6;
const EXACT_HOPS: usize = 2;
/// A follower feels the way and the ground this far to either side, in metres and at most in lengths of its path.
const REACH: (f64, f64) = (0.25, 0.02);
/// The highest that it steps up, in those reaches.
const STEP: f64 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Whereabouts<'a> {
    pub(super) animator: &'a Animator,
    pub(super) scene: &'a Scene,
    /// The entities that are waiting for the answer.
    askers: [Option<Entity>; MOST_HOPS],
}

impl<'a> Whereabouts<'a> {
    pub(super) fn new(animator: &'a Animator, scene: &'a Scene) -> Self {
        Self { animator, scene, askers: [None; MOST_HOPS] }
    }

    /// In the world. It leaves out aim, roll and shake, and state machines are as they were last posed.
    pub(super) fn of(self, entity: Option<Entity>, time: f64) -> DAffine3 {
        let line: SmallVec<[_; 32]> =
            std::iter::successors(entity, |&link| self.scene.world().parent(link)).collect();
        line.into_iter().rev().fold(DAffine3::IDENTITY, |frame, link| {
            let carried = self.carried(link, &frame, time);
            let track = self.animator.cameras.get(&link);
            frame * track.map_or(carried, |track| track.transform_at(time, carried)).to_affine()
        })
    }

    /// Its Transform by its model's clips and its own keys.
    pub(super) fn keyed(self, entity: Entity, time: f64) -> Transform {
        let Animator { models, owners, properties, .. } = self.animator;
        let bone = owners
            .get(&entity)
            .and_then(|root| models.get(root)?.bone_at(entity, time, properties.get(root)));
        let mut transform = bone.or_else(|| self.scene.world().cloned(entity)).unwrap_or_default();
        properties.get(&entity).into_iter().for_each(|keys| keys.transform_at(time, &mut transform));
        transform
    }

    /// Its Transform once its path and behaviours have had their say, if its parent is at `frame`.
    pub(super) fn carried(self, entity: Entity, frame: &DAffine3, time: f64) -> Transform {
        let mut own = self.keyed(entity, time);
        let Some(mover) = self.animator.movers.all.get(&entity) else { return own };
        let keys = self.animator.properties.get(&entity);
        let turn = |axis: DVec3, property, rate| {
            let angle = summed(keys, property, rate, 0.0, time).to_radians();
            axis.try_normalize().map_or(DQuat::IDENTITY, |axis| DQuat::from_axis_angle(axis, angle))
        };
        own = self.along_path(entity, mover, own, frame, time).unwrap_or(own);
        if let Some(orbit) = self.behaviour::<Orbit>(entity, mover) {
            let turn = turn(orbit.axis, "Orbit.degrees_per_second", orbit.degrees_per_second);
            let centres = self.ask(entity, orbit.target).and_then(|(next, target)| {
                let first_frame = next.of(self.scene.world().parent(entity), 0.0);
                let centre = |frame, time| point_in(frame, next.of(Some(target), time).translation);
                centre(&first_frame, 0.0).zip(centre(frame, time))
            });
            let (first, now) = centres.unwrap_or_default();
            own.translation = now + turn * (own.translation - first);
            own.rotation = if orbit.turn { turn * own.rotation } else { own.rotation };
        }
        let follow = self.behaviour::<Follow>(entity, mover);
        own = follow.and_then(|follow| self.following(entity, &follow, own, frame, time)).unwrap_or(own);
        if let Some(spin) = self.behaviour::<Spin>(entity, mover) {
            own.rotation *= turn(spin.axis, "Spin.degrees_per_second", spin.degrees_per_second);
        }
        own
    }

    fn behaviour<T: Component + Copy>(self, entity: Entity, mover: &Mover) -> Option<T> {
        mover.behaves.then(|| self.scene.posed::<T>(entity).map(|posed| *posed))?
    }

    /// The target of `asker`, and whom to ask where it is. `None` if it is missing, or itself waits for `asker`.
    fn ask(mut self, asker: Entity, target: EntityRef) -> Option<(Self, Entity)> {
        let world = self.scene.world();
        let target = world.entity(target)?;
        *self.askers.iter_mut().find(|slot| slot.is_none())? = Some(asker);
        self.askers.iter().flatten().all(|&asker| !world.is_within(target, asker)).then_some((self, target))
    }

    fn following(
        self,
        entity: Entity,
        follow: &Follow,
        own: Transform,
        frame: &DAffine3,
        time: f64,
    ) -> Option<Transform> {
        let (next, target) = self.ask(entity, follow.target)?;
        let wanted = |time| {
            let place = Transform::from_affine(&next.of(Some(target), time));
            place.translation + place.rotation * follow.offset
        };
        let is_exact = self.askers[EXACT_HOPS - 1].is_none();
        let place =
            if is_exact { trailing(time, follow.lag, wanted) } else { wanted((time - follow.lag).max(0.0)) };
        let translation = point_in(frame, place)?;
        let sight = point_in(frame, next.of(Some(target), time).translation)? - translation;
        let rotation =
            if follow.look_at && sight != DVec3::ZERO { View::facing(sight) } else { own.rotation };
        Some(Transform { translation, rotation, ..own })
    }

    fn along_path(
        self,
        entity: Entity,
        mover: &Mover,
        own: Transform,
        frame: &DAffine3,
        time: f64,
    ) -> Option<Transform> {
        let trip = mover.trip?;
        let (next, path) = self.ask(entity, trip.follow.path)?;
        let (follow, route) = (*self.scene.posed::<FollowPath>(entity)?, self.animator.movers.route(path)?);
        let placed = Transform::from_affine(&next.of(Some(path), time));
        let (distance, sense) = trip.place(trip.gone(time, self.animator.properties.get(&entity)));
        let (up, reach) = (placed.rotation * DVec3::Y, REACH.0.min(REACH.1 * trip.length));

        let mut point = placed.translation + placed.rotation * route.point_at(distance);
        let mut way = placed.rotation * route.direction_at(distance, reach) * sense;
        if follow.on_ground {
            let level = way.reject_from_normalized(up).normalize_or_zero();
            let counts = |other| self.animator.movers.is_ground(self.animator, self.scene, other, path);
            let rise = |side: f64| {
                let feeler = point + level * reach * side;
                (ground::under(self.scene, feeler, up, STEP * reach, counts) - feeler).dot(up)
            };
            // Their mean climbs stairs without a jolt.
            let rises = [-1.0, -0.5, 0.0, 0.5, 1.0].map(rise);
            point += up * rises.iter().sum::<f64>() / rises.len() as f64;
            way = if follow.lean { level * 2.0 * reach + up * (rises[4] - rises[0]) } else { level };
        }
        let rotation = match self.front(entity, follow.facing).filter(|_| way != DVec3::ZERO) {
            Some(front) => {
                let along = placed.rotation * View::facing(placed.rotation.inverse() * way);
                Transform::from_affine(frame).rotation.inverse() * along * View::facing(front).inverse()
            }
            None => own.rotation,
        };
        Some(Transform { translation: point_in(frame, point + up * follow.height)?, rotation, ..own })
    }

    /// The direction in its own frame that is to point the way.
    fn front(self, entity: Entity, facing: Facing) -> Option<DVec3> {
        Some(match facing {
            Facing::Automatic if self.scene.world().has::<Model>(entity) => {
                self.animator.models.get(&entity).and_then(|model| model.front()).unwrap_or(DVec3::Z)
            }
            Facing::PlusX => DVec3::X,
            Facing::MinusX => DVec3::NEG_X,
            Facing::PlusZ => DVec3::Z,
            Facing::MinusZ | Facing::Automatic => DVec3::NEG_Z,
            Facing::Unchanged => return None,
        })
    }
}
