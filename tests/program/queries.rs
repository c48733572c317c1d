//! Queries on the control channel and the command line.

use longshot_tests::{Outcome, Sandbox, json};

#[test]
fn the_control_channel_and_the_command_line_give_the_same_answers() {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Room", json!({"Spin": {}}));
    for (name, components) in [
        ("Desk", json!({"Block": {"shape": "sphere"}, "Transform": {"translation": [0, 2, 0]}})),
        ("Lamp", json!({"PointLight": {"lumens": 800}})),
        ("Candle", json!({"PointLight": {"lumens": 12}})),
    ] {
        editor.call("spawn", json!({"name": name, "parent": "Room", "components": components}));
    }
    for (entity, target) in
        [("Room/Desk", "Room/Lamp"), ("Room/Lamp", "Room/Desk"), ("Room/Candle", "Room/Desk")]
    {
        editor.call("relate", json!({"entity": entity, "relation": "Likes", "target": target}));
    }
    editor.call("save", json!({"path": "room.scene.json"}));
    let run = |expression| Outcome::of(&mut sandbox.command(&["query", "room.scene.json", expression]));

    for (expression, paths) in [
        ("Block, (ChildOf, $room), Spin($room)", &["Room/Desk"][..]),
        ("(Likes, $x), Likes($x, $this)", &["Room/Desk", "Room/Lamp"]),
        ("PointLight.lumens > 500, Spin(Room)", &["Room/Lamp"]),
        ("Block.shape == sphere, Transform.translation.y > 1", &["Room/Desk"]),
        ("PointLight, order_by(PointLight.lumens)", &["Room/Candle", "Room/Lamp"]),
        ("Spin, ChildOf(*, $this)", &["Room"]),
    ] {
        assert_eq!(editor.call("query", json!({"expr": expression})), json!(paths), "{expression}");
        assert_eq!(run(expression).success().stdout.lines().collect::<Vec<_>>(), paths, "{expression}");
    }
    for (expression, name) in
        [("(Hates, $x)", "'Hates'"), ("PointLight.lux > 1", "'PointLight.lux'"), ("Spin(Attic)", "'Attic'")]
    {
        let error = editor.try_call("query", json!({"expr": expression})).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(name), "{error}");
        run(expression).fails(1, &[name]);
    }
}
