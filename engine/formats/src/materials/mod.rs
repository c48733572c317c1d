//! Materials from files: sets of maps in folders and archives, and the materials of models.

mod archive;
mod extract;
mod names;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use longshot_ecs::{AssetRef, Registry};
use longshot_scene::file;
use longshot_scene::materials::{ImageReader, Surface};

use crate::error::{Cause, Error, Parsed};
use crate::source::extension;
use crate::{Progress, limits, picture};
pub use extract::extract;
use names::{Map, Set};

/// The endings of the pictures that a material can use.
pub const IMAGE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "webp", "avif", "gif", "tif", "tiff", "tga", "bmp", "ktx2", "dds", "exr", "hdr"];

/// How many folders down maps are looked for.
const DEPTH: usize = 3;

/// Lets scenes read the pictures that their materials name.
pub fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    let read = ImageReader(|file, is_color| {
        if is_color { picture::load_image(file) } else { picture::load_data(file) }
            .map_err(|error| error.to_string())
    });
    registry.attach::<Surface>(read).map(drop)
}

fn is_image(path: &Path) -> bool {
    IMAGE_EXTENSIONS.contains(&extension(path).as_str())
}

/// Whether a material can be made of it. A floating-point picture is a sky, unless it is named as a map.
pub fn is_source(path: &Path) -> bool {
    match extension(path).as_str() {
        _ if path.is_dir() => true,
        "zip" => true,
        "exr" | "hdr" => names::of_lone_image(path).is_some(),
        _ => is_image(path),
    }
}

/// Gives `surface` the picture, if its name says that it is a map other than the colour.
pub fn add_map(surface: &mut Surface, image: &Path) -> bool {
    let map = names::of_lone_image(image).filter(|&map| map != Map::Color && map != Map::Unused);
    map.inspect(|map| map.apply(surface, AssetRef::new(file::absolute(image)))).is_some()
}

/// The materials that folders, archives and pictures make, each with a name. An archive's maps are unpacked into new
/// folders in `home`; other files are used where they are.
pub fn import(paths: &[PathBuf], home: &Path, progress: &Progress) -> Result<Vec<(String, Surface)>, Error> {
    let (mut materials, mut loose, mut made) = (Vec::new(), Vec::new(), NewFolders::default());
    for path in paths.iter().map(|path| file::absolute(path)) {
        let sets = if path.is_dir() {
            files_under(&path).map(|files| names::sets(files.into_iter().map(|file| (file.clone(), file))))
        } else if extension(&path) == "zip" {
            archive::unpack(&path, home, &mut made, progress)
        } else {
            loose.push(path);
            continue;
        };
        let sets = sets.map_err(|cause| cause.in_file(&path))?;
        if sets.is_empty() {
            let cause = "it holds no maps, whose names end as in Bricks_Color.jpg or bricks_diff_2k.jpg";
            return Err(Cause::invalid(cause).in_file(&path));
        }
        for set in sets {
            // What was unpacked is about to go again, so the error names where it came from.
            let within = |error: Error| {
                error.cause.within(error.path.file_name().unwrap_or_default().display()).in_file(&path)
            };
            materials.push(material(set).map_err(within)?);
        }
    }
    for set in names::sets_of_loose(loose) {
        materials.push(material(set)?);
    }
    made.keep();
    Ok(materials)
}

fn material(Set { name, maps }: Set<PathBuf>) -> Result<(String, Surface), Error> {
    let mut surface = Surface::default();
    for (map, file) in maps {
        picture::load_data(&file)?;
        map.apply(&mut surface, AssetRef::new(file));
    }
    Ok((name, surface))
}

fn files_under(top: &Path) -> Parsed<Vec<PathBuf>> {
    let (mut files, mut folders, mut seen) = (Vec::new(), vec![(top.to_owned(), 0)], 0);
    while let Some((folder, depth)) = folders.pop() {
        for entry in folder.read_dir()? {
            let entry = entry?;
            seen += 1;
            check_entries(seen)?;
            match entry.file_type()?.is_dir() {
                true => folders.extend((depth < DEPTH).then(|| (entry.path(), depth + 1))),
                false => files.push(entry.path()),
            }
        }
    }
    Ok(files)
}

fn check_entries(count: usize) -> Parsed<()> {
    match count > limits::MAP_ENTRIES {
        true => Err(Cause::TooLarge(format!("it holds more than {} files", limits::MAP_ENTRIES))),
        false => Ok(()),
    }
}

/// Folders that did not exist before, and that go again unless they are kept.
#[derive(Default)]
struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    /// One in `home`, called `name` or that with a number.
    fn make(&mut self, home: &Path, name: &str) -> Parsed<PathBuf> {
        let within = |cause| Cause::Io(cause).within(format!("making a folder in {}", home.display()));
        std::fs::create_dir_all(home).map_err(within)?;
        let name = plain_name(name);
        for number in 1.. {
            let folder = home.join(if number == 1 { name.clone() } else { format!("{name} {number}") });
            match std::fs::create_dir(&folder) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
                made => {
                    made.map_err(within)?;
                    self.0.push(folder.clone());
                    return Ok(folder);
                }
            }
        }
        Err(Cause::invalid("every name is taken"))
    }

    fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| _ = std::fs::remove_dir_all(folder));
    }
}

/// `name` as one part of a path, which means nothing else on any system.
fn plain_name(name: &str) -> String {
    let plain = |letter: char| if letter.is_alphanumeric() || " -".contains(letter) { letter } else { '_' };
    let name: String = name.trim().chars().take(60).map(plain).collect();
    let stem = name.to_lowercase();
    let is_device =
        ["con", "prn", "aux", "nul", "com", "lpt"].contains(&stem.trim_end_matches(char::is_numeric));
    if name.is_empty() || is_device { format!("{name}_material") } else { name.trim_end().into() }
}
