//! Thousands of random edits, checked against what must always hold.

use fastrand::Rng;
use longshot_ecs::{RelationRules, Touched, Undo, Uuid};

use super::*;
use crate::ModelPrefab;
use crate::frame::{Instance, InstanceId};

/// Those of the models' nodes are among them.
const NAMES: [&str; 8] = ["Box", "Box 2", "Wheel", "Wheel 2", "Node", "Node 2", "a/b", ""];

fn import(edit: &mut Edit, random: &mut Rng, name: &str, parent: Option<Entity>) -> Result<()> {
    let (path, model) = if random.bool() { boxes() } else { (model_path(), cart()) };
    let root = Uuid::from_u128(xxhash_rust::xxh3::xxh3_128(path.as_str().as_bytes()));
    let prefab = edit.entity(root).map_or_else(|| ModelPrefab::new(root, &path, &model).spawn(edit), Ok)?;
    edit.instantiate(name, parent, prefab).map(drop)
}

fn random_pairs(edit: &mut Edit, random: &mut Rng, a: Entity, b: Entity) -> Result<()> {
    let relation = ["Likes", "ParkedAt"][random.usize(..2)];
    match random.u8(..6) {
        0 => {
            let (exclusive, symmetric) = (random.bool(), random.bool());
            edit.define_relation(relation, RelationRules { exclusive, symmetric, ..RelationRules::default() })
        }
        1..4 => edit.set_pair(a, relation, b, Aim { target: edit.id(b).into(), picture: model_path() }),
        _ => edit.relate(a, relation, b),
    }
}

/// `is_tangled` keeps to edits of the tree, and to a small one, where they run into each other.
fn random_edit(edit: &mut Edit, random: &mut Rng, is_tangled: bool) -> Result<()> {
    let all: Vec<Entity> = edit.iter().collect();
    let [Some(a), Some(b)] = [(); 2].map(|()| random.choice(&all).copied()) else {
        return edit.spawn("First", None, ()).map(drop);
    };
    let maybe_b = (random.u8(..4) > 0).then_some(b);
    let name = NAMES[random.usize(..NAMES.len())];
    let number = json!(random.f64() * 10.0);
    let kind = match (is_tangled, all.len()) {
        (true, ..45) => {
            [0, 3, 5, 6, 7, 11, 14, 17, 18, 21, 22, 22, 22, 22, 24, 25, 28, 30][random.usize(..18)]
        }
        (true, _) => [14, 17, 18, 21, 22, 22, 24, 25, 25][random.usize(..9)],
        (false, ..120) => random.u8(0..32),
        (false, _) => random.u8(8..28),
    };
    eprintln!("edit {kind}: '{}', '{}' ({}), '{name}'", edit.path(a), edit.path(b), maybe_b.is_some());
    match kind {
        0..3 => edit
            .spawn_with_id(
                Uuid::from_u128(random.u128(1..)),
                name,
                maybe_b,
                (Transform::IDENTITY, Block::default()),
            )
            .map(drop),
        3..5 => edit.instantiate(name, maybe_b, a).map(drop),
        5 => duplicate(edit, &[a, b]).map(drop),
        6 => paste(edit, &copy(edit, &[a])?, maybe_b).map(drop),
        7 => edit.set_base(a, maybe_b.or(edit.has::<components::Model>(a).then_some(b))),
        8 => edit.set_component(a, "Transform", &json!({"translation": [number, 0, 1]})),
        9 => edit.set_component(a, "PointLight", &json!({"lumens": number})),
        10 => edit.set_property(a, "Block.size.x", &number),
        11 => edit.set(a, Aim { target: edit.id(b).into(), picture: AssetRef::default() }),
        12 if edit.has::<components::Model>(a) => Ok(()),
        12 => edit.remove_component(a, ["Block", "PointLight", "Prefab", "Transform"][random.usize(..4)]),
        13 => edit.set(a, Prefab),
        14 => edit.rename(a, name),
        15..17 => crate::reparent(edit, a, maybe_b).map(drop),
        17 => edit.move_before(a, edit.parent(b), Some(b)),
        18 => random_pairs(edit, random, a, b),
        19 => edit.revert(a, ["Transform.translation", "Block"][random.usize(..2)]),
        20 => edit.apply_to_base(a, "Transform"),
        21 => edit.revert_all(a),
        22..24 => edit.set_parent(a, maybe_b),
        24 => edit.rename(a, edit.name(b).to_owned().as_str()),
        25..28 => edit.despawn(a),
        28..30 => edit.instantiate(name, maybe_b, edit.ancestors(a).last().unwrap_or(a)).map(drop),
        _ => import(edit, random, name, maybe_b),
    }
}

