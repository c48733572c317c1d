//! A picture drawn in tiles is the picture drawn at once.

use glam::Vec3;
use longshot_scene::asset::Material;
use longshot_scene::components::Quality;
use longshot_scene::frame::Light;

use crate::meshes::{cube, mesh, paint, sphere};
use crate::stage::Stage;

/// Of a size that no tile divides, with shadows, glow and blur.
fn yard(size: [u32; 2], quality: Quality, glass: f32) -> Stage {
    let mut stage = Stage::new(size, quality);
    stage.look_from([0.3, 1.2, 3.0], [0.0; 3]);
    stage.sun([0.5, 1.0, 0.3], 2.0);
    stage.change_look(|look| {
        let rendering = &mut look.rendering;
        (rendering.bloom, rendering.depth_of_field, rendering.focus_distance) = (0.3, 30.0, 3.0);
    });
    stage.add(&mesh(cube(), paint([0.6; 3], 0.8)), [0.0, -1.0, 0.0], [30.0, 1.0, 12.0]);
    let shapes = [
        mesh(cube(), paint([0.7, 0.2, 0.1], 0.4)),
        mesh(sphere(), Material { emissive: Vec3::splat(12.0), ..paint([0.0; 3], 1.0) }),
        mesh(sphere(), Material { transmission: glass, thickness: 0.5, ..paint([1.0; 3], 0.0) }),
    ];
    for index in 0..15 {
        let at = [f64::from(index) * 0.9 - 6.0, -0.1, f64::from(index % 4) * -0.6];
        stage.add(&shapes[index as usize % 3], at, [0.8; 3]);
    }
    stage.add_light(Light { shadows: true, ..stage.lamp([1.0, 1.5, 1.0], 4.0, 4.0) });
    stage
}

fn both<T>(stage: &mut Stage, side: u32, draw: fn(&mut Stage) -> T) -> [T; 2] {
    [None, Some(side)].map(|tile| {
        stage.options.tile = tile;
        draw(stage)
    })
}

/// The greatest mean difference along any row or column, where a seam would show, in levels of 255.
fn worst_line([whole, tiled]: [Vec<u8>; 2], width: usize) -> f32 {
    assert_eq!(whole.len(), tiled.len());
    let height = whole.len() / 4 / width;
    let (mut columns, mut rows) = (vec![0.0; width], vec![0.0; height]);
    for (at, (a, b)) in whole.iter().zip(&tiled).enumerate() {
        let difference = f32::from(a.abs_diff(*b)) / 3.0;
        columns[at / 4 % width] += difference / height as f32;
        rows[at / 4 / width] += difference / width as f32;
    }
    columns.into_iter().chain(rows).fold(0.0, f32::max)
}

#[test]
fn colour_has_no_seams() {
    for (quality, size) in
        [(Quality::Low, [221, 131]), (Quality::Medium, [331, 75]), (Quality::High, [331, 75])]
    {
        let worst = worst_line(both(&mut yard(size, quality, 1.0), 96, Stage::color), size[0] as usize);
        assert!(worst < 0.5, "{worst} at {quality:?}");
    }
}

#[test]
fn occlusion_and_paths_reach_beyond_a_tile() {
    for (quality, size, side, most) in
        [(Quality::Medium, [64, 700], 128, 1.5), (Quality::Ultra, [300, 16], 64, 0.1)]
    {
        let worst = worst_line(both(&mut yard(size, quality, 1.0), side, Stage::color), size[0] as usize);
        assert!(worst < most, "{worst} at {quality:?}");
    }
}

#[test]
fn radiance_depth_and_ids_agree() {
    // What thick glass shows comes from the overview, and is right only on the whole.
    let mut stage = yard([181, 99], Quality::Medium, 0.0);
    let differing = |[whole, tiled]: [Vec<f32>; 2]| {
        assert_eq!(whole.len(), tiled.len());
        whole.iter().zip(tiled).filter(|&(&a, b)| (a - b).abs() > 0.02 * a.min(b) + 1e-3).count()
    };
    // A pixel whose centre is on an edge may fall to either side.
    let radiance = both(&mut stage, 48, Stage::radiance).map(|pixels| pixels.iter().map(|it| it.y).collect());
    assert!(differing(radiance) < 40);
    assert!(differing(both(&mut stage, 48, Stage::depth)) < 10);
    let [whole, tiled] = both(&mut stage, 48, Stage::ids);
    assert!(whole.iter().zip(tiled).filter(|(a, b)| *a != b).count() < 10);
}
