//! Turning a camera's one quaternion, with +Y up or with no fixed up.

use glam::{DQuat, DVec2, DVec3, EulerRot};

const PITCH_LIMIT: f64 = 89.0_f64.to_radians();

/// Yaw about +Y and pitch about local +X.
fn yaw_pitch(rotation: DQuat) -> (f64, f64) {
    let forward = rotation * DVec3::NEG_Z;
    let level = forward.x.hypot(forward.z);
    // Straight up or down, only the right-hand side still tells the yaw.
    let ahead = if level > 1e-9 { forward } else { DVec3::Y.cross(rotation * DVec3::X) };
    ((-ahead.x).atan2(-ahead.z), forward.y.atan2(level))
}

/// Turns right by `turn.x` and down by `turn.y` radians, with no roll and within the pitch limit.
pub(super) fn turn_upright(rotation: DQuat, turn: DVec2) -> DQuat {
    let (yaw, pitch) = yaw_pitch(rotation);
    DQuat::from_euler(EulerRot::YXZ, yaw - turn.x, (pitch - turn.y).clamp(-PITCH_LIMIT, PITCH_LIMIT), 0.0)
}

/// Turns right about the nearest up axis and down about local +X, without limit.
pub(super) fn turn_free(rotation: DQuat, turn: DVec2) -> DQuat {
    let up = nearest_axis(rotation * DVec3::Y);
    (DQuat::from_axis_angle(up, -turn.x) * rotation * DQuat::from_rotation_x(-turn.y)).normalize()
}

/// The signed world axis with the largest component in `direction`.
pub(super) fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = direction.abs().max_position();
    DVec3::AXES[axis] * direction[axis].signum()
}

/// The turn about local +Z that would level the horizon of the nearest up axis.
pub(super) fn roll_error(rotation: DQuat) -> f64 {
    let up = rotation.inverse() * nearest_axis(rotation * DVec3::Y);
    (-up.x).atan2(up.y)
}

pub(super) fn roll(rotation: DQuat, angle: f64) -> DQuat {
    (rotation * DQuat::from_rotation_z(angle)).normalize()
}
