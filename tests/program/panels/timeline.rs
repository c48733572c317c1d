//! Keys in the Timeline panel, and editing what is keyed.

use glam::DVec2;

use super::*;

const POSITION: &str = "Transform.translation";

/// A Block that goes from (1, 2, 3) at 0 s to (8, 5, 6) at 4 s, where it was last edited.
fn keyed_block(sandbox: &Sandbox) -> Window {
    let mut window = editor(sandbox);
    let keys = json!([{"time": 0, "value": [1, 2, 3]}, {"time": 4, "value": [8, 5, 6]}]);
    let tracks = json!([{"property": POSITION, "keys": keys}]);
    window.spawn(
        "Box",
        json!({"Transform": {"translation": [8, 5, 6]}, "Block": {}, "Keyframes": {"tracks": tracks}}),
    );
    window.click("tab/Timeline");
    window
}

/// A camera that goes 6 m along X in 6 s.
fn keyed_camera(sandbox: &Sandbox) -> Window {
    let mut window = editor(sandbox);
    let keys =
        [0, 3, 6].map(|x| json!({"position": [x, 1, 2], "rotation": [0, 0, 0, 1], "fov": 50, "duration": 3}));
    window.spawn("Camera", json!({"Transform": {}, "Camera": {}, "CameraTrack": {"keys": keys}}));
    window.click("tab/Timeline");
    window
}

/// One field of each key in a list.
fn each(window: &mut Window, entity: &str, list: &str, field: &str) -> Value {
    window.get(entity, list).as_array().unwrap().iter().map(|key| key[field].clone()).collect()
}

fn block_keys(window: &mut Window, field: &str) -> Value {
    each(window, "Box", "Keyframes.tracks[0].keys", field)
}

fn camera_keys(window: &mut Window, field: &str) -> Value {
    each(window, "Camera", "CameraTrack.keys", field)
}

#[test]
fn the_edit_keys_act_on_an_objects_key_until_the_object_is_clicked() {
    let sandbox = Sandbox::new();
    let mut window = keyed_block(&sandbox);
    window.click("timeline/key/Transform.translation/1");
    window.key("ctrl+c");
    enter(&mut window, "timeline/time", "6");
    window.key("ctrl+v");
    assert_eq!(block_keys(&mut window, "value")[2], json!([1.0, 2.0, 3.0]));
    window.key("ctrl+d");
    assert_eq!(block_keys(&mut window, "time"), json!([0.0, 4.0, 6.0, 7.0]));

    window.click("timeline/key/Transform.translation/2");
    window.key("ctrl+x");
    enter(&mut window, "timeline/time", "2");
    window.key("ctrl+v");
    assert_eq!(block_keys(&mut window, "value")[1], json!([8.0, 5.0, 6.0]));
    window.click("timeline/key/Transform.translation/3");
    window.key("Delete Delete");
    window.wait_for_log("No key is selected");
    assert_eq!(block_keys(&mut window, "time"), json!([0.0, 2.0, 7.0]));
    assert_eq!(window.state()["entities"], 1);

    click_each(&mut window, &["timeline/key/Transform.translation/1", "outliner/Box"]);
    window.key("ctrl+d");
    assert_eq!(window.state()["entities"], 2);
    window.key("ctrl+z");
    window.click("timeline/key/Transform.translation/1");
    right_click(&mut window, "outliner/Box");
    window.click("menu/delete");
    assert_eq!(window.state()["entities"], 0);
}

