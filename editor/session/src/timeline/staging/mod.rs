//! Staging a shot: camera moves, recorded flights, focus, guides, paths and clips in a row.

pub mod clips;
mod flight;
mod focus;
mod following;
pub mod guides;
mod moves;
mod path_drawing;
mod path_points;
mod recording;
mod rigging;
#[cfg(test)]
mod tests;
pub(crate) mod zoom;

use longshot_ecs::Entity;

use super::track;
use crate::selected::selected_tops;
use crate::{Command, Session};

const CAMERA_MENU: &str = "Camera";
/// The menu of what moves things other than the camera.
pub const MOTION_MENU: &str = "Film/Motion";

/// Adds the Camera menu, and the commands and tools of paths and clips.
pub fn register(session: &mut Session) {
    moves::register(session);
    recording::register(session);
    focus::register(session);
    rigging::register(session);
    guides::register(session);
    path_drawing::register(session);
    path_points::register(session);
    following::register(session);
    clips::register(session);
}

/// What is selected besides the current camera and what it carries.
fn subjects(session: &Session) -> Vec<Entity> {
    let (world, camera) = (session.active().world(), track::current_camera(session));
    let mut tops = selected_tops(session);
    tops.retain(|&entity| {
        !world.is_template(entity) && camera.is_none_or(|camera| !world.is_within(entity, camera))
    });
    tops
}

fn needing_a_camera(command: Command) -> Command {
    command.needs(|session| track::current_camera(session).is_some(), "there is no camera")
}
