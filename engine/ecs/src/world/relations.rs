//! Relations: their names, and the rules that their pairs follow.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::World;

/// The relation from a child to its parent.
pub const CHILD_OF: &str = "ChildOf";
/// The relation from an instance to its base.
pub const IS_A: &str = "IsA";

/// A relation of one world, which spares a look-up by name. It stays valid as long as the world does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Relation(pub(super) u32);

impl Relation {
    pub const CHILD_OF: Self = Self(0);
    pub const IS_A: Self = Self(1);
}

/// A [`Relation`], or the name of one.
pub trait AsRelation: Copy {
    /// `None` if the world does not know it.
    fn in_world(self, world: &World) -> Option<Relation>;
}

impl AsRelation for Relation {
    #[inline]
    fn in_world(self, _: &World) -> Option<Relation> {
        Some(self)
    }
}

impl<T: AsRef<str> + ?Sized> AsRelation for &T {
    #[inline]
    fn in_world(self, world: &World) -> Option<Relation> {
        world.relation(self.as_ref())
    }
}

/// How a relation behaves. One that was never defined has the defaults.
#[derive(crate::Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RelationRules {
    /// An entity has at most one target; a new one replaces the old.
    pub exclusive: bool,
    /// Following the relation never leads back to the start.
    pub acyclic: bool,
    /// Queries follow it any number of steps: what is in a box in a room is in the room.
    pub transitive: bool,
    /// A pair holds both ways, with the same data.
    pub symmetric: bool,
    /// What happens to a source when its target is deleted.
    pub on_target_deleted: OnTargetDeleted,
}

/// What happens to the source of a pair when its target is deleted.
#[derive(crate::Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnTargetDeleted {
    /// It loses the pair.
    #[default]
    Remove,
    /// It is deleted too.
    Delete,
    /// The target cannot be deleted without it.
    Refuse,
}

/// Every relation that was ever defined or used.
#[derive(Clone)]
pub(crate) struct Relations {
    all: Vec<(SmolStr, Option<RelationRules>)>,
    by_name: FxHashMap<SmolStr, Relation>,
    /// The rules of the registry, for relations that were given none.
    declared: Vec<(Relation, RelationRules)>,
}

impl Default for Relations {
    fn default() -> Self {
        let mut relations = Self { all: Vec::new(), by_name: FxHashMap::default(), declared: Vec::new() };
        let tree = RelationRules { exclusive: true, acyclic: true, ..RelationRules::default() };
        let child_of = RelationRules { on_target_deleted: OnTargetDeleted::Delete, ..tree };
        let is_a = RelationRules { on_target_deleted: OnTargetDeleted::Refuse, transitive: true, ..tree };
        for (name, rules) in [(CHILD_OF, child_of), (IS_A, is_a)] {
            let relation = relations.intern(name);
            relations.replace_rules(relation, Some(rules));
        }
        relations
    }
}

impl Relations {
    pub(super) fn intern(&mut self, name: &str) -> Relation {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            let relation = Relation(self.all.len() as u32);
            self.all.push((name.into(), None));
            self.by_name.insert(name.into(), relation);
            relation
        })
    }

    pub(super) fn declare(&mut self, name: &str, rules: RelationRules) {
        let relation = self.intern(name);
        self.declared.push((relation, rules));
    }

    #[inline]
    fn declared(&self, relation: Relation) -> Option<RelationRules> {
        self.declared.iter().rfind(|(own, _)| *own == relation).map(|&(_, rules)| rules)
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    pub(super) fn name(&self, relation: Relation) -> &SmolStr {
        &self.all[relation.0 as usize].0
    }

    /// Those that it was given, if any.
    #[inline]
    pub(crate) fn rules(&self, relation: Relation) -> Option<RelationRules> {
        self.all.get(relation.0 as usize)?.1
    }

    pub(super) fn replace_rules(
        &mut self,
        relation: Relation,
        rules: Option<RelationRules>,
    ) -> Option<RelationRules> {
        std::mem::replace(&mut self.all[relation.0 as usize].1, rules)
    }
}

impl World {
    /// The relation with this name, if it is built in or was ever defined or used here.
    #[inline]
    pub fn relation(&self, name: &str) -> Option<Relation> {
        self.pairs.relations.by_name.get(name).copied()
    }

    /// Every relation that [`relation`](Self::relation) finds, `ChildOf` and `IsA` first.
    pub fn relations(&self) -> impl Iterator<Item = (Relation, &str)> {
        (0..).map(Relation).zip(self.pairs.relations.all.iter().map(|(name, _)| name.as_str()))
    }

    /// The relation's name.
    pub fn relation_name(&self, relation: Relation) -> &str {
        self.pairs.relations.all.get(relation.0 as usize).map_or("", |(name, _)| name)
    }

    /// How the relation behaves.
    #[inline]
    pub fn relation_rules(&self, relation: impl AsRelation) -> RelationRules {
        let relations = &self.pairs.relations;
        let rules = |relation| relations.rules(relation).or_else(|| relations.declared(relation));
        relation.in_world(self).and_then(rules).unwrap_or_default()
    }

    /// The relations that were given rules, sorted by name.
    pub fn defined_relations(&self) -> impl Iterator<Item = (&str, RelationRules)> {
        let own = self.relations().filter(|(relation, _)| *relation > Relation::IS_A);
        let mut defined: Vec<_> =
            own.filter_map(|(relation, name)| Some((name, self.pairs.relations.rules(relation)?))).collect();
        defined.sort_unstable_by_key(|(name, _)| *name);
        defined.into_iter()
    }
}
