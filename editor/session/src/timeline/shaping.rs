//! The commands that shape the curve through the selected keys.

use longshot_scene::timeline::{CameraTrack, Easing, Keyframes, PropertyKey, Slopes, Tangents};

use super::{properties, selected, track};
use crate::{Command, CommandResult, Session};

pub(super) fn commands() -> Vec<Command> {
    let easings = [
        ("linear", "Linear", Easing::Linear),
        ("natural", "Natural", Easing::Natural),
        ("ease_in", "Ease In", Easing::EaseIn),
        ("ease_out", "Ease Out", Easing::EaseOut),
        ("step", "Step", Easing::Step),
    ];
    let easings = easings.map(|(id, label, easing)| {
        let plain = move |key: &mut PropertyKey| (key.easing, key.tangents) = (easing, Tangents::Eased);
        Command::new(format!("key_easing_{id}"), format!("{label} Easing"), move |session| {
            shape(session, Some(easing), plain)
        })
        .needs(|session| !selected::keys(session).is_empty(), "no key is selected")
    });
    let tangents = [
        ("smooth", "Smooth", "Pass through the keys without stopping or overshooting.", Tangents::Smooth),
        ("flat", "Flat", "Come to rest at the keys.", Tangents::Slopes(Slopes::default())),
    ];
    let tangents = tangents.map(|(id, label, help, tangents)| {
        let has_property =
            |session: &Session| selected::keys(session).iter().any(|key| key.track.property.is_some());
        Command::new(format!("key_tangents_{id}"), format!("{label} Tangents"), move |session| {
            shape(session, None, |key| key.tangents = tangents.clone())
        })
        .help(help)
        .group(1)
        .needs(has_property, "no key of a property is selected")
    });
    easings.into_iter().chain(tangents).map(|command| command.menu("Film/Selected Key/Curve")).collect()
}

/// Gives camera keys `easing`, and makes `change` to those of properties.
fn shape(session: &mut Session, easing: Option<Easing>, change: impl Fn(&mut PropertyKey)) -> CommandResult {
    let keys = selected::keys(session);
    session.active_mut().edit("Shape keys", |edit| {
        keys.chunk_by(|a, b| a.track == b.track).try_for_each(|keys| {
            let (entity, indices) = (edit.require(keys[0].track.entity)?, keys.iter().map(|key| key.index));
            match (&keys[0].track.property, easing) {
                (Some(property), _) => edit.update::<Keyframes>(entity, |keyframes| {
                    let track = properties::track_mut(keyframes, property);
                    indices.for_each(|index| change(&mut track.keys[index]));
                }),
                (None, Some(easing)) => edit.update::<CameraTrack>(entity, |flown| {
                    indices.for_each(|index| track::set_easing(flown, index, easing));
                }),
                (None, None) => Ok(()),
            }
        })
    })?;
    session.pose_scene();
    Ok(())
}
