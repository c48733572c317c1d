//! The surface under a path.

use glam::DVec3;
use longshot_ecs::Entity;

use crate::{Ray, Scene};

/// A hill is looked for up to this many steps above a path.
const HIGHEST: f64 = 1e5;

/// The place to stand for `point`, among the scene's ground and the entities that `counts`. What rises no more than
/// `step` is stepped onto. With nothing there, it is the point itself.
pub(super) fn under(
    scene: &Scene,
    point: DVec3,
    up: DVec3,
    step: f64,
    counts: impl Fn(Entity) -> bool,
) -> DVec3 {
    let start = point + up * step;
    let (down, upward) = (Ray::new(start, -up), Ray::new(start, up));
    let level = |ray: &Ray| ray.meets_plane(DVec3::Y * scene.look().ground?.height, DVec3::Y);
    let below = scene.cast_ray(&down, &counts).map(|hit| hit.distance);
    let below = below.into_iter().chain(level(&down)).reduce(f64::min);
    // A path that cuts through a hill is lifted onto it, and one that passes under a roof or a tree is not. Rays see only
    // the fronts of faces, so a top with no underside below it is that of something that the path is in.
    let ceiling = scene.cast_ray(&upward, &counts);
    let room = ceiling.map_or(HIGHEST * step, |hit| hit.distance * (1.0 - 1e-6));
    let top = scene.cast_ray(&Ray::new(upward.at(room), -up), &counts).filter(|hit| hit.distance < room);
    // Ground that is drawn from both sides looks like a roof.
    let sheet = ceiling.filter(|hit| {
        scene.solid(hit.entity).is_some() || below.is_none_or(|below| hit.distance < below - step)
    });
    let above = top.map(|hit| room - hit.distance).or(sheet.map(|hit| hit.distance));
    let buried = || level(&upward).filter(|_| below.is_none());
    let rise = above.or_else(buried).or(below.map(|below| -below));
    rise.map_or(point, |rise| start + up * rise)
}
