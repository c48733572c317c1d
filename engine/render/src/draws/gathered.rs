//! On the software tier, joins meshes into a few draws, less the triangles that cannot show.
//!
//! A software driver takes microseconds to start a draw or an instance, and sets up triangles on one core. Here
//! every core sifts them, and lists the vertices of those that stay.

use std::cell::RefCell;
use std::ops::Range;

use glam::{Mat4, Vec3, Vec4};
use longshot_scene::asset::Geometry;
use rayon::prelude::*;

use super::sieve::{Depths, Sieve};
use super::{Purpose, Sight};
use crate::batch::{Batch, Entry, Layer};
use crate::features::Surface;
use crate::resident::LevelCopy;
use crate::visibility::{Kept, Projector};

/// One core takes about this many triangles at a time.
const CHUNK_TRIANGLES: usize = 1 << 16;
/// Unused chunks that are kept, since their count wavers as the view moves.
const SPARE_CHUNKS: usize = 8;
/// A larger picture is not worth a depth for each pixel.
const MOST_PIXELS: u32 = 1 << 23;

/// Triangles of one part of one instance.
#[derive(Clone, Copy)]
pub(super) struct Loose<'a> {
    pub kept: &'a Kept,
    pub entry: Entry,
    pub positions: &'a [Vec3],
    pub triangles: &'a [[u32; 3]],
    /// The address of the first position's vertex, and the step to the next.
    pub addresses: [u32; 2],
}

impl<'a> Loose<'a> {
    /// A level that has a `copy`, or else the `geometry` in full, in pieces for one core.
    pub(super) fn of(
        kept: &'a Kept,
        entry: Entry,
        copy: Option<&'a LevelCopy>,
        geometry: impl FnOnce() -> &'a Geometry,
        addresses: [u32; 2],
    ) -> impl Iterator<Item = Self> {
        let (positions, indices) = copy.map_or_else(
            || {
                let own = geometry();
                (&own.positions[..], &own.indices[..])
            },
            |copy| (&copy.positions[..], &copy.indices[..]),
        );
        let pieces = indices.as_chunks().0.chunks(CHUNK_TRIANGLES);
        pieces.map(move |triangles| Self { kept, entry, positions, triangles, addresses })
    }
}

/// One draw.
#[derive(Default)]
pub(super) struct Chunk {
    pub group: usize,
    /// Those of the group's meshes that it holds.
    meshes: Range<usize>,
    pub entries: Vec<Entry>,
    pub indices: Vec<u32>,
}

