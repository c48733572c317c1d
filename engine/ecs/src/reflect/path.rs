//! Property paths such as `CameraTrack.keys[2].position.x`.

use crate::{Schema, StructSchema, Value, ValueError};

/// A component's name, and the way from there to one value inside it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PropertyPath<'a> {
    pub component: &'a str,
    pub steps: Vec<Step<'a>>,
}

/// One step of a [`PropertyPath`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step<'a> {
    Field(&'a str),
    Item(usize),
}

impl Step<'_> {
    /// Vectors and colours also answer to the letters of their axes and channels.
    pub(crate) fn index(self) -> Option<usize> {
        match self {
            Self::Item(index) => Some(index),
            Self::Field(name) if name.len() == 1 && name != "." => {
                "xyzw".find(name).or_else(|| "rgba".find(name)).or_else(|| name.parse().ok())
            }
            Self::Field(name) => name.parse().ok(),
        }
    }

    fn name(&self) -> Option<&str> {
        match self {
            Self::Field(name) => Some(name),
            Self::Item(_) => None,
        }
    }
}

impl<'a> PropertyPath<'a> {
    /// Splits `Component.field.sub[2]` into its steps.
    pub fn parse(text: &'a str) -> Result<Self, ValueError> {
        let malformed =
            || ValueError::new(format_args!("'{text}' is not of the form Component.field[index]"));
        let mut steps = Vec::new();
        for segment in text.split('.') {
            let mut pieces = segment.split('[');
            steps.push(Step::Field(pieces.next().filter(|name| !name.is_empty()).ok_or_else(malformed)?));
            for piece in pieces {
                let index = piece.strip_suffix(']').and_then(|digits| digits.parse().ok());
                steps.push(Step::Item(index.ok_or_else(malformed)?));
            }
        }
        match steps.remove(0) {
            Step::Field(component) => Ok(Self { component, steps }),
            Step::Item(_) => Err(malformed()),
        }
    }

    /// The part of a component's value that the path names.
    pub fn locate<'v>(&self, component: &'v mut Value) -> Option<&'v mut Value> {
        self.steps.iter().try_fold(component, |value, step| match value {
            Value::Object(fields) => fields.get_mut(step.name()?),
            Value::Array(items) => items.get_mut(step.index()?),
            _ => None,
        })
    }

    /// The type of what the path names.
    pub fn schema<'s>(&self, component: &'s StructSchema) -> Option<&'s Schema> {
        let (first, rest) = self.steps.split_first()?;
        rest.iter().try_fold(&component.field(first.name()?)?.schema, |schema, step| descend(schema, *step))
    }
}

fn descend<'s>(schema: &'s Schema, step: Step<'_>) -> Option<&'s Schema> {
    match schema {
        Schema::Option(inner) => descend(inner, step),
        Schema::Vector(_) | Schema::Rotation => step.index().map(|_| &Schema::Float),
        Schema::List(item) | Schema::Array(item, _) => step.index().map(|_| &**item),
        Schema::Struct(schema) => Some(&schema.field(step.name()?)?.schema),
        Schema::Enum(schema) => schema.variants.iter().find_map(|variant| match &variant.data {
            Some(data) if schema.untagged => descend(data, step),
            data => data.as_ref().filter(|_| step.name() == Some(variant.name)),
        }),
        _ => None,
    }
}
