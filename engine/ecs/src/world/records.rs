//! The authored state of the world as [`Record`]s, for files, the journal and the clipboard.

use super::World;
use crate::{Record, Uuid};

impl World {
    /// Every UUID that has a record, in no order.
    pub fn authored_ids(&self) -> Vec<Uuid> {
        self.authored_ids_within(0..self.index_limit()).chain(self.overridden_parts()).collect()
    }

    /// Those of [`authored_ids`](Self::authored_ids) that are entities with these indices, to go through a large
    /// world a piece at a time. The rest are [`overridden_parts`](Self::overridden_parts).
    pub fn authored_ids_within(&self, indices: std::ops::Range<usize>) -> impl Iterator<Item = Uuid> {
        let nodes = self.nodes.table.iter().take(indices.end).skip(indices.start);
        nodes.filter(|node| node.alive && !node.generated && !node.is_part()).map(|node| node.id)
    }

    /// The parts of instances that have overrides, whether they exist now or not.
    pub fn overridden_parts(&self) -> impl Iterator<Item = Uuid> {
        self.overrides.parts()
    }

    /// The records of the parts of `instance` that have overrides, in no order.
    pub fn part_records(&self, instance: Uuid) -> impl Iterator<Item = Record> {
        self.overrides.parts_of(instance).filter_map(|id| self.record(id))
    }

    /// What was authored about the entity `id`, if anything. A part's overrides count even while the part
    /// does not exist.
    pub fn record(&self, id: Uuid) -> Option<Record> {
        let mut record = Record::new(id);
        record.overrides = self.overrides.get(id).cloned();
        record.unknown = self.unknown.get(&id).cloned();
        let Some(entity) =
            self.entity(id).filter(|&entity| !self.is_part(entity) && !self.is_generated(entity))
        else {
            return (record.overrides.is_some() || record.unknown.is_some()).then_some(record);
        };
        record.own = Some((self.authored_name(entity), self.authored_place(entity)));
        record.is_a = self.instances.base_id(id);
        if record.is_a.is_none() {
            // Borrowing the descriptions, not cloning them, lets many threads do this without contention.
            let types = self.storage.entity(entity).ok()?.component_types();
            let known = types.filter_map(|rust_type| self.registry.by_type(rust_type));
            record.components = known.filter_map(|info| info.default.0.read(&self.storage, entity)).collect();
            record.components.sort_unstable_by_key(|component| component.name());
        }
        Some(record)
    }
}
