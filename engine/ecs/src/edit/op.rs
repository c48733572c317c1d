//! The primitive operations on the authored state.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::{
    Batch, ChangeKind, ComponentId, DynComponent, Entity, Override, Pair, PairData, Place, RelationRules,
    Result, Uuid, World,
};

/// One write, already checked. It names entities by UUID, so it stays valid while handles come and go.
pub(crate) enum Op {
    Spawn(Box<Batch>),
    Despawn(Vec<Uuid>),
    /// Sets or removes a component of an entity that inherits nothing.
    Component {
        id: Uuid,
        component: ComponentId,
        value: Option<DynComponent>,
    },
    /// Any change to what an instance or a part takes from its base.
    Overrides {
        id: Uuid,
        base: Uuid,
        overrides: Option<Arc<Override>>,
    },
    Name {
        id: Uuid,
        name: SmolStr,
    },
    Place {
        id: Uuid,
        place: Box<Place>,
    },
    Base {
        id: Uuid,
        base: Option<Uuid>,
    },
    /// Adds a pair, with or without data, or removes it.
    Pair(Box<(Pair, Option<Option<PairData>>)>),
    Rules {
        relation: SmolStr,
        rules: Option<RelationRules>,
    },
    Singleton {
        name: &'static str,
        value: Option<DynComponent>,
    },
}

impl Op {
    /// Returns the inverse. After an error nothing has changed.
    pub(super) fn apply(self, world: &mut World) -> Result<Op> {
        if !world.pasts.is_empty() {
            self.keep_what_it_overwrites(world);
        }
        Ok(match self {
            Self::Spawn(batch) => spawn(world, *batch, None)?.1,
            Self::Despawn(ids) => {
                let batch = world.remove_authored(&ids);
                world.forget_passing(ids.into_iter().chain(batch.overrides.iter().map(|entry| entry.0)));
                Self::Spawn(Box::new(batch))
            }
            Self::Component { id, component, value } => {
                let entity = world.require(id)?;
                let old = world
                    .registry
                    .by_id(component)
                    .and_then(|info| info.default.0.read(&world.storage, entity));
                world.write_component(entity, component, value.as_ref());
                Self::Component { id, component, value: old }
            }
            Self::Overrides { id, base, overrides } => {
                Self::Overrides { id, base, overrides: world.write_overrides(id, base, overrides)? }
            }
            Self::Name { id, name } => {
                let entity = world.require(id)?;
                let old = world.authored_name(entity);
                world.write_name(entity, name);
                Self::Name { id, name: old }
            }
            Self::Place { id, mut place } => {
                let entity = world.require(id)?;
                let new = std::mem::replace(&mut *place, world.authored_place(entity));
                world.write_place(entity, new);
                Self::Place { id, place }
            }
            Self::Base { id, base } => {
                let old = world.instances.base_id(id);
                world.write_base(world.require(id)?, base);
                Self::Base { id, base: old }
            }
            Self::Pair(mut write) => {
                write.1 = world.write_pair(&write.0, write.1.take());
                Self::Pair(write)
            }
            Self::Rules { relation, rules } => {
                Self::Rules { rules: world.write_rules(&relation, rules), relation }
            }
            Self::Singleton { name, value } => {
                let old = world.singletons.remove(name);
                world.singletons.extend(value.map(|value| (name, value)));
                world.changed(Entity::DANGLING, ChangeKind::Singleton(ComponentId::named(name)));
                Self::Singleton { name, value: old }
            }
        })
    }

