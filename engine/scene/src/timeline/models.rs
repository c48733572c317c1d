//! Poses one instance of an animated model, by a clip or by a state machine.

use std::any::TypeId;
use std::sync::Arc;

use longshot_animation::machine::{LayerStatus, MachinePlayer};
use longshot_animation::{BonePose, Clip, Pose};
use longshot_ecs::Entity;

use super::properties::PropertyDriver;
use super::skeleton::Skeleton;
use super::{Animation, MachineClock, StateMachine, Times, machines, materials};
use crate::asset::{Handle, Model};
use crate::components::{Morph, Transform};
use crate::{PoseLayer, PosedMaterials, Scene};

/// Enough to see a few transitions before the timeline starts again.
const LEAST_MACHINE_SECONDS: f64 = 10.0;

enum Motion {
    Rest,
    Clip(Arc<Clip>, Animation),
    /// With the property path of each parameter.
    Machine(Box<MachinePlayer>, StateMachine, Vec<String>),
}

pub(super) struct ModelDriver {
    model: Arc<Model>,
    skeleton: Arc<Skeleton>,
    /// The entity of each bone and each morphed mesh, unless the instance has deleted it.
    bones: Vec<Option<Entity>>,
    morphs: Vec<Option<Entity>>,
    rest: Pose,
    pose: Pose,
    shown_materials: Vec<f64>,
    motion: Motion,
    pub(super) problems: Vec<String>,
}

impl ModelDriver {
    /// `audition` stands in for the entity's own Animation and StateMachine.
    pub(super) fn new(
        scene: &Scene,
        root: Entity,
        skeleton: Arc<Skeleton>,
        audition: Option<&Animation>,
    ) -> Option<Self> {
        let (instance, world) = (scene.model_instance(root)?, scene.world());
        let model = instance.model.clone();
        let bones: Vec<_> = skeleton.bones.iter().map(|&node| instance.node(node)).collect();
        let morphs: Vec<_> = skeleton.morphs.keys().map(|&node| instance.node(node)).collect();

        let mut rest = Pose::default();
        rest.bones.extend(bones.iter().map(|bone| {
            let Transform { translation, rotation, scale } = bone
                .and_then(|bone| world.get::<Transform>(bone))
                .map_or(Transform::IDENTITY, |found| *found);
            BonePose { translation, rotation: rotation.normalize(), scale }
        }));
        for (entity, range) in morphs.iter().zip(skeleton.morphs.values()) {
            let morph = entity.and_then(|entity| world.get::<Morph>(entity));
            rest.morphs
                .extend(morph.iter().flat_map(|morph| &morph.weights).map(|weight| f64::from(*weight)));
            rest.morphs.resize(range.end, 0.0);
        }
        for (material, pointer) in skeleton.materials.keys() {
            rest.materials.extend(materials::read(&model.materials[*material as usize], pointer));
        }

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
        } else {
            let animation = audition
                .cloned()
                .or_else(|| world.get::<Animation>(root).map(|found| Animation::clone(&found)));
            let animation = animation.unwrap_or_default();
            match skeleton.clip(&animation.clip).map_err(|problem| problems.push(problem)) {
                Ok(clip) if animation.enabled => Motion::Clip(clip, animation),
                _ => Motion::Rest,
            }
        };
        let (pose, shown_materials) = (rest.clone(), rest.materials.clone());
        Some(Self { model, skeleton, bones, morphs, rest, pose, shown_materials, motion, problems })
    }

    /// The entities whose authored values are its rest pose.
    pub(super) fn parts(&self) -> impl Iterator<Item = Entity> {
        self.bones.iter().chain(&self.morphs).flatten().copied()
    }

    /// Whether it still describes the instance after entities have come and gone.
    pub(super) fn fits(&self, scene: &Scene, root: Entity, skeleton: &Arc<Skeleton>) -> bool {
        let nodes = self.skeleton.bones.iter().chain(self.skeleton.morphs.keys());
        Arc::ptr_eq(&self.skeleton, skeleton)
            && scene.model_instance(root).is_some_and(|instance| {
                nodes.map(|&node| instance.node(node)).eq(self.bones.iter().chain(&self.morphs).copied())
            })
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

    pub(super) fn clips(&self) -> &[Arc<Clip>] {
        &self.skeleton.clips
    }

    /// Where on the timeline it plays. A state machine has no end, and is given time for its longest clip.
    pub(super) fn span(&self) -> Option<(&str, f64, f64)> {
        match &self.motion {
            Motion::Clip(clip, Animation { start, speed, wrap, .. }) if *speed > 0.0 => {
                Some((clip.name(), *start, start + wrap.cycle(clip.duration()) / speed))
            }
            Motion::Machine(..) => Some((
                "State machine",
                0.0,
                self.clips().iter().map(|clip| clip.duration()).fold(LEAST_MACHINE_SECONDS, f64::max),
            )),
            _ => None,
        }
    }

    pub(super) fn pose(
        &mut self,
        root: Entity,
        times: Times,
        keyed: Option<&PropertyDriver>,
        layer: &mut PoseLayer,
    ) {
        match &mut self.motion {
            Motion::Rest => return,
            Motion::Clip(clip, animation) => {
                let time = ((times.timeline - animation.start) * animation.speed).max(0.0);
                self.pose.copy_from(&self.rest);
                clip.sample(
                    longshot_animation::Wrap::from(animation.wrap).apply(time, clip.duration()),
                    &mut self.pose,
                );
            }
            Motion::Machine(player, machine, paths) => {
                let parameters = |index: usize, time: f64| {
                    let Some(parameter) = machine.parameters.get(index) else { return f64::NAN };
                    let channel = keyed.and_then(|keyed| keyed.channel(&paths[index]));
                    channel.and_then(|channel| channel.sample(time)).map_or(parameter.value, |value| value.x)
                };
                let time = if machine.clock == MachineClock::Own { times.own } else { times.timeline };
                self.pose.copy_from(player.sample(time, &parameters));
            }
        }
        for (bone, &BonePose { translation, rotation, scale }) in self.bones.iter().zip(&self.pose.bones) {
            if let Some(bone) = *bone {
                layer.set(bone, Transform { translation, rotation, scale });
            }
        }
        self.pose_morphs(layer);
        self.pose_materials(root, layer);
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
        if self.pose.materials == self.shown_materials {
            return;
        }
        self.shown_materials.clone_from(&self.pose.materials);
        let pairs = self.model.materials.iter().enumerate().filter_map(|(index, rest)| {
            let mut values = (self.skeleton.materials.iter())
                .filter(|((material, _), _)| *material as usize == index)
                .map(|((_, pointer), range)| (pointer.as_str(), &self.pose.materials[range.clone()]))
                .peekable();
            values.peek()?;
            Some((rest.clone(), Handle::new(materials::posed(rest, values))))
        });
        layer.set(root, PosedMaterials(pairs.collect()));
    }

    pub(super) fn release(&self, root: Entity, layer: &mut PoseLayer) {
        self.bones.iter().flatten().for_each(|&bone| layer.remove(bone, TypeId::of::<Transform>()));
        self.morphs.iter().flatten().for_each(|&mesh| layer.remove(mesh, TypeId::of::<Morph>()));
        layer.remove(root, TypeId::of::<PosedMaterials>());
    }
}
