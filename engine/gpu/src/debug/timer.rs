//! GPU time per pass, from a pair of timestamps around each.

use std::sync::Arc;

use ash::vk;

use crate::Result;
use crate::device::{Device, Owned};

/// What one pass cost.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PassTiming {
    /// The pass's name.
    pub name: &'static str,
    /// Its time on the device; zero where the device has no timestamps.
    pub milliseconds: f64,
    /// Its draws or dispatches, counting each record of an indirect draw.
    pub draws: u32,
}

/// What one frame's passes cost.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameTimings {
    /// The frame's [`number`](crate::Frame::number).
    pub frame: u64,
    /// From the start of its first pass to the end of its last.
    pub milliseconds: f64,
    /// Its passes, in order.
    pub passes: Vec<PassTiming>,
}

const PASSES_PER_POOL: usize = 64;

pub(crate) struct Timer {
    device: Arc<Device>,
    pools: Vec<Owned<vk::QueryPool>>,
    passes: Vec<PassTiming>,
}

impl Timer {
    pub(crate) fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), pools: Vec::new(), passes: Vec::new() }
    }

    /// The pool and first query of pass number `pass`, if the device has timestamps.
    fn queries(&self, pass: usize) -> Option<(vk::QueryPool, u32)> {
        self.pools.get(pass / PASSES_PER_POOL).map(|pool| (**pool, 2 * (pass % PASSES_PER_POOL) as u32))
    }

    /// # Safety
    /// `commands` is recording, outside any render pass.
    pub(crate) unsafe fn start(&mut self, commands: vk::CommandBuffer, name: &'static str) -> Result<()> {
        let (device, pass) = (&self.device, self.passes.len());
        if device.adapter.timestamp_bits > 0 && self.queries(pass).is_none() {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(2 * PASSES_PER_POOL as u32);
            // SAFETY: `info` is complete.
            self.pools
                .push(device.own("Pass timestamps", unsafe { device.raw.create_query_pool(&info, None) }?));
        }
        if let Some((pool, query)) = self.queries(pass) {
            // SAFETY: the caller's promise; the frame that last used these queries has finished.
            unsafe {
                device.raw.cmd_reset_query_pool(commands, pool, query, 2);
                device.raw.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, pool, query);
            }
        }
        self.passes.push(PassTiming { name, milliseconds: 0.0, draws: 0 });
        Ok(())
    }

    /// # Safety
    /// `commands` is recording, and was given to the last [`start`](Self::start).
    pub(crate) unsafe fn stop(&mut self, commands: vk::CommandBuffer, draws: u32) {
        let pass = self.passes.len() - 1;
        self.passes[pass].draws = draws;
        if let Some((pool, query)) = self.queries(pass) {
            // SAFETY: the caller's promise; `start` reset the query.
            unsafe {
                self.device.raw.cmd_write_timestamp(
                    commands,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    pool,
                    query + 1,
                )
            };
        }
    }

    /// Moves the results of a finished frame into `timings`, unless it had no passes.
    pub(crate) fn read(&mut self, frame: u64, timings: &mut FrameTimings) {
        if self.passes.is_empty() {
            return;
        }
        let adapter = &self.device.adapter;
        let mask = u64::MAX.checked_shr(64 - adapter.timestamp_bits).unwrap_or(0);
        let period = f64::from(adapter.properties.limits.timestamp_period);
        let elapsed = |start: u64, end: u64| (end.wrapping_sub(start) & mask) as f64 * period / 1e6;
        let (mut first, mut total) = (None, 0.0);
        for pass in 0..self.passes.len() {
            let Some((pool, query)) = self.queries(pass) else { break };
            let mut ticks = [0_u64; 2];
            // SAFETY: both queries were written, and `ticks` has room for them.
            let read = unsafe {
                self.device.raw.get_query_pool_results(pool, query, &mut ticks, vk::QueryResultFlags::TYPE_64)
            };
            if read.is_ok() {
                self.passes[pass].milliseconds = elapsed(ticks[0], ticks[1]);
                total = elapsed(*first.get_or_insert(ticks[0]), ticks[1]);
            }
        }
        (timings.frame, timings.milliseconds) = (frame, total);
        timings.passes.clear();
        timings.passes.append(&mut self.passes);
    }
}
