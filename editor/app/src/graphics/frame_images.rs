//! Draws and reads the image that the Frame panel looks at.

use glam::{UVec2, Vec2};
use imgui::TextureId;
use longshot_gpu::{Frame, UiRenderer, vk};
use longshot_render::{Excerpt, Intermediate, Levels, Numbers, Renderer, Target, Values};

/// The extremes of a larger image are those of a grid of this many texels a side.
const SURVEY_SIDE: u32 = 1024;

/// What the panel is told of an image. It holds nothing of the device, which may be lost.
#[derive(Clone, PartialEq)]
pub(crate) struct ImageFacts {
    pub(crate) name: String,
    pub(crate) format: vk::Format,
    pub(crate) size: UVec2,
    pub(crate) mips: u32,
    pub(crate) layers: u32,
    pub(crate) numbers: Numbers,
    pub(crate) channels: &'static str,
}

impl ImageFacts {
    fn of(Intermediate { name, image, layers, numbers, channels, .. }: &Intermediate) -> Self {
        let (format, size, mips) = (image.format(), image.size().into(), image.mips());
        Self { name: name.clone(), format, size, mips, layers: *layers, numbers: *numbers, channels }
    }

    pub(crate) fn size_of(&self, mip: u32) -> UVec2 {
        (self.size >> mip).max(UVec2::ONE)
    }
}

/// What the panel shows.
#[derive(Clone, PartialEq)]
pub(crate) struct Request {
    pub(crate) name: String,
    pub(crate) excerpt: Excerpt,
    pub(crate) levels: Levels,
    /// The texel under the pointer.
    pub(crate) probe: Option<UVec2>,
    pub(crate) wants_extremes: bool,
}

/// What the panel shares with drawing.
#[derive(Default)]
pub(crate) struct FrameImages {
    /// The panel sets these in each frame that shows it.
    pub(crate) is_open: bool,
    pub(crate) request: Option<Request>,
    /// Those of the active viewport.
    pub(crate) images: Vec<ImageFacts>,
    /// The answers to the last request: a texel and its value, and each channel's least and greatest.
    pub(crate) value: Option<(UVec2, [f64; 4])>,
    pub(crate) extremes: Option<[[f64; 2]; 4]>,
}

/// The device's side of [`FrameImages`].
#[derive(Default)]
pub(super) struct Inspector {
    /// What was last drawn; `None` if the panel was closed.
    drawn: Option<Option<Request>>,
    value: Option<(UVec2, Values)>,
    survey: Option<Values>,
}

impl FrameImages {
    pub(crate) const TEXTURE: TextureId = TextureId::new((1 << 16) - 1);
}

impl Inspector {
    /// Whether the panel asks for something else than it has.
    pub(super) fn is_stale(&self, shared: &FrameImages) -> bool {
        self.drawn.as_ref() != shared.is_open.then_some(&shared.request)
    }

    pub(super) fn draw(
        &mut self,
        frame: &mut Frame,
        (renderer, target): (&mut Renderer, Option<&Target>),
        ui: &mut UiRenderer,
        shared: &mut FrameImages,
    ) -> longshot_gpu::Result<()> {
        self.drawn = shared.is_open.then(|| shared.request.clone());
        let all = target
            .filter(|_| shared.is_open)
            .map(|target| renderer.intermediates(target))
            .unwrap_or_default();
        shared.images = all.iter().map(ImageFacts::of).collect();
        let chosen = shared.request.as_ref().and_then(|request| {
            let Excerpt { mip, layer, .. } = request.excerpt;
            Some((
                request,
                all.iter()
                    .find(|it| it.name == request.name && mip < it.image.mips() && layer < it.layers)?,
            ))
        });
        let Some((Request { excerpt, levels, probe, wants_extremes, .. }, image)) = chosen else {
            ui.retain_textures(|texture| texture != FrameImages::TEXTURE);
            return Ok(());
        };
        ui.set_texture(FrameImages::TEXTURE, &renderer.show_excerpt(frame, image, excerpt, levels)?)?;
        if let Some(texel) = *probe {
            let one = Excerpt { corner: texel.as_vec2(), step: 1.0, size: UVec2::ONE, ..*excerpt };
            self.value = Some((texel, renderer.read_excerpt(frame, image, &one)?));
        }
        if *wants_extremes {
            let size = ImageFacts::of(image).size_of(excerpt.mip);
            let step = size.max_element().div_ceil(SURVEY_SIDE);
            let whole =
                Excerpt { corner: Vec2::ZERO, step: step as f32, size: (size + step - 1) / step, ..*excerpt };
            self.survey = Some(renderer.read_excerpt(frame, image, &whole)?);
        }
        Ok(())
    }

    /// Hands over what was read, once its frame has been submitted.
    pub(super) fn answer(&mut self, shared: &mut FrameImages) -> longshot_gpu::Result<()> {
        if let Some((texel, values)) = self.value.take() {
            shared.value = values.wait()?.first().map(|&value| (texel, value));
        }
        if let Some(values) = self.survey.take() {
            let values = values.wait()?;
            shared.extremes = Some(std::array::from_fn(|channel| {
                let finite = values.iter().map(|texel| texel[channel]).filter(|value| value.is_finite());
                finite.fold([f64::MAX, f64::MIN], |[least, most], value| [least.min(value), most.max(value)])
            }));
        }
        Ok(())
    }
}
