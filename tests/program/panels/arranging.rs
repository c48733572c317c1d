//! Laying out a street, with the viewport's menu, the Inspector and the keyboard.

use glam::DVec2;

use super::*;

#[test]
fn a_street_gets_forty_lamps_from_one() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    window.spawn("Street", json!({"Transform": {}, "Path": {"points": [[9, 0, 0], [9, 0, -190]]}}));
    spawn_block(&mut window, "Lamp", [0.0, 0.5, 0.0]);
    window.call("view", json!({"eye": [0, 0.5, 6], "target": [0, 0.5, 0]}));
    let centre = window.viewport_centre();
    window.click_at(centre, Button::Right);
    window.widget("menu/isolate");
    assert_eq!(
        (window.state()["selection"].take(), window.state()["captured"].take()),
        (json!(["Lamp"]), json!(false))
    );
    window.key("Escape");

    window.call("setting", json!({"key": "ui.units", "value": "imperial"}));
    enter(&mut window, "inspector/size.y", "10");
    assert_eq!(window.get("Lamp", "Block.size"), json!([1.0, 3.048, 1.0]));
    window.key("2");
    window.move_to(centre + DVec2::new(15.0, 15.0));
    window.press(Button::Left);
    window.type_text("x-50cm");
    window.release(Button::Left);
    assert_eq!(window.get("Lamp", "Transform.translation"), json!([-0.5, 1.524, 0.0]));

    window.click_at(centre - DVec2::X * 30.0, Button::Right);
    click_each(&mut window, &["menu/Arrange/Array", "menu/array_path"]);
    enter(&mut window, "inspector/Array.count", "20");
    enter(&mut window, "inspector/Array.aside", "6 m");
    window.click("inspector/Array.both_sides");
    assert_eq!(query(&mut window, "Block").as_array().unwrap().len(), 40);
    window.run("select_children");
    let size: [f64; 3] = serde_json::from_value(window.call("size", json!({}))).unwrap();
    assert!(glam::DVec3::from(size).abs_diff_eq([13.0, 3.048, 191.0].into(), 1e-6), "{size:?}");

    window.spawn("Tree", json!({"Prefab": {}, "Block": {"shape": "cone"}}));
    click_each(&mut window, &["menu/Arrange", "menu/replace", "replace/Tree"]);
    assert_eq!(query(&mut window, "(IsA, Tree)").as_array().unwrap().len(), 40);
    window.key("ctrl+z");
    window.key("ctrl+z");
    window.key("ctrl+z");
    assert_eq!(query(&mut window, "Block").as_array().unwrap().len(), 20);
}

#[test]
fn isolating_takes_the_rest_out_of_the_picture_and_a_look_closes_the_menu() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    spawn_block(&mut window, "Kept", [-2.0, 0.5, 0.0]);
    let red = json!({"base_color": [1, 0, 0]});
    window.spawn(
        "Other",
        json!({"Transform": {"translation": [0, 0.5, 0]}, "Block": {}, "MaterialOverride": red}),
    );
    window.call("view", json!({"eye": [0, 0.5, 4], "target": [0, 0.5, 0]}));
    window.call("select", json!({"entities": ["Kept"]}));
    let centre = window.viewport_centre();
    let wait_for_red = |window: &mut Window, is_shown: bool| {
        longshot_tests::wait_until("the picture follows", || {
            let middle = window.screenshot().crop([centre.x * SCALE - 4.0, centre.y * SCALE - 4.0, 8.0, 8.0]);
            (middle.share(|[red, green, _]| red / 2 > green) > 0.5) == is_shown
        })
    };
    wait_for_red(&mut window, true);
    window.click_at(centre + DVec2::X * 150.0, Button::Right);
    window.click("menu/isolate");
    wait_for_red(&mut window, false);
    window.click("viewport0/isolate");
    wait_for_red(&mut window, true);

    window.click_at(centre + DVec2::X * 150.0, Button::Right);
    window.widget("menu/isolate");
    window.move_to(centre);
    window.press(Button::Right);
    window.move_by(40, 0);
    assert_eq!(window.state()["captured"], true);
    window.release(Button::Right);
    assert_eq!(window.find("menu/isolate"), None);
}
