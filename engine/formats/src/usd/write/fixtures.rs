//! Cameras and lights.

use longshot_scene::asset::{CameraProperty, LightProperty, NodeCamera, NodeLight, NodeLightKind};

use super::keys::{Keyed, Keys};
use super::tree::{Prim, word};
use crate::export::DEFAULT_ASPECT;
use crate::usd::value::Value;

/// The height of a full frame, in tenths of a metre as USD measures lenses.
const APERTURE: f64 = 0.24;
/// Of a lamp, in metres.
const RADIUS: f64 = 0.01;

/// The keys that are written. A light has no range in USD.
pub(super) const KEYED: [Keyed; 8] = [
    Keyed::Camera(CameraProperty::Fov),
    Keyed::Camera(CameraProperty::Near),
    Keyed::Camera(CameraProperty::HalfHeight),
    Keyed::Camera(CameraProperty::HalfWidth),
    Keyed::Light(LightProperty::Color),
    Keyed::Light(LightProperty::Intensity),
    Keyed::Light(LightProperty::InnerAngle),
    Keyed::Light(LightProperty::OuterAngle),
];

/// A camera's or a light's prim, with the number that its channels have.
struct Fixture<'a> {
    prim: Prim,
    keys: &'a Keys<'a>,
    number: u32,
}

impl<'a> Fixture<'a> {
    fn set(
        &mut self,
        kind: &'static str,
        name: &str,
        keyed: &[Keyed<'a>],
        numbers: impl Fn(Option<f64>) -> Vec<f64>,
    ) {
        let value =
            |time| Value::Floats(numbers(time).into_iter().map(|own| (own as f32).min(f32::MAX)).collect());
        self.prim.set(kind, name, value(None)).samples =
            self.keys.samples(keyed.iter().map(|&own| (self.number, own)), value);
    }
}

pub(super) fn camera(camera: &NodeCamera, number: u32, keys: &Keys) -> Prim {
    let mut own = Fixture { prim: Prim::new("Camera", "Camera"), keys, number };
    let [fov, near, half_height, ..] = KEYED;
    let read = |keyed, time, rest| keys.numbers((number, keyed), time, [rest])[0];
    let height =
        |time| camera.orthographic_height.map_or(APERTURE, |rest| 20.0 * read(half_height, time, rest / 2.0));
    let projection = if camera.orthographic_height.is_some() { "orthographic" } else { "perspective" };
    own.prim.set("token", "projection", word(projection));
    own.set("float", "verticalAperture", &[half_height], |time| vec![height(time)]);
    own.set("float", "horizontalAperture", &[half_height], |time| {
        vec![height(time) * camera.aspect.unwrap_or(DEFAULT_ASPECT)]
    });
    own.set("float", "focalLength", &[fov], |time| {
        vec![APERTURE / 2.0 / (read(fov, time, camera.fov.to_radians()) / 2.0).tan()]
    });
    let far = camera.far.unwrap_or((camera.near * 1e7).max(1e5));
    own.set("float2", "clippingRange", &[near], |time| vec![read(near, time, camera.near), far]);
    own.prim
}

pub(super) fn light(light: &NodeLight, number: u32, keys: &Keys) -> Prim {
    // Normalised, a sphere shows a quarter of its area in each direction.
    let (kind, factor) = match light.kind {
        NodeLightKind::Directional => ("DistantLight", 1.0),
        NodeLightKind::Area { .. } => ("RectLight", 1.0),
        NodeLightKind::Point | NodeLightKind::Spot { .. } => ("SphereLight", 4.0),
    };
    let mut own = Fixture { prim: Prim::new(kind, "Light"), keys, number };
    let [.., color, intensity, inner, outer] = KEYED;
    let read = |keyed, time, rest: f32| keys.numbers((number, keyed), time, [rest.into()])[0];
    own.prim.set("bool", "inputs:normalize", Value::Ints(vec![1]));
    own.set("color3f", "inputs:color", &[color], |time| {
        keys.numbers((number, color), time, light.color.as_dvec3().into()).into()
    });
    own.set("float", "inputs:intensity", &[intensity], |time| {
        vec![read(intensity, time, light.intensity) * factor]
    });
    if kind == "SphereLight" {
        own.set("float", "inputs:radius", &[], |_| vec![RADIUS]);
    }
    if let NodeLightKind::Area { size } = light.kind {
        own.set("float", "inputs:width", &[], |_| vec![size.x.into()]);
        own.set("float", "inputs:height", &[], |_| vec![size.y.into()]);
    }
    if let NodeLightKind::Spot { inner_angle, outer_angle } = light.kind {
        let edge = |time| read(outer, time, outer_angle.to_radians()).max(1e-6);
        let softness = |time| vec![(1.0 - read(inner, time, inner_angle.to_radians()) / edge(time)).max(0.0)];
        own.prim.schemas.push("ShapingAPI");
        own.set("float", "inputs:shaping:cone:angle", &[outer], |time| vec![edge(time).to_degrees()]);
        own.set("float", "inputs:shaping:cone:softness", &[inner, outer], softness);
    }
    own.prim
}
