//! Cascaded shadow maps for each sun that casts.

use longshot_gpu::{Image, Result};

use super::Context;
use super::atlas::Map;
use crate::Target;
use crate::lights::cascades;
use crate::uniforms::Uniforms;

pub(super) fn draw(
    cx: &mut Context<'_>,
    target: &mut Target,
    uniforms: &mut Uniforms,
) -> Result<Option<Image>> {
    let (camera, suns) = (&cx.plan.camera, &target.lights.suns);
    let casting = || suns.iter().enumerate().filter(|(_, sun)| sun.shadows);
    let (Some(preset), Some(scene)) = (cx.plan.preset.cascades, cx.tools.scene.bounds().non_empty()) else {
        return Ok(None);
    };
    if casting().next().is_none() {
        return Ok(None);
    }
    // A small picture cannot show what a large map holds, but it shows light that a coarse one lets through a wall.
    let side = preset.size.min((camera.whole.max_element() * 2).next_power_of_two().max(preset.size / 2));
    let cascades = cascades::fit(camera, uniforms.depth_range, &scene, &preset);

    let atlas = &mut target.sun_shadows;
    atlas.maps.clear();
    for (_, sun) in casting() {
        for (sphere, _) in &cascades {
            let mut view = sphere.seen_from(sun.direction, side);
            // A roof that is cut away lets the sun in.
            view.section = camera.view.section;
            // A penumbra's width needs the depth of whatever casts it, however far up that is.
            if cx.plan.preset.wide_penumbras {
                cascades::deepen(&mut view, &scene);
            }
            atlas.maps.push(Map { view, casters: None });
        }
    }
    atlas.reserve(side, atlas.maps.len());
    let image = atlas.draw(cx, "Sun shadows", cx.plan.stages, &mut target.side_draws)?;

    uniforms.cascade_ends =
        std::array::from_fn(|index| cascades.get(index).map_or(f32::MAX, |(_, end)| end.min(1e30) as f32));
    for (nth, (sun, _)) in casting().enumerate() {
        uniforms.suns[sun].cascade_count = cascades.len() as u32;
        for cascade in 0..cascades.len() {
            uniforms.cascades[sun][cascade] = atlas.describe(nth * cascades.len() + cascade, camera);
        }
    }
    Ok(Some(image))
}
