//! Writes a world as a scene file, on all cores and a piece at a time.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use longshot_ecs::{Authored, DynComponent, Record, Registry, Uuid, World};
use rayon::prelude::*;
use serde_json::{Map, Value};

use super::layout::Layout;
use super::pairs::{FullPair, rules_value};
use super::paths;
use super::record::{Codec, Relink};
use super::sheet::{self, Globals};

/// Entities that one thread lays out at a time.
const PIECE: usize = 1024;
/// Pieces that are held in memory before they are written.
const PIECES_IN_FLIGHT: usize = 16;
/// Enough for a placed Block.
const BYTES_A_RECORD: usize = 512;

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
    Outline::of(world.into()).write(pieces(world.into()), path, relink, out)
}

/// What [`write()`] writes.
pub fn to_text(world: &World, path: &Path) -> String {
    let mut layout = Layout::default();
    write(world, path, &mut layout.bytes).expect("writing to memory cannot fail");
    layout.into_text()
}

/// Some records, in the order of the file.
pub trait Piece: IntoIterator<Item = Record> + Send {}

impl<T: IntoIterator<Item = Record> + Send> Piece for T {}

/// Every record, for [`Outline::write`]. They are copied by the threads that lay them out.
pub fn pieces(authored: Authored<'_>) -> impl Iterator<Item = io::Result<impl Piece>> + Send {
    let mut reading = Reading::default();
    let ids = std::iter::from_fn(move || reading.next_ids(authored)).filter(|ids| !ids.is_empty());
    ids.map(move |ids| Ok(ids.into_iter().filter_map(move |id| authored.record(id))))
}

/// Goes through the records of a world in the order of the file, in steps that are each soon done. The world may
/// change between them, if it is read as of one moment.
pub struct Reading {
    /// The index that the search for UUIDs has come to, until it ends.
    searched: Option<usize>,
    /// By their first byte, the lowest last. Each is sorted when its turn comes.
    buckets: Vec<Vec<Uuid>>,
    sorted: std::vec::IntoIter<Uuid>,
}

impl Default for Reading {
    fn default() -> Self {
        Self { searched: Some(0), buckets: vec![Vec::new(); 256], sorted: Vec::new().into_iter() }
    }
}

impl Reading {
    /// The UUIDs of the next piece, which are none after some steps; `None` at the end.
    pub fn next_ids(&mut self, authored: Authored<'_>) -> Option<Vec<Uuid>> {
        if let Some(first) = self.searched {
            let end = first + 16 * PIECE;
            self.searched = (end < authored.index_limit()).then_some(end);
            let others = self.searched.is_none().then(|| authored.other_ids()).into_iter().flatten();
            for id in authored.ids_within(first..end).chain(others) {
                self.buckets[usize::from(!id.as_bytes()[0])].push(id);
            }
            return Some(Vec::new());
        }
        if self.sorted.len() == 0 {
            let mut ids = self.buckets.pop()?;
            while ids.len() < PIECE && !self.buckets.is_empty() {
                ids.extend(self.buckets.pop().into_iter().flatten());
            }
            ids.sort_unstable_by_key(Uuid::as_u128);
            ids.dedup();
            self.sorted = ids.into_iter();
        }
        Some(self.sorted.by_ref().take(PIECE).collect())
    }
}

/// All of a file but its entities, copied from a world.
pub struct Outline {
    registry: Registry,
    common: Common,
    pairs: Vec<FullPair>,
}

impl Outline {
    pub fn of(authored: Authored<'_>) -> Self {
        let registry = authored.registry().clone();
        Self { registry, common: Common::of(authored), pairs: authored.pairs().collect() }
    }

    /// As [`write_relinked`], with these entities. It fails if they do.
    pub fn write(
        mut self,
        mut pieces: impl Iterator<Item = io::Result<impl Piece>> + Send,
        path: &Path,
        relink: &Relink<'_>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let _span = tracing::info_span!("write scene").entered();
        let folder = paths::folder_of(path);
        let codec = Codec { registry: &self.registry, folder: Some(&folder), relink: Some(relink) };
        let mut frame = sheet::begin(self.common.globals(codec));
        out.write_all(&std::mem::take(&mut frame.bytes))?;

        let lay_out = |piece| {
            let mut layout = Layout::within_list(2, PIECE * BYTES_A_RECORD);
            for record in piece {
                layout.item();
                codec.write(&record, &mut layout);
            }
            layout.bytes
        };
        let (mut ready, mut written) = (Vec::<Vec<u8>>::new(), 0);
        loop {
            let mut next = Ok(Vec::new());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    let taken: io::Result<Vec<_>> = pieces.by_ref().take(PIECES_IN_FLIGHT).collect();
                    next = taken.map(|taken| taken.into_par_iter().map(lay_out).collect());
                });
                ready.iter().filter(|text| !text.is_empty()).try_for_each(|text| {
                    written += 1;
                    // The first entity has no comma before it.
                    out.write_all(&text[usize::from(written == 1)..])
                })
            })?;
            ready = next?;
            if ready.is_empty() {
                break;
            }
        }
        frame.skip_items(written);

        self.pairs.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        sheet::end(&mut frame, self.pairs.into_iter().map(|pair| codec.write_pair(pair)));
        out.write_all(&frame.bytes)
    }
}

/// What belongs to no entity.
pub(super) struct Common {
    relations: Map<String, Value>,
    singletons: Vec<DynComponent>,
    unknown: Option<Arc<Map<String, Value>>>,
}

impl Common {
    pub(super) fn of(authored: Authored<'_>) -> Self {
        let relations = authored.defined_relations().into_iter();
        Self {
            relations: relations.map(|(name, rules)| (name.to_owned(), rules_value(rules))).collect(),
            singletons: authored.singletons().cloned().collect(),
            // Singletons that the registry does not know are kept under the nil UUID.
            unknown: authored.record(Uuid::nil()).and_then(|record| record.unknown),
        }
    }

    pub(super) fn globals(self, codec: Codec<'_>) -> Globals {
        let mut singletons = self.unknown.map(Arc::unwrap_or_clone).unwrap_or_default();
        let known =
            self.singletons.iter().map(|value| (value.name().to_owned(), codec.component_value(value)));
        singletons.extend(known);
        Globals { relations: self.relations, singletons }
    }
}
