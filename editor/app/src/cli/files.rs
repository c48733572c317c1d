//! Reading FILE, and the commands that only read and write files: `convert`, `query` and `merge`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use clap::Args;
use longshot_files::{Inputs, real_path};
use longshot_formats::{LoadOptions, Opened, Progress};
use longshot_scene::asset::Reading;
use longshot_scene::{Scene, file};

use super::{WrongUsage, print};
use crate::context::Context;
use crate::outputs::{checked, inputs_of};

impl Context {
    /// Opens a file to measure or query it.
    pub(super) fn read(&self, file: &Path) -> anyhow::Result<Opened> {
        self.open(file, &LoadOptions::without_texels())
    }

    /// Opens a file to draw it, and logs its warnings.
    pub(super) fn load(&self, file: &Path) -> anyhow::Result<Scene> {
        self.open(file, &LoadOptions::cached_in(&self.folders.cache)).map(warn)
    }

    fn open(&self, file: &Path, options: &LoadOptions) -> anyhow::Result<Opened> {
        let opened = self.device.engine.open(file, &options.clone().read_as(&self.reading))?;
        self.spare(|| inputs_of(file, &opened.scene))?;
        Ok(opened)
    }
}

fn warn(opened: Opened) -> Scene {
    opened.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    opened.scene
}

#[derive(Args)]
pub(super) struct Convert {
    /// A scene, a model or `demo`
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A .scene.json, or a model such as a .glb
    #[arg(value_name = "OUT")]
    output: PathBuf,
}

pub(super) fn convert(context: &Context, Convert { input, output }: &Convert) -> anyhow::Result<()> {
    let (formats, is_model) = (context.device.engine.formats(), !file::is_scene(output));
    if is_model && !formats.exports(output) {
        let known =
            formats.export_extensions().iter().map(|ending| format!(" or .{ending}")).collect::<String>();
        bail!(WrongUsage(format!("{}: the output must end in {}{known}", output.display(), file::EXTENSION)));
    }
    let scene = warn(context.open(input, &LoadOptions::default())?);
    let is_own_file = file::is_scene(input) && !is_model && real_path(input) == real_path(output);
    let inputs = if is_own_file { scene.inputs() } else { inputs_of(input, &scene) };
    let to = checked(&inputs, output)?;
    if is_model {
        longshot_formats::export(&scene, output, &Progress::default())?
            .iter()
            .for_each(|warning| tracing::warn!("{warning}"));
    } else {
        longshot_session::document::write_scene(&scene, to)?;
    }
    Ok(())
}

#[derive(Args)]
pub(super) struct Query {
    /// A scene, a model or `demo`
    file: PathBuf,
    /// Such as 'PointLight, (ChildOf, Room)' or 'Block, !Spin'
    #[arg(value_name = "EXPR")]
    expression: String,
}

pub(super) fn query(context: &Context, Query { file, expression }: &Query) -> anyhow::Result<()> {
    let mut scene = warn(context.read(file)?);
    scene.world_mut().unfold_for_query(expression)?;
    let paths: Vec<_> =
        scene.world().select(expression)?.into_iter().map(|entity| scene.world().path(entity)).collect();
    if paths.is_empty() { Ok(()) } else { print(paths.join("\n")) }
}

#[derive(Args)]
pub(super) struct Merge {
    /// The version that both sides started from
    base: PathBuf,
    /// Our version, which the result replaces
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
    /// Where the scene belongs, which is where its models are looked for [default: OURS]
    path: Option<PathBuf>,
}

pub(super) fn merge(context: &Context, Merge { base, ours, theirs, path }: &Merge) -> anyhow::Result<()> {
    context.spare(|| {
        let opened = context.device.engine.open(ours, &LoadOptions::default()).ok();
        let mut inputs = opened.map_or_else(Inputs::default, |opened| opened.scene.inputs());
        [base, ours, theirs].into_iter().for_each(|file| inputs.add(file, "this merge"));
        inputs
    })?;
    let formats = context.device.engine.formats();
    let load =
        |model: &Path, how: &Reading| formats.load_model(model, &LoadOptions::default().read_as(how)).ok();
    let merged = file::merge(
        [base, ours, theirs],
        path.as_ref().unwrap_or(ours),
        &context.device.engine.registry,
        &load,
    )?;
    longshot_files::write(ours, merged.text.as_bytes()).with_context(|| ours.display().to_string())?;
    if !merged.conflicts.is_empty() {
        let list: String = merged.conflicts.iter().map(|conflict| format!("\n  {conflict}")).collect();
        bail!("{}: the two sides conflict; everything else is merged{list}", ours.display());
    }
    Ok(())
}
