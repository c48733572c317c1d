//! Lights and cameras draw nothing themselves, so they get an icon to click and a shape that shows their reach.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use longshot_ecs::Entity;
use longshot_scene::components::{Camera, DirectionalLight, PointLight, SpotLight, Transform};
use longshot_scene::{Scene, View};

use crate::overlay::{Color, Overlay, Shape, Stroke, pixel_size};
use crate::{Pointer, Session, ViewportId};

/// In pixels.
const ICON_RADIUS: f64 = 12.0;
/// The length on screen of a camera's frustum, and of an unselected light's cone or arrow.
const SHAPE_PIXELS: f64 = 56.0;
/// Only the nearest get an icon: more would hide the scene.
const MOST_ICONS: usize = 200;

#[derive(Clone, Copy)]
enum Kind {
    Point(PointLight),
    Spot(SpotLight),
    Sun(DirectionalLight),
    Camera(Camera),
}

struct Icon {
    entity: Entity,
    kind: Kind,
    position: DVec3,
    /// `None` where it is out of sight, or the view is looking out of it.
    pixel: Option<DVec2>,
}

/// Nearest first, the selected before all others.
fn icons(session: &Session, viewport: ViewportId, view: &View, size: DVec2) -> Vec<Icon> {
    let (scene, mut all) = (session.active().scene(), Vec::new());
    if !session.viewports.get(viewport).is_some_and(|viewport| viewport.shows.helpers) {
        return all;
    }
    let world = scene.world();
    let mut add = |entity, kind| {
        let position = scene.world_transform(entity).translation;
        let pixel =
            view.project(position, size).filter(|p| p.cmpge(DVec2::ZERO).all() && p.cmple(size).all());
        if (pixel.is_some() || session.selection.contains(world.id(entity))) && !scene.is_hidden(entity) {
            all.push(Icon { entity, kind, position, pixel });
        }
    };
    world.query::<(Entity, &PointLight)>().iter().for_each(|(e, light)| add(e, Kind::Point(*light)));
    world.query::<(Entity, &SpotLight)>().iter().for_each(|(e, light)| add(e, Kind::Spot(*light)));
    world.query::<(Entity, &DirectionalLight)>().iter().for_each(|(e, light)| add(e, Kind::Sun(*light)));
    world.query::<(Entity, &Camera)>().iter().for_each(|(e, camera)| add(e, Kind::Camera(*camera)));
    // The bits of a distance sort as the distance does.
    all.sort_by_cached_key(|icon| {
        (!session.selection.contains(world.id(icon.entity)), icon.position.distance(view.position).to_bits())
    });
    all.truncate(MOST_ICONS);
    all
}

fn on_screen(session: &Session, pointer: &Pointer) -> impl Iterator<Item = (Icon, DVec2)> {
    let icons = icons(session, pointer.viewport, &pointer.view, pointer.size).into_iter();
    icons
        .filter(|icon| !session.active().scene().is_locked(icon.entity))
        .filter_map(|icon| icon.pixel.map(|pixel| (icon, pixel)))
}

pub(super) fn under(session: &Session, pointer: &Pointer) -> Option<(Entity, DVec3)> {
    let misses = on_screen(session, pointer).map(|(icon, pixel)| (icon, pixel.distance(pointer.pixel)));
    let (icon, _) = misses.filter(|(_, miss)| *miss <= ICON_RADIUS).min_by(|a, b| a.1.total_cmp(&b.1))?;
    // The point under the pointer at the icon's depth, so that a drag does not make it jump.
    let ray = pointer.ray();
    Some((
        icon.entity,
        ray.meets_plane(icon.position, pointer.view.forward()).map_or(icon.position, |d| ray.at(d)),
    ))
}

pub(super) fn within(session: &Session, pointer: &Pointer, [low, high]: [DVec2; 2]) -> Vec<Entity> {
    let inside =
        on_screen(session, pointer).filter(|(_, pixel)| pixel.cmpge(low).all() && pixel.cmple(high).all());
    inside.map(|(icon, _)| icon.entity).collect()
}

pub(super) fn draw(session: &Session, overlay: &mut Overlay) {
    let scene = session.active().scene();
    let labels = session.viewports.get(overlay.viewport()).is_some_and(|viewport| viewport.shows.labels);
    let pointer = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport());
    for icon in icons(session, overlay.viewport(), overlay.view(), overlay.size()).iter().rev() {
        let selected = session.selection.contains(scene.world().id(icon.entity));
        let color = match icon.kind {
            Kind::Point(PointLight { color, .. })
            | Kind::Spot(SpotLight { color, .. })
            | Kind::Sun(DirectionalLight { color, .. }) => Color::of_light(color),
            Kind::Camera(_) => Color([0.62, 0.8, 1.0, 1.0]),
        };
        // From inside, as just after it is made, its shape would only be lines across the view.
        if icon.position.distance(overlay.view().position) > overlay.view().near() {
            draw_shape(scene, overlay, icon, color, selected);
        }
        let Some(pixel) = icon.pixel else { continue };
        draw_icon(overlay, icon.kind, pixel, color, selected);
        if selected || labels || pointer.is_some_and(|pointer| pointer.pixel.distance(pixel) <= ICON_RADIUS) {
            overlay.label(icon.position, scene.world().name(icon.entity), Color::WHITE);
        }
    }
}

