//! One entity, from a [`Record`] to JSON and back.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use longshot_ecs::{
    AssetRef, ComponentOverride, DynComponent, Link, Override, Place, Record, Registry, Step, Uuid,
    ValueError,
};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::error::{FileError, Source, descend};
use super::laid_out::split_entity;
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
struct Entity<'a> {
    id: Uuid,
    name: Option<SmolStr>,
    part_of: Option<Uuid>,
    parent: Option<Uuid>,
    within: Option<Uuid>,
    order: Option<f64>,
    is_a: Option<Uuid>,
    #[serde(default)]
    deleted: bool,
    #[serde(borrow, default, deserialize_with = "named_texts")]
    components: NamedTexts<'a>,
}

type NamedTexts<'a> = SmallVec<[(SmolStr, &'a RawValue); 4]>;

/// The values of an object, unparsed. Of two with one name the last counts.
fn named_texts<'de: 'a, 'a, D: Deserializer<'de>>(json: D) -> Result<NamedTexts<'a>, D::Error> {
    struct Entries<'a>(NamedTexts<'a>);
    impl<'de: 'a, 'a> Visitor<'de> for Entries<'a> {
        type Value = NamedTexts<'a>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a map")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut entries = self.0;
            while let Some(entry) = map.next_entry()? {
                entries.push(entry);
            }
            entries.reverse();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
            Ok(entries)
        }
    }
    json.deserialize_map(Entries(NamedTexts::new()))
}

enum Written<'a> {
    Whole(&'a DynComponent),
    Override(&'a ComponentOverride),
    Unknown(&'a Value),
}

impl Codec<'_> {
    pub(super) fn write(self, record: &Record, out: &mut Layout) {
        out.open(b'{');
        out.id("id", record.id);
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

        let own = record.components.iter().map(|value| (value.name(), Written::Whole(value)));
        let overridden = record.overrides.iter().flat_map(|overrides| &overrides.components);
        let overridden = overridden.map(|own| (own.value.name(), Written::Override(own)));
        let unknown = record.unknown.iter().flat_map(|unknown| unknown.iter());
        let unknown = unknown.map(|(name, value)| (name.as_str(), Written::Unknown(value)));
        let mut components: SmallVec<[_; 4]> = own.chain(overridden).chain(unknown).collect();
        components.sort_by_key(|component| component.0);
        components.dedup_by_key(|component| component.0);
        if !components.is_empty() {
            out.key("components");
            out.open(b'{');
            for (name, value) in components {
                out.key(name);
                match value {
                    Written::Whole(value) => self.stored(value).write_to(out),
                    Written::Override(own) => out.value(&self.override_value(own)),
                    Written::Unknown(value) => out.value(value),
                }
            }
            out.close(b'}');
        }
        out.close(b'}');
    }

    pub(super) fn component_value(self, component: &DynComponent) -> Value {
        self.stored(component).to_value()
    }

    /// With the paths that the file is to have.
    fn stored(self, component: &DynComponent) -> Cow<'_, DynComponent> {
        let store = |path: &AssetRef, folder: &Folder| {
            let copy = self.relink.map(|relink| relink(path));
            AssetRef::new(folder.store(copy.as_ref().unwrap_or(path).path()))
        };
        self.with_paths(component, store).map_or(Cow::Borrowed(component), Cow::Owned)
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

    /// `None` if there is nothing to convert.
    fn with_paths(
        self,
        component: &DynComponent,
        convert: impl Fn(&AssetRef, &Folder) -> AssetRef,
    ) -> Option<DynComponent> {
        let has_paths = self.registry.by_id(component.id()).is_some_and(|info| info.refers_to_assets);
        let folder = self.folder.filter(|_| has_paths)?;
        Some(component.relinked(&mut |link| match link {
            Link::Asset(path) if !path.is_empty() => *path = convert(path, folder),
            _ => {}
        }))
    }

    fn resolved(self, component: DynComponent) -> DynComponent {
        self.with_paths(&component, |path, folder| AssetRef::new(folder.resolve(path.as_str())))
            .unwrap_or(component)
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
        let component = info.absent.patched(fields)?;
        if !is_override {
            component.check()?;
        }
        Ok(Some(self.resolved(component)))
    }

    /// A quicker [`read`](Self::read) for the commonest entity: one of its own, with known components, laid out as
    /// it was written.
    pub(super) fn read_as_laid_out(self, text: &str, position: usize) -> Option<Record> {
        let (head, components) = split_entity(text)?;
        let mut closed = SmallVec::<[u8; 512]>::from_slice(head.as_bytes());
        closed.push(b'}');
        let closed = str::from_utf8(&closed).ok()?;
        let mut record = self.read(Source::new(Path::new(""), closed), closed, position).ok()?;
        if record.own.is_none() || record.is_a.is_some() || closed.contains("\"components\"") {
            return None;
        }
        for (name, fields) in components {
            record.components.push(self.resolved(self.registry.get(name)?.absent.patched_by_text(fields)?));
        }
        Some(record)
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
        for (component, raw) in components {
            // Whatever the quick way refuses, the other takes or explains.
            let info = self.registry.get(&component).filter(|_| overrides.is_none());
            if let Some(value) = info.and_then(|info| info.absent.patched_by_text(raw.get())) {
                record.components.push(self.resolved(value));
                continue;
            }
            let fields: Value = source.parse(raw.get())?;
            let is_removed = overrides.is_some() && fields.is_null();
            let given = if is_removed { &Value::Object(Map::new()) } else { &fields };
            let value = self.read_component(&component, given, overrides.is_some()).map_err(|error| {
                let raw = source.parse(text).unwrap_or(RawValue::NULL);
                source.value_fault(descend(raw, Step::Field("components")).unwrap_or(raw), &owner(), &error)
            })?;
            match (value, &mut overrides) {
                (None, _) => _ = unknown.insert(component.into(), fields),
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
    match place.parent {
        Some(parent) => out.id("parent", parent),
        None => out.field("parent", &()),
    }
    place.within.inspect(|within| out.field("within", within));
    out.field("order", &place.order);
}
