//! The bodies in the table, and those that are being built for it.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use longshot_gpu::{Error, Frame, Result};
use longshot_scene::Bounds;
use longshot_scene::asset::HandleKey;
use longshot_scene::frame::{Deformation, InstanceId};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::body::{self, Built, MOST_PARTS, MOST_VERTICES, Source};
use super::emitters::Glowing;
use super::pool::Pool;
use crate::background::{Lane, Routine, Task};
use crate::layout::Texel;
use crate::resident::Table;

/// An interactive view builds poses of this many triangles at a time, and traces the others as they last were.
const POSED_AT_ONCE: usize = 1 << 18;
/// The bytes after which an interactive frame leaves the rest to the next.
const UPLOAD_BUDGET: u64 = 24 << 20;

/// Each part's geometry and flags, and the slot of the one instance that poses it, if any does.
type Key = (SmallVec<[(HandleKey, bool, bool); 1]>, Option<InstanceId>);

#[derive(Default)]
pub(super) struct Body {
    sources: Arc<[Source]>,
    posed_by: Option<(InstanceId, Arc<Deformation>)>,
    /// Whether it is among those that wait to be built.
    is_due: bool,
    /// No ray may be traced without it.
    is_needed: bool,
    /// `None` until it is first built.
    room: Option<Range<u32>>,
    pub bounds: Bounds,
    pub glowing: Vec<Glowing>,
}

impl Body {
    pub(super) fn is_built(&self) -> bool {
        self.room.is_some()
    }

    pub(super) fn root(&self) -> u32 {
        self.room.as_ref().map_or(0, |room| room.start)
    }
}

/// A body in another pose.
struct Reposed {
    number: u32,
    sources: Arc<[Source]>,
    pose: Option<Arc<Deformation>>,
    built: Built,
}

fn build_all(batch: &mut Vec<Reposed>) {
    batch.par_iter_mut().for_each(|own| own.built = body::build(&own.sources, own.pose.take().as_deref()));
}

#[derive(Default)]
pub(super) struct Bodies {
    pool: Pool<Key, Body>,
    tasks: VecDeque<(u32, Task<Built>)>,
    /// Those whose pose has changed.
    due: VecDeque<u32>,
    /// Builds a batch of those, and whether it has one.
    poser: Option<Routine<Vec<Reposed>>>,
    is_posing: bool,
    /// How many of those that are needed have never been built.
    missing: usize,
    /// Of poses that have been replaced, which the upper tree names until it is brought up to date.
    retired: Vec<Range<u32>>,
}

impl Bodies {
    pub(super) fn get(&self, number: u32) -> &Body {
        &self.pool[number]
    }

    pub(super) fn acquire(
        &mut self,
        sources: Vec<Source>,
        posed_by: Option<(InstanceId, Arc<Deformation>)>,
        is_needed: bool,
    ) -> Result<u32> {
        let parts = sources.iter().map(|own| (own.geometry.key(), own.is_seen_through, own.glows));
        let key = (parts.collect(), posed_by.as_ref().map(|(slot, _)| *slot));
        if let Some(number) = self.pool.acquire(&key) {
            return Ok(number);
        }
        if sources.len() > MOST_PARTS
            || sources.iter().any(|own| own.geometry.positions.len() > MOST_VERTICES)
        {
            return Err(Error::Unsupported(format!(
                "rays cannot meet a mesh of more than {MOST_PARTS} primitives, or one of more than {MOST_VERTICES} vertices"
            )));
        }
        let (sources, pose) = (Arc::<[Source]>::from(sources), posed_by.as_ref().map(|own| own.1.clone()));
        let number =
            self.pool.add(key, Body { sources: sources.clone(), posed_by, is_needed, ..Body::default() });
        self.missing += usize::from(is_needed);
        self.tasks
            .push_back((number, Task::start(Lane::Rays, move || body::build(&sources, pose.as_deref()))));
        Ok(number)
    }

    pub(super) fn release(&mut self, number: u32) {
        self.pool.release(number);
    }

    pub(super) fn pose(&mut self, number: u32, pose: &Arc<Deformation>) {
        let body = &mut self.pool[number];
        if let Some((_, own)) = body.posed_by.as_mut().filter(|(_, own)| !Arc::ptr_eq(own, pose)) {
            *own = pose.clone();
            self.due.extend((!std::mem::replace(&mut body.is_due, true)).then_some(number));
        }
    }

