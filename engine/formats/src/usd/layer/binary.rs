//! The tables of a binary layer, `.usdc`, which USD calls a crate file.

use std::borrow::Cow;

use super::cursor::Cursor;
use super::list_edit::{Change, ListEdit};
use super::packed::{Packed, entry};
use super::{Outline, Property, Reference, Retiming, Spec, Specifier, Stored};
use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;
use crate::usd::value::{Token, Type};
use crate::usd::{check_depth, path, word};

/// The first minor version that has compressed tables, from 2017.
const OLDEST: u8 = 4;

/// One step of a path.
#[derive(Clone, Copy)]
struct Step {
    parent: Option<u32>,
    token: u32,
    is_property: bool,
    depth: usize,
}

pub(super) fn read<'a>(file: Cow<'a, [u8]>, source: &Source) -> Parsed<(Outline, Packed<'a>)> {
    let [major, version, patch] = Cursor::new(&file, 8).read::<[u8; 3]>()?;
    if major != 0 || version < OLDEST {
        let cause = format!(
            "binary USD of version {major}.{version}.{patch} is not read; save it with a current USD"
        );
        return Err(Cause::Unsupported(cause));
    }
    let mut tokens = section(&file, "TOKENS")?;
    let (count, size) = (tokens.count()?, tokens.count()?);
    let text = tokens.unpack(size)?;
    source.reserve(count, size_of::<Token>())?;
    let tokens =
        text.split(|&byte| byte == 0).take(count).map(|name| crate::text::decode(name).into()).collect();
    let strings = section(&file, "STRINGS")?.list(Cursor::read)?;
    let packed = Packed { file, version, tokens, strings };
    let (steps, order) = steps(section(&packed.file, "PATHS")?, source)?;
    Ok((Tables { packed: &packed, steps, source }.outline(&order)?, packed))
}

fn section<'a>(file: &'a [u8], name: &str) -> Parsed<Cursor<'a>> {
    let mut contents = Cursor::new(file, Cursor::new(file, 16).read()?);
    for _ in 0..contents.count()? {
        let (own, [start, _size]) = (contents.bytes(16, 1)?, contents.read::<[u64; 2]>()?);
        if own.split(|&byte| byte == 0).next() == Some(name.as_bytes()) {
            return Ok(Cursor::new(file, start));
        }
    }
    Err(Cause::Invalid(format!("the {name} section is missing")))
}

/// Each path by its number, and the numbers with parents first. The file has the tree depth first, with jumps to siblings.
fn steps(mut cursor: Cursor, source: &Source) -> Parsed<(Vec<Option<Step>>, Vec<u32>)> {
    let (all, count) = (cursor.count()?, cursor.count()?);
    source.reserve(all, size_of::<Step>())?;
    let (numbers, tokens) = (cursor.ints(count, source)?, cursor.ints(count, source)?);
    let jumps = cursor.ints(count, source)?;
    let (mut steps, mut order) = (vec![None; all], Vec::new());
    let mut pending = Vec::from_iter((count > 0).then_some((0, None, 0)));
    while let Some((at, parent, depth)) = pending.pop() {
        let number = *entry(&numbers, at, "path")? as u32;
        ensure!(entry(&steps, number, "path")?.is_none(), "path {number} is listed twice");
        let (token, jump) = (tokens[at as usize], jumps[at as usize]);
        steps[number as usize] =
            Some(Step { parent, token: token.unsigned_abs(), is_property: token < 0, depth });
        order.push(number);
        if jump >= 0 {
            pending.push((at.saturating_add(jump.max(1) as u32), parent, depth));
        }
        if jump > 0 || jump == -1 {
            check_depth(depth)?;
            pending.push((at + 1, Some(number), depth + 1));
        }
    }
    Ok((steps, order))
}

struct Tables<'a> {
    packed: &'a Packed<'a>,
    steps: Vec<Option<Step>>,
    source: &'a Source<'a>,
}

