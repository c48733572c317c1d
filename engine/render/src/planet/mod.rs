//! Planets on the GPU: tiles of triangles that follow the eye, shaded for each pixel from the noise that made them.
//!
//! Every tile that a picture needs is made before it is drawn, so the picture depends on its view alone.

mod draw;
mod maps;
mod numbers;
mod tiles;
mod traced;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use longshot_globe::{CELLS, Eye};
use longshot_gpu::{Bind, Frame, RenderPass, Result};
use longshot_scene::frame::{Delta, Extracted, InstanceId};
use longshot_scene::planet::Body;
use longshot_scene::{Bounds, Projection, Solid};
use rustc_hash::FxBuildHasher;

use crate::Extensions;
use crate::camera::Camera;
use crate::drawable::{Chosen, Drawable, Occasion, Placed, Seen};
use crate::draws::Tools;
use crate::pipelines::Output;
use crate::rays::Traced;
use crate::resident::{Slots, Textures};
use crate::visibility::{CullView, Projector};
use draw::{Record, Shared};
use maps::Maps;
use tiles::Tiles;

/// A cell spans at most so many pixels, if that takes a reach within these bounds.
const CELL_PIXELS: f64 = 16.0;
const REACHES: [f64; 2] = [2.0, 5.0];

/// Makes renderers draw planets.
pub fn register(extensions: &mut Extensions) {
    extensions.add_drawable(|| {
        Box::new(Planets { placed: Placed::new(bounds), kept: BTreeMap::new(), shared: None })
    });
}

struct Planets {
    placed: Placed<Body>,
    kept: BTreeMap<InstanceId, Kept>,
    shared: Option<Shared>,
}

/// What is kept of one planet.
#[derive(Default)]
struct Kept {
    maps: Maps,
    tiles: Tiles,
    for_rays: traced::Pieces,
}

/// What one view draws.
#[derive(Default)]
struct InView {
    /// Each with its part of `records`, which runs from near to far.
    planets: Vec<(InstanceId, Range<usize>)>,
    records: Vec<Record>,
}

fn bounds(planet: &Extracted<Body>) -> Bounds {
    planet.data.tight_bounds(&planet.transform)
}

/// `None` for a planet that is scaled flat.
fn eye_of(Extracted { data: body, transform, .. }: &Extracted<Body>, view: &CullView) -> Option<Eye> {
    let to_globe = Some(body.placement(transform).inverse()).filter(|inverse| inverse.is_finite())?;
    let (position, half) = (to_globe.transform_point3(view.view.position), view.view.half_height_at(1.0));
    let reach = |focal: f64| (focal / (CELL_PIXELS * f64::from(CELLS))).clamp(REACHES[0], REACHES[1]);
    let rows = f64::from(view.size[1]);
    Some(match view.view.projection {
        Projection::Perspective { .. } => body.globe.eye(position, reach(0.5 * rows / half)),
        Projection::Orthographic { height, .. } => body
            .globe
            .eye(position, reach(rows))
            .without_perspective(height * to_globe.matrix3.x_axis.length()),
    })
}

impl Drawable for Planets {
    fn apply(&mut self, delta: &Delta, slots: &mut Slots, changed: &mut dyn FnMut(Bounds)) {
        self.placed.apply(delta, slots, changed);
    }

    fn upload(&mut self, frame: &mut Frame, textures: &mut Textures, sent: &mut u64) -> Result<()> {
        self.kept.retain(|slot, _| self.placed.contains_key(slot));
        for (slot, planet) in self.placed.iter() {
            if self.shared.is_none() {
                self.shared = Some(Shared::new(frame, textures)?);
            }
            self.kept.entry(*slot).or_default().maps.follow(frame, textures, &planet.data, sent)?;
        }
        Ok(())
    }

    fn follow(
        &mut self,
        frame: &mut Frame,
        _: &mut Textures,
        occasion: &Occasion<'_>,
        sent: &mut u64,
    ) -> Result<bool> {
        for (slot, kept) in &mut self.kept {
            let Some(planet) = self.placed.get(slot) else { continue };
            kept.tiles.follow(frame, planet, eye_of(planet, &occasion.view), sent)?;
        }
        Ok(false)
    }

    fn detail(&self) -> u64 {
        let bits = |eye: Eye| [eye.foot.x, eye.foot.y, eye.foot.z, eye.height, eye.reach].map(f64::to_bits);
        self.kept.values().fold(0, |sum, kept| FxBuildHasher.hash_one((sum, kept.tiles.eye().map(bits))))
    }

    fn bounds(&self) -> Bounds {
        self.placed.bounds()
    }

    fn bounds_of(&self, slot: InstanceId) -> Option<Bounds> {
        self.placed.bounds_of(slot)
    }

    fn cull(&self, view: &CullView, only: &dyn Fn(InstanceId) -> bool, chosen: &mut Chosen) -> Option<Seen> {
        let InView { planets, records } = chosen.get_or_default()?;
        planets.clear();
        records.clear();
        let mut depths = [f32::INFINITY, f32::NEG_INFINITY];
        for (&slot, kept) in self.kept.iter().filter(|(slot, _)| only(**slot)) {
            let (first, projector) = (records.len(), Projector::new(view));
            // What is beyond the horizon still keeps the sun off.
            for shown in kept.tiles.shown().iter().filter(|shown| view.depth_clamp || !shown.is_hidden) {
                let (centre, half_size) = projector.relative(shown.centre, shown.half_size);
                if !(view.stages.frustum && projector.excludes(centre, half_size)) {
                    let [near, far] = projector.depths(centre, half_size);
                    depths = [depths[0].min(near), depths[1].max(far)];
                    records.push(shown.record.at(shown.origin - view.view.position));
                }
            }
            planets.extend((first < records.len()).then_some((slot, first..records.len())));
        }
        let triangles = records.len() as u64 * u64::from(2 * CELLS * CELLS);
        (triangles > 0).then_some(Seen { depths, triangles })
    }

    fn traced(&mut self, view: &CullView) -> Vec<Traced> {
        let traced = |(slot, kept): (&InstanceId, &mut Kept)| {
            let planet = self.placed.get(slot)?;
            Some(kept.for_rays.traced(
                (*slot, planet),
                (&mut kept.tiles.meshes, &kept.maps),
                eye_of(planet, view)?,
                view,
            ))
        };
        self.kept.iter_mut().filter_map(traced).collect()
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
        // Lamps' maps are kept while the eye moves, and the tiles are not.
        let shared = self.shared.as_ref().filter(|_| output != Output::Shadow { orthographic: false });
        let Some((InView { planets, records }, shared)) = chosen.get().zip(shared) else { return Ok(()) };
        for (slot, range) in planets {
            let Some((placed, kept)) = self.placed.get(slot).zip(self.kept.get(slot)) else { continue };
            let Some(pipeline) = draw::pipeline(tools.pipelines, output, &placed.data)? else { continue };
            pass.pipeline(pipeline);
            lit.iter().try_for_each(|binds| pass.bind(0, binds))?;
            let (maps, tiles, records) = (&kept.maps, &kept.tiles, &records[range.clone()]);
            draw::Draw { slot: *slot, placed, maps, tiles, shared, records }
                .record(pass, tools, camera, output)?;
        }
        Ok(())
    }
}
