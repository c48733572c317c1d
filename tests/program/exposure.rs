//! Automatic exposure in new scenes, saved ones and films.

use longshot_tests::{Editor, Gltf, Picture, Sandbox, Value, json, wait_until};

const VIEW: &str = "--size 32x24 --quality low --eye 0,0,3 --target 0,0,0";

/// With a model of a grey wall.
fn with_wall() -> Sandbox {
    let (sandbox, mut gltf) = (Sandbox::new(), Gltf::new());
    let mesh = gltf.square(Gltf::matte([0.5; 3]));
    gltf.node(json!({"mesh": mesh, "scale": [20, 20, 1]}));
    sandbox.write("wall.glb", gltf.to_glb());
    sandbox
}

fn add_bulb(editor: &mut Editor, more: Value) {
    editor.call("import", json!({"path": "wall.glb"}));
    editor.set("wall", "Transform.translation", json!([0, 0, 0]));
    let mut bulb = json!({"Transform": {"translation": [0, 0, 4]}, "PointLight": {"lumens": 100_000}});
    bulb.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    editor.spawn("Bulb", bulb);
    editor.call("view", json!({"eye": [0, 0, 3], "target": [0, 0, 0]}));
}

fn is_well_exposed(picture: &Picture) -> bool {
    (120..210).contains(&picture.centre()[1])
}

#[test]
fn a_new_scene_is_metered_and_one_that_does_not_ask_for_it_keeps_its_exposure() {
    let sandbox = with_wall();
    let mut editor = sandbox.headless(&[]);
    editor.call("setting", json!({"key": "viewport.quality", "value": "low"}));
    add_bulb(&mut editor, json!({}));
    editor.call("save", json!({"path": "new.scene.json"}));
    let metered = sandbox.render(&format!("new.scene.json {VIEW}"));
    assert!(is_well_exposed(&metered), "{:?}", metered.centre());

    editor.call("screenshot", json!({"path": "view.png"}));
    editor.run("lock_exposure");
    assert_eq!(editor.get("Environment", "Environment.exposure.automatic"), false);
    editor.call("save", json!({"path": "locked.scene.json"}));
    assert!(is_well_exposed(&sandbox.render(&format!("locked.scene.json {VIEW}"))));

    // As the first release saved them: with no word of automatic exposure.
    let mut saved: Value = serde_json::from_slice(&sandbox.read("new.scene.json")).unwrap();
    saved.as_object_mut().unwrap().remove("singletons").unwrap();
    sandbox.write("old.scene.json", saved.to_string());
    assert!(sandbox.render(&format!("old.scene.json {VIEW}")).centre()[1] > 250);
    editor.call("open", json!({"path": "new.scene.json"}));
    editor.spawn("Environment", json!({"Environment": {"exposure": {"ev100": 20}}}));
    editor.call("save", json!({"path": "scripted.scene.json"}));
    assert!(sandbox.render(&format!("scripted.scene.json {VIEW}")).centre()[1] < 10);
}

#[test]
fn a_model_keeps_one_nit_as_white_until_that_is_far_from_right() {
    let sandbox = with_wall();
    let under =
        |nits: f64, more: &str| sandbox.render(&format!("wall.glb {VIEW} --sky {nits},{nits},{nits} {more}"));
    let metered = |nits: f64| under(nits, "--exposure auto");
    let shades = [0.4, 1.6].map(|nits| metered(nits).centre()[1]);
    assert!((105..125).contains(&shades[0]) && (218..238).contains(&shades[1]), "{shades:?}");
    assert!(is_well_exposed(&metered(0.002)) && is_well_exposed(&metered(5000.0)));

    // A sky from the command line is not metered unless that is asked for.
    assert!(under(0.002, "").centre()[1] < 10);
    assert!(under(0.4 / 256.0, "--exposure -8.25").centre()[1].abs_diff(shades[0]) <= 1);
}

#[test]
fn a_film_eases_its_exposure_and_has_the_same_frames_in_any_range() {
    let sandbox = with_wall();
    let mut editor = sandbox.headless(&[]);
    let keys = json!([{"time": 1.2, "value": [100_000]}, {"time": 1.3, "value": [400_000]}, {"time": 3, "value": [400_000]}]);
    add_bulb(
        &mut editor,
        json!({"Keyframes": {"tracks": [{"property": "PointLight.lumens", "keys": keys}]}}),
    );
    editor.call("save", json!({"path": "film.scene.json"}));
    for rest in ["-o whole/%02d.png", "--frames 5..6 -o part/%02d.png"] {
        sandbox.run(&format!("render film.scene.json {VIEW} --fps 4 {rest}")).success();
    }
    let frames: Vec<_> =
        (0..=12).map(|frame| Picture::open(sandbox.path(&format!("whole/{frame:02}.png")))).collect();
    let shades: Vec<_> = frames.iter().map(|frame| frame.centre()[1]).collect();
    // It darkens ahead of the brighter light, and then takes that down to where the first was.
    assert!(
        shades[4] < shades[0] && shades[6] > shades[0] && shades[12].abs_diff(shades[0]) <= 1,
        "{shades:?}"
    );
    assert!(frames[0] == frames[1] && frames[10] == frames[12]);
    assert_eq!(sandbox.read("part/06.png"), sandbox.read("whole/06.png"));
    assert!(sandbox.render(&format!("film.scene.json {VIEW} --time 1.25")) == frames[5]);
}

#[test]
fn the_viewport_adapts_and_the_panels_keep_show_and_lock_it() {
    let sandbox = with_wall();
    let mut window = sandbox.window(&[]);
    window.click("tab/Environment");
    window.click("environment/preset/Twilight");
    assert_eq!(window.get("Environment", "Environment.exposure.automatic"), true);
    window.key("ctrl+z");
    add_bulb(&mut window, json!({}));
    let metered = |window: &mut Editor| window.call("statistics", json!({}))["metered_ev100"].as_f64();
    wait_until("it has adapted", || {
        metered(&mut window) > Some(6.0) && window.call("window", json!({}))["asleep"] == true
    });
    let ev100 = metered(&mut window).unwrap();
    window.widget(&format!("environment/metered/{ev100:.2}"));
    window.widget("viewport0/exposure");
    window.click("environment/lock_exposure");
    assert!((window.get("Environment", "Environment.exposure.ev100").as_f64().unwrap() - ev100).abs() < 0.01);
    window.widget("environment/Environment.exposure.ev100");

    ["show_histogram", "show_false_color"].iter().for_each(|command| window.run(command));
    ["viewport0/histogram", "viewport0/legend"].iter().for_each(|id| _ = window.widget(id));
}
