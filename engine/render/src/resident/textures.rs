//! Images and samplers on the GPU, shared by the materials that use them.

use std::borrow::Cow;

use half::f16;
use longshot_gpu::{
    Frame, Gpu, Image, ImageDesc, Region, Result, Sampler, SamplerDesc, image_bytes, mip_count, vk,
};
use longshot_scene::asset::{self, BlockFormat, Filter, Handle, HandleKey, WeakHandle, Wrap};
use rustc_hash::FxHashMap;

const ANISOTROPY: u32 = 8;

pub(crate) struct Textures {
    /// By image, and whether it is read as sRGB.
    images: FxHashMap<(HandleKey, bool), (WeakHandle<asset::Image>, Image)>,
    samplers: FxHashMap<asset::Sampler, Sampler>,
    /// One texel, for bindings that nothing reads.
    pub white: Image,
}

impl Textures {
    pub(super) fn new(frame: &mut Frame) -> Result<Self> {
        let white = frame.gpu().image("White", &ImageDesc::texture(vk::Format::R8G8B8A8_UNORM, [1, 1]))?;
        frame.clear_image(&white, [1.0; 4]);
        Ok(Self { images: FxHashMap::default(), samplers: FxHashMap::default(), white })
    }

    /// Uploads `image` unless it is there, adding the bytes to `sent`.
    pub(crate) fn image(
        &mut self,
        frame: &mut Frame,
        image: &Handle<asset::Image>,
        srgb: bool,
        sent: &mut u64,
    ) -> Result<Image> {
        if let Some((_, found)) = self.images.get(&(image.key(), srgb)) {
            return Ok(found.clone());
        }
        let texels = u64::from(image.width) * u64::from(image.height);
        let uploaded = if let Some(compressed) = upload_compressed(frame, image, srgb, sent)? {
            compressed
        } else if texels > 0 && image.linear.len() as u64 == texels {
            let halves: Vec<_> = image.linear.as_flattened().iter().copied().map(f16::from_f32).collect();
            upload_plain(frame, image, vk::Format::R16G16B16A16_SFLOAT, bytemuck::cast_slice(&halves), sent)?
        } else if texels > 0 && image.rgba.len() as u64 == texels * 4 {
            let format = if srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
            upload_plain(frame, image, format, &image.rgba, sent)?
        } else {
            tracing::warn!(
                "Image \"{}\" does not hold {}x{} pixels, and is drawn white",
                image.name,
                image.width,
                image.height
            );
            self.white.clone()
        };
        self.images.insert((image.key(), srgb), (image.downgrade(), uploaded.clone()));
        Ok(uploaded)
    }

    pub(crate) fn sampler(&mut self, gpu: &Gpu, sampler: asset::Sampler) -> Result<Sampler> {
        if let Some(found) = self.samplers.get(&sampler) {
            return Ok(found.clone());
        }
        let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let smooth = [sampler.magnify, sampler.minify] == [Filter::Linear; 2];
        let desc = SamplerDesc {
            mag: filter(sampler.magnify),
            min: filter(sampler.minify),
            mip: Some(match sampler.between_mips {
                Filter::Linear => vk::SamplerMipmapMode::LINEAR,
                Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
            }),
            wrap: sampler.wrap.map(|wrap| match wrap {
                Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
                Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
                Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            }),
            // In software it multiplies the cost of every textured pixel.
            anisotropy: if smooth && !gpu.info().is_software() { ANISOTROPY } else { 1 },
            compare: None,
        };
        let made = gpu.sampler("Material sampler", &desc)?;
        self.samplers.insert(sampler, made.clone());
        Ok(made)
    }

    pub(super) fn sweep(&mut self) {
        self.images.retain(|_, (owner, _)| owner.is_alive());
    }
}

fn name_of(image: &asset::Image) -> &str {
    if image.name.is_empty() { "Texture" } else { &image.name }
}

/// `None` if the image has no blocks that this device can use.
fn upload_compressed(
    frame: &mut Frame,
    image: &asset::Image,
    srgb: bool,
    sent: &mut u64,
) -> Result<Option<Image>> {
    let Some(compressed) = image.compressed.as_ref().filter(|_| frame.gpu().features().bc_textures) else {
        return Ok(None);
    };
    let format = match (compressed.format, srgb) {
        (BlockFormat::Bc7, true) => vk::Format::BC7_SRGB_BLOCK,
        (BlockFormat::Bc7, false) => vk::Format::BC7_UNORM_BLOCK,
    };
    let size = [image.width, image.height];
    let levels = (0..mip_count(size)).zip(&compressed.levels);
    let whole = |(mip, level): &(u32, &Vec<u8>)| {
        image_bytes(format, size.map(|side| (side >> mip).max(1))) == Some(level.len() as u64)
    };
    let mips = levels.clone().take_while(whole).count() as u32;
    // Blocks cannot be halved on the GPU, and a texture without its small levels would shimmer.
    let mipmapped = mips + 2 >= mip_count(size) && mips > 0;
    if !mipmapped || image.width.max(image.height) > frame.gpu().limits().max_image_dimension2_d {
        return Ok(None);
    }
    let uploaded =
        frame.gpu().image(name_of(image), &ImageDesc { mips, ..ImageDesc::texture(format, size) })?;
    for (mip, level) in levels.take(mips as usize) {
        frame.write_image(&uploaded, Region::level(mip, 0), level)?;
        *sent += level.len() as u64;
    }
    Ok(Some(uploaded))
}

fn upload_plain(
    frame: &mut Frame,
    image: &asset::Image,
    format: vk::Format,
    bytes: &[u8],
    sent: &mut u64,
) -> Result<Image> {
    let step = image.width.max(image.height).div_ceil(frame.gpu().limits().max_image_dimension2_d);
    let size = [image.width.div_ceil(step), image.height.div_ceil(step)];
    let mut texels = Cow::from(bytes);
    if step > 1 {
        tracing::warn!(
            "Image \"{}\" is larger than this device allows, and is drawn at {}x{}",
            image.name,
            size[0],
            size[1]
        );
        let row_bytes = bytes.len() / image.height as usize;
        let rows = bytes.chunks(row_bytes).step_by(step as usize);
        let each = row_bytes / image.width as usize;
        texels = rows.flat_map(|row| row.chunks(each).step_by(step as usize)).flatten().copied().collect();
    }
    let desc = ImageDesc { mips: mip_count(size), ..ImageDesc::texture(format, size) };
    let uploaded = frame.gpu().image(name_of(image), &desc)?;
    frame.write_image(&uploaded, Region::default(), &texels)?;
    frame.generate_mips(&uploaded)?;
    *sent += texels.len() as u64;
    Ok(uploaded)
}
