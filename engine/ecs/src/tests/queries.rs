use super::*;

fn house() -> World {
    let mut world =
        world_of(&["Room", "Room/Desk lamp", "Room/Shelf", "Room/Shelf/Box (old)", "Lamp", "Yard"]);
    record(&mut world, |edit| {
        edit.remove::<Light>(at(edit, "Room/Shelf"))?;
        edit.set(at(edit, "Room/Shelf"), Pose::default())?;
        edit.set(at(edit, "Lamp"), Prefab)?;
        let variant = edit.instantiate("Red lamp", None, at(edit, "Lamp"))?;
        edit.set(variant, Prefab)?;
        edit.instantiate("Porch", Some(at(edit, "Yard")), variant)?;
        edit.relate(at(edit, "Yard"), "Likes", at(edit, "Room/Shelf"))
    });
    world
}

#[test]
fn each_kind_of_term_matches_what_it_should() {
    let world = house();
    for (query, expected) in [
        ("Light, (ChildOf, Room)", "Room/Desk lamp"),
        ("!Light", "Room/Shelf"),
        ("Pose || (Likes, *), !(ChildOf, *)", "Yard"),
        ("Pose, ?Light", "Room/Shelf"),
        ("(IsA, Lamp)", "Yard/Porch"),
        ("(IsA, Red lamp), (IsA, *)", "Yard/Porch"),
        ("(*, Room/Shelf)", "Room/Shelf/Box (old), Yard"),
        ("(Likes, Shelf)", "Yard"),
        ("(Likes, Room.Shelf)", "Yard"),
        ("(Hates, *) || (ChildOf, Box (old)) || (ChildOf, \"Room/Desk lamp\")", ""),
        ("Pose(up)", "Room/Shelf/Box (old)"),
        ("Pose( self | up )", "Room/Shelf, Room/Shelf/Box (old)"),
        ("Pose(up Likes)", "Yard"),
        ("Likes(up, *)", "Yard/Porch"),
        ("Prefab", "Lamp, Red lamp"),
    ] {
        assert_eq!(paths(&world, world.select(query).unwrap()).join(", "), expected, "{query}");
    }
}

#[test]
fn an_error_points_at_its_column() {
    let world = house();
    for (query, message) in [
        ("", "column 1: expected a component or a pair, found the end"),
        ("Light,, Pose", "column 7: expected a component or a pair, found ','"),
        ("Light Pose", "column 7: expected ',' or '||', found 'P'"),
        ("(ChildOf Room)", "column 10: expected ',', found 'R'"),
        ("(ChildOf, Room", "column 15: expected ')', found the end"),
        ("Light(down)", "column 7: expected 'up' or 'self|up', found 'd'"),
        ("(Liké, *), Ligt", "column 12: there is no component named 'Ligt'"),
        ("(ChildOf, Attic)", "column 11: no entity is named 'Attic'"),
    ] {
        assert_eq!(world.select(query).unwrap_err().to_string(), message);
    }
}
