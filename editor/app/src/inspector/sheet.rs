//! A component as labelled rows, with its nested structs and lists, and the marks of its overrides.

use imgui::{MouseButton, Ui};
use longshot_ecs::{Component, ComponentId, DynComponent, Entity, Field, Schema, StructSchema, Value};
use longshot_scene::Scene;
use longshot_session::Session;

use super::change::{Action, Change};
use super::keyed;
use crate::ui::hints::{AnyHints, FieldFilter};
use crate::ui::icon::Icon;
use crate::ui::owner::Owner;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::{self, Edited, sentence_case};
use crate::ui::{probe, theme};

const LONGEST_LIST: usize = 500;

/// A component's rows as the Inspector has them, for any panel. They make their own edits.
#[derive(Clone, Copy)]
#[must_use]
pub struct Fields<'a> {
    component: ComponentId,
    prefix: &'a str,
    owner: Owner,
    inside: Option<&'a str>,
}

impl<'a> Fields<'a> {
    /// Those of `owner`'s `T`. Their ids are `prefix/Component.field`.
    pub fn of<T: Component>(prefix: &'a str, owner: Owner) -> Self {
        Self::of_id(T::ID, prefix, owner)
    }

    pub(super) fn of_id(component: ComponentId, prefix: &'a str, owner: Owner) -> Self {
        Self { component, prefix, owner, inside: None }
    }

    /// Those of the struct that is the component's `field`.
    pub(crate) fn inside(self, field: &'a str) -> Self {
        Self { inside: Some(field), ..self }
    }

    /// Draws them all.
    pub fn show(self, ui: &Ui, session: &mut Session) {
        self.show_only(ui, session, |_| true);
    }

    /// Draws those whose names `wanted` accepts.
    pub fn show_only(self, ui: &Ui, session: &mut Session, wanted: impl Fn(&str) -> bool) {
        let registry = session.active().world().registry();
        let Some(info) = registry.by_id(self.component) else { return };
        let (entities, hints) = (self.owner.sample(session), AnyHints::of(registry, info.id));
        let mut values: Vec<_> =
            entities.iter().filter_map(|entity| keyed::shown(session, *entity, info.name)).collect();
        if values.is_empty() {
            // Only the scene gains a component by editing its defaults.
            if self.owner != Owner::Scene(None) {
                return widgets::note(ui, &format!("Select something with a {}.", info.name));
            }
            values.push(self.owner.stand_in(session, info.name).unwrap_or_else(|| info.default.to_value()));
        }
        let filters = hints.filter_of.as_ref().and_then(|of| values.iter().map(|value| of(value)).collect());
        let (path, schema, values): (_, _, Vec<_>) = match self.inside {
            None => (info.name.to_owned(), &info.schema, values.iter().collect()),
            Some(field) => {
                let Some(Field { schema: Schema::Struct(inner), .. }) = info.schema.field(field) else {
                    return;
                };
                (format!("{}.{field}", info.name), inner, values.iter().map(|value| &value[field]).collect())
            }
        };
        let mut sheet =
            Sheet { ui, session, prefix: self.prefix, entities: &entities, hints, filters, change: None };
        sheet.fields(&path, schema, &values, &wanted);
        if let Some(change) = sheet.change {
            change.apply(session, self.owner);
        }
    }
}

/// The rows of a component that no entity has. Gives what the user did to them.
pub(super) fn show_value(
    ui: &Ui,
    session: &Session,
    prefix: &str,
    component: &DynComponent,
) -> Option<Change> {
    let registry = session.active().world().registry();
    let (info, value) = (registry.by_id(component.id())?, component.to_value());
    let hints = AnyHints::of(registry, info.id);
    let filters = hints.filter_of.as_ref().and_then(|of| Some(vec![of(&value)?]));
    let mut sheet = Sheet { ui, session, prefix, entities: &[], hints, filters, change: None };
    sheet.fields(info.name, &info.schema, &[&value], &|_| true);
    sheet.change
}

/// A path such as `Environment.ground.height`, less its component.
pub(super) fn field_of(path: &str) -> &str {
    path.split_once('.').map_or("", |(_, field)| field)
}

pub(super) struct Sheet<'a> {
    pub(super) ui: &'a Ui,
    pub(super) session: &'a Session,
    prefix: &'a str,
    pub(super) entities: &'a [Entity],
    pub(super) hints: AnyHints,
    /// A field is shown if it matters to any of the entities.
    filters: Option<Vec<FieldFilter>>,
    pub(super) change: Option<Change>,
}

