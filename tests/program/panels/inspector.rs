//! Editing in the Inspector.

use glam::DVec2;

use super::*;

const X: &str = "inspector/Transform.translation.x";

#[test]
fn a_scene_is_built_edited_undone_saved_and_reopened() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    click_each(&mut window, &["toolbar/tool_rotate", "toolbar/add_block"]);
    assert_eq!(window.state()["tool"], "rotate");
    let camera = window.state()["camera"].take();
    enter(&mut window, "inspector/name", "wasd");
    assert_eq!(window.state()["camera"], camera);

    window.click(X);
    for text in ["2*1,5", "6378137.123456789"] {
        window.widget("typing");
        window.type_text(text);
        window.key("Tab");
    }
    type_in(&mut window, "25 cm");
    enter(&mut window, "inspector/Transform.rotation.y", "180");
    click_each(&mut window, &["inspector/Block.shape", "inspector/Block.shape/Stairs"]);
    enter(&mut window, "inspector/Block.steps", "12");
    window.key("ctrl+z");
    click_each(&mut window, &["menu/Add", "menu/add_point_light"]);
    enter(&mut window, "inspector/PointLight.lumens", "450");

    window.key("ctrl+s");
    type_in(&mut window, sandbox.path("street").to_str().unwrap());
    assert_eq!(window.title(), "street.scene.json - Longshot");
    window.key("ctrl+n");
    assert_eq!(window.state()["entities"], 0);
    click_each(&mut window, &["menu/File", "menu/recent", "menu/recent/street.scene.json"]);
    assert_eq!(showing(&mut window, "outliner/"), ["wasd", "Point Light"]);
    assert_eq!(window.get("wasd", "Transform.translation"), json!([3.0, 6378137.123456789, 0.25]));
    assert_eq!(window.get("wasd", "Transform.rotation")[1], 1.0);
    assert_eq!(
        [window.get("wasd", "Block.shape"), window.get("wasd", "Block.steps")],
        [json!("stairs"), json!(8)]
    );
    assert_eq!(window.get("Point Light", "PointLight.lumens"), 450.0);
}

#[test]
fn a_drag_edits_the_whole_selection_in_one_step_and_escape_cancels() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    spawn_block(&mut window, "A", [1.0, 1.0, 0.0]);
    spawn_block(&mut window, "B", [1.0, 2.0, 0.0]);
    window.call("select", json!({"entities": ["A", "B"]}));
    let places =
        |window: &mut Window| json!(["A", "B"].map(|name| window.get(name, "Transform.translation")));
    let before = places(&mut window);

    let at = window.widget(X);
    window.move_to(at);
    window.press(Button::Left);
    window.move_to(at + DVec2::X * 30.0);
    assert_ne!(places(&mut window), before);
    window.key("Escape");
    window.release(Button::Left);
    assert_eq!(places(&mut window), before);
    for (text, ending) in [("7", "Escape"), ("nonsense", "Return")] {
        window.click(X);
        window.widget("typing");
        window.type_text(text);
        window.key(ending);
        assert_eq!(places(&mut window), before);
    }

    window.drag(at, at + DVec2::X * 50.0);
    assert_eq!(places(&mut window), json!([[1.5, 1.0, 0.0], [1.5, 2.0, 0.0]]));
    window.key("ctrl+z");
    assert_eq!(places(&mut window), before);

    window.click("inspector/add");
    type_in(&mut window, "spin");
    assert_eq!(query(&mut window, "Spin"), json!(["A", "B"]));
    click_each(&mut window, &["inspector/Block:menu", "component/remove"]);
    assert_eq!(query(&mut window, "Block"), json!([]));
}

#[test]
fn overrides_are_marked_reverted_and_applied_and_pairs_are_edited() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    window
        .call("spawn", json!({"name": "Lamp", "components": {"Prefab": {}, "PointLight": {"lumens": 100}}}));
    for name in ["Desk", "Hall"] {
        window.call("spawn", json!({"name": name, "is_a": "Lamp"}));
    }
    window.click("outliner/Desk");
    assert_eq!(window.find("inspector/PointLight.lumens:revert"), None);
    enter(&mut window, "inspector/PointLight.lumens", "200");
    window.click("inspector/PointLight.lumens:revert");
    assert_eq!(window.get("Desk", "PointLight.lumens"), 100.0);
    enter(&mut window, "inspector/PointLight.lumens", "300");
    right_click(&mut window, "inspector/PointLight.lumens:label");
    window.click("property/apply");
    assert_eq!(window.get("Hall", "PointLight.lumens"), 300.0);

    enter(&mut window, "inspector/pairs/relation", "Powers");
    click_each(&mut window, &["inspector/pairs/target", "inspector/pairs/target/Hall"]);
    assert_eq!(query(&mut window, "(Powers, Hall)"), json!(["Desk"]));
    window.click("inspector/pairs/Powers/Hall:remove");
    assert_eq!(showing(&mut window, "inspector/pairs/Powers"), [""; 0]);
}
