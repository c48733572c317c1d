//! Terrain: a grid of heights from noise or a picture, with what brushes have sculpted and painted on it.
//!
//! The [`Terrain`] component is small and names its data by file. A [`LandStore`] turns it into a [`Land`],
//! which holds the samples in shared tiles. A brush stroke makes a new sculpt file, named by its content,
//! and sets the component to it. So undo and copying need to know nothing of terrain.

mod backup;
mod brush;
mod cast;
mod component;
mod grid;
mod land;
mod mesh;
mod pyramid;
mod scatter;
mod sculpt;
mod source;
mod store;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use backup::SculptBackup;
pub use brush::{Brush, Effect};
pub use component::{Layer, Noise, Terrain};
pub use grid::{Grid, TILE};
pub use land::Land;
pub use pyramid::{PATCH, Patch, Pyramid, Relief};
pub use scatter::Scatter;
use sculpt::Sculpt;
pub use source::Readers;
pub use store::{LandStore, Sidecars};

/// A heightmap, texture or sculpt file that cannot be read or written.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct TerrainError(pub String);

impl TerrainError {
    fn new(file: &Path, cause: impl std::fmt::Display) -> Self {
        Self(format!("{}: {cause}", file.display()))
    }
}
