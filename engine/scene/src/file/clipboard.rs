//! Entities as text, to paste into this editor or another.

use std::collections::BTreeSet;
use std::path::Path;

use glam::DAffine3;
use longshot_ecs::{
    Batch, Edit, Entity, Error, Place, Prefab, Record, Reflect, RelationRules, Result, Uuid, World,
};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::VERSION;
use super::error::{FileError, Source};
use super::fragment::{Fragment, relink_component};
use super::layout::Layout;
use super::pairs::{FullPair, StoredPair, rules_value, with_data};
use super::record::Codec;
use crate::components::Transform;
use crate::materials::Surface;

const FORMAT: &str = "longshot-entities";

#[derive(Deserialize)]
struct Clipboard<'a> {
    version: u64,
    /// Each with its world transform, or `null` where that is its own.
    tops: Vec<(Uuid, Value)>,
    parts: Vec<[Uuid; 3]>,
    #[serde(borrow)]
    copied: Section<'a>,
    /// The prefabs that the copies are instances of, and the materials that they wear, for a scene that lacks them.
    prefabs: Vec<Section<'a>>,
    /// The rules of the pairs' relations, likewise.
    #[serde(default)]
    relations: Map<String, Value>,
    /// An entity that names the copied ones, a component, and its fields.
    #[serde(default)]
    referrers: Vec<(Uuid, String, Value)>,
    /// Pairs that lead to the copied ones, each with the number of its source's other targets.
    #[serde(default)]
    arriving: Vec<(StoredPair, usize)>,
}

#[derive(Deserialize)]
struct Section<'a> {
    #[serde(borrow)]
    entities: Vec<&'a RawValue>,
    pairs: Vec<StoredPair>,
}

/// Whether `text` came from [`copy`].
fn is_clipboard(text: &str) -> bool {
    text[..text.floor_char_boundary(64)].contains(FORMAT)
}

/// The entities, all under them and the prefabs and materials that they need, as text for [`paste`].
pub fn copy(world: &World, entities: &[Entity]) -> Result<String> {
    let fragment = Fragment::cut(world, entities)?;
    let codec = Codec { registry: world.registry(), folder: None, relink: None };
    let mut used = BTreeSet::new();
    let mut write_section = |out: &mut Layout, records: &[Record], pairs: Vec<FullPair>| {
        used.extend(pairs.iter().map(|(pair, _)| pair.relation.clone()));
        out.open(b'{');
        out.key("entities");
        out.open(b'[');
        for record in records {
            out.item();
            codec.write(record, out);
        }
        out.close(b']');
        out.field("pairs", &pairs.into_iter().map(|pair| codec.write_pair(pair)).collect::<Vec<_>>());
        out.close(b'}');
    };
    let with_pose = |&id: &Uuid| {
        let pose = world.entity(id).and_then(|top| {
            let frame = crate::world_transform(world, world.parent(top)?);
            (frame != DAffine3::IDENTITY).then(|| Transform::from_affine(&crate::world_transform(world, top)))
        });
        json!([id, pose.to_value()])
    };

    let mut out = Layout::default();
    out.open(b'{');
    out.field("format", FORMAT);
    out.field("version", &VERSION);
    out.field("tops", &fragment.tops.iter().map(with_pose).collect::<Value>());
    out.field("parts", &fragment.parts);
    let referrers = fragment.referrers.iter().map(|(id, value)| json!([id, value.name(), value.to_value()]));
    out.field("referrers", &referrers.collect::<Value>());
    let arriving = fragment.arriving.into_iter().map(|(pair, others)| (codec.write_pair(pair), others));
    out.field("arriving", &arriving.collect::<Vec<_>>());
    out.key("prefabs");
    out.open(b'[');
    for records in needed(world, &fragment.records) {
        out.item();
        let pairs = records.iter().flat_map(|record| world.authored_pairs_of(record.id));
        write_section(&mut out, &records, pairs.map(|pair| with_data(world, pair)).collect());
    }
    out.close(b']');
    out.key("copied");
    write_section(&mut out, &fragment.records, fragment.pairs);
    let relations = world.defined_relations().filter(|(name, _)| used.contains(*name));
    out.field("relations", &relations.map(|(name, rules)| (name, rules_value(rules))).collect::<Value>());
    out.close(b'}');
    Ok(out.into_text())
}

/// The base of a record, and the materials that its pairs and fields name.
fn leans_on(world: &World, record: &Record) -> impl Iterator<Item = Uuid> {
    let mut named: Vec<Uuid> = world.authored_pairs_of(record.id).map(|pair| pair.target).collect();
    let overridden = record.overrides.iter().flat_map(|overrides| &overrides.components);
    for component in record.components.iter().chain(overridden.map(|component| &component.value)) {
        relink_component(&mut component.clone(), &mut |id| {
            named.push(id);
            id
        });
    }
    // What has a place would show up in the other scene.
    let is_material = |entity| world.has::<Surface>(entity) && !world.has::<Transform>(entity);
    named.retain(|&id| world.entity(id).is_some_and(is_material));
    named.into_iter().chain(record.is_a)
}

