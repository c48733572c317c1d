//! Collada 1.4 and 1.5, with the habits of the programs that write it.
//!
//! The `dae-parser` crate is not used because it refuses files that stray from the schema, as most exporters' do.

mod animation;
mod controller;
mod curve;
mod document;
mod faces;
mod fixtures;
mod material;
mod nodes;
mod numbers;
mod placement;
mod shapes;

use glam::DQuat;
use longshot_scene::asset::{Model, Stated, Up};

use crate::error::{Parsed, ensure};
use crate::source::Source;
use crate::xml::{self, Tree};
use crate::{Formats, Importer, transform};
use document::Document;

pub(crate) fn register(formats: &mut Formats) {
    formats.add_importer(Importer::new("Collada", &["dae"], read));
}

fn read(file: &[u8], source: &Source) -> Parsed<Model> {
    let text = xml::decode(file);
    let tree = Tree::parse(&text, source)?;
    ensure!(
        tree.root().name() == "COLLADA",
        "this is not Collada: it starts with <{:.40}>",
        tree.root().name()
    );
    let document = Document::new(tree.root(), source);
    let stated = Stated { up: document.up.is_some(), unit: document.unit.is_some(), ..Stated::default() };
    let mut model = Model { stated, ..Model::default() };
    let places = nodes::read(&document, &mut model)?;
    model.animations = animation::read(&document, &places, &model)?;
    let turn = match document.up {
        Some("Z_UP") => transform::standing_up(Up::Z),
        Some("X_UP") => DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2),
        _ => DQuat::IDENTITY,
    };
    transform::convert(&mut model, turn, document.unit.unwrap_or(1.0));
    model
        .nodes
        .iter()
        .try_for_each(|node| transform::check(&node.transform).map_err(|cause| cause.within(&node.name)))?;
    Ok(model)
}
