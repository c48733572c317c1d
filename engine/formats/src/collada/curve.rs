//! The keys of one `<sampler>`.

use glam::DVec2;

use super::document::Document;
use super::numbers::Table;
use crate::error::{Parsed, ensure};
use crate::xml::Element;

/// Seconds that a jump takes.
const JUMP: f64 = 1e-4;

pub(super) struct Curve<'a> {
    pub(super) times: Vec<f64>,
    values: Vec<f64>,
    /// Numbers in one key.
    pub(super) width: usize,
    /// The way from each key to the next.
    ways: Vec<&'a str>,
    arriving: Table,
    leaving: Table,
}

impl<'a> Curve<'a> {
    /// `None` if it has no keys. `owner` is its `<animation>`.
    pub(super) fn read(
        sampler: Element<'a>,
        owner: Element<'a>,
        document: &Document<'a>,
    ) -> Parsed<Option<Self>> {
        let table = |semantic| document.input_table(owner, sampler, semantic);
        let (mut times, values) = (table("INPUT")?.numbers, table("OUTPUT")?.numbers);
        let Some(width) = values.len().checked_div(times.len()).filter(|&width| width > 0) else {
            return Ok(None);
        };
        ensure!(times.iter().chain(&values).all(|own| own.abs() < 1e15), "a key is not a finite number");
        (1..times.len()).for_each(|at| times[at] = times[at].max(times[at - 1]));
        let ways = document.input_names(owner, sampler, "INTERPOLATION")?;
        Ok(Some(Self {
            times,
            values,
            width,
            ways,
            arriving: table("IN_TANGENT")?,
            leaving: table("OUT_TANGENT")?,
        }))
    }

    pub(super) fn changes(&self) -> bool {
        self.values[self.width..].iter().zip(&self.values).any(|(now, before)| now != before)
    }

    pub(super) fn is_curved(&self) -> bool {
        self.ways.iter().any(|way| matches!(*way, "BEZIER" | "HERMITE"))
    }

    /// Those of its keys, and one just before each jump.
    pub(super) fn moments(&self) -> impl Iterator<Item = f64> {
        let jumps = self.times.windows(2).zip(&self.ways).filter(|(_, way)| **way == "STEP");
        self.times.iter().copied().chain(jumps.map(|(pair, _)| (pair[1] - JUMP).max(pair[0])))
    }

    /// One of its numbers. The first and last keys hold beyond the ends.
    pub(super) fn at(&self, time: f64, number: usize) -> f64 {
        let next = self.times.partition_point(|&key| key <= time);
        let point = |key: usize| DVec2::new(self.times[key], self.values[key * self.width + number]);
        if next == 0 || next == self.times.len() {
            return point(next.saturating_sub(1)).y;
        }
        let (from, to, way) = (point(next - 1), point(next), self.ways.get(next - 1).copied());
        // A tangent is a time and a value, or in old files only a value.
        let handle = |table: &Table, key: usize, third: f64| {
            let row = table.row(key).filter(|row| row.len() >= self.width)?;
            let is_timed = row.len() >= 2 * self.width;
            let stated =
                if is_timed { DVec2::from_slice(&row[2 * number..]) } else { DVec2::new(0.0, row[number]) };
            let mut own = if way == Some("HERMITE") { point(key) + stated * third } else { stated };
            own.x = if is_timed { own.x.clamp(from.x, to.x) } else { point(key).x + (to.x - from.x) * third };
            Some(own).filter(|own| own.abs().cmplt(DVec2::splat(1e15)).all())
        };
        match (way, handle(&self.leaving, next - 1, 1.0 / 3.0), handle(&self.arriving, next, -1.0 / 3.0)) {
            _ if time == from.x => from.y,
            (Some("STEP"), ..) => from.y,
            (Some("BEZIER" | "HERMITE"), Some(leaving), Some(arriving)) => {
                bezier([from, leaving, arriving, to], time)
            }
            _ => from.y + (to.y - from.y) * (time - from.x) / (to.x - from.x),
        }
    }
}

fn bezier([a, b, c, d]: [DVec2; 4], time: f64) -> f64 {
    let point = |s: f64| {
        let r = 1.0 - s;
        a * (r * r * r) + b * (3.0 * r * r * s) + c * (3.0 * r * s * s) + d * (s * s * s)
    };
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..32 {
        let middle = (low + high) / 2.0;
        if point(middle).x < time { low = middle } else { high = middle }
    }
    point(high).y
}
