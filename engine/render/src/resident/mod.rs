//! The scene as the renderer keeps it: assets and instances in tables on the GPU, and what culling needs on the CPU.

mod assets;
mod changes;
mod color_table;
mod earlier;
mod geometry;
mod instances;
mod material;
mod pages;
mod poses;
mod profiles;
mod rays;
mod slots;
mod table;
mod tables;
mod texture_sets;
mod textures;

use std::collections::BTreeMap;

use longshot_gpu::{Bind, Frame, Gpu, Result, Tier};
use longshot_scene::Bounds;
use longshot_scene::air::Air;
use longshot_scene::frame::{Delta, InstanceId, Light, Look};

use crate::camera::Camera;
use crate::drawable::{Drawable, Occasion};
use crate::passes::Plan;
use crate::pipelines::Layouts;
use crate::rays::RayScene;
use crate::visibility::{CullView, Visibility, is_mirroring};
use crate::{Pacing, RenderOptions};
pub(crate) use assets::Assets;
pub(crate) use changes::Changes;
use color_table::ColorTableImage;
use earlier::Earlier;
pub(crate) use geometry::{CLUSTERS_A_RUN, LevelCopy, ResidentGeometry};
use instances::Instances;
pub(crate) use material::SLOT_COUNT;
pub(crate) use pages::{Extent, LANES, Pages};
use poses::Poses;
pub(crate) use profiles::Profiles;
pub(crate) use slots::Slots;
pub(crate) use table::Table;
pub(crate) use texture_sets::Bound;
pub(crate) use textures::{Role, Streamed, Surveyed, Textures, slant};

/// The bytes of meshes after which an interactive frame leaves the rest to the next.
const UPLOAD_BUDGET: u64 = 24 << 20;

pub(crate) struct Resident {
    pub assets: Assets,
    pub slots: Slots,
    /// These five go by slots, not by the scene's ids.
    instances: Instances,
    pub poses: Poses,
    /// On the hardware tier.
    pub pages: Option<Pages>,
    pub drawables: Vec<Box<dyn Drawable>>,
    pub visibility: Visibility,
    /// In order, so that they add up alike on every run.
    pub lights: BTreeMap<InstanceId, Light>,
    pub profiles: Profiles,
    /// Once a picture has needed it.
    pub rays: Option<RayScene>,
    /// The scene was too much for rays, and nothing has been removed since.
    are_rays_refused: bool,
    pub look: Look,
    /// The seconds that the scene is posed at.
    pub time: f64,
    pub color_table: ColorTableImage,
    pub changes: Changes,
    /// Rises with everything that can change a picture's light, and the second with its exposure and finish.
    pub revision: u64,
    pub finish_revision: u64,
    pub uploaded_bytes: u64,
    /// Draws go in the order of the instances' ids, whatever was added or removed when, as a still needs.
    pub keeps_order: bool,
    /// Rises with each upload of places or poses.
    pub moves: u64,
    /// The instances and the poses before that upload, once a view has asked for them.
    earlier: Option<[Earlier; 2]>,
    /// Slots whose poses are not uploaded yet, and slots whose entries are not in the pages yet.
    unposed: Vec<InstanceId>,
    unlisted: Vec<InstanceId>,
}

impl Resident {
    pub(crate) fn new(
        frame: &mut Frame,
        layouts: &Layouts,
        drawables: Vec<Box<dyn Drawable>>,
    ) -> Result<Self> {
        let gpu: Gpu = frame.gpu().clone();
        Ok(Self {
            assets: Assets::new(frame, layouts)?,
            instances: Instances::new(&gpu)?,
            poses: Poses::new(&gpu)?,
            pages: (gpu.tier() == Tier::Hardware).then(|| Pages::new(&gpu)).transpose()?,
            slots: Slots::default(),
            drawables,
            visibility: Visibility::default(),
            lights: BTreeMap::new(),
            profiles: Profiles::new(&gpu)?,
            rays: None,
            are_rays_refused: false,
            look: Look::default(),
            time: 0.0,
            color_table: ColorTableImage::default(),
            changes: Changes::default(),
            revision: 0,
            finish_revision: 0,
            uploaded_bytes: 0,
            keeps_order: false,
            moves: 0,
            earlier: None,
            unposed: Vec::new(),
            unlisted: Vec::new(),
        })
    }

