//! The effects of the common profile, with the maps that exporters add to it.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use longshot_scene::asset::{Handle, Image, Material, Texture, UvTransform, Wrap};
use rustc_hash::FxHashMap;

use super::document::{self, Document, label};
use super::numbers::{self, real};
use crate::classic::{self, Map};
use crate::error::{Cause, Parsed};
use crate::mesh;
use crate::picture::adjust_image;
use crate::xml::Element;

const LUMINANCE: Vec3 = Vec3::new(0.212_671, 0.715_160, 0.072_169);

/// The UV set that each of an effect's names for coordinates stands for, unless that is the first.
type Coordinates<'a> = BTreeMap<&'a str, u8>;

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    images: FxHashMap<Element<'a>, Option<Handle<Image>>>,
    known: FxHashMap<(Element<'a>, Coordinates<'a>), Handle<Material>>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        Self { document, images: FxHashMap::default(), known: FxHashMap::default() }
    }

    /// `material` as `binding` puts it on faces whose UV sets have the numbers `sets`.
    pub(super) fn worn(
        &mut self,
        material: Element<'a>,
        binding: Option<Element<'a>>,
        sets: Vec<usize>,
    ) -> Parsed<Handle<Material>> {
        let set_of = |input: Element<'a>| {
            let stated = input.attribute("input_set").parse::<usize>().ok()?;
            let set = sets.iter().position(|&own| own == stated).filter(|&set| set > 0)?;
            Some((input.attribute("semantic"), set as u8))
        };
        let inputs = binding.into_iter().flat_map(|own| own.all("bind_vertex_input"));
        let key = (material, inputs.filter_map(set_of).collect());
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let made = self.read(material, &key.1).map_err(|cause| cause.within(label(material)))?;
        Ok(self.known.entry(key).or_insert(made).clone())
    }

    fn read(&mut self, material: Element<'a>, coordinates: &Coordinates) -> Parsed<Handle<Material>> {
        let (document, mut own) = (self.document, classic::plain(label(material)));
        let warn = |warning: &str| document.source.warn(format!("material {}: {warning}", label(material)));
        let instance = material.child("instance_effect");
        let effect = instance.and_then(|own| document.follow("effect", own.attribute("url")));
        let is_model = |own: &Element| matches!(own.name(), "phong" | "blinn" | "lambert" | "constant");
        let shading = effect.and_then(|own| own.child("profile_COMMON")?.descendants().find(is_model));
        let (Some(instance), Some(effect), Some(shading)) = (instance, effect, shading) else {
            warn("it has no effect of the common profile, and is grey");
            return Ok(Handle::new(own));
        };
        let declared = effect
            .descendants()
            .filter(|own| own.name() == "newparam")
            .map(|own| (own.attribute("sid"), own));
        let parameters =
            declared.chain(instance.all("setparam").map(|own| (own.attribute("ref"), own))).collect();
        let effect = Effect { document, effect, shading, parameters };

        let is_constant = shading.name() == "constant";
        let mut maps = BTreeMap::new();
        for (map, name) in [
            (Map::Color, "diffuse"),
            (if is_constant { Map::Color } else { Map::Emission }, "emission"),
            (Map::Specular, "specularLevel"),
            (Map::Specular, "specular"),
            (Map::Opacity, "transparent"),
            (Map::Bump, "bump"),
        ] {
            if let Some(texture) = effect.texture(name) {
                maps.insert(map, self.texture(&effect, texture, coordinates)?);
            }
        }
        let picture = |name| effect.texture(name).map(|own| effect.sampler_and_image(own).1);
        for name in ["ambient", "reflective", "shininess", "displacement"] {
            if picture(name).is_some_and(|own| Some(own) != picture("diffuse")) {
                warn(&format!("its {name} texture is not read"));
            }
        }

        let has = |map| maps.get(&map).is_some_and(Option::is_some);
        // SketchUp has the colour of its edges where others have transparency.
        let colors = if is_constant { &["emission", "diffuse", "transparent"][..] } else { &["diffuse"] };
        let color = colors.iter().find_map(|name| effect.color(name)).unwrap_or(own.base_color.truncate());
        let color = if maps.contains_key(&Map::Color) { Vec3::ONE } else { color.min(Vec3::ONE) };
        (own.base_color, own.unlit) = (color.extend(effect.opacity()), is_constant);
        if !is_constant {
            own.emissive =
                if has(Map::Emission) { Vec3::ONE } else { effect.color("emission").unwrap_or_default() };
        }
        if matches!(shading.name(), "phong" | "blinn") {
            own.roughness =
                effect.value("shininess").map_or(own.roughness, |own| classic::roughness_of_exponent(own.x));
            own.specular = effect.color("specular").map_or(1.0, classic::specular_of_color);
        }
        effect.settle_mask(&mut maps);
        Ok(classic::finish(own, &maps, document.source))
    }

    fn texture(
        &mut self,
        effect: &Effect<'a>,
        texture: Element<'a>,
        coordinates: &Coordinates,
    ) -> Parsed<Option<Texture>> {
        let (sampler, image) = effect.sampler_and_image(texture);
        let Some(image) = image else {
            self.document.source.warn(format!("there is no image {}", texture.attribute("texture")));
            return Ok(None);
        };
        if !self.images.contains_key(&image) {
            self.images.insert(image, read_image(image, self.document)?);
        }
        let Some(mut own) = self.images[&image].clone().map(Texture::new) else { return Ok(None) };
        own.uv_set = coordinates.get(texture.attribute("texcoord")).copied().unwrap_or(0);
        own.sampler.wrap = ["wrap_s", "wrap_t"].map(|name| {
            match sampler.and_then(|own| own.find(name)).map(Element::text) {
                Some("CLAMP" | "BORDER") => Wrap::Clamp,
                Some("MIRROR" | "MIRROR_ONCE") => Wrap::Mirror,
                _ => Wrap::Repeat,
            }
        });
        // Maya's placement, which other programs write too. It counts v upwards.
        let pair = |names: [&str; 2], rest| {
            Vec2::from(names.map(|name| real(texture, name).map_or(rest, |own| own as f32)))
        };
        let (scale, offset) = (pair(["repeatU", "repeatV"], 1.0), pair(["offsetU", "offsetV"], 0.0));
        own.transform =
            UvTransform { offset: Vec2::new(offset.x, 1.0 - scale.y - offset.y), rotation: 0.0, scale };
        if real(texture, "rotateUV").is_some_and(|angle| angle != 0.0) {
            self.document.source.warn(format!("texture {}: its rotation is not read", own.image.name));
        }
        Ok(Some(own))
    }
}

