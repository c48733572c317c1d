//! The field for each kind of reflected value.

use longshot_ecs::{EnumSchema, Schema, Value};
use serde_json::json;

use super::change::{Action, Change};
use super::sheet::{Property, Sheet, field_of};
use super::{angles, picker};
use crate::ui::hints::Place;
use crate::ui::icon::Icon;
use crate::ui::theme;
use crate::ui::widgets::{self, Edited, Number, sentence_case};

const AXES: [&str; 4] = ["x", "y", "z", "w"];
const STACKED_FROM: f64 = 1e5;
/// Longer lists begin folded.
const SHORT_LIST: usize = 4;
const BUTTON: f32 = theme::FIELD_HEIGHT + theme::GAP;

/// The path and the schema of something that gets rows of its own under a field.
type Unfolded<'p> = Option<(String, &'p Schema)>;

/// What tells a struct from its neighbours in a list: its first name or choice.
fn summary(property: Property) -> String {
    let mut texts =
        property.first().as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
    let telling = texts.find(|text| !text.is_empty() && text.parse::<longshot_ecs::Uuid>().is_err());
    telling
        .filter(|_| property.path.ends_with(']'))
        .map(|text| if text.contains('.') { text.into() } else { sentence_case(text) })
        .unwrap_or_default()
}

