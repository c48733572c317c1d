//! Poses one instance of an animated model, by its clips or by a state machine.

use std::any::TypeId;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use longshot_animation::machine::{LayerStatus, MachinePlayer};
use longshot_animation::{BonePose, Clip, Pose};
use longshot_ecs::Entity;
use smallvec::SmallVec;

use super::controls::Controlled;
use super::movers::Trip;
use super::performance::{Performance, Score};
use super::properties::PropertyDriver;
use super::sequence::Cue;
use super::skeleton::Skeleton;
use super::{Animation, ClipSequence, MachineClock, StateMachine, Times, machines, materials};
use crate::asset::{Handle, Model};
use crate::components::{Morph, Transform};
use crate::{PoseLayer, PosedMaterials, Scene};

/// Enough to see a few transitions before the timeline starts again.
const LEAST_MACHINE_SECONDS: f64 = 10.0;

enum Motion {
    Rest,
    Clips(Score),
    /// With the property path of each parameter.
    Machine(Box<MachinePlayer>, StateMachine, Vec<String>),
}

pub(super) struct ModelDriver {
    pub(super) model: Arc<Model>,
    pub(super) skeleton: Arc<Skeleton>,
    /// The entity of each bone, morphed mesh and node with controls, unless the instance has deleted it.
    pub(super) bones: Vec<Option<Entity>>,
    pub(super) morphs: Vec<Option<Entity>>,
    pub(super) controlled: Vec<Option<Controlled>>,
    pub(super) rest: Pose,
    pose: Pose,
    /// For mixing.
    spare: Pose,
    shown_materials: Vec<f64>,
    motion: Motion,
    /// The way along a path that its root goes.
    trip: Option<Trip>,
    is_on_trial: bool,
    /// How far the figure of the last pose is from where its clips alone would put it, in the frame of the root.
    pub(super) drift: DVec3,
    /// The clips of the last pose that move the whole figure: each one's index, time and share.
    pub(super) playing: SmallVec<[(usize, f64, f64); 4]>,
    pub(super) problems: Vec<String>,
}

impl ModelDriver {
    /// `audition` stands in for the entity's own Animation, ClipSequence and StateMachine.
    pub(super) fn new(
        scene: &Scene,
        root: Entity,
        skeleton: Arc<Skeleton>,
        audition: Option<&Animation>,
    ) -> Option<Self> {
        let (instance, world) = (scene.model_instance(root)?, scene.world());
        let model = skeleton.with_borrowed.as_ref().unwrap_or(&instance.model).clone();
        let bones: Vec<_> = skeleton.bones.iter().map(|&node| instance.node(node)).collect();
        let morphs: Vec<_> = skeleton.morphs.keys().map(|&node| instance.node(node)).collect();

        let mut rest = Pose::default();
        let authored = |bone: &Option<Entity>| bone.and_then(|bone| world.cloned::<Transform>(bone));
        rest.bones.extend(bones.iter().map(|bone| BonePose::from(authored(bone).unwrap_or_default())));
        for (entity, range) in morphs.iter().zip(skeleton.morphs.values()) {
            let morph = entity.and_then(|entity| world.get::<Morph>(entity));
            rest.morphs
                .extend(morph.iter().flat_map(|morph| &morph.weights).map(|weight| f64::from(*weight)));
            rest.morphs.resize(range.end, 0.0);
        }
        rest.materials.resize(skeleton.numbers, 0.0);
        for (&material, properties) in &skeleton.materials {
            for (pointer, range) in properties {
                let numbers = model.materials[material as usize].keyable_numbers(pointer);
                rest.materials[range.clone()].copy_from_slice(&numbers);
            }
        }
        let controlled = skeleton.controls.iter().map(|(&node, controls)| {
            let part = Controlled::new(world, instance.node(node)?, &model.nodes[node as usize], controls);
            part.read(controls, &mut rest.materials);
            Some(part)
        });
        let controlled = controlled.collect();

        let mut problems = skeleton.problems.clone();
        let motion = if let Some(machine) = world.get::<StateMachine>(root).filter(|_| audition.is_none()) {
            let built = machines::Builder {
                machine: &machine,
                model: &model,
                skeleton: &skeleton,
                problems: &mut problems,
            };
            let player = Box::new(MachinePlayer::new(built.build(), rest.clone()));
            let paths = (0..machine.parameters.len()).map(StateMachine::parameter_property).collect();
            Motion::Machine(player, StateMachine::clone(&machine), paths)
        } else if let Some(sequence) =
            world.get::<ClipSequence>(root).filter(|sequence| audition.is_none() && !sequence.bars.is_empty())
        {
            let cues = Cue::all(sequence.bars.iter().filter_map(|bar| {
                let clip = skeleton.clip(&bar.clip).map_err(|problem| problems.push(problem)).ok()?;
                Some((bar.clone(), skeleton.index_of(&clip)?, clip.duration()))
            }));
            if cues.is_empty() { Motion::Rest } else { Motion::Clips(Score::Sequence(cues)) }
        } else {
            let animation = audition
                .cloned()
                .or_else(|| world.get::<Animation>(root).map(|found| Animation::clone(&found)));
            let animation = animation.unwrap_or_default();
            match skeleton.clip(&animation.clip).map_err(|problem| problems.push(problem)) {
                Ok(clip) if animation.enabled => {
                    Motion::Clips(Score::Clip(skeleton.index_of(&clip)?, animation))
                }
                _ => Motion::Rest,
            }
        };
        let (pose, shown_materials) = (rest.clone(), rest.materials.clone());
        let playing = SmallVec::new();
        Some(Self {
            model,
            skeleton,
            bones,
            morphs,
            controlled,
            spare: rest.clone(),
            rest,
            pose,
            trip: None,
            is_on_trial: audition.is_some(),
            drift: DVec3::ZERO,
            shown_materials,
            motion,
            playing,
            problems,
        })
    }

