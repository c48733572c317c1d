//! Arrays, from their making to their release.

use glam::DQuat;
use longshot_scene::components::{Array, Path, PointLight};

use super::*;

fn copies(editor: &TestEditor, array: &str) -> Vec<Uuid> {
    let world = editor.world();
    world.children(world.find(array).expect(array)).iter().map(|&copy| world.id(copy)).collect()
}

/// The middle of each copy's base.
fn feet(editor: &TestEditor, array: &str) -> Vec<DVec3> {
    let boxes = copies(editor, array).into_iter().map(|copy| editor.bounds(copy));
    boxes.map(|bounds| bounds.centre().with_y(bounds.min.y)).collect()
}

#[test]
fn a_line_and_a_grid_start_from_the_original_and_follow_their_numbers() {
    near_and_far(|editor, at| {
        let model = editor.model(at);
        editor.step_of("array_line");
        assert_eq!((copies(editor, "wedge Array")[0], editor.world().find("wedge Prefab")), (model, None));
        editor
            .in_one_step(|editor| editor.put("wedge Array", "Array", json!({"count": 7, "step": [0, 1, 2]})));
        assert_eq!(feet(editor, "wedge Array").len(), 7);
        for (foot, nth) in feet(editor, "wedge Array").into_iter().zip(0..) {
            assert_close(foot, at + v(0.0, 1.0, 2.0) * f64::from(nth));
        }
        editor
            .in_one_step(|editor| editor.put("wedge Array", "Array", json!({"layout": "grid", "layers": 2})));
        assert_eq!(editor.document.scene().triangle_count(), 18 * 2);
        assert_close(editor.document.scene().bounds().max, at + v(3.5, 2.5, 3.5));

        let before = editor.text();
        let wish = json!({"entity": "wedge Array", "property": "Array", "value": {"rows": 100_000, "columns": 100_000}});
        assert!(editor.ask_for("set", wish)["error"]["message"].as_str().unwrap().contains("at most"));
        assert_eq!(editor.text(), before);
    });
}

#[test]
fn a_circle_goes_round_the_pivot_and_several_things_go_together() {
    near_and_far(|editor, at| {
        let seat = editor.cube("Seat", at + v(4.0, 0.5, 0.0));
        let back = editor.block("Back", at + v(4.4, 1.5, 0.0), v(0.2, 1.0, 1.0));
        for (name, point) in [("Seat", [-4.0, 0.0, 0.0]), ("Back", [-4.4, 0.0, 0.0])] {
            editor.put(name, "Pivot", json!({"point": point}));
        }
        editor.selection.set([seat, back]);
        editor.step_of("array_circle");
        editor.put("Group Array", "Array.count", json!(4));
        for (copy, way) in
            copies(editor, "Group Array").into_iter().zip([DVec3::X, -DVec3::Z, -DVec3::X, DVec3::Z])
        {
            let back = editor.world().child_named(Some(editor.entity(copy)), "Back").unwrap();
            assert_close(
                editor.document.scene().world_transform(back).translation,
                at + way * 4.4 + DVec3::Y * 1.5,
            );
        }
        editor.put("Group Array", "Array", json!({"sweep": 90, "count": 2}));
        assert_close(feet(editor, "Group Array")[1], at - DVec3::Z * 4.0);
    });
}

#[test]
fn lamps_line_both_sides_of_a_path_stand_on_the_ground_and_follow_its_points() {
    near_and_far(|editor, at| {
        editor.block("Ground", at - DVec3::Y, v(200.0, 2.0, 200.0));
        editor.block("Pavement", at + v(50.0, 0.1, 4.0), v(120.0, 0.2, 2.0));
        let points = vec![DVec3::ZERO, DVec3::X * 38.0];
        editor.spawn("Street", None, (Transform::at(at), Path { points, ..Path::default() }));
        let askew =
            Transform { rotation: DQuat::from_rotation_y(0.1), ..Transform::at(at + v(7.0, 2.0, -9.0)) };
        let lamp = editor.spawn("Lamp", None, (askew, Block::new(Shape::Box, v(0.2, 4.0, 0.2))));
        editor.spawn("Bulb", Some(lamp), (Transform::at(v(0.0, 2.0, -1.0)), PointLight::default()));
        editor.selection.set([lamp]);
        editor.step_of("array_path");
        let array = "Street/Lamp Array";
        editor.put(array, "Array", json!({"every": 2, "aside": 4, "both_sides": true}));
        let bulbs = Bounds::of_points(
            editor
                .document
                .scene()
                .lights()
                .map(|(bulb, _)| editor.document.scene().world_transform(bulb).translation),
        );
        assert_eq!(editor.document.scene().lights().count(), 40);
        assert_close(bulbs.min, at + v(0.0, 4.0, -3.0));
        assert_close(bulbs.max, at + v(38.0, 4.2, 3.0));
        editor.in_one_step(|editor| editor.put("Street", "Path.points[1]", json!([9, 0, 0])));
        assert_eq!(editor.document.scene().lights().count(), 10);
        editor
            .in_one_step(|editor| editor.put("Street", "Transform.translation", json!(at - DVec3::Z * 20.0)));
        assert!(feet(editor, array).iter().all(|foot| (foot.y - at.y).abs() < CLOSE));
        editor.put("Lamp Prefab", "Block.size", json!([1, 4, 1]));
        copies(editor, array)
            .into_iter()
            .for_each(|copy| assert_close(editor.bounds(copy).size(), v(1.0, 4.0, 1.0)));
    });
}

