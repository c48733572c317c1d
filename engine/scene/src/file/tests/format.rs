use super::*;

#[test]
fn version_1_still_opens_and_means_the_same() {
    let scene = open_with_cart(VERSION_1);
    let world = scene.world();
    assert_eq!(tree(world, "Room"), ["Room", "Room/Desk lamp", "Room/Desk lamp/Bulb", "Room/Crate"]);
    assert_eq!(
        tree(world, "Cart"),
        ["Cart", "Cart/Chassis", "Cart/Chassis/Wheel", "Cart/Chassis/Wheel/Flag", "Cart/Chassis/Pole"]
    );
    assert_eq!(get(world, "Room", "Transform.translation"), json!([6378137.123, 0.1, -2.5e-7]));
    assert_eq!(get(world, "Room/Desk lamp/Bulb", "PointLight.lumens"), json!(450.0));
    assert_eq!(get(world, "Room/Desk lamp/Bulb", "PointLight.range"), json!(12.5));
    assert_eq!(get(world, "Room/Crate", "Block.size"), json!([1.0, 2.0, 3.0]));
    assert_eq!(world.targets(at(world, "Cart"), "ParkedAt"), [at(world, "Room")]);
    assert!(world.relation_rules("ParkedAt").exclusive && world.is_template(at(world, "Lamp/Bulb")));
    let aim = world.get::<Aim>(at(world, "Room/Crate")).unwrap();
    assert_eq!(world.entity(aim.target), world.find("Cart/Chassis/Wheel"));
    assert_eq!(aim.picture.path(), absolute(Path::new("/town/scenes/signs/café.png")));
}

#[test]
fn a_new_lamp_casts_soft_shadows_and_a_stored_one_only_if_it_says_so() {
    let new = PointLight::default();
    assert!(new.shadows && new.radius > 0.0);
    let silent = VERSION_1.replace(",\n\t\t\t\t\t\"shadows\": false", "");
    assert_ne!(silent, VERSION_1);
    for text in [VERSION_1, &silent, &silent.replace(['\n', '\t'], "")] {
        let world = open(text);
        let lamp = world.cloned::<PointLight>(at(&world, "Room/Desk lamp/Bulb")).unwrap();
        assert_eq!(lamp, PointLight { lumens: 450.0, range: 12.5, radius: 0.0, shadows: false, ..new });
    }
}

#[test]
fn saving_changes_no_byte_even_without_the_model_or_the_components() {
    let saved = text(open_with_cart(VERSION_1).world());
    assert_eq!(text(open_with_cart(&saved).world()), saved);
    assert_eq!(text(&open(&saved)), saved);
    let mut ignorant = World::new();
    read_text(&mut ignorant, &saved, &path()).unwrap();
    assert_eq!(text(&ignorant), saved);
    assert!(saved.contains("\"../models/cart.glb\"") && !saved.contains("Wheel"));
}

#[test]
fn one_edit_is_one_line() {
    let mut world = open(VERSION_1);
    let edits: [fn(&mut Edit) -> Result<()>; 4] = [
        |edit| set(edit, "Room", "Transform.translation.y", json!(0.1 + 0.2)),
        |edit| set(edit, "Room/Desk lamp/Bulb", "PointLight.lumens", json!(0.1)),
        |edit| edit.rename(at(edit, "Room/Crate"), "Chest"),
        |edit| edit.move_before(at(edit, "Room"), None, None),
    ];
    for (edit, line) in
        edits.into_iter().zip(["0.30000000000000004", "\"lumens\": 0.1", "Chest", "\"order\""])
    {
        let before = text(&world);
        edit(&mut world.edit()).unwrap();
        let after = text(&world);
        let changed: Vec<_> = before.lines().zip(after.lines()).filter(|(old, new)| old != new).collect();
        assert!(changed.len() == 1 && changed[0].1.contains(line), "{changed:?}");
    }
}

#[test]
fn encoding_line_ends_and_key_order_change_nothing() {
    fn reversed(value: &Value) -> Value {
        match value {
            Value::Object(fields) => fields.iter().rev().map(|(key, value)| (key, reversed(value))).collect(),
            Value::Array(items) => items.iter().map(reversed).collect(),
            plain => plain.clone(),
        }
    }
    let expected = text(&open(VERSION_1));
    let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let mut shuffled = reversed(&serde_json::from_str(VERSION_1).unwrap());
    shuffled["entities"].as_array_mut().unwrap().reverse();
    assert_eq!(text(&open(&shuffled.to_string())), expected);

    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(text(&open(&sheet::read_file(file.path()).unwrap())), expected);
    }
    std::fs::write(&file, b"{\n\"Caf\xe9\"").unwrap();
    let error = sheet::read_file(file.path()).unwrap_err();
    assert!(error.line == Some(2) && error.to_string().contains("not UTF-8"), "{error}");
}

