//! The ocean round the valley, and the islands that the camera sees on its way up.

use glam::{DQuat, DVec2, DVec3};
use longshot_ecs::{Edit, Result};

use super::kit::{Group, at, paint};
use longshot_scene::components::{Locked, Shape, Transform};
use longshot_scene::terrain::{Noise, Terrain};

const RADIUS: f64 = 6_371_000.0;
/// How steeply the facets round a sphere Block's pole fall away. They are 600 km long here, and islands lie on them.
const FACET_SLOPE: f64 = std::f64::consts::PI / 64.0;

pub(super) fn build(edit: &mut Edit) -> Result<()> {
    let mut planet = Group::root(edit, "Planet", (at([0.0, -RADIUS - 20.0, 0.0]), Locked))?;
    planet.solid("Ocean", Shape::Sphere, [2.0 * RADIUS; 3], at([0.0; 3]), &paint([0.03, 0.14, 0.42], 0.9))?;

    // East, south and width, in kilometres.
    let islands =
        [(-42.0, -34.0, 60.0), (75.0, -110.0, 170.0), (-170.0, -250.0, 330.0), (230.0, -450.0, 380.0)];
    for (seed, (x, z, width)) in (1..).zip(islands) {
        let (away, distance) = (DVec2::new(x, z) * 1e3).normalize_and_length();
        let height = width * 30.0;
        let level = RADIUS - distance * FACET_SLOPE.tan() - 0.1 * height;
        let place = Transform {
            rotation: DQuat::from_axis_angle(DVec3::new(away.y, 0.0, -away.x), FACET_SLOPE),
            ..Transform::at(DVec3::new(x * 1e3, level, z * 1e3))
        };
        let noise =
            Some(Noise { seed, hills: 6.0, roughness: 0.7, ridges: 0.7, coast: 0.55, ..Noise::default() });
        planet.group("Island", (place, Terrain { noise, ..Terrain::from_noise(width * 1e3, height, 0) }))?;
    }
    Ok(())
}
