//! Names, which are unique among siblings, and the paths made of them.

use smol_str::{SmolStr, format_smolstr};

use super::World;
use super::node::index_of;
use crate::{ChangeKind, Entity, Error, Result, Uuid};

/// What an entity without a name is called.
pub(crate) const UNNAMED: &str = "Entity";

impl World {
    /// The entity's name, which none of its siblings has.
    #[inline]
    pub fn name(&self, entity: Entity) -> &str {
        self.nodes.get(entity).map_or("", |node| &node.name)
    }

    /// The child of `parent`, or the top-level entity, with this name. O(1).
    pub fn child_named(&self, parent: Option<Entity>, name: &str) -> Option<Entity> {
        self.nodes.by_name(index_of(parent), name)
    }

    /// The names from the top down to the entity, joined by `/`. A `/` or `\` in a name gets a `\` before it.
    pub fn path(&self, entity: Entity) -> String {
        let chain: smallvec::SmallVec<[Entity; 8]> =
            std::iter::once(entity).chain(self.ancestors(entity)).collect();
        join(chain.into_iter().rev().map(|link| self.name(link)))
    }

    /// The entity with this UUID or [`path`](Self::path).
    pub fn find(&self, id_or_path: &str) -> Option<Entity> {
        if let Some(entity) = Uuid::try_parse(id_or_path).ok().and_then(|id| self.entity(id)) {
            return Some(entity);
        }
        let (mut parent, mut name) = (None, String::new());
        let mut letters = id_or_path.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '\\' => name.push(letters.next_if(|next| matches!(next, '/' | '\\')).unwrap_or('\\')),
                '/' => parent = Some(self.child_named(parent, &std::mem::take(&mut name))?),
                _ => name.push(letter),
            }
        }
        self.child_named(parent, &name)
    }

    /// The entity with this UUID or path, or an error that says there is none.
    pub fn lookup(&self, id_or_path: &str) -> Result<Entity> {
        self.find(id_or_path).ok_or_else(|| Error::UnknownEntity(id_or_path.to_owned()))
    }

    /// `name` if no child of `parent` has it, else the same with a free number. O(log siblings).
    pub(crate) fn unique_name(&self, parent: Option<Entity>, name: &str) -> SmolStr {
        let name = if name.is_empty() { UNNAMED } else { name };
        if self.child_named(parent, name).is_none() {
            return name.into();
        }
        let (stem, taken) = split_number(name);
        numbered(stem, self.free_number(index_of(parent), stem, taken))
    }

    pub(super) fn free_number(&self, parent: u32, stem: &str, taken: u64) -> u64 {
        free_number(taken, |number| self.nodes.by_name(parent, &numbered(stem, number)).is_some())
    }

    /// The name that was asked for, which is not the one shown if a sibling has it.
    pub(crate) fn authored_name(&self, entity: Entity) -> SmolStr {
        self.namesakes.wanted.get(&entity).unwrap_or(&self.nodes[entity].name).clone()
    }

    /// Names an entity that is in no name index, with a number if need be.
    pub(super) fn claim_name(&mut self, entity: Entity, name: SmolStr) {
        let parent = self.nodes[entity].parent;
        self.nodes[entity].name = name;
        self.namesakes.names_changed_under(parent);
        if !self.nodes.index_name(entity.id()) {
            let numbered = self.unique_name(self.parent(entity), self.name(entity));
            let wanted = std::mem::replace(&mut self.nodes[entity].name, numbered);
            self.nodes.index_name(entity.id());
            self.namesakes.add(parent, entity, wanted);
        }
    }

    pub(super) fn release_name(&mut self, entity: Entity) -> SmolStr {
        self.nodes.unindex_name(entity.id());
        self.namesakes.names_changed_under(self.nodes[entity].parent);
        self.namesakes.wanted.remove(&entity).unwrap_or_else(|| self.nodes[entity].name.clone())
    }

    pub(crate) fn write_name(&mut self, entity: Entity, name: SmolStr) {
        self.release_name(entity);
        self.claim_name(entity, name);
        self.changed(entity, ChangeKind::Renamed);
        self.structure_changed_under(self.parent(entity));
    }
}

/// The path of these names, the top one first.
pub(super) fn join<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut path = String::new();
    for name in names {
        if !path.is_empty() {
            path.push('/');
        }
        if name.bytes().any(|byte| byte == b'/' || byte == b'\\') {
            path.push_str(&name.replace('\\', "\\\\").replace('/', "\\/"));
        } else {
            path.push_str(name);
        }
    }
    path
}

/// A free number above `taken` that follows a taken one, found by galloping and bisecting.
pub(crate) fn free_number(mut taken: u64, is_taken: impl Fn(u64) -> bool) -> u64 {
    let mut step = 1;
    while is_taken(taken + step) {
        taken += step;
        step *= 2;
    }
    let mut free = taken + step;
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        *(if is_taken(middle) { &mut taken } else { &mut free }) = middle;
    }
    free
}

/// Splits `Lamp 3` into `Lamp` and 3. A name without a number is the first of its kind.
pub(crate) fn split_number(name: &str) -> (&str, u64) {
    let split = name.rsplit_once(' ').filter(|(_, digits)| !digits.starts_with(['0', '+']));
    split.and_then(|(stem, digits)| Some((stem, digits.parse::<u32>().ok()?.into()))).unwrap_or((name, 1))
}

pub(crate) fn numbered(stem: &str, number: u64) -> SmolStr {
    format_smolstr!("{stem} {number}")
}
