//! A move, turn or scaling in the world, and what it does to a transform under any parent.

use glam::{DAffine3, DQuat, DVec3};
use longshot_scene::components::Transform;

use crate::units::Units;

/// The steps that a drag keeps to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Snap {
    pub metres: f64,
    pub degrees: f64,
    pub factor: f64,
}

/// The multiple of `step` nearest to `value`. Dividing by 1000 is exact where multiplying by 0.001 is not.
fn nearest_multiple(value: f64, step: f64) -> f64 {
    let count = (value / step).round();
    if step < 1.0 { count / step.recip() } else { count * step }
}

impl Snap {
    /// The offset near `offset` that takes `from` onto the grid.
    pub(super) fn offset(&self, from: DVec3, offset: DVec3) -> DVec3 {
        (from + offset).map(|value| nearest_multiple(value, self.metres)) - from
    }

    pub(super) fn angle(&self, radians: f64) -> f64 {
        nearest_multiple(radians.to_degrees(), self.degrees).to_radians()
    }

    pub(super) fn factor(&self, factor: f64) -> f64 {
        nearest_multiple(factor, self.factor).max(self.factor)
    }
}

/// What a drag has done since it began.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Move(DVec3),
    /// In radians, about the pivot.
    Turn {
        axis: DVec3,
        angle: f64,
    },
    /// From the pivot, along the axes of `orientation`.
    Scale {
        orientation: DQuat,
        factors: DVec3,
    },
}

impl Change {
    pub(super) const NONE: Self = Self::Move(DVec3::ZERO);

    pub(super) fn does_nothing(&self) -> bool {
        match *self {
            Change::Move(offset) => offset == DVec3::ZERO,
            Change::Turn { angle, .. } => angle.abs() < 1e-12,
            Change::Scale { factors, .. } => factors.abs_diff_eq(DVec3::ONE, 1e-12),
        }
    }

    /// What to show beside the pointer.
    pub(super) fn readout(&self, units: Units) -> String {
        let per_axis = |values: DVec3, idle: f64, show: &dyn Fn(f64) -> String| {
            let changed =
                ["X", "Y", "Z"].into_iter().zip(values.to_array()).filter(|(_, v)| (v - idle).abs() > 1e-9);
            let parts: Vec<_> = changed.map(|(name, value)| format!("{name} {}", show(value))).collect();
            if parts.is_empty() { show(idle) } else { parts.join("   ") }
        };
        match *self {
            Change::Move(offset) => per_axis(offset, 0.0, &|length| {
                format!("{}{}", if length < 0.0 { "" } else { "+" }, units.length(length))
            }),
            Change::Turn { angle, .. } => format!("{:+.1}°", angle.to_degrees()),
            Change::Scale { factors: all, .. } if all == DVec3::splat(all.x) => format!("×{:.3}", all.x),
            Change::Scale { factors, .. } => per_axis(factors, 1.0, &|factor| format!("×{factor:.3}")),
        }
    }
}

/// An entity's place when a drag began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub local: Transform,
    pub parent: DAffine3,
}

impl Placed {
    pub(crate) fn position(&self) -> DVec3 {
        self.parent.transform_point3(self.local.translation)
    }

    /// Its axes in the world, free of the shear that an unevenly scaled parent gives.
    pub(crate) fn orientation(&self) -> DQuat {
        (self.parent_rotation() * self.mirrored(self.local.rotation)).normalize()
    }

    /// The transform that has `orientation` in the world, and the same position and scale.
    pub(crate) fn facing(&self, orientation: DQuat) -> Transform {
        let rotation = self.mirrored(self.parent_rotation().inverse() * orientation).normalize();
        Transform { rotation, ..self.local }
    }

