//! Export and Collect, from a copy of the scene so that editing goes on meanwhile.

use std::path::{Path, PathBuf};

use longshot_formats::{Error, Progress};
use longshot_scene::{Scene, file};
use serde::Deserialize;
use serde_json::json;

use super::file_name;
use super::jobs::{Kind, Outcome};
use crate::Session;

type Writer = fn(&Scene, &Path, &Progress) -> Result<Vec<String>, Error>;

pub(super) fn register(session: &mut Session) {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Destination {
        path: PathBuf,
    }
    session.add_method("export", |session, Destination { path }| {
        Ok(json!({ "warnings": write_copy(session.document.scene().fork(), &path, &Progress::default(), longshot_formats::export)? }))
    });
    session.add_method("collect", |session, Destination { path }| {
        let path = session.collected_scene(&path);
        let warnings = longshot_formats::collect(session.document.scene(), &path, &Progress::default())?;
        Ok(json!({ "scene": path, "warnings": warnings }))
    });
}

impl Session {
    /// Writes the scene as `.glb` or `.gltf` in the background, and says when it is done.
    pub fn export(&mut self, path: &Path) {
        self.write_in_background(
            format!("Exporting {}", file_name(path)),
            path.to_owned(),
            longshot_formats::export,
        );
    }

    /// Copies the scene and all that it uses into `folder` in the background. The open scene stays where it is.
    pub fn collect(&mut self, folder: &Path) {
        let label = format!("Collecting into {}", file_name(folder));
        self.write_in_background(label, self.collected_scene(folder), longshot_formats::collect);
    }

    fn collected_scene(&self, folder: &Path) -> PathBuf {
        let title = self.document.title();
        let stem = Path::new(&title).file_stem().unwrap_or_default().to_string_lossy();
        folder.join(if file::is_scene(Path::new(&title)) {
            title.clone()
        } else {
            format!("{stem}{}", file::EXTENSION)
        })
    }

    fn write_in_background(&mut self, label: String, path: PathBuf, write: Writer) {
        let (copy, progress) = (self.document.scene().fork(), Progress::default());
        self.start_job(label, Kind::Write, vec![progress.clone()], move || Outcome::Written {
            warnings: write_copy(copy, &path, &progress, write),
            path,
        });
    }
}

fn write_copy(
    mut copy: Scene,
    path: &Path,
    progress: &Progress,
    write: Writer,
) -> Result<Vec<String>, Error> {
    copy.update();
    write(&copy, path, progress)
}
