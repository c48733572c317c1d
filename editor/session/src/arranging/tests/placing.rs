//! The commands that move, size, swap and choose things.

use glam::{DAffine3, DQuat};
use longshot_scene::components::{Camera, Locked, Pivot, PointLight};
use longshot_scene::materials::{MADE_OF, Surface};
use longshot_scene::play::Spin;

use super::*;

#[test]
fn every_alignment_and_distribution_goes_by_world_bounds() {
    near_and_far(|editor, at| {
        let frame = Transform {
            rotation: DQuat::from_rotation_y(0.5),
            scale: v(2.0, 1.0, -1.0),
            ..Transform::at(at)
        };
        let parent = editor.spawn("Parent", None, (frame,));
        let ids = [
            editor.block("Wide", at + 9.0, DVec3::splat(3.0)),
            editor.spawn("Turned", Some(parent), (Transform::at(DVec3::ONE), Block::default())),
            editor.model(at + 6.0),
            editor.block("Low", at - 20.0, DVec3::ONE),
        ];
        editor.selection.set(ids);
        let before = ids.map(|id| editor.bounds(id));
        let all = Bounds::from_iter(before);
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let edges: [(_, crate::arranging::align::Edge); 3] =
                [("min", |b| b.min), ("centre", Bounds::centre), ("max", |b| b.max)];
            for (part, edge) in edges {
                editor.step_of(&format!("align_{part}_{name}"));
                for (id, before) in ids.into_iter().zip(before) {
                    let mut expected = edge(&before);
                    expected[axis] = edge(&all)[axis];
                    assert_close(edge(&editor.bounds(id)), expected);
                }
                editor.run("undo").unwrap();
            }
            editor.step_of(&format!("distribute_{name}"));
            let row = [3, 1, 2, 0].map(|nth| editor.bounds(ids[nth]));
            let gaps = DVec3::from([0, 1, 2].map(|nth| row[nth + 1].min[axis] - row[nth].max[axis]));
            assert_close(gaps, DVec3::splat(gaps.x));
            assert_eq!([row[0], row[3]], [before[3], before[0]]);
            editor.run("undo").unwrap();
        }

        editor.run("toggle_align_to_last").unwrap();
        editor.step_of("align_max_z");
        assert_close(editor.bounds(ids[0]).max, at + v(10.5, 10.5, -19.5));
        editor.run("toggle_align_to_last").unwrap();
        let wide = editor.entity(ids[0]);
        editor.document.edit("Lock", |edit| edit.set(wide, Locked)).unwrap();
        editor.step_of("align_min_y");
        assert_close(editor.bounds(ids[3]).min, at + v(-20.5, 7.5, -20.5));
    });
}

#[test]
fn a_keyed_thing_is_aligned_from_where_it_is_shown() {
    let mut editor = TestEditor::new();
    let [keyed, other] = [0.0, -3.0].map(|x| editor.cube("Cube", DVec3::X * x));
    editor.selection.set([keyed]);
    editor.run("key_transform").unwrap();
    editor.ask_for("seek", json!({"time": 2.0}));
    editor.put("Cube", "Transform.translation", json!([8.0, 4.0, 0.0]));
    editor.run("key_transform").unwrap();
    editor.ask_for("seek", json!({"time": 1.0}));
    editor.send(&[]);
    editor.selection.set([keyed, other]);
    editor.run("align_min_x").unwrap();
    assert_close(editor.transform(keyed).translation, v(-3.0, 2.0, 0.0));
}

#[test]
fn a_mirror_reflects_exactly_under_any_parent_and_a_camera_only_turns() {
    near_and_far(|editor, at| {
        let turned = |at| Transform {
            rotation: DQuat::from_euler(glam::EulerRot::YXZ, 0.4, 0.9, 2.0),
            ..Transform::at(at)
        };
        let parent = editor.spawn("Parent", None, (Transform { scale: v(2.0, -2.0, 2.0), ..turned(at) },));
        let stairs = editor.spawn(
            "Stairs",
            Some(parent),
            (turned(DVec3::X), Block::new(Shape::Stairs, v(1.0, 2.0, 3.0))),
        );
        let camera = editor.spawn("Camera", None, (turned(at + 9.0), Camera::default()));
        editor.selection.set([stairs, camera]);
        let frame = |editor: &TestEditor, id| editor.document.scene().world_transform(editor.entity(id));
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let [old, old_camera]: [DAffine3; 2] = [stairs, camera].map(|id| frame(editor, id));
            let middle = editor.bounds(stairs).union(Bounds::of_points([old_camera.translation])).centre();
            let flip = DVec3::ONE - DVec3::AXES[axis] * 2.0;
            editor.step_of(&format!("mirror_{name}"));
            for point in [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z] {
                let expected = middle + (old.transform_point3(point) - middle) * flip;
                assert_close(frame(editor, stairs).transform_point3(point), expected);
            }
            assert_close(frame(editor, camera).matrix3.z_axis, old_camera.matrix3.z_axis * flip);
            assert_close(editor.transform(camera).scale, DVec3::ONE);
        }
    });
}

