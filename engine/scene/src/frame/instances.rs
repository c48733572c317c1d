//! The instances of a delta. Many of them are not copied: the delta shares the stage's pages.

use super::{Instance, InstanceId};
use crate::pages::Pages;
use crate::stage::Placed;

/// Fewer than this are copied, which spares the stage from copying the pages that it writes next.
const MANY: usize = 16_384;

/// A list of instances, read by value.
#[derive(Clone, Default)]
pub struct Instances {
    /// Entries of `table` that are drawn. They come before the others.
    shared: Vec<u32>,
    table: Pages<Placed>,
    listed: Vec<(InstanceId, Instance)>,
}

impl Instances {
    /// Makes it hold these entries of `table`, which all draw something, and empties `drawn`.
    pub(crate) fn fill(&mut self, table: &Pages<Placed>, drawn: &mut Vec<u32>) {
        self.clear();
        if drawn.len() < MANY {
            self.listed.extend(drawn.drain(..).filter_map(|index| instance_at(table, index)));
        } else {
            (self.shared, self.table) = (std::mem::take(drawn), table.clone());
        }
    }

    pub fn len(&self) -> usize {
        self.shared.len() + self.listed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> Iter<'_> {
        Iter { table: &self.table, shared: self.shared.iter(), listed: self.listed.iter() }
    }

    pub fn push(&mut self, instance: (InstanceId, Instance)) {
        self.listed.push(instance);
    }

    pub fn clear(&mut self) {
        (self.shared, self.table) = Default::default();
        self.listed.clear();
    }
}

fn instance_at(table: &Pages<Placed>, index: u32) -> Option<(InstanceId, Instance)> {
    Some((InstanceId(index), table.get(index)?.drawn_instance()?))
}

/// Goes through [`Instances`].
#[derive(Clone)]
pub struct Iter<'a> {
    table: &'a Pages<Placed>,
    shared: std::slice::Iter<'a, u32>,
    listed: std::slice::Iter<'a, (InstanceId, Instance)>,
}

impl Iterator for Iter<'_> {
    type Item = (InstanceId, Instance);

    fn next(&mut self) -> Option<Self::Item> {
        self.shared.find_map(|&index| instance_at(self.table, index)).or_else(|| self.listed.next().cloned())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.shared.len() + self.listed.len();
        (len, Some(len))
    }
}

impl<'a> IntoIterator for &'a Instances {
    type Item = (InstanceId, Instance);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

impl Extend<(InstanceId, Instance)> for Instances {
    fn extend<I: IntoIterator<Item = (InstanceId, Instance)>>(&mut self, instances: I) {
        self.listed.extend(instances);
    }
}

impl FromIterator<(InstanceId, Instance)> for Instances {
    fn from_iter<I: IntoIterator<Item = (InstanceId, Instance)>>(instances: I) -> Self {
        Self { listed: Vec::from_iter(instances), ..Self::default() }
    }
}

impl std::fmt::Debug for Instances {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self).finish()
    }
}
