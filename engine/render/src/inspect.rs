//! Looking at the images that a frame is made from.

use glam::{UVec2, Vec2, Vec3, Vec4};
use longshot_gpu::{Attachment, Bind, Blend, Frame, Image, ImageDesc, ImageShape, Readback, Result, Shader};
use longshot_gpu::{Targets, Use, ViewDesc, vk};

use crate::pipelines::{Inputs, Screen};
use crate::shaders::{FULLSCREEN, INSPECT_FLOATS, INSPECT_SHOW, INSPECT_SIGNED, INSPECT_UNSIGNED};
use crate::{Renderer, Target};

/// What kind of numbers an image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    Floats,
    Unsigned,
    Signed,
}

/// One of the images of a frame.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Intermediate {
    pub name: String,
    pub image: Image,
    pub layers: u32,
    pub numbers: Numbers,
    /// The letters of its channels, in order: `D` for a depth.
    pub channels: &'static str,
}

impl Intermediate {
    /// `None` for one that a shader cannot read as plain layers.
    fn new((name, image): (String, &Image)) -> Option<Self> {
        let ImageDesc { format, shape, usage, samples, .. } = *image.desc();
        let layers = match shape {
            ImageShape::Flat => 1,
            ImageShape::Array(layers) => layers,
            ImageShape::Cube => 6,
            ImageShape::CubeArray(cubes) => 6 * cubes,
            ImageShape::Volume(_) => return None,
        };
        // Vulkan's name for a format spells it out, as in `R16G16_SFLOAT`.
        let spelt = format!("{format:?}");
        let (layout, kind) = spelt.split_once('_')?;
        let numbers = match kind.get(..4) {
            Some("UINT") => Numbers::Unsigned,
            Some("SINT") => Numbers::Signed,
            _ => Numbers::Floats,
        };
        let channels = if layout.starts_with('D') {
            "D"
        } else {
            &"RGBA"[..layout.matches(['R', 'G', 'B', 'A']).count().min(4)]
        };
        let is_readable = samples == 1 && usage.contains(vk::ImageUsageFlags::SAMPLED);
        is_readable.then(|| Self { name, image: image.clone(), layers, numbers, channels })
    }
}

/// A rectangle of one level of one layer, at any scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Excerpt {
    pub mip: u32,
    pub layer: u32,
    /// In texels: the place of the top left corner, and the side of each pixel.
    pub corner: Vec2,
    pub step: f32,
    /// In pixels.
    pub size: UVec2,
}

/// How an image's numbers become colours. What is not a number is magenta.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    /// The values shown as black and as white.
    pub range: [f32; 2],
    /// A channel that is shown alone is grey, and alpha is shown only alone.
    pub channels: [bool; 4],
    pub gamma: f32,
}

/// The values of an [`Excerpt`], on their way from the device.
pub struct Values(Readback, Numbers);

impl Values {
    /// Waits for them, once their frame has been submitted.
    pub fn wait(self) -> Result<Vec<[f64; 4]>> {
        let Self(bits, numbers) = self;
        let value = |bits: u32| match numbers {
            Numbers::Floats => f32::from_bits(bits).into(),
            Numbers::Unsigned => bits.into(),
            Numbers::Signed => bits.cast_signed().into(),
        };
        Ok(bits.wait_as::<[u32; 4]>()?.into_iter().map(|texel| texel.map(value)).collect())
    }
}

impl Renderer {
    /// The name of the passes that [`show_excerpt`](Self::show_excerpt) and [`read_excerpt`](Self::read_excerpt) record.
    pub const INSPECTING: &str = "Inspect";

    /// The images that `target` has been drawn with, by name. Multisampled ones are there as they were resolved.
    pub fn intermediates(&self, target: &Target) -> Vec<Intermediate> {
        let images =
            target.named_images().chain(self.sky.named_images()).chain(self.custom.named_images(target));
        let mut all: Vec<_> = images.filter_map(Intermediate::new).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    /// Draws an excerpt into a new `R8G8B8A8_UNORM` image.
    pub fn show_excerpt(
        &mut self,
        frame: &mut Frame,
        of: &Intermediate,
        excerpt: &Excerpt,
        levels: &Levels,
    ) -> Result<Image> {
        let bits = self.copy_bits(frame, of, excerpt)?;
        let Levels { range: [black, white], channels, gamma } = *levels;
        let is_alone = channels.iter().filter(|&&on| on).count() == 1;
        let [r, g, b, a] = std::array::from_fn(|channel| match Vec3::AXES.get(channel) {
            _ if !channels[channel] => Vec4::ZERO,
            _ if is_alone => Vec4::ONE,
            own => own.map_or(Vec4::ZERO, |own| own.extend(0.0)),
        });
        let white = if white == black { black.next_up().max(black + 1e-30) } else { white };
        let constants = [r, g, b, a, Vec4::new(black, white, gamma, 0.0)];
        let desc = ImageDesc::target(vk::Format::R8G8B8A8_UNORM, bits.size());
        self.inspect(frame, (&INSPECT_SHOW, of.numbers as u32), &bits, &desc, &constants)
    }

    /// Reads an excerpt's values as they are stored, top row first.
    pub fn read_excerpt(
        &mut self,
        frame: &mut Frame,
        of: &Intermediate,
        excerpt: &Excerpt,
    ) -> Result<Values> {
        let bits = self.copy_bits(frame, of, excerpt)?;
        Ok(Values(frame.read_image(&bits)?, of.numbers))
    }

    fn copy_bits(&mut self, frame: &mut Frame, of: &Intermediate, excerpt: &Excerpt) -> Result<Image> {
        let shader = [&INSPECT_FLOATS, &INSPECT_UNSIGNED, &INSPECT_SIGNED][of.numbers as usize];
        let level = of.image.view(&ViewDesc::single(excerpt.mip, excerpt.layer))?;
        let desc = ImageDesc::target(vk::Format::R32G32B32A32_UINT, excerpt.size.max(UVec2::ONE).into());
        self.inspect(frame, (shader, 0), &level, &desc, &excerpt.corner.extend(excerpt.step))
    }

    fn inspect(
        &mut self,
        frame: &mut Frame,
        (shader, constant): (&'static Shader<'static>, u32),
        input: &Image,
        desc: &ImageDesc,
        constants: &impl bytemuck::Pod,
    ) -> Result<Image> {
        let output = frame.gpu().image(Self::INSPECTING, desc)?;
        self.pipelines.store.begin(true);
        let screen = Screen {
            vertex: &FULLSCREEN,
            shader,
            inputs: Inputs::Textures(false, 1),
            constants: [constant, 0, 0, 0],
            color: Some((desc.format, Blend::Replace)),
            depth: None,
            samples: 1,
        };
        if let Some(pipeline) = self.pipelines.screen(&screen)? {
            let targets = [Attachment::overwrite(&output)];
            let mut pass =
                frame.render_pass(Self::INSPECTING, &Targets::color(&targets), &[Use::Sample(input)])?;
            pass.pipeline(pipeline);
            pass.bind(0, &[Bind::Texture(input, &self.fixtures.nearest)])?;
            pass.push(constants);
            pass.draw(0..3, 0..1);
        }
        Ok(output)
    }
}
