//! Failures of the device and the window, injected through the control channel.

use longshot_tests::{Editor, Sandbox, json, wait_until};

use crate::window::{assert_shows_cube, open_cube};

/// Makes the next `times` frames fail, and asks for one.
fn inject(editor: &mut Editor, fault: &str, times: u32) {
    editor.call("inject", json!({"fault": fault, "times": times}));
}

fn frames(editor: &mut Editor) -> u64 {
    editor.state()["frame"].as_u64().unwrap()
}

#[test]
fn editing_goes_on_after_the_device_or_the_surface_is_lost() {
    let sandbox = Sandbox::new();
    let mut window = open_cube(&sandbox);
    window.resize(640, 400);
    window.spawn("Before", json!({}));
    for fault in [
        "surface_lost",
        "out_of_date_at_acquire",
        "out_of_date_at_present",
        "suboptimal",
        "empty_surface",
        "device_lost",
    ] {
        let before = frames(&mut window);
        inject(&mut window, fault, 1);
        wait_until("it draws again", || frames(&mut window) > before);
        assert_shows_cube(&mut window);
        assert_eq!(window.call("statistics", json!({}))["faults_waiting"], 0, "{fault} never happened");
    }
    window.wait_for_log("surface was lost");
    window.wait_for_log("restarted because the graphics device was lost");
    assert_eq!(window.call("undo", json!({})), true);
}

#[test]
fn a_device_that_stays_lost_leaves_the_work_to_recover() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window(&[]);
    window.resize(640, 400);
    window.call("setting", json!({"key": "autosave.seconds", "value": 600}));
    window.spawn("Precious", json!({"Block": {}}));
    inject(&mut window, "device_lost", 10);
    window.wait_for_exit().fails(1, &["device was lost", "edits were kept"]);

    let mut next = sandbox.headless(&[]);
    next.run("recover");
    assert_eq!(next.call("query", json!({"expr": "Block"})), json!(["Precious"]));
}

#[test]
fn out_of_memory_is_a_message_and_the_scene_still_saves() {
    let sandbox = Sandbox::new();
    let mut window = open_cube(&sandbox);
    window.resize(640, 400);
    inject(&mut window, "out_of_memory", 2);
    window.wait_for_log("(out of GPU memory); it stays hidden");
    window.call("save", json!({"path": "kept.scene.json"}));
    assert_eq!(sandbox.run("info kept.scene.json --json").json()["triangles"], 12);
    window.spawn("Change", json!({}));
    assert_shows_cube(&mut window);
}

#[test]
fn five_hundred_resizes_and_minimising_leave_nothing_behind() {
    let sandbox = Sandbox::new();
    let mut window = open_cube(&sandbox);
    let measure = |window: &mut longshot_tests::Window| {
        window.resize(640, 400);
        assert_shows_cube(window);
        window.call("statistics", json!({}))["vulkan_objects"].as_u64().unwrap()
    };
    let before = measure(&mut window);
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..50 {
        let mut resize =
            || format!("windowsize WINDOW {} {} sleep 0.004 ", random.u32(320..480), random.u32(200..300));
        window.xdotool(&(0..10).map(|_| resize()).collect::<String>());
    }
    for _ in 0..3 {
        window.xdotool("windowminimize --sync WINDOW");
        wait_until("it is minimised", || window.call("window", json!({}))["minimised"] == true);
        window.focus();
    }
    let after = measure(&mut window);
    assert!(after <= before + 4, "{before} objects became {after}");
}