#[test]
fn variation_is_bounded_and_seeded_and_survives_a_change_of_count() {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", DVec3::Y * 0.5);
    editor.selection.set([cube]);
    editor.run("array_line").unwrap();
    editor.put(
        "Cube Array",
        "Array",
        json!({"count": 40, "variation": {"shift": [0, 0, 2], "turn": 180, "size": 20}}),
    );
    let places = |editor: &TestEditor| {
        Vec::from_iter(copies(editor, "Cube Array").into_iter().map(|id| editor.transform(id)))
    };
    let (first, strays) = (places(&editor), Bounds::of_points(feet(&editor, "Cube Array")));
    assert!(
        strays.min.z > -2.0 && strays.max.z < 2.0 && strays.size().z > 3.0 && strays.size().y < 1e-9,
        "{strays:?}"
    );
    assert!(first.iter().all(|place| (0.8..1.2).contains(&place.scale.y) && place.scale.y != 1.0));
    editor.put("Cube Array", "Array.variation.seed", json!(1));
    assert!(places(&editor).iter().zip(&first).all(|(new, old)| new != old));
    editor.put("Cube Array", "Array.count", json!(3));
    editor.put("Cube Array", "Array.variation.seed", json!(0));
    editor.put("Cube Array", "Array.count", json!(50));
    assert_eq!(places(&editor)[..40], first);
}

#[test]
fn gaps_and_copies_moved_by_hand_last_through_changes_and_saving_until_a_reset() {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", DVec3::Y * 0.5);
    editor.selection.set([cube]);
    editor.run("array_line").unwrap();
    editor.ask_for("delete", json!({"entity": "Cube Array/Cube 2"}));
    editor.in_one_step(|editor| editor.put("Cube Array/Cube 3", "Transform.translation.x", json!(-9)));
    let path = editor.folders.cache.with_file_name("row.scene.json");
    editor.ask_for("save", json!({"path": path}));
    editor.open(&path).unwrap();
    editor.put("Cube Array", "Array", json!({"count": 6, "step": [2, 0, 0]}));
    let along = |editor: &TestEditor, array| Vec::from_iter(feet(editor, array).iter().map(|foot| foot.x));
    assert_eq!(along(&editor, "Cube Array"), [0.0, -9.0, 6.0, 8.0, 10.0]);

    editor.ask_for("select", json!({"entities": ["Cube Array"]}));
    editor.step_of("duplicate");
    editor.step_of("reset_array");
    assert_eq!(along(&editor, "Cube Array 2"), [0.0, 4.0, 6.0, 8.0, 10.0, 2.0]);
    editor.step_of("release_array");
    assert_eq!(
        (editor.world().query::<&Array>().iter().count(), editor.document.scene().triangle_count()),
        (1, 11 * 12)
    );
}

#[test]
fn an_array_can_be_repeated_and_given_another_source() {
    let mut editor = TestEditor::new();
    let (model, cube) = (editor.model(DVec3::Z * 50.0), editor.cube("Cube", DVec3::Y * 0.5));
    editor.selection.set([cube]);
    editor.run("array_line").unwrap();
    let all = copies(&editor, "Cube Array");
    editor.selection.set(all.into_iter().chain([model]));
    editor.step_of("replace_with_last");
    editor.put("Cube Array", "Array.count", json!(6));
    assert_eq!(editor.document.scene().triangle_count(), 7 * 2);
    assert_close(feet(&editor, "Cube Array")[5], DVec3::X * 7.5);

    editor.ask_for("select", json!({"entities": ["Cube Array"]}));
    editor.step_of("array_grid");
    assert_eq!(editor.document.scene().triangle_count(), (9 * 6 + 1) * 2);
    editor.in_one_step(|editor| editor.put("Cube Array Prefab", "Array.count", json!(8)));
    assert_eq!(editor.document.scene().triangle_count(), (9 * 8 + 1) * 2);
}

#[test]
fn each_copy_of_a_keyed_thing_moves_about_its_own_place() {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", v(5.0, 0.5, 0.0));
    editor.selection.set([cube]);
    editor.run("key_transform").unwrap();
    editor.ask_for("seek", json!({"time": 2.0}));
    editor.put("Cube", "Transform.translation", json!([5.0, 3.5, 0.0]));
    editor.run("key_transform").unwrap();
    editor.run("array_line").unwrap();
    for (time, height) in [(2.0, 3.0), (0.0, 0.0)] {
        editor.ask_for("seek", json!({"time": time}));
        editor.send(&[]);
        assert_close(feet(&editor, "Cube Array")[4], v(11.0, height, 0.0));
    }
}
