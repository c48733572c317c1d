//! Three-way merging of scene files, by UUID and field.
//!
//! It works on the JSON, so components that this program does not know merge as well as any.

mod deletions;
mod pairs;
mod references;
mod uses;
mod worlds;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use longshot_ecs::{Registry, Uuid, World};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use self::deletions::Deletions;
use self::pairs::Pairs;
pub use self::worlds::LoadModel;
use self::worlds::Opener;
use super::error::{FileError, Source};
use super::sheet::{self, Globals, Sheet};

/// The keys that together say where an entity is. They merge as one.
const PLACE: [&str; 3] = ["parent", "within", "order"];
/// Where the two sides are among the three versions.
const OURS: usize = 1;
const THEIRS: usize = 2;
const SIDE_NAMES: [&str; 3] = ["the base", "ours", "theirs"];

fn other_than(side: usize) -> usize {
    OURS + THEIRS - side
}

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
    pairs: Pairs,
    globals: Globals,
    /// An entity, a key, and another entity that has the first under that key.
    dependents: OnceCell<BTreeSet<(Uuid, &'static str, Uuid)>>,
}

impl<'a> Side<'a> {
    fn parse(path: &'a Path, text: &'a str, may_be_empty: bool) -> Result<Self, FileError> {
        let source = Source::new(path, text);
        let sheet =
            if may_be_empty && text.trim().is_empty() { Sheet::default() } else { Sheet::parse(source)? };
        let (entities, globals) = (sheet.entities_by_id(source)?, sheet.globals(source)?);
        let pairs = Pairs::new(sheet.pairs);
        Ok(Self { source, entities, pairs, globals, dependents: OnceCell::new() })
    }

    fn entity(&self, id: Uuid) -> Result<Option<Value>, FileError> {
        self.entities.get(&id).map(|raw| self.source.parse(raw.get())).transpose()
    }

    fn has_text(&self, id: &Uuid, text: &str) -> bool {
        self.entities.get(id).is_some_and(|raw| raw.get() == text)
    }

    fn has_deleted_part(&self, id: Uuid) -> bool {
        self.entity(id).ok().flatten().is_some_and(|entity| entity["deleted"] == true)
    }

    /// The overridden parts of `id`, and the other entities that hang under it, each with the key that says so.
    fn dependents(&self, id: Uuid) -> impl Iterator<Item = (&'static str, Uuid)> {
        let all = self.dependents.get_or_init(|| {
            let mut all = BTreeSet::new();
            for &below in self.entities.keys() {
                let entity = self.entity(below).ok().flatten().unwrap_or_default();
                let keys =
                    if entity.get("part_of").is_some() { &["part_of"][..] } else { &["parent", "within"] };
                all.extend(keys.iter().filter_map(|&key| Some((uses::id_in(&entity[key])?, key, below))));
            }
            all
        });
        let found = all.range((id, "", Uuid::nil())..).take_while(move |entry| entry.0 == id);
        found.map(|&(_, key, below)| (key, below))
    }
}

