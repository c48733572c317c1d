//! A layer as `.usdc`, in version 0.8, which every USD since 2019 reads.

use bytemuck::{Pod, bytes_of, cast_slice};
use half::f16;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tree::{self, Document, Prim, Property, RELATIONSHIP};
use crate::usd::value::{Scalar, Token, Type, Value};
use crate::usd::{BINARY_SIGNATURE, path, word};

const HEADER: usize = 88;
// The first byte of a list edit.
const EXPLICIT: u8 = 0b11;
const PREPENDED: u8 = 1 << 5;

#[derive(Default)]
struct Writer {
    out: Vec<u8>,
    tokens: IndexSet<Token, FxBuildHasher>,
    strings: IndexSet<u32, FxBuildHasher>,
    fields: IndexSet<(i32, u64), FxBuildHasher>,
    /// Where each set of fields starts in `sets`.
    known_sets: FxHashMap<Vec<i32>, i32>,
    sets: Vec<i32>,
    /// The set of fields and the kind of each spec. Specs and paths are both in depth-first order.
    specs: [Vec<i32>; 2],
    /// The token and the jump of each path.
    paths: [Vec<i32>; 2],
    /// The number of each path that a value names.
    targets: FxHashMap<Token, u32>,
}

pub(super) fn write(document: &Document) -> Vec<u8> {
    let mut writer = Writer { out: vec![0; HEADER], ..Writer::default() };
    // A property's token is negated in a path, so none may be the first.
    writer.token("");
    writer.want_targets(&document.root);
    writer.list_paths(&document.root, "", false);
    let fields = document.fields().into_iter().map(|(name, kind, value)| (name, writer.value(kind, &value)));
    let mut fields: Vec<_> = fields.collect();
    fields.push(("primChildren", writer.names(document.root.children.iter().map(|child| &child.name))));
    writer.spec(word::ROOT, &fields);
    document.root.children.iter().for_each(|child| writer.prim(child));
    writer.finish()
}

impl Writer {
    fn want_targets(&mut self, prim: &Prim) {
        let targets = prim.properties.iter().flat_map(|own| &own.targets).chain(&prim.prototype);
        self.targets.extend(targets.map(|path| (path.clone(), 0)));
        prim.children.iter().for_each(|child| self.want_targets(child));
    }

    fn list_paths(&mut self, prim: &Prim, path: &str, has_sibling: bool) {
        let own = self.list_path(&prim.name, path, 1, has_sibling);
        for (at, property) in prim.properties.iter().enumerate() {
            let has_sibling = at + 1 < prim.properties.len() + prim.children.len();
            self.list_path(&property.name, &format!("{path}.{}", property.name), -1, has_sibling);
        }
        for (at, child) in prim.children.iter().enumerate() {
            self.list_paths(child, &path::join(path, &child.name), at + 1 < prim.children.len());
        }
        let jumps = &mut self.paths[1];
        if jumps.len() > own + 1 {
            jumps[own] = if has_sibling { (jumps.len() - own) as i32 } else { -1 };
        }
    }

    /// Adds a path as if it had no children.
    fn list_path(&mut self, name: &str, path: &str, sign: i32, has_sibling: bool) -> usize {
        let (number, token) = (self.paths[0].len(), self.token(name) as i32);
        self.targets.get_mut(path).into_iter().for_each(|own| *own = number as u32);
        self.paths[0].push(token * sign);
        self.paths[1].push(if has_sibling { 0 } else { -2 });
        number
    }

    fn prim(&mut self, prim: &Prim) {
        let specifier = word::new(word::SPECIFIER, if prim.is_class { 2 } else { 0 }) | word::INLINED;
        let mut fields =
            vec![("specifier", specifier), ("typeName", self.value("token", &tree::word(prim.kind)))];
        fields.extend(
            prim.display_name.as_ref().map(|name| ("displayName", self.value("string", &tree::word(name)))),
        );
        if !prim.schemas.is_empty() {
            let schemas: Vec<_> = prim.schemas.iter().map(|schema| self.token(schema)).collect();
            fields.push(("apiSchemas", self.list(word::TOKEN_EDIT, &[PREPENDED], &schemas)));
        }
        if let Some(prototype) = &prim.prototype {
            // Its asset and prim; then its offset and scale, and a dictionary of no entries.
            let reference = [[self.string(""), self.targets[prototype]]];
            fields.push(("references", self.list(word::REFERENCE_EDIT, &[PREPENDED], &reference)));
            self.put([0.0_f64, 1.0, 0.0]);
            fields.push(("instanceable", self.value("bool", &Value::Ints(vec![1]))));
        }
        if !prim.properties.is_empty() {
            fields.push(("properties", self.names(prim.properties.iter().map(|own| &own.name))));
        }
        if !prim.children.is_empty() {
            fields.push(("primChildren", self.names(prim.children.iter().map(|own| &own.name))));
        }
        self.spec(word::PRIM, &fields);
        prim.properties.iter().for_each(|property| self.property(property));
        prim.children.iter().for_each(|child| self.prim(child));
    }

