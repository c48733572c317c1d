//! The scene that rays meet: that it is what the rasteriser draws, and that it follows edits.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3, Vec4};
use longshot_render::{Pacing, Renderer};
use longshot_scene::asset::{AlphaMode, GeometryData, Material, MorphTarget, TextureSlot, Topology, Wrap};
use longshot_scene::components::Quality;
use longshot_scene::frame::{Deformation, Delta, Instance, InstanceId};
use longshot_scene::{Bounds, Projection};

use crate::meshes::{cube, mesh, paint, sphere, square, texture, unlit};
use crate::stage::{Stage, assert_near};
use crate::tracing::{glowing, matte, mean, traced};

/// The part of the pixels in which one path through the centre sees other than the rasteriser does.
fn disagreement(stage: &mut Stage) -> f32 {
    stage.change_look(|look| look.rendering.anti_aliasing = false);
    let [drawn, traced] = [Quality::Low, Quality::Ultra].map(|quality| {
        stage.options.quality = quality;
        stage.radiance()
    });
    assert!(drawn.iter().filter(|pixel| pixel.max_element() > 0.0).count() * 8 > drawn.len());
    drawn.iter().zip(&traced).filter(|(a, b)| !a.abs_diff_eq(**b, 0.03)).count() as f32 / drawn.len() as f32
}

#[test]
fn rays_meet_what_is_drawn_through_any_edits() {
    let (mut stage, mut random) = (traced(64, 1), fastrand::Rng::with_seed(8));
    let mut number = move || random.f64() * 2.0 - 1.0;
    let shared = [mesh(sphere(), unlit([1.0, 0.2, 0.2])), mesh(square(), unlit([0.2, 1.0, 0.2]))];
    let common = stage.place([0.2, 0.1, -1.0], [0.7; 3]);
    let mut place = |origin: DVec3| {
        let [scale, turn, at] = [(); 3].map(|()| DVec3::new(number(), number(), number()));
        // Some are flattened, half are mirrored.
        let scale = scale.with_z(if scale.z.abs() < 0.2 { 0.0 } else { scale.z }) * 0.5;
        DAffine3::from_scale_rotation_translation(
            scale,
            DQuat::from_scaled_axis(turn * 3.0),
            origin + at * 1.6,
        )
    };
    let mut ids = Vec::new();
    for round in 0..6_u32 {
        for nth in 0..if round == 0 { 300 } else { 8 } {
            let mut own = cube();
            own.positions.iter_mut().for_each(|at| {
                *at = *at * 0.4 + Vec3::new((nth % 7) as f32 - 3.0, round as f32 - 2.0, 0.0) * 0.5
            });
            let (mesh, transform) = match nth % 10 {
                0 => (mesh(own, unlit([0.2, 0.1 * round as f32, 1.0])), common),
                _ => (shared[nth % 2].clone(), place(stage.origin)),
            };
            ids.push(stage.add_instance(Instance { mesh, transform, deformation: None }));
        }
        let removed = (0..7).map(|nth| ids.swap_remove(nth * 30 + round as usize)).collect();
        let moved =
            ids.iter().skip(round as usize).step_by(23).map(|&id| (id, place(stage.origin))).collect();
        stage.renderer.apply(&Delta { removed, moved, ..Delta::default() });
        if round == 5 {
            stage.view.projection = Projection::Orthographic { height: 4.0, near: 2.5, far: 100.0 };
        }
        let part = disagreement(&mut stage);
        assert!(part < 0.01, "{part} of the pixels differ in round {round}");
    }
}

