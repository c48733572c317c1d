//! Between the light components and lights as model files have them.

use glam::Vec3;

use super::{AreaLight, DirectionalLight, PointLight, SpotLight};
use crate::asset::{NodeLight, NodeLightKind};

/// An entity's one light.
#[derive(Clone, Copy)]
pub(crate) enum Lamp {
    Spot(SpotLight),
    Point(PointLight),
    Directional(DirectionalLight),
    Area(AreaLight),
}

impl Lamp {
    /// Model files give a point or a spot no size, and do not say whether it casts `shadows`.
    pub(crate) fn new(light: &NodeLight, shadows: bool) -> Self {
        let plain = match light.kind {
            NodeLightKind::Directional => Self::Directional(DirectionalLight::default()),
            NodeLightKind::Point => Self::Point(PointLight { radius: 0.0, shadows, ..PointLight::default() }),
            NodeLightKind::Area { size } => Self::Area(AreaLight { size, ..AreaLight::default() }),
            NodeLightKind::Spot { .. } => {
                Self::Spot(SpotLight { radius: 0.0, shadows, ..SpotLight::default() })
            }
        };
        plain.with(light)
    }

    /// The one that shines, of the lights that an entity has.
    pub(crate) fn among(
        spot: Option<&SpotLight>,
        point: Option<&PointLight>,
        directional: Option<&DirectionalLight>,
    ) -> Option<Self> {
        let (point, directional) =
            (point.copied().map(Self::Point), directional.copied().map(Self::Directional));
        spot.copied().map(Self::Spot).or(point).or(directional)
    }

    /// The spot that gives the same lumens, and the same candela straight ahead.
    pub(crate) fn standing_for(area: &AreaLight) -> Self {
        let AreaLight { lumens, multiplier, color, kelvin, range, shadows, size } = *area;
        let (inner_angle, outer_angle) = (0.75_f32.acos().to_degrees(), 90.0);
        let range = if range > 0.0 { range + size.length() / 2.0 } else { 0.0 };
        Self::Spot(SpotLight {
            lumens,
            multiplier,
            color,
            kelvin,
            range,
            radius: 0.0,
            shadows,
            inner_angle,
            outer_angle,
        })
    }

    /// Takes the values of `light`, and keeps those that a model file has not.
    pub(crate) fn with(self, light: &NodeLight) -> Self {
        let (color, intensity) = (light.color.max(Vec3::ZERO), light.intensity.clamp(0.0, 1e28));
        let range = light.range.unwrap_or(0.0).clamp(0.0, 1e12);
        match self {
            Self::Directional(sun) => Self::Directional(DirectionalLight { lux: intensity, color, ..sun }),
            Self::Point(point) => {
                Self::Point(PointLight { lumens: intensity * PointLight::SOLID_ANGLE, color, range, ..point })
            }
            Self::Area(area) => {
                Self::Area(AreaLight { lumens: intensity * AreaLight::SOLID_ANGLE, color, range, ..area })
            }
            Self::Spot(mut spot) => {
                if let NodeLightKind::Spot { inner_angle, outer_angle } = light.kind {
                    spot.inner_angle = inner_angle.clamp(0.0, 90.0);
                    spot.outer_angle = outer_angle.clamp(0.02, 90.0);
                }
                Self::Spot(SpotLight { lumens: intensity * spot.solid_angle(), color, range, ..spot })
            }
        }
    }

    /// Its values, without the multiplier and the temperature.
    pub(crate) fn to_node(self) -> NodeLight {
        let (kind, color, intensity, range) = match self {
            Self::Directional(sun) => (NodeLightKind::Directional, sun.color, sun.lux, 0.0),
            Self::Point(point) => {
                (NodeLightKind::Point, point.color, point.lumens / PointLight::SOLID_ANGLE, point.range)
            }
            Self::Area(AreaLight { size, color, lumens, range, .. }) => {
                (NodeLightKind::Area { size }, color, lumens / AreaLight::SOLID_ANGLE, range)
            }
            Self::Spot(spot) => {
                let kind =
                    NodeLightKind::Spot { inner_angle: spot.beam_angle(), outer_angle: spot.outer_angle };
                (kind, spot.color, spot.lumens / spot.solid_angle(), spot.range)
            }
        };
        NodeLight { kind, color, intensity, range: (range > 0.0).then_some(range) }
    }

    pub(crate) fn kelvin(self) -> f32 {
        match self {
            Self::Spot(spot) => spot.kelvin,
            Self::Point(point) => point.kelvin,
            Self::Directional(sun) => sun.kelvin,
            Self::Area(area) => area.kelvin,
        }
    }

    pub(crate) fn multiplier(self) -> f32 {
        match self {
            Self::Spot(spot) => spot.multiplier,
            Self::Point(point) => point.multiplier,
            Self::Directional(_) => 1.0,
            Self::Area(area) => area.multiplier,
        }
    }
}
