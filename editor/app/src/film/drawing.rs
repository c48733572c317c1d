//! The picture of a film at a time. It depends on that time alone, so any range of frames can be drawn by itself.

use std::ops::Range;

use glam::{IVec2, UVec2};
use longshot_ecs::Entity;
use longshot_gpu::Gpu;
use longshot_render::{Pass, RenderOptions, Renderer, Still, Target};
use rustc_hash::FxHashMap;

use super::exposure::Readings;
use super::overlays::Overlays;
use super::panorama::{self, Face};
use super::progress::Tally;
use super::viewpoint::Angle;
use super::{Set, Settings, pixels};

/// The moments within a frame that motion blur averages.
const BLUR_MOMENTS: u32 = 12;

/// Takes the next rows of a picture.
pub(super) type Take<'a> = dyn FnMut(Still) -> anyhow::Result<()> + 'a;

/// A set and a renderer of its own.
pub(super) struct Drawing<'g> {
    gpu: &'g Gpu,
    renderer: Renderer,
    pub(super) set: Set,
    pub(super) settings: Settings,
    pub(super) tally: Tally<'g>,
    /// For each camera, so that no exposure crosses a cut.
    readings: FxHashMap<Option<Entity>, Readings>,
    overlays: Overlays,
    /// Of the views that make this picture: those that are drawn, and all.
    views: (u32, u32),
}

/// One rendering: a pass of a shot, or of one side of its panorama.
#[derive(Clone, Copy)]
struct Part<'a> {
    angle: &'a Angle,
    time: f64,
    face: Option<Face>,
    options: RenderOptions,
}

impl<'g> Drawing<'g> {
    /// It fails at once for what would otherwise stop the film halfway, such as an overlay that cannot be read.
    pub(super) fn new(
        gpu: &'g Gpu,
        renderer: Renderer,
        set: Set,
        settings: Settings,
        tally: Tally<'g>,
    ) -> anyhow::Result<Self> {
        settings.viewpoint.check(&set.scene)?;
        let mut overlays = Overlays::default();
        if settings.titles && settings.pass == Pass::Color {
            overlays.lay_out(&set.scene, settings.viewpoint.film(), title_frame(&settings), |_, _| 1.0)?;
        }
        Ok(Self {
            gpu,
            renderer,
            set,
            settings,
            tally,
            readings: FxHashMap::default(),
            overlays,
            views: (0, 1),
        })
    }

    /// Whether a picture comes in more than one band.
    pub(super) fn is_banded(&self) -> bool {
        !self.settings.is_panorama && self.renderer.tile_side(self.gpu, &self.settings.options()).is_some()
    }

    pub(super) fn whole(&mut self, time: f64) -> anyhow::Result<Still> {
        gathered(&self.settings.options(), |take| self.bands(time, take))
    }

    /// Hands over the finished picture from the top down.
    pub(super) fn bands(&mut self, time: f64, take: &mut Take<'_>) -> anyhow::Result<()> {
        let (Settings { viewpoint, size, pass, is_panorama, .. }, options) =
            (self.settings, self.settings.options());
        let shots = 1 + u32::from(pass.is_light() && viewpoint.at(&self.set.scene, time)?.outgoing.is_some());
        self.views = (0, if is_panorama { shots * Face::ALL.len() as u32 } else { shots });
        if !is_panorama {
            return self.finished(time, None, options, take);
        }
        let options = RenderOptions { size: UVec2::splat(panorama::face_side(size)), ..options };
        let draw = |face| gathered(&options, |take| self.finished(time, Some(face), options, take));
        let faces = Face::ALL.into_iter().map(draw).collect::<anyhow::Result<Vec<_>>>()?;
        take(panorama::stitch(&faces, size, pass))
    }

    /// Another pass of the shot that `time` lies in. Motion is toward the frame that is `frames` away.
    pub(super) fn layer(&mut self, time: f64, pass: Pass, frames: f64) -> anyhow::Result<Still> {
        let angle = &self.settings.viewpoint.at(&self.set.scene, time)?.own;
        let options = RenderOptions { pass, ..self.settings.options() };
        let uncut = angle.between_cuts(&self.set.scene, time);
        let other = (time + frames / self.settings.fps).min(uncut.end - 1e-6).max(uncut.start);
        let moments = if frames == 0.0 { time..time } else { other..time };
        gathered(&options, |take| self.render(Part { angle, time, face: None, options }, moments, take))
    }

