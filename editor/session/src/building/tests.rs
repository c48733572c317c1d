use glam::{DQuat, DVec2, DVec3};
use longshot_ecs::{Component, Uuid};
use longshot_scene::Ray;
use longshot_scene::components::{Block, Opening, Path, Shape, Transform, Wall};
use longshot_scene::materials::{MaterialSwaps, Surface};
use longshot_scene::walls::{WallOpening, Walls};

use crate::ViewportId;
use crate::input::{Button, Key};
use crate::materials::{Source, put_on, spot_at};
use crate::test_editor::{TestEditor, assert_near};

const FAR: DVec3 = DVec3::splat(1e9);

/// Looks straight down on a yard whose top is at `FAR`. Lengths go in steps of 10 cm.
fn over_a_yard() -> TestEditor {
    let mut editor = TestEditor::new();
    editor.spawn(
        "Yard",
        None,
        (Transform::at(FAR - DVec3::Y * 0.5), Block::new(Shape::Box, DVec3::new(40.0, 1.0, 40.0))),
    );
    editor.look(FAR + DVec3::new(0.0, 12.0, 1.0), FAR);
    editor.run("view_top").unwrap();
    editor
}

fn at(editor: &TestEditor, [x, z]: [f64; 2]) -> DVec2 {
    editor.pixel_of(FAR + DVec3::new(x, 0.0, z))
}

fn click(editor: &mut TestEditor, places: &[[f64; 2]]) {
    places.iter().for_each(|place| editor.click(at(editor, *place)));
}

fn drag(editor: &mut TestEditor, from: [f64; 2], to: [f64; 2]) {
    editor.drag(at(editor, from), at(editor, to));
}

fn get<T: Component>(editor: &TestEditor, id: Uuid) -> T {
    editor.world().cloned(editor.world().entity(id).unwrap()).unwrap()
}

fn corners(editor: &TestEditor, id: Uuid) -> Vec<[f64; 2]> {
    let origin = editor.transform(id).translation - FAR;
    let metres = |point: &DVec3| [0, 2].map(|axis| ((origin + point)[axis] * 1e4).round() / 1e4);
    get::<Path>(editor, id).points.iter().map(metres).collect()
}

fn is_open(editor: &TestEditor, from: [f64; 3], way: DVec3) -> bool {
    editor.active().scene().cast_ray(&Ray::new(FAR + DVec3::from(from), way), |_| true).is_none()
}

/// A room of 8 by 5 m drawn with a shaky hand, and a partition across it.
fn flat() -> (TestEditor, [Uuid; 2]) {
    let mut editor = over_a_yard();
    editor.tap(&[Key::U]);
    click(&mut editor, &[[-4.02, -2.01], [3.97, -2.12], [4.11, 3.03], [-3.9, 2.9], [-4.1, -1.9]]);
    let outer = editor.selection.primary().unwrap();
    drag(&mut editor, [1.02, -1.96], [0.9, 3.05]);
    let partition = editor.selection.primary().unwrap();
    (editor, [outer, partition])
}

#[test]
fn walls_are_drawn_square_and_to_round_lengths_a_step_each() {
    let (mut editor, [outer, partition]) = flat();
    assert_eq!(corners(&editor, outer), [[-4.0, -2.0], [4.0, -2.0], [4.0, 3.0], [-4.0, 3.0]]);
    assert_eq!(corners(&editor, partition), [[1.0, -2.0], [1.0, 3.0]]);
    assert_eq!(editor.transform(partition).translation.y, FAR.y);
    let steps = ["Spawn", "Draw Wall", "Draw Wall", "Draw Wall", "Close Walls", "Draw Wall"];
    assert_eq!(Vec::from_iter(editor.document.steps()), steps);
    assert!(editor.view().section.is_some() && !is_open(&editor, [0.0, 1.0, 0.0], DVec3::Y));

    let oak = Source::New("Oak".into(), Surface::default().into());
    let spot = spot_at(&editor, ViewportId::MAIN, at(&editor, [0.0, 0.0]), false).unwrap();
    put_on(&mut editor, &oak, &[spot]).unwrap();
    assert_eq!(get::<MaterialSwaps>(&editor, outer).swaps[0].original, "Floor");

    click(&mut editor, &[[6.0, 0.0], [6.0, 2.0], [7.0, 4.0]]);
    (0..2).for_each(|_| editor.run("undo").unwrap());
    click(&mut editor, &[[8.0, 0.0], [8.0, 0.0], [8.0, 5.0]]);
    assert_eq!(corners(&editor, editor.selection.primary().unwrap()), [[6.0, 0.0], [8.0, 0.0]]);
    for in_hand in [Some("draw_walls"), None] {
        editor.tap(&[Key::Escape]);
        assert_eq!(editor.tool_in_hand(), in_hand);
    }
}

