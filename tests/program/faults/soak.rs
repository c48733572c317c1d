//! Random clicks, keys, commands, imports and undo in the real window, under validation.
//!
//! `LONGSHOT_SOAK_SECONDS` makes it run for that long, and `LONGSHOT_SOAK_SEED` changes what it does.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fastrand::Rng;
use glam::DVec2;
use longshot_tests::{Button, Gltf, Sandbox, Value, Window, captures, json};

const SIZE: [u32; 2] = [900, 560];
const ACTIONS_A_ROUND: usize = 40;
const KEYS: [&str; 22] = [
    "w", "a", "e", "f", "k", "1", "2", "3", "4", "space", "Return", "Tab", "Up", "Down", "Escape", "Escape",
    "Delete", "ctrl+z", "ctrl+y", "ctrl+d", "ctrl+c", "ctrl+v",
];
/// Parts of the ids of commands and widgets that would end the editor, or write outside the sandbox.
const OFF_LIMITS: [&str; 6] = ["quit", "save", "export", "collect", "files/", "fullscreen"];
const FILES: [&str; 6] = ["0.glb", "1.glb", "2.glb", "keyed.glb", "splats.ply", "points.ply"];

/// What a run has reached so far.
#[derive(Default)]
struct Reached {
    /// The commands that the editor has not yet accepted.
    lacking: Vec<String>,
    /// The first part of each clicked widget's id.
    panels: BTreeSet<String>,
}

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

fn allowed(ids: &Value) -> Vec<String> {
    let ids = ids.as_array().unwrap().iter().map(|id| id.as_str().unwrap());
    ids.filter(|id| !OFF_LIMITS.iter().any(|part| id.to_lowercase().contains(part)))
        .map(String::from)
        .collect()
}

/// Half of the time, it is the first to be accepted of those that never were.
fn run_a_command(window: &mut Window, random: &mut Rng, lacking: &mut Vec<String>) {
    random.shuffle(lacking);
    let any = random.choice(allowed(&window.call("commands", json!({}))));
    let first = if random.bool() { lacking.len().min(20) } else { 0 };
    let mut candidates = lacking[..first].iter().cloned().chain(any);
    let accepted = candidates.find(|command| window.try_call("run", json!({"command": command})).is_ok());
    lacking.retain(|command| Some(command) != accepted.as_ref());
}

fn select_some(window: &mut Window, random: &mut Rng) {
    let found = window.call("query", json!({"expr": "Transform"}));
    let count = random.usize(1..4);
    let paths = random.choose_multiple(found.as_array().unwrap(), count);
    _ = window.try_call("select", json!({"entities": paths}));
}

fn write_files(sandbox: &Sandbox) {
    for (index, color) in [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]].into_iter().enumerate() {
        sandbox.write(FILES[index], Gltf::one_cube(color));
    }
    let mut keyed = Gltf::new();
    let mesh = keyed.sphere(Gltf::matte([0.5; 3]));
    let node = keyed.node(json!({"mesh": mesh}));
    let (input, output) = (keyed.floats(&[[0.0], [2.0]]), keyed.floats(&[[0.0; 3], [0.0, 1.0, 0.0]]));
    let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
    keyed.add("animations", json!({"channels": [channel], "samplers": [{"input": input, "output": output}]}));
    sandbox.write("keyed.glb", keyed.to_glb());
    captures::write_splats(&sandbox.path("splats.ply"), captures::hills_of_splats(500), 0.1);
    captures::write_points(&sandbox.path("points.ply"), captures::hills(2_000));
}

/// A request may well be refused in the state that the editor is in.
fn act(window: &mut Window, random: &mut Rng, reached: &mut Reached) {
    let [x, y, width, height] = window.viewport();
    let mut point = || DVec2::new(x + random.f64() * width, y + random.f64() * height);
    let (from, to) = (point(), point());
    let is_dialog_open = window.call("widgets", json!({"prefix": "files/"})) != json!([]);
    match random.u32(..15) {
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
            let Some(id) = random.choice(widgets) else { return };
            if let Some([x, y, width, height]) = window.find(&id) {
                reached.panels.extend(id.split(['/', ':']).next().map(String::from));
                window.click_at(DVec2::new(x + width / 2.0, y + height / 2.0), Button::Left);
            }
        }
        8..=10 => run_a_command(window, random, &mut reached.lacking),
        11 => _ = window.try_call("import", json!({"path": random.choice(FILES)})),
        12 | 13 => select_some(window, random),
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

fn import_all(window: &mut Window) -> [u64; 3] {
    FILES.iter().for_each(|file| _ = window.call("import", json!({"path": file})));
    window.screenshot();
    measure(window)
}

#[test]
fn random_use_brings_no_message_no_panic_and_no_growth() {
    let sandbox = Sandbox::new();
    write_files(&sandbox);
    let mut random = Rng::with_seed(variable("LONGSHOT_SOAK_SEED").unwrap_or(1));
    let seconds = variable("LONGSHOT_SOAK_SECONDS");
    let end = Instant::now() + Duration::from_secs(seconds.unwrap_or(0));
    let mut window =
        Window::start(sandbox.command(&["--control", "0.glb"]).env("HOME", sandbox.path("home")));
    window.resize(SIZE[0], SIZE[1]);
    let lacking = allowed(&window.call("commands", json!({})));
    let (mut rounds, mut reached) = (Vec::new(), Reached { lacking, ..Reached::default() });
    while rounds.len() < 2 || Instant::now() < end {
        (0..ACTIONS_A_ROUND).for_each(|_| act(&mut window, &mut random, &mut reached));
        rounds.push(measure(&mut window));
        println!(
            "round {}: objects, GPU bytes and resident bytes {:?}",
            rounds.len(),
            rounds.last().unwrap()
        );
    }
    println!("clicked in: {:?}\ncommands never accepted: {:?}", reached.panels, reached.lacking);
    if seconds.is_none() {
        // Two random rounds differ by the features that each is first to use, so these do the same work.
        rounds = (0..2).map(|_| import_all(&mut window)).collect();
    }
    // Pipelines are built on first use and kept, so the first half is allowed to warm up.
    let (early, late) = rounds.split_at(rounds.len() / 2);
    for (figure, slack) in [(0, 100), (1, 32 << 20), (2, 128 << 20)] {
        let most = |rounds: &[[u64; 3]]| rounds.iter().map(|round| round[figure]).max().unwrap();
        assert!(most(late) <= most(early) + slack, "{rounds:?}");
    }
}