fn draw_shape(scene: &Scene, overlay: &mut Overlay, icon: &Icon, color: Color, selected: bool) {
    let (at, transform) = (icon.position, scene.world_transform(icon.entity));
    let rotation = Transform::from_affine(&transform).rotation;
    let (forward, short) =
        (rotation * DVec3::NEG_Z, SHAPE_PIXELS * pixel_size(overlay.view(), overlay.size(), at));
    let stroke = Stroke::new(color.faded(if selected { 0.9 } else { 0.5 }), 1.25);
    match icon.kind {
        Kind::Point(light) if selected && light.range > 0.0 => {
            DVec3::AXES
                .into_iter()
                .for_each(|normal| overlay.circle(at, normal, light.range.into(), color.faded(0.45)));
        }
        Kind::Point(_) => {}
        Kind::Spot(light) => {
            let length = if selected && light.range > 0.0 { light.range.into() } else { short };
            let rim = |degrees: f32| DVec2::from_angle(f64::from(degrees).to_radians()) * length;
            let (outer, inner) = (rim(light.outer_angle), rim(light.beam_angle()));
            overlay.circle(at + forward * outer.x, forward, outer.y, stroke);
            for side in [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y] {
                overlay.line(at, at + forward * outer.x + rotation * side * outer.y, stroke);
            }
            if selected {
                overlay.circle(at + forward * inner.x, forward, inner.y, color.faded(0.4));
            }
        }
        Kind::Sun(_) => overlay.arrow(at, at + forward * short, stroke),
        Kind::Camera(camera) => {
            let view = scene.view_of(icon.entity).unwrap_or(camera.view(&transform));
            let depth = short / view.half_height_at(1.0).clamp(0.6, 10.0) * 0.6;
            let half = DVec2::new(16.0 / 9.0, 1.0) * view.half_height_at(depth);
            let point = |(x, y): (f64, f64)| at + rotation * (half * DVec2::new(x, y)).extend(-depth);
            let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)].map(point);
            overlay.polyline(corners, stroke);
            corners[..4].iter().for_each(|corner| overlay.line(at, *corner, stroke));
            overlay.polyline([(-0.4, 1.1), (0.0, 1.6), (0.4, 1.1), (-0.4, 1.1)].map(point), stroke);
        }
    }
}

fn draw_icon(overlay: &mut Overlay, kind: Kind, centre: DVec2, color: Color, selected: bool) {
    let points =
        |offsets: &[(f64, f64)]| offsets.iter().map(|offset| centre + DVec2::from(*offset)).collect();
    let around =
        |count: u32| (0..=count).map(move |step| DVec2::from_angle(TAU * f64::from(step) / f64::from(count)));
    overlay.add(Shape::Disc { centre, radius: ICON_RADIUS, color: Color::SHADOW });
    if selected {
        let points = around(32).map(|way| centre + way * ICON_RADIUS).collect();
        overlay.add(Shape::Polyline { points, stroke: Stroke::new(Color::SELECTED, 2.0) });
    }
    let mut fill =
        |offsets: &[(f64, f64)], color| overlay.add(Shape::Polygon { points: points(offsets), color });
    match kind {
        Kind::Point(_) => {
            fill(&[(-3.5, 1.0), (3.5, 1.0), (2.0, 4.5), (-2.0, 4.5)], color);
            fill(&[(-2.0, 5.5), (2.0, 5.5), (1.5, 8.0), (-1.5, 8.0)], Color::WHITE.faded(0.7));
            overlay.add(Shape::Disc { centre: centre - DVec2::Y * 2.5, radius: 5.0, color });
        }
        Kind::Spot(_) => {
            fill(&[(-2.0, -8.0), (2.0, -8.0), (4.0, -2.5), (-4.0, -2.5)], color);
            fill(&[(-3.5, -1.0), (3.5, -1.0), (7.0, 6.5), (-7.0, 6.5)], color.faded(0.55));
        }
        Kind::Camera(_) => {
            fill(&[(-7.5, -4.5), (2.5, -4.5), (2.5, 4.5), (-7.5, 4.5)], color);
            fill(&[(3.5, -1.0), (8.0, -4.0), (8.0, 4.0), (3.5, 1.0)], color);
        }
        Kind::Sun(_) => {
            overlay.add(Shape::Disc { centre, radius: 3.5, color });
            for way in around(8).skip(1) {
                overlay.add(Shape::Polyline {
                    points: vec![centre + way * 5.5, centre + way * 8.5],
                    stroke: color.into(),
                });
            }
        }
    }
}
