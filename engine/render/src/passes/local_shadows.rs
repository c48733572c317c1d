//! Shadow maps for lamps: one for a narrow cone, five for a rectangle, and six for all else.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DQuat, DVec3, Vec2, Vec3};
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
/// Each face's axis in the lamp's frame, and which way along it. A lamp has the first one, five or six.
const FACES: [(usize, f64); 6] = [(2, 1.0), (0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0), (2, -1.0)];

/// Mirrors `LocalShadow` in `shaders/surface/shadow_maps.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    across: Vec3,
    near: f32,
    ahead: Vec3,
    zoom: f32,
    corner: Vec2,
    side: f32,
    texel: f32,
    faces: u32,
    padding: [u32; 3],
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
            lights.records[index].shadow = atlas.maps.len() as u32;
            let (frame, faces) = (frame(light), map_count(light));
            for &face in &FACES[..faces] {
                let map = map(light, &frame, face, side);
                atlas.maps.push(map);
                records.push(Record {
                    across: frame.x_axis.as_vec3(),
                    near: map.view.near() as f32,
                    ahead: frame.z_axis.as_vec3(),
                    zoom: (0.5 / map.view.half_height_at(1.0)) as f32,
                    faces: faces as u32,
                    ..Record::zeroed()
                });
            }
        }
    }
    if atlas.maps.is_empty() {
        return Ok(Some(cx.fixtures.no_shadow.clone()));
    }

    let image = atlas.draw(cx, "Light shadows", cx.plan.stages, &mut target.side_draws)?;
    for (index, record) in records.iter_mut().enumerate() {
        ((record.corner, record.side), record.texel) = (atlas.tile(index), atlas.texel(index));
    }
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
        None if light.kind == LightKind::Rectangle => FACES.len() - 1,
        None => FACES.len(),
    }
}

/// A whole cube keeps to the world's axes, so that turning its lamp draws nothing.
fn frame(light: &Light) -> DMat3 {
    if map_count(light) == FACES.len() {
        return DMat3::IDENTITY;
    }
    let rotation = View::facing(light.direction.as_dvec3());
    DMat3::from_cols(rotation * DVec3::X, rotation * DVec3::NEG_Y, rotation * DVec3::NEG_Z)
}

fn map(light: &Light, frame: &DMat3, (axis, sign): (usize, f64), side: u32) -> Map {
    let (range, angle) = (f64::from(light.range), cone(light).unwrap_or(45.0));
    let (right, back) = (frame.col((axis + 1) % 3), frame.col(axis) * -sign);
    let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize();
    let half_width = f64::from(angle).to_radians().tan() / (1.0 - 2.0 * BORDER / f64::from(side));
    // The near plane leaves out a bulb that is modelled round the light.
    let projection = Projection::Perspective {
        fov: half_width.atan().to_degrees() * 2.0,
        near: (range * 0.005).clamp(1e-6, 0.05),
    };
    Map {
        view: View::new(light.position, rotation, projection),
        casters: Some(Bounds::around(light.position, DVec3::splat(range))),
    }
}
