//! References inside values: scripts name entities by path, and files from the working folder.

use std::path::Path;

use longshot_ecs::{Error, PropertyPath, Result, Schema, Value, World};
use longshot_scene::file;

/// Calls `visit` with each reference in `value`, which is the value of `property`.
fn visit(
    world: &World,
    property: &str,
    value: &mut Value,
    visit: &mut dyn FnMut(&Schema, &mut Value),
) -> Result<()> {
    let path = PropertyPath::parse(property)?;
    let info = world.registry().require(path.component)?;
    if !info.refers_to_entities && !info.refers_to_assets {
        return Ok(());
    }
    if path.steps.is_empty() {
        Schema::Struct(info.schema.clone()).visit_links(value, visit);
    } else if let Some(schema) = path.schema(&info.schema) {
        schema.visit_links(value, visit);
    }
    Ok(())
}

/// A script's value as the world takes it. A file that is not in the working folder may be beside the scene.
pub(super) fn inward(
    world: &World,
    scene_file: Option<&Path>,
    property: &str,
    mut value: Value,
) -> Result<Value> {
    let mut unknown = None;
    visit(world, property, &mut value, &mut |schema, value| match (schema, value.as_str()) {
        (Schema::Entity, Some(name)) => match world.find(name) {
            Some(entity) => *value = world.id(entity).to_string().into(),
            None => unknown = Some(Error::UnknownEntity(name.to_owned())),
        },
        (Schema::Asset, Some(path)) if !path.is_empty() => {
            let beside_scene = scene_file.and_then(Path::parent).map(|folder| folder.join(path));
            let path = beside_scene
                .filter(|beside| !Path::new(path).exists() && beside.exists())
                .unwrap_or(path.into());
            *value = file::absolute(&path).to_string_lossy().into();
        }
        _ => {}
    })?;
    unknown.map_or(Ok(value), Err)
}

/// A value as a script is given it. A reference to a deleted entity stays a UUID.
pub(super) fn outward(world: &World, property: &str, mut value: Value) -> Result<Value> {
    visit(world, property, &mut value, &mut |schema, value| {
        if let Some(entity) =
            value.as_str().filter(|_| *schema == Schema::Entity).and_then(|id| world.find(id))
        {
            *value = world.path(entity).into();
        }
    })?;
    Ok(value)
}