    /// The transform that is `offset` further on in the world. A flattened parent allows no move.
    pub(crate) fn moved(&self, offset: DVec3) -> Transform {
        let local = Some(self.parent.matrix3.inverse() * offset).filter(|local| local.is_finite());
        let (from, by) = (self.local.translation, local.unwrap_or_default());
        // What is a whole number of nanometres but for the rounding of this sum is made one, so that 0 is not 1e-16.
        let (sum, noise) = (from + by, from.abs().max(by.abs()) * 4.0 * f64::EPSILON);
        let tidy = (sum * 1e9).round() / 1e9 + 0.0;
        let is_noise =
            (tidy - sum).abs().cmple(noise) & noise.cmplt(DVec3::splat(1e-12)) & by.cmpne(DVec3::ZERO);
        Transform { translation: DVec3::select(is_noise, tidy, sum), ..self.local }
    }

    /// Only the fields that `change` is about are written, so a turn never disturbs the scale.
    pub(crate) fn after(&self, change: &Change, pivot: DVec3) -> Transform {
        let arm = self.position() - pivot;
        match *change {
            _ if change.does_nothing() => self.local,
            Change::Move(offset) => self.moved(offset),
            Change::Turn { axis, angle } => {
                let turn = DQuat::from_axis_angle(axis, angle);
                Transform {
                    rotation: self.facing(turn * self.orientation()).rotation,
                    ..self.moved(turn * arm - arm)
                }
            }
            Change::Scale { orientation, factors } => {
                let stretched = orientation * (orientation.inverse() * arm * factors);
                // Each of its own axes takes the factor of the gizmo's axis that is nearest.
                let relative = orientation.inverse() * self.orientation();
                let own = DVec3::AXES.map(|axis| factors[(relative * axis).abs().max_position()]);
                Transform { scale: self.local.scale * DVec3::from(own), ..self.moved(stretched - arm) }
            }
        }
    }

    fn parent_rotation(&self) -> DQuat {
        Transform::from_affine(&self.parent).rotation
    }

    /// A rotation as seen through the parent's mirror, which decomposition puts on X.
    fn mirrored(&self, rotation: DQuat) -> DQuat {
        let [x, y, z, w] = rotation.to_array();
        if self.parent.matrix3.determinant() < 0.0 { DQuat::from_xyzw(x, -y, -z, w) } else { rotation }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn under(scale: DVec3) -> Placed {
        let parent =
            DAffine3::from_scale_rotation_translation(scale, DQuat::from_rotation_z(0.7), DVec3::splat(3.0));
        let local = Transform {
            translation: DVec3::X,
            rotation: DQuat::from_rotation_x(0.4),
            scale: DVec3::new(1.0, 2.0, 3.0),
        };
        Placed { local, parent }
    }

    #[test]
    fn turning_under_an_unevenly_scaled_parent_leaves_scale_and_position_alone() {
        let placed = under(DVec3::new(1.0, 5.0, 0.2));
        let after = placed.after(&Change::Turn { axis: DVec3::Y, angle: 1.0 }, placed.position());
        assert_eq!((after.scale, after.translation), (placed.local.scale, placed.local.translation));
        assert!((after.rotation.angle_between(placed.local.rotation) - 1.0).abs() < 1e-9);
    }

    #[test]
    fn a_turn_about_a_shared_pivot_is_that_turn_in_the_world_even_under_a_mirror() {
        for scale in [DVec3::splat(2.0), DVec3::new(2.0, -2.0, 2.0)] {
            let placed = under(scale);
            let after = placed.after(&Change::Turn { axis: DVec3::Y, angle: 1.0 }, DVec3::ZERO);
            let expected = DAffine3::from_rotation_y(1.0) * placed.parent * placed.local.to_affine();
            assert!((placed.parent * after.to_affine()).abs_diff_eq(expected, 1e-9));
        }
    }

    #[test]
    fn readouts_name_only_what_changed() {
        assert_eq!(
            Change::Move(DVec3::new(1.5, 0.0, -0.002)).readout(Units::Metric),
            "X +1.500 m   Z -2.0 mm"
        );
        let scale = |factors| Change::Scale { orientation: DQuat::IDENTITY, factors }.readout(Units::Metric);
        assert_eq!([scale(DVec3::splat(2.0)), scale(DVec3::new(1.0, 0.5, 1.0))], ["×2.000", "Y ×0.500"]);
    }
}
