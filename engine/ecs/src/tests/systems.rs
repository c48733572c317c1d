//! Systems that declare their access.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::*;

fn brighten() -> System {
    System::new("brighten", Query::<&mut Light>::new(), |light, scope| {
        light.lumens += scope.tick.delta as f32
    })
}

fn run(world: &mut World, systems: impl IntoIterator<Item = System>) -> Result<Schedule, SystemError> {
    let mut schedule = Schedule::new();
    systems.into_iter().for_each(|system| _ = schedule.add_system(system).unwrap());
    schedule.run(world, Tick::new(1.0, 1.0)).map(|()| schedule)
}

#[test]
fn systems_that_clash_keep_their_order_and_the_rest_share_a_group() {
    let mut world = world_of(&["A", "B"]);
    let a = at(&world, "A");
    world.edit().set(a, Pose::default()).unwrap();
    let lift = |name| System::new(name, Query::<&mut Pose>::new(), |pose, _| pose.position.y += 1.0);
    let copy = System::new("copy", Query::<(&mut Pose, &Light)>::new(), |(pose, light), _| {
        pose.position.x = light.lumens.into();
    });
    let dim = Query::<&mut Light>::new().terms("Pose.position.x > 800");
    let dim = System::new("dim", dim, |light, _| light.lumens = 5.0);
    let alone = System::exclusive("alone", |_, (), _| Ok(()));
    let schedule = run(&mut world, [brighten(), lift("lift"), copy, dim, alone, lift("again")]).unwrap();
    let seen: Vec<_> = schedule.systems().map(|info| (info.name, info.group, info.entities)).collect();
    let expected = [("brighten", 0, 2), ("lift", 0, 1), ("copy", 1, 1), ("dim", 2, 1)];
    assert_eq!(seen[..4], expected.map(|(name, group, entities)| (name, group, Some(entities))));
    assert_eq!(seen[4..], [("alone", 3, None), ("again", 4, Some(1))]);
    assert_eq!(world.cloned::<Pose>(a).unwrap().position, DVec3::new(801.0, 2.0, 0.0));
    assert_eq!([lumens(&world, "A"), lumens(&world, "B")], [5.0, 801.0]);
}

#[test]
fn the_systems_of_a_group_run_at_the_same_time() {
    let (mut world, arrived) = (world_of(&["A"]), Arc::new(AtomicUsize::new(0)));
    let meet = |name| {
        let arrived = arrived.clone();
        System::new(name, Query::<&Light>::new(), move |_, _| {
            let (start, _) = (Instant::now(), arrived.fetch_add(1, Ordering::Relaxed));
            while arrived.load(Ordering::Relaxed) < 2 {
                assert!(start.elapsed() < Duration::from_secs(60), "the other never came");
                std::thread::yield_now();
            }
        })
    };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    threads.install(|| run(&mut world, [meet("one"), meet("other")])).unwrap();
}

#[test]
fn only_real_changes_are_logged_and_a_refused_value_is_not_stored() {
    let mut world = world_of(&["A", "B", "C"]);
    let ([a, b, c], cursor) = (["A", "B", "C"].map(|path| at(&world, path)), world.change_cursor());
    let set = System::new("set", Query::<(Entity, Option<&mut Light>)>::new(), move |(entity, light), _| {
        light.unwrap().lumens = if entity == a {
            -1.0
        } else if entity == b {
            1.0
        } else {
            800.0
        };
    });
    let failure = run(&mut world, [set]).err().unwrap().to_string();
    assert!(failure.starts_with("the system 'set' failed: Light.lumens"), "{failure}");
    assert_eq!([a, b, c].map(|one| world.cloned::<Light>(one).unwrap().lumens), [800.0, 1.0, 800.0]);
    assert_eq!(
        world.changes_since(cursor).unwrap(),
        [Change { entity: b, kind: ChangeKind::Component(Light::ID) }]
    );
}

#[test]
fn access_that_is_not_declared_or_cannot_be_had_is_refused() {
    let peek = || System::new("peek", Query::<Entity>::new(), |entity, scope| _ = scope.get::<Light>(entity));
    let failure = run(&mut world_of(&["A"]), [peek()]).err().unwrap().to_string();
    assert!(failure.ends_with("without declaring reads::<Light>()"), "{failure}");
    run(&mut world_of(&["A"]), [peek().reads::<Light>()]).unwrap();
    let misspelt = System::new("misspelt", Query::<Entity>::new().terms("Light,,"), |_, _| {});
    for system in [brighten().reads::<Light>(), brighten().in_phase("never"), misspelt] {
        assert!(Schedule::new().add_system(system).is_err());
    }
}

#[test]
fn rows_bind_variables_and_write_through_commands() {
    let mut world = world_of(&["Room", "Room/Lamp"]);
    let query = Query::<Entity>::new().pair(CHILD_OF, "$room").with_on::<Light>("$room");
    let halve = System::for_each_row("halve", query, |lamp, row, scope| {
        scope.commands.set(lamp, lit(row.get::<Light>("$room").unwrap().lumens / 2.0));
    });
    run(&mut world, [brighten(), halve]).unwrap();
    assert_eq!(lumens(&world, "Room/Lamp"), 400.5);
}
