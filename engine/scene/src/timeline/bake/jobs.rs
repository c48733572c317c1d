//! Shares the baking out into jobs, and runs them.

use std::slice::from_ref;

use indexmap::IndexSet;
use longshot_animation::Curve;
use longshot_ecs::Entity;
use rustc_hash::FxBuildHasher;

use super::beats::{self, Beat};
use super::cutting::Cutting;
use super::trace::{self, EVEN_PER_SECOND, Kind, Pace, Strand};
use super::{Aspect, Baked, BakedChannel, BakedTarget, Film, OwnMaterial};
use crate::Scene;
use crate::asset::{CameraProperty, ChannelTarget, Interpolation, LightProperty};
use crate::components::{Hidden, MaterialOverride, ModelNode, Morph, Transform};
use crate::pose::Shown;
use crate::timeline::{Animation, Animator, Control, Wrap, skeleton};

/// What repeats is written out again and again, until it has about this many keys.
const MOST_KEYS: f64 = 4e6;

/// Every value of an entity that a driver poses.
const ASPECTS: [Aspect; 13] = [
    Aspect::Translation,
    Aspect::Rotation,
    Aspect::Scale,
    Aspect::MorphWeights,
    Aspect::Control(Control::Visible),
    Aspect::Control(Control::Camera(CameraProperty::Fov)),
    Aspect::Control(Control::Camera(CameraProperty::Near)),
    Aspect::Control(Control::Camera(CameraProperty::HalfHeight)),
    Aspect::Control(Control::Light(LightProperty::Color)),
    Aspect::Control(Control::Light(LightProperty::Intensity)),
    Aspect::Control(Control::Light(LightProperty::Range)),
    Aspect::Control(Control::Light(LightProperty::InnerAngle)),
    Aspect::Control(Control::Light(LightProperty::OuterAngle)),
];

/// Values that are found by posing the same drivers.
pub(super) struct Job {
    /// What a warning names.
    pub(super) owner: Entity,
    /// The entities whose drivers are run.
    pub(super) cast: Vec<Entity>,
    pub(super) targets: Vec<BakedTarget>,
    /// Whether the values are derived ones: materials, or a view of another entity.
    pub(super) needs_stage: bool,
}

pub(super) struct Baker {
    pub(super) scene: Scene,
    pub(super) animator: Animator,
    pub(super) materials: Vec<OwnMaterial>,
    cutting: Option<Cutting>,
    duration: f64,
    channels: Vec<BakedChannel>,
    warnings: IndexSet<String>,
}

impl Baker {
    pub(super) fn new(scene: Scene, animator: Animator, cutting: Option<Cutting>) -> Self {
        let problems =
            animator.problems().map(|(entity, problem)| format!("{}: {problem}", scene.world().path(entity)));
        let warnings = problems.chain(cutting.iter().flat_map(|cutting| cutting.warnings(&scene))).collect();
        let duration =
            cutting.iter().map(|cutting| cutting.shots.duration()).fold(animator.duration(), f64::max);
        Self { scene, animator, materials: Vec::new(), cutting, duration, channels: Vec::new(), warnings }
    }

