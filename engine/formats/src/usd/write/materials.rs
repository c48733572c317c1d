//! Materials as `UsdPreviewSurface` networks.

use glam::{Vec2, Vec3, Vec4};
use longshot_scene::asset::{
    AlphaMode, Handle, HandleKey, Image, Material, Model, Texture, TextureSlot, UvTransform, Wrap,
};
use rustc_hash::FxHashMap;

use super::keys::{Keyed, Keys};
use super::tree::{Names, Prim, TOP, floats, word};
use crate::Destination;
use crate::usd::value::{Token, Value};

pub(super) const SCOPE: &str = "Materials";
const BASE_COLOR: &str = "pbrMetallicRoughness/baseColorFactor";
const EMISSION: &str = "emissiveFactor";
const STRENGTH: &str = "extensions/KHR_materials_emissive_strength/emissiveStrength";
const ROUGHNESS: &str = "pbrMetallicRoughness/roughnessFactor";
const METAL: &str = "pbrMetallicRoughness/metallicFactor";
/// The properties whose keys are written.
pub(super) const KEYED: [&str; 5] = [BASE_COLOR, EMISSION, STRENGTH, ROUGHNESS, METAL];

/// Whether its specular colour is its reflectance.
fn is_specular(material: &Material) -> bool {
    material.ior >= Material::UNBOUNDED_IOR
}

/// The pictures that are written of a material.
pub(super) fn images(material: &Material) -> impl Iterator<Item = &Handle<Image>> {
    use TextureSlot::*;
    let is_written = move |slot: TextureSlot| match slot {
        BaseColor | MetallicRoughness | Normal | Occlusion | Emissive | Clearcoat | ClearcoatRoughness => {
            true
        }
        _ => slot == SpecularColor && is_specular(material),
    };
    material.textures.iter().filter(move |(slot, _)| is_written(**slot)).map(|(_, texture)| &texture.image)
}

/// The name of a UV set's primvar.
pub(super) fn uv_name(set: usize) -> String {
    if set == 0 { "st".into() } else { format!("st{set}") }
}

pub(super) struct Materials<'a> {
    keys: &'a Keys<'a>,
    to: &'a Destination<'a>,
    /// The asset path of each picture.
    files: FxHashMap<HandleKey, Token>,
    /// The numbers by which channels know materials.
    numbers: FxHashMap<HandleKey, u32>,
    /// By whether its colour comes from the vertices.
    paths: FxHashMap<(HandleKey, bool), Token>,
    names: Names,
    pub(super) scope: Prim,
}

impl<'a> Materials<'a> {
    pub(super) fn new(
        model: &Model,
        keys: &'a Keys<'a>,
        files: FxHashMap<HandleKey, Token>,
        to: &'a Destination<'a>,
    ) -> Self {
        let numbers = model.materials.iter().map(Handle::key).zip(0..).collect();
        Self {
            keys,
            to,
            files,
            numbers,
            paths: FxHashMap::default(),
            names: Names::default(),
            scope: Prim::new("Scope", SCOPE),
        }
    }

    pub(super) fn path(&mut self, material: &Handle<Material>, has_colors: bool) -> Token {
        if let Some(known) = self.paths.get(&(material.key(), has_colors)) {
            return known.clone();
        }
        let name = self.names.claim(if material.name.is_empty() { "Material" } else { &material.name });
        let mut network = Network {
            path: format!("/{TOP}/{SCOPE}/{name}"),
            prim: Prim::new("Material", name.clone()),
            surface: shader("Surface", "UsdPreviewSurface"),
            number: self.numbers.get(&material.key()).copied().unwrap_or(u32::MAX),
            material,
            all: self,
        };
        network.prim.display_name =
            Some(material.name.as_str().into()).filter(|own: &Token| *own != name && !own.is_empty());
        network.fill(has_colors);
        let Network { path, mut prim, mut surface, .. } = network;
        surface.declare("token", "outputs:surface");
        prim.declare("token", "outputs:surface").targets =
            vec![format!("{path}/Surface.outputs:surface").into()];
        prim.children.insert(0, surface);
        self.scope.children.push(prim);
        self.paths.entry((material.key(), has_colors)).or_insert(path.into()).clone()
    }
}

fn shader(name: &str, id: &str) -> Prim {
    let mut shader = Prim::new("Shader", name);
    shader.set_uniform("token", "info:id", word(id));
    shader
}

