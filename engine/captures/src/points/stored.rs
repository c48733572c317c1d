//! The file of a cloud's hierarchy: the nodes' points, the nodes, the facts, and a footer.
//!
//! The footer has a checksum of the nodes and facts, and each node one of its points. So damage is found where it
//! is read, and the file is then built again.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use longshot_files::Cache;
use longshot_files::{Cause, Parsed};
use parking_lot::Mutex;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::spool::Spool;
use super::{Facts, Node, Point, PointTree, Scan, build};

/// Rises with any change to what is written.
const VERSION: u64 = 1;
/// So many points are read at a time, and about so many are built into a subtree at a time.
const SIZES: [usize; 2] = [1 << 20, 1 << 22];

/// Where a hierarchy is kept between runs.
#[derive(Clone)]
pub struct Place {
    pub cache: Arc<Cache>,
    /// A hash of all that the cloud's points depend on.
    pub key: u128,
}

#[derive(Default)]
pub(super) struct Store {
    /// A cached file is opened for each read, so that a scene can have more clouds than a process can open files.
    place: Option<Place>,
    /// Without a cache, the file.
    nameless: Mutex<Option<File>>,
    /// Reads the cloud's own file again. It is held while it does.
    scan: Mutex<Option<Box<Scan<'static>>>>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Footer {
    facts: Facts,
    nodes: u64,
    checksum: u64,
}

fn checksum(facts: &Facts, nodes: &[Node]) -> u64 {
    xxh3_64_with_seed(bytemuck::cast_slice(nodes), xxh3_64_with_seed(bytemuck::bytes_of(facts), VERSION))
}

impl PointTree {
    /// Knows the facts, and has no points to draw.
    pub fn measured(scan: &Scan<'_>) -> Parsed<Self> {
        let mut spool = Spool::new(None, SIZES[0]);
        scan(&mut |points| spool.add(points))?;
        Ok(Self { facts: spool.finish()?.0, nodes: Vec::new(), store: Store::default() })
    }

    /// What was built at `place`, if it is still there and its index is whole.
    pub fn cached(place: &Place) -> Option<Self> {
        let (mut file, mut footer) = (place.cache.open(place.key).ok()?, Footer::zeroed());
        let end = file.seek(SeekFrom::End(-(size_of::<Footer>() as i64))).ok()?;
        file.read_exact(bytemuck::bytes_of_mut(&mut footer)).ok()?;
        file.seek(SeekFrom::Start(end.checked_sub(footer.nodes.checked_mul(size_of::<Node>() as u64)?)?))
            .ok()?;
        let mut nodes = bytemuck::try_zeroed_vec(footer.nodes as usize).ok()?;
        file.read_exact(bytemuck::cast_slice_mut(&mut nodes)).ok()?;
        (checksum(&footer.facts, &nodes) == footer.checksum).then(|| {
            place.cache.touch(place.key);
            Self {
                facts: footer.facts,
                nodes,
                store: Store { place: Some(place.clone()), ..Store::default() },
            }
        })
    }

    /// Builds at `place`, or in a temporary file if there is none or it cannot be written. Once the points are read,
    /// `progress` is told the part that is done, and can stop the work.
    pub fn build(
        scan: &Scan<'_>,
        place: Option<&Place>,
        progress: &dyn Fn(f32) -> Parsed<()>,
    ) -> Parsed<Self> {
        Self::build_in_sizes(scan, place, SIZES, progress)
    }

    pub(super) fn build_in_sizes(
        scan: &Scan<'_>,
        place: Option<&Place>,
        [batch_size, chunk_size]: [usize; 2],
        progress: &dyn Fn(f32) -> Parsed<()>,
    ) -> Parsed<Self> {
        let unwritten = |fault| match fault {
            Cause::Io(error) => Cause::Io(io::Error::other(format!("its hierarchy of detail: {error}"))),
            other => other,
        };
        let scratch = place.and_then(|place| place.cache.scratch().ok());
        let mut spool = Spool::new(Some(scratch.map_or_else(tempfile::tempfile, Ok)?), batch_size);
        scan(&mut |points| spool.add(points).map_err(unwritten))?;
        let (facts, sample) = spool.finish().map_err(unwritten)?;
        let write = || {
            let bytes = facts.count * size_of::<Point>() as u64;
            let draft = place.and_then(|place| place.cache.begin(place.key, bytes).ok());
            let file = draft.as_ref().map_or_else(tempfile::tempfile, |draft| draft.handle())?;
            let mut out = BufWriter::with_capacity(1 << 20, &file);
            let nodes = build::build(spool, (&facts, &sample), chunk_size, &mut out, progress)?;
            let footer = Footer { facts, nodes: nodes.len() as u64, checksum: checksum(&facts, &nodes) };
            out.write_all(bytemuck::cast_slice(&nodes))?;
            out.write_all(bytemuck::bytes_of(&footer))?;
            out.into_inner().map_err(io::IntoInnerError::into_error)?;
            let store = match draft.map(longshot_files::Draft::finish).transpose()? {
                Some(()) => Store { place: place.cloned(), ..Store::default() },
                None => Store { nameless: Mutex::new(Some(file)), ..Store::default() },
            };
            Ok(Self { facts, nodes, store })
        };
        write().map_err(unwritten)
    }

    /// If its file is later found damaged or gone, it is built again from `scan`.
    #[must_use]
    pub fn rebuilt_from(self, scan: Box<Scan<'static>>) -> Self {
        *self.store.scan.lock() = Some(scan);
        self
    }

    /// A node's own points. It can take as long as building did.
    pub fn points_of(&self, node: u32) -> Parsed<Vec<Point>> {
        if let Some(points) = self.intact_points_of(node) {
            return Ok(points);
        }
        let lost =
            || Cause::invalid("its hierarchy of detail is damaged, and it has changed since it was read");
        let mut held = self.store.scan.lock();
        // Another thread may have mended it meanwhile.
        if let Some(points) = self.intact_points_of(node) {
            return Ok(points);
        }
        let scan = held.take().ok_or_else(lost)?;
        // A pool's thread would take up other work while it waits, which might come for the lock that it holds.
        let build = || Self::build(&*scan, self.store.place.as_ref(), &|_| Ok(()));
        let built = std::thread::scope(|scope| scope.spawn(build).join()).map_err(|_| lost())??;
        *self.store.nameless.lock() = built.store.nameless.into_inner();
        let points = self.intact_points_of(node).ok_or_else(lost)?;
        *held = Some(scan);
        Ok(points)
    }

    pub(super) fn intact_points_of(&self, node: u32) -> Option<Vec<Point>> {
        let Node { count, offset, checksum, .. } = self.nodes[node as usize];
        let mut points = bytemuck::zeroed_vec(count as usize);
        if count == 0 {
            return Some(points);
        }
        let bytes = bytemuck::cast_slice_mut(&mut points);
        let mut read =
            |mut file: &File| file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(bytes));
        match (&*self.store.nameless.lock(), &self.store.place) {
            (Some(file), _) => read(file).ok()?,
            (None, place) => {
                read(&place.as_ref().and_then(|place| place.cache.open(place.key).ok())?).ok()?
            }
        }
        (xxh3_64(bytes) == checksum).then_some(points)
    }
}
