//! What a sheet of properties edits, and the changes that it can ask for.

use longshot_ecs::{Edit, Entity, Result, Value};
use longshot_session::Session;
use longshot_session::timeline::playhead::Playhead;
use longshot_session::timeline::properties::key_properties;

use super::angles;
use crate::ui::widgets::{Edited, sentence_case};
use crate::ui::{edits, files};

/// Of a large selection, this many decide what is shown. An edit reaches all of it.
const SAMPLED: usize = 64;

/// Whose properties are shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    Selection,
    Entity(Entity),
    /// The whole scene's, as for `Environment`: the entity that holds the component, or none yet. The first edit
    /// then adds it to the scene's "Environment" entity.
    Scene(Option<Entity>),
}

impl Subject {
    /// The primary entity comes first.
    fn entities(self, session: &Session, most: usize) -> Vec<Entity> {
        let world = session.active().world();
        match self {
            Self::Selection => {
                session.selection.ids().rev().filter_map(|id| world.entity(id)).take(most).collect()
            }
            Self::Entity(entity) | Self::Scene(Some(entity)) => vec![entity],
            Self::Scene(None) => Vec::new(),
        }
    }

    pub(super) fn sample(self, session: &Session) -> Vec<Entity> {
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
        edits::apply(session, name, edited, |edit| {
            if self == Self::Scene(None) {
                let found = edit.child_named(None, "Environment");
                let holder = found.map_or_else(|| edit.spawn("Environment", None, ()), Ok)?;
                edit.set_component(holder, component, &Value::Object(Default::default()))?;
                return change(edit, holder);
            }
            entities.into_iter().try_for_each(|e| {
                if edit.component(e, component).is_some() { change(edit, e) } else { Ok(()) }
            })
        });
    }

    pub(super) fn add_component(self, session: &mut Session, component: &str) {
        let entities = self.entities(session, usize::MAX);
        edits::once(session, &format!("Add {}", sentence_case(component)), |edit| {
            entities
                .into_iter()
                .try_for_each(|e| edit.set_component(e, component, &Value::Object(Default::default())))
        });
    }
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Set(Value),
    /// One angle of rotations that differ, in degrees. Each keeps its other two.
    SetAngle(usize, f64),
    Revert,
    ApplyToBase,
    Remove,
    /// Key it on the timeline.
    Key,
    /// Ask for a file.
    Browse,
}

/// Something to do to the value at a path such as `Transform.translation.x`.
#[derive(Clone, Debug)]
pub(super) struct Change {
    pub(super) path: String,
    pub(super) action: Action,
    pub(super) edited: Edited,
}

impl Change {
    pub(super) fn new(path: &str, action: Action) -> Self {
        Self { path: path.into(), action, edited: Edited::Done }
    }

    pub(super) fn apply(self, session: &mut Session, subject: Subject) {
        let path = self.path.as_str();
        let component = path.split('.').next().unwrap_or(path);
        let verb = match self.action {
            Action::Set(_) | Action::SetAngle(..) => "Set",
            Action::Revert => "Revert",
            Action::ApplyToBase => "Apply",
            Action::Remove => "Remove",
            Action::Key => {
                let properties: Vec<_> =
                    subject.entities(session, usize::MAX).into_iter().map(|e| (e, path)).collect();
                let keyed = key_properties(session, &properties);
                return session.report(keyed);
            }
            Action::Browse => return self.browse(session, subject),
        };
        let sets = matches!(self.action, Action::Set(_) | Action::SetAngle(..));
        let entities = if sets { subject.entities(session, usize::MAX) } else { Vec::new() };
        let (playhead, was_set) = (Playhead::of(session, entities), std::cell::Cell::new(false));
        let set = |edit: &mut Edit, entity, value: &Value| {
            playhead.set_property(edit, entity, path, value).map(|()| was_set.set(true))
        };
        subject.edit(
            session,
            component,
            (&format!("{verb} {path}"), self.edited),
            |edit, entity| match &self.action {
                Action::Set(value) => set(edit, entity, value),
                Action::SetAngle(axis, degrees) => {
                    let mut angles = angles::from_rotation(&playhead.property(edit, entity, path)?);
                    angles[*axis] = *degrees;
                    set(edit, entity, &angles::to_rotation(angles))
                }
                Action::Revert if edit.is_overridden(entity, path) => edit.revert(entity, path),
                Action::ApplyToBase if edit.is_overridden(entity, path) => edit.apply_to_base(entity, path),
                Action::Remove => edit.remove_component(entity, component),
                _ => Ok(()),
            },
        );
        if was_set.get() {
            playhead.hold(session, path);
        }
    }

    fn browse(self, session: &mut Session, subject: Subject) {
        let request = match self.path.as_str() {
            "Model.path" => {
                files::Choice::open("Choose a Model").of("Models", longshot_formats::MODEL_EXTENSIONS)
            }
            "Environment.file" => files::Choice::open("Choose a Sky").of("Skies", &["hdr", "exr"]),
            _ => files::Choice::open("Choose a File"),
        };
        files::choose(session, request, move |session, file| {
            Self::new(&self.path, Action::Set(file.to_string_lossy().into())).apply(session, subject);
            Ok(())
        });
    }
}
