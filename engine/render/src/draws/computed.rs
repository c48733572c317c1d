//! The hardware tier's draws, chosen by the shaders in `shaders/cull`.
//!
//! The first phase guesses the occluders: what the last picture's depth did not hide or, without one, what is large.
//! Their depth is drawn from this view, and the second phase lists all that it does not hide. So a poor guess, as
//! after a cut, costs time and never a pixel. The processor's work is a few commands for each batch.

use std::collections::VecDeque;

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Vec2, Vec3};
use longshot_gpu::vk::{self, BufferUsageFlags as Usage};
use longshot_gpu::{
    Attachment, Bind, Buffer, DrawIndexed, Frame, Gpu, Image, Readback, RenderPass, Result, Targets, Use,
};

use super::pyramid::Pyramid;
use super::recorder::{Drawing, Recorder};
use super::{Kernels, Purpose, Sight, Tools};
use crate::batch::Layer;
use crate::camera::Camera;
use crate::cell;
use crate::pipelines::Output;
use crate::resident::{Extent, LANES, Pages};
use crate::visibility::{CLUSTER_ERROR, Counters, LEVEL_ERROR, Projector};

/// Without an earlier picture, an occluder spans this part of the picture's height.
const LEAST_OCCLUDER: f32 = 0.02;
/// Every device allows this many workgroups along an axis.
const MOST_GROUPS: u32 = 65_535;
const DRAW_BYTES: u64 = size_of::<DrawIndexed>() as u64;
/// Of `Result` in `shaders/cull/work.glsl`, which starts with the count of draws.
const RESULT_BYTES: u64 = 16;
/// A view and its shadow maps have at most this many sizes.
const MOST_PYRAMIDS: usize = 3;

/// Mirrors `View` in `shaders/cull/work.glsl`, which explains each field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ViewRecord {
    to_pixels: [f32; 16],
    to_pyramid: [f32; 16],
    cell: [u32; 4],
    offset: Vec3,
    focal: f32,
    forward: Vec3,
    least_size: f32,
    region_centre: Vec3,
    level_error: f32,
    region_half_size: Vec3,
    cluster_error: f32,
    range: Vec2,
    size: Vec2,
    pages: u32,
    perspective: u32,
    tests_frustum: u32,
    tests_size: u32,
    tests_pyramid: u32,
    chooses_detail: u32,
    tests_selection: u32,
    buckets: u32,
}

impl ViewRecord {
    /// For every test but occlusion.
    fn new(sight: &Sight<'_>, samples: u32) -> Self {
        let (camera, stages, projector) = (sight.camera, sight.cull.stages, Projector::new(&sight.cull));
        let (cell, offset) = cell::split(camera.view.position);
        let region = if let Purpose::Shadow { casters, .. } = sight.purpose { casters } else { None };
        let to_pixels = to_pixels(camera, camera.view.position);
        Self {
            to_pixels,
            to_pyramid: to_pixels,
            cell,
            offset,
            focal: projector.focal,
            forward: camera.view.forward().as_vec3(),
            region_centre: region.map_or(Vec3::ZERO, |region| camera.relative(region.centre())),
            region_half_size: region.map_or(Vec3::MAX, |region| (region.size() * 0.5).as_vec3()),
            level_error: LEVEL_ERROR,
            cluster_error: CLUSTER_ERROR,
            range: Vec2::from(projector.range).clamp(Vec2::MIN, Vec2::MAX),
            size: camera.size.as_vec2(),
            perspective: projector.perspective.into(),
            tests_frustum: stages.frustum.into(),
            tests_size: (stages.small_objects && samples == 1).into(),
            chooses_detail: stages.levels_of_detail.into(),
            tests_selection: matches!(sight.purpose, Purpose::Outline(_)).into(),
            ..Self::zeroed()
        }
    }
}

/// From positions relative to `origin`, to (x, y, depth, 1) times w, with x and y in the camera's pixels.
fn to_pixels(camera: &Camera, origin: DVec3) -> [f32; 16] {
    let half = (camera.size.as_dvec2() * 0.5).extend(0.0);
    let viewport = DMat4::from_translation(half) * DMat4::from_scale(half.with_z(1.0));
    (viewport * camera.clip_from_relative() * DMat4::from_translation(origin - camera.view.position))
        .as_mat4()
        .to_cols_array()
}

/// The buffers that culling writes, as `shaders/cull/work.glsl` names them.
struct Work {
    choices: Buffer,
    sums: Buffer,
    tasks: Buffer,
    totals: Buffer,
    groups: Buffer,
    results: Buffer,
    draws: Buffer,
}

