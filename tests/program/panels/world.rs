//! The World panel.

use super::*;

/// A spinning Room and a still Shed, each with a Block in it.
fn rooms(sandbox: &Sandbox) -> Window {
    let mut window = editor(sandbox);
    window.spawn("Room", json!({"Transform": {}, "Spin": {}}));
    window.spawn("Shed", json!({"Transform": {}}));
    for (name, parent) in [("Desk", "Room"), ("Bench", "Shed")] {
        window.call(
            "spawn",
            json!({"name": name, "parent": parent, "components": {"Transform": {}, "Block": {}}}),
        );
    }
    window.click("tab/World");
    window
}

/// Waits for a table with just these cells, since a query that was slow is repeated only after a while.
#[track_caller]
fn expect_cells(window: &mut Window, cells: &[&str]) {
    longshot_tests::wait_until(&format!("{cells:?}"), || showing(window, "world/cell/") == cells);
}

#[test]
fn a_query_is_completed_follows_the_scene_and_selects_what_is_clicked() {
    let sandbox = Sandbox::new();
    let mut window = rooms(&sandbox);
    window.click("world/query");
    for start in ["bloc", ", (chi"] {
        window.type_text(start);
        window.key("Tab");
    }
    window.type_text(", $room), spi");
    window.click("world/suggestion/Spin");
    window.widget("typing");
    window.type_text("($");
    assert_eq!(showing(&mut window, "world/suggestion/"), ["$room", "$this"]);
    window.key("Down Down Tab");
    window.type_text(")");
    expect_cells(&mut window, &["$this/Room/Desk", "$room/Room"]);

    window.call("reparent", json!({"entity": "Shed/Bench", "parent": "Room"}));
    expect_cells(&mut window, &["$this/Room/Desk", "$room/Room", "$this/Room/Bench", "$room/Room"]);
    for (id, selection) in [
        ("world/cell/$this/Room/Bench", json!(["Room/Bench"])),
        ("world/cell/$room/Room", json!(["Room"])),
        ("world/select_all", json!(["Room/Desk", "Room/Bench"])),
    ] {
        window.click(id);
        assert_eq!(window.state()["selection"], selection);
    }
    window.call("undo", json!({}));
    expect_cells(&mut window, &["$this/Room/Desk", "$room/Room"]);

    enter(&mut window, "world/query", "(Likes, *)");
    assert_eq!(showing(&mut window, "world/error/"), ["column 2: there is no relation named 'Likes'"]);
    window.call("relate", json!({"entity": "Shed", "relation": "Likes", "target": "Room"}));
    expect_cells(&mut window, &["$this/Shed", "*/Room"]);
}

#[test]
fn archetypes_are_counted_and_lead_to_their_entities() {
    let sandbox = Sandbox::new();
    let mut window = rooms(&sandbox);
    window.click("world/Archetypes");
    let counted = showing(&mut window, "world/archetype/");
    assert_eq!(counted, ["Block, Transform/2", "Spin, Transform/1", "Transform/1"]);
    window.click("world/archetype/Transform/1");
    expect_cells(&mut window, &["$this/Shed"]);
}

#[test]
fn systems_are_listed_by_phase_and_timed_once_they_run() {
    let sandbox = Sandbox::new();
    let mut window = rooms(&sandbox);
    window.click("world/Systems");
    window.widget("world/system/behaviours/spin/idle");
    window.run("step");
    window.widget("world/system/behaviours/spin/timed");
}
