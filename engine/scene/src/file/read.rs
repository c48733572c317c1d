//! Reads a scene file into a world, on all cores.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use longshot_ecs::{Batch, DynComponent, Error, MAX_ENTITIES, Record, Reflect, RelationRules, Uuid, World};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::Map;
use serde_json::value::RawValue;

use super::error::{FileError, Source};
use super::laid_out::{Block, Blocks};
use super::paths;
use super::record::Codec;
use super::sheet::{self, Sheet};

/// Entities that one thread parses at a time.
const CHUNK: usize = 2048;

/// Adds the entities of the file at `path` to `world`, all or none. Components that the world's registry
/// does not know are kept for saving. Models are left for the caller to load.
pub fn read(world: &mut World, path: &Path) -> Result<(), FileError> {
    let _span = tracing::info_span!("read scene").entered();
    match read_as_laid_out(world, sheet::open_file(path)?.0, path) {
        Some(contents) => add(world, contents)
            .map_err(|error| locate(Source::new(path, &sheet::read_file(path).unwrap_or_default()), error)),
        None => read_text(world, &sheet::read_file(path)?, path),
    }
}

/// Like [`read`], for text that stands for the file at `path`.
pub fn read_text(world: &mut World, text: &str, path: &Path) -> Result<(), FileError> {
    let source = Source::new(path, text);
    let contents =
        read_as_laid_out(world, text.as_bytes(), path).map_or_else(|| read_any(world, source), Ok)?;
    add(world, contents).map_err(|error| locate(source, error))
}

fn add(world: &mut World, (batch, relations, singletons): Contents) -> Result<(), Error> {
    world.load().atomically(|edit| {
        relations.iter().try_for_each(|(name, rules)| edit.define_relation(name, *rules))?;
        singletons.into_iter().try_for_each(|singleton| edit.set_dynamic_singleton(singleton))?;
        edit.spawn_batch(None, batch).map(drop)
    })
}

fn locate(source: Source<'_>, error: Error) -> FileError {
    let (Error::DuplicateId(id) | Error::MissingParent { parent: id, .. }) = error else {
        return FileError::new(source.path, error);
    };
    let found = source.text.rfind(&id.to_string());
    found.map_or_else(|| FileError::new(source.path, &error), |at| source.fault(&source.text[at..], &error))
}

type Contents = (Batch, Relations, Vec<DynComponent>);

/// Finds the entities by their indentation, and parses some while it reads on. `None` if the file is laid out in
/// another way or has a fault, which the general way then reads or reports.
fn read_as_laid_out(world: &World, input: impl Read + Send, path: &Path) -> Option<Contents> {
    let folder = paths::folder_of(path);
    let codec = Codec { registry: world.registry(), folder: Some(&folder), relink: None };
    let read_block = |Block { position, bytes, entities }| {
        let text = str::from_utf8(&bytes).ok().filter(|_| position + entities.len() <= MAX_ENTITIES)?;
        let mut batch = Batch::with_capacity(entities.len());
        for (position, text) in (position..).zip(entities.into_iter().map(|range| &text[range])) {
            let any = || codec.read(Source::new(path, text), text, position).ok();
            batch.push_record(codec.read_as_laid_out(text, position).or_else(any)?);
        }
        Some((position, batch))
    };
    let mut blocks = Blocks::new(input)?;
    let mut batches: Vec<_> = blocks.by_ref().fuse().par_bridge().map(read_block).collect::<Option<_>>()?;
    batches.sort_unstable_by_key(|(position, _)| *position);

    let (head, tail) = blocks.finish()?;
    let outline = format!("{head}0{tail}");
    let outline = Source::new(path, &outline);
    let sheet = Sheet::parse(outline).ok()?;
    // The stand-in proves that the list which was cut out is the scene's own, and not one nested deeper.
    let [stand_in] = sheet.entities[..] else { return None };
    let is_own_list = stand_in.get().as_ptr() == outline.text[head.len()..].as_ptr();
    let batches = batches.into_iter().map(|(_, batch)| batch).collect();
    is_own_list.then(|| with_the_rest(codec, outline, &sheet, batches).ok())?
}

fn read_any(world: &World, source: Source<'_>) -> Result<Contents, FileError> {
    let (folder, sheet) = (paths::folder_of(source.path), Sheet::parse(source)?);
    let codec = Codec { registry: world.registry(), folder: Some(&folder), relink: None };
    if sheet.entities.len() > MAX_ENTITIES {
        return Err(FileError::new(source.path, Error::TooManyEntities));
    }
    let read_chunk = |(chunk, entities): (usize, &[&RawValue])| {
        let mut batch = Batch::with_capacity(entities.len());
        for (position, raw) in (chunk * CHUNK..).zip(entities) {
            batch.push_record(codec.read(source, raw.get(), position)?);
        }
        Ok(batch)
    };
    // Collected before any error is looked at, so that the one reported is the first in the file.
    let chunks: Vec<Result<Batch, FileError>> =
        sheet.entities.par_chunks(CHUNK).enumerate().map(read_chunk).collect();
    with_the_rest(codec, source, &sheet, chunks.into_iter().collect::<Result<_, _>>()?)
}

/// Joins the entities, and adds all else that the file holds.
fn with_the_rest<'a>(
    codec: Codec<'_>,
    source: Source<'a>,
    sheet: &Sheet<'a>,
    entities: Vec<Batch>,
) -> Result<Contents, FileError> {
    let mut batch = Batch::with_capacity(entities.iter().map(Batch::len).sum());
    entities.into_iter().for_each(|part| batch.append(part));
    batch.group_siblings();
    let (mut relations, singletons) = read_globals(codec, source, sheet, &mut batch)?;
    let mut taken = FxHashSet::default();
    for stored in &sheet.pairs {
        let (pair, data) = codec.read_pair(source, stored)?;
        // A file may use a declared relation's name for one of its own, and must lose no pair for that.
        let mut declared = codec.registry.declared_relations().iter();
        if let Some(&(name, _)) = declared.find(|(name, rules)| rules.exclusive && pair.relation == *name)
            && !taken.insert((name, pair.source))
            && relations.iter().all(|(defined, _)| defined != name)
        {
            relations.push((name.into(), RelationRules::default()));
        }
        batch.push_pair(pair, data);
    }
    Ok((batch, relations, singletons))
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
