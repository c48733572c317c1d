use glam::{DQuat, DVec3};
use longshot_scene::components::{Block, Environment, Rendering, Shape, SpotLight, Transform};

use crate::Request;
use crate::input::Key;
use crate::test_editor::{TestEditor, assert_near};
use crate::tools::Tool;

fn paths(editor: &TestEditor) -> Vec<String> {
    editor.world().iter().map(|entity| editor.world().path(entity)).collect()
}

fn primary(editor: &TestEditor) -> Transform {
    editor.transform(editor.selection.primary().unwrap())
}

#[test]
fn a_block_stands_in_front_of_the_camera_and_the_tool_stays() {
    let mut editor = TestEditor::new();
    editor.tap(&[Key::Digit3]);
    editor.look(DVec3::new(3.0, 4.0, 5.0), DVec3::X * 3.0);
    editor.run("add_block").unwrap();
    assert_eq!(
        (primary(&editor).translation, editor.tools.current),
        (DVec3::new(3.0, 0.5, 0.0), Tool::Rotate)
    );

    let far = DVec3::splat(1e9);
    editor.look(far, far - DVec3::Y);
    editor.run("add_block_room").unwrap();
    assert!((5.0..40.0).contains(&(far - primary(&editor).translation).y));
}

#[test]
fn nothing_is_added_under_the_grid_or_the_ground() {
    let mut editor = TestEditor::new();
    let solids = editor.commands.iter().map(|command| command.id.clone());
    let solids: Vec<_> = solids.filter(|id| id.starts_with("add_block") || *id == "add_empty").collect();
    for (id, has_ground) in solids.iter().flat_map(|id| [(id, false), (id, true)]) {
        let pitches = [-89.0, -40.0, -10.0, -2.0, -0.1, 0.0_f64];
        for (height, pitch) in [0.3, 1.7, 5.0].into_iter().flat_map(|h| pitches.map(|pitch| (h, pitch))) {
            editor.new_scene();
            if has_ground {
                let mut environment = Environment::default();
                environment.ground.enabled = true;
                editor.spawn("Environment", None, (environment,));
            }
            let eye = DVec3::Y * height;
            editor.look(eye, eye + DQuat::from_rotation_x(pitch.to_radians()) * DVec3::NEG_Z * 8.0);
            editor.run(id).unwrap();
            let bottom = editor.document.scene().bounds().min.y.min(primary(&editor).translation.y);
            assert!(bottom > -1e-6, "{id} from {height} m at {pitch}° reaches down to {bottom}");
        }
    }
    editor.new_scene();
    editor.run("add_block_room").unwrap();
    assert_eq!(primary(&editor).translation.y, 1.5);
}

#[test]
fn a_block_that_is_added_low_on_a_wall_stands_on_the_floor() {
    let mut editor = TestEditor::new();
    editor.spawn(
        "Cellar",
        None,
        (Transform::at(DVec3::NEG_Y * 10.0), Block::new(Shape::Room, DVec3::splat(4.0))),
    );
    editor.look(DVec3::NEG_Y * 10.0, DVec3::new(0.0, -11.7, -1.8));
    editor.run("add_block").unwrap();
    assert_near(primary(&editor).translation, DVec3::new(0.0, -11.3, -1.3));
}

#[test]
fn a_spot_is_born_with_the_cameras_pose_and_can_be_aimed() {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", DVec3::new(5.0, 3.0, 0.0));
    editor.selection.set([cube]);
    editor.send(&[]);
    editor.look(DVec3::Y * 3.0, DVec3::new(0.0, 3.0, 1.0));
    editor.run("add_spot_light").unwrap();
    let facing = |editor: &TestEditor| primary(editor).rotation * DVec3::NEG_Z;
    assert_near(facing(&editor), DVec3::Z);
    editor.run("aim_at_selection").unwrap();
    assert_near(facing(&editor), DVec3::X);
    editor.look(DVec3::X, DVec3::ZERO);
    editor.run("aim_with_view").unwrap();
    assert_near(facing(&editor), DVec3::NEG_X);
    assert_near(primary(&editor).translation, DVec3::Y * 3.0);
    assert_eq!(editor.world().query::<&SpotLight>().iter().count(), 1);
}

