//! `longshot play`: the film on the whole screen.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use longshot_scene::timeline::FilmFormat;

use super::print;
use super::shot::{QualityName, ViewOptions};
use crate::context::Context;
use crate::film::sound::Mix;
use crate::film::{self, Programme, Set};
use crate::graphics::Graphics;
use crate::platform::{Speaker, Window};

#[derive(Args)]
pub(super) struct Options {
    /// A scene, a model or `demo`
    file: PathBuf,
    #[command(flatten)]
    view: ViewOptions,
    /// How much work a frame gets [default: the scene's]
    #[arg(long)]
    quality: Option<QualityName>,
}

pub(super) fn run(context: &mut Context, options: &Options) -> anyhow::Result<()> {
    options.view.check()?;
    let mut set = Set::new(context.load(&options.file)?);
    let (name, shape) = (options.file.display(), FilmFormat::of(set.scene.world(), None).size());
    let viewpoint = options.view.choose_for_film(&mut set, shape)?;
    if viewpoint.duration(&set.scene, &set.animator) == 0.0 {
        anyhow::bail!(
            "{name}: it has no camera track or animation to play; open it and press K at two places"
        );
    }
    viewpoint.check(&set.scene)?;
    let programme = Programme {
        viewpoint,
        span: viewpoint.span(&set.scene, &set.animator),
        quality: options.quality.map(Into::into),
        sound: Mix::load(&set.scene, viewpoint.film())?.map(|mix| Arc::new(mix) as _),
    };
    let mut window = Window::open(&format!("{name} - Longshot"))?;
    let mut imgui = imgui::Context::create();
    imgui.set_ini_filename(None);
    let mut graphics = Graphics::windowed(&context.device, &window, &mut imgui)?;
    window.show();
    let mut speaker = Speaker::of(&window);
    print(film::play(&mut window, &mut graphics, &mut speaker, &programme, &mut set)?)
}
