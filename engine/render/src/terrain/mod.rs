//! Terrain on the GPU, drawn as instances of one square patch.

mod draw;
mod layers;
mod patches;
#[cfg(test)]
mod tests;
mod traced;
mod upload;

use std::collections::BTreeMap;
use std::ops::Range;

use longshot_gpu::{Bind, Frame, RenderPass, Result};
use longshot_scene::Bounds;
use longshot_scene::frame::{Delta, Extracted, InstanceId};
use longshot_scene::terrain::{Heightfield, PATCH};

use crate::Extensions;
use crate::camera::Camera;
use crate::drawable::{Chosen, Drawable, Placed, Seen};
use crate::draws::Tools;
use crate::pipelines::Output;
use crate::rays::Traced;
use crate::resident::{Slots, Textures};
use crate::visibility::CullView;
use patches::{Chooser, PatchRecord};
use upload::{Shared, Uploaded};

/// Makes renderers draw terrain.
pub fn register(extensions: &mut Extensions) {
    extensions.add_drawable(|| {
        Box::new(Terrains {
            placed: Placed::new(bounds),
            uploaded: BTreeMap::new(),
            for_rays: BTreeMap::new(),
            shared: None,
        })
    });
}

struct Terrains {
    placed: Placed<Heightfield>,
    uploaded: BTreeMap<InstanceId, Uploaded>,
    for_rays: BTreeMap<InstanceId, traced::Patches>,
    shared: Option<Shared>,
}

/// What one view draws.
#[derive(Default)]
struct InView {
    /// Each with its part of `patches`, which runs from near to far.
    terrains: Vec<(InstanceId, Range<usize>)>,
    patches: Vec<PatchRecord>,
    chooser: Chooser,
}

fn bounds(terrain: &Extracted<Heightfield>) -> Bounds {
    terrain.data.bounds().transformed(&terrain.transform)
}

impl Drawable for Terrains {
    fn apply(&mut self, delta: &Delta, slots: &mut Slots, changed: &mut dyn FnMut(Bounds)) {
        self.placed.apply(delta, slots, changed);
    }

    fn upload(&mut self, frame: &mut Frame, textures: &mut Textures, sent: &mut u64) -> Result<()> {
        self.uploaded.retain(|slot, _| self.placed.contains_key(slot));
        self.for_rays.retain(|slot, _| self.placed.contains_key(slot));
        for (slot, Extracted { data, .. }) in self.placed.iter() {
            if self.shared.is_none() {
                self.shared = Some(Shared::new(frame, textures)?);
            }
            if self.uploaded.get(slot).is_none_or(|uploaded| uploaded.field != *data) {
                let before = self.uploaded.remove(slot);
                self.uploaded.insert(*slot, Uploaded::new(frame, data.clone(), before, textures, sent)?);
            }
        }
        Ok(())
    }

    fn bounds(&self) -> Bounds {
        self.placed.bounds()
    }

    fn bounds_of(&self, slot: InstanceId) -> Option<Bounds> {
        self.placed.bounds_of(slot)
    }

    fn cull(&self, view: &CullView, only: &dyn Fn(InstanceId) -> bool, chosen: &mut Chosen) -> Option<Seen> {
        let InView { terrains, patches, chooser } = chosen.get_or_default()?;
        terrains.clear();
        patches.clear();
        let mut depths = [f32::INFINITY, f32::NEG_INFINITY];
        for (&slot, terrain) in self.placed.iter().filter(|(slot, _)| only(**slot)) {
            let first = patches.len();
            let [near, far] = chooser.choose(&terrain.data, &terrain.transform, view, patches);
            depths = [depths[0].min(near), depths[1].max(far)];
            terrains.extend((first < patches.len()).then_some((slot, first..patches.len())));
        }
        let triangles = patches.len() as u64 * u64::from(2 * PATCH * PATCH);
        (triangles > 0).then_some(Seen { depths, triangles })
    }

    fn traced(&mut self, view: &CullView) -> Vec<Traced> {
        let uploaded =
            self.placed.iter().filter_map(|(slot, placed)| Some((*slot, placed, self.uploaded.get(slot)?)));
        uploaded
            .map(|(slot, placed, own)| self.for_rays.entry(slot).or_default().traced(slot, placed, own, view))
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
        let Some((InView { terrains, patches, .. }, shared)) = chosen.get().zip(self.shared.as_ref()) else {
            return Ok(());
        };
        for (slot, range) in terrains {
            let Some((placed, own)) = self.placed.get(slot).zip(self.uploaded.get(slot)) else { continue };
            let Some(pipeline) = draw::pipeline(tools.pipelines, output, own)? else { continue };
            pass.pipeline(pipeline);
            lit.iter().try_for_each(|binds| pass.bind(0, binds))?;
            let draw = draw::Draw { slot: *slot, placed, own, shared, patches: &patches[range.clone()] };
            draw.record(pass, tools, camera, output)?;
        }
        Ok(())
    }
}
