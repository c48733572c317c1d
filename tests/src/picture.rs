//! Reading and comparing rendered pictures.

use std::path::Path;

/// An eight-bit picture.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture(pub image::RgbImage);

impl Picture {
    /// Reads a PNG or JPEG.
    #[track_caller]
    pub fn open(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self(image::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).into_rgb8())
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.0.dimensions().into()
    }

    /// The pixel at `x`, `y` from the top left.
    pub fn at(&self, x: u32, y: u32) -> [u8; 3] {
        self.0.get_pixel(x, y).0
    }

    /// The pixel in the middle.
    pub fn centre(&self) -> [u8; 3] {
        self.at(self.0.width() / 2, self.0.height() / 2)
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> impl Iterator<Item = [u8; 3]> {
        self.0.pixels().map(|pixel| pixel.0)
    }

    /// The fraction of pixels that `matches`.
    pub fn share(&self, matches: impl Fn([u8; 3]) -> bool) -> f64 {
        self.pixels().filter(|&pixel| matches(pixel)).count() as f64 / self.pixels().count() as f64
    }

    /// The rectangle `[x, y, width, height]`.
    #[must_use]
    pub fn crop(&self, rectangle: [f64; 4]) -> Self {
        let [x, y, width, height] = rectangle.map(|n| n as u32);
        Self(image::imageops::crop_imm(&self.0, x, y, width, height).to_image())
    }

    /// The mean absolute difference of channels, from 0 to 255.
    pub fn difference(&self, other: &Self) -> f64 {
        assert_eq!(self.size(), other.size());
        let channels = self.0.iter().zip(other.0.iter());
        channels.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / self.0.len() as f64
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "a picture of {:?} with {:?} in the middle", self.size(), self.centre())
    }
}

/// A floating-point picture.
pub struct Exr {
    /// Width and height.
    pub size: [usize; 2],
    channels: Vec<(String, Vec<f32>)>,
}

impl Exr {
    /// Reads an OpenEXR file.
    #[track_caller]
    pub fn open(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let image = exr::prelude::read_first_flat_layer_from_file(path);
        let layer = image.unwrap_or_else(|error| panic!("{}: {error}", path.display())).layer_data;
        let channels = layer.channel_data.list.iter();
        Self {
            size: [layer.size.0, layer.size.1],
            channels: channels
                .map(|channel| (channel.name.to_string(), channel.sample_data.values_as_f32().collect()))
                .collect(),
        }
    }

    /// Every value of the channel `name`, row by row.
    #[track_caller]
    pub fn channel(&self, name: &str) -> &[f32] {
        &self
            .channels
            .iter()
            .find(|channel| channel.0 == name)
            .unwrap_or_else(|| panic!("no channel {name}"))
            .1
    }

    /// One value of the channel `name`.
    #[track_caller]
    pub fn at(&self, name: &str, x: usize, y: usize) -> f32 {
        self.channel(name)[y * self.size[0] + x]
    }

    /// The colour at `x`, `y` from the top left.
    pub fn rgb(&self, x: usize, y: usize) -> [f32; 3] {
        ["R", "G", "B"].map(|name| self.at(name, x, y))
    }
}
