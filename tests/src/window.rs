//! The editor in a real window, worked with a real pointer and keyboard.

use std::ops::{Deref, DerefMut};
use std::process::Command;
use std::rc::Rc;

use glam::DVec2;
use serde_json::{Value, json};

use crate::{Desktop, Editor, Picture, wait_until};

/// A mouse button, numbered as X does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Button {
    /// Selects.
    Left = 1,
    /// Pans.
    Middle = 2,
    /// Looks.
    Right = 3,
}

/// An [`Editor`] with a window. Each action returns once the editor has handled it.
///
/// Positions are logical pixels from the window's top left corner.
pub struct Window {
    editor: Editor,
    id: String,
    desktop: Rc<Desktop>,
}

impl Deref for Window {
    type Target = Editor;

    fn deref(&self) -> &Editor {
        &self.editor
    }
}

impl DerefMut for Window {
    fn deref_mut(&mut self) -> &mut Editor {
        &mut self.editor
    }
}

fn rectangle(value: Value) -> Option<[f64; 4]> {
    serde_json::from_value(value).ok()
}

fn centre([x, y, width, height]: [f64; 4]) -> DVec2 {
    DVec2::new(x + width / 2.0, y + height / 2.0)
}

impl Window {
    /// Starts `command`, which has `--control`, on a new desktop.
    pub fn start(command: &mut Command) -> Self {
        Self::start_on(Rc::new(Desktop::start()), command)
    }

    /// Starts `command` beside other windows, and gives it the focus. Its `viewport.quality` is set to `low`.
    pub fn start_on(desktop: Rc<Desktop>, command: &mut Command) -> Self {
        let mut editor = Editor::start(desktop.host(command));
        // A finished picture takes a software driver seconds, in which no input is handled.
        editor.call("setting", json!({"key": "viewport.quality", "value": "low"}));
        let mut window = Self { id: desktop.window_of(editor.pid()), editor, desktop };
        window.focus();
        window
    }

    /// The desktop, for a second window or raw xdotool.
    pub fn desktop(&self) -> &Rc<Desktop> {
        &self.desktop
    }

    /// Runs xdotool with `WINDOW` standing for this window's id, and waits for the editor to catch up.
    #[track_caller]
    pub fn xdotool(&mut self, line: &str) -> String {
        let printed = self.desktop.xdotool(&line.replace("WINDOW", &self.id));
        self.settle();
        printed
    }

    /// Waits until the editor has handled all input so far, and its panels have reacted.
    #[track_caller]
    pub fn settle(&mut self) {
        self.editor.call("settle", json!({}));
    }

    /// Raises the window and gives it the keys.
    pub fn focus(&mut self) {
        self.xdotool("windowactivate --sync WINDOW");
    }

    /// The title bar's text.
    pub fn title(&mut self) -> String {
        self.settle();
        self.xdotool("getwindowname WINDOW")
    }

