//! What one view keeps between frames: its images, its shadow maps, and how far its picture has come.

use longshot_gpu::{Gpu, Image, ImageDesc, Result};
use longshot_scene::View;

use crate::RenderOptions;
use crate::draws::DrawList;
use crate::lights::ViewLights;
use crate::passes::{Atlas, LocalShadows};

/// An image that is made when first needed, and again when its description changes.
#[derive(Default)]
pub(crate) struct Slot(Option<Image>);

impl Slot {
    pub(crate) fn get(&mut self, gpu: &Gpu, name: &str, desc: &ImageDesc) -> Result<Image> {
        let image = match self.0.take().filter(|image| image.desc() == desc) {
            Some(image) => image,
            None => gpu.image(name, desc)?,
        };
        Ok(self.0.insert(image).clone())
    }

    pub(crate) fn image(&self) -> Option<&Image> {
        self.0.as_ref()
    }
}

#[derive(Default)]
pub(crate) struct Images {
    pub depth: Slot,
    pub ids: Slot,
    pub occlusion: [Slot; 2],
    pub light: Slot,
    /// Colour and depth.
    pub multisampled: [Slot; 2],
    /// The opaque picture with its levels, for refraction.
    pub opaque: Slot,
    pub accumulated: Slot,
    pub history: Slot,
    pub defocused: Slot,
    pub glow: [Slot; 7],
    pub jagged: Slot,
    pub selection: Slot,
    pub output: Slot,
}

/// Everything that a picture depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Subject {
    pub view: View,
    pub options: RenderOptions,
    pub scene_revision: u64,
    pub selection_revision: u64,
}

/// The place where one view is drawn. It belongs to one [`Renderer`](crate::Renderer).
#[derive(Default)]
pub struct Target {
    pub(crate) images: Images,
    pub(crate) draws: DrawList,
    /// For shadow maps and the selection, one after another.
    pub(crate) side_draws: DrawList,
    pub(crate) lights: ViewLights,
    pub(crate) sun_shadows: Atlas,
    pub(crate) sky_shadows: Atlas,
    pub(crate) local_shadows: LocalShadows,
    /// What is being drawn, and how many of its samples are done.
    pub(crate) progress: Option<(Subject, u32)>,
}

impl Target {
    /// Takes no GPU memory until it is drawn to.
    pub fn new() -> Self {
        Self::default()
    }

    /// The latest colour picture: sRGB values in an `R8G8B8A8_UNORM` image. It is replaced when the size changes.
    pub fn image(&self) -> Option<&Image> {
        self.images.output.image()
    }
}
