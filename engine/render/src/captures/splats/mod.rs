//! Splats. The blocks in view of all captures are sorted as one list, afresh for each picture, so that captures blend
//! through each other and no order lags behind the view. The hardware tier does that and the drawing on the device;
//! the software tier does both on the processor, and so keeps no second copy of the splats.

mod device;
mod sort;

use glam::{DMat4, DVec3};
use longshot_captures::Sight;
use longshot_captures::splats::{BLOCK, InView, MOST_SPLATS, Painted, Painter, Projector, SplatSet};
use longshot_gpu::{Blend, Error, Frame, Image, Region, Result, Tier, vk};
use longshot_scene::Projection;
use longshot_scene::asset::HandleKey;
use longshot_scene::captures::{ShownSplats, SplatOrder};
use longshot_scene::frame::{Delta, Extracted, InstanceId};

use super::{Cover, Placed, from_eye, is_perspective, kept_side, sight};
use crate::shaders::{CAPTURES_ELECTED, CAPTURES_PAINTED};
use crate::{Plate, PlateCanvas, PlatePass};
use device::OnDevice;

/// Past the picture's edge by this part of its size, the projection is made linear as it is there.
const LINEAR_MARGIN: f64 = 0.15;
/// Of the image that has an id and a depth for each pixel.
const ELECTED: vk::Format = vk::Format::R32G32_UINT;

#[derive(Default)]
pub(super) struct Captures {
    placed: Placed<ShownSplats>,
    /// Whether the device may lack some of them.
    is_behind: bool,
    device: OnDevice,
    painter: Painter,
}

/// Each capture that is in view, with the key of its set.
fn in_view<'a>(
    placed: &'a Placed<ShownSplats>,
    pass: &PlatePass<'_>,
) -> Result<(Vec<HandleKey>, Vec<InView<'a>>)> {
    // It goes by the scene and not by what is in view, or the order would change as a capture came into view.
    let by_distance =
        is_perspective(&pass.view) && placed.data().any(|own| own.style.order == SplatOrder::Distance);
    let (mut keys, mut seen, mut room) = (Vec::new(), Vec::new(), MOST_SPLATS / BLOCK);
    for (id, own) in placed.in_order() {
        let Some(set) = own.data.set.as_ref().filter(|_| own.data.style.opacity > 0.0) else { continue };
        let sight = sight(pass, &own.transform, &own.data.crops);
        let mut blocks = set.blocks_in(&sight);
        if blocks.len() > room && pass.waits {
            return Err(Error::Unsupported(format!("more than {MOST_SPLATS} splats are in view")));
        }
        blocks.truncate(room);
        room -= blocks.len();
        if !blocks.is_empty() {
            let projector =
                Projector { id, by_distance: by_distance.into(), ..projector(pass, own, set, &sight) };
            keys.push(set.key());
            seen.push(InView { set, crops: &own.data.crops, projector, blocks });
        }
    }
    Ok((keys, seen))
}

fn projector(pass: &PlatePass<'_>, own: &Extracted<ShownSplats>, set: &SplatSet, sight: &Sight) -> Projector {
    let (back, whole, style) = (sight.from_capture.inverse(), &pass.whole, &own.data.style);
    let (eye, depth_terms) = match pass.view.projection {
        Projection::Perspective { near, .. } => (back.translation.extend(1.0), DVec3::X * near),
        Projection::Orthographic { near, far, .. } => {
            (-back.matrix3.z_axis.extend(0.0), DVec3::new(0.0, far, -1.0) / (far - near))
        }
    };
    let tangent = |part: f64| ((whole.size * part - whole.principal) / whole.focal).as_vec2();
    Projector {
        to_view: DMat4::from(sight.from_capture).as_mat4(),
        eye: eye.as_vec4(),
        kept_side: kept_side(&pass.view, from_eye(&pass.view, &own.transform)),
        tangents: [-LINEAR_MARGIN, 1.0 + LINEAR_MARGIN].map(tangent),
        depth_terms: depth_terms.as_vec3(),
        near: pass.view.near() as f32,
        principal: pass.drawn.principal.as_vec2(),
        size: pass.drawn.size.as_vec2(),
        focal: pass.drawn.focal as f32,
        opacity: style.opacity,
        is_antialiased: style.antialiased.into(),
        count: set.splats().len() as u32,
        degree: style.harmonics.min(set.degree().into()),
        ..bytemuck::Zeroable::zeroed()
    }
}

