use std::fs;

use glam::{DVec2, DVec3, Vec3Swizzles};
use longshot_ecs::Prefab;
use longshot_formats::{Heightmap, LoadOptions, save_heightmap};
use longshot_scene::components::{Block, Locked, Transform};
use longshot_scene::file;
use longshot_scene::library::Pattern;
use longshot_scene::terrain::Terrain;

use super::standing::things_on;
use super::*;
use crate::document::Document;
use crate::input::Key;
use crate::materials::{Source, put_on, spot_at};
use crate::test_editor::TestEditor;

/// Flat ground seen from above, with a brush in hand.
fn holding(tool: TerrainTool) -> TestEditor {
    let mut editor = TestEditor::new();
    editor.run("add_terrain").unwrap();
    editor.look(DVec3::new(0.0, 80.0, 40.0), DVec3::ZERO);
    editor.run(&tool.command()).unwrap();
    editor
}

fn height(document: &Document, x: f64) -> f64 {
    document.scene().extracts::<TerrainStore>().next().unwrap().1.point_at(DVec2::X * x).y
}

fn stroke(editor: &mut TestEditor) {
    editor.drag(editor.pixel_of(DVec3::X * -20.0), editor.pixel_of(DVec3::X * 20.0));
}

fn things(editor: &TestEditor) -> Vec<Transform> {
    things_on(editor.document.world(), current_terrain(editor).unwrap()).map(|(_, place)| place).collect()
}

fn boxes(editor: &TestEditor) -> Vec<longshot_scene::Bounds> {
    let things = things_on(editor.world(), current_terrain(editor).unwrap());
    things.map(|(thing, _)| editor.document.scene().tight_bounds_of(thing)).collect()
}

/// For things whose bottom is as wide as their top.
#[track_caller]
fn assert_all_stand(editor: &TestEditor) {
    let (field, boxes) =
        (editor.document.scene().extracts::<TerrainStore>().next().unwrap().1, boxes(editor));
    assert!(boxes.len() > 5, "{}", boxes.len());
    for foot in boxes.iter().map(|thing| thing.centre().with_y(thing.min.y)) {
        assert!(field.covers(foot.xz()));
        crate::test_editor::assert_near(foot, field.point_at(foot.xz()));
    }
}

#[test]
fn a_stroke_is_one_step_with_no_gaps_and_escape_takes_it_back() {
    let mut editor = holding(TerrainTool::Raise);
    stroke(&mut editor);
    let raised = height(&editor.document, 0.0);
    assert!((-15..=15).all(|x| height(&editor.document, x.into()) > raised * 0.8) && raised > 0.3);
    assert_eq!(Vec::from_iter(editor.document.steps()), ["Add Terrain", "Raise Terrain"]);

    editor.start_drag(editor.pixel_of(DVec3::ZERO), editor.pixel_of(DVec3::X * 9.0));
    assert!(height(&editor.document, 0.0) > raised);
    editor.tap(&[Key::Escape]);
    assert_eq!((height(&editor.document, 0.0), editor.document.steps_done()), (raised, 2));

    editor.document.undo().unwrap();
    assert_eq!(height(&editor.document, 0.0), 0.0);
    editor.document.redo().unwrap();
    assert_eq!(height(&editor.document, 0.0), raised);
}

#[test]
fn shift_lowers_and_a_locked_terrain_or_a_brush_put_down_does_nothing() {
    let mut editor = holding(TerrainTool::Raise);
    editor.hold(Key::LeftShift);
    stroke(&mut editor);
    editor.let_go(Key::LeftShift);
    let lowered = height(&editor.document, 0.0);
    assert!(lowered < -0.3);
    editor.run("tool_select").unwrap();
    stroke(&mut editor);
    editor.run("land_raise").unwrap();
    let terrain = current_terrain(&editor).unwrap();
    editor.document.edit("Lock", |edit| edit.set(terrain, Locked)).unwrap();
    stroke(&mut editor);
    assert_eq!(height(&editor.document, 0.0), lowered);
}

