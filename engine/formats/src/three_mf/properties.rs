//! The groups of materials, colours and texture coordinates that triangles refer to.

use glam::{Vec2, Vec4};
use longshot_scene::asset::{Filter, Material, Texture, Wrap};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::part::{NONE, index};
use crate::error::{Cause, Parsed};
use crate::source::Source;
use crate::xml::Tag;
use crate::{classic, mesh, text};

/// Past this many, layers are not looked at.
const MOST_LAYERS: usize = 16;

pub(super) enum Group {
    /// Names and colours, and the group that says how each shines.
    Materials(Vec<(SmolStr, Vec4)>, u32),
    Colors(Vec<Vec4>),
    /// Those of the materials that are mixed, and then of the mixtures.
    Mixtures(Vec<Vec4>, Vec<Vec4>),
    /// `None` if it is missing. With whether there is nothing past its edges.
    Picture(Option<Texture>, [bool; 2]),
    /// On a picture.
    Coordinates(u32, Vec<Vec2>),
    /// Groups, each with whether it multiplies those below, and an index into each for every entry.
    Layers(Vec<(u32, bool)>, Vec<Vec<u32>>),
    /// Metalness and roughness.
    Finishes(Vec<[f32; 2]>),
}

#[derive(Default)]
pub(super) struct Properties {
    groups: FxHashMap<u32, Group>,
    /// The one that is being read.
    last: u32,
}

/// Linear, from `#RRGGBB` or `#RRGGBBAA`.
pub(super) fn color(word: &str) -> Parsed<Vec4> {
    let digits = word.trim().trim_start_matches('#');
    let bits = match (u32::from_str_radix(digits, 16), digits.len()) {
        (Ok(bits), 6) => bits << 8 | 0xff,
        (Ok(bits), 8) => bits,
        _ => return Err(Cause::Invalid(format!("`{word:.40}` is not a colour"))),
    };
    Ok(mesh::linear_color(Vec4::from(bits.to_be_bytes().map(f32::from)) / 255.0))
}

fn indices(list: &str) -> Parsed<Vec<u32>> {
    list.split_ascii_whitespace().map(index).collect()
}

fn real(word: &str, default: f32) -> f32 {
    text::number(word.trim()).ok().map(|own| own as f32).filter(|own| own.is_finite()).unwrap_or(default)
}

impl Properties {
    pub(super) fn get(&self, id: u32) -> Option<&Group> {
        self.groups.get(&id)
    }

    /// Reads a tag that starts a group or is an entry of one. It passes over any other.
    pub(super) fn add(&mut self, tag: &Tag, source: &Source) -> Parsed<()> {
        let value = |name| tag.values([name]).map(|[value]| value);
        let grey = |cause: Cause| {
            source.warn(cause.to_string());
            Material::clay().base_color
        };
        match (tag.name(), self.groups.get_mut(&self.last)) {
            ("base", Some(Group::Materials(all, _))) => {
                all.push((value("name")?, color(&value("displaycolor")?).unwrap_or_else(grey)));
            }
            ("color", Some(Group::Colors(all))) => all.push(color(&value("color")?).unwrap_or_else(grey)),
            ("tex2coord", Some(Group::Coordinates(_, all))) => {
                let [u, v] = tag.values(["u", "v"])?.map(|own| real(&own, 0.0));
                all.push(Vec2::new(u, 1.0 - v));
            }
            ("composite", Some(Group::Mixtures(mixed, all))) => {
                let shares: Vec<_> = value("values")?
                    .split_ascii_whitespace()
                    .map(|own| real(own, 0.0).clamp(0.0, 1.0))
                    .collect();
                let parts = || mixed.iter().zip(&shares);
                let sum: Vec4 = parts().map(|(color, share)| *color * *share).sum();
                let whole: f32 = parts().map(|(_, share)| share).sum();
                all.push(if whole > 0.0 { sum / whole } else { mixed.first().copied().unwrap_or(Vec4::ONE) });
            }
            ("multi", Some(Group::Layers(_, all))) => all.push(indices(&value("pindices")?)?),
            ("pbmetallic", Some(Group::Finishes(all))) => {
                all.push([real(&value("metallicness")?, 0.0), real(&value("roughness")?, 1.0)]);
            }
            ("pbspecular", Some(Group::Finishes(all))) => {
                all.push([0.0, 1.0 - real(&value("glossiness")?, 0.0)])
            }
            _ => {
                if let Some(group) = self.start(tag, source)? {
                    self.last = index(&value("id")?)?;
                    self.groups.insert(self.last, group);
                }
            }
        }
        Ok(())
    }

