//! The lanes of titles, image overlays and sounds.

use std::ops::Range;

use imgui::Ui;
use longshot_ecs::Entity;
use longshot_scene::timeline::{Cue, ImageOverlay, Sound, Title, is_in_film};
use longshot_session::Session;
use longshot_session::timeline::film;

use super::bars::{Bar, Bars, Grip};
use crate::film::sound;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::theme;

/// Right under the shots.
const ORDER: u8 = 1;

/// It is grey if the current film leaves it out.
fn bar(session: &Session, entity: Entity, cue: Cue, label: &str) -> Bar {
    let scene = session.active().scene();
    let is_left_out = scene.is_hidden(entity) || !is_in_film(scene.world(), entity, film::current(session));
    Bar {
        span: cue.span(),
        label: label.lines().next().unwrap_or_default().into(),
        fade_in: cue.fade_in.min(cue.duration),
        fade_out: cue.fade_out.min(cue.duration),
        color: is_left_out.then_some(theme::DIM),
        ..Bar::default()
    }
}

/// It keeps at least a frame, and does not begin before the film does.
fn dragged(session: &Session, mut cue: Cue, grip: Grip, by: f64) -> Cue {
    let least = film::format(session).time_of(1).min(cue.duration);
    match grip {
        Grip::Body => cue.start = (cue.start + by).max(0.0),
        Grip::Start => {
            let by = by.min(cue.duration - least).max(-cue.start);
            (cue.start, cue.duration) = (cue.start + by, cue.duration - by);
        }
        Grip::End => cue.duration = (cue.duration + by).max(least),
        Grip::FadeIn => cue.fade_in = (cue.fade_in.min(cue.duration) + by).clamp(0.0, cue.duration),
        Grip::FadeOut => cue.fade_out = (cue.fade_out.min(cue.duration) - by).clamp(0.0, cue.duration),
    }
    cue
}

impl Bars for Title {
    const ICON: Icon = Icon::Title;
    const COLOR: theme::Color = theme::WARNING;
    const NOUN: &str = "title";
    const ORDER: u8 = ORDER;
    const IS_ENTITY: bool = true;
    const MENU: &[&str] = &["add_title"];

    fn bars(&self, session: &Session, entity: Entity) -> Vec<Bar> {
        vec![bar(session, entity, self.cue(), &self.text)]
    }

    fn drag(&mut self, session: &Session, _: Entity, index: usize, grip: Grip, by: f64) -> usize {
        Cue { start: self.start, duration: self.duration, fade_in: self.fade_in, fade_out: self.fade_out } =
            dragged(session, self.cue(), grip, by);
        index
    }
}

impl Bars for ImageOverlay {
    const ICON: Icon = Icon::Image;
    const COLOR: theme::Color = theme::WARNING;
    const NOUN: &str = "overlay";
    const ORDER: u8 = ORDER;
    const IS_ENTITY: bool = true;
    const MENU: &[&str] = &["add_image_overlay"];

    fn bars(&self, session: &Session, entity: Entity) -> Vec<Bar> {
        let name = self.image.as_ref().and_then(|file| file.path().file_name());
        vec![bar(session, entity, self.cue(), &name.map_or("No image".into(), |name| name.to_string_lossy()))]
    }

    fn drag(&mut self, session: &Session, _: Entity, index: usize, grip: Grip, by: f64) -> usize {
        Cue { start: self.start, duration: self.duration, fade_in: self.fade_in, fade_out: self.fade_out } =
            dragged(session, self.cue(), grip, by);
        index
    }
}

impl Bars for Sound {
    const ICON: Icon = Icon::Sound;
    const COLOR: theme::Color = theme::GOOD;
    const NOUN: &str = "sound";
    const ORDER: u8 = ORDER;
    const IS_ENTITY: bool = true;
    const MENU: &[&str] = &["add_sound"];
    // A song would leave a short film a corner of the panel.
    const IS_FITTED: bool = false;

    fn bars(&self, session: &Session, entity: Entity) -> Vec<Bar> {
        vec![match sound::recording(session, self) {
            Some(recording) => bar(session, entity, self.cue(recording.duration()), ""),
            None => {
                let cue = self.cue(self.offset + self.duration.max(Title::default().duration));
                Bar { color: Some(theme::ERROR), ..bar(session, entity, cue, "Not read") }
            }
        }]
    }

    fn drag(&mut self, session: &Session, _: Entity, index: usize, grip: Grip, by: f64) -> usize {
        let Some(length) = sound::recording(session, self).map(|recording| recording.duration()) else {
            self.start = (self.start + by).max(0.0);
            return index;
        };
        // Trimming its start leaves what is heard where it is.
        let by = if grip == Grip::Start { by.max(-self.offset) } else { by };
        let cue = dragged(session, self.cue(length), grip, by);
        if grip == Grip::Start {
            self.offset = (self.offset + cue.start - self.start).max(0.0);
        }
        (self.start, self.fade_in, self.fade_out) = (cue.start, cue.fade_in, cue.fade_out);
        self.duration = if self.offset + cue.duration < length - 1e-9 { cue.duration } else { 0.0 };
        index
    }

    fn paint(&self, ui: &Ui, session: &Session, _: usize, rect: Rect, times: Range<f64>) {
        let Some(recording) = sound::recording(session, self) else { return };
        let (step, first) =
            ((times.end - times.start) / f64::from(rect.width()), times.start - self.start + self.offset);
        let middle = rect.min[1].midpoint(rect.max[1]);
        for column in 0..rect.width() as u32 {
            let (from, x) = (first + f64::from(column) * step, rect.min[0] + column as f32);
            // The root keeps quiet passages in sight.
            let loudness = (recording.peak(from..from + step) * self.volume).min(1.0).sqrt();
            let half = (loudness * (0.5 * rect.height() - 1.0)).max(0.5);
            let line = Rect { min: [x, middle - half], max: [x + 1.0, middle + half] };
            paint::fill_square(ui, line, theme::faded(theme::BRIGHT, 0.6));
        }
    }
}