/// For the mesh in hand: where its vertices land, their numbers in the chunk, and the triangles that stay.
#[derive(Default)]
struct Scratch {
    pixels: Vec<Vec4>,
    numbers: Vec<u32>,
    staying: Vec<[u32; 3]>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[derive(Default)]
pub(super) struct Gatherer {
    chunks: Vec<Chunk>,
    depths: Depths,
}

impl Gatherer {
    /// The chunks of each group in turn.
    pub(super) fn gather<'a>(
        &mut self,
        groups: usize,
        contents: impl Fn(usize) -> (Batch, &'a [Loose<'a>]) + Sync,
        sight: &Sight<'_>,
        projector: &Projector,
    ) -> &[Chunk] {
        let (mut used, mut total) = (0, 0);
        for group in 0..groups {
            let (mut triangles, mut end) = (0, 0);
            let is_full = |loose: &Loose<'_>| {
                total += loose.triangles.len();
                triangles = triangles % CHUNK_TRIANGLES + loose.triangles.len();
                triangles >= CHUNK_TRIANGLES
            };
            for meshes in contents(group).1.split_inclusive(is_full) {
                self.chunks.resize_with(self.chunks.len().max(used + 1), Chunk::default);
                (self.chunks[used].group, self.chunks[used].meshes) = (group, end..end + meshes.len());
                (used, end) = (used + 1, end + meshes.len());
            }
        }
        let (view, is_shadow) = (&sight.cull, matches!(sight.purpose, Purpose::Shadow { .. }));
        let (tests_centres, pixels) = (view.tests_centres(), view.size[0] * view.size[1]);
        // A shadow map's bias would have to be allowed for; and few triangles are not worth clearing the depths.
        let hides = tests_centres
            && view.stages.occlusion
            && !is_shadow
            && pixels <= MOST_PIXELS
            && total > pixels as usize / 4;
        self.depths.reset(hides.then_some(view.size));
        let sieve = |batch: &Batch, kept: &Kept| {
            Sieve {
                to_pixels: projector.short * Mat4::from_mat3_translation(kept.linear, kept.origin),
                size: Vec4::new(view.size[0] as f32, view.size[1] as f32, 0.0, 0.0),
                rounding: 2.0 * kept.rounding * projector.focal,
                near: if projector.perspective { projector.range[0] * 0.99 } else { 0.0 },
                // With y down, a front face's area is negative.
                back: if batch.shows_back_faces() || is_shadow {
                    0.0
                } else if kept.mirrored {
                    -1.0
                } else {
                    1.0
                },
                tests_centres,
                depths: &self.depths,
                is_solid: batch.layer == Layer::Opaque && !batch.features.contains(Surface::MASKED),
            }
        };
        self.chunks.truncate(used + SPARE_CHUNKS);
        let fill = |chunk: &mut Chunk| {
            chunk.entries.clear();
            chunk.indices.clear();
            let (batch, meshes) = contents(chunk.group);
            let meshes = meshes[chunk.meshes.clone()].iter();
            SCRATCH.with_borrow_mut(|scratch| {
                meshes.for_each(|loose| chunk.add(loose, &sieve(&batch, loose.kept), scratch));
            });
        };
        // Waking other cores costs more than a little work does.
        if total < CHUNK_TRIANGLES / 4 {
            self.chunks[..used].iter_mut().for_each(fill);
        } else {
            // Unlike a split into halves, this keeps the cores near each other in the order from near to far.
            self.chunks[..used].iter_mut().par_bridge().for_each(fill);
        }
        &self.chunks[..used]
    }
}

impl Chunk {
    fn add(
        &mut self,
        loose: &Loose<'_>,
        sieve: &Sieve<'_>,
        Scratch { pixels, numbers, staying }: &mut Scratch,
    ) {
        let &Loose { entry, positions, triangles, addresses: [first_vertex, stride], .. } = loose;
        // A piece of a large mesh has too few of its vertices to place them all.
        if positions.len() > triangles.len() * 3 {
            let corners =
                |[a, b, c]: [u32; 3]| [a, b, c].map(|vertex| sieve.project(positions[vertex as usize]));
            sift(triangles, sieve, corners, staying);
            let (first, vertices) = (self.entries.len() as u32, staying.as_flattened().iter());
            self.entries
                .extend(vertices.map(|vertex| Entry { own: first_vertex + vertex * stride, ..entry }));
            return self.indices.extend(first..self.entries.len() as u32);
        }
        pixels.clear();
        pixels.extend(positions.iter().map(|&position| sieve.project(position)));
        sift(
            triangles,
            sieve,
            |[a, b, c]| [pixels[a as usize], pixels[b as usize], pixels[c as usize]],
            staying,
        );
        numbers.clear();
        numbers.resize(positions.len(), u32::MAX);
        let mut count = self.entries.len() as u32;
        self.entries.resize(count as usize + (staying.len() * 3).min(positions.len()) + 1, entry);
        self.indices.extend(staying.as_flattened().iter().map(|&vertex| {
            // Written either way, and kept only if the vertex is new.
            self.entries[count as usize].own = first_vertex + vertex * stride;
            let number = numbers[vertex as usize].min(count);
            numbers[vertex as usize] = number;
            count += u32::from(number == count);
            number
        }));
        self.entries.truncate(count as usize);
    }
}

#[inline]
fn sift(
    triangles: &[[u32; 3]],
    sieve: &Sieve<'_>,
    corners: impl Fn([u32; 3]) -> [Vec4; 3],
    staying: &mut Vec<[u32; 3]>,
) {
    staying.resize(triangles.len(), [0; 3]);
    let mut count = 0;
    for &triangle in triangles {
        staying[count] = triangle;
        count += usize::from(sieve.may_show(corners(triangle)));
    }
    staying.truncate(count);
    if sieve.tests_centres {
        staying.retain(|&triangle| sieve.shows(corners(triangle)));
    }
}
