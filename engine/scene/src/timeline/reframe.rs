//! Keys are in the frame of their entity's parent, so a new parent calls for new keys.

use glam::{DAffine3, DQuat, DVec3};
use longshot_ecs::{Edit, Entity, Error, Result};

use super::{
    CameraTrack, KeyedProperty, Keyframes, LookAt, PropertyTrack, Tangents, angles_near, rotation_of,
};
use crate::components::Transform;

/// Where a transform's rotation and scale start among its numbers.
const ROTATION: usize = 3;
const SCALE: usize = 7;

/// Keeps an entity's keyed motion in the world. `change` leads from its old parent's frame to its new one's, and its
/// transform, already converted, was `before`.
pub(crate) fn keep_motion(
    edit: &mut Edit,
    entity: Entity,
    change: &DAffine3,
    before: &Transform,
) -> Result<()> {
    let after = edit.cloned::<Transform>(entity).unwrap_or_default();
    let turn = after.rotation * before.rotation.inverse();
    if let Some(mut track) = edit.cloned::<CameraTrack>(entity) {
        for key in &mut track.keys {
            let looked_at =
                if let Some(LookAt::Point(point)) = &mut key.look_at { Some(point) } else { None };
            for point in [&mut key.position].into_iter().chain(&mut key.pivot).chain(looked_at) {
                *point = change.transform_point3(*point);
            }
            key.rotation = key.rotation.map(|rotation| turn * rotation);
        }
        edit.set(entity, track)?;
    }
    let Some(mut keyframes) = edit.cloned::<Keyframes>(entity) else { return Ok(()) };
    let first_of = |track: &PropertyTrack| {
        let found = KeyedProperty::find(edit, entity, &track.property).ok();
        found
            .filter(|_| track.property.starts_with("Transform."))
            .map(|found| (found.first, found.value.len()))
    };
    let places: Vec<_> = keyframes.tracks.iter().map(first_of).collect();
    let translations = places.iter().flatten().filter(|(first, _)| *first < ROTATION).count();
    let is_turned = !turn.is_near_identity();
    for (track, (first, count)) in keyframes.tracks.iter_mut().zip(places).filter_map(|(a, b)| Some((a, b?)))
    {
        // One axis of a turned frame is a mix of all three of the other.
        let widens = is_turned && count == 1 && first < SCALE;
        if widens && (first >= ROTATION || translations > 1) {
            return Err(Error::refused(format_args!(
                "the keys of {} on '{}' cannot follow a parent that is turned; key the whole vector",
                track.property,
                edit.path(entity)
            )));
        }
        // A slope is a difference of two values, which no shift changes.
        let convert = |value: &mut Vec<f64>, is_slope: bool| {
            if value.len() != count {
                return;
            }
            if first >= SCALE {
                let ratios =
                    (after.scale / before.scale).to_array().map(|r| if r.is_finite() { r } else { 1.0 });
                value.iter_mut().zip(&ratios[first - SCALE..]).for_each(|(scale, ratio)| *scale *= ratio);
            } else if first < ROTATION {
                let mut place = if is_slope { DVec3::ZERO } else { before.translation };
                place.as_mut()[first..first + count].copy_from_slice(value);
                let place =
                    if is_slope { change.transform_vector3(place) } else { change.transform_point3(place) };
                *value = place.as_ref()[if widens { 0..3 } else { first..first + count }].into();
            } else if count == 4 && !is_slope {
                *value = (turn * DQuat::from_slice(value)).to_array().into();
            }
        };
        for key in &mut track.keys {
            convert(&mut key.value, false);
            if let Tangents::Slopes(slopes) = &mut key.tangents {
                convert(&mut slopes.arriving, true);
                convert(&mut slopes.leaving, true);
            }
        }
        if count == 4 && is_turned {
            turn_angles(track, turn);
        }
        if widens {
            track.property = "Transform.translation".into();
        }
    }
    edit.set(entity, keyframes)
}

