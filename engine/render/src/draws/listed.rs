//! The software tier's draws: what the walk kept, at its level of detail, sorted into batches.

use std::ops::Range;

use longshot_gpu::{BufferSlice, DrawIndexed, Frame, RenderPass, Result, vk};
use rustc_hash::FxHashMap;

use super::gathered::{Gatherer, Loose};
use super::recorder::Recorder;
use super::{Purpose, Sight};
use crate::batch::{Batch, Entry, Layer};
use crate::detail::Sphere;
use crate::features::Surface;
use crate::resident::{CLUSTERS_A_RUN, Resident, ResidentGeometry};
use crate::visibility::{
    CLUSTER_ERROR, CullView, Kept, NO_DETAIL, Projector, Questions, Visible, largest_scale,
};

/// Sorting into batches undoes the order from near to far, so it is done within bands of distance: the nearest
/// this many instances, then four times as many, and so on.
const FIRST_BAND: usize = 256;
/// Clusters are joined into draws of about this many indices, short enough to sort by distance.
const MOST_JOINED_INDICES: usize = 6000;
/// Where only back faces can be dropped, a level is gathered if it has at most this many triangles; and only until
/// the view has the second count, so that its memory stays bounded.
const MOST_GATHERED_UNSIFTED: [usize; 2] = [2048, 3_000_000];
/// Beyond this many groups, those that have fallen empty are let go.
const MOST_KEPT_GROUPS: usize = 256;

/// A layer, a band and a batch, which sort in the order to draw them.
type Key = (Layer, u32, Batch);

/// What one batch has in one band.
struct Group<'a> {
    key: Key,
    draws: Vec<DrawIndexed>,
    loose: Vec<Loose<'a>>,
}

/// Kept between frames only so that a steady one allocates nothing.
#[derive(Default)]
struct Room {
    groups: Vec<Group<'static>>,
    places: FxHashMap<Key, usize>,
    clusters: Vec<(f32, Range<u32>)>,
}

impl Room {
    /// Collecting from a list's own iterator keeps its memory, which here outlives what the items borrowed.
    fn take_back(&mut self, mut groups: Vec<Group<'_>>) {
        if groups.len() > MOST_KEPT_GROUPS {
            groups.retain(|group| !group.draws.is_empty() || !group.loose.is_empty());
        }
        let emptied = |Group { key, mut draws, mut loose }| {
            draws.clear();
            loose.clear();
            Group { key, draws, loose: loose.into_iter().map_while(|_| None).collect() }
        };
        self.groups = groups.into_iter().map(emptied).collect();
        self.places.clear();
        self.places.extend(self.groups.iter().map(|group| group.key).zip(0..));
    }
}

enum Call {
    /// Records that count their instances in the list's entries.
    Draws(BufferSlice<'static>),
    /// An entry for each vertex, and so many indices.
    Gathered { entries: BufferSlice<'static>, indices: BufferSlice<'static>, count: u32 },
}

#[derive(Default)]
pub(super) struct Listed {
    pub visible: Visible,
    entries: Vec<Entry>,
    entries_on_device: Option<BufferSlice<'static>>,
    calls: Vec<(Batch, Call)>,
    gatherer: Gatherer,
    room: Room,
}

impl Listed {
    pub(super) fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.calls.iter().map(|(batch, _)| batch)
    }

    pub(super) fn fill(&mut self, frame: &mut Frame, scene: &Resident, sight: &Sight<'_>) -> Result<()> {
        let assets = &scene.assets;
        let is_whole = |mesh, error| {
            let is_full = |geometry: &ResidentGeometry| {
                error == NO_DETAIL
                    || (geometry.cluster_count == 0 && geometry.level_within(error).error < 0.0)
            };
            assets
                .parts(mesh)
                .is_some_and(|parts| parts.iter().all(|part| is_full(assets.geometry(part.geometry))))
        };
        let questions = Questions { takes_part: &|slot| sight.includes(scene, slot), is_whole: &is_whole };
        scene.visibility.cull(&sight.cull, &questions, &mut self.visible);

        let _span = tracing::debug_span!("list draws").entered();
        let projector = Projector::new(&sight.cull);
        let (groups, triangles) =
            group(&self.visible, &mut self.entries, &mut self.room, scene, sight, &projector);
        self.entries_on_device = Some(frame.transient(&self.entries)?);
        let loose = |number: usize| (groups[number].key.2, &groups[number].loose[..]);
        let mut gathered = self.gatherer.gather(groups.len(), loose, sight, &projector).iter().peekable();
        self.calls.clear();
        for (number, group @ Group { key: (.., batch), .. }) in groups.iter().enumerate() {
            if !group.draws.is_empty() {
                self.calls.push((*batch, Call::Draws(frame.transient(&group.draws)?)));
            }
            while let Some(chunk) = gathered.next_if(|chunk| chunk.group == number) {
                if !chunk.indices.is_empty() {
                    let (entries, indices) =
                        (frame.transient(&chunk.entries)?, frame.transient(&chunk.indices)?);
                    let batch = batch.with(Surface::GATHERED);
                    self.calls.push((
                        batch,
                        Call::Gathered { entries, indices, count: chunk.indices.len() as u32 },
                    ));
                }
            }
        }
        self.room.take_back(groups);
        self.visible.counters.triangles = triangles;
        Ok(())
    }

