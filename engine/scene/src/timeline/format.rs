//! A film's size, frame rate and range, and counting its frames.

use std::ops::RangeInclusive;

use glam::UVec2;
use longshot_ecs::{Component, Entity, World};

use super::{Shots, main_film};

/// The size and frame rate of the scene's films, or of one film if the entity has `Shots`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct FilmFormat {
    /// The picture's width.
    #[reflect(unit = "px", min = 1.0, max = 16384.0)]
    pub width: u32,
    /// The picture's height.
    #[reflect(unit = "px", min = 1.0, max = 16384.0)]
    pub height: u32,
    /// Frames a second. 23.976, 29.97 and 59.94 stand for their exact fractions.
    #[reflect(min = 1.0, max = 1000.0)]
    pub fps: f64,
    /// The time of the first frame to play and export.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub in_point: Option<f64>,
    /// The time of the last frame to play and export.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub out_point: Option<f64>,
}

impl Default for FilmFormat {
    fn default() -> Self {
        Self { width: 1920, height: 1080, fps: 30.0, in_point: None, out_point: None }
    }
}

impl FilmFormat {
    /// The entity whose format counts for `film`: itself, else one that is no film. A camera by itself, for which
    /// `film` is `None`, has the main film's if there is no other.
    pub fn holder(world: &World, film: Option<Entity>) -> Option<Entity> {
        film.filter(|film| world.has::<Self>(*film)).or_else(|| {
            let mut all = world.query::<(Entity, &Self)>();
            let shared = all.iter().map(|(entity, _)| entity).filter(|entity| !world.has::<Shots>(*entity));
            let main = || main_film(world).filter(|main| film.is_none() && world.has::<Self>(*main));
            shared.min_by_key(|entity| world.id(*entity)).or_else(main)
        })
    }

    /// The format of `film`, or without one of the scene.
    pub fn of(world: &World, film: Option<Entity>) -> Self {
        Self::holder(world, film).and_then(|holder| world.cloned(holder)).unwrap_or_default()
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.width, self.height)
    }

    /// The width over the height.
    pub fn aspect(&self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// The exact frames a second.
    pub fn rate(&self) -> f64 {
        let broadcast = self.fps.round() * 1000.0 / 1001.0;
        if self.fps > 20.0 && (self.fps - broadcast).abs() < 0.005 { broadcast } else { self.fps }
    }

    /// The number of the frame nearest `time`.
    pub fn frame_at(&self, time: f64) -> u32 {
        (time * self.rate()).round() as u32
    }

    /// When a frame is.
    pub fn time_of(&self, frame: u32) -> f64 {
        f64::from(frame) / self.rate()
    }

    /// The time of the frame nearest `time`.
    pub fn snap(&self, time: f64) -> f64 {
        self.time_of(self.frame_at(time))
    }

    /// `whole`, which counts frames at `fps`, from the in point to the out point. It keeps at least one frame.
    pub fn trim(&self, whole: RangeInclusive<u32>, fps: f64) -> RangeInclusive<u32> {
        let frame = |time: f64| (time * fps).round() as u32;
        let last = self.out_point.map_or(*whole.end(), frame);
        self.in_point.map_or(*whole.start(), frame).min(last)..=last
    }

    /// Hours, minutes, seconds and frames, such as `00:01:04:12`. No frame number is dropped.
    pub fn timecode(&self, time: f64) -> String {
        let (frame, base) = (self.frame_at(time), self.timecode_base());
        let seconds = frame / base;
        format!("{:02}:{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60, frame % base)
    }

    /// The frames in a second of timecode.
    pub fn timecode_base(&self) -> u32 {
        (self.fps.ceil() as u32).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_counted_at_the_exact_rate() {
        let format = FilmFormat { fps: 29.97, ..FilmFormat::default() };
        assert_eq!(format.rate(), 30000.0 / 1001.0);
        assert_eq!(format.frame_at(1001.0), 30000);
        assert_eq!(format.timecode(format.time_of(30 * 3661 + 7)), "01:01:01:07");
        assert_eq!(FilmFormat { fps: 24.0, ..format }.rate(), 24.0);
    }

    #[test]
    fn the_range_trims_a_film_at_any_rate() {
        let format = FilmFormat { in_point: Some(1.0), ..FilmFormat::default() };
        assert_eq!(format.trim(0..=99, 10.0), 10..=99);
        assert_eq!(FilmFormat { out_point: Some(2.0), ..format }.trim(0..=99, 24.0), 24..=48);
        assert_eq!(format.trim(0..=5, 10.0), 5..=5);
    }

    #[test]
    fn a_film_has_its_own_format_or_the_scenes() {
        let mut world = crate::Scene::new().source.world;
        let (mut edit, at) = (world.edit(), |fps| FilmFormat { fps, ..FilmFormat::default() });
        let own = edit.spawn("Own", None, (Shots::default(), at(50.0))).unwrap();
        let plain = edit.spawn("Plain", None, (Shots::default(),)).unwrap();
        assert_eq!(FilmFormat::of(&edit, Some(plain)).fps, 30.0);
        edit.spawn("Format", None, (at(24.0),)).unwrap();
        assert_eq!(
            [Some(own), Some(plain), None].map(|film| FilmFormat::of(&edit, film).fps),
            [50.0, 24.0, 24.0]
        );
    }
}
