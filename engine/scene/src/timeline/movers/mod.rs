//! Motion by rule, as a function of time: paths, behaviours on the timeline, aim, roll and shake.
//!
//! A *mover* is an entity with any of these. It is first *carried* by its path and behaviours, then flown by its camera
//! track if it has one, and last *finished* with its aim, roll and shake.

mod components;
mod finish;
mod ground;
#[cfg(test)]
mod tests;
mod trip;
mod whereabouts;

use std::any::TypeId;

use glam::DVec3;
use longshot_animation::Route;
use longshot_ecs::{Component, ComponentId, Entity, EntityRef, Registry, Result, World};
use rustc_hash::FxHashMap;

pub use self::components::{Facing, FollowPath, LookAtTarget, OnTimeline, Roll, Shake};
pub(super) use self::trip::Trip;
use self::whereabouts::Whereabouts;
use super::Animator;
use super::animator::Drivers;
use crate::components::{Path, Transform};
use crate::play::{Follow, Orbit, Spin};
use crate::{Scene, world_transform};

/// Each makes a mover of its entity.
pub(super) const MAKERS: [ComponentId; 5] =
    [FollowPath::ID, OnTimeline::ID, LookAtTarget::ID, Roll::ID, Shake::ID];
/// What has no end gives a film that has nothing else this many seconds, unless it comes round within a minute.
const ENDLESS_SECONDS: f64 = 10.0;

pub(super) fn register(registry: &mut Registry) -> Result<()> {
    registry.register::<FollowPath>()?.register::<OnTimeline>()?.register::<LookAtTarget>()?;
    registry.register::<Roll>()?.register::<Shake>().map(drop)
}

pub(super) fn is_mover(world: &World, entity: Entity) -> bool {
    world.has::<FollowPath>(entity) || world.has::<OnTimeline>(entity) || is_finished(world, entity)
}

fn is_finished(world: &World, entity: Entity) -> bool {
    world.has::<LookAtTarget>(entity) || world.has::<Roll>(entity) || world.has::<Shake>(entity)
}

#[derive(Default)]
pub(super) struct Movers {
    pub(super) all: Drivers<Mover>,
    /// Each path that is followed, as it was measured.
    routes: FxHashMap<Entity, (Path, DVec3, Option<Route>)>,
    /// Whether `all` has parents before their children, in an order that no edit has a say in.
    is_sorted: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Mover {
    pub(super) trip: Option<Trip>,
    /// Whether its Spin, Orbit and Follow count.
    behaves: bool,
    /// The entities that it follows, circles or watches.
    pub(super) targets: [Option<Entity>; 4],
    is_finished: bool,
    /// Of its Spin or Orbit, whichever is faster.
    pub(super) degrees_per_second: f64,
    pub(super) problem: Option<&'static str>,
}

impl Mover {
    /// Whether it needs nothing but the time.
    pub(super) fn stands_alone(&self) -> bool {
        self.targets == [None; 4] && !self.is_finished
    }
}

impl Movers {
    fn route(&self, path: Entity) -> Option<&Route> {
        self.routes.get(&path)?.2.as_ref()
    }

    /// Whether a follower of `path` can stand on `entity`. It cannot on a character, or on what is carried along with
    /// the followers, unless the path rides on that too.
    fn is_ground(&self, animator: &Animator, scene: &Scene, entity: Entity, path: Entity) -> bool {
        let world = scene.world();
        std::iter::once(entity).chain(world.ancestors(entity)).all(|link| {
            let is_early =
                self.all.get(&link).is_none_or(Mover::stands_alone) && !animator.cameras.contains_key(&link);
            let is_character =
                animator.models.get(&link).is_some_and(|driver| !driver.model.skins.is_empty());
            (is_early && !is_character) || world.is_within(path, link)
        })
    }

    fn describe(&mut self, scene: &Scene, entity: Entity) -> Mover {
        let (world, behaves) = (scene.world(), scene.world().has::<OnTimeline>(entity));
        let (spin, orbit) = (world.cloned::<Spin>(entity), world.cloned::<Orbit>(entity));
        let follow = world.cloned::<FollowPath>(entity);
        let named = [
            follow.map(|follow| follow.path),
            orbit.filter(|_| behaves).map(|orbit| orbit.target),
            world.get::<Follow>(entity).filter(|_| behaves).map(|follow| follow.target),
            world.get::<LookAtTarget>(entity).map(|aim| aim.target),
        ];
        let targets = named.map(|target: Option<EntityRef>| world.entity(target?));
        let scale = |entity| Transform::from_affine(&world_transform(world, entity)).scale;
        let trip = follow.zip(targets[0]).and_then(|(follow, path)| {
            let (shape, size) = (world.get::<Path>(path)?, scale(path));
            if self
                .routes
                .get(&path)
                .is_none_or(|(known, known_size, _)| *known != *shape || *known_size != size)
            {
                self.routes.insert(path, (Path::clone(&shape), size, shape.route(size)));
            }
            Some(Trip { follow, length: self.route(path)?.length(), scale: scale(entity).z.abs() })
        });
        let problem = if targets.iter().flatten().any(|&target| world.is_within(target, entity)) {
            Some("it cannot follow or watch what moves with it")
        } else {
            (follow.is_some() && trip.is_none()).then_some("its FollowPath names no Path that has points")
        };
        let rates = [spin.map(|spin| spin.degrees_per_second), orbit.map(|orbit| orbit.degrees_per_second)];
        let degrees_per_second =
            rates.into_iter().flatten().filter(|_| behaves).map(f64::abs).fold(0.0, f64::max);
        Mover { trip, behaves, targets, is_finished: is_finished(world, entity), degrees_per_second, problem }
    }

