//! A terrain's layers as its shaders take them.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2, Vec3};
use longshot_scene::asset::Shuffle;
use longshot_scene::terrain::{Cover, Heightfield, Layer};

/// Mirrors `Layer` in `shaders/terrain/terrain.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LayerValues {
    color: Vec3,
    roughness: f32,
    limits: [Vec2; 2],
    placing: [f32; 4],
    origins: [Vec2; 3],
    metallic: f32,
    normal_scale: f32,
    shuffle: [f32; 4],
    mean: Vec3,
    variation: f32,
    echo_strength: Vec2,
    echo_blur: f32,
    echo_side: f32,
}

impl LayerValues {
    /// `anchor` is in metres from the first sample, and `size` is the terrain's.
    pub(super) fn new(layer: &Layer, cover: &Cover, anchor: DVec2, size: DVec2) -> Self {
        let placing = cover.placing.matrix2.as_dmat2() / f64::from(cover.tile);
        let period = DVec2::splat(if cover.shuffle.is_some() { Shuffle::PERIOD } else { 1.0 });
        let origin = |seen: DVec2| (placing * seen + cover.placing.translation.as_dvec2()).rem_euclid(period);
        Self {
            color: cover.color,
            roughness: cover.roughness,
            limits: layer.limits(),
            placing: placing.as_mat2().to_cols_array(),
            origins: [anchor, DVec2::X * anchor.x, DVec2::X * anchor.y].map(|seen| origin(seen).as_vec2()),
            metallic: cover.metallic,
            normal_scale: cover.normal_scale,
            shuffle: cover.shuffle.map(|shuffle| shuffle.numbers()).unwrap_or_default(),
            mean: cover.echo.map_or(Vec3::ONE, |echo| echo.mean),
            variation: cover.shuffle.map_or(0.0, |shuffle| shuffle.variation),
            echo_strength: cover.echo.map_or(Vec2::ZERO, |echo| echo.strength),
            echo_blur: cover.echo.map_or(0.0, |echo| echo.blur),
            echo_side: cover.echo.map_or(1.0, |echo| echo.side(size.max_element() as f32)),
        }
    }
}

/// What the terrain has, as the bits that `shaders/terrain/terrain.glsl` names.
pub(super) fn switches(field: &Heightfield) -> u32 {
    const PAINT: u32 = 25;
    let of_layer = |(layer, cover): (usize, &Cover)| {
        let [color, normal, gloss] = cover.pictures.each_ref().map(Option::is_some);
        let own = [color, normal, gloss, cover.is_wrapped, cover.shuffle.is_some(), cover.echo.is_some()];
        own.into_iter().enumerate().map(|(kind, has)| u32::from(has) << (kind * 4 + layer)).sum::<u32>()
    };
    let layers: u32 = field.layer_covers().into_iter().enumerate().map(of_layer).sum();
    layers | u32::from(!field.paint().is_blank()) << PAINT
}
