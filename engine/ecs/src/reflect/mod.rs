//! Reflection: a type describes itself once, and files, the Inspector and scripts all use that
//! description. Dynamic values are JSON values.

mod containers;
pub mod derive_support;
mod links;
mod numbers;
mod path;
mod schema;
mod stream;

use std::fmt;

use serde::de::{Deserializer, Error, MapAccess};

pub use links::{AssetRef, EntityRef, Link};
pub use path::{PropertyPath, Step};
pub use schema::{EnumSchema, Field, Range, Schema, StructSchema, Variant};
pub use stream::JsonSink;

use crate::Value;

/// A type that can be a field of a component. Derive it.
///
/// A field's doc comment is its tooltip, and the struct's `Default` gives its default.
///
/// | `#[reflect(..)]` | on | meaning |
/// | --- | --- | --- |
/// | `range = 0.0..=1.0`, `min = 0.0`, `above = 0.0`, `max = 1.0` | field | the range of every number in the field |
/// | `unit = "m"` | field | shown beside the value |
/// | `color` | field | the vector is a linear colour |
/// | `on_target_deleted = "delete"` | field | what [deleting an entity](crate::OnTargetDeleted) that the field names does: `remove` (the default), `delete` or `refuse` |
/// | `hidden` | field, component | saved, but not shown in the Inspector |
/// | `skip` | field | neither saved nor shown |
/// | `absent = false` | a component's field | its value in a file that leaves it out, so that a new default changes no saved scene |
/// | `name = "other"` | field, variant, type | the name in files and scripts |
/// | `validate = function` | type | a `fn(&Self) -> Result<(), String>` that checks fields against each other |
/// | `untagged` | enum | a variant is written as its data alone |
/// | `not_inherited` | component | an instance does not take it from its base |
pub trait Reflect: Sized {
    /// The shape of the type.
    fn schema() -> Schema;

    /// The value as JSON.
    fn to_value(&self) -> Value;

    /// Reads a value of the right shape. Ranges are left to [`check`](Self::check).
    fn from_value(value: &Value) -> Result<Self, ValueError>;

    /// Like [`from_value`](Self::from_value), but a struct keeps the fields that `value` leaves out.
    fn patch(&mut self, value: &Value) -> Result<(), ValueError> {
        *self = Self::from_value(value)?;
        Ok(())
    }

    /// Gives `sink` what [`to_value`](Self::to_value) holds.
    #[doc(hidden)]
    fn write_to(&self, sink: &mut dyn JsonSink) {
        sink.value(&self.to_value());
    }

    /// As [`patch`](Self::patch), from text. It may refuse more than that does, and explains less.
    #[doc(hidden)]
    fn patch_from<'de, D: Deserializer<'de>>(&mut self, json: D) -> Result<(), D::Error> {
        stream::patch_through_value(self, json)
    }

    /// Patches one field of a struct with the next value of `fields`.
    #[doc(hidden)]
    fn patch_field_from<'de, A: MapAccess<'de>>(
        &mut self,
        _name: &str,
        _fields: &mut A,
    ) -> Result<(), A::Error> {
        Err(Error::custom("no such field"))
    }

    /// Refuses numbers that are not finite or not in range, and fields that do not validate.
    fn check(&self, _range: Range) -> Result<(), ValueError> {
        Ok(())
    }

    /// Checks the fields against each other.
    fn validate(&self) -> Result<(), ValueError> {
        Ok(())
    }

    /// Calls `visit` with each number, in the order of [`to_value`](Self::to_value), to change it in place.
    fn visit_numbers(&mut self, _visit: &mut dyn FnMut(&mut f64)) {}

    /// Calls `visit` with each reference to an entity or a file.
    fn visit_links(&mut self, _visit: &mut dyn FnMut(Link<'_>)) {}
}

/// What is wrong with a value, and where in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ValueError {
    path: String,
    message: String,
}

impl ValueError {
    /// A fault in the value as a whole.
    #[cold]
    pub fn new(message: impl ToString) -> Self {
        Self { path: String::new(), message: message.to_string() }
    }

    /// The value has the wrong type.
    #[cold]
    pub fn expected(what: &str, found: &Value) -> Self {
        let found = match found {
            Value::Array(items) => format!("a list of {}", items.len()),
            Value::Object(_) => "an object".to_owned(),
            Value::String(text) if text.len() > 60 => "a text".to_owned(),
            other => other.to_string(),
        };
        Self::new(format_args!("expected {what}, found {found}"))
    }

    /// The same fault, seen from the struct that has this field.
    #[cold]
    pub fn in_field(mut self, name: &str) -> Self {
        if !self.path.is_empty() && !self.path.starts_with('[') {
            self.path.insert(0, '.');
        }
        self.path.insert_str(0, name);
        self
    }

    /// The same fault, seen from the list that has this item.
    #[cold]
    pub(crate) fn in_item(self, index: usize) -> Self {
        self.in_field(&format!("[{index}]"))
    }

    /// Where the fault is, such as `CameraTrack.keys[2].fov`.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() {
            f.write_str(&self.message)
        } else {
            write!(f, "{}: {}", self.path, self.message)
        }
    }
}

impl std::error::Error for ValueError {}
