//! What the renderer has not been told yet. However often an entity changes, it is sent once.

use super::Stage;
use crate::frame::{Delta, InstanceId};

/// A bit of an entity's entry in [`Outbox::debts`].
#[derive(Clone, Copy)]
pub(super) enum Owed {
    Transform = 1,
    Instance = 2,
    Light = 4,
}

#[derive(Default)]
pub(super) struct Outbox {
    /// Until a first delta has been taken, everything is owed and nothing is listed.
    started: bool,
    look: bool,
    debts: Vec<u8>,
    creditors: Vec<u32>,
}

impl Outbox {
    pub(super) fn owe(&mut self, index: u32, owed: Owed) {
        if !self.started {
            return;
        }
        if index as usize >= self.debts.len() {
            self.debts.resize(index as usize + 1, 0);
        }
        let debt = &mut self.debts[index as usize];
        if *debt == 0 {
            self.creditors.push(index);
        }
        *debt |= owed as u8;
    }

    pub(super) fn owe_look(&mut self) {
        self.look = true;
    }
}

impl Stage {
    pub(crate) fn resend(&mut self) {
        self.outbox = Outbox::default();
    }

    pub(crate) fn has_delta(&self) -> bool {
        !self.outbox.started || self.outbox.look || self.lands.owed || !self.outbox.creditors.is_empty()
    }

    pub(crate) fn take_delta(&mut self, delta: &mut Delta) {
        delta.clear();
        delta.reset = !std::mem::replace(&mut self.outbox.started, true);
        delta.look = (std::mem::take(&mut self.outbox.look) || delta.reset).then(|| self.look().clone());
        delta.lands = (std::mem::take(&mut self.lands.owed) || delta.reset).then(|| self.land_instances());
        if delta.reset {
            let instances =
                self.table.iter().filter_map(|(i, placed)| Some((InstanceId(i), placed.drawn_instance()?)));
            delta.instances.extend(instances);
            delta.lights.extend(self.lights().map(|(entity, light)| (InstanceId(entity.id()), Some(light))));
            delta.lights.sort_unstable_by_key(|&(id, _)| id);
        }
        for index in self.outbox.creditors.drain(..) {
            let (id, debt) = (InstanceId(index), std::mem::take(&mut self.outbox.debts[index as usize]));
            let Some(placed) = self.table.get(index) else { continue };
            if debt & Owed::Instance as u8 != 0 {
                match placed.drawn_instance() {
                    Some(instance) => delta.instances.push((id, instance)),
                    None => delta.removed.push(id),
                }
            } else if debt & Owed::Transform as u8 != 0 {
                delta.moved.push((id, placed.drawn_transform()));
            }
            if debt & Owed::Light as u8 != 0 {
                delta.lights.push((id, self.lights.get(&placed.entity).copied()));
            }
        }
    }
}
