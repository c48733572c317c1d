//! MTL material libraries, with the common extension for physically based materials.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};
use longshot_scene::asset::{Handle, Image, Material};

use super::map::Reference;
use super::statements::{self, numbers};
use crate::classic::{self, Map};
use crate::error::{Parsed, ensure};
use crate::picture::adjust_image;
use crate::source::Source;
use crate::text;

/// One `newmtl`.
struct Definition {
    material: Material,
    /// Where its library is, which is where its maps are looked for first.
    folder: PathBuf,
    is_from_blender: bool,
    maps: BTreeMap<Map, Reference>,
    exponent: Option<f32>,
    /// The better statements win over `Ns` and `Tr`, whichever comes first.
    roughness: Option<f32>,
    dissolve: Option<f32>,
    /// The file of `map_Ka`, which exporters make that of `map_Kd`.
    ambient: Option<String>,
    /// Statements that would change its look, and are not read.
    ignored: BTreeSet<String>,
}

/// Decoded images by their library's folder and their name there.
type Images<'a> = BTreeMap<(&'a Path, &'a str), Option<Handle<Image>>>;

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
    let named: BTreeMap<_, _> =
        definitions.iter().map(|entry| (entry.material.name.as_str(), entry)).collect();
    let mut used = Vec::new();
    for name in wanted.into_iter().filter(|name| !name.is_empty()) {
        let mut alike = named.iter().filter(|(defined, _)| text::may_match(defined, name));
        let only_alike = || Some(alike.next().filter(|_| alike.next().is_none())?.1);
        match if name.is_ascii() { named.get(name) } else { named.get(name).or_else(only_alike) } {
            Some(&definition) => used.push((name, definition)),
            None if is_complete && !libraries.is_empty() && !name.starts_with('(') && name != "None" => {
                source.warn(format!("no library defines the material {name}"));
            }
            None => {}
        }
    }

    let files: BTreeSet<_> = used
        .iter()
        .flat_map(|(_, entry)| entry.maps.values().map(|map| (entry.folder.as_path(), map.file.as_str())))
        .collect();
    let images = source.progress.map(0.5..0.6, files.into_iter().collect(), |(folder, file)| {
        Ok(((folder, file), source.image_file_near(folder, file)?))
    })?;
    let images: Images = images.into_iter().collect();
    let materials = source
        .progress
        .map(0.6..0.6, used, |(name, definition)| Ok((name, definition.finish(&images, source))))?;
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
    let (Ok(library) | Err(library)) = source.locate(file);
    let is_from_blender = text.starts_with("# Blender");
    statements::for_each(text, |keyword, rest, _| {
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            definitions.push(Definition {
                material: classic::plain(rest),
                folder: library.parent().unwrap_or(Path::new("")).to_owned(),
                is_from_blender,
                maps: BTreeMap::new(),
                exponent: None,
                roughness: None,
                dissolve: None,
                ambient: None,
                ignored: BTreeSet::new(),
            });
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
            "ks" => material.specular = classic::specular_of_color(color()?),
            "ke" => material.emissive = color()?,
            "ns" => self.exponent = Some(color()?.x),
            // Exporters that know nothing of refraction write 0 or 1, which would take every reflection away.
            "ni" => material.ior = Some(color()?.x).filter(|&ior| ior > 1.0).unwrap_or(material.ior),
            "d" => self.dissolve = Some(unit()?),
            "tr" => material.base_color.w = 1.0 - unit()?,
            "pr" => self.roughness = Some(unit()?),
            "pm" => material.metallic = unit()?,
            "ps" => material.sheen_color = color()?.min(Vec3::ONE),
            "pc" => material.clearcoat = unit()?,
            "pcr" => material.clearcoat_roughness = unit()?,
            "aniso" => material.anisotropy = unit()?,
            "anisor" => material.anisotropy_rotation = unit()? * std::f32::consts::TAU,
            "map_ka" => self.ambient = Reference::parse(rest).map(|map| map.file),
            // Ambient light is the sky's, and the rest are hints to renderers long gone.
            "" | "ka" | "sharpness" | "map_aat" => {}
            "tf" if color().is_ok_and(|filter| filter == Vec3::ONE || filter == Vec3::ZERO) => {}
            // The models from 5 to 7 are mirrors and glass; exporters write the others for anything.
            "illum" if !matches!(rest, "5" | "6" | "7") => {}
            "illum" => _ = self.ignored.insert(format!("illum {rest}")),
            _ => match map_of(keyword, self.is_from_blender) {
                Some(map) => self.maps.extend(Reference::parse(rest).map(|reference| (map, reference))),
                None => _ = self.ignored.insert(format!("{keyword:.40}")),
            },
        }
        Ok(())
    }

    fn finish(&self, images: &Images, source: &Source) -> Handle<Material> {
        self.warn_of_ignored(source);
        let mut textures = BTreeMap::new();
        for (&map, reference) in &self.maps {
            let is_scalar =
                !matches!(map, Map::Color | Map::Emission | Map::Specular | Map::Sheen | Map::Normal);
            let image = images[&(self.folder.as_path(), reference.file.as_str())].as_ref();
            textures.insert(map, image.map(|image| reference.texture(image, is_scalar)));
        }
        // `map_Ns` scales the exponent.
        if let (Some(exponent), Some(Some(gloss))) = (self.exponent, textures.get_mut(&Map::Glossiness)) {
            let of_share = move |[_, share, ..]: [f32; 4]| {
                [0.0, 1.0 - classic::roughness_of_exponent(share * exponent), 0.0, 1.0]
            };
            gloss.image = adjust_image(
                gloss.image.name.clone(),
                &gloss.image,
                ("exponent", exponent.to_bits()),
                of_share,
            );
        }

        let mut material = self.material.clone();
        let shininess = self.exponent.map(classic::roughness_of_exponent);
        material.roughness = self.roughness.or(shininess).unwrap_or(material.roughness);
        material.normal_scale = self.maps.values().find_map(|map| map.strength).unwrap_or(1.0);
        // Exporters disagree on whether 0 or 1 is opaque, and nobody means a surface to be invisible.
        let opacity = Some(self.dissolve.unwrap_or(material.base_color.w)).filter(|&opacity| opacity > 0.0);
        // They also leave any colour beside a texture, which is meant to replace it.
        let color =
            if textures.contains_key(&Map::Color) { Vec3::ONE } else { material.base_color.truncate() };
        material.base_color = color.extend(opacity.unwrap_or(1.0));
        let has = |map| textures.get(&map).is_some_and(Option::is_some);
        for (map, factor) in
            [(Map::Emission, &mut material.emissive), (Map::Sheen, &mut material.sheen_color)]
        {
            if has(map) && *factor == Vec3::ZERO {
                *factor = Vec3::ONE;
            }
        }
        material.specular = if has(Map::Specular) { 1.0 } else { material.specular };
        classic::finish(material, &textures, source)
    }

    fn warn_of_ignored(&self, source: &Source) {
        let color = self.maps.get(&Map::Color).map(|map| &map.file);
        let ambient = self.ambient.as_ref().filter(|&file| Some(file) != color).map(|_| "map_Ka");
        let options = self.maps.values().flat_map(|map| &map.ignored);
        let ignored: Vec<_> = self.ignored.iter().chain(options).map(String::as_str).chain(ambient).collect();
        if !ignored.is_empty() {
            source.warn(format!("material {}: not read: {}", self.material.name, ignored.join(", ")));
        }
    }
}

/// Blender puts its own maps of roughness and metal under the nearest old names.
fn map_of(keyword: &str, is_from_blender: bool) -> Option<Map> {
    Some(match keyword {
        "map_ns" if is_from_blender => Map::Roughness,
        "map_refl" | "refl" if is_from_blender => Map::Metallic,
        "map_kd" => Map::Color,
        "map_d" | "map_opacity" => Map::Opacity,
        "map_ks" => Map::Specular,
        "map_ns" => Map::Glossiness,
        "map_pr" => Map::Roughness,
        "map_pm" => Map::Metallic,
        "map_ps" => Map::Sheen,
        "norm" | "map_kn" | "map_norm" | "map_normal" => Map::Normal,
        "bump" | "map_bump" => Map::Bump,
        "map_ao" => Map::Occlusion,
        "map_ke" | "map_emissive" => Map::Emission,
        _ => return None,
    })
}
