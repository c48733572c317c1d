//! From light to display values, and the cheap kind of anti-aliasing, which works on those.

use glam::{Mat3, Vec4};
use longshot_gpu::{Image, Result, vk};
use longshot_scene::components::ToneMapping;

use super::Context;
use super::context::Filter;
use crate::DebugView;
use crate::preset::AntiAliasing;
use crate::shaders::{POST_SMOOTH_EDGES, POST_TONE_MAP};
use crate::target::Images;

/// As `shaders/post/curves.glsl` numbers it.
pub(super) fn curve(cx: &Context<'_>) -> u32 {
    match cx.tools.scene.look.rendering.tone_mapping {
        _ if cx.plan.options.debug != DebugView::None => 0,
        ToneMapping::Neutral => 1,
        ToneMapping::Agx => 2,
    }
}

pub(super) fn draw(
    cx: &mut Context<'_>,
    images: &mut Images,
    light: &Image,
    glow: Option<Image>,
    plate_share: Option<&Image>,
) -> Result<Image> {
    let scene = cx.tools.scene;
    let (rendering, grade) = (&scene.look.rendering, &scene.look.grade);
    let lit = cx.plan.options.debug == DebugView::None;
    let desc = cx.plan.picture(vk::Format::R8G8B8A8_UNORM);
    let is_new = images.existing(Images::PICTURE).is_none_or(|last| *last.desc() != desc);
    let output = images.get(cx.gpu, Images::PICTURE, &desc)?;
    if is_new && !cx.tools.pipelines.store.waits() {
        cx.frame.clear_image(&output, [0.0, 0.0, 0.0, 1.0]);
    }
    let smooths = cx.plan.preset.anti_aliasing == AntiAliasing::Filter;
    let mapped = if smooths { images.get(cx.gpu, "Jagged picture", &desc)? } else { output.clone() };

    let balance = grade.balance();
    let is_graded = lit && (balance, grade.contrast, grade.saturation) != (Mat3::IDENTITY, 1.0, 1.0);
    let table = scene.look.color_table.as_ref().filter(|_| lit && grade.look_strength > 0.0);
    let look =
        table.map_or(0, |table| u32::from(table.curves.is_some()) | u32::from(table.cube.is_some()) << 1);
    let inputs =
        [None, glow.as_ref(), scene.color_table.image(), plate_share].map(|own| own.unwrap_or(light));
    let extras = u32::from(glow.is_some()) | plate_share.map_or(0, |_| 2 | u32::from(smooths) << 2);
    let filter = Filter {
        constants: [curve(cx), extras, is_graded.into(), look],
        ..Filter::new("Tone map", &POST_TONE_MAP, &inputs)
    };
    let [x, y] = cx.plan.camera.origin.as_vec2().into();
    let finish = [
        Vec4::new(rendering.bloom.min(1.0), f32::from(rendering.dithering && lit), x, y),
        balance.x_axis.extend(grade.contrast),
        balance.y_axis.extend(grade.saturation),
        balance.z_axis.extend(grade.look_strength),
    ];
    cx.filter(&filter, &mapped, &finish)?;
    if smooths {
        cx.filter(&Filter::new("Smooth edges", &POST_SMOOTH_EDGES, &[&mapped]), &output, &())?;
    }
    Ok(output)
}
