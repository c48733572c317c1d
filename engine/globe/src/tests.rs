use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec3};

use super::*;

const EARTH: f64 = 6_371_000.0;

fn recipe(radius: f64, seed: u32) -> Recipe {
    let (relief, clearing) = (6000.0, 300.0);
    Recipe {
        radius,
        seed,
        relief,
        sea: 0.65,
        craters: 0.0,
        home: DVec3::Y,
        clearing,
        clearing_height: 0.0,
        map: None,
    }
}

fn globe(recipe: Recipe) -> Globe {
    Globe { shape: Shape::new(recipe), sites: Vec::new() }
}

/// Spread evenly over the sphere.
fn directions(count: u32) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |nth| {
        let y = f64::from(2 * nth + 1) / f64::from(count) - 1.0;
        let round = DVec2::from_angle(f64::from(nth) * 2.4 + 1.0) * (1.0 - y * y).sqrt();
        DVec3::new(round.x, y, round.y)
    })
}

fn chosen(globe: &Globe, position: DVec3) -> (Eye, Vec<Chosen>) {
    let (eye, mut chosen) = (globe.eye(position, 2.0), Vec::new());
    globe.choose(&eye, &mut chosen);
    (eye, chosen)
}

/// How far from the centre the drawn triangles are in a direction, if any are there.
fn drawn_radius(globe: &Globe, position: DVec3, direction: DVec3) -> Option<f64> {
    let (eye, chosen) = chosen(globe, position);
    let near =
        chosen.iter().filter(|own| own.tile.circle().0.distance(direction) < 1.3 * own.tile.circle().1);
    let radii = near.flat_map(|own| {
        let mesh = globe.mesh(own.tile);
        let (positions, indices) = mesh.triangles(&mesh.slid(&eye, own.slide), 1);
        let meet = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| positions[index as usize].as_dvec3());
            let normal = (b - a).cross(c - a);
            let radius = normal.dot(mesh.origin + a) / normal.dot(direction);
            let point = direction * radius - mesh.origin;
            let is_inside = [(a, b), (b, c), (c, a)]
                .iter()
                .all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0);
            (is_inside && normal.normalize_or_zero().dot(direction) > 1e-3).then_some(radius)
        };
        indices.as_chunks::<3>().0.iter().filter_map(meet).collect::<Vec<_>>()
    });
    radii.reduce(f64::max)
}

#[test]
fn the_sea_has_its_share_and_all_ground_is_within_the_shell() {
    for (radius, sea, craters) in
        [(EARTH, 0.65, 0.0), (EARTH, 0.2, 0.3), (1.7e6, 0.0, 1.0), (50.0, 0.5, 0.0), (1e9, 1.0, 0.0)]
    {
        let shape = Shape::new(Recipe { sea, craters, clearing: 0.0, ..recipe(radius, 3) });
        let (grounds, [low, high]) =
            (Vec::from_iter(directions(4000).map(|up| shape.ground(up, 0.0))), shape.shell());
        let share = grounds.iter().filter(|ground| ground.is_sea).count() as f32 / 4000.0;
        assert!((share - sea).abs() < 0.03, "{share} of {radius} m is sea");
        assert!(
            grounds.iter().all(|ground| (low..=high).contains(&ground.radius) && ground.slope.is_finite())
        );
    }
}

#[test]
fn home_is_dry_level_and_in_no_pit_whatever_the_seed_or_size() {
    for (seed, radius, sea) in (0..12)
        .map(|seed| (seed, [EARTH, 1e5, 30.0, 1e9][seed as usize % 4], [0.65, 0.0, 0.95][seed as usize % 3]))
    {
        let globe = globe(Recipe { sea, ..recipe(radius, seed) });
        let clearing = globe.shape.recipe.clearing;
        for round in directions(20).map(|way| way.with_y(0.0).normalize()) {
            let (distance, normal) =
                globe.cast_ray(round * 0.9 * clearing + DVec3::Y * (radius + 5.0), DVec3::NEG_Y).unwrap();
            assert!((distance - 5.0).abs() < 1e-4 && normal.y > 0.9999, "{distance} m down on planet {seed}");
            let beyond = globe.shape.ground((round * 3.0 * clearing + DVec3::Y * radius).normalize(), 0.0);
            assert!(
                !beyond.is_sea && (beyond.radius - radius).abs() < 0.6 * clearing,
                "{beyond:?} on planet {seed}"
            );
        }
    }
}