/// Merges what `theirs` changed since `base` into `ours`. An empty `base` is a scene that both sides added.
///
/// The paths in all three start from the folder of the file `home`. Models are read only to learn whether a
/// part that one side uses went with something that the other deleted.
pub fn merge(
    [base, ours, theirs]: [&Path; 3],
    home: &Path,
    registry: &Registry,
    load_model: &LoadModel<'_>,
) -> Result<Merged, FileError> {
    let texts = [sheet::read_file(base)?, sheet::read_file(ours)?, sheet::read_file(theirs)?];
    let mut sides = [
        Side::parse(base, &texts[0], true)?,
        Side::parse(ours, &texts[OURS], false)?,
        Side::parse(theirs, &texts[THEIRS], false)?,
    ];
    let mut merger = Merger { declared: pairs::declared_rules(registry, &sides), ..Merger::default() };
    let ids: BTreeSet<Uuid> = sides.iter().flat_map(|side| side.entities.keys().copied()).collect();
    for &id in &ids {
        merger.merge_entity(id, [sides[0].entity(id)?, sides[OURS].entity(id)?, sides[THEIRS].entity(id)?]);
    }
    merger.subject = None;
    let singletons = sides.each_ref().map(|side| &side.globals.singletons);
    merger.globals.singletons = merger.merge_fields("singletons", 1, singletons);
    merger.merge_relations(&mut sides);

    let mut opener = Opener::new(home, registry, load_model);
    let outcome = Deletions::new(&mut merger, &sides)?.resolve(&mut opener).and_then(|()| {
        let text = merger.text();
        let named = merger.clashes.iter().flat_map(|clash| [clash.entity, clash.user]).flatten();
        let world = (!merger.clashes.is_empty()).then(|| opener.open(&text, named)).transpose()?;
        Ok(Merged { conflicts: merger.conflicts(&sides, &world.unwrap_or_default()), text })
    });
    outcome.or_else(|error| {
        for Side { source, .. } in &sides[OURS..] {
            super::read_text(&mut World::with_registry(registry.unobserved()), source.text, source.path)?;
        }
        let mut conflicts = merger.conflicts(&sides, &World::new());
        let detail =
            format!("the two sides' changes do not fit together, so nothing was merged: {}", error.cause);
        conflicts.push(Conflict { entity: "scene".into(), field: String::new(), detail });
        Ok(Merged { text: texts[OURS].clone(), conflicts })
    })
}

#[derive(Default)]
struct Merger {
    entities: BTreeMap<Uuid, Value>,
    pairs: Pairs,
    globals: Globals,
    /// The rules of relations that the files give none.
    declared: Map<String, Value>,
    /// The entity being merged.
    subject: Option<Uuid>,
    clashes: Vec<Clash>,
    /// Entities that one side deleted, each with the side that changed it.
    kept: Vec<(Uuid, usize)>,
}

/// A [`Conflict`] whose entities have yet to be given their paths.
struct Clash {
    entity: Option<Uuid>,
    field: String,
    detail: String,
    /// An entity to name after the detail.
    user: Option<Uuid>,
}

impl Merger {
    fn text(&self) -> String {
        let mut out = sheet::begin(self.globals.clone());
        for entity in self.entities.values() {
            out.item();
            out.entity(entity);
        }
        sheet::end(&mut out, self.pairs.stored());
        out.into_text()
    }

    fn clash(&mut self, field: &str, detail: String) {
        let field = field.strip_prefix("components.").unwrap_or(field).to_owned();
        self.clashes.push(Clash { entity: self.subject, field, detail, user: None });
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
                        let keeper = if ours.is_none() { THEIRS } else { OURS };
                        let [deleter, changer] = [other_than(keeper), keeper].map(|side| SIDE_NAMES[side]);
                        self.clash("", format!("deleted in {deleter} and changed in {changer}"));
                        self.kept.push((id, keeper));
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

    fn conflicts(&self, sides: &[Side<'_>; 3], merged: &World) -> Vec<Conflict> {
        let label = |id: Uuid| {
            let path =
                merged.entity(id).map_or_else(|| self.stored_path(id, sides), |entity| merged.path(entity));
            format!("{path} ({id})")
        };
        let conflict = |Clash { entity, field, detail, user }: &Clash| Conflict {
            entity: entity.map_or_else(|| "scene".to_owned(), label),
            field: field.clone(),
            detail: user.map_or_else(|| detail.clone(), |user| format!("{detail} {}", label(user))),
        };
        self.clashes.iter().map(conflict).collect()
    }

    /// As much of a path as the files tell.
    fn stored_path(&self, id: Uuid, sides: &[Side<'_>; 3]) -> String {
        let find = |id: Uuid| self.entities.get(&id).cloned().or_else(|| sides[0].entity(id).ok()?);
        let above = |entity: &Value| {
            let id = ["within", "parent", "part_of"].into_iter().find_map(|key| entity[key].as_str())?;
            find(id.parse().ok()?)
        };
        // Bounded, because a merge can make a cycle.
        let line: Vec<Value> = std::iter::successors(find(id), above).take(16).collect();
        let names: Vec<_> =
            line.iter().rev().map(|entity| entity["name"].as_str().unwrap_or("(part)")).collect();
        if names.is_empty() { "(part)".to_owned() } else { names.join("/") }
    }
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
