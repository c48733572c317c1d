//! Models into the open scene and scenes out again, on worker threads, and keeping models as they are on disk.

mod carrying;
mod clips;
mod export;
mod free_space;
mod placement;
mod reading;
pub mod reload;
mod surveys;
#[cfg(test)]
mod tests;
mod variants;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;
use longshot_ecs::{AssetRef, Entity, Uuid};
use longshot_formats::{Formats, LoadOptions, Progress, model_warnings};
use longshot_scene::asset::{Model, Reading};
use longshot_scene::{ModelPrefab, Scene, file};
use rayon::prelude::*;
use serde::Deserialize;

pub use self::carrying::Asset;
use crate::document::Document;
use crate::{CommandError, Job, Purpose, Session};

/// What the session's methods for models leave for later commands and steps.
#[derive(Default)]
pub(crate) struct Imports {
    /// The instances that the last import scaled.
    rescaled: Vec<Uuid>,
    /// Files that were chosen since the last step, and are worth reading even if they failed before.
    relinked: Vec<AssetRef>,
    /// How files that are opened or imported are read, unless something else is asked for.
    pub(crate) reading: Reading,
    carried: Option<carrying::Carried>,
}

/// Adds the commands and control methods that import, place and export.
pub fn register(session: &mut Session) {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Import {
        path: PathBuf,
        up: Option<String>,
        unit: Option<String>,
    }
    session.add_method("import", |session, Import { path, up, unit }| {
        let reading = reading::changed(&session.imports.reading, up, unit)?;
        Ok(serde_json::json!({ "id": session.import_now_as(&path, &reading)? }))
    });
    reading::register(session);
    placement::register(session);
    carrying::register(session);
    variants::register(session);
    export::register(session);
}

/// A model that a worker is to get ready.
struct Wanted {
    path: AssetRef,
    /// Of its prefab, whether or not that exists yet.
    root: Uuid,
    /// Its data, if the scene has it already.
    model: Option<Arc<Model>>,
    needs_entities: bool,
    formats: Formats,
    options: LoadOptions,
}

/// A model with all the work done that needs no world.
struct Prepared {
    path: AssetRef,
    root: Uuid,
    model: Arc<Model>,
    entities: Option<ModelPrefab>,
}

impl Wanted {
    /// Shares what `scene` has of the file, unless it is to be read `afresh`. A file that the scene has a prefab of
    /// is read as that says.
    fn new(path: AssetRef, scene: &Scene, afresh: bool, mut options: LoadOptions) -> Self {
        let root = reload::prefab_of(scene, &path).map(|root| scene.world().id(root));
        if let Some(own) = scene.model_readings().remove(&path) {
            let Reading { up, unit, .. } = options.reading;
            if up.is_some_and(|_| up != own.up) || unit.is_some_and(|_| unit != own.unit) {
                let name = file_name(path.path());
                tracing::warn!(
                    "{name} is in the scene already, and keeps its axis and unit; see the Inspector"
                );
            }
            options.reading = own;
        }
        let is_current = |model: &&Arc<Model>| !afresh && model.reading == options.reading;
        let model = scene.assets().model(&path).filter(is_current).cloned();
        let needs_entities = root.is_none() || model.is_none();
        let formats = Formats::of(scene.world().registry());
        Self { path, root: root.unwrap_or_else(Uuid::new_v4), model, needs_entities, formats, options }
    }

    fn prepare(self) -> Result<Prepared, longshot_formats::Error> {
        let Self { path, root, model, needs_entities, formats, options } = self;
        let model = match model {
            Some(model) => model,
            None => {
                let model = formats.load_model(path.path(), &options)?;
                model_warnings(path.path(), &model).for_each(|warning| tracing::warn!("{warning}"));
                Arc::new(model)
            }
        };
        let entities = needs_entities.then(|| ModelPrefab::new(root, &path, &model));
        Ok(Prepared { path, root, model, entities })
    }
}

impl Prepared {
    /// Gives `document` the model, as part of its open step, and returns the prefab.
    fn add_to(self, document: &mut Document) -> longshot_ecs::Result<Entity> {
        let Self { path, root, model, entities } = self;
        // Another import may have brought the same file meanwhile, or an undo taken it away.
        let existing = reload::prefab_of(document.scene(), &path);
        if let Some(prefab) = existing.filter(|_| document.scene().assets().model(&path).is_some()) {
            return Ok(prefab);
        }
        let id = existing.map_or(root, |prefab| document.world().id(prefab));
        let entities = entities.filter(|_| id == root).unwrap_or_else(|| ModelPrefab::new(id, &path, &model));
        document.insert_model(path, model);
        document.amend(|edit| entities.spawn(edit))
    }
}

