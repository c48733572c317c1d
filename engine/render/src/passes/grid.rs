//! The editor's endless grid.

use glam::{DVec2, DVec3, Vec4};
use longshot_gpu::{Blend, Image, Result};

use super::Context;
use super::context::Filter;
use crate::shaders::OVERLAY_GRID;
use crate::uniforms::Uniforms;

pub(super) fn draw(cx: &mut Context<'_>, picture: &Image, depth: &Image, uniforms: &Uniforms) -> Result<()> {
    if !cx.plan.options.overlays.grid {
        return Ok(());
    }
    let camera = &cx.plan.central_camera;
    let (eye, forward) = (camera.view.position, camera.view.forward().abs());
    // An orthographic view from the side would see the floor edge on, so it gets an upright grid.
    let (across, along) = match camera.is_perspective() {
        false if forward.x > 0.999 => (DVec3::Z, DVec3::Y),
        false if forward.z > 0.999 => (DVec3::X, DVec3::Y),
        _ => (DVec3::X, DVec3::Z),
    };
    let level = -eye.dot(across.cross(along).abs());
    let height = if camera.is_perspective() { level.abs() } else { camera.view.half_height_at(1.0) * 2.0 };
    // From eye height, the squares of a metre are the clearest.
    let decade = (height * 0.25).max(camera.view.near().abs().min(0.1) * 0.1).max(1e-6).log10();
    let spacing = 10_f64.powf(decade.floor());
    let from_origin = DVec2::new(eye.dot(across), eye.dot(along));
    let in_square = from_origin.rem_euclid(DVec2::splat(spacing * 100.0));
    let constants = [
        across.extend(spacing).as_vec4(),
        along.extend(decade - decade.floor()).as_vec4(),
        Vec4::from((in_square.as_vec2(), from_origin.as_vec2())),
        Vec4::X * level as f32,
    ];
    let inputs = [depth];
    let filter = Filter {
        uniforms: Some(uniforms),
        blend: Blend::Premultiplied,
        ..Filter::new("Grid", &OVERLAY_GRID, &inputs)
    };
    cx.filter(&filter, picture, &constants)
}