#[test]
fn doors_and_windows_are_cut_slid_sized_and_removed() {
    let (mut editor, [outer, partition]) = flat();
    let before = editor.document.steps_done();
    editor.tap(&[Key::O]);
    click(&mut editor, &[[1.03, 0.0]]);
    assert!(is_open(&editor, [1.0, 3.0, 0.0], DVec3::Y));
    drag(&mut editor, [1.0, 0.0], [1.2, 9.0]);
    assert_eq!(
        get::<Walls>(&editor, partition).openings,
        [WallOpening { at: DVec2::Y * 4.55, ..Default::default() }]
    );

    editor.tap(&[Key::LeftShift, Key::O]);
    drag(&mut editor, [-2.0, -2.0], [-4.0, 0.0]);
    drag(&mut editor, [-4.0, 0.6], [-4.0, 1.4]);
    let window = WallOpening { at: DVec2::Y * 2.4, sill: 0.9, size: DVec2::new(2.0, 1.3) };
    assert_eq!(get::<Walls>(&editor, outer).openings, [window]);
    assert_eq!([1.5, 0.5].map(|y| is_open(&editor, [0.0, y, 1.3], DVec3::NEG_X)), [true, false]);

    editor.look(FAR + DVec3::new(0.0, 1.0, 0.4), FAR + DVec3::new(-4.0, 1.0, 0.4));
    editor.run("section").unwrap();
    let [from, to] = [1.5, 1.2].map(|y| editor.pixel_of(FAR + DVec3::new(-3.9, y, 0.4)));
    editor.drag(from, to);
    assert_eq!(get::<Walls>(&editor, outer).openings, [WallOpening { sill: 0.6, ..window }]);
    editor.hold(Key::LeftCtrl);
    editor.click(to);
    let steps = ["Add Door", "Move Door", "Add Window", "Resize Window", "Move Window", "Remove Window"];
    assert_eq!(Vec::from_iter(editor.document.steps().skip(before)), steps);
    assert!(!is_open(&editor, [0.0, 1.5, 0.4], DVec3::NEG_X));
}

#[test]
fn a_door_goes_through_two_rooms_that_are_back_to_back() {
    let mut editor = over_a_yard();
    let room = Block::new(Shape::Room, DVec3::new(4.0, 3.0, 4.0));
    let turned = Transform {
        rotation: DQuat::from_rotation_y(90_f64.to_radians()),
        ..Transform::at(FAR + DVec3::new(2.0, 1.5, 0.0))
    };
    let rooms = [Transform::at(FAR + DVec3::new(-2.0, 1.5, 0.0)), turned]
        .map(|place| editor.spawn("Room", None, (place, room.clone())));
    editor.cut_plan(ViewportId::MAIN, FAR);
    editor.run("add_door").unwrap();
    click(&mut editor, &[[-0.1, 0.0]]);
    drag(&mut editor, [-0.1, 0.0], [-0.1, 1.0]);
    let doors = rooms.map(|id| get::<Block>(&editor, id).openings);
    let door = |wall, x| vec![Opening { wall, offset: DVec2::X * x, size: DVec2::new(0.9, 2.1) }];
    assert_eq!(doors, [door(Wall::Right, 1.0), door(Wall::Back, -1.0)]);
}

