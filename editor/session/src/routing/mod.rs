//! Who gets the input: the interface, a shortcut, a camera or a tool.
//!
//! Events are read in order. `mouse` holds the mouse's one owner and its one release path, `keys` the
//! shortcuts and fly keys, and `cursor` what the window must do while the mouse is captured.

mod cursor;
mod drawing;
mod gamepad;
mod keys;
mod mouse;
mod right_click;
#[cfg(test)]
mod tests;

use longshot_scene::Ray;

use crate::camera::{EditorCamera, Navigation, Surroundings};
use crate::input::Event;
use crate::keymap::ActionKind;
use crate::picking::surface_along;
use crate::{Command, Session, ViewportId};
pub use mouse::Gate;

#[derive(Default)]
pub(crate) struct Router {
    owner: mouse::Owner,
    cursor: cursor::Cursor,
    keys: keys::Keys,
    pad: crate::input::Pad,
    right_click: Option<right_click::RightClick>,
    /// The pixels by which the last event moved a camera.
    turned: f64,
    /// The navigation settings, and the revision that they were read at.
    navigation: Option<(u64, Navigation)>,
}

pub(crate) fn register(session: &mut Session) {
    Navigation::declare(&mut session.settings);
    gamepad::register(session);
    for (id, label, keys) in keys::HELD_ACTIONS {
        session.keymap.declare(id, label, ActionKind::Held, keys);
    }
    for (_, id, label, buttons) in mouse::GESTURES {
        session.keymap.declare(id, label, ActionKind::Gesture, buttons);
    }
    session.add_method("keys", |session, crate::control::Nothing {}| {
        session.learn_keys();
        let describe = |action: &crate::keymap::Action| {
            let keys: Vec<_> = action.bindings.iter().map(ToString::to_string).collect();
            serde_json::json!({"id": action.id, "label": action.label, "keys": keys})
        };
        let conflicts: Vec<_> = session.keymap.conflicts().iter().map(|c| [c.winner, c.loser]).collect();
        Ok(serde_json::json!({"actions": session.keymap.actions().map(describe).collect::<Vec<_>>(), "conflicts": conflicts}))
    });
    session.commands.add(
        Command::new("fly", "Fly", |session| {
            session.toggle_flying();
            Ok(())
        })
        .help("Look and fly without holding a button, until a click or Escape.")
        .menu("View")
        .group(1)
        .keys(&["Shift+F"])
        .needs(|session| session.viewports.active().visible, "the viewport is hidden"),
    );
}

/// Reads the navigation settings again if any setting changed, and moves the keys that depend on them.
pub(crate) fn follow_settings(session: &mut Session) {
    let (revision, before) = (session.settings.revision(), session.router.navigation);
    if before.is_some_and(|(read_at, _)| read_at == revision) {
        return;
    }
    let navigation = Navigation::read(&session.settings);
    session.router.navigation = Some((revision, navigation));
    if before.is_none_or(|(_, before)| before.digits_recall_bookmarks != navigation.digits_recall_bookmarks) {
        crate::tools::add_commands(session, navigation.digits_recall_bookmarks);
        crate::camera::commands::add_recalls(session, navigation.digits_recall_bookmarks);
    }
}

impl Session {
    pub(crate) fn navigation(&self) -> Navigation {
        let current = self.router.navigation.filter(|(read_at, _)| *read_at == self.settings.revision());
        current.map_or_else(|| Navigation::read(&self.settings), |(_, navigation)| navigation)
    }

    pub(crate) fn route_input(&mut self, dt: f64) {
        self.release_if_hidden();
        self.begin_keys();
        while let Some(event) = self.input.read() {
            self.watching_for_clicks(event, Self::route);
            self.end_orbits();
        }
        self.time_click();
        self.update_drag(dt);
        self.step_cameras(dt);
        self.end_keys();
    }

    fn route(&mut self, event: Event) {
        match event {
            Event::KeyDown(key) => self.key_down(key),
            Event::KeyUp(key) => self.key_up(key),
            Event::Moved { position, delta } => self.mouse_moved(position, delta),
            Event::ButtonDown { button, clicks, .. } => self.button_down(button, clicks),
            Event::ButtonUp(button) => self.button_up(button),
            Event::Wheel(notches) => self.wheel(notches.y),
            Event::Pad(pad) => self.pad_moved(pad),
            Event::FocusLost | Event::Minimised => {
                self.pad_moved(Default::default());
                self.release_mouse();
                self.router.keys.forget();
            }
            Event::RelativeMouseRefused => self.router.cursor.fall_back(),
        }
    }

    fn step_cameras(&mut self, dt: f64) {
        let mut next = Some(ViewportId::MAIN);
        while let Some(id) = next {
            let controls = self.with_pad(id, self.controls(id), dt);
            let controls = self.walk(id, controls, dt);
            let moving =
                self.with_camera(id, |camera, surroundings| camera.step(dt, &controls, surroundings));
            if moving == Some(true) {
                self.request_frame();
            }
            next = self.viewports.iter().map(|viewport| viewport.id).filter(|other| *other > id).min();
        }
    }

    /// Lends out a viewport's camera, unless something else is shown in its place.
    fn with_camera<R>(
        &mut self,
        id: ViewportId,
        act: impl FnOnce(&mut EditorCamera, &Surroundings) -> R,
    ) -> Option<R> {
        let navigation = self.navigation();
        let scene = self.document.scene();
        let viewport = self.viewports.get_mut(id).filter(|viewport| viewport.shown.is_none())?;
        let view = viewport.view();
        let cast = |ray: &Ray| {
            let skipped = view.cut_off(ray);
            let surface = surface_along(scene, &Ray { origin: ray.at(skipped), ..*ray }, |_| true)?;
            view.keeps(surface.position).then_some(skipped + surface.distance)
        };
        Some(act(
            &mut viewport.camera,
            &Surroundings { navigation: &navigation, size: viewport.rect.size, cast: &cast },
        ))
    }
}
