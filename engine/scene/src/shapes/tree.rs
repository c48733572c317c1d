//! A tree of a trunk, boughs and loose triangles for foliage.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{Vec2, Vec3};
use longshot_ecs::{Component, Reflect};

use crate::asset::{GeometryData, GeometryError, Material, Mesh};

const BARK: Vec3 = Vec3::new(0.085, 0.06, 0.042);
/// Boughs that turn by this from one to the next never line up.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// The habit of a [`Tree`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Crown {
    /// Round, on boughs that rise from a fork.
    #[default]
    Broadleaf,
    /// Pointed, with boughs that droop from a straight trunk.
    Conifer,
}

/// A tree that stands on its entity.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Tree {
    /// Its habit.
    pub crown: Crown,
    /// From the ground to about its top.
    #[reflect(unit = "m", min = 0.001, max = 1000.0)]
    pub height: f32,
    /// About how wide its crown is.
    #[reflect(unit = "m", min = 0.001, max = 1000.0)]
    pub width: f32,
    /// How many triangles its foliage has. Fewer are larger: a hundred do for a distant wood.
    #[reflect(range = 16..=200_000)]
    pub leaves: u32,
    /// The colour of the outermost leaves.
    #[reflect(color)]
    pub color: Vec3,
    /// Each number gives another tree.
    pub seed: u32,
}

impl Default for Tree {
    fn default() -> Self {
        let color = Vec3::new(0.1, 0.17, 0.035);
        Self { crown: Crown::Broadleaf, height: 9.0, width: 7.0, leaves: 12_000, color, seed: 1 }
    }
}

impl Tree {
    /// A dark, pointed tree, as the default is a round one.
    pub fn conifer() -> Self {
        let color = Vec3::new(0.045, 0.09, 0.035);
        Self { crown: Crown::Conifer, height: 14.0, width: 6.5, leaves: 6_000, color, seed: 1 }
    }

    pub(super) fn mesh(&self) -> Result<Mesh, GeometryError> {
        let rng = Rng::with_seed(self.seed.into());
        let mut growth = Growth { tree: self, rng, geometry: GeometryData::default() };
        match self.crown {
            Crown::Broadleaf => growth.broadleaf(),
            Crown::Conifer => growth.conifer(),
        }
        let leafy = Material {
            metallic: 0.0,
            roughness: 0.8,
            specular: 0.2,
            double_sided: true,
            ..Material::default()
        };
        Mesh::new(growth.geometry, leafy)
    }
}

struct Growth<'a> {
    tree: &'a Tree,
    rng: Rng,
    geometry: GeometryData,
}

