//! References from a component to an entity or to a file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::{Reflect, Schema, Uuid, Value, ValueError};

/// A reference found by [`Reflect::visit_links`].
#[derive(Debug)]
pub enum Link<'a> {
    Entity(&'a mut EntityRef),
    Asset(&'a mut AssetRef),
}

/// A reference to an entity by its UUID, so that it outlives deleting and undoing. One that points
/// inside its own prefab points at the matching part in each instance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityRef(pub Uuid);

impl EntityRef {
    /// No entity.
    pub const NONE: Self = Self(Uuid::nil());

    /// Whether this refers to no entity.
    pub(crate) fn is_none(self) -> bool {
        self == Self::NONE
    }
}

impl From<Uuid> for EntityRef {
    fn from(id: Uuid) -> Self {
        Self(id)
    }
}

impl From<EntityRef> for Uuid {
    fn from(reference: EntityRef) -> Self {
        reference.0
    }
}

impl Reflect for EntityRef {
    fn schema() -> Schema {
        Schema::Entity
    }

    fn to_value(&self) -> Value {
        if self.is_none() { Value::Null } else { self.0.to_string().into() }
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        if value.is_null() {
            return Ok(Self::NONE);
        }
        let id = value.as_str().and_then(|text| Uuid::try_parse(text).ok());
        id.map(Self).ok_or_else(|| ValueError::expected("an entity", value))
    }

    fn visit_links(&mut self, visit: &mut dyn FnMut(Link<'_>)) {
        visit(Link::Entity(self));
    }
}

/// The path of a file, cheap to clone. It is absolute in memory and relative in scene files.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetRef(Arc<str>);

impl AssetRef {
    /// A reference to the file at `path`, which is kept as given.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self(path.as_ref().to_string_lossy().into())
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        Path::new(self.as_str())
    }

    /// The file's path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this refers to no file.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for AssetRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Reflect for AssetRef {
    fn schema() -> Schema {
        Schema::Asset
    }

    fn to_value(&self) -> Value {
        self.as_str().into()
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        match value {
            Value::Null => Ok(Self::default()),
            Value::String(path) => Ok(Self::new(path)),
            _ => Err(ValueError::expected("a path", value)),
        }
    }

    fn visit_links(&mut self, visit: &mut dyn FnMut(Link<'_>)) {
        visit(Link::Asset(self));
    }
}
