//! The indirect light of `high`. A grid of probes lies on the surfaces in view, and in each round every probe
//! traces one whole path for diffuse light and one for its reflection. Rounds are carried along as the view moves,
//! and filtered across each surface. Nothing is placed in the world, so nothing leaks through a wall, at any scale.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec4, Vec2};
use longshot_gpu::{Image, Result, Tier};
use smallvec::SmallVec;

use super::Context;
use super::context::{Kernel, storage};
use super::denoise::{self, Signal};
use super::sky::SkyImages;
use super::tracer::{self, Job, Means};
use crate::camera::Camera;
use crate::shaders::DENOISE_CARRY;
use crate::target::Images;

/// Probes at rest are finished after this many.
pub(crate) const ROUNDS: u32 = 32;
/// By this round, what was carried from before a change counts for nothing.
const FORGETS_BY: u32 = 16;
/// The rounds that are kept while the eye moves, and while the scene changes.
const HELD_IN_MOTION: f32 = 24.0;
const HELD_IN_CHANGE: f32 = 8.0;
/// Glints that are seen by way of a rough surface are spread this wide.
const LEAST_ROUGHNESS: f32 = 0.5;
const FILTER_STAGES: usize = 5;

/// What the colour pass reads; see `shaders/surface/probes.glsl`.
#[derive(Clone)]
pub(super) struct ProbeMaps {
    pub guide: Image,
    pub diffuse: Image,
    pub specular: Image,
    pub stride: u32,
}

/// The probes of one view. They cover the whole picture, so all its tiles share them.
#[derive(Default)]
pub(crate) struct Probes {
    pub images: Images,
    /// Since the last change, and ever.
    pub rounds: u32,
    turns: u32,
    seed: u32,
    has_scene_changed: bool,
    /// The camera and the stride of the last round.
    last: Option<(Camera, u32)>,
    /// The last round could not be traced, and waits for work in the background.
    is_stalled: bool,
    /// With the turn that they were filtered at.
    maps: Option<(ProbeMaps, u32)>,
}

/// Mirrors `Carry` in `shaders/denoise/carry.comp`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Carry {
    earlier_from_now: [f32; 16],
    texel_width: Vec2,
    rounds: f32,
    most_held: f32,
    least_weight: f32,
}

impl Probes {
    /// The view or the scene has changed.
    pub(crate) fn restart(&mut self, has_scene_changed: bool) {
        (self.rounds, self.seed, self.is_stalled) = (0, self.turns, false);
        self.has_scene_changed |= has_scene_changed;
    }

    /// What comes next depends on `seed` alone.
    pub(crate) fn forget(&mut self, seed: u32) {
        *self = Self { images: std::mem::take(&mut self.images), seed, ..Self::default() };
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.rounds >= ROUNDS || self.is_stalled
    }

    /// Whether light from before the last change may still show.
    pub(crate) fn is_catching_up(&self) -> bool {
        self.rounds < FORGETS_BY && !self.is_stalled
    }

    /// Adds up to so many rounds.
    pub(super) fn trace(&mut self, cx: &mut Context<'_>, sky: &SkyImages, rounds: u32) -> Result<()> {
        for round in 0..rounds.min(ROUNDS.saturating_sub(self.rounds)) {
            // A system resets a GPU that is busy with one submission for seconds.
            if round % 4 == 3 {
                cx.frame.submit_so_far()?;
            }
            self.is_stalled = cx.holds() || !self.round(cx, sky)?;
            if self.is_stalled {
                break;
            }
        }
        Ok(())
    }

