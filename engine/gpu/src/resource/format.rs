//! Sizes and aspects of image formats.

use ash::vk::{self, Format as F};

/// The number of levels in a full mip chain.
pub fn mip_count(size: [u32; 2]) -> u32 {
    size[0].max(size[1]).max(1).ilog2() + 1
}

/// The bytes in one tightly packed layer of `size`, or `None` for a format that cannot be transferred.
pub fn image_bytes(format: vk::Format, size: [u32; 2]) -> Option<u64> {
    let (side, bytes) = block(format)?;
    Some(u64::from(size[0].div_ceil(side)) * u64::from(size[1].div_ceil(side)) * bytes)
}

/// The side in texels and the size in bytes of a format's block.
fn block(format: vk::Format) -> Option<(u32, u64)> {
    // Vulkan numbers the variants of a layout consecutively.
    const BLOCKS: [(F, F, u32, u64); 18] = [
        (F::R8_UNORM, F::R8_SRGB, 1, 1),
        (F::R8G8_UNORM, F::R8G8_SRGB, 1, 2),
        (F::R8G8B8A8_UNORM, F::A2B10G10R10_SINT_PACK32, 1, 4),
        (F::R16_UNORM, F::R16_SFLOAT, 1, 2),
        (F::R16G16_UNORM, F::R16G16_SFLOAT, 1, 4),
        (F::R16G16B16A16_UNORM, F::R16G16B16A16_SFLOAT, 1, 8),
        (F::R32_UINT, F::R32_SFLOAT, 1, 4),
        (F::R32G32_UINT, F::R32G32_SFLOAT, 1, 8),
        (F::R32G32B32A32_UINT, F::R32G32B32A32_SFLOAT, 1, 16),
        (F::B10G11R11_UFLOAT_PACK32, F::E5B9G9R9_UFLOAT_PACK32, 1, 4),
        (F::D16_UNORM, F::D16_UNORM, 1, 2),
        (F::X8_D24_UNORM_PACK32, F::D32_SFLOAT, 1, 4),
        (F::BC1_RGB_UNORM_BLOCK, F::BC1_RGBA_SRGB_BLOCK, 4, 8),
        (F::BC2_UNORM_BLOCK, F::BC3_SRGB_BLOCK, 4, 16),
        (F::BC4_UNORM_BLOCK, F::BC4_SNORM_BLOCK, 4, 8),
        (F::BC5_UNORM_BLOCK, F::BC5_SNORM_BLOCK, 4, 16),
        (F::BC6H_UFLOAT_BLOCK, F::BC6H_SFLOAT_BLOCK, 4, 16),
        (F::BC7_UNORM_BLOCK, F::BC7_SRGB_BLOCK, 4, 16),
    ];
    BLOCKS.iter().find(|(first, last, ..)| (*first..=*last).contains(&format)).map(|row| (row.2, row.3))
}

pub(super) fn is_depth(format: vk::Format) -> bool {
    (F::D16_UNORM..=F::D32_SFLOAT).contains(&format)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_sizes_round_up_to_blocks() {
        assert_eq!(image_bytes(F::BC7_SRGB_BLOCK, [5, 1]), Some(32));
        assert_eq!(image_bytes(F::BC4_UNORM_BLOCK, [4, 4]), Some(8));
        assert_eq!(image_bytes(F::B8G8R8A8_SRGB, [3, 2]), Some(24));
        assert_eq!(image_bytes(F::R8G8B8_UNORM, [1, 1]), None);
    }

    #[test]
    fn a_mip_chain_ends_at_one_texel() {
        assert_eq!([[1, 1], [2, 1], [255, 3], [3, 256]].map(mip_count), [1, 2, 8, 9]);
    }
}
