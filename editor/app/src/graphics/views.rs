//! The offscreen picture behind each viewport, and when it needs drawing.
//!
//! A software driver cannot draw the finished picture at an interactive rate. There a view that is changing gets
//! a small draft at low quality, and the finished picture once it has rested.

use std::time::Instant;

use glam::{DVec2, UVec2};
use imgui::TextureId;
use longshot_gpu::{Frame, Gpu, Image, Tier, UiRenderer};
use longshot_render::Culling;
use longshot_render::{DebugView, Overlays, Pacing, RenderOptions, Renderer, Stats, Target};
use longshot_scene::View;
use longshot_scene::components::Quality;
use longshot_session::{Session, Setting, ViewportId};

use super::{OUTGOING_TEXTURE, Pictures, Reading, ViewStates, viewport_texture};
use crate::diagnostics::Profile;

pub(crate) const QUALITIES: [&str; 3] = ["automatic", "scene", "low"];
pub(crate) const QUALITY: Setting<String> =
    Setting::choice("viewport.quality", "Viewport quality", "automatic", &QUALITIES).help(
        "The scene's own quality, or always low. Without a GPU, automatic and low show quick drafts while \
         the view changes.",
    );
const DRAFT_PIXELS: f64 = 250_000.0;
/// Without a window, a picture is only drawn to keep the GPU's copy of the scene, and the counters, true.
const UNSEEN_PIXELS: f64 = 128.0 * 72.0;
const REST_SECONDS: f64 = 0.4;
/// How often to look whether the renderer's work in the background has come to anything.
const POLL_SECONDS: f64 = 0.02;

/// How the viewports depart from the true picture, to see inside the renderer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inspection {
    pub(crate) view: DebugView,
    pub(crate) culling: Culling,
}

/// How far to take the views in this frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finish {
    /// Nowhere: the renderer has failed.
    Nothing,
    /// Tiny pictures that nobody sees.
    Unseen,
    /// What keeps the editor responsive.
    Interactive,
    /// The finished pictures.
    Complete,
}

/// One picture to draw or, if it is not `stale`, only to show.
pub(super) struct Job {
    index: usize,
    is_draft: bool,
    stale: bool,
    view: View,
    options: RenderOptions,
}

struct Picture {
    name: &'static str,
    texture: TextureId,
    draft: Target,
    finished: Target,
    shows_draft: bool,
    /// Of what it shows.
    quality: Quality,
    /// Whether its last drawing left nothing more to draw.
    is_whole: bool,
    changed: Instant,
    /// The index of the film's shot that it last showed.
    shot: Option<usize>,
}

impl Picture {
    fn shown(&self) -> &Target {
        let is_draft = self.shows_draft || self.finished.is_held();
        if is_draft && self.draft.image().is_some() { &self.draft } else { &self.finished }
    }

    fn image(&self) -> Option<&Image> {
        self.shown().image()
    }
}

#[derive(Default)]
pub(super) struct Views {
    pictures: Vec<Picture>,
}

fn at_most(size: UVec2, pixels: f64) -> UVec2 {
    let shrink = (pixels / size.as_dvec2().element_product()).sqrt().min(1.0);
    (size.as_dvec2() * shrink).round().as_uvec2().max(UVec2::ONE)
}

