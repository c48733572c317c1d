//! The layout, the command palette, the settings and the Output panel.

use glam::DVec2;

use super::*;

fn run_from_palette(window: &mut Window, text: &str) {
    window.key("ctrl+p");
    type_in(window, text);
}

/// The window opens at another size and is then resized, which may round a splitter differently.
fn is_near(rectangle: [f64; 4], other: [f64; 4]) -> bool {
    rectangle.into_iter().zip(other).all(|(a, b)| (a - b).abs() <= 2.0)
}

#[test]
fn the_layout_is_remembered_and_can_be_reset_without_moving_the_view() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    window.widget("tab/viewport0");
    let (default, camera) = (window.viewport(), window.state()["camera"].take());
    let splitter = DVec2::new(default[0] - 1.0, default[1] + 100.0);
    window.drag(splitter, splitter + DVec2::X * 80.0);
    right_click(&mut window, "tab/History");
    window.click("tab/close");
    run_from_palette(&mut window, "new viewport");
    window.widget("viewport1");
    let arranged = window.viewport();
    assert!(
        (arranged[0] - default[0] - 80.0).abs() <= 2.0 && arranged[2] < default[2] / 2.0,
        "{default:?} became {arranged:?}"
    );
    drop(window);

    // The layout is fitted to a window of another size, and back.
    std::fs::remove_file(sandbox.path("home/state/window.json")).unwrap();
    let mut window = editor(&sandbox);
    window.widget("viewport1");
    assert_eq!(window.find("tab/History"), None);
    assert!(is_near(window.viewport(), arranged), "{arranged:?} came back as {:?}", window.viewport());
    click_each(&mut window, &["menu/Window", "menu/reset_layout", "tab/History"]);
    assert!(is_near(window.viewport(), default), "{default:?} was reset to {:?}", window.viewport());
    assert_eq!(window.state()["camera"], camera);
    drop(window);
    assert_eq!(sandbox.window(&[]).call("window", json!({}))["size"], json!([640, 360]));
}

#[test]
fn a_key_is_rebound_a_conflict_is_shown_and_the_scale_is_set() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    window.key("ctrl+comma");
    window.click("settings/keys");
    enter(&mut window, "keymap/filter", "add block");
    window.click("keymap/add_block/0");
    window.key("w");
    window.widget("keymap/conflict/add_block");
    window.click("keymap/add_block/0");
    window.key("ctrl+j");
    assert_eq!(showing(&mut window, "keymap/conflict/"), [""; 0]);
    click_each(&mut window, &["settings/ui", "settings/ui.scale", "settings/ui.scale/75%"]);
    window.key("Escape");
    window.key("ctrl+j");
    window.click("toolbar/add_block");
    assert_eq!(window.state()["entities"], 2);
    assert_eq!(window.call("window", json!({}))["scale"], 0.75);
}

#[test]
fn output_shows_a_damaged_layout_being_set_aside_and_filters_by_level() {
    let sandbox = Sandbox::new();
    drop(editor(&sandbox));
    let layout = String::from_utf8(sandbox.read("home/config/layout.json")).unwrap();
    sandbox.write("home/config/layout.json", layout.replace("DockNode", "DockKnot"));
    let mut window = editor(&sandbox);
    window.click("tab/Output");
    enter(&mut window, "output/filter", "LAYOUT");
    let lines = showing(&mut window, "output/line/");
    assert!(lines.len() == 1 && lines[0].contains("set aside"), "{lines:?}");
    window.click("output/warnings");
    assert_eq!(showing(&mut window, "output/line/"), [""; 0]);

    window.run("welcome");
    window.click("welcome/dismiss");
    assert_eq!(window.call("setting", json!({"key": "ui.welcomed"})), true);
}
