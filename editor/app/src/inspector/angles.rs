//! Rotations as three angles in degrees: yaw about Y, then pitch about X, then roll about Z.

use std::cell::RefCell;

use glam::{DQuat, EulerRot};
use longshot_ecs::Value;

thread_local! {
    /// The angles entered last. Many triples give one rotation, and the user's own must not flip to another.
    static ENTERED: RefCell<(Value, [f64; 3])> = const { RefCell::new((Value::Null, [0.0; 3])) };
}

fn quaternion(rotation: &Value) -> DQuat {
    DQuat::from_array([0, 1, 2, 3].map(|index| rotation[index].as_f64().unwrap_or_default()))
}

pub(super) fn from_rotation(rotation: &Value) -> [f64; 3] {
    let (y, x, z) = quaternion(rotation).to_euler(EulerRot::YXZ);
    // The last digits are the conversion's own rounding.
    [x, y, z].map(|radians| (radians.to_degrees() * 1e9).round() / 1e9 + 0.0)
}

pub(super) fn to_rotation(angles: [f64; 3]) -> Value {
    let [x, y, z] = angles.map(f64::to_radians);
    DQuat::from_euler(EulerRot::YXZ, y, x, z).to_array().map(|part| part + 0.0).into()
}

/// The angles that the user entered for this rotation, or else its usual ones.
pub(super) fn shown(rotation: &Value) -> [f64; 3] {
    ENTERED.with_borrow(|(entered, angles)| {
        let same = !entered.is_null() && quaternion(entered).abs_diff_eq(quaternion(rotation), 1e-7);
        if same { *angles } else { from_rotation(rotation) }
    })
}

/// The angles that the user entered, if `value` is the very rotation that they gave.
pub(super) fn entered(value: &Value) -> Option<[f64; 3]> {
    ENTERED.with_borrow(|(entered, angles)| (entered == value && !value.is_null()).then_some(*angles))
}

pub(super) fn enter(angles: [f64; 3]) -> Value {
    ENTERED.set((to_rotation(angles), angles));
    to_rotation(angles)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_read_back_as_typed_even_past_the_pole() {
        assert_eq!(from_rotation(&to_rotation([10.0, -135.0, 30.5])), [10.0, -135.0, 30.5]);
        assert_eq!(shown(&enter([120.0, 400.0, 0.0])), [120.0, 400.0, 0.0]);
        assert_eq!(shown(&to_rotation([0.0, 90.0, 0.0])), [0.0, 90.0, 0.0]);
    }
}
