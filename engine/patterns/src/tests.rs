//! Every recipe, painted small.

use glam::{Vec2, Vec3};

use super::noise::{Dice, Spot};
use super::*;

const ALL: [Recipe; 31] = [
    wood::OAK_FLOOR,
    wood::WALNUT,
    wood::PINE,
    wood::WEATHERED,
    masonry::BRICK,
    masonry::PAINTED_BRICK,
    masonry::SQUARE_TILES,
    masonry::METRO_TILES,
    masonry::GREEN_TILES,
    masonry::TERRACOTTA,
    wall::PLASTER,
    wall::STUCCO,
    wall::CONCRETE,
    wall::ASPHALT,
    stone::MARBLE,
    stone::GRANITE,
    stone::WALL,
    stone::COBBLES,
    metal::BRUSHED,
    metal::POLISHED,
    metal::HAMMERED,
    metal::RUSTY,
    cloth::LINEN,
    cloth::CARPET,
    cloth::LEATHER,
    ground::GRASS,
    ground::EARTH,
    ground::GRAVEL,
    ground::ROCK,
    ground::SAND,
    ground::SNOW,
];

#[test]
fn each_has_the_mean_that_it_states_and_joins_itself() {
    for (nth, whole) in ALL.into_iter().enumerate() {
        // Odd sizes do not beat with a weave or with joints.
        let recipe = Recipe { size: whole.size.map(|side| side / 4 + 14), ..whole };
        let ([width, height], maps) = (recipe.size.map(|side| side as usize), recipe.paint());
        for (map, texels) in [Map::Color, Map::Normal, Map::Gloss].into_iter().zip(&maps) {
            assert_eq!(texels.len() as u32, recipe.size_of(map).iter().product::<u32>());
        }
        let color = |x: usize, y: usize| {
            Vec3::from_array(std::array::from_fn(|part| f32::from(maps[0][y * width + x][part])))
        };
        let linear = |at: usize| ((color(at % width, at / width) / 255.0 + 0.055) / 1.055).powf(2.4);
        let mean = (0..width * height).map(linear).sum::<Vec3>() / (width * height) as f32;
        assert!((mean / Vec3::from(recipe.mean)).abs_diff_eq(Vec3::ONE, 0.12), "recipe {nth}: {mean}");

        // The step across each edge is no larger than some step inside.
        let across =
            |x: usize| (0..height).map(|y| color(x, y).distance(color((x + 1) % width, y))).sum::<f32>();
        let down =
            |y: usize| (0..width).map(|x| color(x, y).distance(color(x, (y + 1) % height))).sum::<f32>();
        assert!((0..width - 1).any(|x| across(x) * 1.1 >= across(width - 1)), "recipe {nth}");
        assert!((0..height - 1).any(|y| down(y) * 1.1 >= down(height - 1)), "recipe {nth}");
    }
}

#[test]
fn staggered_rows_come_round_with_the_square() {
    for recipe in ALL {
        if let Layout::Pieces { count: [_, rows], stagger, .. } = recipe.layout {
            assert_eq!((rows as f32 * stagger).fract(), 0.0, "{recipe:?}");
        }
    }
}

#[test]
fn a_slope_that_rises_to_the_right_and_down_faces_left_and_up() {
    let paint = |canvas: &mut Canvas| {
        canvas.fill(|spot| canvas::Texel::new(Vec3::ONE, spot.at.element_sum() * 0.5, 1.0))
    };
    let [_, normals, _] = Recipe { size: [8; 2], paint, ..wall::PLASTER }.paint();
    assert_eq!(normals[3 * 8 + 3], [75, 180, 232, 255]);
}

#[test]
fn noises_have_no_steps_within_the_square_or_at_its_edges() {
    let noises: [fn(Spot) -> f32; 3] =
        [|spot| spot.noise(1, 0.25), |spot| spot.facets(4, 0.25), |spot| spot.grain(2, 0.25).margin];
    for (noise, way) in noises.into_iter().flat_map(|noise| [(noise, Vec2::X), (noise, Vec2::Y)]) {
        for line in 0..30 {
            let start = Spot { at: Vec2::splat(line as f32 * 0.031), side: 1.0, dice: Dice(0) };
            let values: Vec<_> =
                (0..=2000).map(|step| noise(start.moved(way * step as f32 / 2000.0))).collect();
            assert!(values.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.02), "along {way}");
        }
    }
}
