//! Writes the files that an exporter makes of a model.

use std::collections::BTreeSet;
use std::path::Path;

use longshot_files::Inputs;
use longshot_scene::asset::Model;
use parking_lot::Mutex;

use crate::error::{Cause, Error, contain_plugin};
use crate::{Exporter, Formats, Progress};

/// One model being written. Shared by the threads that write it.
pub struct Destination<'a> {
    /// Of the main file, which the exporter does not write itself.
    pub path: &'a Path,
    pub progress: &'a Progress,
    beside: Mutex<Vec<(String, Vec<u8>)>>,
    warnings: Mutex<BTreeSet<String>>,
}

impl Destination<'_> {
    /// Adds a file to write beside the main one.
    pub fn put_beside(&self, name: String, bytes: Vec<u8>) {
        self.beside.lock().push((name, bytes));
    }

    /// Notes something that the format cannot hold. Repeats are dropped.
    pub fn warn(&self, warning: impl Into<String>) {
        self.warnings.lock().insert(warning.into());
    }
}

impl Formats {
    pub(crate) fn require_exporter(&self, path: &Path) -> Result<&Exporter, Error> {
        self.exporter(path).ok_or_else(|| {
            let known = self.export_extensions().join(", .");
            Cause::Unsupported(format!("not a kind of model that Longshot writes (.{known})")).in_file(path)
        })
    }
}

impl Exporter {
    /// Returns the exporter's warnings. If any of the files would replace one of `inputs`, none is written.
    pub(crate) fn save(
        &self,
        path: &Path,
        inputs: &Inputs,
        model: &Model,
        progress: &Progress,
    ) -> Result<BTreeSet<String>, Error> {
        let _span = tracing::info_span!("save model").entered();
        let to = Destination { path, progress, beside: Mutex::default(), warnings: Mutex::default() };
        let main = contain_plugin(format_args!("the {} exporter", self.name), || (self.write)(model, &to))
            .and_then(|main| progress.reach(0.95).map(|()| main))
            .map_err(|cause| cause.in_file(path))?;
        let beside =
            to.beside.into_inner().into_iter().map(|(name, bytes)| (path.with_file_name(name), bytes));
        let files: Vec<_> = beside.chain([(path.to_owned(), main)]).collect();
        for (path, _) in &files {
            inputs.guard(path).check().map_err(|cause| Cause::Io(cause).in_file(path))?;
        }
        for (path, bytes) in &files {
            longshot_files::write(inputs.guard(path), bytes)
                .map_err(|cause| Cause::Io(cause).in_file(path))?;
        }
        Ok(to.warnings.into_inner())
    }
}
