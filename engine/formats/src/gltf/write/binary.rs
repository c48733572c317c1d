//! The one buffer of a file being written, with its views and accessors.

use serde_json::{Value, json};

/// What a view is for, in OpenGL's numbers.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Vertices = 34962,
    Indices = 34963,
}

/// A type that an accessor's components can have.
pub(super) trait Component: bytemuck::Pod {
    const CODE: u32;
}

impl Component for u8 {
    const CODE: u32 = 5121;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

#[derive(Default)]
pub(super) struct Binary {
    pub(super) bytes: Vec<u8>,
    pub(super) views: Vec<Value>,
    pub(super) accessors: Vec<Value>,
}

impl Binary {
    pub(super) fn view(&mut self, bytes: &[u8], usage: Option<Usage>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        if let Some(usage) = usage {
            view["target"] = json!(usage as u32);
        }
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        super::push(&mut self.views, view)
    }

    /// Adds elements of `width` components.
    pub(super) fn accessor<T: Component>(
        &mut self,
        values: &[T],
        width: usize,
        usage: Option<Usage>,
    ) -> usize {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(bytemuck::cast_slice(values), usage);
        let accessor = json!({ "bufferView": view, "componentType": T::CODE, "count": values.len() / width, "type": kind });
        super::push(&mut self.accessors, accessor)
    }

    /// As [`Self::accessor`], with the least and greatest values that positions and times must state.
    pub(super) fn bounded(&mut self, values: &[f32], width: usize, usage: Option<Usage>) -> usize {
        let index = self.accessor(values, width, usage);
        let extreme = |choose: fn(f32, f32) -> f32| -> Value {
            (0..width).map(|axis| values[axis..].iter().copied().step_by(width).reduce(choose)).collect()
        };
        self.accessors[index]["min"] = extreme(f32::min);
        self.accessors[index]["max"] = extreme(f32::max);
        index
    }

    pub(super) fn vertices<T: bytemuck::Pod>(&mut self, vectors: &[T]) -> usize {
        self.accessor::<f32>(bytemuck::cast_slice(vectors), size_of::<T>() / 4, Some(Usage::Vertices))
    }
}
