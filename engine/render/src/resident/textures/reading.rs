//! How a material reads an image, and so the format that the device keeps it in.

use longshot_gpu::{Gpu, Tier, image_bytes, mip_count, vk};
use longshot_scene::asset::{AlphaMode, Filter, Image, Material, TexelKind, Texture, TextureSlot};

/// Up to this many texels, compression saves little, and would spoil a palette.
const SMALL: u64 = 256 * 256;
/// Up to this many, an unlit picture is taken to be artwork, whose every texel is seen as it is.
const ARTWORK: u64 = 1024 * 1024;

/// Which of an image's channels matter, and what they mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    Color,
    /// A colour whose alpha is held against a cutoff.
    Masked,
    Blended,
    /// Three numbers.
    Data,
    /// The first two of a unit vector.
    Normal,
    /// Green and blue, kept as red and green.
    Pair,
    /// This channel, kept as red.
    Single(u8),
}

impl Role {
    pub(super) fn is_color(self) -> bool {
        matches!(self, Self::Color | Self::Masked | Self::Blended)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reading {
    pub role: Role,
    /// Never compressed.
    pub is_exact: bool,
}

impl Reading {
    /// Mirrors the slots of `shaders/surface/material.glsl`.
    pub(crate) fn of(material: &Material, slot: TextureSlot, texture: &Texture) -> Self {
        use TextureSlot::*;
        let role = match (slot, material.alpha_mode) {
            (BaseColor, AlphaMode::Mask { cutoff }) if cutoff > 0.0 => Role::Masked,
            (BaseColor, AlphaMode::Blend) => Role::Blended,
            (BaseColor | Emissive | SheenColor | SpecularColor, _) => Role::Color,
            (Anisotropy, _) => Role::Data,
            (Normal | ClearcoatNormal, _) => Role::Normal,
            (MetallicRoughness, _) => Role::Pair,
            (Occlusion | Clearcoat | Transmission | Iridescence, _) => Role::Single(0),
            (ClearcoatRoughness | Thickness | IridescenceThickness, _) => Role::Single(1),
            (SheenRoughness | Specular, _) => Role::Single(3),
        };
        let is_art = material.unlit && texels(&texture.image) <= ARTWORK;
        Self { role, is_exact: is_art || texture.sampler.magnify == Filter::Nearest }
    }

    /// What is drawn until the texture is ready: a dull surface, or nothing where there may be holes.
    pub(super) fn stand_in(self) -> [u8; 4] {
        match self.role {
            Role::Color => [64, 64, 64, 255],
            Role::Masked | Role::Blended => [0; 4],
            Role::Normal => [128, 128, 255, 255],
            Role::Pair => [255, 0, 0, 255],
            Role::Data | Role::Single(_) => [255; 4],
        }
    }
}

fn texels(image: &Image) -> u64 {
    u64::from(image.width) * u64::from(image.height)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    Bytes,
    Halves,
    Bc1,
    Bc3,
    Bc4,
    Bc5,
    Bc7,
}

/// All that the device's copy of an image depends on besides its texels. It is known without decoding them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub role: Role,
    pub encoding: Encoding,
    pub size: [u32; 2],
    /// The first level that is not too large for the device.
    pub finest: u32,
}

impl Layout {
    pub(super) fn new(gpu: &Gpu, image: &Image, Reading { role, is_exact }: Reading) -> Self {
        let encoding = match role {
            _ if image.kind() != TexelKind::Bytes => Encoding::Halves,
            _ if is_exact || texels(image) <= SMALL || !gpu.features().bc_textures => Encoding::Bytes,
            // A software driver samples BC7 many times more slowly than any other format.
            Role::Color | Role::Data if gpu.tier() == Tier::Software => Encoding::Bc1,
            Role::Color | Role::Data => Encoding::Bc7,
            // Unlike BC7, it keeps solid and clear texels exact.
            Role::Masked | Role::Blended => Encoding::Bc3,
            Role::Normal | Role::Pair => Encoding::Bc5,
            Role::Single(_) => Encoding::Bc4,
        };
        let size = image.size().map(|side| side.max(1));
        let excess = size[0].max(size[1]).div_ceil(gpu.limits().max_image_dimension2_d);
        Self { role, encoding, size, finest: excess.next_power_of_two().ilog2() }
    }

    pub(super) fn format(&self) -> vk::Format {
        use vk::Format as F;
        let by_gamma = |srgb, linear| if self.role.is_color() { srgb } else { linear };
        match self.encoding {
            Encoding::Bytes => by_gamma(F::R8G8B8A8_SRGB, F::R8G8B8A8_UNORM),
            Encoding::Halves => F::R16G16B16A16_SFLOAT,
            Encoding::Bc1 => by_gamma(F::BC1_RGB_SRGB_BLOCK, F::BC1_RGB_UNORM_BLOCK),
            Encoding::Bc3 => F::BC3_SRGB_BLOCK,
            Encoding::Bc4 => F::BC4_UNORM_BLOCK,
            Encoding::Bc5 => F::BC5_UNORM_BLOCK,
            Encoding::Bc7 => by_gamma(F::BC7_SRGB_BLOCK, F::BC7_UNORM_BLOCK),
        }
    }

    pub(super) fn coarsest(&self) -> u32 {
        mip_count(self.size) - 1
    }

    pub(super) fn size_of(&self, level: u32) -> [u32; 2] {
        self.size.map(|side| (side >> level).max(1))
    }

    pub(super) fn bytes_of(&self, level: u32) -> u64 {
        image_bytes(self.format(), self.size_of(level)).unwrap_or(0)
    }

    /// Of `level` and all that are coarser.
    pub(super) fn bytes_from(&self, level: u32) -> u64 {
        (level..=self.coarsest()).map(|level| self.bytes_of(level)).sum()
    }
}
