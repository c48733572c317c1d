//! Point clouds: each picture chooses the nodes that its pixels can tell apart, draws those that are here as round
//! points, and shades them by their depth.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec2, DVec3, Mat4, UVec4, Vec2, Vec4};
use longshot_captures::points::{Point, Viewed, choose};
use longshot_gpu::vk::{self, DescriptorType as Type};
use longshot_gpu::{
    Attachment, Bind, Blend, Depth, Frame, GraphicsDesc, Image, Pipeline, Result, Targets, VertexBuffer,
};
use longshot_scene::Projection;
use longshot_scene::captures::{ColorBy, ShownPoints};
use longshot_scene::components::Quality;
use longshot_scene::frame::{Delta, Extracted, InstanceId};
use rustc_hash::FxHashSet;

use super::streaming::{Need, Nodes};
use super::{Cover, Placed, crop_records, from_eye, kept_side, sight};
use crate::shaders::{CAPTURES_EYE_DOME, CAPTURES_POINT, CAPTURES_POINT_COLOR, CAPTURES_POINT_ID};
use crate::{Plate, PlateCanvas, PlatePass};

/// Foliage and grazing views stack points behind each other. A picture reads at most so many for each gap squared,
/// and yet may always have the second number.
const MOST_LAYERS: f64 = 12.0;
const ALWAYS_ALLOWED: f64 = 400_000.0;
/// A point is at most this part of the picture's height across, within these pixels. Tiles' margins hold the largest.
const LARGEST: (f64, [f64; 2]) = (1.0 / 45.0, [8.0, 28.0]);

#[derive(Default)]
pub(super) struct Clouds {
    placed: Placed<ShownPoints>,
    nodes: Nodes,
}

/// Mirrors `shaders/captures/point.vert`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    to_clip: Mat4,
    anchor_and_id: UVec4,
    kept_side: Vec4,
    height: Vec4,
    intensity: Vec2,
    focal: f32,
    gap: f32,
    size: f32,
    largest: f32,
    eye_dome: [f32; 2],
}

/// The pixels that may lie between neighbouring points.
fn gap(quality: Quality) -> f64 {
    match quality {
        Quality::Low => 2.0,
        Quality::Medium => 1.4,
        Quality::High | Quality::Ultra => 1.0,
    }
}

/// The heights and the intensities at the ends of the ramps. All clouds share them, so that tiles of a survey match.
fn ranges(placed: &[(u32, &Extracted<ShownPoints>)]) -> [DVec2; 2] {
    let mut ranges = [DVec2::new(f64::INFINITY, f64::NEG_INFINITY); 2];
    for (_, Extracted { data, transform, .. }) in placed {
        let Some(facts) = data.tree.as_ref().map(|tree| tree.facts()) else { continue };
        let body = facts.body.transformed(transform);
        let (range, [low, high]) = match data.style.color_by {
            ColorBy::Height => (&mut ranges[0], [body.min.y, body.max.y]),
            ColorBy::Intensity => (&mut ranges[1], facts.intensities.map(f64::from)),
            ColorBy::Rgb | ColorBy::Class => continue,
        };
        *range = DVec2::new(range.x.min(low), range.y.max(high));
    }
    ranges
}

