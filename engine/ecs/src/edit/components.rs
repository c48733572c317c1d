//! Writing components, by type and by name.

use super::{Edit, Op};
use crate::component::check;
use crate::world::no_such_property;
use crate::{
    ChangeKind, Component, ComponentId, ComponentOverride, DynComponent, Entity, PropertyPath, Result, Step,
    Value,
};

impl Edit<'_> {
    /// Adds or replaces the entity's `T`. On an instance, the fields that differ from the base's become
    /// overrides.
    #[inline]
    pub fn set<T: Component>(&mut self, entity: Entity, component: T) -> Result<()> {
        if self.is_unwatched(T::ID)
            && self
                .nodes
                .get(entity)
                .is_some_and(|node| !node.inherits() && !node.has_heirs() && !node.generated)
            && let Some(slot) = self.world.value_to_write::<T>(entity)
        {
            check(&component)?;
            *slot = component;
            self.world.changed(entity, ChangeKind::Component(T::ID));
            return Ok(());
        }
        self.set_dynamic(entity, DynComponent::new(component))
    }

    /// Changes the entity's `T`, which it must have.
    pub fn update<T: Component>(&mut self, entity: Entity, change: impl FnOnce(&mut T)) -> Result<()> {
        let mut component = self.cloned::<T>(entity).ok_or_else(|| self.missing(entity, T::NAME))?;
        change(&mut component);
        self.set(entity, component)
    }

    /// Removes the entity's `T`, if it has one.
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Result<()> {
        self.world.register::<T>()?;
        self.remove_component(entity, T::NAME)
    }

    /// Like [`set`](Self::set), for a component of any type.
    pub fn set_dynamic(&mut self, entity: Entity, component: DynComponent) -> Result<()> {
        self.write(entity, component, 0)
    }

    /// Sets the fields in the JSON object `fields`, adding the component with its defaults if need be.
    pub fn set_component(&mut self, entity: Entity, name: &str, fields: &Value) -> Result<()> {
        let info = self.registry().require(name)?;
        let value = self.component(entity, name).as_ref().unwrap_or(&info.default).patched(fields)?;
        let named = fields.as_object().into_iter().flat_map(|fields| fields.keys());
        let given = named.filter_map(|field| info.schema.field_bit(field)).sum();
        self.write(entity, value, given)
    }

    /// Sets the value at a path such as `Transform.translation[1]`, of a component that the entity has. A
    /// path that is only a component's name works like [`set_component`](Self::set_component).
    pub fn set_property(&mut self, entity: Entity, property: &str, value: &Value) -> Result<()> {
        let path = PropertyPath::parse(property)?;
        let Some(&Step::Field(field)) = path.steps.first() else {
            return match path.steps[..] {
                [] => self.set_component(entity, path.component, value),
                _ => Err(no_such_property(property)),
            };
        };
        let mut whole = self.require_component(entity, path.component)?.to_value();
        *path.locate(&mut whole).ok_or_else(|| no_such_property(property))? = value.clone();
        self.set_component(entity, path.component, &Value::from_iter([(field, whole[field].take())]))
    }

    /// Removes the component with this name, if the entity has it.
    pub fn remove_component(&mut self, entity: Entity, name: &str) -> Result<()> {
        self.check_writable(entity)?;
        let info = self.registry().require(name)?.clone();
        if self.component(entity, name).is_none() {
            return Ok(());
        }
        if !self.nodes[entity].inherits() {
            return self.perform_one(Op::Component { id: self.id(entity), component: info.id, value: None });
        }
        let is_inherited = self.inherited(entity, info.id).is_some();
        self.change_overrides(entity, |overrides| {
            if is_inherited {
                overrides.set_component(ComponentOverride { value: info.default.clone(), fields: None });
            } else {
                overrides.components.retain(|component| component.value.id() != info.id);
            }
        })
    }

    /// Sets the world's one `T`.
    pub fn set_singleton<T: Component>(&mut self, singleton: T) -> Result<()> {
        self.set_dynamic_singleton(DynComponent::new(singleton))
    }

    /// Sets a singleton of any type.
    pub fn set_dynamic_singleton(&mut self, singleton: DynComponent) -> Result<()> {
        self.world.registry.register_type_of(&singleton)?;
        singleton.check()?;
        self.perform_one(Op::Singleton { name: singleton.name(), value: Some(singleton) })
    }

    /// Removes the world's one `T`.
    pub fn remove_singleton<T: Component>(&mut self) -> Result<()> {
        if self.singleton::<T>().is_none() {
            return Ok(());
        }
        self.perform_one(Op::Singleton { name: T::NAME, value: None })
    }

    /// `given` are the fields that become overrides even if they equal the base's.
    fn write(&mut self, entity: Entity, value: DynComponent, given: u64) -> Result<()> {
        self.check_writable(entity)?;
        self.world.registry.register_type_of(&value)?;
        value.check()?;
        let is_unchanged = value.0.read(&self.storage, entity).is_some_and(|present| present == value);
        let component: ComponentId = value.id();
        if !self.nodes[entity].inherits() {
            let op = Op::Component { id: self.id(entity), component, value: Some(value) };
            return if is_unchanged { Ok(()) } else { self.perform_one(op) };
        }
        let before = self.overrides(entity).and_then(|all| all.component(value.name())?.fields).unwrap_or(0);
        if is_unchanged && given & !before == 0 {
            return Ok(());
        }
        let differing =
            self.inherited(entity, component).map_or(u64::MAX, |inherited| inherited.0.differing(&value));
        let fields = before | given | differing;
        self.change_overrides(entity, |overrides| match fields {
            0 => overrides.components.retain(|own| own.value.id() != component),
            _ => overrides.set_component(ComponentOverride { value, fields: Some(fields) }),
        })
    }

    pub(super) fn perform_one(&mut self, op: Op) -> Result<()> {
        self.as_one_write(|edit| edit.perform(op))
    }
}
