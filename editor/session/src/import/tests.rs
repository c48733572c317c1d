use std::fs;
use std::path::{Path, PathBuf};

use glam::DVec3;
use longshot_ecs::{AssetRef, Entity, Uuid};
use longshot_scene::components::{Hidden, MaterialVariant, Transform};
use longshot_scene::{Bounds, file};
use tempfile::TempDir;

use crate::document::Document;
use crate::test_editor::{TestEditor, assert_near};

/// An OBJ of upright triangles, each `size` wide and high, with these names.
fn write_model(path: &Path, size: f64, names: &[&str]) -> PathBuf {
    let object =
        |name| format!("o {name}\nv 7 3 0\nv {} 3 0\nv 7 {} 0\nf -3 -2 -1\n", 7.0 + size, 3.0 + size);
    fs::write(path, names.iter().map(object).collect::<String>()).unwrap();
    path.to_owned()
}

fn editor() -> (TestEditor, TempDir) {
    let mut editor = TestEditor::new();
    editor.look(DVec3::new(0.0, 2.0, 6.0), DVec3::ZERO);
    (editor, tempfile::tempdir().unwrap())
}

fn finish_jobs(editor: &mut TestEditor) {
    editor.step_until(|editor| editor.listed_jobs().next().is_none());
}

fn notice(editor: &TestEditor) -> String {
    editor.notices.current().map(|notice| notice.text.clone()).unwrap_or_default()
}

fn bounds(editor: &TestEditor, id: Uuid) -> Bounds {
    editor.document.scene().tight_bounds_of(editor.world().entity(id).unwrap())
}

fn triangles(editor: &TestEditor) -> u64 {
    editor.document.scene().triangle_count()
}

fn find(editor: &TestEditor, path: &str) -> Entity {
    editor.world().find(path).expect(path)
}

fn text(editor: &TestEditor) -> String {
    file::to_text(editor.world(), Path::new("a.scene.json"))
}

#[test]
fn several_files_are_one_step_and_stand_side_by_side_on_the_ground() {
    let (mut editor, folder) = editor();
    let before = text(&editor);
    let mut paths =
        ["a.obj", "b.OBJ"].map(|name| write_model(&folder.path().join(name), 1.0, &["Sail"])).to_vec();
    paths.push(folder.path().join("absent.glb"));
    editor.import(paths, None);
    finish_jobs(&mut editor);

    assert_eq!(editor.selected_paths(), ["a", "b"]);
    assert!(notice(&editor).contains("absent.glb"));
    let [a, b] = [0, 1].map(|at| bounds(&editor, editor.selection.ids().nth(at).unwrap()));
    assert!(!a.intersects(&b));
    assert_near(a.union(b).centre(), DVec3::Y * 0.5);
    assert_eq!(editor.document.steps().collect::<Vec<_>>(), ["Import 2 models"]);
    editor.document.undo().unwrap();
    assert_eq!((text(&editor), triangles(&editor)), (before, 0));
    editor.document.redo().unwrap();
    assert_eq!(triangles(&editor), 2);
}

#[test]
fn a_model_lands_ahead_whichever_way_the_camera_faces() {
    let (mut editor, folder) = editor();
    let path = write_model(&folder.path().join("a.obj"), 1.0, &["Sail"]);
    let eye = DVec3::new(1e9, 2.0, 0.0);
    for direction in [DVec3::X, DVec3::new(0.0, 0.5, 1.0), DVec3::new(-1.0, -0.001, 0.0)] {
        editor.look(eye, eye + direction);
        let id = editor.import_now(&path).unwrap();
        let placed = bounds(&editor, id);
        assert!(placed.min.y.abs() < 1e-6);
        assert!((2.0..10.0).contains(&(placed.centre() - eye).dot(direction.with_y(0.0))));
    }
}

#[test]
fn a_model_of_any_size_lands_on_the_floor_of_the_room_that_the_camera_is_in() {
    use longshot_scene::components::{Block, Shape};
    let (mut editor, folder) = editor();
    for (size, floor) in [0.5, 2.5, 20.0].into_iter().flat_map(|size| [(size, 0.2), (size, -30.0)]) {
        let path = write_model(&folder.path().join(format!("{size}.obj")), size, &["Sail"]);
        for direction in
            [DVec3::NEG_Z, DVec3::new(1.0, -0.1, 0.4), DVec3::new(0.0, -2.0, 1.0), DVec3::new(1.0, 2.0, 0.0)]
        {
            editor.new_scene();
            let room = Block::new(Shape::Room, DVec3::splat(4.0));
            editor.spawn("Room", None, (Transform::at(DVec3::Y * (floor + 1.8)), room));
            let eye = DVec3::new(0.3, floor + 1.6, 0.5);
            editor.look(eye, eye + direction);
            // The later ones step aside for the earlier, but not through a wall.
            for count in 0..4 {
                let id = editor.import_now(&path).unwrap();
                let (placed, case) = (bounds(&editor, id), format!("{size} m, {direction}, number {count}"));
                assert!(placed.centre().with_y(0.0).abs().max_element() < 1.8, "{case}: {placed:?}");
                assert!((placed.min.y - floor).abs() < 1e-6, "{case}: {placed:?}");
            }
        }
    }
}

