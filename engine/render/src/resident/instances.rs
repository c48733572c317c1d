//! Every instance's transform, in one buffer indexed by id. Only those that changed are uploaded.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::DAffine3;
use longshot_gpu::{Buffer, Frame, Gpu, Result, vk};
use longshot_scene::frame::InstanceId;

use crate::cell;

/// Records sent with one copy, so that a million of them are never staged at once.
const PIECE: usize = 1 << 16;
const RECORD_BYTES: u64 = size_of::<Record>() as u64;

/// Mirrors `Instance` in `shaders/surface/tables.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    rows: [[f32; 4]; 3],
    cell: [u32; 4],
}

pub(crate) struct Instances {
    pub buffer: Buffer,
    /// The ids that wait for upload, each once.
    waiting: Vec<u32>,
    /// In pieces, so that growing moves none.
    records: Vec<Vec<Record>>,
    /// By id: one more than its place in `records`, or zero.
    places: Vec<u32>,
}

impl Instances {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let buffer =
            gpu.buffer("Instances", 1024 * RECORD_BYTES, vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER)?;
        Ok(Self { buffer, waiting: Vec::new(), records: Vec::new(), places: Vec::new() })
    }

    pub(super) fn set(&mut self, InstanceId(id): InstanceId, transform: &DAffine3) {
        let (cell, offset) = cell::split(transform.translation);
        let [x, y, z] = transform.matrix3.as_mat3().to_cols_array_2d();
        let rows = [[x[0], y[0], z[0], offset.x], [x[1], y[1], z[1], offset.y], [x[2], y[2], z[2], offset.z]];
        if self.places.len() <= id as usize {
            self.places.resize(id as usize + 1, 0);
        }
        match &mut self.places[id as usize] {
            place @ 0 => {
                let piece = self.waiting.len() / PIECE;
                if piece == self.records.len() {
                    self.records.push(Vec::with_capacity(piece.min(1) * PIECE));
                }
                self.records[piece].push(Record { rows, cell });
                self.waiting.push(id);
                *place = self.waiting.len() as u32;
            }
            &mut place => {
                let place = place as usize - 1;
                self.records[place / PIECE][place % PIECE] = Record { rows, cell };
            }
        }
    }

    /// Makes room for what waits, and returns the bytes from the first to the last of it.
    pub(super) fn prepare(&mut self, frame: &mut Frame) -> Result<Option<Range<u64>>> {
        frame.reserve(&mut self.buffer, self.places.len() as u64 * RECORD_BYTES)?;
        self.waiting.sort_unstable();
        let ends = self.waiting.first().zip(self.waiting.last());
        Ok(ends.map(|(&first, &last)| u64::from(first) * RECORD_BYTES..u64::from(last + 1) * RECORD_BYTES))
    }

    /// Sends what was prepared, and returns its bytes.
    pub(super) fn upload(&mut self, frame: &mut Frame) -> Result<u64> {
        let place = |id: u32| self.places[id as usize] as usize - 1;
        for piece in self.waiting.chunks(PIECE) {
            let runs =
                piece.chunk_by(|&a, &b| a + 1 == b && place(a) + 1 == place(b) && place(b) % PIECE != 0);
            let writes = runs.map(|run| {
                let first = place(run[0]);
                (u64::from(run[0]) * RECORD_BYTES, &self.records[first / PIECE][first % PIECE..][..run.len()])
            });
            frame.write_scattered(&self.buffer, writes)?;
        }
        let sent = self.waiting.len() as u64 * RECORD_BYTES;
        self.waiting.drain(..).for_each(|id| self.places[id as usize] = 0);
        // Keep room for a large animation, but not for a whole scene that has just been loaded.
        self.records.truncate(2);
        self.records.iter_mut().for_each(Vec::clear);
        self.waiting.shrink_to(2 * PIECE);
        Ok(sent)
    }
}
