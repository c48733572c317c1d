use serde_json::json;

use super::*;

/// The prefab `Lamp`, and its instances `One` and `Two`.
fn lamps() -> World {
    let mut world = world_of(&["Lamp", "Lamp/Arm", "Lamp/Arm/Bulb", "Lamp/Foot"]);
    record(&mut world, |edit| {
        edit.set(at(edit, "Lamp"), Prefab)?;
        instantiate(edit, "One", "Lamp")?;
        instantiate(edit, "Two", "Lamp")
    });
    world
}

fn instantiate(edit: &mut Edit, name: &str, base: &str) -> Result<()> {
    edit.instantiate(name, None, at(edit, base)).map(drop)
}

fn set(world: &mut World, path: &str, property: &str, value: Value) -> Undo {
    record(world, |edit| edit.set_property(at(edit, path), property, &value))
}

#[test]
fn a_field_is_inherited_until_it_is_overridden_and_again_once_reverted() {
    let mut world = lamps();
    assert_eq!((world.len(), world.len_with_templates(), world.query::<&Light>().iter().count()), (8, 12, 8));
    set(&mut world, "One/Arm/Bulb", "Light.lumens", json!(800));
    set(&mut world, "Lamp/Arm/Bulb", "Light", json!({"lumens": 5, "shadows": true}));
    let bulb = at(&world, "One/Arm/Bulb");
    assert_eq!(world.cloned(bulb), Some(Light { shadows: true, ..lit(800.0) }));
    assert_eq!(lumens(&world, "Two/Arm/Bulb"), 5.0);
    assert!(world.is_overridden(bulb, "Light.lumens") && !world.is_overridden(bulb, "Light.shadows"));

    world.edit().revert(bulb, "Light.lumens").unwrap();
    assert_eq!((lumens(&world, "One/Arm/Bulb"), world.overrides(bulb)), (5.0, None));
    world.edit().update::<Light>(bulb, |light| light.lumens = 9.0).unwrap();
    world.edit().apply_to_base(bulb, "Light").unwrap();
    assert_eq!((lumens(&world, "Two/Arm/Bulb"), world.overrides(bulb)), (9.0, None));
}

#[test]
fn prefabs_nest_and_have_variants() {
    let mut world = lamps();
    record(&mut world, |edit| {
        instantiate(edit, "Dim", "Lamp")?;
        edit.set(at(edit, "Dim"), Prefab)?;
        edit.set(at(edit, "Dim/Foot"), lit(1.0))?;
        let desk = edit.spawn("Desk", None, (Prefab,))?;
        edit.instantiate("Light", Some(desk), at(edit, "Dim"))?;
        instantiate(edit, "Office", "Desk")
    });
    set(&mut world, "Lamp/Arm", "Light.lumens", json!(2));
    record(&mut world, |edit| edit.spawn("Cord", Some(at(edit, "Lamp/Foot")), (lit(3.0),)).map(drop));
    let found = ["Foot", "Arm", "Foot/Cord"].map(|part| lumens(&world, &format!("Office/Light/{part}")));
    assert_eq!(found, [1.0, 2.0, 3.0]);
    assert!(!world.is_template(at(&world, "Office/Light")));
}

#[test]
fn a_prefab_cannot_contain_itself_or_be_deleted_from_under_its_instances() {
    let mut world = lamps();
    let before = paths(&world, world.iter());
    let attempts: [fn(&mut Edit) -> Result<()>; 5] = [
        |edit| edit.set_parent(at(edit, "One"), Some(at(edit, "Lamp/Arm"))),
        |edit| edit.instantiate("Inner", Some(at(edit, "Lamp")), at(edit, "Two")).map(drop),
        |edit| edit.set_base(at(edit, "Lamp"), Some(at(edit, "One"))),
        |edit| edit.set_base(at(edit, "One"), Some(at(edit, "One/Arm"))),
        |edit| edit.despawn(at(edit, "Lamp")),
    ];
    for attempt in attempts {
        assert!(matches!(attempt(&mut world.edit()), Err(Error::Cycle { .. } | Error::InUse { .. })));
        assert_eq!(paths(&world, world.iter()), before);
    }
}