    pub(super) fn run(mut self) -> Baked {
        self.go_to_start();
        // In the scene's order, so that a file does not depend on the order of past edits. A hidden joint still counts.
        let world = self.scene.world();
        let counts = |&entity: &Entity| {
            self.has_driver(entity) && (!self.scene.is_hidden(entity) || world.has::<ModelNode>(entity))
        };
        let driven: Vec<_> = world.iter().filter(counts).collect();
        let restyling: Vec<_> = driven.iter().copied().filter(|&entity| self.restyles(entity)).collect();
        let mut jobs: Vec<_> = restyling.into_iter().map(|top| self.material_job(top)).collect();
        jobs.extend(self.surface_jobs());

        let film = self.plain_clip(&driven).filter(|_| self.cutting.is_none()).unwrap_or_else(|| {
            jobs.extend(self.cutting_job());
            let keyed = driven.iter().filter(|&&entity| self.is_keyed(entity));
            jobs.extend(keyed.map(|&entity| self.entity_job(entity)));
            jobs.extend(driven.iter().filter_map(|&root| self.model_job(root)));
            // Those that read the stage come first, while it is in step with the pose.
            jobs.sort_by_key(|job| !job.needs_stage);
            let rests: Vec<Vec<_>> =
                jobs.iter().map(|job| job.targets.iter().map(|target| self.read(target)).collect()).collect();
            driven.iter().for_each(|&root| _ = self.retime_clip(root));
            jobs.iter().zip(rests).for_each(|(job, rests)| self.follow(job, &rests));
            self.go_to_start();
            Film::Channels(std::mem::take(&mut self.channels))
        });
        Baked {
            start: self.scene,
            film,
            camera: self.cutting.map(|cutting| cutting.camera),
            materials: self.materials,
            warnings: self.warnings.into_iter().collect(),
        }
    }

    fn is_keyed(&self, entity: Entity) -> bool {
        let Animator { properties, cameras, movers, .. } = &self.animator;
        properties.contains_key(&entity) || cameras.contains_key(&entity) || movers.all.contains_key(&entity)
    }

    fn has_driver(&self, entity: Entity) -> bool {
        self.is_keyed(entity) || self.animator.models.contains_key(&entity)
    }

    fn go_to_start(&mut self) {
        let Animator { models, properties, cameras, movers, .. } = &self.animator;
        let all: IndexSet<_, FxBuildHasher> = movers
            .all
            .keys()
            .chain(models.keys())
            .chain(properties.keys())
            .chain(cameras.keys())
            .copied()
            .collect();
        // Most jobs pose without a word to the stage.
        let posed: Vec<_> = self.scene.pose().keys().collect();
        self.scene.pose_mut().touched.extend(posed);
        self.animator.pose_cast(&mut self.scene, 0.0, &Vec::from_iter(all), true);
        self.cutting.iter().for_each(|cutting| _ = cutting.follow(&mut self.scene, 0.0));
        for (&root, driver) in &mut self.animator.models {
            driver.release(root, self.scene.pose_mut());
            driver.reveal(self.scene.pose_mut());
        }
        self.animator
            .properties
            .iter()
            .for_each(|(&entity, keys)| keys.reveal(entity, self.scene.pose_mut()));
        self.scene.update();
    }

    /// The film, if it is one clip that plays just as its file says.
    fn plain_clip(&self, driven: &[Entity]) -> Option<Film> {
        let (world, models) = (self.scene.world(), &self.animator.models);
        let plays = |entity: &&Entity| {
            self.is_keyed(**entity)
                || models.get(*entity).is_some_and(|model| model.clip().is_some() || model.is_mixed())
        };
        let [root] = driven.iter().filter(plays).copied().take(2).collect::<Vec<_>>()[..] else {
            return None;
        };
        let driver = models.get(&root).filter(|_| !self.is_keyed(root))?;
        let (clip, &Animation { start, speed, wrap, .. }) = driver.clip()?;
        let is_restyled = !driver.skeleton.materials.is_empty()
            && world
                .ancestors(root)
                .chain(world.subtree(root))
                .any(|entity| world.has::<MaterialOverride>(entity));
        let is_changed = is_restyled || driver.controlled.iter().flatten().any(|part| part.is_scaled());
        let is_own = clip < self.scene.model_instance(root)?.model.animations.len();
        (is_own && start == 0.0 && speed == 1.0 && wrap != Wrap::PingPong && !is_changed)
            .then_some(Film::Clip(root, clip))
    }

    fn targets(&self, entity: Entity, aspects: &[Aspect]) -> impl Iterator<Item = BakedTarget> {
        aspects
            .iter()
            .map(move |&aspect| BakedTarget::Entity(entity, aspect))
            .filter(|target| !self.read(target).is_empty())
    }

