//! What recent frames cost, for the Profiler and for scripts.

use std::collections::VecDeque;

use longshot_gpu::{FrameTimings, Gpu, Statistics};
use longshot_render::{Renderer, Stats};

use super::spans::SpanTime;

/// One frame that was drawn.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameCost {
    /// On the main thread, waiting for the GPU and the display included.
    pub(crate) cpu_milliseconds: f64,
    /// Of the latest frame that the GPU had finished by then.
    pub(crate) gpu_milliseconds: f64,
    pub(crate) uploaded_bytes: u64,
}

#[derive(Default)]
pub(crate) struct Profile {
    /// Frames drawn since the start.
    pub(crate) frames: u64,
    /// Scene data sent to the GPU since the start.
    pub(crate) uploaded_bytes: u64,
    /// The newest last.
    pub(crate) history: VecDeque<FrameCost>,
    /// Of the last frame that drew the scene, as are `passes` and `scene`.
    pub(crate) spans: Vec<SpanTime>,
    pub(crate) passes: FrameTimings,
    pub(crate) scene: Stats,
    pub(crate) device: Statistics,
    pub(crate) device_name: String,
}

impl Profile {
    pub(crate) const HISTORY: usize = 240;

    pub(crate) fn add_frame(&mut self, mut cost: FrameCost, spans: Vec<SpanTime>, gpu: &Gpu) {
        self.frames += 1;
        self.uploaded_bytes += cost.uploaded_bytes;
        cost.gpu_milliseconds = self.read_device(gpu);
        if self.history.len() == Self::HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(cost);
        if self.spans.is_empty() || spans.iter().any(|span| span.name == Self::DRAW_SPAN) {
            self.spans = spans;
        }
    }

    /// The passes in order, each with the milliseconds and draws of all its runs.
    pub(crate) fn pass_totals(&self) -> Vec<(&'static str, f64, u32)> {
        let mut totals: Vec<(&str, f64, u32)> = Vec::new();
        for pass in &self.passes.passes {
            match totals.iter_mut().find(|total| total.0 == pass.name) {
                Some(total) => *total = (pass.name, total.1 + pass.milliseconds, total.2 + pass.draws),
                None => totals.push((pass.name, pass.milliseconds, pass.draws)),
            }
        }
        totals
    }

    /// The span that only a frame which draws the scene has.
    pub(crate) const DRAW_SPAN: &str = "Draw views";

    /// Takes the device's latest figures, and returns its time for its latest frame.
    pub(crate) fn read_device(&mut self, gpu: &Gpu) -> f64 {
        self.device = gpu.statistics();
        self.device_name.clone_from(&gpu.info().name);
        let mut timings = gpu.timings();
        let milliseconds = timings.milliseconds;
        timings.passes.retain(|pass| pass.name != Renderer::INSPECTING);
        // A frame of panels alone has one pass.
        if timings.passes.len() > 1 || self.passes.passes.is_empty() {
            self.passes = timings;
        }
        milliseconds
    }
}
