//! The Materials panel, and the Inspector's part in materials.

use glam::DVec2;

use super::*;

#[test]
fn a_material_is_dragged_onto_a_floor_a_room_and_a_block() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    window.spawn("Room", json!({"Transform": {}, "Block": {"shape": "room", "size": [8, 4, 8]}}));
    spawn_block(&mut window, "Crate", [0.0, 0.0, -2.0]);
    window.call("view", json!({"eye": [0, 0, 3], "target": [0, 0, 0]}));
    click_each(&mut window, &["tab/Materials", "materials:new"]);
    enter(&mut window, "inspector/Surface.roughness", "0.2");
    let (tile, centre, [.., height]) =
        (window.widget("materials:preview/Material"), window.viewport_centre(), window.viewport());
    let floor = centre + DVec2::Y * height * 0.4;

    window.drag(tile, floor);
    assert_eq!(window.get("Room", "RoomFaces.floor"), "Materials/Material");
    window.drag(tile, centre);
    assert_eq!(query(&mut window, "(MadeOf, Materials/Material)"), json!(["Crate"]));
    window.key_down("shift");
    window.drag(tile, floor);
    window.key_up("shift");
    assert_eq!(query(&mut window, "(MadeOf, *), !RoomFaces"), json!(["Room", "Crate"]));

    right_click(&mut window, "materials/Material");
    window.click("material/new_material_variant");
    assert_eq!(window.get("Materials/Material variant", "Surface.roughness"), 0.2);
    window.call("select", json!({"entities": ["Crate"]}));
    click_each(&mut window, &["inspector/material/made_of", "inspector/material/made_of/Material variant"]);
    assert_eq!(query(&mut window, "(MadeOf, $worn), IsA($worn, *)"), json!(["Crate"]));
}
