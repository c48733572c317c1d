//! MTL material libraries, with the common extension for physically based materials.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec2, Vec3};
use longshot_scene::asset::{Handle, Material, Texture, UvTransform, Wrap};

use super::statements::{self, first_word, numbers};
use crate::classic::{self, Map};
use crate::error::{Parsed, ensure};
use crate::source::Source;
use crate::text;

/// One `newmtl`.
struct Definition {
    material: Material,
    maps: BTreeMap<Map, Reference>,
    /// The better statements win over `Ns` and `Tr`, whichever comes first.
    roughness: Option<f32>,
    dissolve: Option<f32>,
}

/// A texture's file and options.
#[derive(Default)]
struct Reference {
    file: String,
    transform: UvTransform,
    clamp: bool,
    strength: Option<f32>,
}

/// The materials called `wanted`. One that no library defines is a warning, and left out.
pub(super) fn load<'a>(
    libraries: &[String],
    wanted: BTreeSet<&'a str>,
    source: &Source,
) -> Parsed<BTreeMap<&'a str, Handle<Material>>> {
    let mut definitions = Vec::new();
    let mut is_complete = true;
    for file in files(libraries, source) {
        match source.read(&file) {
            Ok(bytes) => parse(&text::decode(&bytes), &file, &mut definitions, source)?,
            Err(cause) => {
                source.warn(format!("material library {cause}"));
                is_complete = false;
            }
        }
    }
    let mut named: BTreeMap<_, _> =
        definitions.into_iter().map(|entry| (entry.material.name.clone(), entry)).collect();
    let mut used = Vec::new();
    for name in wanted.into_iter().filter(|name| !name.is_empty()) {
        match named.remove(name) {
            Some(definition) => used.push((name, definition)),
            None if is_complete && !libraries.is_empty() && !name.starts_with('(') && name != "None" => {
                source.warn(format!("no library defines the material {name}"));
            }
            None => {}
        }
    }

    let files: BTreeSet<_> =
        used.iter().flat_map(|(_, entry)| entry.maps.values()).map(|map| map.file.clone()).collect();
    let images = source
        .progress
        .map(0.5..0.6, files.into_iter().collect(), |file| Ok((source.image_file(&file)?, file)))?;
    let images: BTreeMap<_, _> = images.into_iter().map(|(image, file)| (file, image)).collect();
    let materials = source.progress.map(
        0.6..0.6,
        used,
        |(name, Definition { mut material, maps, roughness, dissolve })| {
            material.roughness = roughness.unwrap_or(material.roughness);
            material.base_color.w = dissolve.unwrap_or(material.base_color.w);
            material.normal_scale = maps.values().find_map(|map| map.strength).unwrap_or(1.0);
            let textures = maps.into_iter().map(|(map, reference)| {
                let mut texture = images[&reference.file].clone().map(Texture::new);
                if let Some(texture) = &mut texture {
                    texture.transform = reference.transform;
                    texture.sampler.wrap = [if reference.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2];
                }
                (map, texture)
            });
            Ok((name, classic::finish(material, &textures.collect())))
        },
    )?;
    Ok(materials.into_iter().collect())
}

/// A `mtllib` lists several files, or one with spaces in its name. A model that was renamed with its library
/// still states the old name, so the model's own is tried last.
fn files(libraries: &[String], source: &Source) -> BTreeSet<String> {
    let exists = |file: &str| source.locate(file).is_ok();
    let own = format!("{}.mtl", source.stem());
    let files = libraries.iter().flat_map(|stated| match stated {
        _ if exists(stated) => vec![stated.clone()],
        _ if stated.split_whitespace().any(exists) => stated.split_whitespace().map(str::to_owned).collect(),
        _ if exists(&own) => vec![own.clone()],
        _ => vec![stated.clone()],
    });
    files.collect()
}

/// A statement that cannot be read is a warning: the geometry is still worth having.
fn parse(text: &str, file: &str, definitions: &mut Vec<Definition>, source: &Source) -> Parsed<()> {
    statements::for_each(text, |keyword, rest, _| {
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            let material = classic::plain(rest);
            definitions.push(Definition { material, maps: BTreeMap::new(), roughness: None, dissolve: None });
        } else if let Some(Err(cause)) = definitions.last_mut().map(|last| last.statement(&keyword, rest)) {
            source.warn(format!("{file}: {keyword}: {cause}"));
        }
        Ok(())
    })
}

