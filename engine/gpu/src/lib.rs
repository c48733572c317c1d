//! Longshot's Vulkan backend. It knows nothing of scenes.
//!
//! A [`Gpu`] creates resources. They are cheap to clone, and when the last clone drops, the Vulkan object
//! waits in a queue until the frames that could use it have finished. A [`Frame`] records uploads and passes
//! in the order written; a pass lists its [`Use`]s, and the barriers follow from that list.
//!
//! ```no_run
//! use longshot_gpu::{Attachment, Gpu, GpuOptions, ImageDesc, Targets, vk};
//!
//! # fn main() -> longshot_gpu::Result<()> {
//! let gpu = Gpu::new(&GpuOptions::default())?;
//! let image = gpu.image("Picture", &ImageDesc::target(vk::Format::R8G8B8A8_UNORM, [64, 64]))?;
//! let mut frame = gpu.begin_frame()?;
//! let targets = Targets::color(&[]);
//! let red = [Attachment::clear(&image, [1.0, 0.0, 0.0, 1.0])];
//! frame.render_pass("Clear", &Targets { colors: &red, ..targets }, &[])?;
//! let pixels = frame.read_image(&image)?;
//! frame.submit()?;
//! assert_eq!(pixels.wait()?[..4], [255, 0, 0, 255]);
//! # Ok(())
//! # }
//! ```
//!
//! The interface keeps objects alive, host memory in bounds and accesses synchronised. What a shader does
//! with its bindings is beyond it: that is for the validation layer ([`Validation`]) to witness.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]
#![allow(unsafe_code, reason = "this crate is the Vulkan edge")]

mod debug;
mod device;
mod error;
mod frame;
mod gpu;
mod pipeline;
mod resource;
mod swapchain;
#[cfg(feature = "imgui")]
mod ui;

#[doc(no_inline)]
pub use ash::vk;

pub use debug::{Fault, FrameTimings, MemoryKind, PassTiming, RenderDoc, Statistics, Validation};
pub use device::{AdapterInfo, Features, Survey, Tier, survey};
pub use error::{Error, Result};
pub use frame::{Attachment, Compute, ComputePass, Graphics, Pass, RenderPass, Targets};
pub use frame::{DrawIndexed, FRAMES_IN_FLIGHT, Frame, FrameSet, Readback, Region, Relay, Use};
pub use gpu::{Gpu, GpuOptions};
pub use pipeline::{
    Binding, Blend, ComputeDesc, Depth, GraphicsDesc, Interface, PUSH_CONSTANT_BYTES, Pipeline, Shader,
    VertexBuffer,
};
pub use resource::{Bind, Buffer, BufferSlice, DescriptorSet, SetLayout};
pub use resource::{Image, ImageDesc, ImageShape, Sampler, SamplerDesc, ViewDesc, image_bytes, mip_count};
pub use swapchain::{SurfaceSource, Swapchain};
#[cfg(feature = "imgui")]
pub use ui::UiRenderer;
