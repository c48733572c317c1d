//! `longshot render`: pictures without a window.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use glam::{DVec3, UVec2, Vec3};
use longshot_formats::LoadOptions;
use longshot_render::Pass;
use longshot_scene::asset::Handle;
use longshot_scene::components::SkyResolution;
use longshot_scene::sky::Sky;

use super::shot::{QualityName, TracingOptions, ViewOptions};
use super::timing::Timing;
use super::{WrongUsage, values};
use crate::context::Context;
use crate::film::{ChosenExposure, Destination, Set, Settings, Sources};
use crate::outputs::inputs_of;

#[derive(Args)]
pub(super) struct Options {
    /// A scene, a model or `demo`
    file: PathBuf,
    /// A .png, .jpg or .exr; a sequence such as shot/%04d.png; or an .mp4
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = values::size)]
    size: UVec2,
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
    /// What to write: depth goes to an .exr, and id to a .png
    #[arg(long, default_value = "color")]
    pass: PassName,
    /// Show how each pixel is exposed: green is middle grey, red is past white, and violet is lost in black
    #[arg(long)]
    false_color: bool,
    #[command(flatten)]
    timing: Timing,
}

#[derive(Clone, Copy, ValueEnum)]
enum PassName {
    Color,
    Depth,
    Id,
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
    fn pass(&self) -> Result<Pass, WrongUsage> {
        let extension = self.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let refuse = |why| Err(WrongUsage(format!("{}: {why}", self.output.display())));
        match (self.pass, extension.as_str()) {
            (PassName::Color, "png" | "jpg" | "jpeg" | "mp4") => Ok(Pass::Color),
            (PassName::Color, "exr") => Ok(Pass::Radiance),
            (PassName::Depth, "exr") => Ok(Pass::Depth),
            (PassName::Id, "png") => Ok(Pass::Id),
            (PassName::Color, _) => refuse("the output must end in .png, .jpg, .exr or .mp4"),
            (PassName::Depth, _) => refuse("the depth pass is written to an .exr"),
            (PassName::Id, _) => refuse("the id pass is written to a .png"),
        }
    }
}

pub(super) fn run(context: &mut Context, options: &Options) -> anyhow::Result<()> {
    let (pass, destination) = (options.pass()?, Destination::of(&options.output));
    if options.false_color && pass != Pass::Color {
        return Err(WrongUsage("--false-color is for the colour of a .png, a .jpg or an .mp4".into()).into());
    }
    options.view.check()?;
    options.timing.check(&destination)?;
    let gpu = context.device.open()?;
    let sky = match &options.sky {
        Some(SkySource::File(path)) => Some(path.clone()),
        _ => None,
    };
    let scene = context.load(&options.file)?;
    let mut inputs = inputs_of(&options.file, &scene);
    sky.iter().for_each(|sky| inputs.add(sky, "--sky"));
    context.spare(|| inputs.clone())?;
    let sources = Sources { inputs, is_generated: !longshot_scene::file::is_scene(&options.file), sky };
    let mut set = Set::new(scene);
    set.sky = options.sky.as_ref().map(|sky| sky.load(&context.folders.cache)).transpose()?;
    set.exposure = options.exposure;
    let viewpoint = match destination {
        Destination::Still(_) if options.timing.time.is_none() => {
            options.view.choose(&set.scene, options.size)
        }
        _ => options.view.choose_for_film(&mut set, options.size),
    };
    let quality = options.quality.map_or(set.scene.look().rendering.quality, Into::into);
    let (samples, denoise) = options.tracing.choose(&set.scene, quality);
    let settings = Settings {
        viewpoint: viewpoint?,
        size: options.size,
        quality,
        samples,
        denoise,
        pass,
        false_color: options.false_color,
        fps: options.timing.fps,
        shutter: options.timing.shutter(),
    };
    options.timing.draw(context, &gpu, set, settings, sources, &destination)
}
