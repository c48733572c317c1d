use glam::{DVec2, DVec3};
use longshot_scene::components::{Block, Shape, Transform};
use longshot_scene::materials::{Face, RoomFaces};

use super::*;
use crate::test_editor::TestEditor;

#[test]
fn a_material_goes_on_the_face_under_the_pointer_and_a_new_one_is_added_once() {
    let mut editor = TestEditor::new();
    let far = DVec3::splat(1e9);
    let room =
        editor.spawn("Room", None, (Transform::at(far), Block::new(Shape::Room, DVec3::new(6.0, 3.0, 6.0))));
    let mut spot = |eye: DVec3, target: DVec3, whole| {
        editor.look(far + eye, far + target);
        spot_at(&editor, editor.viewports.main().id, DVec2::new(400.0, 300.0), whole).unwrap()
    };
    let (floor, left) =
        (spot(DVec3::ZERO, DVec3::new(0.0, -1.0, -1.0), false), spot(DVec3::ZERO, DVec3::NEG_X, false));
    let (outside, whole) =
        (spot(DVec3::X * 9.0, DVec3::ZERO, false), spot(DVec3::X * 9.0, DVec3::ZERO, true));
    assert_eq!(
        [&floor, &left, &outside].map(|spot| spot.part.clone()),
        [Face::Floor, Face::Left, Face::Outside].map(Part::Face)
    );

    let oak = Source::New("Oak".into(), Box::default());
    [floor, left].into_iter().for_each(|spot| put_on(&mut editor, &oak, &[spot]).unwrap());
    let faces =
        |editor: &TestEditor| editor.world().cloned::<RoomFaces>(editor.world().entity(room).unwrap());
    let named = editor.world().id(editor.world().lookup("Materials/Oak").unwrap()).into();
    assert_eq!(faces(&editor), Some(RoomFaces { floor: named, left: named, ..RoomFaces::default() }));
    put_on(&mut editor, &oak, &[whole]).unwrap();
    assert_eq!((faces(&editor), editor.world().select("(MadeOf, Materials/Oak)").unwrap().len()), (None, 1));
    (0..3).for_each(|_| assert!(editor.document.undo().unwrap()));
    assert_eq!(editor.world().len(), 1);
}

#[test]
fn all_of_it_is_the_group_that_a_thing_is_in_if_that_is_selected() {
    let mut editor = TestEditor::new();
    let table = editor.spawn("Table", None, (Transform::IDENTITY,));
    let top = editor.spawn("Top", Some(table), (Transform::IDENTITY, Block::default()));
    editor.look(DVec3::Z * 5.0, DVec3::ZERO);
    let whole =
        |editor: &TestEditor| spot_at(editor, editor.viewports.main().id, DVec2::new(400.0, 300.0), true);
    assert_eq!(whole(&editor), Some(Spot::whole(top)));
    editor.selection.set([table]);
    assert_eq!(whole(&editor), Some(Spot::whole(table)));
}
