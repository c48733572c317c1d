//! Writes a world as a scene file, on all cores.

use std::io::{self, Write};
use std::path::Path;

use longshot_ecs::{Uuid, World};
use rayon::prelude::*;

use super::layout::Layout;
use super::pairs::{rules_value, with_data};
use super::paths;
use super::record::{Codec, Relink};
use super::sheet::{self, Globals};

/// Entities that one thread lays out at a time.
const CHUNK: usize = 1024;
/// Chunks that are held in memory before they are written.
const CHUNKS_IN_FLIGHT: usize = 32;

/// Writes what was authored in `world`, for a file at `path`, which is where asset paths start from.
pub fn write(world: &World, path: &Path, out: &mut impl Write) -> io::Result<()> {
    write_relinked(world, path, &Clone::clone, out)
}

/// As [`write()`], naming `relink`'s answer in the place of each asset.
pub fn write_relinked(
    world: &World,
    path: &Path,
    relink: &Relink<'_>,
    out: &mut impl Write,
) -> io::Result<()> {
    let _span = tracing::info_span!("write scene").entered();
    let folder = paths::folder_of(path);
    let codec = Codec { registry: world.registry(), folder: Some(&folder), relink: Some(relink) };
    let mut frame = sheet::begin(globals(world, codec));
    out.write_all(&std::mem::take(&mut frame.bytes))?;

    let mut ids = world.authored_ids();
    ids.par_sort_unstable_by_key(Uuid::as_u128);
    let mut ready: Vec<Vec<u8>> = Vec::new();
    for ids_in_flight in ids.chunks(CHUNK * CHUNKS_IN_FLIGHT) {
        let lay_out = |chunk: &[Uuid]| {
            let mut layout = Layout::within_list(2, chunk.first() != ids.first());
            for record in chunk.iter().filter_map(|&id| world.record(id)) {
                layout.item();
                codec.write(&record, &mut layout);
            }
            layout.bytes
        };
        let mut next = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| ids_in_flight.par_chunks(CHUNK).map(lay_out).collect_into_vec(&mut next));
            ready.iter().try_for_each(|chunk| out.write_all(chunk))
        })?;
        ready = next;
    }
    ready.iter().try_for_each(|chunk| out.write_all(chunk))?;
    frame.skip_items(ids.len());

    let mut pairs: Vec<_> = world.authored_pairs().collect();
    pairs.sort_unstable();
    sheet::end(&mut frame, pairs.into_iter().map(|pair| codec.write_pair(with_data(world, pair))));
    out.write_all(&frame.bytes)
}

/// What [`write()`] writes.
pub fn to_text(world: &World, path: &Path) -> String {
    let mut layout = Layout::default();
    write(world, path, &mut layout.bytes).expect("writing to memory cannot fail");
    layout.into_text()
}

pub(super) fn globals(world: &World, codec: Codec<'_>) -> Globals {
    // Singletons that the registry does not know are kept under the nil UUID.
    let unknown = world.record(Uuid::nil()).and_then(|record| record.unknown);
    let mut singletons = unknown.as_deref().cloned().unwrap_or_default();
    singletons
        .extend(world.singletons().map(|value| (value.name().to_owned(), codec.component_value(value))));
    let relations =
        world.defined_relations().map(|(name, rules)| (name.to_owned(), rules_value(rules))).collect();
    Globals { relations, singletons }
}
