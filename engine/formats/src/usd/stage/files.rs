//! The layers of a stage, each read once, and the stacks that their sublayers make.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use longshot_scene::asset::{Handle, Image};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use crate::archive::Archive;
use crate::error::{Cause, Parsed};
use crate::source::{Source, extension};
use crate::usd::layer::{Layer, Retiming, Spec};

/// Keeps the `.usdz` packages that a stage reads from for as long as the stage lasts.
#[derive(Clone, Copy)]
pub(crate) struct Packages<'a> {
    pub(crate) bytes: &'a Arena<Vec<u8>>,
    pub(crate) archives: &'a Arena<Archive<'a>>,
}

struct Opened<'a> {
    layer: Layer<'a>,
    path: PathBuf,
    /// Which of the sources finds the files that it names.
    source: usize,
}

pub(crate) struct Files<'a> {
    pub(crate) source: &'a Source<'a>,
    /// One for each package, after the one for the disk.
    packed: Vec<Source<'a>>,
    layers: Vec<Opened<'a>>,
    /// A layer and its sublayers, strongest first, each with the way to the time of the first.
    pub(super) stacks: Vec<Vec<(usize, Retiming)>>,
    stacks_by_layer: FxHashMap<usize, usize>,
    /// `None` for one that could not be read. The text is what follows a package's name, in brackets.
    by_path: FxHashMap<(PathBuf, String), Option<usize>>,
    by_name: FxHashMap<(usize, String), Option<usize>>,
}

impl<'a> Files<'a> {
    pub(super) fn open(file: &'a [u8], source: &'a Source<'a>, packages: Packages<'a>) -> Parsed<Self> {
        let (packed, layers, stacks, stacks_by_layer, by_path, by_name) = Default::default();
        let mut files = Self { source, packed, layers, stacks, stacks_by_layer, by_path, by_name };
        let path = longshot_scene::file::absolute(source.path());
        files.by_path.insert((longshot_files::real_path(&path), String::new()), Some(0));
        files.add(
            file.into(),
            if source.is_in_archive() { source.path().into() } else { path },
            "",
            0,
            packages,
        )?;
        files.stack(0, packages)?;
        Ok(files)
    }

