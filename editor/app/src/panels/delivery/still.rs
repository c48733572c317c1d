//! The Render Image dialog: one picture at the playhead, to look at before it is saved.

use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, Vec2};
use image::imageops::FilterType;
use image::{DynamicImage, RgbaImage};
use imgui::Ui;
use longshot_formats::{About, Frame, Pixels};
use longshot_render::{Pass, Still};
use longshot_session::{Command, Purpose, Request, Session, State};

use super::form::{self, Form};
use super::{States, queue};
use crate::diagnostics::describe;
use crate::film::job::{Job, Snapshot};
use crate::film::queue::Moments;
use crate::film::{self, Export, Settings, Viewpoint};
use crate::graphics::{Bitmap, Pictures};
use crate::ui::file_choice::Choice;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::parts::Dialog;
use crate::ui::widgets::{self, Button};
use crate::ui::{probe, theme};
use crate::{App, files};

pub(super) const DIALOG: &str = "render_image";
const FORM_WIDTH: f32 = 350.0;
/// The longer side of the copy that is shown: about twice what the dialog has room for.
const SHOWN_SIDE: u32 = 1400;
const CHEQUER: f32 = 12.0;

#[derive(Default)]
struct Darkroom {
    form: Form,
    job: Option<Job>,
    /// The last picture, or why there is none.
    outcome: Option<Result<Picture, String>>,
}

#[derive(Clone)]
struct Picture {
    settings: Settings,
    rgba: Arc<Vec<u8>>,
    shown: Arc<Bitmap>,
}

#[derive(Clone, Copy)]
struct Shared {
    states: States,
    darkroom: State<Darkroom>,
    pictures: State<Pictures>,
}

pub(super) fn plugin(app: &mut App, states: States) {
    let shared = Shared { states, darkroom: app.add_state(Darkroom::default()), pictures: app.shared() };
    let render = Command::new(DIALOG, "Render Image", move |session| {
        // The first time, the size and the quality are yet to be chosen.
        if session[shared.darkroom].outcome.is_some() {
            start(session, shared);
        }
        session.ask(Request::Dialog(DIALOG));
        Ok(())
    });
    let render = render.help("Render what the viewport shows at full quality, to look at and save.");
    app.add_command(render.keys(&["F10"]).menu("Film").group(2)).add_dialog(
        Dialog::new(DIALOG, "Render Image", move |ui, session| draw(ui, session, shared)).size(1080.0, 500.0),
    );
}

/// Unless another is chosen, it is of what the viewport shows.
fn settings(session: &Session, form: &Form) -> Settings {
    let viewport = session.viewports.active();
    let usual = match session.shows_film(viewport.id) {
        true => Viewpoint::current(session),
        false => Viewpoint::Fixed(viewport.view()),
    };
    let settings = form.settings(session, usual);
    Settings { titles: settings.viewpoint.entity().is_some(), ..settings }
}

fn start(session: &mut Session, Shared { states, darkroom, .. }: Shared) {
    let (settings, time) = (settings(session, &session[darkroom].form), session.clock().time());
    if session[darkroom].job.is_some() {
        return;
    } else if let Some(why) = settings.conflict(Path::new("")) {
        return session[darkroom].outcome = Some(Err(format!("Not possible: {why}.")));
    }
    let snapshot = Snapshot::of(session, &session[states.device], settings);
    let job = snapshot.start(
        session,
        1,
        move |export| develop(export, settings, time),
        move |session, result| {
            let darkroom = &mut session[darkroom];
            let outcome =
                result.map_err(|error| format!("The render failed: {}", describe(&error))).transpose();
            (darkroom.job, darkroom.outcome) = (None, outcome.or(darkroom.outcome.take()));
        },
    );
    session[darkroom].job = Some(job);
}

fn develop(export: &mut Export<'_>, settings: Settings, time: f64) -> anyhow::Result<Picture> {
    let Still::Color(rgba) = export.draw(time)? else { anyhow::bail!("no colour was drawn") };
    let whole = RgbaImage::from_raw(settings.size.x, settings.size.y, rgba);
    let whole = DynamicImage::ImageRgba8(whole.ok_or_else(|| anyhow::anyhow!("the picture is not whole"))?);
    let side = settings.size.max_element().min(SHOWN_SIDE);
    let small = whole.resize(side, side, FilterType::Triangle).into_rgba8();
    let shown = Bitmap { size: small.dimensions().into(), pixels: small.as_chunks().0.to_vec() };
    Ok(Picture { settings, rgba: whole.into_bytes().into(), shown: shown.into() })
}

