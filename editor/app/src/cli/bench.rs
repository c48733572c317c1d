//! `longshot bench`: load time, frame time and memory, measured as for other programs so that figures compare.
//!
//! Every frame is drawn afresh, from a view that sways by a degree, and is waited for.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use glam::{DQuat, UVec2};
use longshot_gpu::Gpu;
use longshot_render::Culling;
use longshot_render::{RenderOptions, Renderer, Stats, Target};
use longshot_scene::View;
use longshot_scene::components::Quality;
use serde_json::json;

use super::shot::{QualityName, TracingOptions, ViewOptions};
use super::{print, values};
use crate::context::Context;
use crate::outputs::{checked, inputs_of};
use crate::platform::Usage;

const WARM_UP_FRAMES: u32 = 3;
const WARM_UP_LIMIT: Duration = Duration::from_secs(5);
/// Timing stops after the limit, once there are the least frames.
const TIMING_LIMIT: Duration = Duration::from_secs(15);
const LEAST_FRAMES: usize = 3;

#[derive(Args)]
pub(super) struct Options {
    /// A scene, a model or `demo`
    file: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    size: UVec2,
    /// How many frames to time; fewer if they take over 15 seconds
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    #[command(flatten)]
    view: ViewOptions,
    /// How much work a frame gets
    #[arg(long, default_value = "low")]
    quality: QualityName,
    #[command(flatten)]
    tracing: TracingOptions,
    /// Stages of culling to switch off
    #[arg(long, value_name = "STAGE,...", value_delimiter = ',')]
    without: Vec<Stage>,
    /// Afterwards, save the picture without sway
    #[arg(long, value_name = "OUT")]
    png: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stage {
    Frustum,
    Occlusion,
    SmallObjects,
    Lod,
}

struct Bench {
    renderer: Renderer,
    target: Target,
    view: View,
    settings: RenderOptions,
    drawn: u32,
    gpu: Gpu,
}

/// One frame; times are in milliseconds.
struct Sample {
    whole: f64,
    /// On the main thread, until the frame is ready to submit.
    recording: f64,
    device: f64,
    all_threads: f64,
    stats: Stats,
}

impl Bench {
    fn frame(&mut self) -> anyhow::Result<Sample> {
        let _span = tracing::info_span!("Frame").entered();
        let sway = DQuat::from_rotation_y((f64::from(self.drawn) / 2.0).sin().to_radians());
        let view = View { rotation: sway * self.view.rotation, ..self.view };
        self.drawn += 1;
        let (usage, start) = (Usage::now(), Instant::now());
        let milliseconds = || start.elapsed().as_secs_f64() * 1000.0;
        let mut frame = self.gpu.begin_frame()?;
        self.renderer.render(&mut frame, &mut self.target, &view, &self.settings)?;
        let recording = milliseconds();
        frame.submit()?;
        self.gpu.wait_idle()?;
        // As in the viewport, tracing keeps the exposure that it began with.
        if let Some(ev100) = self.target.metered_ev100().filter(|_| self.settings.quality == Quality::Ultra) {
            self.settings = self.settings.exposed_at(ev100);
        }
        let (whole, all_threads) = (milliseconds(), (Usage::now().cpu_seconds - usage.cpu_seconds) * 1000.0);
        Ok(Sample {
            whole,
            recording,
            device: self.gpu.timings().milliseconds,
            all_threads,
            stats: self.target.stats(),
        })
    }
}

pub(super) fn run(context: &mut Context, options: &Options) -> anyhow::Result<()> {
    options.view.check()?;
    let gpu = context.device.open()?;
    let mut scene = context.load(&options.file)?;
    // Finding the inputs takes time, which counts as loading.
    let png = options.png.as_ref().map(|path| (inputs_of(&options.file, &scene), path));
    let png = png.as_ref().map(|(inputs, path)| checked(inputs, path)).transpose()?;
    let mut animator = longshot_scene::timeline::Animator::new();
    animator.pose(&mut scene, 0.0);
    let view = options.view.choose(&scene, options.size)?.at(&scene, 0.0)?.own.shot(&scene, &animator)?.view;
    let mut renderer = context.device.engine.renderer(&gpu)?;
    renderer.apply(&scene.full_delta());
    let with = |stage| !options.without.contains(&stage);
    let culling = Culling {
        frustum: with(Stage::Frustum),
        occlusion: with(Stage::Occlusion),
        small_objects: with(Stage::SmallObjects),
        levels_of_detail: with(Stage::Lod),
    };
    let quality = options.quality.into();
    let (samples, denoise) = options.tracing.choose(&scene, quality);
    let settings = RenderOptions {
        culling,
        samples,
        denoise,
        is_live: true,
        ..RenderOptions::new(options.size, quality)
    };
    // As in the viewport, the first picture does not wait for levels of detail.
    let first = RenderOptions { waits_for_detail: false, ..settings };
    let mut bench = Bench { renderer, target: Target::new(), view, settings: first, drawn: 0, gpu };
    bench.frame()?;
    let (load, loaded) = (context.app.started.elapsed(), Usage::now());
    bench.settings = settings;
    bench.frame()?;
    let ready = context.app.started.elapsed();

    let start = Instant::now();
    while bench.drawn <= WARM_UP_FRAMES && start.elapsed() < WARM_UP_LIMIT {
        bench.frame()?;
    }
    let (start, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < options.frames as usize
        && (samples.len() < LEAST_FRAMES || start.elapsed() < TIMING_LIMIT)
    {
        samples.push(bench.frame()?);
    }
    let peak_bytes = Usage::now().peak_bytes;

    if options.png.is_some() || context.capture.is_some() {
        let Bench { renderer, target, gpu, .. } = &mut bench;
        let still = context.captured(|| Ok(renderer.render_still(gpu, target, &view, &settings)?))?;
        png.into_iter().try_for_each(|png| crate::film::save(&still, options.size, png))?;
    }
    let median = |figure: fn(&Sample) -> f64| {
        let mut figures: Vec<_> = samples.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    };
    let round = |figure: f64| (figure * 1000.0).round() / 1000.0;
    print(json!({
        "tool": "longshot",
        "load_s": round(load.as_secs_f64()),
        "ready_s": round(ready.as_secs_f64()),
        "load_cpu_s": round(loaded.cpu_seconds),
        "frame_ms": round(median(|sample| sample.whole)),
        "frame_cpu_ms": round(median(|sample| sample.all_threads)),
        "peak_rss_mb": peak_bytes >> 20,
        "cpu_ms": round(median(|sample| sample.recording)),
        "gpu_ms": round(median(|sample| sample.device)),
        "draws": median(|sample| sample.stats.draws as f64) as u64,
        "triangles": median(|sample| sample.stats.triangles as f64) as u64,
        "entities": scene.world().len(),
        "frames": samples.len(),
        "tier": bench.gpu.tier().name(),
        "device": bench.gpu.info().name,
    }))
}
