//! Prefabs whose generated nodes are *folded*: kept as a [`Blueprint`](crate::Blueprint), from which instances get
//! their parts directly.
//!
//! That serves a prefab at the top level that holds nothing else, and is only instantiated whole. For any other use
//! the nodes are *unfolded* into generated entities, and the parts that exist take those as their bases.

use rustc_hash::FxHashMap;

use super::World;
use super::node::NONE;
use crate::blueprint::Tree;
use crate::{Batch, Component, Entity, Error, Folded, Prefab, Result, Uuid};

#[derive(Clone, Default)]
pub(crate) struct Folds {
    /// By the index of the root.
    by_root: FxHashMap<u32, Folded>,
    /// Roots to look at again, each with whether a node of it is needed as an entity.
    due: Vec<(u32, bool)>,
}

impl Folds {
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        self.due.is_empty()
    }

    #[inline]
    pub(super) fn get(&self, root: u32) -> Option<&Folded> {
        self.by_root.get(&root)
    }

    pub(super) fn take(&mut self, root: u32) -> Option<Folded> {
        self.by_root.remove(&root)
    }

    /// Call it when an entity has moved, gained a child or stopped being a template.
    #[inline]
    pub(super) fn review(&mut self, index: u32) {
        if self.by_root.contains_key(&index) {
            self.due.push((index, false));
        }
    }

    /// Call it when something has to have the entity `id`, and there is none.
    pub(super) fn need(&mut self, id: Uuid) {
        self.due.extend(self.root_of(id).map(|root| (root, true)));
    }

    fn root_of(&self, id: Uuid) -> Option<u32> {
        self.by_root.iter().find(|(_, folded)| folded.0.node(id).is_some()).map(|(&root, _)| root)
    }
}

impl World {
    /// Whether anything is [generated](crate::Edit::generate) under `root`, folded or not.
    pub fn has_generated(&self, root: Entity) -> bool {
        self.tree_of(root).is_some() || self.children(root).iter().any(|&child| self.is_generated(child))
    }

    /// The prefab that has a folded node with this UUID.
    pub fn folded_root_of(&self, node: Uuid) -> Option<Entity> {
        self.nodes.at(self.folds.root_of(node)?)
    }

    /// Makes entities of a prefab's folded nodes, if one of them has this UUID or path. It changes nothing that is
    /// authored, and not the [`revision`](Self::revision).
    pub fn unfold_for(&mut self, id_or_path: &str) -> Result<()> {
        if self.folds.by_root.is_empty() || self.find(id_or_path).is_some() {
            return Ok(());
        }
        let by_id = Uuid::try_parse(id_or_path).ok().and_then(|id| self.folds.root_of(id));
        let is_above = |&root: &u32| {
            let below = id_or_path.strip_prefix(&self.path(self.nodes[root].entity));
            below.is_some_and(|below| below.starts_with('/'))
        };
        let root = by_id.or_else(|| self.folds.by_root.keys().copied().find(is_above));
        self.folds.due.extend(root.map(|root| (root, true)));
        let revision = self.revision;
        self.settle().map(|()| self.revision = revision)
    }

    #[inline]
    pub(super) fn tree_of(&self, root: Entity) -> Option<&Tree> {
        self.folds.get(root.id()).filter(|_| self.contains(root)).map(|folded| &*folded.0)
    }

    /// Makes `folded` what is generated under `root`, or keeps what was if it is refused.
    pub(crate) fn replace_with_folded(&mut self, root: Entity, folded: Folded) -> Result<()> {
        for value in &folded.0.types {
            self.registry.register_type_of(value)?;
            if value.id() == Prefab::ID || self.registry.require(value.name())?.refers_to_entities {
                return Err(Error::refused(format_args!("a blueprint cannot hold a {}", value.name())));
            }
        }
        let folded = (folded.0.len() > 0).then(|| (self.id(root), folded));
        self.replace_generated(root, Batch { folded: Vec::from_iter(folded), ..Batch::new() }).map(drop)
    }

    /// Gives a root that has nothing generated its folded nodes.
    pub(super) fn fold(&mut self, root: Entity, folded: Folded) {
        let ends = self.authored_pairs().flat_map(|pair| [pair.source, pair.target]);
        let mut missing = ends.chain(self.instances.missing_bases()).filter(|&id| self.entity(id).is_none());
        let is_needed = missing.any(|id| folded.0.node(id).is_some());
        drop(missing);
        self.folds.due.push((root.id(), is_needed));
        self.folds.by_root.insert(root.id(), folded);
        self.folded_nodes_changed(root);
    }

    /// Takes away a root's folded nodes, and at once the parts that were made from them.
    pub(super) fn take_folded(&mut self, root: Entity) -> Option<Folded> {
        self.folds.get(root.id())?;
        self.heirs(root).collect::<Vec<_>>().into_iter().for_each(|instance| self.destroy_parts(instance));
        self.folded_nodes_changed(root);
        self.folds.take(root.id())
    }

    fn folded_nodes_changed(&mut self, root: Entity) {
        self.changed(root, crate::ChangeKind::Pairs);
        self.structure_changed_under(Some(root));
    }

    pub(super) fn settle_folds(&mut self) -> Result<()> {
        while let Some((index, is_needed)) = self.folds.due.pop() {
            let node = &self.nodes[index];
            let is_plain = node.template && node.parent == NONE && self.nodes.children(index).is_empty();
            if (is_needed || !is_plain)
                && let Some(folded) = self.folds.take(index)
            {
                let outcome = self.unfold(self.nodes[index].entity, &folded.0);
                outcome.inspect_err(|_| _ = self.folds.by_root.insert(index, folded))?;
            }
        }
        Ok(())
    }

    fn unfold(&mut self, root: Entity, tree: &Tree) -> Result<()> {
        let instances: Vec<_> = self.heirs(root).map(|heir| (heir, self.nodes[heir].stale)).collect();
        let (is_alone, commands) = (self.children(root).is_empty(), self.deferred.0.len());
        let bases = self.insert_generated(root, tree.to_batch())?;
        self.deferred.0.truncate(commands);
        for (instance, was_stale) in instances {
            // Its parts are right as they are, and whoever holds their handles is not expecting new ones.
            self.nodes[instance].stale &= was_stale || !is_alone;
            for part in self.instances.parts(self.id(instance)).to_vec() {
                if let Some(node) =
                    self.nodes.get(part).map(|part| part.folded_base).filter(|&node| node != NONE)
                {
                    self.nodes[part].folded_base = NONE;
                    self.nodes.link_base(part.id(), bases[node as usize].id());
                }
            }
        }
        Ok(())
    }
}
