//! Keeps a driver for each animated entity in step with the change log, and runs them in order.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::{IndexMap, IndexSet};
use longshot_animation::Clip;
use longshot_animation::machine::LayerStatus;
use longshot_ecs::{ChangeCursor, ChangeKind, Component, Entity, World};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cameras::CameraDriver;
use super::models::ModelDriver;
use super::movers::{self, Movers};
use super::properties::PropertyDriver;
use super::rigs::Rigs;
use super::steady::{Courses, Steady};
use super::{Animation, BorrowedClips, CameraLens, CameraTrack, ClipSequence, Keyframes, Shot, StateMachine};
use crate::components::{Model, ModelNode, Transform};
use crate::{ModelInstance, PoseLayer, Scene};

/// These say what a model plays.
const PLAYING: [longshot_ecs::ComponentId; 5] =
    [Animation::ID, ClipSequence::ID, BorrowedClips::ID, StateMachine::ID, Model::ID];

/// The times that a scene is posed at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Times {
    /// That of the shared timeline.
    pub timeline: f64,
    /// That of state machines with a clock of their own.
    pub own: f64,
}

impl From<f64> for Times {
    fn from(time: f64) -> Self {
        Self { timeline: time, own: time }
    }
}

type Entities = IndexSet<Entity, FxBuildHasher>;
pub(super) type Drivers<T> = IndexMap<Entity, T, FxBuildHasher>;

/// Poses one scene. Once it has seen the scene, posing allocates nothing unless a material is animated.
#[derive(Default)]
pub struct Animator {
    cursor: Option<ChangeCursor>,
    pub(super) times: Option<Times>,
    /// Whether what state machines have been through is kept when their parameters change.
    live: bool,
    /// The entities whose drivers were replaced since the last pose.
    pub(super) stale: Entities,
    /// Whether changes were taken in that no pose has seen.
    is_edited: bool,
    /// Whether the changes being followed were made by undoing.
    undoing: bool,
    audition: Option<(Entity, Animation)>,
    rigs: Rigs,
    pub(super) models: Drivers<ModelDriver>,
    /// The root of the model that each bone belongs to.
    pub(super) owners: FxHashMap<Entity, Entity>,
    pub(super) properties: Drivers<PropertyDriver>,
    pub(super) cameras: Drivers<CameraDriver>,
    pub(super) movers: Movers,
    courses: Courses,
    programme: Programme,
}

/// What follows from which things are animated and for how long. It is made afresh when that changes.
struct Programme {
    number: u64,
    duration: OnceCell<f64>,
}

impl Default for Programme {
    fn default() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self { number: MADE.fetch_add(1, Ordering::Relaxed), duration: OnceCell::new() }
    }
}

impl Animator {
    /// An animator whose poses depend on the time alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// An animator for a running game, whose state machines follow parameters as systems change them.
    pub fn live() -> Self {
        Self { live: true, ..Self::default() }
    }

    /// Poses `scene` and brings it up to date. It costs next to nothing if neither it nor the time has changed.
    pub fn pose(&mut self, scene: &mut Scene, times: impl Into<Times>) {
        let times = times.into();
        scene.pose_mut().time = times.own;
        let edited = self.follow_changes(scene) | std::mem::take(&mut self.is_edited);
        if (edited || !self.stale.is_empty()) && self.refresh_movers(scene) {
            self.programme = Programme::default();
        }
        let moved = self.times.replace(times) != Some(times);
        let stale = std::mem::take(&mut self.stale);
        let replay = moved || !stale.is_empty();
        if replay {
            self.cameras.keys().for_each(|&camera| CameraDriver::restore(camera, scene));
            if moved {
                self.properties.values_mut().for_each(PropertyDriver::let_go);
                for (&root, driver) in &mut self.models {
                    driver.pose(root, times, self.properties.get(&root), scene.pose_mut());
                }
                for (&entity, driver) in &mut self.properties {
                    driver.pose(entity, times.timeline, scene.pose_mut());
                }
            } else {
                self.run_drivers(&self.cast_of(stale), times, scene.pose_mut());
            }
            self.cameras.iter_mut().for_each(|(&camera, driver)| driver.read_base(camera, scene.pose_mut()));
        }
        let has_movers = (replay || edited) && !self.movers.all.is_empty();
        if has_movers {
            self.carry(scene, times.timeline, self.movers.all.keys().copied(), true);
        }
        scene.update();
        if (replay || edited) && !self.cameras.is_empty() {
            // Cameras come last, since they may ride on, or look at, anything else.
            let steady = Steady { models: &self.models, courses: &self.courses };
            self.cameras
                .iter_mut()
                .for_each(|(&camera, driver)| driver.pose(camera, times.timeline, steady, scene));
            scene.update();
        }
        if has_movers {
            self.finish(scene, times.timeline, self.movers.all.keys().copied());
        }
    }

