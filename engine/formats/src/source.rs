//! What every importer shares while it reads one model: its other files, warnings, progress and memory budget.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indexmap::IndexMap;
use longshot_scene::asset::{Choice, Handle, Image, Material, Model};
use parking_lot::Mutex;

use crate::archive::{Archive, Entry};
use crate::error::{Cause, Parsed, ensure};
use crate::{Formats, LoadOptions, Progress, limits, locate, picture, text, udim};

const NOT_TEXT: &str = "the name is not UTF-8 text; save the file that states it as UTF-8";

/// One model being read. Shared by the threads that read it.
pub struct Source<'a> {
    path: PathBuf,
    folders: Vec<PathBuf>,
    /// Those that the model is in, the innermost first. If there are any, the disk is never looked at.
    archives: Vec<&'a Archive<'a>>,
    pub(crate) formats: &'a Formats,
    pub(crate) options: &'a LoadOptions,
    /// Reading the bytes takes it to 0.05.
    pub progress: &'a Progress,
    pub(crate) fitter: Arc<picture::Fitter>,
    tally: Arc<Tally>,
}

/// What adds up over a file and all that is packed in it.
#[derive(Default)]
struct Tally {
    warnings: Mutex<BTreeSet<String>>,
    dependencies: Mutex<BTreeSet<PathBuf>>,
    choices: Mutex<IndexMap<String, Choice>>,
    bytes_read: AtomicU64,
    bytes_decoded: AtomicU64,
    bytes_unpacked: AtomicU64,
}

impl<'a> Source<'a> {
    pub(crate) fn new(path: &Path, length: usize, formats: &'a Formats, options: &'a LoadOptions) -> Self {
        Self {
            path: path.to_owned(),
            folders: locate::folders_of(path),
            archives: Vec::new(),
            formats,
            options,
            progress: &options.progress,
            fitter: Arc::default(),
            tally: Arc::new(Tally { bytes_read: AtomicU64::new(length as u64), ..Tally::default() }),
        }
    }

    /// Calls `read` with a file of `archive`, and with a source that finds what that names in the archive.
    pub(crate) fn inside<T>(
        &self,
        archive: &Archive,
        entry: &Entry,
        read: impl FnOnce(&[u8], &Source) -> Parsed<T>,
    ) -> Parsed<T> {
        let inner = self.of_entry(archive, entry)?;
        archive
            .read(entry, self)
            .and_then(|file| read(&file, &inner))
            .map_err(|cause| cause.within(&entry.name))
    }

    /// The source of a file of `archive`.
    pub(crate) fn of_entry(&self, archive: &'a Archive<'a>, entry: &Entry) -> Parsed<Self> {
        if self.archives.len() >= limits::ARCHIVE_DEPTH {
            return Err(Cause::TooLarge(format!(
                "archives are nested more than {} deep",
                limits::ARCHIVE_DEPTH
            )));
        }
        let path = archive.path_of(entry);
        Ok(Source {
            folders: path.parent().map(Path::to_owned).into_iter().collect(),
            path,
            archives: [archive].into_iter().chain(self.archives.iter().copied()).collect(),
            formats: self.formats,
            options: self.options,
            progress: self.progress,
            fitter: self.fitter.clone(),
            tally: self.tally.clone(),
        })
    }

    pub(crate) fn is_in_archive(&self) -> bool {
        !self.archives.is_empty()
    }

    /// Fails if these bytes, with those of the other archives, are more than a file of this size may unpack to.
    pub(crate) fn count_unpacked(&self, bytes: u64) -> Parsed<()> {
        let allowed = limits::FREE_UNPACKED_BYTES + limits::PACKING * self.tally.bytes_read.load(Relaxed);
        let allowed = allowed.min(limits::FILE_BYTES);
        if bytes > allowed || self.tally.bytes_unpacked.fetch_add(bytes, Relaxed) + bytes > allowed {
            let [bytes, allowed] = [bytes, allowed].map(|bytes| bytes >> 20);
            return Err(Cause::TooLarge(format!(
                "the archive expands to {bytes} MiB, and the limit for a file of this size is {allowed} MiB in all"
            )));
        }
        Ok(())
    }

    /// The model's file. For one in an archive, it is as if that were a folder.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Offers the user several ways to read the file, and returns the one that was chosen, or else `usual`.
    /// The Inspector lists each choice by its `name`, and the file is read again when it changes.
    pub fn choose(&self, name: &str, options: Vec<String>, usual: &str) -> String {
        let chosen = self.options.reading.option(name);
        let taken = chosen.filter(|chosen| options.iter().any(|option| option == chosen));
        if let (Some(chosen), None) = (chosen, taken) {
            self.warn(format!("{name}: there is no {chosen}, so {usual} was read"));
        }
        let taken = taken.unwrap_or(usual).to_owned();
        if options.iter().any(|option| option != usual) {
            let choice = Choice { name: name.into(), options, taken: taken.clone() };
            self.tally.choices.lock().insert(name.into(), choice);
        }
        taken
    }