    pub(crate) fn apply(&mut self, delta: &Delta) {
        let has_time_passed = std::mem::replace(&mut self.time, delta.time) != delta.time;
        let moves = || {
            self.look.air.as_ref().is_some_and(Air::drifts)
                || self.drawables.iter().any(|own| own.moves_with_time())
                || self.assets.has_painters()
        };
        self.revision += u64::from(has_time_passed && moves());
        if delta.is_empty() {
            return;
        }
        if let Some(look) = &delta.look
            && delta.has_nothing_but_look()
            && look.has_same_light(&self.look)
        {
            (self.look, self.finish_revision) = (look.clone(), self.finish_revision + 1);
            return;
        }
        self.revision += 1;
        if delta.reset {
            self.slots = Slots::default();
            self.lights.clear();
            self.poses.clear();
            self.pages.iter_mut().for_each(Pages::clear);
        }
        self.visibility.apply(delta, |id| self.slots.take(id));
        self.visibility.changed().iter().for_each(|&bounds| self.changes.note(self.revision, bounds));
        if delta.reset || !delta.removed.is_empty() {
            self.assets.plan_sweep();
        }
        self.apply_instances(delta);
        self.tell_rays(delta);
        for (id, light) in &delta.lights {
            light.iter().flat_map(|light| &light.profile).for_each(|profile| self.profiles.request(profile));
            match light {
                Some(light) => self.lights.insert(*id, light.clone()),
                None => self.lights.remove(id),
            };
        }
        for drawable in &mut self.drawables {
            drawable.apply(delta, &mut self.slots, &mut |bounds| self.changes.note(self.revision, bounds));
        }
        if let Some(look) = &delta.look {
            self.look = look.clone();
        }
    }

    fn apply_instances(&mut self, delta: &Delta) {
        for slot in delta.removed.iter().map(|id| self.slots.take(*id)) {
            self.poses.remove(slot);
            self.pages.iter_mut().for_each(|pages| pages.remove(slot));
        }
        for (id, instance) in &delta.instances {
            let slot = self.slots.take(id);
            self.assets.request(&instance.mesh);
            self.instances.set(slot, &instance.transform);
            match instance.deformation {
                Some(_) => self.unposed.push(slot),
                None => self.poses.remove(slot),
            }
            self.unlisted.extend(self.pages.is_some().then_some(slot));
        }
        for (id, transform) in &delta.moved {
            let slot = self.slots.take(*id);
            self.instances.set(slot, transform);
            let was_mirrored = self.pages.as_ref().and_then(|pages| pages.is_mirrored(slot));
            if was_mirrored.is_some_and(|was| was != is_mirroring(&transform.matrix3.as_mat3())) {
                self.unlisted.push(slot);
            }
        }
    }

