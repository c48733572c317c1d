use glam::{DVec2, DVec3};
use longshot_ecs::Entity;

use super::*;
use crate::components::{Block, Transform};
use crate::terrain::{Noise, Terrain};
use crate::{Ray, Scene};

fn earth() -> (Scene, Entity) {
    let mut registry = crate::components::registry();
    register(&mut registry, None).unwrap();
    crate::terrain::register(&mut registry, None).unwrap();
    let (mut scene, planet) = (Scene::with_registry(registry), Planet::default());
    let earth =
        scene.world_mut().edit().spawn("Earth", None, (Transform::at(DVec3::NEG_Y * planet.radius), planet));
    scene.update();
    (scene, earth.unwrap())
}

fn under(scene: &Scene, x: f64, z: f64) -> (Entity, f64) {
    let hit = scene.cast_ray(&Ray::new(DVec3::new(x, 2e7, z), DVec3::NEG_Y), |_| true).unwrap();
    (hit.entity, hit.position.y)
}

#[test]
fn the_origin_is_on_the_ground_and_a_floor_laid_there_is_met_first() {
    let (mut scene, earth) = earth();
    let (met, height) = under(&scene, 100.0, -200.0);
    assert!(met == earth && height.abs() < 1e-6, "{height}");
    let slab = (Transform::at(DVec3::NEG_Y * 0.5), Block { size: DVec3::ONE, ..Block::default() });
    let floor = scene.world_mut().edit().spawn("Floor", None, slab).unwrap();
    scene.update();
    assert_eq!(under(&scene, 0.1, 0.1).0, floor);
}

#[test]
fn the_ground_follows_a_terrain_as_it_comes_moves_and_goes() {
    let (mut scene, earth) = earth();
    let noise = Some(Noise { seed: 4, ..Noise::default() });
    let hills = Terrain { noise, resolution: 33, size: DVec2::splat(100.0), ..Terrain::default() };
    let terrain = scene.world_mut().edit().spawn("Hills", None, (Transform::IDENTITY, hills)).unwrap();
    for height in [0.0, -45.0] {
        scene.world_mut().edit().set(terrain, Transform::at(DVec3::Y * height)).unwrap();
        assert_eq!(scene.take_delta().extracts.of::<Body>().count(), 1);
        let (inside, outside) = (under(&scene, 49.999, 7.0), under(&scene, 50.001, 7.0));
        assert_eq!((inside.0, outside.0), (terrain, earth));
        assert!((inside.1 - outside.1).abs() < 0.01 && inside.1.abs() > 1.0, "{inside:?} {outside:?}");
    }
    scene.world_mut().edit().spawn("Other", None, (Block::default(),)).unwrap();
    assert_eq!(scene.take_delta().extracts.of::<Body>().count(), 0);
    scene.world_mut().edit().despawn(terrain).unwrap();
    scene.update();
    assert!(under(&scene, 50.001, 7.0).1.abs() < 1e-6);
}

#[test]
fn the_top_is_at_its_latitude_and_longitude_with_north_ahead() {
    let body = Body::new(Planet { latitude: 30.0, longitude: -90.0, ..Planet::default() }, None, None);
    let at =
        |direction: DVec3| longshot_globe::map_coordinates(body.turn.transpose() * direction.normalize());
    assert!(at(DVec3::Y).abs_diff_eq(DVec2::new(0.25, 1.0 / 3.0), 1e-12));
    assert!(at(DVec3::new(0.0, 1.0, -0.1)).y < 1.0 / 3.0 && at(DVec3::new(0.1, 1.0, 0.0)).x > 0.25);
}
