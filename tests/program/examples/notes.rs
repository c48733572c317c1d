//! Hints, an Inspector editor, a dialog, a workspace and a part of the status bar from outside.

use longshot_tests::{Sandbox, json};

#[test]
fn a_component_brings_its_own_parts_of_the_window() {
    let sandbox = Sandbox::running_example("notes");
    let mut window = sandbox.window(&[]);
    window.spawn("Gate", json!({"Note": {"text": "Too low"}}));
    window.call("select", json!({"entities": ["Gate"]}));
    window.widget("status/notes/1 to do");
    assert_eq!([window.find("tab/Notes"), window.find("note/Note.answer")], [None; 2]);
    window.click("toolbar/workspace_review");
    window.widget("notes/Too low");

    window.click("note/Note.done");
    window.widget("note/Note.answer");
    window.widget("status/notes/0 to do");
    for (button, text) in [("clear/no", "Too low"), ("clear/yes", "")] {
        window.click("note/clear");
        window.click(button);
        assert_eq!(window.get("Gate", "Note.text"), text);
    }
    window.run("undo");
    assert_eq!(window.get("Gate", "Note.text"), "Too low");

    window.widget("review/Note.done");
    window.call("select", json!({"entities": []}));
    window.settle();
    assert_eq!(window.find("review/Note.done"), None, "nothing is there to edit");
}
