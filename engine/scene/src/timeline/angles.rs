//! Rotations as three angles in degrees, which unlike a quaternion can count whole turns.

use glam::{DQuat, DVec3, EulerRot};

use super::PropertyTrack;

/// The rotation by yaw about Y, then pitch about X, then roll about Z.
pub fn rotation_of(angles: DVec3) -> DQuat {
    let DVec3 { x, y, z } = angles.map(f64::to_radians);
    DQuat::from_euler(EulerRot::YXZ, y, x, z)
}

/// Of all the angles that give `rotation`, those nearest to `near`.
pub fn angles_near(rotation: DQuat, near: DVec3) -> DVec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    let mut usual = DVec3::new(x, y, z).map(f64::to_degrees);
    if usual.x.abs() > 90.0 - 1e-6 {
        // Looking straight up or down, yaw and roll turn about one axis.
        (usual.y, usual.z) = (usual.y + (near.z - usual.z) * usual.x.signum(), near.z);
    }
    let over_the_pole = DVec3::new(180.0 - usual.x, usual.y + 180.0, usual.z + 180.0);
    let [usual, other] =
        [usual, over_the_pole].map(|angles| angles + ((near - angles) / 360.0).round() * 360.0);
    let miss = |angles: DVec3| (angles - near).abs().element_sum();
    let nearest = if miss(other) < miss(usual) - 1e-6 { other } else { usual };
    // The last digits are the conversion's own rounding.
    (nearest * 1e9).round() / 1e9 + 0.0
}

/// A key's quaternion.
pub(super) fn quaternion(numbers: &[f64]) -> Option<DQuat> {
    let numbers = glam::DVec4::from_array(numbers.try_into().ok()?);
    Some(DQuat::from_vec4(numbers.normalize_or(glam::DVec4::W)))
}

impl PropertyTrack {
    /// Gives a rotation's keys as angles. Each quaternion becomes those nearest to the key before.
    pub fn use_angles(&mut self) {
        let mut keys: Vec<_> = self.keys.iter_mut().collect();
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        let mut before = DVec3::ZERO;
        for key in keys {
            if let Some(rotation) = quaternion(&key.value) {
                key.value = angles_near(rotation, before).to_array().into();
            }
            before = key.value[..].try_into().map_or(before, DVec3::from_array);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_angles_keep_their_turns_and_their_side_of_the_pole() {
        for angles in [[0.0, 720.0, 0.0], [120.0, 400.0, -10.0], [90.0, 30.0, 370.0], [-450.0, 5.0, 20.0]] {
            let (angles, off) = (DVec3::from(angles), DVec3::new(20.0, -30.0, 0.0));
            let found = angles_near(rotation_of(angles), angles + off);
            assert!(found.abs_diff_eq(angles, 1e-5), "{angles} {found}");
        }
    }
}
