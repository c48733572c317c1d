use std::fs;

use glam::{DVec2, DVec3, Vec3Swizzles};
use longshot_ecs::Prefab;
use longshot_formats::{Heightmap, LoadOptions, save_heightmap};
use longshot_scene::components::{Block, Locked, Transform};
use longshot_scene::file;
use longshot_scene::terrain::Terrain;

use super::standing::things_on;
use super::*;
use crate::desk::Desk;
use crate::document::Document;
use crate::input::Key;

/// Flat ground seen from above, with a brush in hand.
fn holding(tool: TerrainTool) -> Desk {
    let mut desk = Desk::new();
    desk.run("add_terrain").unwrap();
    desk.look(DVec3::new(0.0, 80.0, 40.0), DVec3::ZERO);
    desk.run(&tool.command()).unwrap();
    desk
}

fn height(document: &Document, x: f64) -> f64 {
    document.scene().extracts::<TerrainStore>().next().unwrap().1.point_at(DVec2::X * x).y
}

fn stroke(desk: &mut Desk) {
    desk.drag(desk.pixel_of(DVec3::X * -20.0), desk.pixel_of(DVec3::X * 20.0));
}

fn things(desk: &Desk) -> Vec<Transform> {
    things_on(desk.document.world(), current_terrain(desk).unwrap()).map(|(_, place)| place).collect()
}

fn boxes(desk: &Desk) -> Vec<longshot_scene::Bounds> {
    let things = things_on(desk.world(), current_terrain(desk).unwrap());
    things.map(|(thing, _)| desk.document.scene().tight_bounds_of(thing)).collect()
}

/// For things whose bottom is as wide as their top.
#[track_caller]
fn assert_all_stand(desk: &Desk) {
    let (field, boxes) = (desk.document.scene().extracts::<TerrainStore>().next().unwrap().1, boxes(desk));
    assert!(boxes.len() > 5, "{}", boxes.len());
    for foot in boxes.iter().map(|thing| thing.centre().with_y(thing.min.y)) {
        assert!(field.covers(foot.xz()));
        crate::desk::assert_near(foot, field.point_at(foot.xz()));
    }
}

#[test]
fn a_stroke_is_one_step_with_no_gaps_and_escape_takes_it_back() {
    let mut desk = holding(TerrainTool::Raise);
    stroke(&mut desk);
    let raised = height(&desk.document, 0.0);
    assert!((-15..=15).all(|x| height(&desk.document, x.into()) > raised * 0.8) && raised > 0.3);
    assert_eq!(Vec::from_iter(desk.document.steps()), ["Add Terrain", "Raise Terrain"]);

    desk.start_drag(desk.pixel_of(DVec3::ZERO), desk.pixel_of(DVec3::X * 9.0));
    assert!(height(&desk.document, 0.0) > raised);
    desk.tap(&[Key::Escape]);
    assert_eq!((height(&desk.document, 0.0), desk.document.steps_done()), (raised, 2));

    desk.document.undo().unwrap();
    assert_eq!(height(&desk.document, 0.0), 0.0);
    desk.document.redo().unwrap();
    assert_eq!(height(&desk.document, 0.0), raised);
}

#[test]
fn shift_lowers_and_a_locked_terrain_or_a_brush_put_down_does_nothing() {
    let mut desk = holding(TerrainTool::Raise);
    desk.hold(Key::LeftShift);
    stroke(&mut desk);
    desk.let_go(Key::LeftShift);
    let lowered = height(&desk.document, 0.0);
    assert!(lowered < -0.3);
    desk.run("tool_select").unwrap();
    stroke(&mut desk);
    desk.run("land_raise").unwrap();
    let terrain = current_terrain(&desk).unwrap();
    desk.document.edit("Lock", |edit| edit.set(terrain, Locked)).unwrap();
    stroke(&mut desk);
    assert_eq!(height(&desk.document, 0.0), lowered);
}

#[test]
fn sculpting_is_saved_beside_the_scene_and_never_over_the_heightmap() {
    let folder = tempfile::tempdir().unwrap();
    let (picture, scene) = (folder.path().join("ramp.png"), folder.path().join("a/isle.scene.json"));
    let mut desk = Desk::new();
    assert!(add_from_heightmap(&mut desk, &picture).unwrap_err().to_string().contains("ramp.png"));
    assert_eq!(desk.document.steps_done(), 0);
    save_heightmap(&picture, &Heightmap { width: 65, height: 33, samples: vec![0.0; 65 * 33] }).unwrap();
    let imported = fs::read(&picture).unwrap();
    add_from_heightmap(&mut desk, &picture).unwrap();
    assert_eq!(desk.document.scene().bounds().size(), DVec3::new(128.0, 0.0, 64.0));
    desk.run("land_raise").unwrap();
    stroke(&mut desk);
    stroke(&mut desk);
    desk.document.save_as(&scene, false).unwrap();
    let raised = height(&desk.document, 0.0);
    desk.shut_down();
    assert!(!scratch::folder(&desk).exists());

    fs::rename(folder.path().join("a"), folder.path().join("b")).unwrap();
    let scene = folder.path().join("b/isle.scene.json");
    let bytes = fs::read(&scene).unwrap();
    let mut opened =
        Document::open(&scene, desk.world().registry().clone(), &LoadOptions::default()).unwrap();
    assert!(raised > 0.3 && height(&opened, 0.0) == raised);
    opened.save_as(&scene, false).unwrap();
    assert_eq!((fs::read(&scene).unwrap(), fs::read(&picture).unwrap()), (bytes, imported));
}