    pub(super) fn layer(&self, layer: usize) -> &Layer<'a> {
        &self.layers[layer].layer
    }

    pub(super) fn spec(&self, stack: usize, (place, spec): (u32, u32)) -> &Spec {
        &self.layer(self.stacks[stack][place as usize].0).outline.specs[spec as usize]
    }

    /// Names the layer in an error about it, unless it is the file that was opened.
    pub(super) fn blame(&self, layer: usize, cause: Cause) -> Cause {
        let path = &self.layers[layer].path;
        if layer == 0 { cause } else { cause.within(path.file_name().unwrap_or_default().to_string_lossy()) }
    }

    /// From the time codes of `inner` to those of `outer`.
    pub(super) fn rate_between(&self, outer: usize, inner: usize) -> Retiming {
        let rate = |layer| self.layer(layer).outline.time_codes_per_second();
        Retiming { offset: 0.0, scale: rate(outer) / rate(inner) }
    }

    fn source_of(&self, source: usize) -> &Source<'a> {
        source.checked_sub(1).map_or(self.source, |packed| &self.packed[packed])
    }

    /// Where a file that a layer names is, or should be.
    pub(crate) fn locate(&self, layer: usize, asset: &str) -> Result<PathBuf, PathBuf> {
        let Opened { path, source, .. } = &self.layers[layer];
        match layer {
            0 => self.source_of(*source).locate(asset),
            _ => self.source_of(*source).locate_near(path.parent().unwrap_or(path), asset),
        }
    }

    pub(crate) fn image(&self, layer: usize, asset: &str) -> Parsed<Option<Handle<Image>>> {
        self.source_of(self.layers[layer].source).image_found(asset, self.locate(layer, asset))
    }

    /// The stack of a layer that `from` names. One that cannot be read is a warning, and `None`.
    pub(super) fn stack_of(
        &mut self,
        from: usize,
        asset: &str,
        packages: Packages<'a>,
    ) -> Parsed<Option<usize>> {
        self.named(from, asset, packages)?.map(|layer| self.stack(layer, packages)).transpose()
    }

    fn stack(&mut self, top: usize, packages: Packages<'a>) -> Parsed<usize> {
        if let Some(&known) = self.stacks_by_layer.get(&top) {
            return Ok(known);
        }
        let (mut stack, mut pending) = (Vec::<(usize, Retiming)>::new(), vec![(top, Retiming::NONE)]);
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some((layer, retiming)) = pending.pop() {
            if !seen.insert(layer) {
                continue;
            }
            stack.push((layer, retiming));
            for sublayer in self.layer(layer).outline.sublayers.clone().into_iter().rev() {
                if let Some(inner) = self.named(layer, &sublayer.asset, packages)? {
                    pending.push((
                        inner,
                        retiming.after(sublayer.retiming).after(self.rate_between(layer, inner)),
                    ));
                }
            }
        }
        self.stacks.push(stack);
        self.stacks_by_layer.insert(top, self.stacks.len() - 1);
        Ok(self.stacks.len() - 1)
    }

    fn named(&mut self, from: usize, asset: &str, packages: Packages<'a>) -> Parsed<Option<usize>> {
        let name = (from, asset.to_owned());
        if let Some(&known) = self.by_name.get(&name) {
            return Ok(known);
        }
        let asset = asset.split(":SDF_FORMAT_ARGS:").next().unwrap_or(asset);
        let (file, inner) =
            asset.strip_suffix(']').and_then(|rest| rest.split_once('[')).unwrap_or((asset, ""));
        let (found, source) = (self.locate(from, file), self.layers[from].source);
        let (Ok(path) | Err(path)) = found.clone();
        let key = (longshot_files::real_path(&path), inner.to_owned());
        let layer = match self.by_path.get(&key) {
            Some(&known) => known,
            None => {
                let read = self.source_of(source).read_found(file, found);
                match read.and_then(|bytes| {
                    self.add(bytes.into(), path, inner, source, packages).map_err(|cause| cause.within(file))
                }) {
                    Ok(layer) => Some(layer),
                    Err(cause @ (Cause::TooLarge(_) | Cause::Cancelled)) => return Err(cause),
                    Err(cause) => {
                        self.source.warn(format!("layer {cause}"));
                        None
                    }
                }
            }
        };
        self.by_path.insert(key, layer);
        self.by_name.insert(name, layer);
        Ok(layer)
    }

    /// Of a package, the layer is `inner`, or else the first.
    fn add(
        &mut self,
        bytes: Cow<'a, [u8]>,
        path: PathBuf,
        inner: &str,
        source: usize,
        packages: Packages<'a>,
    ) -> Parsed<usize> {
        if bytes.starts_with(b"PK") {
            let bytes = match bytes {
                Cow::Borrowed(bytes) => bytes,
                Cow::Owned(bytes) => packages.bytes.alloc(bytes).as_slice(),
            };
            let archive = &*packages.archives.alloc(Archive::open_as(bytes, path.clone(), self.source)?);
            let first = || {
                archive.entries().iter().find(|entry| extension(Path::new(&entry.name)).starts_with("usd"))
            };
            let entry = if inner.is_empty() { first() } else { archive.find(&path, inner) };
            let entry = entry.ok_or_else(|| Cause::invalid("the package holds no layer"))?;
            self.packed.push(self.source_of(source).of_entry(archive, entry)?);
            let read = archive.read(entry, self.source);
            let added = read.and_then(|bytes| {
                self.add(bytes.into(), archive.path_of(entry), "", self.packed.len(), packages)
            });
            return added.map_err(|cause| cause.within(&entry.name));
        }
        let layer = match extension(&path).as_str() {
            "abc" => return Err(Cause::Unsupported("Alembic files are not read".into())),
            "mtlx" => Layer::of_material_x(&bytes, self.source)?,
            _ => Layer::read(bytes, self.source)?,
        };
        for feature in &layer.outline.unread {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            self.source.warn(format!("{feature} are not read, and {name} has them"));
        }
        self.layers.push(Opened { layer, path, source });
        Ok(self.layers.len() - 1)
    }
}
