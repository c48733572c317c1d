//! The description of a reflected type, as plain data that an inspector can walk beside a value.

use crate::{OnTargetDeleted, Uuid, Value, ValueError};

/// The shape of a reflected type and of its JSON.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Schema {
    Bool,
    /// A whole number within the limits of its Rust type.
    Integer {
        min: i128,
        max: i128,
    },
    Float,
    Text,
    /// An array of this many floats.
    Vector(usize),
    /// A unit quaternion, `[x, y, z, w]`.
    Rotation,
    /// A UUID, or `null` for no entity.
    Entity,
    /// A file's path; empty for no file.
    Asset,
    /// The inner value, or `null`.
    Option(Box<Schema>),
    List(Box<Schema>),
    /// A list of a fixed length.
    Array(Box<Schema>, usize),
    Struct(StructSchema),
    Enum(EnumSchema),
}

/// An object with named fields.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct StructSchema {
    pub name: &'static str,
    pub doc: &'static str,
    pub fields: Vec<Field>,
}

/// One field of a struct. Its unit, range and colour flag reach through options and lists.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Field {
    pub name: &'static str,
    /// The tooltip.
    pub doc: &'static str,
    /// Empty if the field has none.
    pub unit: &'static str,
    pub range: Range,
    pub color: bool,
    pub hidden: bool,
    /// What deleting an entity that it names does. Without one, that of the field round it counts.
    pub on_target_deleted: Option<OnTargetDeleted>,
    pub default: Value,
    pub schema: Schema,
}

/// A choice: `"name"`, or `{"name": data}`, or, if untagged, the data alone.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EnumSchema {
    pub name: &'static str,
    pub untagged: bool,
    pub variants: Vec<Variant>,
}

/// One choice of an enum.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Variant {
    pub name: &'static str,
    pub doc: &'static str,
    /// The value of the whole enum when this variant is first chosen.
    pub default: Value,
    pub data: Option<Schema>,
}

/// The numbers that a field accepts. An open end is infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    pub excludes_min: bool,
}

impl Range {
    /// Every finite number.
    pub const ANY: Self = Self { min: f64::NEG_INFINITY, max: f64::INFINITY, excludes_min: false };

    /// Refuses a number that is not finite or not in the range.
    #[inline]
    pub fn check(self, number: f64) -> Result<(), ValueError> {
        let above_min = if self.excludes_min { number > self.min } else { number >= self.min };
        if number.is_finite() && above_min && number <= self.max { Ok(()) } else { Err(self.refusal(number)) }
    }

    /// Whether the number is finite, and in the range but not at an end of it.
    #[inline]
    pub(super) fn is_well_within(self, number: f64) -> bool {
        (number > self.min) & (number < self.max)
    }

    #[cold]
    fn refusal(self, number: f64) -> ValueError {
        if number.is_finite() {
            ValueError::new(format_args!("must be {self}, not {number}"))
        } else {
            ValueError::new("must be a finite number")
        }
    }
}

impl std::fmt::Display for Range {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { min, max, excludes_min } = *self;
        let lower = if excludes_min { "above" } else { "at least" };
        match (min.is_finite(), max.is_finite()) {
            (true, true) if !excludes_min => write!(f, "from {min} to {max}"),
            (true, true) => write!(f, "{lower} {min} and at most {max}"),
            (true, false) => write!(f, "{lower} {min}"),
            (false, true) => write!(f, "at most {max}"),
            (false, false) => f.write_str("any number"),
        }
    }
}

impl Schema {
    /// A value to start from, for a new list item or an option that is switched on.
    pub fn default_value(&self) -> Value {
        match self {
            Self::Bool => false.into(),
            Self::Integer { .. } => 0.into(),
            Self::Float => 0.0.into(),
            Self::Text | Self::Asset => "".into(),
            Self::Vector(length) => vec![0.0; *length].into(),
            Self::Rotation => [0.0, 0.0, 0.0, 1.0].into(),
            Self::Entity | Self::Option(_) => Value::Null,
            Self::List(_) => Value::Array(Vec::new()),
            Self::Array(item, length) => vec![item.default_value(); *length].into(),
            Self::Struct(schema) => {
                schema.fields.iter().map(|field| (field.name, field.default.clone())).collect()
            }
            Self::Enum(schema) => schema.variants.first().map_or(Value::Null, |first| first.default.clone()),
        }
    }

    /// Whether this type is `leaf` or has it anywhere inside.
    pub fn contains(&self, leaf: &Schema) -> bool {
        match self {
            Self::Option(inner) | Self::List(inner) | Self::Array(inner, _) => inner.contains(leaf),
            Self::Struct(schema) => schema.fields.iter().any(|field| field.schema.contains(leaf)),
            Self::Enum(schema) => {
                schema.variants.iter().flat_map(|v| &v.data).any(|data| data.contains(leaf))
            }
            _ => self == leaf,
        }
    }

