//! Tests that what the first release stored still opens whole.
//!
//! `tests/fixtures/version-1` is a folder as that release left it when it was killed: a saved scene, and a home
//! with settings and the journal of later edits. Its files must never be edited. The numbers here are what that
//! release showed.

use std::fs;
use std::path::Path;

use glam::DVec2;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Folders, Session, control};
use longshot_scene::terrain::TerrainStore;

/// Where the folder was. A journal names files by their full paths.
const WRITTEN_IN: &str = "/tmp/fixture";

fn copy_folder(from: &Path, to: &Path, root: &str) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to, root);
        } else if from.ends_with("origin.json") || from.ends_with("entries.jsonl") {
            fs::write(to, fs::read_to_string(from).unwrap().replace(WRITTEN_IN, root)).unwrap();
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

fn start() -> (TempDir, Session) {
    let folder = TempDir::new().unwrap();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/version-1");
    copy_folder(&fixtures, folder.path(), json!(folder.path()).to_string().trim_matches('"'));
    let session = crate::test_editor::full_session(Folders::under(folder.path().join("home")));
    (folder, session)
}

#[track_caller]
fn call(session: &mut Session, method: &str, params: Value) -> Value {
    let request = json!({"id": 1, "method": method, "params": params}).to_string();
    let reply = control::handle(session, request.as_bytes(), &mut ()).unwrap();
    let mut reply: Value = serde_json::from_str(&reply).unwrap();
    assert!(reply["error"].is_null(), "{request}: {reply}");
    reply["result"].take()
}

#[track_caller]
fn get(session: &mut Session, entity: &str, property: &str) -> Value {
    call(session, "get", json!({"entity": entity, "property": property}))
}

#[track_caller]
fn assert_near(found: Value, expected: &[f64]) {
    let numbers: Vec<f64> = serde_json::from_value(found).unwrap();
    let is_near = numbers.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4);
    assert!(is_near && numbers.len() == expected.len(), "{numbers:?} is not {expected:?}");
}

/// What the saved scene and the recovered one have in common. `south` is the ground where they differ.
fn assert_isle(session: &mut Session, cargo: &str, south: [f64; 2]) {
    let land = session.document.scene().extracts::<TerrainStore>().next().unwrap().1.clone();
    let corners = [[-16.0, -16.0], [16.0, -16.0], [-16.0, 16.0], [16.0, 16.0]];
    let heights = corners.map(|at| land.point_at(DVec2::from(at)).y);
    assert_near(json!(heights), &[7.37241, 5.99716, south[0], south[1]]);
    assert_eq!([[24, 8], [8, 8]].map(|at| land.paint().get(at.into())), [[0, 0, 0, 255], [0; 4]]);

    assert_eq!(get(session, "Café lamp/Bulb", "PointLight.lumens"), 450.0);
    assert_eq!(get(session, "Lamp/Bulb", "PointLight.lumens"), 800.0);
    assert_near(get(session, "Kit/cart", "Transform.translation"), &[0.0, 10.0, 0.0]);
    assert_near(get(session, "Stand/Body/Tyre", "Transform.scale"), &[2.0; 3]);
    assert_near(get(session, "Stand/Body/Tyre", "Transform.translation"), &[0.0, 0.0, 1.0]);
    assert_eq!(call(session, "query", json!({"expr": "(Carries, Stand/Body/Tyre)"})), json!([cargo]));
    assert_near(get(session, cargo, "Block.size"), &[1.0, 2.0, 3.0]);

    // On its way back, and looking at the keyed block, which has arrived.
    let view = call(session, "sample", json!({"camera": "Camera", "time": 3.5}));
    assert_near(view["position"].clone(), &[1.0, 12.0, 10.0]);
    assert_near(view["forward"].clone(), &[0.28735, 0.0, -0.95783]);
    assert_near(json!([view["fov"]]), &[35.0]);
}

fn paths(session: &Session) -> String {
    let world = session.document.world();
    let shown = world.iter().filter(|&entity| !world.is_template(entity));
    shown.map(|entity| world.path(entity)).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_scene_opens_whole() {
    let (folder, mut session) = start();
    session.open(&folder.path().join("isle.scene.json")).unwrap();
    assert_eq!(
        paths(&session),
        "Isle, Café lamp, Café lamp/Bulb, Kit, Kit/cart, Kit/cart/Node, Stand, Stand/Body, Stand/Body/Tyre, \
         Stand/Body/Node, Stand/Body/Spare, Stand/Body/Spare/cart, Stand/Body/Spare/cart/Node, Crate, Camera"
    );
    assert_isle(&mut session, "Crate", [1.99905, 5.99716]);
    assert_eq!(get(&mut session, "Café lamp/Bulb", "PointLight.range"), 12.5);
}

#[test]
fn the_journal_is_recovered_whole_and_then_saves() {
    let (folder, mut session) = start();
    call(&mut session, "run", json!({"command": "recover"}));
    assert!(!session.notices.current().unwrap().is_warning);
    for is_saved in [false, true] {
        if is_saved {
            let path = folder.path().join("again.scene.json");
            session.save_as(&path, false).unwrap();
            session.open(&path).unwrap();
        }
        assert_eq!(
            paths(&session),
            "Isle, Café lamp, Café lamp/Bulb, Kit, Kit/cart, Kit/cart/Node, Stand, Stand/Body, Stand/Body/Tyre, \
             Stand/Body/Tyre/Flag, Stand/Body/Spare, Stand/Body/Spare/cart, Stand/Body/Spare/cart/Node, Chest, Camera"
        );
        assert_isle(&mut session, "Chest", [-3.16038, 10.86544]);
        assert_eq!(get(&mut session, "Café lamp/Bulb", "PointLight.range"), 20.0);
        assert_eq!(call(&mut session, "query", json!({"expr": "(Films, Chest)"})), json!(["Camera"]));
    }
}

#[test]
fn the_settings_keep_their_values() {
    let (_folder, mut session) = start();
    let expected = json!({
        "navigation.profile": "drone",
        "navigation.free_up": true,
        "navigation.invert_y": true,
        "autosave.seconds": 0.5,
        "snap.grid": 0.5,
        "land.size": 16,
        "land.layer": 4,
        "land.strength": 1,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(call(&mut session, "setting", json!({"key": key})), *value, "{key}");
    }
}
