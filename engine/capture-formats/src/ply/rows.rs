//! The rows of a PLY body as numbers. Binary rows of one length are converted on all cores.

use std::io::SeekFrom;

use longshot_files::{Cause, Parsed, ensure};
use rayon::prelude::*;

use super::{Element, Encoding, Layout, Scalar};
use crate::{BATCH, Input, bytes_at, length_of};

/// No number is written with more letters.
const LONGEST_WORD: usize = 400;

impl Scalar {
    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    #[inline]
    fn read(self, bytes: &[u8], at: usize, is_big: bool) -> f64 {
        fn little<const N: usize>(bytes: &[u8], at: usize, is_big: bool) -> [u8; N] {
            let mut own = bytes_at(&bytes[at..at + N], 0);
            if is_big {
                own.reverse();
            }
            own
        }
        match self {
            Self::I8 => (bytes[at] as i8).into(),
            Self::U8 => bytes[at].into(),
            Self::I16 => i16::from_le_bytes(little(bytes, at, is_big)).into(),
            Self::U16 => u16::from_le_bytes(little(bytes, at, is_big)).into(),
            Self::I32 => i32::from_le_bytes(little(bytes, at, is_big)).into(),
            Self::U32 => u32::from_le_bytes(little(bytes, at, is_big)).into(),
            Self::F32 => f32::from_le_bytes(little(bytes, at, is_big)).into(),
            Self::F64 => f64::from_le_bytes(little(bytes, at, is_big)),
        }
    }
}

pub(super) struct Rows<'a> {
    input: &'a mut dyn Input,
    encoding: Encoding,
    /// Those that are still to come.
    elements: std::slice::Iter<'a, Element>,
    word: Vec<u8>,
}

impl<'a> Rows<'a> {
    /// It fails at once if the file is too short for its header's counts.
    pub(super) fn new(input: &'a mut dyn Input, layout: &'a Layout) -> Parsed<Self> {
        let least = |element: &Element| {
            let sizes = element.properties.iter().map(|own| own.length.unwrap_or(own.scalar).size());
            let row = if layout.encoding == Encoding::Text { sizes.count() } else { sizes.sum() };
            (row as u64).saturating_mul(element.count as u64)
        };
        let needed = layout.elements.iter().map(least).fold(layout.start, u64::saturating_add);
        ensure!(
            needed <= length_of(input)?,
            "the file is truncated: it is too short for its {} vertices",
            layout.count()
        );
        input.seek(SeekFrom::Start(layout.start))?;
        Ok(Self { input, encoding: layout.encoding, elements: layout.elements.iter(), word: Vec::new() })
    }

    /// Passes over the elements before the one called `name`.
    fn go_to(&mut self, name: &str) -> Parsed<&'a Element> {
        loop {
            let element = self
                .elements
                .next()
                .ok_or_else(|| Cause::Invalid(format!("its {name} is missing or out of order")))?;
            if element.name == name {
                return Ok(element);
            }
            let mut row = vec![0.0; element.properties.len()];
            (0..if row.is_empty() { 0 } else { element.count })
                .try_for_each(|nth| self.row(element, nth, &mut row))?;
        }
    }

    pub(super) fn first(mut self, name: &str) -> Parsed<Vec<f64>> {
        let element = self.go_to(name)?;
        let mut row = vec![0.0; element.properties.len()];
        self.row(element, 0, &mut row).map(|()| row)
    }

    /// Gives `take` what `make` makes of each row of an element and its number. A list counts as zero.
    pub(super) fn read<T: Send>(
        &mut self,
        name: &str,
        make: &(impl Fn(usize, &[f64]) -> T + Sync),
        take: &mut (dyn FnMut(&[T]) -> Parsed<()> + '_),
    ) -> Parsed<()> {
        let element = self.go_to(name)?;
        let properties = &element.properties;
        let is_even = self.encoding != Encoding::Text && properties.iter().all(|own| own.length.is_none());
        let stride: usize = properties.iter().map(|own| own.scalar.size()).sum();
        ensure!(stride > 0, "its {name} has no properties");
        let (most, is_big) = (BATCH.min((8 << 20) / stride + 1), self.encoding == Encoding::BigEndian);
        let (mut bytes, mut made, mut row) = (Vec::new(), Vec::new(), vec![0.0; properties.len()]);
        for first in (0..element.count).step_by(most) {
            let count = most.min(element.count - first);
            if is_even {
                bytes.resize(count * stride, 0);
                self.input.read_exact(&mut bytes)?;
                let convert = |row: &mut Vec<f64>, (nth, bytes): (usize, &[u8])| {
                    row.iter_mut().zip(properties).fold(0, |at, (value, property)| {
                        *value = property.scalar.read(bytes, at, is_big);
                        at + property.scalar.size()
                    });
                    make(first + nth, row)
                };
                bytes
                    .par_chunks(stride)
                    .enumerate()
                    .map_with(row.clone(), convert)
                    .collect_into_vec(&mut made);
            } else {
                made.clear();
                for nth in first..first + count {
                    self.row(element, nth, &mut row)?;
                    made.push(make(nth, &row));
                }
            }
            take(&made)?;
        }
        Ok(())
    }

    fn row(&mut self, element: &Element, nth: usize, row: &mut [f64]) -> Parsed<()> {
        let read =
            element.properties.iter().zip(row).try_for_each(|(property, value)| match property.length {
                None => self.number(property.scalar).map(|number| *value = number),
                Some(length) => {
                    (0..self.number(length)? as u32).try_for_each(|_| self.number(property.scalar).map(drop))
                }
            });
        read.map_err(|fault| Cause::Invalid(format!("{} {nth} of {}: {fault}", element.name, element.count)))
    }

    fn number(&mut self, scalar: Scalar) -> Parsed<f64> {
        if self.encoding != Encoding::Text {
            let mut bytes = [0; 8];
            self.input.read_exact(&mut bytes[..scalar.size()])?;
            return Ok(scalar.read(&bytes, 0, self.encoding == Encoding::BigEndian));
        }
        self.word.clear();
        while self.word.len() <= LONGEST_WORD {
            let all = self.input.fill_buf()?;
            let rest = if self.word.is_empty() { all.trim_ascii_start() } else { all };
            let end = rest.iter().position(u8::is_ascii_whitespace);
            self.word.extend(&rest[..end.unwrap_or(rest.len())]);
            let (used, is_whole) =
                (all.len() - rest.len() + end.unwrap_or(rest.len()), end.is_some() || all.is_empty());
            self.input.consume(used);
            if is_whole {
                break;
            }
        }
        ensure!(!self.word.is_empty(), "the file is truncated");
        let word = String::from_utf8_lossy(&self.word);
        // Some writers take a decimal comma from the user's locale, and Fortran has a D before an exponent.
        let number = word.parse().or_else(|_| word.replace(',', ".").replace(['d', 'D'], "e").parse());
        number.map_err(|_| Cause::Invalid(format!("`{word:.40}` is not a number")))
    }
}
