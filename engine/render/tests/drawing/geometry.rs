//! Where things land: precision, depth, facing, cut-outs and poses.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3, Vec4};
use longshot_scene::Bounds;
use longshot_scene::asset::{AlphaMode, GeometryData, Material, MorphTarget, TextureSlot};
use longshot_scene::components::Quality;
use longshot_scene::frame::{Deformation, Instance, InstanceId};

use crate::meshes::{checks, cube, mesh, paint, sphere, square, texture, unlit};
use crate::stage::{Stage, assert_near};

#[test]
fn a_scene_moved_far_away_has_the_same_depth() {
    let mut stage = Stage::new([96, 64], Quality::Low);
    let (ball, slab) = (mesh(sphere(), Material::clay()), mesh(cube(), Material::clay()));
    // The last two straddle a cell's edge, and a step of the cell's low 32 bits.
    let origins = [0.0, 1e9, -1e9, 32.0, -64.0 * 2_f64.powi(32) - 32.0];
    let [home, away @ ..] = origins.map(|origin| {
        stage.clear();
        stage.origin = DVec3::splat(origin);
        stage.add(&ball, [0.25, 0.5, -0.25], [1.0; 3]);
        stage.add(&slab, [-0.5, -0.25, 0.125], [3.0, 0.5, 3.0]);
        stage.look_from([1.0, 1.5, 2.5], [0.0; 3]);
        stage.depth()
    });
    assert!(home.iter().filter(|depth| depth.is_finite()).count() > 1000);
    for depths in away {
        let different = home.iter().zip(depths).filter(|&(&a, b)| a != b && (a - b).abs() >= 1e-3).count();
        assert!(different * 1000 < home.len(), "{different} pixels differ");
    }
}

#[test]
fn one_frame_holds_twenty_centimetres_and_a_million_kilometres() {
    let mut stage = Stage::new([96, 64], Quality::Low);
    stage.look_from([0.0; 3], [0.0, 0.0, -10.0]);
    let wall = mesh(square(), Material::clay());
    let walls = [(-0.5, 0.2), (0.0, 100_001.0), (0.0, 100_000.0), (0.5, 1e9)];
    let ids = walls.map(|(side, away)| stage.add(&wall, [side * away, 0.0, -away], [away * 0.3; 3]));
    let (seen, depths) = (stage.ids(), stage.depth());
    assert!(!seen.contains(&Some(ids[1])), "the hidden wall shows through");
    for index in [0, 2, 3] {
        let (side, away) = walls[index];
        let pixel = stage.pixel([side * away, 0.0, -away]);
        assert_eq!(seen[pixel], Some(ids[index]));
        assert_near(depths[pixel], away as f32, 1e-6);
    }
    assert_eq!((seen[0], depths[0]), (None, f32::INFINITY));
}

#[test]
fn a_mirrored_instance_shows_its_front_and_a_back_face_needs_two_sides() {
    let mut stage = Stage::new([64, 32], Quality::Low);
    let one_sided = mesh(square(), Material::clay());
    let two_sided = mesh(square(), Material { double_sided: true, ..Material::clay() });
    let places = [-2.0, -0.7, 0.7, 2.0].map(|x| [x, 0.0, 0.0]);
    stage.add(&one_sided, places[0], [1.0; 3]);
    stage.add(&one_sided, places[1], [-1.0, 1.0, 1.0]);
    stage.add(&one_sided, places[2], [-1.0, 1.0, -1.0]);
    stage.add(&two_sided, places[3], [-1.0, 1.0, -1.0]);
    stage.even_sky(0.0);
    stage.sun([0.0, 0.0, 1.0], 3.0);
    let light = stage.radiance();
    let [plain, mirrored, back, both] = places.map(|place| light[stage.pixel(place)].x);
    assert!(plain > 0.4);
    assert_near(mirrored, plain, 0.02);
    assert_near(both, plain, 0.02);
    assert_eq!(back, 0.0);
}

#[test]
fn ids_see_through_cut_out_texels_and_blending_is_sorted() {
    let mut stage = Stage::new([64, 64], Quality::Low);
    stage.even_sky(0.0);
    let textures = [(TextureSlot::BaseColor, checks([[255; 4], [0; 4]]))].into();
    let lattice =
        mesh(square(), Material { alpha_mode: AlphaMode::Mask { cutoff: 0.5 }, textures, ..unlit([1.0; 3]) });
    let veil =
        |base_color| mesh(square(), Material { base_color, alpha_mode: AlphaMode::Blend, ..unlit([1.0; 3]) });
    let lattice = stage.add(&lattice, [0.0; 3], [2.0; 3]);
    let red = stage.add(&veil(Vec4::new(1.0, 0.0, 0.0, 0.5)), [0.0, 0.0, -0.1], [3.0; 3]);
    stage.add(&veil(Vec4::new(0.0, 1.0, 0.0, 0.5)), [0.0, 0.0, -0.2], [3.0; 3]);
    let (solid, hole) = (stage.pixel([-0.75, 0.75, 0.0]), stage.pixel([-0.25, 0.75, 0.0]));
    let ids = stage.ids();
    assert_eq!([ids[solid], ids[hole]], [Some(lattice), Some(red)]);
    let light = stage.radiance();
    assert!((light[hole] / light[solid]).abs_diff_eq(Vec3::new(0.5, 0.25, 0.0), 1e-3), "{}", light[hole]);
}