#[test]
fn things_come_to_rest_on_their_sides_on_slopes_and_on_each_other() {
    near_and_far(|editor, at| {
        editor.block("Floor", at - DVec3::Y * 0.5, v(60.0, 1.0, 60.0));
        let ramp =
            Transform { rotation: DQuat::from_rotation_z(0.3), ..Transform::at(at + v(20.0, 4.0, 0.0)) };
        editor.spawn("Ramp", None, (ramp, Block::new(Shape::Box, v(9.0, 1.0, 9.0))));
        let tumbling =
            Transform { rotation: DQuat::from_rotation_x(1.4), ..Transform::at(at + v(0.2, 9.0, 0.0)) };
        let ids = [
            editor.spawn("Upper", None, (tumbling, Block::new(Shape::Box, v(1.0, 2.0, 0.5)))),
            editor.cube("Lower", at + DVec3::Y * 3.0),
            editor.cube("Sliding", at + v(20.0, 9.0, 0.0)),
            editor.block("Table", at + v(-9.0, 2.0, 0.0), v(2.0, 0.8, 1.0)),
            editor.block("Chair", at + v(-9.0, 2.1, 0.5), v(0.5, 1.0, 0.5)),
        ];
        editor.selection.set(ids);
        editor.step_of("drop_to_rest");
        for _ in 0..2 {
            let heights = [0, 1, 3, 4].map(|nth| editor.transform(ids[nth]).translation.y - at.y);
            assert!(
                glam::DVec4::from(heights).abs_diff_eq([1.25, 0.5, 0.4, 0.5].into(), CLOSE),
                "{heights:?}"
            );
            let (sliding, up) = (editor.transform(ids[2]), ramp.rotation * DVec3::Y);
            assert_close(sliding.rotation * DVec3::Y, up);
            assert!(((sliding.translation - ramp.translation).dot(up) - 1.0).abs() < CLOSE);
            editor.run("drop_to_rest").unwrap();
        }
    });
}

#[test]
fn a_size_rebuilds_a_block_scales_a_model_and_keeps_the_base() {
    near_and_far(|editor, at| {
        let turned =
            Transform { rotation: DQuat::from_rotation_y(0.7), ..Transform::at(at + DVec3::Y * 1.5) };
        let room = editor.spawn("Room", None, (turned, Block::new(Shape::Room, v(6.0, 3.0, 5.0))));
        let model = editor.model(at + DVec3::X * 20.0);
        let resize = |editor: &mut TestEditor, size: DVec3| {
            editor.in_one_step(|editor| _ = editor.ask_for("size", json!({"value": size})));
            assert_close(editor.selection_size().unwrap(), size);
        };
        editor.selection.set([room]);
        assert_close(editor.selection_size().unwrap(), v(6.0, 3.0, 5.0));
        resize(editor, v(4.0, 2.5, 5.0));
        assert_eq!(editor.world().get::<Block>(editor.entity(room)).unwrap().size, v(4.0, 2.5, 5.0));
        assert_close(editor.transform(room).translation, at + DVec3::Y * 1.25);

        editor.selection.set([model]);
        resize(editor, v(2.0, 3.0, 1.0));
        assert_close(editor.bounds(model).min, at + v(19.0, 0.0, -0.5));
        let cube = editor.cube("Cube", at + v(30.0, 0.5, 0.0));
        editor.selection.set([model, cube]);
        resize(editor, v(23.0, 6.0, 2.0));
        for wrong in [json!([0, 1, 1]), json!([-1, 1, 1])] {
            assert!(editor.ask_for("size", json!({"value": wrong}))["error"].is_object());
        }
    });
}

#[test]
fn replacements_stand_where_the_old_things_stood_and_do_what_they_did() {
    near_and_far(|editor, at| {
        let model = editor.model(at);
        let turned = Transform {
            rotation: DQuat::from_rotation_y(std::f64::consts::PI),
            ..Transform::at(at + v(9.0, 2.0, 0.0))
        };
        let post =
            editor.spawn("Post", None, (turned, Block::new(Shape::Box, v(0.2, 4.0, 0.2)), Spin::default()));
        editor.spawn("Bulb", Some(post), (PointLight::default(),));
        editor.selection.set([post]);
        let prefab = editor.world().id(editor.world().base(editor.entity(model)).unwrap());
        editor.in_one_step(|editor| _ = editor.ask_for("replace", json!({"target": prefab})));
        assert_close(editor.bounds(post).min, at + v(8.5, 0.0, -0.5));
        assert_close(editor.bounds(post).size(), DVec3::ONE);
        assert!(
            editor.world().has::<Spin>(editor.entity(post)) && editor.document.scene().lights().count() == 0
        );
        assert_eq!(editor.selected_paths(), ["wedge 2"]);

        let bench = editor.block("Bench", at + 30.0, v(2.0, 0.5, 1.0));
        editor.selection.set([model, post, bench]);
        editor.step_of("replace_with_last");
        for (id, x) in [(model, 0.0), (post, 9.0)] {
            assert_close(editor.bounds(id).max, at + v(x + 1.0, 0.5, 0.5));
        }
        editor.put("Bench Prefab", "Block.shape", json!("wedge"));
        assert_eq!(editor.document.scene().triangle_count(), 3 * 8);
    });
}

