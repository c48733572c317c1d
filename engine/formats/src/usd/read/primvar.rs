//! Values that vary over a surface.

use crate::error::Parsed;
use crate::usd::stage::{Datum, Files, Prim};

/// What a primvar has one value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Per {
    Prim,
    Face,
    Point,
    Corner,
}

/// One corner of a face: which face, point and corner it is.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub(super) face: u32,
    pub(super) point: u32,
    pub(super) corner: u32,
}

/// A primvar that has not been read yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Primvar {
    values: Datum,
    indices: Option<Datum>,
    per: Per,
    /// Elements in one value.
    size: usize,
}

impl Primvar {
    /// `name` is that of the attribute.
    pub(super) fn of(prim: Prim, name: &str, time: f64) -> Option<Self> {
        let values = prim.attribute(name)?.held(time)?;
        let per = match prim.note(name, "interpolation") {
            Some("uniform") => Per::Face,
            Some("vertex" | "varying") => Per::Point,
            Some("faceVarying") => Per::Corner,
            None if name == "normals" => Per::Point,
            _ => Per::Prim,
        };
        let indices = prim.attribute(&format!("{name}:indices")).and_then(|own| own.held(time));
        let size = prim.note(name, "elementSize").and_then(|size| size.parse::<u16>().ok()).unwrap_or(1);
        Some(Self { values, indices, per, size: size.max(1).into() })
    }

    pub(super) fn is_constant(&self) -> bool {
        self.per == Per::Prim
    }

    pub(super) fn width(&self) -> usize {
        self.values.width() * self.size
    }

    /// `counts` are the faces, points and corners. `None` if it has values for none of those.
    pub(super) fn read(&self, counts: [usize; 3], files: &Files) -> Parsed<Option<Values>> {
        let (values, width) = (self.values.read(files)?.floats(), self.width());
        let indices = self.indices.map_or(Ok(Vec::new()), |own| Parsed::Ok(own.read(files)?.ints()))?;
        let stored = values.len() / width;
        let count = if indices.is_empty() { stored } else { indices.len() };
        let needs =
            [(Per::Corner, counts[2]), (Per::Point, counts[1]), (Per::Face, counts[0]), (Per::Prim, 1)];
        // Exporters leave the interpolation out, or get it wrong, where the count leaves no doubt.
        let stated = needs.iter().find(|&&(per, needed)| per == self.per && count >= needed);
        let per = stated.or(needs.iter().find(|&&(_, needed)| needed == count)).map(|&(per, _)| per);
        let is_whole = stored > 0 && indices.iter().all(|&index| (index as usize) < stored || index == -1);
        Ok(per.filter(|_| is_whole).map(|per| Values { values, indices, width, per }))
    }

    /// All its numbers, in binary64.
    pub(super) fn numbers(&self, files: &Files) -> Parsed<Vec<f64>> {
        Ok(self.values.read(files)?.doubles())
    }

    /// Its first value, or nothing.
    pub(super) fn first(&self, files: &Files) -> Parsed<Vec<f32>> {
        let only = Corner { face: 0, point: 0, corner: 0 };
        Ok(self.read([1; 3], files)?.map(|values| values.at(only).to_vec()).unwrap_or_default())
    }
}

/// Enough values for every corner.
pub(super) struct Values {
    values: Vec<f32>,
    indices: Vec<i32>,
    pub(super) width: usize,
    pub(super) per: Per,
}

impl Values {
    pub(super) fn new(values: Vec<f32>, width: usize, per: Per) -> Self {
        Self { values, indices: Vec::new(), width, per }
    }

    /// Each number less the same one of `other`.
    pub(super) fn less(mut self, other: &Self) -> Self {
        self.values.iter_mut().zip(&other.values).for_each(|(own, other)| *own -= other);
        self
    }

    pub(super) fn at(&self, corner: Corner) -> &[f32] {
        let index = match self.per {
            Per::Prim => 0,
            Per::Face => corner.face,
            Per::Point => corner.point,
            Per::Corner => corner.corner,
        } as usize;
        // −1 marks a corner that was given no value.
        let index = self.indices.get(index).map_or(index, |&index| index.max(0) as usize);
        &self.values[index * self.width..][..self.width]
    }

    /// The first `N` components, with `rest` for those that it lacks.
    pub(super) fn padded<const N: usize>(&self, corner: Corner, rest: f32) -> [f32; N] {
        let value = self.at(corner);
        std::array::from_fn(|at| value.get(at).copied().unwrap_or(rest))
    }
}