impl Definition {
    fn statement(&mut self, keyword: &str, rest: &str) -> Parsed<()> {
        let color = || {
            let (rgb, count) = numbers(rest)?;
            let color = if count == 3 { DVec3::from(rgb) } else { DVec3::splat(rgb[0]) }.as_vec3();
            ensure!(count > 0 && color.is_finite(), "`{rest:.40}` is not a finite number");
            Parsed::Ok(color.max(Vec3::ZERO))
        };
        let unit = || color().map(|color| color.x.min(1.0));
        let material = &mut self.material;
        match keyword {
            "kd" => material.base_color = color()?.min(Vec3::ONE).extend(material.base_color.w),
            // Blender writes 0.5 for the usual reflectance of 4%.
            "ks" => material.specular = (color()?.max_element() * 2.0).min(1.0),
            "ke" => material.emissive = color()?,
            "ns" => material.roughness = classic::roughness_of_exponent(color()?.x),
            "d" => self.dissolve = Some(unit()?),
            "tr" => material.base_color.w = 1.0 - unit()?,
            "pr" => self.roughness = Some(unit()?),
            "pm" => material.metallic = unit()?,
            "ps" => material.sheen_color = color()?.min(Vec3::ONE),
            "pc" => material.clearcoat = unit()?,
            "pcr" => material.clearcoat_roughness = unit()?,
            _ => self.maps.extend(map_of(keyword).zip(Reference::parse(rest))),
        }
        Ok(())
    }
}

fn map_of(keyword: &str) -> Option<Map> {
    Some(match keyword {
        "map_kd" => Map::Color,
        "map_d" => Map::Opacity,
        "map_pr" => Map::Roughness,
        "map_pm" => Map::Metallic,
        "norm" | "map_kn" => Map::Normal,
        "bump" | "map_bump" => Map::Bump,
        "map_ao" => Map::Occlusion,
        "map_ke" => Map::Emission,
        _ => return None,
    })
}

impl Reference {
    /// Options come first; all that follows them is the file's name, spaces included.
    fn parse(mut rest: &str) -> Option<Self> {
        let (mut reference, mut offset) = (Self::default(), Vec2::ZERO);
        loop {
            let (option, after) = first_word(rest);
            match option {
                "-blendu" | "-blendv" | "-cc" | "-clamp" | "-imfchan" | "-type" | "-colorspace" => {
                    let value;
                    (value, rest) = first_word(after);
                    reference.clamp |= option == "-clamp" && value == "on";
                }
                "-bm" | "-boost" | "-texres" => {
                    let [value] = take_numbers(after, [1.0], &mut rest);
                    reference.strength = reference.strength.or((option == "-bm").then_some(value));
                }
                "-mm" => _ = take_numbers(after, [0.0; 2], &mut rest),
                "-t" => _ = take_numbers(after, [0.0; 3], &mut rest),
                "-o" => offset = Vec3::from(take_numbers(after, [0.0; 3], &mut rest)).truncate(),
                "-s" => {
                    reference.transform.scale =
                        Vec3::from(take_numbers(after, [1.0; 3], &mut rest)).truncate()
                }
                _ => break,
            }
        }
        // The options count v upwards.
        reference.transform.offset = Vec2::new(offset.x, 1.0 - reference.transform.scale.y - offset.y);
        (!matches!(rest, "" | ".")).then(|| Self { file: rest.to_owned(), ..reference })
    }
}

/// Reads as many of `values` as `text` starts with, and leaves the remainder in `rest`.
fn take_numbers<'a, const N: usize>(text: &'a str, mut values: [f32; N], rest: &mut &'a str) -> [f32; N] {
    *rest = text;
    for value in &mut values {
        let (word, after) = first_word(rest);
        let Some(number) = word.parse().ok().filter(|number: &f32| number.is_finite()) else { break };
        (*value, *rest) = (number, after);
    }
    values
}