#[test]
fn a_fault_is_reported_with_its_file_line_and_field() {
    for (good, bad, cause) in [
        ("\"lumens\": 450.0", "\"lumens\": \"bright\"", "PointLight.lumens: expected a number"),
        ("\"size\": [1.0, 2.0, 3.0]", "\"size\": [1.0, -2.0, 3.0]", "entity 'Crate': Block.size[1]: must be"),
        ("\"range\": 12.5", "\"rang\": 12.5", "PointLight.rang: no such field"),
        ("\"range\": 12.5", "\"range\": NaN", "range: expected value"),
        ("\"name\": \"Crate\"", "\"name\": 5", "name: invalid type"),
        ("\"name\": \"Crate\"", "\"title\": \"Crate\"", "unknown field `title`"),
        ("\"exclusive\": true", "\"exclusive\": 1", "ParkedAt.exclusive: expected true or false"),
        (
            "\"range\": 12.5",
            &format!("\"range\": {}{}", "[".repeat(100_000), "]".repeat(100_000)),
            "nested more than",
        ),
    ] {
        let line = 1 + VERSION_1.lines().position(|line| line.contains(good)).unwrap();
        let error = try_open(&VERSION_1.replacen(good, bad, 1)).err().unwrap().to_string();
        assert!(
            error.contains(&format!("street.scene.json: line {line}: ")) && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn indentation_never_decides_what_is_an_entity() {
    let entity = format!("\n\t\t{{\"id\": \"{}\"}}", longshot_ecs::Uuid::from_u128(1));
    let list = format!("\n\t\"entities\": [{entity}\n\t]");
    let scene = |rest: String| format!(r#"{{"format": "longshot-scene", "version": 1, {rest}}}"#);
    let count = |text: String| try_open(&text).map(|opened| opened.len()).ok();
    assert_eq!(count(scene(list.clone())), Some(1));
    assert_eq!(count(scene(format!(r#""singletons": {{"Unknown": {{{list}}}}}"#))), Some(0));
    assert_eq!(count(scene(list.replace("}\n", "},\n"))), None);
}

#[test]
fn files_that_make_no_scene_are_refused_by_name() {
    let scene =
        |entities: Value| json!({"format": "longshot-scene", "version": 1, "entities": entities}).to_string();
    let [a, b] = [1, 2].map(longshot_ecs::Uuid::from_u128);
    for (text, cause) in [
        (
            json!({"future": 1, "format": "longshot-scene", "version": 2}).to_string(),
            "version 2 is from a newer Longshot",
        ),
        (json!({"asset": {"version": "2.0"}}).to_string(), "not a Longshot scene"),
        (String::new(), "empty"),
        (scene(json!([{"id": a}, {"id": a}])), "two entities have the id"),
        (scene(json!([{"id": a, "name": "Orphan", "parent": b}])), "the parent of 'Orphan'"),
        (scene(json!([{"id": a, "parent": b}, {"id": b, "parent": a}])), "ChildOf would form a cycle"),
        (scene(json!([{"id": a, "is_a": b}, {"id": b, "is_a": a}])), "IsA would form a cycle"),
        (scene(json!([{"id": a}, {"id": b, "parent": a, "is_a": a}])), "IsA would form a cycle"),
        (scene(json!([{"id": a}, {"id": a, "part_of": b, "deleted": true}])), "two entities have the id"),
    ] {
        let error = try_open(&text).err().unwrap_or_else(|| panic!("{text} opened")).to_string();
        assert!(error.contains("street.scene.json") && error.contains(cause), "{error}");
    }
}

#[test]
fn prefabs_that_multiply_past_the_limit_are_refused_before_they_are_built() {
    let id = |level: u128, slot: u128| longshot_ecs::Uuid::from_u128(1 + level * 10 + slot);
    let level = |level| {
        let instance =
            move |slot| json!({"id": id(level, slot), "parent": id(level, 0), "is_a": id(level + 1, 0)});
        (1..10).map(instance).chain([json!({"id": id(level, 0)})])
    };
    let entities: Value = (0..40).flat_map(level).collect();
    let error =
        try_open(&json!({"format": "longshot-scene", "version": 1, "entities": entities}).to_string());
    assert!(error.err().unwrap().cause.contains("more than 20000000 entities"));
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    let lines: Vec<&str> = VERSION_1.lines().collect();
    let ids: Vec<&str> = VERSION_1.split('"').filter(|text| text.len() == 36 && text.contains('-')).collect();
    for _ in 0..600 {
        let mut damaged = lines.clone();
        let (here, there) = (random.usize(..lines.len()), random.usize(..lines.len()));
        let [old, new] = [(); 2].map(|()| ids[random.usize(..ids.len())]);
        let swapped = lines[here].replace(old, new);
        match random.u8(..8) {
            0 => damaged.truncate(here),
            1 => damaged[here] = "",
            2 => damaged[here] = lines[there],
            _ => damaged[here] = &swapped,
        }
        if let Ok(world) = try_open(&damaged.join("\n")) {
            assert_eq!(text(&open(&text(&world))), text(&world));
        }
    }
}
