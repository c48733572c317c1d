//! Samplers. Drivers allow only a few thousand, so share them by description.

use std::sync::Arc;

use ash::vk;

use crate::device::Owned;
use crate::{Gpu, Result};

/// How a texture is filtered and wrapped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SamplerDesc {
    /// The filter for magnification.
    pub mag: vk::Filter,
    /// The filter for minification.
    pub min: vk::Filter,
    /// The filter between levels, or `None` to use the first level only.
    pub mip: Option<vk::SamplerMipmapMode>,
    /// Wrapping along U and V. The border is transparent black, which is "far" in reversed-Z.
    pub wrap: [vk::SamplerAddressMode; 2],
    /// The most anisotropy wanted, lowered to what the device has. 1 is none.
    pub anisotropy: u32,
    /// Makes a shadow sampler.
    pub compare: Option<vk::CompareOp>,
}

impl SamplerDesc {
    /// Trilinear, clamped to the edge.
    pub const LINEAR: Self = Self {
        mag: vk::Filter::LINEAR,
        min: vk::Filter::LINEAR,
        mip: Some(vk::SamplerMipmapMode::LINEAR),
        wrap: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2],
        anisotropy: 1,
        compare: None,
    };

    /// Unfiltered, clamped to the edge.
    pub const NEAREST: Self = Self {
        mag: vk::Filter::NEAREST,
        min: vk::Filter::NEAREST,
        mip: Some(vk::SamplerMipmapMode::NEAREST),
        ..Self::LINEAR
    };
}

/// A sampler.
#[derive(Clone)]
pub struct Sampler(pub(crate) Arc<Owned<vk::Sampler>>);

impl Gpu {
    /// Creates a sampler.
    pub fn sampler(&self, name: &str, desc: &SamplerDesc) -> Result<Sampler> {
        // The specification's way to say "no mipmaps" while still telling the two filters apart.
        const FIRST_LEVEL_ONLY: f32 = 0.25;
        let anisotropy = (desc.anisotropy as f32).min(self.limits().max_sampler_anisotropy);
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(desc.mag)
            .min_filter(desc.min)
            .mipmap_mode(desc.mip.unwrap_or(vk::SamplerMipmapMode::NEAREST))
            .max_lod(if desc.mip.is_some() { vk::LOD_CLAMP_NONE } else { FIRST_LEVEL_ONLY })
            .address_mode_u(desc.wrap[0])
            .address_mode_v(desc.wrap[1])
            .address_mode_w(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .anisotropy_enable(self.features().anisotropy && anisotropy > 1.0)
            .max_anisotropy(anisotropy)
            .compare_enable(desc.compare.is_some())
            .compare_op(desc.compare.unwrap_or_default());
        // SAFETY: `info` is complete, and asks for anisotropy only within what is enabled.
        let raw = unsafe { self.device.raw.create_sampler(&info, None) }?;
        Ok(Sampler(Arc::new(self.device.own(name, raw))))
    }
}