    /// Set 2 of the surface shaders, as `shaders/surface/tables.glsl` lists it.
    pub(crate) fn tables(&self) -> [Bind<'_>; 7] {
        let (shared, now) = (&self.assets.tables, [&self.instances.buffer, &self.poses.table.buffer]);
        let earlier = |which: usize| {
            self.earlier.as_ref().and_then(|all| all[which].buffer.as_ref()).unwrap_or(now[which])
        };
        [
            now[0],
            now[1],
            &shared.vertices.buffer,
            &shared.meshes.buffer,
            &shared.materials.buffer,
            earlier(0),
            earlier(1),
        ]
        .map(Bind::Texels)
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
    pub(crate) fn upload(&mut self, frame: &mut Frame, options: &RenderOptions) -> Result<()> {
        let _span = tracing::info_span!("Upload").entered();
        self.upload_places(frame, options.temporal || options.pass == crate::Pass::Motion)?;
        self.color_table.follow(frame, self.look.color_table.as_ref())?;
        self.profiles.upload(frame, &mut self.uploaded_bytes)?;
        for drawable in &mut self.drawables {
            drawable.upload(frame, &mut self.assets.textures, &mut self.uploaded_bytes)?;
        }
        let result = self.upload_assets(frame, options);
        self.assets.tables.flush(frame)?;
        self.list_instances(frame)?;
        result
    }

    /// Has the drawables ready for one picture.
    pub(crate) fn follow_with_drawables(
        &mut self,
        frame: &mut Frame,
        camera: &Camera,
        options: &RenderOptions,
    ) -> Result<()> {
        let occasion = Occasion {
            view: CullView::new(camera.view, camera.whole.into()),
            look: &self.look,
            time: self.time,
            is_traced: Plan::is_traced(options),
            waits: options.waits_for_pipelines(),
        };
        for drawable in &mut self.drawables {
            let before = drawable.bounds();
            if drawable.follow(frame, &mut self.assets.textures, &occasion, &mut self.uploaded_bytes)? {
                self.revision += 1;
                self.changes.note(self.revision, before.union(drawable.bounds()));
            }
        }
        Ok(())
    }

    fn upload_places(&mut self, frame: &mut Frame, keeps_earlier: bool) -> Result<()> {
        if keeps_earlier {
            self.earlier.get_or_insert_default();
        }
        self.unposed.sort_unstable_by(|a, b| b.cmp(a));
        self.unposed.dedup();
        while let Some(&slot) = self.unposed.last() {
            if let Some(pose) = self.visibility.deformation(slot) {
                self.uploaded_bytes += self.poses.set(frame, slot, pose)?;
            }
            self.unposed.pop();
        }
        let (places, poses) = (self.instances.prepare(frame)?, self.poses.table.waiting());
        if places.is_some() || poses.is_some() {
            self.moves += 1;
            if let Some([earlier_places, earlier_poses]) = &mut self.earlier {
                earlier_places.catch_up(frame, &self.instances.buffer, places)?;
                earlier_poses.catch_up(frame, &self.poses.table.buffer, poses)?;
            }
        }
        self.uploaded_bytes += self.instances.upload(frame)?;
        self.poses.table.flush(frame)
    }

    fn upload_assets(&mut self, frame: &mut Frame, options: &RenderOptions) -> Result<()> {
        let budget = if options.pacing == Pacing::Interactive { UPLOAD_BUDGET } else { u64::MAX };
        let (limit, late) = (self.uploaded_bytes.saturating_add(budget), self.assets.is_behind());
        let waits = options.waits_for_pipelines() && options.waits_for_detail;
        // A complete picture that does not wait leaves what it requests to the next, and so has every core.
        if !late {
            self.assets.details.start();
        }
        let result = self.assets.upload(frame, &mut self.uploaded_bytes, limit);
        self.assets.tables.flush(frame)?;
        if waits || (options.pacing == Pacing::Interactive && !self.assets.is_behind()) {
            self.assets.details.start();
        }
        let refined = self.assets.add_details(frame, waits, &mut self.uploaded_bytes, limit);
        if late || refined != Ok(false) {
            // Meshes have appeared or changed in places that no delta names any more.
            self.revision += 1;
            self.changes.note(self.revision, self.visibility.bounds());
            self.pages.iter_mut().for_each(|pages| pages.is_rearranged = true);
        }
        result.and(refined.map(drop))
    }

    fn list_instances(&mut self, frame: &mut Frame) -> Result<()> {
        let Some(pages) = &self.pages else { return Ok(()) };
        let is_first = pages.is_empty();
        if is_first {
            self.unlisted.sort_by_key(|&slot| self.slots.id_in(slot));
        }
        self.list_waiting();
        let Some(pages) = &mut self.pages else { return Ok(()) };
        if self.keeps_order && pages.is_edited && !is_first {
            pages.clear();
            self.unlisted = self.visibility.slots().collect();
            return self.list_instances(frame);
        }
        pages.is_edited &= !is_first;
        pages.upload(frame, |geometry| self.assets.geometry(geometry).cluster_count)
    }

    fn list_waiting(&mut self) {
        let Some(pages) = &mut self.pages else { return };
        let assets = &self.assets;
        self.unlisted.retain(|&slot| {
            let Some((mesh, mirrored)) = self.visibility.mesh_of(slot) else { return false };
            let (parts, pose) = (assets.parts(mesh), self.poses.of(slot));
            let entries = parts.unwrap_or_default().iter().map(|part| {
                let (batch, entry) = part.of_instance(slot, mirrored, pose);
                (batch, entry, assets.geometry(part.geometry).is_large().then_some(part.geometry))
            });
            pages.set(slot, entries);
            parts.is_none()
        });
        self.unlisted.shrink_to(1 << 12);
    }
}
