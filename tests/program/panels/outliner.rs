//! Selecting and arranging in the Outliner, and placing from the Assets panel.

use glam::DVec2;
use longshot_tests::{Gltf, vector};

use super::*;

#[test]
fn rows_are_selected_renamed_dragged_hidden_locked_and_filtered() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    for (name, x) in [("A", 1.0), ("B", 2.0), ("C", 3.0), ("D", 4.0)] {
        spawn_block(&mut window, name, [x, 0.0, 0.0]);
    }
    window.click("outliner/A");
    for (modifier, row, selection) in
        [("shift", "C", json!(["A", "B", "C"])), ("ctrl", "B", json!(["A", "C"]))]
    {
        window.key_down(modifier);
        window.click(&format!("outliner/{row}"));
        window.key_up(modifier);
        assert_eq!(window.state()["selection"], selection);
    }

    let [a, b, d] = ["A", "B", "D"].map(|name| window.widget(&format!("outliner/{name}")));
    window.drag(a, d);
    assert_eq!(showing(&mut window, "outliner/"), ["B", "D", "D/A", "D/C"]);
    assert_eq!(window.get("D/A", "Transform.translation")[0], -3.0);
    window.drag(b, a - DVec2::Y * 9.0);
    assert_eq!(showing(&mut window, "outliner/"), ["D", "D/A", "D/C", "B"]);

    window.click("outliner/B");
    window.key("F2");
    type_in(&mut window, "Wall");
    click_each(&mut window, &["outliner:hide/Wall", "outliner:lock/D", "outliner:fold/D"]);
    assert_eq!([query(&mut window, "Hidden"), query(&mut window, "Locked")], [json!(["Wall"]), json!(["D"])]);
    assert_eq!(showing(&mut window, "outliner/"), ["D", "Wall"]);

    for (filter, rows) in [("wAL", &["Wall"][..]), ("Block, (ChildOf, D)", &["D/A", "D/C"])] {
        enter(&mut window, "outliner:filter", filter);
        assert_eq!(showing(&mut window, "outliner/"), rows);
    }
    click_each(&mut window, &["outliner:filter/clear", "tab/History", "history/4"]);
    assert_eq!(showing(&mut window, "outliner/"), ["A", "B", "C", "D"]);
}

#[test]
fn a_model_is_imported_and_dragged_from_its_thumbnail_into_the_view() {
    let sandbox = Sandbox::new();
    let model = sandbox.write("crate.glb", Gltf::one_cube([0.8, 0.05, 0.05]));
    let mut window = editor(&sandbox);
    window.click("assets:import");
    type_in(&mut window, model.to_str().unwrap());
    let tile = window.widget("assets:thumbnail/crate.glb");
    let [red, green, _] = window.screenshot().at((tile.x * SCALE) as u32, (tile.y * SCALE) as u32);
    assert!(red / 2 > green, "the thumbnail shows {red}, {green}");

    window.call("view", json!({"eye": [20, 10, 10], "target": [20, 0, 0]}));
    let centre = window.viewport_centre();
    window.drag(tile, centre);
    let placed = window.state()["selection"][0].as_str().unwrap().to_owned();
    assert_eq!(showing(&mut window, "outliner/").len(), 2);
    let at = vector(&window.get(&placed, "Transform.translation"));
    assert!((at.x - 20.0).hypot(at.z) < 0.1, "{at}");
}

#[test]
fn keys_typed_before_a_field_is_ready_reach_it_and_no_shortcut() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    spawn_block(&mut window, "A", [0.0; 3]);
    window.click("outliner/A");
    window.key("--delay 0 F2 h u t Return");
    assert_eq!([query(&mut window, "Block"), query(&mut window, "Hidden")], [json!(["hut"]), json!([])]);

    let field = window.widget("inspector/Transform.translation.x");
    window.move_to(field);
    window.xdotool("click --delay 0 1 key --delay 0 4 2 Return");
    assert_eq!(window.get("hut", "Transform.translation.x"), 42.0);

    window.key("--delay 0 ctrl+p h i d e Return");
    assert_eq!(query(&mut window, "Hidden"), json!(["hut"]));
}
