//! Shortcuts, keyboard layouts, input methods and the clipboard.

use std::process::{Command, Stdio};

use longshot_tests::wait_until;

use super::*;

#[test]
fn tool_keys_work_from_any_panel_and_a_shortcut_that_cannot_says_why() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    spawn_block(&mut window, "Box", [0.0; 3]);
    window.click("outliner/Box");
    window.key("3 y");
    assert_eq!(window.state()["tool"], "rotate");
    assert_eq!(window.call("setting", json!({"key": "snap.enabled"})), true);
    for (keys, why) in [
        ("F8", "Stop is not available: Play is not running"),
        ("alt+4", "Go to Bookmark 4 is not available: it has not been saved"),
    ] {
        window.key(keys);
        window.wait_for_log(why);
    }
}

#[test]
fn pasted_text_that_is_not_utf_8_keeps_what_can_be_read() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    spawn_block(&mut window, "Box", [0.0; 3]);
    let desktop = window.desktop().clone();
    let xclip = || {
        let mut command = Command::new("xclip");
        desktop.host(&mut command).args(["-selection", "clipboard"]).stderr(Stdio::null());
        command
    };
    // It serves the text until the desktop ends.
    let latin_1 = sandbox.write("latin-1.txt", b"caf\xE9");
    assert!(xclip().arg(latin_1).stdout(Stdio::null()).status().unwrap().success());
    wait_until("the text is on the clipboard", || xclip().arg("-o").output().unwrap().stdout == b"caf\xE9");

    window.click("outliner/Box");
    window.key("ctrl+v");
    window.wait_for_log("Nothing was pasted");
    window.click("inspector/name");
    window.widget("typing");
    window.key("ctrl+a ctrl+v Return");
    assert_eq!(query(&mut window, "Block"), json!(["caf\u{FFFD}"]));
}

#[test]
fn a_field_selects_copies_pastes_and_undoes_under_a_russian_layout() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    spawn_block(&mut window, "Box", [0.0; 3]);
    // Xvfb gives its test keyboard the server's layout at the first key.
    window.key("shift");
    assert!(window.desktop().host(Command::new("setxkbmap").arg("ru")).status().unwrap().success());
    click_each(&mut window, &["outliner/Box", "inspector/name"]);
    window.widget("typing");
    // By X's numbers: 37 is Ctrl, and 38, 54, 55 and 52 are where a US keyboard has A, C, V and Z.
    window.key("End 38 37+38 37+54 End 37+55 37+55 37+52 Return");
    assert_eq!(query(&mut window, "Block"), json!(["BoxфBoxф"]));
}

#[test]
fn the_input_method_has_the_keys_only_in_a_field_and_misses_none_typed_ahead() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    let takes_text = |window: &mut Window| window.call("window", json!({}))["text_input"] == true;
    assert!(!takes_text(&mut window));
    window.key("ctrl+p");
    window.widget("typing");
    assert!(takes_text(&mut window));
    window.key("Escape");
    wait_until("text input stops", || !takes_text(&mut window));

    // All of it arrives within one long frame.
    let pid = window.pid().to_string();
    let signal = |name| {
        assert!(Command::new("sh").args(["-c", "kill -s $0 $1", name, &pid]).status().unwrap().success())
    };
    signal("STOP");
    window.desktop().xdotool("key ctrl+p a d d space b l o c k Return");
    signal("CONT");
    window.wait_for("the palette adds a Block", |state| state["entities"] == 1);
    assert_eq!(query(&mut window, "Block").as_array().unwrap().len(), 1);
    wait_until("text input stops", || !takes_text(&mut window));
}
