//! `longshot info`: what a file holds.

use std::path::PathBuf;

use clap::Args;
use longshot_formats::Opened;
use longshot_scene::captures;
use serde_json::json;

use super::print;
use crate::context::Context;

#[derive(Args)]
pub(super) struct Options {
    /// A scene, a model or `demo`
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(context: &Context, options: &Options) -> anyhow::Result<()> {
    let Opened { scene, warnings, .. } = context.read(&options.file)?;
    let (entities, triangles, bounds) =
        (scene.world().len(), scene.triangle_count(), scene.bounds().non_empty());
    let animations: usize = scene.assets().models().map(|(_, model)| model.animations.len()).sum();
    let (points, splats) =
        (scene.point_count() + captures::point_count(&scene), captures::splat_count(&scene));
    if options.json {
        let bounds = bounds.map(|bounds| json!({"min": bounds.min, "max": bounds.max}));
        return print(json!({
            "entities": entities,
            "triangles": triangles,
            "points": points,
            "splats": splats,
            "bounds": bounds,
            "animations": animations,
            "warnings": warnings,
        }));
    }
    print(format_args!("entities    {entities}\ntriangles   {triangles}"))?;
    for (name, count) in [("points", points), ("splats", splats)].into_iter().filter(|own| own.1 > 0) {
        print(format_args!("{name:12}{count}"))?;
    }
    print(format_args!("animations  {animations}"))?;
    match bounds {
        Some(bounds) => {
            let [min, max] = [bounds.min, bounds.max].map(|corner| corner.to_array().map(metres).join(","));
            print(format_args!(
                "size        {} m\nbounds      {min} to {max}",
                bounds.size().to_array().map(metres).join(" x ")
            ))?;
        }
        None => print("bounds      nothing is drawn")?,
    }
    warnings.iter().try_for_each(|warning| print(format_args!("warning     {warning}")))
}

/// To the micrometre, without trailing zeros.
fn metres(value: f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}
