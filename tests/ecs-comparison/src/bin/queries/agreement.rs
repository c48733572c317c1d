//! Builds the same seeded worlds in Longshot and in flecs, and checks that the same expressions give the same rows.
//!
//! The expressions keep clear of four faults of flecs 4.1.2, where Longshot's own tests rely on brute force. Asked for
//! the targets of a transitive relation, it loses some if an entity has several, and more after an entity that has
//! none. Asked for the sources, it overwrites a variable target. And its `or|` matches entities with none of the components.

use std::collections::BTreeSet;

use fastrand::Rng;
use flecs_ecs::prelude as other;
use flecs_ecs::prelude::*;
use longshot_ecs::{Component, Expression, Prefab, RelationRules, World};

const WORLDS: u64 = 200;
const RANDOM_EXPRESSIONS: usize = 50;
const ENTITIES: usize = 24;
/// The first entities stay at the top, where a name is a path in both.
const LANDMARKS: usize = 3;
const TAGS: [&str; 3] = ["Block", "Spin", "Light"];

const EXPRESSIONS: &[&str] = &[
    "Block",
    "Block, !Spin",
    "Block, ?Spin",
    "Light || Spin, Block",
    "Light, (ChildOf, E0)",
    "Block, !(ChildOf, *)",
    "(IsA, Lamp)",
    "(IsA, $x), Light($x), $x != $this",
    "(Likes, *)",
    "(Likes, _), !(In, _)",
    "Block, (*, E1)",
    "Block, Spin(E0)",
    "Block, !Spin(E1)",
    "Block, Likes(E0, $x)",
    "Block, (ChildOf, $x), Spin($x)",
    "(Likes, $x), Likes($x, $this)",
    "Likes($this, $x), Likes($y, $x), $y != $this",
    "Likes($x, $this)",
    "(Likes, $x), (Near, $x)",
    "(Likes, $x), !Likes($x, $this)",
    "(Likes, $x), Likes($x, $y), Block($y)",
    "Likes($x, $y), Spin($x)",
    "(Likes, $this)",
    "(Near, $x), Near($x, $this)",
    "(In, E0)",
    "(In, E0|self)",
    "(In, $x)",
    "(In, $x), Spin($x)",
    "In(E2, $x), Block",
    "Block, !(In, E0)",
    "(Over, E1)",
    "Spin($x), Over($this, $x)",
    "Spin(up Over)",
    "Spin(up)",
    "Block, Spin(self|up)",
    "Block, !Spin(up ChildOf)",
    "Spin(up In)",
    "Block, Spin(cascade)",
    "(Likes, $x), Spin($x|up)",
    "Block, ?(Likes, $x)",
    "Block, ?(Likes, $x), Spin($x)",
    "Block, !{ (Likes, $_x), Spin($_x) }",
    "Block, !{ (Likes, $_x), !Spin($_x) }",
    "Block, $this == E0",
    "Block, $this != E0",
    "Block, $this == E0 || $this == E1",
    "Block, $this == \"E2\"",
    "Block, $this ~= \"E1\"",
    "Block, $this ~= \"!E1\"",
    "Block, Spin($this.E5)",
    "Block, !Spin($this.E5)",
    "Block, and|Lamp",
    "Block, not|Lamp",
];

#[derive(Component, Clone, Default, PartialEq)]
struct Block;

#[derive(Component, Clone, Default, PartialEq)]
struct Spin;

#[derive(Component, Clone, Default, PartialEq)]
struct Light;

/// The names of `$this`, `$x` and `$y`, empty where there is none.
type Rows = BTreeSet<[String; 3]>;
const VARIABLES: [&str; 3] = ["this", "x", "y"];

fn worlds(random: &mut Rng) -> longshot_ecs::Result<(World, other::World)> {
    let (mut ours, theirs) = (World::new(), other::World::new());
    ours.register::<Block>().and(ours.register::<Spin>()).and(ours.register::<Light>())?;
    let mut edit = ours.edit();
    let plain = RelationRules::default();
    edit.define_relation("Likes", plain)?;
    edit.define_relation("In", RelationRules { transitive: true, exclusive: true, ..plain })?;
    edit.define_relation("Over", RelationRules { transitive: true, ..plain })?;
    edit.define_relation("Near", RelationRules { symmetric: true, ..plain })?;
    let [likes, inside, over, near] = ["Likes", "In", "Over", "Near"].map(|name| theirs.entity_named(name));
    inside.add(flecs::Transitive).add(flecs::Exclusive);
    over.add(flecs::Transitive);
    near.add(flecs::Symmetric);
    let tags = TAGS.map(|name| theirs.entity_named(name));
    let lamp = (edit.spawn("Lamp", None, (Prefab, Light))?, theirs.prefab_named("Lamp").add(tags[2]));

    let mut all: Vec<(longshot_ecs::Entity, other::EntityView)> = Vec::new();
    for index in 0..ENTITIES {
        let name = format!("E{index}");
        let parent = (index >= LANDMARKS && random.u8(..3) > 0).then(|| all[random.usize(..index)]);
        let twin = theirs.entity_named(&name);
        let entity = if random.u8(..6) == 0 {
            twin.is_a(lamp.1);
            edit.instantiate(&name, parent.map(|parent| parent.0), lamp.0)?
        } else {
            edit.spawn(&name, parent.map(|parent| parent.0), ())?
        };
        if let Some(parent) = parent {
            twin.child_of(parent.1);
        }
        for (name, tag) in TAGS.into_iter().zip(tags).filter(|_| random.bool()) {
            edit.set_dynamic(entity, edit.registry().require(name)?.default.clone())?;
            twin.add(tag);
        }
        all.push((entity, twin));
    }
    for (name, relation, count) in
        [("Likes", likes, 40), ("In", inside, 30), ("Over", over, 40), ("Near", near, 12)]
    {
        for _ in 0..count {
            let (source, target) = (random.usize(..ENTITIES), random.usize(..ENTITIES));
            // flecs allows no cycle in a transitive relation.
            if name == "Likes" || source > target {
                edit.relate(all[source].0, name, all[target].0)?;
                all[source].1.add((relation, all[target].1));
            }
        }
    }
    Ok((ours, theirs))
}

