//! What the renderer has not been told yet. However often an entity changes, it is sent once.

use glam::DAffine3;
use rayon::prelude::*;

use super::Stage;
use crate::frame::{Delta, InstanceId};

/// Fewer moves than this are not worth another thread.
const PARALLEL_RUN: usize = 4096;

/// A bit of an entity's entry in [`Outbox::kinds`].
#[derive(Clone, Copy)]
pub(super) enum Unsent {
    Transform = 1,
    Instance = 2,
    Light = 4,
}

#[derive(Default)]
pub(super) struct Outbox {
    /// Until a first delta has been taken, everything is to be sent and nothing is listed.
    started: bool,
    look: bool,
    kinds: Vec<u8>,
    entities: Vec<u32>,
    /// Kept only for their room.
    drawn: Vec<u32>,
    moved: Vec<u32>,
}

impl Outbox {
    #[inline]
    pub(super) fn note(&mut self, index: u32, unsent: Unsent) {
        self.note_all(&[index], unsent);
    }

    #[inline]
    pub(super) fn note_all(&mut self, indices: &[u32], unsent: Unsent) {
        let Self { started: true, kinds, entities, .. } = self else { return };
        let limit = indices.iter().max().map_or(0, |&last| last as usize + 1);
        kinds.resize(kinds.len().max(limit), 0);
        let kinds = &mut kinds[..];
        entities.extend(indices.iter().filter(|&&index| {
            let kind = &mut kinds[index as usize];
            std::mem::replace(kind, *kind | unsent as u8) == 0
        }));
    }

    pub(super) fn note_look(&mut self) {
        self.look = true;
    }
}

impl Stage {
    pub(crate) fn resend(&mut self) {
        self.outbox = Outbox::default();
    }

    pub(crate) fn has_delta(&self) -> bool {
        !self.outbox.started
            || self.outbox.look
            || self.tables.iter().any(|table| table.has_unsent())
            || !self.outbox.entities.is_empty()
    }

    pub(crate) fn take_delta(&mut self, delta: &mut Delta) {
        // The last moves are written over in place, which is far quicker than collecting new ones.
        let mut moves = std::mem::take(&mut delta.moved);
        delta.clear();
        delta.reset = !std::mem::replace(&mut self.outbox.started, true);
        delta.look = (std::mem::take(&mut self.outbox.look) || delta.reset).then(|| self.look().clone());
        let mut tables = std::mem::take(&mut self.tables);
        for table in tables.iter_mut() {
            table.send(delta.reset, &|entity| self.shown_at(entity).copied(), &mut delta.extracts);
        }
        self.tables = tables;
        let drawn = &mut self.outbox.drawn;
        if delta.reset {
            drawn.extend(
                self.table.iter().filter(|(_, placed)| placed.mesh.is_some()).map(|(index, _)| index),
            );
            delta.lights.extend(
                self.lights.iter().map(|(entity, light)| (InstanceId(entity.id()), Some(light.clone()))),
            );
            delta.lights.sort_unstable_by_key(|&(id, _)| id);
        }
        for index in self.outbox.entities.drain(..) {
            let (id, kinds) = (InstanceId(index), std::mem::take(&mut self.outbox.kinds[index as usize]));
            if kinds & (Unsent::Transform as u8 | Unsent::Instance as u8) == Unsent::Transform as u8 {
                self.outbox.moved.push(index);
            }
            if kinds == Unsent::Transform as u8 {
                continue;
            }
            let Some(placed) = self.table.get(index) else { continue };
            if kinds & Unsent::Instance as u8 != 0 {
                if placed.mesh.is_some() { drawn.push(index) } else { delta.removed.push(id) }
            }
            if kinds & Unsent::Light as u8 != 0 {
                delta.lights.push((id, self.lights.get(&placed.entity).cloned()));
            }
        }
        delta.instances.fill(&self.table, drawn);
        let (table, moved) = (&self.table, &mut self.outbox.moved);
        let place = |(moves, indices): (&mut [(InstanceId, DAffine3)], &[u32])| {
            for (own, &index) in moves.iter_mut().zip(indices) {
                own.0 = InstanceId(index);
                match table.get(index) {
                    Some(placed) => own.1 = placed.drawn_transform(),
                    None => own.1 = DAffine3::IDENTITY,
                }
            }
        };
        moves.resize(moved.len(), (InstanceId(0), DAffine3::IDENTITY));
        if moved.len() < PARALLEL_RUN {
            place((&mut moves, moved));
        } else {
            moves.par_chunks_mut(PARALLEL_RUN).zip(moved.par_chunks(PARALLEL_RUN)).for_each(place);
        }
        delta.moved = moves;
        moved.clear();
    }
}
