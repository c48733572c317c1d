//! Pictures, and how a material reads them.

use glam::{Affine2, Mat2, Vec2};

use super::Handle;

/// An 8-bit picture, top row first. Whether it is sRGB follows from the slot that it is used in.
#[derive(Debug, Default)]
pub struct Image {
    pub name: String,
    pub width: u32,
    pub height: u32,
    /// Four bytes a pixel. Always present: picking and devices without block compression need it.
    pub rgba: Vec<u8>,
    /// Empty, or the same picture as linear values, where eight bits would lose its dim parts.
    pub linear: Vec<[f32; 4]>,
    /// The same picture as the GPU can keep it compressed.
    pub compressed: Option<CompressedImage>,
    /// The PNG or JPEG file that it came from, so that an export loses nothing.
    pub encoded: Option<Vec<u8>>,
}

/// A block-compressed format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFormat {
    Bc7,
}

/// Mip levels in a block-compressed format, largest first.
#[derive(Debug)]
pub struct CompressedImage {
    pub format: BlockFormat,
    pub levels: Vec<Vec<u8>>,
}

/// A linear floating-point picture, top row first.
#[derive(Clone, Debug, Default)]
pub struct HdrImage {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<[f32; 3]>,
}

/// What lies past an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// How neighbouring texels or mip levels are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    #[default]
    Linear,
}

/// How an image is wrapped and filtered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub wrap: [Wrap; 2],
    pub magnify: Filter,
    pub minify: Filter,
    pub between_mips: Filter,
    /// Whether its file asks for the largest level alone.
    pub without_mips: bool,
}

/// Scales, rotates, then moves texture coordinates, as `KHR_texture_transform` does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    pub offset: Vec2,
    /// Radians.
    pub rotation: f32,
    pub scale: Vec2,
}

impl Default for UvTransform {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE }
    }
}

impl UvTransform {
    pub fn to_affine(self) -> Affine2 {
        let linear = Mat2::from_angle(-self.rotation) * Mat2::from_diagonal(self.scale);
        Affine2::from_mat2_translation(linear, self.offset)
    }
}

/// An image as one slot of a material uses it.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub image: Handle<Image>,
    pub sampler: Sampler,
    /// Which of a geometry's sets of coordinates it is read by.
    pub uv_set: u8,
    pub transform: UvTransform,
}

impl Texture {
    pub fn new(image: Handle<Image>) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, transform: UvTransform::default() }
    }

    /// The nearest texel at a geometry's coordinates.
    pub fn texel(&self, uv: Vec2) -> [u8; 4] {
        let uv = self.transform.to_affine().transform_point2(uv);
        let size = [self.image.width, self.image.height];
        let [x, y] = [0, 1].map(|axis| {
            let inside = match self.sampler.wrap[axis] {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => uv[axis],
            };
            ((inside * size[axis] as f32) as u32).min(size[axis].saturating_sub(1)) as usize
        });
        self.image.rgba.as_chunks().0.get(y * size[0] as usize + x).copied().unwrap_or([255; 4])
    }
}
