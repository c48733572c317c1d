//! Warns of each component that an export has no place for. One that it does not know counts as such.

use longshot_ecs::{Component, ComponentId, Entity, Prefab};
use longshot_scene::Scene;
use longshot_scene::components::*;
use longshot_scene::materials::{MaterialSwaps, RoomFaces, Surface};
use longshot_scene::play::{Follow, Orbit, Spin};
use longshot_scene::timeline::*;

/// What is exported, has warnings of its own, or changes nothing that is seen.
const SEEN_TO: &[ComponentId] = &[
    Transform::ID,
    Hidden::ID,
    Locked::ID,
    Pivot::ID,
    Array::ID,
    ArrayCopy::ID,
    Prefab::ID,
    PairValue::ID,
    Block::ID,
    Model::ID,
    Mesh::ID,
    Skin::ID,
    Morph::ID,
    Surface::ID,
    RoomFaces::ID,
    MaterialSwaps::ID,
    MaterialOverride::ID,
    MaterialVariant::ID,
    PointLight::ID,
    SpotLight::ID,
    AreaLight::ID,
    DirectionalLight::ID,
    LightProfile::ID,
    Camera::ID,
    MainCamera::ID,
    CameraTrack::ID,
    Keyframes::ID,
    Animation::ID,
    StateMachine::ID,
    ClipSequence::ID,
    BorrowedClips::ID,
    Path::ID,
    FollowPath::ID,
    OnTimeline::ID,
    LookAtTarget::ID,
    Roll::ID,
    Shake::ID,
    Shots::ID,
    FilmFormat::ID,
];
const BEHAVIOURS: [ComponentId; 3] = [Spin::ID, Orbit::ID, Follow::ID];

pub(super) fn warnings(scene: &Scene, format: &str) -> Vec<String> {
    let (world, mut warnings) = (scene.world(), Vec::new());
    let mut warn = |what: &str, why: &str, entities: &mut dyn Iterator<Item = Entity>| {
        let shown = entities.filter(|&entity| !scene.is_hidden(entity));
        let (count, first) =
            shown.fold((0, None), |(count, first), entity| (count + 1, first.or(Some(entity))));
        let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        warnings.extend(first.map(|first| {
            format!("the {what} of {}{others} was not exported, since {why}", world.path(first))
        }));
    };
    let placeless = format!("{format} has no place for it");
    for info in world.registry().iter().filter(|info| !info.hidden && !SEEN_TO.contains(&info.id)) {
        let is_behaviour = BEHAVIOURS.contains(&info.id);
        let is_kept = |entity| match info.id {
            _ if is_behaviour => world.has::<OnTimeline>(entity),
            CameraLens::ID => world.get::<CameraLens>(entity).is_some_and(|lens| {
                *lens == CameraLens { sensor_height: lens.sensor_height, ..CameraLens::default() }
            }),
            id => scene.takes_shape_from(entity, id),
        };
        let why = if is_behaviour { "it is not on the timeline" } else { &placeless };
        warn(info.name, why, &mut world.entities_with(info.id).filter(|&entity| !is_kept(entity)));
    }
    let main = main_film(world);
    let mut others = world.entities_with(Shots::ID).filter(|&film| main.is_some_and(|main| main != film));
    warn(Shots::NAME, "a file holds one film", &mut others);
    warnings
}
