//! Materials: `UsdPreviewSurface`, and what MaterialX's surfaces have in common with it.

use std::rc::Rc;

use glam::{Vec3, Vec4};
use indexmap::IndexMap;
use longshot_scene::asset::{AlphaMode, Channel, ChannelTarget, Handle, Material, TextureSlot};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::clock::{self, Clock};
use super::network::{self, Feed, Images, Network, Origin, Signal};
use super::textures::Slots;
use crate::error::Parsed;
use crate::usd::stage::{self, Prim};
use crate::usd::value::Token;

/// An input's name and default. No name means that the surface has no such input.
type Input = (&'static str, f32);

/// What one kind of surface calls things.
struct Surface {
    ids: &'static [&'static str],
    /// Each of these is multiplied by the input after it.
    color: [Input; 2],
    emission: [Input; 2],
    opacity: Input,
    roughness: Input,
    metal: Input,
    ior: Input,
    coat: Input,
    coat_roughness: Input,
    transmission: Input,
    normal: &'static str,
}

const SURFACES: [Surface; 4] = [
    Surface {
        ids: &["UsdPreviewSurface", "ND_UsdPreviewSurface_surfaceshader"],
        color: [("diffuseColor", 0.18), ("", 1.0)],
        emission: [("emissiveColor", 0.0), ("", 1.0)],
        opacity: ("opacity", 1.0),
        roughness: ("roughness", 0.5),
        metal: ("metallic", 0.0),
        ior: ("ior", 1.5),
        coat: ("clearcoat", 0.0),
        coat_roughness: ("clearcoatRoughness", 0.01),
        transmission: ("", 0.0),
        normal: "normal",
    },
    Surface {
        ids: &["ND_standard_surface_surfaceshader", "ND_standard_surface_surfaceshader_100"],
        color: [("base_color", 0.8), ("base", 1.0)],
        emission: [("emission_color", 1.0), ("emission", 0.0)],
        opacity: ("opacity", 1.0),
        roughness: ("specular_roughness", 0.2),
        metal: ("metalness", 0.0),
        ior: ("specular_IOR", 1.5),
        coat: ("coat", 0.0),
        coat_roughness: ("coat_roughness", 0.1),
        transmission: ("transmission", 0.0),
        normal: "normal",
    },
    Surface {
        ids: &["ND_open_pbr_surface_surfaceshader"],
        color: [("base_color", 0.8), ("base_weight", 1.0)],
        emission: [("emission_color", 1.0), ("emission_luminance", 0.0)],
        opacity: ("geometry_opacity", 1.0),
        roughness: ("specular_roughness", 0.3),
        metal: ("base_metalness", 0.0),
        ior: ("specular_ior", 1.5),
        coat: ("coat_weight", 0.0),
        coat_roughness: ("coat_roughness", 0.0),
        transmission: ("transmission_weight", 0.0),
        normal: "geometry_normal",
    },
    Surface {
        ids: &["ND_gltf_pbr_surfaceshader"],
        color: [("base_color", 1.0), ("", 1.0)],
        emission: [("emissive", 0.0), ("emissive_strength", 1.0)],
        opacity: ("alpha", 1.0),
        roughness: ("roughness", 1.0),
        metal: ("metallic", 1.0),
        ior: ("ior", 1.5),
        coat: ("clearcoat", 0.0),
        coat_roughness: ("clearcoat_roughness", 0.0),
        transmission: ("transmission", 0.0),
        normal: "normal",
    },
];

/// Inputs of MaterialX's surfaces that are not shown, each with the value at which it changes nothing.
const UNSHOWN: [(&str, f64); 7] = [
    ("coat_color", 1.0),
    ("transmission_color", 1.0),
    ("subsurface", 0.0),
    ("subsurface_weight", 0.0),
    ("sheen", 0.0),
    ("fuzz_weight", 0.0),
    ("thin_film_weight", 0.0),
];

/// A material before it is on a prim, whose primvars and sides have a say too.
#[derive(Default)]
pub(super) struct Look {
    index: usize,
    pub(super) material: Material,
    /// The primvar of each UV set.
    pub(super) uv_names: Vec<Token>,
    pub(super) color_primvar: Option<Token>,
    pub(super) opacity_primvar: Option<Token>,
    channels: Vec<Channel>,
}

/// What a prim adds to a [`Look`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Wear {
    /// The bits of the base colour.
    pub(super) color: [u32; 4],
    pub(super) has_opacities: bool,
    pub(super) is_double_sided: bool,
}

type Worn = (Handle<Material>, Rc<Look>);

#[derive(Default)]
pub(super) struct Materials {
    by_prim: FxHashMap<Option<usize>, Rc<Look>>,
    /// By the origins of the prim and those below it, so that an asset that is referenced often has them once.
    by_origin: FxHashMap<Vec<stage::Origin>, Rc<Look>>,
    images: Images,
    worn: IndexMap<(usize, Wear), Worn, FxBuildHasher>,
}

