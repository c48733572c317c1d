//! Follows a shader's input through the nodes that feed it, to a number, a texture or a primvar.

use std::path::PathBuf;

use glam::{Affine2, DVec4, Vec2, Vec4};
use longshot_scene::asset::{Handle, Image, Sampler, Texture, UvTransform, Wrap};
use rustc_hash::FxHashMap;

use crate::error::Parsed;
use crate::usd::stage::{Attribute, Prim};
use crate::usd::value::Token;

/// Connections that are followed for one input, which ends a loop of them.
const MOST_STEPS: usize = 64;

/// What an input gets: `channels` of a texel or a primvar, or else ones, times `scale` plus `bias`.
#[derive(Clone)]
pub(super) struct Signal<'a> {
    pub(super) origin: Origin<'a>,
    pub(super) channels: [usize; 4],
    pub(super) scale: Vec4,
    pub(super) bias: Vec4,
}

#[derive(Clone)]
pub(super) enum Origin<'a> {
    /// With the attribute that has it, if nothing has changed it since.
    Constant(Option<Attribute<'a>>),
    Primvar(Token),
    /// With whether it says that it is sRGB, if it says.
    Texture(Texture, Option<bool>),
    MissingTexture,
}

impl<'a> Signal<'a> {
    fn new(origin: Origin<'a>, scale: Vec4) -> Self {
        Self { origin, channels: [0, 1, 2, 3], scale, bias: Vec4::ZERO }
    }

    pub(super) fn constant(value: Vec4) -> Self {
        Self::new(Origin::Constant(None), value)
    }

    /// Where a texture is white.
    pub(super) fn value(&self) -> Vec4 {
        self.scale + self.bias
    }

    fn only(self, channel: usize) -> Self {
        let (scale, bias) = (Vec4::splat(self.scale[channel]), Vec4::splat(self.bias[channel]));
        let origin =
            if matches!(self.origin, Origin::Constant(_)) { Origin::Constant(None) } else { self.origin };
        Self { origin, channels: [self.channels[channel]; 4], scale, bias }
    }

    /// Of two textures, only the first counts.
    pub(super) fn times(self, other: Self) -> Self {
        let is_second = self.is_constant() && !other.is_constant();
        let (own, factor) = if is_second { (other, self.value()) } else { (self, other.value()) };
        let origin =
            if own.is_constant() && factor != Vec4::ONE { Origin::Constant(None) } else { own.origin };
        Self { origin, scale: own.scale * factor, bias: own.bias * factor, ..own }
    }

    fn is_constant(&self) -> bool {
        matches!(self.origin, Origin::Constant(_))
    }
}

pub(super) enum Feed<'a> {
    Value(Attribute<'a>),
    /// With the name of its output.
    Shader(Prim<'a>, Token),
}

/// What an input or output leads to, through the interfaces of materials and node graphs.
pub(super) fn feed<'a>(prim: Prim<'a>, name: &str) -> Option<Feed<'a>> {
    let (mut at, mut found) = ((prim, Token::from(name)), None);
    for _ in 0..MOST_STEPS {
        found = at.0.attribute(&at.1).map(Feed::Value).or(found);
        let Some((Some(prim), name)) = at.0.targets(&at.1).into_iter().next() else { break };
        if prim.kind() == "Shader" && !name.starts_with("inputs:") {
            return Some(Feed::Shader(prim, name.trim_start_matches("outputs:").into()));
        }
        at = (prim, name);
    }
    found
}

/// The pictures that have been read, by where they are.
pub(super) type Images = FxHashMap<Result<PathBuf, PathBuf>, Option<Handle<Image>>>;

/// The nodes of one material.
pub(super) struct Network<'a> {
    pub(super) time: f64,
    pub(super) images: &'a mut Images,
    /// The primvar of each UV set.
    pub(super) uv_names: Vec<Token>,
    pub(super) steps: usize,
}

