//! Members of components: finding them by path, and comparing their values.

use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Result;
use super::terms::{Comparison, Word};
use crate::{
    ComponentInfo, DynComponent, Entity, JsonSink, PropertyPath, Registry, Schema, Step, Uuid, Value, World,
};

/// A path such as `Transform.translation.y`, which is known to exist.
#[derive(Clone)]
pub(super) struct Member {
    pub(super) component: Arc<ComponentInfo>,
    /// Each a field's name or an item's index.
    steps: Vec<Result<String, usize>>,
    /// The member's type, or for an optional member that of its value.
    pub(super) schema: Schema,
    is_optional: bool,
}

impl Member {
    pub(super) fn find(registry: &Registry, word: &Word) -> Result<Self> {
        let path = PropertyPath::parse(&word.text).map_err(|error| word.error(error))?;
        let component = registry.require(path.component).map_err(|error| word.error(error))?.clone();
        let (schema, is_optional) =
            match path.schema(&component.schema).filter(|_| is_within_vector(&path, &component)) {
                Some(Schema::Option(inner)) => (Schema::clone(inner), true),
                Some(schema) => (schema.clone(), *schema == Schema::Entity),
                None => {
                    let names: Vec<_> = component.schema.fields.iter().map(|field| field.name).collect();
                    let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
                    let (member, name) = (&word.text, component.name);
                    return Err(
                        word.error(format_args!("there is no member named '{member}'; {name} has {known}"))
                    );
                }
            };
        let own = |step: &Step<'_>| match *step {
            Step::Field(name) => Ok(name.to_owned()),
            Step::Item(index) => Err(index),
        };
        Ok(Self { steps: path.steps.iter().map(own).collect(), component, schema, is_optional })
    }

    fn steps(&self) -> SmallVec<[Step<'_>; 4]> {
        (self.steps.iter())
            .map(|step| step.as_ref().map_or_else(|&index| Step::Item(index), |name| Step::Field(name)))
            .collect()
    }

    pub(super) fn of_entity(&self, world: &World, entity: Entity) -> Option<Value> {
        self.of_value(&self.component.default.0.read(&world.storage, entity)?)
    }

    pub(super) fn of_value(&self, value: &DynComponent) -> Option<Value> {
        let steps = self.steps();
        let (&Step::Field(field), rest) = steps.split_first().filter(|_| value.id() == self.component.id)?
        else {
            return None;
        };
        let mut picker = Picker { field, rest, depth: 0, is_there: false, found: None };
        value.write_to(&mut picker);
        picker.found.or_else(|| locate(value.to_value(), &steps))
    }

    /// The entity that the member refers to.
    pub(super) fn target(&self, world: &World, entity: Entity) -> Option<Entity> {
        referent(world, &self.of_entity(world, entity)?)
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self.schema, Schema::Float | Schema::Integer { .. })
    }

    fn is_text(&self) -> bool {
        matches!(self.schema, Schema::Text | Schema::Asset)
    }

    pub(super) fn is_null(&self, word: &Word) -> bool {
        self.is_optional && !word.is_quoted && word.text == "null"
    }

    /// Refuses a comparison that means nothing for the member's type.
    pub(super) fn check(&self, path: &Word, comparison: Comparison) -> Result<()> {
        let name = &path.text;
        match comparison {
            Comparison::Equal | Comparison::Unequal => Ok(()),
            Comparison::Contains if self.is_text() => Ok(()),
            Comparison::Contains => {
                Err(path.error(format_args!("'~=' searches text, and {name} is not text")))
            }
            _ if self.is_number() || self.is_text() => Ok(()),
            _ => Err(path.error(format_args!("{name} is neither a number nor text; use '==' or '!='"))),
        }
    }

    pub(super) fn check_order(&self, path: &Word) -> Result<()> {
        if self.is_number() || self.is_text() || self.schema == Schema::Bool {
            return Ok(());
        }
        Err(path.error(format_args!("{} has no order; sort by a number or a text", path.text)))
    }

    /// Reads `word` as a value of the member's type.
    pub(super) fn literal(&self, word: &Word) -> Result<Value> {
        let text = word.text.as_str();
        let expected = |what: &str| word.error(format_args!("expected {what}, found '{text}'"));
        let json = serde_json::from_str::<Value>(text).ok();
        match &self.schema {
            _ if self.is_null(word) => Ok(Value::Null),
            _ if self.is_text() => Ok(text.into()),
            _ if self.is_number() => {
                let number = json.or_else(|| text.parse::<f64>().ok().map(Value::from));
                number.filter(Value::is_number).ok_or_else(|| expected("a number"))
            }
            Schema::Bool => json.filter(Value::is_boolean).ok_or_else(|| expected("true or false")),
            Schema::Enum(choice) if choice.variants.iter().any(|variant| variant.name == text) => {
                Ok(text.into())
            }
            Schema::Enum(choice) => {
                json.filter(|value| choice.variant_of(value).is_some()).ok_or_else(|| {
                    let names: Vec<_> = choice.variants.iter().map(|variant| variant.name).collect();
                    expected(&format!("one of {}", names.join(", ")))
                })
            }
            schema => {
                let length = match schema {
                    Schema::Vector(length) | Schema::Array(_, length) => Some(*length),
                    Schema::Rotation => Some(4),
                    _ => None,
                };
                let fits = |list: &Vec<Value>| length.is_none_or(|length| length == list.len());
                json.filter(|value| value.as_array().is_some_and(fits)).ok_or_else(|| {
                    expected(&length.map_or("a list".into(), |count| format!("a list of {count}")))
                })
            }
        }
    }
}

