//! The journal of unsaved edits: lines of JSON, each with the present records of some entities.
//!
//! It holds states and not operations, so a thousand edits to one entity cost one record, and recovering
//! is opening the saved file with those records swapped in.

use std::collections::BTreeMap;
use std::path::Path;

use longshot_ecs::{Authored, Record, Registry, Touched, Uuid};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::error::{FileError, Source};
use super::layout::Layout;
use super::pairs::{FullPair, StoredPair};
use super::record::Codec;
use super::salvage::salvage;
use super::sheet::{self, Globals, Sheet};
use super::write::Common;

/// Part of a world's state: quick to take on the thread that edits, and turned into text on another.
pub struct JournalEntry {
    registry: Registry,
    records: Vec<(Uuid, Option<Record>)>,
    pairs: Vec<(FullPair, bool)>,
    globals: Option<Common>,
    is_complete: bool,
}

#[derive(Deserialize)]
pub(super) struct Line<Raw> {
    /// `None` for an entity of which nothing is authored any more.
    pub(super) records: Vec<(Uuid, Option<Raw>)>,
    pub(super) pairs: Vec<(StoredPair, bool)>,
    pub(super) globals: Option<Globals>,
    pub(super) complete: bool,
}

impl JournalEntry {
    /// Takes the present state of what was `touched`. `is_complete` says that with this entry the journal has
    /// caught up with the world; recovery stops at the last such entry.
    pub fn capture(
        world: Authored<'_>,
        touched: impl IntoIterator<Item = Touched>,
        is_complete: bool,
    ) -> Self {
        let registry = world.registry().clone();
        let mut entry = Self { registry, records: Vec::new(), pairs: Vec::new(), globals: None, is_complete };
        for touched in touched {
            match touched {
                Touched::Record(id) => entry.records.push((id, world.record(id))),
                Touched::Pair(pair) => {
                    let state = world.pair(&pair);
                    entry.pairs.push(((pair, state.clone().flatten()), state.is_some()));
                }
                Touched::Globals => entry.globals = Some(Common::of(world)),
            }
        }
        entry
    }

    /// One line, with its line feed.
    pub fn into_line(self) -> serde_json::Result<Vec<u8>> {
        let codec = Codec { registry: &self.registry, folder: None, relink: None };
        let mut out = Layout::on_one_line();
        out.bytes.extend_from_slice(b"{\"records\":[");
        for (index, (id, record)) in self.records.iter().enumerate() {
            out.bytes.extend_from_slice(if index == 0 { b"[" } else { b",[" });
            serde_json::to_writer(&mut out.bytes, id)?;
            out.bytes.push(b',');
            match record {
                Some(record) => codec.write(record, &mut out),
                None => out.bytes.extend_from_slice(b"null"),
            }
            out.bytes.push(b']');
        }
        let pairs: Vec<_> =
            self.pairs.into_iter().map(|(pair, is_present)| (codec.write_pair(pair), is_present)).collect();
        let globals = self.globals.map(|common| common.globals(codec));
        let (pairs, globals) = (serde_json::to_string(&pairs)?, serde_json::to_string(&globals)?);
        let rest = format!("],\"pairs\":{pairs},\"globals\":{globals},\"complete\":{}}}\n", self.is_complete);
        out.bytes.extend_from_slice(rest.as_bytes());
        Ok(out.bytes)
    }
}

/// The outcome of [`replay_journal`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The scene.
    pub text: String,
    /// The journal's lines that could not be read whole, counted from 1.
    pub damaged_lines: Vec<usize>,
}