    /// With the film's dissolve, fade and titles.
    fn finished(
        &mut self,
        time: f64,
        face: Option<Face>,
        options: RenderOptions,
        take: &mut Take<'_>,
    ) -> anyhow::Result<()> {
        let settings = self.settings;
        let angles = settings.viewpoint.at(&self.set.scene, time)?;
        let part = |angle| Part { angle, time, face, options };
        if !options.pass.is_light() {
            return self.render(part(&angles.own), time..time, take);
        }
        let mut outgoing = None;
        if let Some((angle, share)) = &angles.outgoing {
            outgoing = Some((gathered(&options, |take| self.exposed(part(angle), take))?, *share));
        }
        let (frame, mut titles) = (title_frame(&settings), Vec::new());
        if settings.titles && options.pass == Pass::Color && face.is_none_or(Face::is_front) {
            self.set.show(time, &mut self.renderer);
            self.overlays
                .lay_out(&self.set.scene, settings.viewpoint.film(), frame, |_, cue| cue.level(time))?;
            titles = self.overlays.placed().to_vec();
        }
        let (corner, mut done) = ((options.size.as_ivec2() - frame.as_ivec2()) / 2, 0);
        self.exposed(part(&angles.own), &mut |mut band| {
            if let Some((outgoing, share)) = &outgoing {
                pixels::dissolve(&mut band, outgoing, done, *share);
            }
            pixels::fade(&mut band, angles.brightness, options.transparent);
            if let Still::Color(rgba) = &mut band {
                let origin = corner - IVec2::Y * (done / options.size.x as usize) as i32;
                titles
                    .iter()
                    .for_each(|title| title.lay_over(rgba.as_chunks_mut().0, options.size.x, origin));
            }
            done += pixels::count(&band);
            take(band)
        })
    }

    /// Light, with the shot's own exposure and motion blur.
    fn exposed(&mut self, mut part: Part<'_>, take: &mut Take<'_>) -> anyhow::Result<()> {
        let (angle, time) = (part.angle, part.time);
        let Self { gpu, renderer, set, readings, settings, .. } = self;
        set.show(time, renderer);
        part.take_lens(set)?;
        let uncut = angle.between_cuts(&set.scene, time);
        if renderer.is_metered(&part.options) {
            let metered = if set.animator.duration() > 0.0 { uncut.clone() } else { 0.0..0.0 };
            let stops = readings.entry(angle.camera()).or_default().stops_at(time, metered, |time| {
                set.show(time, renderer);
                // The lens is that of the reading's time, since the reading is kept for other frames.
                let mut then = Part { options: settings.options(), ..part };
                then.options.size = part.options.size;
                then.take_lens(set)?;
                let view = angle.shot(&set.scene, &set.animator)?.view;
                let views = if part.face.is_some() {
                    Face::LEVEL.map(|face| face.of(view)).into()
                } else {
                    vec![view]
                };
                let stops = views.iter().map(|view| renderer.meter(gpu, view, &then.options));
                Ok(stops.sum::<longshot_gpu::Result<f32>>()? / views.len() as f32)
            })?;
            set.show(time, renderer);
            let ev100 = set.look().exposure.metered(stops);
            tracing::debug!("The automatic exposure at {time:.3} s is EV100 {ev100:.2}");
            part.options = part.options.exposed_at(ev100);
        }
        let Some(half) = settings.shutter.map(|shutter| shutter / settings.fps / 2.0) else {
            return self.render(part, time..time, take);
        };
        part.options.moments = BLUR_MOMENTS;
        // Moments can only be averaged at one exposure.
        part.options.lens.ev100.get_or_insert(set.look().exposure.ev100);
        self.render(part, uncut.start.max(time - half)..uncut.end.min(time + half), take)
    }

    /// `moments` are the times at the exposure's start and end.
    fn render(&mut self, mut part: Part<'_>, moments: Range<f64>, take: &mut Take<'_>) -> anyhow::Result<()> {
        let Self { gpu, renderer, set, tally, views: (drawn, all), .. } = self;
        set.show(part.time, renderer);
        if !part.options.pass.is_light() {
            part.take_lens(set)?;
        }
        let shot = part.angle.shot(&set.scene, &set.animator)?;
        let pose = |renderer: &mut Renderer, fraction: f64| {
            set.show(moments.start + (moments.end - moments.start) * fraction, renderer);
            let view = part.angle.shot(&set.scene, &set.animator).unwrap_or(shot).view;
            part.face.map_or(view, |face| face.of(view))
        };
        let progress = |own: f64| tally.drew(((f64::from(*drawn) + own) / f64::from(*all)).min(1.0));
        renderer.render_bands(gpu, &mut Target::new(), &part.options, pose, take, progress)?;
        *drawn += 1;
        Ok(())
    }
}

impl Part<'_> {
    /// From its camera as the set is posed.
    fn take_lens(&mut self, set: &Set) -> anyhow::Result<()> {
        let lens = &mut self.options.lens;
        *lens = (&self.angle.shot(&set.scene, &set.animator)?).into();
        lens.ev100.take_if(|_| set.exposure.is_some());
        if self.face.is_some() {
            *lens = panorama::lens(*lens);
        }
        Ok(())
    }
}

/// The size of the frame that titles are placed in.
fn title_frame(settings: &Settings) -> UVec2 {
    if settings.is_panorama { panorama::title_frame(settings.size) } else { settings.size }
}

fn gathered(
    options: &RenderOptions,
    draw: impl FnOnce(&mut Take<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<Still> {
    let mut whole = Still::empty(options);
    draw(&mut |band| {
        whole.append(band);
        Ok(())
    })?;
    Ok(whole)
}