impl Growth<'_> {
    /// Leaves lie in the shells of clumps, and clumps in the shell of the crown.
    fn broadleaf(&mut self) {
        let &Tree { height, width, leaves, .. } = self.tree;
        let (middle, radii) = (Vec3::Y * 0.62 * height, Vec3::new(0.5 * width, 0.38 * height, 0.5 * width));
        let fork = Vec3::Y * 0.3 * height + self.within_ball().with_y(0.0) * 0.02 * width;
        let girth = 0.02 * height;
        self.limb([Vec3::NEG_Y * 0.05 * height, fork], [1.3 * girth, 0.85 * girth]);
        let clumps = (leaves / 40).clamp(8, 48);
        let reach = 0.8 / (clumps as f32).powf(0.25);
        let size = (14.0 * radii.x * (radii.x + radii.y) / leaves as f32).sqrt() * 0.6;
        for clump in 0..clumps {
            let up = 1.0 - 1.65 * (clump as f32 + 0.5) / clumps as f32;
            let level = Vec2::from_angle(clump as f32 * GOLDEN_ANGLE) * (1.0 - up * up).sqrt();
            let centre = Vec3::new(level.x, up, level.y) * (1.0 - 0.7 * reach) * self.between(0.65, 1.15);
            if leaves > 1000 && clump % 2 == 0 {
                let tip = middle + centre * radii;
                let elbow = fork.lerp(tip, 0.5) * Vec3::new(0.6, 1.0, 0.6);
                self.limb([fork - Vec3::Y * girth, elbow], [0.5 * girth, 0.25 * girth]);
                self.limb([elbow, tip], [0.25 * girth, 0.05 * girth]);
            }
            let tone = self.between(0.75, 1.15);
            for _ in (clump..leaves).step_by(clumps as usize) {
                let outward = self.within_ball().normalize_or(Vec3::Y);
                let spot = centre + outward * Vec3::new(1.0, 0.7, 1.0) * reach * self.between(0.45, 1.0);
                let normal = (outward * 0.5 + spot + Vec3::Y * 0.3).normalize_or(Vec3::Y);
                let facing = (normal + self.within_ball() * 0.9).normalize_or(normal);
                let along = facing.cross(self.within_ball()).normalize_or(Vec3::X) * size;
                let shade = tone * spot.length().clamp(0.45, 1.0);
                self.leaf(
                    middle + spot * radii - along * 0.5,
                    along * 1.4,
                    facing.cross(along) * 0.5,
                    normal,
                    shade,
                );
            }
        }
    }

    /// Sprays of needles fan out along each bough, and hang from it.
    fn conifer(&mut self) {
        let &Tree { height, width, leaves, .. } = self.tree;
        self.limb([Vec3::NEG_Y * 0.05 * height, Vec3::Y * height], [0.016 * height, 0.0]);
        let boughs = leaves.min(170);
        let sprays = leaves.div_ceil(boughs);
        for bough in 0..boughs {
            let down = ((bough as f32 + 0.5) / boughs as f32).powf(0.75);
            let level = Vec2::from_angle(bough as f32 * GOLDEN_ANGLE + self.between(-0.4, 0.4));
            let (outward, aside) = (Vec3::new(level.x, 0.0, level.y), Vec3::new(level.y, 0.0, -level.x));
            let length = 0.5 * width * (0.04 + 0.96 * down) * self.between(0.75, 1.1);
            let root = Vec3::Y * height * (0.99 - 0.8 * down);
            let droop = 0.15 + 0.5 * down;
            let at = |along: f32| root + (outward - Vec3::Y * droop * (1.3 - 0.6 * along)) * along * length;
            let (normal, tone) = ((outward + Vec3::Y * 0.7).normalize(), self.between(0.75, 1.1));
            if sprays == 1 {
                let breadth = aside * length * (14.0 / boughs as f32).sqrt();
                let base = root + Vec3::Y * 0.35 * length;
                self.leaf(base, at(1.0) - Vec3::Y * 0.2 * length - base, breadth, normal, 0.75 * tone);
                continue;
            }
            let size = (length + 0.08 * width) * 1.25 / (sprays as f32).sqrt();
            for _ in (bough..leaves).step_by(boughs as usize) {
                let (along, fan) = (self.between(0.0, 0.85).sqrt() * 0.95, self.between(-1.0, 1.0));
                let heading = outward * 0.7 + aside * fan - Vec3::Y * self.between(0.1, 0.9);
                let spot = at(along) + aside * fan * 0.22 * length * (along * PI).sin();
                let breadth =
                    heading.cross(normal + self.within_ball() * 0.7).normalize_or(aside) * 0.28 * size;
                self.leaf(spot, heading.normalize() * size, breadth, normal, tone * (0.4 + 0.6 * along));
            }
        }
    }

    /// A triangle from a base to a tip. It is shaded by the crown's `normal`, so that the crown is lit as a whole.
    fn leaf(&mut self, base: Vec3, to_tip: Vec3, half_base: Vec3, normal: Vec3, shade: f32) {
        let side = half_base * half_base.cross(to_tip).dot(normal).signum();
        let color = self.tree.color * shade * Vec3::new(self.between(0.8, 1.25), self.between(0.9, 1.1), 1.0);
        let first = self.geometry.positions.len() as u32;
        for corner in [base - side, base + side, base + to_tip] {
            self.vertex(corner, normal, color);
        }
        self.geometry.indices.extend(first..first + 3);
    }

    fn limb(&mut self, ends: [Vec3; 2], radii: [f32; 2]) {
        let sides = if self.tree.leaves > 1000 { 7 } else { 3 };
        let axis = (ends[1] - ends[0]).normalize_or(Vec3::Y);
        let (across, first) = (axis.any_orthonormal_vector(), self.geometry.positions.len() as u32);
        for side in 0..sides {
            let turn = Vec2::from_angle(TAU * side as f32 / sides as f32);
            let (normal, color) =
                (across * turn.x + axis.cross(across) * turn.y, BARK * self.between(0.7, 1.2));
            for (end, radius) in ends.into_iter().zip(radii) {
                self.vertex(end + normal * radius, normal, color);
            }
            let [a, b] = [side, (side + 1) % sides].map(|side| first + 2 * side);
            self.geometry.indices.extend([a, b, a + 1, b, b + 1, a + 1]);
        }
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3, color: Vec3) {
        self.geometry.positions.push(position);
        self.geometry.normals.push(normal);
        self.geometry.colors.push(color.min(Vec3::ONE).extend(1.0));
    }

    fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.rng.f32()
    }

    fn within_ball(&mut self) -> Vec3 {
        loop {
            let point = Vec3::from([(); 3].map(|()| self.between(-1.0, 1.0)));
            if point.length_squared() <= 1.0 {
                return point;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_has_about_its_size_and_its_count_of_leaves() {
        for crown in [Crown::Broadleaf, Crown::Conifer] {
            for leaves in [100, 171, 5_000] {
                let mesh =
                    Tree { crown, leaves, height: 10.0, width: 6.0, ..Tree::default() }.mesh().unwrap();
                let (bounds, wood) = (mesh.bounds(), mesh.triangle_count() - leaves as usize);
                assert!((8.5..12.0).contains(&bounds.max.y), "{crown:?} {leaves} {bounds:?}");
                assert!((4.5..9.0).contains(&(bounds.max.x - bounds.min.x)), "{crown:?} {leaves} {bounds:?}");
                assert!(bounds.min.y < 0.0 && wood < leaves as usize / 5);
            }
        }
    }

    #[test]
    fn the_seed_alone_chooses_the_tree() {
        let bounds = |seed| Tree { seed, ..Tree::default() }.mesh().unwrap().bounds();
        assert_eq!(bounds(1), bounds(1));
        assert_ne!(bounds(1), bounds(2));
    }
}
