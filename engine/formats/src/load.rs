//! Chooses the reader for a model file.

use std::path::{Path, PathBuf};

use longshot_scene::asset::Model;

use crate::error::{Cause, Error, Parsed};
use crate::source::{Source, extension, read_file};
use crate::{Progress, fbx, gltf, obj, ply, stl};

/// The extensions that [`load_model`] reads, in any letter case.
pub const MODEL_EXTENSIONS: &[&str] = &["glb", "gltf", "fbx", "obj", "stl", "ply"];

/// How a model is loaded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Reports how far the load has come, and can cancel it.
    pub progress: Progress,
    /// Leaves out levels of detail, which take time and serve only drawing.
    pub full_detail_only: bool,
    /// A folder in which levels of detail and converted skies are kept between runs.
    pub cache: Option<PathBuf>,
}

impl LoadOptions {
    /// For a model that will be drawn; `cache` is the user's cache folder.
    pub fn cached_in(cache: &Path) -> Self {
        Self { cache: Some(cache.to_owned()), ..Self::default() }
    }

    /// For a model that will only be measured, queried or converted.
    pub fn full_detail_only() -> Self {
        Self { full_detail_only: true, ..Self::default() }
    }
}

/// Whether `path` has one of the [`MODEL_EXTENSIONS`].
pub fn is_model(path: &Path) -> bool {
    MODEL_EXTENSIONS.contains(&extension(path).as_str())
}

/// Reads a model, with its textures, on all cores. What could not be kept is in [`Model::warnings`].
pub fn load_model(path: &Path, options: &LoadOptions) -> Result<Model, Error> {
    let _span = tracing::info_span!("load model").entered();
    read(path, options).map_err(|cause| cause.in_file(path))
}

fn read(path: &Path, options: &LoadOptions) -> Parsed<Model> {
    path.metadata()?;
    let reader = match extension(path).as_str() {
        "glb" | "gltf" => gltf::read,
        "fbx" => fbx::read,
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        _ => {
            let known = MODEL_EXTENSIONS.join(", .");
            return Err(Cause::Unsupported(format!("not a kind of model that Longshot reads (.{known})")));
        }
    };
    let bytes = read_file(path)?;
    options.progress.reach(0.05)?;
    let source = Source::new(path, bytes.len(), options);
    let model = reader(&bytes, &source)?;
    options.progress.reach(1.0)?;
    Ok(source.finish(model))
}