#[test]
fn rays_read_textures_masks_decals_poses_and_leave_lines_to_the_rasteriser() {
    let mut stage = traced(64, 1);
    let textured = |wrap, alpha_mode| {
        let mut pattern =
            texture(6, |x, y| [[255, 90, 90, 255], [90, 90, 255, 0]][(x / 2 + y / 2) as usize % 2]);
        (pattern.sampler.wrap, pattern.transform.scale) = ([wrap; 2], [1.3; 2].into());
        Material { alpha_mode, textures: [(TextureSlot::BaseColor, pattern)].into(), ..unlit([1.0; 3]) }
    };
    for (x, wrap) in [(-1.1, Wrap::Repeat), (0.0, Wrap::Mirror), (1.1, Wrap::Clamp)] {
        stage.add(&mesh(square(), textured(wrap, AlphaMode::Opaque)), [x, 1.1, 0.0], [1.0; 3]);
    }
    stage.add(
        &mesh(square(), textured(Wrap::Repeat, AlphaMode::Mask { cutoff: 0.5 })),
        [-1.1, 0.0, 0.0],
        [1.0; 3],
    );
    stage.add(&mesh(square(), unlit([0.1, 0.9, 0.1])), [-1.1, 0.0, 0.0], [1.0; 3]);
    let colors = vec![Vec4::X + Vec4::W, Vec4::Y + Vec4::W, Vec4::Z + Vec4::W, Vec4::ONE];
    stage.add(&mesh(GeometryData { colors, ..square() }, unlit([1.0; 3])), [0.0; 3], [1.0; 3]);
    let lines = GeometryData { topology: Topology::Lines, indices: vec![0, 2, 1, 3], ..square() };
    stage.add(&mesh(lines, unlit([1.0; 3])), [0.5, 0.0, -0.2], [2.0; 3]);

    let lean =
        MorphTarget { positions: vec![Vec3::ZERO, Vec3::ZERO, Vec3::X, Vec3::X], ..MorphTarget::default() };
    let (joints, weights) = (vec![[0; 4]; 4], vec![Vec4::X; 4]);
    let rig =
        mesh(GeometryData { joints, weights, morph_targets: vec![lean], ..square() }, unlit([1.0, 1.0, 0.0]));
    let id = stage.add(&rig, [0.0; 3], [1.0; 3]);
    for (weight, along) in [(0.0, -1.0), (0.6, 0.5)] {
        let joints = vec![Affine3A::from_translation(Vec3::new(along, -1.1, 0.0))];
        let pose = Deformation {
            morph_weights: vec![weight],
            joints,
            bounds: Bounds::around(DVec3::ZERO, DVec3::splat(3.0)),
        };
        let instance = Instance {
            mesh: rig.clone(),
            transform: stage.place([0.0; 3], [1.0; 3]),
            deformation: Some(Arc::new(pose)),
        };
        stage
            .renderer
            .apply(&Delta { instances: [(id, instance)].into_iter().collect(), ..Delta::default() });
        stage.options.size = [192; 2].into();
        let part = disagreement(&mut stage);
        assert!(part < 0.006, "{part} of the pixels differ");
    }
}

/// Two glowing cubes, a glass ball and a textured floor, where `step` has brought them.
fn corner(stage: &mut Stage, step: f64) -> InstanceId {
    stage.look_from([1.0, 1.5, 3.0], [0.0; 3]);
    let boards = texture(32, |x, y| [255, (x * 8) as u8, (y * 8) as u8, 255]);
    stage.add(
        &mesh(
            cube(),
            Material { textures: [(TextureSlot::BaseColor, boards)].into(), ..paint([0.8; 3], 0.4) },
        ),
        [0.0, -0.75, 0.0],
        [4.0, 0.5, 4.0],
    );
    stage.add(
        &mesh(sphere(), Material { transmission: 1.0, ..paint([0.9; 3], 0.0) }),
        [-0.5, 0.0, 0.5],
        [1.0; 3],
    );
    stage.add(&mesh(cube(), glowing(3.0, 0.5)), [-1.0, 0.0, -1.0], [0.5; 3]);
    stage.add(&mesh(cube(), glowing(5.0, 0.5)), [step, 0.25, -0.5], [0.5; 3])
}

#[test]
fn a_frame_is_the_same_whatever_came_before_and_wherever_it_is() {
    for quality in [Quality::High, Quality::Ultra] {
        let mut stage = traced(32, 8);
        (stage.options.quality, stage.options.denoise) = (quality, true);
        let lamp = corner(&mut stage, -40.0);
        for step in [-3.0, 9.0, 0.75] {
            stage.radiance();
            stage.move_to(lamp, [step, 0.25, -0.5], [0.5; 3]);
        }
        let reached = stage.radiance();
        let [fresh, home] = [1e9, 0.0].map(|origin| {
            (stage.renderer, stage.target, stage.origin) =
                (Renderer::new(&stage.gpu).unwrap(), Default::default(), DVec3::splat(origin));
            stage.even_sky(0.0);
            corner(&mut stage, 0.75);
            stage.radiance()
        });
        assert!(reached == fresh && mean(&fresh).y > 0.05);
        let differences: Vec<_> = home.iter().zip(&fresh).map(|(a, b)| (a - b).abs()).collect();
        assert!(mean(&differences).y < 0.002 * mean(&fresh).y, "{} at {quality:?}", mean(&differences));
    }
}

#[test]
fn moving_one_thing_or_the_eye_sends_next_to_nothing() {
    let mut stage = traced(8, 1);
    let ball = mesh(sphere(), matte(0.5));
    let ids: Vec<_> = (0..4000)
        .map(|nth| stage.add(&ball, [f64::from(nth % 64), f64::from(nth / 64), -9.0], [0.5; 3]))
        .collect();
    let sent = |stage: &mut Stage| {
        let before = stage.gpu.statistics().uploaded_bytes;
        stage.frame();
        stage.gpu.statistics().uploaded_bytes - before
    };
    assert!(sent(&mut stage) > 400_000);
    stage.view.position += 1e7;
    assert_eq!(sent(&mut stage), 0);
    for to in [[3.1, 0.0, -9.0], [50.0, 50.0, -8.0]] {
        stage.move_to(ids[3], to, [0.5; 3]);
        assert!((1..4000).contains(&sent(&mut stage)));
    }
}

