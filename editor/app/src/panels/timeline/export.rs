//! The Export Film dialog, and the export's progress there and in the status bar.

use glam::UVec2;
use imgui::Ui;
use longshot_render::Pass;
use longshot_scene::components::{Quality, Rendering};
use longshot_session::{Request, Session};

use super::{Editing, enum_choice, optional};
use crate::film::job::{self, Exporter, Exports, Job};
use crate::film::{self, Settings, Viewpoint};
use crate::ui::file_choice::Choice;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::parts::Dialog;
use crate::ui::widgets::{self, Button, number};
use crate::ui::{probe, theme};
use crate::{App, files};

const DIALOG: &str = "export_film";
const FORMATS: [(&str, &str); 3] = [("MP4 video", "mp4"), ("PNG frames", "png"), ("EXR frames", "exr")];
const SIZES: [(&str, [f64; 2]); 4] = [
    ("720p", [1280.0, 720.0]),
    ("1080p", [1920.0, 1080.0]),
    ("1440p", [2560.0, 1440.0]),
    ("4K", [3840.0, 2160.0]),
];

#[derive(Clone, Copy)]
struct Form {
    exporter: Exporter,
    format: usize,
    size: [f64; 2],
    fps: f64,
    /// `None` for the whole film, and for the scene's own values.
    frames: Option<[f64; 2]>,
    quality: Option<Quality>,
    samples: Option<u32>,
    denoise: Option<bool>,
    shutter: Option<f64>,
    resume: bool,
}

pub(crate) fn plugin(app: &mut App) {
    let exporter = Exporter { exports: app.add_state(Exports::default()), device: app.shared() };
    let mut form = Form {
        exporter,
        format: 0,
        size: SIZES[1].1,
        fps: film::DEFAULT_FPS,
        frames: None,
        quality: None,
        samples: None,
        denoise: None,
        shutter: None,
        resume: false,
    };
    app.add_dialog(Dialog::new(DIALOG, "Export Film", move |ui, session| draw(&mut form, ui, session)));
    app.add_status(move |ui, session| status(ui, &session[exporter.exports]));
}

fn draw(form: &mut Form, ui: &Ui, session: &mut Session) -> bool {
    let exports = &session[form.exporter.exports];
    if let Some(job) = &exports.running {
        widgets::note(ui, &job.path.display().to_string());
        bar(ui, job, ui.content_region_avail()[0]);
        let buttons = [
            Button::new("export/cancel", "Cancel Export").enabled(!job.is_cancelled()),
            Button::new("export/hide", "Keep Working").primary(),
        ];
        let clicked = widgets::button_row(ui, &buttons);
        if clicked == Some(0) {
            job.cancel();
        }
        return clicked != Some(1);
    }
    if let Some(outcome) = &exports.outcome {
        let (Ok(text) | Err(text)) = outcome;
        crate::ui::fonts::require(text);
        let color = ui.push_style_color(
            imgui::StyleColor::Text,
            if outcome.is_ok() { theme::GOOD } else { theme::ERROR },
        );
        ui.text_wrapped(text);
        color.pop();
        probe::item(ui, if outcome.is_ok() { "export/ended" } else { "export/failed" });
        ui.spacing();
    }
    fields(form, ui, session);
    let clicked = widgets::button_row(
        ui,
        &[Button::new("export/close", "Close"), Button::new("export/start", "Export…").primary()],
    );
    if clicked.is_some() {
        session[form.exporter.exports].outcome = None;
    }
    if clicked == Some(1) {
        choose_place(*form, session);
    }
    clicked.is_none()
}