impl Materials {
    pub(super) fn look(&mut self, prim: Option<Prim>, clock: &Clock) -> Parsed<Rc<Look>> {
        if let Some(known) = self.by_prim.get(&prim.map(|prim| prim.id)) {
            return Ok(known.clone());
        }
        let (mut origins, mut pending) = (Vec::new(), Vec::from_iter(prim));
        while let Some(next) = pending.pop() {
            origins.push(next.origin());
            pending.extend(next.children());
        }
        let look = match self.by_origin.get(&origins) {
            Some(known) => known.clone(),
            None => {
                let own = prim.map_or(Ok(None), |prim| {
                    self.read(prim, clock).map_err(|cause| cause.within(prim.path()))
                })?;
                Rc::new(Look { index: self.by_origin.len(), ..own.unwrap_or_else(|| displayed(prim)) })
            }
        };
        self.by_origin.insert(origins, look.clone());
        self.by_prim.insert(prim.map(|prim| prim.id), look.clone());
        Ok(look)
    }

    pub(super) fn worn(&mut self, look: &Rc<Look>, wear: Wear) -> Handle<Material> {
        let dress = || {
            let base_color = Vec4::from_array(wear.color.map(f32::from_bits));
            let mut own =
                Material { base_color, double_sided: wear.is_double_sided, ..look.material.clone() };
            if own.alpha_mode == AlphaMode::Opaque && (base_color.w < 1.0 || wear.has_opacities) {
                own.alpha_mode = AlphaMode::Blend;
            }
            (Handle::new(own), look.clone())
        };
        self.worn.entry((look.index, wear)).or_insert_with(dress).0.clone()
    }

    /// The model's materials. Their keys go into `channels`.
    pub(super) fn finish(self, channels: &mut Vec<Channel>) -> Vec<Handle<Material>> {
        for (index, (_, look)) in (0..).zip(self.worn.values()) {
            for mut channel in look.channels.iter().cloned() {
                if let ChannelTarget::Material { material, .. } = &mut channel.target {
                    *material = index;
                }
                channels.push(channel);
            }
        }
        self.worn.into_values().map(|(material, _)| material).collect()
    }

    fn read(&mut self, prim: Prim, clock: &Clock) -> Parsed<Option<Look>> {
        let Some((shader, surface)) = surface(prim, clock.start)? else { return Ok(None) };
        let mut network =
            Network { time: clock.start, images: &mut self.images, uv_names: Vec::new(), steps: 0 };
        let mut input = |(name, default): Input| {
            let own = if name.is_empty() { None } else { network.input(shader, name)? };
            let is_usable =
                |own: &Signal| name == surface.color[0].0 || !matches!(own.origin, Origin::MissingTexture);
            Parsed::Ok(own.filter(is_usable).unwrap_or(Signal::constant(Vec4::splat(default))))
        };
        let color = input(surface.color[0])?.times(input(surface.color[1])?);
        let emission = input(surface.emission[0])?.times(input(surface.emission[1])?);
        let (opacity, roughness, metal) =
            (input(surface.opacity)?, input(surface.roughness)?, input(surface.metal)?);

        let warn = |warning| prim.warn(warning);
        let material = Material { name: prim.name().into(), ..Material::default() };
        let mut slots = Slots { material, fitter: &prim.stage.files.source.fitter, warn: &warn };
        slots.base(&color, &opacity);
        slots.material.emissive = slots.color(TextureSlot::Emissive, &emission);
        slots.material.ior = input(surface.ior)?.value().x.clamp(1.0, 10.0);
        if input(("useSpecularWorkflow", 0.0))?.value().x != 0.0 {
            // A dielectric whose reflectance is given directly.
            let specular = slots.color(TextureSlot::SpecularColor, &input(("specularColor", 0.0))?);
            (slots.material.specular_color, slots.material.ior) =
                (specular.min(Vec3::ONE), Material::UNBOUNDED_IOR);
            slots.roughness_and_metal(&roughness, &Signal::constant(Vec4::ZERO));
        } else {
            slots.roughness_and_metal(&roughness, &metal);
        }
        slots.normal(&input((surface.normal, 0.0))?);
        slots.number(TextureSlot::Occlusion, 0, &input(("occlusion", 1.0))?);
        slots.material.clearcoat = slots.number(TextureSlot::Clearcoat, 0, &input(surface.coat)?);
        slots.material.clearcoat_roughness =
            slots.number(TextureSlot::ClearcoatRoughness, 1, &input(surface.coat_roughness)?);
        slots.material.transmission =
            slots.number(TextureSlot::Transmission, 0, &input(surface.transmission)?);
        if matches!(input(("displacement", 0.0))?.origin, Origin::Texture(..)) {
            prim.warn("displacement is not shown");
        }
        for (name, idle) in UNSHOWN {
            match network::feed(shader, &format!("inputs:{name}")) {
                Some(Feed::Value(own)) if own.numbers(clock.start)?.iter().all(|&own| own == idle) => {}
                Some(_) => prim.warn(format!("its {name} is not shown")),
                None => {}
            }
        }

        let (mut material, cutoff) = (slots.material, input(("opacityThreshold", 0.0))?.value().x);
        let is_keyed = matches!(opacity.origin, Origin::Constant(Some(own)) if own.varies());
        if cutoff > 0.0 {
            material.alpha_mode = AlphaMode::Mask { cutoff };
        } else if is_keyed || matches!(opacity.origin, Origin::Texture(..)) {
            material.alpha_mode = AlphaMode::Blend;
        } else if material.base_color.w == 0.0 && !is_absent(shader, clock.start)? {
            // A clear surface still reflects.
            (material.base_color, material.transmission) = (Vec4::ONE, 1.0);
        }
        let primvar = |signal: &Signal| {
            if let Origin::Primvar(name) = &signal.origin { Some(name.clone()) } else { None }
        };
        if [&emission, &roughness, &metal].into_iter().any(|signal| primvar(signal).is_some()) {
            prim.warn("only a colour or an opacity is read from a primvar");
        }
        Ok(Some(Look {
            index: 0,
            material: prim.stage.files.source.fitter.fit(material),
            uv_names: network.uv_names,
            color_primvar: primvar(&color),
            opacity_primvar: primvar(&opacity),
            channels: channels([&color, &opacity, &emission, &roughness, &metal], clock)?,
        }))
    }
}

