//! A film's sounds, added up.

use std::sync::Arc;

use anyhow::Context;
use glam::Vec2;
use longshot_ecs::{AssetRef, Entity};
use longshot_formats::{Progress, Recording};
use longshot_scene::Scene;
use longshot_scene::timeline::{Cue, Sound, is_in_film};
use rustc_hash::FxHashMap;

use crate::platform::Track;

pub(crate) struct Mix(Vec<Part>);

struct Part {
    recording: Arc<Recording>,
    cue: Cue,
    offset: f64,
    volume: f32,
}

impl Mix {
    /// Reads the files of a film's sounds. `None` if it has none.
    pub(crate) fn load(scene: &Scene, film: Option<Entity>) -> anyhow::Result<Option<Self>> {
        let mut files = FxHashMap::default();
        for (entity, file, _) in sounds_of(scene, film) {
            if let std::collections::hash_map::Entry::Vacant(place) = files.entry(file) {
                let read = longshot_formats::load_sound(place.key().path(), &Progress::default());
                place.insert(Arc::new(
                    read.with_context(|| format!("the Sound of {}", scene.world().path(entity)))?,
                ));
            }
        }
        Ok(Self::of(scene, film, |file| files.get(file).cloned()))
    }

    /// Of those of a film's sounds that have a `recording`.
    pub(super) fn of(
        scene: &Scene,
        film: Option<Entity>,
        recording: impl Fn(&AssetRef) -> Option<Arc<Recording>>,
    ) -> Option<Self> {
        let parts = sounds_of(scene, film)
            .into_iter()
            .filter_map(|(_, file, sound)| Some(Part::new(recording(&file)?, &sound)));
        Some(Self(parts.collect())).filter(|mix| !mix.0.is_empty())
    }

    /// When its last sound ends.
    pub(crate) fn end(&self) -> f64 {
        self.0.iter().map(|part| part.cue.span().end).fold(0.0, f64::max)
    }
}

/// In an order that every run has, since a sum of floats depends on it.
fn sounds_of(scene: &Scene, film: Option<Entity>) -> Vec<(Entity, AssetRef, Sound)> {
    let world = scene.world();
    let mut query = world.query::<(Entity, &Sound)>();
    let heard =
        query.iter().filter(|&(entity, _)| is_in_film(world, entity, film) && !scene.is_hidden(entity));
    let named = heard.filter_map(|(entity, sound)| {
        Some((entity, sound.file.clone().filter(|file| !file.is_empty())?, sound.clone()))
    });
    let mut sounds: Vec<_> = named.collect();
    sounds.sort_by_key(|sound| world.id(sound.0));
    sounds
}

impl Part {
    fn new(recording: Arc<Recording>, sound: &Sound) -> Self {
        Self { cue: sound.cue(recording.duration()), offset: sound.offset, volume: sound.volume, recording }
    }

    /// On a Catmull-Rom spline through the recording's frames.
    fn at(&self, time: f64) -> Vec2 {
        // It begins on a whole frame, so that at its own rate its samples stay exactly as they are.
        let rate = f64::from(self.recording.rate());
        let place = time * rate - ((self.cue.start - self.offset) * rate).round();
        let (before, t) = (place.floor(), (place - place.floor()) as f32);
        let [a, b, c, d] = [-1, 0, 1, 2].map(|step| {
            let frame =
                usize::try_from(before as i64 + step).ok().and_then(|at| self.recording.frames().get(at));
            frame.map_or(Vec2::ZERO, |frame| Vec2::from(*frame))
        });
        b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
    }
}

impl Track for Mix {
    fn rate(&self) -> u32 {
        self.0.iter().map(|part| part.recording.rate()).max().unwrap_or(48_000)
    }

    fn fill(&self, start: f64, step: f64, frames: &mut [[f32; 2]]) {
        frames.fill([0.0; 2]);
        let end = start + step * frames.len() as f64;
        for part in self
            .0
            .iter()
            .filter(|part| part.cue.span().start <= start.max(end) && start.min(end) < part.cue.span().end)
        {
            for (index, frame) in frames.iter_mut().enumerate() {
                let time = start + step * index as f64;
                *frame = (Vec2::from(*frame) + part.at(time) * part.cue.level(time) * part.volume).into();
            }
        }
        frames.as_flattened_mut().iter_mut().for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left(mix: &Mix, step: f64) -> [f32; 8] {
        let mut frames = [[9.0; 2]; 8];
        mix.fill(0.0, step, &mut frames);
        frames.map(|frame| frame[0])
    }

    #[test]
    fn sounds_are_placed_trimmed_faded_and_added() {
        let ramp = Arc::new(Recording::new(1, (0..8).map(|at| [at as f32 / 16.0; 2]).collect()));
        let part = |sound| Part::new(ramp.clone(), &sound);
        let trimmed = || part(Sound { start: 2.0, offset: 4.0, duration: 3.0, ..Sound::default() });
        assert_eq!(
            left(&Mix(vec![trimmed()]), 1.0).map(|own| own * 16.0),
            [0.0, 0.0, 4.0, 5.0, 6.0, 0.0, 0.0, 0.0]
        );
        let loud = part(Sound { fade_in: 2.0, volume: 2.0, ..Sound::default() });
        let both = left(&Mix(vec![trimmed(), loud]), 1.0).map(|own| own * 16.0);
        assert_eq!(both, [0.0, 1.0, 8.0, 11.0, 14.0, 10.0, 12.0, 14.0]);
        let between = left(&Mix(vec![part(Sound::default())]), 0.5).map(|own| own * 16.0);
        assert_eq!(between[2..], [1.0, 1.5, 2.0, 2.5, 3.0, 3.5]);
    }
}
