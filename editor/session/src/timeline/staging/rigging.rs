//! Switches for what is laid over a camera's track: a target to watch, a shake, and banking.

use longshot_ecs::{Component, Entity};
use longshot_scene::timeline::{LookAtTarget, Roll, Shake};

use super::{CAMERA_MENU, needing_a_camera, subjects};
use crate::timeline::track;
use crate::{Command, CommandError, Session};

pub(super) fn register(session: &mut Session) {
    let watch = |session: &Session, _| {
        let target = subjects(session).pop().ok_or("Select what the camera is to watch")?;
        Ok(LookAtTarget { target: session.active().world().id(target).into(), ..LookAtTarget::default() })
    };
    // Two cameras of one film should not shake alike.
    let shake = |session: &Session, camera| {
        Ok(Shake { seed: (session.active().world().id(camera).as_u128() % 1000) as u32, ..Shake::default() })
    };
    let commands = [
        switch("camera_watch", "Watch Selection", watch)
            .help("Keep the camera on the selected entity, a little behind its moves."),
        switch("camera_shake", "Hand-held Shake", shake)
            .help("Let the camera waver as if it were held in the hand."),
        switch("camera_banking", "Bank into Turns", |_, _| Ok(Roll { angle: 0.0, banking: 1.0 }))
            .help("Let the camera lean into its turns as an aircraft does."),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command));
}

/// Gives the current camera a `T`, or takes it away.
fn switch<T: Component>(
    id: &str,
    label: &'static str,
    make: fn(&Session, Entity) -> Result<T, CommandError>,
) -> Command {
    let is_on = |session: &Session| {
        track::current_camera(session).is_some_and(|camera| session.active().world().has::<T>(camera))
    };
    let toggle = move |session: &mut Session| {
        let camera = track::current_camera(session).ok_or("there is no camera")?;
        let new = if is_on(session) { None } else { Some(make(session, camera)?) };
        let done = format!(
            "{label} is {} for {}",
            if new.is_some() { "on" } else { "off" },
            session.active().world().name(camera)
        );
        session.active_mut().edit(label, |edit| match new {
            Some(new) => edit.set(camera, new),
            None => edit.remove::<T>(camera),
        })?;
        session.notify(done);
        Ok(())
    };
    needing_a_camera(Command::new(id, label, toggle)).checked(is_on).menu(CAMERA_MENU).group(3)
}
