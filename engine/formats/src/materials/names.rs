//! What a map is, and which material it belongs to, by its file's name.
//!
//! ambientCG writes `Bricks076C_2K-JPG_NormalGL.jpg`, and Poly Haven `red_brick_nor_gl_2k.jpg`: the material, then the
//! map, with a resolution somewhere after the first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use longshot_ecs::AssetRef;
use longshot_scene::materials::{NormalConvention, Surface};

use super::{IMAGE_EXTENSIONS, is_image};
use crate::source::extension;

/// Where two set one field, the later is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Map {
    Color,
    NormalDirectX,
    Normal,
    /// Occlusion, roughness and metal in red, green and blue.
    Packed,
    Roughness,
    Metallic,
    Occlusion,
    Opacity,
    Emission,
    /// Such as a height, which nothing draws.
    Unused,
}

/// A name's last words, joined. The longer are tried first.
const WORDS: [(&[&str], Map); 10] = [
    (&["color", "colour", "col", "basecolor", "basecolour", "albedo", "diff", "diffuse"], Map::Color),
    (&["normaldx", "nordx", "normaldirectx"], Map::NormalDirectX),
    (&["normalgl", "norgl", "normalopengl", "normal", "nor", "nrm"], Map::Normal),
    (&["arm", "orm", "occlusionroughnessmetallic"], Map::Packed),
    (&["roughness", "rough", "rgh"], Map::Roughness),
    (&["metalness", "metallic", "metal", "met"], Map::Metallic),
    (&["ambientocclusion", "occlusion", "ao"], Map::Occlusion),
    (&["opacity", "alpha"], Map::Opacity),
    (&["emission", "emissive", "emi"], Map::Emission),
    (&["displacement", "disp", "height", "bump", "spec", "specular", "roughao", "preview"], Map::Unused),
];
/// Words that are as likely to end the name of a photograph.
const EVERYDAY: [&str; 6] = ["metal", "metallic", "rough", "arm", "alpha", "height"];

impl Map {
    /// Its factor then leaves it as it is.
    pub(super) fn apply(self, surface: &mut Surface, file: AssetRef) {
        match self {
            Self::Color => surface.base_color_texture = file,
            Self::NormalDirectX => {
                (surface.normal_texture, surface.normal_convention) = (file, NormalConvention::DirectX)
            }
            Self::Normal => {
                (surface.normal_texture, surface.normal_convention) = (file, NormalConvention::OpenGl)
            }
            Self::Packed => {
                (surface.metallic_roughness_texture, surface.occlusion_texture) = (file.clone(), file);
                (surface.metallic, surface.roughness) = (1.0, 1.0);
            }
            Self::Roughness => (surface.roughness_texture, surface.roughness) = (file, 1.0),
            Self::Metallic => (surface.metallic_texture, surface.metallic) = (file, 1.0),
            Self::Occlusion => surface.occlusion_texture = file,
            Self::Opacity => surface.opacity_texture = file,
            // About as bright as a screen.
            Self::Emission => (surface.emission_texture, surface.emission) = (file, 200.0),
            Self::Unused => {}
        }
    }

    pub(super) fn name(self) -> &'static str {
        WORDS[self as usize].0[0]
    }
}

/// The maps of one material.
pub(super) struct Set<T> {
    pub(super) name: String,
    pub(super) maps: BTreeMap<Map, T>,
}

struct Name {
    /// Empty if the file is named for its map alone.
    material: String,
    map: Map,
    /// In thousands of texels, or zero if it is not stated.
    resolution: u32,
    is_everyday: bool,
}

fn parse(path: &Path) -> Option<Name> {
    let stem = path.file_stem()?.to_string_lossy();
    if !is_image(path) || stem.starts_with('.') {
        return None;
    }
    let thousands = |word: &str| word.strip_suffix(['k', 'K'])?.parse::<u32>().ok();
    let mut words: Vec<_> = stem.split(['_', '-', ' ', '.']).filter(|word| !word.is_empty()).collect();
    let resolution = words.iter().find_map(|word| thousands(word)).unwrap_or(0);
    words.retain(|word| {
        thousands(word).is_none() && !IMAGE_EXTENSIONS.contains(&word.to_lowercase().as_str())
    });
    // Poly Haven numbers a fabric's colours.
    if let [.., before, last] = words[..]
        && before == "col"
        && last.parse::<u32>().is_ok()
    {
        words.pop();
    }
    (words.len().saturating_sub(2)..words.len()).find_map(|first| {
        let ending = words[first..].concat().to_lowercase();
        let &(_, map) = WORDS.iter().find(|(known, _)| known.contains(&ending.as_str()))?;
        let is_everyday = resolution == 0 && EVERYDAY.contains(&ending.as_str());
        Some(Name { material: words[..first].join(" "), map, resolution, is_everyday })
    })
}

/// What a picture is that comes without others.
pub(super) fn of_lone_image(path: &Path) -> Option<Map> {
    parse(path).filter(|name| !name.is_everyday).map(|name| name.map)
}

/// Sorts files, each with a value, into materials. Of several for one map, it takes the largest, and then whole
/// numbers before floats.
pub(super) fn sets<T>(files: impl Iterator<Item = (PathBuf, T)>) -> Vec<Set<T>> {
    let named = files.filter_map(|(path, value)| Some((parse(&path)?, path, value)));
    let mut named: Vec<_> = named.filter(|(name, ..)| name.map != Map::Unused).collect();
    named.sort_by_cached_key(|(name, path, _)| {
        (u32::MAX - name.resolution, extension(path) == "exr", path.clone())
    });
    let mut sets = BTreeMap::new();
    for (Name { material, map, .. }, path, value) in named {
        let folder =
            || path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned();
        let name = if material.is_empty() { folder() } else { material };
        let set = sets
            .entry(name.to_lowercase())
            .or_insert_with(|| Set { name: capitalised(&name), maps: BTreeMap::new() });
        set.maps.entry(map).or_insert(value);
    }
    for Set { maps, .. } in sets.values_mut().filter(|set| set.maps.contains_key(&Map::Normal)) {
        maps.remove(&Map::NormalDirectX);
    }
    // A preview is named for its material, which may end in a word such as "metal".
    let is_preview = |set: &Set<T>| set.maps.len() == 1 && !set.maps.contains_key(&Map::Color);
    let has_whole = !sets.values().all(is_preview);
    sets.into_values().filter(|set| !has_whole || !is_preview(set)).collect()
}

/// As [`sets`], where a picture that is not named as a map is the colour of a material of its own.
pub(super) fn sets_of_loose(files: Vec<PathBuf>) -> Vec<Set<PathBuf>> {
    let as_maps = |files: &[PathBuf]| sets(files.iter().map(|file| (file.clone(), file.clone())));
    let mut sets = as_maps(&files);
    sets.retain(|set| set.maps.len() > 1 || set.maps.values().any(|file| of_lone_image(file).is_some()));
    if sets.iter().all(|set| set.maps.len() == 1) {
        let is_taken = |file: &PathBuf| sets.iter().any(|set| set.maps.values().any(|own| own == file));
        let pictures: Vec<_> = files.into_iter().filter(|file| !is_taken(file)).collect();
        sets.extend(pictures.into_iter().map(|file| {
            let name = capitalised(&file.file_stem().unwrap_or_default().to_string_lossy());
            Set { name, maps: [(Map::Color, file)].into() }
        }));
    }
    sets
}

fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