/// Kills the editor once its journal has caught up, and returns the next one after `meanwhile` and recovery.
fn recovered_after(mut desk: Desk, meanwhile: impl FnOnce()) -> Desk {
    desk.keep_unsaved_work();
    meanwhile();
    desk.session = super::session_with_terrain(desk.folders.clone()).unwrap();
    desk.run("recover").unwrap();
    desk
}

#[test]
fn saves_keep_the_sculpting_that_undo_returns_to() {
    let folder = tempfile::tempdir().unwrap();
    let (mut desk, scene) = (holding(TerrainTool::Raise), folder.path().join("isle.scene.json"));
    stroke(&mut desk);
    desk.save_as(&scene, false).unwrap();
    desk.open(&scene).unwrap();
    let first = height(&desk.document, 0.0);
    desk.look(DVec3::new(0.0, 80.0, 40.0), DVec3::ZERO);
    desk.run("land_raise").unwrap();
    for _ in 0..7 {
        stroke(&mut desk);
        desk.save_as(&scene, false).unwrap();
    }
    assert!(first > 0.3 && height(&desk.document, 0.0) > 7.0 * first);
    desk.document.go_to_step(0).unwrap();
    let mut other = Desk::new();
    other.paste(&file::copy(desk.document.world(), &[current_terrain(&desk).unwrap()]).unwrap());
    assert_eq!(height(&other.document, 0.0), first);
    assert_eq!(height(&recovered_after(desk, || ()).document, 0.0), first);
}

#[test]
fn recovery_needs_none_of_the_scenes_sculpt_files() {
    for is_reopened in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let (mut desk, scene) = (holding(TerrainTool::Raise), folder.path().join("isle.scene.json"));
        stroke(&mut desk);
        desk.save_as(&scene, false).unwrap();
        if is_reopened {
            desk.open(&scene).unwrap();
        }
        let raised = height(&desk.document, 0.0);
        desk.cube("Hut", DVec3::ZERO);
        let desk = recovered_after(desk, || fs::remove_dir_all(folder.path().join("isle.terrain")).unwrap());
        let mut desk = recovered_after(desk, || ());
        desk.save_as(&scene, true).unwrap();
        desk.open(&scene).unwrap();
        assert!(raised > 0.3 && height(&desk.document, 0.0) == raised);
    }
}

#[test]
fn unsaved_sculpting_can_be_pasted_into_another_editor() {
    let mut desk = holding(TerrainTool::Raise);
    stroke(&mut desk);
    stroke(&mut desk);
    let text = file::copy(desk.document.world(), &[current_terrain(&desk).unwrap()]);
    let mut other = Desk::new();
    other.paste(&text.unwrap());
    assert_eq!(height(&other.document, 0.0), height(&desk.document, 0.0));
}

#[test]
fn paint_lays_the_chosen_layer_on() {
    let mut desk = holding(TerrainTool::Paint);
    desk.settings.set(LAYER, 4).unwrap();
    stroke(&mut desk);
    let [grass, earth, rock, snow] =
        desk.document.scene().extracts::<TerrainStore>().next().unwrap().1.paint().get([128; 2].into());
    assert!(grass + earth + rock == 0 && snow > 100, "{snow}");
    assert_eq!(height(&desk.document, 0.0), 0.0);
}

#[test]
fn scattered_things_never_crowd_follow_the_ground_and_can_be_erased() {
    let mut desk = holding(TerrainTool::Scatter);
    stroke(&mut desk);
    assert_eq!(desk.document.steps_done(), 1, "there is no prefab yet");
    desk.spawn("Rock", None, (Transform::at(DVec3::ONE), Block::default(), Prefab));
    let steps = desk.document.steps_done();
    stroke(&mut desk);
    let count = things(&desk).len();
    assert!(count > 5 && desk.document.steps_done() == steps + 1, "{count}");
    stroke(&mut desk);
    assert_eq!(things(&desk).len(), count);

    desk.run("land_raise").unwrap();
    stroke(&mut desk);
    assert_all_stand(&desk);
    assert!(boxes(&desk).iter().any(|thing| thing.min.y > 0.1));

    desk.run("land_scatter").unwrap();
    desk.settings.set(SIZE, 40).unwrap();
    desk.hold(Key::LeftShift);
    stroke(&mut desk);
    assert!(things(&desk).is_empty());
}