#[test]
fn a_face_is_dragged_and_the_door_the_far_wall_and_the_furniture_stay() {
    let mut editor = over_a_yard();
    let room =
        Block { openings: vec![Opening::default()], ..Block::new(Shape::Room, DVec3::new(4.0, 3.0, 4.0)) };
    let id = editor.spawn("Room", None, (Transform::at(FAR + DVec3::Y * 1.5), room));
    let lamp = editor.spawn("Lamp", Some(id), (Transform::IDENTITY,));
    editor.tap(&[Key::LeftShift, Key::B]);
    click(&mut editor, &[[1.0, 1.0]]);
    drag(&mut editor, [2.0, 0.0], [4.02, 0.7]);
    let sized = get::<Block>(&editor, id);
    assert_eq!(sized.size, DVec3::new(6.0, 3.0, 4.0));
    assert_eq!(sized.openings, [Opening { offset: DVec2::NEG_X, ..Opening::default() }]);
    assert_near(editor.transform(id).translation, FAR + DVec3::new(1.0, 1.5, 0.0));
    assert_near(editor.transform(lamp).translation, FAR + DVec3::Y * 1.5);
    assert_eq!(editor.document.steps().last(), Some("Resize Room"));

    editor.look(FAR + DVec3::new(0.0, 6.0, 9.0), FAR);
    let [from, to] = [3.0, -5.0].map(|y| editor.pixel_of(FAR + DVec3::new(-1.0, y, 1.0)));
    editor.start_drag(from, to);
    assert_eq!(get::<Block>(&editor, id).size.y, 0.401);
    editor.tap(&[Key::Escape]);
    editor.release(Button::Left);
    assert_eq!(get::<Block>(&editor, id), sized);
}

#[test]
fn a_wall_takes_its_window_and_the_walls_that_end_on_it_along() {
    let (mut editor, [outer, partition]) = flat();
    editor.run("add_window").unwrap();
    click(&mut editor, &[[-2.0, 3.0]]);
    editor.run("tool_size").unwrap();
    drag(&mut editor, [3.0, 3.0], [2.5, 4.5]);
    assert_eq!(corners(&editor, outer)[2..], [[4.0, 4.5], [-4.0, 4.5]]);
    assert_eq!(corners(&editor, partition), [[1.0, -2.0], [1.0, 4.5]]);
    assert_eq!(get::<Walls>(&editor, outer).openings[0].at, DVec2::new(2.0, 6.5));

    editor.put_down_tool();
    drag(&mut editor, [4.0, -2.0], [6.0, -1.9]);
    assert_eq!(corners(&editor, outer)[1], [6.0, -2.0]);
    assert_eq!(editor.document.steps().last(), Some("Move Corner"));
}

#[test]
fn a_wall_and_a_face_take_a_typed_length() {
    let mut editor = over_a_yard();
    let type_keys = |editor: &mut TestEditor, keys: &[Key]| keys.iter().for_each(|key| editor.tap(&[*key]));
    editor.tap(&[Key::U]);
    click(&mut editor, &[[0.0, 0.0]]);
    editor.point_at(at(&editor, [1.0, 0.0]));
    type_keys(&mut editor, &[Key::Digit3, Key::Digit2, Key::Digit5, Key::C, Key::M, Key::Enter]);
    editor.point_at(at(&editor, [3.25, -1.0]));
    type_keys(&mut editor, &[Key::Digit4, Key::Enter]);
    assert_eq!(
        corners(&editor, editor.selection.primary().unwrap()),
        [[0.0, 0.0], [3.25, 0.0], [3.25, -4.0]]
    );

    let bed = editor.spawn("Bed", None, (Transform::at(FAR + DVec3::new(-4.0, 0.5, 0.0)), Block::default()));
    editor.tap(&[Key::LeftShift, Key::B]);
    editor.selection.set([bed]);
    editor.start_drag(at(&editor, [-3.5, 0.0]), at(&editor, [-3.0, 0.0]));
    type_keys(&mut editor, &[Key::Digit2, Key::Enter]);
    assert_eq!(get::<Block>(&editor, bed).size, DVec3::new(2.0, 1.0, 1.0));
}

#[test]
fn in_a_plan_the_tape_keeps_to_the_cut() {
    let (mut editor, _) = flat();
    editor.tap(&[Key::O]);
    click(&mut editor, &[[1.0, 0.0]]);
    editor.tap(&[Key::M]);
    click(&mut editor, &[[0.9, -0.44], [0.9, 0.44]]);
    assert!(editor.notices.current().unwrap().text.starts_with("Measured 0.900 m"));
    click(&mut editor, &[[1.1, 1.0], [3.9, 1.0]]);
    assert!(editor.notices.current().unwrap().text.starts_with("Measured 2.850 m"));
}
