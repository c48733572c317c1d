//! Takes a traced picture to Open Image Denoise and back.

use glam::{UVec2, Vec4};
use longshot_gpu::{Error, Frame, Image, Readback, Region, Result};

use super::{Guides, Library};
use crate::passes::paths::{DIFFUSE, DIFFUSE_ALBEDO, GUIDE, OTHER, OTHER_ALBEDO};
use crate::target::Images;

type Pixels = Vec<[f32; 4]>;

/// A picture on its way from the device.
pub(crate) struct Noisy {
    library: &'static Library,
    size: UVec2,
    /// The two kinds of light, their albedos, and the normals.
    images: Vec<Readback>,
}

fn image<'a>(images: &'a Images, name: &'static str) -> Result<&'a Image> {
    images.existing(name).ok_or_else(|| Error::Invalid("nothing has been traced".into()))
}

impl Noisy {
    pub(crate) fn read(library: &'static Library, frame: &mut Frame, images: &Images) -> Result<Self> {
        let read = |name| frame.read_image(image(images, name)?);
        let all = [DIFFUSE, OTHER, DIFFUSE_ALBEDO, OTHER_ALBEDO, GUIDE]
            .into_iter()
            .map(read)
            .collect::<Result<_>>()?;
        Ok(Self { library, size: image(images, GUIDE)?.size().into(), images: all })
    }

    pub(crate) fn has_arrived(&self) -> bool {
        self.images.iter().all(Readback::has_arrived)
    }

    /// Waits for it, and gives the work of denoising it. Tiles must agree on `exposure`; without one it is metered.
    pub(crate) fn work(
        self,
        exposure: Option<f32>,
    ) -> Result<impl FnOnce() -> Result<Pixels> + Send + 'static> {
        let Self { library, size, images } = self;
        let mut images = images.into_iter().map(Readback::wait_as::<[f32; 4]>);
        let mut next = || images.next().unwrap_or(Ok(Vec::new()));
        let sum = |mut first: Pixels, second: Pixels, most: f32| {
            let add = |(a, b): (&mut [f32; 4], [f32; 4])| {
                *a = (Vec4::from(*a) + Vec4::from(b)).min(Vec4::splat(most)).into()
            };
            first.iter_mut().zip(second).for_each(add);
            first
        };
        let (mut color, albedo, normals) =
            (sum(next()?, next()?, f32::MAX), sum(next()?, next()?, 1.0), next()?);
        Ok(move || {
            library.denoise(
                &mut color,
                &Guides { size, albedo: &albedo, normals: &normals, are_clean: false },
                exposure,
            )?;
            Ok(color)
        })
    }
}

/// Puts the result in the place of the light that was traced.
pub(crate) fn replace(frame: &mut Frame, images: &Images, clean: &Pixels) -> Result<()> {
    frame.clear_image(image(images, OTHER)?, [0.0; 4]);
    frame.write_image(image(images, DIFFUSE)?, Region::default(), bytemuck::cast_slice(clean))
}