    fn property(&mut self, property: &Property) {
        let (is_attribute, mut fields) = (property.kind != RELATIONSHIP, Vec::new());
        if property.is_uniform || !is_attribute {
            fields.push(("variability", word::new(word::VARIABILITY, 1) | word::INLINED));
        }
        if !property.targets.is_empty() {
            let targets: Vec<_> = property.targets.iter().map(|path| self.targets[path]).collect();
            let name = if is_attribute { "connectionPaths" } else { "targetPaths" };
            fields.push((name, self.list(word::PATH_EDIT, &[EXPLICIT], &targets)));
        }
        let words =
            [("typeName", is_attribute.then_some(property.kind)), ("interpolation", property.interpolation)];
        fields.extend(
            words.into_iter().filter_map(|(name, own)| Some((name, self.value("token", &tree::word(own?))))),
        );
        fields.extend(
            property.element_size.map(|size| ("elementSize", self.value("int", &Value::Ints(vec![size])))),
        );
        fields.extend(property.default.as_ref().map(|value| ("default", self.value(property.kind, value))));
        if !property.samples.is_empty() {
            let samples =
                property.samples.iter().map(|(time, value)| (*time, self.value(property.kind, value)));
            let (times, values): (Vec<_>, Vec<_>) = samples.unzip();
            let times = self.list(word::DOUBLES, &[], &times);
            // Each part is reached by an offset, here to just after itself.
            fields.push(("timeSamples", self.list(word::TIME_SAMPLES, cast_slice(&[8, times, 8]), &values)));
        }
        self.spec(if is_attribute { word::ATTRIBUTE } else { word::RELATIONSHIP }, &fields);
    }

    fn spec(&mut self, kind: i32, fields: &[(&str, u64)]) {
        let field = |&(name, word): &(&str, u64)| {
            let name = self.token(name) as i32;
            self.fields.insert_full((name, word)).0 as i32
        };
        let set = fields.iter().map(field).chain([-1]).collect();
        let start = *self.known_sets.entry(set).or_insert_with_key(|set| {
            self.sets.extend(set);
            (self.sets.len() - set.len()) as i32
        });
        self.specs[0].push(start);
        self.specs[1].push(kind);
    }

    fn token(&mut self, text: &str) -> u32 {
        // A zero ends a token.
        self.tokens
            .insert_full(if text.contains('\0') { text.replace('\0', " ").into() } else { text.into() })
            .0 as u32
    }

    fn string(&mut self, text: &str) -> u32 {
        let token = self.token(text);
        self.strings.insert_full(token).0 as u32
    }

    fn put(&mut self, item: impl Pod) {
        self.out.extend(bytes_of(&item));
    }

    /// Writes `start`, a count and the items, and returns the word for them.
    fn list<T: Pod>(&mut self, kind: u8, start: &[u8], items: &[T]) -> u64 {
        let word = word::new(kind, self.out.len() as u64);
        self.out.extend(start);
        self.put(items.len() as u64);
        self.out.extend(cast_slice::<_, u8>(items));
        word
    }

