//! The editor without its window: document, history, selection, camera, tools and commands.
//!
//! Modules hidden from these pages are shared with the editor's own panels, and may change.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod actions;
mod backdrop;
pub mod camera;
mod command;
pub mod control;
#[cfg(test)]
mod desk;
pub mod document;
mod features;
mod folder_watch;
mod folders;
mod hooks;
mod import;
pub mod input;
pub mod keymap;
mod notice;
pub mod overlay;
mod picking;
pub mod play;
mod preferences;
mod reselect;
mod routing;
mod selection;
mod session;
pub mod settings;
#[doc(hidden)]
pub mod terrain;
#[doc(hidden)]
pub mod timeline;
#[doc(hidden)]
pub mod tools;
mod units;
mod viewport;

pub use command::{Command, CommandError, CommandResult, Commands};
#[doc(hidden)]
pub use folder_watch::FolderWatch;
pub use folders::{Folders, SetAside, load as load_user_file, store as store_user_file};
pub use hooks::{Drag, Hooks, Pointer, Press, PressHook, Waker};
pub use import::FileJob;
pub use notice::{Notice, Notices, Request};
pub use routing::Gate;
pub use selection::Selection;
pub use session::Session;
pub use settings::Setting;
pub use viewport::{Presence, Rect, Shows, Viewport, ViewportId, Viewports};