    /// The entities whose authored values are its rest pose.
    pub(super) fn parts(&self) -> impl Iterator<Item = Entity> {
        self.entities().flatten()
    }

    fn entities(&self) -> impl Iterator<Item = Option<Entity>> {
        let controlled = self.controlled.iter().map(|part| Some(part.as_ref()?.entity));
        self.bones.iter().chain(&self.morphs).copied().chain(controlled)
    }

    /// Whether it still describes the instance after entities have come and gone.
    pub(super) fn fits(&self, scene: &Scene, root: Entity, skeleton: &Arc<Skeleton>) -> bool {
        let nodes = self
            .skeleton
            .bones
            .iter()
            .chain(self.skeleton.morphs.keys())
            .chain(self.skeleton.controls.keys());
        Arc::ptr_eq(&self.skeleton, skeleton)
            && scene
                .model_instance(root)
                .is_some_and(|instance| nodes.map(|&node| instance.node(node)).eq(self.entities()))
    }

    /// Takes new values of the parameters without starting over. Fails if anything else differs.
    pub(super) fn take_parameters(&mut self, changed: &StateMachine) -> bool {
        let Motion::Machine(_, machine, _) = &mut self.motion else { return false };
        let same_names =
            machine.parameters.iter().map(|old| &old.name).eq(changed.parameters.iter().map(|new| &new.name));
        let fits = same_names && machine.layers == changed.layers && machine.clock == changed.clock;
        if fits {
            machine
                .parameters
                .iter_mut()
                .zip(&changed.parameters)
                .for_each(|(old, new)| old.value = new.value);
        }
        fits
    }

    /// Makes a state machine replay from the start, since what drives it has changed.
    pub(super) fn rewind(&mut self) {
        if let Motion::Machine(player, ..) = &mut self.motion {
            player.rewind();
        }
    }

    pub(super) fn status(&self) -> &[LayerStatus] {
        if let Motion::Machine(player, ..) = &self.motion { player.status() } else { &[] }
    }

    /// The index of the one clip that it plays as its file has it, and how.
    pub(super) fn clip(&self) -> Option<(usize, &Animation)> {
        let Motion::Clips(Score::Clip(clip, animation)) = &self.motion else { return None };
        let walks =
            || self.gait_speed(*clip) > 0.0 || self.performance(None).and_then(|it| it.pace(*clip)).is_some();
        (self.trip.is_none() || !walks()).then_some((*clip, animation))
    }

