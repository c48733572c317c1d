//! Entities that only moved. A large level of them is placed on all cores, each taking whole pages of the table.

use glam::DAffine3;
use longshot_ecs::Entity;
use rayon::prelude::*;

use super::deform::Due;
use super::outbox::Unsent;
use super::propagate::{Frame, Visit};
use super::{Placed, Stage, lights};
use crate::components::Transform;
use crate::scene::Source;

/// Fewer than this are not worth another thread.
const MANY: usize = 1024;

impl Stage {
    /// None of `level` is above another, and their parents are in place. `frames` holds those parents' transforms.
    pub(super) fn shift(&mut self, source: &Source, level: &mut [Visit], frames: &[Frame]) {
        if level.len() < MANY {
            for visit in level {
                let transform = visit.within(frames, source.local_transform(visit.entity));
                let placed = self.table.entry(visit.entity.id());
                placed.transform = transform;
                if placed.mesh.is_some() {
                    self.instance_changed(visit.entity, Unsent::Transform);
                }
                self.carry_along(source, visit.entity);
            }
            return;
        }
        level.sort_unstable_by_key(|visit| visit.entity.id());
        // One borrow for all: threads that each borrow for every entity fight over its counter.
        let (authored, has_skins) = (source.world.view::<&Transform>(), !self.deformers.is_empty());
        let place = |mut found: Found, (visits, page, first): (&[Visit], &mut [Placed], u32)| {
            for visit in visits {
                let placed = &mut page[(visit.entity.id() - first) as usize];
                let local = source.pose.get(visit.entity).or_else(|| authored.get(visit.entity));
                placed.transform =
                    visit.within(frames, local.map_or(DAffine3::IDENTITY, Transform::to_affine));
                if placed.mesh.is_some() {
                    found.drawn.push(visit.entity.id());
                }
                if placed.has_light || placed.has_extracts || (has_skins && placed.is_model_node) {
                    found.laden.push(visit.entity);
                }
            }
            found
        };
        let pages = self.table.split_for(level, |visit| visit.entity.id());
        for found in pages.into_par_iter().fold(Found::default, place).collect::<Vec<_>>() {
            self.outbox.note_all(&found.drawn, Unsent::Transform);
            self.index.note(&found.drawn);
            found.laden.into_iter().for_each(|entity| self.carry_along(source, entity));
        }
    }

    /// Tells what hangs on an entity that has moved: skins, extracts and its light.
    fn carry_along(&mut self, source: &Source, entity: Entity) {
        let Some(&Placed { transform, ref extra, is_model_node, has_extracts, has_light, .. }) =
            self.placed(entity)
        else {
            return;
        };
        self.deformers
            .note(extra.as_ref().filter(|_| is_model_node).and_then(|extra| extra.model), Due::Pose);
        if has_extracts {
            self.tables.iter_mut().for_each(|table| table.note_moved(entity));
        }
        if has_light {
            self.set_light(entity, lights::of(self, source, entity, &transform));
        }
    }
}

/// What one thread leaves to be noted.
#[derive(Default)]
struct Found {
    drawn: Vec<u32>,
    laden: Vec<Entity>,
}