impl Record {
    /// Also gives the transform from the anchor's steps to the cloud's frame.
    fn new(
        pass: &PlatePass<'_>,
        (id, own): (u32, &Extracted<ShownPoints>),
        viewed: &Viewed<'_>,
        (coarseness, ranges): (f64, [DVec2; 2]),
    ) -> (Self, DAffine3) {
        let (grid, style, gpu) = (viewed.tree.facts().grid, &own.data.style, pass.frame.gpu());
        let anchor = grid.steps_to(viewed.sight.from_capture.inverse().translation);
        let to_cloud =
            DAffine3::from_translation(grid.place_of(anchor)) * DAffine3::from_scale(DVec3::splat(grid.step));
        let to_eye = from_eye(&pass.view, &own.transform) * to_cloud;
        let range = ranges[usize::from(style.color_by == ColorBy::Intensity)];
        let (low, high) = (style.low.unwrap_or(range.x), style.high.unwrap_or(range.y));
        // Where all are alike, they take the middle of the ramp.
        let (slope, start) = if (high - low).is_normal() { ((high - low).recip(), 0.0) } else { (0.0, 0.5) };
        let heights = DMat4::from(own.transform * to_cloud).row(1);
        let widest = if gpu.features().large_points { gpu.limits().point_size_range[1] } else { 1.0 };
        let record = Self {
            to_clip: (pass.drawn.clip_from_relative * DMat4::from(to_eye)).as_mat4(),
            anchor_and_id: anchor.extend(id),
            kept_side: kept_side(&pass.view, to_eye),
            height: (heights.truncate() * slope).extend((heights.w - low) * slope + start).as_vec4(),
            intensity: DVec2::new(slope, start - low * slope).as_vec2(),
            focal: (pass.whole.focal * grid.step * viewed.sight.scale()) as f32,
            gap: (viewed.gap * coarseness) as f32,
            size: style.size,
            largest: widest.min((pass.whole.size.y * LARGEST.0).clamp(LARGEST.1[0], LARGEST.1[1]) as f32),
            eye_dome: [style.eye_dome; 2],
        };
        (record, to_cloud)
    }
}

fn pipeline(pass: &mut PlatePass<'_>, cloud: &ShownPoints, format: vk::Format) -> Result<Option<Pipeline>> {
    let is_id = format == vk::Format::R32_UINT;
    let switches = [cloud.style.color_by as u32, cloud.crops.0.len().min(1) as u32, is_id.into(), 0, 0];
    pass.pipeline("Points", switches, move |gpu| {
        let points = VertexBuffer {
            stride: size_of::<Point>() as u32,
            per_instance: false,
            attributes: &[(0, vk::Format::R32G32B32_UINT, 0), (1, vk::Format::R32G32_UINT, 12)],
        };
        let desc = GraphicsDesc {
            sets: &[&gpu.set_layout("Points", &[Type::UNIFORM_BUFFER, Type::STORAGE_BUFFER])?],
            constants: &switches,
            vertex_buffers: &[points],
            topology: vk::PrimitiveTopology::POINT_LIST,
            colors: &[(format, Blend::Replace)],
            depth: Some(Depth::WRITE),
            ..GraphicsDesc::new(
                CAPTURES_POINT,
                Some(if is_id { CAPTURES_POINT_ID } else { CAPTURES_POINT_COLOR }),
            )
        };
        gpu.graphics_pipeline("Points", &desc)
    })
}

