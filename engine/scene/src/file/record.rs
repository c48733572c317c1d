//! One entity, from a [`Record`] to JSON and back.

use std::borrow::Cow;
use std::sync::Arc;

use longshot_ecs::{
    AssetRef, ComponentOverride, DynComponent, Link, Override, Place, Record, Registry, Step, Uuid,
    ValueError,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::error::{FileError, Source, descend};
use super::layout::Layout;
use super::paths::Folder;

/// Says where a copy of a file is.
pub type Relink<'a> = dyn Fn(&AssetRef) -> AssetRef + Sync + 'a;

/// What converting needs to know.
#[derive(Clone, Copy)]
pub(super) struct Codec<'a> {
    pub(super) registry: &'a Registry,
    /// Where asset paths start from. Without one they are written absolute.
    pub(super) folder: Option<&'a Folder>,
    /// Which file to name in the place of each that the world names.
    pub(super) relink: Option<&'a Relink<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an entity")]
struct Entity {
    id: Uuid,
    name: Option<SmolStr>,
    part_of: Option<Uuid>,
    parent: Option<Uuid>,
    within: Option<Uuid>,
    order: Option<f64>,
    is_a: Option<Uuid>,
    #[serde(default)]
    deleted: bool,
    #[serde(default)]
    components: Map<String, Value>,
}

impl Codec<'_> {
    pub(super) fn write(self, record: &Record, out: &mut Layout) {
        out.open(b'{');
        out.field("id", &record.id);
        if let Some((name, place)) = &record.own {
            out.field("name", name);
            write_place(place, out);
            record.is_a.inspect(|base| out.field("is_a", base));
        } else if let Some(overrides) = &record.overrides {
            overrides.name.as_ref().inspect(|name| out.field("name", name));
            out.field("part_of", &overrides.instance);
            overrides.place.inspect(|place| write_place(place, out));
            if overrides.deleted {
                out.field("deleted", &true);
            }
        }

        let own =
            record.components.iter().map(|value| (value.name(), Cow::Owned(self.component_value(value))));
        let overridden = record.overrides.iter().flat_map(|overrides| &overrides.components);
        let overridden = overridden.map(|own| (own.value.name(), Cow::Owned(self.override_value(own))));
        let unknown = record.unknown.iter().flat_map(|unknown| unknown.iter());
        let unknown = unknown.map(|(name, value)| (name.as_str(), Cow::Borrowed(value)));
        let mut components: SmallVec<[_; 4]> = own.chain(overridden).chain(unknown).collect();
        components.sort_by_key(|component| component.0);
        components.dedup_by_key(|component| component.0);
        if !components.is_empty() {
            out.key("components");
            out.open(b'{');
            for (name, value) in components {
                out.key(name);
                out.value(&value);
            }
            out.close(b'}');
        }
        out.close(b'}');
    }

    pub(super) fn component_value(self, component: &DynComponent) -> Value {
        let store = |path: &AssetRef, folder: &Folder| {
            let copy = self.relink.map(|relink| relink(path));
            AssetRef::new(folder.store(copy.as_ref().unwrap_or(path).path()))
        };
        self.with_paths(component.clone(), store).to_value()
    }

    fn override_value(self, own: &ComponentOverride) -> Value {
        let Some(fields) = own.fields else { return Value::Null };
        let mut value = self.component_value(&own.value);
        if let Value::Object(all) = &mut value {
            let mut bits = (0..).map(|index| fields >> index & 1 == 1);
            all.retain(|_, _| bits.next() == Some(true));
        }
        value
    }

    fn with_paths(
        self,
        component: DynComponent,
        convert: impl Fn(&AssetRef, &Folder) -> AssetRef,
    ) -> DynComponent {
        let has_paths = self.registry.by_id(component.id()).is_some_and(|info| info.refers_to_assets);
        let Some(folder) = self.folder.filter(|_| has_paths) else { return component };
        component.relinked(&mut |link| match link {
            Link::Asset(path) if !path.is_empty() => *path = convert(path, folder),
            _ => {}
        })
    }

    /// `None` if the registry does not know the name. An override may leave fields out, so its fields are
    /// not checked against each other.
    pub(super) fn read_component(
        self,
        name: &str,
        fields: &Value,
        is_override: bool,
    ) -> Result<Option<DynComponent>, ValueError> {
        let Some(info) = self.registry.get(name) else { return Ok(None) };
        let component = info.default.patched(fields)?;
        if !is_override {
            component.check()?;
        }
        Ok(Some(self.with_paths(component, |path, folder| AssetRef::new(folder.resolve(path.as_str())))))
    }

    /// `position` orders an entity that gives no order.
    pub(super) fn read<'a>(
        self,
        source: Source<'a>,
        text: &'a str,
        position: usize,
    ) -> Result<Record, FileError> {
        let entity: Entity = source.parse(text)?;
        let Entity { id, name, part_of, parent, within, order, is_a, deleted, components } = entity;
        let owner =
            || name.as_ref().map_or_else(|| format!("entity {id}"), |name| format!("entity '{name}'"));
        let fault = |cause: &str| Err(source.fault(text, format_args!("{}: {cause}", owner())));
        match () {
            () if id.is_nil() => return fault("id: must not be all zeros"),
            () if name.as_deref() == Some("") => return fault("name: must not be empty"),
            () if order.is_some_and(|order| order.abs() > 1e15) => {
                return fault("order: must be within ±1e15");
            }
            () if part_of == Some(id) => return fault("part_of: an entity cannot be a part of itself"),
            () if part_of.is_some() && is_a.is_some() => {
                return fault("is_a: a part takes its base from its instance");
            }
            () if part_of.is_none() && deleted => return fault("deleted: only a part can be marked deleted"),
            () => {}
        }

        let mut record = Record::new(id);
        let mut overrides = part_of.or(is_a.map(|_| id)).map(Override::new);
        let mut unknown = Map::new();
        for (component, fields) in components {
            let is_removed = overrides.is_some() && fields.is_null();
            let given = if is_removed { &Value::Object(Map::new()) } else { &fields };
            let value = self.read_component(&component, given, overrides.is_some()).map_err(|error| {
                let raw = source.parse(text).unwrap_or(RawValue::NULL);
                source.value_fault(descend(raw, Step::Field("components")).unwrap_or(raw), &owner(), &error)
            })?;
            match (value, &mut overrides) {
                (None, _) => _ = unknown.insert(component, fields),
                (Some(value), None) => record.components.push(value),
                (Some(value), Some(overrides)) => {
                    let bit = |field: &String| self.registry.get(&component)?.schema.field_bit(field);
                    let fields = fields.as_object().map(|fields| fields.keys().filter_map(bit).sum());
                    overrides.set_component(ComponentOverride { value, fields });
                }
            }
        }
        record.unknown = (!unknown.is_empty()).then(|| Arc::new(unknown));

        let place = Place { parent, within, order: order.unwrap_or(position as f64 + 1.0) };
        match &mut overrides {
            Some(overrides) if part_of.is_some() => {
                (overrides.name, overrides.deleted) = (name, deleted);
                overrides.place = (order.is_some() || parent.is_some()).then_some(place);
            }
            _ => (record.own, record.is_a) = (Some((name.unwrap_or_else(|| "Entity".into()), place)), is_a),
        }
        record.overrides =
            overrides.filter(|overrides| part_of.is_some() || !overrides.is_empty()).map(Arc::new);
        Ok(record)
    }
}

fn write_place(place: &Place, out: &mut Layout) {
    out.field("parent", &place.parent);
    place.within.inspect(|within| out.field("within", within));
    out.field("order", &place.order);
}
