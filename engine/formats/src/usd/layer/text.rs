//! The statements of a text layer, `.usda`.

use super::lexer::Lexer;
use super::list_edit::Change;
use super::{Outline, Property, Reference, Retiming, Specifier, Stored};
use crate::error::{Cause, Parsed};
use crate::source::Source;
use crate::usd::value::{Token, Type};
use crate::usd::{check_depth, path};

pub(super) fn read(text: &str, source: &Source) -> Parsed<Outline> {
    Lexer::at(text, 0).located(|lexer| {
        let mut parser = Parser { lexer, outline: Outline::new(), source };
        parser.metadata(Parser::layer_field)?;
        while parser.lexer.peek().is_some() {
            parser.statement(Place { spec: 0, path: "", depth: 0 })?;
        }
        Ok(parser.outline)
    })
}

struct Parser<'a, 'text> {
    lexer: &'a mut Lexer<'text>,
    outline: Outline,
    source: &'a Source<'a>,
}

/// The prim or variant that is being read.
#[derive(Clone, Copy)]
struct Place<'a> {
    spec: usize,
    path: &'a str,
    depth: usize,
}

impl<'text> Parser<'_, 'text> {
    /// The next word, after any that says how it changes a list.
    fn changed_word(&mut self) -> Parsed<(Change, &'text str)> {
        let change = match self.lexer.word()? {
            "prepend" => Change::Prepend,
            "append" | "add" => Change::Append,
            "delete" => Change::Delete,
            "reorder" => Change::Reorder,
            word => return Ok((Change::Replace, word)),
        };
        Ok((change, self.lexer.word()?))
    }

    /// Fields in round brackets, if there are any. `field` says whether it has read the value.
    fn metadata(&mut self, mut field: impl FnMut(&mut Self, Change, &str) -> Parsed<bool>) -> Parsed<()> {
        if !self.lexer.take(b'(') {
            return Ok(());
        }
        while !self.lexer.take(b')') {
            if self.lexer.is_at_string() {
                self.lexer.string()?;
                continue;
            }
            let (change, name) = self.changed_word()?;
            self.lexer.expect(b'=')?;
            if self.lexer.peek() != Some(b')') && !field(self, change, name)? {
                self.outline.pass_over(name);
                self.lexer.skip_value(None)?;
            }
        }
        Ok(())
    }

    fn layer_field(&mut self, _: Change, name: &str) -> Parsed<bool> {
        match name {
            "subLayers" => self.outline.sublayers = self.lexer.list(|lexer| reference(lexer, ""))?,
            "defaultPrim" => self.outline.default_prim = self.lexer.string()?,
            "upAxis" => self.outline.up_axis = self.lexer.string()?,
            _ => {
                let Some(name) = Outline::NUMBERS.into_iter().find(|own| *own == name) else {
                    return Ok(false);
                };
                self.outline.numbers.insert(name, self.lexer.number()?);
            }
        }
        Ok(true)
    }

    fn prim_field(&mut self, place: Place, change: Change, name: &str) -> Parsed<bool> {
        let (spec, lexer) = (&mut self.outline.specs[place.spec], &mut *self.lexer);
        let references = |lexer: &mut Lexer| lexer.list(|lexer| reference(lexer, place.path));
        match name {
            "active" => spec.active = Some(lexer.number()? != 0.0),
            "instanceable" => spec.instanceable = Some(lexer.number()? != 0.0),
            "displayName" => spec.display_name = lexer.string()?,
            "references" => spec.arcs_mut().references.add(change, references(lexer)?),
            "payload" => spec.arcs_mut().payloads.add(change, references(lexer)?),
            "inherits" => spec.arcs_mut().inherits.add(change, paths(lexer, place.path)?),
            "specializes" => spec.arcs_mut().specializes.add(change, paths(lexer, place.path)?),
            "variantSets" => spec.arcs_mut().set_names.add(change, lexer.list(Lexer::string)?),
            "inactiveIds" => {
                spec.arcs_mut().inactive_ids.add(change, lexer.list(|at| Ok(at.number()? as i64))?)
            }
            "variants" => {
                lexer.expect(b'{')?;
                while !lexer.take(b'}') {
                    lexer.word()?;
                    let set = if lexer.is_at_string() { lexer.string()? } else { lexer.word()?.into() };
                    lexer.expect(b'=')?;
                    spec.arcs_mut().selections.insert(set, lexer.string()?);
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The fields and contents of a prim or a variant.
    fn body(&mut self, place: Place) -> Parsed<()> {
        check_depth(place.depth)?;
        self.source.progress.reach(0.05 + 0.15 * self.lexer.fraction())?;
        self.metadata(|parser, change, name| parser.prim_field(place, change, name))?;
        self.lexer.expect(b'{')?;
        while !self.lexer.take(b'}') {
            self.statement(place)?;
        }
        Ok(())
    }

    fn statement(&mut self, place: Place) -> Parsed<()> {
        let specifier = match self.changed_word()? {
            (_, "def") => Specifier::Def,
            (_, "over") => Specifier::Over,
            (_, "class") => Specifier::Class,
            (_, "variantSet") => return self.variant_set(place),
            (Change::Reorder, "nameChildren" | "properties" | "rootPrims") => {
                self.lexer.expect(b'=')?;
                return self.lexer.skip_value(None);
            }
            (_, word) if place.depth == 0 => {
                return Err(Cause::Invalid(format!("expected `def`, `over` or `class`, not `{word:.40}`")));
            }
            (change, word) => return self.property(place, change, word),
        };
        let kind = if self.lexer.is_at_string() { "" } else { self.lexer.word()? };
        let name = self.lexer.string()?;
        let (path, spec) = (path::join(place.path, &name), self.outline.child(place.spec, name));
        (self.outline.specs[spec].specifier, self.outline.specs[spec].kind) = (specifier, kind.into());
        self.body(Place { spec, path: &path, depth: place.depth + 1 })
    }

    fn variant_set(&mut self, place: Place) -> Parsed<()> {
        let set = self.lexer.string()?;
        self.lexer.expect(b'=')?;
        self.lexer.expect(b'{')?;
        while !self.lexer.take(b'}') {
            let spec = self.outline.variant(place.spec, set.clone(), self.lexer.string()?);
            self.body(Place { spec, depth: place.depth + 1, ..place })?;
        }
        Ok(())
    }

    fn property(&mut self, place: Place, change: Change, mut word: &'text str) -> Parsed<()> {
        while matches!(word, "custom" | "uniform" | "varying" | "config") {
            word = self.lexer.word()?;
        }
        if self.lexer.take(b'[') {
            self.lexer.expect(b']')?;
        }
        let (name, part) = path::split(self.lexer.word()?);
        let mut property = self.outline.specs[place.spec].properties.remove(name).unwrap_or_default();
        property.kind = Type::named(word);
        if self.lexer.take(b'=') {
            match (word, part) {
                ("rel", "") | (_, "connect") => {
                    property.targets.get_or_insert_default().add(change, paths(self.lexer, place.path)?);
                }
                (_, "") => property.default = self.stored(property.kind)?,
                (_, "timeSamples") => {
                    let samples = self.samples(property.kind)?;
                    property.set_samples(samples);
                }
                _ => {
                    self.outline.pass_over(part);
                    self.lexer.skip_value(None)?;
                }
            }
        }
        self.metadata(|Self { lexer, .. }, _, name| {
            let Some(name) = Property::NOTES.into_iter().find(|own| *own == name) else { return Ok(false) };
            property
                .notes
                .push((name, if lexer.is_at_string() { lexer.string()? } else { lexer.word()?.into() }));
            Ok(true)
        })?;
        self.outline.specs[place.spec].properties.insert(name.into(), property);
        Ok(())
    }

    fn stored(&mut self, kind: Option<Type>) -> Parsed<Option<Stored>> {
        if self.lexer.take_word("None") {
            return Ok(Some(Stored::BLOCKED));
        }
        let is_edit = self.lexer.take_word("edit");
        if is_edit {
            self.outline.pass_over("edit");
        }
        if self.lexer.take_word("AnimationBlock") {
            return Ok(None);
        }
        let start = self.lexer.at;
        self.lexer.skip_value(kind.filter(|_| !is_edit))?;
        Ok((!is_edit).then_some(Stored(start as u64)))
    }

    fn samples(&mut self, kind: Option<Type>) -> Parsed<Vec<(f64, Stored)>> {
        let mut samples = Vec::new();
        self.lexer.expect(b'{')?;
        while !self.lexer.take(b'}') {
            let time = self.lexer.number()?;
            self.lexer.expect(b':')?;
            samples.extend(self.stored(kind)?.map(|stored| (time, stored)));
            self.lexer.take(b',');
        }
        Ok(samples)
    }
}

fn paths(lexer: &mut Lexer, anchor: &str) -> Parsed<Vec<Token>> {
    lexer.list(|lexer| Ok(path::absolute(&lexer.string()?, anchor)))
}

fn reference(lexer: &mut Lexer, anchor: &str) -> Parsed<Reference> {
    let asset = if lexer.peek() == Some(b'<') { Token::default() } else { lexer.string()? };
    let prim = if lexer.peek() == Some(b'<') { lexer.string()? } else { Token::default() };
    let prim = path::absolute(&prim, if asset.is_empty() { anchor } else { "" });
    let Retiming { mut offset, mut scale } = Retiming::NONE;
    if lexer.take(b'(') {
        while !lexer.take(b')') {
            let name = lexer.word()?;
            lexer.expect(b'=')?;
            match name {
                "offset" => offset = lexer.number()?,
                "scale" => scale = lexer.number()?,
                _ => lexer.skip_value(None)?,
            }
        }
    }
    Ok(Reference { asset, prim, retiming: Retiming::new(offset, scale) })
}
