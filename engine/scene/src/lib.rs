//! What a Longshot scene is made of: authored components, CPU assets, binary64 transforms, ray queries,
//! and the plain data that a renderer is given.
//!
//! ```
//! use glam::DVec3;
//! use longshot_scene::components::{Block, Transform};
//! use longshot_scene::{Ray, Scene};
//!
//! let mut scene = Scene::new();
//! let far = DVec3::new(1e9, 0.0, 0.0);
//! scene.world_mut().edit().spawn("Crate", None, (Transform::at(far), Block::default()))?;
//! assert_eq!(scene.take_delta().instances.len(), 1);
//!
//! let hit = scene.cast_ray(&Ray::new(far + DVec3::Y * 3.0, DVec3::NEG_Y), |_| true);
//! assert_eq!(hit.map(|hit| hit.distance), Some(2.5));
//! # Ok::<(), longshot_ecs::Error>(())
//! ```

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

pub mod air;
pub mod asset;
mod assets;
mod blocks;
mod bounds;
mod bvh;
pub mod captures;
pub mod components;
mod extraction;
pub mod file;
pub mod frame;
mod frustum;
mod inputs;
pub mod kelvin;
pub mod library;
mod looks;
pub mod materials;
mod measure;
mod models;
mod nearby;
mod pages;
mod picking;
mod placement;
pub mod planet;
pub mod play;
mod pose;
pub mod presets;
mod profiles;
mod ray;
mod scene;
mod section;
pub mod shapes;
pub mod sky;
mod stage;
pub mod sweep;
pub mod terrain;
#[cfg(test)]
mod tests;
pub mod timeline;
mod view;
pub mod walls;
pub mod water;

pub use assets::Assets;
pub use bounds::Bounds;
pub use extraction::{
    Backup, Extraction, Extractor, Plot, SideFiles, Solid, SolidMesh, SolidPart, Surroundings, WrittenBeside,
};
pub use models::{ModelInstance, ModelPrefab};
pub use picking::Hit;
pub use placement::{Kept, keeping_pose, relative_to, reparent, world_transform};
pub use pose::{PoseLayer, PosedMaterials};
pub use ray::Ray;
pub use scene::{Posed, Scene};
pub use section::{Cut, Section};
pub use stage::Stage;
pub use view::{Projection, View};
