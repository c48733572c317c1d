//! Temporal anti-aliasing, and the motion vectors that it follows.

use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec2, Vec3, Vec4};
use longshot_render::Pacing;
use longshot_scene::Bounds;
use longshot_scene::asset::{GeometryData, Material, MorphTarget, TextureSlot};
use longshot_scene::components::Quality;
use longshot_scene::frame::{Deformation, Delta, Instance, InstanceId};

use crate::meshes::{checks, mesh, square, unlit};
use crate::stage::Stage;

fn temporal_stage() -> Stage {
    let mut stage = Stage::new([48, 48], Quality::Medium);
    stage.even_sky(0.0);
    stage.change_look(|look| (look.rendering.bloom, look.rendering.dithering) = (0.0, false));
    stage.options.temporal = true;
    stage
}

fn mean_difference(a: &[u8], b: &[u8]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

#[test]
fn a_view_at_rest_settles_with_smooth_edges_and_a_still_does_not_depend_on_it() {
    let mut stage = temporal_stage();
    let transform = DAffine3::from_scale_rotation_translation(
        DVec3::splat(2.0),
        DQuat::from_rotation_z(0.2),
        DVec3::ZERO,
    );
    stage.add_instance(Instance { mesh: mesh(square(), unlit([0.5; 3])), transform, deformation: None });
    let still = stage.color();
    stage.frame();
    let greys = |picture: &[u8]| picture.iter().step_by(4).filter(|red| (20..150).contains(*red)).count();
    assert_eq!(greys(&stage.shown()), 0);
    // Complete pictures wait for their pipelines: here those for rest and for motion.
    stage.frame();
    stage.view.position.z += 1e-9;
    stage.frame();
    stage.view.position.z = 3.0;
    stage.options.pacing = Pacing::Interactive;
    let frames = std::iter::from_fn(|| stage.is_stale().then(|| stage.frame())).take(100).count();
    assert!((16..100).contains(&frames), "{frames}");
    assert!(greys(&stage.shown()) > 50);
    assert!(stage.color() == still);
}

#[test]
fn a_pattern_stays_sharp_while_it_moves_or_the_camera_does() {
    const SIDE: f64 = 4.6;
    let wall = |slid: f64| {
        let mut pattern = checks([[30, 30, 30, 255], [200, 200, 200, 255]]);
        (pattern.transform.scale, pattern.transform.offset.x) =
            (Vec2::splat(4.0), (-4.0 * slid / SIDE) as f32);
        mesh(square(), Material { textures: [(TextureSlot::BaseColor, pattern)].into(), ..unlit([1.0; 3]) })
    };
    let error = |place: &dyn Fn(&mut Stage, f64)| {
        let (mut stage, pixel) = (temporal_stage(), 2.0 * 3.0 * 30_f64.to_radians().tan() / 48.0);
        stage.add(&wall(0.0), [0.0; 3], [SIDE; 3]);
        for step in -6..=6 {
            place(&mut stage, f64::from(step) * pixel);
            stage.frame();
        }
        let moving = stage.shown();
        (0..20).for_each(|_| _ = stage.frame());
        mean_difference(&moving, &stage.shown())
    };
    let moved = error(&|stage, x| stage.move_to(InstanceId(0), [x, 0.0, 0.0], [SIDE; 3]));
    let passed = error(&|stage, x| stage.look_from([-x, 0.0, 3.0], [-x, 0.0, 0.0]));
    let shift = MorphTarget { positions: vec![Vec3::X; 4], ..MorphTarget::default() };
    let (joints, weights) = (vec![[0; 4]; 4], vec![Vec4::X; 4]);
    let rig = GeometryData { joints, weights, morph_targets: vec![shift], ..square() };
    let rig = mesh(rig, Material::clone(&wall(0.0).primitives[0].material));
    // Half of the way by its joint, and half by its morph target.
    let posed = error(&|stage, x| {
        let half = (x / SIDE / 2.0) as f32;
        let pose = Deformation {
            morph_weights: vec![half],
            joints: vec![Affine3A::from_translation(Vec3::X * half)],
            bounds: Bounds::around(DVec3::ZERO, DVec3::ONE),
        };
        let (transform, deformation) = (stage.place([0.0; 3], [SIDE; 3]), Some(pose.into()));
        let instances = [(InstanceId(0), Instance { mesh: rig.clone(), transform, deformation })];
        stage.renderer.apply(&Delta { instances: instances.into_iter().collect(), ..Delta::default() });
    });
    // A texture that slides has no motion vectors, and smears.
    let slid = error(&|stage, x| {
        stage.clear();
        stage.add(&wall(x), [0.0; 3], [SIDE; 3]);
    });
    assert!(moved.max(passed).max(posed) * 3.0 < slid, "{moved}, {passed} and {posed} against {slid}");
}
