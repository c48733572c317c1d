//! A component whose type is known only at run time.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use crate::column::{Column, TypedColumn};
use crate::{Component, ComponentId, Entity, JsonSink, Link, Range, Schema, Value, ValueError};

/// The value of any component, cheap to clone.
#[derive(Clone)]
pub struct DynComponent(pub(crate) Arc<dyn Erased>);

impl DynComponent {
    /// Hides the type of `component`.
    pub fn new<T: Component>(component: T) -> Self {
        Self(Arc::new(component))
    }

    /// The component's name.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// The component's id.
    pub fn id(&self) -> ComponentId {
        self.0.id()
    }

    /// The value, if it is a `T`.
    pub(crate) fn downcast<T: Component>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// The value as a JSON object.
    pub fn to_value(&self) -> Value {
        self.0.value()
    }

    /// A copy that takes the fields present in the JSON object `fields`. Each field is checked; whether
    /// they agree with each other is left to [`check`](Self::check).
    pub fn patched(&self, fields: &Value) -> Result<Self, ValueError> {
        self.0.patched(fields).map_err(|error| error.in_field(self.name()))
    }

    /// Gives `sink` what [`to_value`](Self::to_value) holds.
    pub fn write_to(&self, sink: &mut dyn JsonSink) {
        self.0.write_json(sink);
    }

    /// A quicker [`patched`](Self::patched) and [`check`](Self::check), from JSON text. It may refuse more.
    pub fn patched_by_text(&self, json: &str) -> Option<Self> {
        self.0.patched_by_text(json)
    }

    /// Refuses a value that the world would refuse.
    pub fn check(&self) -> Result<(), ValueError> {
        self.0.check_all()
    }

    /// A copy whose references to entities and files have passed through `visit`.
    pub fn relinked(&self, visit: &mut dyn FnMut(Link<'_>)) -> Self {
        self.0.relinked(visit)
    }

    /// A copy of the value that can be changed in place.
    pub fn to_any(&self) -> Box<dyn Any + Send + Sync> {
        self.0.to_any()
    }

    /// Calls [`visit_numbers`](crate::Reflect::visit_numbers) on `value`, if it has this component's type.
    pub fn visit_numbers_of(&self, value: &mut dyn Any, visit: &mut dyn FnMut(&mut f64)) {
        self.0.visit_numbers_of(value, visit);
    }

    /// The type that it hides.
    pub fn rust_type(&self) -> TypeId {
        (&*self.0 as &dyn Any).type_id()
    }
}

impl fmt::Debug for DynComponent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name(), self.to_value())
    }
}

impl PartialEq for DynComponent {
    fn eq(&self, other: &Self) -> bool {
        self.0.differing(other) == 0
    }
}