    /// Whether it plays anything else: a state machine, a row of clips, or a walk along a path.
    pub(super) fn is_mixed(&self) -> bool {
        !matches!(self.motion, Motion::Rest) && self.clip().is_none()
    }

    /// Returns whether that is news.
    pub(super) fn set_trip(&mut self, trip: Option<Trip>) -> bool {
        let trip = trip.filter(|_| !self.is_on_trial);
        std::mem::replace(&mut self.trip, trip) != trip
    }

    /// How fast a clip walks, in the model's own metres.
    pub(super) fn gait_speed(&self, clip: usize) -> f64 {
        self.skeleton.gait(&self.model, clip).velocity.length()
    }

    fn performance<'a>(&'a self, keyed: Option<&'a PropertyDriver>) -> Option<Performance<'a>> {
        let Motion::Clips(score) = &self.motion else { return None };
        Some(Performance {
            score,
            model: &self.model,
            skeleton: &self.skeleton,
            trip: self.trip.as_ref(),
            keyed,
        })
    }

    /// The way that it walks, in the frame of its root.
    pub(super) fn front(&self) -> Option<DVec3> {
        self.performance(None)?.front()
    }

    /// How far its clips have carried it by `time`, in the frame of its root.
    pub(super) fn travel_at(&self, time: f64, keyed: Option<&PropertyDriver>) -> DVec3 {
        self.performance(keyed).map_or(DVec3::ZERO, |performance| performance.travel(time)[0])
    }

    /// A bone's Transform at any time, or under a state machine as it was last posed.
    pub(super) fn bone_at(
        &self,
        bone: Entity,
        time: f64,
        keyed: Option<&PropertyDriver>,
    ) -> Option<Transform> {
        let index = self.bones.iter().position(|&own| own == Some(bone))?;
        let played =
            self.performance(keyed).map(|performance| performance.bone(time, index, self.rest.bones[index]));
        let BonePose { translation, rotation, scale } = played.unwrap_or(self.pose.bones[index]);
        Some(Transform { translation, rotation, scale })
    }

    pub(super) fn clips(&self) -> &[Arc<Clip>] {
        &self.skeleton.clips
    }

    /// Where on the timeline it plays. A state machine has no end, and is given time for its longest clip.
    pub(super) fn span(&self) -> Option<(&str, f64, f64)> {
        match &self.motion {
            &Motion::Clips(Score::Clip(index, Animation { start, speed, wrap, .. })) => {
                let clip = &self.clips()[index];
                let walk =
                    self.trip.filter(|_| self.performance(None).and_then(|it| it.pace(index)).is_some());
                match walk.and_then(|trip| Some((trip.follow.start, trip.end(None)?))) {
                    Some((start, end)) => Some((clip.name(), start, end)),
                    None => (speed > 0.0)
                        .then(|| (clip.name(), start, start + wrap.cycle(clip.duration()) / speed)),
                }
            }
            Motion::Clips(Score::Sequence(cues)) => {
                Some(("Clips", cues[0].bar.start, cues.iter().map(|cue| cue.end).fold(0.0, f64::max)))
            }
            Motion::Machine(..) => Some((
                "State machine",
                0.0,
                self.clips().iter().map(|clip| clip.duration()).fold(LEAST_MACHINE_SECONDS, f64::max),
            )),
            Motion::Rest => None,
        }
    }

