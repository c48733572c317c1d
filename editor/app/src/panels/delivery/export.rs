//! The Export Film dialog.

use std::ops::RangeInclusive;
use std::path::Path;

use imgui::Ui;
use longshot_render::Pass;
use longshot_scene::timeline::FilmFormat;
use longshot_session::{Command, Job, Purpose, Request, Session};

use super::form::{self, Form};
use super::{States, queue, still};
use crate::diagnostics::describe;
use crate::film::farm::{self, FarmJob};
use crate::film::queue::Moments;
use crate::film::{self, Codec, Settings, Viewpoint};
use crate::ui::file_choice::Choice;
use crate::ui::parts::Dialog;
use crate::ui::theme;
use crate::ui::widgets::{self, Button, number};
use crate::{App, files};

pub(super) const DIALOG: &str = "export_film";
const LAYERS: &str = "EXR frames with layers";
const FORMATS: [(&str, &str); 7] = [
    ("MP4 video", "mp4"),
    ("ProRes 4444 video", "mov"),
    ("WebM video", "webm"),
    ("GIF", "gif"),
    ("PNG frames", "png"),
    ("EXR frames", "exr"),
    (LAYERS, "exr"),
];

#[derive(Clone, Copy, Default)]
struct FilmForm {
    common: Form,
    format: usize,
    /// The film's own rate when another was chosen, and that other.
    fps: Option<(f64, f64)>,
    /// Likewise its first and last frames.
    frames: Option<([u32; 2], [u32; 2])>,
    shutter: Option<f64>,
    resume: bool,
}

pub(super) fn plugin(app: &mut App, states: States) {
    let mut form = FilmForm::default();
    app.add_dialog(Dialog::new(DIALOG, "Export Film", move |ui, session| {
        draw(&mut form, states, ui, session)
    }));
    let export = Command::new("export_film", "Export Film…", |session| {
        session.ask(Request::Dialog(if film::is_anything_to_show(session) { DIALOG } else { still::DIALOG }));
        Ok(())
    });
    let export =
        export.help("Render the film to a video or to frames. With nothing animated, render an image.");
    app.add_command(
        export
            .needs(|session| !session.document.is_running(), "Play is running")
            .keys(&["Ctrl+E"])
            .menu("Film")
            .group(2),
    );
}

impl FilmForm {
    fn settings(&self, session: &Session) -> Settings {
        let (own, (format, ending)) =
            (self.common.settings(session, Viewpoint::current(session)), FORMATS[self.format]);
        let chosen = self.fps.filter(|chosen| chosen.0 == own.fps);
        Settings {
            pass: if ending == "exr" { Pass::Radiance } else { Pass::Color },
            is_layered: format == LAYERS,
            fps: chosen.map_or(own.fps, |(_, fps)| FilmFormat { fps, ..FilmFormat::default() }.rate()),
            shutter: self.shutter,
            ..own
        }
    }

    fn frames(&self, session: &Session, settings: &Settings) -> RangeInclusive<u32> {
        let own = own_frames(session, settings);
        let [first, last] = self.frames.filter(|chosen| chosen.0 == own).map_or(own, |chosen| chosen.1);
        first..=last.max(first)
    }

    /// The video's name, or the frames' pattern.
    fn file_name(&self, session: &Session, settings: &Settings) -> String {
        let (stem, ending) = (form::file_stem(session, &self.common, settings), FORMATS[self.format].1);
        if self.is_video() { format!("{stem}.{ending}") } else { format!("{stem}_%04d.{ending}") }
    }

    fn is_video(&self) -> bool {
        Codec::of(&Path::new("film").with_extension(FORMATS[self.format].1)).is_some()
    }
}

fn own_frames(session: &Session, settings: &Settings) -> [u32; 2] {
    settings.viewpoint.frames(session.active().scene(), session.animator(), settings.fps).into_inner().into()
}

fn draw(form: &mut FilmForm, states: States, ui: &Ui, session: &mut Session) -> bool {
    fields(form, ui, session);
    let settings = form.settings(session);
    let conflict = settings.conflict(Path::new(&form.file_name(session, &settings))).map(String::from);
    let obstacle =
        conflict.or(settings.viewpoint.check(session.active().scene()).err().map(|error| describe(&error)));
    ui.spacing();
    match &obstacle {
        Some(why) => form::message(ui, "export/obstacle", theme::WARNING, &format!("Not possible: {why}.")),
        None => {
            let (first, last) = form.frames(session, &settings).into_inner();
            let count = f64::from(last - first) + 1.0;
            widgets::note(ui, &format!("{count} frames, {:.2} s.", count / settings.fps));
        }
    }
    let is_busy = session[states.queue].running.is_some();
    let buttons = [
        Button::new("export/close", "Close"),
        Button::new("export/farm", "Farm Job…")
            .enabled(obstacle.is_none() && settings.viewpoint.entity().is_some()),
        Button::new("export/start", if is_busy { "Add to Queue…" } else { "Export…" })
            .primary()
            .enabled(obstacle.is_none()),
    ];
    let clicked = widgets::button_row(ui, &buttons);
    match clicked {
        Some(1) => write_farm_job(*form, session),
        Some(2) => choose_place(*form, states, session),
        _ => {}
    }
    clicked.is_none()
}

