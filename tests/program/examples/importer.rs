//! A format from outside, wherever a model is read.

use longshot_tests::{Sandbox, json};

/// A square that faces +Z, `side` metres wide.
fn square(side: u32) -> String {
    format!("OFF\n# A square.\n4 1 4\n0 0 0\n{side} 0 0\n{side} {side} 0\n0 {side} 0\n4 0 1 2 3\n")
}

#[test]
fn every_command_reads_it_and_the_built_in_formats_too() {
    let sandbox = Sandbox::running_example("off");
    sandbox.write("square.OFF", square(2).replace('\n', "\r\n"));
    sandbox.run("convert square.OFF square.glb").success();
    sandbox.run("convert square.OFF square.scene.json").success();
    for file in ["square.OFF", "square.glb", "square.scene.json"] {
        let info = sandbox.run(&format!("info {file} --json")).json();
        assert_eq!((&info["triangles"], &info["warnings"]), (&json!(2), &json!([])), "{file}");
        assert_eq!(info["bounds"]["max"], json!([2.0, 2.0, 0.0]), "{file}");
    }
    let look = |file: &str, x: u32| {
        sandbox.render(&format!("{file} --size 16x16 --quality low --eye {x},1,2 --target {x},1,0")).centre()
    };
    assert_eq!(look("square.OFF", 1), look("square.glb", 1));
    assert_ne!(look("square.OFF", 1), look("square.OFF", 9));
    Sandbox::new()
        .run(&format!("info {}", sandbox.path("square.OFF").display()))
        .fails(1, &["not a kind of model"]);
}

#[test]
fn the_editor_imports_it_and_reloads_it_after_new() {
    let sandbox = Sandbox::running_example("off");
    sandbox.write("square.off", square(2));
    let mut editor = sandbox.headless(&[]);
    editor.run("new");
    editor.call("import", json!({"path": "square.off"}));
    editor.call("export", json!({"path": "out.glb"}));
    assert_eq!(sandbox.run("info out.glb --json").json()["triangles"], 2);

    sandbox.write("square.off", square(3) + "more\n");
    editor.run("reload_models");
    editor.wait_for_log("lines after the last face");

    sandbox.write("cut.off", "OFF\n4 1 4\n0 0 0\n");
    let refusal = editor.try_call("import", json!({"path": "cut.off"})).unwrap_err().to_string();
    assert!(refusal.contains("cut.off: the file is truncated"), "{refusal}");
}

#[test]
fn a_damaged_file_is_an_error_that_names_it_and_the_line() {
    let sandbox = Sandbox::running_example("off");
    for (good, bad, cause) in [
        ("2 2 0", "2 x 0", "line 6: `x`"),
        ("2 2 0", "2 2", "line 6: a number is missing"),
        ("2 2 0", "2 nan 0", "finite"),
        ("1 2 3", "1 2 7", "line 8: index 7 is past the last of 4 vertices"),
        ("4 1 4", "4000000000 1 4", "line 3: 4000000000 elements are more than the file can hold"),
        ("4 1 4", "4 2 4", "truncated"),
    ] {
        sandbox.write("bad.off", square(2).replace(good, bad));
        sandbox.run("info bad.off").fails(1, &["bad.off", cause]);
    }
}
