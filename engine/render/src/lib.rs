//! The resident GPU scene and the passes that draw it.
//!
//! A [`Renderer`] follows a scene through its deltas, and draws it into a [`Target`] for each view. The
//! frame is the list in `passes/mod.rs`. The same scene, view and options always give the same pixels.
//!
//! ```no_run
//! use longshot_gpu::{Gpu, GpuOptions};
//! use longshot_render::{RenderOptions, Renderer, Still, Target};
//! use longshot_scene::{View, components::Quality, frame::Delta};
//!
//! # fn main() -> longshot_gpu::Result<()> {
//! let gpu = Gpu::new(&GpuOptions::default())?;
//! let mut renderer = Renderer::new(&gpu)?;
//! renderer.apply(&Delta::default());
//! let options = RenderOptions::new([640, 360].into(), Quality::High);
//! let still = renderer.render_still(&gpu, &mut Target::new(), &View::default(), &options)?;
//! assert!(matches!(still, Still::Color(_)));
//! # Ok(())
//! # }
//! ```

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod air_uniforms;
mod background;
mod batch;
mod camera;
pub mod captures;
mod cell;
mod collage;
mod custom;
pub mod denoise;
mod detail;
mod drawable;
mod draws;
mod exposure;
mod extensions;
mod features;
mod inspect;
mod layout;
mod lights;
mod options;
mod pacing;
mod passes;
mod pipeline_store;
mod pipelines;
pub mod planet;
mod plate;
mod preset;
mod rays;
mod renderer;
mod resident;
mod still;
mod target;
pub mod terrain;
mod tiles;
mod uniforms;
mod visibility;
pub mod water;

/// The compiled contents of `shaders/`.
mod shaders {
    use longshot_gpu::Shader;
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

pub use background::Task;
pub use collage::Pasted;
pub use custom::{CustomPass, Drawable, Member, Parameters, Piece, Point, ShaderSource, Sketch, Viewer};
pub use extensions::Extensions;
pub use inspect::{Excerpt, Intermediate, Levels, Numbers, Values};
pub use options::{DebugView, Lens, Overlays, Pacing, Pass, RenderOptions};
pub use passes::{FALSE_COLORS, Histogram};
pub use plate::{Optics, Plate, PlateCanvas, PlatePass};
pub use renderer::{Renderer, Stats};
pub use still::{Still, id_color};
pub use target::Target;
pub use visibility::{Counters, Culling};
