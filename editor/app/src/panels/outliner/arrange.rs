//! Reordering and reparenting by dragging rows.

use longshot_ecs::{Edit, Entity, World};
use longshot_scene::{Kept, keeping_pose};

/// Where dragged entities go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Before(Entity),
    Inside(Entity),
    After(Entity),
    /// After everything, at the top level.
    End,
}

impl Place {
    /// For a pointer `height` of the way down the row of `entity`.
    pub(super) fn at(entity: Entity, height: f32) -> Self {
        match height {
            ..0.25 => Self::Before(entity),
            ..0.75 => Self::Inside(entity),
            _ => Self::After(entity),
        }
    }

    /// The parent, and the siblings that are to follow.
    fn resolve(self, world: &World) -> (Option<Entity>, &[Entity]) {
        let beside = |entity, skip| {
            let parent = world.parent(entity);
            (parent, &world.children_of(parent)[world.sibling_index(entity) + skip..])
        };
        match self {
            Self::Before(entity) => beside(entity, 0),
            Self::After(entity) => beside(entity, 1),
            Self::Inside(entity) => (Some(entity), &[]),
            Self::End => (None, &[]),
        }
    }
}

/// Moves `entities` in the order that they are listed in, each keeping its place in the world.
pub(super) fn move_to(edit: &mut Edit, entities: &[Entity], place: Place) -> longshot_ecs::Result<()> {
    let moved: std::collections::HashSet<_> = entities.iter().copied().collect();
    let (parent, following) = place.resolve(edit);
    let next = following.iter().copied().find(|sibling| !moved.contains(sibling));
    let mut tops: Vec<_> =
        entities.iter().copied().filter(|e| !edit.ancestors(*e).any(|a| moved.contains(&a))).collect();
    tops.sort_by_cached_key(|entity| {
        let line: Vec<_> = std::iter::once(*entity).chain(edit.ancestors(*entity)).collect();
        line.into_iter().rev().map(|entity| edit.sibling_index(entity)).collect::<Vec<_>>()
    });
    for entity in tops {
        if keeping_pose(edit, entity, parent, |edit| edit.move_before(entity, parent, next))? != Kept::Pose {
            tracing::warn!(
                "{} kept its position but not its shape, which would need a shear",
                edit.name(entity)
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use longshot_scene::components::Transform;

    use super::*;

    #[test]
    fn dragged_rows_keep_their_order_and_their_place_in_the_world() {
        let mut world = World::new();
        let placed = |x| (Transform { translation: DVec3::X * x, ..Transform::default() },);
        let [a, b, c, d] = [1.0, 2.0, 3.0, 4.0].map(|x| world.edit().spawn("", None, placed(x)).unwrap());
        move_to(&mut world.edit(), &[d, b], Place::After(a)).unwrap();
        assert_eq!(world.roots(), [a, b, d, c]);
        move_to(&mut world.edit(), &[a], Place::Inside(c)).unwrap();
        assert_eq!(world.get::<Transform>(a).unwrap().translation.x, -2.0);
        assert!(move_to(&mut world.edit(), &[c], Place::Inside(a)).is_err());
    }
}
