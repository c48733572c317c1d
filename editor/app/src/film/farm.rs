//! A film as a job for a render farm: an Open Job Description template, beside a copy of all that the scene reads.
//!
//! Each task runs `longshot render --resume` on a few frames, so one that is killed can simply be run again. What a
//! user has named reaches the template only as the default of a parameter, where nothing is expanded.

use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use longshot_files::Inputs;
use longshot_formats::Progress;
use longshot_render::Pass;
use longshot_scene::Scene;
use longshot_scene::components::Quality;
use serde_json::{Value, json};

use super::{Codec, Settings};
use crate::outputs::checked;

pub(crate) const DEFAULT_CHUNK: u32 = 10;
/// The most that the specification allows in a list.
const MOST_CHUNKS: u32 = 1024;
const TEMPLATE: &str = "template.json";
const SCENE: &str = "film.scene.json";

pub(crate) struct FarmJob {
    pub(crate) folder: PathBuf,
    /// The video or the sequence, within the job's output folder.
    pub(crate) output: PathBuf,
    pub(crate) settings: Settings,
    pub(crate) frames: RangeInclusive<u32>,
    /// Frames a task.
    pub(crate) chunk: u32,
    /// Options of `render` that the settings do not tell. They hold no text of the user's.
    pub(crate) options: Vec<String>,
    pub(crate) sky: Option<PathBuf>,
}

impl FarmJob {
    /// Whether `output` stays in whichever folder it is put in.
    pub(crate) fn can_write(output: &Path) -> bool {
        output.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    }

    /// Gives the template's path. It is written last, so a job that has one is whole.
    pub(crate) fn write(
        mut self,
        scene: &Scene,
        inputs: &Inputs,
        progress: &Progress,
    ) -> anyhow::Result<PathBuf> {
        self.settings.viewpoint.check(scene)?;
        self.settings = self.settings.fitted_to(&self.output);
        let (template, copy) = (self.folder.join(TEMPLATE), self.folder.join(SCENE));
        let (to, _) = (checked(inputs, &template)?, checked(inputs, &copy)?);
        // What would fail on every machine of the farm fails here.
        let film = self.settings.viewpoint.film();
        if self.settings.titles && self.settings.pass == Pass::Color {
            super::overlays::Overlays::default().lay_out(scene, film, self.settings.size, |_, _| 1.0)?;
        }
        if Codec::of(&self.output).is_some_and(Codec::has_sound) {
            super::sound::Mix::load(scene, film)?;
        }
        let missing = longshot_formats::collect(scene, &copy, progress)?;
        missing.iter().for_each(|warning| tracing::warn!("{warning}"));
        let sky = self
            .sky
            .as_deref()
            .map(|sky| (sky, Path::new("sky").with_extension(sky.extension().unwrap_or_default())));
        if let Some((sky, name)) = &sky {
            longshot_files::copy(sky, checked(inputs, &self.folder.join(name))?)
                .with_context(|| sky.display().to_string())?;
        }
        let text =
            serde_json::to_string_pretty(&self.template(scene, sky.as_ref().map(|sky| sky.1.as_path()))?)?;
        longshot_files::write(to, (text + "\n").as_bytes())
            .with_context(|| template.display().to_string())?;
        Ok(template)
    }

