use longshot_ecs::RelationRules;

use super::merging::merged_from;
use super::*;

fn ends(world: &World) -> [Entity; 2] {
    ["Cart", "Room"].map(|path| at(world, path))
}

fn light(lumens: f32, shadows: bool) -> PointLight {
    PointLight { lumens, shadows, ..PointLight::default() }
}

fn power(edit: &mut Edit, lumens: f32, shadows: bool) -> Result<()> {
    let [cart, room] = ends(edit);
    edit.set_pair(cart, "Powers", room, light(lumens, shadows))
}

fn unplug(edit: &mut Edit) -> Result<()> {
    let [cart, room] = ends(edit);
    edit.unrelate(cart, "Powers", room)
}

fn rule(edit: &mut Edit, change: fn(&mut RelationRules)) -> Result<()> {
    let mut rules = edit.relation_rules("Powers");
    change(&mut rules);
    edit.define_relation("Powers", rules)
}

/// From the cart to the room, and back.
fn powers(world: &World) -> [Option<PointLight>; 2] {
    let [cart, room] = ends(world);
    [world.pair_value(cart, "Powers", room), world.pair_value(room, "Powers", cart)]
}

#[test]
fn data_is_saved_with_relative_paths_and_kept_if_unknown() {
    let mut world = open(VERSION_1);
    let [cart, room] = ends(&world);
    let aim = Aim { target: world.id(room).into(), picture: model_path() };
    world.edit().set_pair(cart, "Sees", room, aim.clone()).unwrap();
    let saved = text(&world);
    assert!(saved.contains("\"picture\": \"../models/cart.glb\""), "{saved}");
    let world = open(&saved);
    let [cart, room] = ends(&world);
    assert_eq!(world.pair_value(cart, "Sees", room), Some(aim));

    let foreign = saved.replace("\"Aim\"", "\"Aiming\"");
    assert_eq!(text(&open(&foreign)), foreign);
    let error =
        try_open(&saved.replace("\"picture\": \"../models/cart.glb\"", "\"picture\": 1")).err().unwrap();
    assert!(error.cause.contains("Aim.picture"), "{error}");
}

#[test]
fn a_paste_brings_rules_and_data_but_takes_no_partner() {
    let mut world = open(VERSION_1);
    let edit = &mut world.edit();
    power(edit, 5.0, true).unwrap();
    rule(edit, |rules| (rules.symmetric, rules.exclusive) = (true, true)).unwrap();
    let alone = duplicate(edit, &ends(edit)[..1]).unwrap()[0];
    assert!(edit.targets(alone, "Powers").is_empty() && powers(edit)[1].is_some());

    let mut other = World::with_registry(registry());
    paste(&mut other.edit(), &copy(edit, &ends(edit)).unwrap(), None).unwrap();
    assert_eq!(powers(&other), [Some(light(5.0, true)), Some(light(5.0, true))]);
    assert_eq!(other.relation_rules("Powers"), edit.relation_rules("Powers"));
}

#[test]
fn cut_and_paste_keeps_the_pairs_that_led_to_it_and_a_second_paste_does_not_take_them() {
    for (symmetric, exclusive) in [(false, false), (false, true), (true, true)] {
        for path in ["Cart", "Cart/Chassis/Wheel"] {
            let mut scene = open_with_cart(VERSION_1);
            let edit = &mut scene.world_mut().edit();
            let room = at(edit, "Room");
            edit.set_pair(room, "Powers", at(edit, path), light(5.0, true)).unwrap();
            let mut rules = edit.relation_rules("Powers");
            (rules.symmetric, rules.exclusive) = (symmetric, exclusive);
            edit.define_relation("Powers", rules).unwrap();
            let clipboard = copy(edit, &[at(edit, "Cart")]).unwrap();
            let spare = paste(edit, &clipboard, None).unwrap()[0];
            assert_eq!(edit.targets(room, "Powers"), [at(edit, path)]);
            edit.despawn_all(&[spare, at(edit, "Cart")]).unwrap();
            assert_eq!(edit.targets(room, "Powers"), []);
            for _ in 0..2 {
                paste(edit, &clipboard, None).unwrap();
                assert_eq!(edit.targets(room, "Powers"), [at(edit, path)]);
                assert_eq!(edit.pair_value(room, "Powers", at(edit, path)), Some(light(5.0, true)));
            }
        }
    }
}

#[test]
fn data_and_rules_merge_field_by_field() {
    let merged = |ours, theirs| merged_from(|edit| power(edit, 1.0, false), [ours, theirs], true);
    let (world, conflicts) = merged(|edit| power(edit, 2.0, false), |edit| power(edit, 1.0, true));
    assert_eq!((powers(&world), conflicts), ([Some(light(2.0, true)), None], vec![]));
    let (world, conflicts) = merged(|edit| power(edit, 2.0, false), |edit| power(edit, 3.0, false));
    assert!(conflicts.len() == 1 && conflicts[0].contains("PointLight.lumens"), "{conflicts:?}");
    assert_eq!(powers(&world)[0], Some(light(2.0, false)));
    let (world, conflicts) = merged(unplug, |edit| power(edit, 3.0, false));
    assert_eq!((powers(&world), conflicts.len()), ([Some(light(3.0, false)), None], 1));

    let symmetric: fn(&mut Edit) -> Result<()> = |edit| rule(edit, |rules| rules.symmetric = true);
    let (world, conflicts) = merged(symmetric, |edit| power(edit, 3.0, false));
    assert_eq!((powers(&world), conflicts), ([Some(light(3.0, false)), Some(light(3.0, false))], vec![]));
    let (world, conflicts) = merged(symmetric, unplug);
    assert_eq!((world.authored_pairs().any(|pair| pair.relation == "Powers"), conflicts), (false, vec![]));
    let exclusive: fn(&mut Edit) -> Result<()> = |edit| rule(edit, |rules| rules.exclusive = true);
    let (world, conflicts) = merged(symmetric, exclusive);
    let rules = world.relation_rules("Powers");
    assert_eq!((rules.symmetric, rules.exclusive, conflicts), (true, true, vec![]));

    let second: fn(&mut Edit) -> Result<()> =
        |edit| edit.relate(at(edit, "Cart"), "Powers", at(edit, "Lamp"));
    let (world, conflicts) = merged(second, exclusive);
    assert_eq!((world.targets(at(&world, "Cart"), "Powers").len(), conflicts.len()), (2, 1));
}