impl Sheet<'_> {
    /// Draws the field in the item width.
    pub(super) fn editor<'p>(&mut self, property: Property<'p>) -> Unfolded<'p> {
        let (ui, Property { path, schema, .. }) = (self.ui, property);
        let (id, first, mixed) = (self.id(path), property.first(), property.is_mixed());
        match schema {
            Schema::Bool => {
                let clicked = widgets::checkbox(ui, &id, first.as_bool().filter(|_| !mixed));
                self.set(path, clicked, clicked.is_some().into());
            }
            Schema::Float | Schema::Integer { .. } => self.number(property, widgets::number(&id)),
            Schema::Vector(3 | 4) if property.field.color => {
                let mut channels: Vec<_> =
                    first.as_array().into_iter().flatten().filter_map(Value::as_f64).collect();
                let edited = widgets::color(ui, &id, &mut channels, mixed);
                self.set(path, channels, edited);
            }
            Schema::Vector(length) => self.vector(property, *length),
            Schema::Rotation => self.rotation(property),
            Schema::Text => self.text(property, &id),
            Schema::Asset => self.file(property, &id),
            Schema::Entity => {
                let current = first.as_str().and_then(|id| id.parse().ok());
                if let Some(chosen) =
                    picker::entity(ui, self.session, &id, current, if mixed { "Mixed" } else { "None" })
                {
                    self.set(path, chosen.map(|id| id.to_string()), Edited::Done);
                }
            }
            Schema::Option(inner) => return self.option(property, inner),
            Schema::Enum(variants) => return self.variant(property, variants),
            Schema::List(_) | Schema::Array(..) => return self.list(property),
            _ => {
                return self
                    .fold(path, &summary(property), ui.calc_item_width(), true)
                    .then(|| (path.into(), schema));
            }
        }
        None
    }

    fn number(&mut self, property: Property, widget: Number) {
        let (range, mut value) = (property.field.range, property.first().as_f64().unwrap_or_default());
        // A drag stops a little short of an end that is not allowed.
        let mut min = range.min + if range.excludes_min { 1e-6 } else { 0.0 };
        let (mut max, mut whole) = (range.max, false);
        if let Schema::Integer { min: least, max: most } = property.schema {
            (min, max, whole) = (min.max(*least as f64), max.min(*most as f64), true);
        }
        let widget = widget.unit(property.field.unit).range(min, max).whole(whole).mixed(property.is_mixed());
        let edited = widget.show(self.ui, &mut value);
        match whole {
            true if value < 0.0 => self.set(property.path, value as i64, edited),
            true => self.set(property.path, value as u64, edited),
            false => self.set(property.path, value, edited),
        }
    }

    fn vector(&mut self, property: Property, length: usize) {
        let longest = property
            .first()
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_f64)
            .fold(0.0, |most, n| n.abs().max(most));
        let ui = self.ui;
        let field = |axis: usize| {
            let path = format!("{}.{}", property.path, AXES[axis % 4]);
            let (id, values) =
                (self.id(&path), property.values.iter().map(|value| &value[axis]).collect::<Vec<_>>());
            let widget = widgets::number(&id).stripe(theme::AXES[axis % 4]);
            // A place moves at one pace, however far it is from the origin.
            let is_place = property.field.unit == "m" && property.field.range.min < 0.0;
            let widget = if is_place || (0.1..100.0).contains(&longest) { widget.step(0.01) } else { widget };
            self.number(
                Property { path: &path, schema: &Schema::Float, values: &values, ..property },
                widget,
            );
        };
        // Far from the origin a third of a row cannot show the digits that matter.
        if longest >= STACKED_FROM {
            widgets::stack(ui, length, field)
        } else {
            widgets::columns(ui, length, field)
        }
    }

    fn rotation(&mut self, property: Property) {
        let all: Vec<_> = property.values.iter().map(|rotation| angles::shown(rotation)).collect();
        widgets::columns(self.ui, 3, |axis| {
            let (id, mut angles) = (self.id(&format!("{}.{}", property.path, AXES[axis])), all[0]);
            let mixed = all.iter().any(|other| other[axis] != angles[axis]);
            let widget = widgets::number(&id).unit("°").stripe(theme::AXES[axis]).mixed(mixed);
            match widget.show(self.ui, &mut angles[axis]) {
                Edited::No => {}
                edited if property.is_mixed() => {
                    self.change = Some(Change {
                        edited,
                        ..Change::new(property.path, Action::SetAngle(axis, angles[axis]))
                    });
                }
                edited => self.set(property.path, angles::enter(angles), edited),
            }
        });
    }

    fn text(&mut self, property: Property, id: &str) {
        let (ui, path, mixed) = (self.ui, property.path, property.is_mixed());
        let current = property.first().as_str().filter(|_| !mixed).unwrap_or_default();
        let mut typed = None;
        let choices = self.hints.choices.iter().find(|(field, ..)| *field == field_of(path));
        if let (Some(&(_, empty, names)), Some(entity)) = (choices, self.entities.first()) {
            widgets::dropdown(ui, id, if current.is_empty() { empty } else { current }, || {
                for name in [String::new()].into_iter().chain(names(self.scene(), *entity)) {
                    let label = if name.is_empty() { empty } else { &name };
                    if widgets::menu_item(ui, format_args!("{id}/{label}"), label, "") {
                        typed = Some(name);
                    }
                }
            });
        } else {
            typed = widgets::text_field(ui, id, current, if mixed { "Mixed" } else { "" });
        }
        let edited = typed.is_some().into();
        self.set(path, typed, edited);
    }

    fn file(&mut self, property: Property, id: &str) {
        let (ui, whole) = (self.ui, property.first().as_str().unwrap_or_default());
        let name =
            std::path::Path::new(whole).file_name().map_or("Choose…".into(), |name| name.to_string_lossy());
        let button =
            widgets::Button::new(id, if property.is_mixed() { "Mixed" } else { &name }).icon(Icon::Folder);
        if button.width(ui.calc_item_width() - if whole.is_empty() { 0.0 } else { BUTTON }).show(ui) {
            self.change = Some(Change::new(property.path, Action::Browse));
        }
        widgets::tooltip(ui, whole);
        if !whole.is_empty() {
            ui.same_line_with_spacing(0.0, theme::GAP);
            let cleared = widgets::icon_button(ui, &format!("{id}:clear"), Icon::Close, "Use no file");
            let nothing =
                if matches!(property.field.schema, Schema::Option(_)) { Value::Null } else { "".into() };
            self.set(property.path, nothing, cleared.into());
        }
    }

    fn option<'p>(&mut self, property: Property<'p>, inner: &'p Schema) -> Unfolded<'p> {
        // These have a way of their own to say "none".
        if matches!(inner, Schema::Asset | Schema::Entity) {
            return self.editor(Property { schema: inner, ..property });
        }
        let (ui, width) = (self.ui, self.ui.calc_item_width());
        let set = property.values.iter().filter(|value| !value.is_null()).count();
        let state =
            [Some(false), None, Some(true)][usize::from(set > 0) + usize::from(set == property.values.len())];
        if let Some(on) = widgets::checkbox(ui, &format!("{}:on", self.id(property.path)), state) {
            let value = on.then(|| self.first_value(property, inner));
            self.set(property.path, value, Edited::Done);
        }
        if state != Some(true) {
            return None;
        }
        ui.same_line_with_spacing(0.0, theme::GAP);
        ui.set_next_item_width(width - ui.item_rect_size()[0] - theme::GAP);
        self.editor(Property { schema: inner, ..property })
    }

    /// The value of an optional field as it is switched on.
    fn first_value(&self, Property { path, field, .. }: Property, schema: &Schema) -> Value {
        let hinted = self
            .hints
            .switched_on
            .as_ref()
            .map(|values| values(self.scene(), self.entities.first().copied()));
        if let Some(value) =
            hinted.as_ref().map(|values| &values[field_of(path)]).filter(|value| !value.is_null())
        {
            return value.clone();
        }
        match schema {
            Schema::Bool => json!(true),
            Schema::Vector(length) if field.color => json!(vec![1.0; *length]),
            Schema::Float if field.unit == "%" => json!(100.0),
            Schema::Float if path.ends_with(".fov") => json!(longshot_scene::View::DEFAULT_FOV),
            Schema::Float if field.range.check(0.0).is_err() => {
                json!(1_f64.clamp(field.range.min, field.range.max))
            }
            _ => schema.default_value(),
        }
    }

    fn variant<'p>(&mut self, property: Property<'p>, schema: &'p EnumSchema) -> Unfolded<'p> {
        let current = schema.variant_of(property.first());
        let agreed =
            current.filter(|_| property.values.iter().all(|value| schema.variant_of(value) == current));
        let names: Vec<_> = schema.variants.iter().map(|variant| sentence_case(variant.name)).collect();
        let shown = agreed.map_or("Mixed".into(), |variant| sentence_case(variant.name));
        let chosen = widgets::choice(self.ui, &self.id(property.path), &shown, &names)
            .map(|index| &schema.variants[index]);
        if let Some(variant) = chosen.filter(|_| chosen != agreed) {
            self.set(property.path, variant.default.clone(), Edited::Done);
        }
        let (name, data) = agreed.and_then(|variant| Some((variant.name, variant.data.as_ref()?)))?;
        Some((if schema.untagged { property.path.into() } else { format!("{}.{name}", property.path) }, data))
    }

    fn list<'p>(&mut self, property: Property<'p>) -> Unfolded<'p> {
        let (ui, width) = (self.ui, self.ui.calc_item_width());
        let items = property.first().as_array().map_or(&[][..], Vec::as_slice);
        if property.values.iter().any(|value| value.as_array().map(Vec::len) != Some(items.len())) {
            ui.align_text_to_frame_padding();
            ui.text_disabled("Mixed");
            return None;
        }
        let growing = if let (Schema::List(item), false) = (property.schema, property.is_mixed()) {
            Some(item)
        } else {
            None
        };
        let summary = format!("{} {}", items.len(), if items.len() == 1 { "item" } else { "items" });
        let at_first = items.len() <= SHORT_LIST && self.hints.place != Place::Last;
        let open = self.fold(property.path, &summary, width - growing.map_or(0.0, |_| BUTTON), at_first);
        if let Some(item) = growing {
            ui.same_line_with_spacing(0.0, theme::GAP);
            if widgets::icon_button(ui, &format!("{}:add", self.id(property.path)), Icon::Add, "Add an item")
            {
                let longer: Value = items.iter().cloned().chain([item.default_value()]).collect();
                self.set(property.path, longer, Edited::Done);
            }
        }
        open.then(|| (property.path.into(), property.schema))
    }
}