    pub(super) fn record(&self, pass: &mut RenderPass<'_>, recorder: &mut Recorder<'_, '_>) -> Result<()> {
        let Some(listed_entries) = self.entries_on_device else { return Ok(()) };
        for (batch, call) in &self.calls {
            if !recorder.prepare(pass, batch)? {
                continue;
            }
            match *call {
                Call::Draws(draws) => {
                    pass.vertex_buffer(0, listed_entries);
                    pass.index_buffer(
                        recorder.scene().assets.tables.indices.buffer.all(),
                        vk::IndexType::UINT32,
                    );
                    pass.draw_indexed_indirect(draws);
                }
                Call::Gathered { entries, indices, count } => {
                    pass.vertex_buffer(0, entries);
                    pass.index_buffer(indices, vk::IndexType::UINT32);
                    pass.draw_indexed(&DrawIndexed {
                        index_count: count,
                        instance_count: 1,
                        ..Default::default()
                    });
                }
            }
        }
        Ok(())
    }
}

/// The groups in the order to draw them, and their triangles.
fn group<'a>(
    visible: &'a Visible,
    entries: &mut Vec<Entry>,
    Room { groups, places, clusters }: &mut Room,
    scene: &'a Resident,
    sight: &Sight<'_>,
    projector: &Projector,
) -> (Vec<Group<'a>>, u64) {
    let mut groups: Vec<Group<'a>> = std::mem::take(groups);
    // After a frame that failed, the groups are gone.
    places.retain(|_, place| *place < groups.len());
    let (mut triangles, mut gathered) = (0, 0);
    entries.clear();
    for (number, kept) in visible.kept.iter().enumerate() {
        let band = (number * 4 / FIRST_BAND).max(1).ilog2() / 2;
        let pose = if kept.deformed { scene.poses.of(kept.slot) } else { None };
        for part in scene.assets.parts(kept.mesh).unwrap_or_default() {
            let (batch, entry) = part.of_instance(kept.slot, kept.mirrored, pose);
            if matches!(sight.purpose, Purpose::Shadow { .. }) && !batch.casts_shadow() {
                continue;
            }
            let geometry = scene.assets.geometry(part.geometry);
            let level = geometry.level_within(kept.allowed_error);
            let key = (batch.layer, if batch.layer == Layer::Opaque { band } else { 0 }, batch);
            let place = *places.entry(key).or_insert_with(|| {
                groups.push(Group { key, draws: Vec::new(), loose: Vec::new() });
                groups.len() - 1
            });
            let group = &mut groups[place];
            let (count, [most_each, most]) = (level.indices.len() / 3, MOST_GATHERED_UNSIFTED);
            let is_rigid = !batch.is_flat() && !batch.features.contains(Surface::DEFORMED);
            if let Some(addresses) = level.addresses.filter(|_| is_rigid)
                && (sight.cull.tests_centres() || (count <= most_each && gathered < most))
            {
                let own = || &*scene.visibility.mesh_kept(kept).primitives[part.rank as usize].geometry;
                group.loose.extend(Loose::of(kept, entry, level.copy.as_deref(), own, addresses));
                gathered += count;
                continue;
            }
            let first_instance = entries.len() as u32;
            entries.push(entry);
            let mut draw = |first_index, index_count| {
                group.draws.push(DrawIndexed {
                    index_count,
                    instance_count: 1,
                    first_index,
                    vertex_offset: 0,
                    first_instance,
                });
                triangles += if batch.is_flat() { 0 } else { u64::from(index_count / 3) };
            };
            match level.is_cut {
                true => choose_clusters(geometry, kept, &sight.cull, projector, visible, clusters, draw),
                false => draw(level.indices.start, level.indices.len() as u32),
            }
        }
    }
    groups.sort_unstable_by_key(|group| group.key);
    // Past the layers that are peeled, what is seen through blends in the order drawn.
    for group in groups.iter_mut().filter(|group| group.key.0 != Layer::Opaque) {
        group.draws.reverse();
        group.loose.reverse();
    }
    (groups, triangles + gathered as u64)
}

/// Calls `draw` with the indices of each cluster that suits the view, from near to far. Mirrors
/// `shaders/cull/clusters.comp`.
fn choose_clusters(
    geometry: &ResidentGeometry,
    kept: &Kept,
    view: &CullView,
    projector: &Projector,
    visible: &Visible,
    chosen: &mut Vec<(f32, Range<u32>)>,
    mut draw: impl FnMut(u32, u32),
) {
    let scale = largest_scale(&kept.linear);
    let place =
        |sphere: &Sphere| (kept.linear * sphere.centre + kept.origin, sphere.radius * scale + kept.rounding);
    let shows = |sphere: &Sphere, error: f32| {
        let (centre, radius) = place(sphere);
        error
            > if view.stages.levels_of_detail {
                CLUSTER_ERROR * projector.pixel_at(centre, radius) / scale
            } else {
                NO_DETAIL
            }
    };
    let runs = geometry.runs.iter().zip(geometry.clusters.chunks(CLUSTERS_A_RUN));
    let candidates =
        runs.filter(|((sphere, error), _)| shows(sphere, *error)).flat_map(|(_, clusters)| clusters);
    for cluster in
        candidates.filter(|own| shows(&own.parent, own.parent_error) && !shows(&own.own, own.own_error))
    {
        let (centre, radius) = place(&cluster.bounds);
        let half_size = glam::Vec3::splat(radius);
        let is_outside = view.stages.frustum && projector.excludes(centre, half_size);
        if !is_outside && !visible.hides(&projector.footprint(centre, half_size)) {
            // Neighbours in the table are neighbours in space, and each draw costs a software driver microseconds.
            match chosen.last_mut() {
                Some((_, last)) if last.end == cluster.first && last.len() < MOST_JOINED_INDICES => {
                    last.end += cluster.corners
                }
                _ => chosen.push((
                    projector.distance(centre, half_size),
                    cluster.first..cluster.first + cluster.corners,
                )),
            }
        }
    }
    chosen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.start.cmp(&b.1.start)));
    chosen.drain(..).for_each(|(_, indices)| draw(indices.start, indices.len() as u32));
}
