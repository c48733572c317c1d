//! What a clip can key on a node besides its transform and morphs: whether it shows, its camera and its light.

use std::any::TypeId;

use glam::DVec3;
use longshot_ecs::{Entity, World};

use crate::PoseLayer;
use crate::asset::{CameraProperty, LightProperty, Node, NodeCamera, NodeLight, NodeLightKind};
use crate::components::{AreaLight, Camera, DirectionalLight, Hidden, Lamp, PointLight, SpotLight};
use crate::models::camera_from;
use crate::pose::Shown;

/// One keyed value of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Control {
    Visible,
    Camera(CameraProperty),
    Light(LightProperty),
}

impl Control {
    /// How many numbers it has.
    pub(super) fn width(self) -> usize {
        if self == Self::Light(LightProperty::Color) { 3 } else { 1 }
    }
}

/// Stands for no range, which keys cannot say.
const ENDLESS: f32 = 1e9;

impl NodeCamera {
    /// `None` if it has no such number, or if the number changes no picture.
    pub(super) fn number(&self, property: CameraProperty) -> Option<f64> {
        match property {
            CameraProperty::Fov => self.orthographic_height.is_none().then(|| self.fov.to_radians()),
            CameraProperty::Near => Some(self.near),
            CameraProperty::HalfHeight => self.orthographic_height.map(|height| height / 2.0),
            CameraProperty::Far | CameraProperty::Aspect | CameraProperty::HalfWidth => None,
        }
    }

    fn set(&mut self, property: CameraProperty, value: f64) {
        match property {
            CameraProperty::Fov => self.fov = value.to_degrees(),
            CameraProperty::Near => self.near = value,
            CameraProperty::HalfHeight => {
                self.orthographic_height = self.orthographic_height.map(|_| 2.0 * value)
            }
            CameraProperty::Far | CameraProperty::Aspect | CameraProperty::HalfWidth => {}
        }
    }
}

impl NodeLight {
    /// A single number is in every component. `None` if this kind of light has no such value.
    pub(super) fn numbers(&self, property: LightProperty) -> Option<DVec3> {
        let number = match (property, self.kind) {
            (LightProperty::Color, _) => return Some(self.color.as_dvec3()),
            (LightProperty::Intensity, _) => self.intensity,
            (_, NodeLightKind::Directional) => return None,
            (LightProperty::Range, _) => self.range.unwrap_or(ENDLESS),
            (_, NodeLightKind::Point | NodeLightKind::Area { .. }) => return None,
            (LightProperty::InnerAngle, NodeLightKind::Spot { inner_angle, .. }) => inner_angle.to_radians(),
            (LightProperty::OuterAngle, NodeLightKind::Spot { outer_angle, .. }) => outer_angle.to_radians(),
        };
        Some(DVec3::splat(number.into()))
    }

    fn set(&mut self, property: LightProperty, values: &[f64]) {
        let value = values[0] as f32;
        match (property, &mut self.kind) {
            (LightProperty::Color, _) => self.color = DVec3::from_slice(values).as_vec3(),
            (LightProperty::Intensity, _) => self.intensity = value,
            (LightProperty::Range, _) => self.range = (value < ENDLESS).then_some(value),
            (LightProperty::InnerAngle, NodeLightKind::Spot { inner_angle, .. }) => {
                *inner_angle = value.to_degrees()
            }
            (LightProperty::OuterAngle, NodeLightKind::Spot { outer_angle, .. }) => {
                *outer_angle = value.to_degrees()
            }
            _ => {}
        }
    }
}

/// An entity whose node has controls, with its authored values.
pub(super) struct Controlled {
    pub(super) entity: Entity,
    is_hidden: bool,
    /// What the user has hidden stays hidden, whatever a clip says.
    obeys_visibility: bool,
    camera: Option<Camera>,
    lamp: Option<Lamp>,
}

