//! Widgets change a copy of a component, which is then written back once.

use imgui::Ui;
use longshot_ecs::{Component, Edit, Entity, Reflect, Schema};
use longshot_session::Session;

use crate::ui::edits;
use crate::ui::widgets::{self, Edited};

/// What the user has done in this frame.
pub(crate) struct Editing {
    edited: Edited,
}

impl Default for Editing {
    fn default() -> Self {
        Self { edited: Edited::No }
    }
}

impl Editing {
    /// Notes a widget's outcome, and returns whether it changed its value.
    pub(crate) fn note(&mut self, edited: impl Into<Edited>) -> bool {
        let edited = edited.into();
        if edited.changed() {
            self.edited = edited;
        }
        edited.changed()
    }

    /// Puts a choice, if there was one, in `place`.
    pub(crate) fn take<T>(&mut self, place: &mut T, chosen: Option<T>) -> bool {
        self.note(chosen.map(|chosen| *place = chosen).is_some())
    }

    /// Writes `component` if anything was noted.
    pub(crate) fn write<T: Component>(
        &mut self,
        session: &mut Session,
        name: &str,
        entity: Entity,
        component: T,
    ) {
        self.apply(session, name, |edit| edit.set(entity, component));
    }

    /// Runs `change` if anything was noted.
    pub(crate) fn apply(
        &mut self,
        session: &mut Session,
        name: &str,
        change: impl FnOnce(&mut Edit) -> longshot_ecs::Result<()>,
    ) {
        edits::apply(session, name, std::mem::replace(&mut self.edited, Edited::No), change);
    }
}

/// A drop-down list of a reflected enum's variants. Gives the one chosen, if that is another.
pub(crate) fn enum_choice<T: Reflect>(ui: &Ui, id: &str, current: &T) -> Option<T> {
    let Schema::Enum(schema) = T::schema() else { return None };
    let name = schema.variant_of(&current.to_value())?.name;
    let labels: Vec<_> = schema.variants.iter().map(|variant| widgets::sentence_case(variant.name)).collect();
    let chosen = &schema.variants[widgets::choice(ui, id, &widgets::sentence_case(name), &labels)?];
    T::from_value(&chosen.default).ok().filter(|_| chosen.name != name)
}
