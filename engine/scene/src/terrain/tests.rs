//! Terrain from plain data and from files that the tests write.

use std::fs;

use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};
use longshot_ecs::Component;

use super::*;
use crate::components::{Hidden, Transform};
use crate::materials::{MADE_OF, Surface};
use crate::{Bounds, Extractor, Ray, Scene, SideFiles, WrittenBeside};

const BRUSH: Brush = Brush { radius: 8.0, strength: 1.0, falloff: 0.5 };

fn field_of(terrain: &Terrain) -> Heightfield {
    TerrainStore::default().extract(terrain, None)
}

/// Of a size that no patch or tile divides.
fn hills() -> Terrain {
    Terrain { size: DVec2::new(150.0, 90.0), resolution: 151, ..Terrain::from_noise(1.0, 30.0, 3) }
}

fn empty_scene() -> Scene {
    let mut registry = crate::components::registry();
    register(&mut registry, None).unwrap();
    Scene::with_registry(registry)
}

fn save(store: &TerrainStore, terrain: &Terrain, scene: &Path) -> WrittenBeside {
    let mut written = WrittenBeside::default();
    store.write_beside(scene_of(terrain).world(), scene, &mut written).unwrap();
    written
}

fn scene_of(terrain: &Terrain) -> Scene {
    let mut scene = empty_scene();
    scene.world_mut().edit().spawn("Ground", None, (terrain.clone(),)).unwrap();
    scene
}

fn samples(field: &Heightfield) -> impl Iterator<Item = UVec2> + use<> {
    let size = field.heights().size();
    (0..size.element_product()).map(move |i| UVec2::new(i % size.x, i / size.x))
}

fn same_ground(a: &Heightfield, b: &Heightfield) -> bool {
    samples(a).all(|at| a.heights().get(at) == b.heights().get(at) && a.paint().get(at) == b.paint().get(at))
}

#[test]
fn rays_agree_with_the_exported_mesh() {
    let field = field_of(&Terrain { resolution: 70, ..hills() });
    let mesh = field.mesh().unwrap();
    assert_eq!(mesh.triangle_count(), field.triangle_count());
    let geometry = &mesh.primitives[0].geometry;
    let (mut rng, mut hits) = (Rng::with_seed(1), 0);
    for _ in 0..40 {
        let mut point = |y| DVec3::new(rng.f64() * 180.0 - 90.0, y, rng.f64() * 120.0 - 60.0);
        let (from, to) = (point(35.0), point(5.0));
        let ray = Ray::new(from, to - from);
        let triangles = geometry.indices.as_chunks::<3>().0.iter();
        let nearest = triangles
            .map(|corners| corners.map(|index| geometry.positions[index as usize].as_dvec3()))
            .filter(|[a, b, c]| (b - a).cross(c - a).dot(ray.direction) < 0.0)
            .filter_map(|triangle| Some(ray.meets_triangle(triangle)?.0))
            .reduce(f64::min);
        let hit = field.cast_ray(&ray).map(|(distance, _)| distance);
        assert_eq!(hit.is_some(), nearest.is_some());
        if let Some((hit, nearest)) = hit.zip(nearest) {
            assert!(
                (hit - nearest).abs() < 1e-3 && field.point_at(ray.at(hit).xz()).distance(ray.at(hit)) < 1e-6
            );
            hits += 1;
        }
    }
    assert!(hits > 20);
}

#[test]
fn a_dab_copies_only_its_tiles_and_keeps_the_pyramid_true() {
    let field = field_of(&hills());
    // The brush's edge reaches the first column of the second tile.
    let at = DVec2::new(-4.0, -30.0);
    let raised = field.brushed(&BRUSH, Effect::Raise, at, 1.0);
    assert_eq!(Vec::from_iter(raised.heights().changed_tiles(Some(field.heights()))), [1]);
    assert!(raised.point_at(at).y > field.point_at(at).y + 4.0);
    let fresh = Heightfield::new(hills(), raised.heights().clone().into());
    let mut patches = vec![fresh.pyramid().root()];
    while let Some(patch) = patches.pop() {
        assert_eq!(raised.pyramid().relief(patch), fresh.pyramid().relief(patch), "{patch:?}");
        patches.extend(fresh.pyramid().children(patch));
    }
}

