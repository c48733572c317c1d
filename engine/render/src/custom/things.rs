//! The things of one [`Drawable`] in a resident scene: their sketches, and what each view and the rays take of them.

use std::borrow::Borrow;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::{DVec3, Vec2};
use longshot_gpu::{Bind, Error, Frame, RenderPass, Result};
use longshot_scene::Bounds;
use longshot_scene::asset::Topology;
use longshot_scene::frame::{Delta, Extracted, InstanceId, Look};
use rustc_hash::FxHashMap;

use super::drawable::{Code, Sketcher};
use super::pieces::{Buffers, Call, Record, Style};
use super::{Drawable, Parameters, Piece, Sketch, SurfaceShaders, Viewer};
use crate::camera::Camera;
use crate::drawable::{self, Chosen, Occasion, Seen};
use crate::draws::Tools;
use crate::layout::Texel;
use crate::pipelines::Output;
use crate::rays::{self, Traced};
use crate::resident::{Slots, Textures};
use crate::visibility::{CullView, Projector};

/// A header and a thing's numbers fill the least uniform buffer that a device may have.
const MOST_TEXELS: usize = 1024;
/// Views take turns, so this many of the latest eyes count as resting.
const RECENT: usize = 4;

pub(crate) fn maker<P: Parameters + Borrow<T>, T: 'static>(
    drawable: Drawable<T>,
    shaders: &SurfaceShaders,
) -> drawable::Maker {
    let kind = match drawable.shader {
        Code::Source(source) => shaders.add(source, P::members()),
        Code::BuiltIn(kind) => kind,
    };
    let (style, drawable) =
        (Style { name: drawable.name, kind, is_clear: drawable.is_clear }, Arc::new(drawable));
    Arc::new(move || {
        Box::new(Things::<P, T> {
            drawable: drawable.clone(),
            style,
            things: BTreeMap::new(),
            buffers: Buffers::default(),
            recent: VecDeque::with_capacity(RECENT),
            ray_viewer: Viewer::Probes,
            look: None,
        })
    })
}

struct Things<P, T> {
    drawable: Arc<Drawable<T>>,
    style: Style,
    /// By slot.
    things: BTreeMap<InstanceId, Thing<P, T>>,
    buffers: Buffers,
    recent: VecDeque<Moment>,
    ray_viewer: Viewer,
    /// The scene's, while there are things.
    look: Option<Look>,
}

/// An eye and a time.
type Moment = (DVec3, f64);

struct Thing<P, T> {
    placed: Extracted<P>,
    sketcher: Sketcher<T>,
    /// What the rasteriser's sketch was made for; `None` once the entity or the look has changed.
    made_for: Option<Moment>,
    drawn: Sketched,
    /// What rays were last given, and for what.
    traced: Option<((Moment, Viewer), Traced)>,
    bounds: Bounds,
}

#[derive(Default)]
struct Sketched {
    pieces: Vec<Piece>,
    /// A header, the parameters, and what was pushed.
    numbers: Vec<Texel>,
}

/// What one view draws.
#[derive(Default)]
struct InView {
    calls: Vec<Call>,
    records: Vec<Record>,
}

impl<P: Parameters + Borrow<T>, T> Thing<P, T> {
    fn sketch(&mut self, (eye, time): Moment, viewer: Viewer, look: &Look, into: &mut Sketched) {
        let (Sketched { pieces, numbers }, data) = (into, &*self.placed.data);
        pieces.clear();
        numbers.clear();
        numbers.push([0, (time as f32).to_bits(), 0, 0]);
        numbers
            .extend(data.bytes().as_chunks::<16>().0.iter().map(|texel| bytemuck::cast::<_, Texel>(*texel)));
        let placement = self.placed.transform;
        (self.sketcher)(data.borrow(), &mut Sketch { placement, eye, time, viewer, look, pieces, numbers });
        pieces.retain(|Piece { geometry, transform, .. }| {
            geometry.topology == Topology::Triangles && !geometry.indices.is_empty() && transform.is_finite()
        });
    }