#[test]
fn sculpting_is_saved_beside_the_scene_and_never_over_the_heightmap() {
    let folder = tempfile::tempdir().unwrap();
    let (picture, scene) = (folder.path().join("ramp.png"), folder.path().join("a/isle.scene.json"));
    let mut editor = TestEditor::new();
    assert!(add_from_heightmap(&mut editor, &picture).unwrap_err().to_string().contains("ramp.png"));
    assert_eq!(editor.document.steps_done(), 0);
    save_heightmap(&picture, &Heightmap { width: 65, height: 33, samples: vec![0.0; 65 * 33] }).unwrap();
    let imported = fs::read(&picture).unwrap();
    add_from_heightmap(&mut editor, &picture).unwrap();
    assert_eq!(editor.document.scene().bounds().size(), DVec3::new(128.0, 0.0, 64.0));
    editor.run("land_raise").unwrap();
    stroke(&mut editor);
    stroke(&mut editor);
    editor.document.save_as(&scene, false).unwrap();
    let raised = height(&editor.document, 0.0);
    let strokes = editor.folders.state.join("strokes");
    editor.shut_down();
    assert_eq!(fs::read_dir(strokes).into_iter().flatten().count(), 0);

    fs::rename(folder.path().join("a"), folder.path().join("b")).unwrap();
    let scene = folder.path().join("b/isle.scene.json");
    let bytes = fs::read(&scene).unwrap();
    let mut opened =
        Document::open(&scene, editor.world().registry().clone(), &LoadOptions::default()).unwrap();
    assert!(raised > 0.3 && height(&opened, 0.0) == raised);
    opened.save_as(&scene, false).unwrap();
    assert_eq!((fs::read(&scene).unwrap(), fs::read(&picture).unwrap()), (bytes, imported));
}

/// Kills the editor once its journal has caught up, and returns the next one after `meanwhile` and recovery.
fn recovered_after(mut editor: TestEditor, meanwhile: impl FnOnce()) -> TestEditor {
    editor.keep_unsaved_work();
    meanwhile();
    editor.session = crate::test_editor::full_session(editor.folders.clone());
    editor.run("recover").unwrap();
    editor
}

#[test]
fn saves_keep_the_sculpting_that_undo_returns_to() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, scene) = (holding(TerrainTool::Raise), folder.path().join("isle.scene.json"));
    stroke(&mut editor);
    editor.save_as(&scene, false).unwrap();
    editor.open(&scene).unwrap();
    let first = height(&editor.document, 0.0);
    editor.look(DVec3::new(0.0, 80.0, 40.0), DVec3::ZERO);
    editor.run("land_raise").unwrap();
    for _ in 0..7 {
        stroke(&mut editor);
        editor.save_as(&scene, false).unwrap();
    }
    assert!(first > 0.3 && height(&editor.document, 0.0) > 7.0 * first);
    editor.document.go_to_step(0).unwrap();
    let mut other = TestEditor::new();
    other.paste(&file::copy(editor.document.world(), &[current_terrain(&editor).unwrap()]).unwrap());
    assert_eq!(height(&other.document, 0.0), first);
    assert_eq!(height(&recovered_after(editor, || ()).document, 0.0), first);
}

#[test]
fn recovery_needs_none_of_the_scenes_sculpt_files() {
    for is_reopened in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let (mut editor, scene) = (holding(TerrainTool::Raise), folder.path().join("isle.scene.json"));
        stroke(&mut editor);
        editor.save_as(&scene, false).unwrap();
        if is_reopened {
            editor.open(&scene).unwrap();
        }
        let raised = height(&editor.document, 0.0);
        editor.cube("Hut", DVec3::ZERO);
        let editor =
            recovered_after(editor, || fs::remove_dir_all(folder.path().join("isle.terrain")).unwrap());
        let mut editor = recovered_after(editor, || ());
        editor.save_as(&scene, true).unwrap();
        editor.open(&scene).unwrap();
        assert!(raised > 0.3 && height(&editor.document, 0.0) == raised);
    }
}

#[test]
fn unsaved_sculpting_can_be_pasted_into_another_editor() {
    let mut editor = holding(TerrainTool::Raise);
    stroke(&mut editor);
    stroke(&mut editor);
    let text = file::copy(editor.document.world(), &[current_terrain(&editor).unwrap()]);
    let mut other = TestEditor::new();
    other.paste(&text.unwrap());
    assert_eq!(height(&other.document, 0.0), height(&editor.document, 0.0));
}

#[test]
fn paint_lays_the_chosen_layer_on() {
    let mut editor = holding(TerrainTool::Paint);
    editor.settings.set(LAYER, 4).unwrap();
    stroke(&mut editor);
    let [grass, earth, rock, snow] =
        editor.document.scene().extracts::<TerrainStore>().next().unwrap().1.paint().get([128; 2].into());
    assert!(grass + earth + rock == 0 && snow > 100, "{snow}");
    assert_eq!(height(&editor.document, 0.0), 0.0);
}