    /// For an entity with keys of its own, which lie over those of any clip.
    fn entity_job(&self, entity: Entity) -> Job {
        let (cast, needs_stage) = self.cast_of([entity]);
        Job { owner: entity, cast, targets: self.targets(entity, &ASPECTS).collect(), needs_stage }
    }

    fn cutting_job(&self) -> Option<Job> {
        let cutting = self.cutting.as_ref()?;
        let (cast, _) = self.cast_of(
            cutting
                .sources(&self.scene)
                .into_iter()
                .filter(|&entity| self.has_driver(entity) || self.animator.owners.contains_key(&entity)),
        );
        let targets = self.targets(cutting.camera, &ASPECTS).collect();
        Some(Job { owner: cutting.camera, cast, targets, needs_stage: true })
    }

    /// All that the Transforms of `leads` depend on, parents first, and whether any of that is read from the stage.
    fn cast_of(&self, leads: impl IntoIterator<Item = Entity>) -> (Vec<Entity>, bool) {
        let (world, Animator { owners, cameras, movers, properties, .. }) =
            (self.scene.world(), &self.animator);
        let (mut cast, mut needs_stage, mut next) =
            (IndexSet::<_, FxBuildHasher>::from_iter(leads), false, 0);
        while let Some(&entity) = cast.get_index(next) {
            next += 1;
            cast.extend(owners.get(&entity));
            let mover = movers.all.get(&entity).filter(|mover| !mover.stands_alone());
            let looked_at =
                cameras.get(&entity).into_iter().flat_map(|driver| driver.targets.iter().flatten());
            let followed = mover.iter().flat_map(|mover| mover.targets).flatten();
            let targets: IndexSet<_, FxBuildHasher> =
                looked_at.filter_map(|target| world.entity(target.0)).chain(followed).collect();
            if mover.is_some() || !targets.is_empty() {
                needs_stage = true;
                let related =
                    targets.iter().flat_map(|&target| world.ancestors(target).chain(world.subtree(target)));
                cast.extend(world.ancestors(entity).chain(related).filter(|&other| self.has_driver(other)));
            }
            if mover.and_then(|mover| mover.trip).is_some_and(|trip| trip.follow.on_ground) {
                let alone =
                    movers.all.iter().filter(|(_, mover)| mover.stands_alone()).map(|(entity, _)| entity);
                cast.extend(
                    properties.keys().chain(alone).filter(|&&other| !self.scene.bounds_of(other).is_empty()),
                );
            }
        }
        cast.sort_by_key(|&entity| world.depth(entity));
        (Vec::from_iter(cast), needs_stage)
    }

    /// For what a model moves that [`Baker::retime_clip`] does not see to.
    fn model_job(&self, root: Entity) -> Option<Job> {
        let driver = self.animator.models.get(&root)?;
        let (_transform, others) = ASPECTS.split_at(3);
        let aspects = if driver.is_mixed() { &ASPECTS[..] } else { driver.clip().map(|_| others)? };
        let parts: IndexSet<_, FxBuildHasher> = driver.parts().filter(|&part| !self.is_keyed(part)).collect();
        let targets = parts.into_iter().flat_map(|part| self.targets(part, aspects)).collect();
        Some(Job { owner: root, cast: vec![root], targets, needs_stage: false })
    }

    /// The numbers of `target` as the scene is posed; none if there is no such value.
    fn read(&self, target: &BakedTarget) -> Vec<f64> {
        let (scene, entity, aspect) = match *target {
            BakedTarget::Entity(entity, aspect) => (&self.scene, entity, aspect),
            BakedTarget::Material(index, ref pointer) => {
                return self
                    .worn(index)
                    .map(|material| material.keyable_numbers(pointer))
                    .unwrap_or_default();
            }
        };
        let transform = || scene.posed::<Transform>(entity).map_or(Transform::IDENTITY, |posed| *posed);
        match aspect {
            Aspect::Translation => transform().translation.to_array().into(),
            Aspect::Rotation => transform().rotation.normalize().to_array().into(),
            Aspect::Scale => transform().scale.to_array().into(),
            Aspect::MorphWeights => scene
                .posed::<Morph>(entity)
                .iter()
                .flat_map(|morph| &morph.weights)
                .map(|&weight| weight.into())
                .collect(),
            Aspect::Control(Control::Visible) => {
                Vec::from_iter(scene.pose().get(entity).map(|&Shown(shown)| f64::from(shown)))
            }
            Aspect::Control(Control::Camera(property)) => {
                Vec::from_iter(scene.node_camera(entity).and_then(|camera| camera.number(property)))
            }
            Aspect::Control(control @ Control::Light(property)) => {
                let numbers = scene.node_light(entity).and_then(|light| light.numbers(property));
                numbers.iter().flat_map(|numbers| numbers.to_array()).take(control.width()).collect()
            }
        }
    }

