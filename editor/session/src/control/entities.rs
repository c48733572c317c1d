//! The methods that read and edit entities. Each edit is one step of the history.

use longshot_ecs::{Component, Edit, Entity, Error, Expression, Result, World};
use longshot_scene::Kept;
use longshot_scene::components::Transform;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{MethodError, MethodResult, links};
use crate::Session;
use crate::timeline::playhead::Playhead;

pub(super) fn register(session: &mut Session) {
    session.add_method("spawn", spawn);
    session.add_method("get", |session, Property { entity, property }| {
        let world = session.active().world();
        let value = world.property(world.lookup(&entity)?, &property);
        value.and_then(|value| links::outward(world, &property, value)).map_err(coded)
    });
    session.add_method("set", set);
    session.add_method("remove", |session, Removal { entity, component }| {
        edit(session, &format!("Remove {component}"), &entity, |edit, entity| {
            edit.remove_component(entity, &component)
        })
    });
    session.add_method("revert", |session, Property { entity, property }| {
        edit(session, &format!("Revert {property}"), &entity, |edit, entity| edit.revert(entity, &property))
    });
    session.add_method("delete", |session, OneEntity { entity }| {
        edit(session, "Delete", &entity, |edit, entity| edit.despawn(entity))
    });
    session.add_method("rename", |session, Rename { entity, name }| {
        edit(session, "Rename", &entity, |edit, entity| edit.rename(entity, &name))
    });
    session.add_method("reparent", reparent);
    session.add_method("relate", |session, Relation { entity, relation, target }| {
        let relate = |edit: &mut Edit, entity| edit.relate(entity, &relation, edit.lookup(&target)?);
        edit(session, &format!("Add {relation}"), &entity, relate)
    });
    session.add_method("unrelate", |session, Relation { entity, relation, target }| {
        let unrelate = |edit: &mut Edit, entity| edit.unrelate(entity, &relation, edit.lookup(&target)?);
        edit(session, &format!("Remove {relation}"), &entity, unrelate)
    });
    session.add_method("query", |session, Query { expr }| {
        let world = session.active().world();
        Ok(paths(world, Expression::parse(&expr).map_err(MethodError::bad_parameter)?.evaluate(world)?))
    });
    session.add_method("inspect", inspect);
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spawn {
    name: Option<String>,
    parent: Option<String>,
    components: Option<Map<String, Value>>,
    is_a: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OneEntity {
    entity: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Property {
    entity: String,
    property: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Assignment {
    entity: String,
    property: String,
    value: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Removal {
    entity: String,
    component: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rename {
    entity: String,
    name: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reparent {
    entity: String,
    /// It may be `null`, but not left out.
    #[serde(deserialize_with = "Option::deserialize")]
    parent: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Relation {
    entity: String,
    relation: String,
    target: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {
    expr: String,
}

pub(super) fn paths(world: &World, entities: impl IntoIterator<Item = Entity>) -> Value {
    entities.into_iter().map(|entity| world.path(entity)).collect()
}

/// A value, field or component that no scene would take is a bad parameter; the rest are refusals.
fn coded(error: Error) -> MethodError {
    match error {
        Error::Value(_) | Error::UnknownComponent(_) => MethodError::bad_parameter(error),
        _ => error.into(),
    }
}

fn step<R>(
    session: &mut Session,
    name: &str,
    body: impl FnOnce(&mut Edit) -> Result<R>,
) -> Result<R, MethodError> {
    session.cancel_drag();
    let result = session.active_mut().edit(name, body).map_err(coded)?;
    session.request_frame();
    Ok(result)
}

fn edit(
    session: &mut Session,
    name: &str,
    entity: &str,
    body: impl FnOnce(&mut Edit, Entity) -> Result<()>,
) -> MethodResult {
    step(session, name, |edit| body(edit, edit.lookup(entity)?))?;
    Ok(Value::Null)
}

fn spawn(session: &mut Session, Spawn { name, parent, components, is_a }: Spawn) -> MethodResult {
    let (name, scene_file) = (name.unwrap_or_default(), session.document.path().map(ToOwned::to_owned));
    let id = step(session, format!("Add {name}").trim_end(), |edit| {
        let parent = parent.map(|parent| edit.lookup(&parent)).transpose()?;
        let entity = match is_a {
            Some(base) => edit.instantiate(&name, parent, edit.lookup(&base)?)?,
            None => edit.spawn(&name, parent, ())?,
        };
        for (component, fields) in components.into_iter().flatten() {
            // A tag has no fields to give, so scripts say so in several ways.
            let fields = if fields.is_null() || fields == true { json!({}) } else { fields };
            let fields = links::inward(edit, scene_file.as_deref(), &component, fields)?;
            edit.set_component(entity, &component, &fields)?;
        }
        Ok(edit.id(entity))
    })?;
    Ok(json!({"id": id}))
}

fn set(session: &mut Session, Assignment { entity, property, value }: Assignment) -> MethodResult {
    let value =
        links::inward(session.active().world(), session.document.path(), &property, value).map_err(coded)?;
    session.cancel_drag();
    let entity = session.active().world().lookup(&entity)?;
    let playhead = Playhead::apart_from_tracks(session, entity);
    step(session, &format!("Set {property}"), |edit| {
        // An entity without a Transform already sits where the default one would put it.
        if property.split('.').next() == Some(Transform::NAME) && !edit.has::<Transform>(entity) {
            edit.set(entity, Transform::IDENTITY)?;
        }
        playhead.set_property(edit, entity, &property, &value)
    })?;
    match value.as_object().filter(|_| !property.contains('.')) {
        // A component keeps the fields that are left out.
        Some(fields) => {
            fields.keys().for_each(|field| playhead.hold(session, &format!("{property}.{field}")))
        }
        None => playhead.hold(session, &property),
    }
    Ok(Value::Null)
}

fn reparent(session: &mut Session, Reparent { entity, parent }: Reparent) -> MethodResult {
    let kept = step(session, "Reparent", |edit| {
        let parent = parent.map(|parent| edit.lookup(&parent)).transpose()?;
        longshot_scene::reparent(edit, edit.lookup(&entity)?, parent)
    })?;
    match kept {
        Kept::Pose => {}
        Kept::Position => {
            tracing::warn!("'{entity}' kept only its position: the rest of its pose would need shear")
        }
        Kept::Nothing => tracing::warn!("'{entity}' has moved: its new parent is scaled to nothing"),
    }
    Ok(Value::Null)
}

fn inspect(session: &mut Session, OneEntity { entity }: OneEntity) -> MethodResult {
    let world = session.active().world();
    let entity = world.lookup(&entity)?;
    let mut components = Map::new();
    for info in world.components(entity) {
        components
            .insert(info.name.into(), links::outward(world, info.name, world.property(entity, info.name)?)?);
    }
    let pairs: Value =
        world.pairs(entity).into_iter().map(|(name, target)| json!([name, world.path(target)])).collect();
    Ok(json!({
        "id": world.id(entity),
        "path": world.path(entity),
        "base": world.base(entity).map(|base| world.path(base)),
        "children": paths(world, world.children(entity).iter().copied()),
        "components": components,
        "pairs": pairs,
    }))
}
