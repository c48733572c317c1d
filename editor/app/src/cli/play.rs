//! `longshot play`: the film on the whole screen.

use std::path::PathBuf;

use clap::Args;

use super::print;
use super::shot::{QualityName, ViewOptions};
use crate::context::Context;
use crate::film::{self, Set};
use crate::graphics::Graphics;
use crate::platform::Window;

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
    let name = options.file.display();
    if set.animator.duration() == 0.0 {
        anyhow::bail!(
            "{name}: it has no camera track or animation to play; open it and press K at two places"
        );
    }
    let mut window = Window::open(&format!("{name} - Longshot"))?;
    let viewpoint = options.view.choose_for_film(&mut set, window.pixel_size().into())?;
    let mut imgui = imgui::Context::create();
    imgui.set_ini_filename(None);
    let mut graphics = Graphics::windowed(&context.device, &window, &mut imgui)?;
    window.show();
    let (duration, quality) = (viewpoint.duration(&set.animator), options.quality.map(Into::into));
    print(film::play(&mut window, &mut graphics, duration, quality, |time, graphics| {
        set.show(time, &mut graphics.renderer);
        viewpoint.shot(&set.scene, &set.animator)
    })?)
}
