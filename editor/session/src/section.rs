//! A viewport's section plane: where it first goes, the commands that move it, and the faces that it cuts.

use glam::DVec3;
use longshot_scene::{Ray, Scene, Section, View};
use serde::Deserialize;
use serde_json::json;

use crate::control::MethodError;
use crate::overlay::{Color, Overlay, Shape, Stroke};
use crate::picking::{surface_along, visible_ray};
use crate::selected::selected_bounds;
use crate::{Command, CommandResult, Session, ViewportId};

/// Plans are cut this far above the floor: through doors and windows, and over most furniture.
pub(crate) const PLAN_HEIGHT: f64 = 1.2;
/// A floor has at least this much room over it.
const HEADROOM: f64 = 1.6;
const STEP: f64 = 0.25;
/// From the top of a piece of furniture, the floor is at most this far to one side.
const FURNITURE: f64 = 1.5;
/// A search for a storey gives up after this many surfaces.
const MOST_SURFACES: usize = 64;
const INK: Color = Color([0.13, 0.14, 0.17, 1.0]);
const SELECTED_INK: Color = Color([0.55, 0.33, 0.1, 1.0]);

pub(crate) fn register(session: &mut Session) {
    let normal = |session: &Session| session.viewports.active().section.map(|section| section.normal);
    let shift = |id: &str, label: &str, key: &str, metres: f64| {
        let run = move |session: &mut Session| {
            let section = session.viewports.active_mut().section.as_mut();
            section.into_iter().for_each(|section| section.point += section.normal * metres);
            Ok(())
        };
        Command::new(id, label, run)
            .keys(&[key])
            .needs(move |session| normal(session).is_some(), "there is no section")
    };
    let commands = [
        Command::new("section", "Section", toggle)
            .help("Cut away what is above the selection's floor, or the roof in the middle of the view.")
            .keys(&["Shift+X"])
            .checked(move |session| normal(session).is_some()),
        Command::new("section_upright", "Upright Section", upright)
            .help("Cut away what is in front of the selection, or the wall in the middle of the view."),
        shift("section_out", "Cut Away Less", "PageUp", STEP),
        shift("section_in", "Cut Away More", "PageDown", -STEP),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command.menu("View/Section").group(2)));
    session
        .hooks
        .document_replaced
        .push(|session| session.viewports.iter_mut().for_each(|own| own.section = None));

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Plane {
        point: Option<DVec3>,
        normal: Option<DVec3>,
    }
    session.add_method("section", |session, Plane { point, normal }| {
        let section = &mut session.viewports.main_mut().section;
        match (point, normal.unwrap_or(DVec3::Y).try_normalize()) {
            (Some(point), Some(normal)) if point.abs().max_element() <= 1e15 => {
                *section = Some(Section { point, normal })
            }
            (None, _) if normal.is_none() => {}
            _ => {
                return Err(MethodError::bad_parameter(
                    "a section needs a `point` within 1e15 m, and a `normal` with a length",
                ));
            }
        }
        Ok(json!(section.map(|Section { point, normal }| json!({"point": point, "normal": normal}))))
    });
}

fn toggle(session: &mut Session) -> CommandResult {
    if session.viewports.active_mut().section.take().is_some() {
        return Ok(());
    }
    let (scene, viewport) = (session.active().scene(), session.viewports.active());
    let point = match selected_bounds(session).non_empty() {
        Some(bounds) if bounds.size().y >= HEADROOM => {
            let top = bounds.centre().with_y(bounds.max.y + STEP);
            storey_under(scene, top)
                .filter(|floor| floor.y >= bounds.min.y)
                .unwrap_or(top.with_y(bounds.min.y))
        }
        Some(bounds) => bounds.centre().with_y(bounds.min.y),
        None => {
            let seen = session.placement_at(viewport.id, viewport.rect.size * 0.5);
            // A little way in, so that a wall that is seen from outside counts for the room behind it.
            let within =
                seen + viewport.view().forward().with_y(0.0).normalize_or_zero() * 0.5 + DVec3::Y * STEP;
            let below =
                || surface_along(scene, &Ray::new(within, DVec3::NEG_Y), |_| true).map(|own| own.position);
            storey_under(scene, within).or_else(below).unwrap_or(seen)
        }
    };
    let id = viewport.id;
    session.cut_plan(id, point);
    Ok(())
}

/// The first floor under a point that has something over it, far enough up to stand under.
fn storey_under(scene: &Scene, point: DVec3) -> Option<DVec3> {
    let cast = |from: DVec3, way: DVec3| surface_along(scene, &Ray::new(from + way * 1e-3, way), |_| true);
    let below = |point: DVec3| cast(point, DVec3::NEG_Y).map(|floor| floor.position);
    let has_room = |floor: &DVec3| cast(*floor, DVec3::Y).is_some_and(|ceiling| ceiling.distance >= HEADROOM);
    let first =
        std::iter::successors(below(point), |last| below(*last)).take(MOST_SURFACES).find(has_room)?;
    // That may be a table or a bed, with the floor beside it.
    let over = first + DVec3::Y * STEP;
    let beside = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].into_iter().filter_map(|way| {
        below(over + way * cast(over, way).map_or(FURNITURE, |wall| FURNITURE.min(0.9 * wall.distance)))
    });
    let floors = beside.filter(|floor| first.y - floor.y < HEADROOM && has_room(floor));
    Some(first.with_y(floors.fold(first.y, |lowest, floor| lowest.min(floor.y))))
}