    /// How long something can be followed that repeats with `rate` keys a second, and has played once by `least`.
    fn horizon(&mut self, owner: Entity, rate: f64, least: f64) -> f64 {
        let until = if rate > 0.0 { (MOST_KEYS / rate).max(least).min(self.duration) } else { self.duration };
        if until < self.duration {
            let path = self.scene.world().path(owner);
            self.warnings.insert(format!(
                "{path} repeats too often: its motion was exported only as far as {until:.1} s"
            ));
        }
        until
    }

    /// `rests` are the targets' values at the start.
    fn follow(&mut self, job: &Job, rests: &[Vec<f64>]) {
        if job.targets.is_empty() {
            return;
        }
        let (mut beats, mut machines) = (Vec::new(), Vec::new());
        for entity in &job.cast {
            beats.extend(Beat::authored(self.scene.world(), *entity));
            beats.extend(Beat::of_mover(&self.animator, self.scene.world(), *entity));
            let Some(driver) = self.animator.models.get(entity) else { continue };
            machines.extend(driver.is_mixed().then_some(*entity));
            beats.extend(driver.clip().map(|(clip, animation)| {
                Beat::of_clip(
                    &driver.model.animations[clip].channels,
                    driver.clips()[clip].duration(),
                    animation,
                )
            }));
        }
        let (pace, even) =
            if machines.is_empty() { (Pace::Curved, 0.0) } else { (Pace::Forward, EVEN_PER_SECOND) };
        let rate = (even + beats.iter().map(Beat::rate).sum::<f64>()) * job.targets.len() as f64;
        let until = self.horizon(job.owner, rate, 0.0);
        let changes =
            machines.iter().flat_map(|&root| beats::machine_breaks(&mut self.animator, root, until));
        let cutting = self.cutting.iter().filter(|cutting| cutting.camera == job.owner);
        let cuts = cutting.flat_map(|cutting| cutting.shots.spans()).map(|span| span.start);
        let breaks = beats::breaks(&beats, changes.chain(cuts).collect(), until);

        let shapes = job.targets.iter().zip(rests).map(|(target, rest)| (kind(target), rest.len()));
        let strands = trace::trace(shapes, &breaks, pace, &mut |time| self.sample(job, rests, time));
        job.targets
            .iter()
            .zip(rests)
            .zip(strands)
            .for_each(|((target, rest), strand)| self.keep(target.clone(), rest, strand));
    }

    fn sample(&mut self, job: &Job, rests: &[Vec<f64>], time: f64) -> Vec<f64> {
        let is_of_materials = matches!(job.targets[0], BakedTarget::Material(..));
        self.animator.pose_cast(&mut self.scene, time, &job.cast, job.needs_stage && !is_of_materials);
        if let Some(cutting) = self.cutting.as_ref().filter(|cutting| cutting.camera == job.owner) {
            cutting.follow(&mut self.scene, time);
        } else if is_of_materials {
            // What is hidden wears nothing.
            let models = job.cast.iter().filter_map(|root| self.animator.models.get(root));
            models.for_each(|driver| driver.reveal(self.scene.pose_mut()));
            self.scene.update();
        } else if !job.needs_stage {
            self.scene.pose_mut().touched.clear();
        }
        let mut numbers = Vec::new();
        for (target, rest) in job.targets.iter().zip(rests) {
            if let BakedTarget::Material(index, _) = *target {
                self.keep_blending(index);
            }
            let now = self.read(target);
            numbers.extend(if now.len() == rest.len() { &now } else { rest });
        }
        numbers
    }