fn fields(form: &mut FilmForm, ui: &Ui, session: &Session) {
    let settings = form.settings(session);
    widgets::row(
        ui,
        "Format",
        "ProRes, WebM, GIF, PNG and EXR can be transparent. MP4, ProRes and WebM have sound.",
    );
    form.format =
        widgets::choice(ui, "export/format", FORMATS[form.format].0, &FORMATS.map(|format| format.0))
            .unwrap_or(form.format);
    form.common.show(ui, session, "export", &settings);
    widgets::row(ui, "Frame rate", "23.976, 29.97 and 59.94 stand for their exact fractions.");
    let mut fps = (settings.fps * 1000.0).round() / 1000.0;
    if number("export/fps").unit("FPS").range(0.01, 1000.0).step(0.25).show(ui, &mut fps).changed() {
        form.fps = Some((settings.viewpoint.format(session.active().scene()).rate(), fps));
    }
    widgets::row(ui, "Frames", "The first and the last, counted from 0.");
    let mut frames = <[u32; 2]>::from(form.frames(session, &settings).into_inner()).map(f64::from);
    widgets::columns(ui, 2, |end| {
        let (min, max) = if end == 0 { (0.0, frames[1]) } else { (frames[0], 1e8) };
        number(["export/first", "export/last"][end])
            .whole(true)
            .range(min, max)
            .step(0.5)
            .show(ui, &mut frames[end]);
    });
    form.frames = Some((own_frames(session, &settings), frames.map(|frame| frame as u32)));
    widgets::row(ui, "Motion blur", "The part of a frame's time for which the shutter is open.");
    if let Some(is_on) = widgets::checkbox(ui, "export/shutter/on", Some(form.shutter.is_some())) {
        form.shutter = is_on.then_some(film::DEFAULT_SHUTTER);
    }
    if let Some(shutter) = &mut form.shutter {
        ui.same_line_with_spacing(0.0, theme::GAP);
        ui.set_next_item_width(ui.content_region_avail()[0]);
        number("export/shutter").range(0.01, 1.0).show(ui, shutter);
    }
    if !form.is_video() {
        widgets::row(ui, "Keep existing frames", "Continues a sequence that was interrupted.");
        form.resume ^= widgets::checkbox(ui, "export/resume", Some(form.resume)).is_some();
    }
}

/// Asks for the video's file or the frames' folder, and queues the export.
fn choose_place(form: FilmForm, states: States, session: &mut Session) {
    let (name, (kind, ending)) = (form.file_name(session, &form.settings(session)), FORMATS[form.format]);
    let choice = match form.is_video() {
        true => Choice::save("Export Film", &name).of(kind, &[ending]),
        false => Choice::folder("Export Frames into a Folder"),
    };
    files::choose(session, choice, move |session, place| {
        let (path, settings) =
            (if form.is_video() { place.into() } else { place.join(name) }, form.settings(session));
        let moments = Moments::Film { frames: form.frames(session, &settings), resume: form.resume };
        queue::add(session, states, path, settings, moments)
    });
}

fn write_farm_job(form: FilmForm, session: &mut Session) {
    files::choose(session, Choice::folder("Write the Job into a Folder"), move |session, folder| {
        let settings = form.settings(session);
        let job = FarmJob {
            folder: folder.into(),
            output: form.file_name(session, &settings).into(),
            settings,
            frames: form.frames(session, &settings),
            chunk: farm::DEFAULT_CHUNK,
            options: Vec::new(),
            sky: None,
        };
        let (scene, inputs) = (session.active().scene().fork(), session.document.inputs());
        session.start_job(
            Job::new("Writing the farm job", Purpose::Write),
            move |progress| job.write(&scene, &inputs, progress),
            |session, template| {
                session.notify(format!("Wrote {}", template.map_err(|error| describe(&error))?.display()));
                Ok(())
            },
        );
        Ok(())
    });
}
