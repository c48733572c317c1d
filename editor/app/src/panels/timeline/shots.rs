//! A film's lane of shots.

use imgui::Ui;
use longshot_ecs::{Edit, Entity};
use longshot_scene::components::Camera;
use longshot_scene::timeline::{FilmFormat, Shots};
use longshot_session::Session;
use longshot_session::timeline::film;

use super::Editing;
use super::bars::{Bar, Bars, Grip};
use crate::ui::icon::Icon;
use crate::ui::theme;
use crate::ui::widgets::{self, number};

/// Shots through one camera share one of these.
const COLORS: [theme::Color; 6] = [
    theme::ACCENT,
    theme::GOOD,
    theme::VIOLET,
    theme::WARNING,
    [0.3, 0.82, 0.85, 1.0],
    [0.95, 0.55, 0.78, 1.0],
];

impl Bars for Shots {
    const ICON: Icon = Icon::Image;
    const COLOR: theme::Color = theme::ACCENT;
    const NOUN: &str = "shot";
    const ORDER: u8 = 0;
    const MENU: &[&str] = &[
        "shot_from_view",
        "add_shot",
        "split_shot",
        "shot_dissolve",
        "shot_fade_in",
        "shot_fade_out",
        "new_film",
    ];

    fn bars(&self, session: &Session, _: Entity) -> Vec<Bar> {
        let world = session.active().world();
        let mut cameras: Vec<_> = self.shots.iter().filter_map(|take| take.camera_in(world)).collect();
        cameras.sort_by_key(|camera| (world.sibling_index(*camera), world.id(*camera)));
        cameras.dedup();
        let bars = self.shots.iter().zip(self.spans()).enumerate().map(|(index, (take, span))| {
            let camera = take.camera_in(world);
            let rank = cameras.iter().position(|known| Some(*known) == camera);
            Bar {
                span,
                label: camera.map_or("No camera", |camera| world.name(camera)).into(),
                fade_in: take.fade_in,
                fade_out: take.fade_out,
                dissolve: if index > 0 { take.dissolve.min(take.duration) } else { 0.0 },
                color: Some(rank.map_or(theme::ERROR, |rank| COLORS[rank % COLORS.len()])),
                ..Bar::default()
            }
        });
        bars.collect()
    }

    fn drag(&mut self, session: &Session, film: Entity, index: usize, grip: Grip, by: f64) -> usize {
        let frame = FilmFormat::of(session.active().world(), Some(film)).time_of(1);
        let (own, spans) = (self.shots[index], Vec::from_iter(self.spans()));
        let within = |seconds: f64| seconds.clamp(0.0, own.duration);
        match grip {
            Grip::Body => {
                // It passes another once its leading end is past that one's middle.
                let middles = spans.iter().map(|span| span.start.midpoint(span.end));
                let passed =
                    middles.clone().take(index).filter(|middle| spans[index].start + by < *middle).count();
                let overtaken =
                    middles.skip(index + 1).filter(|middle| spans[index].end + by > *middle).count();
                self.shots.remove(index);
                self.shots.insert(index - passed + overtaken, own);
                return index - passed + overtaken;
            }
            Grip::Start if index > 0 => {
                let by = by.min(own.duration - frame).max((frame - self.shots[index - 1].duration).min(0.0));
                self.shots[index - 1].duration += by;
                self.shots[index].duration -= by;
            }
            Grip::Start => {}
            Grip::End => self.shots[index].duration = (own.duration + by).max(frame),
            Grip::FadeIn if index > 0 && own.fade_in == 0.0 => {
                self.shots[index].dissolve = within(own.dissolve + by)
            }
            Grip::FadeIn => self.shots[index].fade_in = within(own.fade_in + by),
            Grip::FadeOut => self.shots[index].fade_out = within(own.fade_out - by),
        }
        index
    }

    fn remove(edit: &mut Edit, film: Entity, index: usize) -> longshot_ecs::Result<()> {
        film::remove_shot(edit, film, index)
    }

    fn details(&mut self, editing: &mut Editing, ui: &Ui, session: &Session, _: Entity, index: usize) {
        let (world, take) = (session.active().world(), &mut self.shots[index]);
        let mut cameras: Vec<_> = world
            .query::<(Entity, &Camera)>()
            .iter()
            .map(|(camera, _)| (world.path(camera), camera))
            .collect();
        cameras.sort();
        let paths: Vec<_> = cameras.iter().map(|(path, _)| path).collect();
        let current = take.camera_in(world).map_or_else(|| "None".into(), |camera| world.path(camera));
        widgets::row(ui, "Camera", "It is posed at the film's time.");
        let chosen = widgets::choice(ui, "shot/camera", &current, &paths);
        editing.take(&mut take.camera, chosen.map(|chosen| world.id(cameras[chosen].1).into()));
        let fields = [
            ("Duration", "shot/duration", "The later shots follow its end.", &mut take.duration),
            (
                "Dissolve",
                "shot/dissolve",
                "How long it takes to replace the shot before; 0 is a cut.",
                &mut take.dissolve,
            ),
            ("Fade in", "shot/fade_in", "How long it takes to rise from black.", &mut take.fade_in),
            ("Fade out", "shot/fade_out", "How long it takes to sink to black.", &mut take.fade_out),
        ];
        for (label, id, help, seconds) in
            fields.into_iter().filter(|field| index > 0 || field.0 != "Dissolve")
        {
            widgets::row(ui, label, help);
            editing.note(number(id).unit("s").range(0.0, 1e6).step(0.02).show(ui, seconds));
        }
    }
}
