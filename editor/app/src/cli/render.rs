//! `longshot render`: pictures without a window.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use glam::{DVec3, UVec2, Vec3};
use longshot_formats::LoadOptions;
use longshot_render::Pass;
use longshot_scene::asset::Handle;
use longshot_scene::components::SkyResolution;
use longshot_scene::sky::Sky;
use longshot_scene::timeline::FilmFormat;

use super::shot::{QualityName, TracingOptions, ViewOptions};
use super::timing::Timing;
use super::{WrongUsage, print, values};
use crate::context::Context;
use crate::film::farm::{self, FarmJob};
use crate::film::{ChosenExposure, Codec, Destination, Set, Settings, Sources};
use crate::outputs::inputs_of;

#[derive(Args)]
pub(super) struct Options {
    /// A scene, a model or `demo`
    file: PathBuf,
    /// A .png, .jpg or .exr; a sequence such as shot/%04d.png; or an .mp4, .mov, .webm or .gif
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The picture's size in pixels [default: the film's, else 1920x1080]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<UVec2>,
    #[command(flatten)]
    view: ViewOptions,
    /// How much work a picture gets [default: the scene's]
    #[arg(long)]
    quality: Option<QualityName>,
    #[command(flatten)]
    tracing: TracingOptions,
    /// Replace the whole environment by a picture or a colour, in nits
    #[arg(long, value_name = "FILE|R,G,B", value_parser = parse_sky)]
    sky: Option<SkySource>,
    /// A fixed EV100, or auto to meter the picture [default: the scene's; with --sky, about 1 nit is white]
    #[arg(long, value_name = "EV100|auto", value_parser = parse_exposure, allow_hyphen_values = true)]
    exposure: Option<ChosenExposure>,
    /// What to write: id goes to a .png; depth, normal, albedo and all, which is every pass as layers, to an .exr
    #[arg(long, default_value = "color")]
    pass: PassName,
    /// Show how each pixel is exposed: green is middle grey, red is past white, and violet is lost in black
    #[arg(long)]
    false_color: bool,
    /// Leave the backdrop out, and write alpha; it still lights the scene
    #[arg(long)]
    transparent: bool,
    /// Equirectangular is a full 360° picture, with the view's direction at its centre
    #[arg(long, default_value = "perspective")]
    projection: ProjectionName,
    /// Leave titles and image overlays out
    #[arg(long)]
    no_titles: bool,
    /// Draw nothing, but write an Open Job Description template and the collected scene, for a render farm
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["resume", "frames_from"])]
    job: Option<PathBuf>,
    /// The frames in each of the job's tasks [default: 10]
    #[arg(long, value_name = "N", requires = "job", value_parser = clap::value_parser!(u32).range(1..))]
    chunk: Option<u32>,
    #[command(flatten)]
    timing: Timing,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum PassName {
    Color,
    Depth,
    Id,
    Normal,
    Albedo,
    All,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ProjectionName {
    Perspective,
    Equirectangular,
}

#[derive(Clone)]
enum SkySource {
    Color(DVec3),
    File(PathBuf),
}

fn parse_sky(text: &str) -> Result<SkySource, String> {
    match values::vector(text) {
        Ok(color) if color.min_element() >= 0.0 && color.as_vec3().is_finite() => Ok(SkySource::Color(color)),
        _ if text.split(',').all(|part| part.trim().parse::<f64>().is_ok()) => {
            Err("expected three luminances that are not negative, such as 1,1,1".into())
        }
        _ => Ok(SkySource::File(text.into())),
    }
}

fn parse_exposure(text: &str) -> Result<ChosenExposure, String> {
    match values::number(text) {
        Ok(ev100 @ -16.0..=32.0) => Ok(ChosenExposure::Ev100(ev100 as f32)),
        _ if text == "auto" => Ok(ChosenExposure::Automatic),
        _ => Err("expected auto, or an EV100 from -16 to 32".into()),
    }
}

impl SkySource {
    /// The sky, and the nits in each unit of its values.
    fn load(&self, cache: &Path) -> anyhow::Result<(Handle<Sky>, Vec3)> {
        Ok(match self {
            Self::Color(color) => (Handle::new(Sky::white()), color.as_vec3()),
            Self::File(path) => (
                longshot_formats::load_sky(path, SkyResolution::High, &LoadOptions::cached_in(cache))?,
                Vec3::ONE,
            ),
        })
    }
}

impl Options {
    fn refusal(&self, why: &str) -> WrongUsage {
        WrongUsage(format!("{}: {why}", self.output.display()))
    }

    fn pass(&self) -> Result<Pass, WrongUsage> {
        let extension = self.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Err(self.refusal(match (self.pass, extension.as_str()) {
            (PassName::Color, "png" | "jpg" | "jpeg") => return Ok(Pass::Color),
            (PassName::Color, _) if Codec::of(&self.output).is_some() => return Ok(Pass::Color),
            (PassName::Color | PassName::All, "exr") => return Ok(Pass::Radiance),
            (PassName::Depth, "exr") => return Ok(Pass::Depth),
            (PassName::Normal, "exr") => return Ok(Pass::Normal),
            (PassName::Albedo, "exr") => return Ok(Pass::Albedo),
            (PassName::Id, "png") => return Ok(Pass::Id),
            (PassName::Color, _) => "the output must end in .png, .jpg, .exr, .mp4, .mov, .webm or .gif",
            (PassName::Depth, _) => "the depth pass is written to an .exr",
            (PassName::Normal, _) => "the normal pass is written to an .exr",
            (PassName::Albedo, _) => "the albedo pass is written to an .exr",
            (PassName::All, _) => "all passes are written as the layers of an .exr",
            (PassName::Id, _) => "the id pass is written to a .png",
        }))
    }

    /// Refuses what needs no scene to be found wrong.
    fn check(&self, pass: Pass, destination: &Destination) -> Result<(), WrongUsage> {
        if self.false_color && pass != Pass::Color {
            return Err(WrongUsage("--false-color is for the colour of a .png, a .jpg or a video".into()));
        } else if self.transparent && !pass.is_light() {
            return Err(WrongUsage("--transparent is for colour; the other passes have no backdrop".into()));
        } else if self.job.is_some() && matches!(destination, Destination::Still(_)) {
            return Err(self.refusal("--job needs a sequence such as shot/%04d.png, or a video"));
        } else if self.job.is_some() && !FarmJob::can_write(&self.output) {
            return Err(self.refusal("with --job, the output is a name within the job's output folder"));
        }
        self.view.check()?;
        self.timing.check(destination)
    }

    fn settings(&self, set: &mut Set, pass: Pass, destination: &Destination) -> anyhow::Result<Settings> {
        let shape = self.size.unwrap_or_else(|| FilmFormat::of(set.scene.world(), None).size());
        let viewpoint = match destination {
            Destination::Still(_) if self.timing.time.is_none() => self.view.choose(&set.scene, shape),
            _ => self.view.choose_for_film(set, shape),
        };
        let own = Settings::new(&set.scene, viewpoint?);
        let quality = self.quality.map_or(own.quality, Into::into);
        let (samples, denoise) = self.tracing.choose(&set.scene, quality);
        let is_panorama = self.projection == ProjectionName::Equirectangular;
        let settings = Settings {
            size: self.size.unwrap_or(if is_panorama { own.panorama_size() } else { own.size }),
            quality,
            samples,
            denoise,
            pass,
            is_layered: self.pass == PassName::All,
            false_color: self.false_color,
            transparent: self.transparent,
            is_panorama,
            titles: !self.no_titles,
            fps: self.timing.fps.unwrap_or(own.fps),
            shutter: self.timing.shutter(),
            ..own
        };
        if is_panorama && settings.size.x != settings.size.y * 2 {
            tracing::warn!("Players expect a 360° picture to be twice as wide as it is high");
        }
        settings.conflict(&self.output).map_or(Ok(settings), |why| Err(self.refusal(why).into()))
    }

    fn farm_job(&self, folder: &Path, set: &Set, settings: Settings, sky: Option<PathBuf>) -> FarmJob {
        let mut options: Vec<_> = self.view.arguments().collect();
        options.extend(self.exposure.map(|exposure| match exposure {
            ChosenExposure::Automatic => "--exposure=auto".into(),
            ChosenExposure::Ev100(ev100) => format!("--exposure={ev100}"),
        }));
        if let Some(SkySource::Color(DVec3 { x, y, z })) = self.sky {
            options.push(format!("--sky={x},{y},{z}"));
        }
        let (frames, chunk) = (self.timing.frames(set, &settings), self.chunk.unwrap_or(farm::DEFAULT_CHUNK));
        FarmJob { folder: folder.into(), output: self.output.clone(), settings, frames, chunk, options, sky }
    }
}

pub(super) fn run(context: &mut Context, options: &Options) -> anyhow::Result<()> {
    let (pass, destination) = (options.pass()?, Destination::of(&options.output));
    options.check(pass, &destination)?;
    // A job can be written on a machine that cannot draw.
    let gpu = options.job.is_none().then(|| context.device.open()).transpose()?;
    let sky = match &options.sky {
        Some(SkySource::File(path)) => Some(path.clone()),
        _ => None,
    };
    let scene = context.load(&options.file)?;
    let mut inputs = inputs_of(&options.file, &scene);
    sky.iter().for_each(|sky| inputs.add(sky, "--sky"));
    context.spare(|| inputs.clone())?;
    let mut set = Set::new(scene);
    set.sky = options.sky.as_ref().map(|sky| sky.load(&context.folders.cache)).transpose()?;
    set.exposure = options.exposure;
    let settings = options.settings(&mut set, pass, &destination)?;
    let Some(gpu) = gpu else {
        let job = options.farm_job(options.job.as_deref().unwrap_or(Path::new("")), &set, settings, sky);
        return print(job.write(&set.scene, &inputs, &Default::default())?.display());
    };
    let (is_generated, frames) =
        (!longshot_scene::file::is_scene(&options.file), options.timing.frames_from.clone());
    options.timing.draw(
        context,
        &gpu,
        set,
        settings,
        Sources { inputs, is_generated, sky, frames },
        &destination,
    )
}
