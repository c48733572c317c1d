//! A terrain as a piece of ground that a planet meets.

use glam::{DVec2, DVec3, Vec3};

use super::Heightfield;
use crate::Plot;

impl Plot for Heightfield {
    fn extent(&self) -> [DVec3; 2] {
        let bounds = self.bounds();
        [bounds.min, bounds.max]
    }

    fn height_at(&self, at: DVec2) -> f64 {
        self.point_at(at).y
    }

    fn color_at(&self, at: DVec2) -> Vec3 {
        let sample = self.to_samples(at).round().as_uvec2().min(self.heights().size() - 1);
        let weights = self.weights(sample, self.normal_at(at));
        self.terrain.layers.iter().zip(weights.to_array()).map(|(layer, weight)| layer.color * weight).sum()
    }
}
