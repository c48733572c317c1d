//! The fields that Export Film and Render Image have in common.

use glam::UVec2;
use imgui::Ui;
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{Camera, Quality, Rendering};
use longshot_scene::timeline::Shots;
use longshot_session::Session;

use crate::film::{Settings, Viewpoint};
use crate::ui::widgets::{self, number};

const HEIGHTS: [(&str, u32); 5] =
    [("360p", 360), ("720p", 720), ("1080p", 1080), ("1440p", 1440), ("4K", 2160)];
const QUALITIES: [(&str, Quality); 4] =
    [("Low", Quality::Low), ("Medium", Quality::Medium), ("High", Quality::High), ("Ultra", Quality::Ultra)];
const OWN_VIEW: &str = "The editor's view";
/// Past this many, a list is no way to find a camera.
const MOST_LISTED: usize = 200;

/// A choice of what to look through, which outlasts edits.
#[derive(Clone, Copy)]
pub(super) enum Through {
    Editor,
    Camera(Uuid),
    Film(Uuid),
}

/// What is `None` is as the scene has it.
#[derive(Clone, Copy, Default)]
pub(super) struct Form {
    pub(super) through: Option<Through>,
    /// The scene's size when another was chosen, and that other. It counts until the scene's is changed.
    size: Option<(UVec2, UVec2)>,
    quality: Option<Quality>,
    samples: Option<u32>,
    denoise: Option<bool>,
    transparent: bool,
    is_panorama: bool,
}

impl Through {
    fn viewpoint(self, session: &Session) -> Option<Viewpoint> {
        let world = session.active().world();
        match self {
            Self::Editor => Some(Viewpoint::Fixed(session.viewports.active().camera.view())),
            Self::Camera(id) => world
                .entity(id)
                .filter(|own| world.has::<Camera>(*own))
                .map(|own| Viewpoint::Camera(own, None)),
            Self::Film(id) => {
                world.entity(id).filter(|own| world.has::<Shots>(*own)).map(|own| Viewpoint::Film(own, None))
            }
        }
    }
}

/// The name of what it looks through.
pub(super) fn name(session: &Session, viewpoint: Viewpoint) -> &str {
    viewpoint.entity().map_or(OWN_VIEW, |entity| session.active().world().name(entity))
}

/// For a file: the scene's name, and what it is seen through if that was chosen.
pub(super) fn file_stem(session: &Session, form: &Form, settings: &Settings) -> String {
    let stem = crate::files::stem(session);
    match form.through.and(settings.viewpoint.entity()) {
        Some(_) => format!(
            "{stem} {}",
            name(session, settings.viewpoint).replace(|letter: char| !letter.is_alphanumeric(), " ").trim()
        ),
        None => stem,
    }
}

impl Form {
    /// `usual` is looked through unless something else is chosen.
    pub(super) fn settings(&self, session: &Session, usual: Viewpoint) -> Settings {
        let viewpoint = self.through.and_then(|through| through.viewpoint(session)).unwrap_or(usual);
        let own = Settings::new(session.active().scene(), viewpoint);
        let size = if self.is_panorama { own.panorama_size() } else { own.size };
        Settings {
            size: self.size.filter(|chosen| chosen.0 == size).map_or(size, |chosen| chosen.1),
            quality: self.quality.unwrap_or(own.quality),
            samples: self.samples.unwrap_or(own.samples),
            denoise: self.denoise.unwrap_or(own.denoise),
            transparent: self.transparent,
            is_panorama: self.is_panorama,
            ..own
        }
    }

