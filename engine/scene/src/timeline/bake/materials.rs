//! Which of the materials that are drawn change with time.

use indexmap::{IndexMap, IndexSet};
use longshot_ecs::{Component, Entity};
use rustc_hash::FxHashMap;

use super::{BakedTarget, Baker, Job, OwnMaterial};
use crate::ModelInstance;
use crate::asset::{AlphaMode, Handle, Material};
use crate::components::{MaterialOverride, Mesh};
use crate::timeline::Keyframes;
use crate::timeline::materials::{EMISSIVE_FACTOR, EMISSIVE_STRENGTH};

/// All that a `MaterialOverride` can key.
const OVERRIDDEN: [&str; 7] = [
    "pbrMetallicRoughness/baseColorFactor",
    "pbrMetallicRoughness/metallicFactor",
    "pbrMetallicRoughness/roughnessFactor",
    EMISSIVE_FACTOR,
    EMISSIVE_STRENGTH,
    "extensions/KHR_materials_transmission/transmissionFactor",
    "extensions/KHR_materials_clearcoat/clearcoatFactor",
];

impl Baker {
    fn keys_override(&self, entity: Entity) -> bool {
        let keyframes = self.scene.world().get::<Keyframes>(entity);
        keyframes.is_some_and(|keys| {
            keys.tracks.iter().any(|track| track.property.starts_with(MaterialOverride::NAME))
        })
    }

    /// Whether the entity changes the materials at and below it with time.
    pub(super) fn restyles(&self, entity: Entity) -> bool {
        self.keys_override(entity)
            || self.animator.models.get(&entity).is_some_and(|driver| !driver.skeleton.materials.is_empty())
    }

    /// Gives what is below `top`, as far as the next entity that restyles, materials of its own.
    pub(super) fn material_job(&mut self, top: Entity) -> Job {
        let (scene, world) = (&self.scene, self.scene.world());
        let cast: Vec<_> =
            std::iter::once(top).chain(world.ancestors(top)).filter(|&above| self.restyles(above)).collect();
        let is_overridden = cast.iter().any(|&entity| self.keys_override(entity));
        let mut keyed_by_clips = FxHashMap::default();
        for driver in cast.iter().filter_map(|root| self.animator.models.get(root)) {
            let materials = driver.skeleton.materials.iter();
            keyed_by_clips.extend(
                materials.map(|(&index, keyed)| (driver.model.materials[index as usize].key(), keyed)),
            );
        }

        // Entities wear the same at all times if they do now, and the nearest override above them is the same.
        let mut worn = IndexMap::<_, (OwnMaterial, IndexSet<&str>)>::new();
        let mut pending = vec![(top, top)];
        while let Some((entity, above)) = pending.pop() {
            let holder = if world.has::<MaterialOverride>(entity) { entity } else { above };
            let children = world.children(entity).iter().rev().filter(|&&child| !self.restyles(child));
            pending.extend(children.map(|&child| (child, holder)));
            let Some(instance) = scene.instance(entity) else { continue };
            let original = |mesh: &Mesh| scene.assets().model(&mesh.model)?.meshes.get(mesh.index as usize);
            let original = world.get::<Mesh>(entity).and_then(|mesh| original(&mesh));
            for (index, primitive) in instance.mesh.primitives.iter().enumerate() {
                let original =
                    original.and_then(|mesh| mesh.primitives.get(index)).map(|original| &original.material);
                let choices = || primitive.variants.iter().map(|(_, material)| material).chain(original);
                let by_clips =
                    choices().filter_map(|material| keyed_by_clips.get(&material.key())).copied().flatten();
                let by_overrides = OVERRIDDEN.into_iter().filter(|_| is_overridden);
                let pointers: IndexSet<_> =
                    by_clips.map(|(pointer, _)| pointer.as_str()).chain(by_overrides).collect();
                if pointers.is_empty() {
                    continue;
                }
                let copy = || {
                    let source =
                        choices().find(|&choice| *choice == primitive.material).or(original).cloned();
                    let material = Handle::new(Material::clone(&primitive.material));
                    let source = ModelInstance::root_of(world, entity).zip(source);
                    (OwnMaterial { material, wearers: Vec::new(), source }, pointers)
                };
                worn.entry((holder, primitive.material.clone()))
                    .or_insert_with(copy)
                    .0
                    .wearers
                    .push((entity, index));
            }
        }

        let (mut targets, mut materials) = (Vec::new(), Vec::new());
        for (index, (own, pointers)) in (self.materials.len()..).zip(worn.into_values()) {
            targets.extend(pointers.into_iter().map(|pointer| BakedTarget::Material(index, pointer.into())));
            materials.push(own);
        }
        self.materials.extend(materials);
        Job { owner: top, cast, targets, needs_stage: true }
    }

    /// What the wearers of one of [`Baker::materials`] are drawn with now.
    pub(super) fn worn(&self, index: usize) -> Option<Handle<Material>> {
        let &(entity, primitive) = self.materials[index].wearers.first()?;
        Some(self.scene.instance(entity)?.mesh.primitives.get(primitive)?.material.clone())
    }

    /// Makes a material blend all the time if it does at some time, since that cannot be keyed.
    pub(super) fn keep_blending(&mut self, index: usize) {
        let blends = self.worn(index).is_some_and(|now| now.alpha_mode == AlphaMode::Blend);
        let own = &mut self.materials[index].material;
        if blends && own.alpha_mode != AlphaMode::Blend {
            *own = Handle::new(Material { alpha_mode: AlphaMode::Blend, ..Material::clone(own) });
        }
    }
}
