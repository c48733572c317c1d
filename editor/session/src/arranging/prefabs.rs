//! Getting a prefab to make more of something from.

use longshot_ecs::{Component, Edit, Entity, Error, Result, World};
use longshot_scene::components::{ArrayCopy, Transform};
use longshot_scene::materials::MADE_OF;

use crate::actions::make_template;

/// The prefab that `entity` is an unchanged instance of. Anything else becomes an instance of a new one.
pub(super) fn prefab_for(edit: &mut Edit, entity: Entity) -> Result<Entity> {
    refuse_part(edit, entity)?;
    if let Some(base) = edit.base(entity).filter(|&base| edit.is_template(base) && is_unchanged(edit, entity))
    {
        return Ok(base);
    }
    let template = make_template(edit, entity)?;
    edit.remove::<ArrayCopy>(template)?;
    take_off_material(edit, entity).map(|()| template)
}

fn is_unchanged(world: &World, instance: Entity) -> bool {
    let id = world.id(instance);
    let overrides = world.record(id).and_then(|record| record.overrides);
    let mut own = overrides.iter().flat_map(|overrides| &overrides.components);
    own.all(|own| [Transform::ID, ArrayCopy::ID].contains(&own.value.id()))
        && world.part_records(id).next().is_none()
        && world.authored_pairs_of(id).next().is_none()
        && world.subtree(instance).all(|below| world.instance_root(below) == Some(instance))
}

pub(super) fn refuse_part(world: &World, entity: Entity) -> Result<()> {
    let Some(whole) = world.instance_root(entity).filter(|_| world.is_part(entity)) else { return Ok(()) };
    Err(Error::refused(format_args!(
        "{} is a part of {}: select the whole",
        world.name(entity),
        world.path(whole)
    )))
}

/// Leaves the entity wearing what its base does.
pub(super) fn take_off_material(edit: &mut Edit, entity: Entity) -> Result<()> {
    let own = edit.authored_pairs_of(edit.id(entity)).filter(|pair| pair.relation == MADE_OF);
    let worn = Vec::from_iter(own.filter_map(|pair| edit.entity(pair.target)));
    worn.into_iter().try_for_each(|material| edit.unrelate(entity, MADE_OF, material))
}

/// What an instance of `prefab` is called.
pub(super) fn instance_name(world: &World, prefab: Entity) -> String {
    match world.get::<longshot_scene::components::Model>(prefab).filter(|_| world.base(prefab).is_none()) {
        Some(model) => model.path.path().file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        None => world.name(prefab).trim_end_matches(" Prefab").to_owned(),
    }
}
