//! Where the pointer meets a terrain, and the brush's rings there.

use std::f64::consts::TAU;

use glam::{DVec2, Vec3Swizzles};
use longshot_ecs::Entity;
use longshot_scene::terrain::TerrainStore;

use crate::overlay::{Color, Overlay, Stroke};
use crate::{Pointer, Session};

const SEGMENTS: u32 = 96;

/// The nearest terrain under the pointer that is not locked, and the X and Z on it. Things that stand on
/// the ground do not get in a brush's way.
pub(super) fn ground_under(session: &Session, pointer: &Pointer) -> Option<(Entity, DVec2)> {
    let (scene, ray) = (session.active().scene(), pointer.ray());
    let hits = scene.extracts::<TerrainStore>().filter(|(entity, ..)| !scene.is_locked(*entity)).filter_map(
        |(entity, field, place)| {
            let local = ray.to_local(place);
            field.cast_ray(&local).map(|(distance, _)| (distance, entity, local.at(distance).xz()))
        },
    );
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, entity, at)| (entity, at))
}

pub(super) fn draw_hovering(session: &Session, overlay: &mut Overlay) {
    if !session.is_dragging()
        && let Some(pointer) = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport())
        && let Some((entity, at)) = ground_under(session, &pointer)
    {
        draw(session, overlay, entity, at, Color::WHITE);
    }
}

/// Lays the brush's edge, and where it starts to fade, over the ground.
pub(super) fn draw(session: &Session, overlay: &mut Overlay, terrain: Entity, at: DVec2, color: Color) {
    let (scene, place) = (session.active().scene(), session.active().scene().world_transform(terrain));
    let (Some(field), brush) =
        (scene.extracted::<TerrainStore>(terrain), super::brushes::brush(session, &place))
    else {
        return;
    };
    let on_ground = |offset: DVec2| place.transform_point3(field.point_at(at + offset));
    let ring = |radius: f64| {
        (0..=SEGMENTS)
            .map(move |step| DVec2::from_angle(TAU * f64::from(step) / f64::from(SEGMENTS)) * radius)
    };
    overlay.polyline(ring(brush.radius).map(on_ground), Stroke::new(Color::SHADOW, 3.5));
    overlay.polyline(ring(brush.radius).map(on_ground), Stroke::new(color, 1.75));
    overlay.polyline(ring(brush.radius * (1.0 - brush.falloff)).map(on_ground), color.faded(0.6));
    overlay.dot(on_ground(DVec2::ZERO), 2.0, color);
}
