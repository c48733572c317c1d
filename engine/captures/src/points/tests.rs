use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{DMat3, DVec2};
use longshot_files::Cache;

use super::*;
use crate::Sight;

const FAR: DVec3 = DVec3::new(635_619.851, 406.592, -8_249_137.343);

/// Level ground 100 m a side, with `side` points along each.
fn ground(side: u32) -> Vec<Scanned> {
    let point = |index: u32| {
        let at = DVec3::new((index % side).into(), 0.0, (index / side).into()) * 100.0 / f64::from(side);
        Scanned { position: FAR + at, color: [index as u16, 0, 65535], class: 2, intensity: 9.0 }
    };
    (0..side * side).map(point).collect()
}

fn tree_of(points: &[Scanned], sizes: [usize; 2]) -> PointTree {
    PointTree::build_in_sizes(&|sink| sink(points), None, sizes, &|_| Ok(())).unwrap()
}

fn from_above(tree: &PointTree, height: f64) -> Viewed<'_> {
    let turn = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
    let sight = Sight {
        from_capture: DAffine3::from_mat3_translation(turn, turn * -(FAR + DVec3::new(50.0, height, 50.0))),
        focal: 100.0,
        principal: DVec2::splat(50.0),
        size: DVec2::splat(100.0),
        near: 0.1,
        is_perspective: true,
        within: Extent::ALL,
    };
    Viewed { tree, sight, gap: 1.0 }
}

#[test]
fn every_point_is_kept_to_the_micrometre_however_the_work_is_cut_up() {
    let points = ground(300);
    let rounded = |at: DVec3| ((at - FAR) * 1e6).round().as_i64vec3().to_array();
    let mut given: Vec<_> =
        points.iter().map(|own| (rounded(own.position), (own.color[0] >> 8) as u8)).collect();
    given.sort();
    for sizes in [[1 << 20; 2], [7001, 20_000]] {
        let (kept, is_all) = tree_of(&points, sizes).as_points(&Crops::default(), u64::MAX).unwrap();
        let mut kept: Vec<_> = kept.into_iter().map(|(at, color)| (rounded(at), color[0])).collect();
        kept.sort();
        assert!(is_all && kept == given);
    }
}

#[test]
fn a_view_costs_its_pixels_and_keeps_to_its_budget() {
    let (sparse, dense) = (tree_of(&ground(300), [1 << 20; 2]), tree_of(&ground(1200), [1 << 20; 2]));
    let drawn = |choice: &Choice| choice.wanted.iter().map(|own| own.count).sum::<u32>();
    let [few, many] = [&sparse, &dense].map(|tree| drawn(&choose(&[from_above(tree, 100.0)], u64::MAX)));
    assert!((7000..14_000).contains(&few) && (7000..14_000).contains(&many), "{few} and {many}");
    let near = choose(&[from_above(&dense, 10.0)], u64::MAX);
    assert!((10_000..60_000).contains(&drawn(&near)) && near.coarseness == 1.0, "{}", drawn(&near));
    let tight = choose(&[from_above(&dense, 10.0)], 20_000);
    assert!(tight.wanted.iter().map(|own| dense.count_in(own.node)).sum::<u32>() <= 20_000);
    assert!(tight.coarseness > 1.0);
}

#[test]
fn a_ray_meets_the_very_point() {
    let tree = tree_of(&ground(200), [1 << 20; 2]);
    let cast = |at: DVec3| tree.cast_ray(FAR + at, DVec3::NEG_Y * 2.0, &Crops::default());
    let (distance, place) = cast(DVec3::new(30.01, 8.0, 70.52)).unwrap();
    assert!((distance - 4.0).abs() < 1e-6 && place.distance(FAR + DVec3::new(30.0, 0.0, 70.5)) < 1e-6);
    assert_eq!(cast(DVec3::new(-3.0, 8.0, 70.0)), None);
}

#[test]
fn one_place_repeated_without_end_takes_little_room() {
    let tree = tree_of(&vec![Scanned::default(); 100_000], [9000, 20_000]);
    assert_eq!(tree.facts.count, 100_000);
    assert!(tree.nodes.iter().map(|node| node.count).sum::<u32>() < 10_000);
}

#[test]
fn a_cache_is_built_once_and_again_wherever_it_is_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let place = Place { cache: Arc::new(Cache::new(folder.path(), u64::MAX)), key: 7 };
    let scans = Arc::new(AtomicU32::new(0));
    let scan = || -> Box<Scan<'static>> {
        let scans = scans.clone();
        Box::new(move |sink| {
            scans.fetch_add(1, Relaxed);
            sink(&ground(150))
        })
    };
    let all = |tree: &PointTree| tree.as_points(&Crops::default(), u64::MAX).unwrap();
    let built = all(&PointTree::build(&*scan(), Some(&place), &|_| Ok(())).unwrap());
    assert!(all(&PointTree::cached(&place).unwrap()) == built && scans.load(Relaxed) == 1);

    let path = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let whole = std::fs::read(&path).unwrap();
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..20 {
        let (mut damaged, in_index) = (whole.clone(), round % 2 == 0);
        let at = if in_index { whole.len() - 1 - rng.usize(..400) } else { rng.usize(..whole.len() / 2) };
        damaged[at] ^= 1 << rng.u8(..8);
        std::fs::write(&path, damaged).unwrap();
        let tree = PointTree::cached(&place);
        assert_eq!(tree.is_none(), in_index);
        if let Some(tree) = tree {
            assert!(all(&tree.rebuilt_from(scan())) == built && std::fs::read(&path).unwrap() == whole);
        }
    }
    assert_eq!(scans.load(Relaxed), 11);
}
