//! One finished picture, read back from the GPU.

use std::ops::ControlFlow;

use glam::UVec2;
use longshot_gpu::{Error, Gpu, Region, Result};
use longshot_scene::View;
use longshot_scene::frame::InstanceId;

use crate::denoise::{Library, Noisy, replace};
use crate::pacing::bands;
use crate::passes::paths::DENOISING_STAGES;
use crate::passes::{PROBE_ROUNDS, Plan, Step};
use crate::target::Images;
use crate::tiles::{Tile, Tiling, Window};
use crate::{Pacing, Pass, Point, RenderOptions, Renderer, Stats, Target};

/// The pixels of a [`Pass`], top row first.
#[derive(Clone, Debug, PartialEq)]
pub enum Still {
    /// sRGB, four bytes a pixel. Alpha is straight.
    Color(Vec<u8>),
    /// Nits.
    Radiance(Vec<[f32; 3]>),
    /// Metres along the view axis; infinite where nothing is.
    Depth(Vec<f32>),
    Id(Vec<Option<InstanceId>>),
    /// Transparent radiance, premultiplied by its alpha; or the numbers of any other pass, which come first.
    Floats(Vec<[f32; 4]>),
}

impl Still {
    /// Puts the rows of `part`, a picture `part_width` wide, at a column of this one, which is `width` wide.
    fn paste(&mut self, width: u32, part: &Self, part_width: u32, column: u32) {
        fn paste<T: Copy + Default>(to: &mut Vec<T>, from: &[T], [width, part_width, column]: [usize; 3]) {
            to.resize(from.len() / part_width * width, T::default());
            for (to, from) in to.chunks_mut(width).zip(from.chunks(part_width)) {
                to[column..][..part_width].copy_from_slice(from);
            }
        }
        let place = [width, part_width, column].map(|pixels| pixels as usize);
        match (self, part) {
            (Self::Color(to), Self::Color(from)) => paste(to, from, place.map(|pixels| pixels * 4)),
            (Self::Radiance(to), Self::Radiance(from)) => paste(to, from, place),
            (Self::Depth(to), Self::Depth(from)) => paste(to, from, place),
            (Self::Id(to), Self::Id(from)) => paste(to, from, place),
            (Self::Floats(to), Self::Floats(from)) => paste(to, from, place),
            _ => {}
        }
    }

    /// Puts the rows of `below` under these, which are of the same pass.
    pub fn append(&mut self, below: Self) {
        fn append<T>(to: &mut Vec<T>, from: Vec<T>) {
            if to.is_empty() { *to = from } else { to.extend(from) }
        }
        match (self, below) {
            (Self::Color(to), Self::Color(from)) => append(to, from),
            (Self::Radiance(to), Self::Radiance(from)) => append(to, from),
            (Self::Depth(to), Self::Depth(from)) => append(to, from),
            (Self::Id(to), Self::Id(from)) => append(to, from),
            (Self::Floats(to), Self::Floats(from)) => append(to, from),
            _ => {}
        }
    }

    /// Of no rows.
    pub fn empty(options: &RenderOptions) -> Self {
        match options.pass {
            Pass::Color => Self::Color(Vec::new()),
            Pass::Radiance if !options.transparent => Self::Radiance(Vec::new()),
            Pass::Radiance | Pass::Normal | Pass::Albedo | Pass::Motion => Self::Floats(Vec::new()),
            Pass::Depth => Self::Depth(Vec::new()),
            Pass::Id => Self::Id(Vec::new()),
        }
    }
}

/// Brings the scene to a fraction of the exposure, and gives the view then.
type Pose<'a> = dyn FnMut(&mut Renderer, f64) -> View + 'a;

/// A colour for an instance. None is black, and the first 16,777,215 ids all differ.
pub fn id_color(id: InstanceId) -> [u8; 3] {
    const COLORS: u32 = (1 << 24) - 1;
    // Multiplying by an odd number permutes the 24-bit values, and keeps only zero at zero.
    let [r, g, b, _] = (id.0 % COLORS + 1).wrapping_mul(0x9e_37_79).to_le_bytes();
    [r, g, b]
}

