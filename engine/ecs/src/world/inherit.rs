//! IsA, the values: every instance and part stores its components whole, so that reading costs nothing
//! extra, and a write to a base is pushed down to all that inherit from it.

use std::sync::Arc;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{Original, World};
use crate::{ChangeKind, Component, ComponentId, DynComponent, Entity, Event, Place, Prefab, Result, Uuid};

/// How an instance, or one part of it, differs from its base. It outlives the part, so that it applies
/// again when a reloaded model brings the part back.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Override {
    /// The instance that the entity is, or is a part of.
    pub instance: Uuid,
    /// A part's own name.
    pub name: Option<SmolStr>,
    /// A part's own place.
    pub place: Option<Place>,
    /// Whether the part was deleted.
    pub deleted: bool,
    /// Sorted by name.
    pub components: Vec<ComponentOverride>,
}

/// How one component differs from the base's.
#[derive(Debug, Clone, PartialEq)]
pub struct ComponentOverride {
    pub value: DynComponent,
    /// The fields of `value` that count, one bit each in the order of the schema; the others are inherited,
    /// or default if the base lacks the component. `None` if the component was removed.
    pub fields: Option<u64>,
}

impl Override {
    /// No difference yet, for `instance` or a part of it.
    pub fn new(instance: Uuid) -> Self {
        Self { instance, ..Self::default() }
    }

    /// How the component with this name differs.
    pub fn component(&self, name: &str) -> Option<&ComponentOverride> {
        self.components.iter().find(|component| component.value.name() == name)
    }

    /// Adds or replaces one component's difference.
    pub fn set_component(&mut self, component: ComponentOverride) {
        match self.components.binary_search_by_key(&component.value.name(), |other| other.value.name()) {
            Ok(index) => self.components[index] = component,
            Err(index) => self.components.insert(index, component),
        }
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.name.is_none() && self.place.is_none() && !self.deleted && self.components.is_empty()
    }
}

impl World {
    /// How the entity differs from its base, if at all.
    pub(crate) fn overrides(&self, entity: Entity) -> Option<&Override> {
        self.overrides.get(self.id(entity)).map(|overrides| &**overrides)
    }

    /// Whether the entity overrides `Component.field`, or anything of `Component`.
    pub fn is_overridden(&self, entity: Entity, property: &str) -> bool {
        let mut names = property.split(['.', '[']);
        let component = names.next().unwrap_or_default();
        let Some(overridden) = self.overrides(entity).and_then(|overrides| overrides.component(component))
        else {
            return false;
        };
        let bit = |field| self.registry.get(component).and_then(|info| info.schema.field_bit(field));
        names
            .next()
            .is_none_or(|field| bit(field).zip(overridden.fields).is_some_and(|(bit, set)| set & bit != 0))
    }

    /// What the entity would have without overrides.
    pub(crate) fn inherited(&self, entity: Entity, component: ComponentId) -> Option<DynComponent> {
        let (info, instance) = (self.registry.by_id(component)?, self.instance_root(entity)?);
        if instance == entity && !info.inherited {
            return None;
        }
        let value = self.original(entity)?.component(info)?;
        Some(if info.refers_to_entities {
            value.relinked(&mut |link| self.localize_link(instance, link))
        } else {
            value
        })
    }

    /// What the entity should have, given its base and its overrides.
    fn resolved(&self, entity: Entity, component: ComponentId) -> Option<DynComponent> {
        let inherited = self.inherited(entity, component);
        let own = self
            .overrides(entity)
            .and_then(|all| all.components.iter().find(|own| own.value.id() == component));
        let Some(ComponentOverride { value, fields }) = own else { return inherited };
        let under = inherited.as_ref().or(self.registry.by_id(component).map(|info| &info.absent))?;
        Some(under.0.with_fields(value, (*fields)?))
    }

    /// Sets or removes a component, and passes the change on to all that inherit it.
    pub(crate) fn write_component(
        &mut self,
        entity: Entity,
        component: ComponentId,
        value: Option<&DynComponent>,
    ) {
        self.store(entity, component, value);
        self.pass_on(entity, component);
    }

    /// Passes the entity's present component on to all that inherit it.
    pub(crate) fn pass_on(&mut self, entity: Entity, component: ComponentId) {
        let mut pending: Vec<Entity> = self.heirs(entity).collect();
        while let Some(heir) = pending.pop() {
            if self.refresh_component(heir, component) {
                pending.extend(self.heirs(heir));
            }
        }
    }

    /// Returns whether the component changed.
    pub(crate) fn refresh_component(&mut self, entity: Entity, component: ComponentId) -> bool {
        let value = self.resolved(entity, component);
        let present =
            self.registry.by_id(component).and_then(|info| info.default.0.read(&self.storage, entity));
        let differs = value != present;
        if differs {
            self.store(entity, component, value.as_ref());
        }
        differs
    }

