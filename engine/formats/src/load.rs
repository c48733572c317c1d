//! Reads a model file with its importer.

use std::path::{Path, PathBuf};

use longshot_scene::asset::{Model, Reading};

use crate::error::{Cause, Error, Parsed, contain_plugin};
use crate::source::{Source, length_of, read_file};
use crate::{Formats, Progress, check, transform, udim};

/// How a model is loaded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Reports how far the load has come, and can cancel it.
    pub progress: Progress,
    /// Keeps only the names and sizes of textures, so that none is decoded, and none can be. Point clouds are
    /// only measured.
    pub without_texels: bool,
    /// A folder in which converted skies and the hierarchies of point clouds are kept between runs.
    pub cache: Option<PathBuf>,
    /// For a model that is opened by itself. Those of a scene are read as the scene says.
    pub reading: Reading,
}

impl LoadOptions {
    /// For a model that will be drawn; `cache` is the user's cache folder.
    pub fn cached_in(cache: &Path) -> Self {
        Self { cache: Some(cache.to_owned()), ..Self::default() }
    }

    /// For a model that will only be measured or queried.
    pub fn without_texels() -> Self {
        Self { without_texels: true, ..Self::default() }
    }

    /// Sets [`reading`](Self::reading).
    #[must_use]
    pub fn read_as(self, reading: &Reading) -> Self {
        Self { reading: reading.clone(), ..self }
    }
}

/// Reads a model of a built-in format: see [`Formats::load_model`].
pub fn load_model(path: &Path, options: &LoadOptions) -> Result<Model, Error> {
    Formats::built_in().load_model(path, options)
}

impl Formats {
    /// Reads a model, with its textures, on all cores. What could not be kept is in [`Model::warnings`].
    pub fn load_model(&self, path: &Path, options: &LoadOptions) -> Result<Model, Error> {
        let _span = tracing::info_span!("load model").entered();
        self.read(path, options).map_err(|cause| cause.in_file(path))
    }

    fn read(&self, path: &Path, options: &LoadOptions) -> Parsed<Model> {
        path.metadata()?;
        let importer = self.importer(path).ok_or_else(|| {
            let known = self.import_extensions().join(", .");
            Cause::Unsupported(format!("not a kind of model that Longshot reads (.{known})"))
        })?;
        let source = Source::new(path, length_of(path)? as usize, self, options);
        let read = || {
            if let Some(model) = importer.stream.as_ref().map_or(Ok(None), |stream| stream(path, &source))? {
                return Ok(model);
            }
            let bytes = read_file(path)?;
            options.progress.reach(0.05)?;
            (importer.read)(&bytes, &source)
        };
        let mut model = contain_plugin(format_args!("the {} importer", importer.name), read)?;
        check::indices(&model)?;
        udim::split(&mut model, &source)?;
        apply_reading(&mut model, &source);
        options.progress.reach(1.0)?;
        let mut model = source.finish(model);
        model.nodes.pack();
        Ok(model)
    }
}

/// Stands the model up and scales it, as far as its file leaves that open.
fn apply_reading(model: &mut Model, source: &Source) {
    let Reading { up, unit, .. } = source.options.reading;
    if let Some(up) = up.filter(|_| model.stated.up) {
        source.warn(format!("the file says which way is up, so it is not read as {} up", up.symbol()));
    }
    if let Some(unit) = unit.filter(|_| model.stated.unit) {
        source.warn(format!("the file says what its unit is, so it is not read in {}", unit.symbol()));
    }
    let (up, unit) = (up.filter(|_| !model.stated.up), unit.filter(|_| !model.stated.unit));
    let turn = up.map_or(glam::DQuat::IDENTITY, transform::standing_up);
    transform::convert(model, turn, unit.map_or(1.0, |unit| unit.metres()));
    // What was not followed is not kept, or a scene would warn of it each time that it is opened.
    model.reading = Reading { up, unit, ..source.options.reading.clone() };
}