    /// Works out the pose, without showing it.
    pub(super) fn play(&mut self, times: Times, keyed: Option<&PropertyDriver>) {
        self.playing.clear();
        match &mut self.motion {
            Motion::Rest => {}
            Motion::Clips(score) => {
                let (model, skeleton, trip) = (&*self.model, &*self.skeleton, self.trip.as_ref());
                let performance = Performance { score, model, skeleton, trip, keyed };
                performance.pose(times.timeline, &self.rest, &mut self.pose, &mut self.spare);
                let mut is_shifted = false;
                performance.parts(times.timeline, |part| {
                    self.playing.iter_mut().for_each(|(.., share)| *share *= 1.0 - part.weight);
                    self.playing.push((part.clip, part.time, part.weight));
                    is_shifted |= part.is_on_the_spot;
                });
                let [shown, plain] =
                    if is_shifted { performance.travel(times.timeline) } else { <_>::default() };
                self.drift = shown - plain;
            }
            Motion::Machine(player, machine, paths) => {
                let parameters = |index: usize, time: f64| {
                    let Some(parameter) = machine.parameters.get(index) else { return f64::NAN };
                    let channel = keyed.and_then(|keyed| keyed.channel(&paths[index]));
                    channel.and_then(|channel| channel.sample(time)).map_or(parameter.value, |value| value.x)
                };
                let time = if machine.clock == MachineClock::Own { times.own } else { times.timeline };
                self.pose.copy_from(player.sample(time, &parameters));
                player.visit_base_clips(time, &parameters, |clip: &Clip, time, share| {
                    self.playing.extend(self.skeleton.index_of(clip).map(|clip| (clip, time, share)));
                });
            }
        }
    }

    pub(super) fn pose(
        &mut self,
        root: Entity,
        times: Times,
        keyed: Option<&PropertyDriver>,
        layer: &mut PoseLayer,
    ) {
        if matches!(self.motion, Motion::Rest) {
            return;
        }
        self.play(times, keyed);
        for (bone, &BonePose { translation, rotation, scale }) in self.bones.iter().zip(&self.pose.bones) {
            if let Some(bone) = *bone {
                layer.set(bone, Transform { translation, rotation, scale });
            }
        }
        self.pose_morphs(layer);
        self.pose_materials(root, layer);
        for (part, controls) in self.controlled.iter().zip(self.skeleton.controls.values()) {
            part.iter().for_each(|part| part.pose(controls, &self.pose.materials, layer));
        }
    }

    fn pose_morphs(&self, layer: &mut PoseLayer) {
        for (entity, range) in self.morphs.iter().zip(self.skeleton.morphs.values()) {
            let Some(entity) = *entity else { continue };
            let weights = || self.pose.morphs[range.clone()].iter().map(|weight| *weight as f32);
            if layer.get::<Morph>(entity).is_some_and(|shown| weights().eq(shown.weights.iter().copied())) {
                continue;
            }
            let posed = layer.edit(entity, TypeId::of::<Morph>(), || Box::new(Morph::default()));
            if let Some(morph) = posed.downcast_mut::<Morph>() {
                morph.weights.clear();
                morph.weights.extend(weights());
            }
        }
    }

    fn pose_materials(&mut self, root: Entity, layer: &mut PoseLayer) {
        let (numbers, shown) = (&self.pose.materials, &self.shown_materials);
        let mut keyed = self.skeleton.materials.values().flatten();
        if keyed.all(|(_, range)| numbers[range.clone()] == shown[range.clone()]) {
            return;
        }
        self.shown_materials.clone_from(numbers);
        let pair = |(&material, properties): (&u32, &Vec<(String, Range<usize>)>)| {
            let rest = &self.model.materials[material as usize];
            let values =
                properties.iter().map(|(pointer, range)| (pointer.as_str(), &numbers[range.clone()]));
            (rest.clone(), Handle::new(materials::posed(rest, values)))
        };
        let mut pairs: Vec<_> = self.skeleton.materials.iter().map(pair).collect();
        pairs.sort_by_key(|(own, _)| own.key());
        layer.set(root, PosedMaterials(pairs));
    }

    /// Shows every part that a clip can show.
    pub(super) fn reveal(&self, layer: &mut PoseLayer) {
        self.controlled.iter().flatten().for_each(|part| part.reveal(layer));
    }

    pub(super) fn release(&mut self, root: Entity, layer: &mut PoseLayer) {
        self.bones.iter().flatten().for_each(|&bone| layer.remove(bone, TypeId::of::<Transform>()));
        self.morphs.iter().flatten().for_each(|&mesh| layer.remove(mesh, TypeId::of::<Morph>()));
        self.controlled.iter().flatten().for_each(|part| part.release(layer));
        layer.remove(root, TypeId::of::<PosedMaterials>());
        self.shown_materials.clone_from(&self.rest.materials);
    }
}