#[test]
fn each_brush_does_what_it_says() {
    let (flat, middle) = (field_of(&Terrain::default()), DVec2::ZERO);
    assert!(flat.brushed(&BRUSH, Effect::Lower, middle, 0.5).point_at(middle).y < -2.0);
    let spike = flat.brushed(&Brush { radius: 0.01, ..BRUSH }, Effect::Raise, middle, 10.0);
    assert!(spike.point_at(middle).y > 5.0);
    assert!(spike.brushed(&BRUSH, Effect::Smooth, middle, 1.0).point_at(middle).y < 2.0);
    let level = spike.brushed(&BRUSH, Effect::Flatten(3.0), middle, 2.0);
    assert!([0.0, 3.0].into_iter().all(|x| (level.point_at(DVec2::X * x).y - 3.0).abs() < 1e-3));
    assert_eq!(level.point_at(DVec2::X * 8.0).y, 0.0);
    assert!(same_ground(&flat.brushed(&BRUSH, Effect::Raise, DVec2::splat(-500.0), 1.0), &flat));

    let small = Brush { radius: 2.0, ..BRUSH };
    let paint = |field: Heightfield, layer| {
        (0..200).fold(field, |field, _| field.brushed(&small, Effect::Paint(layer), middle, 0.004))
    };
    let rock = paint(paint(flat, Some(3)), Some(2));
    assert_eq!(rock.paint().get(UVec2::splat(128)), [0, 0, 255, 0]);
    assert_eq!(paint(rock, None).weights(UVec2::splat(128), DVec3::Y), glam::Vec4::X);
}

#[test]
fn strokes_are_recovered_from_scratch_and_saved_whole_beside_the_scene() {
    let folder = tempfile::tempdir().unwrap();
    let (scratch, scene) = (folder.path().join("scratch"), folder.path().join("isle.scene.json"));
    let (mut store, mut terrain) = (TerrainStore::default(), hills());
    let mut field = store.extract(&terrain, None);
    for step in 0..8 {
        let effect = if step % 2 == 0 { Effect::Raise } else { Effect::Paint(Some(1)) };
        let brushed = field.brushed(&BRUSH, effect, DVec2::new(f64::from(step) * 20.0 - 70.0, -20.0), 1.0);
        terrain.sculpt = store.keep(&brushed, &scratch);
        field = store.extract(&terrain, Some(&brushed));
        assert_eq!(field.heights().changed_tiles(Some(brushed.heights())).count(), 0);
        assert!(fs::metadata(terrain.sculpt.path()).unwrap().len() < 40_000);
        save(&store, &terrain, &scene).tidy();
    }
    assert!(same_ground(&field_of(&terrain), &field));
    assert_eq!(fs::read_dir(folder.path().join("isle.terrain")).unwrap().count(), 5);

    let sculpt = save(&store, &terrain, &scene).name_for(&terrain.sculpt).clone();
    fs::remove_dir_all(scratch).unwrap();
    let saved = Terrain { sculpt, ..hills() };
    assert!(same_ground(&field_of(&saved), &field));
    let again = save(&TerrainStore::default(), &saved, &scene);
    assert_eq!(*again.name_for(&saved.sculpt), saved.sculpt);

    let at = DVec2::new(10.0, -20.0);
    let finer = field_of(&Terrain { resolution: 200, noise: None, ..saved.clone() });
    assert!((finer.point_at(at).y - 4.8).abs() < 0.1, "sculpting outlasts the ground below it");

    let bytes = fs::read(saved.sculpt.path()).unwrap();
    for length in [0, 9, 30, bytes.len() - 1] {
        fs::write(saved.sculpt.path(), &bytes[..length]).unwrap();
        let mut store = TerrainStore::default();
        assert!(same_ground(&store.extract(&saved, None), &field_of(&hills())));
        assert_eq!(store.problems().len(), 1);
    }
}

