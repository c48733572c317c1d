//! Morph weights and joint matrices, for the meshes that have them.

use std::sync::Arc;

use glam::{Affine3A, DAffine3};
use longshot_ecs::Entity;
use rustc_hash::FxHashMap;

use super::Stage;
use super::outbox::Unsent;
use crate::asset::{self, Handle};
use crate::components::{Mesh, Morph, Skin};
use crate::frame::Deformation;
use crate::scene::Source;
use crate::{ModelInstance, relative_to};

/// The morphed and skinned meshes, by the copy of a model that they are in, so that one's joints cost no other anything.
#[derive(Clone, Default)]
pub(super) struct Deformers {
    /// A mesh that is in no model is a family of its own.
    families: FxHashMap<Entity, Family>,
    /// The families to which something is due.
    waiting: Vec<Entity>,
}

#[derive(Clone, Default)]
struct Family {
    members: FxHashMap<Entity, Deformer>,
    due: Option<Due>,
}

/// What has to be done for a family. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    /// A mesh's own components changed.
    Review,
    /// A joint moved.
    Pose,
    /// A joint came or went.
    Bind,
}

impl Deformers {
    pub(super) fn is_empty(&self) -> bool {
        self.families.is_empty()
    }

    pub(super) fn note(&mut self, model: Option<Entity>, due: Due) {
        let Some(family) = model.and_then(|model| self.families.get_mut(&model)) else { return };
        self.waiting.extend(model.filter(|_| family.due.is_none()));
        family.due = family.due.max(Some(due));
    }

    pub(super) fn remove(&mut self, entity: Entity, model: Option<Entity>) {
        let key = model.unwrap_or(entity);
        if let Some(family) = self.families.get_mut(&key) {
            family.members.remove(&entity);
            if family.members.is_empty() {
                self.families.remove(&key);
            }
        }
    }
}

#[derive(Clone, Default)]
struct Deformer {
    /// Whether its own components changed.
    stale: bool,
    /// The copy of a model, and the skin of it, that `joints` were found for.
    skin: Option<(Entity, Arc<asset::Model>, usize)>,
    /// Each joint's entity, if it still has one, and its inverse bind matrix.
    joints: Vec<(Option<Entity>, DAffine3)>,
    /// Earlier poses. One that the renderer has let go of is written again, so playback allocates nothing.
    spares: Vec<Arc<Deformation>>,
}

impl Stage {
    /// Returns whether the entity, which now draws `mesh` and is in `model`, is morphed or skinned.
    pub(super) fn review_deformer(
        &mut self,
        source: &Source,
        entity: Entity,
        model: Option<Entity>,
        mesh: Option<&Handle<asset::Mesh>>,
    ) -> bool {
        let morphs =
            |mesh: &asset::Mesh| mesh.primitives.iter().any(|p| !p.geometry.morph_targets.is_empty());
        let deforms = mesh.is_some_and(|mesh| morphs(mesh) || source.world.has::<Skin>(entity));
        let was_in = self.placed(entity).and_then(|placed| placed.extra().model);
        if !deforms || was_in != model {
            self.deformers.remove(entity, was_in);
        }
        if deforms {
            let key = model.unwrap_or(entity);
            self.deformers.families.entry(key).or_default().members.entry(entity).or_default().stale = true;
            self.deformers.note(Some(key), Due::Review);
        }
        deforms
    }

    pub(super) fn deform(&mut self, source: &Source) {
        let mut deformers = std::mem::take(&mut self.deformers);
        for key in deformers.waiting.drain(..) {
            let Some(family) = deformers.families.get_mut(&key) else { continue };
            let (due, mut instance) = (family.due.take(), None);
            for (&entity, deformer) in &mut family.members {
                if due == Some(Due::Bind) || (deformer.stale && !deformer.is_bound(source, entity)) {
                    deformer.bind(source, entity, &mut instance);
                }
                if std::mem::take(&mut deformer.stale)
                    || (due >= Some(Due::Pose) && !deformer.joints.is_empty())
                {
                    self.pose_mesh(source, entity, deformer);
                }
            }
        }
        self.deformers = deformers;
    }

    fn pose_mesh(&mut self, source: &Source, entity: Entity, deformer: &mut Deformer) -> Option<()> {
        self.posed += 1;
        let placed = self.placed(entity)?;
        let mesh = placed.mesh.as_ref()?;
        let free = deformer.spares.iter().position(|spare| Arc::strong_count(spare) == 1);
        let mut shared = free.map(|index| deformer.spares.swap_remove(index)).unwrap_or_default();
        let pose = Arc::make_mut(&mut shared);

        let targets = mesh.primitives.iter().map(|primitive| primitive.geometry.morph_targets.len()).max()?;
        let morph = source.get::<Morph>(entity);
        pose.morph_weights.clone_from(morph.as_ref().map_or(&mesh.morph_weights, |morph| &morph.weights));
        pose.morph_weights.resize(targets, 0.0);
        pose.joints.clear();
        pose.joints.extend(deformer.joints.iter().map(|(joint, inverse_bind)| {
            let local =
                joint.and_then(|joint| relative_to(&placed.transform, &self.placed(joint)?.transform));
            local.map_or(Affine3A::IDENTITY, |local| (local * *inverse_bind).as_affine3a())
        }));
        pose.bounds = mesh.posed_bounds(pose);

        if placed.deformation() == Some(pose) {
            deformer.spares.push(shared);
        } else {
            let extra = self.table.entry(entity.id()).extra.get_or_insert_default();
            deformer.spares.extend(Arc::make_mut(extra).deformation.replace(shared));
            self.instance_changed(entity, Unsent::Instance);
        }
        Some(())
    }
}

/// The copy of a model that holds the entity's joints, the model, and the number of its skin.
fn skin_of(source: &Source, entity: Entity) -> Option<(Entity, &Arc<asset::Model>, usize)> {
    let index = source.get::<Skin>(entity)?.index as usize;
    let model = source.assets.model(&source.get::<Mesh>(entity)?.model)?;
    Some((ModelInstance::root_of(&source.world, entity)?, model, index))
}

impl Deformer {
    /// Whether it still has the same skin, as it does when only morph weights change.
    fn is_bound(&self, source: &Source, entity: Entity) -> bool {
        let bound = self.skin.as_ref().map(|(root, model, index)| (*root, Arc::as_ptr(model), *index));
        bound == skin_of(source, entity).map(|(root, model, index)| (root, Arc::as_ptr(model), index))
    }

    /// Finds the joints. `instance` spares the meshes of one model from each searching it.
    fn bind(
        &mut self,
        source: &Source,
        entity: Entity,
        instance: &mut Option<Option<ModelInstance>>,
    ) -> Option<()> {
        self.joints.clear();
        self.skin = skin_of(source, entity).map(|(root, model, index)| (root, model.clone(), index));
        let (root, model, index) = self.skin.as_ref()?;
        let (root, skin) = (*root, model.skins.get(*index)?);
        let instance = instance.get_or_insert_with(|| ModelInstance::at(source, root)).as_ref()?;
        let inverse_binds = skin.inverse_binds.iter().copied().chain(std::iter::repeat(DAffine3::IDENTITY));
        self.joints.extend(skin.joints.iter().map(|&node| instance.node(node)).zip(inverse_binds));
        Some(())
    }
}
