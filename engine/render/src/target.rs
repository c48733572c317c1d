//! What one view keeps between frames: its images, its shadow maps, and how far its picture has come.

use longshot_gpu::{Gpu, Image, ImageDesc, Result};
use longshot_scene::View;
use rustc_hash::FxHashMap;

use crate::custom::ViewResources;
use crate::draws::DrawList;
use crate::exposure::Meter;
use crate::lights::ViewLights;
use crate::pacing::Refinement;
use crate::passes::{Atlas, History, LocalShadows, Plan, Probes, Scopes, ViewSky};
use crate::resident::Surveyed;
use crate::tiles::Tile;
use crate::{Histogram, Lens, Overlays, RenderOptions, Stats};

/// The images of a view's passes. Each is made when first asked for, and again when its description changes.
#[derive(Default)]
pub(crate) struct Images(FxHashMap<(&'static str, usize), Image>);

impl Images {
    /// Those that are read back, or shown.
    pub(crate) const DEPTH: &str = "Depth";
    pub(crate) const IDS: &str = "Ids";
    pub(crate) const ACCUMULATED: &str = "Accumulated light";
    pub(crate) const COVERAGE: &str = "Coverage";
    pub(crate) const LIGHT: &str = "Light";
    pub(crate) const PICTURE: &str = "Picture";
    pub(crate) const PLATE_COLORS: &str = "Plates' colours";
    pub(crate) const PLATE_DEPTHS: &str = "Plates' depths";
    /// What tiles read of their overview, besides its depth.
    pub(crate) const OPAQUE: &str = "Light behind glass";
    pub(crate) const OPAQUE_DEPTH: &str = "Depth behind clear surfaces";

    pub(crate) fn get(&mut self, gpu: &Gpu, name: &'static str, desc: &ImageDesc) -> Result<Image> {
        self.nth(gpu, (name, 0), desc)
    }

    /// One of several that share a name.
    pub(crate) fn nth(&mut self, gpu: &Gpu, key: (&'static str, usize), desc: &ImageDesc) -> Result<Image> {
        let image = match self.0.remove(&key).filter(|image| image.desc() == desc) {
            Some(image) => image,
            None => gpu.image(key.0, desc)?,
        };
        self.0.insert(key, image.clone());
        Ok(image)
    }

    pub(crate) fn named(&self) -> impl Iterator<Item = (String, &Image)> {
        self.0.iter().map(|(&(name, index), image)| {
            let is_one_of_several = index > 0 || self.0.contains_key(&(name, 1));
            (if is_one_of_several { format!("{name} {}", index + 1) } else { name.into() }, image)
        })
    }

    pub(crate) fn existing(&self, name: &'static str) -> Option<&Image> {
        self.0.get(&(name, 0))
    }
}

/// Everything that a picture depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PictureKey {
    pub view: View,
    pub options: RenderOptions,
    pub scene_revision: u64,
    /// The EV100, where the light that paths gather depends on it.
    pub gathered_at: Option<f32>,
    pub finish_revision: u64,
    pub selection_revision: u64,
}

impl PictureKey {
    /// Whether they differ at most in how the picture is finished, and what is drawn over it.
    pub(crate) fn has_same_light(&self, other: &Self) -> bool {
        let bare = |key: &Self| {
            let options = RenderOptions {
                overlays: Overlays::default(),
                false_color: false,
                histogram: false,
                lens: Lens { ev100: key.gathered_at, ..key.options.lens },
                ..key.options
            };
            (key.view, options, key.scene_revision)
        };
        bare(self) == bare(other)
    }
}

/// The place where one view is drawn. It belongs to one [`Renderer`](crate::Renderer).
#[derive(Default)]
pub struct Target {
    pub(crate) images: Images,
    pub(crate) draws: DrawList,
    /// For shadow maps and the selection, one after another.
    pub(crate) side_draws: DrawList,
    pub(crate) lights: ViewLights,
    pub(crate) sky: ViewSky,
    pub(crate) sun_shadows: Atlas,
    pub(crate) local_shadows: LocalShadows,
    pub(crate) custom: ViewResources,
    pub(crate) plates: Vec<crate::plate::Kept>,
    /// `None` for the whole picture.
    pub(crate) tile: Option<Tile>,
    pub(crate) is_held: bool,
    pub(crate) surveyed: Surveyed,
    pub(crate) history: History,
    /// For [`Pass::Motion`](crate::Pass): the view at the exposure's start, and the scene's count of moves then.
    pub(crate) moved_from: Option<(View, u64)>,
    pub(crate) meter: Meter,
    pub(crate) scopes: Scopes,
    pub(crate) stats: Stats,
    pub(crate) probes: Probes,
    pub(crate) refinement: Refinement,
    /// What is being drawn.
    pub(crate) key: Option<PictureKey>,
}

impl Target {
    /// Takes no GPU memory until it is drawn to.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forgets what its earlier pictures showed, so that no smoothing, light or exposure carries over into the next.
    pub fn cut(&mut self) {
        (self.key, self.history) = (None, History::default());
        self.probes.forget(0);
        self.meter.forget();
    }

    pub(crate) fn named_images(&self) -> impl Iterator<Item = (String, &Image)> {
        let atlases = [&self.sun_shadows, &self.local_shadows.atlas];
        atlases
            .into_iter()
            .map(|atlas| &atlas.images)
            .chain([&self.probes.images, &self.images])
            .chain(self.sky.images())
            .flat_map(Images::named)
            .chain(self.draws.named_images())
    }

    /// Whether the last drawing was given up for want of a pipeline, which leaves an earlier picture or a black one.
    pub fn is_held(&self) -> bool {
        self.is_held
    }

    /// Of a picture at `ultra`: the samples that it has, and those that it will have.
    pub fn samples(&self) -> Option<(u32, u32)> {
        let options = &self.key.as_ref()?.options;
        (Plan::is_traced(options) && !self.is_held)
            .then(|| (self.refinement.samples, Plan::sample_count(options)))
    }

    /// Takes in what the device has measured of its pictures, which can make it stale. Returns whether anything
    /// was on its way, and so whether to ask again.
    pub fn receive_measures(&mut self) -> bool {
        let was_pending = self.meter.spots.is_pending() || self.scopes.pixels.is_pending();
        self.meter.receive();
        self.scopes.receive();
        was_pending
    }

    /// The EV100 of the latest picture, if its exposure was automatic.
    pub fn metered_ev100(&self) -> Option<f32> {
        self.meter.ev100
    }

    /// Starts from the large changes of exposure that `draft`, a quicker target of the same view, has met.
    pub fn follow_exposure(&mut self, draft: &Self) {
        self.meter.follow(&draft.meter);
    }

    /// The latest that has been [received](Self::receive_measures).
    pub fn histogram(&self) -> Option<&Histogram> {
        self.scopes.histogram.as_ref()
    }

    /// The work of the latest picture. What the device counts, it has counted for the latest that it has finished.
    pub fn stats(&mut self) -> Stats {
        let culling = self.draws.counters();
        Stats { triangles: culling.triangles, instances: culling.drawn, culling, ..self.stats }
    }

    /// The latest colour picture: sRGB values in an `R8G8B8A8_UNORM` image. It is replaced when the size changes.
    pub fn image(&self) -> Option<&Image> {
        self.images.existing(Images::PICTURE)
    }
}
