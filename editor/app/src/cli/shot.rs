//! The options that say what to look at and how well, shared by `render`, `play` and `bench`.

use anyhow::bail;
use clap::{Args, ValueEnum};
use glam::{DVec3, UVec2};
use longshot_ecs::{Component, Entity, World};
use longshot_scene::components::{Camera, Quality, Rendering};
use longshot_scene::timeline::{Shots, main_camera, main_film};
use longshot_scene::{Bounds, Scene, View};

use super::{WrongUsage, values};
use crate::film::{Set, Viewpoint};

#[derive(Args)]
pub(super) struct ViewOptions {
    /// Where to look from, in metres; up is +Y
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    #[arg(requires = "target", conflicts_with = "camera")]
    eye: Option<DVec3>,
    /// What to look at
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true, requires = "eye")]
    target: Option<DVec3>,
    /// The vertical field of view [default: the camera's, else 60]
    #[arg(long, value_name = "DEGREES", value_parser = values::field_of_view)]
    fov: Option<f64>,
    /// A Camera entity, by name or path [default: the scene's film, else the main camera, else a view of everything]
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// An entity with Shots, by name or path [default: the first]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["eye", "camera"])]
    film: Option<String>,
}

impl ViewOptions {
    /// Refuses a view without a direction, before any time is spent on loading.
    pub(super) fn check(&self) -> Result<(), WrongUsage> {
        match self.eye.zip(self.target) {
            Some((eye, target)) if (target - eye).try_normalize().is_none() => {
                Err(WrongUsage("--eye and --target give no direction to look in".into()))
            }
            _ => Ok(()),
        }
    }

    /// As [`choose`](Self::choose), but a view of everything leaves room for it to move.
    pub(super) fn choose_for_film(&self, set: &mut Set, size: UVec2) -> anyhow::Result<Viewpoint> {
        Ok(match self.choose(&set.scene, size)? {
            Viewpoint::Fixed(_) if self.eye.is_none() => self.framing(&set.swept_bounds(), size),
            chosen => chosen,
        })
    }

    fn framing(&self, bounds: &Bounds, size: UVec2) -> Viewpoint {
        let aspect = f64::from(size.x) / f64::from(size.y);
        Viewpoint::Fixed(View::framing(bounds, self.fov.unwrap_or(View::DEFAULT_FOV), aspect))
    }

    pub(super) fn choose(&self, scene: &Scene, size: UVec2) -> anyhow::Result<Viewpoint> {
        let fov = self.fov.unwrap_or(View::DEFAULT_FOV);
        if let Some((eye, target)) = self.eye.zip(self.target) {
            return Ok(Viewpoint::Fixed(View::look_at(eye, target, fov)));
        }
        let world = scene.world();
        let film = self.film.as_ref().map(|name| find::<Shots>(world, "film", name)).transpose()?;
        if let Some(film) = film.or_else(|| main_film(world).filter(|_| self.camera.is_none())) {
            return Ok(Viewpoint::Film(film, self.fov));
        }
        let camera = self.camera.as_ref().map(|name| find::<Camera>(world, "camera", name)).transpose()?;
        let everything = || self.framing(&scene.subject_bounds(), size);
        Ok(camera
            .or_else(|| main_camera(world))
            .map_or_else(everything, |camera| Viewpoint::Camera(camera, self.fov)))
    }

    /// Those that name no entity, spelt out again.
    pub(super) fn arguments(&self) -> impl Iterator<Item = String> {
        let points = [("eye", self.eye), ("target", self.target)].into_iter();
        let points =
            points.filter_map(|(name, point)| point.map(|DVec3 { x, y, z }| format!("--{name}={x},{y},{z}")));
        points.chain(self.fov.map(|fov| format!("--fov={fov}")))
    }
}

/// The entity with a `T` that has this path, UUID or name.
fn find<T: Component>(world: &World, kind: &str, name: &str) -> anyhow::Result<Entity> {
    let all = world.select(T::NAME)?;
    let by_path = world.find(name).filter(|&entity| world.has::<T>(entity));
    if let Some(found) = by_path.or_else(|| all.iter().copied().find(|&entity| world.name(entity) == name)) {
        return Ok(found);
    }
    let known: Vec<_> = all.iter().take(10).map(|&entity| world.path(entity)).collect();
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    bail!("there is no {kind} \"{name}\"; the scene has {known}")
}

#[derive(Args)]
pub(super) struct TracingOptions {
    /// Paths a pixel, at ultra [default: the scene's, else 32]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Rendering::MOST_SAMPLES)))]
    samples: Option<u32>,
    /// Whether ultra's noise is filtered out [default: the scene's, else on]
    #[arg(long, value_name = "on|off")]
    denoise: Option<Switch>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

impl TracingOptions {
    /// The samples, and whether to denoise. It warns of options that do nothing at `quality`.
    pub(super) fn choose(&self, scene: &Scene, quality: Quality) -> (u32, bool) {
        if quality != Quality::Ultra && (self.samples.is_some() || self.denoise.is_some()) {
            tracing::warn!("--samples and --denoise apply only at --quality ultra");
        }
        let rendering = &scene.look().rendering;
        let denoise = self.denoise.map_or(rendering.denoise, |switch| switch == Switch::On);
        (self.samples.unwrap_or(rendering.samples), denoise)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum QualityName {
    Low,
    Medium,
    High,
    Ultra,
}

impl From<QualityName> for Quality {
    fn from(name: QualityName) -> Self {
        match name {
            QualityName::Low => Self::Low,
            QualityName::Medium => Self::Medium,
            QualityName::High => Self::High,
            QualityName::Ultra => Self::Ultra,
        }
    }
}
