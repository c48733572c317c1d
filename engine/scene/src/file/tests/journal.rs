use super::*;

/// A journal of `VERSION_1` with a line for each of: a shelf and a stool, a cup on the shelf, a new name.
fn lines() -> Vec<String> {
    let mut world = open(VERSION_1);
    let edits: [fn(&mut Edit) -> Result<()>; 3] = [
        |edit| {
            edit.spawn("Shelf", None, (Block::default(),))?;
            let stool = edit.spawn("Stool", None, (PointLight::default(),))?;
            edit.relate(stool, "Likes", at(edit, "Room"))
        },
        |edit| edit.spawn("Cup", Some(at(edit, "Shelf")), ()).map(drop),
        |edit| edit.rename(at(edit, "Room"), "Hall"),
    ];
    let line = |edit| {
        let mut touched = Vec::new();
        world.transaction(edit).unwrap().1.touched(|written| touched.push(written));
        String::from_utf8(JournalEntry::capture((&world).into(), touched, true).into_line().unwrap()).unwrap()
    };
    edits.map(line).into()
}

/// Which of the journal's edits came back, and the lines that were damaged.
fn recovered(journal: &str) -> (Vec<&'static str>, Vec<usize>) {
    let folder = tempfile::tempdir().unwrap();
    let [saved, entries] = [("saved", VERSION_1), ("entries", journal)].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let replay = replay_journal(Some(&saved), &entries, &registry()).unwrap();
    let world = open(&replay.text);
    assert_eq!(world.select("(Likes, *)").unwrap(), Vec::from_iter(world.find("Stool")));
    let paths = ["Shelf", "Stool", "Shelf/Cup", "Cup", "Hall"];
    (paths.into_iter().filter(|path| world.find(path).is_some()).collect(), replay.damaged_lines)
}

#[test]
fn damage_costs_only_the_records_that_it_touches() {
    let (lines, all) = (lines(), vec!["Shelf", "Stool", "Shelf/Cup", "Hall"]);
    let whole = lines.concat();
    assert_eq!(recovered(&whole), (all.clone(), vec![]));
    assert_eq!(recovered(&whole.replacen("}\n{", "\0\0{", 1)), (all, vec![1]));
    assert_eq!(recovered(&whole.replace(&lines[1], "garbage\n")), (vec!["Shelf", "Stool", "Hall"], vec![2]));
    assert_eq!(recovered(&whole.replace("Hall", "H\0")), (vec!["Shelf", "Stool", "Shelf/Cup"], vec![3]));
    // The second is still JSON. Either way the cup outlives its shelf.
    for damaged in [whole.replace("Shelf", "\0\0"), whole.replace("\"shape\"", "\"shzpe\"")] {
        assert_eq!(recovered(&damaged), (vec!["Stool", "Cup", "Hall"], vec![1]));
    }
}

#[test]
fn a_last_line_that_a_crash_cut_short_is_no_damage() {
    let whole = lines().concat();
    assert_eq!(recovered(&whole[..whole.len() - 9]), (vec!["Shelf", "Stool", "Shelf/Cup"], vec![]));
}