/// All that can be seen of a world, derived or not.
fn outline(world: &World) -> String {
    let describe = |entity| {
        assert_eq!(world.find(&world.path(entity)), Some(entity));
        assert_eq!(world.depth(entity), world.ancestors(entity).count());
        let components: Vec<_> =
            world.components(entity).iter().map(|info| world.component(entity, info.name)).collect();
        let described = |(name, target)| (world.pair_data(entity, &name, target), name, world.id(target));
        let pairs: Vec<_> = world.pairs(entity).into_iter().map(described).collect();
        format!(
            "{} {} {} {} {components:?} {pairs:?}\n",
            world.path(entity),
            world.id(entity),
            world.is_template(entity),
            world.is_part(entity)
        )
    };
    assert_eq!(world.iter().filter(|&entity| !world.is_template(entity)).count(), world.len());
    // Whether a model's nodes are folded makes no difference to anything else.
    world
        .iter()
        .filter(|&entity| !(world.is_generated(entity) && world.is_template(entity)))
        .map(describe)
        .collect()
}

/// What a renderer that was only ever told of changes has.
#[derive(Default)]
struct Mirror(std::collections::HashMap<InstanceId, Instance>);

impl Mirror {
    fn catch_up(&mut self, scene: &mut Scene) {
        let delta = scene.take_delta();
        if delta.reset {
            self.0.clear();
        }
        delta.removed.iter().for_each(|id| _ = self.0.remove(id));
        self.0.extend(&delta.instances);
        delta
            .moved
            .into_iter()
            .for_each(|(id, transform)| self.0.get_mut(&id).unwrap().transform = transform);
    }

    fn placements(&self) -> Vec<String> {
        let mut placements: Vec<_> =
            self.0.values().map(|instance| format!("{:?}", instance.transform)).collect();
        placements.sort();
        placements
    }
}

#[track_caller]
fn assert_same(found: &str, expected: &str) {
    let only_in = |a: &str, b: &str| {
        a.lines().filter(|&line| !b.lines().any(|other| line == other)).collect::<Vec<_>>().join("\n")
    };
    assert!(
        found == expected,
        "unexpected:\n{}\nmissing:\n{}",
        only_in(found, expected),
        only_in(expected, found)
    );
}

fn run(seed: u64, edits: usize, check_every: usize) {
    eprintln!("seed {seed}");
    let mut random = Rng::with_seed(seed);
    let mut scene = open_with_cart(VERSION_1);
    let mut models = [(model_path(), cart()), boxes()];
    scene.insert_model(boxes().0, boxes().1);
    let (first, first_outline) = (text(scene.world()), outline(scene.world()));
    let (mut history, mut mirror) = (Vec::<Undo>::new(), Mirror::default());
    let (mut journal, mut touched) = (Vec::new(), Vec::<Touched>::new());
    for step in 1..=edits {
        if random.u8(..100) == 0 {
            scene.world_mut().unfold_for("cart.glb/Body").unwrap();
        } else if random.u8(..20) == 0 {
            let (path, model) = models[random.usize(..2)].clone();
            if !scene.model_prefabs(&path).is_empty() {
                scene.add_model(path, model).unwrap();
            }
        }
        let before = scene.world().revision();
        match scene.world_mut().transaction(|edit| random_edit(edit, &mut random, seed % 2 == 1)) {
            Ok(((), undo)) => history.push(undo),
            Err(_) => assert_eq!(scene.world().revision(), before),
        }
        history.last().inspect(|undo| undo.touched(|written| touched.push(written)));
        if random.u8(..8) == 0
            && let Some(undo) = history.pop()
        {
            eprintln!("undo");
            scene.world_mut().replay(undo).unwrap().touched(|written| touched.push(written));
        }
        scene.fill_model_prefabs().unwrap();
        mirror.catch_up(&mut scene);
        if step % check_every == 0 {
            let saved = text(scene.world());
            models.reverse();
            let (mut reopened, mut rebuilt) = (open_with(&saved, &models), Mirror::default());
            rebuilt.catch_up(&mut reopened);
            assert_same(&text(reopened.world()), &saved);
            assert_same(&outline(reopened.world()), &outline(scene.world()));
            assert_eq!(mirror.placements(), rebuilt.placements());
            // A model that goes missing and comes back changes nothing.
            for (path, model) in &models[..usize::from(!reopened.model_prefabs(&models[0].0).is_empty())] {
                reopened.add_model(path.clone(), Arc::default()).unwrap();
                assert_same(&text(reopened.world()), &saved);
                reopened.add_model(path.clone(), model.clone()).unwrap();
                assert_same(&outline(reopened.world()), &outline(scene.world()));
            }
            journal.extend(
                JournalEntry::capture(scene.world().into(), touched.drain(..), true).into_line().unwrap(),
            );
        }
    }
    let (last, last_outline) = (text(scene.world()), outline(scene.world()));

    let [saved, entries] =
        [first.as_bytes(), &[&journal[..], b"{\"records\":[[\"cut sho"].concat()].map(|bytes| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            file
        });
    let recovered =
        open_with(&replay_journal(Some(saved.path()), entries.path(), &registry()).unwrap().text, &models);
    assert_same(&text(recovered.world()), &last);
    assert_same(&outline(recovered.world()), &last_outline);

    for (bytes, expected) in [(first, first_outline), (last, last_outline)] {
        history = history.into_iter().rev().map(|step| scene.world_mut().replay(step).unwrap()).collect();
        assert_same(&text(scene.world()), &bytes);
        assert_same(&outline(scene.world()), &expected);
    }
}

