//! The keys of authored materials, as those of what their wearers are drawn with.

use indexmap::{IndexMap, IndexSet};
use longshot_ecs::{Component, Entity};

use super::{BakedTarget, Baker, Job, OwnMaterial};
use crate::asset::{Handle, Material};
use crate::components::MaterialOverride;
use crate::materials::{Surface, wearers};
use crate::timeline::Keyframes;
use crate::timeline::materials::{EMISSIVE_FACTOR, EMISSIVE_STRENGTH};

const FACTORS: [&str; 25] = [
    "pbrMetallicRoughness/baseColorFactor",
    "pbrMetallicRoughness/metallicFactor",
    "pbrMetallicRoughness/roughnessFactor",
    EMISSIVE_FACTOR,
    EMISSIVE_STRENGTH,
    "alphaCutoff",
    "normalTexture/scale",
    "occlusionTexture/strength",
    "extensions/KHR_materials_ior/ior",
    "extensions/KHR_materials_transmission/transmissionFactor",
    "extensions/KHR_materials_volume/thicknessFactor",
    "extensions/KHR_materials_volume/attenuationColor",
    "extensions/KHR_materials_dispersion/dispersion",
    "extensions/KHR_materials_specular/specularFactor",
    "extensions/KHR_materials_specular/specularColorFactor",
    "extensions/KHR_materials_clearcoat/clearcoatFactor",
    "extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor",
    "extensions/KHR_materials_sheen/sheenColorFactor",
    "extensions/KHR_materials_sheen/sheenRoughnessFactor",
    "extensions/KHR_materials_anisotropy/anisotropyStrength",
    "extensions/KHR_materials_anisotropy/anisotropyRotation",
    "extensions/KHR_materials_iridescence/iridescenceFactor",
    "extensions/KHR_materials_iridescence/iridescenceIor",
    "extensions/KHR_materials_iridescence/iridescenceThicknessMinimum",
    "extensions/KHR_materials_iridescence/iridescenceThicknessMaximum",
];
const TEXTURES: [&str; 5] = [
    "pbrMetallicRoughness/baseColorTexture",
    "pbrMetallicRoughness/metallicRoughnessTexture",
    "normalTexture",
    "occlusionTexture",
    "emissiveTexture",
];

/// glTF's pointers to all of a material that a [`Surface`]'s keys can change.
fn pointers(material: &Material) -> impl Iterator<Item = String> {
    let placed = |texture| {
        ["offset", "rotation", "scale"]
            .map(|field| format!("{texture}/extensions/KHR_texture_transform/{field}"))
    };
    let all = FACTORS.into_iter().map(String::from).chain(TEXTURES.into_iter().flat_map(placed));
    all.filter(|pointer| !material.keyable_numbers(pointer).is_empty())
}

impl Baker {
    /// One for each material that has keys.
    pub(super) fn surface_jobs(&mut self) -> Vec<Job> {
        let world = self.scene.world();
        let is_keyed = |&entity: &Entity| {
            let keys = world.get::<Keyframes>(entity);
            keys.is_some_and(|keys| keys.tracks.iter().any(|track| track.property.starts_with(Surface::NAME)))
        };
        let mut keyed: Vec<_> = world.entities_with(Surface::ID).filter(is_keyed).collect();
        keyed.sort_by_key(|&entity| world.id(entity));
        keyed.into_iter().map(|surface| self.surface_job(surface)).collect()
    }

    fn surface_job(&mut self, surface: Entity) -> Job {
        let (scene, world) = (&self.scene, self.scene.world());
        let below: IndexSet<_> =
            wearers(world, surface).into_iter().flat_map(|top| world.subtree(top)).collect();
        let (mut cast, mut worn) = (IndexSet::from([surface]), IndexMap::new());
        for (entity, instance) in
            below.into_iter().filter_map(|entity| Some((entity, scene.instance(entity)?)))
        {
            let line = || std::iter::once(entity).chain(world.ancestors(entity));
            let holder = line().find(|&above| world.has::<MaterialOverride>(above) && self.restyles(above));
            let primitives = instance.mesh.primitives.iter().enumerate();
            for (index, primitive) in primitives.filter(|(_, own)| own.material.name == world.name(surface)) {
                cast.extend(line().filter(|&above| self.restyles(above)));
                let material = || Handle::new(Material::clone(&primitive.material));
                let copy = || OwnMaterial { material: material(), wearers: Vec::new(), source: None };
                worn.entry((holder, primitive.material.clone()))
                    .or_insert_with(copy)
                    .wearers
                    .push((entity, index));
            }
        }
        let mut targets = Vec::new();
        for own in worn.into_values() {
            let index = self.materials.len();
            targets.extend(pointers(&own.material).map(|pointer| BakedTarget::Material(index, pointer)));
            self.materials.push(own);
        }
        Job { owner: surface, cast: Vec::from_iter(cast), targets, needs_stage: true }
    }
}
