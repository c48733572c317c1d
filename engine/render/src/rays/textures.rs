//! The textures that rays read: the array that materials share where there is one, and otherwise copies in a table.
//! `shaders/trace/copies.glsl` says how those are laid out.

use std::ops::Range;

use longshot_gpu::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type};
use longshot_gpu::{Bind, ComputeDesc, Frame, Gpu, Image, Pipeline, Result, Sampler, SamplerDesc, Use};
use longshot_scene::asset::{self, Filter, Wrap};
use rustc_hash::FxHashMap;

use crate::layout::Texel;
use crate::resident::Table;
use crate::shaders::TRACE_COPY_TEXTURE;

/// Indirect light reads no level that is longer than this, and no copy is cut down further.
pub(crate) const PROBED_SIDE: u32 = 256;
/// In words, of all copies' first levels and of one's. A storage buffer's range may be as little as 128 MiB.
const MOST_WORDS: u64 = 64 << 20;
const MOST_WORDS_EACH: u64 = 23 << 20;
/// A binding starts at a multiple of this many texels.
const ALIGNMENT: usize = 16;

/// A texture, as one slot of one material reads it.
#[derive(Clone, PartialEq)]
pub(crate) struct RayTexture {
    pub image: Image,
    /// Changes when the image is written to.
    pub version: Option<asset::HandleKey>,
    pub sampler: asset::Sampler,
}

#[derive(Clone, Copy)]
enum Encoding {
    LinearBytes,
    SrgbBytes,
    OneFloat,
    HalfFloats,
}

impl Encoding {
    fn of(image: &Image) -> Self {
        use vk::Format as F;
        match image.format() {
            F::R8G8B8A8_SRGB | F::BC1_RGB_SRGB_BLOCK | F::BC3_SRGB_BLOCK | F::BC7_SRGB_BLOCK => {
                Self::SrgbBytes
            }
            F::R32_SFLOAT => Self::OneFloat,
            F::R16G16B16A16_SFLOAT => Self::HalfFloats,
            _ => Self::LinearBytes,
        }
    }

    fn words(self, [width, height]: [u32; 2]) -> u64 {
        u64::from(width) * u64::from(height) * if matches!(self, Self::HalfFloats) { 2 } else { 1 }
    }
}

struct Copied {
    room: Range<u32>,
    size: [u32; 2],
    version: Option<asset::HandleKey>,
}

pub(super) struct Copies {
    pub table: Table<Texel>,
    copied: FxHashMap<Image, Copied>,
    /// For each encoding.
    kernels: Vec<Pipeline>,
    sampler: Sampler,
}

/// How many levels of `image` are left out so that it is no longer than `side`, and the size of the next.
fn reduced(image: &Image, side: u32) -> (u32, [u32; 2]) {
    let levels = (0..u32::BITS).map(|level| (level, image.size().map(|own| (own >> level).max(1))));
    let mut fitting = levels.filter(|&(_, size)| {
        size[0].max(size[1]) <= side && Encoding::of(image).words(size) <= MOST_WORDS_EACH
    });
    fitting.next().unwrap_or((0, [1; 2]))
}

impl Copies {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let layout = gpu.set_layout("Texture copy", &[Type::COMBINED_IMAGE_SAMPLER, Type::STORAGE_BUFFER])?;
        let kernel = |encoding| {
            let desc = ComputeDesc { shader: TRACE_COPY_TEXTURE, sets: &[&layout], constants: &[encoding] };
            gpu.compute_pipeline(TRACE_COPY_TEXTURE.file, &desc)
        };
        Ok(Self {
            table: Table::new(gpu, "Textures for rays", Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_BUFFER)?,
            copied: FxHashMap::default(),
            kernels: (0..4).map(kernel).collect::<Result<_>>()?,
            sampler: gpu.sampler("Texture copy", &SamplerDesc::NEAREST)?,
        })
    }

    /// Holds copies of just these, no longer than `side`, or less if they would not all fit.
    pub(super) fn follow<'a>(
        &mut self,
        frame: &mut Frame,
        textures: impl Iterator<Item = &'a RayTexture>,
        mut side: u32,
    ) -> Result<()> {
        let wanted: FxHashMap<_, _> = textures.map(|texture| (&texture.image, texture.version)).collect();
        let words =
            |side| wanted.keys().map(|image| Encoding::of(image).words(reduced(image, side).1)).sum::<u64>();
        while side > PROBED_SIDE && words(side) > MOST_WORDS {
            side /= 2;
        }
        let is_outdated = |image: &Image, own: &mut Copied| {
            wanted.get(image) != Some(&own.version) || own.size != reduced(image, side).1
        };
        self.copied.extract_if(is_outdated).for_each(|(_, own)| self.table.release(own.room));
        self.table.flush(frame)?;

        let new: Vec<_> = wanted.into_iter().filter(|(image, _)| !self.copied.contains_key(image)).collect();
        let texels = |image: &Image| {
            (Encoding::of(image).words(reduced(image, side).1) as usize / 3 + 40).next_multiple_of(ALIGNMENT)
        };
        self.table.expect(frame, new.iter().map(|(image, _)| texels(image)).sum());
        for (image, version) in new {
            let (room, (skipped, size)) = (self.table.take(frame, texels(image))?, reduced(image, side));
            let [start, end] = [room.start, room.end].map(|at| u64::from(at) * size_of::<Texel>() as u64);
            let mut pass =
                frame.compute_pass("Copy texture", &[Use::Sample(image), Use::Write(&self.table.buffer)])?;
            pass.pipeline(&self.kernels[Encoding::of(image) as usize]);
            pass.bind(
                0,
                &[Bind::Texture(image, &self.sampler), Bind::Buffer(self.table.buffer.slice(start..end))],
            )?;
            for level in 0..=size[0].min(size[1]).ilog2() {
                pass.push(&[size[0], size[1], level, skipped]);
                pass.dispatch([(size[0] >> level).div_ceil(8), (size[1] >> level).div_ceil(8), 1]);
            }
            self.copied.insert(image.clone(), Copied { room, size, version });
        }
        Ok(())
    }

    /// What `shaders/trace/copied_textures.glsl` is told of a texture that was followed.
    pub(super) fn describe(&self, RayTexture { image, sampler, .. }: &RayTexture) -> Texel {
        let Copied { room, size, .. } = &self.copied[image];
        let [across, down] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 0,
            Wrap::Mirror => 1,
            Wrap::Clamp => 2,
        });
        let flags =
            u32::from(sampler.magnify == Filter::Nearest) << 4 | u32::from(!sampler.without_mips) << 5;
        [room.start, size[0] | size[1] << 16, Encoding::of(image) as u32, across | down << 2 | flags]
    }
}