#[test]
fn parts_can_be_renamed_moved_and_deleted() {
    let mut world = lamps();
    let (before, bulb) = (tree(&world, "One"), world.id(at(&world, "One/Arm/Bulb")));
    let undo = record(&mut world, |edit| {
        edit.rename(at(edit, "One/Foot"), "Stand")?;
        edit.set_parent(at(edit, "One/Arm/Bulb"), Some(at(edit, "One/Stand")))?;
        edit.despawn(at(edit, "One/Arm"))?;
        edit.remove::<Light>(at(edit, "One/Stand"))?;
        edit.spawn("Plug", Some(at(edit, "Lamp")), ()).map(drop)
    });
    assert_eq!(tree(&world, "One"), ["One", "One/Stand", "One/Stand/Bulb", "One/Plug"]);
    assert!(
        world.entity(bulb) == world.find("One/Stand/Bulb") && !world.has::<Light>(at(&world, "One/Stand"))
    );

    let reverted = record(&mut world, |edit| edit.revert_all(at(edit, "One")));
    assert_eq!(tree(&world, "One"), ["One", "One/Arm", "One/Arm/Bulb", "One/Foot", "One/Plug"]);
    world.replay(reverted).unwrap();
    assert_eq!(tree(&world, "One"), ["One", "One/Stand", "One/Stand/Bulb", "One/Plug"]);
    world.replay(undo).unwrap();
    assert_eq!(tree(&world, "One"), before);
}

#[test]
fn references_and_pairs_inside_a_prefab_lead_to_each_instances_own_parts() {
    let mut world = lamps();
    record(&mut world, |edit| {
        let (foot, bulb) = (at(edit, "Lamp/Foot"), at(edit, "Lamp/Arm/Bulb"));
        edit.set(foot, Aim { target: edit.id(bulb).into() })?;
        edit.relate(foot, "Powers", bulb)?;
        instantiate(edit, "Three", "Lamp")
    });
    for lamp in ["One", "Three"] {
        let (foot, bulb) = (at(&world, &format!("{lamp}/Foot")), at(&world, &format!("{lamp}/Arm/Bulb")));
        assert_eq!(world.entity(world.get::<Aim>(foot).unwrap().target), Some(bulb));
        assert_eq!((world.targets(foot, "Powers"), world.sources("Powers", bulb)), (vec![bulb], vec![foot]));
    }
}

#[test]
fn an_entity_keeps_its_values_on_gaining_and_losing_a_base() {
    let mut world = lamps();
    let own = world.edit().spawn("Own", None, (lit(4.0),)).unwrap();
    let base = at(&world, "Lamp");
    world.edit().relate(own, IS_A, base).unwrap();
    assert_eq!((lumens(&world, "Own"), tree(&world, "Own").len()), (4.0, 4));
    world.edit().unrelate(own, IS_A, base).unwrap();
    assert_eq!((lumens(&world, "Own"), tree(&world, "Own").len(), world.base(own)), (4.0, 1, None));
}

fn model(nodes: &[(u128, &str, Option<u32>)], lumens: f32) -> Batch {
    let mut batch = Batch::new();
    for &(id, name, parent) in nodes {
        let row = batch.push(Uuid::from_u128(id), name, parent);
        batch.set(row, Light { shadows: lumens > 1.0, ..lit(lumens) });
    }
    batch
}

/// `Car`, an instance of a model with `Body/Wheel` and `Node`, inside the prefab `Kit`.
fn kit() -> (World, Entity, impl Fn() -> Batch) {
    let whole = || model(&[(1, "Body", None), (2, "Wheel", Some(0)), (3, "Node", None)], 1.0);
    let mut world = world_of(&["Kit", "Stand"]);
    let root = world.edit().spawn("car.glb", None, (Prefab,)).unwrap();
    world.edit().generate(root, whole()).unwrap();
    record(&mut world, |edit| edit.instantiate("Car", Some(at(edit, "Kit")), root).map(drop));
    (world, root, whole)
}

#[test]
fn what_waits_for_a_missing_part_makes_no_cycle_and_takes_no_name() {
    let (mut world, root, whole) = kit();
    record(&mut world, |edit| {
        edit.set_parent(at(edit, "Kit/Car/Body"), Some(at(edit, "Stand")))?;
        edit.spawn("Node", Some(at(edit, "Stand/Body")), ())?;
        edit.instantiate("Spare", Some(at(edit, "Stand/Body")), at(edit, "Kit")).map(drop)
    });
    let before = paths(&world, world.iter());
    world.edit().generate(root, Batch::new()).unwrap();
    assert_eq!(tree(&world, "Kit"), ["Kit", "Kit/Car", "Kit/Car/Node", "Kit/Car/Spare", "Kit/Car/Spare/Car"]);
    world.edit().generate(root, whole()).unwrap();
    assert_eq!(paths(&world, world.iter()), before);
}

