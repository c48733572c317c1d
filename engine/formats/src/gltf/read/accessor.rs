//! Reads accessors of any component type, whether interleaved, sparse, quantized or without data.

use std::ops::Range;

use super::buffers::Views;
use super::schema::{Accessor, Int, SparsePart};
use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;

/// A type that components are read as.
pub(super) trait Number: Copy + Default {
    fn from_f64(value: f64) -> Self;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}
numbers!(u32, f32, f64);

/// A type that components are stored as.
#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn new(code: Int) -> Parsed<Self> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            code => return Err(Cause::Invalid(format!("{code} is not a component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that a normalized 1 has.
    fn one(self) -> f64 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => 1.0,
        }
    }

    fn read(self, b: &[u8]) -> f64 {
        match self {
            Self::I8 => (b[0] as i8).into(),
            Self::U8 => b[0].into(),
            Self::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
            Self::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
            Self::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
            Self::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        }
    }
}

impl Accessor {
    /// Components in one element.
    pub(super) fn width(&self) -> Parsed<usize> {
        Ok(match self.r#type.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" | "MAT2" => 4,
            "MAT3" => 9,
            "MAT4" => 16,
            other => return Err(Cause::Invalid(format!("`{other}` is not an accessor type"))),
        })
    }

    /// What a stored value is divided by, if it is normalized.
    pub(super) fn divisor(&self) -> Parsed<Option<f64>> {
        let component = Component::new(self.component_type)?;
        Ok((self.normalized && component != Component::F32).then(|| component.one()))
    }
}

/// A file's accessors, with their data.
pub(super) struct Accessors<'a> {
    pub(super) list: &'a [Accessor],
    pub(super) views: &'a Views<'a>,
    pub(super) source: &'a Source<'a>,
}

impl Accessors<'_> {
    pub(super) fn get(&self, index: Int) -> Parsed<&Accessor> {
        index.of(self.list, "accessor")
    }

    /// All the components of an accessor that must have `width` of them an element.
    pub(super) fn read_all<T: Number>(&self, index: Int, width: usize) -> Parsed<Vec<T>> {
        let accessor = self.get(index)?;
        ensure!(accessor.width()? == width, "accessor {} has the wrong type, {}", index.0, accessor.r#type);
        self.read(index, 0..accessor.count.0)
    }

    /// The components of some elements, one after another.
    pub(super) fn read<T: Number>(&self, index: Int, elements: Range<usize>) -> Parsed<Vec<T>> {
        let values = self.read_elements(self.get(index)?, elements);
        values.map_err(|cause| cause.within(format_args!("accessor {}", index.0)))
    }

    fn read_elements<T: Number>(&self, accessor: &Accessor, elements: Range<usize>) -> Parsed<Vec<T>> {
        let (component, width) = (Component::new(accessor.component_type)?, accessor.width()?);
        let (count, element_size) = (accessor.count.0, component.size() * width);
        ensure!(elements.end <= count, "it has {count} elements where {} are needed", elements.end);
        let divisor = accessor.divisor()?;
        let convert = |stored: &[u8], element: &mut [T]| {
            for (value, bytes) in element.iter_mut().zip(stored.chunks_exact(component.size())) {
                let stored = component.read(bytes);
                *value = T::from_f64(divisor.map_or(stored, |one| (stored / one).max(-1.0)));
            }
        };

        let stored =
            accessor.buffer_view.map(|view| self.elements(view, accessor.byte_offset, count, element_size));
        let stored = stored.transpose()?;
        self.source.reserve(elements.len(), width * size_of::<T>())?;
        let mut values = vec![T::default(); elements.len() * width];
        if let Some(stored) = stored {
            for (element, bytes) in values.chunks_exact_mut(width).zip(stored.skip(elements.start)) {
                convert(bytes, element);
            }
        }
        if let Some(sparse) = &accessor.sparse {
            let part = |part: &SparsePart, size| {
                self.elements(part.buffer_view, part.byte_offset, sparse.count.0, size)
            };
            let index_type = Component::new(sparse.indices.component_type)?;
            for (index, bytes) in
                part(&sparse.indices, index_type.size())?.zip(part(&sparse.values, element_size)?)
            {
                let index = index_type.read(index) as usize;
                ensure!(index < count, "sparse index {index} is past the last of {count} elements");
                if elements.contains(&index) {
                    convert(bytes, &mut values[(index - elements.start) * width..][..width]);
                }
            }
        }
        Ok(values)
    }

    /// The bytes of each of `count` elements in a view, at least `size` of them.
    fn elements(
        &self,
        view: Int,
        Int(offset): Int,
        count: usize,
        size: usize,
    ) -> Parsed<std::slice::Chunks<'_, u8>> {
        let view = self.views.get(view)?;
        let stride = if view.stride == 0 { size } else { view.stride };
        ensure!(stride >= size, "elements of {size} bytes overlap at a stride of {stride}");
        let end = offset + count.checked_sub(1).map_or(0, |last| last * stride + size);
        let length = view.bytes.len();
        ensure!(end <= length, "its {count} elements need {end} bytes, and its buffer view has {length}");
        Ok(view.bytes[offset..end].chunks(stride))
    }
}
