//! A node of the tree of lights, as `shaders/trace/lights.glsl` weighs it.

use glam::{DAffine3, DMat3, DVec3, Vec3, Vec4};
use half::f16;
use longshot_scene::Bounds;
use longshot_scene::frame::{Light, LightKind};
use longshot_scene::sky::luminance;

use crate::layout::{Texel, texel};

const LAMP_BIT: u32 = 1 << 31;
pub(super) const EMITTER_BIT: u32 = 1 << 30;

/// Bounds what some lights send.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    pub bounds: Bounds,
    /// The sum of their greatest candela.
    pub power: f32,
    range: f32,
    /// They send no more of it in a direction than this, times the direction with a 1 after it.
    facing: Vec4,
    /// A leaf with its bit, or the number of a pair of nodes.
    pub below: u32,
}

impl Cluster {
    pub(super) fn of_lamp(light: &Light, index: u32) -> Self {
        let (mut half_size, mut facing) = (Vec3::splat(light.radius), Vec4::W);
        match light.kind {
            LightKind::Rectangle => {
                (half_size, facing) = (light.axes[0].abs() + light.axes[1].abs(), light.direction.extend(0.0))
            }
            LightKind::Spot { outer_angle, .. } => {
                let rim = outer_angle.max(5.0).to_radians().cos();
                facing = light.direction.extend(-rim) / (1.0 - rim);
            }
            _ => {}
        }
        let bounds = Bounds::around(light.position, half_size.as_dvec3());
        Self {
            bounds,
            power: luminance(light.intensity),
            range: light.range,
            facing,
            below: LAMP_BIT | index,
        }
    }

    pub(super) fn of_triangle(corners: [DVec3; 3], nits: f32, is_two_sided: bool) -> Self {
        let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]) * 0.5;
        let facing = if is_two_sided { Vec4::W } else { area.normalize_or_zero().as_vec3().extend(0.0) };
        Self {
            bounds: Bounds::of_points(corners),
            power: nits * area.length() as f32,
            range: f32::MAX,
            facing,
            below: 0,
        }
    }

    /// One of single-sided triangles of 1 nit, as an instance has it.
    pub(super) fn placed(self, transform: &DAffine3, nits: f32, is_two_sided: bool) -> Self {
        let matrix = transform.matrix3;
        let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let area = (0..3).map(|own| axes[own].cross(axes[(own + 1) % 3]).length()).sum::<f64>() / 3.0;
        // Any other transform turns normals by different angles.
        let keeps_angles = (matrix.transpose() * matrix * area.recip()).abs_diff_eq(DMat3::IDENTITY, 1e-4);
        let axis = matrix * self.facing.truncate().as_dvec3() / area.sqrt();
        Self {
            bounds: self.bounds.transformed(transform),
            power: self.power * nits * area as f32,
            facing: if keeps_angles && !is_two_sided {
                axis.as_vec3().extend(self.facing.w)
            } else {
                Vec4::W
            },
            ..self
        }
    }

    /// A sibling for one that has none.
    pub(super) fn dark(self) -> Self {
        Self { power: 0.0, ..self }
    }

    pub(super) fn with(self, other: Self) -> Self {
        let power = (self.power + other.power).min(f32::MAX);
        let axis =
            self.facing.truncate().lerp(other.facing.truncate(), other.power / power.max(f32::MIN_POSITIVE));
        let slack = |facing: Vec4| facing.w + facing.truncate().distance(axis);
        let facing = axis.extend(slack(self.facing).max(slack(other.facing)));
        // Past that, it rules nothing out.
        let facing = if facing.w - axis.length() >= 1.0 { Vec4::W } else { facing };
        Self {
            bounds: self.bounds.union(other.bounds),
            power,
            range: self.range.max(other.range),
            facing,
            below: self.below,
        }
    }

    /// `pairs` and `emitters` are where those start in the table.
    pub(super) fn texels(&self, origin: DVec3, pairs: u32, emitters: u32) -> [Texel; 2] {
        let rounded_up = |value: f32| (value.min(1e38).to_bits() >> 16) + 1;
        let centre = (self.bounds.centre() - origin).as_vec3();
        let radius = self.bounds.radius() as f32 + centre.abs().max_element() * 2e-7;
        let slack = Vec4::W * self.facing.abs().element_sum() * 1e-3;
        let [first, second]: [u32; 2] = bytemuck::cast((self.facing + slack).to_array().map(f16::from_f32));
        let below = match self.below {
            lamp @ LAMP_BIT.. => lamp,
            emitter @ EMITTER_BIT.. => EMITTER_BIT + emitters + 5 * (emitter - EMITTER_BIT),
            pair => pairs + 4 * pair,
        };
        [
            texel(centre, rounded_up(radius) | rounded_up(self.range) << 16),
            [self.power.to_bits(), first, second, below],
        ]
    }
}