/// Turns the keys that are angles, and keeps the whole turns between them.
fn turn_angles(track: &mut PropertyTrack, turn: DQuat) {
    let mut shift = DVec3::ZERO;
    for value in track.keys.iter_mut().map(|key| &mut key.value).filter(|value| value.len() == 3) {
        let old = DVec3::from_slice(value);
        let new = angles_near(turn * rotation_of(old), old + shift);
        (*value, shift) = (new.to_array().into(), new - old);
    }
}

#[cfg(test)]
mod tests {
    use longshot_ecs::Value;
    use serde_json::json;

    use super::*;
    use crate::timeline::Animator;
    use crate::{Kept, Scene, reparent};

    fn keys(property: &str, values: [&[f64]; 2]) -> Value {
        json!({"property": property, "keys": [{"time": 0, "value": values[0]}, {"time": 2, "value": values[1]}]})
    }

    /// The places of an entity over time, before and after it goes under a parent that is moved, turned and scaled.
    fn places(component: &str, fields: Value) -> Result<[Vec<DAffine3>; 2]> {
        let mut scene = Scene::new();
        let mut edit = scene.world_mut().edit();
        let (translation, rotation) = (DVec3::new(5.0, 1.0, -2.0), DQuat::from_rotation_y(0.7));
        let parent =
            edit.spawn("Parent", None, (Transform { translation, rotation, scale: DVec3::splat(2.0) },))?;
        let thing =
            edit.spawn("Thing", None, (Transform::at(DVec3::X), crate::components::Camera::default()))?;
        edit.set_dynamic(thing, edit.registry().require(component)?.from_value(&fields)?)?;
        let over_time = |scene: &mut Scene| {
            let mut animator = Animator::new();
            let mut at = |time| {
                animator.pose(scene, time);
                scene.world_transform(thing)
            };
            [0.0, 0.5, 2.0].map(&mut at).to_vec()
        };
        let before = over_time(&mut scene);
        scene.pose_mut().clear();
        assert_eq!(reparent(&mut scene.world_mut().edit(), thing, Some(parent))?, Kept::Pose);
        Ok([before, over_time(&mut scene)])
    }

    #[test]
    fn keyed_motion_stays_where_it_was_under_a_new_parent() {
        let whole = [
            keys("Transform.translation", [&[0.0; 3], &[1.0, 2.0, 3.0]]),
            keys("Transform.rotation", [&[0.0, 0.0, 0.0, 1.0], &[0.6, 0.0, 0.0, 0.8]]),
            keys("Transform.scale.y", [&[1.0], &[3.0]]),
        ];
        let mut sloped = whole[0].clone();
        sloped["keys"][0]["tangents"] = json!({"slopes": {"leaving": [9, 0, 0]}});
        let flight = json!([
            {"position": [0, 0, 4], "rotation": [0, 0, 0, 1]},
            {"position": [4, 0, 0], "pivot": [0, 0, 0], "look_at": [0, 1, 0], "duration": 2},
        ]);
        for (component, fields) in [
            ("Keyframes", json!({"tracks": whole})),
            ("Keyframes", json!({"tracks": [keys("Transform.translation.z", [&[0.0], &[4.0]])]})),
            (
                "Keyframes",
                json!({"tracks": [keys("Transform.rotation", [&[0.0; 3], &[0.0, 800.0, 0.0]]), sloped]}),
            ),
            ("CameraTrack", json!({"keys": flight})),
        ] {
            let [before, after] = places(component, fields).unwrap();
            assert_ne!(before[0], before[2]);
            assert!(before.iter().zip(&after).all(|(a, b)| a.abs_diff_eq(*b, 1e-9)), "{before:?}\n{after:?}");
        }
    }

    #[test]
    fn keys_that_cannot_follow_are_refused() {
        let axes = ["x", "z"].map(|axis| keys(&format!("Transform.translation.{axis}"), [&[0.0], &[4.0]]));
        let error = places("Keyframes", json!({"tracks": axes})).unwrap_err();
        assert!(error.to_string().contains("Transform.translation.x on 'Parent/Thing'"), "{error}");
    }
}
