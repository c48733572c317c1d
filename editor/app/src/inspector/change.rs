//! The changes that a sheet of properties can ask for.

use longshot_ecs::{ComponentId, Edit, Value};
use longshot_session::Session;
use longshot_session::timeline::playhead::Playhead;
use longshot_session::timeline::properties::key_properties;

use super::angles;
use crate::files;
use crate::ui::file_choice::Choice;
use crate::ui::hints::AnyHints;
use crate::ui::owner::Owner;
use crate::ui::widgets::Edited;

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

    pub(super) fn apply(self, session: &mut Session, owner: Owner) {
        let path = self.path.as_str();
        let component = path.split('.').next().unwrap_or(path);
        let verb = match self.action {
            Action::Set(_) | Action::SetAngle(..) => "Set",
            Action::Revert => "Revert",
            Action::ApplyToBase => "Apply",
            Action::Remove => "Remove",
            Action::Key => {
                let properties: Vec<_> =
                    owner.entities(session, usize::MAX).into_iter().map(|e| (e, path)).collect();
                let keyed = key_properties(session, &properties);
                return session.report(keyed);
            }
            Action::Browse => {
                let path = self.path.clone();
                return self.browse(session, move |session, file| {
                    Self::new(&path, Action::Set(file)).apply(session, owner);
                });
            }
        };
        let sets = matches!(self.action, Action::Set(_) | Action::SetAngle(..));
        let entities = if sets { owner.entities(session, usize::MAX) } else { Vec::new() };
        let (mut playhead, was_set) = (Playhead::of(session, entities.clone()), std::cell::Cell::new(false));
        if let Action::Set(value) = &self.action
            && let Some(typed) = angles::entered(value)
        {
            playhead = playhead.turning(entities, typed.into());
        }
        let set = |edit: &mut Edit, entity, value: &Value| {
            playhead.set_property(edit, entity, path, value).map(|()| was_set.set(true))
        };
        owner.edit(session, component, (&format!("{verb} {path}"), self.edited), |edit, entity| match &self
            .action
        {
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
        });
        if was_set.get() {
            playhead.hold(session, path);
        }
    }

    /// Asks for the file that the path should name.
    pub(super) fn browse(&self, session: &mut Session, set: impl Fn(&mut Session, Value) + 'static) {
        let (component, field) = self.path.split_once('.').unwrap_or_default();
        let hints = AnyHints::of(session.active().world().registry(), ComponentId::named(component));
        let hinted = hints.files.iter().find(|(known, _)| field.split('[').next() == Some(known));
        let request = hinted.map_or_else(|| Choice::open("Choose a File"), |(_, choice)| choice(session));
        files::choose(session, request, move |session, file| {
            set(session, file.to_string_lossy().into());
            Ok(())
        });
    }
}
