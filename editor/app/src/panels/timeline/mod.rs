//! The Timeline panel: transport, a ruler over a lane for each track, and the selected key's settings.

mod camera_key;
mod editing;
mod export;
mod inset;
mod lanes;
mod property_key;
mod ruler;
mod transport;

use imgui::Ui;
use longshot_scene::timeline::{CameraTrack, Keyframes, MainCamera};
use longshot_session::Session;
use longshot_session::timeline::{selected, track};

pub(super) use camera_key::optional;
pub(super) use editing::{Editing, enum_choice};
pub(super) use transport::{play_button, time_field};

use crate::App;
use crate::ui::hints::{Hints, Place};
use crate::ui::icon::Icon;
use crate::ui::parts::{Panel, Slot, keeping};
use crate::ui::{theme, widgets};

const DETAILS_WIDTH: f32 = 340.0;
/// In a panel narrower than this, the lanes need all the room that the settings can spare.
const ROOMY_WIDTH: f32 = 820.0;

#[derive(Default)]
struct TimelinePanel {
    scale: ruler::Scale,
    lanes: lanes::Lanes,
    editing: Editing,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_panel(Panel::new("Timeline", Slot::Bottom, keeping(draw)));
    let pictures = app.shared();
    app.add_to_viewports(move |ui, session, id| inset::draw(ui, session, id, pictures))
        .add_hints(Hints::<MainCamera>::new(Icon::Camera))
        .add_hints(Hints::<CameraTrack>::new(Icon::Key).place(Place::Last))
        .add_hints(Hints::<Keyframes>::new(Icon::Key).place(Place::Last));
    export::plugin(app);
}

fn draw(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session) {
    transport::draw(ui, session);

    let room = ui.content_region_avail()[0];
    let has_details = track::selected_key(session).is_some() || selected::property(session).is_some();
    let details = if room < ROOMY_WIDTH { room * 0.42 } else { DETAILS_WIDTH }.round();
    // Room is kept for the settings once there are keys, so that selecting one does not move it.
    let animator = session.animator();
    let keeps_room = has_details || animator.tracked().chain(animator.keyed()).next().is_some();
    let width = if keeps_room { room - details - theme::PADDING } else { room };
    ui.child_window("lanes")
        .size([width, 0.0])
        .scroll_bar(false)
        .scrollable(false)
        .build(|| lanes::draw(panel, ui, session));
    if keeps_room {
        ui.same_line_with_spacing(0.0, theme::PADDING);
        ui.child_window("key").build(|| match (selected::property(session), track::selected_key(session)) {
            (Some(focus), _) => property_key::draw(&mut panel.editing, ui, session, &focus),
            (None, Some((camera, index))) => camera_key::draw(&mut panel.editing, ui, session, camera, index),
            (None, None) => widgets::placeholder(ui, Icon::Key, &["Click a key to edit it"]),
        });
    }
}
