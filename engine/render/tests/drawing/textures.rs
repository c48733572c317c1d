//! Textures: how they are kept, when they arrive, and what distance does to them.

use std::sync::{Arc, Barrier};

use glam::{Vec2, Vec3};
use longshot_gpu::{Fault, MemoryKind};
use longshot_render::Pacing;
use longshot_scene::asset::{
    AlphaMode, Filter, Handle, Image, Material, TexelKind, Texels, Texture, TextureSlot,
};
use longshot_scene::components::Quality;

use crate::meshes::{cube, mesh, paint, square, texture, unlit};
use crate::stage::{Stage, assert_near};

/// The least that is compressed, and no multiple of a block.
const SIDE: u32 = 258;

fn with(slot: TextureSlot, texture: Texture, mut material: Material) -> Material {
    material.textures.insert(slot, texture);
    material
}

fn glowing(texture: Texture) -> Material {
    with(TextureSlot::Emissive, texture, Material { emissive: Vec3::ONE, ..paint([0.0; 3], 1.0) })
}

fn dark_stage(side: u32) -> Stage {
    let mut stage = Stage::new([side; 2], Quality::Low);
    stage.even_sky(0.0);
    stage
}

fn memory(stage: &Stage, kinds: &[MemoryKind]) -> u64 {
    stage.gpu.wait_idle().unwrap();
    stage.gpu.statistics().memory().filter(|(kind, _)| kinds.contains(kind)).map(|(_, bytes)| bytes).sum()
}

fn srgb(linear: Vec3) -> Vec3 {
    (linear.powf(1.0 / 2.4) * 1.055 - 0.055) * 255.0
}

#[test]
fn a_texture_is_compressed_and_held_once_and_even_colours_stay_true() {
    let mut stage = dark_stage(16);
    for x in [-1.0, 1.0] {
        let halves = texture(SIDE, |x, _| if x < 128 { [119, 119, 119, 255] } else { [203, 53, 20, 255] });
        stage.add(&mesh(square(), glowing(halves)), [x * 4.0 + 4.0, 0.0, 0.0], [3.0; 3]);
    }
    let seen = stage.radiance();
    for (x, color) in [(-0.8, [119.0; 3]), (0.8, [203.0, 53.0, 20.0])] {
        let found = srgb(seen[stage.pixel([x, 0.0, 0.0])]);
        assert!(found.abs_diff_eq(color.into(), 2.0), "{found}");
    }
    assert!(stage.renderer.uploaded_bytes() < u64::from(SIDE * SIDE) * 3 / 2);
}

#[test]
fn compressed_data_lights_a_surface_as_the_original_does() {
    let mut stage = Stage::new([16, 16], Quality::Medium);
    stage.sun([0.5, 0.4, 1.0], 3.0);
    let pictures = [4, SIDE].map(|side| {
        let even = |texel| texture(side, |_, _| texel);
        let mut material = with(TextureSlot::Normal, even([170, 100, 200, 255]), Material::default());
        for slot in [TextureSlot::MetallicRoughness, TextureSlot::Occlusion, TextureSlot::Specular] {
            material = with(slot, even([90, 140, 60, 30]), material);
        }
        stage.clear();
        stage.add(&mesh(square(), material), [0.0; 3], [3.0; 3]);
        stage.radiance()[stage.pixel([0.0; 3])]
    });
    assert_near(pictures[1].y, pictures[0].y, 0.01);
}

#[test]
fn pixel_art_and_floats_are_exact() {
    let mut stage = dark_stage(16);
    let mut art = texture(SIDE, |x, y| [(x * 37) as u8, (y * 91) as u8, (x * y * 13) as u8, 255]);
    (art.sampler.magnify, art.transform.scale) = (Filter::Nearest, Vec2::ZERO);
    art.transform.offset = Vec2::new(2.5, 1.5) / SIDE as f32;
    let dim = [0.0004, 0.3, 0.71, 1.0];
    let floats = move || Ok(Texels::Floats(vec![dim; (SIDE * SIDE) as usize]));
    let floats = Texture::new(Handle::new(Image::deferred("", [SIDE; 2], TexelKind::Colors, (), floats)));
    stage.add(&mesh(square(), glowing(art)), [-1.0, 0.0, 0.0], [1.5; 3]);
    stage.add(
        &mesh(square(), with(TextureSlot::BaseColor, floats, unlit([1.0; 3]))),
        [1.0, 0.0, 0.0],
        [1.5; 3],
    );
    let seen = stage.radiance();
    assert!(srgb(seen[stage.pixel([-1.0, 0.0, 0.0])]).abs_diff_eq(Vec3::new(74.0, 91.0, 26.0), 0.6));
    let found = seen[stage.pixel([1.0, 0.0, 0.0])];
    assert_near(found.x / found.z, dim[0] / dim[2], 0.002);
}