#[test]
fn tiles_cover_the_planet_once_and_are_few() {
    let globe = globe(recipe(EARTH, 1));
    for position in
        [DVec3::Y * (EARTH + 2.0), DVec3::ONE.normalize() * (EARTH + 7000.0), DVec3::X * 1e12, DVec3::ZERO]
    {
        let (_, chosen) = chosen(&globe, position);
        assert_eq!(chosen.iter().map(|own| 0.25f64.powi(own.tile.level.into())).sum::<f64>(), 6.0);
        assert!(chosen.len() < 1500, "{} tiles", chosen.len());
    }
}

#[test]
fn the_ground_does_not_jump_as_an_eye_comes_down_to_it() {
    let globe = globe(recipe(EARTH, 1));
    let height = |up: &DVec3| globe.shape.ground(*up, 0.0).radius;
    let peak = directions(3000).max_by(|a, b| height(a).total_cmp(&height(b))).unwrap();
    let drawn = |above: f64| drawn_radius(&globe, peak * (height(&peak) + above), peak).unwrap();
    let level =
        |above: f64| chosen(&globe, peak * (height(&peak) + above)).1.iter().map(|own| own.tile.level).max();
    for doubling in 5..18 {
        let mut span = [2f64.powi(doubling), 2f64.powi(doubling + 1)];
        for _ in 0..20 {
            let middle = span[0].midpoint(span[1]);
            span[usize::from(level(middle) != level(span[0]))] = middle;
        }
        assert!((drawn(span[0]) - drawn(span[1])).abs() < 1e-5 * span[0] + 1e-3, "at {span:?} m");
    }
    assert!((drawn(2.0) - height(&peak)).abs() < 0.3 && (drawn(2e5) - height(&peak)).abs() > 3.0);
}

/// Its rim rises along X, and its middle is 30 m lower.
struct Hollow;

impl Plot for Hollow {
    fn extent(&self) -> [DVec3; 2] {
        [DVec3::new(-100.0, -30.0, -100.0), DVec3::new(100.0, 20.0, 100.0)]
    }

    fn height_at(&self, at: DVec2) -> f64 {
        10.0 + 0.1 * at.x - 40.0 * (1.0 - at.length_squared() / 6400.0).max(0.0)
    }

    fn color_at(&self, _: DVec2) -> Vec3 {
        Vec3::X
    }
}

#[test]
fn the_ground_meets_a_plots_rim_and_stays_out_of_its_hollow() {
    let mut globe = globe(recipe(EARTH, 1));
    let place = DAffine3::from_translation(DVec3::Y * EARTH) * DAffine3::from_rotation_y(0.4);
    globe.sites.extend(Site::new(&globe.shape, Arc::new(Hollow), place, 1));
    let over = |above: f64, at: DVec2| {
        let point = place.transform_point3(DVec3::new(at.x, Hollow.height_at(at), at.y));
        drawn_radius(&globe, DVec3::Y * (EARTH + above), point.normalize())
            .map(|radius| radius - point.length())
    };
    for above in [30.0, 400.0, 3000.0] {
        for rim in [DVec2::new(100.0, 13.0), DVec2::new(-100.0, -70.0), DVec2::new(41.0, 100.0)] {
            let gap = over(above, rim).unwrap();
            assert!(gap.abs() < 0.1 + 1e-3 * above, "{gap} m at {rim} from {above} m");
        }
        assert!(
            [DVec2::ZERO, DVec2::new(30.0, -20.0)]
                .iter()
                .all(|at| over(above, *at).is_none_or(|gap| gap < 0.0))
        );
    }
    assert!(globe.cast_ray(DVec3::Y * (EARTH + 50.0), DVec3::NEG_Y).is_none());
    let aloft = DAffine3::from_translation(DVec3::Y * (EARTH + 400.0));
    assert!(Site::new(&globe.shape, Arc::new(Hollow), aloft, 1).is_none());
}

#[test]
fn a_map_gives_the_heights_and_the_coasts() {
    let samples = (0..64 * 32).map(|index| f32::from(index % 64 >= 32 && index / 64 < 16)).collect();
    let map =
        Some((Arc::new(HeightMap::new(UVec2::new(64, 32), samples).unwrap()), DVec2::new(-100.0, 2000.0)));
    let shape = Shape::new(Recipe { map, relief: 0.0, clearing: 0.0, ..recipe(EARTH, 1) });
    let at = |east: f64, north: f64| {
        shape.ground(TO_CHART.transpose() * DVec3::new(east, north, 0.5).normalize(), 100.0)
    };
    assert!((at(1.0, 1.0).radius - EARTH - 2000.0).abs() < 0.01);
    assert!(at(-1.0, 1.0).is_sea && at(1.0, -1.0).is_sea);
    assert!(HeightMap::new(UVec2::new(3, 2), vec![0.0; 5]).is_none());
}
