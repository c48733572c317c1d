//! A box round something, along that thing's own axes.

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use longshot_ecs::Entity;
use longshot_scene::{Bounds, Scene};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hull {
    pub origin: DVec3,
    pub axes: DQuat,
    /// From the origin along the axes, in the world's metres.
    pub bounds: Bounds,
}

impl Hull {
    /// Round what an entity and those below it draw; with nothing drawn, its origin.
    pub(crate) fn of(scene: &Scene, entity: Entity, axes: DQuat) -> Self {
        let origin = scene.world_transform(entity).translation;
        let drawn = scene.bounds_along(entity, origin, axes).non_empty();
        Self { origin, axes, bounds: drawn.unwrap_or(Bounds::of_points([DVec3::ZERO])) }
    }

    /// A box of the world.
    pub(crate) fn upright(bounds: &Bounds) -> Self {
        let origin = bounds.centre();
        Self { origin, axes: DQuat::IDENTITY, bounds: Bounds::around(DVec3::ZERO, bounds.size() * 0.5) }
    }

    pub(crate) fn in_world(&self, point: DVec3) -> DVec3 {
        self.origin + self.axes * point
    }

    pub(crate) fn centre(&self) -> DVec3 {
        self.in_world(self.bounds.centre())
    }

    pub(crate) fn corners(&self) -> [DVec3; 8] {
        self.bounds.corners().map(|corner| self.in_world(corner))
    }

    pub(crate) fn world_bounds(&self) -> Bounds {
        self.bounds.transformed(&DAffine3::from_rotation_translation(self.axes, self.origin))
    }

    /// The one of its own six directions that is nearest to `way`, in its own frame.
    pub(crate) fn side_toward(&self, way: DVec3) -> DVec3 {
        let way = self.axes.inverse() * way;
        DVec3::AXES[way.abs().max_position()] * way.signum()
    }

    /// The middle of its lowest side.
    pub(crate) fn base(&self) -> DVec3 {
        self.in_world(self.bounds.centre() + self.side_toward(DVec3::NEG_Y) * self.bounds.size() * 0.5)
    }

    /// Where it stands, in its own frame. An origin within the footprint is kept to: it is a lamp's post, wherever the
    /// arm reaches.
    pub(crate) fn foot(&self) -> DVec3 {
        let Bounds { min, max } = self.bounds;
        let is_within = min.xz().max_element() < 0.0 && max.xz().min_element() > 0.0;
        if is_within { DVec3::ZERO } else { self.bounds.centre() }.with_y(min.y)
    }
}
