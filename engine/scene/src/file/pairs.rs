//! Pairs and the rules of relations, to JSON and back.

use std::sync::Arc;

use longshot_ecs::{Pair, PairData, Reflect, RelationRules, Uuid, World};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use smol_str::SmolStr;

use super::error::{FileError, Source};
use super::record::Codec;

/// A source, a relation and a target.
pub(super) type PairKey = (Uuid, SmolStr, Uuid);

/// A [`PairKey`], and then the component that the pair carries, if any, as `{name: fields}`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(expecting = "a source, a relation, a target and perhaps data")]
pub(super) struct StoredPair(
    Uuid,
    SmolStr,
    Uuid,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Map<String, Value>>,
);

impl StoredPair {
    pub(super) fn new((source, relation, target): PairKey, data: Option<Map<String, Value>>) -> Self {
        Self(source, relation, target, data)
    }

    pub(super) fn split(self) -> (PairKey, Option<Map<String, Value>>) {
        ((self.0, self.1, self.2), self.3)
    }
}

/// A pair with its data.
pub(super) type FullPair = (Pair, Option<PairData>);

pub(super) fn with_data(world: &World, pair: Pair) -> FullPair {
    let data = world.authored_pair_data(&pair).cloned();
    (pair, data)
}

impl Codec<'_> {
    pub(super) fn write_pair(self, (Pair { source, relation, target }, data): FullPair) -> StoredPair {
        let entry = data.map(|data| match data {
            PairData::Known(component) => (component.name().to_owned(), self.component_value(&component)),
            PairData::Unknown(unknown) => Arc::unwrap_or_clone(unknown),
        });
        StoredPair(source, relation, target, entry.map(|entry| Map::from_iter([entry])))
    }

    pub(super) fn read_pair(self, file: Source<'_>, pair: &StoredPair) -> Result<FullPair, FileError> {
        let &StoredPair(source, ref relation, target, ref data) = pair;
        let fault = |cause: &dyn std::fmt::Display| {
            FileError::new(file.path, format_args!("the pair ({relation}, {target}) of {source}: {cause}"))
        };
        let mut components = data.iter().flatten();
        let data = match (components.next(), components.next()) {
            (None, _) => None,
            (Some((name, fields)), None) => {
                let known = self.read_component(name, fields, false).map_err(|error| fault(&error))?;
                let unknown = || PairData::Unknown(Arc::new((name.clone(), fields.clone())));
                Some(known.map_or_else(unknown, PairData::Known))
            }
            _ => return Err(fault(&"a pair carries at most one component")),
        };
        Ok((Pair { source, relation: relation.clone(), target }, data))
    }
}

/// The rules that version 1 began without are written only when they are on, so its files save as they were.
pub(super) fn rules_value(rules: RelationRules) -> Value {
    let mut value = rules.to_value();
    if let Value::Object(fields) = &mut value {
        fields.retain(|name, on| *on == true || !["transitive", "symmetric"].contains(&name.as_str()));
    }
    value
}
