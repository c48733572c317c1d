//! The entities that a page of properties stands for.

use longshot_ecs::{Component, Edit, Entity, Reflect, Result, Value};
use longshot_scene::components::Environment;
use longshot_session::Session;

use super::edits;
use super::widgets::{Edited, sentence_case};

/// Of a large selection, this many decide what is shown. An edit reaches all of it.
const SAMPLED: usize = 64;

/// Whose components are shown and edited.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Owner {
    Selection,
    Entity(Entity),
    /// The whole scene's, as for `Environment`: the entity that holds the component, or none yet. The first edit
    /// then adds it to the scene's "Environment" entity.
    Scene(Option<Entity>),
}

impl Owner {
    /// Whom to edit for the scene's one `T`.
    pub fn of_scene<T: Component>(session: &Session) -> Self {
        Self::Scene(session.active().scene().holder_of::<T>())
    }

    /// The primary entity's `T`, or the default if it has none.
    pub fn get<T: Component>(self, session: &Session) -> T {
        let primary = self.entities(session, 1).pop();
        let own = primary.and_then(|entity| session.active().world().cloned(entity));
        own.or_else(|| T::from_value(&self.stand_in(session, T::NAME)?).ok()).unwrap_or_default()
    }

    /// What a scene without `component` has in its place, where that may not be the default.
    pub(crate) fn stand_in(self, session: &Session, component: &str) -> Option<Value> {
        let is_environment = self == Self::Scene(None) && component == Environment::NAME;
        is_environment.then(|| session.active().scene().environment().to_value())
    }

    /// Changes each entity's `T`, if a widget was `edited`, as the undo step `step`. A whole drag is one step.
    pub fn update<T: Component>(
        self,
        session: &mut Session,
        step: &str,
        edited: Edited,
        change: impl Fn(&mut T),
    ) {
        if edited.changed() {
            self.edit(session, T::NAME, (step, edited), |edit, entity| edit.update(entity, &change));
        }
    }

    /// The primary entity comes first.
    pub(crate) fn entities(self, session: &Session, most: usize) -> Vec<Entity> {
        let world = session.active().world();
        match self {
            Self::Selection => {
                session.selection.ids().rev().filter_map(|id| world.entity(id)).take(most).collect()
            }
            Self::Entity(entity) | Self::Scene(Some(entity)) => vec![entity],
            Self::Scene(None) => Vec::new(),
        }
    }

    pub(crate) fn sample(self, session: &Session) -> Vec<Entity> {
        self.entities(session, SAMPLED)
    }

    /// Makes `change` to each entity that has `component`, as one step.
    pub(crate) fn edit(
        self,
        session: &mut Session,
        component: &str,
        (name, edited): (&str, Edited),
        change: impl Fn(&mut Edit, Entity) -> Result<()>,
    ) {
        let entities = self.entities(session, usize::MAX);
        let first = self.stand_in(session, component).unwrap_or(Value::Object(Default::default()));
        edits::apply(session, name, edited, |edit| {
            if self == Self::Scene(None) {
                let found = edit.child_named(None, Environment::NAME);
                let holder = found.map_or_else(|| edit.spawn(Environment::NAME, None, ()), Ok)?;
                edit.set_component(holder, component, &first)?;
                return change(edit, holder);
            }
            entities.into_iter().try_for_each(|e| {
                if edit.component(e, component).is_some() { change(edit, e) } else { Ok(()) }
            })
        });
    }

    pub(crate) fn add_component(self, session: &mut Session, component: &str) {
        let entities = self.entities(session, usize::MAX);
        edits::once(session, &format!("Add {}", sentence_case(component)), |edit| {
            entities
                .into_iter()
                .try_for_each(|e| edit.set_component(e, component, &Value::Object(Default::default())))
        });
    }
}
