//! Shadow maps for points and spots: one for a narrow cone, six for anything wider.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2};
use longshot_gpu::{Image, Result};
use longshot_scene::frame::{Light, LightKind};
use longshot_scene::{Bounds, Projection, View};

use super::atlas::Map;
use super::{Atlas, Context};
use crate::Target;

/// The atlas has at most this many tiles a side. When they run out, the farthest lights cast no shadow.
const MOST_COLUMNS: u32 = 16;
const LARGEST_TILE: u32 = 1024;
/// A wider cone than this, in degrees from its axis, gets a cube.
const WIDEST_CONE: f32 = 60.0;
/// Texels round each map for the filter to reach into.
const BORDER: f64 = 6.0;
/// Marks a light's `shadow` as the first of six maps.
const CUBE: u32 = 1 << 30;
const FACES: [DVec3; 6] = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

/// Mirrors `LocalShadow` in `shaders/surface/shadows.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    tile_from_light: [f32; 16],
    corner: Vec2,
    side: f32,
    texel: f32,
}

#[derive(Default)]
pub(crate) struct LocalShadows {
    pub(crate) atlas: Atlas,
    pub(super) records: Vec<Record>,
    /// The view's lights that cast, nearest first.
    order: Vec<usize>,
}

pub(super) fn draw(cx: &mut Context<'_>, target: &mut Target) -> Result<Option<Image>> {
    let LocalShadows { atlas, records, order } = &mut target.local_shadows;
    records.clear();
    if cx.plan.preset.cascades.is_none() {
        return Ok(None);
    }
    // Sized by the whole scene's lights, so that turning the camera keeps every map.
    let wanted: usize = cx.tools.scene.lights.values().map(map_count).sum();
    if wanted == 0 {
        return Ok(None);
    }
    let columns = ((wanted as f32).sqrt().ceil() as u32).min(MOST_COLUMNS);
    let finest = LARGEST_TILE.min(cx.plan.camera.whole.max_element().next_power_of_two().max(512));
    let side = (cx.plan.preset.local_atlas / columns).min(finest);
    let capacity = wanted.min((columns * columns) as usize);
    atlas.reserve(side, capacity);

    let lights = &mut target.lights;
    let distance =
        |index: usize| lights.sources[index].position.distance(cx.plan.central_camera.view.position);
    order.clear();
    order.extend((0..lights.sources.len()).filter(|&index| map_count(&lights.sources[index]) > 0));
    order.sort_unstable_by(|&a, &b| distance(a).total_cmp(&distance(b)).then(a.cmp(&b)));
    atlas.maps.clear();
    for &index in order.iter() {
        let light = &lights.sources[index];
        if atlas.maps.len() + map_count(light) <= capacity {
            lights.records[index].shadow =
                atlas.maps.len() as u32 | if cone(light).is_none() { CUBE } else { 0 };
            match cone(light) {
                Some(angle) => atlas.maps.push(map(light, light.direction.as_dvec3(), angle, side)),
                None => atlas.maps.extend(FACES.map(|face| map(light, face, 45.0, side))),
            }
        }
    }
    if atlas.maps.is_empty() {
        return Ok(Some(cx.fixtures.no_shadow.clone()));
    }

    let image = atlas.draw(cx, "Light shadows", cx.plan.stages, &mut target.side_draws)?;
    records.extend(atlas.maps.iter().enumerate().map(|(index, map)| {
        let (corner, side) = atlas.tile(index);
        let tile_from_light = atlas.projection(index, map.view.position).as_mat4().to_cols_array();
        Record { tile_from_light, corner, side, texel: atlas.texel(index) }
    }));
    Ok(Some(image))
}

/// The angle of a cone that one map can cover.
fn cone(light: &Light) -> Option<f32> {
    match light.kind {
        LightKind::Spot { outer_angle, .. } if outer_angle <= WIDEST_CONE => Some(outer_angle.max(0.1)),
        _ => None,
    }
}

fn map_count(light: &Light) -> usize {
    match cone(light) {
        _ if !light.shadows || light.kind == LightKind::Directional => 0,
        Some(_) => 1,
        None => FACES.len(),
    }
}

fn map(light: &Light, direction: DVec3, angle: f32, side: u32) -> Map {
    let range = f64::from(light.range);
    let half_width = f64::from(angle).to_radians().tan() / (1.0 - 2.0 * BORDER / f64::from(side));
    // The near plane leaves out a bulb that is modelled round the light.
    let projection = Projection::Perspective {
        fov: half_width.atan().to_degrees() * 2.0,
        near: (range * 0.005).clamp(1e-6, 0.05),
    };
    Map {
        view: View { position: light.position, rotation: View::facing(direction), projection },
        casters: Some(Bounds::around(light.position, DVec3::splat(range))),
    }
}
