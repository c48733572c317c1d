use super::*;

type Change = fn(&mut Edit) -> Result<()>;

fn merged(ours: Change, theirs: Change) -> (World, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let unchanged: Change = |_| Ok(());
    let [base, ours, theirs] =
        [("base", unchanged), ("ours", ours), ("theirs", theirs)].map(|(name, change)| {
            let mut scene = open_with_cart(VERSION_1);
            change(&mut scene.world_mut().edit()).unwrap();
            let file = folder.path().join(name);
            std::fs::write(&file, text(scene.world())).unwrap();
            file
        });
    let merged = merge(&base, &ours, &theirs, &registry()).unwrap();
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
