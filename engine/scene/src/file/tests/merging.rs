use super::*;

type Change = fn(&mut Edit) -> Result<()>;

fn merged(ours: Change, theirs: Change) -> (World, Vec<String>) {
    merged_from(|_| Ok(()), [ours, theirs], true)
}

/// `start` makes the base.
pub(super) fn merged_from(
    start: Change,
    [ours, theirs]: [Change; 2],
    has_model: bool,
) -> (World, Vec<String>) {
    let mut scene = open_with_cart(VERSION_1);
    start(&mut scene.world_mut().edit()).unwrap();
    let start = text(scene.world());
    let folder = tempfile::tempdir().unwrap();
    let unchanged: Change = |_| Ok(());
    let [base, ours, theirs] =
        [("base", unchanged), ("ours", ours), ("theirs", theirs)].map(|(name, change)| {
            let mut scene = open_with_cart(&start);
            change(&mut scene.world_mut().edit()).unwrap();
            let file = folder.path().join(name);
            std::fs::write(&file, text(scene.world())).unwrap();
            file
        });
    let load =
        |file: &Path, _: &_| (has_model && file == model_path().path()).then(|| asset::Model::clone(&cart()));
    let merged = merge([&base, &ours, &theirs], &path(), &registry(), &load).unwrap();
    let scene = open_with_cart(&merged.text);
    assert_eq!(text(scene.world()), merged.text, "a merge is laid out as a save is");
    (scene.world().clone(), merged.conflicts.iter().map(ToString::to_string).collect())
}

#[test]
fn additions_and_different_fields_merge_cleanly() {
    let (world, conflicts) = merged(
        |edit| {
            edit.spawn("Box", Some(at(edit, "Room")), (Block::default(),))?;
            edit.relate(at(edit, "Room"), "Likes", at(edit, "Cart"))?;
            edit.despawn(at(edit, "Cart/Chassis/Wheel/Flag"))?;
            edit.rename(at(edit, "Room/Crate"), "Chest")?;
            set(edit, "Room", "Transform.scale", json!([2, 2, 2]))?;
            set(edit, "Cart/Chassis/Wheel", "Transform.scale", json!([3, 3, 3]))
        },
        |edit| {
            edit.spawn("Box", Some(at(edit, "Room")), (PointLight::default(),))?;
            edit.set_parent(at(edit, "Room/Crate"), None)?;
            set(edit, "Room", "Transform.translation", json!([1, 1, 1]))?;
            set(edit, "Cart/Chassis/Wheel", "Transform.translation", json!([4, 4, 4]))
        },
    );
    assert_eq!(conflicts, [""; 0]);
    assert_eq!(tree(&world, "Room")[3..], ["Room/Box", "Room/Box 2"]);
    assert!(world.find("Chest").is_some() && world.find("Cart/Chassis/Wheel/Flag").is_none());
    assert_eq!(world.authored_pairs().count(), 2);
    for (path, expected) in [("Room", [1.0, 2.0]), ("Cart/Chassis/Wheel", [4.0, 3.0])] {
        assert_eq!(
            ["translation", "scale"].map(|field| get(&world, path, &format!("Transform.{field}.x"))),
            expected
        );
    }
}

#[test]
fn a_true_conflict_is_listed_by_entity_and_field_and_the_rest_merges() {
    let (world, conflicts) = merged(
        |edit| set(edit, "Room/Crate", "Block.size", json!([5, 5, 5])),
        |edit| {
            set(edit, "Room/Crate", "Block.size", json!([6, 6, 6]))
                .and(edit.rename(at(edit, "Cart"), "Wagon"))
        },
    );
    let [conflict] = &conflicts[..] else { panic!("{conflicts:?}") };
    assert!(
        conflict.starts_with("Room/Crate (") && conflict.contains("Block.size: ours has [5.0,5.0,5.0]"),
        "{conflict}"
    );
    assert!(get(&world, "Room/Crate", "Block.size.x") == 5.0 && world.find("Wagon").is_some());
}

#[test]
fn what_one_side_deleted_and_the_other_used_is_kept_and_listed() {
    let delete: Change = |edit| edit.despawn(at(edit, "Room/Crate"));
    let uses: [Change; 2] = [
        |edit| set(edit, "Room/Crate", "Block.size.x", json!(9)),
        |edit| edit.spawn("Lid", Some(at(edit, "Room/Crate")), ()).map(drop),
    ];
    for (ours, theirs) in uses.into_iter().flat_map(|change| [(delete, change), (change, delete)]) {
        let (world, conflicts) = merged(ours, theirs);
        assert!(
            conflicts.len() == 1
                && conflicts[0].starts_with("Room/Crate")
                && conflicts[0].contains("deleted")
        );
        assert!(world.find("Room/Crate").is_some());
    }
}

fn delete(edit: &mut Edit, path: &str) -> Result<()> {
    edit.despawn(at(edit, path))
}

fn aim_at(edit: &mut Edit, path: &str) -> Result<()> {
    let target = edit.id(at(edit, path)).into();
    edit.spawn("User", None, (Aim { target, ..Aim::default() },)).map(drop)
}

