//! A model's primitives where they stand, for formats that have no hierarchy, skins or morphs.

use glam::{DAffine3, DMat3, DVec3, Vec3};
use longshot_scene::asset::{Model, Primitive};

use crate::error::{Cause, Parsed};
use crate::{Destination, limits};

/// One primitive in the world's space.
pub(crate) struct Posed<'a> {
    pub(crate) node: u32,
    pub(crate) primitive: &'a Primitive,
    pub(crate) positions: Vec<DVec3>,
    /// Empty if it has none.
    pub(crate) normals: Vec<Vec3>,
    /// Whether its faces must be turned over to keep their fronts.
    pub(crate) is_mirrored: bool,
}

/// Calls `write` with all that is drawn, at rest. It fails at once if `bytes` of them all are past the limit.
pub(crate) fn each_posed<'a>(
    model: &'a Model,
    to: &Destination,
    bytes: impl Fn(&Primitive) -> usize,
    mut write: impl FnMut(Posed<'a>) -> Parsed<()>,
) -> Parsed<()> {
    let (mut frames, mut hidden, mut drawn) = (Vec::<DAffine3>::new(), Vec::<bool>::new(), Vec::new());
    for (index, node) in (0..).zip(&model.nodes) {
        let parent = node.parent.map(|parent| parent as usize);
        frames.push(parent.map_or(DAffine3::IDENTITY, |parent| frames[parent]) * node.transform.to_affine());
        hidden.push(node.hidden || parent.is_some_and(|parent| hidden[parent]));
        let mesh = node.mesh.filter(|_| !hidden[index as usize]);
        drawn.extend(mesh.map(|mesh| (index, node, &model.meshes[mesh as usize])));
    }
    let size: u64 = drawn.iter().flat_map(|(.., mesh)| &mesh.primitives).map(|own| bytes(own) as u64).sum();
    if size > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 30;
        return Err(Cause::TooLarge(format!(
            "with every instance written out, it would be larger than {limit} GiB"
        )));
    }
    let lost = [
        (model.animations.len(), "animation"),
        (model.cameras.len(), "cameras"),
        (model.lights.len(), "lights"),
    ];
    let lost: Vec<_> = lost.into_iter().filter_map(|(count, what)| (count > 0).then_some(what)).collect();
    if !lost.is_empty() {
        to.warn(format!("the format has no place for the scene's {}", lost.join(", ")));
    }

    for (done, &(index, node, mesh)) in drawn.iter().enumerate() {
        to.progress.step(0.3..0.9, done, drawn.len())?;
        let (frame, skin) = (frames[index as usize], node.skin.map(|skin| &model.skins[skin as usize]));
        let unbinds = skin
            .iter()
            .flat_map(|skin| skin.inverse_binds.iter().copied())
            .chain(std::iter::repeat(DAffine3::IDENTITY));
        let joints = skin.iter().flat_map(|skin| &skin.joints).zip(unbinds);
        let joints: Vec<_> = joints.map(|(&joint, unbind)| frames[joint as usize] * unbind).collect();
        for primitive in &mesh.primitives {
            let geometry = &primitive.geometry;
            let (mut positions, mut normals) = (geometry.positions.clone(), geometry.normals.clone());
            for (target, &weight) in geometry.morph_targets.iter().zip(&mesh.morph_weights) {
                let pairs = positions
                    .iter_mut()
                    .zip(&target.positions)
                    .chain(normals.iter_mut().zip(&target.normals));
                pairs.for_each(|(own, offset)| *own += *offset * weight);
            }
            let frame_of = |vertex: usize| {
                if joints.is_empty() || geometry.joints.is_empty() {
                    return frame;
                }
                geometry.influences(vertex).fold(DAffine3::ZERO, |sum, (joint, weight)| {
                    let (own, weight) = (joints.get(usize::from(joint)).unwrap_or(&frame), f64::from(weight));
                    DAffine3::from_mat3_translation(
                        sum.matrix3 + own.matrix3 * weight,
                        sum.translation + own.translation * weight,
                    )
                })
            };
            let turned = |(vertex, normal): (usize, &Vec3)| {
                let matrix @ DMat3 { x_axis: x, y_axis: y, z_axis: z } = frame_of(vertex).matrix3;
                let cofactors =
                    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.determinant().signum();
                (cofactors * normal.as_dvec3()).normalize_or(DVec3::Y).as_vec3()
            };
            write(Posed {
                node: index,
                primitive,
                is_mirrored: !positions.is_empty() && frame_of(0).matrix3.determinant() < 0.0,
                normals: normals.iter().enumerate().map(turned).collect(),
                positions: positions
                    .iter()
                    .enumerate()
                    .map(|(at, own)| frame_of(at).transform_point3(own.as_dvec3()))
                    .collect(),
            })?;
        }
    }
    Ok(())
}
