//! The table of what can be opened and written.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use longshot_ecs::{Edit, Registry};
use longshot_scene::asset::Model;
use longshot_scene::components;

use crate::error::{Cause, Parsed};
use crate::{Destination, Source};

type Read = dyn Fn(&[u8], &Source<'_>) -> Parsed<Model> + Send + Sync;
type Stream = dyn Fn(&Path, &Source<'_>) -> Parsed<Option<Model>> + Send + Sync;
type Write = dyn Fn(&Model, &Destination<'_>) -> Parsed<Vec<u8>> + Send + Sync;
type Build = dyn Fn(&mut Edit<'_>) -> longshot_ecs::Result<()> + Send + Sync;

/// Reads one kind of model file.
#[derive(Clone)]
pub struct Importer {
    pub(crate) name: &'static str,
    extensions: &'static [&'static str],
    libraries: &'static [&'static str],
    pub(crate) read: Arc<Read>,
    pub(crate) stream: Option<Arc<Stream>>,
}

impl Importer {
    /// `extensions` have no dot, and match in any letter case. `read` gets the file's bytes, on any thread.
    /// If it fails or panics, the error names the file.
    pub fn new(
        name: &'static str,
        extensions: &'static [&'static str],
        read: impl Fn(&[u8], &Source<'_>) -> Result<Model, Cause> + Send + Sync + 'static,
    ) -> Self {
        Self { name, extensions, libraries: &[], read: Arc::new(read), stream: None }
    }

    /// For files that may be larger than memory. `stream` is first given the path of one that is on disk, and reads
    /// what it needs; only if it returns `None` are the bytes read. A file in an archive always comes as bytes.
    #[must_use]
    pub fn streaming(
        self,
        stream: impl Fn(&Path, &Source<'_>) -> Result<Option<Model>, Cause> + Send + Sync + 'static,
    ) -> Self {
        Self { stream: Some(Arc::new(stream)), ..self }
    }

    /// The extensions of a model's other files that name textures themselves, which are read with
    /// [`Source::image_file_near`]. Collect keeps each with its textures.
    #[must_use]
    pub fn libraries(self, extensions: &'static [&'static str]) -> Self {
        Self { libraries: extensions, ..self }
    }

    pub(crate) fn is_library(&self, path: &Path) -> bool {
        has_one_of(path, self.libraries)
    }
}

/// Writes one kind of model file.
#[derive(Clone)]
pub struct Exporter {
    pub(crate) name: &'static str,
    extensions: &'static [&'static str],
    pub(crate) lights: Lights,
    pub(crate) write: Arc<Write>,
}

/// The lights that a format has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lights {
    None,
    Punctual,
    AreasToo,
}

impl Exporter {
    /// `write` gets the whole scene as one model, on any thread, and returns the file's bytes.
    /// If it fails or panics, nothing is written and the error names the file.
    pub fn new(
        name: &'static str,
        extensions: &'static [&'static str],
        write: impl Fn(&Model, &Destination<'_>) -> Result<Vec<u8>, Cause> + Send + Sync + 'static,
    ) -> Self {
        Self { name, extensions, lights: Lights::Punctual, write: Arc::new(write) }
    }

    pub(crate) fn with(self, lights: Lights) -> Self {
        Self { lights, ..self }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The first is for a file that is named without any.
    pub fn extensions(&self) -> &'static [&'static str] {
        self.extensions
    }
}

/// A scene that code makes, and that opens by its name wherever a file does.
#[derive(Clone)]
#[non_exhaustive]
pub struct NamedScene {
    pub name: &'static str,
    /// What the editor calls it.
    pub title: &'static str,
    /// Where the editor first stands, and the point that it looks at.
    pub first_view: Option<(DVec3, DVec3)>,
    pub(crate) build: Arc<Build>,
}

impl NamedScene {
    /// `build` fills an empty scene, outside undo.
    pub fn new(
        name: &'static str,
        title: &'static str,
        build: impl Fn(&mut Edit<'_>) -> longshot_ecs::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { name, title, first_view: None, build: Arc::new(build) }
    }

    /// Sets [`first_view`](Self::first_view).
    #[must_use]
    pub fn seen_from(self, eye: DVec3, target: DVec3) -> Self {
        Self { first_view: Some((eye, target)), ..self }
    }
}

/// Importers, exporters and named scenes. Of two for one extension or name, the later is used.
#[derive(Clone, Default)]
pub struct Formats {
    importers: Vec<Importer>,
    exporters: Vec<Exporter>,
    scenes: Vec<NamedScene>,
}

impl Formats {
    /// The formats that every program has.
    pub fn built_in() -> Self {
        let mut formats = Self::default();
        crate::built_in::FORMATS.iter().for_each(|register| register(&mut formats));
        formats
    }

    /// The built-in formats, and then those that were [added to](Self::add_to) `registry`.
    pub fn of(registry: &Registry) -> Self {
        let mut formats = Self::built_in();
        for (_, added) in registry.attached::<Self>() {
            formats.importers.extend_from_slice(&added.importers);
            formats.exporters.extend_from_slice(&added.exporters);
            formats.scenes.extend_from_slice(&added.scenes);
        }
        formats
    }

    /// Gives these formats to every scene that is made from `registry`, and to its copies.
    pub fn add_to(self, registry: &mut Registry) -> longshot_ecs::Result<()> {
        registry.attach::<components::Model>(self).map(drop)
    }

    pub fn add_importer(&mut self, importer: Importer) {
        self.importers.push(importer);
    }

    pub fn add_exporter(&mut self, exporter: Exporter) {
        self.exporters.push(exporter);
    }

    pub fn add_scene(&mut self, scene: NamedScene) {
        self.scenes.push(scene);
    }

    /// The names of the formats that are read.
    pub fn import_names(&self) -> Vec<&'static str> {
        distinct(self.importers.iter().map(|importer| importer.name))
    }

    /// The extensions that are read.
    pub fn import_extensions(&self) -> Vec<&'static str> {
        distinct(self.importers.iter().flat_map(|importer| importer.extensions).copied())
    }

    /// The extensions that are written.
    pub fn export_extensions(&self) -> Vec<&'static str> {
        distinct(self.exporters.iter().flat_map(|exporter| exporter.extensions).copied())
    }

    /// Whether `path` has an extension that is read.
    pub fn imports(&self, path: &Path) -> bool {
        self.importer(path).is_some()
    }

    /// Whether `path` has an extension that is written.
    pub fn exports(&self, path: &Path) -> bool {
        self.exporter(path).is_some()
    }

    pub fn exporters(&self) -> &[Exporter] {
        &self.exporters
    }

    pub fn scenes(&self) -> &[NamedScene] {
        &self.scenes
    }

    /// The named scene that `path` stands for, if any.
    pub fn scene(&self, path: &Path) -> Option<&NamedScene> {
        self.scenes.iter().rfind(|scene| path == Path::new(scene.name))
    }

    pub(crate) fn importer(&self, path: &Path) -> Option<&Importer> {
        self.importers.iter().rfind(|importer| has_one_of(path, importer.extensions))
    }

    pub(crate) fn exporter(&self, path: &Path) -> Option<&Exporter> {
        self.exporters.iter().rfind(|exporter| has_one_of(path, exporter.extensions))
    }
}

/// An extension may have several parts, as `ply.gz` does.
fn has_one_of(path: &Path, extensions: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = |extension: &str| name.strip_suffix(&extension.to_lowercase())?.strip_suffix('.');
    extensions.iter().any(|extension| stem(extension).is_some_and(|stem| !stem.is_empty()))
}

fn distinct(words: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    words.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