/// Up to the last line that is complete, and the numbers of the damaged ones.
fn read_lines<'a>(
    bytes: &'a [u8],
    path: &'a Path,
    registry: &Registry,
) -> (Vec<Line<&'a RawValue>>, Vec<usize>) {
    let codec = Codec { registry, folder: None, relink: None };
    let is_sound = |(id, raw): &(Uuid, Option<&'a RawValue>)| {
        let read = |text| codec.read(Source::new(path, text), text, 0);
        raw.is_none_or(|raw| read(raw.get()).is_ok_and(|record| record.id == *id))
    };
    let (mut lines, mut damaged) = (Vec::new(), Vec::new());
    for (number, bytes) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
        let (mut line, is_json) = match serde_json::from_slice(bytes) {
            Ok(line) => (line, true),
            // A crash cut it short.
            Err(error) if error.is_eof() && !bytes.ends_with(b"\n") => break,
            Err(_) => (salvage(bytes), false),
        };
        let count = line.records.len() + line.pairs.len();
        line.records.retain(is_sound);
        line.pairs.retain(|(pair, _)| codec.read_pair(Source::new(path, ""), pair).is_ok());
        damaged.extend((!is_json || line.records.len() + line.pairs.len() < count).then_some(number));
        lines.push(line);
    }
    lines.truncate(lines.iter().rposition(|line| line.complete).map_or(0, |last| last + 1));
    (lines, damaged)
}

/// What the file `journal` makes of the file `saved`, or of an empty scene. A record is a whole state, so those
/// after a damaged one still hold.
pub fn replay_journal(
    saved: Option<&Path>,
    journal: &Path,
    registry: &Registry,
) -> Result<Replay, FileError> {
    let bytes = std::fs::read(journal).map_err(|error| FileError::new(journal, error))?;
    let (lines, damaged_lines) = read_lines(&bytes, journal, registry);
    let has_edit =
        |line: &Line<_>| !line.records.is_empty() || !line.pairs.is_empty() || line.globals.is_some();
    if lines.is_empty() || !(damaged_lines.is_empty() || lines.iter().any(has_edit)) {
        return Err(FileError::new(journal, "it holds no entry that can be read"));
    }

    let text = saved.map(sheet::read_file).transpose()?;
    let (mut entities, mut pairs, mut globals) = (BTreeMap::new(), BTreeMap::new(), Globals::default());
    if let Some((path, text)) = saved.zip(text.as_ref()) {
        let source = Source::new(path, text);
        let sheet = Sheet::parse(source)?;
        (entities, globals) = (sheet.entities_by_id(source)?, sheet.globals(source)?);
        pairs.extend(sheet.pairs.into_iter().map(StoredPair::split));
    }
    for line in lines {
        for (id, record) in line.records {
            match record {
                Some(record) => entities.insert(id, record),
                None => entities.remove(&id),
            };
        }
        for (pair, is_present) in line.pairs {
            let (key, data) = pair.split();
            _ = if is_present { pairs.insert(key, data) } else { pairs.remove(&key) };
        }
        globals = line.globals.unwrap_or(globals);
    }

    // An entity without an order takes it from its position, so those of the file keep theirs.
    let mut in_order: Vec<&RawValue> = entities.values().copied().collect();
    in_order.sort_unstable_by_key(|entity| entity.get().as_ptr());
    let mut out = sheet::begin(globals);
    for entity in in_order {
        out.item();
        match (!damaged_lines.is_empty()).then(|| rehomed(entity, &entities)).flatten() {
            Some(orphan) => out.entity(&orphan),
            None => out.bytes.extend_from_slice(entity.get().as_bytes()),
        }
    }
    sheet::end(&mut out, pairs.into_iter().map(|(key, data)| StoredPair::new(key, data)));
    Ok(Replay { text: out.into_text(), damaged_lines })
}

/// The entity at the top level, if the record of its parent was lost.
fn rehomed(entity: &RawValue, all: &BTreeMap<Uuid, &RawValue>) -> Option<Value> {
    let mut entity: Value = serde_json::from_str(entity.get()).ok()?;
    let parent = entity["parent"].as_str()?.parse().ok()?;
    (entity["within"].is_null() && !all.contains_key(&parent)).then(|| {
        entity["parent"] = Value::Null;
        entity
    })
}
