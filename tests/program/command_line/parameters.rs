//! Every method of the control channel answers a bad parameter with -32602.

use longshot_tests::{Sandbox, Value, json};

const MANUAL: &str = include_str!("../../../docs/control-channel.md");

/// Each method, with the parameters that it needs and those that it may have.
fn methods() -> Vec<(&'static str, Value, Value)> {
    let property = json!({"entity": "A", "property": "Block.size"});
    let pair = json!({"entity": "A", "relation": "Likes", "target": "A"});
    let mut methods = vec![
        ("spawn", json!({}), json!({"name": "B", "parent": "A", "components": {}, "is_a": "A"})),
        ("get", property.clone(), json!({})),
        ("set", json!({"entity": "A", "property": "Block.steps", "value": 2}), json!({})),
        ("remove", json!({"entity": "A", "component": "Block"}), json!({})),
        ("revert", property, json!({})),
        ("inspect", json!({"entity": "A"}), json!({})),
        ("rename", json!({"entity": "A", "name": "B"}), json!({})),
        ("delete", json!({"entity": "A"}), json!({})),
        ("reparent", json!({"entity": "A", "parent": null}), json!({})),
        ("relate", pair.clone(), json!({"data": {}})),
        ("relation", json!({"name": "Likes"}), json!({"symmetric": true, "on_target_deleted": "delete"})),
        ("unrelate", pair, json!({})),
        ("query", json!({"expr": "Block"}), json!({})),
        ("select", json!({"entities": ["A"]}), json!({})),
        ("size", json!({}), json!({"value": [1, 1, 1]})),
        ("replace", json!({"target": "A"}), json!({})),
        ("extract_materials", json!({"entity": "A"}), json!({})),
        ("relink_texture", json!({"old": "a.png", "new": "b.png"}), json!({})),
        ("import", json!({"path": "a"}), json!({"up": "z", "unit": "mm"})),
        ("reading", json!({"entity": "A"}), json!({"up": "z", "unit": "mm", "choices": {}})),
        ("section", json!({}), json!({"point": [0, 0, 0], "normal": [0, 1, 0]})),
        ("save", json!({}), json!({"path": "a.scene.json", "overwrite": true})),
        ("view", json!({"eye": [0, 1, 2], "target": [0, 0, 0]}), json!({})),
        ("pick", json!({"at": [1, 1]}), json!({})),
        ("sample", json!({"time": 0}), json!({"camera": "A"})),
        ("seek", json!({"time": 0}), json!({})),
        ("setting", json!({"key": "ui.scale"}), json!({"value": 1})),
        ("run", json!({"command": "focus"}), json!({})),
        ("widget", json!({"id": "a"}), json!({})),
        ("widgets", json!({}), json!({"prefix": "a"})),
        ("inject", json!({"fault": "suboptimal"}), json!({"times": 1})),
    ];
    let with_path = ["open", "import_material", "export", "collect", "screenshot"];
    methods.extend(with_path.map(|method| (method, json!({"path": "a"}), json!({}))));
    let bare = ["state", "undo", "redo", "commands", "keys", "settle", "window", "statistics", "quit"];
    methods.extend(bare.map(|method| (method, json!({}), json!({}))));
    methods
}

#[test]
fn every_method_of_the_manual_is_tried() {
    let table =
        MANUAL.lines().skip_while(|line| !line.starts_with("| method |")).take_while(|line| !line.is_empty());
    let listed: Vec<_> =
        table.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let methods = methods();
    assert!(listed.len() > 20);
    listed.iter().for_each(|name| assert!(methods.iter().any(|method| method.0 == *name), "{name}"));
}

#[test]
fn a_parameter_that_is_missing_unknown_mistyped_or_out_of_range_is_invalid() {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    editor.spawn("A", json!({"Block": {}}));
    let revision = editor.state()["revision"].clone();
    let mut assert_invalid = |method: &str, params: Value, cause: &str| {
        let error = editor.try_call(method, params.clone()).expect_err(method);
        assert!(error["code"] == -32602 && error.to_string().contains(cause), "{method} {params}: {error}");
    };
    for (method, needed, optional) in methods() {
        let with = |name: &str, value: Value| {
            let mut params = needed.clone();
            params[name] = value;
            params
        };
        assert_invalid(method, with("nonsense", json!(1)), "nonsense");
        let [needed_names, optional_names] =
            [&needed, &optional].map(|params| params.as_object().unwrap().keys());
        for name in needed_names.clone().chain(optional_names) {
            // A value is named by what it is for.
            assert_invalid(method, with(name, json!([[]])), if name == "value" { "" } else { name });
        }
        for name in needed_names {
            let mut params = needed.clone();
            params.as_object_mut().unwrap().remove(name);
            assert_invalid(method, params, name);
        }
    }
    assert_invalid("set", json!({"entity": "A", "property": "Block.steps", "value": 0}), "Block.steps");
    assert_invalid("spawn", json!({"components": {"Block": {"steps": 0}}}), "steps");
    assert_invalid("setting", json!({"key": "ui.scale", "value": 99}), "ui.scale");
    assert_invalid("inject", json!({"fault": "suboptimal", "times": 256}), "times");
    assert_invalid("import", json!({"path": "a.obj", "up": "x"}), "up");
    assert_invalid("reading", json!({"entity": "A", "unit": "yd"}), "unit");
    assert_invalid("inject", json!({"fault": "gremlin"}), "gremlin");
    assert_eq!(editor.state()["revision"], revision);
}
