//! The triangles in a small part of space, for snapping to them and for keeping clear of them.

use glam::{DAffine3, DVec2, DVec3};
use longshot_ecs::Entity;

use crate::frustum::{Frustum, clip};
use crate::stage::Placed;
use crate::{Bounds, Scene, View};

impl Scene {
    /// The triangles of an entity's mesh that reach behind the rectangle between two pixels, whole and in world space.
    /// A point or a line repeats its last corner.
    pub fn triangles_in_rect(
        &self,
        entity: Entity,
        view: &View,
        size: DVec2,
        corners: [DVec2; 2],
    ) -> impl Iterator<Item = [DVec3; 3]> {
        let frustum = Frustum::behind(view, size, corners);
        let near = self.stage.placed(entity).into_iter().flat_map(move |placed| {
            let local = frustum.to_local(&placed.nominal_transform());
            triangles(placed, move |bounds| local.may_touch(bounds))
        });
        near.filter(move |triangle| !frustum.clip(triangle.iter().copied()).is_empty())
    }

    /// Whether a triangle of any mesh that `accept` lets through reaches into `area`. The inside of a room is free.
    pub fn is_cut(&self, area: &Bounds, accept: impl Fn(Entity, &Bounds) -> bool) -> bool {
        let (centre, half) = (area.centre(), area.size() * 0.5);
        let sides = DVec3::AXES.map(|axis| [axis, -axis].map(|inward| inward.extend(half.dot(axis))));
        let cuts = |placed: &Placed| {
            let frame = placed.nominal_transform();
            let local = crate::relative_to(&frame, &DAffine3::from_translation(centre))
                .map(|seen| Bounds::around(DVec3::ZERO, half).transformed(&seen));
            triangles(placed, move |bounds| local.is_none_or(|local| local.intersects(bounds)))
                .any(|triangle| !clip(sides.as_flattened(), centre, triangle.into_iter()).is_empty())
        };
        self.is_occupied(area, |entity, bounds| {
            accept(entity, bounds) && self.stage.placed(entity).is_some_and(cuts)
        })
    }
}

/// At least those in the boxes of the mesh's own frame that `enter` accepts.
fn triangles<'a>(
    placed: &'a Placed,
    enter: impl Fn(&Bounds) -> bool + Copy + 'a,
) -> impl Iterator<Item = [DVec3; 3]> + 'a {
    placed.mesh.iter().flat_map(|mesh| &mesh.primitives).flat_map(move |primitive| {
        let (geometry, transform) = (&*primitive.geometry, placed.nominal_transform());
        let positions = geometry.posed_positions(placed.deformation());
        let elements: Box<dyn Iterator<Item = u32>> = match placed.deformation() {
            Some(_) => Box::new(0..geometry.element_count()),
            None => Box::new(geometry.tree().search(enter)),
        };
        elements.map(move |element| {
            let vertices = geometry.element(element);
            let vertices = [0, 1, 2].map(|corner| vertices[corner.min(vertices.len() - 1)] as usize);
            vertices.map(|vertex| transform.transform_point3(positions[vertex].as_dvec3()))
        })
    })
}