/// One value of each entity shown, the primary one's first, and what describes them.
#[derive(Clone, Copy)]
pub(super) struct Property<'a> {
    pub(super) path: &'a str,
    /// The field that this is, or is part of.
    pub(super) field: &'a Field,
    pub(super) schema: &'a Schema,
    pub(super) values: &'a [&'a Value],
}

impl Property<'_> {
    pub(super) fn first(&self) -> &Value {
        self.values[0]
    }

    pub(super) fn is_mixed(&self) -> bool {
        self.values.iter().any(|value| *value != self.first())
    }
}

impl Sheet<'_> {
    pub(super) fn scene(&self) -> &Scene {
        self.session.active().scene()
    }

    pub(super) fn id(&self, path: &str) -> String {
        format!("{}/{path}", self.prefix)
    }

    pub(super) fn set(&mut self, path: &str, value: impl Into<Value>, edited: Edited) {
        if edited.changed() {
            self.change = Some(Change { edited, ..Change::new(path, Action::Set(value.into())) });
        }
    }

    fn fields(
        &mut self,
        owner: &str,
        schema: &StructSchema,
        owners: &[&Value],
        wanted: &dyn Fn(&str) -> bool,
    ) {
        for field in schema.fields.iter().filter(|field| !field.hidden && wanted(field.name)) {
            let path = format!("{owner}.{}", field.name);
            if self
                .filters
                .as_ref()
                .is_none_or(|filters| filters.iter().any(|matters| matters(field_of(&path))))
            {
                let values: Vec<_> = owners.iter().map(|owner| &owner[field.name]).collect();
                let property = Property { path: &path, field, schema: &field.schema, values: &values };
                self.property(&sentence_case(field.name), property, 0.0);
            }
        }
    }

    /// A row, and the rows under it. `margin` is left free for the caller's button.
    fn property(&mut self, label: &str, property: Property, margin: f32) {
        let ui = self.ui;
        let _id = ui.push_id(property.path);
        // Overrides are kept for whole fields of a component.
        let is_whole_field = property.path.matches(['.', '[']).count() == 1;
        let world = self.scene().world();
        let overridden =
            is_whole_field && self.entities.iter().any(|entity| world.is_overridden(*entity, property.path));

        let mut label_rect = widgets::row_with_margin(ui, "", "", margin);
        if ui.is_mouse_released(MouseButton::Right) && ui.is_item_hovered() {
            ui.open_popup("menu");
        }
        probe::area(ui, format_args!("{}:label", self.id(property.path)), label_rect);
        if self.entities.first().is_some_and(|entity| keyed::is_keyed(self.session, *entity, property.path)) {
            paint::icon(ui, label_rect.cut_right(18.0), theme::WARNING, Icon::Key);
        }
        let revert = overridden.then(|| label_rect.cut_right(18.0));
        let cut_short =
            paint::text(ui, label_rect, if overridden { theme::ACCENT } else { theme::LABEL }, label);
        match revert.filter(|revert| revert.contains(ui.io().mouse_pos) && ui.is_item_hovered()) {
            Some(_) if ui.is_item_clicked() => self.change = Some(Change::new(property.path, Action::Revert)),
            Some(_) => {
                widgets::tooltip(ui, "Revert to the prefab's value. Right-click to apply this one to it.")
            }
            None if cut_short => widgets::tooltip(ui, &format!("{label}\n{}", property.field.doc)),
            None => widgets::tooltip(ui, property.field.doc),
        }
        if let Some(revert) = revert {
            paint::icon(ui, revert, theme::ACCENT, Icon::Undo);
            probe::area(ui, format_args!("{}:revert", self.id(property.path)), revert);
        }
        ui.set_next_item_width((ui.content_region_avail()[0] - margin).max(24.0));
        let unfolded = self.editor(property);
        widgets::popup(ui, "menu", || self.menu(property, overridden));
        if let Some((path, schema)) = unfolded {
            self.inner_rows(Property { path: &path, schema, ..property }, property.path);
        }
    }

    fn menu(&mut self, property: Property, overridden: bool) {
        let (ui, path) = (self.ui, property.path);
        let item = |id: &str, label| widgets::menu_item(ui, format_args!("property/{id}"), label, "");
        if overridden {
            for (id, label, action) in [
                ("revert", "Revert to Prefab", Action::Revert),
                ("apply", "Apply to Prefab", Action::ApplyToBase),
            ] {
                if item(id, label) {
                    self.change = Some(Change::new(path, action));
                }
            }
            ui.separator();
        }
        let keyable =
            self.entities.first().is_some_and(|entity| keyed::can_be_keyed(self.session, *entity, path));
        if keyable && item("key", "Key at Playhead") {
            self.change = Some(Change::new(path, Action::Key));
        }
        if path.ends_with(property.field.name) && item("reset", "Reset to Default") {
            self.set(path, property.field.default.clone(), Edited::Done);
        }
        if item("copy", "Copy Value") {
            ui.set_clipboard_text(property.first().to_string());
        }
        if item("paste", "Paste Value") {
            let text = ui.clipboard_text().unwrap_or_default();
            self.set(path, text.parse().unwrap_or(Value::String(text)), Edited::Done);
        }
        if item("copy_path", "Copy Property Path") {
            ui.set_clipboard_text(path);
        }
    }

    /// The rows of a struct's fields or a list's items, which `inner.path` leads to from `outer`.
    fn inner_rows(&mut self, inner: Property, outer: &str) {
        let variant = inner.path[outer.len()..].strip_prefix('.');
        let values: Vec<_> =
            inner.values.iter().map(|value| variant.map_or(*value, |name| &value[name])).collect();
        self.ui.indent();
        match inner.schema {
            Schema::Struct(schema) => self.fields(inner.path, schema, &values, &|_| true),
            Schema::List(item) | Schema::Array(item, _) => {
                self.items(Property { values: &values, ..inner }, item)
            }
            _ => self.property("Value", Property { values: &values, ..inner }, 0.0),
        }
        self.ui.unindent();
    }

    fn items(&mut self, list: Property, schema: &Schema) {
        let (ui, count) = (self.ui, list.first().as_array().map_or(0, Vec::len));
        // One list cannot be added to or taken from on behalf of others that differ.
        let resizable = matches!(list.schema, Schema::List(_)) && !list.is_mixed();
        for index in 0..count.min(LONGEST_LIST) {
            let path = format!("{}[{index}]", list.path);
            let values: Vec<_> = list.values.iter().map(|value| &value[index]).collect();
            let corner = [
                ui.cursor_screen_pos()[0] + ui.content_region_avail()[0] - theme::FIELD_HEIGHT,
                ui.cursor_screen_pos()[1],
            ];
            let margin = if resizable { theme::FIELD_HEIGHT + theme::GAP } else { 0.0 };
            self.property(
                &(index + 1).to_string(),
                Property { path: &path, schema, values: &values, ..list },
                margin,
            );
            let below = ui.cursor_screen_pos();
            ui.set_cursor_screen_pos(corner);
            if resizable
                && widgets::icon_button(
                    ui,
                    &format!("{}:remove", self.id(&path)),
                    Icon::Close,
                    "Remove this item",
                )
            {
                let kept = list
                    .first()
                    .as_array()
                    .into_iter()
                    .flatten()
                    .enumerate()
                    .filter(|(other, _)| *other != index);
                self.set(list.path, kept.map(|(_, item)| item.clone()).collect::<Value>(), Edited::Done);
            }
            ui.set_cursor_screen_pos(below);
        }
        if count > LONGEST_LIST {
            widgets::note(ui, &format!("{} more are not shown.", widgets::thousands(count - LONGEST_LIST)));
        }
    }

    /// A field that folds the rows under it, and says whether they are shown.
    pub(super) fn fold(&self, path: &str, summary: &str, width: f32, at_first: bool) -> bool {
        let ui = self.ui;
        let clicked = ui.invisible_button("fold", [width.max(1.0), theme::FIELD_HEIGHT]);
        probe::item(ui, self.id(path));
        let open = crate::ui::native::remembered_flag(ui, "open", at_first, clicked);
        let mut rect = Rect::of_item(ui);
        paint::fill(ui, rect, if ui.is_item_hovered() { theme::BUTTON } else { theme::SECTION });
        paint::icon(ui, rect.cut_left(22.0), theme::DIM, if open { Icon::Down } else { Icon::Right });
        paint::text(ui, rect, theme::LABEL, summary);
        open
    }
}
