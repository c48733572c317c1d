//! What a Longshot scene is made of: authored components, CPU assets, binary64 transforms, ray queries,
//! and the plain data that a renderer is given.

pub mod asset;
mod bounds;
pub mod components;
pub mod frame;
pub mod presets;
mod ray;
pub mod sky;
mod view;

pub use bounds::Bounds;
pub use ray::Ray;
pub use view::{Projection, View};