impl Views {
    /// What to draw now, and in how many seconds a resting view will be due.
    pub(super) fn plan(
        &mut self,
        renderer: &Renderer,
        gpu: &Gpu,
        session: &Session,
        states: ViewStates,
        scale: f64,
        finish: Finish,
    ) -> (Vec<Job>, Option<f64>) {
        let mut jobs = Vec::new();
        if finish == Finish::Nothing {
            return (jobs, None);
        }
        let viewports = session.viewports.iter().filter(|viewport| viewport.visible).map(|viewport| {
            let on = viewport.has_overlays();
            let overlays = Overlays { grid: on && viewport.shows.grid, selection: on };
            let shot = session.shot_in(viewport.id).unwrap_or(viewport.view().into());
            (
                "Viewport",
                viewport_texture(viewport.id),
                shot,
                viewport.rect.size,
                overlays,
                Some(viewport.shows),
            )
        });
        let extra = session[states.pictures].extra.iter().filter_map(|extra| {
            extra
                .wanted
                .map(|(shot, size)| (extra.name, extra.texture, shot, size, Overlays::default(), None))
        });
        let mut shown = session.viewports.iter().filter(|viewport| viewport.visible);
        let film = shown.find_map(|viewport| Some((viewport, session.mix_in(viewport.id)?)));
        let outgoing = film.and_then(|(viewport, mix)| {
            Some((
                "Outgoing shot",
                OUTGOING_TEXTURE,
                mix.outgoing?.0,
                viewport.rect.size,
                Overlays::default(),
                None,
            ))
        });
        let wanted = viewports.chain(outgoing).chain(extra);
        let wanted: Vec<_> = wanted.collect();
        let mut due = (renderer.is_preparing() && !wanted.is_empty()).then_some(POLL_SECONDS);
        self.pictures.retain(|picture| wanted.iter().any(|wanted| wanted.1 == picture.texture));
        for picture in &mut self.pictures {
            if picture.draft.receive_measures() | picture.finished.receive_measures() {
                due = Some(POLL_SECONDS);
            }
        }

        let (choice, inspection) = (session.settings.text(QUALITY), session[states.inspection]);
        let quality = if choice == "low" { Quality::Low } else { renderer.quality() };
        let drafts = finish == Finish::Interactive && choice != "scene" && gpu.tier() == Tier::Software;
        // A software driver takes so long over rays through air that the window would hang.
        let is_too_slow = drafts && session.active().scene().look().air.is_some();
        let quality = if is_too_slow { quality.min(Quality::Medium) } else { quality };
        for (name, texture, shot, size, overlays, shows) in wanted {
            let (view, lens) = (shot.view, (&shot).into());
            let index = self.index_of(name, texture);
            let picture = &mut self.pictures[index];
            let is_of_film = |id| [viewport_texture(id), OUTGOING_TEXTURE].contains(&texture);
            let shot = film.filter(|(viewport, _)| is_of_film(viewport.id)).map(|(_, mix)| mix.shot);
            // No exposure or history may cross a cut.
            if std::mem::replace(&mut picture.shot, shot) != shot {
                (picture.draft, picture.finished) = (Target::new(), Target::new());
            }
            let size = (size * scale).round().max(DVec2::ONE).as_uvec2();
            let pacing = if finish == Finish::Interactive { Pacing::Interactive } else { Pacing::Complete };
            let (debug, culling) = (inspection.view, inspection.culling);
            // Rays would still meet what a section cuts away.
            let quality = if view.section.is_some() { quality.min(Quality::Medium) } else { quality };
            let finished = RenderOptions {
                overlays,
                pacing,
                debug,
                false_color: shows.is_some_and(|shows| shows.false_color),
                histogram: shows.is_some_and(|shows| shows.histogram),
                culling,
                lens,
                skips_broken_passes: true,
                // Between drafts there is only a still picture.
                temporal: pacing == Pacing::Interactive && !drafts,
                quality,
                ..renderer.options(size)
            };
            let pixels = if finish == Finish::Unseen { UNSEEN_PIXELS } else { DRAFT_PIXELS };
            let mut draft = RenderOptions { size: at_most(size, pixels), quality: Quality::Low, ..finished };
            if finish == Finish::Unseen {
                // Any exposure will do, and needs no meter.
                draft = draft.exposed_at(0.0);
            }

            let stale = renderer.is_stale(&picture.finished, &view, &finished);
            if stale && ((drafts && draft != finished) || finish == Finish::Unseen) {
                if renderer.is_stale(&picture.draft, &view, &draft) {
                    jobs.push(Job { index, is_draft: true, stale, view, options: draft });
                    continue;
                }
                let rest = REST_SECONDS - picture.changed.elapsed().as_secs_f64();
                if finish == Finish::Unseen || session.captured() {
                    continue;
                } else if rest > 0.0 {
                    due = Some(due.map_or(rest, |due: f64| due.min(rest)));
                    continue;
                }
            }
            if stale || picture.shows_draft {
                jobs.push(Job { index, is_draft: false, stale, view, options: finished });
            }
        }
        (jobs, due)
    }

