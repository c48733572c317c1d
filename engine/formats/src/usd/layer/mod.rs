//! One USD file, before composition: a tree of opinions. Values stay in the file's bytes until they are wanted.

mod binary;
mod cursor;
mod lexer;
mod list_edit;
mod material_x;
mod packed;
mod text;

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::value::{Token, Type, Value};
use crate::error::{Cause, Parsed};
use crate::source::Source;
pub(super) use list_edit::ListEdit;

pub(super) type Ordered<T> = IndexMap<Token, T, FxBuildHasher>;

/// Where a value is in its file: an offset into text, a binary file's own word for it, or a place in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stored(u64);

impl Stored {
    /// `None`, which hides what weaker layers say.
    pub(super) const BLOCKED: Self = Self(u64::MAX);
}

/// Takes a layer's times to those of the layer that uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Retiming {
    pub(super) offset: f64,
    pub(super) scale: f64,
}

impl Retiming {
    pub(super) const NONE: Self = Self { offset: 0.0, scale: 1.0 };

    fn new(offset: f64, scale: f64) -> Self {
        let is_usable = offset.is_finite() && scale.is_normal();
        if is_usable { Self { offset, scale } } else { Self::NONE }
    }

    pub(super) fn apply(self, time: f64) -> f64 {
        time * self.scale + self.offset
    }

    pub(super) fn undo(self, time: f64) -> f64 {
        (time - self.offset) / self.scale
    }

    /// First `inner`, and then this.
    pub(super) fn after(self, inner: Self) -> Self {
        Self::new(self.apply(inner.offset), self.scale * inner.scale)
    }
}

/// A sublayer, reference or payload. No `asset` means the same layers, and no `prim` the default one.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Reference {
    pub(super) asset: Token,
    pub(super) prim: Token,
    pub(super) retiming: Retiming,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Specifier {
    Def,
    #[default]
    Over,
    Class,
}

/// What one layer says of an attribute or a relationship.
#[derive(Default)]
pub(super) struct Property {
    pub(super) kind: Option<Type>,
    pub(super) default: Option<Stored>,
    /// In order of time.
    pub(super) samples: Vec<(f64, Stored)>,
    /// A relationship's targets or an attribute's connections, as absolute paths.
    pub(super) targets: Option<Box<ListEdit<Token>>>,
    /// Those of [`Property::NOTES`] that it has.
    pub(super) notes: Vec<(&'static str, Token)>,
}

impl Property {
    const NOTES: [&str; 4] = ["interpolation", "elementSize", "bindMaterialAs", "colorSpace"];

    fn set_samples(&mut self, mut samples: Vec<(f64, Stored)>) {
        samples.retain(|(time, _)| time.is_finite());
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.dedup_by_key(|(time, _)| *time);
        self.samples = samples;
    }
}

/// What a prim takes from elsewhere.
#[derive(Default)]
pub(super) struct Arcs {
    pub(super) inherits: ListEdit<Token>,
    pub(super) specializes: ListEdit<Token>,
    pub(super) references: ListEdit<Reference>,
    pub(super) payloads: ListEdit<Reference>,
    pub(super) set_names: ListEdit<Token>,
    /// The spec of each variant of each set.
    pub(super) variants: Ordered<Ordered<usize>>,
    pub(super) selections: Ordered<Token>,
    /// A point instancer's, and no arc, but as rare and edited in the same way.
    pub(super) inactive_ids: ListEdit<i64>,
}

/// What one layer says of a prim, or of one of its variants.
#[derive(Default)]
pub(super) struct Spec {
    pub(super) specifier: Specifier,
    pub(super) kind: Token,
    pub(super) display_name: Token,
    pub(super) active: Option<bool>,
    pub(super) instanceable: Option<bool>,
    pub(super) children: Ordered<usize>,
    pub(super) properties: FxHashMap<Token, Property>,
    pub(super) arcs: Option<Box<Arcs>>,
}

impl Spec {
    fn arcs_mut(&mut self) -> &mut Arcs {
        self.arcs.get_or_insert_default()
    }
}

/// All of a layer but its values. The first spec is the root.
#[derive(Default)]
pub(super) struct Outline {
    pub(super) specs: Vec<Spec>,
    pub(super) sublayers: Vec<Reference>,
    pub(super) default_prim: Token,
    pub(super) up_axis: Token,
    /// Those of [`Outline::NUMBERS`] that it has.
    numbers: FxHashMap<&'static str, f64>,
    /// Features that it uses and that are not read.
    pub(super) unread: Vec<&'static str>,
}

impl Outline {
    const NUMBERS: [&str; 5] =
        ["metersPerUnit", "timeCodesPerSecond", "framesPerSecond", "startTimeCode", "endTimeCode"];