#[test]
fn scattered_things_never_crowd_follow_the_ground_and_can_be_erased() {
    let mut editor = holding(TerrainTool::Scatter);
    stroke(&mut editor);
    assert_eq!(editor.document.steps_done(), 1, "there is no prefab yet");
    editor.spawn("Rock", None, (Transform::at(DVec3::ONE), Block::default(), Prefab));
    let steps = editor.document.steps_done();
    stroke(&mut editor);
    let count = things(&editor).len();
    assert!(count > 5 && editor.document.steps_done() == steps + 1, "{count}");
    stroke(&mut editor);
    assert_eq!(things(&editor).len(), count);

    editor.run("land_raise").unwrap();
    stroke(&mut editor);
    assert_all_stand(&editor);
    assert!(boxes(&editor).iter().any(|thing| thing.min.y > 0.1));

    editor.run("land_scatter").unwrap();
    editor.settings.set(SIZE, 40).unwrap();
    editor.hold(Key::LeftShift);
    stroke(&mut editor);
    assert!(things(&editor).is_empty());
}

#[test]
fn a_scattered_model_is_as_large_as_its_import_and_stands_wherever_its_origin_is() {
    let folder = tempfile::tempdir().unwrap();
    for (x, y) in [(-60, -60), (900, 300)] {
        let (path, mut editor) = (folder.path().join(format!("sail{x}.obj")), holding(TerrainTool::Scatter));
        fs::write(&path, format!("v {x} {y} 0\nv {} {y} 0\nv {x} {} 0\nf 1 2 3", x + 120, y + 120)).unwrap();
        editor.settings.set(scatter::VARIATION, 0.0).unwrap();
        let import = editor.import_now(&path).unwrap();
        let assert_heights = |editor: &mut TestEditor, height: f64| {
            stroke(editor);
            assert_all_stand(editor);
            let sown = boxes(editor);
            assert!(sown.iter().all(|thing| (thing.size().y - height).abs() < 1e-6), "{sown:?}");
            stroke(editor);
            assert_eq!(boxes(editor), sown);
            editor.document.undo().unwrap();
        };
        assert_heights(&mut editor, 1.2);
        editor.run("true_size").unwrap();
        assert_heights(&mut editor, 120.0);
        editor.document.edit("Delete", |edit| edit.despawn(edit.require(import)?)).unwrap();
        assert_heights(&mut editor, 1.2);
    }
}

#[test]
fn scattered_things_follow_every_change_of_the_ground_in_its_step() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("ramp.png");
    let write = |samples: [f32; 4]| {
        save_heightmap(&picture, &Heightmap { width: 2, height: 2, samples: samples.into() })
    };
    write([0.0, 1.0, 0.0, 1.0]).unwrap();
    let mut editor = holding(TerrainTool::Scatter);
    editor.spawn("Rock", None, (Block::default(), Prefab));
    stroke(&mut editor);
    let terrain = current_terrain(&editor).unwrap();
    let changes: [&dyn Fn(&mut Terrain); 6] = [
        &|terrain| terrain.noise = Some(Default::default()),
        &|terrain| terrain.height = 90.0,
        &|terrain| terrain.noise.as_mut().unwrap().seed = 7,
        &|terrain| terrain.resolution = 33,
        &|terrain| terrain.size = DVec2::new(20.0, 500.0),
        &|terrain| terrain.heightmap = longshot_ecs::AssetRef::new(&picture),
    ];
    for change in changes {
        let (before, steps) = (things(&editor), editor.document.steps_done());
        editor.document.edit("Change", |edit| edit.update(terrain, change)).unwrap();
        assert_all_stand(&editor);
        assert!(things(&editor) != before && editor.document.steps_done() == steps + 1);
        editor.document.undo().unwrap();
        assert_eq!(things(&editor), before);
        editor.document.redo().unwrap();
    }
    write([0.5; 4]).unwrap();
    editor.run("reload_models").unwrap();
    assert_all_stand(&editor);
    assert!((boxes(&editor)[0].min.y - 45.0).abs() < 0.01);
}