fn draw(ui: &Ui, session: &mut Session, shared: Shared) -> bool {
    let footer = theme::FIELD_HEIGHT + 2.0 * theme::PADDING;
    let width = (ui.content_region_avail()[0] - FORM_WIDTH - 2.0 * theme::PADDING).max(80.0);
    ui.child_window("picture").size([width, -footer]).build(|| picture(ui, session, shared));
    ui.same_line_with_spacing(0.0, 2.0 * theme::PADDING);
    ui.child_window("form").size([0.0, -footer]).build(|| {
        let mut form = session[shared.darkroom].form;
        let settings = settings(session, &form);
        form.show(ui, session, "image", &settings);
        session[shared.darkroom].form = form;
        ui.spacing();
        if let Some(job) = &session[shared.darkroom].job {
            queue::bar(ui, job, ui.content_region_avail()[0]);
        }
    });

    let Darkroom { job, outcome, .. } = &session[shared.darkroom];
    let picture =
        outcome.as_ref().and_then(|outcome| outcome.as_ref().ok()).filter(|_| job.is_none()).cloned();
    let render = if job.is_some() {
        Button::new("image/cancel", "Cancel")
    } else {
        Button::new("image/render", "Render")
    };
    let save = Button::new("image/save", "Save…").enabled(picture.is_some());
    let (render, save) = if picture.is_some() { (render, save.primary()) } else { (render.primary(), save) };
    let buttons =
        [Button::new("image/close", "Close"), Button::new("image/queue", "Add to Queue…"), render, save];
    let clicked = widgets::button_row(ui, &buttons);
    match (clicked, job, picture) {
        (Some(1), ..) => add_to_queue(session, shared),
        (Some(2), Some(job), _) => job.cancel(),
        (Some(2), None, _) => start(session, shared),
        (Some(3), _, Some(picture)) => save_as(session, shared, picture),
        _ => {}
    }
    !matches!(clicked, Some(0 | 1))
}

fn picture(ui: &Ui, session: &mut Session, shared: Shared) {
    let room = Rect::new(ui.cursor_screen_pos(), ui.content_region_avail());
    paint::fill(ui, room, theme::FIELD);
    let Darkroom { job, outcome, .. } = &session[shared.darkroom];
    let bitmap = match outcome {
        Some(Ok(picture)) => picture.shown.clone(),
        _ if job.is_some() => return widgets::placeholder(ui, Icon::Image, &["Rendering"]),
        Some(Err(why)) => return form::message(ui, "image/failed", theme::ERROR, why),
        None if film::is_anything_to_show(session) => {
            return widgets::placeholder(ui, Icon::Image, &["Press Render for a picture at the playhead"]);
        }
        None => {
            return widgets::placeholder(
                ui,
                Icon::Image,
                &["Nothing is animated, so there is no film yet", "Press Render for a still picture"],
            );
        }
    };
    let (own, room_size) = (bitmap.size.as_vec2(), Vec2::from(room.size()));
    let size = (own * (room_size / own).min_element()).round();
    let rect = Rect::new((Vec2::from(room.min) + (room_size - size) / 2.0).floor().into(), size.into());
    if matches!(outcome, Some(Ok(picture)) if picture.settings.transparent) {
        chequer(ui, rect);
    }
    let texture = session[shared.pictures].bitmap(&bitmap);
    ui.get_window_draw_list().add_image(texture, rect.min, rect.max).build();
    probe::area(ui, "image/picture", rect);
}

fn chequer(ui: &Ui, rect: Rect) {
    paint::fill_square(ui, rect, theme::BUTTON_HOVERED);
    let UVec2 { x: across, y: down } = (Vec2::from(rect.size()) / CHEQUER).ceil().as_uvec2();
    for (x, y) in (0..down).flat_map(|y| (y % 2..across).step_by(2).map(move |x| (x, y))) {
        let square =
            Rect::new((Vec2::from(rect.min) + UVec2::new(x, y).as_vec2() * CHEQUER).into(), [CHEQUER; 2]);
        square
            .intersection(rect)
            .into_iter()
            .for_each(|square| paint::fill_square(ui, square, theme::SECTION));
    }
}

fn choice(session: &Session, form: &Form, settings: &Settings, endings: &[&'static str]) -> Choice {
    Choice::save("Save Image", format!("{}.png", form::file_stem(session, form, settings)))
        .of("Images", endings)
}

fn save_as(session: &mut Session, shared: Shared, Picture { settings, rgba, .. }: Picture) {
    // It has no entity, since the scene may be another by now.
    let named = Settings { viewpoint: Viewpoint::Fixed(Default::default()), ..settings };
    let choice = choice(session, &session[shared.darkroom].form, &named, &["png", "jpg", "jpeg"]);
    files::choose(session, choice, move |session, path| {
        if let Some(why) = settings.conflict(path) {
            return Err(format!("{}: {why}", path.display()).into());
        }
        let (path, inputs, [width, height]) =
            (path.to_owned(), session.document.inputs(), settings.size.into());
        let about = About { is_panorama: settings.is_panorama, ..About::default() };
        let write = move |_: &_| {
            let frame = Frame { width, height, pixels: Pixels::Rgba(&rgba), note: "" };
            frame.save_with(inputs.guard(&path), about).map(|()| path)
        };
        session.start_job(
            longshot_session::Job::new("Saving the image", Purpose::Write),
            write,
            |session, path| {
                session.notify(format!("Saved {}", path?.display()));
                Ok(())
            },
        );
        Ok(())
    });
}

/// An EXR gets every pass, as layers.
fn add_to_queue(session: &mut Session, shared: Shared) {
    let form = session[shared.darkroom].form;
    let choice = choice(session, &form, &settings(session, &form), &["png", "jpg", "jpeg", "exr"]);
    files::choose(session, choice, move |session, path| {
        let mut settings = settings(session, &form);
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exr")) {
            let layered = Settings { is_layered: true, ..settings };
            (settings.pass, settings.is_layered) = (Pass::Radiance, layered.conflict(path).is_none());
        }
        queue::add(session, shared.states, path.into(), settings, Moments::Still(session.clock().time()))
    });
}