    fn start_poses(&mut self, most_triangles: usize) {
        self.is_posing = true;
        self.poser.get_or_insert_with(|| Routine::new(Lane::Rays, build_all)).start(|batch| {
            let mut triangles = 0;
            while triangles < most_triangles
                && let Some(number) = self.due.pop_front()
            {
                let body = &mut self.pool[number];
                body.is_due = false;
                triangles += body.sources.iter().map(|own| own.geometry.triangle_count()).sum::<usize>();
                let (sources, pose) = (body.sources.clone(), body.posed_by.clone().map(|(_, pose)| pose));
                batch.push(Reposed { number, sources, pose, built: Built::default() });
            }
        });
    }

    /// Whether each that is needed has been built, in some pose.
    pub(super) fn are_whole(&self) -> bool {
        self.missing == 0
    }

    pub(super) fn are_pending(&self) -> bool {
        !self.tasks.is_empty() || !self.due.is_empty() || self.is_posing
    }

    /// Whether none is being built. They arrive together, so that views are drawn again seldom.
    pub(super) fn are_ready(&self) -> bool {
        self.tasks.iter().rev().all(|(_, task)| task.is_done())
            && self.poser.as_ref().is_none_or(Routine::is_done)
    }

    /// Frees those that nothing uses.
    pub(super) fn sweep(&mut self, table: &mut Table<Texel>) {
        self.retired.drain(..).for_each(|room| table.release(room));
        let mut gone = Vec::new();
        for (number, body) in self.pool.sweep() {
            self.missing -= usize::from(body.is_needed && !body.is_built());
            body.room.into_iter().for_each(|room| table.release(room));
            gone.push(number);
        }
        if !gone.is_empty() {
            gone.sort_unstable();
            self.tasks.retain(|(number, _)| gone.binary_search(number).is_err());
            self.due.retain(|number| gone.binary_search(number).is_err());
        }
    }

    /// Takes in what has been built, or if it `waits` everything. `posed` gets the slots whose bodies changed.
    pub(super) fn upload(
        &mut self,
        frame: &mut Frame,
        table: &mut Table<Texel>,
        waits: bool,
        posed: &mut Vec<InstanceId>,
    ) -> Result<()> {
        let mut sent = 0;
        while let Some((number, task)) =
            self.tasks.pop_front_if(|(_, task)| waits || sent < UPLOAD_BUDGET && task.is_done())
        {
            sent += self.take_in((frame, table, posed), number, task.wait())?;
        }
        loop {
            if let Some(poser) = self.poser.take_if(|poser| self.is_posing && (waits || poser.is_done())) {
                self.is_posing = false;
                poser.wait(|batch| {
                    batch.drain(..).try_for_each(|Reposed { number, sources, built, .. }| {
                        // It may have gone meanwhile, and another have its number.
                        if self.pool.get(number).is_some_and(|body| Arc::ptr_eq(&body.sources, &sources)) {
                            self.take_in((frame, table, posed), number, built)?;
                        }
                        Ok::<_, Error>(())
                    })
                })?;
                self.poser = Some(poser);
            }
            // A body's first pose must not arrive after a later one.
            if self.is_posing || self.due.is_empty() || !self.tasks.is_empty() {
                return Ok(());
            }
            self.start_poses(if waits { usize::MAX } else { POSED_AT_ONCE });
            if !waits {
                return Ok(());
            }
        }
    }

    /// Returns the bytes sent.
    fn take_in(
        &mut self,
        (frame, table, posed): (&mut Frame, &mut Table<Texel>, &mut Vec<InstanceId>),
        number: u32,
        Built { records, bounds, glowing }: Built,
    ) -> Result<u64> {
        let (body, room) = (&mut self.pool[number], table.take(frame, body::texels_in(&records) as usize)?);
        let sent = table.stream(frame, room.start, records.into_iter().flatten().flatten())?;
        match body.room.replace(room) {
            Some(old) => self.retired.push(old),
            None => self.missing -= usize::from(body.is_needed),
        }
        (body.bounds, body.glowing) = (bounds, glowing);
        posed.extend(body.posed_by.as_ref().map(|(slot, _)| *slot));
        Ok(sent)
    }
}
