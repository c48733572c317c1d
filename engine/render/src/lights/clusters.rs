//! Sorts lights into cells of the view, so that a pixel pays only for those that may reach it.
//!
//! Where many lights reach much of the view, finer cells would only repeat the same lists, so the grid is coarser.

use std::ops::Range;

use glam::{DVec2, DVec3, UVec3, Vec2, Vec3Swizzles};
use longshot_scene::frame::Light;

use super::{crowds, reach};
use crate::camera::Camera;

/// Tiles across and down, and slices.
const FINEST_GRID: UVec3 = UVec3::new(32, 18, 64);
/// The lists may always have this many entries, and more where there are many lights.
const FREE_ENTRIES: usize = 1 << 20;
const ENTRIES_A_LIGHT: usize = 12;
/// Their records and lists fit the least that a device binds.
const MOST_LIGHTS: usize = 1 << 20;
/// More would keep a GPU busy until it is reset, and lavapipe 22 ends a shader's loops after 65,535 turns.
const MOST_IN_A_CLUSTER: u32 = 4096;
/// The slices span at most this ratio of depths; the first also takes all that is nearer.
const DEEPEST_RATIO: f64 = 16384.0;

/// The tiles of one slice that one light touches.
struct Span {
    light: u32,
    slice: u32,
    tiles: [Range<u32>; 2],
}