impl Tables<'_> {
    fn outline(&self, order: &[u32]) -> Parsed<Outline> {
        let (file, source) = (&self.packed.file, self.source);
        let mut cursor = section(file, "FIELDS")?;
        let count = cursor.count()?;
        let names = cursor.ints(count, source)?;
        let words: Vec<u64> = Cursor::new(&cursor.unpack(count * 8)?, 0).array(count)?;
        let mut cursor = section(file, "FIELDSETS")?;
        let sets = cursor.count().and_then(|count| cursor.ints(count, source))?;
        let mut cursor = section(file, "SPECS")?;
        let count = cursor.count()?;
        let (paths, starts) = (cursor.ints(count, source)?, cursor.ints(count, source)?);
        let mut specs = vec![None; self.steps.len()];
        for ((path, start), kind) in paths.into_iter().zip(starts).zip(cursor.ints(count, source)?) {
            entry(&specs, path as u32, "path")?;
            specs[path as usize] = Some((kind, sets.get(start as usize..).unwrap_or_default()));
        }

        let (mut outline, mut places) = (Outline::new(), vec![None; self.steps.len()]);
        for &number in order {
            let Some((step, (kind, set))) = self.steps[number as usize].zip(specs[number as usize]) else {
                continue;
            };
            let set = &set[..set.iter().position(|&field| field == -1).unwrap_or(set.len())];
            source.reserve(set.len() + 1, size_of::<Property>())?;
            let fields = set.iter().map(|&field| {
                let name =
                    entry(&self.packed.tokens, *entry(&names, field as u32, "field")? as u32, "token")?;
                Parsed::Ok((name.as_str(), words[field as usize]))
            });
            let Some(parent) = step.parent else {
                places[number as usize] = Some(0);
                fields.into_iter().try_for_each(|field| self.layer_field(&mut outline, field?))?;
                continue;
            };
            let (Some(parent), name) = (places[parent as usize], self.packed.token(step.token)?) else {
                continue;
            };
            let spec = match (kind, name.trim_matches(['{', '}']).split_once('=')) {
                (word::PRIM, _) => outline.child(parent, name),
                (word::VARIANT, Some((set, name))) => outline.variant(parent, set.into(), name.into()),
                (word::ATTRIBUTE | word::RELATIONSHIP, _) => {
                    let mut property = Property::default();
                    fields
                        .into_iter()
                        .try_for_each(|field| self.property_field(&mut outline, &mut property, field?))?;
                    outline.specs[parent].properties.insert(name, property);
                    continue;
                }
                _ => continue,
            };
            places[number as usize] = Some(spec);
            source.progress.reach(0.05)?;
            fields.into_iter().try_for_each(|field| self.prim_field(&mut outline, spec, field?))?;
        }
        ensure!(places.contains(&Some(0)), "the file has no root");
        Ok(outline)
    }

    fn path(&self, number: u32) -> Parsed<Token> {
        let (mut written, mut next) = (String::new(), *entry(&self.steps, number, "path")?);
        while let Some(Step { parent: Some(parent), token, is_property, depth }) = next {
            let name = self.packed.token(token)?;
            self.source.reserve(name.len() + depth, 1)?;
            written.insert_str(0, &name);
            written.insert(0, if is_property { '.' } else { '/' });
            next = self.steps[parent as usize];
        }
        Ok(path::absolute(&written, ""))
    }

    fn word(&self, word: u64) -> Parsed<Token> {
        Ok(self.packed.value(word, self.source)?.words().pop().unwrap_or_default())
    }

    fn number(&self, word: u64) -> Parsed<Option<f64>> {
        Ok(self.packed.value(word, self.source)?.doubles().pop())
    }

    /// Many specs can name one list, so each reading of it counts against the file's size.
    fn list<T>(&self, cursor: &mut Cursor, mut item: impl FnMut(&mut Cursor) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = cursor.list(|cursor| item(cursor))?;
        self.source.reserve(items.len(), size_of::<T>()).map(|()| items)
    }

    fn edit<T: PartialEq>(&self, word: u64, item: impl Fn(&mut Cursor) -> Parsed<T>) -> Parsed<ListEdit<T>> {
        let (mut cursor, mut edit) = (self.packed.cursor(word), ListEdit::default());
        let parts = cursor.read::<u8>()?;
        if parts & 1 != 0 {
            edit.add(Change::Replace, Vec::new());
        }
        use Change::*;
        for (bit, change) in [(1, Replace), (2, Append), (5, Prepend), (6, Append), (3, Delete)] {
            if parts >> bit & 1 != 0 {
                edit.add(change, self.list(&mut cursor, &item)?);
            }
        }
        Ok(edit)
    }

    fn paths(&self, word: u64) -> Parsed<ListEdit<Token>> {
        self.edit(word, |cursor| self.path(cursor.read()?))
    }

    fn reference(&self, cursor: &mut Cursor, is_payload: bool) -> Parsed<Reference> {
        let (asset, prim) = (self.packed.string(cursor.read()?)?, self.path(cursor.read()?)?);
        let [offset, scale] =
            if is_payload && self.packed.version < 8 { [0.0, 1.0] } else { cursor.read()? };
        if !is_payload {
            // Its dictionary of custom data.
            self.list(cursor, |cursor| {
                cursor.read::<u32>()?;
                cursor.jump()?;
                cursor.read::<u64>()
            })?;
        }
        Ok(Reference { asset, prim, retiming: Retiming::new(offset, scale) })
    }

    fn layer_field(&self, outline: &mut Outline, (name, word): (&str, u64)) -> Parsed<()> {
        let mut cursor = self.packed.cursor(word);
        let mut sublayers = |count: usize| {
            let blank =
                Reference { asset: Token::default(), prim: Token::default(), retiming: Retiming::NONE };
            let mut all = std::mem::take(&mut outline.sublayers);
            all.resize(count.max(all.len()), blank);
            all
        };
        match name {
            "subLayers" => {
                let assets = self.list(&mut cursor, |cursor| self.packed.string(cursor.read()?))?;
                outline.sublayers = sublayers(assets.len());
                outline.sublayers.iter_mut().zip(assets).for_each(|(own, asset)| own.asset = asset);
            }
            "subLayerOffsets" => {
                let all = self
                    .list(&mut cursor, |cursor| cursor.read().map(|[a, b]: [f64; 2]| Retiming::new(a, b)))?;
                outline.sublayers = sublayers(all.len());
                outline.sublayers.iter_mut().zip(all).for_each(|(own, retiming)| own.retiming = retiming);
            }
            "defaultPrim" => outline.default_prim = self.word(word)?,
            "upAxis" => outline.up_axis = self.word(word)?,
            _ => match Outline::NUMBERS.into_iter().find(|own| *own == name) {
                Some(name) => outline.numbers.extend(self.number(word)?.map(|number| (name, number))),
                None => self.prim_field(outline, 0, (name, word))?,
            },
        }
        Ok(())
    }

    fn prim_field(&self, outline: &mut Outline, prim: usize, (name, word): (&str, u64)) -> Parsed<()> {
        let (spec, mut cursor) = (&mut outline.specs[prim], self.packed.cursor(word));
        let string = |cursor: &mut Cursor| self.packed.string(cursor.read()?);
        match name {
            "specifier" => {
                spec.specifier =
                    *entry(&[Specifier::Def, Specifier::Over, Specifier::Class], word as u32, "specifier")?;
            }
            "typeName" => spec.kind = self.word(word)?,
            "displayName" => spec.display_name = self.word(word)?,
            "active" => spec.active = self.number(word)?.map(|flag| flag != 0.0),
            "instanceable" => spec.instanceable = self.number(word)?.map(|flag| flag != 0.0),
            "references" => {
                spec.arcs_mut().references = self.edit(word, |cursor| self.reference(cursor, false))?
            }
            "payload" if word::kind(word) == word::ONE_PAYLOAD => {
                let only = Some(self.reference(&mut cursor, true)?);
                let only = only.filter(|only| !only.asset.is_empty() || !only.prim.is_empty());
                spec.arcs_mut().payloads.add(Change::Replace, Vec::from_iter(only));
            }
            "payload" => spec.arcs_mut().payloads = self.edit(word, |cursor| self.reference(cursor, true))?,
            "inheritPaths" => spec.arcs_mut().inherits = self.paths(word)?,
            "specializes" => spec.arcs_mut().specializes = self.paths(word)?,
            "variantSetNames" => spec.arcs_mut().set_names = self.edit(word, string)?,
            "inactiveIds" => spec.arcs_mut().inactive_ids = self.edit(word, |cursor| cursor.read())?,
            "variantSelection" => {
                let pairs = self.list(&mut cursor, |cursor| Ok((string(cursor)?, string(cursor)?)))?;
                spec.arcs_mut().selections.extend(pairs);
            }
            "primChildren" => {
                // It gives them their order, which their paths have not.
                let names = self.list(&mut cursor, |cursor| self.packed.token(cursor.read()?))?;
                self.source.reserve(names.len(), size_of::<Spec>())?;
                names.into_iter().for_each(|name| _ = outline.child(prim, name));
            }
            _ => outline.pass_over(name),
        }
        Ok(())
    }

    fn property_field(
        &self,
        outline: &mut Outline,
        property: &mut Property,
        (name, word): (&str, u64),
    ) -> Parsed<()> {
        let mut stored = |word: u64| {
            if word & word::ARRAY_EDIT != 0 {
                outline.pass_over("edit");
                return None;
            }
            let is_value = Type::numbered(word::kind(word)).is_some();
            if word::kind(word) == word::BLOCK {
                Some(Stored::BLOCKED)
            } else {
                is_value.then_some(Stored(word))
            }
        };
        match name {
            "typeName" => property.kind = Type::named(&self.word(word)?),
            "default" => property.default = stored(word),
            "targetPaths" | "connectionPaths" => property.targets = Some(Box::new(self.paths(word)?)),
            "timeSamples" => {
                let mut cursor = self.packed.cursor(word);
                cursor.jump()?;
                let times = match cursor.read()? {
                    times if word::kind(times) == word::DOUBLES => {
                        self.list(&mut self.packed.cursor(times), |cursor| cursor.read::<f64>())?
                    }
                    times => self.packed.value(times, self.source)?.doubles(),
                };
                cursor.jump()?;
                let words = self.list(&mut cursor, |cursor| cursor.read::<u64>())?;
                ensure!(words.len() == times.len(), "{} samples have {} times", words.len(), times.len());
                let samples =
                    times.into_iter().zip(words).filter_map(|(time, word)| Some((time, stored(word)?)));
                property.set_samples(samples.collect());
            }
            "elementSize" => {
                property
                    .notes
                    .extend(self.number(word)?.map(|size| ("elementSize", size.to_string().into())));
            }
            _ => match Property::NOTES.into_iter().find(|own| *own == name) {
                Some(name) => property.notes.push((name, self.word(word)?)),
                None => outline.pass_over(name),
            },
        }
        Ok(())
    }
}