fn upright(session: &mut Session) -> CommandResult {
    let viewport = session.viewports.active();
    let (view, size) = (View { section: None, ..viewport.view() }, viewport.rect.size);
    let back = DVec3::Y.cross(view.right()) * -1.0;
    let axis = back.abs().max_position();
    let normal = DVec3::AXES[axis] * back[axis].signum();
    let seen = || session.active().scene().cast_ray(&visible_ray(&view, size * 0.5, size), |_| true);
    let point = selected_bounds(session).non_empty().map(|bounds| bounds.centre());
    let point = point.or_else(|| seen().map(|hit| hit.position - normal * 2.0 * STEP));
    let point = point.unwrap_or(viewport.camera.pivot());
    session.viewports.active_mut().section = Some(Section { point: tidy(point), normal });
    Ok(())
}

fn tidy(point: DVec3) -> DVec3 {
    (point * 100.0).round() / 100.0
}

impl Session {
    /// Gives a viewport the section that shows the plan of the floor which has this point.
    pub(crate) fn cut_plan(&mut self, viewport: ViewportId, floor: DVec3) {
        let section = Section { point: tidy(floor + DVec3::Y * PLAN_HEIGHT), normal: DVec3::Y };
        self.viewports.get_mut(viewport).into_iter().for_each(|viewport| viewport.section = Some(section));
    }
}

/// Seen from the side that is left out, nothing can be in front of a cut face. So it needs no depth, and is an overlay.
pub(crate) fn draw(session: &Session, overlay: &mut Overlay) {
    let (view, size, scene) = (*overlay.view(), overlay.size(), session.active().scene());
    if view.section.is_none() || view.keeps(view.ray(size * 0.5, size).origin) {
        return;
    }
    for cut in scene.cuts(&view, size) {
        let mut line = std::iter::once(cut.entity).chain(scene.world().ancestors(cut.entity));
        let ink = if line.any(|link| session.selection.contains(scene.world().id(link))) {
            SELECTED_INK
        } else {
            INK
        };
        for face in cut.faces() {
            let before = overlay.shapes().len();
            overlay.polygon(&face, ink);
            // Faces are smoothed one by one, which would leave a hairline between two.
            if let Some(Shape::Polygon { points, .. }) = overlay.shapes().get(before) {
                let seams: Vec<_> = points.array_windows::<2>().map(|ends| ends.to_vec()).collect();
                seams.into_iter().for_each(|points| {
                    overlay.add(Shape::Polyline { points, stroke: Stroke::new(ink, 1.5) })
                });
            }
        }
        cut.edges().for_each(|[from, to]| overlay.line(from, to, Stroke::new(ink, 1.5)));
    }
}

#[cfg(test)]
mod tests {
    use longshot_scene::components::{Block, PointLight, Shape, Transform};

    use super::*;
    use crate::input::Key;
    use crate::test_editor::{TestEditor, assert_near};

    const FAR: DVec3 = DVec3::splat(1e9);

    /// A room whose floor is at `FAR`, with a crate in the middle and a lamp over that.
    fn furnished() -> TestEditor {
        let mut editor = TestEditor::new();
        let room = Block::new(Shape::Room, DVec3::new(8.0, 3.4, 8.0));
        editor.spawn("Room", None, (Transform::at(FAR + DVec3::Y * 1.5), room));
        editor.cube("Crate", FAR + DVec3::Y * 0.5);
        editor.spawn("Lamp", None, (Transform::at(FAR + DVec3::Y * 2.5), PointLight::default()));
        editor
    }

    #[test]
    fn a_section_takes_the_roof_off_for_clicks_boxes_and_placing() {
        let mut editor = furnished();
        editor.look(FAR + DVec3::new(0.0, 14.0, 1.0), FAR + DVec3::X);
        editor.run("view_top").unwrap();
        let at = |editor: &TestEditor, x: f64, z: f64| editor.pixel_of(FAR + DVec3::new(x, 0.0, z));
        editor.click(at(&editor, 0.4, 0.4));
        assert_eq!(editor.selected_paths(), ["Room"]);
        for selects in [true, false] {
            editor.tap(&[Key::LeftShift, Key::X]);
            assert_eq!(editor.view().section.unwrap().point.y, FAR.y + PLAN_HEIGHT);
            if selects {
                editor.run("section").unwrap();
                editor.selection.clear();
            }
        }
        editor.click(at(&editor, 0.0, 0.0));
        assert_eq!(editor.selected_paths(), ["Crate"]);
        editor.drag(at(&editor, -2.0, -2.0), at(&editor, 4.5, 2.0));
        assert_eq!(editor.selected_paths(), ["Crate"]);
        editor.drag(at(&editor, -4.5, -4.5), at(&editor, 4.5, 4.5));
        assert_eq!(editor.selection.len(), 2);
        assert_near(
            editor.placement_at(ViewportId::MAIN, at(&editor, 2.0, 1.0)),
            FAR + DVec3::new(2.0, 0.0, 1.0),
        );
        let in_wall = editor.pick(ViewportId::MAIN, at(&editor, 3.9, 0.0)).unwrap();
        assert_near(in_wall.position, FAR + DVec3::new(3.9, PLAN_HEIGHT, 0.0));

        editor.run("section_upright").unwrap();
        assert_eq!(editor.view().section.unwrap().normal, DVec3::Z);
        editor.new_scene();
        assert_eq!(editor.view().section, None);
    }

    #[test]
    fn a_box_indoors_leaves_the_room() {
        let mut editor = furnished();
        editor.look(FAR + DVec3::new(0.0, 1.2, 3.5), FAR + DVec3::Y * 0.5);
        let middle = editor.rect.size * 0.5;
        editor.drag(middle - 150.0, middle + 150.0);
        assert_eq!(editor.selected_paths(), ["Crate"]);
        editor.drag(middle + 200.0, middle + 250.0);
        assert!(editor.selection.is_empty());
    }
}
