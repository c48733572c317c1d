//! `longshot render`: pictures without a window.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use glam::{DVec3, UVec2, Vec3};
use longshot_formats::LoadOptions;
use longshot_render::{Pass, RenderOptions, Renderer, Still, Target};
use longshot_scene::asset::Handle;
use longshot_scene::components::SkyResolution;
use longshot_scene::sky::Sky;

use super::shot::{QualityName, ViewOptions};
use super::{Context, WrongUsage, values};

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
    /// Replace the whole environment by a picture or a colour, in nits
    #[arg(long, value_name = "FILE|R,G,B", value_parser = parse_sky)]
    sky: Option<SkySource>,
    /// What to write: depth goes to an .exr, and id to a .png
    #[arg(long, default_value = "color")]
    pass: PassName,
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
            (PassName::Color, "png" | "jpg" | "jpeg") => Ok(Pass::Color),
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
    let pass = options.pass()?;
    options.view.check()?;
    let gpu = context.device.open()?;
    let mut scene = context.load(&options.file)?;
    let view = options.view.choose(&scene, options.size)?.view(&scene)?;
    let quality = options.quality.map_or(scene.look().rendering.quality, Into::into);
    let mut delta = scene.full_delta();
    if let Some((sky, scale)) =
        options.sky.as_ref().map(|sky| sky.load(&context.folders.cache)).transpose()?
    {
        delta.look = Some(scene.look().under(sky, scale));
    }
    let mut renderer = Renderer::new(&gpu)?;
    renderer.apply(&delta);
    let settings = RenderOptions { pass, ..RenderOptions::new(options.size, quality) };
    let still =
        context.captured(|| Ok(renderer.render_still(&gpu, &mut Target::new(), &view, &settings)?))?;
    save(&still, options.size, &options.output)
}

/// Writes a picture in the format that its pass and the extension of `path` call for.
pub(super) fn save(still: &Still, UVec2 { x: width, y: height }: UVec2, path: &Path) -> anyhow::Result<()> {
    use longshot_formats::{save_exr, save_image};
    Ok(match still {
        Still::Color(rgba) => save_image(path, width, height, rgba),
        Still::Radiance(rgb) => save_exr(path, width, height, &["R", "G", "B"], rgb.as_flattened()),
        Still::Depth(metres) => save_exr(path, width, height, &["Z"], metres),
        Still::Id(ids) => {
            let colors = ids.iter().map(|id| id.map_or([0; 3], longshot_render::id_color));
            save_image(path, width, height, &colors.flat_map(|[r, g, b]| [r, g, b, 255]).collect::<Vec<_>>())
        }
    }?)
}
