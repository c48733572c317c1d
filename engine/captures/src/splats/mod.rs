//! Gaussian splats (Kerbl et al., 2023), packed as the GPU reads them, in blocks of neighbours.

mod packed;
mod painter;
mod pick;
mod project;

use glam::{DAffine3, DVec3, Vec3};
use longshot_files::{Cause, Parsed};
use rayon::prelude::*;

use crate::{Crops, Extent, Sight};
pub use packed::{Gaussian, Harmonics, Packed, SH_C0, Splat};
pub use painter::{Painted, Painter};
pub use project::{InView, Projector};

/// Splats are culled, and picked, this many at a time.
pub const BLOCK: usize = 256;
/// The most in one set, and the most that a view draws.
pub const MOST_SPLATS: usize = 1 << 25;
/// In standard deviations: where the densest splat fades to nothing, and more for how its projection is approximated.
const REACH: f32 = 4.4;

/// The splats of one capture.
pub struct SplatSet {
    splats: Vec<Splat>,
    /// `degree` for each splat.
    harmonics: Vec<[u8; 16]>,
    degree: u8,
    /// Round all that the splats of each block cover.
    blocks: Vec<Extent>,
    extent: Extent,
    body: Extent,
}

impl std::fmt::Debug for SplatSet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} splats of degree {}", self.splats.len(), self.degree)
    }
}

/// A set that is being read.
pub struct SplatDraft {
    splats: Vec<Splat>,
    harmonics: Vec<[u8; 16]>,
    degree: u8,
    left_out: usize,
}

impl SplatDraft {
    /// For `count` splats, whose harmonics go up to `degree`. Those past the third are not kept.
    pub fn new(count: usize, degree: u8) -> Parsed<Self> {
        if count > MOST_SPLATS {
            return Err(Cause::TooLarge(format!("it has {count} splats, and the limit is {MOST_SPLATS}")));
        }
        let (mut splats, mut harmonics, degree) = (Vec::new(), Vec::new(), degree.min(3));
        (splats.try_reserve_exact(count).and(harmonics.try_reserve_exact(count * usize::from(degree))))
            .map_err(|_| Cause::TooLarge(format!("its {count} splats do not fit in memory")))?;
        Ok(Self { splats, harmonics, degree, left_out: 0 })
    }

    /// `None` stands for one that is left out.
    pub fn add(&mut self, packed: &[Option<Packed>]) {
        for own in packed {
            self.left_out += usize::from(own.is_none());
            if let Some((splat, harmonics)) = own {
                self.splats.push(*splat);
                self.harmonics.extend_from_slice(&harmonics[..self.degree.into()]);
            }
        }
    }

    /// Adds what `make` gives for each number below `count`, on all cores.
    pub fn add_each(&mut self, count: usize, make: &(dyn Fn(usize) -> Gaussian + Sync)) {
        const BATCH: usize = 1 << 16;
        for first in (0..count).step_by(BATCH) {
            let batch = (first..count.min(first + BATCH)).into_par_iter();
            self.add(&batch.map(|index| make(index).packed()).collect::<Vec<_>>());
        }
    }

    /// How many had numbers that are not finite.
    pub fn left_out(&self) -> usize {
        self.left_out
    }

    pub fn finish(self) -> Parsed<SplatSet> {
        let Self { splats, harmonics, degree, .. } = self;
        if splats.is_empty() {
            return Err(Cause::invalid("the file holds no splats"));
        }
        let mut order: Vec<_> = splats.iter().map(|splat| splat.position).zip(0_u32..).collect();
        gather_neighbours(&mut order);
        // One list at a time, so that only one is ever held twice.
        let splats = reordered(splats, 1, &order);
        let harmonics = reordered(harmonics, degree.into(), &order);
        let covered = |splat: &Splat| {
            Extent::of([splat.position.as_dvec3()]).grown((splat.scale().max_element() * REACH).into())
        };
        let block = |own: &[Splat]| own.iter().map(covered).fold(Extent::EMPTY, Extent::union);
        let blocks = splats.par_chunks(BLOCK).map(block).collect();
        let centres = splats.iter().map(|splat| splat.position.as_dvec3());
        let extent = Extent::of(centres.clone());
        let body = extent.body(&centres.step_by(splats.len() / 50_000 + 1).collect::<Vec<_>>(), 0.3);
        Ok(SplatSet { splats, harmonics, degree, blocks, extent, body })
    }
}

/// Halves the list along its widest axis, again and again, until each block is close together.
fn gather_neighbours(order: &mut [(Vec3, u32)]) {
    if order.len() <= BLOCK {
        return;
    }
    let sample = order.iter().step_by(order.len() / 128).map(|own| own.0.as_dvec3());
    let (axis, half) = (Extent::of(sample).size().max_position(), (order.len() / 2).next_multiple_of(BLOCK));
    order.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = order.split_at_mut(half);
    rayon::join(|| gather_neighbours(low), || gather_neighbours(high));
}

fn reordered<T: bytemuck::Pod + Send + Sync>(list: Vec<T>, each: usize, order: &[(Vec3, u32)]) -> Vec<T> {
    let mut new = bytemuck::zeroed_vec(list.len());
    if each > 0 {
        let copy = |(to, &(_, from)): (&mut [T], &(Vec3, u32))| {
            to.copy_from_slice(&list[from as usize * each..][..each]);
        };
        new.par_chunks_mut(each).zip(order).for_each(copy);
    }
    new
}

impl SplatSet {
    /// There is at least one.
    pub fn splats(&self) -> &[Splat] {
        &self.splats
    }

    /// The first [`degree`](Self::degree) parts of each splat's [`Harmonics`].
    pub fn harmonics(&self) -> &[[u8; 16]] {
        &self.harmonics
    }

    /// From 0 to 3.
    pub fn degree(&self) -> u8 {
        self.degree
    }

    /// Round their centres.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The same without strays.
    pub fn body(&self) -> Extent {
        self.body
    }

    /// Round the centres that `crops` leave, after `transform`.
    pub fn tight_extent(&self, transform: &DAffine3, crops: &Crops) -> Extent {
        let part = |splats: &[Splat]| {
            let centres = splats.iter().map(|splat| splat.position.as_dvec3());
            Extent::of(centres.filter(|&at| crops.leave(at)).map(|at| transform.transform_point3(at)))
        };
        self.splats.par_chunks(1 << 16).map(part).reduce(|| Extent::EMPTY, Extent::union)
    }

    /// The blocks that may show, in order.
    pub fn blocks_in(&self, sight: &Sight) -> Vec<u32> {
        let frustum = sight.frustum();
        (0..)
            .zip(&self.blocks)
            .filter(|(_, block)| frustum.nearest(block).is_some())
            .map(|own| own.0)
            .collect()
    }

    /// The centre and the plain sRGB colour of each that `crops` leave.
    pub fn as_points(&self, crops: &Crops) -> Vec<(DVec3, Vec3)> {
        let all = self.splats.iter().map(|splat| (splat.position.as_dvec3(), splat.color()));
        all.filter(|(at, _)| crops.leave(*at)).collect()
    }

    fn block(&self, block: usize) -> &[Splat] {
        &self.splats[block * BLOCK..self.splats.len().min((block + 1) * BLOCK)]
    }
}
