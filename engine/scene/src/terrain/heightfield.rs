//! A terrain as it stands, ready to be drawn, hit and exported.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{Cover, Grid, Patch, Pyramid, Sculpt, Terrain};
use crate::Bounds;

/// A [`Terrain`] with its files read and its sculpting applied. Positions are metres in the entity's frame.
#[derive(Clone, Debug)]
pub struct Heightfield {
    pub(super) terrain: Terrain,
    /// The layers' own looks, and those of the materials that take their place.
    pub(super) covers: [Cover; 4],
    pub(super) worn: [Option<Cover>; 4],
    pub(super) base: Arc<Grid<f32>>,
    pub(super) sculpt: Arc<Sculpt>,
    /// `base` plus the sculpt's offsets.
    heights: Grid<f32>,
    pyramid: Pyramid,
}

impl Heightfield {
    /// Unsculpted and without textures.
    pub(super) fn new(terrain: Terrain, base: Arc<Grid<f32>>) -> Self {
        let mut pyramid = Pyramid::flat(base.size());
        pyramid.update(&base, base.changed_tiles(None));
        let (sculpt, heights) = (Arc::new(Sculpt::blank(base.size())), Grid::clone(&base));
        let covers = terrain.layers.each_ref().map(|layer| Cover::of_layer(layer, None));
        Self { terrain, covers, worn: Default::default(), base, sculpt, heights, pyramid }
    }

    /// Costs only the tiles in which `sculpt` differs from the present one.
    pub(super) fn set_sculpt(&mut self, sculpt: Arc<Sculpt>) {
        let changed: Vec<usize> = sculpt.offsets.changed_tiles(Some(&self.sculpt.offsets)).collect();
        let sum = |&tile: &usize| match (&self.base.tiles[tile], &sculpt.offsets.tiles[tile]) {
            (Some(base), Some(offsets)) => {
                Some(base.iter().zip(offsets.iter()).map(|(a, b)| a + b).collect())
            }
            (only, None) | (None, only) => only.clone(),
        };
        let sums: Vec<_> = changed.par_iter().map(sum).collect();
        changed.iter().zip(sums).for_each(|(&tile, sum)| self.heights.tiles[tile] = sum);
        self.pyramid.update(&self.heights, changed.into_iter());
        self.sculpt = sculpt;
    }

    pub(super) fn wearing(&self, worn: [Option<Cover>; 4]) -> Self {
        Self { worn, ..self.clone() }
    }

    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// In parts of [`Terrain::height`].
    pub fn heights(&self) -> &Grid<f32> {
        &self.heights
    }

    /// The weight of each painted layer, in 255ths. What they leave over goes by the layers' rules.
    pub fn paint(&self) -> &Grid<[u8; 4]> {
        &self.sculpt.paint
    }

    pub fn pyramid(&self) -> &Pyramid {
        &self.pyramid
    }

    /// What each layer looks like.
    pub fn layer_covers(&self) -> [&Cover; 4] {
        std::array::from_fn(|layer| self.worn[layer].as_ref().unwrap_or(&self.covers[layer]))
    }

    /// Each layer's colour from afar. This reads the pictures that are not the library's.
    pub fn albedos(&self) -> [Vec3; 4] {
        self.layer_covers().map(Cover::albedo)
    }

    /// At full detail.
    pub(crate) fn triangle_count(&self) -> usize {
        (self.heights.size() - 1).element_product() as usize * 2
    }

    /// Metres between samples along X and Z.
    pub fn spacing(&self) -> DVec2 {
        self.terrain.size / (self.heights.size() - 1).as_dvec2()
    }

    /// Tight round the surface.
    pub fn bounds(&self) -> Bounds {
        self.patch_bounds(self.pyramid.root())
    }

    /// Tight round the surface after `transform`.
    pub(crate) fn tight_bounds(&self, transform: &DAffine3) -> Bounds {
        let (mut bounds, mut patches) =
            (Bounds::EMPTY, std::collections::VecDeque::from([self.pyramid.root()]));
        while let Some(patch) = patches.pop_front() {
            let [first, last] = patch.samples();
            let place = |sample| transform.transform_point3(self.vertex(sample));
            bounds = bounds.union(Bounds::of_points(
                [first, last, first.with_x(last.x), first.with_y(last.y)].map(place),
            ));
            if bounds.contains(&self.patch_bounds(patch).transformed(transform)) {
                continue;
            }
            patches.extend(self.pyramid.children(patch));
            if patch.level == 0 {
                let samples =
                    (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2 { x, y }));
                bounds = bounds.union(Bounds::of_points(samples.map(place)));
            }
        }
        bounds
    }

    pub fn patch_bounds(&self, patch: Patch) -> Bounds {
        let ([first, last], relief) = (patch.samples(), self.pyramid.relief(patch));
        Bounds { min: self.lifted(first, relief.lowest), max: self.lifted(last, relief.highest) }
    }

    /// Whether the terrain reaches over or under this X and Z.
    pub fn covers(&self, at: DVec2) -> bool {
        at.abs().cmple(self.terrain.size / 2.0).all()
    }

    /// The ground at this X and Z; past the edge, at the height of the edge.
    pub fn point_at(&self, at: DVec2) -> DVec3 {
        DVec3::new(at.x, self.heights.surface(self.to_samples(at)) * self.terrain.height, at.y)
    }

    /// The smooth normal that shading uses.
    pub(crate) fn normal_at(&self, at: DVec2) -> DVec3 {
        let (spacing, half) = (self.spacing(), self.terrain.size / 2.0);
        let at = at.clamp(-half, half);
        let across =
            |step: DVec2| self.point_at((at + step).min(half)) - self.point_at((at - step).max(-half));
        across(DVec2::Y * spacing).cross(across(DVec2::X * spacing)).normalize_or(DVec3::Y)
    }

    /// How much of each layer shows at a sample. The terrain's shader does the same.
    pub(super) fn weights(&self, sample: UVec2, normal: DVec3) -> Vec4 {
        let ground = Vec2::new(normal.y.min(1.0).acos().to_degrees() as f32, self.heights.get(sample));
        let layers = self.terrain.layers.iter().zip(Vec4::AXES).skip(1);
        let ruled = layers.fold(Vec4::X, |weights, (layer, own)| weights.lerp(own, layer.cover(ground)));
        let painted = Vec4::from(self.paint().get(sample).map(f32::from)) / 255.0;
        let weights = painted + ruled * (1.0 - painted.element_sum()).max(0.0);
        weights / weights.element_sum()
    }

    pub(super) fn to_samples(&self, at: DVec2) -> DVec2 {
        (at + self.terrain.size / 2.0) / self.spacing()
    }

    pub(super) fn vertex(&self, sample: UVec2) -> DVec3 {
        self.lifted(sample, self.heights.get(sample))
    }

    pub(super) fn lifted(&self, sample: UVec2, height: f32) -> DVec3 {
        let edge = self.heights.size() - 1;
        let at = (sample.min(edge).as_dvec2() / edge.as_dvec2() - 0.5) * self.terrain.size;
        DVec3::new(at.x, f64::from(height) * self.terrain.height, at.y)
    }
}
