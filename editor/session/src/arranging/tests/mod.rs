//! Each test runs at the origin and 10⁹ m from it.

mod arrays;
mod placing;
mod pointing;

use glam::DVec3;
use longshot_ecs::{Entity, Uuid};
use longshot_scene::Bounds;
use longshot_scene::components::{Block, Shape, Transform};
use serde_json::{Value, json};

use crate::test_editor::TestEditor;

/// Binary64 has steps of 0.12 µm at 10⁹ m.
const CLOSE: f64 = 2e-6;

fn near_and_far(test: impl Fn(&mut TestEditor, DVec3)) {
    [DVec3::ZERO, DVec3::splat(1e9)].into_iter().for_each(|at| test(&mut TestEditor::new(), at));
}

#[track_caller]
fn assert_close(found: DVec3, expected: DVec3) {
    assert!(found.distance(expected) < CLOSE, "{found} is not {expected}");
}

fn v(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z)
}

impl TestEditor {
    fn block(&mut self, name: &str, centre: DVec3, size: DVec3) -> Uuid {
        self.spawn(name, None, (Transform::at(centre), Block::new(Shape::Box, size)))
    }

    /// An imported wedge of two triangles, 1 m each way, whose origin is far outside it. It stands on `foot`.
    fn model(&mut self, foot: DVec3) -> Uuid {
        let path = self.folders.cache.with_file_name("wedge.obj");
        std::fs::write(&path, "v 7 3 0\nv 8 3 0\nv 7 4 0\nv 7 3 1\nf 1 2 3\nf 1 3 4\n").unwrap();
        let id = self.import_now(&path).unwrap();
        let (entity, place) = (self.entity(id), Transform::at(foot - v(7.5, 3.0, 0.5)));
        self.document.edit("Place", |edit| edit.set(entity, place)).unwrap();
        id
    }

    fn entity(&self, id: Uuid) -> Entity {
        self.world().entity(id).unwrap()
    }

    fn bounds(&self, id: Uuid) -> Bounds {
        self.document.scene().tight_bounds_of(self.entity(id))
    }

    fn text(&self) -> String {
        longshot_scene::file::to_text(self.world(), "a.scene.json".as_ref())
    }

    /// Does `act`, and checks that it is one step, which undo takes back and redo makes again.
    #[track_caller]
    fn in_one_step(&mut self, act: impl FnOnce(&mut Self)) {
        let (before, steps) = (self.text(), self.document.steps_done());
        act(self);
        let after = self.text();
        assert_eq!(self.document.steps_done(), steps + 1);
        self.document.undo().unwrap();
        assert_eq!(self.text(), before);
        self.document.redo().unwrap();
        assert_eq!(self.text(), after);
    }

    #[track_caller]
    fn step_of(&mut self, command: &str) {
        self.in_one_step(|editor| editor.run(command).unwrap());
    }

    /// A control method's reply.
    fn ask_for(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"id": 1, "method": method, "params": params}).to_string();
        serde_json::from_str(&crate::control::handle(self, request.as_bytes(), &mut ()).unwrap()).unwrap()
    }

    #[track_caller]
    fn put(&mut self, entity: &str, property: &str, value: Value) {
        let reply = self.ask_for("set", json!({"entity": entity, "property": property, "value": value}));
        assert_eq!(reply.get("error"), None);
    }
}