impl Span {
    fn clusters(&self, grid: UVec3) -> impl Iterator<Item = usize> {
        self.tiles[1].clone().flat_map(move |y| {
            self.tiles[0].clone().map(move |x| ((self.slice * grid.y + y) * grid.x + x) as usize)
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
    /// Drops the lights that touch nothing within `depths` of the view, joins those that are too many, and lists
    /// the rest. Returns the grid, and the scale and offset that turn the logarithm of a depth into a slice.
    pub(super) fn fill(&mut self, lights: &mut Vec<Light>, camera: &Camera, depths: Vec2) -> (UVec3, Vec2) {
        loop {
            let mut grid = FINEST_GRID;
            let slicing = loop {
                match self.find_spans(lights, camera, depths, grid) {
                    Some(slicing) => break slicing,
                    None => grid = (grid + 1) / 2,
                }
            };
            self.drop_unseen(lights);
            self.lists.clear();
            self.lists.resize(grid.element_product() as usize + 1, 0);
            self.spans
                .iter()
                .flat_map(|span| span.clusters(grid))
                .for_each(|cluster| self.lists[cluster] += 1);
            let longest = self.lists.iter().copied().max().unwrap_or(0);
            let is_all_crowded = lights.len() > MOST_LIGHTS;
            if longest <= MOST_IN_A_CLUSTER && !is_all_crowded {
                self.write_lists(grid);
                return (grid, slicing);
            }
            let mut is_crowded = vec![is_all_crowded; lights.len()];
            for span in &self.spans {
                let mut counts = span.clusters(grid).map(|cluster| self.lists[cluster]);
                is_crowded[span.light as usize] |= counts.any(|count| count > MOST_IN_A_CLUSTER);
            }
            let share = (f64::from(MOST_IN_A_CLUSTER) / f64::from(longest)).min(0.9);
            let before = lights.len();
            crowds::thin(lights, &is_crowded, share);
            // Thousands of different profiles in one place cannot be joined, but can without them.
            if lights.len() == before {
                lights.iter_mut().for_each(crowds::spread_evenly);
            }
        }
    }

    /// Returns the slicing, or `None` if the lists of `grid` would be too long.
    fn find_spans(&mut self, lights: &[Light], camera: &Camera, depths: Vec2, grid: UVec3) -> Option<Vec2> {
        let (tiles, slices) = (grid.xy(), grid.z);
        let in_view =
            |light: &Light| reach(light).map(|(centre, radius)| (camera.view.to_view(centre), radius));
        let extents =
            lights.iter().filter_map(in_view).map(|(centre, radius)| (-centre.z - radius, radius - centre.z));
        let (near, far) = extents.fold((f64::MAX, 0.0_f64), |all, one| (all.0.min(one.0), all.1.max(one.1)));
        let far = far.min(depths.y.into()).max(1e-6);
        let near = near.max(depths.x.into()).clamp(far / DEEPEST_RATIO, far * 0.5);
        let scale = f64::from(slices) / (far / near).log2();
        let slice_at = |depth: f64| (((depth.max(near) / near).log2() * scale) as u32).min(slices - 1);
        let start_of = |slice: u32| match slice {
            0 => f64::MIN,
            _ if slice == slices => f64::MAX,
            _ => near * (f64::from(slice) / scale).exp2(),
        };
        let clip_from_view = camera.clip_from_view();

        self.spans.clear();
        let (mut entries, most) = (0, FREE_ENTRIES.max(lights.len() * ENTRIES_A_LIGHT));
        for (light, source) in (0..).zip(lights) {
            if entries > most {
                return None;
            }
            let Some((centre, radius)) = in_view(source) else {
                self.spans.extend((0..slices).map(|slice| Span {
                    light,
                    slice,
                    tiles: [0..tiles.x, 0..tiles.y],
                }));
                entries += grid.element_product() as usize;
                continue;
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
                    ((clip * 0.5 + 0.5) * tiles.as_dvec2()).clamp(DVec2::ZERO, tiles.as_dvec2())
                };
                let first = tile(corners.into_iter().fold(DVec2::MAX, DVec2::min)).as_uvec2();
                let end = tile(corners.into_iter().fold(DVec2::MIN, DVec2::max)).ceil().as_uvec2();
                if first.cmplt(end).all() {
                    self.spans.push(Span { light, slice, tiles: [first.x..end.x, first.y..end.y] });
                    entries += (end - first).element_product() as usize;
                }
            }
        }
        Some(DVec2::new(scale, -near.log2() * scale).as_vec2())
    }

    /// Keeps the lights that have spans.
    fn drop_unseen(&mut self, lights: &mut Vec<Light>) {
        let mut kept = 0;
        for spans in self.spans.chunk_by_mut(|a, b| a.light == b.light) {
            lights.swap(kept, spans[0].light as usize);
            spans.iter_mut().for_each(|span| span.light = kept as u32);
            kept += 1;
        }
        lights.truncate(kept);
    }

    /// The rest of a counting sort: turns counts into ends, then fills each list from its end.
    fn write_lists(&mut self, grid: UVec3) {
        let mut end = self.lists.len() as u32;
        for entry in &mut self.lists {
            end += *entry;
            *entry = end;
        }
        self.lists.resize(end as usize, 0);
        for span in self.spans.iter().rev() {
            for cluster in span.clusters(grid) {
                self.lists[cluster] -= 1;
                let at = self.lists[cluster] as usize;
                self.lists[at] = span.light;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, Vec3};
    use longshot_scene::View;

    use super::*;

    fn lamp(position: DVec3) -> Light {
        Light::point(position, Vec3::ONE, 1.5)
    }

    #[test]
    fn a_crowd_is_joined_with_its_light_kept_and_what_stands_apart_is_left_alone() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut crowd = || lamp(DVec3::new(random.f64(), random.f64(), random.f64() - 1.5) * 0.5);
        let apart = [0.0, 1e-3].map(|x| lamp(DVec3::new(x, 0.0, -30.0)));
        let all: Vec<_> = (0..9000).map(|_| crowd()).chain(apart.clone()).collect();
        let (mut clusters, mut kept) = (Clusters::default(), all.clone());
        let camera = Camera::new(View::default(), UVec2::new(1280, 720));
        let (grid, _) = clusters.fill(&mut kept, &camera, Vec2::new(0.1, 45.0));
        let starts = &clusters.lists[..=grid.element_product() as usize];
        assert!(starts.windows(2).all(|pair| pair[1] - pair[0] <= MOST_IN_A_CLUSTER));
        assert!(clusters.lists.len() < 2 * FREE_ENTRIES && apart.iter().all(|light| kept.contains(light)));
        let lux = |lights: &[Light]| -> f64 {
            lights
                .iter()
                .map(|it| f64::from(it.intensity.x) / it.position.distance_squared(DVec3::ZERO))
                .sum()
        };
        assert!((lux(&kept) / lux(&all) - 1.0).abs() < 0.003);
    }

    #[test]
    fn a_point_lists_every_light_that_reaches_it_and_few_others() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut place = || DVec3::new(random.f64() - 0.5, random.f64() - 0.5, -random.f64()) * 40.0;
        let all: Vec<_> = (0..1000).map(|_| lamp(place())).collect();
        let camera = Camera::new(View::default(), UVec2::new(1280, 720));
        let (mut clusters, mut kept) = (Clusters::default(), all.clone());
        let (grid, slicing) = clusters.fill(&mut kept, &camera, Vec2::new(0.1, 45.0));
        assert!(kept.len() < all.len());

        let (mut points, mut listed) = (0, 0);
        for point in (0..2000).map(|_| place()) {
            let Some(tile) = camera.view.project(point, camera.size.as_dvec2()) else { continue };
            let tile = (tile / camera.size.as_dvec2() * grid.xy().as_dvec2()).floor().as_ivec2().as_uvec2();
            if tile.cmpge(grid.xy()).any() {
                continue;
            }
            let slice = (((-point.z as f32).log2() * slicing.x + slicing.y) as u32).min(grid.z - 1);
            let cluster = ((slice * grid.y + tile.y) * grid.x + tile.x) as usize;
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