    fn new() -> Self {
        Self { specs: vec![Spec::default()], ..Self::default() }
    }

    pub(super) fn number(&self, name: &str) -> Option<f64> {
        self.numbers.get(name).copied().filter(|number| number.is_finite())
    }

    pub(super) fn time_codes_per_second(&self) -> f64 {
        let stated = self.number("timeCodesPerSecond").or(self.number("framesPerSecond"));
        stated.filter(|rate| (1e-9..1e12).contains(rate)).unwrap_or(24.0)
    }

    fn child(&mut self, parent: usize, name: Token) -> usize {
        let next = self.specs.len();
        let child = *self.specs[parent].children.entry(name).or_insert(next);
        self.specs.resize_with(next.max(child + 1), Spec::default);
        child
    }

    fn variant(&mut self, prim: usize, set: Token, name: Token) -> usize {
        let next = self.specs.len();
        let variants = self.specs[prim].arcs_mut().variants.entry(set).or_default();
        let variant = *variants.entry(name).or_insert(next);
        self.specs.resize_with(next.max(variant + 1), Spec::default);
        variant
    }

    /// Notes a field that is passed over, if it would change the picture.
    fn pass_over(&mut self, field: &str) {
        let feature = match field {
            "clips" | "clipAssetPaths" => "value clips",
            "relocates" | "layerRelocates" => "relocates",
            "spline" => "splines",
            "edit" => "array edits",
            "expressionVariables" => "variable expressions",
            _ => return,
        };
        if !self.unread.contains(&feature) {
            self.unread.push(feature);
        }
    }
}

enum Store<'a> {
    Text(Cow<'a, str>),
    Binary(packed::Packed<'a>),
    Listed(Vec<Value>),
}

pub(super) struct Layer<'a> {
    pub(super) outline: Outline,
    store: Store<'a>,
}

impl<'a> Layer<'a> {
    /// Reads text or binary, whatever the file's extension says.
    pub(super) fn read(bytes: Cow<'a, [u8]>, source: &Source) -> Parsed<Self> {
        let _span = tracing::info_span!("read layer").entered();
        if bytes.starts_with(super::BINARY_SIGNATURE) {
            let (outline, packed) = binary::read(bytes, source)?;
            return Ok(Self { outline, store: Store::Binary(packed) });
        }
        let text = match bytes {
            Cow::Borrowed(bytes) => crate::text::decode(bytes),
            Cow::Owned(bytes) => crate::text::decode(&bytes).into_owned().into(),
        };
        if !text.trim_start().starts_with("#usda") {
            return Err(Cause::invalid("it starts with neither `#usda` nor `PXR-USDC`, so it is not USD"));
        }
        Ok(Self { outline: text::read(&text, source)?, store: Store::Text(text) })
    }

    pub(super) fn of_material_x(file: &[u8], source: &Source) -> Parsed<Self> {
        material_x::read(file, source).map(|(outline, values)| Self { outline, store: Store::Listed(values) })
    }

    pub(super) fn value(&self, stored: Stored, kind: Option<Type>, source: &Source) -> Parsed<Value> {
        match (&self.store, kind) {
            (Store::Text(text), Some(kind)) => {
                lexer::Lexer::at(text, stored.0 as usize).located(|at| at.value(kind))
            }
            (Store::Text(_), None) => Ok(Value::Words(Vec::new())),
            (Store::Binary(packed), _) => packed.value(stored.0, source),
            (Store::Listed(values), _) => Ok(values[stored.0 as usize].clone()),
        }
    }
}
