//! Puts what shader inputs get into a material's slots, whose channels are fixed.

use glam::{Vec3, Vec4};
use longshot_scene::asset::{Material, TexelKind, Texture, TextureSlot};

use super::network::{Origin, Signal};
use crate::mesh::srgb_to_linear;
use crate::picture::{Fitter, Warn, adjust_image, merge_textures, placeholder};

pub(super) struct Slots<'a> {
    pub(super) material: Material,
    pub(super) fitter: &'a Fitter,
    pub(super) warn: Warn<'a>,
}

/// A texture with its value in the channels that a slot reads, and the factor that goes with it.
fn texture(signal: &Signal, wanted: &[usize], is_color: bool) -> (Option<Texture>, Vec4) {
    let Origin::Texture(texture, is_srgb) = &signal.origin else { return (None, signal.value()) };
    let Signal { channels, scale, bias, .. } = *signal;
    let is_bytes = texture.image.kind() == TexelKind::Bytes;
    let (decodes, encodes) = (is_bytes && is_srgb.unwrap_or(is_color), is_bytes && is_color);
    let is_in_place = wanted.iter().enumerate().all(|(at, &channel)| channels[at] == channel);
    let is_factor =
        (0..wanted.len()).all(|at| bias[at] == 0.0 && scale[at] >= 0.0 && (scale[at] <= 1.0 || is_color));
    if is_in_place && is_factor && (decodes == encodes || wanted == [3]) {
        return (Some(texture.clone()), scale);
    }
    let is_single = wanted.len() == 1;
    let change = move |texel: [f32; 4]| {
        let value = |at: usize| {
            let own = texel[channels[at]];
            (if decodes && channels[at] < 3 { srgb_to_linear(own) } else { own }) * scale[at] + bias[at]
        };
        let stored = |at| if encodes { crate::mesh::linear_to_srgb(value(at)) } else { value(at) };
        if is_single { [value(0); 4] } else { [stored(0), stored(1), stored(2), texel[3]] }
    };
    let recipe = (
        "usd",
        channels,
        [scale, bias].map(|own| own.to_array().map(f32::to_bits)),
        [decodes, encodes, is_single],
    );
    let image = adjust_image(texture.image.name.clone(), &texture.image, recipe, change);
    (Some(Texture { image, ..texture.clone() }), Vec4::ONE)
}

impl Slots<'_> {
    /// Returns the slot's factor.
    pub(super) fn color(&mut self, slot: TextureSlot, signal: &Signal) -> Vec3 {
        let (texture, factor) = texture(signal, &[0, 1, 2], true);
        self.material.textures.extend(texture.map(|texture| (slot, texture)));
        factor.truncate().max(Vec3::ZERO)
    }

    /// Returns the slot's factor.
    pub(super) fn number(&mut self, slot: TextureSlot, channel: usize, signal: &Signal) -> f32 {
        let (texture, factor) = texture(signal, &[channel], false);
        self.material.textures.extend(texture.map(|texture| (slot, texture)));
        factor.x.clamp(0.0, 1.0)
    }

    pub(super) fn base(&mut self, color: &Signal, opacity: &Signal) {
        let ((mut own, tint), (mask, cover)) =
            (texture(color, &[0, 1, 2], true), texture(opacity, &[3], false));
        if matches!(color.origin, Origin::MissingTexture) {
            own = Some(Texture::new(placeholder()));
        }
        self.material.base_color = tint.truncate().extend(cover.x).clamp(Vec4::ZERO, Vec4::ONE);
        // A picture's alpha counts only if it is connected. JPEG has none.
        let has_stray_alpha =
            |own: &Texture| cover.x < 1.0 && !own.image.name.to_lowercase().ends_with("jpg");
        if mask != own && (mask.is_some() || own.as_ref().is_some_and(has_stray_alpha)) {
            let own_color = own.map(|own| Texture { image: self.fitter.color(&own.image), ..own });
            let combine = |[[r, g, b, _], [.., opacity]]: [[f32; 4]; 2]| [r, g, b, opacity];
            let name = format!("{} colour", self.material.name);
            own = merge_textures(name, [own_color.as_ref(), mask.as_ref()], "with alpha", combine, self.warn);
        }
        self.material.textures.extend(own.map(|texture| (TextureSlot::BaseColor, texture)));
    }

    pub(super) fn roughness_and_metal(&mut self, roughness: &Signal, metal: &Signal) {
        let ((rough, roughness), (metal, metallic)) =
            (texture(roughness, &[1], false), texture(metal, &[2], false));
        (self.material.roughness, self.material.metallic) =
            (roughness.x.clamp(0.0, 1.0), metallic.x.clamp(0.0, 1.0));
        let packed = if rough == metal || metal.is_none() && self.material.metallic == 0.0 {
            rough
        } else {
            let pack = |[[_, rough, ..], [_, _, metal, _]]: [[f32; 4]; 2]| [1.0, rough, metal, 1.0];
            let name = format!("{} roughness", self.material.name);
            merge_textures(name, [rough.as_ref(), metal.as_ref()], ("packed", false), pack, self.warn)
        };
        self.material.textures.extend(packed.map(|texture| (TextureSlot::MetallicRoughness, texture)));
    }

    /// Its scale and bias should take texels to −1 to 1. They are often left out, and then it is taken to be as usual.
    pub(super) fn normal(&mut self, signal: &Signal) {
        let Origin::Texture(texture, _) = &signal.origin else { return };
        let mut texture = texture.clone();
        let is_stated = signal.bias.truncate() != Vec3::ZERO;
        let scale = if is_stated { signal.scale.truncate() / 2.0 } else { Vec3::ONE };
        if scale.x * scale.y < 0.0 {
            let flip = |[r, g, b, a]: [f32; 4]| [r, 1.0 - g, b, a];
            texture.image = adjust_image(texture.image.name.clone(), &texture.image, "green flipped", flip);
        }
        self.material.normal_scale = scale.x;
        self.material.textures.insert(TextureSlot::Normal, texture);
    }
}
