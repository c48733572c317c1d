//! Nested frames of reference, worked out from the authored world alone so that edits can use them.

use glam::DAffine3;
use longshot_ecs::{Edit, Entity, Result, World};

use crate::components::Transform;

/// An entity's authored place in the world, with no pose. It costs the entity's depth.
pub fn world_transform(world: &World, entity: Entity) -> DAffine3 {
    transform_below(world, Some(entity), None)
}

/// Where `entity` is in the frame of `ancestor`.
fn transform_below(world: &World, entity: Option<Entity>, ancestor: Option<Entity>) -> DAffine3 {
    let chain = line_of(world, entity).take_while(|&link| Some(link) != ancestor);
    let locals = chain.filter_map(|link| world.get::<Transform>(link).map(|local| local.to_affine()));
    locals.fold(DAffine3::IDENTITY, |below, local| local * below)
}

/// The entity, then its ancestors.
fn line_of(world: &World, entity: Option<Entity>) -> impl Iterator<Item = Entity> {
    std::iter::successors(entity, |&link| world.parent(link))
}

/// `placed` as seen from `frame`, both in one space; `None` if the frame is squashed flat.
pub fn relative_to(frame: &DAffine3, placed: &DAffine3) -> Option<DAffine3> {
    let determinant = frame.matrix3.determinant();
    let inverse = (determinant != 0.0 && determinant.is_finite()).then(|| frame.matrix3.inverse())?;
    // Subtracting first keeps the digits that an inverted affine would lose far from the origin.
    let translation = inverse * (placed.translation - frame.translation);
    Some(DAffine3::from_mat3_translation(inverse * placed.matrix3, translation)).filter(DAffine3::is_finite)
}

/// How much of its world pose a reparented entity kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a lost pose deserves a warning"]
pub enum Kept {
    Pose,
    /// The rest would have needed shear.
    Position,
    /// The new parent is scaled to nothing, so the local transform stayed.
    Nothing,
}

/// Gives `entity` another parent without moving it in the world.
pub fn reparent(edit: &mut Edit, entity: Entity, parent: Option<Entity>) -> Result<Kept> {
    keeping_pose(edit, entity, parent, |edit| edit.set_parent(entity, parent))
}

/// Runs `relink`, which must put `entity` under `parent`, and corrects its transform so that it stays put.
pub fn keeping_pose(
    edit: &mut Edit,
    entity: Entity,
    parent: Option<Entity>,
    relink: impl FnOnce(&mut Edit) -> Result<()>,
) -> Result<Kept> {
    // Working in the nearest shared frame keeps a cabin's millimetres however far away its ship is.
    let old_line: rustc_hash::FxHashSet<_> = line_of(edit, edit.parent(entity)).collect();
    let shared = line_of(edit, parent).find(|link| old_line.contains(link));
    let [old_frame, new_frame] =
        [edit.parent(entity), parent].map(|frame| transform_below(edit, frame, shared));
    let placed = transform_below(edit, Some(entity), shared);
    let is_spatial = edit.has::<Transform>(entity) || !edit.children(entity).is_empty();
    relink(edit)?;
    if old_frame == new_frame || !is_spatial {
        return Ok(Kept::Pose);
    }
    let Some(local) = relative_to(&new_frame, &placed) else { return Ok(Kept::Nothing) };
    let own = edit.cloned::<Transform>(entity).unwrap_or_default();
    let transform = if old_frame.matrix3 == new_frame.matrix3 {
        Transform { translation: local.translation, ..own }
    } else {
        Transform::from_affine(&local)
    };
    edit.set(entity, transform)?;
    if let Some(change) = relative_to(&new_frame, &old_frame) {
        crate::timeline::reframe::keep_motion(edit, entity, &change, &own)?;
    }
    let tolerance = 1e-9 * transform.scale.abs().max_element();
    Ok(if transform.to_affine().matrix3.abs_diff_eq(local.matrix3, tolerance) {
        Kept::Pose
    } else {
        Kept::Position
    })
}
