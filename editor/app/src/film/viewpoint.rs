//! What a film is seen through, and which camera that is at a time.

use std::ops::{Range, RangeInclusive};

use anyhow::{Context, bail};
use longshot_ecs::Entity;
use longshot_scene::timeline::{Animator, CameraTrack, FilmFormat, Seen, Shot, Shots, Wrap};
use longshot_scene::{Projection, Scene, View};
use longshot_session::Session;
use longshot_session::timeline::{film, track};

/// Where pictures are taken from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Viewpoint {
    Fixed(View),
    /// With a field of view in place of its own.
    Camera(Entity, Option<f64>),
    /// An entity with `Shots`, likewise.
    Film(Entity, Option<f64>),
}

/// One shot's view.
#[derive(Clone)]
pub(crate) struct Angle {
    /// Never a film.
    through: Viewpoint,
    /// Its place in the film.
    pub(super) index: usize,
    span: Range<f64>,
}

/// What is in the picture at a time; see [`Showing`](longshot_scene::timeline::Showing).
pub(crate) struct Angles {
    pub(crate) own: Angle,
    pub(super) outgoing: Option<(Angle, f32)>,
    pub(super) brightness: f32,
}

impl Viewpoint {
    /// The film or else the camera that is being worked on, or failing those the editor's view.
    pub(crate) fn current(session: &Session) -> Self {
        let film = film::current(session).map(|film| Self::Film(film, None));
        let camera = || track::current_camera(session).map(|camera| Self::Camera(camera, None));
        film.or_else(camera).unwrap_or_else(|| Self::Fixed(session.viewports.active().camera.view()))
    }

    /// Its Camera or its `Shots`.
    pub(crate) fn entity(self) -> Option<Entity> {
        match self {
            Self::Fixed(_) => None,
            Self::Camera(entity, _) | Self::Film(entity, _) => Some(entity),
        }
    }

    pub(crate) fn film(self) -> Option<Entity> {
        self.entity().filter(|_| matches!(self, Self::Film(..)))
    }

    pub(crate) fn format(self, scene: &Scene) -> FilmFormat {
        FilmFormat::of(scene.world(), self.film())
    }

    /// Refuses a film that has a shot without a camera.
    pub(crate) fn check(self, scene: &Scene) -> anyhow::Result<()> {
        let world = scene.world();
        match self.film().and_then(|film| Some((film, world.get::<Shots>(film)?.problem(world)?))) {
            Some((film, problem)) => bail!("{}: {problem}", world.path(film)),
            None => Ok(()),
        }
    }

    pub(crate) fn at(self, scene: &Scene, time: f64) -> anyhow::Result<Angles> {
        let Self::Film(film, fov) = self else {
            let own = Angle { through: self, index: 0, span: 0.0..f64::INFINITY };
            return Ok(Angles { own, outgoing: None, brightness: 1.0 });
        };
        let world = scene.world();
        let showing = world.get::<Shots>(film).and_then(|shots| shots.at(time));
        let showing = showing.with_context(|| format!("{} has no shots", world.path(film)))?;
        let angle = |Seen { index, camera, span }| {
            let camera = world.entity(camera).context("a shot's camera is gone")?;
            anyhow::Ok(Angle { through: Self::Camera(camera, fov), index, span })
        };
        let outgoing = showing.outgoing.map(|(seen, share)| angle(seen).map(|angle| (angle, share as f32)));
        Ok(Angles {
            own: angle(showing.shot)?,
            outgoing: outgoing.transpose()?,
            brightness: showing.brightness as f32,
        })
    }

    /// The seconds that it takes, whatever its in and out points.
    pub(crate) fn duration(self, scene: &Scene, animator: &Animator) -> f64 {
        let shots = self.film().and_then(|film| scene.world().get::<Shots>(film));
        shots.map_or_else(|| animator.film_duration(self.entity()), |shots| shots.duration())
    }

    /// The seconds from its in point to the end of its out point's frame.
    pub(crate) fn span(self, scene: &Scene, animator: &Animator) -> Range<f64> {
        let format = self.format(scene);
        let end = format.out_point.map_or(self.duration(scene, animator), |out| out + format.rate().recip());
        format.in_point.unwrap_or(0.0).min(end)..end
    }

    /// Its frames from the in point to the out point. One that repeats leaves out the last, which would be the
    /// first again.
    pub(crate) fn frames(self, scene: &Scene, animator: &Animator, fps: f64) -> RangeInclusive<u32> {
        let world = scene.world();
        let track = self.entity().and_then(|camera| world.get::<CameraTrack>(camera));
        let slack = if track.is_some_and(|track| track.wrap != Wrap::Once) { -1e-6 } else { 1e-6 };
        let shots = self.film().and_then(|film| world.get::<Shots>(film));
        let keyed = || 0..=(self.duration(scene, animator) * fps + slack) as u32;
        self.format(scene).trim(shots.map_or_else(keyed, |shots| shots.frames(fps)), fps)
    }
}

impl Angle {
    pub(super) fn camera(&self) -> Option<Entity> {
        self.through.entity()
    }

    /// What is seen in the scene's present pose.
    pub(crate) fn shot(&self, scene: &Scene, animator: &Animator) -> anyhow::Result<Shot> {
        let (camera, new_fov) = match self.through {
            Viewpoint::Fixed(view) => return Ok(view.into()),
            Viewpoint::Camera(camera, fov) | Viewpoint::Film(camera, fov) => (camera, fov),
        };
        let mut shot = animator.shot(scene, camera).context("the camera is gone")?;
        if let (Projection::Perspective { fov, .. }, Some(new_fov)) = (&mut shot.view.projection, new_fov) {
            *fov = new_fov;
        }
        Ok(shot)
    }

    /// From the cut before `time` to the one after it, whether they are the film's or in the camera's track.
    pub(super) fn between_cuts(&self, scene: &Scene, time: f64) -> Range<f64> {
        let mut open = self.span.clone();
        let track = self.camera().and_then(|camera| scene.world().get::<CameraTrack>(camera));
        for cut in track.iter().flat_map(|track| track.cuts_near(time)) {
            if cut <= time { open.start = open.start.max(cut) } else { open.end = open.end.min(cut) }
        }
        open
    }
}
