//! ChildOf: ordered children, and moving an entity. Nothing here recurses.

use rustc_hash::FxHashMap;

use super::node::{NONE, index_of};
use super::{MAX_DEPTH, Template, World};
use crate::{ChangeKind, Entity, Error, Place, Prefab, Result, Uuid};

/// What was authored for entities that cannot have it at present. Saving writes this, so that opening a
/// scene whose model is missing or has changed loses nothing.
#[derive(Clone, Default)]
pub(super) struct Parking {
    /// Places whose parent does not exist, or is under the entity.
    pub(super) places: FxHashMap<Entity, Place>,
    /// The entities in `places`, by their parent or, if that is a part, by its instance.
    pub(super) waiting: FxHashMap<Uuid, Vec<Entity>>,
    /// Those whose parent, or its stand-in, is under them. It may be parked there itself, and leave.
    pub(super) blocked: Vec<Entity>,
}

impl World {
    /// The entity's parent. O(1).
    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.nodes.at(self.nodes.get(entity)?.parent)
    }

    /// The entity's children, in order. O(1).
    #[inline]
    pub fn children(&self, entity: Entity) -> &[Entity] {
        if self.contains(entity) { self.nodes.children(entity.id()) } else { &[] }
    }

    /// The entities without a parent, in order, templates included. O(1).
    pub fn roots(&self) -> &[Entity] {
        self.nodes.children(NONE)
    }

    /// The children of `parent`, or the roots.
    pub fn children_of(&self, parent: Option<Entity>) -> &[Entity] {
        parent.map_or(self.roots(), |parent| self.children(parent))
    }

    /// The entity's position among its siblings. O(log siblings).
    pub fn sibling_index(&self, entity: Entity) -> usize {
        if self.contains(entity) { self.nodes.position(entity.id()) } else { 0 }
    }

    /// A key that sorts entities as an outline lists them: parents first, and siblings in their order. O(depth).
    pub fn outline_place(&self, entity: Entity) -> Vec<usize> {
        let up = std::iter::successors(Some(entity), |entity| self.parent(*entity));
        let mut place: Vec<_> = up.map(|entity| self.sibling_index(entity)).collect();
        place.reverse();
        place
    }

    /// How many ancestors the entity has. O(1).
    #[inline]
    pub fn depth(&self, entity: Entity) -> usize {
        self.nodes.get(entity).map_or(0, |node| node.depth as usize)
    }

    /// The entity's parent, that one's parent, and so on.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(self.parent(entity), |&ancestor| self.parent(ancestor))
    }

    /// Whether `entity` is `top` or under it.
    pub fn is_within(&self, entity: Entity, top: Entity) -> bool {
        let Some(levels) = self.depth(entity).checked_sub(self.depth(top)) else { return false };
        std::iter::once(entity).chain(self.ancestors(entity)).nth(levels) == Some(top)
    }

    /// The entity and everything under it, depth first and in order.
    pub fn subtree(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let top = self.nodes.get(entity).map_or(&[][..], |node| std::slice::from_ref(&node.entity));
        self.depth_first(top)
    }

    /// Every entity, templates included, depth first and in order.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        self.depth_first(self.roots())
    }

    fn depth_first<'w>(&'w self, tops: &'w [Entity]) -> impl Iterator<Item = Entity> {
        let mut stack: smallvec::SmallVec<[_; 8]> = smallvec::smallvec![tops.iter()];
        std::iter::from_fn(move || {
            loop {
                if let Some(&entity) = stack.last_mut()?.next() {
                    let children = self.nodes.children(entity.id());
                    if !children.is_empty() {
                        stack.push(children.iter());
                    }
                    return Some(entity);
                }
                stack.pop();
            }
        })
    }

    /// Where the entity is.
    pub fn place(&self, entity: Entity) -> Place {
        self.nodes
            .get(entity)
            .map_or_else(Place::default, |node| self.place_under(self.parent(entity), node.order))
    }

    /// A place under `parent`.
    pub(crate) fn place_under(&self, parent: Option<Entity>, order: f64) -> Place {
        let part = parent.map(|parent| &self.nodes[parent]).filter(|node| node.is_part());
        Place {
            parent: parent.map(|parent| self.id(parent)),
            within: part.map(|part| self.nodes[part.root].id),
            order,
        }
    }

    /// The place that was asked for, which is not the present one while its parent is missing.
    pub(crate) fn authored_place(&self, entity: Entity) -> Place {
        let parked = self.parking.places.get(&entity).copied();
        parked.unwrap_or_else(|| self.place(entity))
    }

    /// Whether the entity is somewhere else than it belongs. Instances do not mirror it there.
    #[inline]
    pub(super) fn is_parked(&self, entity: Entity) -> bool {
        self.parking.places.contains_key(&entity)
    }

    /// Refuses a parent that would make a cycle, or a hierarchy that is too deep.
    pub(crate) fn check_parent(&self, entity: Entity, parent: Entity) -> Result<()> {
        if self.is_within(parent, entity) {
            return Err(Error::Cycle { relation: super::CHILD_OF.to_owned(), entity: self.path(entity) });
        }
        let sinks = (self.depth(parent) + 1).saturating_sub(self.depth(entity));
        if sinks > 0 && self.subtree(entity).any(|below| self.depth(below) + sinks > MAX_DEPTH) {
            return Err(Error::TooDeep);
        }
        Ok(())
    }

    /// Moves the entity to `place`, or parks it if that cannot be done.
    pub(crate) fn write_place(&mut self, entity: Entity, place: Place) {
        let wanted = self.usable(place.parent, entity);
        let parent = wanted.or_else(|| self.usable(place.within, entity));
        let was_parked = self.parking.places.remove(&entity).is_some();
        if let Some(missing) = place.parent.filter(|_| wanted.is_none()) {
            self.parking.places.insert(entity, place);
            self.parking.waiting.entry(place.within.unwrap_or(missing)).or_default().push(entity);
            self.note_if_blocked(entity, place);
        }

        let old_parent = self.parent(entity);
        let name = self.release_name(entity);
        self.leave_siblings(entity);
        let node = &mut self.nodes[entity];
        (node.parent, node.order) = (index_of(parent), place.order);
        self.join_siblings(entity);
        self.claim_name(entity, name);
        self.changed(entity, ChangeKind::Moved);
        self.folds.review(entity.id());
        self.folds.review(index_of(parent));
        self.refresh_subtree(entity);
        if !was_parked {
            self.structure_changed_under(old_parent);
        }
        if !self.is_parked(entity) {
            self.structure_changed_under(parent);
        }
    }

    /// Gives the entities that wait for `id`, or for a part of it, their places if those now exist.
    pub(super) fn unpark(&mut self, id: Uuid) {
        let mut waiting = self.parking.waiting.remove(&id).unwrap_or_default();
        waiting.sort_unstable_by_key(|&entity| self.id(entity));
        waiting.dedup();
        for entity in waiting {
            if let Some(&place) = self.parking.places.get(&entity) {
                self.write_place(entity, place);
            }
        }
    }

    /// Moves on the parked entities whose parents, or stand-ins, have come out from under them.
    pub(super) fn unblock(&mut self) {
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            let mut blocked = std::mem::take(&mut self.parking.blocked);
            blocked.sort_unstable_by_key(|&entity| self.id(entity));
            blocked.dedup();
            for entity in blocked {
                let Some(&place) = self.parking.places.get(&entity) else { continue };
                let (wanted, stand_in) =
                    (self.usable(place.parent, entity), self.usable(place.within, entity));
                if wanted.is_some() || stand_in != self.parent(entity) {
                    self.write_place(entity, place);
                } else if let Some(other) = self.first_to_give_way(entity, place) {
                    let its_place = self.authored_place(other);
                    self.write_place(other, Place::default());
                    self.write_place(entity, place);
                    self.write_place(other, its_place);
                } else {
                    self.note_if_blocked(entity, place);
                    continue;
                }
                has_moved = true;
            }
        }
    }

    fn usable(&self, parent: Option<Uuid>, entity: Entity) -> Option<Entity> {
        self.entity(parent?).filter(|&parent| !self.nodes[parent].doomed && !self.is_within(parent, entity))
    }

    fn note_if_blocked(&mut self, entity: Entity, place: Place) {
        let mut hosts = [place.parent, place.within].into_iter().flatten().filter_map(|id| self.entity(id));
        if hosts.any(|host| self.is_within(host, entity)) {
            self.parking.blocked.push(entity);
        }
    }

    /// A change to a prefab can close a ring of parents in an instance. Which link is broken must not depend on
    /// which came last, so it is the weakest. Returns that, unless it is the one from `entity` to its parent or
    /// to its stand-in.
    fn first_to_give_way(&self, entity: Entity, place: Place) -> Option<Entity> {
        let strength = |link: Entity, is_stand_in: bool| {
            let is_part = self.is_part(link);
            let can_wait =
                if is_part { self.is_moved(link) } else { self.authored_place(link).within.is_some() };
            (!is_stand_in, !can_wait, !is_part, self.id(link))
        };
        [(place.parent, false), (place.within, true)].into_iter().find_map(|(host, is_stand_in)| {
            let host = self.entity(host?).filter(|&host| self.is_within(host, entity))?;
            let ring = std::iter::once(host).chain(self.ancestors(host)).take_while(|&link| link != entity);
            let (least, weakest) = ring.map(|link| (strength(link, self.is_parked(link)), link)).min()?;
            (least < strength(entity, is_stand_in)).then_some(weakest)
        })
    }

    pub(super) fn join_siblings(&mut self, entity: Entity) {
        let (position, parent) = (self.nodes.position(entity.id()), self.nodes[entity].parent);
        self.nodes.children_mut(parent).insert(position, entity);
    }

    pub(super) fn leave_siblings(&mut self, entity: Entity) {
        let (position, parent) = (self.nodes.position(entity.id()), self.nodes[entity].parent);
        self.nodes.children_mut(parent).remove(position);
    }

    /// Brings depths and template marks up to date, going down only as far as they changed.
    pub(crate) fn refresh_subtree(&mut self, top: Entity) {
        let mut pending: smallvec::SmallVec<[Entity; 8]> = smallvec::smallvec![top];
        while let Some(entity) = pending.pop() {
            let parent = self.parent(entity).map(|parent| &self.nodes[parent]);
            let depth = parent.map_or(0, |parent| parent.depth + 1);
            let template = parent.is_some_and(|parent| parent.template) || self.has::<Prefab>(entity);
            let node = &mut self.nodes[entity];
            if (node.depth, node.template) == (depth, template) {
                continue;
            }
            node.depth = depth;
            if std::mem::replace(&mut node.template, template) != template {
                if template {
                    self.storage.insert_one(entity, Template(())).ok();
                    self.templates += 1;
                } else {
                    self.storage.remove_one::<Template>(entity).ok();
                    self.templates -= 1;
                }
                self.changed(entity, ChangeKind::Template);
                self.folds.review(entity.id());
            }
            pending.extend_from_slice(self.children(entity));
        }
    }
}
