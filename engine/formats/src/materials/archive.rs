//! Unpacks the maps in a zip file. No path in it is used for writing: each map gets a name of ours, in a new folder.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use longshot_files::Draft;
use zip::ZipArchive;

use super::names::{self, Set};
use super::{NewFolders, check_entries, plain_name};
use crate::error::{Cause, Parsed, contain, ensure};
use crate::source::extension;
use crate::{Progress, limits};

/// Between looks at whether the job was cancelled.
const PIECE: u64 = 4 << 20;

pub(super) fn unpack(
    path: &Path,
    home: &Path,
    made: &mut NewFolders,
    progress: &Progress,
) -> Parsed<Vec<Set<PathBuf>>> {
    ensure!(path.metadata()?.is_file(), "this is not an ordinary file");
    let mut archive = contain(|| ZipArchive::new(BufReader::new(File::open(path)?)).map_err(Cause::invalid))?;
    check_entries(archive.len())?;
    // A map that is named for nothing else belongs to its folder, and at the top to the archive.
    let (top, mut entries) = (PathBuf::from(path.file_stem().unwrap_or_default()), Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(Cause::invalid)?;
        let name =
            top.join(String::from_utf8_lossy(entry.name_raw()).replace('\\', "/").trim_start_matches('/'));
        if entry.is_file() {
            entries.push((name.clone(), (index, name, entry.size())));
        }
    }
    let sets = names::sets(entries.into_iter());
    let total =
        sets.iter().flat_map(|set| set.maps.values()).fold(0, |sum: u64, map| sum.saturating_add(map.2));
    if total > limits::UNPACKED_BYTES {
        return Err(Cause::TooLarge(format!(
            "its maps unpack to more than {} GiB",
            limits::UNPACKED_BYTES >> 30
        )));
    }

    let (mut unpacked, mut done) = (Vec::new(), 0);
    for Set { name, maps } in sets {
        let (folder, mut files) = (made.make(home, &name)?, Vec::new());
        for (map, (index, inside, size)) in maps {
            let file = folder.join(format!("{}_{}.{}", plain_name(&name), map.name(), extension(&inside)));
            let written = contain(|| {
                let (mut entry, mut draft) =
                    (archive.by_index(index).map_err(Cause::invalid)?, Draft::begin(file.as_path())?);
                let end = done + size;
                while let count @ 1.. = io::copy(&mut entry.by_ref().take(PIECE), &mut draft)? {
                    done += count;
                    ensure!(done <= end, "it is larger than the archive says");
                    progress.reach(done as f32 / total as f32)?;
                }
                Ok(draft.finish()?)
            });
            written.map_err(|cause| cause.within(inside.file_name().unwrap_or_default().display()))?;
            files.push((map, file));
        }
        unpacked.push(Set { name, maps: files.into_iter().collect() });
    }
    Ok(unpacked)
}
