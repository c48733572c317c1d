//! A [`Surface`]'s numbers as a [`Material`] has them, and back.

use glam::{Vec2, Vec3};
use longshot_ecs::AssetRef;

use super::{AlphaUse, Edges, Surface};
use crate::asset::{
    AlphaMode, Filter, Handle, Image, Material, Sampler, Texture, TextureSlot, UvTransform, Wrap,
};

impl Surface {
    /// Everything but its pictures.
    pub(super) fn factors(&self) -> Material {
        let cutout = AlphaMode::Mask { cutoff: self.alpha_cutoff };
        let absorbs = self.attenuation_color != Vec3::ONE;
        Material {
            base_color: self.base_color.extend(self.opacity),
            metallic: self.metallic,
            roughness: self.roughness,
            emissive: self.emission_color * self.emission,
            normal_scale: self.normal_strength,
            occlusion_strength: self.occlusion_strength,
            alpha_mode: match self.alpha {
                AlphaUse::Blend => AlphaMode::Blend,
                AlphaUse::Cutout => cutout,
                AlphaUse::Automatic if self.opacity < 1.0 => AlphaMode::Blend,
                AlphaUse::Automatic if !self.opacity_texture.is_empty() => cutout,
                AlphaUse::Automatic => AlphaMode::Opaque,
            },
            double_sided: self.double_sided,
            unlit: self.unlit,
            ior: self.ior,
            specular: self.specular,
            specular_color: self.specular_color,
            clearcoat: self.clearcoat,
            clearcoat_roughness: self.clearcoat_roughness,
            clearcoat_normal_scale: self.clearcoat_normal_strength,
            sheen_color: self.sheen_color,
            sheen_roughness: if self.sheen_color == Vec3::ZERO { 0.0 } else { self.sheen_roughness },
            transmission: self.transmission,
            thickness: self.thickness,
            attenuation_distance: if absorbs { self.attenuation_distance } else { f32::INFINITY },
            attenuation_color: self.attenuation_color,
            dispersion: self.dispersion,
            anisotropy: self.anisotropy,
            anisotropy_rotation: self.anisotropy_rotation.to_radians(),
            iridescence: self.iridescence,
            iridescence_ior: self.iridescence_ior,
            iridescence_thickness: self.iridescence_thickness.into(),
            ..Material::default()
        }
    }

    /// `image` as it is laid on a mesh: in metres, if given how many times as wide as high a tile is, or else by the
    /// mesh's coordinates.
    pub(super) fn laid(&self, slot: TextureSlot, image: Handle<Image>, in_metres: Option<f32>) -> Texture {
        let rotation = self.rotation.to_radians();
        let mut transform = UvTransform { offset: self.offset, rotation, scale: self.repeat };
        let mut uv_set = self.uv_set;
        if let Some(shape) = in_metres {
            transform.scale.y *= shape;
            // glTF scales before it turns, and an oblong picture must keep its shape when it is turned on its side.
            if rotation.sin().abs() > rotation.cos().abs() {
                transform.scale = Vec2::new(transform.scale.y, transform.scale.x);
            }
            transform.scale /= self.tile;
            // Metres count up from a face's foot, where the picture's last row belongs.
            transform.offset.y += 1.0;
            uv_set = 0;
        } else if let Some(own) = self.occlusion_uv_set.filter(|_| slot == TextureSlot::Occlusion) {
            (transform, uv_set) = (UvTransform::default(), own);
        }
        let wrap = match self.edges {
            Edges::Repeat | Edges::Shuffle => Wrap::Repeat,
            Edges::Mirror => Wrap::Mirror,
            Edges::Clamp => Wrap::Clamp,
        };
        let magnify = if self.pixelated { Filter::Nearest } else { Filter::Linear };
        let sampler = Sampler { wrap: [wrap; 2], magnify, ..Sampler::default() };
        Texture { image, sampler, uv_set: uv_set as u8, transform }
    }