/// For a prim with no material that can be shown.
fn displayed(material: Option<Prim>) -> Look {
    Look {
        material: crate::classic::plain(material.map_or("", Prim::name)),
        color_primvar: Some("displayColor".into()),
        opacity_primvar: Some("displayOpacity".into()),
        ..Look::default()
    }
}

/// Whether opacity says how much of the surface is there at all.
fn is_absent(shader: Prim, time: f64) -> Parsed<bool> {
    Ok(shader.word("inputs:opacityMode", time)? == "presence"
        || !shader.word("info:id", time)?.contains("Preview"))
}

/// The universal surface if it is of a known kind, or else that of any renderer that is.
fn surface(material: Prim<'_>, time: f64) -> Parsed<Option<(Prim<'_>, &'static Surface)>> {
    let mut outputs = material.names("outputs:");
    outputs.retain(|name| name.ends_with(":surface"));
    outputs.sort_by_key(|name| name.len());
    let mut unknown = None;
    for name in outputs {
        let Some(Feed::Shader(shader, _)) = network::feed(material, name) else { continue };
        let id = shader.word("info:id", time)?;
        if let Some(surface) = SURFACES.iter().find(|surface| surface.ids.contains(&id.as_str())) {
            return Ok(Some((shader, surface)));
        }
        unknown = unknown.or(Some(id).filter(|id| !id.is_empty()));
    }
    let which = unknown
        .map_or("it has no surface that is known".into(), |id| format!("its surface {id} is not known"));
    material.warn(format!("{which}, so what wears it has its display colour"));
    Ok(None)
}

fn channels(
    [color, opacity, emission, roughness, metal]: [&Signal; 5],
    clock: &Clock,
) -> Parsed<Vec<Channel>> {
    let keyed: [(&str, &[(&Signal, usize)]); 4] = [
        ("pbrMetallicRoughness/baseColorFactor", &[(color, 3), (opacity, 1)]),
        ("emissiveFactor", &[(emission, 3)]),
        ("pbrMetallicRoughness/roughnessFactor", &[(roughness, 1)]),
        ("pbrMetallicRoughness/metallicFactor", &[(metal, 1)]),
    ];
    let mut channels = Vec::new();
    for (property, parts) in keyed {
        let attributes: Vec<_> = parts
            .iter()
            .map(|(signal, _)| if let Origin::Constant(own) = signal.origin { own } else { None })
            .collect();
        let value = |time| {
            let mut all = Vec::new();
            for ((signal, width), attribute) in parts.iter().zip(&attributes) {
                let own =
                    attribute.map(|own| own.numbers(time)).transpose()?.and_then(|own| network::vector(&own));
                all.extend(own.unwrap_or(signal.value()).to_array().map(f64::from).into_iter().take(*width));
            }
            Ok(all)
        };
        let target = ChannelTarget::Material { material: 0, property: property.into() };
        channels.extend(clock::channel(target, &clock.times(attributes.iter().flatten().copied()), value)?);
    }
    Ok(channels)
}
