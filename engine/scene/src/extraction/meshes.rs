//! Meshes that a function makes from a component.

use std::sync::Arc;

use longshot_ecs::Component;
use xxhash_rust::xxh3::xxh3_128;

use super::{Extraction, Extractor};
use crate::asset::{GeometryError, Handle, Mesh};
use crate::components::Path;
use crate::stage::WeakCache;

type Make<T> = dyn Fn(&T, &Path) -> Result<Mesh, GeometryError> + Send + Sync;

/// Entities with equal values share one mesh, and so are drawn together.
#[derive(Clone)]
pub struct MeshMaker<T> {
    make: Arc<Make<T>>,
    reads_path: bool,
    made: WeakCache<u128, Mesh>,
}

impl<T: Component> Extraction<MeshMaker<T>> {
    /// An entity with a `T` is the mesh that `make` returns: drawn, picked, styled and exported as any other.
    pub fn mesh(make: impl Fn(&T) -> Result<Mesh, GeometryError> + Send + Sync + 'static) -> Self {
        Self::of_maker(Arc::new(move |component, _| make(component)), false)
    }

    /// As [`mesh`](Self::mesh), made from the entity's [`Path`] too. Without one, the path has no points.
    pub(crate) fn mesh_along_path(make: fn(&T, &Path) -> Result<Mesh, GeometryError>) -> Self {
        Self::of_maker(Arc::new(make), true)
    }

    fn of_maker(make: Arc<Make<T>>, reads_path: bool) -> Self {
        let maker = MeshMaker { make, reads_path, made: WeakCache::default() };
        Self { mesh: Some(Option::as_ref), is_sent: false, ..Self::new(maker) }
    }
}

impl<T: Component> Extractor for MeshMaker<T> {
    type Component = T;
    type Output = Option<Handle<Mesh>>;

    fn extract(&mut self, component: &T, before: Option<&Self::Output>) -> Self::Output {
        self.extract_along(component, &Path::default(), before)
    }

    fn reads_path(&self) -> bool {
        self.reads_path
    }

    fn extract_along(&mut self, component: &T, path: &Path, _: Option<&Self::Output>) -> Self::Output {
        let key = xxh3_128(format!("{}{path:?}", component.to_value()).as_bytes());
        let made = self.made.get_or_make(key, || {
            let made = (self.make)(component, path);
            made.inspect_err(|error| tracing::warn!("A {} has no mesh: {error}", T::NAME)).unwrap_or_default()
        });
        Some(made).filter(|mesh| !mesh.primitives.is_empty())
    }

    fn forget(&mut self, _: &longshot_ecs::AssetRef) {
        self.made = WeakCache::default();
    }
}
