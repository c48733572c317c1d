//! The layer that is written, whether as text or in binary.

use rustc_hash::FxHashMap;

use crate::usd::value::{Token, Value};

pub(super) const TOP: &str = "Scene";
pub(super) const TIME_CODES_PER_SECOND: f64 = 60.0;
pub(super) const RELATIONSHIP: &str = "rel";

pub(super) struct Document {
    /// Only its children are written.
    pub(super) root: Prim,
    /// The last time code, if anything moves.
    pub(super) end: Option<f64>,
}

impl Document {
    /// Each with its type.
    pub(super) fn fields(&self) -> Vec<(&'static str, &'static str, Value)> {
        let mut fields = vec![
            ("defaultPrim", "token", word(TOP)),
            ("metersPerUnit", "double", Value::Doubles(vec![1.0])),
            ("upAxis", "token", word("Y")),
        ];
        if let Some(end) = self.end {
            let times =
                [("startTimeCode", 0.0), ("endTimeCode", end), ("timeCodesPerSecond", TIME_CODES_PER_SECOND)];
            fields.extend(times.map(|(name, time)| (name, "double", Value::Doubles(vec![time]))));
        }
        fields
    }
}

#[derive(Default)]
pub(super) struct Prim {
    pub(super) kind: &'static str,
    pub(super) name: Token,
    /// Its name before that was made an identifier, if it was another.
    pub(super) display_name: Option<Token>,
    pub(super) is_class: bool,
    pub(super) schemas: Vec<&'static str>,
    /// The prim that it is an instance of.
    pub(super) prototype: Option<Token>,
    pub(super) properties: Vec<Property>,
    pub(super) children: Vec<Prim>,
}

#[derive(Default)]
pub(super) struct Property {
    pub(super) name: Token,
    /// The name of a type, or [`RELATIONSHIP`].
    pub(super) kind: &'static str,
    pub(super) is_uniform: bool,
    pub(super) default: Option<Value>,
    /// By time code.
    pub(super) samples: Vec<(f64, Value)>,
    /// Or an attribute's connections.
    pub(super) targets: Vec<Token>,
    pub(super) interpolation: Option<&'static str>,
    pub(super) element_size: Option<i32>,
}

impl Prim {
    pub(super) fn new(kind: &'static str, name: impl Into<Token>) -> Self {
        Self { kind, name: name.into(), ..Self::default() }
    }

    /// Adds a property with no value.
    pub(super) fn declare(&mut self, kind: &'static str, name: impl Into<Token>) -> &mut Property {
        self.properties.push_mut(Property { name: name.into(), kind, ..Property::default() })
    }

    pub(super) fn set(&mut self, kind: &'static str, name: impl Into<Token>, value: Value) -> &mut Property {
        let property = self.declare(kind, name);
        property.default = Some(value);
        property
    }

    pub(super) fn set_uniform(&mut self, kind: &'static str, name: &str, value: Value) {
        self.set(kind, name, value).is_uniform = true;
    }

    pub(super) fn relate(&mut self, name: &str, targets: Vec<Token>) {
        self.declare(RELATIONSHIP, name).targets = targets;
    }
}

pub(super) fn word(word: &str) -> Value {
    Value::Words(vec![word.into()])
}

pub(super) fn floats<T: bytemuck::Pod>(list: &[T]) -> Value {
    Value::Floats(bytemuck::cast_slice(list).to_vec())
}

/// The names of one prim's children, each with the last number that it was given to tell it from a namesake.
#[derive(Default)]
pub(super) struct Names(FxHashMap<Token, u32>);

impl Names {
    /// An identifier that is like `name`, and that no other child has.
    pub(super) fn claim(&mut self, name: &str) -> Token {
        let start = Some('_').filter(|_| !name.starts_with(|first: char| !first.is_ascii_digit()));
        let letters = name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' });
        let plain: Token = start.into_iter().chain(letters).collect();
        let mut own = plain.clone();
        while self.0.contains_key(&own) {
            let number = self.0.entry(plain.clone()).and_modify(|number| *number += 1).or_insert(1);
            own = smol_str::format_smolstr!("{plain}_{number}");
        }
        self.0.insert(own.clone(), 1);
        own
    }
}

#[test]
fn names_become_distinct_identifiers() {
    let mut names = Names::default();
    let claimed = ["a b", "a.b", "a_b_2", "", "4wd", "é"].map(|name| names.claim(name));
    assert_eq!(claimed, ["a_b", "a_b_2", "a_b_2_2", "_", "_4wd", "__2"]);
}
