//! Deleting an entity clears the fields that name it. Where a merge brings the entity back, it brings those too.

use longshot_ecs::Uuid;
use serde_json::Value;

use super::same;
use super::uses::id_in;

/// Takes each field of `kept` that `merged` has too, but for references to what `is_revived`. Both hold components.
pub(super) fn revive(merged: &mut Value, kept: &Value, is_revived: &impl Fn(Uuid) -> bool) {
    for (name, component) in merged.as_object_mut().into_iter().flatten() {
        for (field, value) in component.as_object_mut().into_iter().flatten() {
            if let Some(whole) = kept[name].get(field).filter(|whole| is_cleared(whole, value, is_revived)) {
                value.clone_from(whole);
            }
        }
    }
}

fn is_cleared(whole: &Value, value: &Value, is_revived: &impl Fn(Uuid) -> bool) -> bool {
    let is_gone = |value: &Value| id_in(value).is_some_and(is_revived);
    match (whole, value) {
        (_, Value::Null) if is_gone(whole) => true,
        (Value::Array(all), Value::Array(items)) => {
            // A list loses such an item, and one of a fixed length keeps its place.
            let left: Vec<_> = all.iter().filter(|item| all.len() == items.len() || !is_gone(item)).collect();
            left.len() == items.len() && left.iter().zip(items).all(|(a, b)| is_cleared(a, b, is_revived))
        }
        (Value::Object(all), Value::Object(fields)) => {
            all.len() == fields.len()
                && all.iter().all(|(key, a)| fields.get(key).is_some_and(|b| is_cleared(a, b, is_revived)))
        }
        _ => same(whole, value),
    }
}
