//! Sorts lights into cells of the view, so that a pixel pays only for those that may reach it.

use std::ops::Range;

use glam::{DVec2, DVec3, UVec2, Vec2};
use longshot_scene::frame::Light;

use super::reach;
use crate::camera::Camera;

/// Mirrors `CLUSTERS` in `shaders/surface/direct.glsl`.
const TILES: UVec2 = UVec2::new(32, 18);
const SLICES: u32 = 64;
const COUNT: usize = (TILES.x * TILES.y * SLICES) as usize;
/// The slices span at most this ratio of depths; the first also takes all that is nearer.
const DEEPEST_RATIO: f64 = 16384.0;

/// The tiles of one slice that one light touches.
struct Span {
    light: u32,
    slice: u32,
    tiles: [Range<u32>; 2],
}

impl Span {
    fn clusters(&self) -> impl Iterator<Item = usize> {
        self.tiles[1].clone().flat_map(move |y| {
            self.tiles[0].clone().map(move |x| ((self.slice * TILES.y + y) * TILES.x + x) as usize)
        })
    }
}

#[derive(Default)]
pub(crate) struct Clusters {
    spans: Vec<Span>,
    /// Where each cluster's list starts, one more entry to end the last, then the lists.
    pub lists: Vec<u32>,
}

impl Clusters {
    /// Drops the lights that touch nothing within `depths` of the view, and lists the rest. Returns the scale
    /// and offset that turn the logarithm of a depth into a slice.
    pub(super) fn fill(&mut self, lights: &mut Vec<Light>, camera: &Camera, depths: Vec2) -> Vec2 {
        let in_view =
            |light: &Light| reach(light).map(|(centre, radius)| (camera.view.to_view(centre), radius));
        let extents =
            lights.iter().filter_map(in_view).map(|(centre, radius)| (-centre.z - radius, radius - centre.z));
        let (near, far) = extents.fold((f64::MAX, 0.0_f64), |all, one| (all.0.min(one.0), all.1.max(one.1)));
        let far = far.min(depths.y.into()).max(1e-6);
        let near = near.max(depths.x.into()).clamp(far / DEEPEST_RATIO, far * 0.5);
        let scale = f64::from(SLICES) / (far / near).log2();
        let slice_at = |depth: f64| (((depth.max(near) / near).log2() * scale) as u32).min(SLICES - 1);
        let start_of = |slice: u32| match slice {
            0 => f64::MIN,
            SLICES => f64::MAX,
            _ => near * (f64::from(slice) / scale).exp2(),
        };
        let clip_from_view = camera.clip_from_view();

        self.spans.clear();
        let mut light = 0;
        lights.retain(|source| {
            let before = self.spans.len();
            let Some((centre, radius)) = in_view(source) else {
                self.spans.extend((0..SLICES).map(|slice| Span {
                    light,
                    slice,
                    tiles: [0..TILES.x, 0..TILES.y],
                }));
                light += 1;
                return true;
            };
            let depth = -centre.z;
            for slice in slice_at(depth - radius)..=slice_at(depth + radius) {
                let front = start_of(slice).max(depth - radius).max(camera.view.near());
                let back = start_of(slice + 1).min(depth + radius);
                if front > back {
                    continue;
                }
                // The sphere's widest circle within the slice, seen at the slice's front and back.
                let half = (radius * radius - (depth.clamp(front, back) - depth).powi(2)).max(0.0).sqrt();
                let corners =
                    [(-half, front), (half, front), (-half, back), (half, back)].map(|(side, depth)| {
                        clip_from_view
                            .project_point3(DVec3::new(centre.x + side, centre.y + side, -depth))
                            .truncate()
                    });
                let tile = |clip: DVec2| {
                    ((clip * 0.5 + 0.5) * TILES.as_dvec2()).clamp(DVec2::ZERO, TILES.as_dvec2())
                };
                let first = tile(corners.into_iter().fold(DVec2::MAX, DVec2::min)).as_uvec2();
                let end = tile(corners.into_iter().fold(DVec2::MIN, DVec2::max)).ceil().as_uvec2();
                if first.cmplt(end).all() {
                    self.spans.push(Span { light, slice, tiles: [first.x..end.x, first.y..end.y] });
                }
            }
            let kept = self.spans.len() > before;
            light += u32::from(kept);
            kept
        });
        self.write_lists();
        DVec2::new(scale, -near.log2() * scale).as_vec2()
    }

    /// A counting sort: count, turn counts into ends, then fill each list from its end.
    fn write_lists(&mut self) {
        self.lists.clear();
        self.lists.resize(COUNT + 1, 0);
        self.spans.iter().flat_map(Span::clusters).for_each(|cluster| self.lists[cluster] += 1);
        let mut end = self.lists.len() as u32;
        for entry in &mut self.lists {
            end += *entry;
            *entry = end;
        }
        self.lists.resize(end as usize, 0);
        for span in self.spans.iter().rev() {
            for cluster in span.clusters() {
                self.lists[cluster] -= 1;
                let at = self.lists[cluster] as usize;
                self.lists[at] = span.light;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use longshot_scene::View;
    use longshot_scene::frame::LightKind;

    use super::*;

    #[test]
    fn a_point_lists_every_light_that_reaches_it_and_few_others() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut place = || DVec3::new(random.f64() - 0.5, random.f64() - 0.5, -random.f64()) * 40.0;
        let lamp = |position| Light {
            kind: LightKind::Point,
            position,
            direction: Vec3::Y,
            intensity: Vec3::ONE,
            range: 1.5,
            shadows: false,
        };
        let all: Vec<_> = (0..1000).map(|_| lamp(place())).collect();
        let camera = Camera::new(View::default(), UVec2::new(1280, 720));
        let (mut clusters, mut kept) = (Clusters::default(), all.clone());
        let slicing = clusters.fill(&mut kept, &camera, Vec2::new(0.1, 45.0));
        assert!(kept.len() < all.len());

        let (mut points, mut listed) = (0, 0);
        for point in (0..2000).map(|_| place()) {
            let Some(tile) = camera.view.project(point, camera.size.as_dvec2()) else { continue };
            let tile = (tile / camera.size.as_dvec2() * TILES.as_dvec2()).floor().as_ivec2().as_uvec2();
            if tile.cmpge(TILES).any() {
                continue;
            }
            let slice = (((-point.z as f32).log2() * slicing.x + slicing.y) as u32).min(SLICES - 1);
            let cluster = ((slice * TILES.y + tile.y) * TILES.x + tile.x) as usize;
            let list =
                &clusters.lists[clusters.lists[cluster] as usize..clusters.lists[cluster + 1] as usize];
            for light in all.iter().filter(|light| light.position.distance(point) < 1.5) {
                assert!(list.iter().any(|&index| kept[index as usize] == *light));
            }
            (points, listed) = (points + 1, listed + list.len());
        }
        assert!(points > 500 && listed < points * 3, "{listed} lights for {points} points");
    }
}
