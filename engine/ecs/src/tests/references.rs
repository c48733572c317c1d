//! Fields that name an entity which is deleted.

use serde_json::json;

use super::*;

#[derive(Reflect, Debug, Clone, Default, PartialEq)]
struct Stop {
    place: EntityRef,
    wait: f32,
}

#[derive(Component, Debug, Clone, Default, PartialEq)]
struct Route {
    crew: Vec<EntityRef>,
    ends: [EntityRef; 2],
    next: Option<Stop>,
    #[reflect(on_target_deleted = "delete")]
    owner: EntityRef,
    #[reflect(on_target_deleted = "refuse")]
    depots: Vec<Stop>,
}

fn link(world: &World, path: &str) -> EntityRef {
    world.id(at(world, path)).into()
}

fn aim(world: &mut World, from: &str, to: &str) {
    let (holder, target) = (at(world, from), link(world, to));
    world.edit().set(holder, Aim { target }).unwrap();
}

fn aimed_at(world: &World, path: &str) -> EntityRef {
    world.cloned::<Aim>(at(world, path)).unwrap().target
}

fn delete(world: &mut World, path: &str) -> Result<Undo> {
    world.transaction(|edit| edit.despawn(at(edit, path))).map(|((), undo)| undo)
}

#[test]
fn every_shape_of_field_loses_its_reference_in_the_same_step() {
    let mut world = world_of(&["Bus", "Town", "Town/Square", "Driver"]);
    let [square, driver] = ["Town/Square", "Driver"].map(|path| link(&world, path));
    let next = Some(Stop { place: square, wait: 2.0 });
    let route = Route { crew: vec![square, driver], ends: [square, driver], next, ..Route::default() };
    let (bus, person) = (at(&world, "Bus"), at(&world, "Driver"));
    world.edit().set(bus, route.clone()).unwrap();
    world.edit().set_singleton(Aim { target: square }).unwrap();
    world.edit().set_pair(bus, "Carries", person, Aim { target: square }).unwrap();

    let undo = delete(&mut world, "Town").unwrap();
    let driver = driver.to_value();
    assert_eq!(
        world.property(bus, "Route").unwrap(),
        json!({"crew": [driver], "ends": [null, driver], "next": {"place": null, "wait": 2.0}, "owner": null, "depots": []})
    );
    let others =
        |world: &World| [world.singleton::<Aim>().cloned(), world.pair_value(bus, "Carries", person)];
    assert_eq!(others(&world), [Some(Aim::default()), Some(Aim::default())]);
    world.replay(undo).unwrap();
    assert_eq!(world.cloned(bus), Some(route));
    assert!(others(&world).iter().all(|aim| *aim == Some(Aim { target: square })));
}

#[test]
fn a_field_can_take_its_holder_along_or_protect_its_target() {
    let mut world = world_of(&["Firm", "Depot"]);
    let (mut owner, place) = (link(&world, "Firm"), link(&world, "Depot"));
    for _ in 0..20_000 {
        let route = Route { owner, depots: vec![Stop { place, wait: 0.0 }], ..Route::default() };
        let bus = world.edit().spawn("Bus", None, (route,)).unwrap();
        owner = world.id(bus).into();
    }
    let refusal = delete(&mut world, "Depot").err().unwrap().to_string();
    assert!(
        refusal.starts_with("'Depot' cannot be deleted while 'Bus") && refusal.ends_with("Route"),
        "{refusal}"
    );
    delete(&mut world, "Firm").unwrap();
    assert_eq!(world.len(), 1);
    delete(&mut world, "Depot").unwrap();
}

#[test]
fn a_prefab_is_cleared_once_and_references_to_its_parts_follow() {
    let mut world = world_of(&["Car", "Car/Wheel", "Car/Lamp", "Camera"]);
    aim(&mut world, "Car/Lamp", "Car/Wheel");
    let car = at(&world, "Car");
    world.edit().set(car, Prefab).unwrap();
    ["Taxi", "Van"].iter().for_each(|name| _ = world.edit().instantiate(name, None, car).unwrap());
    aim(&mut world, "Camera", "Taxi/Wheel");
    let all =
        |world: &World| ["Car/Lamp", "Taxi/Lamp", "Van/Lamp", "Camera"].map(|path| aimed_at(world, path));
    let before = all(&world);

    let undo = delete(&mut world, "Car/Wheel").unwrap();
    assert_eq!(all(&world), [EntityRef::NONE; 4]);
    assert_eq!(world.overridden_parts().count(), 0);
    world.replay(undo).unwrap();
    assert_eq!(all(&world), before);

    delete(&mut world, "Van/Wheel").unwrap();
    assert_eq!(all(&world), [before[0], before[1], EntityRef::NONE, before[3]]);
}

#[test]
fn a_reference_waits_for_a_part_that_a_reload_or_another_base_took_away() {
    let mut world = world_of(&["Model", "Other", "Camera"]);
    let (model, other) = (at(&world, "Model"), at(&world, "Other"));
    let with_bone = || {
        let mut batch = Batch::new();
        batch.push(Uuid::from_u128(7), "Bone", None);
        batch
    };
    world.edit().set(model, Prefab).unwrap();
    world.edit().generate(model, with_bone()).unwrap();
    let hero = world.edit().instantiate("Hero", None, model).unwrap();
    aim(&mut world, "Camera", "Hero/Bone");
    world.edit().generate(model, Batch::new()).unwrap();
    world.edit().set_base(hero, Some(other)).unwrap();
    world.edit().generate(model, with_bone()).unwrap();
    world.edit().set_base(hero, Some(model)).unwrap();
    assert_eq!(aimed_at(&world, "Camera"), link(&world, "Hero/Bone"));
}

#[test]
fn what_comes_and_goes_after_a_moment_is_not_kept() {
    let mut world = world_of(&["Gun"]);
    let (gun, moment) = (at(&world, "Gun"), world.keep());
    for _ in 0..100 {
        let mut edit = world.edit();
        let bullet = edit.spawn("Bullet", None, (Pose::default(),)).unwrap();
        edit.set(bullet, Pose { position: DVec3::X, ..Pose::default() }).unwrap();
        edit.relate(bullet, "From", gun).unwrap();
        edit.despawn(bullet).unwrap();
    }
    let past = world.pasts.get(&moment).unwrap();
    assert_eq!((past.records.len(), past.pairs.len(), past.columns[0].entities().len()), (0, 0, 1));
}