    /// The model's file name without its extension.
    pub fn stem(&self) -> String {
        text::decode(self.path.file_stem().unwrap_or_default().as_encoded_bytes()).into_owned()
    }

    /// Notes something that will not look as its author saw it. Repeats are dropped.
    pub fn warn(&self, warning: impl Into<String>) {
        self.tally.warnings.lock().insert(warning.into());
    }

    pub(crate) fn first_warning(&self) -> Option<String> {
        self.tally.warnings.lock().first().cloned()
    }

    /// Call before allocating for a count that the file states. It fails if a file of this size cannot hold that.
    pub fn reserve(&self, count: usize, bytes_each: usize) -> Parsed<()> {
        let allowed = limits::FREE_BYTES + limits::EXPANSION * self.tally.bytes_read.load(Relaxed);
        let bytes = (count as u64).saturating_mul(bytes_each as u64);
        if bytes > allowed || self.tally.bytes_decoded.fetch_add(bytes, Relaxed) + bytes > allowed {
            return Err(Cause::TooLarge(format!("{count} elements are more than the file can hold")));
        }
        Ok(())
    }

    /// Calls `read` with each line of a text file, in any encoding and with any line endings. It reports progress,
    /// stops when cancelled, and puts the line's number into an error.
    pub fn read_lines(&self, file: &[u8], mut read: impl FnMut(&str) -> Parsed<()>) -> Parsed<()> {
        let file = text::decode(file);
        for (number, line) in text::numbered_lines(&file) {
            if number % 4096 == 1 {
                self.progress.step(0.05..0.5, line.as_ptr().addr() - file.as_ptr().addr(), file.len())?;
            }
            read(line).map_err(|cause| cause.within(format_args!("line {number}")))?;
        }
        Ok(())
    }

    /// Where a file that the model names is, or else where it should be. In an archive that is no place on disk.
    pub fn locate(&self, reference: &str) -> Result<PathBuf, PathBuf> {
        let places = self.folders.iter().map(|folder| self.find(folder, reference));
        places
            .reduce(|first, next| first.or_else(|missing| next.or(Err(missing))))
            .unwrap_or(Err(reference.into()))
    }

    /// As [`Self::locate`], for one that another of the model's files, in `folder`, names.
    pub(crate) fn locate_near(&self, folder: &Path, reference: &str) -> Result<PathBuf, PathBuf> {
        self.find(folder, reference).or_else(|missing| self.locate(reference).or(Err(missing)))
    }

    fn find(&self, folder: &Path, reference: &str) -> Result<PathBuf, PathBuf> {
        if !self.is_in_archive() {
            return locate::find(folder, reference);
        }
        let mut found =
            self.archives.iter().filter_map(|own| Some(own.path_of(own.find(folder, reference)?)));
        found.next().ok_or_else(|| folder.join(file_name(reference)))
    }

    /// Reads a file that the model names, and records that the model depends on it.
    pub fn read(&self, reference: &str) -> Parsed<Vec<u8>> {
        self.read_found(reference, self.locate(reference))
    }

    /// As [`Self::read`], given where `reference` was located.
    pub(crate) fn read_found(&self, reference: &str, found: Result<PathBuf, PathBuf>) -> Parsed<Vec<u8>> {
        let (Ok(path) | Err(path)) = &found;
        if self.is_in_archive() {
            let packed = self.archives.iter().find_map(|archive| Some((archive, archive.at(path)?)));
            let (archive, entry) =
                packed.ok_or_else(|| Cause::Invalid(format!("{reference} is not in the archive")))?;
            return archive.read(entry, self).map_err(|cause| cause.within(reference));
        }
        self.tally.dependencies.lock().insert(path.clone());
        ensure!(
            found.is_ok() || !locate::is_remote(reference),
            "{reference} is on a network and is never fetched; put a copy beside the model"
        );
        let is_garbled = reference.contains(text::LOST);
        ensure!(found.is_ok() || !is_garbled, "{reference} was not found: {NOT_TEXT}");
        ensure!(found.is_ok(), "{reference} was not found");
        if let Some(name) = path.file_name().and_then(|name| name.to_str()).filter(|_| is_garbled) {
            self.warn(format!("{reference} was taken to be {name}: {NOT_TEXT}"));
        }
        let bytes = read_file(path).map_err(|cause| cause.within(reference))?;
        self.tally.bytes_read.fetch_add(bytes.len() as u64, Relaxed);
        Ok(bytes)
    }

