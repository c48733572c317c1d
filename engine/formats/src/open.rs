//! From any `FILE` of the command line to a scene with its assets loaded.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use longshot_ecs::{AssetRef, Registry};
use longshot_scene::asset::{Handle, Model, Reading};
use longshot_scene::components::{self, SkyResolution};
use longshot_scene::sky::Sky;
use longshot_scene::{Scene, file};

use crate::error::{Cause, Error};
use crate::{Formats, LoadOptions, load_hdr_image};

/// A scene, up to date, and what could not be loaded as its author meant it.
#[non_exhaustive]
pub struct Opened {
    pub scene: Scene,
    pub warnings: Vec<String>,
}

/// Opens a scene file, a model at its true size and place, or a [named scene](crate::NamedScene).
/// `registry` lists the components that a scene file may hold, and has the [`Formats`].
pub fn open(path: &Path, registry: Registry, options: &LoadOptions) -> Result<Opened, Error> {
    let _span = tracing::info_span!("open").entered();
    let refused = |cause| Cause::invalid(cause).in_file(path);
    let formats = Formats::of(&registry);
    let mut scene = Scene::with_registry(registry);
    let mut warnings = Vec::new();
    if let Some(named) = formats.scene(path) {
        (named.build)(&mut scene.world_mut().edit()).map_err(refused)?;
    } else if file::is_scene(path) {
        file::read(scene.world_mut(), path).map_err(|error| {
            let cause =
                error.line.map_or(error.cause.clone(), |line| format!("line {line}: {}", error.cause));
            Cause::Invalid(cause).in_file(path)
        })?;
        let unknown = Vec::from_iter(scene.world().unknown_component_names()).join(", ");
        if !unknown.is_empty() {
            warnings
                .push(format!("this program has no plugin for {unknown}, which is kept but does nothing"));
        }
    } else {
        let model = formats.load_model(path, options)?;
        warnings.extend(model_warnings(path, &model));
        scene = scene.with_automatic_exposure();
        scene.place_model(AssetRef::new(file::absolute(path)), Arc::new(model)).map_err(refused)?;
    }
    warnings.extend(load_assets(&mut scene, options));
    options.progress.reach(1.0).map_err(|cause| cause.in_file(path))?;
    Ok(Opened { scene, warnings })
}

/// Loads the models, sky and other files that `scene` refers to and lacks, outside undo, and returns
/// the warnings. What cannot be loaded is one of those, and its entities stay.
pub fn load_assets(scene: &mut Scene, options: &LoadOptions) -> Vec<String> {
    let mut warnings = Vec::new();
    let formats = Formats::of(scene.world().registry());
    let load = |(reading, path): (Reading, AssetRef)| {
        let options = LoadOptions { progress: options.progress.part(), reading, ..options.clone() };
        Ok((formats.load_model(path.path(), &options), path))
    };
    let (wanted, mut readings) = (missing_models(scene).into_iter(), scene.model_readings());
    let wanted = wanted.map(|path| (readings.remove(&path).unwrap_or_default(), path)).collect();
    let loaded = options.progress.map(0.1..0.9, wanted, load);
    for (model, path) in loaded.unwrap_or_default() {
        let added = model.and_then(|model| {
            warnings.extend(model_warnings(path.path(), &model));
            scene
                .add_model(path.clone(), Arc::new(model))
                .map_err(|cause| Cause::invalid(cause).in_file(path.path()))
        });
        warnings.extend(added.err().map(|error| format!("missing model {error}")));
    }
    let of_clips = scene.missing_clip_files().into_iter().map(|path| (Reading::default(), path)).collect();
    for (model, path) in options.progress.map(0.9..0.95, of_clips, load).unwrap_or_default() {
        match model {
            Ok(model) => scene.insert_model(path, Arc::new(model)),
            Err(error) => warnings.push(format!("missing clips {error}")),
        }
    }
    scene.update();
    warnings.extend(scene.problems());

    if let Some((path, resolution)) = scene.wanted_sky().cloned() {
        match load_sky(path.path(), resolution, options) {
            Ok(sky) => scene.set_sky(path, resolution, sky),
            Err(error) => warnings.push(format!("missing sky {error}")),
        }
        scene.update();
    }
    warnings
}

/// The model files that `scene` has prefabs for and has not loaded, in order.
pub fn missing_models(scene: &Scene) -> Vec<AssetRef> {
    let mut roots = scene.world().query_with_templates::<&components::Model>();
    let missing = roots
        .iter()
        .map(|root| &root.path)
        .filter(|path| !path.is_empty() && scene.assets().model(path).is_none());
    missing.cloned().collect::<BTreeSet<_>>().into_iter().collect()
}

/// A model's warnings, each with the name of its file.
pub fn model_warnings(path: &Path, model: &Model) -> impl Iterator<Item = String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    model.warnings.iter().map(move |warning| format!("{name}: {warning}"))
}

/// Reads an equirectangular picture and prepares it for lighting, through the cache if there is one.
pub fn load_sky(path: &Path, resolution: SkyResolution, options: &LoadOptions) -> Result<Handle<Sky>, Error> {
    let sky = match options.cache.as_ref().filter(|_| path.is_file()) {
        Some(cache) => Sky::from_file(path, resolution, &cache.join("skies"), load_hdr_image),
        None => load_hdr_image(path).map(|image| Sky::from_image(&image, resolution)),
    };
    sky.map(Handle::new)
}