    /// Lays the channels of a model's clip on the timeline. Each stands alone, so nothing is posed.
    fn retime_clip(&mut self, root: Entity) -> Option<()> {
        let (driver, instance) = (self.animator.models.get(&root)?, self.scene.model_instance(root)?);
        let (clip, animation) = driver.clip()?;
        let (length, animation, model) = (driver.clips()[clip].duration(), animation.clone(), &driver.model);
        let mut channels = Vec::new();
        for channel in &model.animations[clip].channels {
            let (nodes, aspect) = match channel.target {
                ChannelTarget::Translation { node } => (vec![node], Aspect::Translation),
                ChannelTarget::Rotation { node } => (vec![node], Aspect::Rotation),
                ChannelTarget::Scale { node } => (vec![node], Aspect::Scale),
                ChannelTarget::Camera {
                    camera,
                    property:
                        property @ (CameraProperty::Far | CameraProperty::Aspect | CameraProperty::HalfWidth),
                } => {
                    let nodes = driver
                        .skeleton
                        .controls
                        .keys()
                        .filter(|&&node| model.nodes[node as usize].camera == Some(camera));
                    (nodes.copied().collect(), Aspect::Control(Control::Camera(property)))
                }
                _ => continue,
            };
            let Ok(curve) = skeleton::curve(channel) else { continue };
            let entities = nodes.into_iter().filter_map(|node| instance.node(node));
            for entity in
                entities.filter(|&entity| matches!(aspect, Aspect::Control(_)) || !self.is_keyed(entity))
            {
                let is_curved = channel.interpolation == Interpolation::CubicSpline;
                let beat = Beat::of_clip(from_ref(channel), length, &animation);
                channels.push((BakedTarget::Entity(entity, aspect), curve.clone(), is_curved, beat));
            }
        }
        let beats = || channels.iter().map(|(.., beat)| beat);
        let until = self.horizon(
            root,
            beats().map(Beat::rate).sum(),
            beats().map(Beat::first_end).fold(0.0, f64::max),
        );
        for (target, curve, is_curved, beat) in channels {
            let (kind, rest) = (kind(&target), self.read(&target));
            let (breaks, pace) = (
                beats::breaks(&[beat], Vec::new(), until),
                if is_curved { Pace::Curved } else { Pace::Straight },
            );
            let sample = &mut |time| sample_curve(&curve, kind, animation.clip_time(time, length));
            for strand in trace::trace([(kind, curve.width())], &breaks, pace, sample) {
                self.keep(target.clone(), &rest, strand);
            }
        }
        Some(())
    }

    fn keep(&mut self, target: BakedTarget, rest: &[f64], strand: Strand) {
        // At the start all is shown, so that it can be looked at.
        let is_tagged = |entity| kind(&target) == Kind::Switch && self.scene.world().has::<Hidden>(entity);
        if !strand.stays_at(rest) || matches!(target, BakedTarget::Entity(entity, _) if is_tagged(entity)) {
            let Strand { interpolation, times, values, .. } = strand;
            self.channels.push(BakedChannel { target, interpolation, times, values });
        }
    }
}

fn kind(target: &BakedTarget) -> Kind {
    match target {
        BakedTarget::Entity(_, Aspect::Translation) => Kind::Place,
        BakedTarget::Entity(_, Aspect::Rotation) => Kind::Turn,
        BakedTarget::Entity(_, Aspect::Control(Control::Visible)) => Kind::Switch,
        _ => Kind::Numbers,
    }
}

fn sample_curve(curve: &Curve, kind: Kind, time: f64) -> Vec<f64> {
    if kind == Kind::Turn {
        return curve.sample_rotation(time).to_array().into();
    }
    let mut numbers = vec![0.0; curve.width()];
    curve.sample(time, &mut numbers);
    numbers
}
