//! Cameras and lights.

use glam::{DVec3, Vec3};
use longshot_scene::asset::{NodeCamera, NodeLight, NodeLightKind};

use super::document::Document;
use super::numbers::{self, real};
use crate::export::DEFAULT_ASPECT;
use crate::xml::Element;

/// The vertical field of view that goes with a horizontal one, in degrees.
pub(super) fn upright(across: f64, aspect: Option<f64>) -> f64 {
    ((across.to_radians() / 2.0).tan() / aspect.unwrap_or(DEFAULT_ASPECT)).atan().to_degrees() * 2.0
}

pub(super) fn camera(camera: Element, document: &Document) -> NodeCamera {
    let number = |name| real(camera, name).filter(|own| *own > 0.0);
    let unit =
        document.unit.or(document.source.options.reading.unit.map(|unit| unit.metres())).unwrap_or(1.0);
    let half = |name| number(name).map(|angle: f64| (angle.to_radians() / 2.0).tan());
    let ratio = half("xfov").zip(half("yfov")).or(number("xmag").zip(number("ymag"))).map(|(x, y)| x / y);
    let aspect = number("aspect_ratio").or(ratio).filter(|own| (1e-6..1e6).contains(own));
    let height = number("ymag").or(number("xmag").map(|width| width / aspect.unwrap_or(DEFAULT_ASPECT)));
    let near = (number("znear").unwrap_or(0.0) * unit).min(1e9);
    NodeCamera {
        fov: number("yfov")
            .or(number("xfov").map(|own| upright(own, aspect)))
            .unwrap_or(45.0)
            .clamp(0.01, 179.0),
        near,
        orthographic_height: height.map(|half| (2.0 * half * unit).clamp(1e-6, 1e13)),
        aspect,
        far: number("zfar").map(|far| far * unit).filter(|far| *far > near),
    }
}

/// Collada has no unit of light: white is 1 lux or 1 candela.
pub(super) fn light(light: Element, document: &Document) -> Option<NodeLight> {
    let shape = light.child("technique_common")?.children().next()?;
    let color = shape.child("color").and_then(|own| numbers::reals(own).ok()?.first_chunk().copied());
    let color =
        color.map(|own| DVec3::from_array(own).as_vec3()).filter(|own| own.is_finite()).unwrap_or(Vec3::ONE);
    let color = color.max(Vec3::ZERO);
    let kind = match shape.name() {
        "directional" => NodeLightKind::Directional,
        "point" => NodeLightKind::Point,
        "spot" => {
            let half = |name| real(light, name).map(|whole| (whole as f32 / 2.0).clamp(0.02, 90.0));
            let edge = half("falloff_angle").unwrap_or(90.0);
            let blend = real(light, "spotblend").map_or(0.15, |own| own.clamp(0.0, 1.0) as f32);
            let inner_angle = half("hotspot_beam").unwrap_or(edge * (1.0 - blend)).min(edge);
            NodeLightKind::Spot { inner_angle, outer_angle: edge }
        }
        _ => {
            if color != Vec3::ZERO {
                document.source.warn("ambient light is left to the sky");
            }
            return None;
        }
    };
    // Since 2.8 Blender multiplies a lamp's colour by its watts.
    let version = document.tool.strip_prefix("Blender ").filter(|_| kind != NodeLightKind::Directional);
    let is_in_watts = version.is_some_and(|version| version >= "2.8");
    let brightest = color.max_element().max(1.0);
    let factor = real(light, "intensity").or(real(light, "multiplier")).unwrap_or(1.0).max(0.0) as f32;
    let intensity = brightest * factor / if is_in_watts { 4.0 * std::f32::consts::PI } else { 1.0 };
    Some(NodeLight { kind, color: color / brightest, intensity: intensity.min(1e24), range: None })
}
