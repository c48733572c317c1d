//! The outline of a scene file: its header read, and its entities found but not parsed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use longshot_ecs::Uuid;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use smol_str::SmolStr;

use super::error::{FileError, Source};
use super::layout::Layout;
use super::pairs::StoredPair;
use super::{FORMAT, MAX_BYTES, VERSION};

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, expecting = "a scene")]
pub(super) struct Sheet<'a> {
    format: SmolStr,
    version: u64,
    #[serde(borrow)]
    pub(super) relations: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(super) singletons: Option<&'a RawValue>,
    #[serde(borrow, default)]
    pub(super) entities: Vec<&'a RawValue>,
    #[serde(default)]
    pub(super) pairs: Vec<StoredPair>,
}

/// What belongs to no entity.
#[derive(Clone, Default, PartialEq, Deserialize, serde::Serialize)]
pub(super) struct Globals {
    pub(super) relations: Map<String, Value>,
    pub(super) singletons: Map<String, Value>,
}

/// The keys that every version has.
#[derive(Deserialize)]
struct Header {
    format: Option<Value>,
    version: Option<Value>,
}

impl<'a> Sheet<'a> {
    pub(super) fn parse(source: Source<'a>) -> Result<Self, FileError> {
        if source.text.trim().is_empty() {
            return Err(FileError::new(source.path, "the file is empty"));
        }
        let sheet = source.parse::<Self>(source.text);
        // Another kind of file, or a newer one, should be refused as that and not for its first odd key.
        let header = match &sheet {
            Ok(sheet) => Some(Header {
                format: Some(sheet.format.as_str().into()),
                version: Some(sheet.version.into()),
            }),
            Err(_) => serde_json::from_str(source.text).ok(),
        };
        let Some(Header { format, version }) = header else { return sheet };
        let cause = match version.as_ref().and_then(Value::as_u64) {
            _ if format != Some(FORMAT.into()) => {
                format!("not a Longshot scene: \"format\" is not \"{FORMAT}\"")
            }
            Some(0) => "version: there is no version 0".to_owned(),
            Some(version) if version > VERSION => {
                format!("version {version} is from a newer Longshot; this one reads up to version {VERSION}")
            }
            _ => return sheet,
        };
        Err(FileError::new(source.path, cause))
    }

    pub(super) fn globals(&self, source: Source<'a>) -> Result<Globals, FileError> {
        let parse = |raw: Option<&'a RawValue>| raw.map_or(Ok(Map::new()), |raw| source.parse(raw.get()));
        Ok(Globals { relations: parse(self.relations)?, singletons: parse(self.singletons)? })
    }

    pub(super) fn entities_by_id(
        &self,
        source: Source<'a>,
    ) -> Result<BTreeMap<Uuid, &'a RawValue>, FileError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an entity")]
        struct Identified {
            id: Uuid,
        }
        let mut entities = BTreeMap::new();
        for &raw in &self.entities {
            let Identified { id } = source.parse(raw.get())?;
            if entities.insert(id, raw).is_some() {
                return Err(source.fault(raw.get(), longshot_ecs::Error::DuplicateId(id)));
            }
        }
        Ok(entities)
    }
}

/// Lays out all that comes before the first entity.
pub(super) fn begin(globals: Globals) -> Layout {
    let mut out = Layout::default();
    out.open(b'{');
    out.field("format", FORMAT);
    out.field("version", &VERSION);
    for (key, values) in [("relations", globals.relations), ("singletons", globals.singletons)] {
        if !values.is_empty() {
            out.key(key);
            out.value(&values.into());
        }
    }
    out.key("entities");
    out.open(b'[');
    out
}

/// Lays out all that comes after the last entity.
pub(super) fn end(out: &mut Layout, sorted_pairs: impl IntoIterator<Item = StoredPair>) {
    out.close(b']');
    out.key("pairs");
    out.value(&sorted_pairs.into_iter().map(|pair| json!(pair)).collect());
    out.close(b'}');
    out.bytes.push(b'\n');
}

/// A file that may be a scene, and its length.
pub(super) fn open_file(path: &Path) -> Result<(impl Read + Send + use<>, usize), FileError> {
    let metadata = path.metadata().map_err(|error| FileError::new(path, error))?;
    if metadata.len() > MAX_BYTES {
        return Err(FileError::new(path, format_args!("a scene file is at most {} GiB", MAX_BYTES >> 30)));
    } else if !metadata.is_file() {
        return Err(FileError::new(path, "not a file"));
    }
    let file = std::fs::File::open(path).map_err(|error| FileError::new(path, error))?;
    Ok((file.take(MAX_BYTES), metadata.len() as usize))
}

/// Reads a file as text. Windows tools save UTF-16 as readily as UTF-8, so both are taken.
pub(super) fn read_file(path: &Path) -> Result<String, FileError> {
    let fault = |cause: &dyn ToString| FileError::new(path, cause.to_string());
    let (mut file, length) = open_file(path)?;
    let mut bytes = Vec::with_capacity(length + 1);
    file.read_to_end(&mut bytes).map_err(|error| fault(&error))?;
    let text = longshot_files::whole_text(&bytes)
        .map_err(|error| FileError { line: Some(error.line), ..fault(&error) });
    // A large file is too dear to copy, and one that is plain UTF-8 is its own text.
    match text? {
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).map_err(|error| fault(&error))
        }
        text => Ok(text.into_owned()),
    }
}
