//! What a film has besides its scene: titles, pictures laid over it, and sound.

use std::ops::Range;

use glam::{Vec2, Vec3};
use longshot_ecs::{AssetRef, Component, Entity, Reflect, World};

use super::Shots;

/// Words over the film.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Title {
    /// It is wrapped to fit the picture.
    pub text: String,
    /// A smaller line below the text.
    pub subtitle: String,
    /// When it begins to appear.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub start: f64,
    /// How long it stays, with its fades.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub duration: f64,
    /// The time that it takes to appear.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade_in: f64,
    /// The time that it takes to go.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade_out: f64,
    /// From 0, 0 at the picture's top left to 1, 1 at its bottom right.
    pub position: Vec2,
    /// Which part of each line is at the position.
    pub align: Align,
    /// The size of the type, in picture heights.
    #[reflect(min = 0.005, max = 1.0)]
    pub size: f32,
    /// 400 is regular and 700 bold, in a font that has weights.
    #[reflect(min = 100.0, max = 900.0)]
    pub weight: f32,
    /// As it is displayed: the exposure and the grade do not change it.
    #[reflect(color)]
    pub color: Vec3,
    /// How dark the soft shadow behind it is.
    #[reflect(min = 0.0, max = 1.0)]
    pub shadow: f32,
    /// A TrueType or OpenType file, in place of Inter.
    pub font: Option<AssetRef>,
}

/// How the lines of a title stand.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    Left,
    #[default]
    Centre,
    Right,
}

/// A picture over the film, such as a logo.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct ImageOverlay {
    /// Its alpha counts.
    pub image: Option<AssetRef>,
    /// When it begins to appear.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub start: f64,
    /// How long it stays, with its fades.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub duration: f64,
    /// The time that it takes to appear.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade_in: f64,
    /// The time that it takes to go.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade_out: f64,
    /// Of its centre, from 0, 0 at the picture's top left to 1, 1 at its bottom right.
    pub position: Vec2,
    /// At 1 it just fits in the picture.
    #[reflect(min = 0.001, max = 2.0)]
    pub size: f32,
    /// How much it hides, between its fades.
    #[reflect(min = 0.0, max = 1.0)]
    pub opacity: f32,
}

/// A part of the film's sound track.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Sound {
    /// A WAV, FLAC, MP3 or Ogg Vorbis file.
    pub file: Option<AssetRef>,
    /// When it begins.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub start: f64,
    /// How long it plays; 0 is to the file's end.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub duration: f64,
    /// How much of the file's beginning is left out.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub offset: f64,
    /// The time that it takes to rise from silence.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade_in: f64,
    /// The time that it takes to sink to silence.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade_out: f64,
    /// Multiplies the samples.
    #[reflect(min = 0.0, max = 8.0)]
    pub volume: f32,
}

/// When something is in a film.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cue {
    pub start: f64,
    pub duration: f64,
    pub fade_in: f64,
    pub fade_out: f64,
}

impl Cue {
    /// From its start to its end.
    pub fn span(self) -> Range<f64> {
        self.start..self.start + self.duration
    }

    /// How much of it there is at `time`, from 0 to 1.
    pub fn level(self, time: f64) -> f32 {
        // A frame that falls a hair before either end counts as on it.
        const SLACK: f64 = 1e-9;
        let (since, left) = (time - self.start, self.start + self.duration - time);
        if since < -SLACK || left <= SLACK {
            return 0.0;
        }
        let ramp = |seconds: f64, length: f64| if seconds < length { seconds / length } else { 1.0 };
        ramp(since.max(0.0), self.fade_in).min(ramp(left, self.fade_out)) as f32
    }
}

impl Title {
    /// When it is shown.
    pub fn cue(&self) -> Cue {
        Cue { start: self.start, duration: self.duration, fade_in: self.fade_in, fade_out: self.fade_out }
    }
}

impl ImageOverlay {
    /// When it is shown.
    pub fn cue(&self) -> Cue {
        Cue { start: self.start, duration: self.duration, fade_in: self.fade_in, fade_out: self.fade_out }
    }
}

impl Sound {
    /// When it is heard, if its file is `length` seconds long.
    pub fn cue(&self, length: f64) -> Cue {
        let left = (length - self.offset).max(0.0);
        let duration = if self.duration > 0.0 { self.duration.min(left) } else { left };
        Cue { start: self.start, duration, fade_in: self.fade_in, fade_out: self.fade_out }
    }
}

/// Whether a title, an overlay or a sound is part of `film`. One on or below a `Shots` entity is part of that
/// film alone, and any other of every film.
pub fn is_in_film(world: &World, entity: Entity, film: Option<Entity>) -> bool {
    let mut up = std::iter::successors(Some(entity), |entity| world.parent(*entity));
    up.find(|entity| world.has::<Shots>(*entity)).is_none_or(|own| Some(own) == film)
}

impl Default for Title {
    fn default() -> Self {
        Self {
            text: "Title".into(),
            subtitle: String::new(),
            start: 0.0,
            duration: 3.0,
            fade_in: 0.5,
            fade_out: 0.5,
            position: Vec2::splat(0.5),
            align: Align::Centre,
            size: 0.1,
            weight: 600.0,
            color: Vec3::ONE,
            shadow: 0.5,
            font: None,
        }
    }
}

impl Default for ImageOverlay {
    fn default() -> Self {
        let Title { start, duration, fade_in, fade_out, position, .. } = Title::default();
        Self { image: None, start, duration, fade_in, fade_out, position, size: 0.5, opacity: 1.0 }
    }
}

impl Default for Sound {
    fn default() -> Self {
        Self { file: None, start: 0.0, duration: 0.0, offset: 0.0, fade_in: 0.0, fade_out: 0.0, volume: 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cue_fades_and_ends_before_its_last_moment() {
        let cue = Cue { start: 1.0, duration: 4.0, fade_in: 1.0, fade_out: 2.0 };
        let levels = |cue: Cue| [0.9, 1.0, 1.5, 2.5, 4.5, 5.0].map(|time| cue.level(time));
        assert_eq!(levels(cue), [0.0, 0.0, 0.5, 1.0, 0.25, 0.0]);
        assert_eq!(levels(Cue { fade_in: 0.0, fade_out: 0.0, ..cue }), [0.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
    }

    #[test]
    fn a_sound_lasts_no_longer_than_its_file() {
        let lasts = |duration, offset| Sound { duration, offset, ..Sound::default() }.cue(10.0).duration;
        assert_eq!(
            [lasts(0.0, 4.0), lasts(2.0, 4.0), lasts(9.0, 4.0), lasts(1.0, 11.0)],
            [6.0, 2.0, 6.0, 0.0]
        );
    }
}
