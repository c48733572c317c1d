//! Planets: land, sea and relief from noise or from maps.
//!
//! A [`PlanetStore`] turns the [`Planet`] component into a [`Body`], whose ground `longshot_globe` works out.

mod body;
mod component;
mod solid;
mod store;
#[cfg(test)]
mod tests;

use longshot_ecs::Registry;

use crate::Extraction;
pub use body::Body;
pub use component::Planet;
pub use store::{PlanetStore, Readers};

/// Makes scenes know planets. Without `readers`, their maps are left out.
pub fn register(registry: &mut Registry, readers: Option<Readers>) -> longshot_ecs::Result<()> {
    Extraction::new(PlanetStore::new(readers)).solid().fitted(Body::fitted).add_to(registry)
}
