//! Times joins of two variables. Both sides read a value of `$this` and take the other variable, for every row.

use std::hint::black_box;
use std::time::Instant;

use flecs_ecs::prelude as other;
use flecs_ecs::prelude::*;
use longshot_ecs::{Component, Query, World};

use crate::ENTITIES;

const PASSES: usize = 30;

#[derive(Component, Clone, Default, PartialEq)]
struct Weight {
    kilograms: f64,
}

#[derive(Component, Clone, Default, PartialEq)]
struct Spin;

#[derive(other::Component)]
struct TheirWeight(f64);

/// How the entities are related.
#[derive(Clone, Copy)]
enum Layout {
    /// Each likes one other, far from it in memory. Half are liked back.
    Liking,
    /// They are in rooms of this many, and every other room spins.
    Rooms(usize),
}

const MUTUAL: &str = "(Likes, $x), Likes($x, $this)";
const IN_ROOM: &str = "(ChildOf, $x), Spin($x)";

fn worlds(layout: Layout) -> longshot_ecs::Result<(World, other::World)> {
    let (mut ours, theirs) = (World::new(), other::World::new());
    let (likes, spin) = (theirs.entity_named("Likes"), theirs.entity_named("Spin"));
    let (mut edit, mut all, mut room) = (ours.edit(), Vec::new(), None);
    for index in 0..ENTITIES {
        if let Layout::Rooms(size) = layout
            && index % size == 0
        {
            let new = (edit.spawn(&format!("R{index}"), None, ())?, theirs.entity());
            if index / size % 2 == 0 {
                edit.set(new.0, Spin)?;
                new.1.add(spin);
            }
            room = Some(new);
        }
        let entity =
            edit.spawn(&format!("E{index}"), room.map(|room| room.0), (Weight { kilograms: 1.0 },))?;
        let twin = theirs.entity().set(TheirWeight(1.0));
        all.push((entity, room.map_or(twin, |room| twin.child_of(room.1))));
    }
    if let Layout::Liking = layout {
        fastrand::Rng::with_seed(0).shuffle(&mut all);
        for (index, source) in all.iter().enumerate() {
            let target = all[if index < ENTITIES / 2 { index ^ 1 } else { index - 2 }];
            edit.relate(source.0, "Likes", target.0)?;
            source.1.add((likes, target.1));
        }
    }
    Ok((ours, theirs))
}

/// The best time of a pass, in nanoseconds for each of the world's entities. Half of them must match.
fn time(mut pass: impl FnMut() -> f64) -> f64 {
    let once = |_| {
        let start = Instant::now();
        assert_eq!(black_box(pass()), (ENTITIES / 2) as f64);
        start.elapsed().as_secs_f64() * 1e9 / ENTITIES as f64
    };
    (0..PASSES).map(once).fold(f64::INFINITY, f64::min)
}

fn time_flecs(world: &other::World, text: &str, cache: QueryCacheKind) -> f64 {
    let query = world.query::<&TheirWeight>().expr(text).set_cache_kind(cache).build();
    let x = query.find_var("x").unwrap();
    time(|| {
        let mut sum = 0.0;
        // flecs gives a table at a time, whose entities share their `$x`.
        query.run(|mut table| {
            while table.next() {
                let (weights, other) = (table.field::<TheirWeight>(0), table.get_var(x).id());
                for row in table.iter() {
                    black_box(other);
                    sum += weights[row].0;
                }
            }
        });
        sum
    })
}

/// Prints a Markdown table.
pub fn print() {
    println!(
        "| a join of two variables over {ENTITIES} entities, nanoseconds an entity | Longshot | flecs_ecs | ratio |"
    );
    println!("| --- | --- | --- | --- |");
    for (label, layout, text) in [
        ("each likes another", Layout::Liking, MUTUAL),
        ("rooms of 10", Layout::Rooms(10), IN_ROOM),
        ("rooms of 1,000", Layout::Rooms(1000), IN_ROOM),
    ] {
        let (ours, theirs) = worlds(layout).unwrap();
        let query = Query::<&Weight>::new().terms(text);
        let add = |sum: &mut f64, weight: &Weight, row: longshot_ecs::Row<'_>| {
            black_box(row.var("x"));
            *sum += weight.kilograms;
        };
        let fresh = time(|| {
            let mut sum = 0.0;
            query.each_row(&ours, |weight, row| add(&mut sum, weight, row)).unwrap();
            sum
        });
        let mut cache = query.cached();
        let cached = time(|| {
            let mut sum = 0.0;
            cache.update(&ours).unwrap();
            cache.each_row(&ours, |weight, row| add(&mut sum, weight, row));
            sum
        });
        let grouped = time(|| {
            let mut sum = 0.0;
            cache.update(&ours).unwrap();
            cache.each_group(&ours, |row, weights| {
                let other = row.var("x");
                for weight in weights {
                    black_box(other);
                    sum += weight.kilograms;
                }
            });
            sum
        });
        for (kind, ours, cache) in [
            ("", fresh, QueryCacheKind::None),
            (", cached", cached, QueryCacheKind::Auto),
            (", cached, a group at a time", grouped, QueryCacheKind::Auto),
        ] {
            let theirs = time_flecs(&theirs, text, cache);
            println!("| `{text}`, {label}{kind} | {ours:.2} | {theirs:.2} | {:.2} |", ours / theirs);
        }
    }
}
