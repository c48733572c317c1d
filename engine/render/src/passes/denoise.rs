//! The built-in denoiser's filter, which serves traced pictures and probes alike.

use glam::{UVec2, Vec2};
use longshot_gpu::{Gpu, Image, Result};

use super::Context;
use super::context::{Kernel, storage};
use super::tracer::Means;
use crate::camera::Camera;
use crate::shaders::{DENOISE_BLUR, DENOISE_DESPECKLE};
use crate::target::Images;

/// A texel that is this many times as bright as all its neighbours is a speck.
const MOST_CONTRAST: f32 = 2.0;
/// The deviations by which neighbours may differ in the diffuse lobe and in the others. It falls with distance.
const TOLERANCE: Vec2 = Vec2::new(4.0, 2.0);

/// Light without its albedo, and how unsure it is; see `shaders/denoise/images.glsl`.
#[derive(Clone)]
pub(super) struct Signal {
    pub diffuse: Image,
    pub other: Image,
    pub noise: Image,
}

impl Signal {
    /// The `nth` of those with these names.
    pub(super) fn get(
        gpu: &Gpu,
        images: &mut Images,
        names: [&'static str; 3],
        nth: usize,
        size: UVec2,
    ) -> Result<Self> {
        let [diffuse, other, noise] = names.map(|name| images.nth(gpu, (name, nth), &storage(size)));
        Ok(Self { diffuse: diffuse?, other: other?, noise: noise? })
    }

    pub(super) fn all(&self) -> [&Image; 3] {
        [&self.diffuse, &self.other, &self.noise]
    }
}

/// A texel of `stride` pixels is x metres wide, and y more for each metre of depth.
pub(super) fn texel_width(camera: &Camera, stride: u32) -> Vec2 {
    (if camera.is_perspective() { Vec2::Y } else { Vec2::X })
        * (f64::from(stride) / camera.focal_pixels()) as f32
}

/// Stage 0 dims specks. Each later one blurs, with its taps twice as far apart as the one before.
pub(super) fn filter(
    cx: &mut Context<'_>,
    stage: usize,
    stride: u32,
    means: &Means,
    from: &Signal,
    to: &Signal,
) -> Result<()> {
    let (reads, writes) = ([&from.diffuse, &from.other, &from.noise, &means.guide], &to.all());
    let Some(blur) = stage.checked_sub(1) else {
        let kernel = Kernel { name: "Despeckle", shader: &DENOISE_DESPECKLE, writes, reads: &reads[..3] };
        return cx.compute(&kernel, &MOST_CONTRAST);
    };
    let ([x, y], [diffuse, other]) =
        (texel_width(&cx.plan.camera, stride).into(), (TOLERANCE * 0.8_f32.powi(blur as i32)).into());
    cx.compute(
        &Kernel { name: "Denoise", shader: &DENOISE_BLUR, writes, reads: &reads },
        &[f32::from_bits(1 << blur), 0.0, x, y, diffuse, other],
    )
}