/// The records of each prefab and material outside `copied` that it needs, directly or not. The root is first.
fn needed(world: &World, copied: &[Record]) -> Vec<Vec<Record>> {
    let is_copied: FxHashSet<Uuid> = copied.iter().map(|record| record.id).collect();
    let mut bases: Vec<Uuid> = copied.iter().flat_map(|record| leans_on(world, record)).collect();
    let (mut prefabs, mut roots) = (Vec::new(), FxHashSet::default());
    while let Some(base) = bases.pop() {
        let Some(base) = world.entity(base).or_else(|| world.folded_root_of(base)) else { continue };
        let line = || std::iter::once(base).chain(world.ancestors(base));
        let authored = || line().filter(|&link| !world.is_part(link) && !world.is_generated(link));
        let root = authored().filter(|&link| world.has::<Prefab>(link)).last().or_else(|| authored().next());
        if let Some(root) = root.filter(|&root| !is_copied.contains(&world.id(root)) && roots.insert(root)) {
            let authored = world.subtree(root).filter(|&entity| !world.is_generated(entity));
            let mut records: Vec<Record> =
                authored.filter_map(|entity| world.record(world.id(entity))).collect();
            bases.extend(records.iter().flat_map(|record| leans_on(world, record)));
            let is_deleted =
                |record: &Record| record.overrides.as_ref().is_some_and(|overrides| overrides.deleted);
            let instances = records.iter().filter(|record| record.is_a.is_some()).map(|record| record.id);
            let deleted: Vec<_> =
                instances.flat_map(|id| world.part_records(id)).filter(is_deleted).collect();
            records.extend(deleted);
            prefabs.push(records);
        }
    }
    prefabs
}

/// Spawns what [`copy`] gave under `parent`, where it was in the world, and returns the new top entities.
/// Models that the scene lacks are left for the caller to load.
pub fn paste(edit: &mut Edit<'_>, text: &str, parent: Option<Entity>) -> Result<Vec<Entity>> {
    if !is_clipboard(text) {
        return Err(Error::refused("the clipboard holds no entities"));
    }
    let instance = parent.filter(|&parent| edit.is_part(parent)).and_then(|part| edit.instance_root(part));
    if let Some(generated) = parent.filter(|&parent| edit.is_generated(parent)) {
        return Err(Error::Generated(edit.path(generated)));
    }
    let [parent_id, within] = [parent, instance].map(|entity| entity.map(|entity| edit.id(entity)));
    let frame = parent.map_or(DAffine3::IDENTITY, |parent| crate::world_transform(edit, parent));
    let Parsed { fragment, prefabs, poses, relations } = parse(edit, text).map_err(Error::refused)?;
    edit.atomically(|edit| {
        for (name, rules) in &relations {
            let is_ours = edit.defined_relations().any(|(defined, _)| defined == name)
                || edit.authored_pairs().any(|pair| pair.relation == *name);
            if !is_ours {
                edit.define_relation(name, RelationRules::from_value(rules)?)?;
            }
        }
        let tops =
            fragment.spawn(edit, prefabs, Some(Place { parent: parent_id, within, order: Place::LAST }))?;
        for (&top, pose) in tops.iter().zip(poses) {
            let Some(mut pose) = Option::<Transform>::from_value(&pose)?.or(edit.cloned(top)) else {
                continue;
            };
            if let Some(local) =
                crate::relative_to(&frame, &pose.to_affine()).filter(|_| frame != DAffine3::IDENTITY)
            {
                pose = Transform::from_affine(&local);
            }
            edit.set(top, pose)?;
        }
        Ok(tops)
    })
}

struct Parsed {
    fragment: Fragment,
    /// Those that the scene lacks.
    prefabs: Batch,
    poses: Vec<Value>,
    relations: Map<String, Value>,
}

fn parse(world: &World, text: &str) -> Result<Parsed, FileError> {
    let source = Source::new(Path::new("the clipboard"), text);
    let Clipboard { version, tops, parts, copied, prefabs, relations, referrers, arriving } =
        source.parse(source.text)?;
    if version > VERSION {
        return Err(FileError::new(source.path, "it was filled by a newer Longshot"));
    }
    let codec = Codec { registry: world.registry(), folder: None, relink: None };
    let read = |section: &Section<'_>| -> Result<Vec<Record>, FileError> {
        section
            .entities
            .iter()
            .enumerate()
            .map(|(position, raw)| codec.read(source, raw.get(), position))
            .collect()
    };

    let read_pairs = |section: &Section<'_>| -> Result<Vec<FullPair>, FileError> {
        section.pairs.iter().map(|pair| codec.read_pair(source, pair)).collect()
    };

    let (mut missing, mut known) = (Batch::new(), FxHashSet::default());
    for section in prefabs {
        let mut records = read(&section)?;
        let Some(root) = records.first_mut().filter(|root| world.entity(root.id).is_none()) else { continue };
        root.own.iter_mut().for_each(|(_, place)| *place = Place { order: Place::LAST, ..Place::default() });
        records.retain(|record| world.entity(record.id).is_none() && known.insert(record.id));
        records.into_iter().for_each(|record| missing.push_record(record));
        read_pairs(&section)?.into_iter().for_each(|(pair, data)| missing.push_pair(pair, data));
    }

    let (tops, poses): (Vec<Uuid>, _) = tops.into_iter().unzip();
    let records = read(&copied)?;
    known.extend(records.iter().map(|record| record.id).chain(parts.iter().map(|part| part[0])));
    let mut pairs = read_pairs(&copied)?;
    pairs.retain(|(pair, _)| known.contains(&pair.target) || world.entity(pair.target).is_some());
    let read_referrer =
        |(id, name, fields): (_, String, _)| Some((id, codec.read_component(&name, &fields, false).ok()??));
    let referrers = referrers.into_iter().filter_map(read_referrer).collect();
    let arriving = arriving.iter().map(|(pair, others)| Ok((codec.read_pair(source, pair)?, *others)));
    let arriving = arriving.collect::<Result<_, FileError>>()?;
    Ok(Parsed {
        fragment: Fragment { tops, records, pairs, parts, referrers, arriving },
        prefabs: missing,
        poses,
        relations,
    })
}
