//! The lanes of a character's clips, and of the way along a path.

use imgui::Ui;
use longshot_ecs::{Edit, Entity, Result};
use longshot_scene::timeline::{Animation, ClipBar, ClipSequence, FollowPath};
use longshot_session::Session;
use longshot_session::timeline::film;
use longshot_session::timeline::staging::clips;

use super::Editing;
use super::bars::{Bar, Bars, Grip};
use crate::ui::icon::Icon;
use crate::ui::theme;
use crate::ui::widgets::{self, number};

/// The seconds that a clip which the model lacks is shown with.
const UNKNOWN_LENGTH: f64 = 1.0;

fn length(session: &Session, root: Entity, bar: &ClipBar) -> f64 {
    clips::length(session, root, &bar.clip).unwrap_or(UNKNOWN_LENGTH)
}

fn name<'a>(session: &'a Session, root: Entity, bar: &'a ClipBar) -> &'a str {
    let first = session.animator().clips(root).first().filter(|_| bar.clip.is_empty());
    first.map_or(&bar.clip, |first| first.name())
}

impl Bars for ClipSequence {
    const ICON: Icon = Icon::Character;
    const COLOR: theme::Color = theme::VIOLET;
    const NOUN: &str = "clip";
    const MENU: &[&str] = &["add_clip", "import_clips"];
    const FADES: &[Grip] = &[Grip::FadeIn];

    /// A model's single clip is a row of one, and becomes that when it is edited.
    fn read(session: &Session, root: Entity) -> Option<Self> {
        Some(clips::sequence(session, root))
    }

    fn write(self, edit: &mut Edit, root: Entity) -> Result<()> {
        clips::put(edit, root, self)
    }

    fn bars(&self, session: &Session, root: Entity) -> Vec<Bar> {
        let end = |bar: &ClipBar| bar.end(length(session, root, bar));
        let bars = self.bars.iter().map(|bar| {
            let (own_end, earlier) = (end(bar), self.bars.iter().filter(|other| other.start < bar.start));
            let until = earlier.map(end).reduce(f64::max);
            let fade =
                until.map(|until| if until > own_end { bar.fade } else { bar.fade.max(until - bar.start) });
            Bar {
                span: bar.start..own_end,
                label: name(session, root, bar).into(),
                dissolve: fade.unwrap_or_default().min(own_end - bar.start),
                period: bar.looping.then(|| length(session, root, bar) / bar.speed),
                color: clips::length(session, root, &bar.clip).is_none().then_some(theme::ERROR),
                ..Bar::default()
            }
        });
        bars.collect()
    }

    fn drag(&mut self, session: &Session, root: Entity, index: usize, grip: Grip, by: f64) -> usize {
        let (shown, bar) = (self.bars(session, root).swap_remove(index), &mut self.bars[index]);
        let (length, duration) = (length(session, root, bar), shown.span.end - shown.span.start);
        let least = film::format(session).time_of(1).min(duration);
        match grip {
            Grip::Body => bar.start += by,
            Grip::Start => {
                let loops = bar.looping && length > 0.0;
                let by = by.min(duration - least).max(if loops { f64::MIN } else { -bar.offset / bar.speed });
                let offset = bar.offset + by * bar.speed;
                bar.offset = if loops { offset.rem_euclid(length) } else { offset.max(0.0) };
                (bar.start, bar.duration) = (bar.start + by, Some(duration - by));
            }
            Grip::End => bar.duration = Some((duration + by).max(least)),
            Grip::FadeIn => bar.fade = (shown.dissolve + by).clamp(0.0, duration),
            Grip::FadeOut => {}
        }
        index
    }

    fn remove(edit: &mut Edit, root: Entity, index: usize) -> Result<()> {
        let mut sequence = edit.cloned::<Self>(root).unwrap_or_default();
        if index < sequence.bars.len() {
            sequence.bars.remove(index);
        }
        if sequence.bars.is_empty() {
            // Left to itself a model plays its first clip.
            edit.remove::<Self>(root)?;
            edit.set(root, Animation { enabled: false, ..Animation::default() })
        } else {
            edit.set(root, sequence)
        }
    }

