//! The journal of unsaved edits: lines of JSON, each with the present records of some entities.
//!
//! It holds states and not operations, so a thousand edits to one entity cost one record, and recovering
//! is opening the saved file with those records swapped in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use longshot_ecs::{Record, Registry, Touched, Uuid, World};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::error::{FileError, Source};
use super::layout::Layout;
use super::record::Codec;
use super::sheet::{self, Globals, Sheet, StoredPair};

/// Part of a world's state: quick to take on the thread that edits, and turned into text on another.
pub struct JournalEntry {
    registry: Registry,
    records: Vec<(Uuid, Option<Record>)>,
    pairs: Vec<(StoredPair, bool)>,
    globals: Option<Globals>,
    is_complete: bool,
}

#[derive(Serialize, Deserialize)]
struct Line<Raw> {
    /// `None` for an entity of which nothing is authored any more.
    records: Vec<(Uuid, Option<Raw>)>,
    pairs: Vec<(StoredPair, bool)>,
    globals: Option<Globals>,
    complete: bool,
}

impl JournalEntry {
    /// Takes the present state of what was `touched`. `is_complete` says that with this entry the journal has
    /// caught up with the world; recovery stops at the last such entry.
    pub fn capture(world: &World, touched: impl IntoIterator<Item = Touched>, is_complete: bool) -> Self {
        let registry = world.registry().clone();
        let mut entry = Self { registry, records: Vec::new(), pairs: Vec::new(), globals: None, is_complete };
        for touched in touched {
            match touched {
                Touched::Record(id) => entry.records.push((id, world.record(id))),
                Touched::Pair(pair) => {
                    entry.pairs.push((sheet::stored(pair.clone()), world.has_authored_pair(&pair)))
                }
                Touched::Globals => {
                    entry.globals = Some(super::write::globals(
                        world,
                        Codec { registry: world.registry(), folder: None, relink: None },
                    ));
                }
            }
        }
        entry
    }

    /// One line, with its line feed.
    pub fn into_line(self) -> serde_json::Result<Vec<u8>> {
        let codec = Codec { registry: &self.registry, folder: None, relink: None };
        let on_one_line = |record: Record| {
            let mut layout = Layout::default();
            codec.write(&record, &mut layout);
            // Within JSON strings these two are always escaped.
            layout.bytes.retain(|byte| !matches!(byte, b'\n' | b'\t'));
            RawValue::from_string(layout.into_text())
        };
        let records =
            self.records.into_iter().map(|(id, record)| Ok((id, record.map(on_one_line).transpose()?)));
        let records = records.collect::<serde_json::Result<_>>()?;
        let line = Line { records, pairs: self.pairs, globals: self.globals, complete: self.is_complete };
        let mut bytes = serde_json::to_vec(&line)?;
        bytes.push(b'\n');
        Ok(bytes)
    }
}

/// The text of the scene that the file `journal` makes of the file `saved`, or of an empty scene. A line
/// that a crash cut short ends the journal.
pub fn replay_journal(saved: Option<&Path>, journal: &Path) -> Result<String, FileError> {
    let bytes = std::fs::read(journal).map_err(|error| FileError::new(journal, error))?;
    let parse = |line| serde_json::from_slice::<Line<&RawValue>>(line).ok();
    let mut lines: Vec<_> = bytes.split(|&byte| byte == b'\n').map_while(parse).collect();
    let last_complete = lines.iter().rposition(|line| line.complete);
    lines.truncate(1 + last_complete.ok_or_else(|| FileError::new(journal, "it holds no complete entry"))?);

    let text = saved.map(sheet::read_file).transpose()?;
    let (mut entities, mut pairs, mut globals) = (BTreeMap::new(), BTreeSet::new(), Globals::default());
    if let Some((path, text)) = saved.zip(text.as_ref()) {
        let source = Source::new(path, text);
        let sheet = Sheet::parse(source)?;
        (entities, globals) = (sheet.entities_by_id(source)?, sheet.globals(source)?);
        pairs.extend(sheet.pairs);
    }
    for line in lines {
        for (id, record) in line.records {
            match record {
                Some(record) => entities.insert(id, record),
                None => entities.remove(&id),
            };
        }
        for (pair, is_present) in line.pairs {
            _ = if is_present { pairs.insert(pair) } else { pairs.remove(&pair) };
        }
        globals = line.globals.unwrap_or(globals);
    }

    // An entity without an order takes it from its position, so those of the file keep theirs.
    let mut entities: Vec<&RawValue> = entities.into_values().collect();
    entities.sort_unstable_by_key(|entity| entity.get().as_ptr());
    let mut out = sheet::begin(globals);
    for entity in entities {
        out.item();
        out.bytes.extend_from_slice(entity.get().as_bytes());
    }
    sheet::end(&mut out, pairs);
    Ok(out.into_text())
}
