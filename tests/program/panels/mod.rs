//! The editor's panels, menus and dialogs, worked with a real pointer and keyboard. Widgets are found by id.

mod arranging;
mod bars;
mod building;
mod cutting;
mod files;
mod frame;
mod inspector;
mod keyboard;
mod materials;
mod outliner;
mod relations;
mod scenery;
mod shell;
mod timeline;
mod world;

use longshot_tests::{Button, Sandbox, Window};
use serde_json::{Value, json};

const SCALE: f64 = 0.5;

/// An editor with the room of a 1280×720 window in a quarter of the pixels, which is quicker to draw without a GPU.
fn editor(sandbox: &Sandbox) -> Window {
    let settings = json!({"version": 1, "settings": {"ui.scale": SCALE, "viewport.quality": "low"}});
    sandbox.write("home/config/settings.json", settings.to_string());
    let mut window = sandbox.window(&[]);
    window.resize(640, 360);
    window
}

/// Clicks a field, replaces its text and presses Enter.
#[track_caller]
fn enter(window: &mut Window, id: &str, text: &str) {
    window.click(id);
    type_in(window, text);
}

/// Replaces the text of the field that is being typed in, and presses Enter.
#[track_caller]
fn type_in(window: &mut Window, text: &str) {
    window.widget("typing");
    window.key("ctrl+a");
    window.type_text(text);
    window.key("Return");
}

#[track_caller]
fn right_click(window: &mut Window, id: &str) {
    let at = window.widget(id);
    window.click_at(at, Button::Right);
}

#[track_caller]
fn click_each(window: &mut Window, ids: &[&str]) {
    ids.iter().for_each(|id| window.click(id));
}

/// What follows `prefix` in the id of each widget that is showing, in order.
fn showing(window: &mut Window, prefix: &str) -> Vec<String> {
    window.settle();
    let ids: Vec<String> = serde_json::from_value(window.call("widgets", json!({"prefix": prefix}))).unwrap();
    ids.iter().map(|id| id[prefix.len()..].into()).collect()
}

fn spawn_block(window: &mut Window, name: &str, translation: [f64; 3]) {
    window.call(
        "spawn",
        json!({"name": name, "components": {"Transform": {"translation": translation}, "Block": {}}}),
    );
}

fn query(window: &mut Window, expression: &str) -> Value {
    window.call("query", json!({"expr": expression}))
}
