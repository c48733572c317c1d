//! Clears the fields that named what has been deleted.

use rustc_hash::FxHashSet;

use super::Edit;
use crate::{Entity, Error, OnTargetDeleted, Reference, Result, Uuid};

impl Edit<'_> {
    /// Those whose holders stay, each with its holder's UUID. Fails if one of them protects its target.
    pub(super) fn outlasting(
        &self,
        references: Vec<Reference>,
        doomed: &FxHashSet<Entity>,
    ) -> Result<Vec<(Uuid, Reference)>> {
        let goes = |holder| {
            let base_of_part = |&heir: &Entity| self.base(heir).filter(|_| self.is_part(heir));
            std::iter::successors(Some(holder), base_of_part).any(|link| doomed.contains(&link))
        };
        let staying = references.into_iter().filter(|reference| !goes(reference.holder));
        let allow = |reference: Reference| {
            let Reference { holder, component, target, policy } = reference;
            if policy != OnTargetDeleted::Refuse {
                return Ok((self.id(holder), reference));
            }
            let user = if self.contains(holder) { self.path(holder) } else { "the scene".into() };
            Err(Error::InUse { target: self.path(self.require(target)?), user, relation: component.into() })
        };
        staying.map(allow).collect()
    }

    /// A component that would be refused without its reference keeps it.
    pub(super) fn drop_references(&mut self, references: Vec<(Uuid, Reference)>) -> Result<()> {
        let gone: FxHashSet<Uuid> = references.iter().map(|(_, reference)| reference.target).collect();
        // Bases come first, so that what is inherited is no override afterwards.
        let lineage = |id| std::iter::successors(self.entity(id), |&heir| self.base(heir)).count();
        let mut holders: Vec<_> =
            references.into_iter().map(|(holder, _)| (lineage(holder), holder)).collect();
        holders.sort_unstable();
        holders.dedup();
        for (_, id) in holders {
            let holder = if id.is_nil() { Some(Entity::DANGLING) } else { self.entity(id) };
            let Some(holder) = holder.filter(|&holder| !self.is_generated(holder)) else { continue };
            for (pair, value) in self.held_by(holder) {
                let (schema, before) = (&self.registry().require(value.name())?.schema, value.to_value());
                let mut fields = before.clone();
                schema.drop_references(&mut fields, &mut |id, _| {
                    gone.contains(&id) && self.entity(id).is_none()
                });
                if let Some(fields) = fields.as_object_mut() {
                    fields.retain(|name, field| before[name] != *field);
                }
                let cleared = value.patched(&fields).ok().filter(|new| *new != value && new.check().is_ok());
                match (cleared, pair) {
                    (None, _) => {}
                    (Some(new), Some(pair)) => {
                        self.put_pair(pair, Some(Some(crate::PairData::Known(new))))?
                    }
                    (Some(new), None) if id.is_nil() => self.set_dynamic_singleton(new)?,
                    (Some(_), None) => self.set_component(holder, value.name(), &fields)?,
                }
            }
        }
        Ok(())
    }
}
