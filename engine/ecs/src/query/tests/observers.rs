use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::brute_force::text;
use super::random::{edit_at_random, seeds, terms_at_random, world_at_random};
use super::*;

/// Observes each event of the query, and gives a function that takes what has been heard.
fn listen(world: &mut World, query: &str) -> impl Fn() -> String + use<> {
    let heard = Arc::new(Mutex::new(Vec::new()));
    for event in [Event::Add, Event::Set, Event::Remove] {
        let heard = heard.clone();
        let note = move |world: &World, entity, _: &mut Commands| {
            heard.lock().unwrap().push(format!("{event:?} {}", world.name(entity)));
        };
        world.observe_query(Query::<()>::new().terms(query), event, note).unwrap();
    }
    move || std::mem::take(&mut *heard.lock().unwrap()).join(", ")
}

#[test]
fn an_observer_hears_entities_start_change_and_stop_whatever_the_cause() {
    let mut world = town();
    let heard = listen(&mut world, "Light, (ChildOf, $room), Spin.speed($room) > 0");
    let [room, shed, desk, lamp] = ["Room", "Shed", "Room/Desk lamp", "Lamp"].map(|path| at(&world, path));
    world.edit().set(desk, Block).unwrap();
    assert_eq!(heard(), "");
    world.edit().set(shed, Spin { speed: 1 }).unwrap();
    assert_eq!(heard(), "Add Porch, Set Porch");
    world.edit().set(lamp, lit(5.0)).unwrap();
    assert_eq!(heard(), "Set Porch");
    world.edit().set(room, Spin { speed: 0 }).unwrap();
    assert_eq!(heard(), "Remove Desk lamp");

    let there_and_back =
        |edit: &mut Edit| edit.set_parent(desk, Some(shed)).and_then(|()| edit.set_parent(desk, None));
    world.transaction(there_and_back).unwrap();
    assert_eq!(heard(), "");
    let ((), undo) = world.transaction(|edit| edit.despawn(shed)).unwrap();
    assert_eq!(heard(), "Remove Porch");
    world.replay(undo).unwrap();
    assert_eq!(heard(), "Add Porch, Set Porch");
}

#[test]
fn its_commands_join_the_step_and_are_dropped_on_undo_and_load() {
    let mut registry = Registry::new();
    let watchers = || Query::<()>::new().pair("Watches", "Gate");
    registry
        .observe_query(watchers(), Event::Add, |_, entity, commands| commands.set(entity, Block))
        .unwrap();
    registry
        .observe_query(watchers(), Event::Remove, |_, entity, commands| commands.set(entity, lit(1.0)))
        .unwrap();
    let misspelt = registry.observe_query(Query::<()>::new().terms("Blok"), Event::Add, |_, _, _| {});
    assert!(misspelt.unwrap_err().to_string().contains("'Blok'"));

    let mut world = World::with_registry(registry);
    let [gate, guard, other] =
        ["Gate", "Guard", "Other"].map(|name| world.edit().spawn(name, None, ()).unwrap());
    let ((), undo) = world.transaction(|edit| edit.relate(guard, "Watches", gate)).unwrap();
    assert!(world.has::<Block>(guard));
    world.replay(undo).unwrap();
    world.load().relate(other, "Watches", gate).unwrap();
    world.edit().set(gate, Spin::default()).unwrap();
    assert!(world.components(guard).is_empty() && world.components(other).is_empty());
}

#[test]
fn an_event_reaches_the_observers_of_its_type_whose_queries_match() {
    struct Knock(i32);
    struct Ring;
    let mut world = town();
    let pass_up = |world: &World, entity, knock: &Knock, commands: &mut Commands| {
        commands.set(entity, Spin { speed: knock.0 });
        world.parent(entity).into_iter().for_each(|parent| commands.emit(parent, Knock(knock.0 + 1)));
    };
    world.observe_event(Query::<&Block>::new(), pass_up).unwrap();
    world
        .observe_event(Query::<()>::new(), |_, entity, _: &Ring, commands| commands.emit(entity, Ring))
        .unwrap();
    let all = ["Room/Shelf/Box (old)", "Room/Shelf", "Room"].map(|path| at(&world, path));
    let speeds = |world: &World| all.map(|entity| world.get::<Spin>(entity).map(|spin| spin.speed));

    let ((), undo) = world.transaction(|edit| edit.emit(all[0], Knock(10))).unwrap();
    assert_eq!(speeds(&world), [Some(10), Some(11), Some(3)]);
    world.replay(undo).unwrap();
    assert_eq!(speeds(&world), [Some(1), None, Some(3)]);
    assert_eq!(world.edit().emit(all[0], Ring).unwrap_err().to_string(), "observers keep waking each other");
}

#[test]
fn observers_of_random_queries_always_know_what_matches() {
    for (seed, mut random) in seeds(30) {
        let mut world = world_at_random(&mut random);
        let query = Query::<()>::new().terms(&text(&terms_at_random(&mut random, 1)));
        let matches = |world: &World| BTreeSet::from_iter(query.entities(world).unwrap());
        let known = Arc::new(Mutex::new(matches(&world)));
        for event in [Event::Remove, Event::Add] {
            let known = known.clone();
            let note = move |_: &World, entity, _: &mut Commands| {
                let mut known = known.lock().unwrap();
                assert!(if event == Event::Add { known.insert(entity) } else { known.remove(&entity) });
            };
            world.observe_query(query.clone(), event, note).unwrap();
        }
        for _ in 0..40 {
            let fails = random.u8(..4) == 0;
            let step = |edit: &mut Edit| {
                edit_at_random(edit, &mut random).and(if fails { Err(Error::TooDeep) } else { Ok(()) })
            };
            match world.transaction(step) {
                Ok(((), undo)) if random.bool() => drop(world.replay(undo).unwrap()),
                _ => drop(edit_at_random(&mut world.edit(), &mut random)),
            }
            assert_eq!(*known.lock().unwrap(), matches(&world), "seed {seed}");
        }
    }
}
