//! The depth of a view's occluders, and ever coarser levels that hold the farthest of it.

use glam::UVec2;
use longshot_gpu::{Bind, Frame, Gpu, Image, ImageDesc, Result, Use, ViewDesc, mip_count, vk};

use super::Kernels;
use crate::pipelines::DEPTH_FORMAT;

/// The side of a workgroup in `shaders/cull/halve.glsl`.
const GROUP: u32 = 8;

pub(super) struct Pyramid {
    pub depth: Image,
    /// A texel of level `n` covers 2 to the power `n + 1` pixels a side.
    pub image: Image,
    levels: Vec<Image>,
}

impl Pyramid {
    pub(super) fn new(gpu: &Gpu, size: UVec2, samples: u32) -> Result<Self> {
        let depth = ImageDesc { samples, ..ImageDesc::target(DEPTH_FORMAT, size.into()) };
        // Whole powers of two, so that no level loses its last row by rounding down.
        let halved = size.to_array().map(|side| side.div_ceil(2).next_power_of_two());
        let flat = ImageDesc::texture(vk::Format::R32_SFLOAT, halved);
        let desc =
            ImageDesc { mips: mip_count(halved), usage: flat.usage | vk::ImageUsageFlags::STORAGE, ..flat };
        let image = gpu.image("Depth pyramid", &desc)?;
        let levels =
            (0..desc.mips).map(|mip| image.view(&ViewDesc::single(mip, 0))).collect::<Result<_>>()?;
        Ok(Self { depth: gpu.image("Occluders", &depth)?, image, levels })
    }

    pub(super) fn fits(&self, size: UVec2, samples: u32) -> bool {
        self.depth.size() == size.to_array() && self.depth.desc().samples == samples
    }

    pub(super) fn build(&self, frame: &mut Frame, kernels: &Kernels) -> Result<()> {
        let mut pass = frame.compute_pass("Depth pyramid", &[])?;
        let (mut source, mut size) = (&self.depth, self.depth.size());
        for level in &self.levels {
            pass.then(&[Use::Sample(source), Use::WriteImage(level)]);
            pass.pipeline(if source.desc().samples > 1 { &kernels.halve_samples } else { &kernels.halve });
            pass.bind(0, &[Bind::Image(source), Bind::Image(level)])?;
            pass.push(&size);
            (source, size) = (level, size.map(|side| side.div_ceil(2)));
            pass.dispatch([size[0].div_ceil(GROUP), size[1].div_ceil(GROUP), 1]);
        }
        Ok(())
    }
}
