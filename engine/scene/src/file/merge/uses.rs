//! Finds the entities that one side has changed, built on or referred to, and the other has not.

use std::collections::BTreeSet;

use longshot_ecs::Uuid;
use serde_json::Value;

use super::same;

/// The keys that name an entity which must exist.
const NEEDS: [&str; 4] = ["parent", "within", "is_a", "part_of"];

/// Work of one side that is lost if `target` is gone.
pub(super) struct Use {
    /// The side, as an index.
    pub(super) keeper: usize,
    pub(super) target: Uuid,
    /// The instance that the target is a part of, where the file says so.
    pub(super) instance: Option<Uuid>,
    /// `None` for a singleton.
    pub(super) user: Option<Uuid>,
    /// The key or field that names the target; empty if the user is the target, a part with overrides.
    pub(super) field: String,
}

impl Use {
    /// Whether it is the target that matters, with all under it, and not just a place in the tree.
    pub(super) fn needs_whole(&self) -> bool {
        !["parent", "within", "part_of"].contains(&self.field.as_str())
    }
}

pub(super) fn id_in(value: &Value) -> Option<Uuid> {
    Uuid::try_parse(value.as_str()?).ok()
}

/// The uses in `entity` that `other`, its version on the side that is not `keeper`, does not have.
pub(super) fn of_entity(keeper: usize, id: Uuid, entity: &Value, other: &Value) -> Vec<Use> {
    let using = |target, instance: &Value, field: &str| Use {
        keeper,
        target,
        instance: id_in(instance),
        user: Some(id),
        field: field.to_owned(),
    };
    let mut uses = of_components(keeper, Some(id), &entity["components"], &other["components"]);
    for key in NEEDS.into_iter().filter(|&key| entity[key] != other[key]) {
        let instance = if key == "parent" { &entity["within"] } else { &Value::Null };
        uses.extend(id_in(&entity[key]).map(|target| using(target, instance, key)));
    }
    let overrides = ["name", "parent", "order", "components"];
    let is_new = |key| entity.get(key).is_some_and(|value| adds_to(value, other.get(key)));
    if entity.get("part_of").is_some() && overrides.into_iter().any(is_new) {
        uses.push(using(id, &entity["part_of"], ""));
    }
    uses
}

/// Any UUID counts as a reference, since the program may not know the component.
pub(super) fn of_components(
    keeper: usize,
    user: Option<Uuid>,
    components: &Value,
    other: &Value,
) -> Vec<Use> {
    let mut uses = Vec::new();
    for (name, component) in components.as_object().into_iter().flatten() {
        for (field, value) in component.as_object().into_iter().flatten() {
            let (mut ids, mut old) = (BTreeSet::new(), BTreeSet::new());
            collect_ids(value, &mut ids);
            collect_ids(&other[name][field], &mut old);
            let using =
                |&target| Use { keeper, target, instance: None, user, field: format!("{name}.{field}") };
            uses.extend(ids.difference(&old).map(using));
        }
    }
    uses
}

fn collect_ids(value: &Value, ids: &mut BTreeSet<Uuid>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_ids(item, ids)),
        Value::Object(fields) => fields.values().for_each(|field| collect_ids(field, ids)),
        _ => ids.extend(id_in(value)),
    }
}

/// Whether `value` says something that `other` does not. Reverting an override is not work to lose.
fn adds_to(value: &Value, other: Option<&Value>) -> bool {
    match (value, other) {
        (Value::Object(fields), Some(Value::Object(others))) => {
            fields.iter().any(|(key, field)| adds_to(field, others.get(key)))
        }
        _ => other.is_none_or(|other| !same(value, other)),
    }
}
