//! What the derive macros call. Not part of the public interface.

pub use serde::de::{Deserializer, Error as TextError, MapAccess};

pub use super::stream::Patch;
use crate::{
    EnumSchema, Field, OnTargetDeleted, Range, Reflect, Schema, StructSchema, Value, ValueError, Variant,
};

pub type Result<T> = std::result::Result<T, ValueError>;

/// A variant's name, whether it has data, and how to read that data.
pub type VariantReader<T> = (&'static str, bool, fn(&Value) -> Result<T>);

pub fn field<T: Reflect>(
    name: &'static str,
    doc: &'static str,
    unit: &'static str,
    range: Range,
    color: bool,
    hidden: bool,
    default: &T,
) -> Field {
    let (default, schema) = (default.to_value(), T::schema());
    Field { name, doc, unit, range, color, hidden, on_target_deleted: None, default, schema }
}

pub fn with_policy(field: Field, policy: OnTargetDeleted) -> Field {
    Field { on_target_deleted: Some(policy), ..field }
}

pub fn struct_schema(name: &'static str, doc: &'static str, fields: Vec<Field>) -> StructSchema {
    StructSchema { name, doc, fields }
}

pub fn enum_schema(name: &'static str, untagged: bool, variants: Vec<Variant>) -> Schema {
    Schema::Enum(EnumSchema { name, untagged, variants })
}

pub fn variant(
    name: &'static str,
    doc: &'static str,
    default: &impl Reflect,
    data: Option<Schema>,
) -> Variant {
    Variant { name, doc, default: default.to_value(), data }
}

pub fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields.into_iter().collect()
}

pub fn patch_fields(value: &Value, mut patch: impl FnMut(&str, &Value) -> Result<()>) -> Result<()> {
    let fields = value.as_object().ok_or_else(|| ValueError::expected("an object", value))?;
    fields.iter().try_for_each(|(name, value)| patch(name, value).map_err(|error| error.in_field(name)))
}

pub fn unknown_field(known: &[&str]) -> ValueError {
    match known {
        [] => ValueError::new("no such field"),
        _ => ValueError::new(format_args!("no such field; the fields are {}", known.join(", "))),
    }
}

#[inline(always)]
pub fn check(value: &impl Reflect, range: Range) -> Result<()> {
    value.check(range)?;
    value.validate()
}

#[inline(always)]
pub fn check_field(name: &str, value: &impl Reflect, range: Range) -> Result<()> {
    check(value, range).map_err(|error| error.in_field(name))
}

pub fn read_enum<T>(value: &Value, untagged: bool, variants: &[VariantReader<T>]) -> Result<T> {
    for &(name, has_data, read) in variants {
        // A bare name also selects a struct variant with its defaults.
        if value.as_str() == Some(name) {
            return read(&object([]));
        }
        if has_data && untagged {
            if let Ok(variant) = read(value) {
                return Ok(variant);
            }
        } else if let Some(data) = value.as_object().filter(|o| o.len() == 1).and_then(|o| o.get(name)) {
            return read(data).map_err(|error| error.in_field(name));
        }
    }
    let names: Vec<_> = variants.iter().map(|variant| variant.0).collect();
    Err(ValueError::expected(&format!("one of {}", names.join(", ")), value))
}