    fn start(&self, tag: &Tag, source: &Source) -> Parsed<Option<Group>> {
        let value = |name| tag.values([name]).map(|[value]| value);
        Ok(Some(match tag.name() {
            "basematerials" => Group::Materials(Vec::new(), index(&value("displaypropertiesid")?)?),
            "colorgroup" => {
                if index(&value("displaypropertiesid")?)? != NONE {
                    source.warn("the gloss of colours is not shown");
                }
                Group::Colors(Vec::new())
            }
            "texture2dgroup" => Group::Coordinates(index(&value("texid")?)?, Vec::new()),
            "pbmetallicdisplayproperties" | "pbspeculardisplayproperties" => Group::Finishes(Vec::new()),
            "compositematerials" => {
                let materials = self.get(index(&value("matid")?)?);
                let color = |at| materials.and_then(|own| own.color(at)).unwrap_or(Vec4::ONE);
                Group::Mixtures(indices(&value("matindices")?)?.into_iter().map(color).collect(), Vec::new())
            }
            "multiproperties" => {
                let (groups, methods) = (indices(&value("pids")?)?, value("blendmethods")?);
                if groups.len() > MOST_LAYERS {
                    source.warn(format!("only {MOST_LAYERS} layers of properties are shown"));
                }
                let methods = methods.split_ascii_whitespace().map(|own| own == "multiply");
                let multiplies = [false].into_iter().chain(methods).chain(std::iter::repeat(false));
                Group::Layers(groups.into_iter().zip(multiplies).take(MOST_LAYERS).collect(), Vec::new())
            }
            "texture2d" => {
                let [path, u, v, filter] = tag.values(["path", "tilestyleu", "tilestylev", "filter"])?;
                let decoded = percent_encoding::percent_decode_str(&path).decode_utf8_lossy();
                let image = source.image_file(if source.locate(&path).is_ok() { &path } else { &decoded })?;
                let mut texture = image.map(Texture::new);
                for Texture { sampler, .. } in texture.iter_mut() {
                    sampler.wrap = [&u, &v].map(|style| match style.as_str() {
                        "mirror" => Wrap::Mirror,
                        "clamp" | "none" => Wrap::Clamp,
                        _ => Wrap::Repeat,
                    });
                    sampler.magnify = if filter == "nearest" { Filter::Nearest } else { Filter::Linear };
                }
                Group::Picture(texture, [u == "none", v == "none"])
            }
            name if name.ends_with("displayproperties") => {
                source.warn(format!("{name} are not shown"));
                return Ok(None);
            }
            _ => return Ok(None),
        }))
    }

    /// One of a group of base materials.
    pub(super) fn material(&self, group: u32, at: u32) -> Option<Material> {
        let Group::Materials(all, finishes) = self.get(group)? else { return None };
        let (name, color) = all.get(at as usize)?;
        // Some programs write an alpha of 0 for every material.
        let mut own = Material {
            base_color: if color.w == 0.0 { color.with_w(1.0) } else { *color },
            ..classic::plain(name)
        };
        if let Some(Group::Finishes(finishes)) = self.get(*finishes)
            && let Some(finish) = finishes.get(at as usize)
        {
            [own.metallic, own.roughness] = finish.map(|own| own.clamp(0.0, 1.0));
        }
        Some(own)
    }
}

impl Group {
    /// Of an entry that is one colour.
    pub(super) fn color(&self, at: u32) -> Option<Vec4> {
        match self {
            Self::Materials(all, _) => all.get(at as usize).map(|(_, color)| color.with_w(1.0)),
            Self::Colors(all) | Self::Mixtures(_, all) => all.get(at as usize).copied(),
            _ => None,
        }
    }
}