fn locate(mut value: Value, steps: &[Step<'_>]) -> Option<Value> {
    PropertyPath { component: "", steps: steps.to_vec() }.locate(&mut value).map(Value::take)
}

/// Takes a plain field, or an item of one, as a component goes by. That is much quicker than making all of it a value.
struct Picker<'a> {
    field: &'a str,
    rest: &'a [Step<'a>],
    depth: usize,
    is_there: bool,
    found: Option<Value>,
}

impl JsonSink for Picker<'_> {
    fn open_object(&mut self) {
        self.depth += 1;
    }

    fn key(&mut self, key: &str) {
        self.is_there = self.depth == 1 && key == self.field;
    }

    fn close_object(&mut self) {
        self.depth -= 1;
    }

    fn numbers(&mut self, numbers: &[f64]) {
        if let (true, [step]) = (self.is_there, self.rest) {
            self.found = step.index().and_then(|index| numbers.get(index)).map(|&number| number.into());
        }
    }

    fn value(&mut self, value: &Value) {
        if self.is_there && self.rest.is_empty() {
            self.found = Some(value.clone());
        }
    }
}

/// Whether a last step into a vector names one of its numbers.
fn is_within_vector(path: &PropertyPath<'_>, component: &ComponentInfo) -> bool {
    let mut owner = path.clone();
    let index = owner.steps.pop().and_then(Step::index);
    match owner.schema(&component.schema) {
        Some(Schema::Vector(length) | Schema::Array(_, length)) => index.is_some_and(|index| index < *length),
        _ => true,
    }
}

pub(super) fn referent(world: &World, value: &Value) -> Option<Entity> {
    world.entity(Uuid::try_parse(value.as_str()?).ok()?)
}

impl Comparison {
    pub(super) fn holds(self, left: &Value, right: &Value) -> bool {
        match self {
            Self::Equal => same(left, right),
            Self::Unequal => !same(left, right),
            Self::Less => order(left, right).is_some_and(Ordering::is_lt),
            Self::AtMost => order(left, right).is_some_and(Ordering::is_le),
            Self::Greater => order(left, right).is_some_and(Ordering::is_gt),
            Self::AtLeast => order(left, right).is_some_and(Ordering::is_ge),
            Self::Contains => left.as_str().zip(right.as_str()).is_some_and(|(all, part)| all.contains(part)),
        }
    }
}

fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
        }
        // A variant with data answers to its name.
        (Value::Object(variant), Value::String(name)) => variant.contains_key(name),
        _ => order(left, right).map_or(left == right, Ordering::is_eq),
    }
}

pub(super) fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => match left.as_i128().zip(right.as_i128()) {
            Some((left, right)) => Some(left.cmp(&right)),
            None => left.as_f64()?.partial_cmp(&right.as_f64()?),
        },
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        (Value::Bool(left), Value::Bool(right)) => Some(left.cmp(right)),
        _ => None,
    }
}