    /// A texture, which is decoded when it is needed. One that is missing or broken is a warning, and `None`.
    pub fn image(&self, name: &str, bytes: Parsed<Vec<u8>>) -> Parsed<Option<Handle<Image>>> {
        let named = |cause: Cause| cause.within(name);
        let warn = |warning| self.warn(format!("texture {name}: {warning}"));
        match bytes.and_then(|bytes| picture::read_texture(name, bytes, self.options, &warn).map_err(named)) {
            Ok(image) => Ok(Some(Handle::new(image))),
            Err(cause @ (Cause::TooLarge(_) | Cause::Cancelled)) => Err(cause.within("texture")),
            Err(cause) => {
                self.warn(format!("texture {cause}"));
                Ok(None)
            }
        }
    }

    /// Reads a texture file, as [`Self::image`] does. A name with `<UDIM>` in it stands for all its tiles.
    pub fn image_file(&self, reference: &str) -> Parsed<Option<Handle<Image>>> {
        self.image_found(reference, self.locate(reference))
    }

    /// As [`Self::image_file`], for one that another of the model's files, in `folder`, names.
    pub fn image_file_near(&self, folder: &Path, reference: &str) -> Parsed<Option<Handle<Image>>> {
        self.image_found(reference, self.locate_near(folder, reference))
    }

    pub(crate) fn image_found(
        &self,
        reference: &str,
        found: Result<PathBuf, PathBuf>,
    ) -> Parsed<Option<Handle<Image>>> {
        let (name, lower) = (file_name(reference), file_name(reference).to_lowercase());
        let marked = udim::Pattern::of(&lower);
        let mut tiles = BTreeMap::new();
        if let (Some(pattern), Ok(first)) = (marked.or_else(|| udim::Pattern::of_first(&lower)), &found) {
            for path in self.files_beside(first) {
                let own = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                tiles.extend(pattern.number(&own.to_lowercase()).map(|number| (number, (own, path))));
            }
        }
        if tiles.len() <= usize::from(marked.is_none()) {
            return self.image(name, self.read_found(reference, found));
        }
        let tiles = self.progress.map(0.0..0.0, tiles.into_iter().collect(), |(number, (own, path))| {
            Ok(self.image(&own, self.read_found(&own, Ok(path)))?.map(|image| (number, image)))
        })?;
        Ok(udim::set_of(name, tiles.into_iter().flatten().collect()))
    }

    /// The files in the same folder as one that was located.
    fn files_beside(&self, file: &Path) -> Vec<PathBuf> {
        if !self.is_in_archive() {
            let entries = file.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
            return entries.flatten().map(|entry| entry.path()).collect();
        }
        let all = self.archives.iter().flat_map(|own| own.entries().iter().map(|entry| own.path_of(entry)));
        all.filter(|path| path.parent() == file.parent()).collect()
    }

    /// Hands the warnings and dependencies over to the finished model.
    pub(crate) fn finish(self, mut model: Model) -> Model {
        for material in model.materials.iter().filter(|own| own.uv_sets().len() > Material::MOST_UV_SETS) {
            let (name, most) = (&material.name, Material::MOST_UV_SETS);
            self.warn(format!("material {name}: only {most} UV sets of one material are drawn"));
        }
        let materials = model.materials.iter().map(|material| material.name.as_str());
        let mut names = model.nodes.iter().map(|node| node.name.as_str()).chain(materials);
        if let Some(name) = names.find(|name| name.contains(text::LOST)) {
            self.warn(format!("{name}: {NOT_TEXT}"));
        }
        let Tally { warnings, dependencies, choices, .. } = &*self.tally;
        warnings.lock().extend(model.warnings);
        dependencies.lock().extend(model.dependencies);
        model.warnings = warnings.lock().iter().cloned().collect();
        model.dependencies = dependencies.lock().iter().cloned().collect();
        model.choices = choices.lock().values().cloned().collect();
        model
    }
}

fn file_name(reference: &str) -> &str {
    reference.rsplit(['/', '\\']).next().unwrap_or(reference)
}

/// It fails for a file that is empty or could block for ever, as a pipe or a device can.
pub(crate) fn length_of(path: &Path) -> Parsed<u64> {
    let metadata = path.metadata()?;
    ensure!(!metadata.is_dir(), "this is a folder, not a file");
    ensure!(metadata.is_file(), "this is not an ordinary file");
    ensure!(metadata.len() > 0, "the file is empty");
    Ok(metadata.len())
}

/// Reads a whole file, unless it is too large.
pub(crate) fn read_file(path: &Path) -> Parsed<Vec<u8>> {
    let length = length_of(path)?;
    if length > limits::FILE_BYTES {
        return Err(Cause::TooLarge(format!("the file is larger than {} GiB", limits::FILE_BYTES >> 30)));
    }
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(length as usize)
        .map_err(|_| Cause::TooLarge("the file does not fit in memory".into()))?;
    std::fs::File::open(path)?.take(length).read_to_end(&mut bytes)?;
    ensure!(!bytes.is_empty(), "the file is empty");
    Ok(bytes)
}

/// A path's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