#[test]
fn a_terrains_children_follow_it_if_they_rest_on_it() {
    let mut editor = TestEditor::new();
    let hills = editor.spawn("Hills", None, (Transform::IDENTITY, Terrain::from_noise(256.0, 40.0, 1)));
    let [hut, cloud] = ["Hut", "Cloud"]
        .map(|name| editor.spawn(name, Some(hills), (Transform::at(DVec3::Y * 100.0), Block::default())));
    editor
        .document
        .edit("Aside", |edit| edit.set(edit.require(cloud)?, Transform::at(DVec3::splat(99.0))))
        .unwrap();
    editor.selection.set([hut]);
    editor.run("drop_to_ground").unwrap();
    let bottom = editor.transform(hut).translation.y - 0.5;
    let double = |terrain: &mut Terrain| terrain.height *= 2.0;
    editor.document.edit("Double", |edit| edit.update(edit.require(hills)?, double)).unwrap();
    assert!(bottom > 1.0 && (editor.transform(hut).translation.y - 0.5 - 2.0 * bottom).abs() < 1e-6);
    assert_eq!(editor.transform(cloud).translation.y, 99.0);
}

#[test]
fn a_block_drops_onto_terrain() {
    let mut editor = TestEditor::new();
    editor.spawn("Hills", None, (Transform::IDENTITY, Terrain::from_noise(256.0, 40.0, 1)));
    let cube = editor.cube("Cube", DVec3::Y * 100.0);
    editor.selection.set([cube]);
    editor.run("drop_to_ground").unwrap();
    let field = editor.document.scene().extracts::<TerrainStore>().next().unwrap().1;
    // The grid has a sample every metre, so the ground is highest at one of these nine points.
    let under = [-0.5, 0.0, 0.5].into_iter().flat_map(|x| [-0.5, 0.0, 0.5].map(|z| DVec2::new(x, z)));
    let highest = under.map(|at| field.point_at(at).y).fold(0.0, f64::max);
    let bottom = editor.transform(cube).translation.y - 0.5;
    assert!(highest > 1.0 && (bottom - highest).abs() < 0.01, "{bottom} over {highest}");
}

#[test]
fn a_thing_set_on_a_slope_by_its_middle_follows_and_one_in_the_air_does_not() {
    let mut editor = holding(TerrainTool::Raise);
    let terrain = current_terrain(&editor).unwrap();
    let hills = |terrain: &mut Terrain| terrain.noise = Some(Default::default());
    editor.document.edit("Hills", |edit| edit.update(terrain, hills)).unwrap();
    let (size, ground) = (DVec3::splat(4.0), height(&editor.document, 20.0));
    let [standing, flying] = [2.0, 30.0].map(|above| {
        let parts =
            (Transform::at(DVec3::new(20.0, ground + above, 0.0)), Block { size, ..Block::default() });
        editor.document.edit("Add", |edit| edit.spawn("Thing", Some(terrain), parts)).unwrap()
    });
    let lower = |terrain: &mut Terrain| terrain.height /= 4.0;
    editor.document.edit("Lower", |edit| edit.update(terrain, lower)).unwrap();
    let level = |thing| editor.document.world().cloned::<Transform>(thing).unwrap().translation.y;
    assert!(ground > 1.0 && (level(standing) - 2.0 - ground / 4.0).abs() < 1e-6);
    assert_eq!(level(flying), ground + 30.0);
}

#[test]
fn a_material_that_is_dropped_on_the_ground_goes_to_the_layer_there() {
    let mut editor = holding(TerrainTool::Paint);
    editor.settings.set(LAYER, 4).unwrap();
    stroke(&mut editor);
    let viewport = editor.viewports.main().id;
    let spots = [DVec3::ZERO, DVec3::Z * 30.0]
        .map(|at| spot_at(&editor, viewport, editor.pixel_of(at), false).unwrap());
    assert_eq!(spots[1].describe(editor.world()), "the Grass layer of Terrain");
    let sand = Source::New("Sand".into(), Pattern::Sand.surface().into());
    put_on(&mut editor, &sand, &spots[..1]).unwrap();
    let is_sandy = |editor: &TestEditor| {
        let field = editor.document.scene().extracts::<TerrainStore>().next().unwrap().1;
        field.albedos().map(|albedo| albedo.x > 0.4 && albedo.z < 0.4)
    };
    assert_eq!(is_sandy(&editor), [false, false, false, true]);
    editor.run("undo").unwrap();
    assert_eq!(is_sandy(&editor), [false; 4]);
}

const FAR: DVec3 = DVec3::splat(1e9);