#[test]
fn undo_redo_files_journal_and_extraction_agree_after_random_edits() {
    // To find the very edit at fault, give its seed: then every step is checked.
    match std::env::var("LONGSHOT_SEED") {
        Ok(seed) => run(seed.parse().unwrap(), 200, 1),
        Err(_) => (0..20).for_each(|seed| run(seed, 200, 25)),
    }
}

/// Edits of every kind and values written in place, as in Play, with a save that reads on through the end of it.
fn play(seed: u64) {
    eprintln!("seed {seed}");
    let (mut random, mut scene, mut mirror) =
        (Rng::with_seed(seed), open_with_cart(VERSION_1), Mirror::default());
    scene.insert_model(boxes().0, boxes().1);
    let mut change = |scene: &mut Scene, is_playing: bool| {
        for _ in 0..if is_playing { random.u8(1..80) } else { 30 } {
            let lift = random.f64();
            let world = scene.world_mut();
            _ = match random.u8(..if is_playing { 6 } else { 1 }) {
                0..2 => world.transaction(|edit| random_edit(edit, &mut random, seed % 2 == 1)).map(drop),
                2..5 => random_edit(&mut world.edit(), &mut random, seed % 2 == 1),
                _ => world.edit().par_update::<Transform, ()>(|at, ()| at.translation.y += lift),
            };
            scene.fill_model_prefabs().unwrap();
        }
    };
    let text_at = |scene: &Scene, moment| {
        let (authored, mut bytes) = (scene.world().authored(Some(moment)), Vec::new());
        Outline::of(authored).write(pieces(authored), &path(), &Clone::clone, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    change(&mut scene, false);
    mirror.catch_up(&mut scene);
    let (saved, seen, placements) = (text(scene.world()), outline(scene.world()), mirror.placements());
    let moment = scene.world_mut().keep();
    change(&mut scene, true);
    mirror.catch_up(&mut scene);
    assert_same(&text_at(&scene, &moment), &saved);
    let (saving, played) = (scene.world_mut().keep_also(&moment), text(scene.world()));
    let late = scene.world_mut().keep();

    scene.restore(&moment).unwrap();
    mirror.catch_up(&mut scene);
    assert_same(&text(scene.world()), &saved);
    assert_same(&outline(scene.world()), &seen);
    assert_eq!(mirror.placements(), placements);
    assert_same(&text_at(&scene, &late), &played);
    change(&mut scene, false);
    assert_same(&text_at(&scene, &saving), &saved);
}

#[test]
fn a_kept_moment_reads_and_is_restored_as_it_was_whatever_follows() {
    match std::env::var("LONGSHOT_SEEDS") {
        Ok(seeds) => (0..seeds.parse().unwrap()).for_each(play),
        Err(_) => (0..60).for_each(play),
    }
}
