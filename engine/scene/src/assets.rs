//! The models and skies that a scene's components refer to by path.

use std::sync::Arc;

use longshot_ecs::AssetRef;
use rustc_hash::FxHashMap;

use crate::asset::{Handle, Model};
use crate::components::SkyResolution;
use crate::sky::Sky;

/// Loaded files. A path that is not here is missing: what refers to it stays, and draws nothing.
#[derive(Clone, Default)]
pub struct Assets {
    pub(crate) models: FxHashMap<AssetRef, Arc<Model>>,
    pub(crate) skies: FxHashMap<(AssetRef, SkyResolution), Handle<Sky>>,
}

impl Assets {
    pub fn model(&self, path: &AssetRef) -> Option<&Arc<Model>> {
        self.models.get(path)
    }

    /// In no particular order.
    pub fn models(&self) -> impl Iterator<Item = (&AssetRef, &Arc<Model>)> {
        self.models.iter()
    }
}