#[test]
fn the_same_file_twice_shares_its_data() {
    let (mut editor, folder) = editor();
    let path = write_model(&folder.path().join("a.obj"), 1.0, &["Sail"]);
    editor.import(vec![path.clone(), path.clone()], None);
    finish_jobs(&mut editor);
    editor.import_now(&folder.path().join(".").join("a.obj")).unwrap();
    let meshes: Vec<_> = editor.document.scene().instances().map(|(_, instance)| instance.mesh).collect();
    assert_eq!(meshes, vec![meshes[0].clone(); 3]);
    assert_eq!(editor.document.scene().model_prefabs(&AssetRef::new(path)).len(), 1);
}

#[test]
fn odd_sizes_become_handy_with_one_command_back() {
    let (mut editor, folder) = editor();
    for (size, handy) in [(150.0, 1.5), (0.0625, 0.625), (25.0, 25.0), (0.125, 0.125)] {
        let path = write_model(&folder.path().join(format!("{size}.obj")), size, &["Sail"]);
        let id = editor.import_now(&path).unwrap();
        let placed = bounds(&editor, id);
        assert_near(placed.size(), DVec3::new(handy, handy, 0.0));
        assert_eq!(notice(&editor).contains("scaled"), size != handy);
        if let Some((_, command)) = editor.notices.current().unwrap().action.clone() {
            editor.selection.set([]);
            editor.run(&command).unwrap();
        }
        let restored = bounds(&editor, id);
        assert_near(restored.centre(), placed.centre().with_y(size / 2.0));
        assert_near(restored.size(), DVec3::new(size, size, 0.0));
    }
    editor.settings.set(super::placement::HANDY_SIZE, false).unwrap();
    let id = editor.import_now(&folder.path().join("150.obj")).unwrap();
    assert_eq!(editor.transform(id).scale, DVec3::ONE);
}

#[test]
fn a_failed_cancelled_or_stale_import_changes_nothing() {
    let (mut editor, folder) = editor();
    let (good, bad) =
        (write_model(&folder.path().join("a.obj"), 1.0, &["Sail"]), folder.path().join("bad.obj"));
    fs::write(&bad, "v 0 0 0\nf 1 2 3\n").unwrap();
    assert!(editor.import_now(&bad).unwrap_err().to_string().contains("bad.obj: index 2"));
    editor.import(vec![good.clone()], None);
    editor.run("cancel_file_jobs").unwrap();
    finish_jobs(&mut editor);
    assert_eq!(
        (editor.world().revision(), editor.document.steps().len()),
        (Document::default().world().revision(), 0)
    );

    editor.import(vec![good], None);
    editor.replace_document(Document::default());
    finish_jobs(&mut editor);
    assert_eq!(editor.world().len_with_templates(), 0);
}

#[test]
fn overrides_survive_reloads_and_a_broken_file_keeps_the_old_model() {
    let (mut editor, folder) = editor();
    let path = write_model(&folder.path().join("a.obj"), 1.0, &["Sail", "Flag"]);
    editor.import_now(&path).unwrap();
    let (sail, moved) = (find(&editor, "a/Sail"), Transform::at(DVec3::X));
    editor.document.edit("Move", |edit| edit.set(sail, moved)).unwrap();
    editor.send(&[]);
    let saved = text(&editor);
    for names in [&["Mast", "Flag", "Sail"][..], &["Flag"], &["Sail", "Oar"]] {
        write_model(&path, 2.0, names);
        editor.step_until(|editor| triangles(editor) == names.len() as u64);
        assert_eq!(text(&editor), saved);
    }
    assert_eq!(editor.world().cloned(find(&editor, "a/Sail")), Some(moved));
    assert_eq!(editor.document.steps().len(), 2);

    fs::write(&path, "v 1 oops").unwrap();
    editor.step_until(|editor| notice(editor).contains("a.obj: line 1"));
    assert_eq!(triangles(&editor), 2);
}

