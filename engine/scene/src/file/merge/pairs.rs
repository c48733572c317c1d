//! Merges pairs, their data, and the rules of their relations.

use std::collections::{BTreeMap, BTreeSet};

use longshot_ecs::{Registry, RelationRules, Uuid};
use serde_json::{Map, Value};

use super::{Clash, Merger, OURS, SIDE_NAMES, Side, THEIRS, agree, describe, other_than, same_keys};
use crate::file::pairs::{PairKey, StoredPair, rules_value};

/// One version's pairs.
#[derive(Default)]
pub(super) struct Pairs {
    pub(super) keys: BTreeSet<PairKey>,
    /// In a merge, also that of pairs which are left out and may be brought back.
    pub(super) data: BTreeMap<PairKey, Value>,
}

impl Pairs {
    pub(super) fn new(stored: Vec<StoredPair>) -> Self {
        let mut pairs = Self::default();
        for (key, data) in stored.into_iter().map(StoredPair::split) {
            pairs.data.extend(data.map(|data| (key.clone(), data.into())));
            pairs.keys.insert(key);
        }
        pairs
    }

    pub(super) fn stored(&self) -> impl Iterator<Item = StoredPair> {
        let data = |key| self.data.get(key).and_then(Value::as_object).cloned();
        self.keys.iter().map(move |key| StoredPair::new(key.clone(), data(key)))
    }

    fn complete(&mut self, is_symmetric: impl Fn(&PairKey) -> bool) {
        for key in self.keys.iter().filter(|key| is_symmetric(key)).cloned().collect::<Vec<_>>() {
            if let Some(data) = self.data.get(&key).cloned() {
                self.data.entry(reversed(&key)).or_insert(data);
            }
            self.keys.insert(reversed(&key));
        }
    }
}

fn reversed((source, relation, target): &PairKey) -> PairKey {
    (*target, relation.clone(), *source)
}

/// Those of the registry's relations whose names no side uses for a relation of its own, with several targets.
pub(super) fn declared_rules(registry: &Registry, sides: &[Side<'_>; 3]) -> Map<String, Value> {
    let has_several = |name: &str, side: &Side<'_>| {
        let sources = side.pairs.keys.iter().filter(|key| key.1 == name).map(|key| key.0);
        sources.clone().zip(sources.skip(1)).any(|(first, second)| first == second)
    };
    let declared = registry.declared_relations().iter();
    let kept = declared
        .filter(|(name, rules)| !rules.exclusive || !sides.iter().any(|side| has_several(name, side)));
    kept.map(|&(name, rules)| (name.into(), rules_value(rules))).collect()
}

impl Merger {
    pub(super) fn merge_relations(&mut self, sides: &mut [Side<'_>; 3]) {
        // A relation without rules has the defaults, so two sides that each turn one on do not conflict.
        let mut base = sides[0].globals.relations.clone();
        let [ours, theirs] = [OURS, THEIRS].map(|side| &sides[side].globals.relations);
        for name in ours.keys().filter(|name| theirs.contains_key(*name)) {
            base.entry(name).or_insert_with(|| rules_value(RelationRules::default()));
        }
        self.globals.relations = self.merge_fields("relations", 1, [&base, ours, theirs]);
        // What one side did to a pair, it then did both ways, even if only the other made it symmetric.
        sides.iter_mut().for_each(|side| side.pairs.complete(|key| self.has_rule(key, "symmetric")));

        let [base, ours, theirs] = sides.each_ref().map(|side| &side.pairs);
        for key in ours.keys.union(&theirs.keys) {
            self.merge_pair(key, [base, ours, theirs]);
        }
        for key in theirs.keys.difference(&ours.keys) {
            if self.pairs.keys.contains(key) && self.has_rival(key) && self.has_rival_among(key, &ours.keys) {
                self.clash_of_pair(key, "the two sides chose different targets".into());
                self.remove_pair(key);
            }
        }
        while let Some(key) = self.pairs.keys.iter().find(|key| self.has_rival(key)).cloned() {
            self.clash_of_pair(&key, "one side made it exclusive, and the other added a target".into());
            let rules = self.globals.relations.entry(key.1.as_str());
            rules.or_insert_with(|| rules_value(RelationRules::default()))["exclusive"] = false.into();
        }
    }

    fn merge_pair(&mut self, key: &PairKey, sides: [&Pairs; 3]) {
        let (has, data) = (sides.map(|side| side.keys.contains(key)), sides.map(|side| side.data.get(key)));
        let clashes = self.clashes.len();
        let (is_kept, merged) = if has[OURS] && has[THEIRS] {
            (true, agree(data).map_or_else(|| self.merge_data(key, data), Option::<&Value>::cloned))
        } else {
            let keeper = if has[OURS] { OURS } else { THEIRS };
            let is_changed = has[0] && agree([data[0], data[keeper], Some(&Value::Null)]).is_none();
            if is_changed {
                let [deleter, changer] = [other_than(keeper), keeper].map(|side| SIDE_NAMES[side]);
                self.clash_of_pair(key, format!("deleted in {deleter} and changed in {changer}"));
            }
            (is_changed || !has[0], data[keeper].cloned())
        };
        // Its reverse has the same conflicts.
        if key.0 > key.2 && self.has_rule(key, "symmetric") {
            self.clashes.truncate(clashes);
        }
        self.pairs.keys.extend(is_kept.then(|| key.clone()));
        self.pairs.data.extend(merged.map(|data| (key.clone(), data)));
    }

    /// Field by field, if both sides have the same component.
    fn merge_data(&mut self, key: &PairKey, data: [Option<&Value>; 3]) -> Option<Value> {
        let empty = Map::new();
        let [base, ours, theirs] = data.map(|data| data.and_then(Value::as_object).unwrap_or(&empty));
        if !same_keys(ours, theirs) {
            self.clash_of_pair(key, describe(data));
            return data[OURS].or(data[THEIRS]).cloned();
        }
        self.subject = Some(key.0);
        let merged = self.merge_fields(&format!("({}, {})", key.1, key.2), 1, [base, ours, theirs]);
        self.subject = None;
        Some(merged.into())
    }

    pub(super) fn remove_pair(&mut self, key: &PairKey) {
        self.pairs.keys.remove(key);
        if self.has_rule(key, "symmetric") {
            self.pairs.keys.remove(&reversed(key));
        }
    }

    fn has_rule(&self, (_, relation, _): &PairKey, rule: &str) -> bool {
        let rules = self.globals.relations.get(relation.as_str()).or(self.declared.get(relation.as_str()));
        rules.is_some_and(|rules| rules[rule] == true)
    }

    /// Whether the pair's relation is exclusive, and its source has another target.
    pub(super) fn has_rival(&self, key: &PairKey) -> bool {
        self.has_rival_among(key, &self.pairs.keys)
    }

    fn has_rival_among(&self, key: &PairKey, keys: &BTreeSet<PairKey>) -> bool {
        let is_contested = |key @ (source, relation, _): &PairKey| {
            let [first, last] = [Uuid::nil(), Uuid::max()].map(|target| (*source, relation.clone(), target));
            keys.range(first..=last).any(|other| other != key)
        };
        self.has_rule(key, "exclusive")
            && (is_contested(key) || self.has_rule(key, "symmetric") && is_contested(&reversed(key)))
    }

    pub(super) fn clash_of_pair(&mut self, (source, relation, target): &PairKey, detail: String) {
        let field = format!("({relation}, {target})");
        self.clashes.push(Clash { entity: Some(*source), field, detail, user: None });
    }
}