/// Hills 256 m wide and 40 m high at `FAR`, and two prefabs.
fn far_hills() -> (TestEditor, Entity, [Entity; 2]) {
    let mut editor = TestEditor::new();
    let terrain = editor.spawn("Hills", None, (Transform::at(FAR), Terrain::from_noise(256.0, 40.0, 3)));
    let prefabs = ["Birch", "Pine"]
        .map(|name| editor.spawn(name, None, (Transform::IDENTITY, Block::default(), Prefab)));
    let entity = |id| editor.world().entity(id).unwrap();
    let (terrain, prefabs) = (entity(terrain), prefabs.map(entity));
    (editor, terrain, prefabs)
}

#[test]
fn a_fill_is_one_step_that_keeps_to_its_weights_slopes_and_heights() {
    let (mut editor, terrain, [birch, pine]) = far_hills();
    editor.document.edit("Mix", |edit| set_weight(edit, terrain, pine, 3.0)).unwrap();
    for (setting, value) in [(scatter::LOWEST, 0.2), (scatter::HIGHEST, 0.6), (scatter::GREATEST_SLOPE, 25.0)]
    {
        editor.settings.set(setting, value).unwrap();
    }
    let steps = editor.document.steps_done();
    (0..2).for_each(|_| editor.run("land_fill").unwrap());
    assert_eq!(editor.document.steps_done(), steps + 1);
    let [birches, pines] = [birch, pine].map(|prefab| editor.world().heirs(prefab).count() as f64);
    assert!(birches > 50.0 && (2.3..3.9).contains(&(pines / birches)), "{birches} and {pines}");
    let field = editor.document.scene().extracted::<TerrainStore>(terrain).unwrap();
    for thing in things(&editor) {
        let height = |by: DVec2| field.point_at(thing.translation.xz() + by).y;
        let rise = DVec2::from(DVec2::AXES.map(|way| (height(way) - height(-way)) / 2.0)).length();
        assert!(
            (8.0..=24.0).contains(&height(DVec2::ZERO)) && rise.atan().to_degrees() <= 25.01,
            "{thing:?}"
        );
    }

    editor.settings.set(DENSITY, 1e5).unwrap();
    assert!(editor.run("land_fill").unwrap_err().to_string().contains("too many"));
    assert!(editor.document.steps_done() == steps + 1 && !editor.document.has_open_step());
}

#[test]
fn a_road_follows_the_hills_lies_just_over_the_ground_and_is_kept_clear() {
    use longshot_scene::Ray;
    use longshot_scene::components::Path;

    let (mut editor, terrain, _) = far_hills();
    editor.run("land_fill").unwrap();
    let points =
        vec![DVec3::new(-110.0, 0.0, -60.0), DVec3::new(0.0, 0.0, 30.0), DVec3::new(110.0, 0.0, 10.0)];
    let id = editor.spawn("Path", None, (Transform::at(FAR), Path { points, ..Path::default() }));
    editor.selection.set([id]);
    let (wild, planted) =
        (editor.document.scene().extracted::<TerrainStore>(terrain).unwrap().clone(), things(&editor));
    editor.run("lay_road").unwrap();
    assert!(things(&editor).len() < planted.len());
    editor.run("land_fill").unwrap();

    let (scene, road) = (editor.document.scene(), editor.world().entity(id).unwrap());
    let (field, path) =
        (scene.extracted::<TerrainStore>(terrain).unwrap(), editor.world().cloned::<Path>(road).unwrap());
    let route = path.route(DVec3::ONE).unwrap();
    for (metres, side) in (2..route.length() as u32 - 2).zip([-2.8, 0.0, 2.8].into_iter().cycle()) {
        let (middle, way) = (route.point_at(metres.into()), route.direction_at(metres.into(), 1.0));
        let at = middle + way.cross(DVec3::Y).normalize() * side;
        let hit = scene.cast_ray(&Ray::new(FAR + at + DVec3::Y * 50.0, DVec3::NEG_Y), |_| true).unwrap();
        assert_eq!(hit.entity, road, "at {metres} m");
        assert!(hit.position.y - FAR.y - field.point_at(at.xz()).y < 0.25, "at {metres} m");
        assert!((middle.y - wild.point_at(middle.xz()).y).abs() < 5.0, "at {metres} m");
    }
    let road = editor.document.steps().position(|step| step == "Lay Road").unwrap();
    editor.document.go_to_step(road).unwrap();
    assert_eq!(
        (things(&editor), height(&editor.document, 30.0)),
        (planted, wild.point_at(DVec2::X * 30.0).y)
    );
}
