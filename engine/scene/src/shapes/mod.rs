//! Meshes that are made from a few numbers, beyond what a Block can be.

mod lathe;
mod tree;

use longshot_ecs::Registry;

use crate::Extraction;
pub use lathe::Lathe;
pub use tree::{Crown, Tree};

/// Adds the components, and has them drawn.
pub fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    Extraction::mesh(Lathe::mesh).add_to(registry)?;
    Extraction::mesh(Tree::mesh).add_to(registry)
}
