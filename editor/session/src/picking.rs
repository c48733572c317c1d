//! What is under a pixel, and where new things go.

use glam::{DVec2, DVec3};
use longshot_ecs::Entity;
use longshot_scene::{Bounds, Hit, Projection, Ray, Scene, View};

use crate::{Session, Viewport, ViewportId};

/// With no surface in sight, new things go this far ahead.
const PLACING_DISTANCE: f64 = 5.0;
/// The plane y = 0 takes new things up to this many times the eye's height above it away.
const GRID_REACH: f64 = 12.0;
/// A box feels for the ground with this many rays along each side of its footprint.
const FEELERS: u32 = 5;

/// Where a ray meets a mesh or the environment's ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surface {
    pub position: DVec3,
    /// On the ray's side.
    pub normal: DVec3,
    pub distance: f64,
}

/// The first surface along `ray`, among the ground and the entities that `counts`.
pub(crate) fn surface_along(scene: &Scene, ray: &Ray, counts: impl Fn(Entity) -> bool) -> Option<Surface> {
    hit_or_ground(scene, ray, scene.cast_ray(ray, counts))
}

/// The nearer of a `hit` of `ray` and the ground.
pub(crate) fn hit_or_ground(scene: &Scene, ray: &Ray, hit: Option<Hit>) -> Option<Surface> {
    let mesh = hit.map(|hit| (hit.distance, hit.normal));
    let ground = scene.look().ground.and_then(|ground| ray.meets_plane(DVec3::Y * ground.height, DVec3::Y));
    let (distance, normal) = mesh
        .into_iter()
        .chain(ground.map(|d| (d, DVec3::Y * -ray.direction.y.signum())))
        .min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Surface { position: ray.at(distance), normal, distance })
}

/// Where a box feels for the ground from: across its top, so that something half sunk comes back up.
pub fn feelers(&bounds: &Bounds) -> impl Iterator<Item = DVec3> + use<> {
    // Just inside the footprint, so that a wall beside it is not taken for ground.
    let part = |step: u32| 0.001 + 0.998 * f64::from(step) / f64::from(FEELERS - 1);
    (0..FEELERS * FEELERS).map(move |feeler| {
        bounds.min + bounds.size() * DVec3::new(part(feeler % FEELERS), 0.999, part(feeler / FEELERS))
    })
}

/// The ray through a pixel, from where drawing begins.
pub(crate) fn visible_ray(view: &View, pixel: DVec2, size: DVec2) -> Ray {
    let ray = view.ray(pixel, size);
    let near = match view.projection {
        Projection::Perspective { near, .. } => near / ray.direction.dot(view.forward()),
        Projection::Orthographic { .. } => 0.0,
    };
    Ray { origin: ray.at(near.max(view.cut_off(&ray))), ..ray }
}

/// The first surface that a view draws at a pixel, among the ground and the entities that `counts`.
pub(crate) fn surface_seen(
    scene: &Scene,
    view: &View,
    pixel: DVec2,
    size: DVec2,
    counts: impl Fn(Entity) -> bool,
) -> Option<Surface> {
    surface_along(scene, &visible_ray(view, pixel, size), counts)
        .filter(|surface| view.keeps(surface.position))
}

/// The mesh drawn at a pixel, among the entities that `counts`.
pub(crate) fn drawn_at(
    scene: &Scene,
    view: &View,
    pixel: DVec2,
    size: DVec2,
    counts: impl Fn(Entity) -> bool,
) -> Option<Hit> {
    let hit = scene.pick(view, size, pixel, counts)?;
    let in_depth =
        !matches!(view.projection, Projection::Orthographic { near, far, .. } if hit.distance > far - near);
    // The ground hides what is under it, but not what lies flush on it.
    let buried = scene.look().ground.is_some_and(|ground| {
        view.ray(pixel, size).origin.y > ground.height && hit.position.y < ground.height - 1e-6 * hit.distance
    });
    (in_depth && !buried).then_some(hit)
}

impl Session {
    /// The very mesh drawn at a pixel of a viewport, in logical pixels from its top left corner.
    pub fn pick(&self, viewport: ViewportId, pixel: DVec2) -> Option<Hit> {
        let viewport = self.viewports.get(viewport)?;
        drawn_at(self.active().scene(), &viewport.view(), pixel, viewport.rect.size, |_| true)
    }

    /// Where to stand something dropped at a pixel: on the surface there, else on the grid if that is
    /// near, else in the air ahead.
    pub fn placement_at(&self, viewport: ViewportId, pixel: DVec2) -> DVec3 {
        let viewport = self.viewports.get(viewport).unwrap_or(self.viewports.main());
        let surface =
            surface_seen(self.active().scene(), &viewport.view(), pixel, viewport.rect.size, |_| true);
        surface.map_or_else(|| placement_in_the_open(viewport, pixel), |surface| surface.position)
    }
}

/// Where to stand something at a pixel that shows no surface.
pub(crate) fn placement_in_the_open(viewport: &Viewport, pixel: DVec2) -> DVec3 {
    let (view, pivot) = (viewport.view(), viewport.camera.pivot());
    let ray = visible_ray(&View { section: None, ..view }, pixel, viewport.rect.size);
    let on_grid = ray.meets_plane(DVec3::ZERO, DVec3::Y);
    ray.at(match view.projection {
        Projection::Perspective { .. } => {
            let reach = (view.position.y.abs() * GRID_REACH).min(view.position.distance(pivot) * GRID_REACH);
            on_grid.filter(|distance| *distance < reach).unwrap_or(PLACING_DISTANCE)
        }
        Projection::Orthographic { .. } => {
            on_grid.or(ray.meets_plane(pivot, view.forward())).unwrap_or_default()
        }
    })
}
