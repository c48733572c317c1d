//! The alpha of a transparent picture, by triangulation (Smith and Blinn, 1996).
//!
//! The surfaces are shaded before black and again before white. Their difference is what shows of the backdrop,
//! through glass, blended surfaces and smoothed edges alike, and no surface's shader knows of it.

use longshot_gpu::{Image, Result};

use super::color::{self, LightMaps};
use super::context::Filter;
use super::depth::DepthBuffer;
use super::{Context, Step, accumulate, depth_of_field, paths};
use crate::Target;
use crate::shaders::{POST_COPY, POST_COVERAGE, POST_STRAIGHTEN};
use crate::target::Images;
use crate::uniforms::Uniforms;

/// Bright enough to be told from a highlight in half floats.
const WHITE: f32 = 16.0;

/// Adds this sample to [`Images::COVERAGE`]. It takes and gives the light before black, which is premultiplied.
pub(super) fn draw(
    cx: &mut Context<'_>,
    target: &mut Target,
    light: Image,
    (maps, depth): (&LightMaps, &DepthBuffer),
    step: &Step,
    uniforms: &Uniforms,
) -> Result<Image> {
    if !cx.plan.options.transparent {
        return Ok(light);
    }
    let before_black = target.images.get(cx.gpu, "Light before black", light.desc())?;
    cx.filter(&Filter::new("Keep", &POST_COPY, &[&light]), &before_black, &1.0_f32)?;
    if let Step::Show { is_filtered } = *step {
        paths::compose(cx, &mut target.images, is_filtered, uniforms.exposure, WHITE)?;
    }
    if super::plates::are_drawn(cx) {
        // They have added their depth to that of the surfaces.
        super::depth::prepass(cx, target, uniforms)?;
    }
    let before_white = color::draw(cx, target, maps, depth, uniforms, WHITE)?;
    let sharp = target.images.get(cx.gpu, "Sharp coverage", light.desc())?;
    cx.filter(&Filter::new("Coverage", &POST_COVERAGE, &[&before_black, &before_white]), &sharp, &WHITE)?;
    let coverage = depth_of_field::draw(cx, &mut target.images, sharp, depth)?;
    accumulate::add(cx, &mut target.images, Images::COVERAGE, &coverage)?;
    Ok(before_black)
}

/// Divides the light by its coverage, since a tone curve is for a surface's own colour.
pub(super) fn straighten(cx: &mut Context<'_>, images: &mut Images, light: Image) -> Result<Image> {
    let coverage = images.existing(Images::COVERAGE).filter(|_| cx.plan.options.transparent).cloned();
    let Some(coverage) = coverage else { return Ok(light) };
    let straight = images.get(cx.gpu, "Straight light", &cx.plan.picture(cx.plan.format))?;
    cx.filter(&Filter::new("Straighten", &POST_STRAIGHTEN, &[&light, &coverage]), &straight, &())?;
    Ok(straight)
}
