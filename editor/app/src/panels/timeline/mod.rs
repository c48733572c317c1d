//! The Timeline panel: transport, and a ruler over lanes or curves. What is picked there has its settings in the
//! Inspector.

mod bars;
mod camera_key;
mod cues;
mod curves;
mod details;
mod editing;
mod format;
mod gesture;
mod inset;
mod keys;
mod lanes;
mod menu;
mod motion;
mod plot;
mod property_key;
mod rows;
mod ruler;
mod shots;
mod transport;

use imgui::Ui;
use longshot_scene::timeline::{CameraTrack, FilmFormat, Keyframes, MainCamera, Shots};
use longshot_session::Session;

pub(super) use camera_key::optional;
pub(super) use editing::{Editing, enum_choice};
pub(super) use transport::{play_button, time_field};

use crate::App;
use crate::ui::hints::{Hints, Place};
use crate::ui::icon::Icon;
use crate::ui::parts::{Panel, Slot, keeping};

#[derive(Default)]
struct TimelinePanel {
    scale: ruler::Scale,
    rows: rows::Rows,
    list: crate::ui::widgets::List,
    /// `None` while the lanes show keys and bars.
    curves: Option<curves::Curves>,
    held: Option<gesture::Held>,
    menu: menu::Menu,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_panel(Panel::new("Timeline", Slot::Bottom, keeping(draw)));
    crate::inspector::add_above(app, details::draw);
    let pictures = app.shared();
    app.add_to_viewports(move |ui, session, id| inset::draw(ui, session, id, pictures))
        .add_hints(Hints::<MainCamera>::new(Icon::Camera))
        .add_hints(Hints::<Shots>::new(Icon::Image).marks_entities().place(Place::Last))
        .add_hints(Hints::<FilmFormat>::new(Icon::Image))
        .add_hints(Hints::<CameraTrack>::new(Icon::Key).place(Place::Last))
        .add_hints(Hints::<Keyframes>::new(Icon::Key).place(Place::Last));
}

fn draw(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session) {
    transport::draw(&mut panel.curves, ui, session);
    ui.child_window("lanes").scroll_bar(false).scrollable(false).build(|| {
        lanes::draw(panel, ui, session);
        gesture::follow(&mut panel.held, &mut panel.scale, ui, session);
        menu::draw(panel, ui, session);
    });
}
