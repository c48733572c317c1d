//! Systems, observers and meshes from outside, and the renderer inside another program.

use longshot_tests::{Outcome, Picture, Sandbox, json, vector};

#[test]
fn a_flock_flies_and_stays_inside_its_room() {
    let sandbox = Sandbox::running_example("flock");
    let mut editor = sandbox.headless(&[]);
    let far = json!({"translation": [1e9, 0, 0], "rotation": [0, 0.6, 0, 0.8]});
    editor.spawn(
        "Room",
        json!({"Transform": far, "Block": {"shape": "room", "size": [4, 3, 4], "openings": []}}),
    );
    for bird in 0..4 {
        let at = json!({"translation": [f64::from(bird) * 0.4 - 0.6, 0, 0]});
        let components = json!({"Transform": at, "Block": {"size": [0.1, 0.1, 0.2]}, "Bird": {"speed": 6}});
        editor.call("spawn", json!({"name": bird.to_string(), "parent": "Room", "components": components}));
    }
    let (mut flown, mut last) = (0.0, glam::DVec3::ZERO);
    for _ in 0..40 {
        (0..5).for_each(|_| editor.run("step"));
        let places =
            [0, 1, 2, 3].map(|bird| vector(&editor.get(&format!("Room/{bird}"), "Transform.translation")));
        assert!(places.iter().all(|at| at.abs().cmplt([2.0, 1.5, 2.0].into()).all()), "{places:?}");
        flown += std::mem::replace(&mut last, places[0]).distance(places[0]);
    }
    assert!(flown > 10.0, "it flew {flown} m");
}

#[test]
fn an_observer_joins_the_undo_step_and_outlives_open_and_new() {
    let sandbox = Sandbox::running_example("dimmer");
    let mut editor = sandbox.headless(&[]);
    for next in ["open", "new"] {
        editor.spawn("Hall", json!({"Dimmer": {}}));
        let lamp = json!({"name": "Lamp", "parent": "Hall", "components": {"PointLight": {"lumens": 5}}});
        editor.call("spawn", lamp);
        editor.set("Hall", "Dimmer.level", json!(50));
        assert_eq!(editor.get("Hall/Lamp", "PointLight.lumens"), 400.0);
        editor.call("undo", json!({}));
        assert_eq!(editor.get("Hall/Lamp", "PointLight.lumens"), 5.0);
        editor.call("save", json!({"path": "hall.scene.json"}));
        if next == "open" {
            editor.call("open", json!({"path": "hall.scene.json"}));
            assert_eq!(editor.get("Hall/Lamp", "PointLight.lumens"), 5.0, "opening is not an edit");
            editor.set("Hall", "Dimmer.level", json!(25));
            assert_eq!(editor.get("Hall/Lamp", "PointLight.lumens"), 200.0);
            editor.call("save", json!({"path": "hall.scene.json"}));
            editor.run("new");
        }
    }
}

#[test]
fn an_observer_of_a_query_emits_an_event_within_the_undo_step() {
    let sandbox = Sandbox::running_example("alarm");
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Boiler", json!({"Sensor": {}}));
    editor.spawn("Lamp", json!({"PointLight": {"color": [0, 1, 0]}}));
    editor.call("relate", json!({"entity": "Lamp", "relation": "Watches", "target": "Boiler"}));
    let color =
        |editor: &mut longshot_tests::Editor| vector(&editor.get("Lamp", "PointLight.color")).to_array();
    editor.set("Boiler", "Sensor.heat", json!(90));
    assert_eq!(color(&mut editor), [1.0, 0.0, 0.0]);
    editor.call("undo", json!({}));
    assert_eq!(color(&mut editor), [0.0, 1.0, 0.0]);
    editor.call("redo", json!({}));
    editor.call("save", json!({"path": "boiler.scene.json"}));
    editor.call("open", json!({"path": "boiler.scene.json"}));
    editor.call("delete", json!({"entity": "Boiler"}));
    assert_eq!(color(&mut editor), [1.0; 3]);
}

#[test]
fn a_procedural_mesh_follows_its_fields_and_is_drawn_picked_and_exported() {
    let sandbox = Sandbox::running_example("spring");
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Coil", json!({"Transform": {}, "Spring": {"wire": 0.1}}));
    editor.call("view", json!({"eye": [0, 1.5, 3], "target": [0, 1.5, 0]}));
    assert_eq!(editor.call("pick", json!({"at": [640, 360]})), json!(null));
    editor.set("Coil", "Spring.turns", json!(12));
    editor.set("Coil", "Spring.height", json!(2));
    assert_eq!(editor.call("pick", json!({"at": [640, 360]}))["entity"], "Coil");

    let alone = editor.state()["uploaded_bytes"].as_u64().unwrap();
    editor.call(
        "spawn",
        json!({"name": "Twin", "components": {"Spring": {"wire": 0.1, "turns": 12, "height": 2}}}),
    );
    let uploaded = editor.state()["uploaded_bytes"].as_u64().unwrap();
    assert_eq!(uploaded - alone, 64, "equal springs share a mesh");
    editor.set("Coil", "Transform.translation", json!([1, 0, 0]));
    assert!(editor.state()["uploaded_bytes"].as_u64().unwrap() - uploaded <= 64, "moving made it again");

    editor.call("save", json!({"path": "coil.scene.json"}));
    sandbox.run("convert coil.scene.json coil.glb").success();
    for file in ["coil.scene.json", "coil.glb"] {
        let info = sandbox.run(&format!("info {file} --json")).json();
        assert_eq!(info["triangles"], 2 * 12 * 32 * 12 * 2);
        assert!((vector(&info["bounds"]["max"]).y - 2.1).abs() < 1e-5);
    }
    assert!(sandbox.render("coil.scene.json --size 32x32 --pass id").share(|color| color != [0; 3]) > 0.1);
}

#[test]
fn an_embedded_renderer_has_the_built_in_plugins() {
    let (sandbox, embedded) = (Sandbox::new(), Sandbox::running_example("embedded"));
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Ground", json!({"Terrain": {"resolution": 9}}));
    editor.call("save", json!({"path": "ground.scene.json"}));
    Outcome::of(sandbox.tool(embedded.program()).args(["ground.scene.json", "sides.png"])).success();
    let sides = Picture::open(sandbox.path("sides.png"));
    assert_eq!(sides.size(), [256, 1024]);
    for side in 0..4 {
        let [red, green, blue] = sides.at(128, side * 256 + 128);
        assert!(green > red && green > blue, "side {side} shows no grass: {red} {green} {blue}");
    }
}
