//! 3MF, with its materials and production extensions. Its up is +Z.
//!
//! Parts are read as streams of tags, since a tree of their vertices would take many times their size.

mod layers;
mod objects;
mod part;
mod properties;
mod slicer;
mod surface;

use longshot_scene::asset::{Model, Stated, Up};
use rustc_hash::FxHashMap;

use crate::archive::{Archive, Entry};
use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;
use crate::xml::{self, Tree};
use crate::{Formats, Importer, transform};
use part::Part;

pub(crate) fn register(formats: &mut Formats) {
    formats.add_importer(Importer::new("3MF", &["3mf"], read));
}

/// The model files of a package. The first has the build.
struct Package {
    parts: Vec<Part>,
    /// By the path that the first names them with.
    numbers: FxHashMap<smol_str::SmolStr, usize>,
}

fn read(file: &[u8], source: &Source) -> Parsed<Model> {
    let archive = Archive::open(file, source)?;
    let start = start(&archive, source)?;
    let read = |entry: &Entry| source.inside(&archive, entry, Part::read);
    let first = read(start)?;

    let (mut numbers, mut entries) = (FxHashMap::default(), indexmap::IndexMap::from([(&start.name, start)]));
    for path in first.uses().map(|own| &own.path).filter(|path| !path.is_empty()) {
        let entry = archive
            .named(path, source)
            .ok_or_else(|| Cause::Invalid(format!("{path} is not in the archive")))?;
        numbers.insert(path.clone(), entries.insert_full(&entry.name, entry).0);
    }
    let others = source.progress.map(0.4..0.5, entries.into_values().skip(1).collect(), read)?;
    let package = Package { parts: [first].into_iter().chain(others).collect(), numbers };

    let mut model = Model { stated: Stated::BOTH, ..Model::default() };
    objects::place(&package, &slicer::Project::read(&archive, source)?, &mut model, source)?;
    ensure!(!model.meshes.is_empty(), "the file holds no geometry");
    transform::convert(&mut model, transform::standing_up(Up::Z), package.parts[0].unit);
    Ok(model)
}

/// The part that the package's relationships name as its model.
fn start<'a>(archive: &'a Archive, source: &Source) -> Parsed<&'a Entry> {
    let stated = archive.named("/_rels/.rels", source).and_then(|entry| {
        let file = archive.read(entry, source).ok()?;
        let text = xml::decode(&file);
        let tree = Tree::parse(&text, source).ok()?;
        let model = tree.root().children().find(|own| own.attribute("Type").ends_with("/3dmodel"))?;
        archive.named(model.attribute("Target"), source)
    });
    let models = archive.entries().iter().filter(|entry| entry.name.to_lowercase().ends_with(".model"));
    let found = stated.or(models.min_by_key(|entry| entry.name.matches('/').count()));
    found.ok_or_else(|| Cause::invalid("this is not 3MF: the archive has no model in it"))
}

impl Archive<'_> {
    /// A part by its name in a package, which is a URL from the top.
    fn named(&self, name: &str, source: &Source) -> Option<&Entry> {
        let decoded = || percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        self.find(source.path(), name).or_else(|| self.find(source.path(), &decoded()))
    }
}
