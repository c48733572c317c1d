//! For tests: a session with a pretend window, driven as a user would.

use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3};
use longshot_ecs::{Bundle, Uuid};
use longshot_scene::components::{Block, Transform};

use crate::document::Document;
use crate::input::{Button, Event, Key};
use crate::{Folders, Presence, Rect, Session, actions, backdrop, import, play, terrain, timeline};

pub(crate) const DT: f64 = 0.05;

/// A session with every feature of this crate.
pub(crate) fn full_session(folders: Folders) -> Session {
    let (mut session, mut registry) = (Session::new(folders), longshot_scene::components::registry());
    terrain::register_components(&mut registry).unwrap();
    longshot_scene::walls::register(&mut registry).unwrap();
    longshot_scene::shapes::register(&mut registry).unwrap();
    crate::arranging::register_components(&mut registry).unwrap();
    session.document = Document::new(longshot_scene::Scene::with_registry(registry));
    for register in [
        backdrop::register,
        import::register,
        import::reload::register,
        actions::register,
        crate::arranging::register,
        crate::materials::register,
        crate::building::register,
        play::register,
        timeline::register,
        timeline::staging::register,
    ] {
        register(&mut session);
    }
    terrain::register(&mut session);
    session.learn_keys();
    session
}

pub(crate) struct TestEditor {
    pub session: Session,
    pub rect: Rect,
    /// What the main viewport's panel reports; `None` while it is hidden.
    pub presence: Option<Presence>,
    pub pointer: DVec2,
    _home: tempfile::TempDir,
}

impl TestEditor {
    /// The camera is at the origin and faces −Z; the viewport is offset in the window and has the focus.
    pub(crate) fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let rect = Rect { origin: DVec2::new(300.0, 80.0), size: DVec2::new(800.0, 600.0) };
        let presence = Some(Presence { hovered: true, focused: true });
        let mut editor = Self {
            session: full_session(Folders::under(&home)),
            rect,
            presence,
            pointer: DVec2::ZERO,
            _home: home,
        };
        editor.viewports.main_mut().camera.set_view(&Default::default());
        editor.point_at(rect.size * 0.5);
        editor
    }

    /// One frame with these events.
    pub(crate) fn send(&mut self, events: &[Event]) {
        events.iter().for_each(|event| self.session.input.push(*event));
        if let Some(presence) = self.presence {
            self.session.viewports.main_mut().lay_out(self.rect, presence);
        }
        self.session.step(DT);
    }

    #[track_caller]
    pub(crate) fn step_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        self.send(&[]);
        while !is_done(self) {
            assert!(
                start.elapsed() < Duration::from_secs(60),
                "waited in vain: {:?}",
                self.notices.current()
            );
            std::thread::sleep(Duration::from_millis(5));
            self.send(&[]);
        }
    }

    /// Moves the pointer to a pixel of the viewport.
    pub(crate) fn point_at(&mut self, pixel: DVec2) {
        self.move_by(self.rect.origin + pixel - self.pointer);
    }

    pub(crate) fn move_by(&mut self, delta: DVec2) {
        self.pointer += delta;
        self.send(&[Event::Moved {
            position: self.pointer * self.input.scale,
            delta: delta * self.input.scale,
        }]);
    }

    pub(crate) fn press(&mut self, button: Button) {
        self.send(&[Event::ButtonDown { button, position: self.pointer * self.input.scale, clicks: 1 }]);
    }

    pub(crate) fn release(&mut self, button: Button) {
        self.send(&[Event::ButtonUp(button)]);
    }

    pub(crate) fn click(&mut self, pixel: DVec2) {
        self.drag(pixel, pixel);
    }

    pub(crate) fn drag(&mut self, from: DVec2, to: DVec2) {
        self.start_drag(from, to);
        self.release(Button::Left);
    }

    pub(crate) fn start_drag(&mut self, from: DVec2, to: DVec2) {
        self.point_at(from);
        self.press(Button::Left);
        self.point_at((from + to) * 0.5);
        self.point_at(to);
    }

    pub(crate) fn hold(&mut self, key: Key) {
        self.send(&[Event::KeyDown(key.into())]);
    }

    pub(crate) fn let_go(&mut self, key: Key) {
        self.send(&[Event::KeyUp(key.into())]);
    }

    /// Presses keys in order, then lets them go.
    pub(crate) fn tap(&mut self, keys: &[Key]) {
        keys.iter().for_each(|key| self.hold(*key));
        keys.iter().rev().for_each(|key| self.let_go(*key));
    }

    pub(crate) fn look(&mut self, eye: DVec3, target: DVec3) {
        self.viewports.main_mut().camera.look_at(eye, target);
    }

    pub(crate) fn view(&self) -> longshot_scene::View {
        self.viewports.main().view()
    }

    pub(crate) fn pixel_of(&self, point: DVec3) -> DVec2 {
        self.view().project(point, self.rect.size).unwrap()
    }

    pub(crate) fn spawn(&mut self, name: &str, parent: Option<Uuid>, components: impl Bundle) -> Uuid {
        let spawned = self.document.edit("Spawn", |edit| {
            let entity = edit.spawn(name, parent.and_then(|id| edit.entity(id)), components)?;
            Ok::<_, longshot_ecs::Error>(edit.id(entity))
        });
        spawned.unwrap()
    }

    /// A 1 m cube.
    pub(crate) fn cube(&mut self, name: &str, centre: DVec3) -> Uuid {
        self.spawn(name, None, (Transform::at(centre), Block::default()))
    }

    pub(crate) fn world(&self) -> &longshot_ecs::World {
        self.active().world()
    }

    /// In the world.
    pub(crate) fn transform(&self, id: Uuid) -> Transform {
        Transform::from_affine(&self.active().scene().world_transform(self.world().entity(id).unwrap()))
    }

    pub(crate) fn selected_paths(&self) -> Vec<String> {
        self.selection.ids().map(|id| self.world().path(self.world().entity(id).unwrap())).collect()
    }
}

impl Deref for TestEditor {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl DerefMut for TestEditor {
    fn deref_mut(&mut self) -> &mut Session {
        &mut self.session
    }
}

#[track_caller]
pub(crate) fn assert_near(found: DVec3, expected: DVec3) {
    assert!(found.distance(expected) < 1e-6, "{found} is not {expected}");
}
