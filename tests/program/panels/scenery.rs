//! The Environment, Lights and Rendering panels.

use super::*;

#[test]
fn presets_and_fields_are_scene_data_that_can_be_undone() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    click_each(&mut window, &["tab/Environment", "environment/preset/Overcast"]);
    assert_eq!(window.get("Environment", "Environment.exposure.ev100"), 12.0);
    window.key("ctrl+z");
    assert_eq!(window.state()["entities"], 0);
    enter(&mut window, "environment/Environment.sun.elevation", "20");
    click_each(
        &mut window,
        &["environment/sun", "environment/air", "environment/time", "environment/fog/Thick"],
    );
    assert_eq!(window.get("Environment", "Environment.sun.elevation"), 20.0);
    assert_eq!(window.get("Environment", "Fog.enabled"), true);

    window.call("view", json!({"eye": [1, 2, 3], "target": [0, 0, 0]}));
    click_each(
        &mut window,
        &["tab/Lights", "lights/add_spot_light", "lights/SpotLight:preset", "lights/SpotLight:preset/Torch"],
    );
    assert_eq!(window.get("Spot Light", "Transform.translation"), json!([1.0, 2.0, 3.0]));
    assert_eq!(window.get("Spot Light", "SpotLight.outer_angle"), 12.0);
    assert_eq!(showing(&mut window, "lights/list/"), ["Spot Light"]);

    click_each(
        &mut window,
        &["tab/Rendering", "rendering/Rendering.tone_mapping", "rendering/Rendering.tone_mapping/AgX"],
    );
    assert_eq!(window.get("Environment", "Rendering.tone_mapping"), "agx");
}

#[test]
fn the_lights_panel_adds_an_area_light_and_gives_a_point_a_profile() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    click_each(&mut window, &["tab/Lights", "lights/add_area_light"]);
    enter(&mut window, "lights/AreaLight.kelvin", "3200");
    assert_eq!(window.get("Area Light", "AreaLight.kelvin"), 3200.0);
    click_each(&mut window, &["lights/add_point_light", "lights/add_profile"]);
    assert_eq!(window.get("Point Light", "LightProfile.measured"), false);
    assert_eq!(showing(&mut window, "lights/list/"), ["Area Light", "Point Light"]);
}
