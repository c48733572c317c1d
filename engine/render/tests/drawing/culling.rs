//! Culling against the driver's own rasteriser.

use glam::{DAffine3, Vec2, Vec3};
use longshot_render::Culling;
use longshot_scene::asset::{GeometryData, Material, TextureSlot};
use longshot_scene::components::Quality;
use longshot_scene::frame::{Delta, Instance, InstanceId};

use crate::meshes::{cube, mesh, paint, square, texture, unlit};
use crate::stage::Stage;

#[test]
fn culling_changes_no_id_and_no_shadow_on_the_first_frame_after_a_cut() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut within = |reach: f64| (random.f64() * 2.0 - 1.0) * reach;
    let mut stage = Stage::new([160, 90], Quality::High);
    stage.sun([-0.5, 0.4, 0.4], 2.2);
    let block = mesh(cube(), paint([0.7; 3], 0.9));
    stage.add(&block, [0.0, -0.5, 0.0], [100.0, 1.0, 100.0]);
    for index in 0..2000 {
        let size = if index % 50 == 0 { [7.0 + within(3.0), 8.0, 1.0] } else { [0.5 + within(0.4); 3] };
        stage.add(&block, [within(40.0), size[1] / 2.0, within(40.0)], size);
    }
    for _ in 0..4 {
        stage.look_from([within(10.0), 2.0, 45.0], [within(30.0), 0.0, 0.0]);
        stage.options.culling = Culling::EXACT;
        let (ids, color, counters) = (stage.ids(), stage.color(), stage.frame().culling);
        assert!(counters.outside > 0 && counters.occluded > 0, "{counters:?}");
        stage.options.culling = Culling::NONE;
        assert!(ids == stage.ids(), "from {}", stage.view.position);
        let worst = color.iter().zip(stage.color()).map(|(culled, whole)| culled.abs_diff(whole)).max();
        assert!(
            worst <= Some(1),
            "from {}, a colour is off by more than rounding: {worst:?}",
            stage.view.position
        );
    }
}

/// Hills 100 m across, of 2 × `side`² triangles.
fn hills(side: u32) -> GeometryData {
    let height = |at: Vec2| (at.x * 0.2).sin() * (at.y * 0.17).cos() * 1.5;
    let mut hills = GeometryData::default();
    for (row, column) in (0..=side).flat_map(|row| (0..=side).map(move |column| (row, column))) {
        let at = (Vec2::new(column as f32, row as f32) / side as f32 - 0.5) * 100.0;
        let [x, z] = Vec2::AXES.map(|axis| (height(at - axis * 0.01) - height(at + axis * 0.01)) / 0.02);
        hills.positions.push(Vec3::new(at.x, height(at), at.y));
        hills.normals.push(Vec3::new(x, 1.0, z).normalize());
        if row < side && column < side {
            hills
                .indices
                .extend([0, side + 1, 1, 1, side + 1, side + 2].map(|step| row * (side + 1) + column + step));
        }
    }
    hills
}

#[test]
fn a_large_mesh_is_drawn_by_clusters_without_cracks_however_many_instances_are_near() {
    let mut stage = Stage::new([320, 180], Quality::Low);
    let land = mesh(hills(230), paint([0.5; 3], 0.9));
    stage.add(&land, [0.0; 3], [1.0; 3]);
    stage.look_from([3.0, 2.2, 30.0], [0.0, -8.0, 0.0]);
    stage.options.culling = Culling::NONE;
    let (whole, all) = (stage.color(), stage.frame().triangles);
    assert_eq!(all, 2 * 230 * 230);
    let ids = stage.ids();
    stage.options.culling = Culling::EXACT;
    assert!(stage.ids() == ids && stage.frame().triangles < all * 4 / 5);

    stage.options.culling = Culling::ALL;
    let (coarse, few) = (stage.color(), stage.frame().triangles);
    assert!(few < all / 4, "{few} of {all}");
    // A crack would show the sky well below the horizon.
    let inside = (320..ids.len()).filter(|&pixel| ids[pixel - 320].is_some() && ids[pixel].is_some());
    let worst = inside.map(|pixel| whole[pixel * 4 + 2].abs_diff(coarse[pixel * 4 + 2])).max();
    assert!(worst < Some(30), "{worst:?}");

    // More than the hardware tier has room for the clusters of, with the one that is seen last.
    stage.clear();
    (0..200).for_each(|_| _ = stage.add(&land, [0.0, -6.0, 68.0], [1.0; 3]));
    let last = stage.add(&land, [0.0; 3], [1.0; 3]);
    stage.options.culling = Culling { frustum: true, ..Culling::NONE };
    assert!(stage.ids().iter().zip(&ids).all(|(now, before)| *now == before.map(|_| last)));
}

