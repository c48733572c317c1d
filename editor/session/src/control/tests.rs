//! Tests of the control channel, from lines of text.

use longshot_ecs::{AssetRef, Component, EntityRef};
use longshot_scene::file;

use super::*;
use crate::test_editor::TestEditor;

#[derive(Component, Clone, Default, PartialEq)]
struct Sign {
    points_at: Vec<EntityRef>,
    picture: AssetRef,
}

fn send(editor: &mut TestEditor, line: impl AsRef<[u8]>) -> Value {
    handle(editor, line.as_ref(), &mut ()).map_or(Value::Null, |reply| serde_json::from_str(&reply).unwrap())
}

fn request(editor: &mut TestEditor, method: &str, params: Value) -> Value {
    send(editor, json!({"jsonrpc": "2.0", "id": "r", "method": method, "params": params}).to_string())
}

#[track_caller]
fn call(editor: &mut TestEditor, method: &str, params: Value) -> Value {
    let reply = request(editor, method, params);
    reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
}

#[track_caller]
fn get(editor: &mut TestEditor, entity: &str, property: &str) -> Value {
    call(editor, "get", json!({"entity": entity, "property": property}))
}

/// `Room` at x = 10 with `Room/Lamp` in it.
fn room() -> TestEditor {
    let mut editor = TestEditor::new();
    let mut registry = editor.world().registry().clone();
    registry.register::<Sign>().unwrap();
    editor.document = crate::document::Document::new(longshot_scene::Scene::with_registry(registry));
    let room = json!({"Transform": {"translation": [10, 0, 0]}, "Block": {}});
    let id = call(&mut editor, "spawn", json!({"name": "Room", "components": room}))["id"].clone();
    call(
        &mut editor,
        "spawn",
        json!({"name": "Lamp", "parent": id, "components": {"PointLight": {"lumens": 450}}}),
    );
    editor
}

#[test]
fn a_script_builds_edits_and_queries_a_scene() {
    let editor = &mut room();
    assert_eq!(get(editor, "Room/Lamp", "PointLight.color"), json!([1.0, 1.0, 1.0]));
    call(editor, "set", json!({"entity": "Room/Lamp", "property": "Transform.translation.y", "value": 2}));
    call(editor, "reparent", json!({"entity": "Room/Lamp", "parent": null}));
    assert_eq!(get(editor, "Lamp", "Transform.translation"), json!([10.0, 2.0, 0.0]));
    call(editor, "relate", json!({"entity": "Lamp", "relation": "Lights", "target": "Room"}));
    assert_eq!(call(editor, "query", json!({"expr": "(Lights, *), !Block"})), json!(["Lamp"]));
    call(editor, "select", json!({"entities": ["Lamp", "Room"]}));
    call(editor, "delete", json!({"entity": "Room"}));
    let state = call(editor, "state", json!({}));
    assert_eq!(
        (&state["entities"], &state["selection"], &state["unsaved"]),
        (&json!(1), &json!(["Lamp"]), &json!(true))
    );

    let undone: Vec<_> = (0..7).map(|_| call(editor, "undo", json!({}))).collect();
    assert_eq!(undone, [true, true, true, true, true, true, false]);
    assert_eq!(call(editor, "redo", Value::Null), true);
}

#[test]
fn instances_inherit_override_and_revert() {
    let editor = &mut room();
    call(editor, "set", json!({"entity": "Room", "property": "Prefab", "value": {}}));
    call(
        editor,
        "spawn",
        json!({"name": "Copy", "is_a": "Room", "components": {"Transform": {"scale": [2, 2, 2]}}}),
    );
    call(
        editor,
        "set",
        json!({"entity": "Room", "property": "Transform", "value": {"translation": [5, 0, 0], "scale": [3, 3, 3]}}),
    );
    assert_eq!(
        [get(editor, "Copy", "Transform.translation.x"), get(editor, "Copy", "Transform.scale.x")],
        [5.0, 2.0]
    );
    call(editor, "revert", json!({"entity": "Copy", "property": "Transform.scale"}));
    let copy = call(editor, "inspect", json!({"entity": "Copy"}));
    assert_eq!(
        (&copy["components"]["Transform"]["scale"][0], &copy["children"]),
        (&json!(3.0), &json!(["Copy/Lamp"]))
    );
    assert_eq!(call(editor, "query", json!({"expr": "PointLight"})), json!(["Copy/Lamp"]));
}

