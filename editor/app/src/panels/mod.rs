//! The built-in panels, apart from the Inspector. Each is a plugin.

mod air;
pub(crate) mod assets;
pub(crate) mod character;
pub(crate) mod delivery;
pub(crate) mod environment;
pub(crate) mod exposure;
pub(crate) mod frame;
pub(crate) mod history;
pub(crate) mod lights;
pub(crate) mod materials;
pub(crate) mod outliner;
pub(crate) mod output;
pub(crate) mod profiler;
pub(crate) mod readout;
pub(crate) mod rendering;
pub(crate) mod timeline;
pub(crate) mod world;
