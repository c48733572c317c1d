//! The table of nodes, and its indexes by UUID, by name and by base.
//!
//! The hash tables hold only four-byte indices and read their keys from the nodes.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use super::siblings::Siblings;
use crate::{Entity, Uuid};

/// The index of no node.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) id: Uuid,
    pub(crate) name: SmolStr,
    pub(crate) order: f64,
    /// The handle, or the last one if the node is dead.
    pub(crate) entity: Entity,
    pub(crate) parent: u32,
    pub(crate) depth: u32,
    /// What it inherits from.
    pub(crate) base: u32,
    /// In place of that, the number of a folded node in its instance's base.
    pub(crate) folded_base: u32,
    /// Itself for an instance, and the instance for a part.
    pub(crate) root: u32,
    /// The entities that inherit from one base form a doubly linked list.
    first_heir: u32,
    next_heir: u32,
    previous_heir: u32,
    /// Boxed because most nodes are leaves, and then it takes 8 bytes and not 32.
    children: Option<Box<Siblings>>,
    pub(crate) alive: bool,
    pub(crate) template: bool,
    pub(crate) generated: bool,
    /// An instance that no longer mirrors its base.
    pub(crate) stale: bool,
    /// About to be despawned.
    pub(crate) doomed: bool,
}

impl Node {
    pub(crate) fn new(entity: Entity, id: Uuid) -> Self {
        Self {
            id,
            name: SmolStr::default(),
            order: 0.0,
            entity,
            parent: NONE,
            depth: 0,
            base: NONE,
            folded_base: NONE,
            root: NONE,
            first_heir: NONE,
            next_heir: NONE,
            previous_heir: NONE,
            children: None,
            alive: true,
            template: false,
            generated: false,
            stale: false,
            doomed: false,
        }
    }

    pub(crate) fn is_instance(&self) -> bool {
        self.root == self.entity.id()
    }

    pub(crate) fn is_part(&self) -> bool {
        self.root != NONE && !self.is_instance()
    }

    pub(crate) fn inherits(&self) -> bool {
        self.root != NONE
    }

    pub(crate) fn has_heirs(&self) -> bool {
        self.first_heir != NONE
    }

    pub(crate) fn cmp_order(&self, other: &Self) -> Ordering {
        self.order.total_cmp(&other.order).then_with(|| self.id.cmp(&other.id))
    }

    fn hash_name(&self) -> u64 {
        hash_name(self.parent, &self.name)
    }

    pub(crate) fn bury(&mut self) {
        *self = Self { alive: false, ..Self::new(self.entity, Uuid::nil()) };
    }
}

#[derive(Clone, Default)]
pub(crate) struct Nodes {
    pub(crate) table: Vec<Node>,
    top: Siblings,
    ids: HashTable<u32>,
    names: HashTable<u32>,
    /// Whether each node [has heirs](Node::has_heirs), for passes that would read nothing else of it.
    is_base: Vec<bool>,
}

pub(crate) fn hash_id(id: Uuid) -> u64 {
    xxhash_rust::xxh3::xxh3_64(id.as_bytes())
}

fn hash_name(parent: u32, name: &str) -> u64 {
    FxBuildHasher.hash_one((parent, name))
}

fn insert_id(ids: &mut HashTable<u32>, table: &[Node], index: u32) -> bool {
    let id = |&index: &u32| table[index as usize].id;
    fill(ids.entry(hash_id(id(&index)), |other| id(other) == id(&index), |other| hash_id(id(other))), index)
}

fn insert_name(names: &mut HashTable<u32>, table: &[Node], index: u32) -> bool {
    let key = |&index: &u32| (table[index as usize].parent, table[index as usize].name.as_str());
    let hash = |&index: &u32| table[index as usize].hash_name();
    fill(names.entry(hash(&index), |other| key(other) == key(&index), hash), index)
}

fn fill(entry: Entry<'_, u32>, index: u32) -> bool {
    let Entry::Vacant(slot) = entry else { return false };
    slot.insert(index);
    true
}

impl Nodes {
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<&Node> {
        self.table.get(entity.id() as usize).filter(|node| node.entity == entity && node.alive)
    }

    #[inline]
    pub(crate) fn at(&self, index: u32) -> Option<Entity> {
        self.table.get(index as usize).filter(|node| node.alive).map(|node| node.entity)
    }

    pub(crate) fn index_limit(&self) -> usize {
        self.table.len()
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.table.reserve((self.ids.len() + additional).saturating_sub(self.table.len()));
    }

    /// Puts new nodes in both indexes. Returns those whose name a sibling has, which are left out of that index; or
    /// the first whose id is taken.
    pub(crate) fn index_all(&mut self, entities: &[Entity]) -> Result<Vec<Entity>, Entity> {
        const WORTH_A_THREAD: usize = 4096;
        let Self { table, ids, names, .. } = self;
        let mut index_ids = || {
            ids.reserve(entities.len(), |&index| hash_id(table[index as usize].id));
            entities.iter().copied().find(|entity| !insert_id(ids, table, entity.id()))
        };
        let mut index_names = || {
            names.reserve(entities.len(), |&index| table[index as usize].hash_name());
            entities.iter().copied().filter(|entity| !insert_name(names, table, entity.id())).collect()
        };
        let (repeated, namesakes) = match entities.len() {
            ..WORTH_A_THREAD => (index_ids(), index_names()),
            _ => rayon::join(index_ids, index_names),
        };
        repeated.map_or(Ok(namesakes), Err)
    }

