//! Three-way merging of scene files, by UUID and field.
//!
//! It works on the JSON, so components that this program does not know merge as well as any.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use longshot_ecs::{Registry, Uuid, World};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::error::{FileError, Source};
use super::sheet::{self, Globals, Sheet, StoredPair};

/// The keys that together say where an entity is. They merge as one.
const PLACE: [&str; 3] = ["parent", "within", "order"];
/// The keys that name an entity which must exist.
const NEEDS: [&str; 4] = ["parent", "within", "is_a", "part_of"];

/// The outcome of [`merge`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Merged {
    /// A scene that opens. Where the sides conflict it has ours, and it keeps what only one side deleted.
    pub text: String,
    pub conflicts: Vec<Conflict>,
}

/// Something that the two sides changed in different ways.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The entity's path and UUID, or `scene`.
    pub entity: String,
    /// Such as `Transform.translation`; empty for the whole entity.
    pub field: String,
    pub detail: String,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { entity, field, detail } = self;
        if field.is_empty() {
            write!(f, "{entity}: {detail}")
        } else {
            write!(f, "{entity}: {field}: {detail}")
        }
    }
}

struct Side<'a> {
    source: Source<'a>,
    entities: BTreeMap<Uuid, &'a RawValue>,
    pairs: BTreeSet<StoredPair>,
    globals: Globals,
}

impl<'a> Side<'a> {
    fn parse(path: &'a Path, text: &'a str, may_be_empty: bool) -> Result<Self, FileError> {
        let source = Source::new(path, text);
        let sheet =
            if may_be_empty && text.trim().is_empty() { Sheet::default() } else { Sheet::parse(source)? };
        let (entities, globals) = (sheet.entities_by_id(source)?, sheet.globals(source)?);
        Ok(Self { source, entities, pairs: sheet.pairs.into_iter().collect(), globals })
    }

    fn entity(&self, id: Uuid) -> Result<Option<Value>, FileError> {
        self.entities.get(&id).map(|raw| self.source.parse(raw.get())).transpose()
    }
}

/// Merges what `theirs` changed since `base` into `ours`. An empty `base` is a scene that both sides added.
pub fn merge(base: &Path, ours: &Path, theirs: &Path, registry: &Registry) -> Result<Merged, FileError> {
    let texts = [sheet::read_file(base)?, sheet::read_file(ours)?, sheet::read_file(theirs)?];
    let sides = [
        Side::parse(base, &texts[0], true)?,
        Side::parse(ours, &texts[1], false)?,
        Side::parse(theirs, &texts[2], false)?,
    ];
    let opens = |text: &str, path| super::read_text(&mut World::with_registry(registry.clone()), text, path);

    let mut merger = Merger::default();
    let ids: BTreeSet<Uuid> = sides.iter().flat_map(|side| side.entities.keys().copied()).collect();
    for &id in &ids {
        merger.merge_entity(id, [sides[0].entity(id)?, sides[1].entity(id)?, sides[2].entity(id)?]);
    }
    let pairs = merger.merge_pairs(&sides);
    merger.keep_needed(&sides)?;
    merger.subject = None;
    let mut merge_map = |name: &str, map: fn(&Globals) -> &Map<String, Value>| {
        merger.merge_fields(name, 1, sides.each_ref().map(|side| map(&side.globals)))
    };
    let relations = merge_map("relations", |globals| &globals.relations);
    let mut out = sheet::begin(Globals {
        relations,
        singletons: merge_map("singletons", |globals| &globals.singletons),
    });
    for entity in merger.entities.values() {
        out.item();
        out.entity(entity);
    }
    sheet::end(&mut out, pairs);

    let mut merged = Merged { text: out.into_text(), conflicts: merger.conflicts(&sides) };
    if let Err(error) = opens(&merged.text, ours) {
        opens(&texts[1], ours)?;
        opens(&texts[2], theirs)?;
        let detail =
            format!("the two sides' changes do not fit together, so nothing was merged: {}", error.cause);
        merged.conflicts.push(Conflict { entity: "scene".into(), field: String::new(), detail });
        merged.text.clone_from(&texts[1]);
    }
    Ok(merged)
}

#[derive(Default)]
struct Merger {
    entities: BTreeMap<Uuid, Value>,
    /// The entity being merged.
    subject: Option<Uuid>,
    /// An entity, a field and what is wrong.
    clashes: Vec<(Option<Uuid>, String, String)>,
}

