//! Rays against a terrain's triangles at full detail.

use glam::{DVec3, UVec2};
use smallvec::SmallVec;

use super::{Heightfield, PATCH, Patch, Relief};
use crate::{Bounds, Ray};

/// The nearest hit so far: its distance and the triangle's upward normal.
type Nearest = (f64, DVec3);

impl Heightfield {
    /// Where a ray in the entity's frame first meets the ground from above, and the normal there.
    /// From below the ground is not drawn, and so is not hit.
    pub fn cast_ray(&self, ray: &Ray) -> Option<(f64, DVec3)> {
        let mut nearest = (f64::INFINITY, DVec3::Y);
        self.cast_patch(ray, self.pyramid().root(), &mut nearest);
        nearest.0.is_finite().then_some(nearest)
    }

    fn cast_patch(&self, ray: &Ray, patch: Patch, nearest: &mut Nearest) {
        if patch.level == 0 {
            return self.cast_square(ray, patch.samples()[0], PATCH, self.pyramid().relief(patch), nearest);
        }
        let entry = |child| Some((ray.enters(&self.patch_bounds(child))?, child));
        let mut children: SmallVec<[_; 4]> = self.pyramid().children(patch).filter_map(entry).collect();
        children.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (distance, child) in children {
            if distance < nearest.0 {
                self.cast_patch(ray, child, nearest);
            }
        }
    }

    /// Below a patch nothing is stored, so its range of heights stands for every square within it.
    fn cast_square(&self, ray: &Ray, first: UVec2, cells: u32, relief: Relief, nearest: &mut Nearest) {
        let bounds = Bounds {
            min: self.lifted(first, relief.lowest),
            max: self.lifted(first + cells, relief.highest),
        };
        let on_grid = (first + 1).cmplt(self.heights().size()).all();
        if !on_grid || ray.enters(&bounds).is_none_or(|distance| distance >= nearest.0) {
            return;
        }
        let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];
        if cells > 1 {
            let half = cells / 2;
            return corners
                .into_iter()
                .for_each(|c| self.cast_square(ray, first + c * half, half, relief, nearest));
        }
        let [a, b, c, d] = corners.map(|corner| self.vertex(first + corner));
        for triangle in [[a, c, d], [a, d, b]] {
            let normal = (triangle[1] - a).cross(triangle[2] - a);
            if normal.dot(ray.direction) < 0.0
                && let Some((distance, _)) = ray.meets_triangle(triangle)
                && distance < nearest.0
            {
                *nearest = (distance, normal.normalize_or(DVec3::Y));
            }
        }
    }
}