fn uploaded<T: bytemuck::Pod>(
    pass: &mut PlatePass<'_>,
    name: &'static str,
    format: vk::Format,
    pixels: &[T],
) -> Result<Image> {
    let image = pass.image(name, format)?;
    pass.frame.write_image(&image, Region::default(), bytemuck::cast_slice(pixels))?;
    Ok(image)
}

impl Plate for Captures {
    fn apply(&mut self, delta: &Delta, id_of: &mut dyn FnMut(InstanceId) -> u32) {
        self.is_behind |= self.placed.apply(delta, id_of);
        if self.is_empty() {
            self.painter = Painter::default();
        }
    }

    fn is_empty(&self) -> bool {
        self.placed.0.is_empty()
    }

    fn upload(&mut self, frame: &mut Frame, waits: bool) -> Result<bool> {
        let before = self.device.uploaded_bytes;
        if self.is_behind && frame.gpu().tier() == Tier::Hardware {
            let sets: Vec<_> = self.placed.data().filter_map(|own| own.set.as_ref()).collect();
            self.is_behind = !self.device.upload(frame, &sets, waits)?;
        } else {
            self.is_behind = false;
        }
        Ok(self.device.uploaded_bytes > before)
    }

    fn uploaded_bytes(&self) -> u64 {
        self.device.uploaded_bytes
    }

    fn has_news(&self) -> bool {
        self.is_behind
    }

    fn draw(&mut self, pass: &mut PlatePass<'_>, canvas: &PlateCanvas) -> Result<()> {
        let (keys, seen) = in_view(&self.placed, pass)?;
        if seen.is_empty() {
            return Ok(());
        } else if pass.frame.gpu().tier() == Tier::Hardware {
            return self
                .device
                .sorted(pass, &keys, seen)?
                .map_or(Ok(()), |sorted| sorted.blend(pass, canvas));
        }
        self.painter.project(&seen);
        let surfaces = pass.frame.read_image_now(&canvas.surfaces)?;
        let Painted { colors, depths } = self.painter.paint(canvas.surfaces.size().into(), &surfaces);
        let colors = uploaded(pass, "Painted splats", vk::Format::R32G32B32A32_SFLOAT, &colors)?;
        let depths = uploaded(pass, "Painted splats' depths", vk::Format::R32G32_SFLOAT, &depths)?;
        let laying = Cover {
            name: "Painted splats",
            shader: &CAPTURES_PAINTED,
            inputs: &[&colors, &depths],
            outputs: &[&canvas.colors, &canvas.depths],
            blend: Blend::Premultiplied,
            depth: None,
            constants: [0; 4],
        };
        laying.draw(pass)
    }

    fn identify(&mut self, pass: &mut PlatePass<'_>, ids: &Image, depth: &Image) -> Result<()> {
        let (keys, seen) = in_view(&self.placed, pass)?;
        let elected = match pass.frame.gpu().tier() {
            _ if seen.is_empty() => None,
            Tier::Hardware => {
                self.device.sorted(pass, &keys, seen)?.map_or(Ok(None), |sorted| sorted.elect(pass, depth))?
            }
            Tier::Software => {
                self.painter.project(&seen);
                let elected = self.painter.identify(depth.size().into(), &pass.frame.read_image_now(depth)?);
                Some(uploaded(pass, "Elected splats", ELECTED, &elected)?)
            }
        };
        let Some(elected) = elected else { return Ok(()) };
        let writing = Cover {
            name: "Splats' ids",
            shader: &CAPTURES_ELECTED,
            inputs: &[&elected],
            outputs: &[ids],
            blend: Blend::Replace,
            depth: Some(depth),
            constants: [0; 4],
        };
        writing.draw(pass)
    }
}