    fn inherit(&mut self, entity: Entity, mut components: SmallVec<[ComponentId; 8]>) {
        components.sort_unstable();
        components.dedup();
        for component in components {
            if self.refresh_component(entity, component) {
                self.pass_on(entity, component);
            }
        }
    }

    /// Brings every component of an instance or a part up to date.
    pub(super) fn inherit_all(&mut self, entity: Entity) {
        let mut components = Original::of(self, entity).component_ids();
        components.extend(self.original(entity).into_iter().flat_map(Original::component_ids));
        let overridden = self.overrides(entity).into_iter().flat_map(|overrides| &overrides.components);
        components.extend(overridden.map(|component| component.value.id()));
        self.inherit(entity, components);
    }

    fn store(&mut self, entity: Entity, component: ComponentId, value: Option<&DynComponent>) {
        let mut is_new = false;
        if let Some(value) = value {
            is_new = !value.0.write(&mut self.storage, entity);
        } else {
            self.notify(entity, component, Event::Remove);
            if let Some(info) = self.registry.by_id(component) {
                info.default.0.remove(&mut self.storage, entity);
            }
        }
        self.changed(entity, ChangeKind::Component(component));
        if component == Prefab::ID {
            self.refresh_subtree(entity);
        }
        if is_new {
            self.notify(entity, component, Event::Add);
        }
        if value.is_some() {
            self.notify(entity, component, Event::Set);
        }
    }

    /// Replaces the overrides of the entity `id`, which need not exist, and returns the old ones. `base` is
    /// the UUID of a part's base, needed to bring a deleted part back.
    pub(crate) fn write_overrides(
        &mut self,
        id: Uuid,
        base: Uuid,
        overrides: Option<Arc<Override>>,
    ) -> Result<Option<Arc<Override>>> {
        let replaced = self.overrides.replace(id, overrides.clone());
        self.revision += 1;
        let none = Override::default();
        let (old, new) = (replaced.as_deref().unwrap_or(&none), overrides.as_deref().unwrap_or(&none));
        match self.entity(id) {
            Some(part) if new.deleted => self.destroy(&self.unmoved_subtree(part)),
            Some(entity) => self.apply_difference(entity, old, new),
            None if old.deleted && !new.deleted => {
                if let Err(error) = self.restore_part(old.instance, base) {
                    self.overrides.replace(id, replaced);
                    return Err(error);
                }
            }
            // A part whose base's parent has no part here exists only while it is moved.
            None if new.place.is_some() && old.place.is_none() => {
                self.entity(new.instance).into_iter().for_each(|instance| self.mark_stale(instance));
            }
            None => {}
        }
        Ok(replaced)
    }

    fn apply_difference(&mut self, entity: Entity, old: &Override, new: &Override) {
        if let (Some(base), Some(instance)) = (self.original(entity), self.instance_root(entity)) {
            let (parent, order, name) = (base.parent().map(Original::id), base.order(), base.name());
            if old.place != new.place {
                let parent = parent.map(|parent| self.localize(instance, parent));
                let within = Some(self.id(instance)).filter(|&instance| parent != Some(instance));
                self.write_place(entity, new.place.unwrap_or(Place { parent, within, order }));
                // Its base's place is gone from this instance, or under it now: only a rebuild sorts that out.
                if self.is_parked(entity) {
                    self.mark_stale(instance);
                }
            }
            if old.name != new.name {
                self.write_name(entity, new.name.clone().unwrap_or(name));
            }
        }
        let changed = old.components.iter().filter(|component| !new.components.contains(component));
        let added = new.components.iter().filter(|component| !old.components.contains(component));
        self.inherit(entity, changed.chain(added).map(|component| component.value.id()).collect());
    }

    fn restore_part(&mut self, instance: Uuid, base: Uuid) -> Result<()> {
        let Some(instance) = self.entity(instance) else { return Ok(()) };
        let Some(base) = self.original_in(instance, base) else { return Ok(()) };
        let under = base.parent().and_then(|parent| self.part(instance, parent.id()));
        let plan = self.plan_parts(instance, std::iter::once(base), under);
        self.make_parts(instance, plan)
    }

    /// A part, and the parts that are under it because their bases are under its base.
    fn unmoved_subtree(&self, part: Entity) -> Vec<Entity> {
        let mut parts = vec![part];
        let mut visited = 0;
        while let Some(&parent) = parts.get(visited) {
            parts.extend(
                self.children(parent).iter().filter(|&&child| self.is_part(child) && !self.is_moved(child)),
            );
            visited += 1;
        }
        parts
    }

    pub(crate) fn is_moved(&self, part: Entity) -> bool {
        self.overrides(part).is_some_and(|overrides| overrides.place.is_some())
    }
}