#[test]
fn the_edit_keys_act_on_a_camera_key() {
    let sandbox = Sandbox::new();
    let mut window = keyed_camera(&sandbox);
    click_each(&mut window, &["outliner/Camera", "timeline/key/Camera/2"]);
    window.key("ctrl+d");
    assert_eq!(camera_keys(&mut window, "duration"), json!([3.0, 3.0, 1.5, 1.5]));
    window.key("ctrl+x");
    enter(&mut window, "timeline/time", "1");
    window.key("ctrl+v");
    assert_eq!(camera_keys(&mut window, "duration"), json!([3.0, 1.0, 2.0, 3.0]));
    assert_eq!(camera_keys(&mut window, "position")[1], json!([3.0, 1.0, 2.0]));
    window.key("Delete");
    assert_eq!(camera_keys(&mut window, "duration").as_array().unwrap().len(), 3);
    assert_eq!(window.state()["entities"], 1);
}

#[test]
fn one_typed_axis_leaves_the_others_as_they_are_at_the_playhead() {
    let sandbox = Sandbox::new();
    let mut window = keyed_block(&sandbox);
    window.click("outliner/Box");
    enter(&mut window, "inspector/Transform.translation.x", "-4");
    enter(&mut window, "inspector/Transform.translation.z", "9");
    window.key("i");
    assert_eq!(block_keys(&mut window, "value"), json!([[-4.0, 2.0, 9.0], [8.0, 5.0, 6.0]]));

    // The very value that was typed last, at another time.
    enter(&mut window, "inspector/Transform.translation.x", "8");
    enter(&mut window, "inspector/Transform.translation.y", "5");
    enter(&mut window, "timeline/time", "4");
    enter(&mut window, "inspector/Transform.translation.z", "9");
    window.key("i");
    assert_eq!(block_keys(&mut window, "value"), json!([[-4.0, 2.0, 9.0], [8.0, 5.0, 9.0]]));
}

#[test]
fn a_dragged_last_key_stays_where_it_is_let_go() {
    let sandbox = Sandbox::new();
    let mut window = keyed_camera(&sandbox);
    let [first, last] = ["timeline/key/Camera/1", "timeline/key/Camera/3"].map(|id| window.widget(id));
    let to = DVec2::new(first.lerp(last, 9.8 / 6.0).x.round(), last.y);
    window.move_to(last);
    window.press(Button::Left);
    window.move_to(to);
    let held = (window.state()["timeline"]["duration"].take(), window.widget("timeline/key/Camera/3"));
    assert!((held.0.as_f64().unwrap() - 9.8).abs() < 0.15, "{held:?}");
    window.release(Button::Left);
    assert_eq!((window.state()["timeline"]["duration"].take(), window.widget("timeline/key/Camera/3")), held);
}

#[test]
fn the_inspector_edits_a_keyed_cameras_key_at_the_playhead() {
    let sandbox = Sandbox::new();
    let mut window = keyed_camera(&sandbox);
    window.click("outliner/Camera");
    enter(&mut window, "timeline/time", "3");
    enter(&mut window, "inspector/Camera.fov", "30");
    assert_eq!(camera_keys(&mut window, "fov"), json!([50.0, 30.0, 50.0]));

    enter(&mut window, "timeline/time", "4.5");
    enter(&mut window, "inspector/Transform.translation.y", "7");
    let shot = window.call("sample", json!({"camera": "Camera", "time": 4.5}));
    assert_eq!((&shot["position"], &shot["fov"]), (&json!([4.5, 7.0, 2.0]), &json!(40.0)));
    assert_eq!(camera_keys(&mut window, "duration"), json!([3.0, 3.0, 1.5, 1.5]));
    window.key("ctrl+z");
    assert_eq!(camera_keys(&mut window, "fov"), json!([50.0, 30.0, 50.0]));
}

/// The time of each key of each of the Block's tracks.
fn block_times(window: &mut Window) -> Value {
    let times =
        |keys: &Value| -> Value { keys.as_array().unwrap().iter().map(|key| key["time"].clone()).collect() };
    each(window, "Box", "Keyframes.tracks", "keys").as_array().unwrap().iter().map(times).collect()
}