    fn details(&mut self, editing: &mut Editing, ui: &Ui, session: &Session, root: Entity, index: usize) {
        let bar = &mut self.bars[index];
        let names: Vec<_> = session.animator().clips(root).iter().map(|clip| clip.name()).collect();
        widgets::row(ui, "Clip", "");
        let chosen = widgets::choice(ui, "clip/clip", name(session, root, bar), &names);
        editing.take(&mut bar.clip, chosen.map(|chosen| names[chosen].into()));

        let seconds = |id| number(id).unit("s").range(0.0, 1e6).step(0.02);
        widgets::row(ui, "Start", "When it begins.");
        let [mut start, mut duration] = [bar.start, bar.end(length(session, root, bar)) - bar.start]
            .map(|seconds| (seconds * 1e3).round() / 1e3);
        if editing.note(seconds("clip/start").range(-1e6, 1e6).show(ui, &mut start)) {
            bar.start = start;
        }
        widgets::row(ui, "Duration", "It may be longer than the clip.");
        if editing.note(seconds("clip/duration").show(ui, &mut duration)) {
            bar.duration = Some(duration);
        }
        widgets::row(ui, "Offset", "How much of the clip's beginning is left out.");
        editing.note(seconds("clip/offset").show(ui, &mut bar.offset));
        widgets::row(ui, "Fade", "The cross-fade from the bar before.");
        editing.note(seconds("clip/fade").show(ui, &mut bar.fade));
        widgets::row(ui, "Speed", "A factor on the clip's own pace.");
        editing.note(number("clip/speed").unit("×").range(0.001, 1000.0).step(0.01).show(ui, &mut bar.speed));
        widgets::row(ui, "Loop", "Whether it starts again at the clip's end, or waits there.");
        let looping = widgets::checkbox(ui, "clip/looping", Some(bar.looping));
        editing.take(&mut bar.looping, looping);
    }
}

impl Bars for FollowPath {
    const ICON: Icon = Icon::Path;
    const COLOR: theme::Color = [0.3, 0.82, 0.85, 1.0];
    const NOUN: &str = "way";

    /// It has none while its keys time the way.
    fn bars(&self, session: &Session, entity: Entity) -> Vec<Bar> {
        let world = session.active().world();
        let bar = session.animator().trip_span(entity).map(|span| Bar {
            label: world.entity(self.path).map_or("", |path| world.name(path)).into(),
            fade_in: self.ease.min(0.5 * (span.end - span.start)),
            fade_out: self.ease.min(0.5 * (span.end - span.start)),
            span,
            ..Bar::default()
        });
        Vec::from_iter(bar)
    }

    fn drag(&mut self, session: &Session, entity: Entity, index: usize, grip: Grip, by: f64) -> usize {
        let way = session.animator().path_ahead(entity).filter(|way| *way > 0.0 && self.speed > 0.0);
        let Some(way) = way.filter(|_| grip != Grip::Body) else {
            self.start += by;
            return index;
        };
        // The time at full speed. Getting up to it and stopping add one `ease` to that.
        let (cruise, least) = (way / self.speed, film::format(session).time_of(1));
        let longer = match grip {
            Grip::Start => -by,
            Grip::FadeIn | Grip::FadeOut => {
                let ease = self.ease + if grip == Grip::FadeIn { by } else { -by };
                let ease = ease.clamp(0.0, cruise.midpoint(self.ease));
                std::mem::replace(&mut self.ease, ease) - ease
            }
            Grip::End | Grip::Body => by,
        };
        let stretched = (cruise + longer).max(least);
        self.start -= if grip == Grip::Start { stretched - cruise } else { 0.0 };
        self.speed = way / stretched;
        index
    }
}
