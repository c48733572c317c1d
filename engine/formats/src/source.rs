//! What every importer shares while it reads one model: its other files, warnings, progress and memory budget.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use longshot_scene::asset::{Handle, Image, Material, Model};
use parking_lot::Mutex;

use crate::error::{Cause, Parsed, ensure};
use crate::{LoadOptions, Progress, limits, locate, picture, text};

const NOT_TEXT: &str = "the name is not UTF-8 text; save the file that states it as UTF-8";

/// One model being read. Shared by the threads that read it.
pub struct Source<'a> {
    path: &'a Path,
    folders: Vec<PathBuf>,
    pub(crate) options: &'a LoadOptions,
    /// Reading the bytes takes it to 0.05.
    pub progress: &'a Progress,
    pub(crate) fitter: picture::Fitter,
    warnings: Mutex<BTreeSet<String>>,
    dependencies: Mutex<BTreeSet<PathBuf>>,
    bytes_read: AtomicU64,
    bytes_decoded: AtomicU64,
}

impl<'a> Source<'a> {
    pub(crate) fn new(path: &'a Path, length: usize, options: &'a LoadOptions) -> Self {
        Self {
            path,
            folders: locate::folders_of(path),
            options,
            progress: &options.progress,
            fitter: picture::Fitter::default(),
            warnings: Mutex::default(),
            dependencies: Mutex::default(),
            bytes_read: AtomicU64::new(length as u64),
            bytes_decoded: AtomicU64::new(0),
        }
    }

    /// The model's file name without its extension.
    pub fn stem(&self) -> String {
        text::decode(self.path.file_stem().unwrap_or_default().as_encoded_bytes()).into_owned()
    }

    /// Notes something that will not look as its author saw it. Repeats are dropped.
    pub fn warn(&self, warning: impl Into<String>) {
        self.warnings.lock().insert(warning.into());
    }

    /// Call before allocating for a count that the file states. It fails if a file of this size cannot hold that.
    pub fn reserve(&self, count: usize, bytes_each: usize) -> Parsed<()> {
        let allowed = limits::FREE_BYTES + limits::EXPANSION * self.bytes_read.load(Relaxed);
        let bytes = (count as u64).saturating_mul(bytes_each as u64);
        if bytes > allowed || self.bytes_decoded.fetch_add(bytes, Relaxed) + bytes > allowed {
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

    /// Where a file that the model names is, or else where it should be.
    pub fn locate(&self, reference: &str) -> Result<PathBuf, PathBuf> {
        let places = self.folders.iter().map(|folder| locate::find(folder, reference));
        places
            .reduce(|first, next| first.or_else(|missing| next.or(Err(missing))))
            .unwrap_or(Err(reference.into()))
    }

    /// Reads a file that the model names, and records that the model depends on it.
    pub fn read(&self, reference: &str) -> Parsed<Vec<u8>> {
        self.read_found(reference, self.locate(reference))
    }

    fn read_found(&self, reference: &str, found: Result<PathBuf, PathBuf>) -> Parsed<Vec<u8>> {
        let (Ok(path) | Err(path)) = &found;
        self.dependencies.lock().insert(path.clone());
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
        self.bytes_read.fetch_add(bytes.len() as u64, Relaxed);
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

    /// Reads a texture file, as [`Self::image`] does.
    pub fn image_file(&self, reference: &str) -> Parsed<Option<Handle<Image>>> {
        self.image(file_name(reference), self.read(reference))
    }

    /// As [`Self::image_file`], for one that another of the model's files, in `folder`, names.
    pub fn image_file_near(&self, folder: &Path, reference: &str) -> Parsed<Option<Handle<Image>>> {
        let found =
            locate::find(folder, reference).or_else(|missing| self.locate(reference).or(Err(missing)));
        self.image(file_name(reference), self.read_found(reference, found))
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
        self.warnings.lock().append(&mut model.warnings.into_iter().collect());
        self.dependencies.lock().append(&mut model.dependencies.into_iter().collect());
        model.warnings = self.warnings.into_inner().into_iter().collect();
        model.dependencies = self.dependencies.into_inner().into_iter().collect();
        model
    }
}

fn file_name(reference: &str) -> &str {
    reference.rsplit(['/', '\\']).next().unwrap_or(reference)
}

/// Reads a whole file, unless it is too large or could block for ever, as a pipe or a device can.
pub(crate) fn read_file(path: &Path) -> Parsed<Vec<u8>> {
    let metadata = path.metadata()?;
    ensure!(!metadata.is_dir(), "this is a folder, not a file");
    ensure!(metadata.is_file(), "this is not an ordinary file");
    if metadata.len() > limits::FILE_BYTES {
        return Err(Cause::TooLarge(format!("the file is larger than {} GiB", limits::FILE_BYTES >> 30)));
    }
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(metadata.len() as usize)
        .map_err(|_| Cause::TooLarge("the file does not fit in memory".into()))?;
    std::fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    ensure!(!bytes.is_empty(), "the file is empty");
    Ok(bytes)
}

/// A path's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