#[test]
fn references_go_in_and_come_out_as_paths() {
    let editor = &mut room();
    call(
        editor,
        "spawn",
        json!({"name": "Sign", "components": {"Sign": {"points_at": ["Room/Lamp"], "picture": "a.png"}}}),
    );
    call(editor, "rename", json!({"entity": "Room", "name": "Hall/West"}));
    assert_eq!(get(editor, "Sign", "Sign.points_at[0]"), "Hall\\/West/Lamp");
    assert_eq!(get(editor, "Sign", "Sign.picture"), json!(file::absolute("a.png".as_ref())));
}

#[test]
fn the_camera_is_placed_and_picks_without_touching_the_world() {
    let editor = &mut room();
    let revision = editor.world().revision();
    call(editor, "view", json!({"eye": [10, 0, 5], "target": [10, 0, 0]}));
    let hit = call(editor, "pick", json!({"at": [400, 300]}));
    assert!(hit["entity"] == "Room" && (hit["position"][2].as_f64().unwrap() - 0.5).abs() < 1e-9, "{hit}");
    assert_eq!(call(editor, "pick", json!({"at": [1, 1]})), Value::Null);
    let state = call(editor, "state", json!({}));
    assert_eq!((&state["camera"]["pivot"], &state["revision"]), (&json!([10.0, 0.0, 0.0]), &json!(revision)));
    assert_eq!(call(editor, "setting", json!({"key": "navigation.profile", "value": "drone"})), "drone");
}