    fn index_of(&mut self, name: &'static str, texture: TextureId) -> usize {
        self.pictures.iter().position(|picture| picture.texture == texture).unwrap_or_else(|| {
            let (draft, finished) = (Target::new(), Target::new());
            self.pictures.push(Picture {
                name,
                texture,
                draft,
                finished,
                shows_draft: false,
                quality: Quality::Low,
                is_whole: false,
                changed: Instant::now(),
                shot: None,
            });
            self.pictures.len() - 1
        })
    }

    pub(super) fn draw(
        &mut self,
        frame: &mut Frame,
        renderer: &mut Renderer,
        session: &mut Session,
        states: ViewStates,
        jobs: &[Job],
    ) -> anyhow::Result<()> {
        let _span = tracing::info_span!(Profile::DRAW_SPAN).entered();
        for job in jobs {
            let picture = &mut self.pictures[job.index];
            (picture.shows_draft, picture.quality) = (job.is_draft, job.options.quality);
            if job.stale {
                if !job.is_draft {
                    picture.finished.follow_exposure(&picture.draft);
                }
                let target = if job.is_draft { &mut picture.draft } else { &mut picture.finished };
                let stats = frame
                    .label(picture.name, |frame| renderer.render(frame, target, &job.view, &job.options))?;
                if picture.texture == viewport_texture(session.viewports.active().id) {
                    session[states.profile].scene = stats;
                }
            }
            picture.is_whole = match job.options.pacing {
                Pacing::Complete => true,
                Pacing::Interactive => {
                    !renderer.is_preparing() && !renderer.is_stale(&picture.finished, &job.view, &job.options)
                }
            };
            if job.is_draft {
                picture.changed = Instant::now();
            }
        }
        Ok(())
    }

    pub(super) fn are_whole(&self) -> bool {
        !self.pictures.is_empty() && self.pictures.iter().all(|picture| picture.is_whole)
    }

    /// Puts each picture behind its texture.
    pub(super) fn publish(&self, ui: &mut UiRenderer) -> longshot_gpu::Result<()> {
        ui.retain_textures(|texture| {
            super::pictures::is_thumbnail(texture)
                || texture == super::FrameImages::TEXTURE
                || self.pictures.iter().any(|picture| picture.texture == texture)
        });
        self.pictures.iter().try_for_each(|picture| {
            picture.image().map_or(Ok(()), |image| ui.set_texture(picture.texture, image))
        })
    }

    pub(super) fn stats(&mut self, texture: TextureId) -> Option<Stats> {
        let picture = self.pictures.iter_mut().find(|picture| picture.texture == texture)?;
        Some(if picture.shows_draft { picture.draft.stats() } else { picture.finished.stats() })
    }

    /// Tells the panels what is known of each picture.
    pub(super) fn report(&self, pictures: &mut Pictures) {
        pictures.readings.clear();
        pictures.readings.extend(self.pictures.iter().map(|picture| {
            let shown = picture.shown();
            let (samples, ev100, histogram) =
                (shown.samples(), shown.metered_ev100(), shown.histogram().copied());
            (picture.texture, Reading { samples, ev100, histogram, quality: picture.quality })
        }));
    }

    /// What is behind a texture.
    pub(super) fn target(&self, texture: TextureId) -> Option<&Target> {
        self.pictures.iter().find(|picture| picture.texture == texture).map(Picture::shown)
    }

    pub(super) fn main_image(&self) -> Option<Image> {
        self.target(viewport_texture(ViewportId::MAIN))?.image().cloned()
    }
}
