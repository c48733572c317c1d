//! How a material reads a picture.

use glam::{Affine2, Mat2, Vec2};

use super::{Handle, Image};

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

    /// The index of the nearest texel to a geometry's coordinates.
    pub fn texel_at(&self, uv: Vec2) -> usize {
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
        y * size[0] as usize + x
    }
}
