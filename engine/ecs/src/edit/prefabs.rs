//! Making instances, and reverting and applying their overrides.

use std::sync::Arc;

use super::{Edit, Op};
use crate::{ComponentOverride, Entity, Error, IS_A, Link, Override, Result};

impl Edit<'_> {
    /// Spawns an instance of `base`, with a part for everything under it.
    pub fn instantiate(&mut self, name: &str, parent: Option<Entity>, base: Entity) -> Result<Entity> {
        if !self.contains(base) {
            return Err(Error::Despawned);
        }
        let base = self.id(base);
        self.as_one_write(|edit| {
            let instance = edit.spawn(name, parent, ())?;
            edit.perform(Op::Base { id: edit.id(instance), base: Some(base) })?;
            edit.check_has_base(instance).map(|()| instance)
        })
    }

    /// Makes the entity an instance of `base`; the components it had become overrides. With `None` an
    /// instance keeps its components as its own, and loses its parts.
    pub fn set_base(&mut self, entity: Entity, base: Option<Entity>) -> Result<()> {
        self.check_writable(entity)?;
        if self.is_part(entity) {
            return Err(Error::refused(format_args!("'{}' is a part of an instance", self.path(entity))));
        }
        if self.has_generated(entity) {
            return Err(Error::Generated(self.path(entity)));
        }
        let (id, was_instance) = (self.id(entity), self.nodes[entity].is_instance());
        let base = base
            .map(|base| self.contains(base).then(|| self.id(base)).ok_or(Error::Despawned))
            .transpose()?;
        if base == self.instances.base_id(id) {
            return Ok(());
        }
        let values: Vec<_> =
            self.components(entity).iter().filter_map(|info| self.component(entity, info.name)).collect();
        self.as_one_write(|edit| {
            if base.is_none() {
                edit.forget_parts(entity)?;
                edit.change_overrides(entity, |overrides| overrides.components.clear())?;
                edit.perform(Op::Base { id, base })?;
                return values.into_iter().try_for_each(|value| edit.set_dynamic(entity, value));
            }
            if was_instance {
                edit.perform(Op::Base { id, base })?;
            } else {
                values.iter().try_for_each(|value| edit.remove_component(entity, value.name()))?;
                edit.perform(Op::Base { id, base })?;
                let own = values.into_iter().map(|value| ComponentOverride { value, fields: Some(u64::MAX) });
                edit.change_overrides(entity, |overrides| overrides.components = own.collect())?;
            }
            edit.check_has_base(entity)
        })
    }

    /// Shows the base's value again for `Component.field`, or for all of `Component`.
    pub fn revert(&mut self, entity: Entity, property: &str) -> Result<()> {
        self.check_writable(entity)?;
        let (name, bits) = self.fields_named(property)?;
        let Some(own) = self.overrides(entity).and_then(|overrides| overrides.component(name)).cloned()
        else {
            return Ok(());
        };
        let fields = own.fields.unwrap_or(0) & !bits;
        self.change_overrides(entity, |overrides| match fields {
            0 => overrides.components.retain(|component| component.value.name() != name),
            _ => overrides.set_component(ComponentOverride { fields: Some(fields), ..own }),
        })
    }

    /// Reverts every override of an instance and of its parts, and brings deleted parts back. Given a part,
    /// reverts only that part.
    pub fn revert_all(&mut self, entity: Entity) -> Result<()> {
        self.check_writable(entity)?;
        let Some(instance) = self.instance_root(entity) else { return Ok(()) };
        let (id, base) = (self.id(instance), self.instances.base_id(self.id(instance)));
        self.as_one_write(|edit| {
            if entity == instance {
                edit.perform(Op::Base { id, base })?;
                edit.forget_parts(instance)?;
                edit.perform(Op::Base { id, base })?;
            }
            // Whether it is itself a prefab is not a difference from its base.
            let is_kept = |name: &str| edit.registry().get(name).is_some_and(|info| !info.inherited);
            let mut kept =
                edit.overrides(entity).map_or_else(Vec::new, |overrides| overrides.components.clone());
            kept.retain(|component| is_kept(component.value.name()));
            edit.change_overrides(entity, |overrides| {
                *overrides = Override { components: kept, ..Override::new(id) }
            })
        })
    }

    /// Gives the base the entity's override of `Component.field`, or of all of `Component`.
    pub fn apply_to_base(&mut self, entity: Entity, property: &str) -> Result<()> {
        let (name, bits) = self.fields_named(property)?;
        if let Some(folded) = self.original(entity).filter(|original| original.entity().is_none()) {
            return Err(Error::Generated(folded.path()));
        }
        let (Some(base), Some(instance)) = (self.base(entity), self.instance_root(entity)) else {
            return Err(Error::refused(format_args!("'{}' has no base", self.path(entity))));
        };
        let Some(own) = self.overrides(entity).and_then(|overrides| overrides.component(name)) else {
            return Ok(());
        };
        let value = own.fields.map(|fields| {
            let delocalized = own.value.relinked(&mut |link| {
                if let Link::Entity(reference) = link
                    && let Some(target) =
                        self.entity(*reference).filter(|&t| self.instance_root(t) == Some(instance))
                    && let Some(base) = self.base(target)
                {
                    reference.0 = self.id(base);
                }
            });
            self.component(base, name)
                .map_or(delocalized.clone(), |old| old.0.with_fields(&delocalized, fields & bits))
        });
        self.as_one_write(|edit| {
            match value {
                Some(value) => edit.set_dynamic(base, value)?,
                None => edit.remove_component(base, name)?,
            }
            if edit.registry().require(name)?.inherited || entity != instance {
                edit.revert(entity, property)
            } else {
                Ok(())
            }
        })
    }

    fn fields_named<'p>(&self, property: &'p str) -> Result<(&'p str, u64)> {
        let mut names = property.split(['.', '[']);
        let component = names.next().unwrap_or_default();
        let schema = &self.registry().require(component)?.schema;
        let bits = names.next().map_or(Some(u64::MAX), |field| schema.field_bit(field));
        Ok((component, bits.ok_or_else(|| crate::world::no_such_property(property))?))
    }

    /// A base that vanished on being linked was one of the instance's own parts.
    fn check_has_base(&self, instance: Entity) -> Result<()> {
        self.base(instance)
            .map(drop)
            .ok_or_else(|| Error::Cycle { relation: IS_A.into(), entity: self.path(instance) })
    }

    /// Drops the overrides of every part of `instance`. Deleted parts return when it is next rebuilt.
    fn forget_parts(&mut self, instance: Entity) -> Result<()> {
        let ids: Vec<_> = self.world.overrides.parts_of(self.id(instance)).collect();
        ids.into_iter()
            .try_for_each(|id| self.perform(Op::Overrides { id, base: crate::Uuid::nil(), overrides: None }))
    }

    pub(super) fn change_overrides(
        &mut self,
        entity: Entity,
        change: impl FnOnce(&mut Override),
    ) -> Result<()> {
        self.perform_one(self.overrides_op(entity, change))
    }

    /// The operation that changes the overrides of an instance or a part.
    pub(super) fn overrides_op(&self, entity: Entity, change: impl FnOnce(&mut Override)) -> Op {
        let (id, instance) = (self.id(entity), self.id(self.instance_root(entity).unwrap_or(entity)));
        let mut overrides = self.overrides(entity).cloned().unwrap_or_else(|| Override::new(instance));
        change(&mut overrides);
        // A part's unknown components are saved with its overrides, so those must stay.
        let is_needed = !overrides.is_empty() || (id != instance && self.unknown.contains_key(&id));
        let base = self.original(entity).map_or(crate::Uuid::nil(), crate::Original::id);
        Op::Overrides { id, base, overrides: is_needed.then(|| Arc::new(overrides)) }
    }
}