impl Session {
    /// Imports models in the background, as one undo step. They stand side by side at `at`, or else on the
    /// ground in front of the camera. A file that fails is reported, and the others still come.
    pub fn import(&mut self, paths: Vec<PathBuf>, at: Option<DVec3>) {
        self.import_as(paths, at, &self.imports.reading.clone());
    }

    /// As [`import`](Self::import), with an up axis and a unit for the files that do not say.
    pub fn import_as(&mut self, paths: Vec<PathBuf>, at: Option<DVec3>, reading: &Reading) {
        if paths.is_empty() {
            return;
        }
        let mut job = Job::new(format!("Importing {}", name_of_all(&paths)), Purpose::Edit);
        let wanted: Vec<_> = paths.iter().map(|path| self.wanted(path, reading, job.part())).collect();
        let prepare = |_: &Progress| wanted.into_par_iter().map(Wanted::prepare).collect::<Vec<_>>();
        self.start_job(job, prepare, move |session, models| {
            let mut failures = Vec::new();
            let models: Vec<_> = models
                .into_iter()
                .filter_map(|model| model.map_err(|error| failures.push(error)).ok())
                .collect();
            if !models.is_empty() {
                session.add_imported(models, at)?;
            }
            failures.into_iter().for_each(|error| session.report(Err(error.into())));
            Ok(())
        });
    }

    /// Imports one model as [`import`](Self::import) does, waits for it, and returns its new instance.
    pub fn import_now(&mut self, path: &Path) -> Result<Uuid, CommandError> {
        self.import_now_as(path, &self.imports.reading.clone())
    }

    fn import_now_as(&mut self, path: &Path, reading: &Reading) -> Result<Uuid, CommandError> {
        let model = self.wanted(path, reading, Progress::default()).prepare()?;
        self.release_mouse();
        Ok(self.add_imported(vec![model], None)?[0])
    }

    fn wanted(&self, path: &Path, reading: &Reading, progress: Progress) -> Wanted {
        Wanted::new(
            AssetRef::new(file::absolute(path)),
            self.active().scene(),
            false,
            self.model_options(progress).read_as(reading),
        )
    }

    fn model_options(&self, progress: Progress) -> LoadOptions {
        let mut options = LoadOptions::cached_in(&self.folders.cache);
        options.progress = progress;
        options
    }

    /// Gives the new instances, and the characters that were given clips.
    fn add_imported(&mut self, files: Vec<Prepared>, at: Option<DVec3>) -> Result<Vec<Uuid>, CommandError> {
        let (of_clips, models): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| clips::has_only_clips(&file.model));
        let (mut ids, mut loans, mut unwanted) = (self.add_models(models, at)?, Vec::new(), Vec::new());
        for file in of_clips {
            match clips::borrower(self, &file)? {
                Some(root) => loans.push((root, file)),
                None => unwanted.push(file),
            }
        }
        ids.extend(self.add_models(unwanted, at)?);
        ids.extend(loans.iter().map(|(root, _)| self.active().world().id(*root)));
        if !loans.is_empty() {
            self.lend_clips(loans)?;
        }
        Ok(ids)
    }

    fn add_models(&mut self, models: Vec<Prepared>, at: Option<DVec3>) -> Result<Vec<Uuid>, CommandError> {
        if models.is_empty() {
            return Ok(Vec::new());
        }
        let name = name_of_all(&models.iter().map(|model| model.path.path().to_owned()).collect::<Vec<_>>());
        let warnings: usize = models.iter().map(|model| model.model.warnings.len()).sum();
        let done = match warnings {
            0 => format!("Imported {name}"),
            _ => format!("Imported {name} with warnings (see Output)"),
        };
        self.place_in_one_step(&format!("Import {name}"), &done, at, |document| {
            models.into_iter().map(|model| model.add_to(document)).collect()
        })
    }
}

fn name_of_all(paths: &[PathBuf]) -> String {
    match paths {
        [path] => file_name(path),
        _ => format!("{} models", paths.len()),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
