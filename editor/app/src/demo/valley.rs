//! The mountains round the lake, and the woods on its shores. The origin is on its northern shore.

use glam::{DVec2, DVec3, Vec3};
use longshot_ecs::{Edit, Entity, Prefab, Result};
use longshot_scene::Extractor;
use longshot_scene::components::{Locked, Transform};
use longshot_scene::library::Pattern;
use longshot_scene::shapes::Tree;
use longshot_scene::terrain::{Brush, Heightfield, Noise, Scatter, Terrain, TerrainStore};
use longshot_scene::water::Water;

use super::kit::{Group, spawn};

/// Where the origin is on the terrain.
const SITE: DVec2 = DVec2::new(0.0, -500.0);
/// The water's level, under the house's floor.
const LAKE: f64 = -1.2;
/// Trees nearer to the house than this have many leaves.
const NEAR: f64 = 70.0;

pub(super) fn build(edit: &mut Edit) -> Result<()> {
    let noise = Some(Noise { seed: 4, hills: 5.0, ridges: 0.8, roughness: 0.5, clearing: 0.01, coast: 0.0 });
    let mut terrain = Terrain { noise, resolution: 513, ..Terrain::from_noise(10_000.0, 800.0, 0) };
    let [_, scrub, rock, snow] = &mut terrain.layers;
    (scrub.name, scrub.pattern, scrub.color) = ("Scrub".into(), Pattern::Grass, Vec3::new(0.04, 0.07, 0.028));
    (scrub.slopes.x, rock.slopes.x, snow.heights.x) = (17.0, 38.0, 0.62);
    let field = TerrainStore::default().extract(&terrain, None);
    // The shore passes under the deck.
    let level = field.point_at(SITE + DVec2::Y * 4.5).y;
    let middle = DVec3::new(-SITE.x, LAKE - level, -SITE.y);
    let water = Water { size: DVec2::splat(2_500.0), ..Water::default() };
    spawn(edit, None, "Lake", (Transform::at(middle.with_y(LAKE)), water, Locked))?;
    let mut valley = Group::root(edit, "Valley", (Transform::at(middle), terrain))?;
    woods(&mut valley.group("Woods", (Transform::IDENTITY,))?, &field, level)
}

fn woods(woods: &mut Group, field: &Heightfield, water_level: f64) -> Result<()> {
    let spruce = Tree { height: 17.0, width: 7.5, ..Tree::conifer() };
    let beech = Tree { height: 12.0, width: 9.0, ..Tree::default() };
    let birch =
        Tree { height: 11.0, width: 6.5, color: Vec3::new(0.36, 0.26, 0.035), seed: 2, ..Tree::default() };
    let mut kinds = Vec::new();
    for (name, tree) in [("Spruce", spruce), ("Beech", beech), ("Birch", birch)] {
        let far = prefab(woods.edit, &format!("Far {name}"), Tree { leaves: 90, ..tree.clone() })?;
        kinds.push([prefab(woods.edit, name, Tree { leaves: 5_000, ..tree })?, far]);
    }
    let scatter = Scatter { density: 0.55, slopes: [0.0, 35.0], size_variation: 0.35, lean: 0.05, seed: 1 };
    let reach = Brush { radius: 1_200.0, strength: 1.0, falloff: 0.5 };
    for (square, place) in scatter.under(field, &reach, DVec2::ZERO) {
        let (spot, over_water) =
            (DVec2::new(place.translation.x, place.translation.z), place.translation.y - water_level);
        let away = spot.distance(SITE);
        // Woods stand in drifts, thickest by the water, with meadows between.
        let drift = (spot.x / 83.0 + 2.0 * (spot.y / 131.0).sin()).sin()
            + (spot.y / 57.0 + (spot.x / 101.0).cos()).sin();
        let is_wooded = drift > over_water / 45.0 - 0.4 || away < NEAR;
        if is_wooded && over_water > 0.6 && away > 13.0 {
            let lot = scatter.lot_of(square) + over_water / 100.0;
            let kind = if lot > 0.42 { 0 } else { 1 + usize::from(lot < 0.17) };
            woods.instance(kinds[kind][usize::from(away > NEAR)], place)?;
        }
    }
    Ok(())
}

fn prefab(edit: &mut Edit, name: &str, tree: Tree) -> Result<Entity> {
    spawn(edit, None, name, (Prefab, Transform::IDENTITY, tree))
}
