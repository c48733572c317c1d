use super::*;

#[test]
fn each_kind_of_term_matches_what_it_should() {
    let world = town();
    for (query, expected) in [
        ("Light, (ChildOf, Room)", "Room/Desk lamp"),
        ("Block, !Spin", "Room/Shelf, Shed/Bench"),
        ("Spin || (Likes, *), !(ChildOf, *)", "Room, Ann, Bob, Cy"),
        ("Aim, ?Light", "Shed/Bench"),
        ("(IsA, Lamp)", "Shed/Porch"),
        ("(IsA, Lamp|self)", ""),
        ("(IsA, Red lamp), (IsA, *)", "Shed/Porch"),
        ("(IsA, $base), Light($base)", "Shed/Porch"),
        ("(*, Room/Shelf)", "Room/Shelf/Box (old), Cy"),
        ("(Likes, Shelf), (Likes, Room.Shelf)", "Cy"),
        ("(ChildOf, Box (old)) || (ChildOf, \"Room/Desk lamp\")", ""),
        ("Block(up)", "Room/Shelf/Box (old)"),
        ("Aim( self | up ) || Block($this|up ChildOf)", "Room/Shelf/Box (old), Shed/Bench"),
        ("Block(up Likes)", "Cy"),
        ("In(up, *)", "Shed/Bench, Shed/Porch"),
        ("Prefab", "Lamp, Red lamp"),
        ("Block, (ChildOf, $room), Spin($room)", "Room/Shelf"),
        ("(Likes, $x), Likes($x, $this)", "Ann, Bob"),
        ("Likes($this, $x), Likes($y, $x), $y != $this", "Bob, Cy"),
        ("Likes(_, $this), !Block", "Ann, Bob"),
        ("Aim, Spin(Room)", "Shed/Bench"),
        ("Aim, Spin(Shed)", ""),
        ("Aim, !Spin(Shed), Spin(Box (old))", "Shed/Bench"),
        ("Spin(Room)", ""),
        ("Aim, Spin($), Spin(Spin), Spin.speed($) == 9, !Block($)", "Shed/Bench"),
        ("$this == Shed || $this == Room/Desk lamp", "Room/Desk lamp, Shed"),
        ("$this == \"Shelf\"", "Room/Shelf"),
        ("$this ~= \"Sh\", $this ~= \"!elf\"", "Shed"),
        ("(Likes, _), !{ (Likes, $x), Block($x) }", "Ann, Bob"),
        ("(Likes, _), !{ (Likes, $x), !Likes($x, $this) }", "Ann, Bob"),
        ("(Likes, _), ?(In, $place), Block($place)", "Bob, Cy"),
        ("(In, Room)", "Shed, Ann"),
        ("(In, Room|self)", "Shed"),
        ("(In, $place), Spin($place)", "Shed, Ann"),
        ("In(Ann, $this)", "Room, Shed"),
        ("($r, Room), $r != ChildOf", "Shed"),
        ("$c($this), $c(Bench), $c != Block", "Shed/Bench"),
        ("Block($this.Shelf)", "Room"),
        ("Spin, !Spin($this.Shelf.Box (old))", "Room/Shelf/Box (old)"),
        ("and|Box (old)", "Room/Shelf/Box (old)"),
        ("or|Lamp, not|Bench", "Room/Desk lamp, Shed/Porch"),
        ("Light.lumens > 500", "Shed/Porch"),
        ("Light.lumens == 0.1, Light.lumens <= .1, Light.lumens>-1e3", "Room/Desk lamp"),
        ("Light.shadows, Light.mode == flicker, Light.label ~= \"m, l\"", "Room/Desk lamp"),
        ("Light.color.x < 1, Light.color == [0, 0, 0], Light.shadows != true", "Shed/Porch"),
        ("Spin.speed(up) >= 3, Spin.speed < Spin.speed(Room)", "Room/Shelf/Box (old)"),
        ("(Aim.target, $x), Spin($x), Aim.target == Room, Aim.target != null", "Shed/Bench"),
        ("Aim.target(_, $this)", "Room"),
        ("(Likes, *).Spin.speed > 5", "Cy"),
        ("Spin, order_by(Spin.speed)", "Room/Shelf/Box (old), Room"),
        ("Light || Aim, order_by(Light.lumens desc)", "Shed/Porch, Room/Desk lamp, Shed/Bench"),
        ("Block || Spin, ?Spin(cascade|desc)", "Room/Shelf/Box (old), Room/Shelf, Shed/Bench, Room"),
    ] {
        let found = world.select(query).unwrap_or_else(|error| panic!("{query}: {error}"));
        assert_eq!(paths(&world, &found), expected, "{query}");
    }
}