impl Network<'_> {
    /// `None` if the input has no value, or one that cannot be worked out.
    pub(super) fn input<'a>(&mut self, shader: Prim<'a>, name: &str) -> Parsed<Option<Signal<'a>>> {
        self.steps = 0;
        self.signal(shader, name)
    }

    fn signal<'a>(&mut self, shader: Prim<'a>, name: &str) -> Parsed<Option<Signal<'a>>> {
        self.steps += 1;
        let (node, output) = match feed(shader, &format!("inputs:{name}")).filter(|_| self.steps < MOST_STEPS)
        {
            None => return Ok(None),
            Some(Feed::Value(attribute)) => {
                return Ok(vector(&attribute.numbers(self.time)?)
                    .map(|value| Signal::new(Origin::Constant(Some(attribute)), value)));
            }
            Some(Feed::Shader(node, output)) => (node, output),
        };
        let id = node.word("info:id", self.time)?;
        let whole = match family(&id) {
            "UsdUVTexture" | "image" | "tiledimage" | "gltf" => self.texture(node, &id)?,
            "UsdPrimvarReader" | "geompropvalue" | "geomcolor" => {
                let name = self.word(node, &["varname", "geomprop"])?;
                let name = if family(&id) == "geomcolor" { "displayColor".into() } else { name };
                let fallback = self.constant(node, &["fallback", "default"])?.unwrap_or(Vec4::ONE);
                Some(Signal::new(Origin::Primvar(name), fallback))
            }
            "constant" => self.signal(node, "value")?,
            "normalmap" | "convert" | "dot" | "separate2" | "separate3" | "separate4" => {
                self.signal(node, "in")?
            }
            "extract" => {
                let channel = self.constant(node, &["index"])?.map_or(0, |index| index.x as usize).min(3);
                self.signal(node, "in")?.map(|signal| signal.only(channel))
            }
            "multiply" => match (self.signal(node, "in1")?, self.signal(node, "in2")?) {
                (Some(first), Some(second)) => {
                    if !first.is_constant() && !second.is_constant() {
                        node.warn("of two textures that are multiplied, only the first is shown");
                    }
                    Some(first.times(second))
                }
                (first, second) => first.or(second),
            },
            _ => {
                node.warn(format!("a shader node {id} is not evaluated"));
                None
            }
        };
        let channel = ["r", "g", "b", "a", "x", "y", "z", "w"]
            .iter()
            .position(|own| *own == output.trim_start_matches("out"));
        Ok(whole.map(|whole| if let Some(channel) = channel { whole.only(channel % 4) } else { whole }))
    }

    fn attribute<'a>(&self, node: Prim<'a>, names: &[&str]) -> Option<Attribute<'a>> {
        names.iter().find_map(|name| match feed(node, &format!("inputs:{name}"))? {
            Feed::Value(attribute) => Some(attribute),
            Feed::Shader(..) => None,
        })
    }

    fn word(&self, node: Prim, names: &[&str]) -> Parsed<Token> {
        Ok(self
            .attribute(node, names)
            .map_or(Ok(Vec::new()), |own| own.words(self.time))?
            .pop()
            .unwrap_or_default())
    }

    fn constant(&self, node: Prim, names: &[&str]) -> Parsed<Option<Vec4>> {
        let attribute = self.attribute(node, names);
        if attribute.is_some_and(Attribute::varies) {
            node.warn("the time samples of a shader node are not played");
        }
        Ok(vector(&attribute.map_or(Ok(Vec::new()), |own| own.numbers(self.time))?))
    }

    fn texture<'a>(&mut self, node: Prim<'a>, id: &str) -> Parsed<Option<Signal<'a>>> {
        let (asset, files) = (self.word(node, &["file"])?, &node.stage.files);
        let Some(layer) =
            self.attribute(node, &["file"]).map(|own| own.layer as usize).filter(|_| !asset.is_empty())
        else {
            return Ok(self.constant(node, &["fallback", "default"])?.map(Signal::constant));
        };
        let place = files.locate(layer, &asset);
        if !self.images.contains_key(&place) {
            self.images.insert(place.clone(), files.image(layer, &asset)?);
        }
        let Some(image) = self.images[&place].clone() else {
            return Ok(Some(Signal::new(Origin::MissingTexture, Vec4::ONE)));
        };
        let mut wrap = [Wrap::Repeat; 2];
        for (wrap, names) in wrap.iter_mut().zip([["wrapS", "uaddressmode"], ["wrapT", "vaddressmode"]]) {
            *wrap = match self.word(node, &names)?.as_str() {
                "clamp" => Wrap::Clamp,
                "mirror" => Wrap::Mirror,
                "black" | "constant" => {
                    node.warn("a texture that is black past its edges is clamped");
                    Wrap::Clamp
                }
                _ => Wrap::Repeat,
            };
        }
        let tiling =
            self.constant(node, &["uvtiling"])?.map_or(Vec2::ONE, |tiling| tiling.truncate().truncate());
        let (name, placing) = self.coordinates(node, Affine2::from_scale(tiling))?;
        let uv_set = self.uv_names.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.uv_names.push(name);
            self.uv_names.len() - 1
        });
        let sampler = Sampler { wrap, ..Sampler::default() };
        let texture = Texture { image, sampler, uv_set: uv_set as u8, transform: top_down(placing) };
        let stated = self.word(node, &["sourceColorSpace"])?;
        let is_srgb = match node
            .note("inputs:file", "colorSpace")
            .filter(|_| matches!(stated.as_str(), "" | "auto"))
            .unwrap_or(&stated)
        {
            "sRGB" | "srgb_texture" | "srgb_rec709_scene" => Some(true),
            "raw" | "Raw" | "RAW" | "lin_rec709" | "lin_rec709_scene" => Some(false),
            _ => None,
        };
        let mut signal = Signal::new(Origin::Texture(texture, is_srgb), Vec4::ONE);
        if family(id) == "UsdUVTexture" {
            signal.scale = self.constant(node, &["scale"])?.unwrap_or(Vec4::ONE);
            signal.bias = self.constant(node, &["bias"])?.unwrap_or(Vec4::ZERO);
        }
        Ok(Some(if id.ends_with("_float") { signal.only(0) } else { signal }))
    }

    /// The primvar that a texture is read by, and what is done to it on the way. `placing` is done last.
    fn coordinates(&self, mut node: Prim, mut placing: Affine2) -> Parsed<(Token, Affine2)> {
        for _ in 0..MOST_STEPS {
            let mut feeds = ["st", "texcoord", "in", "in1"]
                .iter()
                .filter_map(|name| feed(node, &format!("inputs:{name}")));
            let Some(next) =
                feeds.find_map(|own| if let Feed::Shader(next, _) = own { Some(next) } else { None })
            else {
                break;
            };
            node = next;
            let pair = |name, rest| {
                Parsed::Ok(self.constant(node, &[name])?.map_or(rest, |own| own.truncate().truncate()))
            };
            placing *= match family(&node.word("info:id", self.time)?) {
                "UsdPrimvarReader" | "geompropvalue" => {
                    return Ok((self.word(node, &["varname", "geomprop"])?, placing));
                }
                "UsdTransform2d" => {
                    let angle = pair("rotation", Vec2::ZERO)?.x.to_radians();
                    Affine2::from_scale_angle_translation(
                        pair("scale", Vec2::ONE)?,
                        angle,
                        pair("translation", Vec2::ZERO)?,
                    )
                }
                "multiply" => Affine2::from_scale(pair("in2", Vec2::ONE)?),
                "add" => Affine2::from_translation(pair("in2", Vec2::ZERO)?),
                "texcoord" | "convert" | "dot" => Affine2::IDENTITY,
                other => {
                    node.warn(format!("a shader node {other} is not evaluated"));
                    Affine2::IDENTITY
                }
            };
        }
        Ok(("st".into(), placing))
    }
}

