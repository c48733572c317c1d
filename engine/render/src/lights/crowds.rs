//! Thins a crowd of lights that no pixel could go through one by one, by joining those that are most alike.
//!
//! A joined light has the sum of its parts' intensities, at their centre of brightness.

use glam::DVec3;
use longshot_scene::asset::{Handle, HandleKey};
use longshot_scene::frame::{Light, LightKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// The least tolerance that is tried: a part of a light's range.
const FINEST: f64 = 1.0 / 65536.0;

/// At this one, all numbers are alike.
const COARSEST: f64 = 1e60;

/// The same for lights that are within a tolerance of each other.
type Likeness = (u8, bool, Option<HandleKey>, [i64; 15]);

/// Joins the lights that are crowded until at most `share` of them are left, or none differ but in kind and profile.
pub(super) fn thin(lights: &mut Vec<Light>, is_crowded: &[bool], share: f64) {
    let mut flags = is_crowded.iter();
    let crowd: Vec<_> = lights.extract_if(.., |_| flags.next() == Some(&true)).collect();
    let most = ((crowd.len() as f64 * share) as usize).max(8);
    let count_at =
        |tolerance| crowd.iter().map(|light| likeness(light, tolerance)).collect::<FxHashSet<_>>().len();
    let mut tolerance = FINEST;
    while tolerance < COARSEST && count_at(tolerance) > most {
        tolerance *= 2.0;
    }

    // Each joined light's place in the list, and its brightness so far.
    let mut joined = FxHashMap::<Likeness, (usize, f64)>::default();
    for light in &crowd {
        let (index, brightness) = joined.entry(likeness(light, tolerance)).or_insert_with(|| {
            lights.push(Light { intensity: glam::Vec3::ZERO, ..light.clone() });
            (lights.len() - 1, 0.0)
        });
        let own = f64::from(light.intensity.abs().element_sum());
        *brightness += own;
        let (sum, weight) = (&mut lights[*index], own / *brightness);
        sum.intensity += light.intensity;
        sum.position += (light.position - sum.position) * weight;
        sum.direction = sum.direction.lerp(light.direction, weight as f32).normalize_or(sum.direction);
        sum.range = sum.range.max(light.range);
    }
}

/// Takes a light's profile away, and keeps its lumens.
pub(super) fn spread_evenly(light: &mut Light) {
    if let Some(profile) = light.profile.take() {
        light.intensity *= profile.solid_angle() / (4.0 * std::f32::consts::PI);
    }
}

fn likeness(light: &Light, tolerance: f64) -> Likeness {
    let octave = f64::from(light.range).clamp(1e-9, 1e9).log2();
    let (place, direction) = (light.position / octave.round().exp2(), light.direction.as_dvec3());
    let (kind, place, direction, angles) = match light.kind {
        LightKind::Point if light.profile.is_some() => (0, place, direction, [0.0; 2]),
        LightKind::Point => (0, place, DVec3::ZERO, [0.0; 2]),
        LightKind::Spot { inner_angle, outer_angle } => (1, place, direction, [inner_angle, outer_angle]),
        LightKind::Directional => (2, DVec3::ZERO, direction, [0.0; 2]),
        LightKind::Rectangle => (3, place, direction, [0.0; 2]),
    };
    let [across, up] = match light.kind {
        LightKind::Rectangle => light.axes.map(|half| half.as_dvec3() / octave.round().exp2()),
        _ if light.profile.is_some() => light.axes.map(|unit| unit.as_dvec3() / 8.0),
        _ => [DVec3::ZERO; 2],
    };
    // Light changes far less with these than with the place, which is usually well within the range.
    let ([inner, outer], turn) = (angles.map(|angle| f64::from(angle.to_radians()) / 8.0), direction / 8.0);
    let groups = [place, turn, across, up, DVec3::new(inner, outer, octave / 32.0)];
    let numbers = std::array::from_fn(|index| (groups[index / 3][index % 3] / tolerance).round() as i64);
    (kind, light.shadows, light.profile.as_ref().map(Handle::key), numbers)
}