    /// The field that names the picture of a slot.
    pub fn file_of(&mut self, slot: TextureSlot) -> &mut AssetRef {
        match slot {
            TextureSlot::BaseColor => &mut self.base_color_texture,
            TextureSlot::MetallicRoughness => &mut self.metallic_roughness_texture,
            TextureSlot::Normal => &mut self.normal_texture,
            TextureSlot::Occlusion => &mut self.occlusion_texture,
            TextureSlot::Emissive => &mut self.emission_texture,
            TextureSlot::Clearcoat => &mut self.clearcoat_texture,
            TextureSlot::ClearcoatRoughness => &mut self.clearcoat_roughness_texture,
            TextureSlot::ClearcoatNormal => &mut self.clearcoat_normal_texture,
            TextureSlot::SheenColor => &mut self.sheen_color_texture,
            TextureSlot::SheenRoughness => &mut self.sheen_roughness_texture,
            TextureSlot::Specular => &mut self.specular_texture,
            TextureSlot::SpecularColor => &mut self.specular_color_texture,
            TextureSlot::Transmission => &mut self.transmission_texture,
            TextureSlot::Thickness => &mut self.thickness_texture,
            TextureSlot::Anisotropy => &mut self.anisotropy_texture,
            TextureSlot::Iridescence => &mut self.iridescence_texture,
            TextureSlot::IridescenceThickness => &mut self.iridescence_thickness_texture,
        }
    }

    /// One that looks as `material` does once it is given the pictures. They are all laid as the first is.
    pub fn like(material: &Material) -> Self {
        let unit = |value: f32| value.clamp(0.0, 1.0);
        let emission = material.emissive.max_element().max(0.0);
        let absorbs = material.attenuation_distance.is_finite();
        let mut surface = Self {
            base_color: material.base_color.truncate(),
            metallic: unit(material.metallic),
            roughness: unit(material.roughness),
            normal_strength: material.normal_scale.clamp(-10.0, 10.0),
            occlusion_strength: unit(material.occlusion_strength),
            emission: emission.min(1e11),
            emission_color: if emission > 0.0 { material.emissive / emission } else { Vec3::ONE },
            double_sided: material.double_sided,
            unlit: material.unlit,
            ior: material.ior.clamp(1.0, 10.0),
            transmission: unit(material.transmission),
            thickness: material.thickness.clamp(0.0, 1e9),
            attenuation_color: if absorbs { material.attenuation_color } else { Vec3::ONE },
            attenuation_distance: if absorbs { material.attenuation_distance.clamp(2e-6, 1e9) } else { 1.0 },
            dispersion: material.dispersion.clamp(0.0, 20.0),
            specular: unit(material.specular),
            specular_color: material.specular_color,
            clearcoat: unit(material.clearcoat),
            clearcoat_roughness: unit(material.clearcoat_roughness),
            clearcoat_normal_strength: material.clearcoat_normal_scale.clamp(-10.0, 10.0),
            sheen_color: material.sheen_color,
            sheen_roughness: unit(material.sheen_roughness),
            anisotropy: unit(material.anisotropy),
            anisotropy_rotation: material.anisotropy_rotation.to_degrees(),
            iridescence: unit(material.iridescence),
            iridescence_ior: material.iridescence_ior.clamp(1.0, 10.0),
            iridescence_thickness: material.iridescence_thickness.map(|nm| nm.clamp(0.0, 1e6)).into(),
            ..Self::default()
        };
        let opacity = unit(material.base_color.w);
        match material.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Blend => (surface.alpha, surface.opacity) = (AlphaUse::Blend, opacity),
            AlphaMode::Mask { cutoff } => {
                (surface.alpha, surface.opacity, surface.alpha_cutoff) =
                    (AlphaUse::Cutout, opacity, unit(cutoff));
            }
        }
        if let Some(Texture { sampler, uv_set, transform, .. }) = material.textures.values().next() {
            let limit = Vec2::splat(1e6);
            surface.repeat = transform.scale.clamp(-limit, limit);
            surface.offset = transform.offset.clamp(-limit, limit);
            surface.rotation = transform.rotation.to_degrees();
            surface.uv_set = u32::from(*uv_set);
            surface.pixelated = sampler.magnify == Filter::Nearest;
            surface.edges = match sampler.wrap[0] {
                Wrap::Repeat => Edges::Repeat,
                Wrap::Mirror => Edges::Mirror,
                Wrap::Clamp => Edges::Clamp,
            };
            let occlusion = material.textures.get(&TextureSlot::Occlusion);
            let apart = occlusion.filter(|own| (own.uv_set, own.transform) != (*uv_set, *transform));
            surface.occlusion_uv_set = apart.map(|own| own.uv_set.into());
        }
        surface
    }
}