#[test]
fn a_pivot_is_saved_with_its_entity_and_mirrors_go_by_it() {
    near_and_far(|editor, at| {
        let model = editor.model(at);
        editor.step_of("pivot_to_base");
        assert_close(editor.world().cloned::<Pivot>(editor.entity(model)).unwrap().point, v(7.5, 3.0, 0.5));
        editor.step_of("mirror_y");
        assert_close(editor.bounds(model).max, at + v(0.5, 0.0, 0.5));
        editor.step_of("reset_pivot");
    });
}

#[test]
fn like_things_are_selected_by_model_by_material_and_by_parent() {
    let mut editor = TestEditor::new();
    let [model, _] = [0.0, 3.0].map(|x| editor.model(DVec3::X * x));
    let [cube, other] = ["Cube", "Other"].map(|name| editor.cube(name, DVec3::ZERO));
    let plank = editor.block("Plank", DVec3::ZERO, v(2.0, 0.1, 0.3));
    let oak = editor.spawn("Oak", None, (Surface::default(),));
    let [oak, wearers @ ..] = [oak, cube, plank].map(|id| editor.entity(id));
    editor
        .document
        .edit("Wear", |edit| wearers.iter().try_for_each(|&e| edit.relate(e, MADE_OF, oak)))
        .unwrap();
    let mut chosen = |id, command| {
        editor.selection.set([id]);
        editor.run(command).unwrap();
        let mut paths = editor.selected_paths();
        paths.sort();
        paths.join(", ")
    };
    assert_eq!(chosen(model, "select_same_model"), "wedge, wedge 2");
    assert_eq!(chosen(other, "select_same_model"), "Cube, Other");
    assert_eq!(chosen(cube, "select_same_material"), "Cube, Plank");
    assert_eq!(chosen(model, "select_same_material"), "wedge, wedge 2");
    assert!(chosen(model, "select_children").starts_with("wedge/"));
}

#[test]
fn isolation_hides_the_rest_from_the_view_and_from_nothing_else() {
    let mut editor = TestEditor::new();
    editor.run("add_terrain").unwrap();
    let room = editor.spawn("Room", None, (Transform::IDENTITY, Block::default(), PointLight::default()));
    let chair = editor.spawn("Chair", Some(room), (Transform::IDENTITY, Block::default()));
    let model = editor.model(DVec3::ZERO);
    let triangles = |editor: &TestEditor| editor.document.scene().triangle_count();
    let (all, revision) = (triangles(&editor), editor.world().revision());
    editor.selection.set([chair]);
    editor.run("isolate").unwrap();
    assert_eq!((triangles(&editor), editor.document.scene().lights().count()), (12, 1));
    assert_eq!((editor.document.scene().fork().triangle_count(), editor.world().revision()), (all, revision));
    editor.put("Room", "Block.size", json!([9, 3, 9]));
    editor.cube("New", DVec3::ZERO);
    editor.selection.set([model]);
    editor.send(&[]);
    assert_eq!(triangles(&editor), 12 + 12 + 2);
    editor.selection.clear();
    editor.run("isolate").unwrap();
    assert_eq!(triangles(&editor), all + 12);
}

#[test]
fn imports_fill_a_furnished_room_without_touching_anything() {
    near_and_far(|editor, at| {
        editor.spawn(
            "Room",
            None,
            (Transform::at(at + DVec3::Y * 1.3), Block::new(Shape::Room, v(7.4, 3.0, 7.4))),
        );
        let mut taken = [
            editor.block("Wardrobe", at + v(2.0, 1.2, -1.0), v(0.6, 2.4, 3.0)),
            editor.block("Stool", at + DVec3::Y * 0.2, DVec3::splat(0.4)),
        ]
        .map(|id| editor.bounds(id))
        .to_vec();
        editor.model(at + 99.0);
        let path = editor.folders.cache.with_file_name("wedge.obj");
        editor.look(at + v(0.0, 1.6, 3.2), at + v(0.0, 0.0, 0.3));
        for count in 0..10 {
            let id = editor.import_now(&path).unwrap();
            let new = editor.bounds(id);
            let room = Bounds::around(at + DVec3::Y, v(3.5, 1.0 + CLOSE, 3.5));
            assert!(room.contains(&new) && (new.min.y - at.y).abs() < CLOSE, "{count}: {new:?}");
            assert!(!taken.iter().any(|old| old.intersects(&new)), "{count}: {new:?}");
            taken.push(new);
        }
    });
}
