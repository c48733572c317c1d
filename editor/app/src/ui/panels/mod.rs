//! The panels that every workspace has, apart from the Inspector.

pub(super) mod assets;
pub(super) mod environment;
pub(super) mod history;
mod kind;
pub(super) mod lights;
pub(super) mod outliner;
pub(super) mod output;
pub(super) mod profiler;
pub(super) mod rendering;

pub(super) use kind::icon_of;
