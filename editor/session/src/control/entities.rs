//! The methods that read and edit entities. Each edit is one step of the history.

use longshot_ecs::{Component, Edit, Entity, Error, Expression, PairData, Reflect, Result, World};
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
    session.add_method("relate", relate);
    session.add_method("relation", relation);
    session.add_method("unrelate", |session, Pair { entity, relation, target }| {
        let unrelate = |edit: &mut Edit, entity| edit.unrelate(entity, &relation, edit.lookup(&target)?);
        edit(session, &format!("Remove {relation}"), &entity, unrelate)
    });
    session.add_method("query", |session, Query { expr }| {
        session.active_mut().unfold_for_query(&expr)?;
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
struct Pair {
    entity: String,
    relation: String,
    target: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Relate {
    entity: String,
    relation: String,
    target: String,
    data: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rules {
    name: String,
    exclusive: Option<bool>,
    acyclic: Option<bool>,
    transitive: Option<bool>,
    symmetric: Option<bool>,
    on_target_deleted: Option<String>,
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

fn relate(session: &mut Session, Relate { entity, relation, target, data }: Relate) -> MethodResult {
    if data.as_ref().is_some_and(|data| data.len() > 1) {
        return Err(MethodError::bad_parameter("data: a pair carries at most one component"));
    }
    let scene_file = session.document.path().map(ToOwned::to_owned);
    edit(session, &format!("Add {relation}"), &entity, |edit, entity| {
        let target = edit.lookup(&target)?;
        let Some(data) = data else { return edit.relate(entity, &relation, target) };
        let present = edit.pair_data(entity, &relation, target);
        let read = |(name, fields): (String, Value)| {
            let fields = links::inward(edit, scene_file.as_deref(), &name, fields)?;
            let old = present.as_ref().and_then(PairData::component).filter(|old| old.name() == name);
            Ok::<_, Error>(old.unwrap_or(&edit.registry().require(&name)?.default).patched(&fields)?)
        };
        let value = data.into_iter().next().map(read).transpose()?;
        edit.set_pair_data(entity, &relation, target, value)
    })
}

fn relation(session: &mut Session, given: Rules) -> MethodResult {
    let Rules { name, exclusive, acyclic, transitive, symmetric, on_target_deleted } = given;
    let mut rules = session.active().world().relation_rules(&name);
    let mut changes = json!({
        "exclusive": exclusive,
        "acyclic": acyclic,
        "transitive": transitive,
        "symmetric": symmetric,
        "on_target_deleted": on_target_deleted,
    });
    changes.as_object_mut().into_iter().for_each(|changes| changes.retain(|_, value| !value.is_null()));
    if changes != json!({}) {
        rules.patch(&changes).map_err(MethodError::bad_parameter)?;
        step(session, &format!("Set the rules of {name}"), |edit| edit.define_relation(&name, rules))?;
    }
    Ok(rules.to_value())
}

fn inspect(session: &mut Session, OneEntity { entity }: OneEntity) -> MethodResult {
    let world = session.active().world();
    let entity = world.lookup(&entity)?;
    let mut components = Map::new();
    for info in world.components(entity) {
        components
            .insert(info.name.into(), links::outward(world, info.name, world.property(entity, info.name)?)?);
    }
    let mut pairs = Vec::new();
    for (name, target) in world.pairs(entity) {
        let path = world.path(target);
        pairs.push(match world.pair_data(entity, &name, target) {
            None => json!([name, path]),
            Some(PairData::Unknown(data)) => json!([name, path, { &data.0: data.1 }]),
            Some(PairData::Known(data)) => {
                json!([name, path, { data.name(): links::outward(world, data.name(), data.to_value())? }])
            }
        });
    }
    Ok(json!({
        "id": world.id(entity),
        "path": world.path(entity),
        "base": world.original(entity).map(|original| original.path()),
        "children": paths(world, world.children(entity).iter().copied()),
        "components": components,
        "pairs": pairs,
    }))
}