#[test]
fn a_texture_that_appears_replaces_its_placeholder() {
    let (mut editor, folder) = editor();
    fs::write(folder.path().join("a.obj"), "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
        .unwrap();
    fs::write(folder.path().join("a.mtl"), "newmtl m\nmap_Kd Wood.png").unwrap();
    editor.import_now(&folder.path().join("a.obj")).unwrap();
    let texel = |editor: &TestEditor| {
        let (_, instance) = editor.document.scene().instances().next().unwrap();
        instance.mesh.primitives[0].material.textures.values().next().unwrap().image.rgba().unwrap()[0]
    };
    editor.send(&[]);
    assert_eq!(texel(&editor), [255, 0, 255, 255]);
    longshot_formats::save_image(&folder.path().join("wood.png"), 1, 1, &[9, 8, 7, 255]).unwrap();
    editor.step_until(|editor| texel(editor) == [9, 8, 7, 255]);
}

#[test]
fn redo_brings_back_a_model_as_it_is_now() {
    let (mut editor, folder) = editor();
    let path = write_model(&folder.path().join("a.obj"), 1.0, &["Sail"]);
    editor.import_now(&path).unwrap();
    editor.send(&[]);
    editor.document.undo().unwrap();
    write_model(&path, 1.0, &["Sail", "Flag"]);
    editor.step_until(|editor| notice(editor) == "Reloaded a.obj");
    editor.document.redo().unwrap();
    editor.step_until(|editor| triangles(editor) == 2);
}

#[test]
fn a_missing_model_keeps_its_entity_and_can_be_relinked() {
    let (mut editor, folder) = editor();
    let (old, new) =
        (write_model(&folder.path().join("a.obj"), 1.0, &["Sail", "Flag"]), folder.path().join("b.obj"));
    let id = editor.import_now(&old).unwrap();
    let flag = find(&editor, "a/Flag");
    editor.document.edit("Hide", |edit| edit.set(flag, Hidden)).unwrap();
    let scene = folder.path().join("a.scene.json");
    crate::document::write_scene(editor.document.scene(), &scene).unwrap();
    fs::rename(&old, &new).unwrap();
    editor.open(&scene).unwrap();
    editor.send(&[]);
    assert!(editor.world().entity(id).is_some() && triangles(&editor) == 0);

    assert!(editor.relink(&AssetRef::new(&old), &scene).is_err());
    editor.relink(&AssetRef::new(&old), &new).unwrap();
    editor.step_until(|editor| triangles(editor) == 1);
    editor.document.undo().unwrap();
    editor.step_until(|editor| triangles(editor) == 0);
    editor.document.redo().unwrap();
    editor.step_until(|editor| triangles(editor) == 1);
}

#[test]
fn a_model_pasted_from_another_editor_is_loaded() {
    let ((mut first, folder), (mut second, _)) = (editor(), editor());
    first.import_now(&write_model(&folder.path().join("a.obj"), 1.0, &["Sail"])).unwrap();
    second.paste(&file::copy(first.world(), &[find(&first, "a")]).unwrap());
    second.step_until(|editor| triangles(editor) == 1);
}

#[test]
fn variants_are_stepped_through() {
    let (mut editor, folder) = editor();
    let path = folder.path().join("chair.gltf");
    let variants = r#"{"KHR_materials_variants": {"variants": [{"name": "Red"}, {"name": "Blue"}]}}"#;
    fs::write(
        &path,
        format!(r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{}}], "extensions": {variants}}}"#),
    )
    .unwrap();
    editor.import_now(&path).unwrap();
    for expected in [Some("Red"), Some("Blue"), None] {
        editor.run("next_material_variant").unwrap();
        let worn = editor.world().cloned::<MaterialVariant>(find(&editor, "chair"));
        assert_eq!(worn.map(|worn| worn.name).as_deref(), expected);
    }
}

#[test]
fn export_and_collect_run_in_the_background() {
    let (mut editor, folder) = editor();
    editor.import_now(&write_model(&folder.path().join("a.obj"), 1.0, &["Sail"])).unwrap();
    editor.cube("Cube", DVec3::ZERO);
    let out = tempfile::tempdir().unwrap();
    editor.export(&out.path().join("all.glb"));
    editor.collect(out.path());
    finish_jobs(&mut editor);
    drop(folder);
    for name in ["all.glb", "Untitled.scene.json"] {
        editor.open(&out.path().join(name)).unwrap();
        assert_eq!(triangles(&editor), 13, "{name}");
    }
}
