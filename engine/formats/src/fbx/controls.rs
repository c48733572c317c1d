//! The keys of a camera's lens, of a light, and of whether a node is shown.

use longshot_scene::asset::{CameraProperty, Channel, ChannelTarget, Interpolation, LightProperty, Node};
use ufbx::{ApertureMode, BakedProp, BakedVec3};

use super::animation::channel;
use super::{nodes, vector};
use crate::error::Parsed;
use crate::sampling::filled_in;
use crate::source::Source;

/// The properties that all say how wide a camera sees. Its aperture mode picks the one that counts.
const LENS: [&str; 4] = ["FocalLength", "FieldOfView", "FieldOfViewX", "FieldOfViewY"];
const LAMP: [&str; 4] = ["Color", "Intensity", "InnerAngle", "OuterAngle"];

/// `None` if the field of view is not keyed.
pub(super) fn zoom(
    fbx: &ufbx::Camera,
    node: &Node,
    keyed: &[BakedProp],
    source: &Source,
) -> Parsed<Option<Channel>> {
    let name = match fbx.aperture_mode {
        ApertureMode::FocalLength => "FocalLength",
        ApertureMode::HorizontalAndVertical => "FieldOfViewY",
        ApertureMode::Horizontal | ApertureMode::Vertical => "FieldOfView",
    };
    let found = keyed.iter().find(|property| property.name == name);
    let is_perspective = fbx.projection_mode == ufbx::ProjectionMode::Perspective;
    let Some((camera, found)) = node.camera.zip(found).filter(|_| is_perspective) else { return Ok(None) };
    let vertical = |value: f64| match fbx.aperture_mode {
        ApertureMode::FocalLength => 2.0 * (fbx.aperture_size_inch.y * 25.4 / 2.0).atan2(value),
        ApertureMode::Horizontal => 2.0 * (value.to_radians() / 2.0).tan().atan2(fbx.aspect_ratio),
        _ => value.to_radians(),
    };
    let times = filled_in(found.keys.iter().map(|key| key.time).collect(), source)?;
    let fov = |time| vertical(ufbx::evaluate_baked_vec3(&found.keys, time).x);
    let keys =
        times.into_iter().map(|time| (time, [fov(time).clamp(0.01_f64.to_radians(), 179_f64.to_radians())]));
    Ok(Some(channel(ChannelTarget::Camera { camera, property: CameraProperty::Fov }, keys)))
}

/// `None` for a property that is not read.
pub(super) fn lamp(scene: &ufbx::Scene, fbx: &ufbx::Light, light: u32, keyed: &BakedProp) -> Option<Channel> {
    let half_angle = 0.5_f64.to_radians();
    let (property, scale, most) = match &*keyed.name {
        "Color" => (LightProperty::Color, 1.0, f64::INFINITY),
        "Intensity" => (LightProperty::Intensity, nodes::light_unit(fbx, scene) / 100.0, f64::INFINITY),
        "InnerAngle" => (LightProperty::InnerAngle, half_angle, std::f64::consts::FRAC_PI_2),
        "OuterAngle" => (LightProperty::OuterAngle, half_angle, std::f64::consts::FRAC_PI_2),
        _ => return None,
    };
    let width = if property == LightProperty::Color { 3 } else { 1 };
    let values = |key: &BakedVec3| vector(key.value).to_array().map(|value| (value * scale).clamp(0.0, most));
    let keys = keyed.keys.iter().map(|key| (key.time, values(key).into_iter().take(width)));
    Some(channel(ChannelTarget::Light { light, property }, keys))
}

pub(super) fn is_shown(key: &BakedVec3) -> bool {
    key.value.x >= 0.5
}

/// Visibility is keyed as a number; it switches where that passes one half.
pub(super) fn visibility(node: u32, keys: &[BakedVec3]) -> Channel {
    let switches = keys.windows(2).filter(|pair| is_shown(&pair[0]) != is_shown(&pair[1])).map(|pair| {
        let share = (0.5 - pair[0].value.x) / (pair[1].value.x - pair[0].value.x);
        (pair[0].time + (pair[1].time - pair[0].time) * share, is_shown(&pair[1]))
    });
    let end = |key: &BakedVec3| (key.time, is_shown(key));
    let mut all: Vec<_> =
        keys.first().map(end).into_iter().chain(switches).chain(keys.last().map(end)).collect();
    all.dedup_by(|later, earlier| {
        earlier.1 = if later.0 == earlier.0 { later.1 } else { earlier.1 };
        later.0 == earlier.0
    });
    let keys = all.into_iter().map(|(time, is_shown)| (time, [f64::from(is_shown)]));
    Channel { interpolation: Interpolation::Step, ..channel(ChannelTarget::Visible { node }, keys) }
}

/// Nodes' other properties are a rig's controls, whose effect the exporter has baked.
pub(super) fn warn_of_unread(element: &ufbx::Element, keyed: &[BakedProp], source: &Source) {
    let (kind, read): (_, Vec<&str>) = match element.type_ {
        ufbx::ElementType::Camera => ("camera", [&LENS[..], &["Roll"]].concat()),
        ufbx::ElementType::Light => ("light", LAMP.into()),
        ufbx::ElementType::Material => ("material", Vec::new()),
        ufbx::ElementType::Texture => ("texture", Vec::new()),
        _ => return,
    };
    for property in
        keyed.iter().filter(|property| !property.constant_value && !read.contains(&&*property.name))
    {
        source.warn(format!("the keys of a {kind}'s {} are not read", property.name));
    }
}
