//! A film as a row of shots, and which of them it shows at a time.

use std::ops::{Range, RangeInclusive};

use longshot_ecs::{Component, Entity, EntityRef, Reflect, World};

use crate::components::Camera;

/// A frame's time and a sum of durations that should be equal differ by less than this many seconds.
const SLACK: f64 = 1e-6;

/// A film: shots that are played one after the other. Every camera is posed at the film's time.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Shots {
    /// In the order in which they are shown.
    pub shots: Vec<Take>,
}

/// One shot of a film.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct Take {
    /// The Camera that it is seen through.
    pub camera: EntityRef,
    /// How long it lasts.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub duration: f64,
    /// The time that it takes to replace the shot before, which runs on meanwhile; 0 is a cut.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub dissolve: f64,
    /// The time that it takes to rise from black.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade_in: f64,
    /// The time that it takes to sink to black.
    #[reflect(unit = "s", min = 0.0, max = 1e6)]
    pub fade_out: f64,
}

impl Default for Take {
    fn default() -> Self {
        Self { camera: EntityRef::default(), duration: 3.0, dissolve: 0.0, fade_in: 0.0, fade_out: 0.0 }
    }
}

/// What a film shows at a time: `brightness` times the mix of `shot` and `outgoing`, as they are displayed.
#[derive(Clone, Debug, PartialEq)]
pub struct Showing {
    /// The shot that the time lies in.
    pub shot: Seen,
    /// During a dissolve, the shot before and its share of the picture, which falls from 1 to 0.
    pub outgoing: Option<(Seen, f64)>,
    /// Below 1 during a fade.
    pub brightness: f64,
}

/// A shot that is in the picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    /// Its place in the list.
    pub index: usize,
    /// What it is seen through.
    pub camera: EntityRef,
    /// When it is in the picture, the next shot's dissolve included. The last shot's has no end.
    pub span: Range<f64>,
}

impl Shots {
    /// The film's length.
    pub fn duration(&self) -> f64 {
        self.shots.iter().fold(0.0, |sum, take| sum + take.duration)
    }

    /// When each shot begins and ends.
    pub fn spans(&self) -> impl Iterator<Item = Range<f64>> {
        self.shots.iter().scan(0.0, |end, take| Some(std::mem::replace(end, *end + take.duration)..*end))
    }

    /// Every frame that begins before the film's end.
    pub fn frames(&self, fps: f64) -> RangeInclusive<u32> {
        0..=((self.duration() - SLACK) * fps) as u32
    }

    /// What is shown at `time`. The last shot stays after the end. `None` if no shot has any length.
    pub fn at(&self, time: f64) -> Option<Showing> {
        let mut takes = self.spans().enumerate().filter(|(_, span)| span.end > span.start).peekable();
        let (mut before, mut own) = (None, takes.next()?);
        while let Some(next) = takes.next_if(|(_, span)| span.start <= time + SLACK) {
            before = Some(std::mem::replace(&mut own, next));
        }
        let dissolve = |index: usize| self.shots[index].dissolve.min(self.shots[index].duration);
        let seen = |index: usize, span| Seen { index, camera: self.shots[index].camera, span };
        let (index, span) = own;
        let end = takes.next().map_or(f64::INFINITY, |(next, span)| span.start + dissolve(next));
        let (since, left) = ((time - span.start).max(0.0), (span.end - time).max(0.0));
        let ramp = |seconds: f64, length: f64| if seconds < length { seconds / length } else { 1.0 };
        let outgoing = before.filter(|_| since + SLACK < dissolve(index)).map(|(earlier, its)| {
            (seen(earlier, its.start..span.start + dissolve(index)), 1.0 - ramp(since, dissolve(index)))
        });
        let Take { fade_in, fade_out, .. } = self.shots[index];
        let brightness = ramp(since, fade_in) * ramp(left, fade_out);
        // A frame that falls a hair before its cut still belongs to the shot.
        Some(Showing { shot: seen(index, span.start.min(time)..end), outgoing, brightness })
    }

