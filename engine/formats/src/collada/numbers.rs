//! Lists of numbers, and the sources that give them a shape.

use std::str::FromStr;

use glam::{DAffine3, DMat4};
use rayon::prelude::*;

use super::document::Document;
use crate::error::{Cause, Parsed};
use crate::xml::Element;
use crate::{text, transform};

/// A long list is read in pieces of about this many bytes, on all cores.
const PIECE: usize = 1 << 18;

/// `other` reads a word that is not in the plain form.
fn list<T: FromStr + Send + Copy>(mut rest: &str, other: fn(&str) -> Parsed<T>) -> Parsed<Vec<T>> {
    let read = |piece: &str| {
        let mut numbers = Vec::with_capacity(piece.len() / 6);
        for word in piece.split_ascii_whitespace() {
            numbers.push(word.parse().or_else(|_| other(word))?);
        }
        Ok(numbers)
    };
    let mut pieces = Vec::new();
    while let Some(gap) =
        rest.as_bytes().get(PIECE..).and_then(|after| after.iter().position(u8::is_ascii_whitespace))
    {
        let piece;
        (piece, rest) = rest.split_at(PIECE + gap);
        pieces.push(piece);
    }
    if pieces.is_empty() {
        return read(rest);
    }
    pieces.push(rest);
    Ok(pieces.into_par_iter().map(read).collect::<Parsed<Vec<_>>>()?.concat())
}

pub(super) fn reals(element: Element) -> Parsed<Vec<f64>> {
    list(element.text(), |word| match word {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        // Windows writes NaN as `-1.#IND` or `-nan(ind)`.
        _ if word.contains(".#") || word.contains("nan") => Ok(f64::NAN),
        _ => text::number(word.trim_end_matches(',')),
    })
}

/// A corner that has no value, or a joint that is the bind pose itself.
pub(super) const ABSENT: u32 = u32::MAX;

pub(super) fn indices(element: Element) -> Parsed<Vec<u32>> {
    list(element.text(), |word| match word {
        "-1" => Ok(ABSENT),
        _ => Err(Cause::Invalid(format!("`{word:.40}` is not an index"))),
    })
}

/// The number in the first element called `name` inside `element`, if it is a finite one.
pub(super) fn real(element: Element, name: &str) -> Option<f64> {
    reals(element.find(name)?).ok()?.first().copied().filter(|own| own.abs() < 1e30)
}

/// Collada's matrices are written row by row.
pub(super) fn matrix(rows: &[f64]) -> DAffine3 {
    rows.first_chunk()
        .map_or(DAffine3::IDENTITY, |rows| transform::affine(DMat4::from_cols_array(rows).transpose()))
}

/// The values of a `<source>`.
#[derive(Default)]
pub(super) struct Table {
    pub(super) numbers: Vec<f64>,
    pub(super) width: usize,
}

impl Table {
    pub(super) fn len(&self) -> usize {
        self.numbers.len() / self.width.max(1)
    }

    pub(super) fn row(&self, index: usize) -> Option<&[f64]> {
        self.numbers.get(index * self.width..(index + 1) * self.width)
    }

    /// The first `N` numbers of a row, with `rest` for those that it lacks.
    pub(super) fn padded<const N: usize>(&self, index: u32, rest: f64) -> Option<[f64; N]> {
        let row = self.row(index as usize)?;
        Some(std::array::from_fn(|at| row.get(at).copied().unwrap_or(rest)))
    }
}

/// The `<input>` of `element` with this meaning.
pub(super) fn input<'a>(element: Element<'a>, semantic: &str) -> Option<Element<'a>> {
    element.all("input").find(|own| own.attribute("semantic") == semantic)
}

impl<'a> Document<'a> {
    /// The source that an input names. One in `owner` comes first, since some exporters repeat ids in every mesh.
    pub(super) fn source_of(&self, owner: Element<'a>, input: Element) -> Parsed<Element<'a>> {
        let id = input.attribute("source").trim_start_matches('#');
        let known = self.get("source", id);
        let own = || owner.all("source").find(|own| own.attribute("id") == id);
        let found = known.filter(|&known| owner.holds(known)).or_else(own).or(known);
        found.ok_or_else(|| Cause::Invalid(format!("there is no source {id}")))
    }

    fn array(&self, source: Element<'a>) -> Option<Element<'a>> {
        let own = source.children().find(|child| child.name().ends_with("_array"));
        own.or_else(|| self.get("array", source.find("accessor")?.attribute("source")))
    }

    pub(super) fn table(&self, source: Element<'a>) -> Parsed<Table> {
        let numbers = self.array(source).map_or(Ok(Vec::new()), reals);
        let mut numbers = numbers.map_err(|cause| cause.within(source.attribute("id")))?;
        self.source.reserve(numbers.len(), size_of::<f64>())?;
        let Some(accessor) = source.find("accessor") else { return Ok(Table { numbers, width: 1 }) };
        let whole = |name, default| {
            accessor.attribute(name).trim().parse::<u32>().map_or(default, |own| own as usize)
        };
        let stride = whole("stride", 1).max(1);
        numbers.drain(..whole("offset", 0).min(numbers.len()));
        // A parameter without a name is a number to skip, unless none has one.
        let named: Vec<_> = accessor.all("param").map(|param| !param.attribute("name").is_empty()).collect();
        let width = named.iter().filter(|is_named| **is_named).count();
        if named.len() == stride && (1..stride).contains(&width) {
            let mut is_kept = named.iter().cycle();
            numbers.retain(|_| is_kept.next() == Some(&true));
            return Ok(Table { numbers, width });
        }
        Ok(Table { numbers, width: stride })
    }

    /// The table of the input of `element` that has this meaning, or an empty one.
    pub(super) fn input_table(
        &self,
        owner: Element<'a>,
        element: Element<'a>,
        semantic: &str,
    ) -> Parsed<Table> {
        input(element, semantic)
            .map_or(Ok(Table::default()), |input| self.table(self.source_of(owner, input)?))
    }

    /// As [`Self::input_table`], of names.
    pub(super) fn input_names(
        &self,
        owner: Element<'a>,
        element: Element<'a>,
        semantic: &str,
    ) -> Parsed<Vec<&'a str>> {
        let source = input(element, semantic).map(|input| self.source_of(owner, input)).transpose()?;
        let text = source.and_then(|source| self.array(source)).map_or("", Element::text);
        self.source.reserve(text.len(), 4)?;
        Ok(text.split_ascii_whitespace().collect())
    }
}