fn add_under(edit: &mut Edit, path: &str) -> Result<()> {
    edit.spawn("User", Some(at(edit, path)), ()).map(drop)
}

/// Adds `Lamp/Bulb/Wire`, and `Kit` with a lamp and a cart in it, of which `Set` is an instance.
fn nested(edit: &mut Edit) -> Result<()> {
    edit.spawn("Wire", Some(at(edit, "Lamp/Bulb")), ())?;
    let kit = edit.spawn("Kit", None, (Prefab,))?;
    edit.instantiate("Light", Some(kit), at(edit, "Lamp"))?;
    edit.instantiate("Cart", Some(kit), at(edit, "cart.glb"))?;
    edit.instantiate("Set", None, kit).map(drop)
}

#[test]
fn every_use_of_what_the_other_side_deleted_is_a_conflict_that_loses_nothing() {
    thread_local!(static PATHS: std::cell::Cell<[&'static str; 2]> = const { std::cell::Cell::new([""; 2]) });
    let deleting: Change = |edit| delete(edit, PATHS.get()[0]);
    let uses: [Change; 8] = [
        |edit| edit.set_component(at(edit, PATHS.get()[1]), "Block", &json!({"size": [7, 7, 7]})),
        |edit| edit.rename(at(edit, PATHS.get()[1]), "Renamed"),
        |edit| add_under(edit, PATHS.get()[1]),
        |edit| edit.set_parent(at(edit, "Anchor"), Some(at(edit, PATHS.get()[1]))),
        |edit| aim_at(edit, PATHS.get()[1]),
        |edit| edit.instantiate("User", None, at(edit, PATHS.get()[1])).map(drop),
        |edit| {
            let key =
                json!({"keys": [{"position": [0, 0, 0], "look_at": edit.id(at(edit, PATHS.get()[1]))}]});
            edit.set_component(at(edit, "Anchor"), "CameraTrack", &key)
        },
        |edit| edit.set_singleton(Aim { target: edit.id(at(edit, PATHS.get()[1])).into(), ..Aim::default() }),
    ];
    let start: Change = |edit| nested(edit).and(edit.spawn("Anchor", None, ()).map(drop));
    for paths in [
        ["Room/Crate", "Room/Crate"],
        ["Room", "Room/Desk lamp/Bulb"],
        ["Lamp/Bulb", "Room/Desk lamp/Bulb"],
        ["Lamp/Bulb", "Room/Desk lamp/Bulb/Wire"],
        ["Lamp/Bulb", "Set/Light/Bulb/Wire"],
        ["Kit/Light/Bulb", "Set/Light/Bulb"],
        ["Kit/Cart", "Set/Cart/Body/Wheel 2"],
        ["Room/Desk lamp/Bulb", "Room/Desk lamp/Bulb"],
        ["Room/Desk lamp/Bulb", "Room/Desk lamp/Bulb/Wire"],
        ["Cart/Chassis", "Cart/Chassis/Wheel"],
        ["Cart", "Cart/Chassis/Wheel"],
    ] {
        PATHS.set(paths);
        for (kind, using) in uses.into_iter().enumerate() {
            let (alone, _) = merged_from(start, [using, |_| Ok(())], true);
            for sides in [[deleting, using], [using, deleting]] {
                let (world, conflicts) = merged_from(start, sides, true);
                let case = format!("{paths:?}, use {kind}: {conflicts:?}");
                assert!(conflicts.iter().any(|conflict| conflict.contains("deleted in")), "{case}");
                let used = if kind == 1 {
                    format!("{}/Renamed", paths[1].rsplit_once('/').unwrap().0)
                } else {
                    paths[1].into()
                };
                let [kept, expected] = [&world, &alone].map(|world| world.find(&used).expect(&case));
                assert_eq!(
                    world.record(world.id(kept)).is_some(),
                    alone.record(alone.id(expected)).is_some(),
                    "{case}"
                );
                assert_eq!(world.cloned::<Block>(kept), alone.cloned(expected), "{case}");
                for user in alone.iter().filter(|&user| ["User", "Anchor"].contains(&alone.name(user))) {
                    assert!(world.find(&alone.path(user)).is_some(), "{case}");
                }
            }
        }
        let relating: Change = |edit| edit.relate(at(edit, "Anchor"), "Likes", at(edit, PATHS.get()[1]));
        let (world, conflicts) = merged_from(start, [deleting, relating], true);
        assert!(conflicts.len() == 1 && conflicts[0].starts_with("Anchor ("), "{paths:?}: {conflicts:?}");
        assert!(world.authored_pairs().all(|pair| pair.relation != "Likes"));
    }
}

#[test]
fn a_prefab_or_an_instance_comes_back_whole() {
    let (world, conflicts) = merged(
        |edit| delete(edit, "Room/Desk lamp").and_then(|()| delete(edit, "Lamp")),
        |edit| edit.instantiate("Spare", None, at(edit, "Lamp")).map(drop),
    );
    assert_eq!((conflicts.len(), tree(&world, "Spare")), (1, vec!["Spare".into(), "Spare/Bulb".into()]));

    let (world, _) = merged(|edit| delete(edit, "Cart"), |edit| aim_at(edit, "Cart"));
    assert_eq!(tree(&world, "Cart"), tree(open_with_cart(VERSION_1).world(), "Cart"));
    assert_eq!(world.targets(at(&world, "Cart"), "ParkedAt"), [at(&world, "Room")]);
}

#[test]
fn a_deletion_that_touches_no_new_work_merges_cleanly() {
    let cases: [[Change; 2]; 5] = [
        // The base overrides the bulb, and aims at the wheel.
        [|edit| delete(edit, "Lamp/Bulb"), |edit| edit.rename(at(edit, "Room/Desk lamp"), "Lantern")],
        [|edit| delete(edit, "Lamp/Bulb"), |edit| edit.revert_all(at(edit, "Room/Desk lamp"))],
        [|edit| delete(edit, "Lamp/Bulb"), |edit| delete(edit, "Room/Desk lamp/Bulb")],
        [|edit| delete(edit, "Cart/Chassis/Wheel"), |edit| set(edit, "Room/Crate", "Block.size.x", json!(9))],
        [|edit| delete(edit, "Cart/Chassis/Wheel"), |edit| add_under(edit, "Cart/Chassis/Pole")],
    ];
    for [one, other] in cases {
        for (world, conflicts) in [merged(one, other), merged(other, one)] {
            assert_eq!(conflicts, [""; 0]);
            assert!(world.find("Lamp/Bulb").is_none() || world.find("Cart/Chassis/Wheel").is_none());
        }
    }
}

#[test]
fn without_the_model_a_part_that_may_be_gone_is_a_conflict_that_names_it() {
    let using: Change = |edit| add_under(edit, "Cart/Chassis/Wheel");
    let (_, conflicts) = merged_from(|_| Ok(()), [|edit| delete(edit, "Cart/Chassis"), using], false);
    assert!(conflicts.len() == 1 && conflicts[0].contains("cart.glb"), "{conflicts:?}");
    assert_eq!(merged_from(|_| Ok(()), [|edit| delete(edit, "Lamp/Bulb"), using], false).1, [""; 0]);
}

#[test]
fn changes_that_only_clash_together_are_conflicts_too() {
    let (world, conflicts) = merged(
        |edit| edit.set_parent(at(edit, "Room"), Some(at(edit, "Cart"))),
        |edit| edit.set_parent(at(edit, "Cart"), Some(at(edit, "Room"))),
    );
    assert!(conflicts.len() == 1 && conflicts[0].contains("cycle") && world.find("Cart/Room").is_some());
    let (world, conflicts) = merged(
        |edit| edit.relate(at(edit, "Cart"), "ParkedAt", at(edit, "Room/Crate")),
        |edit| edit.relate(at(edit, "Cart"), "ParkedAt", at(edit, "Room/Desk lamp")),
    );
    assert!(conflicts.len() == 1 && conflicts[0].contains("ParkedAt"));
    assert_eq!(world.targets(at(&world, "Cart"), "ParkedAt"), [at(&world, "Room/Crate")]);
}

#[test]
fn an_entity_that_a_conflict_keeps_gets_its_references_back() {
    let (delete, rename): (Change, Change) =
        (|edit| edit.despawn(at(edit, "Cart")), |edit| edit.rename(at(edit, "Cart"), "Wagon"));
    for (ours, theirs) in [(delete, rename), (rename, delete)] {
        let (world, conflicts) = merged(ours, theirs);
        let target = world.cloned::<Aim>(at(&world, "Room/Crate")).unwrap().target;
        assert_eq!((world.entity(target), conflicts.len()), (Some(at(&world, "Wagon/Chassis/Wheel")), 1));
    }
    let (world, conflicts) = merged(delete, |edit| set(edit, "Room/Crate", "Block.size.x", json!(3)));
    assert_eq!((get(&world, "Room/Crate", "Aim.target"), conflicts.len()), (Value::Null, 0));
}

#[test]
fn a_thing_that_both_sides_gave_another_material_keeps_ours_alone() {
    use crate::materials::{MADE_OF, Surface};
    fn wear(edit: &mut Edit, material: &str) -> Result<()> {
        edit.relate(at(edit, "Crate"), MADE_OF, at(edit, material))
    }
    let start: Change = |edit| {
        edit.spawn("Crate", None, (Block::default(),))?;
        ["Oak", "Brick", "Slate"]
            .iter()
            .try_for_each(|name| edit.spawn(name, None, (Surface::default(),)).map(drop))?;
        wear(edit, "Oak")
    };
    let (world, conflicts) =
        merged_from(start, [|edit| wear(edit, "Brick"), |edit| wear(edit, "Slate")], true);
    assert_eq!(world.targets(at(&world, "Crate"), MADE_OF), [at(&world, "Brick")]);
    assert!(conflicts.len() == 1 && conflicts[0].contains("different targets"), "{conflicts:?}");
}
