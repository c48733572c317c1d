//! The scene as the renderer keeps it: assets and instances on the GPU, and what culling needs on the CPU.

mod assets;
mod changes;
mod geometry;
mod instances;
mod material;
mod slots;
mod textures;

use std::collections::BTreeMap;

use longshot_gpu::{Frame, Gpu, Result};
use longshot_scene::Bounds;
use longshot_scene::frame::{Delta, InstanceId, Light, Look};

use crate::Pacing;
use crate::drawable::Drawable;
use crate::pipelines::Layouts;
use crate::visibility::Visibility;
pub(crate) use assets::{Assets, Part};
pub(crate) use changes::Changes;
pub(crate) use geometry::STREAMS;
use instances::Instances;
pub(crate) use material::SLOT_COUNT;
pub(crate) use slots::Slots;
pub(crate) use textures::{Streamed, Surveyed, Textures};

/// The bytes of meshes after which an interactive frame leaves the rest to the next.
const UPLOAD_BUDGET: u64 = 24 << 20;

pub(crate) struct Resident {
    pub assets: Assets,
    pub slots: Slots,
    /// These three go by slots, not by the scene's ids.
    pub instances: Instances,
    pub drawables: Vec<Box<dyn Drawable>>,
    pub visibility: Visibility,
    /// In order, so that they add up alike on every run.
    pub lights: BTreeMap<InstanceId, Light>,
    pub look: Look,
    pub changes: Changes,
    /// Rises with everything that can change a picture.
    pub revision: u64,
    pub uploaded_bytes: u64,
}

impl Resident {
    pub(crate) fn new(frame: &mut Frame, drawables: Vec<Box<dyn Drawable>>) -> Result<Self> {
        let gpu: Gpu = frame.gpu().clone();
        Ok(Self {
            assets: Assets::new(frame)?,
            instances: Instances::new(&gpu)?,
            slots: Slots::default(),
            drawables,
            visibility: Visibility::default(),
            lights: BTreeMap::new(),
            look: Look::default(),
            changes: Changes::default(),
            revision: 0,
            uploaded_bytes: 0,
        })
    }

    pub(crate) fn apply(&mut self, delta: &Delta) {
        if delta.is_empty() {
            return;
        }
        self.revision += 1;
        if delta.reset {
            self.slots = Slots::default();
            self.lights.clear();
        }
        self.visibility.apply(delta, |id| self.slots.take(id));
        self.visibility.changed().iter().for_each(|&bounds| self.changes.note(self.revision, bounds));
        if delta.reset || !delta.removed.is_empty() {
            self.assets.plan_sweep();
        }
        for (id, instance) in &delta.instances {
            self.assets.request(&instance.mesh);
            self.instances.set(self.slots.take(*id), &instance.transform);
        }
        delta.moved.iter().for_each(|(id, transform)| self.instances.set(self.slots.take(*id), transform));
        for &(id, light) in &delta.lights {
            match light {
                Some(light) => self.lights.insert(id, light),
                None => self.lights.remove(&id),
            };
        }
        for drawable in &mut self.drawables {
            drawable.apply(delta, &mut self.slots, &mut |bounds| self.changes.note(self.revision, bounds));
        }
        if let Some(look) = &delta.look {
            self.look = look.clone();
        }
    }

    /// Holds everything that is drawn.
    pub(crate) fn bounds(&self) -> Bounds {
        self.drawables.iter().map(|drawable| drawable.bounds()).fold(self.visibility.bounds(), Bounds::union)
    }

    /// Holds what is drawn in one slot.
    pub(crate) fn bounds_of(&self, slot: InstanceId) -> Option<Bounds> {
        let others = self.drawables.iter().filter_map(|drawable| drawable.bounds_of(slot));
        others.chain(self.visibility.bounds_of(slot)).reduce(Bounds::union)
    }

    /// Sends what has changed to the GPU.
    pub(crate) fn upload(&mut self, frame: &mut Frame, layouts: &Layouts, pacing: Pacing) -> Result<()> {
        let _span = tracing::info_span!("Upload").entered();
        self.uploaded_bytes += self.instances.upload(frame)?;
        for drawable in &mut self.drawables {
            drawable.upload(frame, &mut self.assets.textures, &mut self.uploaded_bytes)?;
        }
        let late = self.assets.is_behind();
        let budget = if pacing == Pacing::Interactive { UPLOAD_BUDGET } else { u64::MAX };
        let limit = self.uploaded_bytes.saturating_add(budget);
        let result = self.assets.upload(frame, layouts, &mut self.uploaded_bytes, limit);
        if late {
            // Meshes have appeared in places that no delta names any more.
            self.revision += 1;
            self.changes.note(self.revision, self.visibility.bounds());
        }
        result
    }
}
