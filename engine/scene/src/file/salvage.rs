//! Picks what is still whole out of a damaged line of a journal.

use longshot_ecs::Uuid;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::journal::Line;

/// One line can hold a whole scene, so a bad byte must cost only the record that it is in.
pub(super) fn salvage(bytes: &[u8]) -> Line<&RawValue> {
    let complete = !bytes.trim_ascii_end().ends_with(b"\"complete\":false}");
    let mut line = Line { records: Vec::new(), pairs: Vec::new(), globals: None, complete };
    let mut rest = bytes;
    while !rest.is_empty() {
        if let Some(record) = take::<(Uuid, Option<&RawValue>)>(&mut rest, b"", b"[\"") {
            line.records.push(record);
        } else if let Some(pair) = take(&mut rest, b"", b"[[\"") {
            line.pairs.push(pair);
        } else if let Some(globals) = take(&mut rest, b"\"globals\":", b"{") {
            line.globals = Some(globals);
        } else {
            rest = &rest[1..];
        }
    }
    line
}

/// Reads a `T` that comes after `key` and begins with `opening`, and moves `rest` past it.
fn take<'a, T: Deserialize<'a>>(rest: &mut &'a [u8], key: &[u8], opening: &[u8]) -> Option<T> {
    let start = rest.strip_prefix(key).filter(|start| start.starts_with(opening))?;
    let mut values = serde_json::Deserializer::from_slice(start).into_iter();
    let value = values.next()?.ok()?;
    *rest = &start[values.byte_offset()..];
    Some(value)
}