    /// Runs only the drivers of `cast`, in a scene that has not been edited since it was last posed. Nothing is
    /// brought up to date unless `needs_stage`, as a camera that watches an entity does.
    pub(super) fn pose_cast(&mut self, scene: &mut Scene, time: f64, cast: &[Entity], needs_stage: bool) {
        let cameras = cast.iter().filter(|&entity| self.cameras.contains_key(entity));
        cameras.for_each(|&camera| CameraDriver::restore(camera, scene));
        self.run_drivers(cast, time.into(), scene.pose_mut());
        for camera in cast {
            self.cameras
                .get_mut(camera)
                .into_iter()
                .for_each(|driver| driver.read_base(*camera, scene.pose()));
        }
        self.carry(scene, time, cast.iter().copied(), needs_stage);
        for &camera in cast {
            if let Some(driver) = self.cameras.get_mut(&camera) {
                driver.pose(camera, time, Steady { models: &self.models, courses: &self.courses }, scene);
            }
        }
        if needs_stage {
            scene.update();
            self.finish(scene, time, cast.iter().copied());
        }
    }

    pub(super) fn steady(&self) -> Steady<'_> {
        Steady { models: &self.models, courses: &self.courses }
    }

    /// What must be posed again along with `stale`: cameras, which start afresh, and whatever shares a bone with those.
    fn cast_of(&self, mut cast: Entities) -> Vec<Entity> {
        cast.extend(self.cameras.keys());
        cast.extend(cast.iter().filter_map(|part| self.owners.get(part).copied()).collect::<Vec<_>>());
        let parts = cast.iter().filter_map(|root| self.models.get(root)).flat_map(ModelDriver::parts);
        cast.extend(parts.filter(|part| self.properties.contains_key(part)).collect::<Vec<_>>());
        cast.into_iter().collect()
    }

    fn run_drivers(&mut self, cast: &[Entity], times: Times, layer: &mut PoseLayer) {
        for &root in cast {
            if let Some(driver) = self.models.get_mut(&root) {
                driver.pose(root, times, self.properties.get(&root), layer);
            }
        }
        for &entity in cast {
            if let Some(driver) = self.properties.get_mut(&entity) {
                driver.pose(entity, times.timeline, layer);
            }
        }
    }

    /// What `camera` sees as the scene was last posed; `None` if it is no Camera.
    pub fn shot(&self, scene: &Scene, camera: Entity) -> Option<Shot> {
        let view = scene.view_of(camera)?;
        let shot = self.cameras.get(&camera).map_or(view.into(), |driver| driver.shot(view));
        Some(
            scene
                .posed::<CameraLens>(camera)
                .map_or(shot, |lens| lens.applied_to(shot, scene, self.steady())),
        )
    }

    /// The time by which every track and clip has played once.
    pub fn duration(&self) -> f64 {
        let cameras = self.cameras.values().map(|driver| driver.duration);
        let properties = self.properties.values().map(|driver| driver.duration);
        let ends = cameras.chain(properties).chain(self.clip_spans().map(|(_, _, span)| span.end));
        *self.programme.duration.get_or_init(|| {
            let end = ends.fold(self.end_of_trips(), f64::max);
            if end > 0.0 { end } else { self.length_of_endless() }
        })
    }

    /// Changes when the tracks or the clips' spans do. No two animators have the same.
    pub fn programme(&self) -> u64 {
        self.programme.number
    }

    /// The length of a film seen through `camera`: that of its track, or of everything if it has none.
    pub fn film_duration(&self, camera: Option<Entity>) -> f64 {
        let track = camera.and_then(|camera| self.cameras.get(&camera)).map(|driver| driver.duration);
        track.filter(|duration| *duration > 0.0).unwrap_or_else(|| self.duration())
    }

    /// The entities with keyed properties.
    pub fn keyed(&self) -> impl Iterator<Item = Entity> {
        self.properties.keys().copied()
    }

    /// The entities with a camera track that has keys.
    pub fn tracked(&self) -> impl Iterator<Item = Entity> {
        self.cameras.keys().copied()
    }

    /// The root of each model that plays something, what that is, and when.
    pub fn clip_spans(&self) -> impl Iterator<Item = (Entity, &str, std::ops::Range<f64>)> {
        self.models
            .iter()
            .filter_map(|(&root, driver)| driver.span().map(|(name, start, end)| (root, name, start..end)))
    }

    /// The clips of the model at `root`.
    pub fn clips(&self, root: Entity) -> &[Arc<Clip>] {
        self.models.get(&root).map_or(&[], ModelDriver::clips)
    }

    /// How fast the clip at `index` of those walks, in the model's own metres a second; 0 if it stays where it is.
    pub fn walking_speed(&self, root: Entity, index: usize) -> f64 {
        let driver = self.models.get(&root).filter(|driver| index < driver.clips().len());
        driver.map_or(0.0, |driver| driver.gait_speed(index))
    }

    /// The live state of each layer of the state machine at `root`.
    pub fn status(&self, root: Entity) -> &[LayerStatus] {
        self.models.get(&root).map_or(&[], ModelDriver::status)
    }

    /// Whether a keyed property shows a value that was just set by hand, as it does until the time moves.
    pub fn holds(&self, entity: Entity, property: &str) -> bool {
        self.properties.get(&entity).is_some_and(|driver| driver.holds(property))
    }

    /// Shows a keyed property's authored value until the time moves, as if it had just been changed.
    pub fn hold(&mut self, scene: &mut Scene, entity: Entity, property: &str) {
        let edited = self.follow_changes(scene);
        self.is_edited |= edited;
        if let Some(driver) =
            self.properties.get_mut(&entity).filter(|driver| !self.live && !driver.holds(property))
        {
            driver.hold(property);
            self.rebuild_properties(scene, entity, true);
        }
    }

    /// Takes in the changes since the last pose as undone ones, whose values belong to other times and are not held.
    pub fn follow_undo(&mut self, scene: &mut Scene) {
        self.undoing = true;
        let edited = self.follow_changes(scene);
        self.is_edited |= edited;
        self.undoing = false;
    }

    /// What cannot be played as authored, such as the name of a clip that is not there.
    pub fn problems(&self) -> impl Iterator<Item = (Entity, &str)> {
        let models = self.models.iter().map(|(entity, driver)| (*entity, &driver.problems));
        let properties = self.properties.iter().map(|(entity, driver)| (*entity, &driver.problems));
        models
            .chain(properties)
            .flat_map(|(entity, problems)| problems.iter().map(move |problem| (entity, problem.as_str())))
            .chain(self.movers.all.iter().filter_map(|(entity, mover)| Some((*entity, mover.problem?))))
    }

    /// The first of the entity's [`problems`](Self::problems). O(1).
    pub fn problem_of(&self, entity: Entity) -> Option<&str> {
        let of_model = self.models.get(&entity).and_then(|driver| driver.problems.first());
        let of_keys = of_model.or_else(|| self.properties.get(&entity)?.problems.first());
        of_keys.map(String::as_str).or_else(|| self.movers.all.get(&entity)?.problem)
    }

    /// Has one model play an animation in place of its own, without editing the scene.
    pub fn audition(&mut self, scene: &mut Scene, audition: Option<(Entity, Animation)>) {
        if self.audition != audition {
            let before = std::mem::replace(&mut self.audition, audition);
            for (root, _) in before.into_iter().chain(self.audition.clone()) {
                self.rebuild_model(scene, root);
            }
        }
    }

    /// Returns whether the world has changed at all.
    fn follow_changes(&mut self, scene: &mut Scene) -> bool {
        let world = scene.world();
        let changes =
            self.cursor.replace(world.change_cursor()).and_then(|cursor| world.changes_since(cursor));
        let edited = changes.is_none_or(|changes| !changes.is_empty());
        let mut rescan = self.rigs.forget_reloaded(scene);
        // After a flood of changes it is cheaper to look at all that is driven than round each change.
        let driven = self.cameras.len() + self.properties.len() + self.models.len() + self.movers.all.len();
        rescan |= changes.is_some_and(|changes| changes.len() > 1024 + 16 * driven);
        let mut unreviewed = Entities::default();
        let mut touched = IndexSet::<_, FxBuildHasher>::default();
        for change in changes.unwrap_or_default() {
            let entity = change.entity;
            if driven == 0 && change.kind == ChangeKind::Component(Transform::ID) {
                continue;
            }
            let courses = self.courses.get_mut();
            if !courses.is_empty()
                && (matches!(change.kind, ChangeKind::Despawned | ChangeKind::Moved)
                    || world.ancestors(entity).any(|above| self.models.contains_key(&above)))
            {
                courses.clear();
            }
            match change.kind {
                ChangeKind::Spawned | ChangeKind::Despawned | ChangeKind::Template if !rescan => {
                    unreviewed.extend(self.driven_near(world, entity))
                }
                ChangeKind::Moved => self.movers.forget_order(),
                ChangeKind::Component(id) => {
                    unreviewed.extend(movers::MAKERS.contains(&id).then_some(entity));
                    let drives = [CameraTrack::ID, Keyframes::ID].contains(&id) || PLAYING.contains(&id);
                    if drives
                        || self.cameras.contains_key(&entity)
                        || self.properties.contains_key(&entity)
                        || self.owners.contains_key(&entity)
                    {
                        touched.insert((entity, id));
                    }
                }
                _ => {}
            }
        }
        if changes.is_none() {
            scene.pose_mut().clear();
            *self = Self {
                cursor: self.cursor,
                live: self.live,
                audition: self.audition.take(),
                ..Self::default()
            };
            rescan = true;
        }
        for (entity, id) in touched {
            self.follow_component(scene, entity, id);
        }
        if rescan {
            unreviewed = self.all_driven(scene.world());
        }
        unreviewed.into_iter().for_each(|entity| self.review(scene, entity));
        edited
    }

    fn follow_component(&mut self, scene: &mut Scene, entity: Entity, id: longshot_ecs::ComponentId) {
        self.stale.insert(entity);
        if scene.world().is_template(entity) {
            return;
        }
        let steered = id == StateMachine::ID && {
            let (driver, machine) = (self.models.get_mut(&entity), scene.world().get::<StateMachine>(entity));
            driver.zip(machine).is_some_and(|(driver, machine)| driver.take_parameters(&machine))
        };
        if !steered && PLAYING.contains(&id) {
            self.rebuild_model(scene, entity);
        } else if let Some(&root) = self.owners.get(&entity) {
            self.rebuild_model(scene, root);
        }
        if let Some(driver) = self.models.get_mut(&entity).filter(|_| !self.live) {
            driver.rewind();
        }
        if id == CameraTrack::ID {
            self.rebuild_camera(scene, entity);
        }
        // New keys end the showing of a value set by hand.
        self.rebuild_properties(scene, entity, id != Keyframes::ID && !self.live);
    }

    /// Every entity that has a driver, or should have one.
    fn all_driven(&self, world: &World) -> Entities {
        let mut all: Entities =
            self.models.keys().chain(self.cameras.keys()).chain(self.properties.keys()).copied().collect();
        all.extend(world.query::<(Entity, &Model)>().iter().map(|(entity, _)| entity));
        all.extend(world.query::<(Entity, &CameraTrack)>().iter().map(|(entity, _)| entity));
        all.extend(world.query::<(Entity, &Keyframes)>().iter().map(|(entity, _)| entity));
        all.extend(self.movers.all.keys());
        let having = movers::MAKERS.into_iter().flat_map(|id| world.entities_with(id));
        all.extend(having.filter(|&entity| !world.is_template(entity)));
        all
    }

    /// The entities whose drivers may be missing or outdated, as `entity` has come or gone.
    fn driven_near(&self, world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
        let is_driven = self.drives(entity)
            || movers::is_mover(world, entity)
            || world.has::<Model>(entity)
            || world.has::<CameraTrack>(entity)
            || world.has::<Keyframes>(entity);
        let root = world.has::<ModelNode>(entity).then(|| ModelInstance::root_of(world, entity)).flatten();
        [is_driven.then_some(entity), root, self.owners.get(&entity).copied()].into_iter().flatten()
    }

    /// Gives an entity the drivers that it lacks, and drops those that it should not have.
    fn review(&mut self, scene: &mut Scene, entity: Entity) {
        let world = scene.world();
        let is_shown = world.contains(entity) && !world.is_template(entity);
        let model_fits = match (self.rigs.of(scene, entity), self.models.get(&entity)) {
            (Some(skeleton), Some(driver)) => driver.fits(scene, entity, &skeleton),
            (skeleton, driver) => skeleton.is_none() && driver.is_none(),
        };
        let camera_fits =
            self.cameras.contains_key(&entity) == (is_shown && world.has::<CameraTrack>(entity));
        let keys_fit = self.properties.contains_key(&entity) == (is_shown && world.has::<Keyframes>(entity));
        if !model_fits {
            self.rebuild_model(scene, entity);
        }
        if !camera_fits {
            self.rebuild_camera(scene, entity);
        }
        if !keys_fit {
            self.rebuild_properties(scene, entity, false);
        }
        if self.movers.review(scene, entity) {
            self.models.get_mut(&entity).into_iter().for_each(|model| _ = model.set_trip(None));
            self.stale.insert(entity);
            self.programme = Programme::default();
        }
    }

    fn rebuild_model(&mut self, scene: &mut Scene, root: Entity) {
        let span = |this: &Self| {
            this.models.get(&root)?.span().map(|(name, start, end)| (name.to_owned(), start, end))
        };
        let before = span(self);
        self.replace_model_driver(scene, root);
        if span(self) != before {
            self.programme = Programme::default();
        }
    }

    fn replace_model_driver(&mut self, scene: &mut Scene, root: Entity) {
        self.stale.insert(root);
        self.courses.get_mut().clear();
        if let Some(mut old) = self.models.swap_remove(&root) {
            old.release(root, scene.pose_mut());
            old.parts().for_each(|part| _ = self.owners.remove(&part));
            self.stale.extend(old.parts());
        }
        let Some(skeleton) = self.rigs.of(scene, root) else { return };
        let audition =
            self.audition.as_ref().filter(|(entity, _)| *entity == root).map(|(_, animation)| animation);
        if let Some(driver) = ModelDriver::new(scene, root, skeleton, audition) {
            self.owners.extend(driver.parts().map(|part| (part, root)));
            self.models.insert(root, driver);
        }
    }

    fn rebuild_camera(&mut self, scene: &mut Scene, entity: Entity) {
        self.stale.insert(entity);
        self.programme = Programme::default();
        if self.cameras.swap_remove(&entity).is_some() {
            CameraDriver::release(entity, scene.pose_mut());
        }
        let driver = CameraDriver::new(scene.world(), entity).filter(|_| !scene.world().is_template(entity));
        self.cameras.extend(driver.map(|driver| (entity, driver)));
    }

    fn rebuild_properties(&mut self, scene: &mut Scene, entity: Entity, hold_edits: bool) {
        self.stale.insert(entity);
        let old = self.properties.swap_remove(&entity);
        if let Some(old) = &old {
            old.release(entity, scene.pose_mut());
        }
        let driver =
            PropertyDriver::new(scene.world(), entity, old.as_ref().filter(|_| hold_edits), !self.undoing);
        self.properties
            .extend(driver.filter(|_| !scene.world().is_template(entity)).map(|driver| (entity, driver)));
        let [before, now] =
            [old.as_ref(), self.properties.get(&entity)].map(|one| one.map(|one| one.duration));
        if before != now || (now.is_some() && !hold_edits) {
            self.programme = Programme::default();
        }
    }
}