pub(super) struct Computed {
    work: Work,
    /// The latest last.
    pyramids: Vec<Pyramid>,
    /// What the latest pyramid shows, if that was a picture.
    earlier: Option<Camera>,
    arriving: VecDeque<Readback>,
    counters: Counters,
}

impl Computed {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let buffer = |name, bytes| gpu.buffer(name, bytes, Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER);
        let work = Work {
            choices: buffer("Culling's choices", 0)?,
            sums: buffer("Culling's sums", 0)?,
            tasks: buffer("Cluster tasks", 0)?,
            totals: buffer("Culling's totals", 32)?,
            groups: buffer("Cluster workgroups", 0)?,
            results: buffer("Draw counts", 0)?,
            draws: buffer("Draws", 0)?,
        };
        Ok(Self {
            work,
            pyramids: Vec::new(),
            earlier: None,
            arriving: VecDeque::new(),
            counters: Counters::default(),
        })
    }

    pub(super) fn forget(&mut self) {
        self.earlier = None;
    }

    pub(super) fn pyramid(&self) -> Option<&Image> {
        self.pyramids.last().map(|pyramid| &pyramid.image)
    }

    pub(super) fn counters(&mut self) -> Counters {
        while let Some(totals) = self.arriving.pop_front_if(|totals| totals.has_arrived()) {
            if let Ok(&[drawn, outside, too_small, occluded, low, high, ..]) =
                totals.wait_as::<u32>().as_deref()
            {
                let triangles = u64::from(low) | u64::from(high) << 32;
                self.counters =
                    Counters { drawn, outside, too_small, occluded, triangles, ..Counters::default() };
            }
        }
        self.counters
    }

    /// `draw_others` adds the occluders that are not meshes.
    pub(super) fn fill(
        &mut self,
        frame: &mut Frame,
        tools: &mut Tools<'_>,
        (pages, kernels): (&Pages, &Kernels),
        sight: &Sight<'_>,
        draw_others: impl FnOnce(&mut RenderPass<'_>, &mut Tools<'_>, &Drawing<'_>) -> Result<()>,
    ) -> Result<()> {
        let (scene, camera) = (tools.scene, sight.camera);
        self.work.reserve(frame, pages.all)?;
        let (output, samples) = match sight.purpose {
            Purpose::Picture { samples } => (Some(Output::Depth { samples }), samples),
            Purpose::Shadow { orthographic, .. } => (Some(Output::Shadow { orthographic }), 1),
            Purpose::Outline(_) => (None, 1),
        };
        let selected = if let Purpose::Outline(selection) = sight.purpose {
            selection.by_slot(&scene.slots)
        } else {
            Vec::new()
        };
        let phase = Phase { tables: &scene.tables(), selected: &selected, pages, kernels };
        let (view, white) = (ViewRecord::new(sight, samples), &scene.assets.textures.white);
        let is_picture = matches!(sight.purpose, Purpose::Picture { .. });
        let earlier =
            self.earlier.take().filter(|earlier| earlier.is_perspective() == camera.is_perspective());

        match output.filter(|_| sight.cull.stages.occlusion && scene.visibility.is_worth_occluding()) {
            None => self.work.cull(frame, "Cull", &phase, (view, pages.all), white)?,
            Some(output) => {
                let known = self.pyramids.iter().position(|pyramid| pyramid.fits(camera.size, samples));
                let earlier = earlier.filter(|_| known.is_some_and(|known| known + 1 == self.pyramids.len()));
                let pyramid = match known {
                    Some(known) => self.pyramids.remove(known),
                    None => Pyramid::new(frame.gpu(), camera.size, samples)?,
                };
                let (guess, hiding) = match earlier {
                    Some(earlier) => {
                        let to_pyramid = to_pixels(&earlier, camera.view.position);
                        (ViewRecord { to_pyramid, tests_pyramid: 1, ..view }, &pyramid.image)
                    }
                    None => (ViewRecord { least_size: LEAST_OCCLUDER * view.size.y, ..view }, white),
                };
                self.work.cull(frame, "Cull occluders", &phase, (guess, pages.opaque), hiding)?;
                let drawing = Drawing::new(camera, output, &[Layer::Opaque]);
                let depth = Targets::depth(Attachment::clear_depth(&pyramid.depth, 0.0));
                let mut pass = frame.render_pass("Occluders", &depth, &[])?;
                self.record(&mut pass, &mut Recorder::new(tools, &drawing), pages)?;
                draw_others(&mut pass, tools, &drawing)?;
                drop(pass);
                pyramid.build(frame, kernels)?;
                self.work.cull(
                    frame,
                    "Cull",
                    &phase,
                    (ViewRecord { tests_pyramid: 1, ..view }, pages.all),
                    &pyramid.image,
                )?;
                let kept = if is_picture { 0 } else { MOST_PYRAMIDS - 1 };
                self.pyramids.drain(..self.pyramids.len().saturating_sub(kept));
                self.pyramids.push(pyramid);
                self.earlier = is_picture.then_some(*camera);
            }
        }
        if is_picture {
            self.counters();
            self.arriving.push_back(frame.read_buffer(&self.work.totals)?);
        }
        Ok(())
    }

    pub(super) fn record(
        &self,
        pass: &mut RenderPass<'_>,
        recorder: &mut Recorder<'_, '_>,
        pages: &Pages,
    ) -> Result<()> {
        pass.vertex_buffer(0, pages.entry_buffer.all());
        pass.index_buffer(recorder.scene().assets.tables.indices.buffer.all(), vk::IndexType::UINT32);
        for (bucket, (batch, room)) in (0..).zip(&pages.calls) {
            if recorder.prepare(pass, batch)? {
                let draws = self
                    .work
                    .draws
                    .slice(u64::from(room.start) * DRAW_BYTES..u64::from(room.end) * DRAW_BYTES);
                pass.draw_indexed_counted(
                    draws,
                    self.work.results.slice(bucket * RESULT_BYTES..(bucket + 1) * RESULT_BYTES),
                );
            }
        }
        Ok(())
    }
}

