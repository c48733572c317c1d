//! Laying out a flat: walls, a door, furniture from the project's folders, and a walk through it.

use glam::DVec2;
use longshot_tests::{Gltf, vector};

use super::*;

#[test]
fn a_flat_is_drawn_furnished_from_the_project_and_walked_through() {
    let sandbox = Sandbox::new();
    let chest = sandbox.write("project/Furniture/chest.glb", Gltf::one_cube([0.8, 0.05, 0.05]));
    let mut window = editor(&sandbox);
    window.call("save", json!({"path": sandbox.path("project/flat.scene.json")}));
    window.call("view", json!({"eye": [0, 10, 1], "target": [0, 0, 0]}));
    window.key("KP_Home");
    let (centre, [.., height]) = (window.viewport_centre(), window.viewport());
    let metre = height / (2.0 * 101_f64.sqrt() * 30_f64.to_radians().tan());
    let at = |x: f64, z: f64| centre + DVec2::new(x, z) * metre;
    window.key("y u");
    for [x, z] in [[-4.0, -2.0], [4.0, -2.0], [4.0, 2.0], [-4.0, 2.0], [-4.0, -2.0], [0.0, -2.0], [0.0, 2.0]]
    {
        window.click_at(at(x, z), Button::Left);
    }
    assert_eq!(
        window.get("Walls", "Path.points"),
        json!([[0.0, 0.0, 0.0], [8.0, 0.0, 0.0], [8.0, 0.0, 4.0], [0.0, 0.0, 4.0]])
    );
    window.click("viewport0/add_door");
    window.drag(at(0.0, -1.0), at(0.0, 0.0));
    window.key("Escape");

    let folder = window.widget("project/Furniture");
    window.double_click_at(folder);
    let tile = window.widget("project:thumbnail/chest.glb");
    window.move_to(tile);
    window.press(Button::Left);
    window.move_to(tile.midpoint(centre));
    window.move_to(at(3.0, 0.0));
    longshot_tests::wait_until("the chest is shown", || query(&mut window, "Model") == json!(["chest"]));
    window.release(Button::Left);
    let place = vector(&window.get("chest", "Transform.translation"));
    assert!(place.distance(glam::DVec3::new(3.0, 0.52, 0.0)) < 1e-3, "{place}");
    let pixel = ((at(3.0, 0.0)) * SCALE).as_uvec2();
    let [red, green, _] = window.screenshot().at(pixel.x + 3, pixel.y + 3);
    assert!(red / 2 > green, "the roof hides the chest: {red}, {green}");

    window.call("select", json!({"entities": []}));
    window.drag(at(1.5, -1.5), at(5.0, 1.5));
    assert_eq!(window.state()["selection"], json!(["chest"]));
    std::fs::copy(&chest, chest.with_file_name("trunk.glb")).unwrap();
    window.widget("project/trunk.glb");
    window.click("project:path/0");
    enter(&mut window, "assets:filter", "furn TRU");
    window.widget("project/trunk.glb");
    assert_eq!(showing(&mut window, "project/"), ["trunk.glb"]);

    window.call("view", json!({"eye": [-2, 1, 0], "target": [0, 1, 0]}));
    window.click_at(centre + DVec2::Y * height * 0.4, Button::Middle);
    window.key("shift+g");
    window.key_down("w");
    window.wait_for("the chest is reached", |state| vector(&state["camera"]["position"]).x > 2.2);
    window.key_up("w");
    let eye = vector(&window.state()["camera"]["position"]);
    assert!(eye.x < 2.3 && (eye.y - 1.67).abs() < 1e-3, "{eye}");
}

#[test]
fn the_strip_of_a_narrow_view_wraps_rather_than_lose_a_tool_s_sizes() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    window.resize(550, 350);
    window.key("y shift+o");
    let [menu, height, sill] = ["menu", "walls.window_height", "walls.window_sill"]
        .map(|name| window.widget(&format!("viewport0/{name}")));
    assert!(sill.y > menu.y + 20.0 && sill.y >= height.y, "{menu} {height} {sill}");
}
