//! Shadow maps from a few directions of the sky, others for each accumulated sample.

use glam::Quat;
use longshot_gpu::{Image, Result};

use super::atlas::Map;
use super::{Context, SkyMaps};
use crate::lights::cascades::Sphere;
use crate::uniforms::{SKY_SAMPLES, SkySample, Uniforms};
use crate::{Culling, Target};

/// In a scene too large for one map, the maps reach at least this many metres round what is nearest.
const LEAST_REACH: f64 = 24.0;

pub(super) fn draw(
    cx: &mut Context<'_>,
    target: &mut Target,
    sky: &mut SkyMaps,
    uniforms: &mut Uniforms,
) -> Result<Option<Image>> {
    let (look, camera) = (&cx.tools.scene.look, &cx.plan.central_camera);
    let (Some((sample, count)), Some(scene)) = (cx.plan.accumulated(), cx.tools.scene.bounds().non_empty())
    else {
        return Ok(None);
    };
    if look.rendering.ambient_occlusion <= 0.0 {
        return Ok(None);
    }
    // With room for the shade on the ground round the scene.
    let whole =
        Sphere::steady(scene.centre(), scene.radius() * if look.ground.is_some() { 3.0 } else { 1.12 });
    let reach = LEAST_REACH.max(f64::from(uniforms.depth_range.x) * 2.0);
    let near = Sphere::steady(camera.view.position + camera.view.forward() * reach * 0.6, reach);
    let sphere = if whole.radius < near.radius * 2.0 { whole } else { near };
    let side = camera.whole.min_element().next_power_of_two().clamp(256, 1024);

    let turn = Quat::from_rotation_y(look.sky_rotation);
    let directions = &sky.directions(&look.sky, count as usize * SKY_SAMPLES)
        [sample as usize * SKY_SAMPLES..][..SKY_SAMPLES];
    let atlas = &mut target.sky_shadows;
    atlas.maps.clear();
    atlas.maps.extend(
        directions
            .iter()
            .map(|sky| Map { view: sphere.seen_from(turn * sky.direction, side), casters: None }),
    );
    atlas.reserve(side, SKY_SAMPLES);
    // Hundreds of small maps: culling each by occlusion would cost more than it saves.
    let stages = Culling { occlusion: false, ..cx.plan.options.culling };
    let image = atlas.draw(cx, "Sky shadows", stages, &mut target.side_draws)?;

    uniforms.sky_shadow_sphere = cx.plan.camera.relative(sphere.centre).extend(sphere.radius as f32).into();
    for (index, sky) in directions.iter().enumerate() {
        let (toward, solid_angle) = (turn * sky.direction, sky.solid_angle / SKY_SAMPLES as f32);
        let grounded = look.ground.is_some() && toward.y < 0.0;
        let radiance = if grounded {
            uniforms.ground_radiance
        } else {
            sky.radiance * look.sky_scale * uniforms.exposure
        };
        let illuminance = (radiance * solid_angle).extend(0.0).into();
        uniforms.sky_samples[index] =
            SkySample { toward, solid_angle, illuminance, shadow: atlas.describe(index, &cx.plan.camera) };
    }
    Ok(Some(image))
}