    /// After the numbers come two texels for each piece, then the corners of each geometry; see `custom/traced.glsl`.
    fn for_rays(&mut self, slot: InstanceId, style: Style, key: (Moment, Viewer), look: &Look) -> Traced {
        if let Some((_, traced)) = self.traced.as_ref().filter(|(made_for, _)| *made_for == key) {
            return traced.clone();
        }
        let mut sketched = Sketched::default();
        self.sketch(key.0, key.1, look, &mut sketched);
        let Sketched { pieces, mut numbers } = sketched;
        let first_record = numbers.len();
        (numbers[0][0], numbers[0][2]) = (style.is_clear.into(), first_record as u32);
        numbers.resize(first_record + 2 * pieces.len(), [0; 4]);
        let mut corners = FxHashMap::default();
        for (index, Piece { geometry, own, .. }) in pieces.iter().enumerate() {
            let add_corners = || {
                let (first, uvs) = (numbers.len() as u32, geometry.uvs.iter().next());
                numbers.extend(geometry.normals.iter().enumerate().map(|(vertex, normal)| {
                    let [x, y, z] = normal.to_array().map(|part| u32::from((part * 32767.0) as i16 as u16));
                    let uv = uvs.and_then(|uvs| uvs.get(vertex)).unwrap_or(&Vec2::ZERO);
                    [x | y << 16, z, uv.x.to_bits(), uv.y.to_bits()]
                }));
                first
            };
            let is_smooth = key.1 == Viewer::Tracer;
            let first =
                if is_smooth { *corners.entry(geometry.key()).or_insert_with(add_corners) } else { 0 };
            numbers[first_record + 2 * index] = own.to_array().map(f32::to_bits);
            numbers[first_record + 2 * index + 1][0] = first;
        }
        let piece = |(own, Piece { geometry, transform, .. })| rays::Piece { geometry, transform, own };
        let pieces = (0..).zip(pieces).map(piece).collect();
        let traced = Traced { slot, kind: style.kind, numbers, textures: Vec::new(), pieces };
        self.traced.insert((key, traced)).1.clone()
    }
}