/// A node's name without MaterialX's prefix and without its types.
pub(super) fn family(id: &str) -> &str {
    id.trim_start_matches("ND_").split('_').next().unwrap_or(id)
}

/// One number fills all four components, and a colour is opaque.
pub(super) fn vector(numbers: &[f64]) -> Option<Vec4> {
    let vector = match *numbers {
        [all] => DVec4::splat(all),
        [x, y] => DVec4::new(x, y, 0.0, 1.0),
        [x, y, z] => DVec4::new(x, y, z, 1.0),
        [x, y, z, w] => DVec4::new(x, y, z, w),
        _ => return None,
    };
    Some(vector.as_vec4()).filter(|vector| vector.abs().cmplt(Vec4::splat(1e9)).all())
}

/// The same placing for coordinates that count down from the top.
fn top_down(placing: Affine2) -> UvTransform {
    if placing == Affine2::IDENTITY || !placing.is_finite() {
        return UvTransform::default();
    }
    let (across, up, corner) =
        (placing.matrix2.x_axis, placing.matrix2.y_axis, placing.transform_point2(Vec2::Y));
    let rotation = if across.y == 0.0 { 0.0 } else { across.to_angle() };
    let turn = Vec2::from_angle(rotation);
    UvTransform {
        offset: Vec2::new(corner.x, 1.0 - corner.y),
        rotation,
        scale: Vec2::new(across.dot(turn), up.dot(turn.perp())),
    }
}
