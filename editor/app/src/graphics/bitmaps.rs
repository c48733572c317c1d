//! Pictures that were made on the processor, and their copies on the device.

use std::sync::{Arc, Weak};

use glam::UVec2;
use longshot_gpu::{Frame, Image, ImageDesc, Region, vk};

/// sRGB with straight alpha, top row first.
pub(crate) struct Bitmap {
    pub(crate) size: UVec2,
    pub(crate) pixels: Vec<[u8; 4]>,
}

/// Each copy is kept for as long as its bitmap lives.
#[derive(Default)]
pub(crate) struct BitmapImages(Vec<(Weak<Bitmap>, Image)>);

impl BitmapImages {
    pub(crate) fn get(&mut self, frame: &mut Frame, bitmap: &Arc<Bitmap>) -> longshot_gpu::Result<Image> {
        self.0.retain(|known| known.0.strong_count() > 0);
        if let Some(known) = self.0.iter().find(|known| known.0.as_ptr() == Arc::as_ptr(bitmap)) {
            return Ok(known.1.clone());
        }
        let image = frame
            .gpu()
            .image("Bitmap", &ImageDesc::texture(vk::Format::R8G8B8A8_UNORM, bitmap.size.into()))?;
        frame.write_image(&image, Region::default(), bitmap.pixels.as_flattened())?;
        self.0.push((Arc::downgrade(bitmap), image.clone()));
        Ok(image)
    }
}
