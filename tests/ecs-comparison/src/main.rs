//! Times the same work in Longshot's world, bare hecs and flecs, and prints a Markdown table.
//!
//! `cargo run --release --manifest-path tests/ecs-comparison/Cargo.toml`

mod bare_hecs;
mod flecs;
mod longshot;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

const ENTITIES: usize = 100_000;
/// How many entities are parents, and targets of pairs.
const HUBS: usize = 100;
/// A prefab has a root and this many children.
const PREFAB_CHILDREN: usize = 9;
const INSTANCES: usize = ENTITIES / (1 + PREFAB_CHILDREN);
const ROUNDS: usize = 7;
/// Iterating takes so little time that only the best of many passes is steady.
const ITERATION_PASSES: usize = 200;
const MOST_ITERATION_COST: f64 = 1.1;

/// flecs takes a name that is all digits for an id.
fn name(stem: &str, index: usize) -> String {
    format!("{stem}{index}")
}

/// A world of [`ENTITIES`] entities with a position and a velocity. The methods run once, in this order.
trait Contender: Sized {
    fn spawn() -> Self;
    fn get(&self) -> f64;
    fn set(&mut self);
    fn iterate(&self) -> f64;

    /// Gives each entity a pair. Returns false if there are no relations, and then nothing below is run.
    fn relate(&mut self) -> bool {
        false
    }

    /// How many entities have the pair that they were given.
    fn look_up_pairs(&self) -> usize {
        0
    }

    fn reparent(&mut self) {}

    fn instantiate(&mut self) {}

    /// Finds a child by name, to show that names were kept up.
    fn position_at(&self, _path: [&str; 2]) -> Option<f64> {
        None
    }
}

const OPERATIONS: [&str; 7] =
    ["spawn", "get", "set", "iterate", "pair look-up", "reparent", "instantiate a prefab of 10, an entity"];
const ITERATE: usize = 3;

/// The best time so far for each operation, in nanoseconds an entity.
#[derive(Default)]
struct Best([Option<f64>; OPERATIONS.len()]);

impl Best {
    fn time<R>(&mut self, operation: usize, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = black_box(work());
        let each = start.elapsed().as_secs_f64() * 1e9 / ENTITIES as f64;
        self.0[operation] = Some(self.0[operation].map_or(each, |best| best.min(each)));
        result
    }

    fn round<C: Contender>(&mut self) {
        let mut world = self.time(0, C::spawn);
        let sum = (ENTITIES * (ENTITIES - 1) / 2) as f64;
        assert_eq!(self.time(1, || world.get()), sum);
        self.time(2, || world.set());
        for _ in 0..ITERATION_PASSES {
            assert_eq!(self.time(ITERATE, || black_box(&world).iterate()), 2.0 * ENTITIES as f64);
        }
        if world.relate() {
            assert_eq!(self.time(4, || world.look_up_pairs()), ENTITIES);
            self.time(5, || world.reparent());
            self.time(6, || world.instantiate());
            assert_eq!(world.position_at(["Hub7", "Entity107"]), Some(1.0));
            assert_eq!(world.position_at(["Copy7", "Part3"]), Some(0.0));
        }
    }
}

fn main() -> ExitCode {
    let [mut ours, mut hecs, mut flecs] = [(); 3].map(|()| Best::default());
    for _ in 0..ROUNDS {
        ours.round::<longshot::Longshot>();
        hecs.round::<bare_hecs::Hecs>();
        flecs.round::<flecs::Flecs>();
    }
    println!("| nanoseconds an entity | Longshot | hecs | flecs_ecs |\n| --- | --- | --- | --- |");
    for (index, operation) in OPERATIONS.iter().enumerate() {
        let cells = [&ours, &hecs, &flecs]
            .map(|best| best.0[index].map_or("none".into(), |time| format!("{time:.2}")));
        println!("| {operation} | {} |", cells.join(" | "));
    }
    let cost = ours.0[ITERATE].zip(hecs.0[ITERATE]).map_or(f64::NAN, |(ours, hecs)| ours / hecs);
    println!(
        "\nRead iteration takes {cost:.2} times as long as in bare hecs; the limit is {MOST_ITERATION_COST}."
    );
    if cost <= MOST_ITERATION_COST { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