    /// Its widgets' ids begin with `id`.
    pub(super) fn show(&mut self, ui: &Ui, session: &Session, id: &str, settings: &Settings) {
        self.through(ui, session, id, settings);
        self.size(ui, session, id, settings);
        widgets::row(ui, "Quality", "Ultra path traces each picture.");
        let current = QUALITIES.iter().find(|own| own.1 == settings.quality).map_or("", |own| own.0);
        let chosen = widgets::choice(ui, &format!("{id}/quality"), current, &QUALITIES.map(|own| own.0));
        self.quality = chosen.map(|index| QUALITIES[index].1).or(self.quality);
        if settings.quality == Quality::Ultra {
            widgets::row(ui, "Samples", "Paths a pixel. Four times as many halve the noise.");
            let (mut samples, field) = (f64::from(settings.samples), format!("{id}/samples"));
            if number(&field)
                .whole(true)
                .range(1.0, Rendering::MOST_SAMPLES.into())
                .step(0.5)
                .show(ui, &mut samples)
                .changed()
            {
                self.samples = Some(samples as u32);
            }
            widgets::row(ui, "Denoise", "Filters out the noise that the samples leave.");
            self.denoise =
                widgets::checkbox(ui, &format!("{id}/denoise"), Some(settings.denoise)).or(self.denoise);
        }
        widgets::row(ui, "Transparent", "Leaves the backdrop out. It still lights the scene.");
        self.transparent ^=
            widgets::checkbox(ui, &format!("{id}/transparent"), Some(self.transparent)).is_some();
        widgets::row(ui, "360°", "An equirectangular picture of all that is round the camera.");
        self.is_panorama ^=
            widgets::checkbox(ui, &format!("{id}/panorama"), Some(self.is_panorama)).is_some();
    }

    fn through(&mut self, ui: &Ui, session: &Session, id: &str, settings: &Settings) {
        widgets::row(ui, "Through", "A film, one camera, or the editor's own view.");
        let (id, world) = (format!("{id}/through"), session.active().world());
        widgets::dropdown(ui, &id, name(session, settings.viewpoint), || {
            let listed = |mut all: Vec<Entity>, kind: fn(Uuid) -> Through| {
                all.truncate(MOST_LISTED);
                let mut all: Vec<_> =
                    all.into_iter().map(|entity| (world.path(entity), kind(world.id(entity)))).collect();
                all.sort_by(|a, b| a.0.cmp(&b.0));
                all
            };
            let films =
                listed(world.query::<(Entity, &Shots)>().iter().map(|own| own.0).collect(), Through::Film);
            let cameras =
                listed(world.query::<(Entity, &Camera)>().iter().map(|own| own.0).collect(), Through::Camera);
            for (index, (path, through)) in
                [films, cameras, vec![(OWN_VIEW.into(), Through::Editor)]].concat().into_iter().enumerate()
            {
                let _id = ui.push_id_usize(index);
                if widgets::menu_item(ui, format_args!("{id}/{path}"), &path, "") {
                    self.through = Some(through);
                }
            }
        });
    }

    fn size(&mut self, ui: &Ui, session: &Session, id: &str, settings: &Settings) {
        widgets::row(ui, "Size", "In pixels. The film's own size is set in the Timeline.");
        let own = Self { size: None, ..*self }.settings(session, settings.viewpoint).size;
        let scaled = |height: u32| {
            UVec2::new(
                (f64::from(own.x) * f64::from(height) / f64::from(own.y) / 2.0).round().clamp(1.0, 8192.0)
                    as u32
                    * 2,
                height,
            )
        };
        let presets =
            [vec![("Film's", own)], HEIGHTS.map(|(name, height)| (name, scaled(height))).into()].concat();
        let mut size = settings.size;
        widgets::columns(ui, 3, |column| match ["width", "height"].get(column) {
            Some(side) => {
                let mut pixels = f64::from(size[column]);
                number(&format!("{id}/{side}"))
                    .whole(true)
                    .range(1.0, 16384.0)
                    .step(4.0)
                    .show(ui, &mut pixels);
                size[column] = pixels as u32;
            }
            None => {
                let current =
                    presets.iter().find(|preset| preset.1 == size).map_or("Custom", |preset| preset.0);
                let names: Vec<_> = presets.iter().map(|preset| preset.0).collect();
                size = widgets::choice(ui, &format!("{id}/size"), current, &names)
                    .map_or(size, |index| presets[index].1);
            }
        });
        self.size = Some((own, size));
    }
}

/// Wrapped, in a colour.
pub(super) fn message(ui: &Ui, id: &str, color: crate::ui::theme::Color, text: &str) {
    crate::ui::fonts::require(text);
    let _color = ui.push_style_color(imgui::StyleColor::Text, color);
    ui.text_wrapped(text);
    crate::ui::probe::item(ui, id);
}