    fn round(&mut self, cx: &mut Context<'_>, sky: &SkyImages) -> Result<bool> {
        let (camera, stride) = (cx.plan.central_camera.uncropped(), stride(cx));
        let (means, size) = (self.means(cx)?, camera.size.map(|side| side.div_ceil(stride)));
        let job = Job {
            camera: &camera,
            means: &means,
            items: 0..tracer::items_in(size),
            stride: Some(stride),
            sample: self.rounds,
            // A view in motion has first rounds only, so those are spread evenly by themselves.
            samples: if self.rounds == 0 { 1 } else { ROUNDS },
            seed: self.seed,
            least_roughness: LEAST_ROUGHNESS,
        };
        if !(cx.has_kernel(&DENOISE_CARRY, 4, 10)? & tracer::trace(cx, sky, &job)?) {
            return Ok(false);
        }

        let ((before, earlier_held), (after, held)) =
            (self.carried(cx, self.turns)?, self.carried(cx, self.turns + 1)?);
        let earlier = self.last_on_this_grid(cx);
        self.last = Some((camera, stride));
        if earlier.is_none() {
            before
                .all()
                .into_iter()
                .chain([&earlier_held])
                .for_each(|image| cx.frame.clear_image(image, [0.0; 4]));
        }
        (self.rounds, self.turns) = (self.rounds + 1, self.turns.wrapping_add(1));
        let (earlier, to_texel) =
            (earlier.unwrap_or(camera), |camera: &Camera| texel_from_relative(camera, stride));
        let moved = DMat4::from_translation(camera.view.position - earlier.view.position);
        let carry = Carry {
            earlier_from_now: (to_texel(&earlier) * moved * to_texel(&camera).inverse())
                .as_mat4()
                .to_cols_array(),
            texel_width: denoise::texel_width(&camera, stride),
            rounds: self.rounds as f32,
            most_held: if std::mem::take(&mut self.has_scene_changed) {
                HELD_IN_CHANGE
            } else {
                HELD_IN_MOTION
            },
            least_weight: (self.rounds as f32 / FORGETS_BY as f32).powi(2).min(1.0),
        };
        let reads: SmallVec<[_; 10]> =
            means.all().into_iter().chain(before.all()).chain([&earlier_held]).collect();
        let writes = [&after.diffuse, &after.other, &after.noise, &held];
        cx.compute(
            &Kernel { name: "Carry probes", shader: &DENOISE_CARRY, writes: &writes, reads: &reads },
            &carry,
        )?;
        Ok(true)
    }

    /// `None` until a round has been traced.
    pub(super) fn filtered(&mut self, cx: &mut Context<'_>) -> Result<Option<ProbeMaps>> {
        let is_current = self.last_on_this_grid(cx).is_some();
        if is_current && self.maps.as_ref().is_none_or(|(_, turn)| *turn != self.turns) {
            let (means, stride, mut signal) = (self.means(cx)?, stride(cx), self.carried(cx, self.turns)?.0);
            for stage in 0..FILTER_STAGES {
                let names = ["Probes' diffuse light", "Probes' reflections", "Probes' noise"];
                let next =
                    Signal::get(cx.gpu, &mut self.images, names, stage % 2, means.guide.size().into())?;
                denoise::filter(cx, stage, stride, &means, &signal, &next)?;
                signal = next;
            }
            let maps =
                ProbeMaps { guide: means.guide, diffuse: signal.diffuse, specular: signal.other, stride };
            self.maps = (!cx.holds()).then_some((maps, self.turns));
        }
        Ok(self.maps.clone().filter(|_| is_current).map(|(maps, _)| maps))
    }

    /// The camera of the last round, if its probes were laid out as this picture's are.
    fn last_on_this_grid(&self, cx: &Context<'_>) -> Option<Camera> {
        let (camera, own) = self.last?;
        (camera.size == cx.plan.camera.whole && own == stride(cx)).then_some(camera)
    }

    fn means(&mut self, cx: &Context<'_>) -> Result<Means> {
        let names = [
            "Probes' squares",
            "Probes' guide",
            "Probes' diffuse paths",
            "Probes' reflected paths",
            "Probes' diffuse sky",
            "Probes' reflected sky",
        ];
        Means::get(
            cx.gpu,
            &mut self.images,
            names,
            cx.plan.camera.whole.map(|side| side.div_ceil(stride(cx))),
        )
    }

    /// What the probes hold at a turn.
    fn carried(&mut self, cx: &Context<'_>, turn: u32) -> Result<(Signal, Image)> {
        let (size, nth) = (cx.plan.camera.whole.map(|side| side.div_ceil(stride(cx))), turn as usize % 2);
        let names = ["Carried diffuse light", "Carried reflections", "Carried noise"];
        let signal = Signal::get(cx.gpu, &mut self.images, names, nth, size)?;
        Ok((signal, self.images.nth(cx.gpu, ("Carried guide", nth), &storage(size))?))
    }
}

/// Pixels from one probe to the next.
fn stride(cx: &Context<'_>) -> u32 {
    let most = match (cx.gpu.tier(), cx.plan.options.settles()) {
        (Tier::Hardware, false) => 1 << 18,
        (Tier::Hardware, true) => 1 << 19,
        (Tier::Software, false) => 1 << 14,
        (Tier::Software, true) => 1 << 16,
    };
    ((cx.plan.camera.whole.as_dvec2().element_product() / f64::from(most)).sqrt().ceil() as u32).max(2)
}

/// To (x w, y w, depth, 1), where x and y are in texels, and `w` is the depth in a perspective view and else 1.
fn texel_from_relative(camera: &Camera, stride: u32) -> DMat4 {
    let (clip, half) = (camera.clip_from_relative(), camera.size.as_dvec2() / f64::from(2 * stride));
    let rows = [(clip.row(0) + clip.row(3)) * half.x, (clip.row(1) + clip.row(3)) * half.y];
    DMat4::from_cols(rows[0], rows[1], camera.view.forward().extend(0.0), DVec4::W).transpose()
}