#[test]
fn a_scattered_model_is_as_large_as_its_import_and_stands_wherever_its_origin_is() {
    let folder = tempfile::tempdir().unwrap();
    for (x, y) in [(-60, -60), (900, 300)] {
        let (path, mut desk) = (folder.path().join(format!("sail{x}.obj")), holding(TerrainTool::Scatter));
        fs::write(&path, format!("v {x} {y} 0\nv {} {y} 0\nv {x} {} 0\nf 1 2 3", x + 120, y + 120)).unwrap();
        desk.settings.set(scatter::VARIATION, 0.0).unwrap();
        let import = desk.import_now(&path).unwrap();
        let assert_heights = |desk: &mut Desk, height: f64| {
            stroke(desk);
            assert_all_stand(desk);
            let sown = boxes(desk);
            assert!(sown.iter().all(|thing| (thing.size().y - height).abs() < 1e-6), "{sown:?}");
            stroke(desk);
            assert_eq!(boxes(desk), sown);
            desk.document.undo().unwrap();
        };
        assert_heights(&mut desk, 1.2);
        desk.run("true_size").unwrap();
        assert_heights(&mut desk, 120.0);
        desk.document.edit("Delete", |edit| edit.despawn(edit.require(import)?)).unwrap();
        assert_heights(&mut desk, 1.2);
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
    let mut desk = holding(TerrainTool::Scatter);
    desk.spawn("Rock", None, (Block::default(), Prefab));
    stroke(&mut desk);
    let terrain = current_terrain(&desk).unwrap();
    let changes: [&dyn Fn(&mut Terrain); 6] = [
        &|terrain| terrain.noise = Some(Default::default()),
        &|terrain| terrain.height = 90.0,
        &|terrain| terrain.noise.as_mut().unwrap().seed = 7,
        &|terrain| terrain.resolution = 33,
        &|terrain| terrain.size = DVec2::new(20.0, 500.0),
        &|terrain| terrain.heightmap = longshot_ecs::AssetRef::new(&picture),
    ];
    for change in changes {
        let (before, steps) = (things(&desk), desk.document.steps_done());
        desk.document.edit("Change", |edit| edit.update(terrain, change)).unwrap();
        assert_all_stand(&desk);
        assert!(things(&desk) != before && desk.document.steps_done() == steps + 1);
        desk.document.undo().unwrap();
        assert_eq!(things(&desk), before);
        desk.document.redo().unwrap();
    }
    write([0.5; 4]).unwrap();
    desk.run("reload_models").unwrap();
    assert_all_stand(&desk);
    assert!((boxes(&desk)[0].min.y - 45.0).abs() < 0.01);
}

#[test]
fn a_terrains_children_follow_it_if_they_rest_on_it() {
    let mut desk = Desk::new();
    let hills = desk.spawn("Hills", None, (Transform::IDENTITY, Terrain::from_noise(256.0, 40.0, 1)));
    let [hut, cloud] = ["Hut", "Cloud"]
        .map(|name| desk.spawn(name, Some(hills), (Transform::at(DVec3::Y * 100.0), Block::default())));
    desk.document
        .edit("Aside", |edit| edit.set(edit.require(cloud)?, Transform::at(DVec3::splat(99.0))))
        .unwrap();
    desk.selection.set([hut]);
    desk.run("drop_to_ground").unwrap();
    let bottom = desk.transform(hut).translation.y - 0.5;
    let double = |terrain: &mut Terrain| terrain.height *= 2.0;
    desk.document.edit("Double", |edit| edit.update(edit.require(hills)?, double)).unwrap();
    assert!(bottom > 1.0 && (desk.transform(hut).translation.y - 0.5 - 2.0 * bottom).abs() < 1e-6);
    assert_eq!(desk.transform(cloud).translation.y, 99.0);
}

#[test]
fn a_block_drops_onto_terrain() {
    let mut desk = Desk::new();
    desk.spawn("Hills", None, (Transform::IDENTITY, Terrain::from_noise(256.0, 40.0, 1)));
    let cube = desk.cube("Cube", DVec3::Y * 100.0);
    desk.selection.set([cube]);
    desk.run("drop_to_ground").unwrap();
    let field = desk.document.scene().extracts::<TerrainStore>().next().unwrap().1;
    // The grid has a sample every metre, so the ground is highest at one of these nine points.
    let under = [-0.5, 0.0, 0.5].into_iter().flat_map(|x| [-0.5, 0.0, 0.5].map(|z| DVec2::new(x, z)));
    let highest = under.map(|at| field.point_at(at).y).fold(0.0, f64::max);
    let bottom = desk.transform(cube).translation.y - 0.5;
    assert!(highest > 1.0 && (bottom - highest).abs() < 0.01, "{bottom} over {highest}");
}
