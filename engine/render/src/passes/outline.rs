//! The line round the selection.

use longshot_gpu::{Attachment, Blend, Image, Result, Targets};
use longshot_scene::frame::InstanceId;

use super::Context;
use super::context::Filter;
use crate::Target;
use crate::batch::Layer;
use crate::draws::{Drawing, Purpose, Sight};
use crate::pipelines::{DEPTH_FORMAT, Output};
use crate::resident::Slots;
use crate::shaders::OVERLAY_OUTLINE;

/// In sRGB.
const COLOR: [f32; 3] = [1.0, 0.62, 0.16];

/// A set of instances, a bit for each.
#[derive(Default)]
pub(crate) struct Selection {
    bits: Vec<u64>,
    /// The next set, while it is compared with this one.
    spare: Vec<u64>,
    pub revision: u64,
}

impl Selection {
    pub(crate) fn set(&mut self, instances: impl IntoIterator<Item = InstanceId>) {
        self.spare.clear();
        for InstanceId(id) in instances {
            let word = id as usize / 64;
            self.spare.resize(self.spare.len().max(word + 1), 0);
            self.spare[word] |= 1 << (id % 64);
        }
        if self.spare != self.bits {
            std::mem::swap(&mut self.spare, &mut self.bits);
            self.revision += 1;
        }
    }

    pub(crate) fn by_slot(&self, slots: &Slots) -> Vec<u64> {
        slots.bits_by_slot(&self.bits)
    }

    pub(crate) fn contains(&self, InstanceId(id): InstanceId) -> bool {
        self.bits.get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }
}

pub(super) fn draw(
    cx: &mut Context<'_>,
    target: &mut Target,
    picture: &Image,
    depth: &Image,
    selection: &Selection,
) -> Result<()> {
    if !cx.plan.options.overlays.selection || selection.bits.is_empty() {
        return Ok(());
    }
    let (camera, draws) = (&cx.plan.central_camera, &mut target.side_draws);
    let sight = Sight { camera, cull: cx.plan.cull_view(camera), purpose: Purpose::Outline(selection) };
    draws.fill(cx.frame, &mut cx.tools, &sight)?;
    if draws.depth_range().is_none() && !draws.has(cx.tools.scene, |_| true) {
        return Ok(());
    }
    let shape = target.images.get(cx.gpu, "Selection depth", &cx.plan.picture(DEPTH_FORMAT))?;
    let mut pass =
        cx.frame.render_pass("Selection", &Targets::depth(Attachment::clear_depth(&shape, 0.0)), &[])?;
    let output = Output::Depth { samples: 1 };
    draws.record(&mut pass, &mut cx.tools, &Drawing::new(camera, output, &Layer::ALL))?;
    drop(pass);

    let [r, g, b] = COLOR.map(f32::to_bits);
    let width = 1 + camera.whole.y / 1400;
    let inputs = [&shape, depth];
    cx.filter(
        &Filter { blend: Blend::Premultiplied, ..Filter::new("Outline", &OVERLAY_OUTLINE, &inputs) },
        picture,
        &[r, g, b, width],
    )
}
