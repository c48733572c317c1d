use glam::{DQuat, DVec2, DVec3, Vec2, Vec3};

use super::block;
use super::models::{model_of, square};
use crate::asset::{AlphaMode, GeometryData, Handle, Image, Material, Texture, TextureSlot, Topology};
use crate::components::{Block, Opening, Shape, Transform};
use crate::{Bounds, Ray, Scene, View};

const SIZE: DVec2 = DVec2::new(200.0, 200.0);

#[test]
fn a_ray_passes_through_a_door_and_hits_the_far_wall_to_the_micrometre_at_a_billion_metres() {
    let (mut scene, far) = (Scene::new(), DVec3::splat(1e9));
    let room = Block { openings: vec![Opening::default()], ..Block::new(Shape::Room, DVec3::splat(4.0)) };
    scene.world_mut().edit().spawn("Room", None, (Transform::at(far), room)).unwrap();
    scene.update();
    let cast =
        |x| scene.cast_ray(&Ray::new(far + DVec3::new(x, -1.0, 10.0), DVec3::NEG_Z), |_| true).unwrap();
    assert!((cast(0.0).distance - 11.8).abs() < 1e-6);
    assert!((cast(1.0).distance - 8.0).abs() < 1e-6);
    assert!(cast(1.0).normal.abs_diff_eq(DVec3::Z, 1e-12));
}

#[test]
fn cut_out_texels_and_undrawn_back_faces_let_a_ray_through() {
    let image = Image::new("", [2, 1], vec![[9, 9, 9, 0], [9, 9, 9, 255]]);
    let textures = [(TextureSlot::BaseColor, Texture::new(Handle::new(image)))].into();
    let material = Material { alpha_mode: AlphaMode::Mask { cutoff: 0.5 }, textures, ..Material::default() };
    let uvs = square().positions.iter().map(|p| p.truncate() * 0.5 + Vec2::splat(0.5)).collect();
    let mut scene = Scene::new();
    let leaf = model_of(GeometryData { uvs: Vec::into(uvs), ..square() }, material);
    scene.place_model(longshot_ecs::AssetRef::new("/leaf.glb"), leaf.into()).unwrap();
    let hits =
        |x, z: f64| scene.cast_ray(&Ray::new(DVec3::new(x, 0.0, z), DVec3::Z * -z), |_| true).is_some();
    assert_eq!([hits(-0.5, 1.0), hits(0.5, 1.0), hits(0.5, -1.0)], [false, true, false]);
}

#[test]
fn points_are_picked_from_nearby_pixels() {
    let point = GeometryData {
        topology: Topology::Points,
        positions: vec![Vec3::NEG_Z],
        indices: vec![0],
        ..Default::default()
    };
    let mut scene = Scene::new();
    scene
        .place_model(longshot_ecs::AssetRef::new("/dot.ply"), model_of(point, Material::clay()).into())
        .unwrap();
    let pick = |x| scene.pick(&View::default(), SIZE, DVec2::new(x, 100.0), |_| true).map(|hit| hit.position);
    assert_eq!([pick(102.0), pick(110.0)], [Some(DVec3::NEG_Z), None]);
}

#[test]
fn a_rectangle_takes_what_its_triangles_touch_and_not_what_its_box_does() {
    let mut scene = Scene::new();
    let diamond = block(&mut scene, "Diamond", None, DVec3::ZERO);
    block(&mut scene, "Behind the eye", None, DVec3::Z * 20.0);
    let turned = Transform { rotation: DQuat::from_rotation_z(45_f64.to_radians()), ..Transform::IDENTITY };
    scene.world_mut().edit().set(diamond, turned).unwrap();
    scene.update();
    let view = View::look_at(DVec3::Z * 10.0, DVec3::ZERO, 10.0);
    let round = |x, y| {
        let pixel = view.project(DVec3::new(x, y, 0.0), SIZE).unwrap();
        scene.entities_in_rect(&view, SIZE, [pixel + 4.0, pixel - 4.0])
    };
    assert_eq!([round(0.1, 0.1), round(0.6, 0.6)], [vec![diamond], vec![]]);
}

#[test]
fn bounds_are_tight_round_a_turned_sphere() {
    let mut scene = Scene::new();
    let turned = Transform { rotation: DQuat::from_rotation_z(0.7), ..Transform::IDENTITY };
    scene.world_mut().edit().spawn("Ball", None, (turned, Block::new(Shape::Sphere, DVec3::ONE))).unwrap();
    scene.update();
    assert!(scene.bounds().size().abs_diff_eq(DVec3::ONE, 2e-3));
}

#[test]
fn a_pile_of_small_things_is_passed_over_without_looking_at_each() {
    let mut scene = Scene::new();
    (0..2000).for_each(|_| _ = block(&mut scene, "Crate", None, DVec3::Y));
    let floor = (Transform::IDENTITY, Block::new(Shape::Box, DVec3::new(9.0, 0.2, 9.0)));
    let floor = scene.world_mut().edit().spawn("Floor", None, floor).unwrap();
    scene.update();
    let looks = std::cell::Cell::new(0);
    let look = |bounds: &Bounds| {
        looks.set(looks.get() + 1);
        bounds.size().x > 2.0
    };
    let hit = scene.cast_ray_at_large(&Ray::new(DVec3::Y * 5.0, DVec3::NEG_Y), look, |_| true).unwrap();
    let is_taken = |x| scene.is_occupied(&Bounds::around(DVec3::X * x, DVec3::Y), |_, bounds| !look(bounds));
    assert_eq!((hit.entity, is_taken(0.0), is_taken(3.0)), (floor, true, false));
    assert!(looks.get() < 60, "{looks:?}");
}
