//! Entities that are new, and are only a mesh at a place. A large level of them is placed on all cores, each filling
//! fresh pages of the table.

use glam::{DAffine3, DVec3};
use longshot_ecs::{Entity, Or, Without};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::outbox::Unsent;
use super::propagate::Visit;
use super::{Placed, Stage};
use crate::components::*;
use crate::materials::{MADE_OF, MaterialSwaps};
use crate::pages::Pages;
use crate::scene::Source;

/// Fewer than this are not worth another thread.
const MANY: usize = 4096;

/// What decides how an entity is drawn, but for its mesh and its transform.
type Styling<'a> = Or<
    Or<
        Or<Or<&'a Block, &'a Skin>, Or<&'a Morph, &'a Model>>,
        Or<Or<&'a MaterialOverride, &'a MaterialVariant>, &'a MaterialSwaps>,
    >,
    Or<
        Or<Or<&'a Hidden, &'a Locked>, &'a ModelNode>,
        Or<Or<&'a PointLight, &'a SpotLight>, Or<&'a AreaLight, &'a DirectionalLight>>,
    >,
>;

impl Stage {
    /// Places those of `level` that it can, and leaves the rest there. `within` puts a transform under its parent's.
    pub(super) fn place_arrivals(
        &mut self,
        source: &Source,
        level: &mut Vec<Visit>,
        within: impl Fn(Visit, DAffine3) -> DAffine3 + Sync,
    ) {
        if level.len() < MANY {
            return;
        }
        let (world, table) = (&source.world, &self.table);
        let extracted = self.tables.iter().flat_map(|table| world.entities_with(table.component()));
        let unusual: FxHashSet<Entity> =
            extracted.chain(source.pose.keys().map(|key| key.0)).chain(self.aside.iter().copied()).collect();
        let plain = world.view::<Without<(&Mesh, Option<&Transform>), Styling>>();
        let made_of = world.relation(MADE_OF).filter(|&made_of| world.pair_count(made_of) > 0);
        let wears =
            |entity| made_of.is_some_and(|made_of| world.each_target(entity, made_of).next().is_some());
        let place = |visit: Visit| {
            let Visit { entity, .. } = visit;
            let (wanted, local) =
                plain.get(entity).filter(|_| !unusual.contains(&entity) && !wears(entity))?;
            let parent = table.get(world.parent(entity)?.id())?;
            let (above, mesh) =
                (parent.extra(), source.assets.model(&wanted.model)?.meshes.get(wanted.index as usize)?);
            let hands_down_all =
                above.style.is_none() && above.deformation.is_none() && above.block_size == DVec3::ZERO;
            let morphs = mesh.primitives.iter().any(|primitive| !primitive.geometry.morph_targets.is_empty());
            (hands_down_all && !parent.hidden && !morphs).then(|| Placed {
                entity,
                transform: within(visit, local.map_or(DAffine3::IDENTITY, Transform::to_affine)),
                locked: parent.locked,
                mesh: Some(mesh.clone()),
                extra: parent.extra.clone(),
                ..Placed::default()
            })
        };
        let page_of = |visit: &Visit| Pages::<Placed>::page_of(visit.entity.id());
        level.sort_unstable_by_key(|visit| visit.entity.id());
        let pages = level.par_chunk_by(|a, b| page_of(a) == page_of(b));
        let fresh = pages.filter(|visits| table.get(visits[0].entity.id()).is_none()).map(|visits| {
            let entries = visits.iter().filter_map(|&visit| Some((visit.entity.id(), place(visit)?)));
            (page_of(&visits[0]), Pages::page_with(entries))
        });
        let fresh: Vec<_> = fresh.collect();
        let mut is_fresh = vec![false; fresh.last().map_or(0, |last| last.0 + 1)];
        for (number, page) in fresh {
            is_fresh[number] = true;
            self.table.insert_page(number, page);
        }
        level.retain(|visit| {
            let is_placed =
                is_fresh.get(page_of(visit)) == Some(&true) && self.placed(visit.entity).is_some();
            if is_placed {
                self.instance_changed(visit.entity, Unsent::Instance);
            }
            !is_placed
        });
    }
}
