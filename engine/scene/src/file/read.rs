//! Reads a scene file into a world, on all cores.

use std::path::Path;
use std::sync::Arc;

use longshot_ecs::{Batch, DynComponent, Error, Record, Reflect, RelationRules, Uuid, World};
use rayon::prelude::*;
use serde_json::Map;
use serde_json::value::RawValue;

use super::error::{FileError, Source};
use super::paths;
use super::record::Codec;
use super::sheet::{self, Sheet};

/// Entities that one thread parses at a time.
const CHUNK: usize = 2048;

/// Adds the entities of the file at `path` to `world`, all or none. Components that the world's registry
/// does not know are kept for saving. Models are left for the caller to load.
pub fn read(world: &mut World, path: &Path) -> Result<(), FileError> {
    read_text(world, &sheet::read_file(path)?, path)
}

/// Like [`read`], for text that stands for the file at `path`.
pub fn read_text(world: &mut World, text: &str, path: &Path) -> Result<(), FileError> {
    let _span = tracing::info_span!("read scene").entered();
    let (source, folder) = (Source::new(path, text), paths::folder_of(path));
    let codec = Codec { registry: world.registry(), folder: Some(&folder), relink: None };
    let (batch, relations, singletons) = match read_as_laid_out(codec, source) {
        Some(contents) => contents,
        None => {
            let sheet = Sheet::parse(source)?;
            let entities: Vec<_> = sheet.entities.iter().map(|raw| raw.get()).collect();
            read_contents(codec, source, &sheet, &entities)?
        }
    };
    let outcome = world.load().atomically(|edit| {
        relations.iter().try_for_each(|(name, rules)| edit.define_relation(name, *rules))?;
        singletons.into_iter().try_for_each(|singleton| edit.set_dynamic_singleton(singleton))?;
        edit.spawn_batch(None, batch).map(drop)
    });
    outcome.map_err(|error| {
        let (Error::DuplicateId(id) | Error::MissingParent { parent: id, .. }) = error else {
            return FileError::new(path, error);
        };
        source
            .text
            .rfind(&id.to_string())
            .map_or_else(|| FileError::new(path, &error), |at| source.fault(&source.text[at..], &error))
    })
}

type Contents = (Batch, Relations, Vec<DynComponent>);

/// Finds the entities by their indentation, which spares one thread a pass over the whole text. `None` if the
/// file is laid out in another way or has a fault, which the general way then reads or reports.
fn read_as_laid_out(codec: Codec<'_>, source: Source<'_>) -> Option<Contents> {
    let (head, entities, tail) = sheet::split_as_laid_out(source.text)?;
    let outline = format!("{head}0{tail}");
    let outline = Source::new(source.path, &outline);
    let sheet = Sheet::parse(outline).ok()?;
    // The stand-in proves that the list which was cut out is the scene's own, and not one nested deeper.
    let [stand_in] = sheet.entities[..] else { return None };
    let is_own_list = stand_in.get().as_ptr() == outline.text[head.len()..].as_ptr();
    is_own_list.then(|| read_contents(codec, outline, &sheet, &entities).ok())?
}

fn read_contents<'a>(
    codec: Codec<'_>,
    source: Source<'a>,
    sheet: &Sheet<'a>,
    entities: &[&'a str],
) -> Result<Contents, FileError> {
    if entities.len() > longshot_ecs::MAX_ENTITIES {
        return Err(FileError::new(source.path, Error::TooManyEntities));
    }
    let mut batch = read_entities(codec, source, entities)?;
    let (relations, singletons) = read_globals(codec, source, sheet, &mut batch)?;
    for stored in &sheet.pairs {
        let (pair, data) = codec.read_pair(source, stored)?;
        batch.push_pair(pair, data);
    }
    Ok((batch, relations, singletons))
}

fn read_entities<'a>(codec: Codec<'_>, source: Source<'a>, entities: &[&'a str]) -> Result<Batch, FileError> {
    let read_chunk = |(chunk, entities): (usize, &[&'a str])| {
        let mut batch = Batch::with_capacity(entities.len());
        for (position, text) in (chunk * CHUNK..).zip(entities) {
            batch.push_record(codec.read(source, text, position)?);
        }
        Ok(batch)
    };
    // Collected before any error is looked at, so that the one reported is the first in the file.
    let chunks: Vec<Result<Batch, FileError>> =
        entities.par_chunks(CHUNK).enumerate().map(read_chunk).collect();
    let mut batch = Batch::with_capacity(entities.len());
    for chunk in chunks {
        batch.append(chunk?);
    }
    batch.group_siblings();
    Ok(batch)
}

type Relations = Vec<(String, RelationRules)>;

fn read_globals<'a>(
    codec: Codec<'_>,
    source: Source<'a>,
    sheet: &Sheet<'a>,
    batch: &mut Batch,
) -> Result<(Relations, Vec<DynComponent>), FileError> {
    let globals = sheet.globals(source)?;
    let fault = |raw: Option<&'a RawValue>, key, error| {
        source.value_fault(raw.unwrap_or(RawValue::NULL), key, &error)
    };
    let mut relations = Vec::new();
    for (name, rules) in globals.relations {
        let rules = RelationRules::from_value(&rules)
            .map_err(|e| fault(sheet.relations, "relations", e.in_field(&name)))?;
        relations.push((name, rules));
    }
    let (mut singletons, mut unknown) = (Vec::new(), Map::new());
    for (name, fields) in globals.singletons {
        match codec
            .read_component(&name, &fields, false)
            .map_err(|error| fault(sheet.singletons, "singletons", error))?
        {
            Some(singleton) => singletons.push(singleton),
            None => _ = unknown.insert(name, fields),
        }
    }
    let mut keeper = Record::new(Uuid::nil());
    keeper.unknown = (!unknown.is_empty()).then(|| Arc::new(unknown));
    batch.push_record(keeper);
    Ok((relations, singletons))
}