    /// Cuts the shot at `time` in two, and gives the second's index. `None` where there is a cut already.
    pub fn split(&mut self, time: f64) -> Option<usize> {
        let is_inside = |span: &Range<f64>| span.start + SLACK < time && time + SLACK < span.end;
        let (index, span) = self.spans().enumerate().find(|(_, span)| is_inside(span))?;
        let whole = self.shots[index];
        self.shots[index] = Take { duration: time - span.start, fade_out: 0.0, ..whole };
        self.shots
            .insert(index + 1, Take { duration: span.end - time, dissolve: 0.0, fade_in: 0.0, ..whole });
        Some(index + 1)
    }

    /// Why the film cannot be drawn, if a shot has no camera.
    pub fn problem(&self, world: &World) -> Option<String> {
        let index =
            self.shots.iter().position(|take| take.duration > 0.0 && take.camera_in(world).is_none())?;
        Some(format!("shot {} has no Camera; choose one for it in the Timeline", index + 1))
    }
}

impl Take {
    /// Its camera, if that exists and is one.
    pub fn camera_in(&self, world: &World) -> Option<Entity> {
        world.entity(self.camera).filter(|camera| world.has::<Camera>(*camera))
    }
}

/// The film to use unless another is named: the first in the hierarchy that has any length.
pub fn main_film(world: &World) -> Option<Entity> {
    let mut query = world.query::<(Entity, &Shots)>();
    let films = query.iter().filter(|(_, film)| film.duration() > 0.0).map(|(entity, _)| entity);
    let place = |entity| world.outline_place(entity);
    films.reduce(|first, other| if place(other) < place(first) { other } else { first })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn film(durations: &[f64]) -> Shots {
        Shots { shots: durations.iter().map(|&duration| Take { duration, ..Take::default() }).collect() }
    }

    #[test]
    fn a_cut_falls_on_its_frame_whatever_the_rounding() {
        let film = film(&[0.1, 0.2, 0.0, 0.4]);
        let shown = film.frames(10.0).map(|frame| film.at(f64::from(frame) / 10.0).unwrap().shot.index);
        assert_eq!(Vec::from_iter(shown), [0, 1, 1, 3, 3, 3, 3]);
        assert_eq!(film.at(9.0).unwrap().shot.index, 3);
        assert_eq!(Shots::default().at(0.0), None);
    }

    #[test]
    fn dissolves_and_fades_are_weighted() {
        let mut film = film(&[2.0, 4.0]);
        (film.shots[0].fade_in, film.shots[1].dissolve, film.shots[1].fade_out) = (1.0, 1.0, 2.0);
        let brightness = [0.0, 0.5, 1.5, 2.0, 5.0, 6.0].map(|time| film.at(time).unwrap().brightness);
        assert_eq!(brightness, [0.0, 0.5, 1.0, 1.0, 0.5, 0.0]);
        let (outgoing, share) = film.at(2.25).unwrap().outgoing.unwrap();
        assert_eq!((outgoing.index, &outgoing.span, share), (0, &(0.0..3.0), 0.75));
        assert_eq!(film.at(1.0).unwrap().shot, outgoing);
        assert_eq!(film.at(3.0).unwrap().outgoing, None);
    }

    #[test]
    fn a_split_changes_nothing_that_is_shown() {
        let mut film = film(&[4.0]);
        (film.shots[0].fade_in, film.shots[0].fade_out) = (1.0, 1.0);
        let brightness = |film: &Shots| [0.5, 1.5, 2.0, 3.5].map(|time| film.at(time).unwrap().brightness);
        let before = brightness(&film);
        assert_eq!((film.split(1.5), film.split(1.5), film.split(4.0)), (Some(1), None, None));
        assert_eq!((brightness(&film), film.duration()), (before, 4.0));
    }
}