#[test]
fn rows_have_a_column_for_each_variable_and_star() {
    let world = town();
    for (query, limit, expected) in [
        ("(Likes, $x), ?(In, $y|self)", 9, "this x y: Ann Bob Shed, Bob Ann , Cy Shelf , Cy Ann "),
        ("$this == Cy, (Likes, *), (Likes, _), (Likes, $_x)", 9, "this *: Cy Shelf, Cy Ann"),
        ("$r(Ann, $x), $r == In", 9, "r x: In Shed"),
        ("Spin(Room)", 9, ": "),
        ("Spin || Block, order_by(Spin.speed)", 1, "this: Box (old)"),
    ] {
        let rows = Expression::parse(query).unwrap().rows(&world, limit).unwrap();
        let line = |row: &[Binding]| row.iter().map(|cell| cell.name(&world)).collect::<Vec<_>>().join(" ");
        let lines: Vec<_> = rows.iter().map(line).collect();
        assert_eq!(
            format!("{}: {}", rows.variables().collect::<Vec<_>>().join(" "), lines.join(", ")),
            expected
        );
        assert_eq!((rows.is_empty(), rows.is_partial()), (false, limit == 1));
    }
}

#[test]
fn an_error_points_at_its_column() {
    let world = town();
    for (query, message) in [
        ("", "column 1: expected a component or a pair, found the end"),
        ("Light,, Spin", "column 7: expected a component or a pair, found ','"),
        ("Light Spin", "column 7: expected ',' or '||', found 'S'"),
        ("(ChildOf Room)", "column 10: expected ',', found 'R'"),
        ("(ChildOf, Room", "column 15: expected ')', found the end"),
        ("!{ Light", "column 9: expected '}', found the end"),
        ("Light(self|down)", "column 12: expected 'self', 'up' or 'cascade', found 'd'"),
        ("$é == Room, Ligt", "column 13: there is no component named 'Ligt'"),
        ("(ChildOf, Attic)", "column 11: no entity is named 'Attic'"),
        ("Light(Attic)", "column 7: no entity is named 'Attic'"),
        ("Light, !(Hates, *)", "column 10: there is no relation named 'Hates'"),
        ("Light(up Hates)", "column 10: there is no relation named 'Hates'"),
        ("Likes", "column 1: Likes is a relation; give it a target, as in (Likes, *)"),
        ("Spin.sped > 1", "column 1: there is no member named 'Spin.sped'; Spin has speed"),
        (
            "Light.color.w > 1",
            "column 1: there is no member named 'Light.color.w'; Light has lumens, color, shadows, label, mode",
        ),
        ("Spin.speed > fast", "column 14: expected a number, found 'fast'"),
        ("Light.mode == off", "column 15: expected one of steady, flicker, found 'off'"),
        ("Light.shadows > true", "column 1: Light.shadows is neither a number nor text; use '==' or '!='"),
        ("($x, Room), Spin($x)", "column 18: $x cannot be both a relation and an entity"),
    ] {
        assert_eq!(world.select(query).unwrap_err().to_string(), message);
    }
}

#[test]
fn completion_offers_what_the_grammar_expects() {
    let world = town();
    for (text, word, expected) in [
        ("Block, !li", "li", "Light Likes"),
        ("(", "", "ChildOf IsA Likes In"),
        ("Light.", "Light.", "Light.lumens Light.color Light.shadows Light.label Light.mode"),
        ("Light.color.y", "Light.color.y", "Light.color.y"),
        ("(ChildOf, sh", "sh", "Shed Room/Shelf"),
        ("(ChildOf, Room/Shelf/", "Room/Shelf/", "\"Room/Shelf/Box (old)\""),
        ("(Likes, $friend), Spin($", "$", "$friend $this"),
        ("Spin(self|u", "u", "up"),
        ("Spin(up Li", "Li", "Likes"),
        ("Light.mode != ", "", "steady flicker"),
        ("Block || $this == An", "An", "Ann"),
        ("(Likes, *).Sp", "Sp", "Spin"),
        ("order_by(Spin.", "Spin.", "Spin.speed"),
        ("Spin.speed > ", "", ""),
        ("(Likes, Ann)", "", ""),
        ("$this ~= \"A", "", ""),
    ] {
        let completion = Expression::complete(&world, text, text.len(), 9);
        let offered: Vec<_> = completion.suggestions.iter().map(|one| one.text.as_str()).collect();
        assert_eq!((&text[completion.range], offered.join(" ").as_str()), (word, expected), "{text}");
    }
}

#[test]
fn no_text_makes_it_panic() {
    let world = town();
    let pieces = "Light Spin.speed Aim.target Likes In ChildOf Room $this $x $y $x.Shelf $ * _ ( ( ( ) ) ) , , , , ! ? { } | || \
                  == != > ~= \" \\ . [ ] up self cascade order_by and 1 é";
    let (pieces, mut random) = (pieces.split(' ').collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    let mut answered = 0;
    for _ in 0..30_000 {
        let text: String = (0..random.usize(1..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        answered += usize::from(world.select(&text).is_ok());
        Expression::complete(&world, &text, random.usize(..=text.len()), 3);
    }
    assert!(answered > 100);
}