    fn template(&self, scene: &Scene, sky: Option<&Path>) -> anyhow::Result<Value> {
        let name = self.output.to_str().context("the output's name is not UTF-8")?;
        ensure!(name.chars().count() <= 1024, "the output's name is longer than a template can hold");
        let path = |name, kind, flow, default: &Path, about| json!({"name": name, "type": "PATH", "objectType": kind, "dataFlow": flow, "default": default, "description": about});
        let mut parameters = vec![
            json!({"name": "Longshot", "type": "STRING", "default": crate::context::program_name(), "description": "The program, as each worker finds it."}),
            path("Scene", "FILE", "IN", Path::new(SCENE), "The collected scene."),
            path("Output", "DIRECTORY", "INOUT", Path::new("output"), "A folder that every worker shares."),
            json!({"name": "Name", "type": "STRING", "default": name, "description": "What to write in that folder."}),
        ];
        let mut common = self.arguments(scene);
        if self.folder.join("assets").is_dir() {
            parameters.push(path(
                "Assets",
                "DIRECTORY",
                "IN",
                Path::new("assets"),
                "The files that the scene reads.",
            ));
        }
        if let Some(sky) = sky {
            parameters.push(path("Sky", "FILE", "IN", sky, "It replaces the scene's environment."));
            common.extend(["--sky", "{{Param.Sky}}"].map(String::from));
        }
        let script = |own: &[&str]| {
            let arguments: Vec<_> = common.iter().map(String::as_str).chain(own.iter().copied()).collect();
            json!({"actions": {"onRun": {"command": "{{Param.Longshot}}", "args": arguments}}})
        };

        let (is_video, output) = (Codec::of(&self.output).is_some(), "{{Param.Output}}/{{Param.Name}}");
        let frames = if is_video { "{{Param.Output}}/frames/%06d.png" } else { output };
        let mut steps = vec![json!({
            "name": "Frames",
            "parameterSpace": {"taskParameterDefinitions": [{"name": "Chunk", "type": "STRING", "range": self.chunks()}]},
            "script": script(&["--frames", "{{Task.Param.Chunk}}", "--resume", "--output", frames]),
        })];
        let all = format!("{}..{}", self.frames.start(), self.frames.end());
        steps.extend(is_video.then(|| {
            let script = script(&["--frames", &all, "--frames-from", frames, "--output", output]);
            json!({"name": "Video", "dependencies": [{"dependsOn": "Frames"}], "script": script})
        }));
        let plain = name.chars().filter(|letter| letter.is_alphanumeric() || " ._-".contains(*letter));
        Ok(json!({
            "specificationVersion": "jobtemplate-2023-09",
            "name": format!("Longshot {}", plain.take(100).collect::<String>()),
            "parameterDefinitions": parameters,
            "steps": steps,
        }))
    }

    /// All are spelt out, so that no default of a worker's counts.
    fn arguments(&self, scene: &Scene) -> Vec<String> {
        let Settings { viewpoint, size, quality, samples, denoise, pass, fps, shutter, .. } = self.settings;
        let pass = match pass {
            _ if self.settings.is_layered => "all".into(),
            Pass::Radiance => "color".into(),
            other => format!("{other:?}"),
        };
        let mut options = vec![format!("--size={}x{}", size.x, size.y), format!("--fps={fps}")];
        options.extend(
            [format!("--quality={quality:?}"), format!("--pass={pass}")].map(|own| own.to_lowercase()),
        );
        if quality == Quality::Ultra {
            options.extend([
                format!("--samples={samples}"),
                format!("--denoise={}", if denoise { "on" } else { "off" }),
            ]);
        }
        let kind = if viewpoint.film().is_some() { "film" } else { "camera" };
        options.extend(viewpoint.entity().map(|entity| format!("--{kind}={}", scene.world().id(entity))));
        options.extend(shutter.map(|shutter| format!("--motion-blur={shutter}")));
        let switches = [
            (self.settings.false_color, "--false-color"),
            (self.settings.transparent, "--transparent"),
            (self.settings.is_panorama, "--projection=equirectangular"),
            (!self.settings.titles, "--no-titles"),
        ];
        options.extend(switches.into_iter().filter(|switch| switch.0).map(|switch| switch.1.into()));
        [vec!["render".into(), "{{Param.Scene}}".into()], options, self.options.clone()].concat()
    }

    fn chunks(&self) -> Vec<String> {
        let (first, last) = (*self.frames.start(), *self.frames.end());
        let length = self.chunk.max((last - first) / MOST_CHUNKS + 1);
        let starts = (first..=last).step_by(length as usize);
        starts.map(|start| format!("{start}..{}", start.saturating_add(length - 1).min(last))).collect()
    }
}