/// Each term is about a variable that an earlier one filled, since flecs's meaning depends on the order otherwise.
fn expression(random: &mut Rng) -> String {
    let pick = |random: &mut Rng, all: &[&'static str]| all[random.usize(..all.len())];
    let (mut known, mut fresh) = (vec!["$this"], vec!["$y", "$x"]);
    let mut terms = vec![pick(random, &TAGS).to_owned()];
    for _ in 0..random.usize(1..5) {
        let (source, other) =
            (pick(random, &known), pick(random, &[&known[..], &["E0", "E1", "E2"]].concat()));
        let (tag, relation) =
            (pick(random, &TAGS), pick(random, &["Likes", "Likes", "In", "Near", "ChildOf"]));
        let not = pick(random, &["", "", "!"]);
        terms.push(match random.usize(..10) {
            0..=3 if !fresh.is_empty() => {
                let new = fresh.remove(fresh.len() - 1);
                known.push(new);
                if relation == "In" {
                    terms.push(format!("In({source}, _), In({source}, {new})"));
                    continue;
                }
                let (from, to) = if random.u8(..3) == 0 { (new, source) } else { (source, new) };
                format!("{relation}({from}, {to})")
            }
            4 if source != other => format!("{not}{relation}({source}, {other})"),
            5 if source != other => format!("{source} != {other}"),
            6 => format!("{not}{tag}({source}|{})", pick(random, &["up", "self|up", "up In"])),
            7 => format!("{tag}({source}) || {}({source})", pick(random, &TAGS)),
            8 => format!("{not}{relation}({source}, _)"),
            _ => format!("{not}{tag}({other})"),
        });
    }
    terms.join(", ")
}

fn our_rows(world: &World, text: &str) -> Result<Rows, String> {
    let rows = Expression::parse(text)
        .and_then(|query| query.rows(world, usize::MAX))
        .map_err(|error| error.to_string())?;
    let columns = VARIABLES.map(|name| rows.variables().position(|own| own == name));
    let names = |row: &[longshot_ecs::Binding]| {
        columns.map(|column| column.map_or("", |column| row[column].name(world)).to_owned())
    };
    Ok(rows.iter().map(names).collect())
}

fn their_rows(world: &other::World, text: &str) -> Result<Rows, String> {
    let query = world.query::<()>().expr(text).try_build().ok_or("refused")?;
    let [_, x, y] = VARIABLES.map(|name| query.find_var(name));
    let mut rows = Rows::new();
    query.run(|mut table| {
        while table.next() {
            // An unset variable holds the wildcard.
            let name = |variable| {
                Some(table.get_var(variable)).filter(|entity| *entity.id() != 0).map(|entity| entity.name())
            };
            let [x, y] =
                [x, y].map(|variable| variable.and_then(name).filter(|name| name != "*").unwrap_or_default());
            let these: Vec<_> = (0..table.count()).map(|row| table.entity(row).name()).collect();
            let these = if these.is_empty() { vec![String::new()] } else { these };
            rows.extend(these.into_iter().map(|this| [this, x.clone(), y.clone()]));
        }
    });
    Ok(rows)
}

/// Prints the first differences and a summary. Returns whether all agree.
pub fn check() -> bool {
    let (mut asked, mut with_results, mut differing) = (0, 0, BTreeSet::new());
    for seed in 0..WORLDS {
        let mut random = Rng::with_seed(seed);
        let (ours, theirs) = worlds(&mut random).unwrap();
        let at_random = std::iter::repeat_with(|| expression(&mut random)).take(RANDOM_EXPRESSIONS);
        for text in EXPRESSIONS.iter().map(|&text| text.to_owned()).chain(at_random) {
            let (ours, theirs) = (our_rows(&ours, &text), their_rows(&theirs, &text));
            asked += 1;
            with_results += usize::from(ours.as_ref().is_ok_and(|rows| !rows.is_empty()));
            if ours != theirs && differing.insert(text.clone()) && differing.len() <= 40 {
                match (ours, theirs) {
                    (Ok(ours), Ok(theirs)) => {
                        let only = [(&ours, &theirs), (&theirs, &ours)].map(|(a, b)| a.difference(b).next());
                        println!(
                            "seed {seed}: {text}: only in Longshot {:?}, only in flecs {:?}",
                            only[0], only[1]
                        );
                    }
                    (ours, theirs) => println!("seed {seed}: {text}: {:?}, {:?}", ours.err(), theirs.err()),
                }
            }
        }
    }
    println!(
        "Of {asked} queries, {with_results} of them with results, {} differ from flecs.",
        differing.len()
    );
    differing.is_empty()
}
