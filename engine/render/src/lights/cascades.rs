//! Where a sun's shadow maps lie.
//!
//! Cascades end at powers of two metres, each is a sphere whatever way the camera faces, and each is moved
//! in whole texels, in binary64. So a shadow's edge stays where it is while the camera moves and turns.

use glam::{DQuat, DVec3, Vec2, Vec3};
use longshot_scene::{Bounds, Projection, View};
use smallvec::SmallVec;

use crate::camera::Camera;
use crate::preset::Cascades;
use crate::uniforms::MAX_CASCADES;

/// Room round a sphere for snapping, the filter and the fade at a map's edge.
const MARGIN: f64 = 1.06;
/// A map reaches at most this many of its own radii toward the light.
const DEEPEST: f64 = 256.0;
/// The last cascade may stretch over this many doublings to reach the farthest thing.
const LAST_STRETCH: i32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sphere {
    pub centre: DVec3,
    pub radius: f64,
}

impl Sphere {
    /// The radius is rounded up to an eighth of a doubling, so that it rarely changes as things move.
    pub(crate) fn steady(centre: DVec3, radius: f64) -> Self {
        Self { centre, radius: ((radius.max(1e-9).log2() * 8.0).ceil() / 8.0).exp2() }
    }

    pub(crate) fn around(bounds: &Bounds) -> Self {
        Self::steady(bounds.centre(), bounds.radius())
    }

    /// The view of a map of `texels` a side that looks at this sphere from `toward`.
    pub(crate) fn seen_from(&self, toward: Vec3, texels: u32) -> View {
        let rotation: DQuat = View::facing(-toward.as_dvec3());
        let half = self.radius * MARGIN;
        let texel = 2.0 * half / f64::from(texels);
        let position = rotation * (((rotation.inverse() * self.centre) / texel).round() * texel);
        View::new(position, rotation, Projection::Orthographic { height: 2.0 * half, near: -half, far: half })
    }
}

/// Moves a map's near plane back, in doublings, until `casters` are no longer flattened onto it.
pub(crate) fn deepen(view: &mut View, casters: &Bounds) {
    let toward = -view.forward();
    let top = (casters.centre() - view.position).dot(toward) + casters.size().dot(toward.abs()) / 2.0;
    if let Projection::Orthographic { near, .. } = &mut view.projection {
        *near *= (top / -*near).clamp(1.0, DEEPEST).log2().ceil().exp2();
    }
}

/// Each cascade's sphere and the depth at which it ends, for receivers within `depths` and casters within `scene`.
pub(crate) fn fit(
    camera: &Camera,
    depths: Vec2,
    scene: &Bounds,
    preset: &Cascades,
) -> SmallVec<[(Sphere, f64); MAX_CASCADES]> {
    let (view, whole) = (&camera.view, Sphere::around(scene));
    let half_diagonal = view.half_height_at(1.0) * camera.reach();
    let mut cascades = SmallVec::new();
    if !camera.is_perspective() {
        let (middle, half_depth) =
            (f64::from(depths.x + depths.y) * 0.5, f64::from(depths.y - depths.x) * 0.5);
        let seen = Sphere::steady(view.position + view.forward() * middle, half_diagonal.hypot(half_depth));
        cascades.push((if seen.radius < whole.radius { seen } else { whole }, f64::MAX));
        return cascades;
    }

    let nearest = depths.x.max(1e-9).log2().floor() as i32 + 1;
    let farthest = (depths.y.log2().ceil() as i32).max(nearest);
    let (first, stride) = if farthest - nearest < preset.most {
        (nearest, 1)
    } else {
        let first = (farthest - 2 * (preset.most - 1)).min(preset.first_end).max(nearest);
        // Even powers only, so that what comes into view moves no cascade.
        (first + first.rem_euclid(2), 2)
    };
    let mut start = 0.0;
    for index in 0..preset.most {
        let mut power = first + index * stride;
        if index == preset.most - 1 {
            power = farthest.clamp(power, power - stride + LAST_STRETCH);
        }
        let end = f64::from(power).exp2();
        // The smallest sphere through the corners of the slice, which starts early for the blend.
        let middle = ((start * 0.9 + end) * 0.5 * (1.0 + half_diagonal * half_diagonal)).min(end);
        let sphere = Sphere::steady(
            view.position + view.forward() * middle,
            (end - middle).hypot(end * half_diagonal),
        );
        // One map of the whole scene serves for all the rest, unless it would be much coarser.
        if sphere.radius * 1.5 >= whole.radius {
            cascades.push((whole, f64::MAX));
            break;
        }
        cascades.push((sphere, end));
        if power >= farthest {
            break;
        }
        start = end;
    }
    cascades
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, UVec2};

    use super::*;

    const PRESET: Cascades = Cascades { most: 6, first_end: 2, size: 1024 };

    #[test]
    fn a_point_keeps_its_place_in_a_texel_as_the_camera_moves() {
        let origin = DVec3::splat(1e9);
        let scene = Bounds::around(origin, DVec3::splat(5000.0));
        let within_texel = |eye: DVec3, target: DVec3| {
            let camera =
                Camera::new(View::look_at(origin + eye, origin + target, 60.0), UVec2::new(640, 360));
            let (sphere, _) = fit(&camera, Vec2::new(0.1, 9000.0), &scene, &PRESET)[1];
            let map = sphere.seen_from(Vec3::new(0.3, 0.8, 0.5).normalize(), PRESET.size);
            map.pixel_of(map.to_view(origin), DVec2::splat(1024.0)).fract_gl()
        };
        let before = within_texel(DVec3::new(1.0, 2.0, 3.0), DVec3::ZERO);
        assert!(before.abs_diff_eq(within_texel(DVec3::new(1.37, 2.11, 4.9), DVec3::X), 1e-3));
    }

    #[test]
    fn a_model_seen_whole_gets_one_map_of_its_own_size() {
        for size in [0.1, 1e4] {
            let scene = Bounds::around(DVec3::ZERO, DVec3::splat(size / 2.0));
            let camera = Camera::new(View::framing(&scene, 60.0, 1.0), UVec2::splat(512));
            let cascades = fit(&camera, Vec2::new(1.0, 2.6) * size as f32, &scene, &PRESET);
            assert_eq!(cascades.len(), 1);
            assert!(cascades[0].0.radius < scene.radius() * 1.1);
        }
    }
}
