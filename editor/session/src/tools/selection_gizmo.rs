//! The gizmo of the selection, as the current tool and the settings make it.

use glam::DQuat;

use super::gizmo::Gizmo;
use super::options::{ABOUT_CENTRE, LOCAL_AXES, Tool};
use super::targets::Summary;
use crate::{Pointer, Session};

pub(super) fn gizmo(session: &Session, view: &longshot_scene::View, size: glam::DVec2) -> Option<Gizmo> {
    if crate::timeline::track::key_in_hand(session).is_some() {
        return None;
    }
    let (tool, summary) = (session.tools.current, Summary::of(session));
    // Scale is a property of an entity's own axes, whatever the setting.
    let local = tool == Tool::Scale || session.settings.flag(LOCAL_AXES);
    let orientation = if local { summary.orientation } else { DQuat::IDENTITY };
    Gizmo::new(tool, summary.pivot(session.settings.flag(ABOUT_CENTRE))?, orientation, view, size)
}

impl Session {
    /// Whether a press there would take a handle of the selection's gizmo, unless a hook claims it first.
    pub(crate) fn is_on_gizmo(&self, pointer: &Pointer) -> bool {
        gizmo(self, &pointer.view, pointer.size).is_some_and(|gizmo| gizmo.handle_at(pointer.pixel).is_some())
    }
}