impl Clouds {
    fn draw_points(
        &mut self,
        pass: &mut PlatePass<'_>,
        format: vk::Format,
        targets: &Targets<'_>,
    ) -> Result<()> {
        let (placed, gap) = (self.placed.in_order(), gap(pass.quality));
        let clouds: Vec<_> =
            placed.iter().filter_map(|&own| Some((own, own.1.data.tree.as_ref()?))).collect();
        let viewed: Vec<_> = (clouds.iter())
            .map(|((_, own), tree)| Viewed { tree, sight: sight(pass, &own.transform, &own.data.crops), gap })
            .collect();
        // The other half is for what the next picture, or another view, needs.
        let budget = u64::from(pass.look.rendering.streaming_memory) << 20;
        let by_pixels = (pass.whole.size.element_product() / (gap * gap) * MOST_LAYERS).max(ALWAYS_ALLOWED);
        let choice = choose(&viewed, (budget / 2 / size_of::<Point>() as u64).min(by_pixels as u64));
        let needs: Vec<_> = (choice.wanted.iter())
            .map(|wanted| {
                let ((_, own), tree) = clouds[wanted.cloud];
                Need { tree, node: wanted.node, file: own.data.style.model.path() }
            })
            .collect();
        // First it lets go of what only its last picture needed, and then holds what is new.
        pass.keep(self.nodes.hold(&needs));
        self.nodes.fetch(pass.frame, &needs, budget, pass.waits)?;
        pass.keep(self.nodes.hold(&needs));

        let mut wanted: Vec<_> = choice.wanted.iter().zip(&needs).collect();
        wanted.sort_by_key(|(wanted, _)| wanted.cloud);
        let (ranges, mut runs) = (ranges(&placed), Vec::new());
        for run in wanted.chunk_by(|a, b| a.0.cloud == b.0.cloud) {
            let (own, viewed) = (clouds[run[0].0.cloud].0, &viewed[run[0].0.cloud]);
            let (record, to_cloud) = Record::new(pass, own, viewed, (choice.coarseness, ranges));
            let crops = pass.frame.transient(&crop_records(&own.1.data.crops, to_cloud))?;
            let binds = [pass.frame.transient(&[record])?, crops].map(Bind::Buffer);
            runs.extend(pipeline(pass, &own.1.data, format)?.map(|pipeline| (pipeline, binds, run)));
        }
        let mut drawing = pass.frame.render_pass("Points", targets, &[])?;
        for (pipeline, binds, run) in runs {
            drawing.pipeline(&pipeline);
            drawing.bind(0, &binds)?;
            for (wanted, need) in run {
                let Some(points) = self.nodes.points(need) else { continue };
                drawing.vertex_buffer(0, points.all());
                drawing.draw(0..wanted.count, 0..1);
                *pass.draws += 1;
            }
        }
        Ok(())
    }
}

impl Plate for Clouds {
    fn apply(&mut self, delta: &Delta, id_of: &mut dyn FnMut(InstanceId) -> u32) {
        if self.placed.apply(delta, id_of) {
            let trees: FxHashSet<_> =
                self.placed.data().filter_map(|own| Some(own.tree.as_ref()?.key())).collect();
            self.nodes.keep_only(|tree| trees.contains(&tree));
        }
    }

    fn is_empty(&self) -> bool {
        self.placed.0.is_empty()
    }

    fn upload(&mut self, frame: &mut Frame, _: bool) -> Result<bool> {
        // What a picture needs is known only as it is drawn, so that is when it waits.
        self.nodes.upload(frame, false)
    }

    fn uploaded_bytes(&self) -> u64 {
        self.nodes.uploaded_bytes
    }

    fn has_news(&self) -> bool {
        self.nodes.has_news()
    }

    fn is_preparing(&self) -> bool {
        self.nodes.is_reading()
    }

    fn draw(&mut self, pass: &mut PlatePass<'_>, canvas: &PlateCanvas) -> Result<()> {
        let plain = pass.image("Points", vk::Format::R8G8B8A8_UNORM)?;
        let depth = Some(Attachment::load(&canvas.surfaces));
        self.draw_points(
            pass,
            plain.format(),
            &Targets { colors: &[Attachment::clear(&plain, [0.0; 4])], depth },
        )?;

        let radius = (pass.whole.size.y / 540.0).round().clamp(1.0, 8.0);
        let run = match pass.view.projection {
            Projection::Perspective { .. } => DVec2::X,
            Projection::Orthographic { near, far, .. } => DVec2::Y / (far - near),
        };
        let [x, y] = (run * radius / pass.whole.focal).as_vec2().to_array().map(f32::to_bits);
        let shading = Cover {
            name: "Eye dome",
            shader: &CAPTURES_EYE_DOME,
            inputs: &[&plain, &canvas.surfaces],
            outputs: &[&canvas.colors, &canvas.depths],
            blend: Blend::Replace,
            depth: None,
            constants: [x, y, radius as u32, 0],
        };
        shading.draw(pass)
    }

    fn identify(&mut self, pass: &mut PlatePass<'_>, ids: &Image, depth: &Image) -> Result<()> {
        let targets = Targets { colors: &[Attachment::load(ids)], depth: Some(Attachment::load(depth)) };
        self.draw_points(pass, ids.format(), &targets)
    }
}
