//! Values to and from JSON text without a [`Value`] in between, which is what makes a large file quick.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};

use crate::{Reflect, Value};

/// Takes a value piece by piece, from [`Reflect::write_to`].
pub trait JsonSink {
    /// Begins an object. Its keys come sorted.
    fn open_object(&mut self);
    fn key(&mut self, key: &str);
    fn close_object(&mut self);
    /// A list of finite numbers.
    fn numbers(&mut self, numbers: &[f64]);
    fn value(&mut self, value: &Value);
}

/// Patches a value in place.
pub struct Patch<'a, T>(pub &'a mut T);

impl<'de, T: Reflect> DeserializeSeed<'de> for Patch<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        self.0.patch_from(json)
    }
}

impl<'de, T: Reflect> Visitor<'de> for Patch<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key()? {
            self.0.patch_field_from(name, &mut fields)?;
        }
        Ok(())
    }
}

pub(super) fn patch_through_value<'de, D: Deserializer<'de>>(
    target: &mut impl Reflect,
    json: D,
) -> Result<(), D::Error> {
    target.patch(&Value::deserialize(json)?).map_err(Error::custom)
}