#[test]
fn a_resting_view_counts_its_samples_keeps_them_through_a_selection_and_gives_way_to_a_move() {
    let mut stage = traced(24, 12);
    (stage.options.pacing, stage.options.denoise, stage.options.overlays.selection) =
        (Pacing::Interactive, true, true);
    let lamp = corner(&mut stage, 0.75);
    stage.settle();
    assert_eq!(stage.target.samples(), Some((12, 12)));
    let finished = stage.shown();

    stage.renderer.set_selection([lamp]);
    stage.settle();
    assert!(stage.shown() != finished);
    stage.renderer.set_selection([]);
    assert_eq!(stage.settle().len(), 1);
    assert_eq!(stage.shown(), finished);

    stage.view.position.x += 0.1;
    assert!(stage.frame().draws > 0);
    assert_eq!(stage.target.samples(), Some((0, 12)));
    stage.settle();
    assert_eq!(stage.shown(), stage.color());
}

#[test]
fn the_denoiser_takes_out_noise_and_keeps_the_light() {
    let mut stage = traced(48, 256);
    corner(&mut stage, 0.75);
    let truth = stage.radiance();
    stage.options.samples = 8;
    let [noisy, clean] = [false, true].map(|denoise| {
        stage.options.denoise = denoise;
        let pixels = stage.radiance();
        assert_near(mean(&pixels).y, mean(&truth).y, 0.03);
        // The edges of what glows are not the denoiser's to mend.
        pixels
            .iter()
            .zip(&truth)
            .filter(|(_, truth)| truth.y < 0.5)
            .map(|(a, b)| (a.y - b.y).abs())
            .sum::<f32>()
    });
    assert!(clean < 0.7 * noisy, "{clean} of {noisy}");
}

#[test]
fn long_walks_lose_no_light() {
    // Every ray crosses many clear cards that each hold one triangle many times over.
    let (mut stage, mut card) = (traced(8, 2), square());
    card.indices.extend([0, 1, 2].repeat(40));
    let clear = Material { alpha_mode: AlphaMode::Blend, base_color: Vec4::ZERO, ..matte(0.0) };
    let card = mesh(card, clear);
    (0..60).for_each(|nth| _ = stage.add(&card, [0.0, 0.0, -0.01 * f64::from(nth)], [9.0; 3]));
    stage.add(&mesh(square(), glowing(2.0, 0.0)), [0.0, 0.0, -1.0], [20.0; 3]);
    stage.radiance().iter().for_each(|pixel| assert_near(pixel.y, 2.0, 1e-4));
}

#[test]
fn a_heap_of_one_triangle_and_shapes_of_any_size_are_built() {
    let (mut stage, mut heap) = (traced(4, 1), square());
    heap.indices = heap.indices.repeat(100_000);
    stage.add(&mesh(heap, matte(0.0)), [0.0, 0.0, 50.0], [1e-3; 3]);
    for (scale, nits) in [(1e-9, 1.0), (1e9, 2.0)] {
        let mut wall = square();
        wall.positions.iter_mut().for_each(|position| *position *= scale);
        stage.add(
            &mesh(wall, glowing(nits, 0.0)),
            [f64::from(nits) * 20.0 - 30.0, 0.0, 0.0],
            [20.0 / f64::from(scale); 3],
        );
    }
    stage.change_look(|look| look.rendering.anti_aliasing = false);
    assert_near(mean(&stage.radiance()).y, 1.5, 1e-4);
}

#[test]
fn a_finely_divided_panel_lights_as_a_plain_one_and_a_lamp_s_edit_leaves_it_alone() {
    const SIDE: u32 = 200;
    let place = |nth: u32| Vec3::new((nth % (SIDE + 1)) as f32, (nth / (SIDE + 1)) as f32, 0.0) / SIDE as f32;
    let positions: Vec<_> = (0..(SIDE + 1).pow(2)).map(|nth| place(nth) - Vec3::new(0.5, 0.5, 0.0)).collect();
    let cell = |nth: u32| [0, 1, SIDE + 2, 0, SIDE + 2, SIDE + 1].map(|step| nth + nth / SIDE + step);
    let (normals, indices) = (vec![Vec3::Z; positions.len()], (0..SIDE * SIDE).flat_map(cell).collect());
    let fine = GeometryData { positions, normals, indices, ..GeometryData::default() };
    let mut stage = traced(8, 64);
    // Mirrored, to face the wall; the second is also stretched.
    for scale in [[1.0, 1.0, -1.0], [3.0, 0.5, -1.0]] {
        let [plain, divided] = [square(), fine.clone()].map(|panel| {
            stage.clear();
            stage.add(&mesh(square(), matte(1.0)), [0.0; 3], [20.0; 3]);
            stage.add(&mesh(panel, glowing(10.0, 0.0)), [0.0, 1.0, 1.0], scale);
            stage.add_light(stage.lamp([0.0, -1.0, 1.0], 2.0, 100.0));
            crate::tracing::light_from(&mut stage, [0.0, 0.0, 3.0], [0.0; 3]).y
        });
        assert_near(divided, plain, 0.02);
    }
    let before = stage.gpu.statistics().uploaded_bytes;
    stage.add_light(stage.lamp([1.0; 3], 2.0, 100.0));
    stage.frame();
    assert!(stage.gpu.statistics().uploaded_bytes - before < 4000);
}
