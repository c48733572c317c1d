//! Terrain: a grid of heights from noise or a picture, with what brushes have sculpted and painted on it.
//!
//! The [`Terrain`] component is small and names its data by file. A [`TerrainStore`] turns it into a [`Heightfield`],
//! which holds the samples in shared tiles. A brush stroke makes a new sculpt file, named by its content,
//! and sets the component to it. So undo and copying need to know nothing of terrain.

mod brush;
mod cast;
mod component;
mod cover;
mod footing;
mod grid;
mod heightfield;
mod mesh;
mod plot;
mod pyramid;
mod road;
mod scatter;
mod sculpt;
mod side_files;
mod source;
mod store;
#[cfg(test)]
mod tests;

use std::path::Path;

use longshot_ecs::Registry;

use crate::Extraction;
pub use brush::{Brush, Effect};
pub use component::{Layer, Noise, Terrain};
pub use cover::{Cover, Echo};
pub use footing::Footing;
pub use grid::{Grid, TILE};
pub use heightfield::Heightfield;
pub use pyramid::{PATCH, Patch, Pyramid, Relief};
pub use road::Road;
pub use scatter::{Scatter, ScatterMix, Share};
use sculpt::Sculpt;
pub use source::Readers;
pub use store::TerrainStore;

/// Makes scenes know terrain. Without `readers`, heightmaps are flat and layers plain.
pub fn register(registry: &mut Registry, readers: Option<Readers>) -> longshot_ecs::Result<()> {
    registry.register::<Footing>()?.register::<ScatterMix>()?;
    Extraction::mesh_along_path(Road::mesh).add_to(registry)?;
    Extraction::new(TerrainStore::new(readers)).solid().plot().with_side_files().add_to(registry)
}

/// A heightmap, texture or sculpt file that cannot be read or written.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct TerrainError(pub String);

impl TerrainError {
    fn new(file: &Path, cause: impl std::fmt::Display) -> Self {
        Self(format!("{}: {cause}", file.display()))
    }
}
