//! What reflection does not say about a component: its icon, which fields matter when, and what to offer.

use std::marker::PhantomData;
use std::sync::Arc;

use imgui::Ui;
use longshot_ecs::{Component, ComponentId, Entity, Error, Registry, Schema, Value, World};
use longshot_scene::Scene;
use longshot_session::Session;

use super::file_choice::Choice;
use super::icon::Icon;
use super::theme::{self, Color};

/// Says whether the field at a path such as `ground.height` is shown.
pub(crate) type FieldFilter = Box<dyn Fn(&str) -> bool>;
type Editor = dyn Fn(&Ui, &mut Session) + Send + Sync;
type FilterOf = dyn Fn(&Value) -> Option<FieldFilter> + Send + Sync;
type ValueOf = dyn Fn(&Scene, Option<Entity>) -> Value + Send + Sync;
type Names = fn(&Scene, Entity) -> Vec<String>;
type ChoiceOf = fn(&Session) -> Choice;

/// Where a component's section comes in the Inspector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    First,
    Usual,
    Late,
    /// For one that is better edited in a panel of its own. Its lists begin folded.
    Last,
}

/// Of the components of an entity that could give it their icon, the one of the highest rank does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Shape,
    /// Not a component's: that of being an instance of a prefab or a model.
    Instance,
    Scenery,
    Light,
    Camera,
    Template,
}

/// How the editor shows the component `T`. It goes to [`App::add_hints`](crate::App::add_hints).
#[must_use]
pub struct Hints<T>(AnyHints, PhantomData<T>);

/// [`Hints`] without their type, as the registry keeps them.
#[derive(Clone)]
pub(crate) struct AnyHints {
    pub(crate) icon: Icon,
    pub(crate) entity_color: Option<Color>,
    pub(crate) rank: Rank,
    pub(crate) is_on: fn(&World, Entity) -> bool,
    pub(crate) place: Place,
    pub(crate) can_be_added: bool,
    pub(crate) editor: Option<Arc<Editor>>,
    pub(crate) filter_of: Option<Arc<FilterOf>>,
    pub(crate) switched_on: Option<Arc<ValueOf>>,
    /// Each field, what an empty text means in it, and what it can name.
    pub(crate) choices: Vec<(&'static str, &'static str, Names)>,
    pub(crate) files: Vec<(&'static str, ChoiceOf)>,
}

impl AnyHints {
    fn plain() -> Self {
        Self {
            icon: Icon::Component,
            entity_color: None,
            rank: Rank::Shape,
            is_on: |_, _| false,
            place: Place::Usual,
            can_be_added: true,
            editor: None,
            filter_of: None,
            switched_on: None,
            choices: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Those of a component, or plain ones if it was given none.
    pub(crate) fn of(registry: &Registry, component: ComponentId) -> Self {
        let given = registry.attached::<Self>().filter(|(id, _)| *id == component).last();
        given.map_or_else(Self::plain, |(_, hints)| hints.clone())
    }
}

impl<T: Component> Hints<T> {
    /// `icon` goes with the component in the Inspector.
    pub fn new(icon: Icon) -> Self {
        icon.reserve();
        Self(
            AnyHints { icon, is_on: |world, entity| world.has::<T>(entity), ..AnyHints::plain() },
            PhantomData,
        )
    }

    /// Gives the icon to the entities that have the component too, as in the Outliner.
    pub fn marks_entities(self) -> Self {
        self.marks_entities_as(Rank::Shape, theme::ACCENT)
    }

    pub(crate) fn marks_entities_as(mut self, rank: Rank, color: Color) -> Self {
        (self.0.rank, self.0.entity_color) = (rank, Some(color));
        self
    }

    /// Shows only the fields that `matters` accepts. It is given paths such as `ground.height`.
    pub fn shows(mut self, matters: fn(&T, &str) -> bool) -> Self {
        self.0.filter_of = Some(Arc::new(move |value| {
            let component = T::from_value(value).ok()?;
            Some(Box::new(move |field: &str| matters(&component, field)) as FieldFilter)
        }));
        self
    }

    /// Makes the text `field` a list of `names` to choose from, after `empty`, which stands for no text.
    pub fn choices(
        mut self,
        field: &'static str,
        empty: &'static str,
        names: fn(&Scene, Entity) -> Vec<String>,
    ) -> Self {
        self.0.choices.push((field, empty, names));
        self
    }

    /// Fills the component's section of the Inspector, in place of its fields. It edits the selection.
    pub fn editor(mut self, draw: impl Fn(&Ui, &mut Session) + Send + Sync + 'static) -> Self {
        self.0.editor = Some(Arc::new(draw));
        self
    }

    /// An optional field that is switched on starts as it is in what `values` returns, if it is set there.
    pub(crate) fn switched_on(mut self, values: fn(&Scene, Option<Entity>) -> T) -> Self {
        self.0.switched_on = Some(Arc::new(move |scene, entity| values(scene, entity).to_value()));
        self
    }

    /// Says what to ask for when a file is chosen for `field`.
    pub(crate) fn file(mut self, field: &'static str, choice: ChoiceOf) -> Self {
        self.0.files.push((field, choice));
        self
    }

    pub(crate) fn place(mut self, place: Place) -> Self {
        self.0.place = place;
        self
    }

    /// Leaves it out of Add Component: it comes from model files, and means nothing when added by hand.
    pub(crate) fn imported(mut self) -> Self {
        self.0.can_be_added = false;
        self
    }

    pub(crate) fn attach_to(self, registry: &mut Registry) -> longshot_ecs::Result<()> {
        let mut named =
            self.0.choices.iter().map(|choices| choices.0).chain(self.0.files.iter().map(|file| file.0));
        if let Schema::Struct(schema) = T::schema()
            && let Some(unknown) = named.find(|field| schema.field(field).is_none())
        {
            return Err(Error::Refused(format!(
                "the hints of {} name '{unknown}', which is not one of its fields",
                T::NAME
            )));
        }
        registry.attach::<T>(self.0).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use longshot_scene::components::Block;

    use super::*;

    #[test]
    fn a_hint_for_a_field_that_is_not_there_is_refused() {
        let hints = Hints::<Block>::new(Icon::Block).choices("shpae", "Any", |_, _| Vec::new());
        let refusal = hints.attach_to(&mut Registry::new()).unwrap_err().to_string();
        assert!(refusal.contains("Block") && refusal.contains("'shpae'"), "{refusal}");
    }
}
