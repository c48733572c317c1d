//! The View menu: focus, side views, bookmarks, riding, overlays and more viewports.

use longshot_scene::components::Transform;

use super::{BOOKMARKS, EditorCamera, Frame, Side};
use crate::selected::selected_bounds;
use crate::{Command, CommandResult, Session, Setting, Shows};

const ORBIT_SELECTION: Setting<bool> =
    Setting::flag("navigation.orbit_selection", "Orbit Round Selection", false)
        .help("An orbit turns about the middle of the selection, if that is in sight.");

/// A command that acts on the active viewport's camera, given how long a glide takes.
fn on_camera(
    id: impl Into<String>,
    label: impl Into<String>,
    act: impl Fn(&mut EditorCamera, f64) + 'static,
) -> Command {
    Command::new(id, label, move |session| {
        let glide = session.navigation().glide_seconds;
        act(&mut session.viewports.active_mut().camera, glide);
        Ok(())
    })
    .needs(|session| session.viewports.active().shown.is_none(), "the view is a scene camera's")
}

pub(crate) fn register(session: &mut Session) {
    let view = |command: Command| command.menu("View").group(1);
    let commands = [
        Command::new("focus", "Focus", focus).help("Frame the selection.").keys(&["F"]).on_release(),
        Command::new("frame_all", "Frame All", frame_all)
            .help("Frame the whole scene.")
            .keys(&["Home"])
            .on_release(),
        Command::new("reset_view", "Reset View", reset)
            .help("Go back to the first view, speed and field of view.")
            .keys(&["Shift+Home"]),
        Command::new("ride", "Ride with Selection", toggle_riding)
            .help("Stay with the selected entity as it moves.")
            .needs(
                |session| {
                    !session.selection.is_empty() || session.viewports.active().camera.ridden().is_some()
                },
                "nothing is selected",
            )
            .checked(|session| session.viewports.active().camera.ridden().is_some()),
        Command::new("orbit_selection", ORBIT_SELECTION.label, |session| {
            Ok(session.settings.set(ORBIT_SELECTION, !session.settings.flag(ORBIT_SELECTION))?)
        })
        .help(ORBIT_SELECTION.help)
        .checked(|session| session.settings.flag(ORBIT_SELECTION)),
    ];
    session.settings.declare(&ORBIT_SELECTION);
    commands.into_iter().for_each(|command| session.commands.add(view(command)));
    add_sides(session);
    for slot in 0..BOOKMARKS {
        let number = slot + 1;
        let save = move |session: &mut Session| {
            session.viewports.active_mut().camera.save_bookmark(slot);
            session.notify(format!("Saved bookmark {number}"));
            Ok(())
        };
        let command =
            Command::new(format!("save_bookmark_{number}"), format!("Save Bookmark {number}"), save);
        session
            .commands
            .add(command.menu("View/Save Bookmark").group(2).keys(&[&format!("Ctrl+{number}")]).on_release());
    }
    add_switches(session);
    let open = |session: &mut Session| {
        let camera = session.viewports.active().camera.clone();
        session.viewports.open(camera);
        Ok(())
    };
    let command =
        Command::new("new_viewport", "New Viewport", open).help("Open another view with its own camera.");
    session.commands.add(command.menu("View").group(4));
}

fn add_sides(session: &mut Session) {
    let perspective =
        on_camera("view_perspective", "Perspective View", |camera, _| camera.turn_to_perspective());
    let perspective =
        perspective.keys(&["Keypad 5"]).checked(|s| !s.viewports.active().camera.pose.orthographic);
    session.commands.add(perspective.menu("View/Direction").group(2));
    let sides = [
        (Side::Top, "Keypad 7"),
        (Side::Front, "Keypad 1"),
        (Side::Right, "Keypad 3"),
        (Side::Bottom, "Ctrl+Keypad 7"),
        (Side::Back, "Ctrl+Keypad 1"),
        (Side::Left, "Ctrl+Keypad 3"),
    ];
    for (side, key) in sides {
        let command = on_camera(side.command(), format!("{} View", side.name()), move |camera, glide| {
            camera.turn_to(side, glide)
        });
        let command = command
            .keys(&[key])
            .checked(move |session| session.viewports.active().camera.side() == Some(side));
        session.commands.add(command.menu("View/Direction").group(2));
    }
}