#[test]
fn scatter_keeps_to_its_density_and_slopes() {
    let scatter = Scatter { density: 10.0, slopes: [0.0, 20.0], size_variation: 0.2, lean: 0.0, seed: 5 };
    let brush = Brush { radius: 40.0, strength: 1.0, falloff: 0.0 };
    let on_flat = scatter.under(&field_of(&Terrain::default()), &brush, DVec2::ZERO).len() as f64;
    assert!((on_flat / (std::f64::consts::PI * 160.0) - 1.0).abs() < 0.05, "{on_flat}");
    let field = field_of(&hills());
    let on_hills = scatter.under(&field, &brush, DVec2::ZERO);
    assert!(!on_hills.is_empty() && (on_hills.len() as f64) < on_flat * 0.9);
    for (square, thing) in on_hills {
        let at = thing.translation.xz();
        assert!(
            field.normal_at(at).y >= 20_f64.to_radians().cos() && thing.translation == field.point_at(at)
        );
        assert_eq!(scatter.square_of(at), square);
    }
}

#[test]
fn a_scene_measures_hits_and_sends_its_terrain() {
    let mut scene = empty_scene();
    let place = Transform { rotation: glam::DQuat::from_rotation_x(0.2), ..Transform::at(DVec3::splat(1e9)) };
    let ground = scene.world_mut().edit().spawn("Ground", None, (place, hills())).unwrap();
    let send = |scene: &mut Scene| scene.take_delta().extracts.of::<Heightfield>().next().unwrap().1.clone();
    let sent = send(&mut scene).unwrap();
    let world = |local| sent.transform.transform_point3(local);
    assert_eq!(scene.triangle_count(), 150 * 90 * 2);
    assert_eq!(scene.bounds(), Bounds::of_points(samples(&sent.data).map(|at| world(sent.data.vertex(at)))));
    let target = world(sent.data.point_at(DVec2::new(3.3, 4.4)));
    let ray = Ray::new(target + place.rotation * DVec3::Y * 50.0, place.rotation * DVec3::NEG_Y);
    let hit = scene.cast_ray(&ray, |_| true).unwrap();
    assert!(hit.entity == ground && hit.position.distance(target) < 1e-5);
    assert!(scene.take_delta().is_empty());

    scene.world_mut().edit().set(ground, Transform::default()).unwrap();
    assert_eq!(send(&mut scene).unwrap().data, sent.data, "a move makes no new heightfield");
    scene.world_mut().edit().set(ground, Hidden).unwrap();
    assert!(send(&mut scene).is_none() && scene.bounds().is_empty());
}

fn albedos(scene: &mut Scene) -> [Vec3; 4] {
    scene.update();
    scene.extracts::<TerrainStore>().next().unwrap().1.albedos()
}

#[test]
fn a_layer_wears_the_material_that_it_names_or_else_the_terrains_and_follows_its_edits() {
    let mut scene = empty_scene();
    let paint = |base_color| (Surface { base_color, ..Surface::default() },);
    let mut edit = scene.world_mut().edit();
    let ground = edit.spawn("Ground", None, (hills(),)).unwrap();
    let [red, blue] = [Vec3::X, Vec3::Z].map(|color| edit.spawn("Paint", None, paint(color)).unwrap());
    let named = edit.id(red).into();
    edit.update::<Terrain>(ground, |terrain| terrain.layers[2].material = named).unwrap();
    drop(edit);
    let own = hills().layers.map(|layer| layer.color);
    let found = albedos(&mut scene);
    assert!(found[2] == Vec3::X && found[0].abs_diff_eq(own[0], 1e-6));

    scene.world_mut().edit().relate(ground, MADE_OF, blue).unwrap();
    assert_eq!(albedos(&mut scene), [Vec3::Z, Vec3::Z, Vec3::X, Vec3::Z]);
    for material in [red, blue] {
        scene.world_mut().edit().update::<Surface>(material, |surface| surface.base_color.y = 1.0).unwrap();
        assert_eq!(albedos(&mut scene)[if material == red { 2 } else { 0 }].y, 1.0);
    }
    [red, blue].into_iter().for_each(|material| scene.world_mut().edit().despawn(material).unwrap());
    assert!(albedos(&mut scene).iter().zip(own).all(|(found, own)| found.abs_diff_eq(own, 1e-6)));
}

#[test]
fn new_ground_has_patterns_and_a_file_that_names_none_has_none() {
    let has_pictures =
        |terrain: &Terrain| field_of(terrain).layer_covers().map(|cover| cover.pictures[0].is_some());
    assert_eq!(has_pictures(&Terrain::default()), [true; 4]);
    assert_eq!(has_pictures(&Terrain::absent()), [false; 4]);
    assert_eq!(Layer::default().pattern, crate::library::Pattern::None);
}