    fn names<'a>(&mut self, names: impl Iterator<Item = &'a Token>) -> u64 {
        let tokens: Vec<_> = names.map(|name| self.token(name)).collect();
        self.list(word::TOKENS, &[], &tokens)
    }

    fn value(&mut self, name: &str, value: &Value) -> u64 {
        let (kind, is_array) = (Type::named(name).unwrap_or(Type::TOKEN), name.ends_with("[]"));
        let is_compressed = is_array && kind.scalar() == Scalar::Int && value.len() >= word::LEAST_COMPRESSED;
        let mut bytes = Vec::new();
        match (kind.scalar(), value.clone()) {
            (Scalar::Int, value) if is_compressed => bytes = steps(&value.ints()),
            (Scalar::Byte, value) => bytes.extend(value.ints().into_iter().map(|own| own as u8)),
            (Scalar::Int, value) => bytes.extend(cast_slice::<_, u8>(&value.ints())),
            (Scalar::Long, value) => {
                bytes.extend(value.ints().into_iter().flat_map(|own| i64::from(own).to_le_bytes()))
            }
            (Scalar::Half, value) => {
                bytes.extend(value.floats().into_iter().flat_map(|own| f16::from_f32(own).to_le_bytes()))
            }
            (Scalar::Float, value) => bytes.extend(cast_slice::<_, u8>(&value.floats())),
            (Scalar::Double, value) => bytes.extend(cast_slice::<_, u8>(&value.doubles())),
            (Scalar::String, value) => {
                bytes.extend(value.words().iter().flat_map(|own| self.string(own).to_le_bytes()))
            }
            (_, value) => bytes.extend(value.words().iter().flat_map(|own| self.token(own).to_le_bytes())),
        }
        if !is_array && bytes.len() <= 4 {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            return word::new(kind.number(), bits) | word::INLINED;
        }
        self.out.resize(self.out.len().next_multiple_of(8), 0);
        let word = word::new(kind.number(), self.out.len() as u64);
        if is_array {
            self.put((value.len() / kind.width()) as u64);
        }
        self.out.extend(bytes);
        word | if is_array { word::ARRAY } else { 0 } | if is_compressed { word::COMPRESSED } else { 0 }
    }

    fn finish(mut self) -> Vec<u8> {
        let count = |count: usize| (count as u64).to_le_bytes().to_vec();
        let text: Vec<_> = self.tokens.iter().flat_map(|token| token.bytes().chain([0])).collect();
        let strings = self.strings.iter().flat_map(|token| token.to_le_bytes()).collect();
        let (names, words): (Vec<_>, Vec<_>) = self.fields.iter().copied().unzip();
        let (all, [tokens, jumps], [sets, kinds]) = (self.paths[0].len(), &self.paths, &self.specs);
        let in_turn = steps(&Vec::from_iter(0..all as i32));
        let sections = [
            ("TOKENS", vec![count(self.tokens.len()), count(text.len()), packed(&text)]),
            ("STRINGS", vec![count(self.strings.len()), strings]),
            ("FIELDS", vec![count(names.len()), steps(&names), packed(cast_slice(&words))]),
            ("FIELDSETS", vec![count(self.sets.len()), steps(&self.sets)]),
            ("PATHS", vec![count(all), count(all), in_turn.clone(), steps(tokens), steps(jumps)]),
            ("SPECS", vec![count(all), in_turn, steps(sets), steps(kinds)]),
        ];
        let mut contents = count(sections.len());
        for (name, parts) in sections {
            let bytes = parts.concat();
            contents.extend(
                name.bytes().chain([0; 16]).take(16).chain(count(self.out.len())).chain(count(bytes.len())),
            );
            self.out.extend(bytes);
        }
        let header = [BINARY_SIGNATURE, &[0, 8, 0, 0, 0, 0, 0, 0], &count(self.out.len())].concat();
        self.out[..header.len()].copy_from_slice(&header);
        self.out.extend(contents);
        self.out
    }
}

/// A size, and one LZ4 block.
fn packed(bytes: &[u8]) -> Vec<u8> {
    let block = lz4_flex::block::compress(bytes);
    [&(block.len() as u64 + 1).to_le_bytes()[..], &[0], &block].concat()
}

/// Integers as steps of one, two or four bytes, with two bits for each to say which. A step of 0 takes none.
fn steps(values: &[i32]) -> Vec<u8> {
    let (mut bytes, mut last) = (vec![0; 4 + values.len().div_ceil(4)], 0);
    for (at, &value) in values.iter().enumerate() {
        let step = value.wrapping_sub(std::mem::replace(&mut last, value));
        let code = u8::from(step != 0)
            + u8::from(i8::try_from(step).is_err())
            + u8::from(i16::try_from(step).is_err());
        bytes[4 + at / 4] |= code << (at % 4 * 2);
        bytes.extend(&step.to_le_bytes()[..[0, 1, 2, 4][usize::from(code)]]);
    }
    packed(&bytes)
}