    /// Calls `visit` with each entity and asset in `value`. Parts of the wrong shape are passed over.
    pub fn visit_links(&self, value: &mut Value, visit: &mut dyn FnMut(&Schema, &mut Value)) {
        match self {
            Self::Entity | Self::Asset => visit(self, value),
            Self::Option(inner) => inner.visit_links(value, visit),
            Self::List(item) | Self::Array(item, _) => {
                value.as_array_mut().into_iter().flatten().for_each(|value| item.visit_links(value, visit));
            }
            Self::Struct(schema) => {
                for field in &schema.fields {
                    if let Some(value) = value.get_mut(field.name) {
                        field.schema.visit_links(value, visit);
                    }
                }
            }
            Self::Enum(schema) => {
                if let Some(Variant { name, data: Some(data), .. }) = schema.variant_of(value)
                    && let Some(value) = if schema.untagged { Some(value) } else { value.get_mut(name) }
                {
                    data.visit_links(value, visit);
                }
            }
            _ => {}
        }
    }

    /// Returns whether `value` is itself a reference that is dropped.
    fn drop_references(
        &self,
        value: &mut Value,
        policy: OnTargetDeleted,
        is_dropped: &mut Judge<'_>,
    ) -> bool {
        let is_it = match self {
            Self::Entity => value
                .as_str()
                .and_then(|id| Uuid::try_parse(id).ok())
                .is_some_and(|id| is_dropped(id, policy)),
            Self::Option(inner) => inner.drop_references(value, policy, is_dropped),
            Self::List(item) | Self::Array(item, _) => {
                if let Value::Array(items) = value {
                    let is_fixed = matches!(self, Self::Array(..));
                    items.retain_mut(|value| !item.drop_references(value, policy, is_dropped) || is_fixed);
                }
                false
            }
            Self::Struct(schema) => {
                schema.drop_references_by(value, policy, is_dropped);
                false
            }
            Self::Enum(schema) => match schema.variant_of(value) {
                Some(Variant { data: Some(data), .. }) if schema.untagged => {
                    data.drop_references(value, policy, is_dropped)
                }
                Some(Variant { name, data: Some(data), .. }) => {
                    value.get_mut(name).map(|value| data.drop_references(value, policy, is_dropped));
                    false
                }
                _ => false,
            },
            _ => false,
        };
        if is_it {
            *value = Value::Null;
        }
        is_it
    }

    fn has_policy(&self) -> bool {
        match self {
            Self::Option(inner) | Self::List(inner) | Self::Array(inner, _) => inner.has_policy(),
            Self::Struct(schema) => schema.has_policy(),
            Self::Enum(schema) => schema.variants.iter().flat_map(|v| &v.data).any(Self::has_policy),
            _ => false,
        }
    }

    /// Whether `value` is of the right JSON kind, which is what tells untagged variants apart.
    fn resembles(&self, value: &Value) -> bool {
        match self {
            Self::Bool => value.is_boolean(),
            Self::Integer { .. } | Self::Float => value.is_number(),
            Self::Text | Self::Asset => value.is_string(),
            Self::Entity => value.is_string() || value.is_null(),
            Self::Vector(length) | Self::Array(_, length) => {
                value.as_array().is_some_and(|a| a.len() == *length)
            }
            Self::Rotation => Self::Vector(4).resembles(value),
            Self::Option(inner) => value.is_null() || inner.resembles(value),
            Self::List(_) => value.is_array(),
            Self::Struct(schema) => {
                value.as_object().is_some_and(|o| o.keys().all(|k| schema.field(k).is_some()))
            }
            Self::Enum(schema) => schema.variant_of(value).is_some(),
        }
    }
}

type Judge<'a> = dyn FnMut(Uuid, OnTargetDeleted) -> bool + 'a;

impl StructSchema {
    /// Asks about each entity that `value` names, with its field's policy. One that is dropped leaves a list, and
    /// elsewhere becomes `null`.
    pub fn drop_references(&self, value: &mut Value, is_dropped: &mut Judge<'_>) {
        self.drop_references_by(value, OnTargetDeleted::Remove, is_dropped);
    }

    fn drop_references_by(&self, value: &mut Value, policy: OnTargetDeleted, is_dropped: &mut Judge<'_>) {
        for field in &self.fields {
            if let Some(value) = value.get_mut(field.name) {
                field.schema.drop_references(value, field.on_target_deleted.unwrap_or(policy), is_dropped);
            }
        }
    }

    /// Whether any field in it says what deleting its target does.
    pub(crate) fn has_policy(&self) -> bool {
        self.fields.iter().any(|field| field.on_target_deleted.is_some() || field.schema.has_policy())
    }

    /// The field with this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The bit that stands for this field in a set of fields.
    pub fn field_bit(&self, name: &str) -> Option<u64> {
        self.fields.iter().position(|field| field.name == name).map(|index| 1 << index)
    }
}

impl EnumSchema {
    /// The variant that `value` holds.
    pub fn variant_of(&self, value: &Value) -> Option<&Variant> {
        self.variants.iter().find(|variant| value.as_str() == Some(variant.name)).or_else(|| {
            self.variants.iter().find(|variant| match &variant.data {
                Some(data) if self.untagged => data.resembles(value),
                Some(_) => value.get(variant.name).is_some(),
                None => false,
            })
        })
    }
}