    fn keep_what_it_overwrites(&self, world: &mut World) {
        match self {
            Self::Despawn(ids) => {
                let parts: Vec<_> = ids.iter().flat_map(|&id| world.overrides.parts_of(id)).collect();
                ids.iter().copied().chain(parts).for_each(|id| world.keep_record(id));
            }
            &Self::Overrides { id, base, .. } => {
                world.keep_record(id);
                world
                    .pasts
                    .iter_mut()
                    .filter(|_| !base.is_nil())
                    .for_each(|past| _ = past.bases.insert(id, base));
            }
            &(Self::Component { id, .. }
            | Self::Name { id, .. }
            | Self::Place { id, .. }
            | Self::Base { id, .. }) => {
                world.keep_record(id);
            }
            Self::Pair(write) => world.keep_pair(&write.0, &write.1),
            // `spawn` sees to the first, and a moment has its own copy of the others.
            Self::Spawn(_) | Self::Rules { .. } | Self::Singleton { .. } => {}
        }
    }
}

/// Spawns a batch without pairs, and returns its entities and the inverse.
pub(super) fn spawn(world: &mut World, batch: Batch, under: Option<Entity>) -> Result<(Vec<Entity>, Op)> {
    let authored = batch.rows.iter().filter(|row| !row.generated).map(|row| row.id);
    // Parts with overrides are listed too, so that `Undo::touched` reports them.
    let parts =
        batch.overrides.iter().filter(|(id, overrides)| *id != overrides.instance).map(|entry| entry.0);
    let ids: Vec<_> = authored.chain(parts).collect();
    ids.iter().for_each(|&id| world.keep_record(id));
    Ok((world.insert_batch(batch, under)?, Op::Despawn(ids)))
}

/// The way back from a transaction. [`World::replay`] takes it.
#[derive(Default)]
pub struct Undo(pub(super) Vec<Op>);

/// A piece of authored state that a transaction wrote.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Touched {
    /// The [`Record`](crate::Record) with this UUID.
    Record(Uuid),
    Pair(Pair),
    /// A singleton, or the rules of a relation.
    Globals,
}

impl Undo {
    /// Whether the transaction wrote nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes this undo a transaction that came right after it, too. Of repeated writes to one value, as in a
    /// drag, only the first needs undoing, so the others are dropped.
    pub fn absorb(&mut self, later: Undo) {
        let key = |op: &Op| match op {
            Op::Component { id, component, value: Some(_) } => Some((*id, Some(*component))),
            Op::Overrides { id, overrides, .. } if overrides.as_ref().is_none_or(|o| !o.deleted) => {
                Some((*id, None))
            }
            _ => None,
        };
        let same_values = self.0.len() >= later.0.len()
            && (self.0.iter().rev().zip(later.0.iter().rev())).all(|(a, b)| match (a, b) {
                (Op::Pair(a), Op::Pair(b)) => a.0 == b.0 && b.1.is_some(),
                _ => key(a).is_some() && key(a) == key(b) && same_shape(a, b),
            });
        if !same_values {
            self.0.extend(later.0);
        }
    }

    /// Calls `visit` with what the transaction wrote; some of it perhaps twice.
    pub fn touched(&self, mut visit: impl FnMut(Touched)) {
        for op in &self.0 {
            match op {
                Op::Spawn(batch) => {
                    let authored = batch.rows.iter().filter(|row| !row.generated).map(|row| row.id);
                    authored
                        .chain(batch.overrides.iter().map(|entry| entry.0))
                        .map(Touched::Record)
                        .for_each(&mut visit);
                }
                Op::Despawn(ids) => ids.iter().copied().map(Touched::Record).for_each(&mut visit),
                Op::Component { id, .. }
                | Op::Overrides { id, .. }
                | Op::Name { id, .. }
                | Op::Place { id, .. }
                | Op::Base { id, .. } => visit(Touched::Record(*id)),
                Op::Pair(write) => visit(Touched::Pair(write.0.clone())),
                Op::Rules { .. } | Op::Singleton { .. } => visit(Touched::Globals),
            }
        }
    }
}

/// Whether two inverses leave the hierarchy the same, so that their order does not matter to it.
fn same_shape(a: &Op, b: &Op) -> bool {
    let place = |op: &Op| match op {
        Op::Overrides { overrides: Some(overrides), .. } => overrides.place,
        _ => None,
    };
    place(a) == place(b)
}
