//! One frame of a film that is playing: its shots, fade and titles, in the film's shape.

use std::ops::Range;

use anyhow::Context;
use glam::{IVec2, UVec2};
use longshot_gpu::{Frame, Image, ImageDesc, vk};
use longshot_render::{Pasted, RenderOptions, Renderer, Target};
use longshot_scene::Scene;
use longshot_scene::timeline::Animator;

use super::Programme;
use crate::film::overlays::Overlays;
use crate::film::viewpoint::Angle;
use crate::graphics::BitmapImages;

#[derive(Default)]
pub(super) struct Projector {
    /// The second is drawn to only where there is a dissolve.
    reels: [Reel; 2],
    overlays: Overlays,
    bitmaps: BitmapImages,
    screen: Option<Image>,
    has_begun: bool,
}

#[derive(Default)]
struct Reel {
    target: Target,
    /// The shot that its earlier pictures are of, and from which cut to which.
    shot: Option<(usize, Range<f64>)>,
}

/// The scene as it is posed.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub(super) scene: &'a Scene,
    pub(super) animator: &'a Animator,
    pub(super) time: f64,
}

impl Projector {
    /// The picture for a screen of `room` pixels.
    pub(super) fn draw(
        &mut self,
        frame: &mut Frame,
        renderer: &mut Renderer,
        programme: &Programme,
        now: Moment<'_>,
        room: UVec2,
    ) -> anyhow::Result<Image> {
        let (viewpoint, scene) = (programme.viewpoint, now.scene);
        let shape = viewpoint.format(scene).size().as_dvec2();
        let size = (shape * (room.as_dvec2() / shape).min_element()).round().as_uvec2().max(UVec2::ONE);
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        if !has_begun {
            // No title is then set while the film runs.
            self.overlays.lay_out(scene, viewpoint.film(), size, |_, _| 1.0)?;
        }
        let options = RenderOptions {
            skips_unbuilt_pipelines: has_begun,
            temporal: true,
            is_live: true,
            quality: programme.quality.unwrap_or(renderer.quality()),
            ..renderer.options(size)
        };
        let angles = viewpoint.at(scene, now.time)?;
        let [first, second] = &mut self.reels;
        let is_swapped = second.holds(&angles.own)
            || angles.outgoing.as_ref().is_some_and(|(angle, _)| first.holds(angle));
        let (own, other) = if is_swapped { (second, first) } else { (first, second) };
        let picture = own.draw(frame, renderer, &angles.own, now, options)?;
        self.overlays.lay_out(scene, viewpoint.film(), size, |_, cue| cue.level(now.time))?;
        if size == room
            && angles.outgoing.is_none()
            && angles.brightness >= 1.0
            && self.overlays.placed().is_empty()
        {
            return Ok(picture);
        }

        let desc = ImageDesc::target(vk::Format::R8G8B8A8_UNORM, room.into());
        let screen = self.screen.take().filter(|screen| *screen.desc() == desc);
        let screen = &*self.screen.insert(screen.map_or_else(|| frame.gpu().image("Screen", &desc), Ok)?);
        frame.clear_image(screen, [0.0, 0.0, 0.0, 1.0]);
        let within = (room.saturating_sub(size) / 2, size);
        let whole =
            Pasted { image: &picture, origin: IVec2::ZERO, brightness: angles.brightness, opacity: 1.0 };
        renderer.paste(frame, screen, within, whole)?;
        if let Some((angle, share)) = &angles.outgoing {
            let image = &other.draw(frame, renderer, angle, now, options)?;
            renderer.paste(frame, screen, within, Pasted { image, opacity: *share, ..whole })?;
        }
        for placed in self.overlays.placed() {
            let image = &self.bitmaps.get(frame, &placed.bitmap)?;
            renderer.paste(
                frame,
                screen,
                within,
                Pasted { image, origin: placed.origin, brightness: 1.0, opacity: placed.opacity },
            )?;
        }
        Ok(screen.clone())
    }
}

impl Reel {
    fn holds(&self, angle: &Angle) -> bool {
        self.shot.as_ref().is_some_and(|shot| shot.0 == angle.index)
    }

    fn draw(
        &mut self,
        frame: &mut Frame,
        renderer: &mut Renderer,
        angle: &Angle,
        now: Moment<'_>,
        mut options: RenderOptions,
    ) -> anyhow::Result<Image> {
        if !self.holds(angle) || self.shot.as_ref().is_some_and(|shot| !shot.1.contains(&now.time)) {
            self.target.cut();
            self.shot = Some((angle.index, angle.between_cuts(now.scene, now.time)));
            // A picture that was held for a pipeline would be of the shot before.
            options.skips_unbuilt_pipelines = false;
        }
        let shot = angle.shot(now.scene, now.animator)?;
        renderer.render(
            frame,
            &mut self.target,
            &shot.view,
            &RenderOptions { lens: (&shot).into(), ..options },
        )?;
        self.target.image().cloned().context("nothing was drawn")
    }
}
