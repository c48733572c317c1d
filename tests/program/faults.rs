//! Failures of the device and the window, injected through the control channel.

mod growth;
mod soak;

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
fn a_device_that_hangs_on_every_frame_is_given_up() {
    let sandbox = Sandbox::new();
    let mut window = open_cube(&sandbox);
    window.resize(640, 400);
    window.spawn("Precious", json!({"Block": {}}));
    inject(&mut window, "device_hung", 40);
    window.wait_for_exit().fails(1, &["device was lost", "edits were kept"]);
}

#[test]
fn losses_with_a_finished_picture_between_them_never_add_up() {
    let sandbox = Sandbox::new();
    let mut window = open_cube(&sandbox);
    window.resize(320, 240);
    for loss in 1..=4 {
        inject(&mut window, "device_hung", 1);
        let restarts = |window: &Editor| window.log().matches("renderer was restarted").count();
        wait_until("the renderer restarts", || restarts(&window) == loss);
        assert_shows_cube(&mut window);
    }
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

#[test]
fn a_panic_keeps_the_work_and_a_second_editor_leaves_it_alone() {
    let sandbox = Sandbox::new();
    let [mut doomed, mut other] = ["Precious", "Other"].map(|name| {
        let mut editor = sandbox.headless(&[]);
        editor.call("setting", json!({"key": "autosave.seconds", "value": 600}));
        editor.spawn(name, json!({"Block": {}}));
        editor
    });
    doomed.send(json!({"method": "inject", "params": {"fault": "panic"}}).to_string());
    doomed.wait_for_exit().fails(1, &["a panic was injected", "edits were kept"]);
    other.call("save", json!({"path": "other.scene.json"}));
    drop(other);

    let mut next = sandbox.headless(&[]);
    next.run("recover");
    assert_eq!(next.call("query", json!({"expr": "Block"})), json!(["Precious"]));
}

#[test]
fn corrupt_settings_layout_and_caches_are_set_aside_with_a_notice() {
    let sandbox = Sandbox::new();
    drop(open_cube(&sandbox));
    let files =
        ["home/config", "home/cache"].into_iter().flat_map(|folder| sandbox.path(folder).read_dir().unwrap());
    let files: Vec<_> = files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    assert!(files.len() >= 3, "{files:?}");
    files.iter().for_each(|file| std::fs::write(file, b"\xff{ damaged").unwrap());
    let mut window = open_cube(&sandbox);
    for file in files {
        let aside = file.with_added_extension("corrupt");
        assert!(
            aside.exists() && window.log().contains(aside.to_str().unwrap()),
            "{file:?}: {}",
            window.log()
        );
    }
    window.widget("tab/Outliner");
}
