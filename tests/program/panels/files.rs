//! The questions that keep work from being lost.

use longshot_tests::wait_until;

use super::*;

#[test]
fn unsaved_work_a_changed_file_and_a_failed_save_each_ask() {
    let sandbox = Sandbox::new();
    let (path, mut window) = (sandbox.path("a.scene.json"), editor(&sandbox));
    let saved = || String::from_utf8(sandbox.read("a.scene.json")).unwrap();
    window.call("save", json!({"path": path}));
    spawn_block(&mut window, "Mine", [0.0; 3]);
    assert_eq!(window.title(), "a.scene.json* - Longshot");
    window.key("ctrl+q");
    window.click("dialog/cancel");

    let theirs = saved() + "\n";
    sandbox.write("a.scene.json", &theirs);
    window.key("ctrl+n");
    window.click("dialog/save");
    window.widget("dialog:overwrite");
    assert_eq!((saved(), window.state()["entities"].take()), (theirs, json!(1)));
    window.click("dialog/overwrite");
    assert!(saved().contains("Mine"));
    assert_eq!(window.state()["entities"], 0);

    spawn_block(&mut window, "Kept", [0.0; 3]);
    window.key("ctrl+s");
    type_in(&mut window, path.join("inside a file").to_str().unwrap());
    window.widget("dialog:save_failed");
    window.click("dialog/save_as");
    type_in(&mut window, path.to_str().unwrap());
    window.widget("files/problem");
    assert!(!saved().contains("Kept"));
    window.click("dialog/ok");
    assert!(saved().contains("Kept"));

    spawn_block(&mut window, "Unwanted", [0.0; 3]);
    click_each(&mut window, &["menu/File", "menu/revert", "dialog/discard"]);
    assert_eq!(showing(&mut window, "outliner/"), ["Kept"]);
}

#[test]
fn the_edits_of_a_killed_editor_are_offered_back() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    let mut killed = sandbox.headless(&[]);
    killed.call("setting", json!({"key": "autosave.seconds", "value": 0}));
    killed.call("spawn", json!({"name": "Lost"}));
    wait_until("the edit is journalled", || has_whole_journal(&sandbox.path(""), "Lost"));
    killed.kill();

    spawn_block(&mut window, "Other", [0.0; 3]);
    click_each(&mut window, &["menu/File", "menu/recover"]);
    window.widget("dialog/recover/0");
    window.key("Return");
    window.click("dialog/discard");
    assert_eq!(showing(&mut window, "outliner/"), ["Lost"]);
}

/// A journal counts only once it is marked ready, which is a moment after its first entry is written.
fn has_whole_journal(folder: &std::path::Path, text: &str) -> bool {
    let entries = std::fs::read_to_string(folder.join("entries.jsonl"));
    let mut within = folder.read_dir().into_iter().flatten().flatten();
    (folder.join("ready").exists() && entries.is_ok_and(|entries| entries.contains(text)))
        || within.any(|entry| has_whole_journal(&entry.path(), text))
}

#[test]
fn a_model_s_axis_unit_and_variants_are_chosen_at_import_and_in_the_inspector() {
    let sandbox = Sandbox::new();
    let variants = r#""low" { def Cylinder "Low" { double height = 1 } } "tall" { def Cylinder "Tall" { double height = 10 } }"#;
    let prim = r#"def "A" (variantSets = "kind"; variants = {string kind = "low"})"#;
    let path =
        sandbox.write("a.usda", format!("#usda 1.0\n{prim} {{ variantSet \"kind\" = {{ {variants} }} }}"));
    let mut window = editor(&sandbox);
    let expect = |window: &mut Window, expected: [f64; 3]| {
        wait_until("the model has its size", || {
            let size = window.call("size", json!({}));
            (0..3).all(|axis| size[axis].as_f64().is_some_and(|own| (own - expected[axis]).abs() < 1e-4))
        });
    };
    click_each(
        &mut window,
        &["menu/File", "menu/import_models_as", "import_as/unit", "import_as/unit/Feet", "dialog/choose"],
    );
    type_in(&mut window, path.to_str().unwrap());
    expect(&mut window, [0.6096, 0.6096, 0.3048]);
    click_each(&mut window, &["inspector/Model/up", "inspector/Model/up/Z"]);
    expect(&mut window, [0.6096, 0.3048, 0.6096]);
    click_each(&mut window, &["inspector/Model/unit", "inspector/Model/unit/Metres"]);
    expect(&mut window, [2.0, 1.0, 2.0]);
    click_each(&mut window, &["inspector/Model/A: kind", "inspector/Model/A: kind/tall"]);
    expect(&mut window, [2.0, 10.0, 2.0]);
    window.key("ctrl+z");
    expect(&mut window, [2.0, 1.0, 2.0]);
}
