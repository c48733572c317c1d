//! The command that sets things on a path, with what suits each of them.

use glam::DVec3;
use longshot_ecs::Entity;
use longshot_scene::components::{Camera, Path, Transform};
use longshot_scene::timeline::{Animation, CameraTrack, ClipSequence, FollowPath, Wrap};
use longshot_scene::{Ray, Scene};

use super::MOTION_MENU;
use crate::picking::surface_along;
use crate::selected::selected_tops;
use crate::{Command, CommandResult, Session};

/// What has no gait of its own takes about this many seconds.
const SECONDS: f64 = 8.0;
/// Of a camera that follows a path on the ground.
const EYE_HEIGHT: f64 = 1.6;

pub(super) fn register(session: &mut Session) {
    let command = Command::new("follow_path", "Follow Path", follow)
        .help("Send the selection along the selected path, or the nearest, from the playhead on. A character walks it.")
        .needs(|session| !session.selection.is_empty(), "nothing is selected")
        .needs(|session| session.active().world().query::<&Path>().iter().next().is_some(), "there is no path; Add > Path draws one");
    session.commands.add(command.menu(MOTION_MENU).group(1));
}

fn points(scene: &Scene, path: Entity) -> Vec<DVec3> {
    let (frame, path) = (scene.world_transform(path), scene.world().get::<Path>(path));
    path.iter().flat_map(|path| &path.points).map(|point| frame.transform_point3(*point)).collect()
}

fn nearest_path(scene: &Scene, entity: Entity) -> Option<Entity> {
    let here = scene.world_transform(entity).translation;
    let distance = |path| {
        points(scene, path).into_iter().map(|point| point.distance(here)).fold(f64::INFINITY, f64::min)
    };
    let paths: Vec<_> = scene.world().query::<(Entity, &Path)>().iter().map(|(path, _)| path).collect();
    paths
        .into_iter()
        .map(|path| (path, distance(path)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(path, _)| path)
}

fn follow(session: &mut Session) -> CommandResult {
    session.pose_scene();
    let world = session.active().world();
    let (paths, followers): (Vec<_>, Vec<_>) =
        selected_tops(session).into_iter().partition(|&entity| world.has::<Path>(entity));
    let first = *followers.first().ok_or("Select what is to follow the path")?;
    let path = paths
        .last()
        .copied()
        .or_else(|| nearest_path(session.active().scene(), first))
        .ok_or("there is no path")?;
    if let Some(&flown) = followers
        .iter()
        .find(|&&entity| world.get::<CameraTrack>(entity).is_some_and(|track| !track.keys.is_empty()))
    {
        return Err(format!("{} has camera keys, which would overrule the path", world.name(flown)).into());
    }
    let name = format!("Follow {}", world.name(path));
    let plans = followers.iter().map(|&entity| plan(session, entity, path).map(|plan| (entity, plan)));
    let plans = plans
        .collect::<Option<Vec<_>>>()
        .ok_or_else(|| format!("{} needs at least two points", world.name(path)))?;
    session.active_mut().edit(&name, |edit| {
        plans.into_iter().try_for_each(|(entity, (follow, animation))| {
            edit.set(entity, follow)?;
            animation.map_or(Ok(()), |animation| edit.set(entity, animation))
        })
    })?;
    session.pose_scene();
    let (world, span) = (session.active().world(), session.animator().trip_span(first).unwrap_or_default());
    session.notify(format!(
        "{} follows {} from {:.1} s to {:.1} s",
        world.name(first),
        world.name(path),
        span.start,
        span.end
    ));
    Ok(())
}

/// How `entity` is to follow `path`, and the clip that it needs for that. `None` if the path has no length.
fn plan(session: &Session, entity: Entity, path: Entity) -> Option<(FollowPath, Option<Animation>)> {
    let (scene, world) = (session.active().scene(), session.active().world());
    let scale = |entity| Transform::from_affine(&scene.world_transform(entity)).scale;
    let shape = world.get::<Path>(path)?;
    let length = Some(shape.route(scale(path))?.length()).filter(|length| *length > 0.0)?;
    let slack = 0.005 * length;
    let lies_on_something = |point: &DVec3| {
        let below = surface_along(scene, &Ray::new(point + DVec3::Y * slack, DVec3::NEG_Y), |_| true);
        below.map_or(point.y.abs(), |below| below.distance) <= 2.0 * slack
    };
    let on_ground = points(scene, path).iter().all(lies_on_something);
    let walk = walking_clip(session, entity);
    let is_figure = scene.model_instance(entity).is_some_and(|instance| !instance.model.skins.is_empty());
    let height = match scene.tight_bounds_of(entity).non_empty() {
        _ if !on_ground => 0.0,
        Some(bounds) => {
            // A figure is modelled to stand on its origin, though its feet dip a little in some poses.
            let above_soles = scene.world_transform(entity).translation.y - bounds.min.y;
            if above_soles.abs() < 0.05 * bounds.size().y { 0.0 } else { above_soles }
        }
        None => f64::from(world.has::<Camera>(entity)) * EYE_HEIGHT,
    };
    let speed = walk.as_ref().map_or(length / SECONDS, |(_, speed)| speed * scale(entity).z.abs());
    let digit = 10_f64.powf(1.0 - speed.log10().floor());
    let follow = FollowPath {
        path: world.id(path).into(),
        speed: Some((speed * digit).round() / digit).filter(|speed| speed.is_finite()).unwrap_or(speed),
        start: session.clock().time(),
        wrap: if shape.closed { Wrap::Loop } else { Wrap::Once },
        on_ground,
        lean: walk.is_none() && !is_figure && !world.has::<Camera>(entity),
        height,
        ..FollowPath::default()
    };
    let animation = walk
        .filter(|_| !world.has::<ClipSequence>(entity))
        .map(|(clip, _)| Animation { clip, ..Animation::default() });
    Some((follow, animation))
}

/// The clip that it plays now if that walks, else one called so, else its slowest that goes anywhere; and its speed.
fn walking_clip(session: &Session, root: Entity) -> Option<(String, f64)> {
    let (animator, playing) = (session.animator(), session.active().world().cloned::<Animation>(root));
    let clips = animator
        .clips(root)
        .iter()
        .enumerate()
        .map(|(index, clip)| (clip.name(), animator.walking_speed(root, index)));
    let rank = |&(name, speed): &(&str, f64)| {
        let is_playing = playing.as_ref().is_some_and(|playing| playing.clip == name);
        (!is_playing, !name.to_lowercase().contains("walk"), speed.to_bits())
    };
    clips.filter(|(_, speed)| *speed > 0.0).min_by_key(rank).map(|(name, speed)| (name.into(), speed))
}