#[test]
fn morphs_then_joints_move_a_mesh_and_its_shadow() {
    let mut stage = Stage::new([96, 96], Quality::Medium);
    stage.even_sky(0.0);
    stage.sun([1.0, 0.0, 1.0], 3.0);
    let shift = |offset: Vec3| MorphTarget { positions: vec![offset; 4], ..MorphTarget::default() };
    let geometry = GeometryData {
        joints: vec![[0, 1, 0, 0]; 4],
        weights: vec![Vec4::new(0.5, 0.5, 0.0, 0.0); 4],
        morph_targets: vec![shift(Vec3::NEG_X), shift(Vec3::Y)],
        ..square()
    };
    // Half of the mesh's size, 0.8 up by the morph, and 0.8 right by the joints.
    let half = Affine3A::from_scale(Vec3::splat(0.5));
    let deformation = Deformation {
        morph_weights: vec![0.0, 1.6],
        joints: vec![half, Affine3A::from_translation(Vec3::X * 1.6) * half],
        bounds: Bounds::around(DVec3::new(0.8, 0.8, 0.0), DVec3::splat(0.25)),
    };
    let (transform, deformation) = (stage.place([0.0; 3], [1.0; 3]), Some(Arc::new(deformation)));
    let posed =
        stage.add_instance(Instance { mesh: mesh(geometry, Material::clay()), transform, deformation });
    let wall = stage.add(&mesh(square(), Material::clay()), [0.0, 0.0, -1.0], [6.0; 3]);

    let ids = stage.ids();
    let seen = |point| -> Option<InstanceId> { ids[stage.pixel(point)] };
    assert_eq!(
        [seen([0.8, 0.8, 0.0]), seen([0.0; 3]), seen([0.8, 1.15, 0.0])],
        [Some(posed), Some(wall), Some(wall)]
    );
    let light = stage.radiance();
    assert!(light[stage.pixel([-0.2, 0.8, -1.0])].x < 0.01);
    assert!(light[stage.pixel([-1.0, 0.0, -1.0])].x > 0.3);
}

#[test]
fn a_joint_that_the_skin_lacks_leaves_its_vertices_where_they_are() {
    let mut stage = Stage::new([32, 32], Quality::Low);
    let geometry = GeometryData {
        joints: vec![[0, 1, 60_000, 65_535]; 4],
        weights: vec![Vec4::new(0.5, 0.25, 0.25, 0.0); 4],
        ..square()
    };
    let deformation = Deformation {
        morph_weights: Vec::new(),
        joints: vec![Affine3A::from_translation(Vec3::Z * 2.0)],
        bounds: Bounds::around(DVec3::Z, DVec3::splat(0.5)),
    };
    let (transform, deformation) = (stage.place([0.0; 3], [1.0; 3]), Some(Arc::new(deformation)));
    stage.add_instance(Instance { mesh: mesh(geometry, Material::clay()), transform, deformation });
    assert_near(stage.depth()[stage.pixel([0.4, 0.4, 1.0])], 2.0, 1e-5);
}

#[test]
fn a_fine_mask_has_the_same_holes_in_depth_as_in_colour() {
    let mut stage = Stage::new([24, 24], Quality::Medium);
    stage.even_sky(1.0);
    let mut glowing = Material {
        emissive: Vec3::ONE,
        specular: 0.0,
        alpha_mode: AlphaMode::Mask { cutoff: 0.5 },
        ..paint([0.0; 3], 1.0)
    };
    // Solid in its smaller levels, and full of holes in its largest.
    let lace = texture(64, |x, y| [255, 255, 255, if (x / 2 + y / 2) % 3 == 0 { 0 } else { 255 }]);
    glowing.textures.insert(TextureSlot::BaseColor, lace);
    stage.add(&mesh(square(), glowing), [0.0; 3], [3.0; 3]);
    // The card is as bright as the sky, so only a pixel that neither of them filled can differ.
    stage.radiance().iter().for_each(|pixel| assert_near(pixel.x, 1.0, 0.01));
}
