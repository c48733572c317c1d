//! UsdLux. A light's intensity is the luminance of its surface in nits, or with `normalize` that times its area.

use std::f64::consts::PI;

use glam::{DVec3, DVec4, Vec2, Vec3};
use longshot_scene::asset::{ChannelTarget, LightProperty, NodeLight, NodeLightKind};
use longshot_scene::kelvin;

use super::parts::Part;
use super::{Reader, clock, xform};
use crate::error::Parsed;
use crate::usd::stage::Prim;

impl Reader<'_> {
    pub(super) fn light(&mut self, prim: Prim, part: &mut Part) -> Parsed<()> {
        let (start, light) = (self.clock.start, self.model.lights.len() as u32);
        let Some(rest) = self.lamp(prim, start)? else {
            prim.warn(format!("a {} is not shown", prim.kind().trim_end_matches("_1")));
            return Ok(());
        };
        for (name, feature) in [("texture:file", "texture"), ("shaping:ies:file", "profile")] {
            if !prim.word(&input(prim, name), start)?.is_empty() {
                prim.warn(format!("a light's {feature} is left out"));
            }
        }
        let inputs = prim.names("").into_iter().filter(|name| !name.starts_with("xformOp"));
        let times = self.clock.times(inputs.filter_map(|name| prim.attribute(name)));
        let keys = times
            .iter()
            .map(|&time| Ok(self.lamp(prim, time)?.unwrap_or(rest)))
            .collect::<Parsed<Vec<_>>>()?;
        let cone = |key: &NodeLight| match key.kind {
            NodeLightKind::Spot { inner_angle, outer_angle } => {
                [inner_angle, outer_angle].map(f32::to_radians)
            }
            _ => [0.0; 2],
        };
        let properties: [(_, Vec<f32>); 4] = [
            (LightProperty::Intensity, keys.iter().map(|key| key.intensity).collect()),
            (LightProperty::Color, keys.iter().flat_map(|key| key.color.to_array()).collect()),
            (LightProperty::InnerAngle, keys.iter().map(|key| cone(key)[0]).collect()),
            (LightProperty::OuterAngle, keys.iter().map(|key| cone(key)[1]).collect()),
        ];
        for (property, values) in properties {
            let values = values.into_iter().map(f64::from).collect();
            self.channels.extend(clock::keys(ChannelTarget::Light { light, property }, &times, values)?);
        }
        part.node.light = Some(light);
        self.model.lights.push(rest);
        Ok(())
    }

    fn lamp(&self, prim: Prim, time: f64) -> Parsed<Option<NodeLight>> {
        let number = |name, default| prim.number(&input(prim, name), time, default);
        let is_normalized = number("normalize", 0.0)? != 0.0;
        let (radius, is_distant) = (number("radius", 0.5)?.abs(), prim.kind() == "DistantLight");
        let luminance =
            number("intensity", if is_distant { 50_000.0 } else { 1.0 })? * number("exposure", 0.0)?.exp2();
        // Its whole area, the share of that which faces one way, and its size if it is flat.
        let (area, share, size) = match prim.kind() {
            "DistantLight" => {
                let sine = (number("angle", 0.53)? / 2.0).clamp(0.0, 90.0).to_radians().sin();
                (if sine > 0.0 { PI * sine * sine } else { 1.0 }, 1.0, None)
            }
            "SphereLight" => (4.0 * PI * radius * radius, 0.25, None),
            "CylinderLight" => (2.0 * PI * radius * number("length", 1.0)?.abs(), 0.25, None),
            "DiskLight" => (PI * radius * radius, 1.0, Some([radius * PI.sqrt(); 2])),
            "RectLight" => {
                let size = [number("width", 1.0)?.abs(), number("height", 1.0)?.abs()];
                (size[0] * size[1], 1.0, Some(size))
            }
            _ => return Ok(None),
        };
        let metres = if is_distant { 1.0 } else { self.unit * self.unit };
        let scale = if is_distant { DVec3::ONE } else { xform::stage_scale(prim, self.clock.start)? };
        let intensity =
            luminance * if is_normalized { 1.0 } else { area * scale.x * scale.y } * share * metres;
        let cone = number("shaping:cone:angle", 180.0)?;
        let kind = match size {
            _ if is_distant => NodeLightKind::Directional,
            _ if cone < 90.0 || cone == 90.0 && size.is_none() => {
                let outer_angle = cone.max(0.02) as f32;
                let inner_angle =
                    outer_angle * (1.0 - number("shaping:cone:softness", 0.0)?.clamp(0.0, 1.0) as f32);
                NodeLightKind::Spot { inner_angle, outer_angle }
            }
            Some(size) => {
                NodeLightKind::Area { size: Vec2::from(size.map(|side| side.clamp(1e-9, 1e9) as f32)) }
            }
            None => NodeLightKind::Point,
        };
        let mut color = prim.vector(&input(prim, "color"), time, DVec4::ONE)?.truncate().as_vec3();
        if number("enableColorTemperature", 0.0)? != 0.0 {
            color *= kelvin::color(number("colorTemperature", 6500.0)?.clamp(1000.0, 20_000.0) as f32);
        }
        let (color, intensity) = (
            color.max(Vec3::ZERO).min(Vec3::splat(1e6)),
            if intensity > 0.0 { intensity.min(1e24) as f32 } else { 0.0 },
        );
        Ok(Some(NodeLight { kind, color, intensity, range: None }))
    }
}

/// Before 2021 a light's attributes had no prefix.
fn input(prim: Prim, name: &str) -> String {
    Some(format!("inputs:{name}")).filter(|own| prim.attribute(own).is_some()).unwrap_or_else(|| name.into())
}
