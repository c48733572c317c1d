//! The matrices and quaternions that files hold, as transforms.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};
use longshot_scene::asset::{ChannelTarget, Model, Up};
use longshot_scene::components::Transform;

use crate::error::{Parsed, ensure};

/// The most that a [`Transform`]'s fields take.
const LARGEST: f64 = 1e15;
/// The cosine between two axes up to which they count as square. Matrices are often written with few digits.
const SHEAR_TOLERANCE: f64 = 1e-3;

pub(crate) fn affine(matrix: DMat4) -> DAffine3 {
    DAffine3::from_mat3_translation(DMat3::from_mat4(matrix), matrix.w_axis.truncate())
}

pub(crate) fn unit_rotation(xyzw: [f64; 4]) -> DQuat {
    DVec4::from(xyzw).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// Whether a [`Transform`] cannot hold `matrix`.
pub(crate) fn has_shear(matrix: &DAffine3) -> bool {
    let axes = [0, 1, 2].map(|axis| matrix.matrix3.col(axis).normalize_or_zero());
    (0..3).any(|axis| axes[axis].dot(axes[(axis + 1) % 3]).abs() > SHEAR_TOLERANCE)
}

/// An outer and an inner transform whose product is `matrix`, shear and all: its singular value decomposition.
pub(crate) fn without_shear(matrix: &DAffine3) -> [Transform; 2] {
    // One-sided Jacobi: turns pairs of axes until all are square to each other.
    let (mut square, mut turned) = (matrix.matrix3, DQuat::IDENTITY);
    for axis in (0..3).cycle().take(36) {
        let (a, b) = (square.col((axis + 1) % 3), square.col((axis + 2) % 3));
        let angle = (2.0 * a.dot(b) / (a.length_squared() - b.length_squared())).atan() / 2.0;
        let turn = DQuat::from_axis_angle(DVec3::AXES[axis], if angle.is_nan() { 0.0 } else { angle });
        (square, turned) = (square * DMat3::from_quat(turn), turned * turn);
    }
    let outer = Transform::from_affine(&DAffine3::from_mat3_translation(square, matrix.translation));
    [outer, Transform { rotation: turned.conjugate().normalize(), ..Transform::IDENTITY }]
}

pub(crate) fn check(transform: &Transform) -> Parsed<()> {
    let is_sane = |vector: DVec3| vector.abs().cmple(DVec3::splat(LARGEST)).all();
    let is_finite =
        is_sane(transform.translation) && is_sane(transform.scale) && transform.rotation.is_finite();
    ensure!(is_finite, "its transform is not a finite number of at most {LARGEST:e}");
    Ok(())
}

/// A product of operations. It stays in parts for as long as it can, which keeps the signs of scales, and the
/// rotation of what is scaled to nothing.
#[derive(Clone, Copy)]
pub(crate) enum Product {
    Parts(Transform),
    Matrix(DAffine3),
}

impl Product {
    pub(crate) fn matrix(self) -> DAffine3 {
        match self {
            Self::Parts(parts) => parts.to_affine(),
            Self::Matrix(matrix) => matrix,
        }
    }

    pub(crate) fn parts(self) -> Transform {
        match self {
            Self::Parts(parts) => parts,
            Self::Matrix(matrix) => Transform::from_affine(&matrix),
        }
    }

    pub(crate) fn times(self, inner: Self) -> Self {
        match (self, inner) {
            (Self::Parts(a), Self::Parts(b))
                if b.rotation == DQuat::IDENTITY || a.scale == DVec3::splat(a.scale.x) =>
            {
                let translation = a.translation + a.rotation * (a.scale * b.translation);
                Self::Parts(Transform {
                    translation,
                    rotation: a.rotation * b.rotation,
                    scale: a.scale * b.scale,
                })
            }
            _ => Self::Matrix(self.matrix() * inner.matrix()),
        }
    }
}

/// The values of the three channels that take `node` through `keys`.
pub(crate) fn keyed(node: u32, keys: &[Transform]) -> [(ChannelTarget, Vec<f64>); 3] {
    let mut last = DQuat::IDENTITY;
    let rotations = keys.iter().flat_map(|key| {
        last = if key.rotation.dot(last) < 0.0 { -key.rotation } else { key.rotation };
        last.to_array()
    });
    [
        (
            ChannelTarget::Translation { node },
            keys.iter().flat_map(|key| key.translation.to_array()).collect(),
        ),
        (ChannelTarget::Rotation { node }, rotations.collect()),
        (ChannelTarget::Scale { node }, keys.iter().flat_map(|key| key.scale.to_array()).collect()),
    ]
}

/// The turn that takes `up` to +Y.
pub(crate) fn standing_up(up: Up) -> DQuat {
    match up {
        Up::Y => DQuat::IDENTITY,
        Up::Z => DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2),
    }
}

/// Turns and scales a whole model about its origin. It adds no node, so overrides fit before and after.
pub(crate) fn convert(model: &mut Model, turn: DQuat, scale: f64) {
    if turn == DQuat::IDENTITY && scale == 1.0 {
        return;
    }
    for Transform { translation, rotation, scale: own } in
        model.nodes.iter_mut().filter(|node| node.parent.is_none()).map(|node| &mut node.transform)
    {
        (*translation, *rotation, *own) = (turn * *translation * scale, turn * *rotation, *own * scale);
    }
    let nodes = &model.nodes;
    let is_root = |node: u32| nodes.parent(node).is_none();
    for channel in model.animations.iter_mut().flat_map(|animation| &mut animation.channels) {
        // All three are linear, so they hold for a spline's tangents too.
        match channel.target {
            ChannelTarget::Translation { node } if is_root(node) => {
                for key in channel.values.as_chunks_mut().0 {
                    *key = (turn * DVec3::from(*key) * scale).into();
                }
            }
            ChannelTarget::Rotation { node } if is_root(node) => {
                for key in channel.values.as_chunks_mut().0 {
                    *key = (turn * DQuat::from_array(*key)).to_array();
                }
            }
            ChannelTarget::Scale { node } if is_root(node) => {
                channel.values.iter_mut().for_each(|value| *value *= scale);
            }
            _ => {}
        }
    }
}
