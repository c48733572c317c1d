//! On the hardware tier: every part of every instance, in pages of one batch each, for the device to cull.
//!
//! An entry never moves, so an edit rewrites one page. A workgroup culls one page, and what it keeps is packed in
//! the order of the pages, so the order of draws does not depend on which workgroup finishes first.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use longshot_gpu::vk::BufferUsageFlags as Usage;
use longshot_gpu::{Buffer, Frame, Gpu, Result};
use longshot_scene::frame::InstanceId;
use rustc_hash::FxHashMap;

use crate::batch::{Batch, Entry, Layer};
use crate::features::Surface;

/// The entries of a page, and the clusters of a task.
pub(crate) const LANES: u32 = 64;
const NONE: u32 = u32::MAX;
const HOLE: Entry = Entry { slot: NONE, part: 0, material: 0, own: 0 };
/// A batch has room for this many tasks, or for two instances of each of its large geometries if that is more. Any
/// further instance that is near enough to want clusters is drawn at one level.
const TASKS_A_BATCH: u32 = 4096;

struct Page {
    batch: Batch,
    /// A bit for each entry.
    used: u64,
    changed: bool,
}

#[derive(Clone, Copy)]
struct Link {
    /// The same instance's next entry.
    next: u32,
    /// The entry's geometry, if that is large.
    large: u32,
}

#[derive(Default)]
struct Bucket {
    pages: BTreeSet<u32>,
    with_room: BTreeSet<u32>,
    /// How many entries each large geometry has.
    large: FxHashMap<u32, u32>,
}

/// Mirrors `Bucket` in `shaders/cull/work.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BucketRecord {
    first_page: u32,
    pages: u32,
    first_draw: u32,
    most_tasks: u32,
    is_deformed: u32,
    is_flat: u32,
}

/// How much there is of some of the buckets, from the first on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub buckets: u32,
    pub pages: u32,
    pub tasks: u32,
    pub draws: u32,
}

pub(crate) struct Pages {
    pub entry_buffer: Buffer,
    /// Each page in use and its bucket, in the order of the buckets.
    pub order_buffer: Buffer,
    pub bucket_buffer: Buffer,
    /// For each bucket, the room for its draws.
    pub calls: Vec<(Batch, Range<u32>)>,
    pub opaque: Extent,
    pub all: Extent,
    buckets: BTreeMap<Batch, Bucket>,
    pages: Vec<Page>,
    free_pages: BTreeSet<u32>,
    changed_pages: Vec<u32>,
    entries: Vec<Entry>,
    links: Vec<Link>,
    /// By slot.
    first_entries: Vec<u32>,
    /// The order and the buckets must be written again.
    pub(super) is_rearranged: bool,
    /// Entries have been added since this was last cleared.
    pub(super) is_edited: bool,
}