#[test]
fn a_bad_request_gets_an_error_and_changes_nothing() {
    let editor = &mut room();
    let snapshot = |editor: &mut TestEditor| {
        (
            call(editor, "state", json!({})),
            file::to_text(editor.world(), "a".as_ref()),
            editor.document.steps().len(),
        )
    };
    let before = snapshot(editor);
    let set =
        |property: &str, value: Value| json!({"entity": "Room/Lamp", "property": property, "value": value});
    for (method, params, code, cause) in [
        ("fly", json!({}), -32601, "no method 'fly'"),
        ("get", json!(["Room"]), -32602, "by name"),
        ("get", json!({"entity": "Room"}), -32602, "missing field `property`"),
        ("get", json!({"property": "Block", "entity": 5}), -32602, "entity: invalid type"),
        ("spawn", json!({"nam": "X"}), -32602, "unknown field `nam`"),
        ("delete", json!({"entity": "Attic"}), -32000, "no entity is named 'Attic'"),
        ("set", set("PointLight.lumens", json!(-1)), -32602, "PointLight.lumens: must be"),
        ("set", set("PointLight.lumens", json!("NaN")), -32602, "expected a number"),
        ("set", set("Transform.scale", json!([1, null, 1])), -32602, "Transform.scale[1]"),
        ("set", set("Block.size", json!([1, 1, 1])), -32000, "'Room/Lamp' has no Block"),
        ("spawn", json!({"name": "X", "components": {"Block": {}, "Blob": {}}}), -32602, "'Blob'"),
        ("spawn", json!({"name": "X", "components": {"Sign": {"points_at": ["Attic"]}}}), -32000, "'Attic'"),
        ("reparent", json!({"entity": "Room", "parent": "Room/Lamp"}), -32000, "cycle"),
        ("select", json!({"entities": ["Room", "Attic"]}), -32000, "'Attic'"),
        ("query", json!({"expr": "Block,,"}), -32602, "column 7"),
        ("view", json!({"eye": [1, 1, 1], "target": [1, 1, 1]}), -32602, "must differ"),
        ("setting", json!({"key": "autosave.seconds", "value": -1}), -32602, "autosave.seconds"),
        ("setting", json!({"key": "autosave.minutes"}), -32602, "autosave.minutes"),
        ("get", json!({"entity": "Room", "property": "Block.girth"}), -32602, "girth"),
        ("select", json!({"entities": ["Room", 5]}), -32602, "entities[1]: invalid type"),
        ("reparent", json!({"entity": "Room/Lamp"}), -32602, "missing field `parent`"),
        ("view", json!({"eye": [1e20, 0, 0], "target": [0, 0, 0]}), -32602, "within"),
        ("seek", json!({"time": -1}), -32602, "negative"),
        ("run", json!({"command": "explode"}), -32602, "explode"),
        ("open", json!({"path": "missing.scene.json"}), -32000, "missing.scene.json"),
        ("save", json!({}), -32000, "give a path"),
    ] {
        let reply = request(editor, method, params);
        assert!(reply["id"] == "r" && reply["error"]["code"] == code, "{reply}");
        assert!(reply["error"]["message"].as_str().unwrap().contains(cause), "{reply}");
    }
    let deep = "[".repeat(100_000);
    for (line, code) in [
        (&br#"{"id": 1, "method": "set", "params": {"value": NaN}}"#[..], -32700),
        (br#"{"id": 1, "method": "set", "params": {"value": 1e999}}"#, -32700),
        (b"\xff\xfe{", -32700),
        (deep.as_bytes(), -32700),
        (b"5", -32600),
        (b"[]", -32600),
        (br#"{"jsonrpc": "1.0", "id": 1, "method": "undo"}"#, -32600),
    ] {
        assert_eq!(send(editor, line)["error"]["code"], code);
    }
    assert_eq!(snapshot(editor), before);
}

#[test]
fn no_method_ignores_a_parameter_that_it_does_not_know() {
    let editor = &mut room();
    for method in Vec::from_iter(editor.methods.by_name.keys().cloned()) {
        let error = &request(editor, &method, json!({"nonsense": 1}))["error"];
        assert!(error["code"] == -32602 && error.to_string().contains("nonsense"), "{method}: {error}");
    }
}

#[test]
fn notifications_and_blank_lines_get_no_reply_and_batches_get_a_list() {
    let editor = &mut room();
    assert_eq!(send(editor, " \r"), Value::Null);
    assert_eq!(send(editor, "\u{feff}{\"jsonrpc\": \"2.0\", \"method\": \"undo\"}\r"), Value::Null);
    let replies =
        send(editor, r#"[{"id": 1, "method": "undo"}, {"method": "undo"}, {"id": 2, "method": "undo"}]"#);
    assert_eq!(
        replies,
        json!([{"jsonrpc": "2.0", "id": 1, "result": true}, {"jsonrpc": "2.0", "id": 2, "result": false}])
    );
}

#[test]
fn the_manual_has_every_method_and_field_of_state() {
    let rows = include_str!("../../../../docs/control-channel.md").lines();
    let listed: String = rows.filter_map(|row| row.strip_prefix("| ")?.split(" | ").next()).collect();
    let mut editor = TestEditor::new();
    let state = call(&mut editor, "state", json!({}));
    for name in editor.methods.by_name.keys().chain(state.as_object().unwrap().keys()) {
        assert!(listed.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn a_host_method_gets_its_host_and_is_unknown_to_another() {
    let (mut editor, mut calls) = (TestEditor::new(), 0_u32);
    editor.add_host_method("count", |calls: &mut u32, _, Nothing {}| {
        *calls += 1;
        Ok(Value::Null)
    });
    handle(&mut editor, br#"{"method": "count"}"#, &mut calls);
    assert_eq!(calls, 1);
    assert_eq!(request(&mut editor, "count", json!({}))["error"]["code"], MethodError::NO_SUCH_METHOD);
}

#[test]
fn a_method_refuses_unknown_parameters_without_asking_to() {
    #[derive(serde::Deserialize)]
    struct Lenient {
        count: u32,
    }
    let read = |params| super::read_params::<Lenient>(&params).map(|read| read.count).ok();
    assert_eq!([json!({"count": 2}), json!({"count": 2, "typo": 1})].map(read), [Some(2), None]);
}

#[test]
fn a_script_names_the_nodes_in_a_models_prefab() {
    let (editor, folder) = (&mut TestEditor::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("boat.obj");
    std::fs::write(&path, "o Sail\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    call(editor, "import", json!({"path": path}));
    assert_eq!(editor.world().len_with_templates(), 3);
    let base = call(editor, "inspect", json!({"entity": "boat/Sail"}))["base"].take();
    assert_eq!((&base, get(editor, "boat.obj/Sail", "Mesh.index")), (&json!("boat.obj/Sail"), json!(0)));
    call(editor, "spawn", json!({"name": "Spare", "is_a": base}));
    assert_eq!(call(editor, "query", json!({"expr": "Mesh"})), json!(["boat/Sail", "Spare"]));
}
