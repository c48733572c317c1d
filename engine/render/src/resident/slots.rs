//! Dense numbers for instances. Their ids have long gaps, such as a model's template, that no table should pay for.

use longshot_scene::frame::InstanceId;

const PAGE: u32 = 256;
const NONE: u32 = u32::MAX;

/// Gives out slots a page of ids at a time, so neighbours stay neighbours and the map itself is tiny.
#[derive(Default)]
pub(crate) struct Slots {
    /// By page of ids, the page of slots; and the other way.
    of_ids: Vec<u32>,
    of_slots: Vec<u32>,
}

impl Slots {
    /// The slot of `id`, which is what culling and the shaders know it by.
    pub(crate) fn take(&mut self, InstanceId(id): InstanceId) -> InstanceId {
        let page = (id / PAGE) as usize;
        if page >= self.of_ids.len() {
            self.of_ids.resize(page + 1, NONE);
        }
        if self.of_ids[page] == NONE {
            self.of_ids[page] = self.of_slots.len() as u32;
            self.of_slots.push(page as u32);
        }
        InstanceId(self.of_ids[page] * PAGE + id % PAGE)
    }

    /// A set with a bit for each id, as one with a bit for each slot.
    pub(crate) fn bits_by_slot(&self, by_id: &[u64]) -> Vec<u64> {
        const WORDS: usize = PAGE as usize / 64;
        let words = self.of_slots.iter().flat_map(|&page| page as usize * WORDS..(page as usize + 1) * WORDS);
        words.map(|word| by_id.get(word).copied().unwrap_or(0)).collect()
    }

    pub(crate) fn id_in(&self, InstanceId(slot): InstanceId) -> Option<InstanceId> {
        Some(InstanceId(self.of_slots.get((slot / PAGE) as usize)? * PAGE + slot % PAGE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_between_ids_take_no_slots() {
        let mut slots = Slots::default();
        let ids = [3_000_000, 7, 3_000_001, 7].map(InstanceId);
        let taken = ids.map(|id| slots.take(id));
        assert!(taken.iter().all(|slot| slot.0 < 2 * PAGE) && taken[1] == taken[3]);
        assert_eq!(taken.map(|slot| slots.id_in(slot)), ids.map(Some));
    }
}
