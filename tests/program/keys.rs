//! The default keys of the whole program: free of conflicts, and as the manual lists them.

use std::fmt::Write;

use longshot_tests::{Sandbox, json};

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/controls.md");
const HEADER: &str = "| action | keys | id |\n| --- | --- | --- |\n";

#[test]
fn the_manual_lists_the_default_keys_and_none_conflict() {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    let mut table = String::from(HEADER);
    for action in editor.call("keys", json!({}))["actions"].as_array().unwrap() {
        let keys: Vec<_> =
            action["keys"].as_array().unwrap().iter().map(|key| key.as_str().unwrap()).collect();
        let [label, id] = ["label", "id"].map(|field| action[field].as_str().unwrap());
        // The first bookmark stands for all nine.
        if !keys.is_empty() && (!id.contains("_bookmark_") || id.ends_with('1')) {
            writeln!(table, "| {} | {} | `{id}` |", label.trim_end_matches('…'), keys.join(", ")).unwrap();
        }
    }
    for profile in ["direct", "smooth", "drone"] {
        editor.call("setting", json!({"key": "navigation.profile", "value": profile}));
        assert_eq!(editor.call("keys", json!({}))["conflicts"], json!([]), "{profile}");
    }

    let manual = std::fs::read_to_string(MANUAL).unwrap();
    let (prose, listed) = manual.split_at(manual.find(HEADER).unwrap_or(manual.len()));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(MANUAL, format!("{prose}{table}")).unwrap();
    } else {
        assert_eq!(listed, table, "run this test with UPDATE_DOCS=1");
    }
}
