//! A zip file as model sites give it: finds the model in it, and hands that to its own importer.

use std::cmp::Reverse;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use longshot_scene::asset::Model;

use crate::archive::{self, Archive, Entry};
use crate::error::{Cause, Parsed, contain};
use crate::source::{Source, extension};
use crate::{Formats, Importer};

/// SketchUp's and Collada's own archives are zip files too.
const EXTENSIONS: &[&str] = &["zip", "kmz", "zae"];
/// Of the same model in several formats, the one that keeps most comes first. Others follow, and then archives.
const BEST_FIRST: [&str; 11] =
    ["glb", "gltf", "vrm", "usdz", "fbx", "usd", "dae", "3mf", "obj", "ply", "stl"];

pub(crate) fn register(formats: &mut Formats) {
    formats.add_importer(Importer::new("ZIP", EXTENSIONS, read));
}

fn read(file: &[u8], source: &Source) -> Parsed<Model> {
    let archive = Archive::open(file, source)?;
    let mut models: Vec<_> =
        archive.entries().iter().filter(|entry| source.formats.imports(entry.name.as_ref())).collect();
    let stem = source.stem().to_lowercase();
    let is_namesake = |entry: &Entry| {
        let own = Path::new(&entry.name).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        // A USD asset is named after its folder, and its layers are beside it.
        own == stem || entry.name.to_lowercase().rsplit('/').nth(1) == Some(&own)
    };
    let order = |entry: &&Entry| {
        (rank(entry), entry.name.matches('/').count(), !is_namesake(entry), Reverse(entry.size))
    };
    let Some(best) = models.iter().copied().min_by_key(order) else {
        let packed = archive.entries().iter().find(|entry| ["rar", "7z"].contains(&&*ending(entry)));
        return Err(Cause::Unsupported(match packed {
            Some(entry) => format!("the archive holds no model, but for any in {}: unpack that", entry.name),
            None => {
                let known = source.formats.import_extensions().join(", .");
                format!("the archive holds no model that Longshot reads (.{known})")
            }
        }));
    };
    models.sort_by_key(|entry| &entry.name);
    let choice = if source.is_in_archive() { format!("File in {}", source.stem()) } else { "File".into() };
    let names = models.iter().map(|entry| entry.name.clone()).collect();
    let name = source.choose(&choice, names, &best.name);
    let entry = models.iter().find(|entry| entry.name == name).unwrap_or(&best);
    let peers = models.iter().filter(|other| rank(other) == rank(entry)).count();
    if peers > 1 && source.options.reading.option(&choice).is_none() {
        source
            .warn(format!("of the archive's {peers} models, {name} was read; the Inspector has the others"));
    }
    source.inside(&archive, entry, |file, source| {
        let importer = source.formats.importer(source.path()).ok_or_else(|| Cause::invalid("not a model"))?;
        (importer.read)(file, source)
    })
}

fn ending(entry: &Entry) -> String {
    extension(entry.name.as_ref())
}

fn rank(entry: &Entry) -> usize {
    let ending = ending(entry).replace("usda", "usd").replace("usdc", "usd");
    let other = BEST_FIRST.len() + usize::from(EXTENSIONS.contains(&&*ending));
    BEST_FIRST.iter().position(|known| *known == ending).unwrap_or(other)
}

impl Formats {
    /// Whether `path` is a zip file with no model in it, as one of a material's maps is. It reads only the list of files.
    pub fn is_archive_without_models(&self, path: &Path) -> bool {
        let list = || {
            let mut zip = zip::ZipArchive::new(BufReader::new(File::open(path)?)).map_err(Cause::invalid)?;
            archive::list(&mut zip)
        };
        // Sites that sell materials add a USD file that has the material and no mesh.
        let is_model = |entry: &Entry| {
            self.imports(entry.name.as_ref()) && (!ending(entry).starts_with("usd") || entry.size > 32 << 10)
        };
        extension(path) == "zip" && path.is_file() && contain(list).is_ok_and(|all| !all.iter().any(is_model))
    }
}
