//! An attribute's value at any time, from the strongest opinion that has one.

use super::{Files, Prim};
use crate::error::Parsed;
use crate::transform::unit_rotation;
use crate::usd::layer::{Property, Retiming, Stored};
use crate::usd::value::{Token, Type, Value};

/// A value that has not been read yet. Equal ones have the same contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Datum {
    layer: u32,
    stored: Stored,
    kind: Option<Type>,
}

impl Datum {
    pub(crate) fn read(self, files: &Files) -> Parsed<Value> {
        let layer = self.layer as usize;
        files
            .layer(layer)
            .value(self.stored, self.kind, files.source)
            .map_err(|cause| files.blame(layer, cause))
    }

    /// Components in one element.
    pub(crate) fn width(self) -> usize {
        self.kind.map_or(1, Type::width)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Attribute<'a> {
    files: &'a Files<'a>,
    property: &'a Property,
    pub(crate) layer: u32,
    retiming: Retiming,
}

impl<'a> Attribute<'a> {
    pub(super) fn of(prim: Prim<'a>, name: &str) -> Option<Self> {
        let (opinion, property) =
            prim.properties(name).find(|(_, own)| own.default.is_some() || !own.samples.is_empty())?;
        let is_blocked = property.samples.is_empty() && property.default == Some(Stored::BLOCKED);
        let (files, layer, retiming) = (&prim.stage.files, opinion.layer, opinion.retiming);
        (!is_blocked).then_some(Self { files, property, layer, retiming })
    }

    /// Whether it has samples that may differ.
    pub(crate) fn varies(self) -> bool {
        self.property.samples.windows(2).any(|pair| pair[0].1 != pair[1].1)
    }

    /// Of its samples, if it varies.
    pub(crate) fn times(self) -> impl Iterator<Item = f64> {
        let samples = if self.varies() { &self.property.samples[..] } else { &[] };
        samples.iter().map(move |(time, _)| self.retiming.apply(*time)).filter(|time| time.is_finite())
    }

    /// The sample that holds at `time`, and how far that is toward the next.
    fn locate(self, time: f64) -> (usize, f64) {
        let (samples, time) = (&self.property.samples, self.retiming.undo(time));
        // Retiming there and back may fall short of the sample's own time.
        let slack = 1e-12 * time.abs().min(f64::MAX);
        let at = samples.partition_point(|(own, _)| *own <= time + slack).saturating_sub(1);
        match samples[at..] {
            [(from, _), (to, _), ..] if time - slack > from => (at, (time - from) / (to - from)),
            _ => (at, 0.0),
        }
    }

    fn sample(self, at: usize) -> Option<Datum> {
        let stored = self.property.samples.get(at).map(|(_, stored)| *stored).or(self.property.default)?;
        (stored != Stored::BLOCKED).then_some(Datum { layer: self.layer, stored, kind: self.property.kind })
    }

    /// The last sample at or before `time`.
    pub(crate) fn held(self, time: f64) -> Option<Datum> {
        self.sample(self.locate(time).0)
    }

    pub(crate) fn words(self, time: f64) -> Parsed<Vec<Token>> {
        self.held(time).map_or(Ok(Vec::new()), |datum| Ok(datum.read(self.files)?.words()))
    }

    /// Blended between samples, where USD blends.
    pub(crate) fn numbers(self, time: f64) -> Parsed<Vec<f64>> {
        let (at, share) = self.locate(time);
        let Some(datum) = self.sample(at) else { return Ok(Vec::new()) };
        let mut numbers = datum.read(self.files)?.doubles();
        let kind = datum.kind.filter(|kind| share > 0.0 && kind.scalar().is_real());
        let Some((kind, next)) = kind.and_then(|kind| Some((kind, self.sample(at + 1)?))) else {
            return Ok(numbers);
        };
        let next = next.read(self.files)?.doubles();
        if next.len() == numbers.len() && kind.is_quaternion() {
            for (from, to) in numbers.as_chunks_mut().0.iter_mut().zip(next.as_chunks().0) {
                *from = unit_rotation(*from).slerp(unit_rotation(*to), share).into();
            }
        } else if next.len() == numbers.len() {
            numbers.iter_mut().zip(next).for_each(|(from, to)| *from += (to - *from) * share);
        }
        Ok(numbers)
    }
}
