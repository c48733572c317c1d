//! What Bambu Studio, OrcaSlicer and PrusaSlicer keep beside the model: names, and the colours of filaments.

use glam::Vec4;
use longshot_scene::asset::Material;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::part::{NONE, Paint};
use super::properties;
use crate::archive::Archive;
use crate::classic;
use crate::error::{Cause, Parsed};
use crate::source::Source;
use crate::xml::{self, Element, Tree};

/// Stands for the project's filaments as a group of properties.
pub(super) const FILAMENTS: u32 = NONE - 1;

/// What a slicer says of an object, or of one of its components.
#[derive(Default)]
pub(super) struct Settings {
    pub(super) name: SmolStr,
    pub(super) paint: Option<Paint>,
}

#[derive(Default)]
pub(super) struct Project {
    filaments: Vec<Option<Vec4>>,
    /// By the id of an object, and of a component if it is one's.
    settings: FxHashMap<(u32, Option<u32>), Settings>,
}

/// Filaments count from 1, and 0 is that of the thing above.
fn filament(number: u32) -> Option<Paint> {
    Some(Paint { group: FILAMENTS, corners: [number.checked_sub(1)?; 3] })
}

impl Project {
    /// What cannot be read is a warning.
    pub(super) fn read(archive: &Archive, source: &Source) -> Parsed<Self> {
        let mut project = Self::default();
        for entry in archive.entries() {
            let read = match entry.name.as_str() {
                "Metadata/project_settings.config" => Self::read_json,
                "Metadata/Slic3r_PE.config" => Self::read_lines,
                "Metadata/model_settings.config" | "Metadata/Slic3r_PE_model.config" => Self::read_objects,
                _ => continue,
            };
            match archive.read(entry, source).and_then(|file| read(&mut project, &xml::decode(&file), source))
            {
                Err(Cause::Cancelled) => return Err(Cause::Cancelled),
                Err(cause) => source.warn(format!("{}: {cause}", entry.name)),
                Ok(()) => {}
            }
        }
        Ok(project)
    }

    fn read_json(&mut self, text: &str, _: &Source) -> Parsed<()> {
        let json: serde_json::Value = serde_json::from_str(text).map_err(Cause::invalid)?;
        let colors = json["filament_colour"].as_array().into_iter().flatten();
        self.filaments = colors.map(|own| properties::color(own.as_str()?).ok()).collect();
        Ok(())
    }

    /// An extruder's colour comes before that of its filament.
    fn read_lines(&mut self, text: &str, _: &Source) -> Parsed<()> {
        let colors = |key: &str| {
            let list = text.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
            list.split(';').map(|own| properties::color(own.trim_matches('"')).ok())
        };
        let extruders = colors("; extruder_colour = ").chain(std::iter::repeat(None));
        self.filaments =
            colors("; filament_colour = ").zip(extruders).map(|(own, first)| first.or(own)).collect();
        Ok(())
    }

    fn read_objects(&mut self, text: &str, source: &Source) -> Parsed<()> {
        let tree = Tree::parse(text, source)?;
        let id = |own: Element| own.attribute("id").parse::<u32>().ok();
        let settings = |own: Element| {
            let value = |key| {
                own.all("metadata")
                    .find(|own| own.attribute("key") == key)
                    .map_or("", |own| own.attribute("value"))
            };
            if !matches!(own.attribute("subtype"), "" | "normal_part")
                || !matches!(value("volume_type"), "" | "ModelPart")
            {
                source.warn("a slicer's modifiers and negative parts are drawn as solids");
            }
            Settings { name: value("name").into(), paint: value("extruder").parse().ok().and_then(filament) }
        };
        for (number, object) in tree.root().all("object").filter_map(|own| Some((id(own)?, own))) {
            self.settings.insert((number, None), settings(object));
            self.settings.extend(
                object.all("part").filter_map(|part| Some(((number, Some(id(part)?)), settings(part)))),
            );
            if object.all("volume").filter_map(|volume| settings(volume).paint).count() > 1 {
                source.warn("the volumes of a slicer's object all have its filament");
            }
        }
        Ok(())
    }

    pub(super) fn settings(&self, object: u32, component: Option<u32>) -> Option<&Settings> {
        self.settings.get(&(object, component))
    }

    pub(super) fn filament(&self, at: u32) -> Material {
        let own = classic::plain(&format!("Filament {}", u64::from(at) + 1));
        let color = self.filaments.get(at as usize).copied().flatten();
        Material { base_color: color.unwrap_or(own.base_color).with_w(1.0), ..own }
    }
}

/// The filament that covers most of a painted triangle.
///
/// `code` is a tree, in hexadecimal digits from the last. The low two bits of each say how many sides are split. In a
/// leaf the high two are its filament, unless they are 3: then the next digit is added.
pub(super) fn painted(code: &str, source: &Source) -> Option<Paint> {
    let mut digits = code.chars().rev().map_while(|digit| digit.to_digit(16));
    let (mut shares, mut pending) = ([0.0_f32; 19], vec![1.0]);
    while let Some((share, digit)) = pending.pop().zip(digits.next()) {
        match (digit & 3, digit >> 2) {
            (0, 3) => shares[3 + digits.next()? as usize] += share,
            (0, number) => shares[number as usize] += share,
            (sides, _) => pending.extend((0..=sides).map(|_| share / (sides + 1) as f32)),
        }
    }
    let (number, share) = (0..).zip(shares).max_by(|a, b| a.1.total_cmp(&b.1))?;
    if share > 0.0 && share < 0.9 {
        source.warn("a triangle that is painted with several filaments shows the one that covers most");
    }
    filament(number).filter(|_| share > 0.0)
}