    /// Stores a node that is in no index yet.
    pub(crate) fn put(&mut self, node: Node) {
        let index = node.entity.id() as usize;
        if let Some(slot) = self.table.get_mut(index) {
            *slot = node;
        } else {
            self.table
                .resize_with(index, || Node { alive: false, ..Node::new(Entity::DANGLING, Uuid::nil()) });
            self.table.push(node);
        }
    }

    pub(crate) fn by_id(&self, id: Uuid) -> Option<Entity> {
        self.ids.find(hash_id(id), |&index| self[index].id == id).map(|&index| self[index].entity)
    }

    /// Returns false if another node has the id.
    pub(crate) fn index_id(&mut self, index: u32) -> bool {
        insert_id(&mut self.ids, &self.table, index)
    }

    pub(crate) fn unindex_id(&mut self, index: u32) {
        if let Ok(entry) = self.ids.find_entry(hash_id(self[index].id), |&other| other == index) {
            entry.remove();
        }
    }

    pub(crate) fn by_name(&self, parent: u32, name: &str) -> Option<Entity> {
        let matches = |&index: &u32| self[index].parent == parent && self[index].name == name;
        self.names.find(hash_name(parent, name), matches).map(|&index| self[index].entity)
    }

    /// Returns false if a sibling has the name.
    pub(crate) fn index_name(&mut self, index: u32) -> bool {
        insert_name(&mut self.names, &self.table, index)
    }

    pub(crate) fn unindex_name(&mut self, index: u32) {
        if let Ok(entry) = self.names.find_entry(self[index].hash_name(), |&other| other == index) {
            entry.remove();
        }
    }

    /// The children of a node, or the top level for [`NONE`].
    #[inline]
    pub(crate) fn children(&self, parent: u32) -> &[Entity] {
        match self.table.get(parent as usize) {
            Some(node) => node.children.as_deref().map_or(&[], Siblings::as_slice),
            None => self.top.as_slice(),
        }
    }

    pub(crate) fn children_mut(&mut self, parent: u32) -> &mut Siblings {
        match self.table.get_mut(parent as usize) {
            Some(node) => node.children.get_or_insert_default(),
            None => &mut self.top,
        }
    }

    /// Where the node is among its siblings, or would be.
    pub(crate) fn position(&self, index: u32) -> usize {
        let node = &self[index];
        let siblings = self.children(node.parent);
        let precedes = |sibling: &Entity| self[*sibling].cmp_order(node).is_lt();
        match siblings {
            [first, ..] if *first == node.entity => 0,
            [.., last] if !precedes(last) => siblings.partition_point(precedes),
            _ => siblings.len(),
        }
    }

    /// The order that puts a node after every child of `parent`.
    pub(crate) fn next_order(&self, parent: u32) -> f64 {
        self.children(parent).last().map_or(1.0, |&last| self[last].order.floor() + 1.0)
    }

    pub(crate) fn link_base(&mut self, heir: u32, base: u32) {
        self.is_base.resize(self.is_base.len().max(base as usize + 1), false);
        self.is_base[base as usize] = true;
        let next = std::mem::replace(&mut self[base].first_heir, heir);
        if next != NONE {
            self[next].previous_heir = heir;
        }
        let node = &mut self[heir];
        (node.base, node.next_heir, node.previous_heir) = (base, next, NONE);
    }

    pub(crate) fn unlink_base(&mut self, heir: u32) {
        let Node { base, next_heir, previous_heir, .. } = self[heir];
        if base == NONE {
            return;
        }
        match previous_heir {
            NONE => (self[base].first_heir, self.is_base[base as usize]) = (next_heir, next_heir != NONE),
            previous => self[previous].next_heir = next_heir,
        }
        if next_heir != NONE {
            self[next_heir].previous_heir = previous_heir;
        }
        self[heir].base = NONE;
    }

    #[inline]
    pub(crate) fn is_base(&self, entity: Entity) -> bool {
        self.is_base.get(entity.id() as usize) == Some(&true)
    }

    /// The instances and parts that inherit directly from `base`.
    pub(crate) fn heirs(&self, base: Entity) -> impl Iterator<Item = Entity> {
        let first = self.get(base).and_then(|node| self.at(node.first_heir));
        std::iter::successors(first, |&heir| self.at(self[heir].next_heir))
    }
}

impl Index<u32> for Nodes {
    type Output = Node;

    #[inline]
    fn index(&self, index: u32) -> &Node {
        &self.table[index as usize]
    }
}

impl IndexMut<u32> for Nodes {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut Node {
        &mut self.table[index as usize]
    }
}

impl Index<Entity> for Nodes {
    type Output = Node;

    #[inline]
    fn index(&self, entity: Entity) -> &Node {
        &self[entity.id()]
    }
}

impl IndexMut<Entity> for Nodes {
    #[inline]
    fn index_mut(&mut self, entity: Entity) -> &mut Node {
        &mut self[entity.id()]
    }
}

/// The node index of an optional parent.
#[inline]
pub(crate) fn index_of(entity: Option<Entity>) -> u32 {
    entity.map_or(NONE, Entity::id)
}
