//! What a world knows before it holds anything: components by name, their observers, and data attached to them.

use std::any::{Any, TypeId};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::dynamic::Description;
use crate::observers::Observer;
use crate::query::QueryObservers;
use crate::{
    Component, ComponentId, DynComponent, Error, Prefab, RelationRules, Result, Schema, StructSchema, Value,
};

/// The components that a world knows by name. Writing a typed component registers it; files and
/// scripts need it registered beforehand. Every world made from a registry has its observers.
#[derive(Debug, Clone)]
pub struct Registry {
    /// Sorted by name.
    components: Vec<Arc<ComponentInfo>>,
    by_type: FxHashMap<TypeId, Arc<ComponentInfo>>,
    by_id: FxHashMap<ComponentId, Arc<ComponentInfo>>,
    pub(crate) observers: Vec<Observer>,
    pub(crate) query_observers: QueryObservers,
    attached: Vec<(ComponentId, Arc<dyn Any + Send + Sync>)>,
    relations: Vec<(&'static str, RelationRules)>,
}

/// All that is known of a component without its type.
#[derive(Debug)]
#[non_exhaustive]
pub struct ComponentInfo {
    pub name: &'static str,
    pub id: ComponentId,
    pub schema: StructSchema,
    pub default: DynComponent,
    /// See [`Component::absent`].
    pub absent: DynComponent,
    /// Whether the Inspector leaves it out.
    pub hidden: bool,
    /// Whether an instance takes it from its base.
    pub inherited: bool,
    pub refers_to_entities: bool,
    pub refers_to_assets: bool,
}

impl ComponentInfo {
    /// Reads and checks a JSON object; missing fields take their defaults.
    pub fn from_value(&self, fields: &Value) -> Result<DynComponent> {
        let component = self.default.patched(fields)?;
        component.check()?;
        Ok(component)
    }
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self {
            components: Vec::new(),
            by_type: <_>::default(),
            by_id: <_>::default(),
            observers: Vec::new(),
            query_observers: <_>::default(),
            attached: Vec::new(),
            relations: Vec::new(),
        };
        registry.register::<Prefab>().expect("an empty registry has no name to clash with");
        registry
    }
}

impl Registry {
    /// A registry that knows only [`Prefab`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `T`, if it is not there yet. Fails if another type has its name.
    pub fn register<T: Component>(&mut self) -> Result<&mut Self> {
        if !self.by_type.contains_key(&TypeId::of::<T>()) {
            self.register_type_of(&DynComponent::new(T::default()))?;
        }
        Ok(self)
    }

    pub(crate) fn register_type_of(&mut self, component: &DynComponent) -> Result<()> {
        if self.by_type.contains_key(&component.rust_type()) {
            return Ok(());
        }
        let (name, id) = (component.name(), component.id());
        if self.by_id.contains_key(&id) {
            return Err(Error::NameClash(name));
        }
        let Description { schema, default, absent, hidden, inherited } = component.0.describe();
        let (refers_to_entities, refers_to_assets) =
            (schema.contains(&Schema::Entity), schema.contains(&Schema::Asset));
        let Schema::Struct(schema) = schema else {
            return Err(Error::refused(format_args!("the component {name} is not a struct")));
        };
        let info = ComponentInfo {
            name,
            id,
            schema,
            default,
            absent,
            hidden,
            inherited,
            refers_to_entities,
            refers_to_assets,
        };
        let info = Arc::new(info);
        self.components.insert(self.components.partition_point(|other| other.name < name), info.clone());
        self.by_type.insert(component.rust_type(), info.clone());
        self.by_id.insert(id, info);
        Ok(())
    }

    /// Registers `T`, and keeps `data` with it for the layers above, such as how to draw it or show it.
    pub fn attach<T: Component>(&mut self, data: impl Any + Send + Sync) -> Result<&mut Self> {
        self.register::<T>()?.attached.push((T::ID, Arc::new(data)));
        Ok(self)
    }

    /// Makes every world know a relation. It has these rules unless the world defines others, and they are not saved.
    pub fn declare_relation(&mut self, name: &'static str, rules: RelationRules) -> &mut Self {
        self.relations.push((name, rules));
        self
    }

    /// The relations that were [declared](Self::declare_relation).
    pub fn declared_relations(&self) -> &[(&'static str, RelationRules)] {
        &self.relations
    }

    /// Every `D` that was attached, in order, with its component.
    pub fn attached<D: Any>(&self) -> impl Iterator<Item = (ComponentId, &D)> {
        self.attached.iter().filter_map(|(component, data)| Some((*component, data.downcast_ref()?)))
    }

    /// The component with this name.
    pub fn get(&self, name: &str) -> Option<&Arc<ComponentInfo>> {
        self.by_id(ComponentId::named(name)).filter(|info| info.name == name)
    }

    /// The component with this name, or an error that says there is none.
    pub fn require(&self, name: &str) -> Result<&Arc<ComponentInfo>> {
        self.get(name).ok_or_else(|| Error::UnknownComponent(name.to_owned()))
    }

    /// The component with this id.
    pub fn by_id(&self, id: ComponentId) -> Option<&Arc<ComponentInfo>> {
        self.by_id.get(&id)
    }

    /// Every component, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<ComponentInfo>> {
        self.components.iter()
    }

    pub(crate) fn by_type(&self, rust_type: TypeId) -> Option<&Arc<ComponentInfo>> {
        self.by_type.get(&rust_type)
    }
}