#[test]
fn an_interactive_view_does_not_wait_for_a_texture_and_what_is_removed_is_freed() {
    let mut stage = dark_stage(16);
    stage.options.pacing = Pacing::Interactive;
    stage.add(&mesh(cube(), glowing(texture(2, |_, _| [9; 4]))), [0.0; 3], [1.0; 3]);
    stage.settle();
    let kinds = [MemoryKind::Textures, MemoryKind::Geometry];
    let before = memory(&stage, &kinds);

    let gate = Arc::new(Barrier::new(2));
    let own_gate = gate.clone();
    let slow = Image::deferred("", [SIDE; 2], TexelKind::Bytes, (), move || {
        own_gate.wait();
        Ok(Texels::Bytes(vec![[255, 0, 0, 255]; (SIDE * SIDE) as usize]))
    });
    stage.add(&mesh(cube(), glowing(Texture::new(Handle::new(slow)))), [0.0; 3], [2.0; 3]);
    stage.frame();
    assert!(stage.renderer.is_preparing() && !stage.is_stale());
    let waiting = stage.shown();
    assert!(waiting[stage.pixel([0.9, 0.9, 1.0]) * 4] > 0);
    gate.wait();
    stage.settle();
    assert!(stage.shown() != waiting && stage.shown() == stage.color());

    stage.clear();
    (0..2).for_each(|_| _ = stage.frame());
    assert!(memory(&stage, &kinds) < before);
}

#[test]
fn past_the_budget_the_least_seen_lose_their_finest_levels() {
    let mut stage = dark_stage(32);
    // Stripes a texel wide, of which a card shows eight.
    let card = |value: u8| {
        let mut stripes = texture(256, |x, _| [value * (x % 2) as u8; 4]);
        (stripes.sampler.magnify, stripes.transform.scale) = (Filter::Nearest, Vec2::splat(1.0 / 32.0));
        mesh(square(), glowing(stripes))
    };
    stage.add(&card(255), [0.0; 3], [4.0; 3]);
    stage.add(&card(254), [50.0, 0.0, 0.0], [4.0; 3]);
    let whole = stage.radiance();
    let before = memory(&stage, &[MemoryKind::Textures]);
    stage.renderer.set_texture_budget(400 << 10);
    assert_eq!(stage.radiance(), whole);
    assert!(memory(&stage, &[MemoryKind::Textures]) < before - (256 << 10));

    stage.look_from([50.0, 0.0, 3.0], [50.0, 0.0, 0.0]);
    let is_striped = |picture: Vec<Vec3>| picture.iter().any(|pixel| pixel.x > 0.9);
    assert!(is_striped(stage.radiance()));
    stage.renderer.set_texture_budget(200 << 10);
    assert!(!is_striped(stage.radiance()));
    // A device that refuses the memory gives a coarser picture, and no failure.
    stage.renderer.set_texture_budget(400 << 10);
    stage.gpu.inject(Fault::OutOfMemory);
    assert!(!is_striped(stage.radiance()));
}

#[test]
fn a_mask_keeps_its_coverage_and_colour_however_small_it_is() {
    let mut stage = dark_stage(48);
    let bars = |side| texture(side, |x, _| if x % 16 < 4 { [255, 255, 255, 200] } else { [0; 4] });
    let cases = [(512, 1.0, 0.5), (512, 1.0, 0.05), (512, 48.0, 0.7), (16, 24.0, 0.5), (16, 4800.0, 0.5)];
    for (side, repeats, cutoff) in cases {
        let mut fence = bars(side);
        fence.transform.scale = Vec2::splat(repeats);
        let material = Material { alpha_mode: AlphaMode::Mask { cutoff }, ..unlit([1.0; 3]) };
        stage.clear();
        stage.add(&mesh(square(), with(TextureSlot::BaseColor, fence, material)), [0.0; 3], [3.4641; 3]);
        let seen: Vec<_> =
            stage.radiance().into_iter().map(|pixel| pixel.x).filter(|&red| red > 0.0).collect();
        assert_near(seen.len() as f32 / (48.0 * 48.0), 0.25, 0.15);
        assert!(seen.iter().all(|&red| red > 0.99 * seen[0] && red > 0.9), "{side} texels, {repeats} times");
    }
}

#[test]
fn a_sampler_without_mipmaps_reads_the_largest_level_alone() {
    let mut stage = dark_stage(16);
    let mut atlas = texture(8, |x, _| if x == 0 { [255, 0, 0, 255] } else { [0, 255, 0, 255] });
    (atlas.transform.scale, atlas.transform.offset) = (Vec2::new(0.0, 500.0), Vec2::splat(0.5 / 8.0));
    atlas.sampler.without_mips = true;
    stage.add(&mesh(square(), glowing(atlas)), [0.0; 3], [2.0; 3]);
    assert!(stage.radiance()[stage.pixel([0.0; 3])].abs_diff_eq(Vec3::X, 0.01));
}

#[test]
fn a_texture_that_cannot_be_decoded_is_a_chequer() {
    let mut stage = dark_stage(16);
    let broken = Image::deferred("", [SIDE; 2], TexelKind::Bytes, (), || Err("damaged".into()));
    stage.add(&mesh(square(), glowing(Texture::new(Handle::new(broken)))), [0.0; 3], [2.0; 3]);
    let seen = stage.radiance()[stage.pixel([0.0; 3])];
    assert!(seen.x > 0.1 && seen.y < 0.01 && seen.z > 0.1, "{seen}");
}
