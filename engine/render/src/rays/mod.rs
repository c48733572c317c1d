//! The scene as rays meet it: two levels of trees, a tree of lamps and the sky's chances, all in one table.
//!
//! It is made when a picture first needs it, and then follows the resident scene at a cost in proportion to each
//! change. Vertices, materials and poses are read from the tables that the rasteriser reads.

mod bodies;
mod body;
mod cluster;
mod emitters;
mod instances;
mod lamps;
mod models;
mod node;
mod pieces;
mod placement;
mod pool;
mod sky;
mod split;
mod textures;
mod top;

use std::ops::Range;

use glam::DVec3;
use longshot_gpu::{Buffer, Frame, Gpu, Result, vk};
use longshot_scene::asset::HandleKey;
use longshot_scene::frame::InstanceId;

use crate::custom::FIRST_OUTSIDE;
use crate::features::Surface;
use crate::layout::Texel;
use crate::resident::{Assets, Resident, Table};
use crate::visibility::CullView;
use bodies::Bodies;
use instances::Instances;
use lamps::Lamps;
pub(crate) use lamps::is_lamp;
use models::Models;
use pieces::Pieces;
pub(crate) use pieces::{Piece, Traced};
use textures::Copies;
pub(crate) use textures::{PROBED_SIDE, RayTexture};
use top::Top;

/// What a picture asks of the rays' scene.
pub(crate) struct Demand {
    /// Drawables choose their detail for it.
    pub view: CullView,
    /// The longest side of a texture's level that is read.
    pub texture_side: u32,
    pub waits: bool,
}

pub(crate) struct RayScene {
    table: Table<Texel>,
    bodies: Bodies,
    models: Models,
    instances: Instances,
    pieces: Pieces,
    top: Top,
    lamps: Lamps,
    /// What the glowing triangles were last divided for.
    most_leaves: usize,
    sky: (Option<HandleKey>, Option<Range<u32>>),
    /// Where materials share no array of textures.
    copies: Option<Copies>,
    /// The longest side that has been demanded, and the count of bindings that the copies last followed.
    copied_for: (u32, u64),
    /// Whether everything has been in the trees. While new bodies are built, a view traces the scene as it was then.
    is_whole: bool,
    /// Whether the last update left the trees behind the scene.
    is_late: bool,
}

/// Where a tracer finds things, and what it must be able to draw.
pub(crate) struct Contents<'a> {
    pub table: &'a Buffer,
    pub copies: Option<&'a Buffer>,
    pub root: Option<u32>,
    /// With the origin of that tree.
    pub lamps: Option<(u32, DVec3)>,
    pub sky: Option<u32>,
    pub features: Surface,
    pub texture_slots: u32,
    pub has_emitters: bool,
    /// A bit for each kind of drawable; those past the last share it.
    pub kinds: u32,
}

/// The upper tree's items are instances and pieces in turn.
fn item_of_slot(slot: InstanceId) -> u32 {
    2 * slot.0
}

fn item_of_piece(piece: usize) -> u32 {
    2 * piece as u32 + 1
}

/// Of things in one plane the one with the least is seen, which is the one that the rasteriser draws last.
fn precedence(scene: &Resident, slot: InstanceId) -> u32 {
    !scene.slots.id_in(slot).map_or(0, |id| id.0)
}

impl RayScene {
    pub(crate) fn new(gpu: &Gpu, scene: &Resident) -> Result<Self> {
        let mut instances = Instances::default();
        scene.visibility.slots().for_each(|slot| instances.note(slot));
        Ok(Self {
            table: Table::new(gpu, "Trees for rays", vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER)?,
            bodies: Bodies::default(),
            models: Models::default(),
            instances,
            pieces: Pieces::default(),
            top: Top::default(),
            lamps: Lamps::default(),
            most_leaves: 0,
            sky: (None, None),
            copies: (!scene.assets.texture_sets.are_shared()).then(|| Copies::new(gpu)).transpose()?,
            copied_for: (0, 0),
            is_whole: false,
            is_late: false,
        })
    }

    /// Gives back what it holds of the resident scene.
    pub(crate) fn release(mut self, assets: &mut Assets) {
        self.pieces.release_surfaces(&mut self.table, assets);
    }

    /// The instance in `slot` has come, gone or changed.
    pub(crate) fn note(&mut self, slot: InstanceId) {
        self.instances.note(slot);
    }

    pub(crate) fn note_lights(&mut self) {
        self.lamps.note_lights();
    }

    pub(crate) fn is_preparing(&self) -> bool {
        self.bodies.are_pending() || self.pieces.are_wanted()
    }

    pub(crate) fn has_unlit(&self) -> bool {
        self.models.features.contains(Surface::UNLIT)
    }

    /// Whether the next update would take in something from the background.
    pub(crate) fn has_news(&self) -> bool {
        self.is_preparing() && self.bodies.are_ready()
    }