impl Merger {
    fn clash(&mut self, field: &str, detail: String) {
        let field = field.strip_prefix("components.").unwrap_or(field);
        self.clashes.push((self.subject, field.to_owned(), detail));
    }

    fn merge_entity(&mut self, id: Uuid, mut versions: [Option<Value>; 3]) {
        self.subject = Some(id);
        let merged = match agree(versions.each_ref().map(Option::as_ref)) {
            Some(agreed) => agreed.cloned(),
            None => {
                // A part without a record is a part without overrides.
                let part_of = versions.iter().flatten().find_map(|entity| entity.get("part_of")).cloned();
                for version in versions.iter_mut().filter(|version| version.is_none()) {
                    *version = part_of.as_ref().map(|part_of| json!({"id": id, "part_of": part_of}));
                }
                match versions {
                    [base, Some(ours), Some(theirs)] => {
                        Some(self.merge_changed([base.unwrap_or(json!({})), ours, theirs]))
                    }
                    [_, ours, theirs] => {
                        let (deleter, changer) =
                            if ours.is_none() { ("ours", "theirs") } else { ("theirs", "ours") };
                        self.clash("", format!("deleted in {deleter} and changed in {changer}"));
                        ours.or(theirs)
                    }
                }
            }
        };
        self.entities.extend(merged.map(|entity| (id, entity)));
    }

    fn merge_changed(&mut self, versions: [Value; 3]) -> Value {
        let mut versions =
            versions.map(|entity| if let Value::Object(fields) = entity { fields } else { Map::new() });
        let places: [Value; 3] = (versions.each_mut())
            .map(|fields| PLACE.into_iter().filter_map(|key| Some((key, fields.remove(key)?))).collect());
        versions.iter_mut().for_each(|fields| _ = fields.entry("components").or_insert(json!({})));
        let mut merged = self.merge_fields("", 2, versions.each_ref());
        merged.retain(|key, value| key != "components" || *value != json!({}));

        // A move to another parent outweighs a reordering among the old siblings.
        let [base, ours, theirs] = places.each_ref().map(|place| place.get("parent"));
        let place = agree(places.each_ref().map(Some)).flatten().unwrap_or_else(|| {
            match (ours == base, theirs == base) {
                (true, false) => &places[2],
                (false, true) => &places[1],
                (false, false) if ours == theirs => &places[1],
                (is_order, _) => {
                    let key = if is_order { "order" } else { "parent" };
                    self.clash(key, describe(places.each_ref().map(|place| place.get(key))));
                    &places[1]
                }
            }
        });
        merged.extend(place.as_object().cloned().unwrap_or_default());
        merged.into()
    }

    /// `open_levels` is how many levels further down keys may come and go. Below those are a component's
    /// values, where objects with different keys are different variants of an enum, and do not mix.
    fn merge_fields(
        &mut self,
        path: &str,
        open_levels: usize,
        versions: [&Map<String, Value>; 3],
    ) -> Map<String, Value> {
        let keys: BTreeSet<&String> = versions.iter().flat_map(|fields| fields.keys()).collect();
        let (mut merged, empty) = (Map::new(), Map::new());
        for key in keys {
            let values = versions.map(|fields| fields.get(key));
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            let value = agree(values).map(Option::<&Value>::cloned).unwrap_or_else(|| {
                let base = values[0].map_or(Some(&empty), Value::as_object);
                if let (Some(base), Some(Value::Object(ours)), Some(Value::Object(theirs))) =
                    (base, values[1], values[2])
                    && (open_levels > 0 || [ours, theirs].iter().all(|side| same_keys(side, base)))
                {
                    return Some(
                        self.merge_fields(&path, open_levels.saturating_sub(1), [base, ours, theirs]).into(),
                    );
                }
                self.clash(&path, describe(values));
                values[1].or(values[2]).cloned()
            });
            merged.extend(value.map(|value| (key.clone(), value)));
        }
        merged
    }