/// What both phases of a view read.
struct Phase<'a> {
    tables: &'a [Bind<'a>],
    /// A bit for each slot.
    selected: &'a [u64],
    pages: &'a Pages,
    kernels: &'a Kernels,
}

impl Work {
    fn reserve(&mut self, frame: &mut Frame, all: Extent) -> Result<()> {
        let groups = u64::from(all.pages.max(all.tasks));
        let sizes = [
            (&mut self.choices, groups * u64::from(LANES) * 4),
            (&mut self.sums, groups * 8),
            (&mut self.tasks, u64::from(all.tasks) * 16),
            (&mut self.results, u64::from(all.buckets) * RESULT_BYTES),
            (&mut self.draws, u64::from(all.draws) * DRAW_BYTES),
        ];
        sizes.into_iter().try_for_each(|(buffer, bytes)| frame.reserve(buffer, bytes).map(drop))
    }

    /// Writes the draws of the buckets in `extent`.
    fn cull(
        &self,
        frame: &mut Frame,
        name: &'static str,
        &Phase { tables, selected, pages, kernels }: &Phase<'_>,
        (view, extent): (ViewRecord, Extent),
        pyramid: &Image,
    ) -> Result<()> {
        frame.fill_buffer(&self.totals, 0);
        if extent.pages == 0 {
            return Ok(());
        }
        frame.fill_buffer(&self.groups, 0);
        let (view, selected) = (
            frame.transient(&[ViewRecord { pages: extent.pages, buckets: extent.buckets, ..view }])?,
            frame.transient(selected)?,
        );
        let written = [&self.choices, &self.sums, &self.tasks, &self.totals, &self.results, &self.draws];
        let scene = [&pages.entry_buffer, &pages.order_buffer, &pages.bucket_buffer];
        let buffers = scene.into_iter().chain(written).chain([&self.groups]).map(Buffer::all);
        let binds: Vec<_> = [view, selected]
            .into_iter()
            .chain(buffers)
            .map(Bind::Buffer)
            .chain([Bind::Image(pyramid)])
            .collect();
        let writes = written.map(Use::Write);

        let mut pass = frame.compute_pass(name, &[Use::Sample(pyramid), Use::Write(&self.groups)])?;
        pass.pipeline(&kernels.entries);
        pass.bind(0, &binds)?;
        pass.bind(1, tables)?;
        let [by_page, by_bucket] = [extent.pages, extent.buckets].map(|count| {
            let rows = count.div_ceil(MOST_GROUPS);
            [count.div_ceil(rows), rows, 1]
        });
        let steps = [
            (&kernels.entries, Some(by_page)),
            (&kernels.sum[0], Some(by_bucket)),
            (&kernels.write_entries, Some(by_page)),
            (&kernels.clusters, None),
            (&kernels.sum[1], Some(by_bucket)),
            (&kernels.write_clusters, None),
        ];
        for (kernel, groups) in steps.into_iter().take(if extent.tasks > 0 { 6 } else { 3 }) {
            pass.pipeline(kernel);
            pass.then(&writes);
            match groups {
                Some(groups) => pass.dispatch(groups),
                None => {
                    pass.then(&[Use::Read(&self.groups)]);
                    pass.dispatch_indirect(self.groups.all());
                }
            }
        }
        pass.then(&[Use::Read(&self.results), Use::Read(&self.draws)]);
        Ok(())
    }
}
