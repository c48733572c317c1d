//! The editor's window: menus, toolbar, docked panels, dialogs and status bar.
//!
//! The frame loop knows only [`Shell`]. A feature adds its panels and dialogs through the [`Registry`], with one
//! line in `features.rs`, and builds them from [`widgets`].

mod character;
mod chrome;
mod dialogs;
mod dock;
pub(crate) mod edits;
mod features;
pub(crate) mod files;
pub(crate) mod fonts;
pub(crate) mod icon;
pub(crate) mod inspector;
mod layout_file;
mod native;
pub(crate) mod paint;
mod panels;
mod pointer;
pub(crate) mod probe;
pub(crate) mod registry;
mod shell;
mod terrain;
pub(crate) mod theme;
mod timeline;
pub(crate) mod widgets;

pub(crate) use chrome::menus;
pub(crate) use panels::output::OutputLayer;
pub(crate) use registry::Registry;
pub(crate) use shell::{Shell, register};