#[test]
fn a_model_that_would_close_a_cycle_is_refused_and_editing_goes_on() {
    let (mut world, root, whole) = kit();
    record(&mut world, |edit| edit.spawn("Rack", Some(at(edit, "Kit/Car/Body")), ()).map(drop));
    world.edit().generate(root, Batch::new()).unwrap();
    let (rack, kit) = (at(&world, "Kit/Car/Rack"), at(&world, "Kit"));
    let spare = world.edit().instantiate("Spare", Some(rack), kit);
    assert!(matches!(world.edit().generate(root, whole()), Err(Error::Cycle { .. })));
    world.edit().set_parent(spare.unwrap(), None).unwrap();
    world.edit().generate(root, whole()).unwrap();
    assert!(world.find("Spare/Car/Body/Rack").is_some());
}

#[test]
fn undo_brings_back_a_part_that_was_reverted_into_a_deleted_one() {
    let mut world = lamps();
    record(&mut world, |edit| {
        edit.set_parent(at(edit, "One/Arm/Bulb"), Some(at(edit, "One")))?;
        edit.despawn(at(edit, "One/Arm"))
    });
    let undo = record(&mut world, |edit| edit.revert_all(at(edit, "One/Bulb")));
    assert_eq!(tree(&world, "One"), ["One", "One/Foot"]);
    world.replay(undo).unwrap();
    assert_eq!(tree(&world, "One"), ["One", "One/Foot", "One/Bulb"]);
}

#[test]
fn a_part_has_its_name_whenever_that_is_free() {
    let mut world = lamps();
    record(&mut world, |edit| {
        edit.spawn("Cord", Some(at(edit, "One")), ())?;
        edit.spawn("Cord", Some(at(edit, "Lamp")), ()).map(drop)
    });
    let is_part =
        |world: &World| ["One/Cord", "One/Cord 2"].map(|path| Some(world.is_part(world.find(path)?)));
    assert_eq!(is_part(&world), [Some(false), Some(true)]);
    let undo = record(&mut world, |edit| edit.despawn(at(edit, "One/Cord")));
    assert_eq!(is_part(&world), [Some(true), None]);
    world.replay(undo).unwrap();
    assert_eq!(is_part(&world), [Some(false), Some(true)]);
}

#[test]
fn overrides_and_added_children_survive_any_reload() {
    let whole = [(1, "Body", None), (2, "Wheel", Some(0))];
    let mut world = World::new();
    let root = world.edit().spawn("car.glb", None, (Prefab,)).unwrap();
    world.edit().generate(root, model(&whole, 1.0)).unwrap();
    record(&mut world, |edit| instantiate(edit, "Car", "car.glb"));
    let undo = set(&mut world, "Car/Body/Wheel", "Light.lumens", json!(7));
    record(&mut world, |edit| edit.spawn("Hub", Some(at(edit, "Car/Body/Wheel")), ()).map(drop));
    let generated = at(&world, "car.glb/Body");
    assert!(matches!(world.edit().set(generated, lit(2.0)), Err(Error::Generated(_))));

    world.edit().generate(root, model(&[(3, "Hub", None)], 1.0)).unwrap();
    assert_eq!(tree(&world, "Car").len(), 3);
    world.edit().generate(root, model(&whole, 2.0)).unwrap();
    assert_eq!(tree(&world, "Car"), ["Car", "Car/Body", "Car/Body/Wheel", "Car/Body/Wheel/Hub"]);
    assert_eq!(world.cloned(at(&world, "Car/Body/Wheel")), Some(Light { shadows: true, ..lit(7.0) }));
    world.replay(undo).unwrap();
    assert_eq!((lumens(&world, "Car/Body/Wheel"), world.authored_ids().len()), (2.0, 3));

    assert!(world.edit().generate(root, model(&[(1, "A", None), (1, "B", None)], 1.0)).is_err());
    let undo = record(&mut world, |edit| edit.despawn_all(&[root, at(edit, "Car")]));
    world.replay(undo).unwrap();
    assert_eq!(tree(&world, "Car"), ["Car", "Car/Body", "Car/Body/Wheel", "Car/Body/Wheel/Hub"]);
}
