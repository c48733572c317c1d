//! From a file of points to a model, by way of the hierarchy of detail in the cache.

use std::io::{Read, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use longshot_capture_formats::ply::Layout;
use longshot_capture_formats::{About, Input};
use longshot_captures::points::{Place, PointTree, Scan, Sink};
use longshot_files::Cache;
use longshot_scene::Bounds;
use longshot_scene::asset::{Handle, Model, Stated, Survey};
use longshot_scene::captures::CloudPayload;
use longshot_scene::components::Transform;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::{Whence, model_of, report};
use crate::error::Parsed;
use crate::{Importer, Source, limits, mesh};

/// Rises with any change to what the decoders give.
const VERSION: u32 = 1;

/// A format of laser scans.
#[derive(Clone, Copy)]
pub(super) struct Scans {
    pub about: fn(&mut dyn Input) -> Parsed<About>,
    pub scan: fn(&mut dyn Input, &mut Sink<'_>) -> Parsed<()>,
}

impl Scans {
    pub(super) fn importer(self, name: &'static str, extensions: &'static [&'static str]) -> Importer {
        Importer::new(name, extensions, move |file, source| self.read(Whence::Memory(file.into()), source))
            .streaming(move |path, source| self.read(Whence::Disk(path.into()), source).map(Some))
    }

    fn read(self, file: Whence, source: &Source) -> Parsed<Model> {
        let about = (self.about)(&mut *file.open()?)?;
        let stated = Stated { unit: about.has_unit, ..Stated::BOTH };
        Ok(Model { stated, ..model(file, about, self.scan, source)? })
    }
}

pub(crate) fn read_ply(layout: Layout, file: Whence, source: &Source) -> Parsed<Model> {
    let mut about = About { count: layout.count(), ..About::default() };
    let mut unread = layout.unread();
    if unread.len() > 8 {
        unread.splice(8.., ["and more"]);
    }
    about
        .warnings
        .extend((!unread.is_empty()).then(|| format!("not read of each vertex: {}", unread.join(", "))));
    let others = layout.elements.iter().filter(|element| element.name != "vertex" && element.count > 0);
    about.warnings.extend(others.map(|element| format!("the element {} is not read", element.name)));
    model(file, about, move |input, sink| layout.scan(input, sink), source)
}

/// Tells one state of a file from any other. Reading all of one on disk would take as long as the cache saves.
fn key_of(file: &Whence) -> Parsed<u128> {
    const END: u64 = 1 << 16;
    let mut hash = Xxh3::with_seed(VERSION.into());
    match file {
        Whence::Memory(bytes) => hash.update(&xxh3_128(bytes).to_le_bytes()),
        Whence::Disk(path) => {
            let (metadata, mut input, mut ends) = (path.metadata()?, file.open()?, Vec::new());
            hash.update(
                format!("{:?} {} {:?}", path.canonicalize()?, metadata.len(), metadata.modified().ok())
                    .as_bytes(),
            );
            for start in [0, metadata.len().saturating_sub(END)] {
                input.seek(SeekFrom::Start(start))?;
                (&mut input).take(END).read_to_end(&mut ends)?;
            }
            hash.update(&ends);
        }
    }
    Ok(hash.digest128())
}

fn model(
    file: Whence,
    about: About,
    decode: impl Fn(&mut dyn Input, &mut Sink<'_>) -> Parsed<()> + Send + Sync + 'static,
    source: &Source,
) -> Parsed<Model> {
    let cache = source
        .options
        .cache
        .as_ref()
        .map(|cache| Cache::new(cache.join("points"), limits::CACHED_POINT_BYTES));
    let place =
        cache.map(|cache| key_of(&file).map(|key| Place { cache: Arc::new(cache), key })).transpose()?;
    let scan: Box<Scan<'static>> = Box::new(move |sink| decode(&mut *file.open()?, sink));
    let done = AtomicU64::new(0);
    let watched = |sink: &mut Sink<'_>| {
        scan(&mut |points| {
            report(
                source,
                0.0..0.4,
                done.fetch_add(points.len() as u64, Relaxed) as f32 / about.count.max(1) as f32,
            )?;
            sink(points)
        })
    };
    let tree = match place.as_ref().and_then(PointTree::cached) {
        Some(tree) => tree,
        None if source.options.without_texels => PointTree::measured(&watched)?,
        None => PointTree::build(&watched, place.as_ref(), &|part| report(source, 0.4..1.0, part))?,
    };
    about.warnings.into_iter().for_each(|warning| source.warn(warning));
    if tree.facts().left_out > 0 {
        source.warn("points that are not finite numbers were left out");
    }
    if tree.facts().grid.step > 0.001 {
        let (wide, step) = (tree.facts().extent.size().max_element() / 1000.0, tree.facts().grid.step);
        source.warn(format!("its points are spread over {wide:.0} km, so they are kept only to {step:.3} m"));
    }
    let origin = mesh::origin_of(Bounds { min: tree.facts().extent.min, max: tree.facts().extent.max });
    let payload = CloudPayload(Handle::new(tree.rebuilt_from(scan).relative_to(origin)));
    Ok(Model {
        survey: Some(Survey { system: about.system }),
        ..model_of(source, Transform::at(origin), payload)
    })
}
