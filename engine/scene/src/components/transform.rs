//! Where an entity is.

use glam::{DAffine3, DQuat, DVec3};
use longshot_ecs::Component;

/// Places an entity relative to its parent: scaled, then rotated, then moved.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The position in the parent's frame.
    #[reflect(unit = "m", min = -1e15, max = 1e15)]
    pub translation: DVec3,
    /// The orientation in the parent's frame.
    pub rotation: DQuat,
    /// The size along each of its own axes. A negative value mirrors.
    #[reflect(min = -1e15, max = 1e15)]
    pub scale: DVec3,
}

impl Transform {
    pub const IDENTITY: Self = Self::at(DVec3::ZERO);

    pub const fn at(translation: DVec3) -> Self {
        Self { translation, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    #[inline]
    pub fn to_affine(&self) -> DAffine3 {
        // Files hold rotations rounded to a few digits, which would otherwise scale.
        DAffine3::from_scale_rotation_translation(self.scale, Self::unit(self.rotation), self.translation)
    }

    /// Normalises a rotation, unless rounding is all that is wrong with it.
    #[inline]
    pub(crate) fn unit(rotation: DQuat) -> DQuat {
        if (rotation.length_squared() - 1.0).abs() < 8.0 * f64::EPSILON {
            return rotation;
        }
        DQuat::from_vec4(glam::DVec4::from(rotation).normalize_or(glam::DVec4::W))
    }

    /// The nearest transform to `affine`. Its position is exact; shear is dropped.
    pub fn from_affine(affine: &DAffine3) -> Self {
        let matrix = affine.matrix3;
        let mirror = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale =
            DVec3::new(matrix.x_axis.length() * mirror, matrix.y_axis.length(), matrix.z_axis.length());
        let x = (matrix.x_axis * mirror).try_normalize();
        let x = x.unwrap_or_else(|| matrix.y_axis.cross(matrix.z_axis).normalize_or(DVec3::X));
        let y = matrix.y_axis.reject_from_normalized(x).try_normalize();
        let y = y.or_else(|| matrix.z_axis.cross(x).try_normalize()).unwrap_or(x.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&glam::DMat3::from_cols(x, y, x.cross(y))).normalize();
        Self { translation: affine.translation, rotation, scale }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