#[test]
fn meshes_that_are_all_different_share_a_call_through_removals_and_mirroring() {
    let mut stage = Stage::new([120, 120], Quality::Low);
    stage.even_sky(0.0);
    let place = |index: u32| [f64::from(index % 15) * 0.2 - 1.4, f64::from(index / 15) * 0.2 - 1.4, 0.0];
    let red = |index: u32| (index + 1) as f32 / 225.0;
    let add = |stage: &mut Stage, index| {
        stage.add(&mesh(square(), unlit([red(index), 1.0, 0.0])), place(index), [0.15; 3])
    };
    let ids: Vec<_> = (0..225).map(|index| add(&mut stage, index)).collect();
    assert_eq!(stage.frame().draws, 1);
    stage.renderer.apply(&Delta { removed: ids[40..200].to_vec(), ..Delta::default() });
    stage.frame();
    (100..200).for_each(|index| _ = add(&mut stage, index));
    (0..20).for_each(|index| stage.move_to(ids[index as usize], place(index), [-0.15, 0.15, 0.15]));
    assert_eq!(stage.frame().draws, 2);
    let picture = stage.radiance();
    for index in 0..225 {
        let seen = picture[stage.pixel(place(index))];
        let is_right = if (40..100).contains(&index) {
            seen == Vec3::ZERO
        } else {
            (seen.x / seen.y - red(index)).abs() < 1e-3
        };
        assert!(is_right, "square {index} is {seen}");
    }
}

#[test]
fn each_material_keeps_its_own_textures() {
    let mut stage = Stage::new([64, 16], Quality::Low);
    let place = |index: u8| [f64::from(index) - 3.5, 0.0, 0.0];
    for index in 0..8 {
        let plain = |texel: [u8; 4]| texture(2, move |_, _| texel);
        let textures = [
            (TextureSlot::BaseColor, plain([0, 0, 0, 255])),
            (TextureSlot::Emissive, plain([0, 1, 2, 3].map(|bit| ((index | 8) >> bit & 1) * 255))),
        ];
        let material = Material { textures: textures.into(), emissive: Vec3::ONE, ..Material::default() };
        stage.add(&mesh(square(), material), place(index), [0.9; 3]);
    }
    stage.even_sky(0.0);
    let shares =
        stage.gpu.tier() == longshot_gpu::Tier::Hardware && stage.gpu.features().indexed_textures >= 8192;
    assert_eq!(stage.frame().draws, if shares { 1 } else { 8 });
    let picture = stage.radiance();
    for index in 0..8 {
        assert_eq!(picture[stage.pixel(place(index))].cmpgt(Vec3::splat(0.5)).bitmask(), u32::from(index));
    }
}

#[test]
fn a_still_of_surfaces_in_one_plane_does_not_depend_on_which_came_first() {
    let mut stage = Stage::new([8, 8], Quality::Low);
    let panes = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(|color| mesh(square(), unlit(color)));
    let pane = |id: u32| {
        (
            InstanceId(id),
            Instance { mesh: panes[id as usize].clone(), transform: DAffine3::IDENTITY, deformation: None },
        )
    };
    let mut after = |steps: &[&[u32]]| {
        stage.clear();
        let pictures = steps.iter().map(|ids| {
            stage
                .renderer
                .apply(&Delta { instances: ids.iter().copied().map(pane).collect(), ..Delta::default() });
            stage.color()
        });
        pictures.collect::<Vec<_>>().pop()
    };
    assert_eq!(after(&[&[0, 1]]), after(&[&[1], &[0]]));
}