/// One of `count` moments, which share the probes' rounds among them.
fn raster(moment: u32, count: u32) -> Step {
    Step::Raster { moment, rounds: PROBE_ROUNDS.div_ceil(count).max(4), shows: moment + 1 == count }
}

impl Renderer {
    /// Draws the whole picture, whatever the pacing, and waits for its pixels. No frame may be open on `gpu`.
    pub fn render_still(
        &mut self,
        gpu: &Gpu,
        target: &mut Target,
        view: &View,
        options: &RenderOptions,
    ) -> Result<Still> {
        self.render_moving(gpu, target, options, |_, _| *view)
    }

    /// As [`render_still`](Self::render_still), with motion blur. Before each sample, `pose` brings the scene to
    /// a fraction of the exposure and gives the view then. Light is averaged before bloom and tone mapping.
    pub fn render_moving(
        &mut self,
        gpu: &Gpu,
        target: &mut Target,
        options: &RenderOptions,
        pose: impl FnMut(&mut Self, f64) -> View,
    ) -> Result<Still> {
        let mut whole = Still::empty(options);
        let take = |band| {
            whole.append(band);
            Ok::<_, Error>(())
        };
        self.render_bands(gpu, target, options, pose, take, |_| ControlFlow::Continue(()))?;
        Ok(whole)
    }

