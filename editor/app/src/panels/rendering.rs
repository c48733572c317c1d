//! The Rendering panel: quality, the lens, the finish and the grade, and the debug views.

use imgui::Ui;
use longshot_scene::components::{Grade, Quality, Rendering};
use longshot_session::{Session, State};

use crate::graphics::{self, Pictures};
use crate::inspector::Fields;
use crate::ui::file_choice::Choice;
use crate::ui::hints::Hints;
use crate::ui::icon::Icon;
use crate::ui::owner::Owner;
use crate::ui::parts::{Panel, Slot};
use crate::ui::widgets::{self, Button};
use crate::{App, menus};

const PREFIX: &str = "rendering";
const QUALITY: &[&str] =
    &["quality", "samples", "denoise", "clamp", "anti_aliasing", "ambient_occlusion", "streaming_memory"];
const LENS: &[&str] = &["depth_of_field", "focus_distance"];
const DEBUG_VIEWS: &str = "View/Shading";

pub(crate) fn plugin(app: &mut App) {
    let hints = Hints::<Rendering>::new(Icon::Image).shows(|rendering, field| match field {
        "samples" | "denoise" | "clamp" => rendering.quality == Quality::Ultra,
        "ambient_occlusion" => rendering.quality == Quality::Medium,
        _ => true,
    });
    let grade = Hints::<Grade>::new(Icon::Brush)
        .shows(|grade, field| field != "look_strength" || grade.look.is_some())
        .file("look", |_| Choice::open("Choose a Look").of("Looks", &["cube"]));
    let pictures = app.shared::<Pictures>();
    app.add_panel(Panel::new("Rendering", Slot::Right, move |ui, session| draw(ui, session, pictures)))
        .add_hints(hints)
        .add_hints(grade);
}

fn viewport_quality(ui: &Ui, session: &mut Session) {
    const LABELS: [&str; 3] = ["Automatic", "Always the scene's", "Always low"];
    let current = graphics::QUALITIES.iter().position(|own| *own == session.settings.text(graphics::QUALITY));
    widgets::row(ui, "In viewports", graphics::QUALITY.help);
    if let Some(chosen) = widgets::choice(ui, "rendering/viewports", LABELS[current.unwrap_or(0)], &LABELS) {
        let result = session.settings.set(graphics::QUALITY, graphics::QUALITIES[chosen]);
        session.report(result.map_err(Into::into));
    }
}

fn draw(ui: &Ui, session: &mut Session, pictures: State<Pictures>) {
    let fields = Fields::of::<Rendering>(PREFIX, Owner::of_scene::<Rendering>(session));
    if widgets::section(ui, "rendering/quality", Icon::Component, "Quality") {
        fields.show_only(ui, session, |field| QUALITY.contains(&field));
        viewport_quality(ui, session);
    }
    if widgets::section(ui, "rendering/exposure", Icon::Eye, "Exposure") {
        super::exposure::rows(ui, session, PREFIX, pictures);
    }
    if widgets::section(ui, "rendering/lens", Icon::Camera, "Lens") {
        fields.show_only(ui, session, |field| LENS.contains(&field));
        widgets::row(ui, "", "");
        let button =
            Button::new("rendering/focus", "Focus on Selected").icon(Icon::Focus).width(ui.calc_item_width());
        widgets::command_button(ui, session, "focus_on_selected", button);
    }
    if widgets::section(ui, "rendering/finish", Icon::Image, "Finish") {
        let is_finish = |field: &str| !QUALITY.contains(&field) && !LENS.contains(&field);
        fields.show_only(ui, session, is_finish);
    }
    if widgets::section(ui, "rendering/grade", Icon::Brush, "Grade") {
        Fields::of::<Grade>(PREFIX, Owner::of_scene::<Grade>(session)).show(ui, session);
        session.active().scene().look_problem().into_iter().for_each(|problem| widgets::note(ui, problem));
    }
    let mut views = session.commands.iter().filter(|command| command.menu == DEBUG_VIEWS);
    let current =
        views.find(|command| command.is_checked(session) == Some(true)).map(|command| command.label.clone());
    drop(views);
    if let Some(current) = current.filter(|_| widgets::section(ui, "rendering/debug", Icon::Eye, "View")) {
        widgets::row(ui, "Show", "What the viewport draws. It is not part of the scene.");
        widgets::dropdown(ui, "rendering/view", &current, || menus::items(ui, session, DEBUG_VIEWS));
        let shows = &mut session.viewports.active_mut().shows;
        for (id, label, help, shown) in [
            (
                "rendering/histogram",
                "Histogram",
                "How the active view's tones are spread.",
                &mut shows.histogram,
            ),
            (
                "rendering/false_color",
                "False colour",
                "Colours the active view by its exposure.",
                &mut shows.false_color,
            ),
        ] {
            widgets::row(ui, label, help);
            *shown = widgets::checkbox(ui, id, Some(*shown)).unwrap_or(*shown);
        }
    }
}