    /// Makes a mover of `entity` or stops it being one, as its components say. Returns whether that is news.
    pub(super) fn review(&mut self, scene: &mut Scene, entity: Entity) -> bool {
        let world = scene.world();
        let is_wanted = world.contains(entity) && !world.is_template(entity) && is_mover(world, entity);
        if is_wanted == self.all.contains_key(&entity) {
            return false;
        }
        if is_wanted {
            self.all.insert(entity, Mover::default());
        } else {
            self.all.swap_remove(&entity);
            self.routes.clear();
            scene.pose_mut().remove(entity, TypeId::of::<Transform>());
        }
        self.is_sorted = false;
        true
    }

    pub(super) fn forget_order(&mut self) {
        self.is_sorted = false;
    }
}

impl Animator {
    /// Reads the movers' components again after an edit. Returns whether any of them has changed.
    pub(super) fn refresh_movers(&mut self, scene: &Scene) -> bool {
        let (world, movers) = (scene.world(), &mut self.movers);
        if !std::mem::replace(&mut movers.is_sorted, true) {
            movers.all.sort_by_cached_key(|&entity, _| (world.depth(entity), world.id(entity)));
        }
        let mut has_changed = false;
        for index in 0..movers.all.len() {
            let Some((&entity, _)) = movers.all.get_index(index) else { break };
            let mover = movers.describe(scene, entity);
            has_changed |= std::mem::replace(&mut movers.all[index], mover) != mover;
            if self.models.get_mut(&entity).is_some_and(|model| model.set_trip(mover.trip)) {
                self.stale.insert(entity);
                has_changed = true;
            }
        }
        has_changed
    }

    /// Carries the movers among `cast`, and brings the stage up to date if `needs_stage`.
    pub(super) fn carry(
        &self,
        scene: &mut Scene,
        time: f64,
        cast: impl Iterator<Item = Entity> + Clone,
        needs_stage: bool,
    ) {
        // The others may stand on those that stand alone.
        for alone in [true, false] {
            let is_due =
                |entity: &Entity| self.movers.all.get(entity).is_some_and(|it| it.stands_alone() == alone);
            for entity in cast.clone().filter(is_due) {
                let all = Whereabouts::new(self, scene);
                let carried = all.carried(entity, &all.of(scene.world().parent(entity), time), time);
                scene.pose_mut().set(entity, carried);
            }
            if needs_stage {
                scene.update();
            }
        }
    }

    /// Finishes the movers among `cast`, which has parents first. The stage must be up to date, and is left so.
    pub(super) fn finish(&self, scene: &mut Scene, time: f64, cast: impl Iterator<Item = Entity>) {
        for entity in cast.filter(|entity| self.movers.all.get(entity).is_some_and(|mover| mover.is_finished))
        {
            let own = scene.posed::<Transform>(entity).map_or(Transform::IDENTITY, |posed| *posed);
            let finished = finish::finished(Whereabouts::new(self, scene), entity, own, time);
            scene.pose_mut().set(entity, finished);
            if !scene.world().children(entity).is_empty() {
                scene.update();
            }
        }
        scene.update();
    }

    /// When the last follower of a path arrives.
    pub(super) fn end_of_trips(&self) -> f64 {
        self.movers.all.keys().filter_map(|&entity| Some(self.trip_span(entity)?.end)).fold(0.0, f64::max)
    }

    /// The length of a film in which things only spin, circle and shake.
    pub(super) fn length_of_endless(&self) -> f64 {
        let seconds = |mover: &Mover| match 360.0 / mover.degrees_per_second {
            turn if turn <= 60.0 => turn,
            _ if mover.behaves || mover.is_finished => ENDLESS_SECONDS,
            _ => 0.0,
        };
        self.movers.all.values().map(seconds).fold(0.0, f64::max)
    }

    /// From when the entity sets off along its path until it arrives, or has gone round once.
    pub fn trip_span(&self, entity: Entity) -> Option<std::ops::Range<f64>> {
        let trip = self.movers.all.get(&entity)?.trip?;
        Some(trip.follow.start..trip.end(self.properties.get(&entity))?)
    }

    /// The metres of its path that lie ahead of the entity when it sets off, there and back if it returns.
    pub fn path_ahead(&self, entity: Entity) -> Option<f64> {
        Some(self.movers.all.get(&entity)?.trip?.way())
    }

    /// Whether the entity follows a path, behaves on the timeline, aims, rolls or shakes.
    pub fn moves(&self, entity: Entity) -> bool {
        self.movers.all.contains_key(&entity)
    }

    /// Whether the timeline moves the entity itself, by any means but a clip of a model that it is part of.
    pub fn drives(&self, entity: Entity) -> bool {
        let Self { movers, properties, cameras, models, .. } = self;
        movers.all.contains_key(&entity)
            || properties.contains_key(&entity)
            || cameras.contains_key(&entity)
            || models.contains_key(&entity)
    }

    /// The Transform that a mover would show without its path, behaviours, aim, roll and shake, which is the one that
    /// an edit changes. `None` for any other entity.
    pub fn unmoved(&self, scene: &Scene, entity: Entity) -> Option<Transform> {
        self.movers.all.get(&entity)?;
        let keyed = || Some(Whereabouts::new(self, scene).keyed(entity, self.times?.timeline));
        self.cameras.get(&entity).map(|track| track.shown_transform()).or_else(keyed)
    }
}
