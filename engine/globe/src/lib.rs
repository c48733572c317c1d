//! A planet's ground as a function of place, and the tiles of triangles that suit a view of it.
//!
//! A [`Shape`] gives the natural ground, as `shaders/planet/shape.glsl` does for each pixel. A [`Globe`] adds the
//! [`Site`]s where other ground takes its place. Positions are metres from the centre, in axes that
//! [`TO_CHART`] turns to a map's.

mod cast;
mod detail;
mod map;
mod mesh;
mod noise;
mod relief;
mod shape;
mod site;
#[cfg(test)]
mod tests;
mod tile;

pub use detail::{Chosen, Eye};
pub use map::{HeightMap, TO_CHART, map_coordinates};
pub use mesh::{TileMesh, Vertex};
pub use noise::Anchor;
pub use shape::{Ground, Numbers, Recipe, Shape};
pub use site::{Plot, Site};
pub use tile::{CELLS, Tile};

/// The natural ground, bent to meet its sites.
#[derive(Clone)]
pub struct Globe {
    pub shape: Shape,
    pub sites: Vec<Site>,
}
