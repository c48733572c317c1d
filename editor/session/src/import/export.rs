//! Export and Collect, from a copy of the scene so that editing goes on meanwhile.

use std::path::{Path, PathBuf};

use longshot_formats::{Error, Progress};
use longshot_scene::{Scene, file};
use serde::Deserialize;
use serde_json::json;

use super::file_name;
use crate::{Job, Notice, Purpose, Session};

type Writer = fn(&Scene, &Path, &Progress) -> Result<Vec<String>, Error>;

pub(super) fn register(session: &mut Session) {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Destination {
        path: PathBuf,
    }
    session.add_method("export", |session, Destination { path }| {
        session.check_output(&path)?;
        Ok(json!({ "warnings": write_copy(session.document.authored_copy()?, &path, &Progress::default(), longshot_formats::export)? }))
    });
    session.add_method("collect", |session, Destination { path }| {
        let path = session.collected_scene(&path);
        let warnings = write_copy(
            session.document.authored_copy()?,
            &path,
            &Progress::default(),
            longshot_formats::collect,
        )?;
        session.document.note_copy(&path);
        Ok(json!({ "scene": path, "warnings": warnings }))
    });
}

impl Session {
    /// Writes the scene with the exporter for `path` in the background, and says when it is done.
    pub fn export(&mut self, path: &Path) {
        if let Err(refusal) = self.check_output(path) {
            return self.report(Err(refusal.into()));
        }
        self.write_in_background(
            format!("Exporting {}", file_name(path)),
            path.to_owned(),
            longshot_formats::export,
        );
    }

    /// Refuses a file that cannot be written, or that the document reads, before any work goes into it.
    fn check_output(&self, path: &Path) -> Result<(), String> {
        self.document.inputs().guard(path).check().map_err(|cause| format!("{}: {cause}", path.display()))
    }

    /// Copies the scene and all that it uses into `folder` in the background. The open scene stays where it is.
    pub fn collect(&mut self, folder: &Path) {
        let label = format!("Collecting into {}", file_name(folder));
        self.write_in_background(label, self.collected_scene(folder), longshot_formats::collect);
    }

    /// The scene's own name in `folder`, numbered if anything but its own last Collect has that.
    fn collected_scene(&self, folder: &Path) -> PathBuf {
        let title = self.document.title();
        let (stem, ending) = if file::is_scene(Path::new(&title)) {
            title.split_at(title.len() - file::EXTENSION.len())
        } else {
            (title.rsplit_once('.').map_or(&*title, |(stem, _)| stem), file::EXTENSION)
        };
        let mut path = folder.join(format!("{stem}{ending}"));
        for number in 2.. {
            if path.symlink_metadata().is_err() || self.document.has_written_copy(&path) {
                break;
            }
            path = folder.join(format!("{stem} {number}{ending}"));
        }
        path
    }

    fn write_in_background(&mut self, label: String, path: PathBuf, write: Writer) {
        let (copy, to) = match self.document.authored_copy() {
            Ok(copy) => (copy, path.clone()),
            Err(error) => return self.report(Err(error.into())),
        };
        let document = self.document.id();
        let work = move |progress: &Progress| write_copy(copy, &to, progress, write);
        self.start_job(Job::new(label, Purpose::Write), work, move |session, warnings| {
            let warnings = warnings?;
            if session.document.id() == document {
                session.document.note_copy(&path);
            }
            warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            session.notices.post(match warnings.len() {
                0 => Notice::new(format!("Wrote {}", path.display())),
                _ => Notice::warning(format!("Wrote {} with warnings (see Output)", path.display())),
            });
            Ok(())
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
