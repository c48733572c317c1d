//! Descriptions of shaders and pipelines.

use ash::vk;

use crate::SetLayout;

/// Every pipeline has this many bytes of push constants, seen by all its stages: the least that a driver offers.
pub const PUSH_CONSTANT_BYTES: usize = 128;

/// SPIR-V, and the file that it came from.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    /// The source's path, with forward slashes.
    pub file: &'static str,
    /// Whether `file` is under the folder that shaders are reloaded from.
    pub reloads: bool,
    /// The code, at any alignment. Its entry point is `main`.
    pub spirv: &'a [u8],
}

/// How a fragment's colour joins what the target holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Blend {
    /// Replaces it.
    #[default]
    Replace,
    /// Over it, with straight alpha.
    Alpha,
    /// Over it, with premultiplied alpha.
    Premultiplied,
    /// As [`Premultiplied`](Self::Premultiplied), but it only takes from the target's alpha.
    Covering,
    /// Adds to it.
    Add,
    /// Multiplies it.
    Multiply,
    /// Leaves it alone.
    Keep,
}

/// The depth test.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Depth {
    /// The depth target's format.
    pub format: vk::Format,
    /// When a fragment passes.
    pub compare: vk::CompareOp,
    /// Whether it is written.
    pub write: bool,
    /// Constant and slope-scaled bias.
    pub bias: Option<[f32; 2]>,
    /// Clamps depth instead of clipping, where [`Features::depth_clamp`](crate::Features) allows.
    pub clamp: bool,
}

impl Depth {
    /// Tests and writes 32-bit reversed-Z depth.
    pub const WRITE: Self = Self {
        format: vk::Format::D32_SFLOAT,
        compare: vk::CompareOp::GREATER_OR_EQUAL,
        write: true,
        bias: None,
        clamp: false,
    };

    /// Tests 32-bit reversed-Z depth.
    pub const TEST: Self = Self { write: false, ..Self::WRITE };
}

/// The layout of one vertex buffer.
#[derive(Debug, Clone, Copy)]
pub struct VertexBuffer<'a> {
    /// Bytes from one element to the next.
    pub stride: u32,
    /// Steps once an instance instead of once a vertex.
    pub per_instance: bool,
    /// Shader location, format and byte offset of each attribute.
    pub attributes: &'a [(u32, vk::Format, u32)],
}

/// A graphics pipeline. Start from [`new`](Self::new). Viewport and scissor belong to the pass.
#[derive(Clone, Copy)]
pub struct GraphicsDesc<'a> {
    /// The vertex shader.
    pub vertex: Shader<'a>,
    /// The fragment shader; a depth-only pipeline needs none.
    pub fragment: Option<Shader<'a>>,
    /// The layouts of sets 0, 1, and so on.
    pub sets: &'a [&'a SetLayout],
    /// Specialization constants 0, 1, and so on, as their 32 bits.
    pub constants: &'a [u32],
    /// Vertex buffers 0, 1, and so on.
    pub vertex_buffers: &'a [VertexBuffer<'a>],
    /// What the vertices form.
    pub topology: vk::PrimitiveTopology,
    /// Which faces are dropped, until [`RenderPass::cull`](crate::Pass::cull) says otherwise.
    pub cull: vk::CullModeFlags,
    /// Which winding is the front, likewise.
    pub front_face: vk::FrontFace,
    /// Draws edges only, where [`Features::wireframe`](crate::Features) allows.
    pub wireframe: bool,
    /// Each colour target's format and blending.
    pub colors: &'a [(vk::Format, Blend)],
    /// The depth target, if any.
    pub depth: Option<Depth>,
    /// The targets' samples a pixel.
    pub samples: u32,
    /// Turns the first output's alpha into coverage.
    pub alpha_to_coverage: bool,
}

impl<'a> GraphicsDesc<'a> {
    /// Counter-clockwise triangles, with no culling, inputs or targets.
    pub fn new(vertex: Shader<'a>, fragment: Option<Shader<'a>>) -> Self {
        Self {
            vertex,
            fragment,
            sets: &[],
            constants: &[],
            vertex_buffers: &[],
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            cull: vk::CullModeFlags::NONE,
            front_face: vk::FrontFace::COUNTER_CLOCKWISE,
            wireframe: false,
            colors: &[],
            depth: None,
            samples: 1,
            alpha_to_coverage: false,
        }
    }
}

/// A compute pipeline.
#[derive(Clone, Copy)]
pub struct ComputeDesc<'a> {
    /// The compute shader.
    pub shader: Shader<'a>,
    /// The layouts of sets 0, 1, and so on.
    pub sets: &'a [&'a SetLayout],
    /// Specialization constants 0, 1, and so on, as their 32 bits.
    pub constants: &'a [u32],
}
