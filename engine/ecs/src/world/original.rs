//! What an instance or a part is a copy of: an entity, or a folded node.

use rayon::iter::Either;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::World;
use super::node::NONE;
use crate::blueprint::Tree;
use crate::{ComponentId, ComponentInfo, DynComponent, Entity, Uuid};

/// An entity that others may inherit from, or a node of a [`Folded`](crate::Folded) prefab.
#[derive(Clone, Copy)]
pub struct Original<'w> {
    world: &'w World,
    /// For a folded node, its prefab's root.
    pub(super) entity: Entity,
    pub(super) node: Option<(&'w Tree, u32)>,
}

impl World {
    /// What the entity inherits from. Unlike [`base`](Self::base), it knows of folded nodes.
    pub fn original(&self, entity: Entity) -> Option<Original<'_>> {
        match self.nodes.get(entity)?.folded_base {
            NONE => self.base(entity).map(|base| Original::of(self, base)),
            node => {
                let root = self.base(self.instance_root(entity)?)?;
                Some(Original { world: self, entity: root, node: Some((self.tree_of(root)?, node)) })
            }
        }
    }

    /// The entity `id`, or the folded node of that UUID in the base of `instance`.
    pub(crate) fn original_in(&self, instance: Entity, id: Uuid) -> Option<Original<'_>> {
        self.entity(id).map(|entity| Original::of(self, entity)).or_else(|| {
            let root = self.base(instance).filter(|_| !id.is_nil())?;
            let tree = self.tree_of(root)?;
            Some(Original { world: self, entity: root, node: Some((tree, tree.node(id)?)) })
        })
    }
}

impl<'w> Original<'w> {
    pub(super) fn of(world: &'w World, entity: Entity) -> Self {
        Self { world, entity, node: None }
    }

    /// `None` for a folded node.
    #[inline]
    pub fn entity(self) -> Option<Entity> {
        self.node.is_none().then_some(self.entity)
    }

    /// Its UUID.
    #[inline]
    pub fn id(self) -> Uuid {
        self.node.map_or_else(|| self.world.id(self.entity), |(tree, node)| tree.id(node))
    }

    /// As [`World::name`].
    pub fn name(self) -> SmolStr {
        self.node.map_or_else(|| self.world.nodes[self.entity].name.clone(), |(tree, node)| tree.name(node))
    }

    /// As [`World::path`].
    pub fn path(self) -> String {
        let names: Vec<_> = self.line().map(Self::name).collect();
        super::names::join(names.iter().rev().map(SmolStr::as_str))
    }

    /// As [`World::parent`].
    pub fn parent(self) -> Option<Self> {
        match self.node {
            Some((tree, node)) => Some(Self { node: tree.parent(node).map(|parent| (tree, parent)), ..self }),
            None => Some(Self::of(self.world, self.world.parent(self.entity)?)),
        }
    }

    /// Itself, and then its ancestors.
    pub fn line(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |link| link.parent())
    }

    /// As [`World::children`].
    #[inline]
    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        let Self { world, entity, node } = self;
        let folded =
            node.map(|(tree, node)| (tree, Some(node))).or_else(|| Some((world.tree_of(entity)?, None)));
        match folded {
            Some((tree, parent)) => Either::Left(
                tree.children(parent).iter().map(move |&node| Self { node: Some((tree, node)), ..self }),
            ),
            None => Either::Right(world.children(entity).iter().map(move |&child| Self::of(world, child))),
        }
    }

    #[inline]
    pub(super) fn order(self) -> f64 {
        self.node.map_or_else(|| self.world.nodes[self.entity].order, |(tree, node)| tree.order(node))
    }

    pub(super) fn component(self, info: &ComponentInfo) -> Option<DynComponent> {
        match self.node {
            Some((tree, node)) => tree.values(node).into_iter().find(|value| value.id() == info.id),
            None => info.default.0.read(&self.world.storage, self.entity),
        }
    }

    pub(super) fn component_ids(self) -> SmallVec<[ComponentId; 8]> {
        if let Some((tree, node)) = self.node {
            return tree.values(node).iter().map(DynComponent::id).collect();
        }
        let Ok(stored) = self.world.storage.entity(self.entity) else { return SmallVec::new() };
        stored
            .component_types()
            .filter_map(|rust_type| Some(self.world.registry.by_type(rust_type)?.id))
            .collect()
    }
}