fn add_switches(session: &mut Session) {
    type Switch = fn(&mut Shows) -> &mut bool;
    let switches: [(_, _, Switch); 5] = [
        ("show_grid", "Show Grid", |shows| &mut shows.grid),
        ("show_helpers", "Show Lights, Cameras and Paths", |shows| &mut shows.helpers),
        ("show_labels", "Show Labels", |shows| &mut shows.labels),
        ("show_histogram", "Show Histogram", |shows| &mut shows.histogram),
        ("show_false_color", "Show False Colour", |shows| &mut shows.false_color),
    ];
    for (id, label, switch) in switches {
        let toggle = move |session: &mut Session| {
            *switch(&mut session.viewports.active_mut().shows) ^= true;
            Ok(())
        };
        let command = Command::new(id, label, toggle).menu("View").group(3);
        session
            .commands
            .add(command.checked(move |session| *switch(&mut { session.viewports.active().shows })));
    }
}

/// Adds the commands that recall bookmarks. Beside Alt, each has a key for desktops that take Alt.
pub(crate) fn add_recalls(session: &mut Session, on_bare_digits: bool) {
    for slot in 0..BOOKMARKS {
        let number = slot + 1;
        let (with_alt, with_shift) = (format!("Alt+{number}"), format!("Shift+{number}"));
        let keys: [&str; 2] =
            if on_bare_digits { [&number.to_string(), &with_alt] } else { [&with_alt, &with_shift] };
        let recall = move |camera: &mut EditorCamera, glide| camera.recall_bookmark(slot, glide);
        let command =
            on_camera(format!("recall_bookmark_{number}"), format!("Go to Bookmark {number}"), recall);
        let command = command.needs(
            move |session| session.viewports.active().camera.has_bookmark(slot),
            "it has not been saved",
        );
        session.commands.add(command.menu("View/Go to Bookmark").group(2).keys(&keys).on_release());
    }
}

fn reset(session: &mut Session) -> CommandResult {
    let first = super::memory::first_camera(session);
    let camera = &mut session.viewports.active_mut().camera;
    *camera = EditorCamera { bookmarks: camera.bookmarks, ..first };
    Ok(())
}

fn focus(session: &mut Session) -> CommandResult {
    let world = session.active().world();
    match (selected_bounds(session).non_empty(), session.selection.primary().and_then(|id| world.entity(id)))
    {
        (Some(bounds), _) => frame(session, &bounds),
        (None, Some(entity)) => session.notices.post(crate::Notice::warning(format!(
            "{} has no Transform, so there is no place to focus on",
            world.path(entity)
        ))),
        (None, None) => session.notify("Select something to focus on, or use Frame All"),
    }
    Ok(())
}

/// Has the active viewport's camera orbit.
pub(crate) fn begin_orbit(session: &mut Session) {
    let wanted = session.settings.flag(ORBIT_SELECTION).then(|| selected_bounds(session).non_empty());
    let camera = &mut session.viewports.active_mut().camera;
    if let Some(bounds) = wanted.flatten() {
        camera.turn_about(bounds.centre());
    }
    camera.set_orbiting(true);
}

fn frame_all(session: &mut Session) -> CommandResult {
    match session.active().scene().subject_bounds().non_empty() {
        Some(bounds) => frame(session, &bounds),
        None => session.notify("There is nothing to frame yet"),
    }
    Ok(())
}

fn frame(session: &mut Session, bounds: &longshot_scene::Bounds) {
    let (glide, radius) = (session.navigation().glide_seconds, bounds.radius());
    session.viewports.active_mut().camera.frame_sphere(
        bounds.centre(),
        if radius > 0.0 { radius } else { 1.0 },
        glide,
    );
}

fn frame_of(scene: &longshot_scene::Scene, id: uuid::Uuid) -> Option<Frame> {
    let entity = scene.world().entity(id).filter(|entity| scene.world().has::<Transform>(*entity))?;
    let Transform { translation, rotation, .. } = Transform::from_affine(&scene.world_transform(entity));
    Some(Frame { origin: translation, rotation })
}

fn toggle_riding(session: &mut Session) -> CommandResult {
    let wanted = session.selection.primary().filter(|_| session.viewports.active().camera.ridden().is_none());
    let frame =
        |id| frame_of(session.active().scene(), id).ok_or("Only an entity with a Transform can be ridden");
    let ridden = wanted.map(|id| frame(id).map(|frame| (id, frame))).transpose()?;
    session.viewports.active_mut().camera.ride(ridden);
    Ok(())
}

/// Carries riding cameras along. One whose entity is gone stays where it was, and rides on if it comes back.
pub(crate) fn follow_ridden(session: &mut Session) {
    // A drag works in the view that it began in.
    if session.is_dragging() {
        return;
    }
    let scene = session.document.scene();
    for camera in session.viewports.iter_mut().map(|viewport| &mut viewport.camera) {
        if let Some(frame) = camera.ridden().and_then(|id| frame_of(scene, id)) {
            camera.carry(frame);
        }
    }
}
