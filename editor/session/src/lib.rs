//! The editor without its window: document, history, selection, camera, tools and commands.
//!
//! Modules hidden from these pages are shared with the editor's own panels, and may change.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

#[doc(hidden)]
pub mod actions;
#[doc(hidden)]
pub mod air;
#[doc(hidden)]
pub mod arranging;
pub mod backdrop;
#[doc(hidden)]
pub mod building;
pub mod camera;
mod command;
pub mod control;
pub mod document;
mod folder_watch;
mod folders;
mod hooks;
#[doc(hidden)]
pub mod import;
pub mod input;
mod jobs;
pub mod keymap;
mod landmarks;
pub mod materials;
mod notice;
pub mod overlay;
mod picking;
pub mod planet;
pub mod play;
mod preferences;
mod reselect;
mod routing;
mod section;
mod selected;
mod selection;
mod session;
pub mod settings;
mod state;
#[doc(hidden)]
pub mod terrain;
#[cfg(test)]
mod test_editor;
#[doc(hidden)]
pub mod timeline;
#[doc(hidden)]
pub mod tools;
pub mod units;
mod viewport;
pub mod water;

pub use command::{Command, CommandError, CommandResult, Commands};
#[doc(hidden)]
pub use folder_watch::FolderWatch;
pub use folders::{Folders, SetAside, load as load_user_file, store as store_user_file};
pub use hooks::{Clicked, Drag, HookList, Hooks, Pointer, Press, Waker};
pub use jobs::{Job, JobHandle, Purpose};
pub use notice::{Notice, Notices, Request};
pub use picking::feelers;
pub use routing::Gate;
pub use selection::Selection;
pub use session::Session;
pub use settings::Setting;
pub use state::State;
pub use tools::ViewportTool;
pub use viewport::{Presence, Rect, Shows, Viewport, ViewportId, Viewports};
