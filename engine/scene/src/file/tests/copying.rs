use super::*;

fn renamed(paths: Vec<String>, old: &str, new: &str) -> Vec<String> {
    paths.iter().map(|path| path.replacen(old, new, 1)).collect()
}

#[test]
fn duplicates_keep_overrides_and_refer_to_each_other() {
    let mut scene = open_with_cart(VERSION_1);
    let edit = &mut scene.world_mut().edit();
    let copies = duplicate(edit, &[at(edit, "Room"), at(edit, "Room/Crate"), at(edit, "Cart")]).unwrap();
    assert_eq!(copies, [at(edit, "Room 2"), at(edit, "Cart 2")]);
    assert_eq!(tree(edit, "Cart 2"), renamed(tree(edit, "Cart"), "Cart", "Cart 2"));
    assert_eq!(get(edit, "Room 2/Desk lamp/Bulb", "PointLight.lumens"), 450.0);
    assert_eq!(edit.targets(copies[1], "ParkedAt"), [copies[0]]);
    let aim = edit.cloned::<Aim>(at(edit, "Room 2/Crate")).unwrap();
    assert_eq!(edit.entity(aim.target), edit.find("Cart 2/Chassis/Wheel"));
}

#[test]
fn a_part_of_a_model_is_copied_as_it_stands() {
    let mut scene = open_with_cart(VERSION_1);
    let edit = &mut scene.world_mut().edit();
    duplicate(edit, &[at(edit, "Cart/Chassis")]).unwrap();
    let expected = renamed(tree(edit, "Cart/Chassis"), "Chassis", "Chassis 2");
    assert_eq!(tree(edit, "Cart/Chassis 2"), expected);
    assert_eq!(tree(open_with_cart(&text(edit)).world(), "Cart/Chassis 2"), expected);
}

#[test]
fn pasting_into_another_scene_brings_prefabs_once_and_keeps_the_world_pose() {
    let source = open_with_cart(VERSION_1);
    let source = source.world();
    let clipboard = copy(source, &[at(source, "Room/Desk lamp"), at(source, "Cart")]).unwrap();

    let mut scene = Scene::with_registry(registry());
    let edit = &mut scene.world_mut().edit();
    let shelf = edit.spawn("Shelf", None, (Transform::at(glam::DVec3::Y),)).unwrap();
    paste(edit, &clipboard, None).unwrap();
    paste(edit, &clipboard.replace('\n', "\r\n"), Some(shelf)).unwrap();
    scene.add_model(model_path(), cart()).unwrap();

    let world = scene.world();
    assert_eq!((world.select("Prefab").unwrap().len(), world.authored_pairs().count()), (2, 0));
    assert_eq!(tree(world, "Cart"), tree(source, "Cart"));
    let position = |world, path| crate::world_transform(world, at(world, path)).translation;
    assert!(position(world, "Shelf/Desk lamp/Bulb").distance(position(source, "Room/Desk lamp/Bulb")) < 1e-9);
    assert!(paste(&mut scene.world_mut().edit(), "some words", None).is_err());
}

#[test]
fn cut_and_paste_keeps_what_referred_to_it_and_a_second_paste_does_not_take_that() {
    let mut scene = open_with_cart(VERSION_1);
    let edit = &mut scene.world_mut().edit();
    let aimed_at = |edit: &Edit| edit.cloned::<Aim>(at(edit, "Room/Crate")).unwrap().target;
    let (clipboard, original) = (copy(edit, &[at(edit, "Cart")]).unwrap(), aimed_at(edit));
    let spare = paste(edit, &clipboard, None).unwrap()[0];
    assert_eq!(aimed_at(edit), original);
    edit.despawn_all(&[spare, at(edit, "Cart")]).unwrap();
    assert_eq!(aimed_at(edit), EntityRef::NONE);
    for _ in 0..2 {
        paste(edit, &clipboard, None).unwrap();
        assert_eq!(edit.entity(aimed_at(edit)), Some(at(edit, "Cart/Chassis/Wheel")));
    }
}
