//! A zip file in memory, as a folder to read from. Nothing in it is written to disk, and no name in it leads out.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use zip::ZipArchive;

use crate::error::{Cause, Parsed, contain, ensure};
use crate::source::Source;
use crate::{limits, locate, udim};

/// Between looks at whether the job was cancelled.
const PIECE: u64 = 8 << 20;

/// One file of an archive.
pub(crate) struct Entry {
    /// From the archive's top, with `/` between folders and no `..`.
    pub(crate) name: String,
    /// Unpacked.
    pub(crate) size: u64,
    index: usize,
}

/// Each file has a path as if the archive were a folder of its own name.
pub(crate) struct Archive<'a> {
    root: PathBuf,
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// In the order that they are stored in.
    entries: Vec<Entry>,
    /// Places in `entries`, by the name in lower case without its folders.
    by_file_name: BTreeMap<String, Vec<usize>>,
    by_path: FxHashMap<PathBuf, usize>,
}

impl<'a> Archive<'a> {
    /// `file` is the one that `source` stands for. It is refused if it says that it unpacks past the limit.
    pub(crate) fn open(file: &'a [u8], source: &Source) -> Parsed<Self> {
        Self::open_as(file, source.path().to_owned(), source)
    }

    /// As [`Self::open`], for another of a model's files, which is at `root`.
    pub(crate) fn open_as(file: &'a [u8], root: PathBuf, source: &Source) -> Parsed<Self> {
        let mut zip = contain(|| {
            ZipArchive::new(Cursor::new(file)).map_err(|cause| {
                Cause::Invalid(format!("the file is truncated or not a zip archive: {cause}"))
            })
        })?;
        let entries = list(&mut zip)?;
        source.count_unpacked(entries.iter().fold(0, |sum: u64, entry| sum.saturating_add(entry.size)))?;
        let (mut by_file_name, mut by_path) = (BTreeMap::<_, Vec<_>>::new(), FxHashMap::default());
        for (place, entry) in entries.iter().enumerate() {
            by_file_name.entry(last_part(&entry.name).to_lowercase()).or_default().push(place);
            by_path.insert(root.join(&entry.name), place);
        }
        Ok(Self { root, zip, entries, by_file_name, by_path })
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn path_of(&self, entry: &Entry) -> PathBuf {
        self.root.join(&entry.name)
    }

    /// The file with a path that [`path_of`](Self::path_of) gave.
    pub(crate) fn at(&self, path: &Path) -> Option<&Entry> {
        self.by_path.get(path).map(|&place| &self.entries[place])
    }

    /// The file that `reference` means in `folder`: that of the very path, or else the namesake whose path ends
    /// most like it and starts most like the folder's.
    pub(crate) fn find(&self, folder: &Path, reference: &str) -> Option<&Entry> {
        let from = folder.strip_prefix(&self.root).map(|from| from.to_string_lossy()).unwrap_or_default();
        let written = locate::normalised(reference);
        let whole = cleaned(&if written.starts_with('/') { written } else { format!("{from}/{written}") });
        if let Some(exact) = self.at(&self.root.join(&whole)) {
            return Some(exact);
        }
        let (whole, from) = (whole.to_lowercase(), cleaned(&from).to_lowercase());
        let likeness = |entry: &&Entry| {
            let own = entry.name.to_lowercase();
            let end = own.rsplit('/').zip(whole.rsplit('/')).skip(1).take_while(|(a, b)| a == b).count();
            let start = own.split('/').zip(from.split('/')).take_while(|(a, b)| a == b).count();
            (end, start, std::cmp::Reverse(own))
        };
        self.namesakes(last_part(&whole)).into_iter().map(|place| &self.entries[place]).max_by_key(likeness)
    }

    /// Sites convert pictures and leave the model naming the old ones, so `a.tga` is also `a.png` and `a.tga.png`.
    fn namesakes(&self, name: &str) -> Vec<usize> {
        let starting = |start: &str| {
            let start = start.to_owned();
            self.by_file_name.range(start.clone()..).take_while(move |(own, _)| own.starts_with(&start))
        };
        if let Some(same) = self.by_file_name.get(name) {
            return same.clone();
        }
        if let Some(tiles) = udim::Pattern::of(name) {
            let first = starting(tiles.start).find(|(own, _)| tiles.number(own).is_some());
            return first.map(|(_, places)| places.clone()).unwrap_or_default();
        }
        let is_picture = |ending: &str| crate::materials::IMAGE_EXTENSIONS.contains(&ending);
        let Some((stem, _)) =
            name.rsplit_once('.').filter(|(_, ending)| is_picture(ending) || *ending == "psd")
        else {
            return Vec::new();
        };
        let is_converted = |own: &str| {
            own.rsplit_once('.')
                .is_some_and(|(own, ending)| is_picture(ending) && (own == stem || own == name))
        };
        starting(stem).filter(|(own, _)| is_converted(own)).flat_map(|(_, places)| places.clone()).collect()
    }

    /// Unpacks a file, and no more of it than the archive says that there is.
    pub(crate) fn read(&self, entry: &Entry, source: &Source) -> Parsed<Vec<u8>> {
        let _span = tracing::info_span!("unpack").entered();
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(entry.size as usize + 1)
            .map_err(|_| Cause::TooLarge("the file does not fit in memory".into()))?;
        contain(|| {
            let mut zip = self.zip.clone();
            ensure!(
                !zip.by_index_raw(entry.index).map_err(Cause::invalid)?.encrypted(),
                "it needs a password"
            );
            let mut packed = zip.by_index(entry.index).map_err(Cause::invalid)?.take(entry.size + 1);
            while packed.by_ref().take(PIECE).read_to_end(&mut bytes)? > 0 {
                source.progress.reach(0.0)?;
            }
            Ok(())
        })?;
        ensure!(bytes.len() as u64 <= entry.size, "it is larger than the archive says");
        ensure!(!bytes.is_empty(), "the file is empty");
        Ok(bytes)
    }
}

/// The files, but for links and what macOS adds.
pub(crate) fn list(zip: &mut ZipArchive<impl Read + std::io::Seek>) -> Parsed<Vec<Entry>> {
    if zip.len() > limits::ARCHIVE_ENTRIES {
        return Err(Cause::TooLarge(format!("the archive has more than {} files", limits::ARCHIVE_ENTRIES)));
    }
    let mut entries = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(Cause::invalid)?;
        // Many programs write UTF-8 and do not say so.
        let stored = std::str::from_utf8(entry.name_raw()).unwrap_or(entry.name());
        let name = cleaned(stored);
        let is_clutter = name.starts_with("__MACOSX/") || last_part(&name).starts_with("._");
        if entry.is_file() && !stored.ends_with('\\') && !is_clutter && !name.is_empty() {
            entries.push(Entry { name, size: entry.size(), index });
        }
    }
    Ok(entries)
}

/// A path from the top, above which `..` and drive letters do not lead.
fn cleaned(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part.rsplit(':').next().unwrap_or(part) {
            "" | "." => {}
            ".." => _ = parts.pop(),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}