fn fields(form: &mut Form, ui: &Ui, session: &Session) {
    let (scene, viewpoint) = (session.active().scene(), Viewpoint::current(session));
    let last = f64::from(*viewpoint.frames(scene, session.animator(), form.fps).end());
    let through = viewpoint.camera().map_or("the editor's view", |camera| scene.world().name(camera));
    widgets::note(ui, &format!("{:.2} s through {through}.", viewpoint.duration(session.animator())));
    form.format = widgets::chips(ui, "export/format", Some(form.format), &FORMATS.map(|format| format.0))
        .unwrap_or(form.format);
    ui.spacing();

    widgets::row(ui, "Size", "In pixels.");
    widgets::columns(ui, 3, |column| match form.size.get_mut(column) {
        Some(side) => {
            _ = number(["export/width", "export/height"][column])
                .whole(true)
                .range(1.0, 16384.0)
                .step(4.0)
                .show(ui, side)
        }
        None => {
            let current = SIZES.iter().find(|size| size.1 == form.size).map_or("Custom", |size| size.0);
            form.size = widgets::choice(ui, "export/size", current, &SIZES.map(|size| size.0))
                .map_or(form.size, |index| SIZES[index].1);
        }
    });
    widgets::row(ui, "Frame rate", "");
    number("export/fps").unit("FPS").range(0.01, 1000.0).step(0.25).show(ui, &mut form.fps);
    widgets::row(ui, "Frames", "The first and the last, counted from 0.");
    let mut frames = form.frames.unwrap_or([0.0, last]);
    widgets::columns(ui, 2, |end| {
        let (min, max) = if end == 0 { (0.0, frames[1]) } else { (frames[0], 1e8) };
        number(["export/first", "export/last"][end])
            .whole(true)
            .range(min, max)
            .step(0.5)
            .show(ui, &mut frames[end]);
    });
    form.frames = Some(frames).filter(|frames| *frames != [0.0, last]);
    widgets::row(ui, "Quality", "Ultra path traces each frame.");
    form.quality = enum_choice(ui, "export/quality", &form.quality.unwrap_or(scene.look().rendering.quality))
        .or(form.quality);
    let rendering = &scene.look().rendering;
    if form.quality.unwrap_or(rendering.quality) == Quality::Ultra {
        widgets::row(ui, "Samples", "Paths a pixel. Four times as many halve the noise.");
        let mut samples = f64::from(form.samples.unwrap_or(rendering.samples));
        let field = number("export/samples").whole(true).range(1.0, Rendering::MOST_SAMPLES.into()).step(0.5);
        if field.show(ui, &mut samples).changed() {
            form.samples = Some(samples as u32);
        }
        widgets::row(ui, "Denoise", "Filters out the noise that the samples leave.");
        let denoise = form.denoise.unwrap_or(rendering.denoise);
        form.denoise = widgets::checkbox(ui, "export/denoise", Some(denoise)).or(form.denoise);
    }
    widgets::row(ui, "Motion blur", "The part of a frame's time for which the shutter is open.");
    let field = number("export/shutter").range(0.01, 1.0);
    optional(&mut Editing::default(), ui, "export/shutter", field, &mut form.shutter, film::DEFAULT_SHUTTER);
    if form.format > 0 {
        widgets::row(ui, "Keep existing frames", "Continues a sequence that was interrupted.");
        form.resume = widgets::checkbox(ui, "export/resume", Some(form.resume)).unwrap_or(form.resume);
    }
}

/// Asks for the video's file or the frames' folder, and starts.
fn choose_place(form: Form, session: &mut Session) {
    let (name, ending) = (files::stem(session), FORMATS[form.format].1);
    let choice = match form.format {
        0 => Choice::save("Export Film", format!("{name}.mp4")).of("MP4 video", &["mp4"]),
        _ => Choice::folder("Export Frames into a Folder"),
    };
    files::choose(session, choice, move |session, place| {
        let path = if form.format == 0 { place.into() } else { place.join(format!("{name}_%04d.{ending}")) };
        let (scene, viewpoint) = (session.active().scene(), Viewpoint::current(session));
        let settings = Settings {
            viewpoint,
            size: UVec2::from(form.size.map(|side| side as u32)),
            quality: form.quality.unwrap_or(scene.look().rendering.quality),
            samples: form.samples.unwrap_or(scene.look().rendering.samples),
            denoise: form.denoise.unwrap_or(scene.look().rendering.denoise),
            pass: if ending == "exr" { Pass::Radiance } else { Pass::Color },
            false_color: false,
            fps: form.fps,
            shutter: form.shutter,
        };
        let whole = || viewpoint.frames(scene, session.animator(), form.fps);
        let frames = form.frames.map_or_else(whole, |[first, last]| first as u32..=last.max(first) as u32);
        job::start(session, form.exporter, path, settings, frames, form.resume);
        session.ask(Request::Dialog(DIALOG));
        Ok(())
    });
}

fn bar(ui: &Ui, job: &Job, width: f32) {
    ui.dummy([width, theme::FIELD_HEIGHT]);
    let rect = Rect::of_item(ui).inset(0.0, 2.0);
    paint::fill(ui, rect, theme::FIELD);
    let progress = job.progress();
    paint::fill(ui, { rect }.cut_left(width * progress.fraction() as f32), theme::SELECTED);
    let text = if job.is_cancelled() { "Stopping".into() } else { progress.to_string() };
    paint::text(ui, rect.inset(theme::PADDING, 0.0), theme::TEXT, &text);
}

fn status(ui: &Ui, exports: &Exports) {
    let Some(job) = &exports.running else { return };
    bar(ui, job, 220.0);
    ui.same_line_with_spacing(0.0, 2.0);
    if widgets::icon_button(ui, "status/cancel_export", Icon::Close, "Cancel the export.") {
        job.cancel();
    }
}
