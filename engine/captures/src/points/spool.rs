//! The one reading of a cloud's file: its points go to a scratch file in batches, and are measured on the way.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use bytemuck::Zeroable;
use glam::DVec3;
use half::f16;
use longshot_files::{Cause, Parsed};

use super::{Facts, Grid, MOST_POINTS, Point, Scanned};
use crate::Extent;

/// At most so many points are kept to judge the whole by.
const SAMPLE: usize = 1 << 18;
/// Beyond this many metres, binary64 no longer holds millimetres.
const FARTHEST: f64 = 1e12;

/// A run of the scratch file, on a grid of its own, since the cloud's is not known yet.
pub(super) struct Batch {
    pub first: u64,
    pub count: usize,
    grid: Grid,
    /// Whether its colours are the low bytes of those in the file.
    is_dim: bool,
}

pub(super) struct Spool {
    /// `None` if the cloud is only measured.
    file: Option<File>,
    batch_size: usize,
    pending: Vec<Scanned>,
    pub batches: Vec<Batch>,
    facts: Facts,
    /// The place, intensity and lot of each point whose lot is at most `highest_lot`.
    sample: Vec<(DVec3, f32, u64)>,
    highest_lot: u64,
    lots: fastrand::Rng,
}

impl Spool {
    pub(super) fn new(file: Option<File>, batch_size: usize) -> Self {
        Self {
            file,
            batch_size,
            pending: Vec::new(),
            batches: Vec::new(),
            facts: Facts { extent: Extent::EMPTY, ..Facts::zeroed() },
            sample: Vec::new(),
            highest_lot: u64::MAX,
            lots: fastrand::Rng::with_seed(0),
        }
    }

    pub(super) fn add(&mut self, points: &[Scanned]) -> Parsed<()> {
        for point in points {
            if !point.position.abs().cmplt(DVec3::splat(FARTHEST)).all() {
                self.facts.left_out += 1;
                continue;
            }
            let intensity =
                if point.intensity.is_nan() { 0.0 } else { point.intensity.clamp(-65504.0, 65504.0) };
            self.pending.push(Scanned { intensity, ..*point });
            if self.pending.len() == self.batch_size {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> Parsed<()> {
        let (pending, facts) = (&self.pending, &mut self.facts);
        let extent = Extent::of(pending.iter().map(|point| point.position));
        let brightest = pending.iter().flat_map(|point| point.color).max().unwrap_or(0);
        let batch = Batch {
            first: facts.count,
            count: pending.len(),
            grid: Grid::over(&extent),
            is_dim: brightest < 256,
        };
        facts.count += pending.len() as u64;
        if facts.count > MOST_POINTS {
            return Err(Cause::TooLarge(format!("it has more than {MOST_POINTS} points")));
        }
        (facts.extent, facts.brightest) = (facts.extent.union(extent), facts.brightest.max(brightest.into()));
        for point in pending {
            facts.highest_class = facts.highest_class.max(point.class.into());
            let lot = self.lots.u64(..);
            self.sample.extend((lot <= self.highest_lot).then_some((point.position, point.intensity, lot)));
            if self.sample.len() > SAMPLE {
                self.highest_lot /= 2;
                self.sample.retain(|own| own.2 <= self.highest_lot);
            }
        }
        if let Some(file) = &mut self.file {
            let shift = if batch.is_dim { 0 } else { 8 };
            let pack = |point: &Scanned| Point {
                position: batch.grid.steps_to(point.position),
                color: point.color.map(|channel| (channel >> shift) as u8),
                class: point.class,
                intensity: f16::from_f32(point.intensity),
                spacing: 0,
                detail: 0,
            };
            file.write_all(bytemuck::cast_slice(&pending.iter().map(pack).collect::<Vec<_>>()))?;
        }
        self.batches.push(batch);
        self.pending.clear();
        Ok(())
    }

    /// The facts, and an even sample of the places.
    pub(super) fn finish(&mut self) -> Parsed<(Facts, Vec<DVec3>)> {
        if !self.pending.is_empty() {
            self.flush()?;
        }
        self.pending = Vec::new();
        if self.facts.count == 0 {
            return Err(Cause::invalid("the file holds no points"));
        }
        let (places, mut strengths): (Vec<_>, Vec<_>) =
            self.sample.drain(..).map(|own| (own.0, own.1)).unzip();
        strengths.sort_unstable_by(f32::total_cmp);
        let (facts, skipped) = (&mut self.facts, strengths.len() / 50);
        facts.intensities = [strengths[skipped], strengths[strengths.len() - 1 - skipped]];
        // A scanner crowds its points round itself, and those further out are no strays.
        (facts.grid, facts.body) = (Grid::over(&facts.extent), facts.extent.body(&places, 2.0));
        Ok((*facts, places))
    }

    /// A batch's points, on the whole cloud's grid.
    pub(super) fn read_batch(&self, batch: &Batch) -> Parsed<Vec<Point>> {
        let mut points = Vec::new();
        self.read(batch.first, batch.count, &mut points)?;
        // Among colours of 16 bits, those below 256 are black.
        let is_black = batch.is_dim && self.facts.brightest >= 256;
        for point in &mut points {
            point.position = self.facts.grid.steps_to(batch.grid.place_of(point.position));
            point.color = if is_black { [0; 3] } else { point.color };
        }
        Ok(points)
    }

    /// Adds `count` points to `points`, from the one numbered `first`.
    pub(super) fn read(&self, first: u64, count: usize, points: &mut Vec<Point>) -> Parsed<()> {
        let start = points.len();
        points.resize(start + count, Point::zeroed());
        Ok(self.at(first)?.read_exact(bytemuck::cast_slice_mut(&mut points[start..]))?)
    }

    pub(super) fn write(&self, first: u64, points: &[Point]) -> Parsed<()> {
        Ok(self.at(first)?.write_all(bytemuck::cast_slice(points))?)
    }

    fn at(&self, point: u64) -> Parsed<&File> {
        let mut file = self.file.as_ref().ok_or_else(|| Cause::invalid("the cloud was only measured"))?;
        file.seek(SeekFrom::Start(point * size_of::<Point>() as u64))?;
        Ok(file)
    }
}
