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
use longshot_ecs::Uuid;
use longshot_session::Session;
use longshot_session::timeline::track;

pub(super) use camera_key::optional;
pub(super) use editing::{Editing, enum_choice};
pub(super) use inset::draw as picture_in_picture;
pub(super) use transport::{play_button, time_field};

use super::registry::{Panel, Registry, Slot};
use super::theme;

const DETAILS_WIDTH: f32 = 340.0;
/// In a panel narrower than this, the lanes need all the room that the settings can spare.
const ROOMY_WIDTH: f32 = 820.0;

#[derive(Default)]
struct TimelinePanel {
    scale: ruler::Scale,
    lanes: lanes::Lanes,
    editing: Editing,
    /// The selected track of a property, and the selected key in it.
    property: Option<PropertyFocus>,
    /// The camera key that was selected in the frame before.
    camera_key: Option<(longshot_ecs::Entity, usize)>,
}

#[derive(Clone, PartialEq)]
struct PropertyFocus {
    entity: Uuid,
    property: String,
    key: Option<usize>,
}

pub(super) fn register(registry: &mut Registry) {
    registry.panel(Panel::new("Timeline", Slot::Bottom, TimelinePanel::default(), draw));
    export::register(registry);
}

fn draw(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session) {
    let camera_key = track::selected_key(session);
    if std::mem::replace(&mut panel.camera_key, camera_key) != camera_key && camera_key.is_some() {
        panel.property = None;
    }
    transport::draw(panel, ui, session);

    let room = ui.content_region_avail()[0];
    let has_details = camera_key.is_some() || panel.property.is_some();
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
        ui.child_window("key").build(|| match (panel.property.clone(), track::selected_key(session)) {
            (Some(focus), _) => property_key::draw(panel, ui, session, &focus),
            (None, Some((camera, index))) => camera_key::draw(&mut panel.editing, ui, session, camera, index),
            (None, None) => {
                super::widgets::placeholder(ui, super::icon::Icon::Key, &["Click a key to edit it"])
            }
        });
    }
}
