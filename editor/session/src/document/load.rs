//! From a file to a scene with its models loaded.

use std::path::Path;
use std::sync::Arc;

use longshot_ecs::{AssetRef, Registry};
use longshot_formats::{LoadOptions, load_model};
use longshot_scene::{Scene, components, demo, file};

use super::DocumentError;

pub(super) struct Opened {
    pub(super) scene: Scene,
    pub(super) warnings: Vec<String>,
}

pub(super) fn open(path: &Path, registry: Registry, options: &LoadOptions) -> Result<Opened, DocumentError> {
    let mut scene = Scene::with_registry(registry);
    let mut warnings = Vec::new();
    if path == Path::new("demo") {
        demo::add_to(&mut scene)?;
    } else if file::is_scene(path) {
        file::read(scene.world_mut(), path)?;
        warnings = load_assets(&mut scene, options);
    } else {
        let model = load_model(path, options)?;
        warnings.clone_from(&model.warnings);
        scene.place_model(AssetRef::new(file::absolute(path)), Arc::new(model))?;
    }
    Ok(Opened { scene, warnings })
}

pub(super) fn load_assets(scene: &mut Scene, options: &LoadOptions) -> Vec<String> {
    let paths: std::collections::BTreeSet<AssetRef> = scene
        .world()
        .query_with_templates::<&components::Model>()
        .iter()
        .map(|root| root.path.clone())
        .collect();
    let load = |path: AssetRef| -> Result<_, DocumentError> {
        let model = load_model(path.path(), options)?;
        Ok(scene.add_model(path, Arc::new(model))?)
    };
    paths
        .into_iter()
        .map(load)
        .filter_map(Result::err)
        .map(|error| format!("missing model {error}"))
        .collect()
}
