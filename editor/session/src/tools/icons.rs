//! Lights and cameras draw nothing themselves, so they get an icon to click and a shape that shows their reach.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3};
use longshot_ecs::{Component, Entity};
use longshot_scene::asset::Profile;
use longshot_scene::components::{AreaLight, Camera, DirectionalLight, PointLight, SpotLight, Transform};
use longshot_scene::{Scene, View, kelvin};

use super::lamp_size::on_rectangle;
use crate::overlay::{Color, Overlay, Shape, Stroke, pixel_size};
use crate::{Pointer, Session, ViewportId};

/// In pixels.
const ICON_RADIUS: f64 = 12.0;
/// How many pixels a click may miss an area light's outline by.
const OUTLINE_REACH: f64 = 5.0;
/// The length on screen of a camera's frustum, and of an unselected light's cone or arrow.
const SHAPE_PIXELS: f64 = 56.0;
/// Only the nearest get an icon: more would hide the scene.
const MOST_ICONS: usize = 200;

#[derive(Clone, Copy)]
enum Kind {
    Point(PointLight),
    Spot(SpotLight),
    Area(AreaLight),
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
        let on_screen =
            |point| view.project(point, size).filter(|p| p.cmpge(DVec2::ZERO).all() && p.cmple(size).all());
        let pixel = on_screen(position);
        if !view.keeps(position) && !session.selection.contains(world.id(entity)) {
            return;
        }
        let shows_a_corner = matches!(kind, Kind::Area(light)
            if outline(&light, &scene.world_transform(entity)).into_iter().any(|corner| on_screen(corner).is_some()));
        if (pixel.is_some() || shows_a_corner || session.selection.contains(world.id(entity)))
            && !scene.is_hidden(entity)
        {
            all.push(Icon { entity, kind, position, pixel });
        }
    };
    shown(scene, |entity, light| add(entity, Kind::Point(light)));
    shown(scene, |entity, light| add(entity, Kind::Spot(light)));
    shown(scene, |entity, light| add(entity, Kind::Area(light)));
    shown(scene, |entity, light| add(entity, Kind::Sun(light)));
    world.query::<(Entity, &Camera)>().iter().for_each(|(e, camera)| add(e, Kind::Camera(*camera)));
    // The bits of a distance sort as the distance does.
    all.sort_by_cached_key(|icon| {
        (!session.selection.contains(world.id(icon.entity)), icon.position.distance(view.position).to_bits())
    });
    all.truncate(MOST_ICONS);
    all
}

/// Visits each `T` as the timeline has it.
fn shown<T: Component + Copy>(scene: &Scene, mut visit: impl FnMut(Entity, T)) {
    for (entity, authored) in &mut scene.world().query::<(Entity, &T)>() {
        visit(entity, scene.posed::<T>(entity).map_or(*authored, |posed| *posed));
    }
}

/// An area light's corners, and the first again.
fn outline(light: &AreaLight, transform: &DAffine3) -> [DVec3; 5] {
    let places = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
    places.map(|place| on_rectangle(light, transform, place.into()))
}

/// The area light whose outline is under the pointer, and the point of it.
fn outline_under(session: &Session, pointer: &Pointer) -> Option<(Entity, DVec3)> {
    let (scene, ray) = (session.active().scene(), pointer.ray());
    icons(session, pointer.viewport, &pointer.view, pointer.size).into_iter().find_map(|icon| {
        let Kind::Area(light) = icon.kind else { return None };
        let corners = outline(&light, &scene.world_transform(icon.entity));
        let nearest = |side: &[DVec3]| {
            let (along, across) =
                (side[1] - side[0], (side[1] - side[0]).reject_from(ray.at(1e3) - ray.at(0.0)));
            side[0]
                + along
                    * ((ray.at(0.0) - side[0]).dot(across) / across.length_squared().max(1e-30))
                        .clamp(0.0, 1.0)
        };
        let is_hit = |point: &DVec3| {
            pointer
                .view
                .project(*point, pointer.size)
                .is_some_and(|at| at.distance(pointer.pixel) <= OUTLINE_REACH)
        };
        let point = corners.windows(2).map(nearest).find(is_hit).filter(|_| !scene.is_locked(icon.entity))?;
        Some((icon.entity, point))
    })
}

fn on_screen(session: &Session, pointer: &Pointer) -> impl Iterator<Item = (Icon, DVec2)> {
    let icons = icons(session, pointer.viewport, &pointer.view, pointer.size).into_iter();
    icons
        .filter(|icon| !session.active().scene().is_locked(icon.entity))
        .filter_map(|icon| icon.pixel.map(|pixel| (icon, pixel)))
}

pub(super) fn under(session: &Session, pointer: &Pointer) -> Option<(Entity, DVec3)> {
    let misses = on_screen(session, pointer).map(|(icon, pixel)| (icon, pixel.distance(pointer.pixel)));
    let Some((icon, _)) = misses.filter(|(_, miss)| *miss <= ICON_RADIUS).min_by(|a, b| a.1.total_cmp(&b.1))
    else {
        return outline_under(session, pointer);
    };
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
            Kind::Point(PointLight { color, kelvin, .. })
            | Kind::Spot(SpotLight { color, kelvin, .. })
            | Kind::Area(AreaLight { color, kelvin, .. })
            | Kind::Sun(DirectionalLight { color, kelvin, .. }) => {
                Color::of_light(color * kelvin::color(kelvin))
            }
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
    if let Kind::Point(PointLight { radius, .. }) | Kind::Spot(SpotLight { radius, .. }) = icon.kind {
        if f64::from(radius) > short / SHAPE_PIXELS * ICON_RADIUS {
            overlay.circle(at, overlay.view().forward(), radius.into(), stroke);
        }
        if let Some(Ok(profile)) = scene.light_profile(icon.entity).filter(|_| selected) {
            draw_profile(overlay, profile, &transform, short * 2.0, stroke);
        }
    }
    match icon.kind {
        Kind::Area(light) => {
            overlay.polyline(outline(&light, &transform), stroke);
            overlay.arrow(at, at - transform.z_axis.normalize_or(-forward) * short, stroke);
        }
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

/// Its curves in two planes, as a maker's sheet has them, `length` from the lamp at their farthest.
fn draw_profile(overlay: &mut Overlay, profile: &Profile, transform: &DAffine3, length: f64, stroke: Stroke) {
    for side in [DVec3::X, DVec3::Y] {
        let point = |step: i32| {
            let (sin, cos) = f64::from(step * 2).to_radians().sin_cos();
            let way = side * sin + DVec3::NEG_Z * cos;
            let reach = f64::from(profile.toward(way.as_vec3())) * length;
            transform.translation + transform.transform_vector3(way).normalize_or_zero() * reach
        };
        overlay.polyline((0..=180).map(point), stroke);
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
        Kind::Area(_) => {
            fill(&[(-4.5, -7.0), (4.5, -7.0), (7.5, -1.0), (-7.5, -1.0)], color);
            fill(&[(-7.5, 0.5), (7.5, 0.5), (7.5, 6.0), (-7.5, 6.0)], color.faded(0.45));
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
