//! The tables that every mesh shares; `shaders/surface/tables.glsl` says what each holds.

use longshot_gpu::vk::BufferUsageFlags as Usage;
use longshot_gpu::{Frame, Gpu, Result};

use super::table::Table;
use crate::layout::Texel;

pub(crate) struct Tables {
    pub vertices: Table<Texel>,
    /// Each is the address of a vertex.
    pub indices: Table<u32>,
    pub meshes: Table<Texel>,
    pub materials: Table<Texel>,
}

impl Tables {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let texels = Usage::UNIFORM_TEXEL_BUFFER;
        Ok(Self {
            vertices: Table::new(gpu, "Vertices", texels | Usage::VERTEX_BUFFER)?,
            indices: Table::new(gpu, "Indices", Usage::INDEX_BUFFER)?,
            meshes: Table::new(gpu, "Meshes", texels)?,
            materials: Table::new(gpu, "Materials", texels)?,
        })
    }

    pub(super) fn flush(&mut self, frame: &mut Frame) -> Result<()> {
        self.indices.flush(frame)?;
        [&mut self.vertices, &mut self.meshes, &mut self.materials]
            .into_iter()
            .try_for_each(|table| table.flush(frame))
    }
}
