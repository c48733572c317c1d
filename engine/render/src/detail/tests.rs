//! Levels against the surface that they stand for.

use std::f32::consts::TAU;

use glam::Vec3;
use longshot_scene::asset::{Geometry, GeometryData, Handle};
use rustc_hash::FxHashMap;

use super::*;

const TUBE: f32 = 3.0;

fn torus(around: u32, across: u32) -> GeometryData {
    let mut data = GeometryData::default();
    for (i, j) in (0..around * across).map(|vertex| (vertex / across, vertex % across)) {
        let (u, v) = (TAU * i as f32 / around as f32, TAU * j as f32 / across as f32);
        let outward = Vec3::new(u.cos(), u.sin(), 0.0);
        let normal = outward * v.cos() + Vec3::Z * v.sin();
        data.positions.push(outward * 10.0 + normal * TUBE);
        data.normals.push(normal);
        let at = |di, dj| (i + di) % around * across + (j + dj) % across;
        data.indices.extend([at(0, 0), at(1, 0), at(1, 1), at(0, 0), at(1, 1), at(0, 1)]);
    }
    data
}

fn detail_of(geometry: &Geometry) -> Detail {
    Detail::build(geometry, &|| true).unwrap()
}

#[test]
fn whole_levels_shrink_and_stray_about_as_far_as_they_say() {
    let Detail { cut, whole, .. } = detail_of(&Geometry::new(torus(100, 40)).unwrap());
    assert!(cut.is_empty() && whole.len() >= 6);
    assert!(whole.is_sorted_by(|a, b| a.triangles() > b.triangles() && a.error <= b.error));
    for level in &whole {
        let strays = level.indices.as_chunks::<3>().0.iter().map(|corners| {
            let middle = corners.iter().map(|&i| level.positions[i as usize]).sum::<Vec3>() / 3.0;
            (middle.distance(middle.with_z(0.0).normalize() * 10.0) - TUBE).abs()
        });
        let worst = strays.fold(0.0, f32::max);
        assert!(worst < 2.0 * level.error && level.error < 10.0 * worst, "{worst} against {}", level.error);
    }
}

#[test]
fn small_and_morphed_geometries_get_none() {
    let morphed = GeometryData { morph_targets: vec![Default::default()], ..torus(40, 20) };
    assert_eq!(
        [torus(40, 20), torus(6, 4), morphed].map(|data| Detail::suits(&Geometry::new(data).unwrap())),
        [true, false, false]
    );
}

#[test]
fn the_clusters_that_any_view_chooses_close_the_surface() {
    let geometry = Geometry::new(torus(400, 120)).unwrap();
    let detail = detail_of(&geometry);
    assert_eq!(detail.cut[0].corners.len(), geometry.indices.len());
    assert!(detail.cut.len() >= 3 && !detail.whole.is_empty());
    let positions = [&geometry.positions[..], &detail.added.positions].concat();
    let mut most_levels = 0;
    for (eye, per_metre) in [(Vec3::X * 13.5, 1e-4), (Vec3::Y * 14.0, 3e-4), (Vec3::new(9.0, 9.0, 2.0), 1e-3)]
    {
        let allowed = |sphere: Sphere| (sphere.centre.distance(eye) - sphere.radius).max(0.0) * per_metre;
        let (mut edges, mut levels) = (FxHashMap::<_, i32>::default(), 0);
        for level in &detail.cut {
            let (mut indices, mut any) = (level.indices(), false);
            for cluster in &level.clusters {
                let own: Vec<_> = indices.by_ref().take(cluster.corners as usize).collect();
                if cluster.own_error > allowed(cluster.own) || cluster.parent_error <= allowed(cluster.parent)
                {
                    continue;
                }
                any = true;
                assert!(
                    own.iter()
                        .all(|&i| positions[i as usize].distance(cluster.bounds.centre)
                            <= cluster.bounds.radius)
                );
                for [from, to] in own.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
                    *edges.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
                }
            }
            levels += i32::from(any);
        }
        assert!(
            !edges.is_empty() && edges.values().all(|&unpaired| unpaired == 0),
            "a crack, seen from {eye}"
        );
        most_levels = most_levels.max(levels);
    }
    assert!(most_levels >= 2, "no view mixed levels");
}

#[test]
fn the_cache_is_read_back_and_a_damaged_one_is_replaced() {
    let (folder, geometry) =
        (tempfile::tempdir().unwrap(), Handle::new(Geometry::new(torus(250, 100)).unwrap()));
    let detail = || {
        let mut jobs = Jobs::new(Some(folder.path()));
        jobs.request(&geometry);
        jobs.start();
        let (key, detail) = jobs.take(true).unwrap();
        assert!(key == geometry.key() && !jobs.are_pending());
        detail
    };
    let made = detail();
    assert!(!made.cut.is_empty() && detail() == made);
    let lods = folder.path().join("lods");
    let cache = longshot_files::Cache::new(lods.clone(), 1 << 30);
    stored::write(&cache, stored::key(std::slice::from_ref(&geometry)), &[Detail::default()]);
    assert!(detail() == Detail::default());
    std::fs::write(std::fs::read_dir(lods).unwrap().next().unwrap().unwrap().path(), [1; 64]).unwrap();
    assert!(detail() == made);
}
