//! Selecting what is like the selection, or under it.

use longshot_ecs::{Entity, World};
use longshot_scene::components::{Block, Mesh};
use longshot_scene::materials::{material_of, wearers};
use rustc_hash::FxHashSet;

use crate::actions::shared::{on_selection, select, selected};
use crate::selected::selected_tops;
use crate::{CommandResult, Session};

pub(super) fn register(session: &mut Session) {
    let commands = [
        on_selection("select_children", "Select Children", 20, children).keys(&["Ctrl+Down"]),
        on_selection("select_same_model", "Select Same Model", 21, same_model)
            .help("Add the other instances of its model or prefab, or the Blocks of its shape and size."),
        on_selection("select_same_material", "Select Same Material", 21, same_material)
            .help("Select all that wears a material of the selection."),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command.menu("Edit/Select")));
}

fn children(session: &mut Session) -> CommandResult {
    let world = session.active().world();
    let below = Vec::from_iter(selected(session).flat_map(|entity| world.children(entity)).copied());
    if below.is_empty() {
        return Err("Nothing selected has children".into());
    }
    select(session, below);
    Ok(())
}

/// Selects those of `found` that are shown.
fn take(session: &mut Session, mut found: Vec<Entity>, otherwise: &str) -> CommandResult {
    found.retain(|&entity| !session.active().scene().is_hidden(entity));
    if found.is_empty() {
        return Err(otherwise.into());
    }
    select(session, found);
    session.notify(crate::selected::step_name(session, "Selected", session.selection.ids()));
    Ok(())
}

/// The prefab or model that an instance comes from in the end.
fn first_base(world: &World, entity: Entity) -> Option<Entity> {
    let whole = |entity: &Entity| !world.is_part(*entity);
    std::iter::successors(Some(entity).filter(whole), |&heir| world.base(heir)).skip(1).last()
}

fn same_model(session: &mut Session) -> CommandResult {
    let world = session.active().world();
    let form = |block: &Block| (block.shape, block.size.to_array().map(f64::to_bits));
    let (mut bases, mut forms, mut meshes) =
        (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    for entity in selected(session) {
        match first_base(world, entity).or(Some(entity).filter(|&entity| world.is_template(entity))) {
            Some(base) => _ = bases.insert(base),
            None => {
                forms.extend(world.get::<Block>(entity).map(|block| form(&block)));
                meshes.extend(world.cloned::<Mesh>(entity).map(|mesh| (mesh.index, mesh.model)));
            }
        }
    }
    let (mut found, mut waiting) = (Vec::from_iter(selected(session)), Vec::from_iter(bases));
    while let Some(base) = waiting.pop() {
        let first = found.len();
        found.extend(world.heirs(base));
        waiting.extend(&found[first..]);
    }
    if !forms.is_empty() {
        let mut blocks = world.query::<(Entity, &Block)>();
        found.extend(
            blocks.iter().filter(|(_, block)| forms.contains(&form(block))).map(|(entity, _)| entity),
        );
    }
    if !meshes.is_empty() {
        // The number is quicker to look up than the path, and rules most out.
        let numbers: FxHashSet<_> = meshes.iter().map(|(index, _)| *index).collect();
        let is_same =
            |mesh: &Mesh| numbers.contains(&mesh.index) && meshes.contains(&(mesh.index, mesh.model.clone()));
        found.extend(
            world
                .query::<(Entity, &Mesh)>()
                .iter()
                .filter(|(_, mesh)| is_same(mesh))
                .map(|(entity, _)| entity),
        );
    }
    take(session, found, "Nothing of that model is shown")
}

/// A model or an instance is taken whole, unless a part is selected.
fn same_material(session: &mut Session) -> CommandResult {
    let (scene, world) = (session.active().scene(), session.active().world());
    let worn =
        |entity| [entity].into_iter().chain(world.ancestors(entity)).find_map(|e| material_of(world, e));
    let (mut authored, mut imported) = (FxHashSet::default(), FxHashSet::default());
    for entity in selected_tops(session).into_iter().flat_map(|top| world.subtree(top)) {
        match worn(entity) {
            Some(material) => _ = authored.insert(material),
            None => imported.extend(
                scene.instance(entity).iter().flat_map(|own| &own.mesh.primitives).map(|p| p.material.key()),
            ),
        }
    }
    let mut found = Vec::from_iter(authored.iter().flat_map(|&material| wearers(world, material)));
    found.retain(|entity| !authored.contains(entity) || scene.instance(*entity).is_some());
    if !imported.is_empty() {
        let same = scene
            .instances()
            .filter(|(_, own)| own.mesh.primitives.iter().any(|p| imported.contains(&p.material.key())));
        found.extend(same.map(|(entity, _)| entity));
    }
    if !selected(session).any(|entity| world.is_part(entity)) {
        found.iter_mut().for_each(|entity| *entity = world.instance_root(*entity).unwrap_or(*entity));
    }
    take(session, found, "The selection wears no material")
}
