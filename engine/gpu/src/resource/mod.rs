//! Buffers, images, samplers and the descriptor sets that bind them.

mod buffer;
mod descriptor;
mod format;
mod image;
mod sampler;

pub use buffer::{Buffer, BufferSlice};
pub(crate) use descriptor::DescriptorPools;
pub use descriptor::{Bind, DescriptorSet, SetLayout};
pub use format::{image_bytes, mip_count};
pub use image::{Image, ImageDesc, ImageShape, ViewDesc};
pub use sampler::{Sampler, SamplerDesc};