impl<P: Parameters + Borrow<T>, T: 'static> drawable::Drawable for Things<P, T> {
    fn apply(&mut self, delta: &Delta, slots: &mut Slots, changed: &mut dyn FnMut(Bounds)) {
        let mut gone = |thing: Thing<P, T>| thing.bounds.non_empty().into_iter().for_each(&mut *changed);
        if delta.reset {
            std::mem::take(&mut self.things).into_values().for_each(&mut gone);
        }
        if delta.look.is_some() {
            self.look = None;
            self.things.values_mut().for_each(|thing| (thing.made_for, thing.traced) = (None, None));
        }
        for (id, placed) in delta.extracts.of::<P>() {
            let slot = slots.take(*id);
            match (placed.clone(), self.things.get_mut(&slot)) {
                (Some(placed), Some(thing)) => {
                    (thing.placed, thing.made_for, thing.traced) = (placed, None, None)
                }
                (Some(placed), None) => {
                    let (sketcher, drawn) = ((self.drawable.sketcher)(), Sketched::default());
                    let thing = Thing {
                        placed,
                        sketcher,
                        made_for: None,
                        drawn,
                        traced: None,
                        bounds: Bounds::EMPTY,
                    };
                    self.things.insert(slot, thing);
                }
                (None, _) => self.things.remove(&slot).into_iter().for_each(&mut gone),
            }
        }
    }

    fn upload(&mut self, _: &mut Frame, _: &mut Textures, _: &mut u64) -> Result<()> {
        self.buffers.sweep();
        Ok(())
    }

    fn follow(
        &mut self,
        frame: &mut Frame,
        _: &mut Textures,
        occasion: &Occasion<'_>,
        sent: &mut u64,
    ) -> Result<bool> {
        if self.things.is_empty() {
            return Ok(false);
        }
        self.look.get_or_insert_with(|| occasion.look.clone());
        let (now, mut has_changed) = ((occasion.view.view.position, occasion.time), false);
        // A view is rasterised until it rests, so finer pieces would be made in vain.
        let rests = self.recent.contains(&now);
        self.ray_viewer =
            if occasion.is_traced && (rests || occasion.waits) { Viewer::Tracer } else { Viewer::Probes };
        if !rests {
            self.recent.truncate(RECENT - 1);
            self.recent.push_front(now);
        }
        for (slot, thing) in self.things.iter_mut().filter(|(_, thing)| thing.made_for != Some(now)) {
            // Not for the eye alone, or two views would make each other stale for ever.
            has_changed |= thing.made_for.is_none_or(|(_, time)| time != now.1);
            let mut drawn = std::mem::take(&mut thing.drawn);
            thing.sketch(now, Viewer::Rasteriser, occasion.look, &mut drawn);
            if drawn.numbers.len() > MOST_TEXELS {
                let (name, most) = (self.style.name, MOST_TEXELS - 1);
                return Err(Error::Invalid(format!(
                    "the drawable {name} has more than {most} fields and numbers"
                )));
            }
            drawn.numbers[0][0] = slot.0;
            if !drawn.pieces.is_sorted_by_key(|piece| piece.geometry.key()) {
                drawn.pieces.sort_by_key(|piece| piece.geometry.key());
            }
            drawn.pieces.iter().try_for_each(|piece| self.buffers.hold(frame, &piece.geometry, sent))?;
            let casters = drawn.pieces.iter().filter(|_| !self.style.is_clear);
            (thing.bounds, thing.made_for) = (casters.map(Piece::world_bounds).collect(), Some(now));
            thing.drawn = drawn;
        }
        Ok(has_changed && !self.style.is_clear)
    }

    fn moves_with_time(&self) -> bool {
        !self.things.is_empty()
    }

    fn is_clear(&self) -> bool {
        self.style.is_clear
    }

    /// Of those that cast shadows.
    fn bounds(&self) -> Bounds {
        self.things.values().map(|thing| thing.bounds).collect()
    }

    fn bounds_of(&self, slot: InstanceId) -> Option<Bounds> {
        self.things.get(&slot)?.bounds.non_empty()
    }

    fn cull(&self, view: &CullView, only: &dyn Fn(InstanceId) -> bool, chosen: &mut Chosen) -> Option<Seen> {
        let InView { calls, records } = chosen.get_or_default()?;
        calls.clear();
        records.clear();
        let projector = (!self.things.is_empty()).then(|| Projector::new(view))?;
        let (mut near, mut far, mut triangles) = (f32::INFINITY, f32::NEG_INFINITY, 0);
        for (&slot, thing) in self.things.iter().filter(|(slot, _)| only(**slot)) {
            for piece in &thing.drawn.pieces {
                let bounds = piece.world_bounds();
                let (centre, half) = projector.relative(bounds.centre(), bounds.size().as_vec3() * 0.5);
                if view.stages.frustum && projector.excludes(centre, half) {
                    continue;
                }
                let depths = projector.depths(centre, half);
                (near, far) = (near.min(depths[0]), far.max(depths[1]));
                triangles += piece.geometry.triangle_count() as u64;
                Call::extend(calls, slot, piece, records.len());
                records.push(Record::new(piece, projector.eye));
            }
        }
        // Shadow maps need not reach as far as a clear thing does, but only as far as the scene's shadows.
        let far = if self.style.is_clear { far.min(near.max(1.0) * 16.0) } else { far };
        (triangles > 0).then_some(Seen { depths: [near, far], triangles })
    }

    fn traced(&mut self, _: &CullView) -> Vec<Traced> {
        let (style, viewer) = (self.style, self.ray_viewer);
        let Some(look) = &self.look else { return Vec::new() };
        let things = self.things.iter_mut();
        things
            .filter_map(|(slot, thing)| Some(thing.for_rays(*slot, style, (thing.made_for?, viewer), look)))
            .collect()
    }

    fn record(
        &self,
        pass: &mut RenderPass<'_>,
        tools: &mut Tools<'_>,
        chosen: &Chosen,
        camera: &Camera,
        output: Output,
        lit: Option<&[Bind<'_>]>,
    ) -> Result<()> {
        let Some(InView { calls, records }) = chosen.get::<InView>().filter(|own| !own.calls.is_empty())
        else {
            return Ok(());
        };
        let Some(mut recorder) = self.style.begin(pass, tools, camera, output, lit)? else { return Ok(()) };
        for calls in calls.chunk_by(|a, b| a.slot == b.slot) {
            let Some(thing) = self.things.get(&calls[0].slot) else { continue };
            recorder.draw(&thing.drawn.numbers, calls, records, &self.buffers)?;
            tools.stats.draws += calls.len() as u32;
        }
        Ok(())
    }
}