impl Controlled {
    pub(super) fn new(world: &World, entity: Entity, node: &Node, controls: &[(Control, usize)]) -> Self {
        let has = |kind: fn(&Control) -> bool| controls.iter().any(|(control, _)| kind(control));
        let is_hidden = world.has::<Hidden>(entity);
        let (spot, point, sun) = (world.get(entity), world.get(entity), world.get(entity));
        Self {
            entity,
            is_hidden,
            obeys_visibility: has(|control| *control == Control::Visible) && (node.hidden || !is_hidden),
            camera: world.cloned(entity).filter(|_| has(|control| matches!(control, Control::Camera(_)))),
            lamp: Lamp::among(spot.as_deref(), point.as_deref(), sun.as_deref())
                .or_else(|| world.cloned(entity).map(Lamp::Area))
                .filter(|_| has(|control| matches!(control, Control::Light(_)))),
        }
    }

    fn lens(&self) -> Option<NodeCamera> {
        let Camera { fov, near, orthographic_height, .. } = self.camera?;
        Some(NodeCamera { fov, near, orthographic_height, aspect: None, far: None })
    }

    /// Whether the scene puts a zoom, a multiplier or a temperature on top of what is keyed.
    pub(super) fn is_scaled(&self) -> bool {
        self.camera.is_some_and(|camera| camera.zoom != 1.0)
            || self.lamp.is_some_and(|lamp| lamp.multiplier() != 1.0 || lamp.kelvin() != crate::kelvin::WHITE)
    }

    /// Writes the authored values. Each control comes with its place in `numbers`.
    pub(super) fn read(&self, controls: &[(Control, usize)], numbers: &mut [f64]) {
        for &(control, first) in controls {
            let values = match control {
                Control::Visible => Some(DVec3::splat(f64::from(!self.is_hidden))),
                Control::Camera(property) => {
                    self.lens().and_then(|lens| lens.number(property)).map(DVec3::splat)
                }
                Control::Light(property) => self.lamp.and_then(|lamp| lamp.to_node().numbers(property)),
            };
            let width = control.width();
            numbers[first..first + width].copy_from_slice(&values.unwrap_or_default().to_array()[..width]);
        }
    }

    pub(super) fn pose(&self, controls: &[(Control, usize)], numbers: &[f64], layer: &mut PoseLayer) {
        let (mut lens, mut light) = (self.lens(), self.lamp.map(Lamp::to_node));
        for &(control, first) in controls {
            match (control, &mut lens, &mut light) {
                (Control::Visible, ..) if self.obeys_visibility => {
                    layer.set(self.entity, Shown(numbers[first] >= 0.5))
                }
                (Control::Camera(property), Some(lens), _) => lens.set(property, numbers[first]),
                (Control::Light(property), _, Some(light)) => light.set(property, &numbers[first..]),
                _ => {}
            }
        }
        if let Some((camera, lens)) = self.camera.zip(lens) {
            layer.set(self.entity, Camera { zoom: camera.zoom, ..camera_from(&lens) });
        }
        match self.lamp.zip(light).map(|(lamp, light)| lamp.with(&light)) {
            Some(Lamp::Spot(light)) => layer.set(self.entity, light),
            Some(Lamp::Point(light)) => layer.set(self.entity, light),
            Some(Lamp::Directional(light)) => layer.set(self.entity, light),
            Some(Lamp::Area(light)) => layer.set(self.entity, light),
            None => {}
        }
    }

    /// Shows it, if a clip can.
    pub(super) fn reveal(&self, layer: &mut PoseLayer) {
        if self.obeys_visibility {
            layer.set(self.entity, Shown(true));
        }
    }

    pub(super) fn release(&self, layer: &mut PoseLayer) {
        let lamp = self.lamp.map(|lamp| match lamp {
            Lamp::Spot(_) => TypeId::of::<SpotLight>(),
            Lamp::Area(_) => TypeId::of::<AreaLight>(),
            Lamp::Point(_) => TypeId::of::<PointLight>(),
            Lamp::Directional(_) => TypeId::of::<DirectionalLight>(),
        });
        let kinds = [Some(TypeId::of::<Shown>()), self.camera.map(|_| TypeId::of::<Camera>()), lamp];
        kinds.into_iter().flatten().for_each(|kind| layer.remove(self.entity, kind));
    }
}
