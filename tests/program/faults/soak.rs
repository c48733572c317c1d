//! Random clicks, keys, commands, imports and undo in the real window, under validation.
//!
//! `LONGSHOT_SOAK_SECONDS` makes it run for that long, and `LONGSHOT_SOAK_SEED` changes what it does.

use std::time::{Duration, Instant};

use fastrand::Rng;
use glam::DVec2;
use longshot_tests::{Button, Gltf, Sandbox, Value, Window, json};

const SIZE: [u32; 2] = [900, 560];
const ACTIONS_A_ROUND: usize = 40;
const KEYS: [&str; 22] = [
    "w", "a", "e", "f", "k", "1", "2", "3", "4", "space", "Return", "Tab", "Up", "Down", "Escape", "Escape",
    "Delete", "ctrl+z", "ctrl+y", "ctrl+d", "ctrl+c", "ctrl+v",
];
/// Parts of the ids of commands and widgets that would end the editor, or write outside the sandbox.
const OFF_LIMITS: [&str; 6] = ["quit", "save", "export", "collect", "files/", "fullscreen"];

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

fn allowed(ids: &Value) -> Vec<String> {
    let ids = ids.as_array().unwrap().iter().map(|id| id.as_str().unwrap());
    ids.filter(|id| !OFF_LIMITS.iter().any(|part| id.to_lowercase().contains(part)))
        .map(String::from)
        .collect()
}

fn act(window: &mut Window, random: &mut Rng) {
    let [x, y, width, height] = window.viewport();
    let mut point = || DVec2::new(x + random.f64() * width, y + random.f64() * height);
    let (from, to) = (point(), point());
    let is_dialog_open = window.call("widgets", json!({"prefix": "files/"})) != json!([]);
    match random.u32(..12) {
        _ if is_dialog_open => window.key("Escape"),
        0 => window.click_at(from, Button::Left),
        1 => window.drag(from, to),
        2 => {
            window.move_to(from);
            window.press(Button::Right);
            window.move_by(random.i32(-90..90), random.i32(-40..40));
            window.wheel(if random.bool() { 1 } else { -1 });
            window.release(Button::Right);
        }
        3 | 4 => window.key(KEYS[random.usize(..KEYS.len())]),
        5..=7 => {
            let widgets = allowed(&window.call("widgets", json!({})));
            if let Some([x, y, width, height]) = random.choice(widgets).and_then(|id| window.find(&id)) {
                window.click_at(DVec2::new(x + width / 2.0, y + height / 2.0), Button::Left);
            }
        }
        // A request may well be refused in the state that the editor is in.
        8 | 9 => {
            let command = random.choice(allowed(&window.call("commands", json!({}))));
            _ = window.try_call("run", json!({"command": command}));
        }
        10 => _ = window.try_call("import", json!({"path": format!("{}.glb", random.u32(..3))})),
        _ => _ = window.try_call(if random.u32(..4) == 0 { "redo" } else { "undo" }, json!({})),
    }
}

/// Returns to the same scene and layout, and gives the counts of Vulkan objects, GPU bytes and resident bytes.
fn measure(window: &mut Window) -> [u64; 3] {
    window.key("Escape Escape Escape");
    for command in ["stop", "shading_shaded", "reset_layout"] {
        _ = window.try_call("run", json!({"command": command}));
    }
    window.call("setting", json!({"key": "ui.scale", "value": 0}));
    window.call("open", json!({"path": "0.glb"}));
    window.screenshot();
    let figures = window.call("statistics", json!({}));
    let [objects, gpu_bytes] = ["vulkan_objects", "gpu_bytes"].map(|name| figures[name].as_u64().unwrap());
    [objects, gpu_bytes, window.resident_bytes()]
}

#[test]
fn random_use_brings_no_message_no_panic_and_no_growth() {
    let sandbox = Sandbox::new();
    for (index, color) in [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]].into_iter().enumerate() {
        sandbox.write(&format!("{index}.glb"), Gltf::one_cube(color));
    }
    let mut random = Rng::with_seed(variable("LONGSHOT_SOAK_SEED").unwrap_or(1));
    let end = Instant::now() + Duration::from_secs(variable("LONGSHOT_SOAK_SECONDS").unwrap_or(0));
    let mut window =
        Window::start(sandbox.command(&["--control", "0.glb"]).env("HOME", sandbox.path("home")));
    window.resize(SIZE[0], SIZE[1]);
    let mut rounds = Vec::new();
    while rounds.len() < 2 || Instant::now() < end {
        (0..ACTIONS_A_ROUND).for_each(|_| act(&mut window, &mut random));
        rounds.push(measure(&mut window));
        println!(
            "round {}: objects, GPU bytes and resident bytes {:?}",
            rounds.len(),
            rounds.last().unwrap()
        );
    }
    // Pipelines are built on first use and kept, so the first half is allowed to warm up.
    let (early, late) = rounds.split_at(rounds.len() / 2);
    for (figure, slack) in [(0, 100), (1, 32 << 20), (2, 128 << 20)] {
        let most = |rounds: &[[u64; 3]]| rounds.iter().map(|round| round[figure]).max().unwrap();
        assert!(most(late) <= most(early) + slack, "{rounds:?}");
    }
}