    fn merge_pairs(&mut self, [base, ours, theirs]: &[Side<'_>; 3]) -> BTreeSet<StoredPair> {
        let is_kept = |pair: &&StoredPair| {
            !base.pairs.contains(pair) || (ours.pairs.contains(pair) && theirs.pairs.contains(pair))
        };
        let mut pairs: BTreeSet<_> = ours.pairs.union(&theirs.pairs).filter(is_kept).cloned().collect();
        let is_deleted =
            |id| base.entities.contains_key(id) && !self.entities.contains_key(id) && is_own(base, id);
        let mut clashes = Vec::new();
        for pair @ (source, relation, target) in
            ours.pairs.symmetric_difference(&theirs.pairs).filter(is_kept)
        {
            let is_exclusive =
                ours.globals.relations.get(&**relation).is_some_and(|rules| rules["exclusive"] == true);
            let is_rival = |other: &StoredPair| other != pair && (&other.0, &other.1) == (source, relation);
            let detail = if is_deleted(source) || is_deleted(target) {
                "added on one side while the other deleted one of its ends"
            } else if is_exclusive && theirs.pairs.contains(pair) && pairs.iter().any(is_rival) {
                "the two sides chose different targets"
            } else {
                continue;
            };
            clashes.push((Some(*source), format!("({relation}, {target})"), detail.to_owned()));
            pairs.remove(pair);
        }
        self.clashes.extend(clashes);
        pairs
    }

    /// Brings back entities that one side deleted while the other put something under or based on them.
    fn keep_needed(&mut self, sides: &[Side<'_>; 3]) -> Result<(), FileError> {
        let mut pending: Vec<Uuid> = self.entities.keys().copied().collect();
        while let Some(user) = pending.pop() {
            for key in NEEDS {
                let needed = self.entities[&user][key].as_str().and_then(|id| id.parse().ok());
                let Some(id) = needed.filter(|id| !self.entities.contains_key(id)) else { continue };
                let Some(side) = sides[1..].iter().find(|side| is_own(side, &id)) else { continue };
                self.entities.extend(side.entity(id)?.map(|entity| (id, entity)));
                let detail = format!(
                    "deleted on one side, while on the other it is the {key} of {}",
                    self.label(user, sides)
                );
                self.clashes.push((Some(id), String::new(), detail));
                pending.push(id);
            }
        }
        Ok(())
    }

    fn conflicts(&self, sides: &[Side<'_>; 3]) -> Vec<Conflict> {
        let conflict = |(id, field, detail): (Option<Uuid>, String, String)| Conflict {
            entity: id.map_or_else(|| "scene".to_owned(), |id| self.label(id, sides)),
            field,
            detail,
        };
        self.clashes.iter().cloned().map(conflict).collect()
    }

    fn label(&self, id: Uuid, sides: &[Side<'_>; 3]) -> String {
        let find = |id: Uuid| self.entities.get(&id).cloned().or_else(|| sides[0].entity(id).ok()?);
        let above = |entity: &Value| {
            let id = ["within", "parent", "part_of"].into_iter().find_map(|key| entity[key].as_str())?;
            find(id.parse().ok()?)
        };
        // Bounded, because a merge can make a cycle.
        let line: Vec<Value> = std::iter::successors(find(id), above).take(16).collect();
        let names: Vec<_> =
            line.iter().rev().map(|entity| entity["name"].as_str().unwrap_or("(part)")).collect();
        format!("{} ({id})", names.join("/"))
    }
}

/// Whether the side has the entity, and not just overrides for it.
fn is_own(side: &Side<'_>, id: &Uuid) -> bool {
    side.entity(*id).ok().flatten().is_some_and(|entity| entity.get("part_of").is_none())
}

/// The outcome, unless both sides changed the value in different ways.
fn agree([base, ours, theirs]: [Option<&Value>; 3]) -> Option<Option<&Value>> {
    let equal = |a: Option<&Value>, b: Option<&Value>| {
        a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| same(a, b))
    };
    if equal(ours, theirs) || equal(base, theirs) { Some(ours) } else { equal(base, ours).then_some(theirs) }
}

/// Equality under which `1` is `1.0`.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => same_keys(a, b) && a.iter().all(|(key, a)| same(a, &b[key])),
        _ => a == b,
    }
}

fn same_keys(a: &Map<String, Value>, b: &Map<String, Value>) -> bool {
    a.len() == b.len() && a.keys().all(|key| b.contains_key(key))
}

fn describe(values: [Option<&Value>; 3]) -> String {
    let [base, ours, theirs] = values.map(|value| match value.map(Value::to_string) {
        None => "nothing".to_owned(),
        Some(text) if text.len() > 80 => format!("{}…", &text[..text.floor_char_boundary(80)]),
        Some(text) => text,
    });
    format!("ours has {ours} and theirs has {theirs}; the base had {base}")
}