/// The operations that need the component's type. Some use `self` for nothing else.
pub(crate) trait Erased: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn id(&self) -> ComponentId;
    fn describe(&self) -> Description;
    fn value(&self) -> Value;
    fn patched(&self, fields: &Value) -> Result<DynComponent, ValueError>;
    fn write_json(&self, sink: &mut dyn JsonSink);
    fn patched_by_text(&self, json: &str) -> Option<DynComponent>;
    fn check_all(&self) -> Result<(), ValueError>;
    fn relinked(&self, visit: &mut dyn FnMut(Link<'_>)) -> DynComponent;
    fn to_any(&self) -> Box<dyn Any + Send + Sync>;
    fn visit_numbers_of(&self, value: &mut dyn Any, visit: &mut dyn FnMut(&mut f64));
    fn differing(&self, other: &DynComponent) -> u64;
    fn with_fields(&self, source: &DynComponent, fields: u64) -> DynComponent;
    fn read(&self, storage: &hecs::World, entity: Entity) -> Option<DynComponent>;
    /// Returns whether the entity had the component before.
    fn write(&self, storage: &mut hecs::World, entity: Entity) -> bool;
    fn remove(&self, storage: &mut hecs::World, entity: Entity);
    /// Adds the entity's value to `builder`, with its references passed through `visit`.
    fn copy(
        &self,
        from: hecs::EntityRef<'_>,
        visit: Option<&mut dyn FnMut(Link<'_>)>,
        builder: &mut hecs::EntityBuilder,
    );
    fn new_column(&self) -> Box<dyn Column>;
}

pub(crate) struct Description {
    pub(crate) schema: Schema,
    pub(crate) default: DynComponent,
    pub(crate) absent: DynComponent,
    pub(crate) hidden: bool,
    pub(crate) inherited: bool,
}

impl<T: Component> Erased for T {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn id(&self) -> ComponentId {
        T::ID
    }

    fn describe(&self) -> Description {
        let [default, absent] = [T::default(), T::absent()].map(DynComponent::new);
        Description { schema: T::schema(), default, absent, hidden: T::HIDDEN, inherited: T::INHERITED }
    }

    fn value(&self) -> Value {
        self.to_value()
    }

    fn patched(&self, fields: &Value) -> Result<DynComponent, ValueError> {
        let mut copy = self.clone();
        copy.patch(fields)?;
        copy.check(Range::ANY)?;
        Ok(DynComponent::new(copy))
    }

    fn write_json(&self, sink: &mut dyn JsonSink) {
        self.write_to(sink);
    }

    fn patched_by_text(&self, json: &str) -> Option<DynComponent> {
        let (mut copy, mut json) = (self.clone(), serde_json::Deserializer::from_str(json));
        copy.patch_from(&mut json).and_then(|()| json.end()).ok()?;
        crate::component::check(&copy).ok().map(|()| DynComponent::new(copy))
    }

    fn check_all(&self) -> Result<(), ValueError> {
        crate::component::check(self)
    }

    fn relinked(&self, visit: &mut dyn FnMut(Link<'_>)) -> DynComponent {
        let mut copy = self.clone();
        copy.visit_links(visit);
        DynComponent::new(copy)
    }

    fn to_any(&self) -> Box<dyn Any + Send + Sync> {
        Box::new(self.clone())
    }

    fn visit_numbers_of(&self, value: &mut dyn Any, visit: &mut dyn FnMut(&mut f64)) {
        if let Some(value) = value.downcast_mut::<T>() {
            value.visit_numbers(visit);
        }
    }

    fn differing(&self, other: &DynComponent) -> u64 {
        other.downcast().map_or(u64::MAX, |other| self.differing_fields(other))
    }

    fn with_fields(&self, source: &DynComponent, fields: u64) -> DynComponent {
        let mut copy = self.clone();
        if let Some(source) = source.downcast() {
            copy.copy_fields(source, fields);
        }
        DynComponent::new(copy)
    }

    fn read(&self, storage: &hecs::World, entity: Entity) -> Option<DynComponent> {
        storage.get::<&T>(entity).ok().map(|component| DynComponent::new(T::clone(&component)))
    }

    fn write(&self, storage: &mut hecs::World, entity: Entity) -> bool {
        if let Ok(slot) = storage.query_one_mut::<&mut T>(entity) {
            slot.clone_from(self);
            return true;
        }
        storage.insert_one(entity, self.clone()).ok();
        false
    }

    fn remove(&self, storage: &mut hecs::World, entity: Entity) {
        storage.remove_one::<T>(entity).ok();
    }

    fn copy(
        &self,
        from: hecs::EntityRef<'_>,
        visit: Option<&mut dyn FnMut(Link<'_>)>,
        builder: &mut hecs::EntityBuilder,
    ) {
        if let Some(mut copy) = from.get::<&T>().map(|value| T::clone(&value)) {
            visit.into_iter().for_each(|visit| copy.visit_links(visit));
            builder.add(copy);
        }
    }

    fn new_column(&self) -> Box<dyn Column> {
        Box::new(TypedColumn::<T>::default())
    }
}
