//! Cutting a film in the Timeline, and previewing it.

use glam::DVec2;

use super::*;

/// A film of 4 s of red and 2 s of blue, at two frames a second.
fn two_shots(sandbox: &Sandbox) -> Window {
    let mut window = editor(sandbox);
    for (name, x, color) in [("Red", 0.0, [1.0, 0.0, 0.0]), ("Blue", 100.0, [0.0, 0.0, 1.0])] {
        let wall = json!({"Transform": {"translation": [x, 5, -3]}, "Block": {"size": [30, 30, 1]},
            "MaterialOverride": {"base_color": color, "unlit": true}});
        window.spawn(&format!("{name} wall"), wall);
        window.spawn(name, json!({"Transform": {"translation": [x, 5, 0]}, "Camera": {}}));
    }
    let shots = json!([{"camera": "Red", "duration": 4}, {"camera": "Blue", "duration": 2}]);
    window.spawn("Film", json!({"Shots": {"shots": shots}, "FilmFormat": {"fps": 2}}));
    window.click("tab/Timeline");
    window
}

fn shots(window: &mut Window, field: &str) -> Value {
    window.get("Film", "Shots.shots").as_array().unwrap().iter().map(|shot| shot[field].clone()).collect()
}

#[test]
fn shots_are_trimmed_reordered_split_and_dissolved_by_mouse() {
    let sandbox = Sandbox::new();
    let mut window = two_shots(&sandbox);
    let [x, y, width, height] = window.find("timeline/shot/Film/1").unwrap();
    let at = |seconds: f64| DVec2::new(x + (width + 1.0) * seconds / 4.0, y + height * 0.7);
    window.drag(at(3.95), at(2.95));
    assert_eq!(shots(&mut window, "duration"), json!([3.0, 2.0]));
    window.drag(at(3.05), at(2.05));
    assert_eq!(shots(&mut window, "duration"), json!([2.0, 3.0]));
    window.drag(at(4.0), at(2.0));
    assert_eq!(shots(&mut window, "camera"), json!(["Blue", "Red"]));

    enter(&mut window, "timeline/frame", "2");
    window.key("ctrl+k");
    click_each(&mut window, &["shot/camera", "shot/camera/Red"]);
    let grip = window.widget("timeline/shot/Film/2/fade_in");
    window.drag(grip, grip + at(1.5) - at(0.0));
    assert_eq!(shots(&mut window, "camera"), json!(["Blue", "Red", "Red"]));
    assert_eq!(shots(&mut window, "dissolve"), json!([0.0, 1.5, 0.0]));
    right_click(&mut window, "timeline/shot/Film/3");
    window.click("menu/delete");
    assert_eq!(shots(&mut window, "duration"), json!([1.0, 2.0]));
}

#[test]
fn the_preview_has_the_films_shape_and_mixes_its_shots() {
    let sandbox = Sandbox::new();
    let mut window = two_shots(&sandbox);
    window.set("Film", "Shots.shots[0].fade_in", json!(2));
    window.set("Film", "Shots.shots[1].dissolve", json!(1));
    click_each(&mut window, &["timeline/format", "format/aspect", "format/aspect/1:1"]);
    window.key("Escape");
    window.key("p space");
    let [_, _, width, height] = window.viewport();
    assert_eq!((width, window.get("Film", "FilmFormat.height")), (height, json!(1920)));

    let centre = window.viewport_centre() * SCALE;
    let [faded, red, mixed, blue] = [1.0, 3.0, 4.5, 5.5].map(|time| {
        window.call("seek", json!({"time": time}));
        window.screenshot().at(centre.x as u32, centre.y as u32)
    });
    assert!(red[0] > 200 && blue[2] > 200 && red[2] < 60, "{red:?} {blue:?}");
    for (channel, (red, blue)) in red.into_iter().zip(blue).enumerate().take(3) {
        assert!(faded[channel].abs_diff(red / 2) <= 3, "{faded:?}");
        assert!(mixed[channel].abs_diff(red.midpoint(blue)) <= 3, "{mixed:?}");
    }
}

#[test]
fn a_zoomed_timeline_keeps_the_playhead_in_sight() {
    let sandbox = Sandbox::new();
    let mut window = two_shots(&sandbox);
    let start = window.widget("timeline/playhead");
    window.move_to(start);
    window.wheel(8);
    assert_eq!(window.find("timeline/shot/Film/2"), None);
    enter(&mut window, "timeline/frame", "11");
    assert!(window.find("timeline/playhead").is_some() && window.find("timeline/shot/Film/2").is_some());
    assert_eq!(showing(&mut window, "timeline/timecode/"), ["00:00:05:01"]);
}