fn read_image(image: Element, document: &Document) -> Parsed<Option<Handle<Image>>> {
    let source = document.source;
    if let Some(data) = image.find("hex").or(image.child("data")) {
        let digits: Vec<_> =
            data.text().split_ascii_whitespace().flat_map(str::chars).map(|own| own.to_digit(16)).collect();
        let bytes: Option<_> =
            digits.as_chunks().0.iter().map(|&[high, low]| Some((high? * 16 + low?) as u8)).collect();
        return source
            .image(label(image), bytes.ok_or_else(|| Cause::invalid("its data is not hexadecimal")));
    }
    let written = image.find("ref").or(image.find("init_from")).map_or("", Element::text);
    // It should be a URL, and often is a plain path.
    let is_plain = written.contains('%') && source.locate(written).is_ok();
    source.image_file(&if is_plain { written.into() } else { document::decoded(written) })
}

struct Effect<'a> {
    document: &'a Document<'a>,
    effect: Element<'a>,
    /// Such as `<phong>`.
    shading: Element<'a>,
    parameters: FxHashMap<&'a str, Element<'a>>,
}

impl<'a> Effect<'a> {
    fn texture(&self, name: &str) -> Option<Element<'a>> {
        self.effect.descendants().filter(|own| own.name() == name).find_map(|own| own.child("texture"))
    }

    /// A texture should name a sampler, which names a surface, which names an image. Any step may be left out.
    fn sampler_and_image(&self, texture: Element<'a>) -> (Option<Element<'a>>, Option<Element<'a>>) {
        let mut name = texture.attribute("texture");
        let sampler = self.parameters.get(name).copied();
        if let Some(sampler) = sampler {
            let image = sampler.find("instance_image").map(|own| own.attribute("url"));
            name = image.or(sampler.find("source").map(Element::text)).unwrap_or(name);
        }
        name = self
            .parameters
            .get(name)
            .and_then(|surface| surface.find("init_from"))
            .map_or(name, Element::text);
        (sampler, self.document.get("image", name))
    }

    /// A number is in all four components, and a colour without an alpha is opaque.
    fn value(&self, name: &str) -> Option<Vec4> {
        let mut holder = self.shading.child(name)?;
        if let Some(parameter) = holder.child("param") {
            holder = *self.parameters.get(parameter.attribute("ref"))?;
        }
        let value = holder.children().find(|own| own.name() == "color" || own.name().starts_with("float"))?;
        let value = match numbers::reals(value).ok()?[..] {
            [all] => [all; 4],
            [r, g, b] => [r, g, b, 1.0],
            [r, g, b, a] => [r, g, b, a],
            _ => return None,
        };
        Some(Vec4::from(value.map(|own| own as f32)))
            .filter(|own| own.is_finite())
            .map(|own| own.max(Vec4::ZERO))
    }

    /// SketchUp writes colours as the screen shows them.
    fn color(&self, name: &str) -> Option<Vec3> {
        let is_srgb = self.document.tool.contains("SketchUp");
        self.value(name).map(|own| if is_srgb { mesh::linear_color(own) } else { own }.truncate())
    }

    /// Which of `<transparent>`'s values is opaque, such as `A_ONE`.
    fn mode(&self) -> &'a str {
        self.shading.child("transparent").map_or("", |own| own.attribute("opaque"))
    }

    fn opacity(&self) -> f32 {
        let (color, amount) = (
            self.value("transparent").unwrap_or(Vec4::ONE),
            self.value("transparency").map_or(1.0, |own| own.x),
        );
        let is_reversed = ["Google SketchUp 5", "Google SketchUp 6", "Google SketchUp 7.0"];
        let opacity = match self.mode() {
            _ if self.texture("transparent").is_some() => 1.0,
            _ if is_reversed.iter().any(|own| self.document.tool.starts_with(own)) => 1.0 - color.w * amount,
            "RGB_ZERO" => 1.0 - color.truncate().dot(LUMINANCE) * amount,
            "RGB_ONE" => color.truncate().dot(LUMINANCE) * amount,
            "A_ZERO" => 1.0 - color.w * amount,
            _ => color.w * amount,
        };
        // Exporters disagree on which end is which, and nobody means a surface to be invisible.
        if (1e-4..0.9999).contains(&opacity) { opacity } else { 1.0 }
    }

    /// Makes the opacity map one in which 1 is opaque.
    fn settle_mask(&self, maps: &mut BTreeMap<Map, Option<Texture>>) {
        let color = maps.get(&Map::Color).cloned().flatten();
        let is_color = |mask: &Texture| color.as_ref().is_some_and(|color| color.image == mask.image);
        match maps.get_mut(&Map::Opacity) {
            Some(Some(mask)) if !is_color(mask) && self.mode().ends_with("ZERO") => {
                let is_alpha = self.mode() == "A_ZERO";
                let invert =
                    move |[_, grey, _, alpha]: [f32; 4]| [1.0 - if is_alpha { alpha } else { grey }; 4];
                mask.image =
                    adjust_image(mask.image.name.clone(), &mask.image, ("clearness", is_alpha), invert);
            }
            // SketchUp shows a picture's alpha without being told to.
            None if self.document.tool.contains("SketchUp") => {
                let cut_out = color.filter(|own| own.image.name.to_lowercase().ends_with(".png"));
                maps.extend(cut_out.map(|own| (Map::Opacity, Some(own))));
            }
            _ => {}
        }
    }
}
