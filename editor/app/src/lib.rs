//! A 3D scene and camera editor, and the engine under it.
//!
//! [`App`] is the whole `longshot` program, and a plugin is a function that adds to it, with what the [`prelude`]
//! has. The crates under it are re-exported for use on their own.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod app;
mod arranging;
mod building;
mod captures;
mod cli;
mod context;
mod demo;
mod diagnostics;
mod dialogs;
mod editor;
mod files;
mod film;
mod graphics;
mod inspector;
mod menus;
mod outputs;
mod panels;
mod planet;
mod platform;
mod plugins;
pub mod prelude;
mod program;
#[cfg(test)]
mod reference;
mod shapes;
mod shell;
mod staging;
mod terrain;
mod ui;
mod viewport;
mod water;

pub use app::{App, Engine};
pub use glam;
pub use imgui;
pub use longshot_animation as animation;
pub use longshot_ecs as ecs;
pub use longshot_formats as formats;
pub use longshot_gpu as gpu;
pub use longshot_render as render;
pub use longshot_scene as scene;
pub use longshot_session as session;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/extending.md")]
#[doc = include_str!("../../../docs/custom-passes.md")]
#[doc = include_str!("../../../docs/surface-shaders.md")]
#[doc = include_str!("../../../docs/queries.md")]
mod manual {}
