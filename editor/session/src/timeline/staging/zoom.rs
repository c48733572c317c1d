//! Tells the keys of a move across orders of magnitude how far away what they show is.

use glam::{DAffine3, DVec3};
use longshot_scene::timeline::{CameraKey, CameraTrack, LookAt, PathShape, centre_of};
use longshot_scene::{Ray, Scene};

use crate::picking::surface_along;

/// A leg is a zoom if what it shows comes this many times nearer, or goes that much farther.
const RATIO: f64 = 1000.0;

/// Makes a zoom of the legs to and from the key at `index` that span orders of magnitude. `frame` is the keys'.
pub(crate) fn notice(scene: &Scene, frame: &DAffine3, track: &mut CameraTrack, index: usize) {
    for leg in [index, index + 1] {
        let Some([from, to]) = leg.checked_sub(1).and_then(|from| track.keys.get_mut(from..=leg)) else {
            continue;
        };
        let length = from.position.distance(to.position);
        // What is farther than the leg is long says nothing of its scale: the horizon is not what a walker passes.
        let depths = [&*from, &*to]
            .map(|key| depth(scene, frame, key).map_or(length, |depth| depth.min(2.0 * length)));
        let (near, far) = (depths[0].min(depths[1]), depths[0].max(depths[1]));
        if near > 0.0 && far > RATIO * near {
            (from.depth, to.depth, to.path) =
                (Some(depths[0].max(1e-6)), Some(depths[1].max(1e-6)), PathShape::Zoom);
        }
    }
}

/// In the units of `frame`.
fn depth(scene: &Scene, frame: &DAffine3, key: &CameraKey) -> Option<f64> {
    let eye = frame.transform_point3(key.position);
    let along = |way: DVec3| Some(surface_along(scene, &Ray::new(eye, way), |_| true)?.position);
    let seen = match key.look_at {
        Some(LookAt::Point(point)) => frame.transform_point3(point),
        Some(LookAt::Entity(id)) => centre_of(scene, scene.world().entity(id)?),
        None => {
            let ahead = along(frame.transform_vector3(key.rotation? * DVec3::NEG_Z));
            // Looking out over the ground, its height above that gives the scale.
            let height = along(DVec3::NEG_Y).map(|below| eye + (below - eye) * 10.0);
            ahead.into_iter().chain(height).min_by(|a, b| a.distance(eye).total_cmp(&b.distance(eye)))?
        }
    };
    Some(longshot_scene::timeline::point_in(frame, seen)?.distance(key.position))
}
