//! The doors through which a component becomes geometry, or data for the renderer.

use longshot_ecs::Component;
use longshot_scene::asset::{GeometryError, Mesh};
use longshot_scene::{Extraction, Extractor};

use super::App;

impl App {
    /// Makes an entity with a `T` the mesh that `make` returns, made again whenever a field changes.
    pub fn add_mesh<T: Component>(
        &mut self,
        make: impl Fn(&T) -> Result<Mesh, GeometryError> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_extraction(Extraction::mesh(make))
    }

    /// Adds an extractor with its component, and any parts that its data plays.
    pub fn add_extraction<E: Extractor>(&mut self, extraction: Extraction<E>) -> &mut Self {
        self.add_to_registry(|registry| extraction.add_to(registry))
    }
}
