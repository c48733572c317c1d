//! Cameras.

use glam::DVec4;
use longshot_scene::asset::{CameraProperty, ChannelTarget, NodeCamera};

use super::parts::Part;
use super::{Reader, clock};
use crate::error::Parsed;
use crate::usd::stage::Prim;

impl Reader<'_> {
    pub(super) fn camera(&mut self, prim: Prim, part: &mut Part) -> Parsed<()> {
        let (start, camera) = (self.clock.start, self.model.cameras.len() as u32);
        let rest = self.lens(prim, start)?;
        let times = self
            .clock
            .times(["focalLength", "verticalAperture"].into_iter().filter_map(|name| prim.attribute(name)));
        let property =
            if rest.orthographic_height.is_some() { CameraProperty::HalfHeight } else { CameraProperty::Fov };
        let keyed = |lens: NodeCamera| {
            vec![lens.orthographic_height.map_or(lens.fov.to_radians(), |height| height / 2.0)]
        };
        let channel = clock::channel(ChannelTarget::Camera { camera, property }, &times, |time| {
            self.lens(prim, time).map(keyed)
        })?;
        self.channels.extend(channel);
        for (name, feature) in [
            ("fStop", "depth of field"),
            ("horizontalApertureOffset", "shift"),
            ("verticalApertureOffset", "shift"),
        ] {
            if prim.number(name, start, 0.0)? != 0.0 {
                prim.warn(format!("a lens's {feature} is left out"));
            }
        }
        part.node.camera = Some(camera);
        self.model.cameras.push(rest);
        Ok(())
    }

    fn lens(&self, prim: Prim, time: f64) -> Parsed<NodeCamera> {
        let size = |name, default: f64| {
            Parsed::Ok(Some(prim.number(name, time, default)?).filter(|own| *own > 0.0).unwrap_or(default))
        };
        let (width, height) = (size("horizontalAperture", 20.955)?, size("verticalAperture", 15.2908)?);
        let range = prim.vector("clippingRange", time, DVec4::new(1.0, 1e6, 0.0, 0.0))? * self.unit;
        let is_orthographic = prim.word("projection", self.clock.start)? == "orthographic";
        Ok(NodeCamera {
            fov: (2.0 * (height / 2.0).atan2(size("focalLength", 50.0)?)).to_degrees().clamp(0.01, 179.0),
            near: range.x.clamp(0.0, 1e9),
            // Apertures are in tenths of the stage's unit.
            orthographic_height: is_orthographic.then(|| (height / 10.0 * self.unit).clamp(1e-6, 1e13)),
            aspect: Some(width / height).filter(|aspect| aspect.is_normal()),
            far: Some(range.y).filter(|far| *far > range.x && far.is_finite()),
        })
    }
}