    /// `None` while parts of the scene are missing.
    pub(crate) fn contents(&self) -> Option<Contents<'_>> {
        self.is_whole.then(|| Contents {
            table: &self.table.buffer,
            copies: self.copies.as_ref().map(|copies| &copies.table.buffer),
            root: self.top.root(),
            lamps: self.lamps.root(),
            sky: self.sky.1.as_ref().map(|room| room.start),
            features: self.models.features,
            texture_slots: self.models.slots,
            has_emitters: self.lamps.has_emitters(),
            kinds: self.pieces.kinds()
                | u32::from(self.models.features.contains(Surface::PAINTED)) << FIRST_OUTSIDE,
        })
    }

    /// Follows the resident scene, which is uploaded. Returns whether anything that lagged has caught up.
    /// After an error it is of no further use.
    pub(crate) fn update(
        &mut self,
        frame: &mut Frame,
        scene: &mut Resident,
        demand: &Demand,
    ) -> Result<bool> {
        let _span = tracing::info_span!("Update rays").entered();
        self.is_whole &= !demand.waits;
        let (was_late, were_pieces_late) =
            (std::mem::replace(&mut self.is_late, true), self.pieces.are_wanted());
        let mut has_caught_up = false;
        if !scene.assets.is_behind() {
            let Self { table, bodies, models, instances, pieces, .. } = self;
            // A drag or a moving eye always wants more, so what was wanted before is finished first.
            if demand.waits || bodies.are_whole() {
                instances.choose_models((frame, table, bodies), models, scene)?;
            }
            if demand.waits || !were_pieces_late {
                let things = scene.drawables.iter_mut().flat_map(|own| own.traced(&demand.view));
                pieces.want(things.collect(), bodies)?;
            }
            if demand.waits {
                // Nothing that has gone is waited for.
                models.sweep(table, bodies, &mut scene.assets);
                bodies.sweep(table);
            }
            let unplaced = instances.unplaced.len();
            bodies.upload(frame, table, demand.waits, &mut instances.unplaced)?;
            has_caught_up = instances.unplaced.len() > unplaced && !demand.waits;
            if bodies.are_whole() {
                has_caught_up |= self.place(frame, scene, demand)? && were_pieces_late || was_late;
                self.is_late = false;
            }
        }
        if self.is_whole {
            self.lamps.upload(frame, &mut self.table, scene, demand.view.view.position)?;
            self.follow_sky(frame, scene)?;
        }
        self.table.flush(frame)?;
        Ok(has_caught_up)
    }

    /// Brings the upper trees up to date, once every body is built. Returns whether other pieces were placed.
    fn place(&mut self, frame: &mut Frame, scene: &mut Resident, demand: &Demand) -> Result<bool> {
        let Self { table, bodies, models, instances, pieces, top, lamps, .. } = self;
        let has_glow_changed = instances.place(top, models, bodies, scene);
        let has_new_pieces = pieces.place((frame, table, bodies), top, scene)?;
        top.upload(frame, table, &|item| match item % 2 {
            0 => instances.placement(InstanceId(item / 2), models, bodies, scene),
            _ => pieces.placement(item as usize / 2),
        })?;
        let most_leaves = if demand.waits { emitters::MOST_LEAVES } else { emitters::MOST_LIVE_LEAVES };
        if has_glow_changed | (std::mem::replace(&mut self.most_leaves, most_leaves) != most_leaves) {
            lamps.set_emitters(emitters::leaves(instances, models, bodies, scene, most_leaves));
        }
        models.sweep(table, bodies, &mut scene.assets);
        bodies.sweep(table);
        self.follow_textures(frame, &scene.assets, demand.texture_side)?;
        self.is_whole |= !(self.pieces.is_empty() && self.pieces.are_wanted());
        Ok(has_new_pieces)
    }

    fn follow_sky(&mut self, frame: &mut Frame, scene: &Resident) -> Result<()> {
        if self.sky.0.replace(scene.look.sky.key()) != Some(scene.look.sky.key()) {
            self.sky.1.take().into_iter().for_each(|room| self.table.release(room));
            if let Some(chances) = sky::chances(&scene.look.sky.light) {
                let room = self.sky.1.insert(self.table.take(frame, chances.len())?);
                self.table.write(room.start, chances);
            }
        }
        Ok(())
    }

    fn follow_textures(&mut self, frame: &mut Frame, assets: &Assets, side: u32) -> Result<()> {
        let now = (self.copied_for.0.max(side), assets.bindings);
        let are_stale = std::mem::take(&mut self.models.are_textures_stale)
            | std::mem::take(&mut self.pieces.are_textures_stale)
            | (std::mem::replace(&mut self.copied_for, now) != now);
        let Some(copies) = self.copies.as_mut().filter(|_| are_stale) else { return Ok(()) };
        let lists: Vec<_> = self.models.textures(assets).chain(self.pieces.textures()).collect();
        copies.follow(frame, lists.iter().flat_map(|(_, textures)| textures), now.0)?;
        for (address, textures) in &lists {
            self.table.write(*address, textures.iter().map(|texture| copies.describe(texture)));
        }
        Ok(())
    }
}