#[test]
fn the_lens_focuses_at_the_selections_depth() {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", DVec3::new(2.0, 0.0, -7.0));
    editor.selection.set([cube]);
    editor.run("focus_on_selected").unwrap();
    assert_eq!(
        editor.document.scene().look().rendering,
        Rendering { focus_distance: 7.0, ..Default::default() }
    );
}

#[test]
fn grouping_and_ungrouping_move_nothing() {
    let mut editor = TestEditor::new();
    let ids = [("A", 1.0), ("B", 2.0), ("C", 5.0)].map(|(name, x)| editor.cube(name, DVec3::X * x));
    editor.selection.set([ids[2], ids[0]]);
    editor.tap(&[Key::LeftCtrl, Key::G]);
    assert_eq!(paths(&editor), ["Group", "Group/A", "Group/C", "B"]);
    assert_eq!(
        [primary(&editor), editor.transform(ids[2])].map(|t| t.translation),
        [DVec3::new(3.0, -0.5, 0.0), DVec3::X * 5.0]
    );
    editor.run("ungroup").unwrap();
    assert_eq!((paths(&editor).join(" "), primary(&editor).translation), ("A C B".into(), DVec3::X * 5.0));
}

#[test]
fn things_drop_onto_what_is_under_any_part_of_them_or_the_grid() {
    let mut editor = TestEditor::new();
    editor.cube("Table", DVec3::Y * 2.0);
    let tilted = Transform {
        rotation: DQuat::from_rotation_z(45.0_f64.to_radians()),
        ..Transform::at(DVec3::new(9.0, -3.0, 0.0))
    };
    let ids = [
        editor.cube("Overhanging", DVec3::new(0.8, 9.0, 0.0)),
        editor.spawn("Sunk", None, (tilted, Block::default())),
    ];
    editor.selection.set(ids);
    editor.run("drop_to_ground").unwrap();
    assert_near(editor.transform(ids[0]).translation, DVec3::new(0.8, 3.0, 0.0));
    assert_near(editor.transform(ids[1]).translation, DVec3::new(9.0, 0.5_f64.sqrt(), 0.0));
}

#[test]
fn a_pile_drops_past_itself_and_each_of_it_is_asked_about_once() {
    let mut editor = TestEditor::new();
    let table = editor.cube("Table", DVec3::Y * 2.0);
    let pile: Vec<_> =
        (0..100).map(|step| editor.cube("Box", DVec3::Y * (9.0 + f64::from(step) / 100.0))).collect();
    {
        let (scene, asked) = (editor.document.scene(), std::cell::Cell::new(0));
        let boxes = [scene.bounds()];
        let under = scene.heights_under(&boxes, |entity| {
            asked.set(asked.get() + 1);
            scene.world().id(entity) == table
        });
        assert!((0..10).all(|_| under(DVec3::Y * 10.0) == Some(2.5)) && asked.get() <= 101 + 10);
    }
    editor.selection.set(pile.clone());
    editor.run("drop_to_ground").unwrap();
    pile.into_iter().for_each(|id| assert_near(editor.transform(id).translation, DVec3::Y * 3.0));
}

#[test]
fn a_prefab_leaves_its_source_in_place_as_an_instance() {
    let mut editor = TestEditor::new();
    let lamp = editor.cube("Lamp", DVec3::X * 4.0);
    editor.spawn("Shade", Some(lamp), (Transform::at(DVec3::Y), Block::default()));
    editor.selection.set([lamp]);
    editor.run("make_prefab").unwrap();
    assert_eq!(paths(&editor), ["Lamp", "Lamp/Shade", "Lamp Prefab", "Lamp Prefab/Shade"]);
    let shade = editor.world().find("Lamp/Shade").unwrap();
    assert!(editor.world().is_part(shade) && editor.world().len() == 2);
    assert_eq!(editor.document.scene().world_transform(shade).translation, DVec3::new(4.0, 1.0, 0.0));
    editor.document.undo().unwrap();
    assert_eq!(paths(&editor), ["Lamp", "Lamp/Shade"]);
}