#[test]
fn a_pose_and_camera_keys_are_boxed_moved_scaled_and_shaped_together() {
    let sandbox = Sandbox::new();
    let mut window = keyed_camera(&sandbox);
    window.spawn("Box", json!({"Transform": {}, "Block": {}}));
    window.call("select", json!({"entities": ["Box"]}));
    for time in ["0", "2"] {
        enter(&mut window, "timeline/time", time);
        window.key("i");
    }
    // At two frames a second, a drag that is a pixel off still lands on its frame.
    window.spawn("Film", json!({"FilmFormat": {"fps": 2}}));
    let [first, last] = ["timeline/key/Camera/1", "timeline/key/Camera/3"].map(|id| window.widget(id));
    let second = (last - first) / 6.0;
    let drag = |window: &mut Window, id: &str, seconds: f64| {
        let from = window.widget(id);
        window.drag(from, from + second * seconds);
    };
    drag(&mut window, "timeline/pose/Box/2", 2.0);
    assert_eq!(block_times(&mut window), json!([[0.0, 4.0], [0.0, 4.0], [0.0, 4.0]]));

    let pose = window.widget("timeline/pose/Box/2");
    window.drag(first + second, pose + second * 3.0);
    drag(&mut window, "timeline/key/Camera/2", -1.0);
    drag(&mut window, "timeline/scale/end", 3.0);
    assert_eq!(camera_keys(&mut window, "duration"), json!([3.0, 2.0, 6.0]));
    assert_eq!(block_times(&mut window), json!([[0.0, 4.0], [0.0, 4.0], [0.0, 4.0]]));

    right_click(&mut window, "timeline/pose/Box/2");
    window.click("menu/key_easing_step");
    assert_eq!(camera_keys(&mut window, "easing"), json!(["linear", "step", "step"]));
    assert_eq!(block_keys(&mut window, "easing"), json!(["natural", "step"]));
    window.key("Delete");
    assert_eq!(block_times(&mut window), json!([[0.0], [0.0], [0.0]]));
    window.key("ctrl+z ctrl+z ctrl+z ctrl+z");
    assert_eq!(camera_keys(&mut window, "duration"), json!([3.0, 3.0, 3.0]));
}

#[test]
fn the_curve_editor_drags_a_value_and_a_tangent() {
    let sandbox = Sandbox::new();
    let mut window = keyed_block(&sandbox);
    click_each(&mut window, &["outliner/Box", "timeline/curves"]);
    let [x, y] = [0, 1].map(|curve| window.widget(&format!("timeline/curve/{POSITION}.{curve}/2")));
    window.drag(y, y.midpoint(x));
    let last = block_keys(&mut window, "value")[1].take();
    assert!(last[0] == 8.0 && (last[1].as_f64().unwrap() - 6.5).abs() < 0.2 && last[2] == 6.0, "{last}");
    assert_eq!(block_keys(&mut window, "time"), json!([0.0, 4.0]));

    let handle = window.widget(&format!("timeline/curve/{POSITION}.0/2/in"));
    window.drag(handle, x + DVec2::new(-30.0, -8.0));
    let slopes = block_keys(&mut window, "tangents")[1]["slopes"]["arriving"].take();
    assert!(slopes[0].as_f64().unwrap() < -0.5 && slopes[2] == 0.75, "{slopes}");
}

#[test]
fn a_typed_turn_of_720_degrees_is_keyed_as_two_turns() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    window.spawn("Box", json!({"Transform": {}, "Block": {}}));
    click_each(&mut window, &["tab/Timeline", "outliner/Box", "timeline/auto_key"]);
    enter(&mut window, "timeline/frame", "60");
    enter(&mut window, "inspector/Transform.rotation.y", "720");
    enter(&mut window, "timeline/frame", "30");
    enter(&mut window, "inspector/Transform.rotation.x", "10");
    let turns = json!([[0.0, 0.0, 0.0], [10.0, 360.0, 0.0], [0.0, 720.0, 0.0]]);
    assert_eq!(block_keys(&mut window, "value"), turns);
}