    /// As [`render_moving`](Self::render_moving), for a picture that may be too large to hold: `take` gets it from
    /// the top down, a row of [tiles](Self::tile_side) at a time. Each tile is posed afresh. `progress` is told
    /// the part that is done after each sample; if it breaks off, the result is [`Error::Cancelled`].
    pub fn render_bands<E: From<Error>>(
        &mut self,
        gpu: &Gpu,
        target: &mut Target,
        options: &RenderOptions,
        mut pose: impl FnMut(&mut Self, f64) -> View,
        mut take: impl FnMut(Still) -> Result<(), E>,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<(), E> {
        let options = &self.expose_still(gpu, options, |renderer| pose(renderer, 0.5))?;
        let size = options.size.max(UVec2::ONE);
        let options = &RenderOptions {
            size,
            pacing: Pacing::Complete,
            skips_unbuilt_pipelines: false,
            temporal: false,
            is_live: false,
            ..*options
        };
        (target.key, target.tile, target.meter.wanted) = (None, None, None);
        target.draws.forget();
        target.sun_shadows.forget();
        target.local_shadows.atlas.forget();
        target.probes.forget(0);
        self.scene.keeps_order = true;
        let whole = Window { origin: UVec2::ZERO, size };
        let Some(side) = self.tile_side(gpu, options) else {
            return take(self.draw_part(gpu, target, None, options, (&mut pose, &mut progress), whole)?);
        };

        // The overview shows what the tiles will need.
        let (mut overview, small) = (Target::new(), options.overview(side, gpu));
        if let Some(small) = &small {
            let view = pose(self, 0.5);
            let mut frame = gpu.begin_frame()?;
            self.upload(&mut frame, &mut overview, &view, options)?;
            self.draw(&mut frame, &mut overview, &view, small, raster(0, 1), &mut Stats::default())?;
            frame.submit()?;
        }
        if let Some(name) = self.custom.user_of_resources(&overview) {
            drop(overview);
            let drawn = self.draw_part(gpu, target, None, options, (&mut pose, &mut progress), whole);
            return take(drawn.map_err(|error| match error {
                Error::OutOfMemory | Error::Unsupported(_) => Error::Unsupported(format!(
                    "the pass {name} has images or buffers of its own, and so cannot be drawn in tiles: {error}"
                )),
                other => other,
            })?);
        }
        let has_passes = self.custom.runs_at(Point::Radiance) || self.custom.runs_at(Point::Picture);
        let tiling =
            Tiling::new(options, side, has_passes || overview.images.existing(Images::OPAQUE).is_some());
        let mut done = 0.0;
        for row in tiling.rows() {
            let mut band = Still::empty(options);
            for kept in row {
                let window = tiling.with_margin(kept);
                if target
                    .tile
                    .replace(Tile::new(window, &overview))
                    .is_none_or(|last| last.window.size != window.size)
                {
                    // Frees the images of the last size before those of this one are made.
                    target.images = Images::default();
                    gpu.wait_idle()?;
                }
                // Each of several samples has its own overview, since the view and the scene move between them.
                let again = small.as_ref().filter(|_| options.moments > 1 && !Plan::is_traced(options));
                let inside = Window { origin: kept.origin - window.origin, ..kept };
                let share = (kept.size.as_dvec2() / size.as_dvec2()).element_product();
                let part = self.draw_part(
                    gpu,
                    target,
                    again.map(|small| (&mut overview, small)),
                    options,
                    (&mut pose, &mut |part| progress(done + part * share)),
                    inside,
                );
                let part = part.inspect_err(|_| target.tile = None)?;
                done += share;
                band.paste(size.x, &part, kept.size.x, kept.origin.x);
            }
            take(band).inspect_err(|_| target.tile = None)?;
        }
        *target = Target::new();
        Ok(())
    }

    /// Goes from all of a picture's samples to what is read back.
    fn finish_traced(
        &mut self,
        gpu: &Gpu,
        target: &mut Target,
        view: &View,
        options: &RenderOptions,
    ) -> Result<()> {
        let (library, stats) = (Library::find().filter(|_| options.denoise), &mut Stats::default());
        let mut frame = gpu.begin_frame()?;
        if let Some(library) = library {
            let noisy = Noisy::read(library, &mut frame, &target.images)?;
            frame.submit()?;
            let exposure =
                target.tile.is_some().then(|| options.lens.exposure(&self.scene.look).white().recip());
            let clean = noisy.work(exposure)?()?;
            frame = gpu.begin_frame()?;
            replace(&mut frame, &target.images, &clean)?;
        }
        let (is_filtered, samples) = (options.denoise && library.is_none(), Plan::sample_count(options));
        for stage in (0..DENOISING_STAGES).filter(|_| is_filtered) {
            self.draw(&mut frame, target, view, options, Step::Denoise { samples, stage }, stats)?;
        }
        self.draw(&mut frame, target, view, options, Step::Show { is_filtered }, stats)?;
        frame.submit()
    }

    /// Draws every sample of the target's tile or picture, and reads `kept` of it.
    fn draw_part(
        &mut self,
        gpu: &Gpu,
        target: &mut Target,
        mut overview: Option<(&mut Target, &RenderOptions)>,
        options: &RenderOptions,
        (pose, progress): (&mut Pose<'_>, &mut dyn FnMut(f64) -> ControlFlow<()>),
        kept: Window,
    ) -> Result<Still> {
        let (mut view, count, stats) = (View::default(), Plan::sample_count(options), &mut Stats::default());
        let size = target.tile.as_ref().map_or(options.size, |tile| tile.window.size);
        let bands: Vec<_> = bands(gpu, size, Pacing::Complete).collect();
        let steps = if Plan::is_traced(options) { bands.len() } else { 1 };
        // A frame for each step, since a system resets a GPU that is busy with one for seconds.
        for (sample, band) in (0..count).flat_map(|sample| (0..steps).map(move |band| (sample, band))) {
            if options.pass == Pass::Motion {
                view = self.pose_for_motion(gpu, target, options, pose)?;
            } else if band == 0 {
                view = pose(self, (f64::from(sample) + 0.5) / f64::from(count));
            }
            let mut frame = gpu.begin_frame()?;
            self.upload(&mut frame, target, &view, options)?;
            if let Some((overview, small)) = &mut overview {
                overview.probes.forget(sample);
                self.draw(&mut frame, overview, &view, small, raster(sample, count), stats)?;
                target.tile = target.tile.take().map(|tile| Tile::new(tile.window, overview));
            }
            if count > 1 {
                target.probes.forget(sample);
            }
            let step = match Plan::is_traced(options) {
                true => Step::Paths { sample, items: bands[band].clone() },
                false => raster(sample, count),
            };
            self.draw(&mut frame, target, &view, options, step, stats)?;
            frame.submit()?;
            if progress((f64::from(sample) + (band + 1) as f64 / steps as f64) / f64::from(count)).is_break()
            {
                return Err(Error::Cancelled);
            }
        }
        if Plan::is_traced(options) {
            self.finish_traced(gpu, target, &view, options)?;
        }
        self.read_part(gpu, target, &view, options, kept)
    }

    /// Uploads the scene as it is at the exposure's start, and poses it at the end.
    fn pose_for_motion(
        &mut self,
        gpu: &Gpu,
        target: &mut Target,
        options: &RenderOptions,
        pose: &mut Pose<'_>,
    ) -> Result<View> {
        let (earlier, mut frame) = (pose(self, 0.0), gpu.begin_frame()?);
        self.upload(&mut frame, target, &earlier, options)?;
        frame.submit()?;
        target.moved_from = Some((earlier, self.scene.moves));
        Ok(pose(self, 1.0))
    }

    fn read_part(
        &self,
        gpu: &Gpu,
        target: &Target,
        view: &View,
        options: &RenderOptions,
        kept: Window,
    ) -> Result<Still> {
        let mut frame = gpu.begin_frame()?;
        let region = Region { offset: kept.origin.into(), size: Some(kept.size.into()), ..Region::default() };
        let mut read = |name| {
            let missing = || Error::Invalid(format!("no {:?} pass was drawn", options.pass));
            frame.read_region(target.images.existing(name).ok_or_else(missing)?, region)
        };
        let pixels = read(match options.pass {
            Pass::Color => Images::PICTURE,
            Pass::Radiance => Images::ACCUMULATED,
            Pass::Depth => Images::DEPTH,
            Pass::Id => Images::IDS,
            Pass::Normal | Pass::Albedo | Pass::Motion => Images::LIGHT,
        })?;
        let coverage = (options.transparent && options.pass.is_light()).then(|| read(Images::COVERAGE));
        frame.submit()?;
        let coverage = coverage.map(|coverage| coverage?.wait_as::<[f32; 4]>()).transpose()?;
        Ok(match options.pass {
            Pass::Color => {
                let mut rgba = pixels.wait()?;
                for (pixel, [alpha, ..]) in
                    rgba.as_chunks_mut().0.iter_mut().zip(coverage.unwrap_or_default())
                {
                    let ([r, g, b, _], alpha) = (*pixel, (alpha * 255.0).round() as u8);
                    *pixel = if alpha == 0 { [0; 4] } else { [r, g, b, alpha] };
                }
                Still::Color(rgba)
            }
            Pass::Radiance => {
                let white = options.lens.exposure(&self.scene.look).white();
                let exposed = pixels.wait_as::<[f32; 4]>()?.into_iter();
                let nits = exposed.map(|[r, g, b, _]| [r * white, g * white, b * white]);
                match coverage {
                    Some(all) => {
                        Still::Floats(nits.zip(all).map(|([r, g, b], [a, ..])| [r, g, b, a]).collect())
                    }
                    None => Still::Radiance(nits.collect()),
                }
            }
            Pass::Depth => {
                let stored = pixels.wait_as::<f32>()?.into_iter();
                Still::Depth(stored.map(|depth| view.linear_depth(depth.into()) as f32).collect())
            }
            Pass::Id => {
                let ids = pixels.wait_as::<u32>()?.into_iter();
                Still::Id(ids.map(|slot| self.scene.slots.id_in(InstanceId(slot.checked_sub(1)?))).collect())
            }
            Pass::Normal | Pass::Albedo | Pass::Motion => Still::Floats(pixels.wait_as()?),
        })
    }
}
