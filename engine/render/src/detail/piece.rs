//! Simplifies a piece of a surface.
//!
//! The vertices that remain are moved to fit the surface best. A level that kept a subset of them would lie
//! inside every curve, and need about twice the triangles to look as good.

use std::ops::Range;

use glam::Vec3;
use longshot_scene::asset::Geometry;
use meshopt::{SimplifyOptions, SimplifyVertex};
use rustc_hash::FxHashMap;

use crate::layout::Layout;

/// Triangles with vertices of their own.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Piece {
    /// How far it strays from the full surface, in the geometry's units.
    pub error: f32,
    pub indices: Vec<u32>,
    pub positions: Vec<Vec3>,
    /// Each vertex's [`Layout::attributes`], one vertex after another.
    pub attributes: Vec<f32>,
}

impl Piece {
    pub(crate) fn triangles(&self) -> usize {
        self.indices.len() / 3
    }

    pub(crate) fn vertices(&self) -> impl Iterator<Item = (Vec3, &[f32])> {
        (0..self.positions.len()).map(|vertex| self.vertex(vertex))
    }

    fn vertex(&self, vertex: usize) -> (Vec3, &[f32]) {
        let stride = self.attributes.len() / self.positions.len();
        (self.positions[vertex], &self.attributes[vertex * stride..][..stride])
    }

    pub(super) fn take_vertex(&mut self, from: &Self, vertex: usize) {
        let (position, attributes) = from.vertex(vertex);
        self.positions.push(position);
        self.attributes.extend(attributes);
    }
}

/// Numbers the vertices of `indices` from zero as they come. Returns the new indices, and each one's old number.
pub(super) fn renumber(indices: impl Iterator<Item = u32>) -> (Vec<u32>, Vec<u32>) {
    let mut numbers = FxHashMap::with_capacity_and_hasher(indices.size_hint().0 / 4, Default::default());
    let mut old = Vec::new();
    let number = |index| {
        *numbers.entry(index).or_insert_with(|| {
            old.push(index);
            old.len() as u32 - 1
        })
    };
    (indices.map(number).collect(), old)
}

pub(super) struct Simplifier<'a> {
    pub geometry: &'a Geometry,
    layout: Layout,
    weights: Vec<f32>,
}

impl<'a> Simplifier<'a> {
    pub(super) fn new(geometry: &'a Geometry) -> Self {
        let layout = Layout::of(geometry);
        Self { geometry, weights: layout.weights(), layout }
    }

    /// The triangles of `indices`, which count the geometry's vertices and then those of `added`; and which of
    /// those each of its vertices is.
    pub(super) fn gather(&self, indices: impl Iterator<Item = u32>, added: &Piece) -> (Piece, Vec<u32>) {
        let (indices, sources) = renumber(indices);
        let mut piece = Piece { indices, ..Piece::default() };
        for source in sources.iter().map(|&source| source as usize) {
            match self.geometry.positions.get(source) {
                Some(&position) => {
                    piece.positions.push(position);
                    self.layout.attributes(self.geometry, source, &mut piece.attributes);
                }
                None => piece.take_vertex(added, source - self.geometry.positions.len()),
            }
        }
        piece.attributes.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        (piece, sources)
    }

    /// About so many `triangles` that look like `source`, and which of its vertices each of theirs was.
    pub(super) fn simplify(&self, source: &Piece, triangles: usize) -> (Piece, Vec<u32>) {
        let (mut moved, mut error) = (source.clone(), 0.0);
        // A border is where another cluster or primitive joins, and moving it would open a crack.
        let options =
            SimplifyOptions::LockBorder | SimplifyOptions::Permissive | SimplifyOptions::ErrorAbsolute;
        let count = meshopt::simplify_with_update(
            &mut moved.indices,
            bytemuck::cast_slice_mut(&mut moved.positions),
            &mut moved.attributes,
            &self.weights,
            size_of_val(&self.weights[..]),
            Some(&seams(source, self.layout.uv_attributes())),
            triangles * 3,
            f32::MAX,
            options,
            Some(&mut error),
        );
        let ordered = meshopt::optimize_vertex_cache(&moved.indices[..count], moved.positions.len());
        let (indices, sources) = renumber(ordered.into_iter());
        // Each level strays from its source in its own direction, so errors add as squares.
        let mut piece = Piece { error: source.error.hypot(error), indices, ..Piece::default() };
        sources.iter().for_each(|&vertex| piece.take_vertex(&moved, vertex as usize));
        // Culling goes by the bounds at full detail.
        let bounds = self.geometry.bounds();
        let (min, max) = (bounds.min.as_vec3(), bounds.max.as_vec3());
        piece.positions.iter_mut().for_each(|position| *position = position.max(min).min(max));
        (piece, sources)
    }
}

/// Protects the seams of the attributes in `uvs`. Creases may go, at the price of their error.
fn seams(piece: &Piece, uvs: Range<usize>) -> Vec<SimplifyVertex> {
    let mut first_at = FxHashMap::default();
    let mut is_seam =
        |position: Vec3, own| *first_at.entry(position.to_array().map(f32::to_bits)).or_insert(own) != own;
    let seams = piece
        .vertices()
        .map(|(position, attributes)| !uvs.is_empty() && is_seam(position, &attributes[uvs.clone()]));
    seams.map(|seam| if seam { SimplifyVertex::Protect } else { SimplifyVertex::None }).collect()
}