    /// Resizes the window, in the screen's pixels. A small window draws much faster on a software driver.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.xdotool(&format!("windowsize WINDOW {width} {height}"));
        wait_until("the window is resized", || {
            self.editor.call("window", json!({}))["size"] == json!([width, height])
        });
        self.settle();
    }

    fn scale(&mut self) -> f64 {
        self.editor.call("window", json!({}))["scale"].as_f64().unwrap()
    }

    /// Puts the pointer at `at`.
    pub fn move_to(&mut self, at: DVec2) {
        let at = (at * self.scale()).round();
        self.xdotool(&format!("mousemove --window WINDOW {} {}", at.x, at.y));
    }

    /// Moves the mouse itself, which also works while it is captured.
    pub fn move_by(&mut self, x: i32, y: i32) {
        self.xdotool(&format!("mousemove_relative -- {x} {y}"));
    }

    /// Where the cursor is.
    pub fn pointer(&mut self) -> DVec2 {
        let position = |text: String| {
            let field = |name| text.lines().find_map(|line| line.strip_prefix(name)?.parse().ok()).unwrap();
            DVec2::new(field("X="), field("Y="))
        };
        let corner = position(self.xdotool("getwindowgeometry --shell WINDOW"));
        (position(self.xdotool("getmouselocation --shell")) - corner) / self.scale()
    }

    /// Holds a button down.
    pub fn press(&mut self, button: Button) {
        self.xdotool(&format!("mousedown {}", button as u8));
    }

    /// Lets a button go.
    pub fn release(&mut self, button: Button) {
        self.xdotool(&format!("mouseup {}", button as u8));
    }

    /// Clicks `button` at `at`.
    pub fn click_at(&mut self, at: DVec2, button: Button) {
        self.move_to(at);
        self.xdotool(&format!("click --delay 0 {}", button as u8));
    }

    /// Double-clicks at `at`.
    pub fn double_click_at(&mut self, at: DVec2) {
        self.move_to(at);
        self.xdotool("click --repeat 2 --delay 0 1");
    }

    /// Drags with the left button, by way of the midpoint.
    pub fn drag(&mut self, from: DVec2, to: DVec2) {
        self.move_to(from);
        self.press(Button::Left);
        self.move_to(from.midpoint(to));
        self.move_to(to);
        self.release(Button::Left);
    }

    /// Turns the wheel; positive is away from the user.
    pub fn wheel(&mut self, notches: i32) {
        self.xdotool(&format!(
            "click --repeat {} --delay 0 {}",
            notches.abs(),
            if notches > 0 { 4 } else { 5 }
        ));
    }

    /// Presses and releases keys as xdotool names them: `ctrl+z`, `Return`, or several with spaces between.
    pub fn key(&mut self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    /// Holds a key down.
    pub fn key_down(&mut self, key: &str) {
        self.xdotool(&format!("keydown {key}"));
    }

    /// Lets a key go.
    pub fn key_up(&mut self, key: &str) {
        self.xdotool(&format!("keyup {key}"));
    }

    /// Types `text`.
    pub fn type_text(&mut self, text: &str) {
        self.desktop.try_xdotool(&["type", "--", text]).expect("xdotool could not type");
        self.settle();
    }

    /// The rectangle of the widget `id`, if it is showing.
    pub fn find(&mut self, id: &str) -> Option<[f64; 4]> {
        rectangle(self.editor.call("widget", json!({"id": id})))
    }

    /// Waits for the widget `id`, and returns its centre.
    #[track_caller]
    pub fn widget(&mut self, id: &str) -> DVec2 {
        wait_until(&format!("widget {id} shows"), || self.find(id).is_some());
        // A dialog finds its place only in its second frame.
        self.settle();
        centre(self.find(id).unwrap())
    }

    /// Waits for the widget `id`, and clicks it.
    #[track_caller]
    pub fn click(&mut self, id: &str) {
        let at = self.widget(id);
        self.click_at(at, Button::Left);
    }

    /// Starts an export to `film.mp4` from the Timeline, at two frames a second.
    #[track_caller]
    pub fn export_film(&mut self, width: &str, height: &str) {
        self.click("timeline/export");
        for (field, text) in [("export/width", width), ("export/height", height), ("export/fps", "2")] {
            self.click(field);
            self.type_text(text);
            self.key("Return");
        }
        self.click("export/start");
        self.click("files/name");
        self.key("ctrl+a");
        self.type_text("film");
        self.key("Return");
    }

    /// The main viewport's `[x, y, width, height]`.
    pub fn viewport(&mut self) -> [f64; 4] {
        rectangle(self.editor.state()["viewport"].take()).unwrap()
    }

    /// The middle of the main viewport.
    pub fn viewport_centre(&mut self) -> DVec2 {
        centre(self.viewport())
    }

    /// The whole window.
    pub fn screenshot(&mut self) -> Picture {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("window.png");
        self.editor.call("screenshot", json!({"path": path}));
        Picture::open(path)
    }
}
