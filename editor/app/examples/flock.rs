//! A system that casts rays: `cargo run --release -p longshot --example flock`.
//!
//! Add a Room, give a few small Blocks inside it a Bird, and press Play.

use longshot::prelude::*;

/// Flies along its local −Z during Play, with the others and clear of walls.
#[derive(Component, Clone, PartialEq)]
struct Bird {
    #[reflect(unit = "m/s", min = 0.0)]
    speed: f64,
    /// How far off it notices walls and other birds.
    #[reflect(unit = "m", above = 0.0)]
    sight: f64,
}

impl Default for Bird {
    fn default() -> Self {
        Self { speed: 2.0, sight: 1.0 }
    }
}

fn fly(edit: &mut Edit<'_>, stage: &Stage, tick: Tick) -> longshot::ecs::Result<()> {
    let placed =
        |(entity, bird): (Entity, &Bird)| Some((entity, bird.clone(), stage.world_transform(entity)?));
    let birds: Vec<_> = edit.query::<(Entity, &Bird)>().iter().filter_map(placed).collect();
    let heading_of = |place: &DAffine3| place.transform_vector3(DVec3::NEG_Z).normalize_or(DVec3::NEG_Z);
    for (entity, bird, place) in &birds {
        let (at, heading) = (place.translation, heading_of(place));
        let mut steer = DVec3::ZERO;
        for (.., other) in birds.iter().filter(|(other, ..)| other != entity) {
            // Toward a neighbour that is far, away from one that is near, and along with both.
            let apart = (other.translation - at) / bird.sight;
            if apart.length() < 1.0 {
                steer += apart.normalize_or_zero() * (apart.length() - 0.6) * 8.0 + heading_of(other);
            }
        }
        let mut turned = (heading + steer.clamp_length_max(4.0) * tick.delta).normalize_or(heading);
        let wall = stage.cast_ray(&Ray::new(at, turned), |hit| !edit.has::<Bird>(hit));
        if let Some(wall) = wall.filter(|wall| wall.distance < bird.sight) {
            let urgency = (bird.speed * tick.delta * 3.0 / wall.distance).min(1.0);
            turned = turned.rotate_towards(turned.reflect(wall.normal), urgency).normalize_or(wall.normal);
        }
        let room = wall.map_or(f64::INFINITY, |wall| wall.distance / 2.0);
        edit.update(*entity, |local: &mut Transform| {
            // From world axes to the parent's.
            let to_parent = local.to_affine().matrix3 * place.matrix3.inverse();
            local.translation += to_parent * turned * (bird.speed * tick.delta).min(room);
            let turn =
                DQuat::from_rotation_arc((to_parent * heading).normalize(), (to_parent * turned).normalize());
            local.rotation = (turn * local.rotation).normalize();
        })?;
    }
    Ok(())
}

fn flock(app: &mut App) {
    app.add_component::<Bird>().add_stage_system("fly", fly);
}

fn main() -> std::process::ExitCode {
    App::new().plugin(flock).run()
}
