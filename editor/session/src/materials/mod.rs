//! Making materials, and putting them on things.

mod extracting;
mod importing;
mod relinking;
#[cfg(test)]
mod tests;
mod wearing;

use std::path::PathBuf;

use glam::Vec3;
use longshot_ecs::{Edit, Entity, Result};
use longshot_scene::materials::Surface;

use crate::{Command, CommandResult, Session};
pub use extracting::can_extract;
pub use importing::import;
pub use relinking::{missing, relink};
pub use wearing::{Part, Source, Spot, put_on, selection_spots, spot_at, take_off};

/// The entity that new materials are put under.
const FOLDER: &str = "Materials";

/// Adds the commands and control methods of materials.
pub fn register(session: &mut Session) {
    let commands = [
        Command::new("new_material", "New Material", new_material)
            .help("Makes a plain material, and puts it on the selection."),
        Command::new("new_material_variant", "New Variant", new_variant)
            .help("Makes a material that follows the selected one, but for the fields that you change.")
            .needs(|session| selected(session).is_some(), "Select a material first."),
        Command::new("extract_materials", "Extract Materials", extracting::extract)
            .help("Makes the materials of the selected models ones that you can edit.")
            .needs(|session| !session.selection.is_empty(), "Select a model first."),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command.menu("Add/Material")));
    extracting::register(session);
    importing::register(session);
    relinking::register(session);
}

fn selected(session: &Session) -> Option<Entity> {
    let world = session.active().world();
    world.entity(session.selection.primary()?).filter(|&entity| world.has::<Surface>(entity))
}

fn add(edit: &mut Edit, name: &str, surface: Surface) -> Result<Entity> {
    let folder = edit.child_named(None, FOLDER).filter(|&folder| !edit.is_template(folder));
    let folder = folder.map_or_else(|| edit.spawn(FOLDER, None, ()), Ok)?;
    edit.spawn(name, Some(folder), (surface,))
}

/// Where pictures are written that come out of archives and models.
fn home(session: &Session) -> PathBuf {
    let beside = session.document.path().and_then(|scene| scene.parent());
    longshot_scene::file::absolute(beside.unwrap_or(&session.folders.state)).join("materials")
}

fn new_material(session: &mut Session) -> CommandResult {
    let (spots, surface) =
        (selection_spots(session), Surface { base_color: Vec3::splat(0.6), ..Surface::default() });
    let id = session.active_mut().edit("New Material", |edit| {
        let material = add(edit, "Material", surface)?;
        spots.iter().try_for_each(|spot| spot.wear(edit, material))?;
        Ok(edit.id(material))
    })?;
    session.selection.set([id]);
    Ok(())
}

fn new_variant(session: &mut Session) -> CommandResult {
    let base = selected(session).ok_or("Select a material first.")?;
    let id = session.active_mut().edit("New Variant", |edit| {
        let (name, parent) = (format!("{} variant", edit.name(base)), edit.parent(base));
        edit.instantiate(&name, parent, base).map(|variant| edit.id(variant))
    })?;
    session.selection.set([id]);
    Ok(())
}
