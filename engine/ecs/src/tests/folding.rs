use super::*;

/// Each node's name, parent and lumens.
#[derive(Clone)]
struct Lamps(Vec<(&'static str, Option<u32>, f32)>);

impl Blueprint for Lamps {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn ids(&self) -> Vec<Uuid> {
        (1..=self.0.len() as u128).map(Uuid::from_u128).collect()
    }

    fn parent(&self, node: u32) -> Option<u32> {
        self.0[node as usize].1
    }

    fn name(&self, node: u32) -> &str {
        self.0[node as usize].0
    }

    fn components(&self, node: u32, out: &mut Components<'_>) {
        out.add(lit(self.0[node as usize].2));
    }
}

fn lamps(lumens: f32) -> Lamps {
    Lamps(vec![("Arm", None, lumens), ("Bulb", Some(0), lumens), ("Foot", None, lumens)])
}

/// The prefab `Model`, and its instance `Copy`.
fn placed(lamps: Lamps, is_folded: bool) -> World {
    let mut world = World::new();
    let edit = &mut world.edit();
    let root = edit.spawn_with_id(Uuid::from_u128(1 << 100), "Model", None, (Prefab,)).unwrap();
    if is_folded {
        edit.generate_folded(root, Folded::new(lamps).unwrap()).unwrap();
    } else {
        let mut batch = Batch::new();
        for (id, (name, parent, lumens)) in lamps.ids().into_iter().zip(lamps.0) {
            let row = batch.push(id, name, parent);
            batch.set(row, lit(lumens));
        }
        edit.generate(root, batch).unwrap();
    }
    let copy = edit.spawn_with_id(Uuid::from_u128(2 << 100), "Copy", None, ()).unwrap();
    edit.set_base(copy, Some(root)).unwrap();
    world
}

#[test]
fn folded_nodes_give_the_same_parts_as_generated_entities() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..50 {
        let names = ["", "Entity", "Entity 2", "A", "A 2", "A 3", "A 4", "A 9", "A 02"];
        let node = |row: u32| {
            let parent = (row > 0 && random.bool()).then(|| random.u32(..row.min(3)));
            (names[random.usize(..names.len())], parent, row as f32)
        };
        let lamps = Lamps((0..40).map(node).collect());
        let [folded, generated] = [true, false].map(|is_folded| placed(lamps.clone(), is_folded));
        let parts = |world: &World| {
            let described = |part| {
                let original = world.original(part).map(|original| (original.id(), original.path()));
                (world.path(part), world.id(part), world.place(part), world.cloned::<Light>(part), original)
            };
            world.subtree(at(world, "Copy")).map(described).collect::<Vec<_>>()
        };
        assert_eq!(parts(&folded), parts(&generated));
        assert_eq!((folded.len_with_templates(), generated.len_with_templates()), (42, 82));
    }
}

#[test]
fn overrides_undo_and_reloads_leave_a_prefab_folded() {
    let mut world = placed(lamps(1.0), true);
    let undo = record(&mut world, |edit| {
        edit.set(at(edit, "Copy/Foot"), lit(5.0))?;
        edit.rename(at(edit, "Copy/Arm/Bulb"), "Lamp")?;
        edit.set_parent(at(edit, "Copy/Foot"), None)?;
        edit.despawn(at(edit, "Copy/Arm"))
    });
    let root = at(&world, "Model");
    world.edit().generate_folded(root, Folded::new(lamps(2.0)).unwrap()).unwrap();
    assert_eq!((tree(&world, "Copy").len(), lumens(&world, "Foot")), (1, 5.0));
    let foot = at(&world, "Foot");
    assert_eq!(world.edit().apply_to_base(foot, "Light"), Err(Error::Generated("Model/Foot".into())));
    world.replay(undo).unwrap();
    let whole = ["Copy", "Copy/Arm", "Copy/Arm/Bulb", "Copy/Foot"];
    assert_eq!((tree(&world, "Copy"), lumens(&world, "Copy/Foot")), (whole.map(String::from).into(), 2.0));

    let undo = record(&mut world, |edit| edit.despawn_all(&[at(edit, "Copy"), root]));
    world.replay(undo).unwrap();
    assert_eq!((tree(&world, "Copy"), world.len_with_templates()), (whole.map(String::from).into(), 5));
    assert!(Folded::new(lamps(-1.0)).is_err() && Folded::new(Lamps(vec![("A", Some(0), 1.0)])).is_err());
}

#[test]
fn nodes_are_unfolded_when_they_are_needed_as_entities() {
    let needs: [fn(&mut Edit) -> Result<()>; 4] = [
        |edit| edit.remove::<Prefab>(at(edit, "Model")),
        |edit| edit.spawn("Shade", Some(at(edit, "Model")), ()).map(drop),
        |edit| {
            let shelf = edit.spawn("Shelf", None, ())?;
            edit.set_parent(at(edit, "Model"), Some(shelf))
        },
        |edit| {
            let (mut record, mut batch) = (Record::new(Uuid::new_v4()), Batch::new());
            (record.own, record.is_a) = (Some(("Spare".into(), Place::default())), Some(Uuid::from_u128(1)));
            batch.push_record(record);
            edit.spawn_batch(None, batch).map(|_| assert_eq!(tree(edit, "Spare"), ["Spare", "Spare/Bulb"]))
        },
    ];
    for need in needs {
        let mut world = placed(lamps(1.0), true);
        need(&mut world.edit()).unwrap();
        assert_eq!(world.base(at(&world, "Copy/Arm/Bulb")), Some(world.require(Uuid::from_u128(2)).unwrap()));
    }

    let mut world = placed(lamps(1.0), true);
    let (bulb, revision) = (at(&world, "Copy/Arm/Bulb"), world.revision());
    world.unfold_for("Model/Arm").unwrap();
    assert_eq!((world.base(bulb), world.revision()), (Some(at(&world, "Model/Arm/Bulb")), revision));
}

#[test]
fn a_query_names_the_same_entities_whether_or_not_a_prefab_was_folded() {
    let mut world = placed(lamps(1.0), true);
    let bulb = at(&world, "Copy/Arm/Bulb");
    for _ in 0..2 {
        assert_eq!(world.select("(ChildOf, Arm)").unwrap().first(), Some(&bulb));
        world.unfold_for_query("Light(Model/Arm/Bulb), $this == Copy/Arm/Bulb").unwrap();
        assert_eq!(world.select("Light(Model/Arm/Bulb), $this == Copy/Arm/Bulb").unwrap(), [bulb]);
    }
}

#[test]
fn an_instance_that_is_most_of_a_large_world_is_not_logged_part_by_part() {
    let mut world = placed(lamps(1.0), true);
    let (root, cursor) = (at(&world, "Model"), world.change_cursor());
    let nodes = (0..70_000).map(|row| ("", (row >= 100).then_some(row % 100), 1.0));
    world.edit().generate_folded(root, Folded::new(Lamps(nodes.collect())).unwrap()).unwrap();
    assert_eq!((world.len(), world.changes_since(cursor)), (70_001, None));
}
