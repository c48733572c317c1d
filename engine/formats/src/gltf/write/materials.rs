//! Materials, and the textures, samplers and images that they use.

use glam::Vec3;
use indexmap::IndexSet;
use longshot_scene::asset::{
    AlphaMode, Filter, Handle, Image, Material, Sampler, Texture, UvTransform, Wrap,
};
use serde_json::{Value, json};

use super::{short, short_list};
use crate::gltf::properties::{EMISSIVE_STRENGTH, TEXTURES, factors};

#[derive(Default)]
pub(super) struct Materials {
    pub(super) list: Vec<Value>,
    pub(super) images: IndexSet<Handle<Image>>,
    known: IndexSet<Handle<Material>>,
    textures: IndexSet<(usize, usize)>,
    samplers: IndexSet<Sampler>,
}

impl Materials {
    pub(super) fn index(&mut self, material: &Handle<Material>) -> usize {
        let (index, is_new) = self.known.insert_full(material.clone());
        if is_new {
            let json = self.write(Material::clone(material));
            self.list.push(json);
        }
        index
    }

    /// Makes sure that the object round an animated property exists. False if there can be no such property.
    pub(super) fn expose(&mut self, index: usize, property: &str) -> bool {
        let json = &mut self.list[index];
        let pointer = format!("/{property}");
        let is_present = |texture: &str| json.pointer(texture).is_some();
        let mut textures = TEXTURES.iter().map(|(_, texture)| texture).filter(|texture| is_present(texture));
        let can_exist = match pointer.split_once("/extensions/KHR_texture_transform/") {
            Some((owner, field)) => textures.any(|texture| *texture == owner) && !field.contains('/'),
            None => {
                let mut default = Material::default();
                let others = [EMISSIVE_STRENGTH, "/alphaCutoff"];
                let is_known = factors(&mut default)
                    .map(|factor| factor.pointer)
                    .chain(others)
                    .any(|known| known == pointer);
                is_known
                    && pointer
                        .rsplit_once('/')
                        .is_some_and(|(owner, _)| !owner.ends_with("Texture") || is_present(owner))
            }
        };
        if can_exist {
            let owner = entry(json, pointer.rsplit_once('/').unwrap_or_default().0);
            if owner.is_null() {
                *owner = json!({});
            }
        }
        can_exist
    }

    fn write(&mut self, mut material: Material) -> Value {
        let mut json = json!({ "name": material.name });
        for (slot, pointer) in TEXTURES {
            if let Some(texture) = material.textures.get(&slot) {
                *entry(&mut json, pointer) = self.texture(texture);
            }
        }
        let (factor, strength) = material.emission_parts();
        let brightest = factor.max_element().max(1.0);
        material.emissive = (factor / brightest).min(Vec3::ONE);
        if strength * brightest != 1.0 {
            *entry(&mut json, EMISSIVE_STRENGTH) = short(strength * brightest);
        }
        if let Some(extras) = &material.extras {
            json["extras"] = Value::clone(extras);
        }
        for (factor, default) in factors(&mut material).zip(factors(&mut Material::default())) {
            let owner = factor.pointer.rsplit_once('/').unwrap_or_default().0;
            if factor.values != default.values
                && (!owner.ends_with("Texture") || json.pointer(owner).is_some())
            {
                factor
                    .values
                    .iter_mut()
                    .for_each(|value| *value = value.clamp(factor.range.0, factor.range.1));
                *entry(&mut json, factor.pointer) = match &*factor.values {
                    [value] => short(*value),
                    values => short_list(values),
                };
            }
        }
        match material.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Mask { cutoff } => {
                (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), short(cutoff))
            }
            AlphaMode::Blend => json["alphaMode"] = "BLEND".into(),
        }
        if material.double_sided {
            json["doubleSided"] = true.into();
        }
        if material.unlit {
            json["extensions"]["KHR_materials_unlit"] = json!({});
        }
        json
    }

    fn texture(&mut self, texture: &Texture) -> Value {
        let parts =
            (self.images.insert_full(texture.image.clone()).0, self.samplers.insert_full(texture.sampler).0);
        let mut json = json!({ "index": self.textures.insert_full(parts).0, "texCoord": texture.uv_set });
        if texture.transform != UvTransform::default() {
            let UvTransform { offset, rotation, scale } = texture.transform;
            json["extensions"]["KHR_texture_transform"] = json!({
                "offset": short_list(offset.as_ref()),
                "rotation": short(rotation),
                "scale": short_list(scale.as_ref()),
            });
        }
        json
    }

    pub(super) fn textures(&self) -> Vec<Value> {
        self.textures.iter().map(|(image, sampler)| json!({ "source": image, "sampler": sampler })).collect()
    }

    pub(super) fn samplers(&self) -> Vec<Value> {
        let wrap = |wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Mirror => 33648,
            Wrap::Clamp => 33071,
        };
        let linear = |filter| u32::from(filter == Filter::Linear);
        let sampler = |sampler: &Sampler| {
            let mips = if sampler.without_mips { 9728 } else { 9984 + 2 * linear(sampler.between_mips) };
            json!({
                "magFilter": 9728 + linear(sampler.magnify),
                "minFilter": mips + linear(sampler.minify),
                "wrapS": wrap(sampler.wrap[0]),
                "wrapT": wrap(sampler.wrap[1]),
            })
        };
        self.samplers.iter().map(sampler).collect()
    }
}

/// The value at a JSON pointer, with the objects on the way to it made as needed.
fn entry<'a>(json: &'a mut Value, pointer: &str) -> &'a mut Value {
    pointer.split('/').skip(1).fold(json, |json, key| &mut json[key])
}