#[test]
fn what_named_a_child_of_a_new_prefab_names_its_part() {
    use longshot_ecs::{OnTargetDeleted, World};
    use longshot_scene::play::Follow;

    let mut editor = TestEditor::new();
    let lamp = editor.cube("Lamp", DVec3::X * 4.0);
    let shade = editor.spawn("Shade", Some(lamp), (Transform::at(DVec3::Y), Block::default()));
    let moth = editor.cube("Moth", DVec3::ZERO);
    let link = |edit: &mut longshot_ecs::Edit| {
        let mut rules = edit.relation_rules("Needs");
        rules.on_target_deleted = OnTargetDeleted::Delete;
        edit.define_relation("Needs", rules)?;
        [lamp, moth].into_iter().try_for_each(|id| {
            edit.set(edit.require(id)?, Follow { target: shade.into(), ..Follow::default() })?;
            edit.relate(edit.require(id)?, "Needs", edit.require(shade)?)
        })
    };
    editor.document.edit("Link", link).unwrap();
    let check = |world: &World| {
        let shade = world.find("Lamp/Shade").unwrap();
        for holder in [lamp, moth].map(|id| world.require(id).unwrap()) {
            assert_eq!(world.entity(world.get::<Follow>(holder).unwrap().target), Some(shade));
            assert_eq!(world.targets(holder, "Needs"), [shade]);
        }
    };
    editor.selection.set([lamp]);
    // The second time it is an instance already.
    for _ in 0..2 {
        editor.run("make_prefab").unwrap();
        check(editor.world());
    }
    assert!(editor.document.undo().unwrap() && editor.document.undo().unwrap());
    check(editor.world());
}

#[test]
fn duplicates_sit_beside_their_source_and_pastes_reach_another_editor_in_place() {
    let (mut first, mut second) = (TestEditor::new(), TestEditor::new());
    let table = first.cube("Table", DVec3::X * 4.0);
    let cup = first.spawn("Cup", Some(table), (Transform::at(DVec3::Y), Block::default()));
    first.selection.set([cup]);
    first.tap(&[Key::LeftCtrl, Key::D]);
    assert!(first.selected_paths()[0].starts_with("Table/Cup") && first.world().len() == 3);

    first.selection.set([cup]);
    first.tap(&[Key::LeftCtrl, Key::X]);
    let [Request::SetClipboard(text)] = &first.take_requests()[..] else { panic!("nothing was copied") };
    second.paste(text);
    assert_eq!(
        (second.selected_paths(), primary(&second).translation),
        (vec!["Cup".into()], DVec3::new(4.0, 1.0, 0.0))
    );
    assert_eq!(first.world().len(), 2);

    second.paste("a shopping list");
    assert!(second.notices.current().unwrap().is_warning && second.world().len() == 1);
}

#[test]
fn hiding_locking_and_deleting_undo_and_tidy_the_selection() {
    let mut editor = TestEditor::new();
    let cube = editor.cube("Cube", DVec3::NEG_Z * 4.0);
    editor.selection.set([cube]);
    editor.tap(&[Key::H]);
    assert!(editor.document.scene().bounds().is_empty());
    editor.tap(&[Key::LeftShift, Key::H]);
    editor.tap(&[Key::L]);
    assert!(!editor.document.scene().bounds().is_empty() && editor.run("drop_to_ground").is_err());
    editor.tap(&[Key::Delete]);
    editor.document.undo().unwrap();
    editor.selection.set([cube]);
    editor.document.redo().unwrap();
    editor.send(&[]);
    assert!(editor.world().is_empty() && editor.selection.is_empty());
}
