//! The door for file formats, and for scenes that need no file.

use longshot_formats::{Exporter, Formats, Importer, NamedScene};

use super::App;

impl App {
    /// Makes a kind of model open, import, reload and relink wherever the built-in ones do.
    pub fn add_importer(&mut self, importer: Importer) -> &mut Self {
        self.add_formats(|formats| formats.add_importer(importer))
    }

    /// Adds a kind of model to `convert`, the File menu and the control channel's `export`.
    pub fn add_exporter(&mut self, exporter: Exporter) -> &mut Self {
        self.add_formats(|formats| formats.add_exporter(exporter))
    }

    /// Makes a scene's name a FILE of every command, and adds it to the Help menu. The editor starts with the
    /// first such scene when it has no other.
    pub fn add_scene(&mut self, scene: NamedScene) -> &mut Self {
        self.add_formats(|formats| formats.add_scene(scene))
    }

    fn add_formats(&mut self, add: impl FnOnce(&mut Formats)) -> &mut Self {
        let mut formats = Formats::default();
        add(&mut formats);
        self.add_to_registry(|registry| formats.add_to(registry))
    }
}