impl Pages {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            entry_buffer: gpu.buffer("Entries", 0, Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER)?,
            order_buffer: gpu.buffer("Pages", 0, Usage::STORAGE_BUFFER)?,
            bucket_buffer: gpu.buffer("Buckets", 0, Usage::STORAGE_BUFFER)?,
            calls: Vec::new(),
            opaque: Extent::default(),
            all: Extent::default(),
            buckets: BTreeMap::new(),
            pages: Vec::new(),
            free_pages: BTreeSet::new(),
            changed_pages: Vec::new(),
            entries: Vec::new(),
            links: Vec::new(),
            first_entries: Vec::new(),
            is_rearranged: false,
            is_edited: false,
        })
    }

    fn places_of(&self, slot: InstanceId) -> impl Iterator<Item = u32> {
        let known = |place: u32| (place != NONE).then_some(place);
        let first = self.first_entries.get(slot.0 as usize).and_then(|&place| known(place));
        std::iter::successors(first, move |&place| known(self.links[place as usize].next))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.free_pages.len() == self.pages.len()
    }

    pub(super) fn is_mirrored(&self, slot: InstanceId) -> Option<bool> {
        self.places_of(slot).next().map(|place| self.pages[(place / LANES) as usize].batch.mirrored)
    }

    /// Gives an instance these entries, each with its geometry if that is large.
    pub(super) fn set(
        &mut self,
        slot: InstanceId,
        parts: impl Iterator<Item = (Batch, Entry, Option<u32>)> + Clone,
    ) {
        let listed = self
            .places_of(slot)
            .map(|at| (self.pages[(at / LANES) as usize].batch, self.entries[at as usize]));
        if listed.eq(parts.clone().map(|(batch, entry, _)| (batch, entry))) {
            return;
        }
        self.remove(slot);
        self.first_entries.resize(self.first_entries.len().max(slot.0 as usize + 1), NONE);
        let mut last: Option<u32> = None;
        for (batch, entry, large) in parts {
            let place = self.add(batch, entry, large);
            match last.replace(place) {
                Some(last) => self.links[last as usize].next = place,
                None => self.first_entries[slot.0 as usize] = place,
            }
        }
    }

    fn add(&mut self, batch: Batch, entry: Entry, large: Option<u32>) -> u32 {
        let bucket = self.buckets.entry(batch).or_default();
        let number = bucket.with_room.first().copied().unwrap_or_else(|| {
            let number = self.free_pages.pop_first().unwrap_or_else(|| {
                self.pages.push(Page { batch, used: 0, changed: false });
                self.entries.extend([HOLE; LANES as usize]);
                self.links.extend([Link { next: NONE, large: NONE }; LANES as usize]);
                self.pages.len() as u32 - 1
            });
            bucket.pages.insert(number);
            bucket.with_room.insert(number);
            self.is_rearranged = true;
            number
        });
        let page = &mut self.pages[number as usize];
        let lane = page.used.trailing_ones();
        (page.batch, page.used) = (batch, page.used | 1 << lane);
        if page.used == u64::MAX {
            bucket.with_room.remove(&number);
        }
        if let Some(geometry) = large {
            *bucket.large.entry(geometry).or_default() += 1;
            self.is_rearranged = true;
        }
        let place = number * LANES + lane;
        self.is_edited = true;
        self.links[place as usize] = Link { next: NONE, large: large.unwrap_or(NONE) };
        self.write(place, entry);
        place
    }

    fn write(&mut self, place: u32, entry: Entry) {
        self.entries[place as usize] = entry;
        if !std::mem::replace(&mut self.pages[(place / LANES) as usize].changed, true) {
            self.changed_pages.push(place / LANES);
        }
    }

    pub(super) fn remove(&mut self, slot: InstanceId) {
        let mut place =
            self.first_entries.get_mut(slot.0 as usize).map_or(NONE, |first| std::mem::replace(first, NONE));
        while let Some(&Link { next, large }) = self.links.get(place as usize) {
            self.write(place, HOLE);
            let (number, page) = (place / LANES, &mut self.pages[(place / LANES) as usize]);
            page.used &= !(1 << (place % LANES));
            let bucket = self.buckets.entry(page.batch).or_default();
            if let Some(users) = bucket.large.get_mut(&large) {
                *users -= 1;
                self.is_rearranged = true;
            }
            bucket.with_room.insert(number);
            if page.used == 0 {
                bucket.pages.remove(&number);
                bucket.with_room.remove(&number);
                self.free_pages.insert(number);
                self.is_rearranged = true;
            }
            place = next;
        }
    }

    pub(super) fn clear(&mut self) {
        (0..self.first_entries.len() as u32).for_each(|slot| self.remove(InstanceId(slot)));
    }

    /// `clusters_of` counts a geometry's clusters.
    pub(super) fn upload(&mut self, frame: &mut Frame, clusters_of: impl Fn(u32) -> u32) -> Result<()> {
        const PAGE: usize = LANES as usize;
        frame.reserve(&mut self.entry_buffer, size_of_val(&self.entries[..]) as u64)?;
        self.changed_pages.sort_unstable();
        let runs = self.changed_pages.chunk_by(|a, b| a + 1 == *b).map(|run| {
            let first = run[0] as usize * PAGE;
            ((first * size_of::<Entry>()) as u64, &self.entries[first..][..run.len() * PAGE])
        });
        frame.write_scattered(&self.entry_buffer, runs)?;
        self.changed_pages.drain(..).for_each(|page| self.pages[page as usize].changed = false);
        if self.is_rearranged {
            self.arrange(frame, clusters_of)?;
            self.is_rearranged = false;
        }
        Ok(())
    }

    fn arrange(&mut self, frame: &mut Frame, clusters_of: impl Fn(u32) -> u32) -> Result<()> {
        self.buckets.retain(|_, bucket| !bucket.pages.is_empty());
        let (mut order, mut records, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        let (mut opaque, mut all) = (Extent::default(), Extent::default());
        for (batch, bucket) in &mut self.buckets {
            bucket.large.retain(|_, users| *users > 0);
            let tasks = |most_users: u32| {
                let each = bucket.large.iter().map(|(&own, &users)| {
                    clusters_of(own).div_ceil(LANES).saturating_mul(users.min(most_users))
                });
                each.fold(0, u32::saturating_add)
            };
            let (most_tasks, pages) =
                (tasks(u32::MAX).min(tasks(2).max(TASKS_A_BATCH)), bucket.pages.len() as u32);
            order.extend(bucket.pages.iter().map(|&page| [page, all.buckets]));
            records.push(BucketRecord {
                first_page: all.pages,
                pages,
                first_draw: all.draws,
                most_tasks,
                is_deformed: batch.features.contains(Surface::DEFORMED).into(),
                is_flat: batch.is_flat().into(),
            });
            let draws = all.draws + (pages + most_tasks) * LANES;
            calls.push((*batch, all.draws..draws));
            all = Extent {
                buckets: all.buckets + 1,
                pages: all.pages + pages,
                tasks: all.tasks + most_tasks,
                draws,
            };
            if batch.layer == Layer::Opaque {
                opaque = all;
            }
        }
        frame.reserve(&mut self.order_buffer, size_of_val(&order[..]) as u64)?;
        frame.reserve(&mut self.bucket_buffer, size_of_val(&records[..]) as u64)?;
        frame.write_buffer(&self.order_buffer, 0, &order)?;
        frame.write_buffer(&self.bucket_buffer, 0, &records)?;
        (self.calls, self.opaque, self.all) = (calls, opaque, all);
        Ok(())
    }
}