/// One material being written.
struct Network<'a> {
    all: &'a Materials<'a>,
    material: &'a Material,
    number: u32,
    path: String,
    prim: Prim,
    surface: Prim,
}

/// An input's factor at a time, and the properties that key it.
type Factor<'a> = (&'a dyn Fn(Option<f64>) -> Vec4, &'a [&'static str]);

impl Network<'_> {
    fn warn(&self, warning: &str) {
        self.all.to.warn(format!(
            "material {}: {warning}",
            self.prim.display_name.as_ref().unwrap_or(&self.prim.name)
        ));
    }

    fn fill(&mut self, has_colors: bool) {
        use TextureSlot::*;
        let (own, keys, number) = (self.material, self.all.keys, self.number);
        let keyed = |property, time, rest: Vec4| {
            Vec4::from(
                keys.numbers((number, Keyed::Material(property)), time, rest.as_dvec4().into())
                    .map(|own| own as f32),
            )
        };
        let single = |property, time, rest: f32| Vec4::splat(keyed(property, time, Vec4::splat(rest)).x);
        let color = |time| keyed(BASE_COLOR, time, own.base_color) * Vec3::ONE.extend(1.0 - own.transmission);
        let (factor, strength) = own.emission_parts();
        let emission = |time| keyed(EMISSION, time, factor.extend(1.0)) * single(STRENGTH, time, strength);

        let name = if own.unlit { "emissiveColor" } else { "diffuseColor" };
        if has_colors && !own.textures.contains_key(&BaseColor) {
            let result = self.primvar("displayColor", "UsdPrimvarReader_float3", "float3");
            self.surface.declare("color3f", format!("inputs:{name}")).targets = vec![result];
        } else {
            if has_colors {
                self.warn("its vertex colours were exported, but USD does not multiply them by its texture");
            }
            self.input(name, BaseColor, "rgb", (&color, &[BASE_COLOR]));
        }
        if own.alpha_mode != AlphaMode::Opaque {
            self.input("opacity", BaseColor, "a", (&color, &[BASE_COLOR]));
        } else if own.transmission > 0.0 {
            self.surface.set("float", "inputs:opacity", floats(&[1.0 - own.transmission]));
        }
        if let AlphaMode::Mask { cutoff } = own.alpha_mode {
            self.surface.set("float", "inputs:opacityThreshold", floats(&[cutoff]));
        }
        if own.unlit {
            self.surface.set("color3f", "inputs:diffuseColor", floats(&[Vec3::ZERO]));
            self.surface.set("float", "inputs:ior", floats(&[1.0_f32]));
            return;
        }
        self.input("emissiveColor", Emissive, "rgb", (&emission, &[EMISSION, STRENGTH]));
        self.input(
            "roughness",
            MetallicRoughness,
            "g",
            (&|time| single(ROUGHNESS, time, own.roughness), &[ROUGHNESS]),
        );
        if is_specular(own) {
            self.surface.set("int", "inputs:useSpecularWorkflow", Value::Ints(vec![1]));
            self.input("specularColor", SpecularColor, "rgb", (&|_| own.specular_color.extend(1.0), &[]));
        } else {
            self.input(
                "metallic",
                MetallicRoughness,
                "b",
                (&|time| single(METAL, time, own.metallic), &[METAL]),
            );
            self.surface.set("float", "inputs:ior", floats(&[own.ior]));
        }
        if own.clearcoat > 0.0 {
            self.input("clearcoat", Clearcoat, "r", (&|_| Vec4::splat(own.clearcoat), &[]));
            self.input(
                "clearcoatRoughness",
                ClearcoatRoughness,
                "g",
                (&|_| Vec4::splat(own.clearcoat_roughness), &[]),
            );
        }
        if let Some(texture) = own.textures.get(&Occlusion) {
            let range = [own.occlusion_strength, 1.0 - own.occlusion_strength].map(Vec4::splat);
            let output = self.texture("occlusion", texture, false, "r", range, Vec::new());
            self.surface.declare("float", "inputs:occlusion").targets = vec![output];
        }
        if let Some(texture) = own.textures.get(&Normal) {
            let range = [Vec4::new(2.0, 2.0, 2.0, 1.0), Vec4::new(-1.0, -1.0, -1.0, 0.0)];
            let output = self.texture("normal", texture, false, "rgb", range, Vec::new());
            self.surface.declare("normal3f", "inputs:normal").targets = vec![output];
        }
        let lost = [
            (own.transmission > 0.0, "refraction"),
            (own.sheen_color != Vec3::ZERO, "sheen"),
            (own.anisotropy != 0.0, "anisotropy"),
            (own.iridescence != 0.0, "iridescence"),
            (
                !is_specular(own) && own.specular_color * own.specular != Vec3::ONE,
                "strength or tint of highlights",
            ),
            (own.textures.contains_key(&Normal) && own.normal_scale != 1.0, "strength of a normal map"),
            (own.textures.contains_key(&ClearcoatNormal), "normal map for a coat"),
        ];
        let lost: Vec<_> = lost.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)).collect();
        if !lost.is_empty() {
            self.warn(&format!("UsdPreviewSurface has no {}", lost.join(", no ")));
        }
    }

    /// Sets an input to `channels` of a factor, times those of the slot's texture if there is one.
    fn input(&mut self, name: &str, slot: TextureSlot, channels: &str, (factor, properties): Factor) {
        let keyed = || properties.iter().map(|property| (self.number, Keyed::Material(property)));
        let kind = if channels == "rgb" { "color3f" } else { "float" };
        if let Some(texture) = self.material.textures.get(&slot) {
            let samples = self.all.keys.samples(keyed(), |time| floats(&[factor(time)]));
            let output =
                self.texture(name, texture, slot.is_srgb(), channels, [factor(None), Vec4::ZERO], samples);
            self.surface.declare(kind, format!("inputs:{name}")).targets = vec![output];
            return;
        }
        let first = "rgba".find(channels).unwrap_or(0);
        let value = |time| floats(&factor(time).to_array()[first..first + channels.len()]);
        let samples = self.all.keys.samples(keyed(), value);
        self.surface.set(kind, format!("inputs:{name}"), value(None)).samples = samples;
    }

    /// The output of a node that reads a primvar.
    fn primvar(&mut self, name: &str, id: &str, kind: &'static str) -> Token {
        if self.prim.children.iter().all(|known| known.name != name) {
            let mut reader = shader(name, id);
            reader.set("string", "inputs:varname", word(name));
            reader.declare(kind, "outputs:result");
            self.prim.children.push(reader);
        }
        format!("{}/{name}.outputs:result", self.path).into()
    }

    /// The output of a new node that reads a texture. `samples` are those of its scale.
    fn texture(
        &mut self,
        name: &str,
        texture: &Texture,
        is_srgb: bool,
        channels: &str,
        [scale, bias]: [Vec4; 2],
        samples: Vec<(f64, Value)>,
    ) -> Token {
        let mut coordinates =
            self.primvar(&uv_name(texture.uv_set.into()), "UsdPrimvarReader_float2", "float2");
        if texture.transform != UvTransform::default() {
            // USD's coordinates count up from the bottom.
            let corner = texture.transform.to_affine().transform_point2(Vec2::Y);
            let mut placing = shader(&format!("{name}Placing"), "UsdTransform2d");
            placing.declare("float2", "inputs:in").targets = vec![coordinates];
            placing.set("float", "inputs:rotation", floats(&[texture.transform.rotation.to_degrees()]));
            placing.set("float2", "inputs:scale", floats(&[texture.transform.scale]));
            placing.set("float2", "inputs:translation", floats(&[corner.x, 1.0 - corner.y]));
            placing.declare("float2", "outputs:result");
            coordinates = format!("{}/{}.outputs:result", self.path, placing.name).into();
            self.prim.children.push(placing);
        }
        let mut node = shader(name, "UsdUVTexture");
        node.set("asset", "inputs:file", word(&self.all.files[&texture.image.key()]));
        node.set("token", "inputs:sourceColorSpace", word(if is_srgb { "sRGB" } else { "raw" }));
        node.declare("float2", "inputs:st").targets = vec![coordinates];
        for (name, wrap) in ["inputs:wrapS", "inputs:wrapT"].into_iter().zip(texture.sampler.wrap) {
            let wrap = match wrap {
                Wrap::Repeat => "repeat",
                Wrap::Mirror => "mirror",
                Wrap::Clamp => "clamp",
            };
            node.set("token", name, word(wrap));
        }
        node.set("float4", "inputs:scale", floats(&[scale])).samples = samples;
        node.set("float4", "inputs:bias", floats(&[bias]));
        node.declare(if channels == "rgb" { "float3" } else { "float" }, format!("outputs:{channels}"));
        self.prim.children.push(node);
        format!("{}/{name}.outputs:{channels}", self.path).into()
    }
}
