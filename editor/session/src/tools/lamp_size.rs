//! The handles that size the selected lamp: on a rectangle's sides and corners, and on the rim of a ball.

use glam::{DAffine3, DVec2, DVec3};
use longshot_ecs::{Entity, Uuid, Value};
use longshot_scene::components::{AreaLight, PointLight, SpotLight};
use longshot_scene::{Scene, View};

use super::options::snap;
use crate::overlay::{Color, Overlay, Shape, pixel_size};
use crate::selected::step_name;
use crate::timeline::playhead::Playhead;
use crate::{Drag, Pointer, Press, Session, ViewportId};

/// How many pixels a press may miss a handle by.
const REACH: f64 = 7.0;
/// No handle is fewer pixels than this from the lamp's icon.
const CLEARANCE: f64 = 22.0;
/// In metres.
const LEAST_SIDE: f64 = 0.001;

#[derive(Clone, Copy)]
struct Handle {
    at: DVec3,
    property: &'static str,
    /// A rectangle's sides, or a radius and 0.
    size: DVec2,
    /// How far the handle moves for each metre of those. Zero for one that it leaves alone.
    ways: [DVec3; 2],
}

/// Where a point of an area light is, given from −1 to 1 across and up.
pub(super) fn on_rectangle(light: &AreaLight, transform: &DAffine3, place: DVec2) -> DVec3 {
    transform.transform_point3((place * light.size.as_dvec2() / 2.0).extend(0.0))
}

fn handles_of(scene: &Scene, lamp: Entity, view: &View, size: DVec2) -> Vec<Handle> {
    let transform = scene.world_transform(lamp);
    let centre = transform.translation;
    let spot = scene.posed::<SpotLight>(lamp).map(|spot| ("SpotLight.radius", spot.radius));
    let ball =
        spot.or_else(|| scene.posed::<PointLight>(lamp).map(|point| ("PointLight.radius", point.radius)));
    if let Some((property, radius)) = ball {
        // Down and to the left, where the tools' arrows seldom are.
        let (way, radius) = ((view.right() + view.up()).normalize() * -1.0, f64::from(radius));
        let at = centre + way * radius.max(CLEARANCE * pixel_size(view, size, centre));
        let handle = Handle { at, property, size: DVec2::X * radius, ways: [way, DVec3::ZERO] };
        return view.project(centre, size).map(|_| handle).into_iter().collect();
    }
    let Some(light) = scene.posed::<AreaLight>(lamp) else { return Vec::new() };
    let handle = |place: DVec2| Handle {
        at: on_rectangle(&light, &transform, place),
        property: "AreaLight.size",
        size: light.size.as_dvec2(),
        ways: [transform.x_axis * place.x / 2.0, transform.y_axis * place.y / 2.0],
    };
    let is_clear = |handle: &Handle| {
        let pixels = view.project(handle.at, size).zip(view.project(centre, size));
        pixels.is_none_or(|(own, icon)| own.distance(icon) >= CLEARANCE)
    };
    let places = (0..9).filter(|&n| n != 4).map(|n| DVec2::new(f64::from(n % 3), f64::from(n / 3)) - 1.0);
    places.map(handle).filter(is_clear).collect()
}

/// The one selected lamp, if it may be dragged, and its handles.
fn handles(session: &Session, viewport: ViewportId, view: &View, size: DVec2) -> Option<(Uuid, Vec<Handle>)> {
    session.viewports.get(viewport).filter(|viewport| viewport.shows.helpers)?;
    let (scene, id) =
        (session.active().scene(), session.selection.primary().filter(|_| session.selection.len() == 1)?);
    let lamp = scene.world().entity(id).filter(|&lamp| !scene.is_hidden(lamp) && !scene.is_locked(lamp))?;
    Some((id, handles_of(scene, lamp, view, size)))
}

/// The tool's own gizmo comes first.
fn under(session: &Session, pointer: &Pointer) -> Option<(Uuid, Handle)> {
    let (lamp, handles) = handles(session, pointer.viewport, &pointer.view, pointer.size)?;
    let miss = |handle: Handle| {
        Some((handle, pointer.view.project(handle.at, pointer.size)?.distance(pointer.pixel)))
    };
    let (nearest, miss) = handles.into_iter().filter_map(miss).min_by(|a, b| a.1.total_cmp(&b.1))?;
    (miss <= REACH && !session.is_on_gizmo(pointer)).then_some((lamp, nearest))
}

pub(super) fn draw(session: &Session, overlay: &mut Overlay) {
    let pointer = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport());
    let hot = pointer.and_then(|pointer| under(session, &pointer)).map(|(_, handle)| handle.at);
    let all = handles(session, overlay.viewport(), overlay.view(), overlay.size());
    for handle in all.into_iter().flat_map(|(_, handles)| handles) {
        let (radius, color) = if hot == Some(handle.at) { (5.0, Color::HOT) } else { (3.5, Color::SELECTED) };
        overlay.dot(handle.at, radius, color);
    }
}

pub(super) fn press(session: &mut Session, Press { pointer, .. }: &Press) -> Option<Box<dyn Drag>> {
    let (lamp, handle) = under(session, pointer)?;
    let (playhead, name) =
        (Playhead::of_ids(session, [lamp].into_iter()), step_name(session, "Resize", [lamp].into_iter()));
    session.active_mut().begin(&name);
    Some(Box::new(Resizing {
        lamp,
        handle,
        playhead,
        pressed: *pointer,
        pixel: pointer.pixel,
        size: handle.size,
    }))
}

impl Handle {
    fn is_radius(&self) -> bool {
        self.size.y == 0.0
    }

    /// The change of size that would bring the handle under the pointer. `None` if it is seen end on.
    fn reaching(&self, pointer: &Pointer) -> Option<DVec2> {
        let ([x, y], ray) = (self.ways, pointer.ray());
        let moves = DVec2::new(f64::from(x != DVec3::ZERO), f64::from(y != DVec3::ZERO));
        let normal = match moves == DVec2::ONE {
            true => x.cross(y),
            false => pointer.view.forward().reject_from(x + y),
        };
        let offset = ray.at(ray.meets_plane(self.at, normal.try_normalize()?)?) - self.at;
        let along =
            |way: DVec3| if way == DVec3::ZERO { 0.0 } else { offset.dot(way) / way.length_squared() };
        Some(DVec2::new(along(x), along(y)))
    }
}

struct Resizing {
    lamp: Uuid,
    handle: Handle,
    playhead: Playhead,
    pressed: Pointer,
    pixel: DVec2,
    size: DVec2,
}

impl Drag for Resizing {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, _: f64) {
        let (handle, has_left) =
            (self.handle, self.pixel != self.pressed.pixel || pointer.pixel != self.pixel);
        self.pixel = pointer.pixel;
        let Some((from, to)) =
            handle.reaching(&self.pressed).zip(handle.reaching(pointer)).filter(|_| has_left)
        else {
            return;
        };
        let (grid, least) = (
            snap(session, pointer).map(|snap| snap.metres),
            if handle.is_radius() { 0.0 } else { LEAST_SIDE },
        );
        let resized = |axis: usize| match (handle.size[axis] + to[axis] - from[axis], grid) {
            _ if handle.ways[axis] == DVec3::ZERO => handle.size[axis],
            (size, Some(step)) => ((size / step).round() * step).max(least),
            (size, None) => size.max(least),
        };
        let size = DVec2::new(resized(0), resized(1));
        let value =
            if handle.is_radius() { Value::from(size.x) } else { Value::from(size.to_array().to_vec()) };
        let set = |edit: &mut longshot_ecs::Edit| {
            self.playhead.set_property(edit, edit.require(self.lamp)?, handle.property, &value)
        };
        if size != self.size && session.active_mut().amend(set).is_ok() {
            self.size = size;
            self.playhead.hold(session, handle.property);
        }
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        if self.size == self.handle.size {
            session.active_mut().cancel()
        } else {
            session.active_mut().commit()
        }
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        session.active_mut().cancel();
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        let [x, y] = self.size.to_array().map(|side| session.units().length(side));
        let text = if self.handle.is_radius() { format!("Radius {x}") } else { format!("{x} × {y}") };
        let at = self.pixel + DVec2::new(20.0, 22.0);
        overlay.add(Shape::Text { at, anchor: DVec2::ZERO, text, color: Color::WHITE });
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;
    use longshot_scene::components::Transform;

    use super::*;
    use crate::input::Key;
    use crate::test_editor::TestEditor;

    const FAR: DVec3 = DVec3::splat(1e9);

    #[test]
    fn an_area_light_is_picked_by_its_outline_and_sized_by_its_sides_and_corners() {
        let mut editor = TestEditor::new();
        let stretched = Transform { scale: DVec3::new(2.0, 1.0, 1.0), ..Transform::at(FAR) };
        editor.spawn("Panel", None, (stretched, AreaLight::default()));
        editor.look(FAR + DVec3::new(1.0, 1.0, 4.0), FAR);
        let at = |editor: &TestEditor, x: f64, y: f64| editor.pixel_of(FAR + DVec3::new(x, y, 0.0));
        let size = |editor: &TestEditor| editor.world().query::<&AreaLight>().iter().next().unwrap().size;
        editor.click(at(&editor, 0.6, 0.2));
        assert!(editor.selection.is_empty());
        editor.click(at(&editor, 0.6, 0.5));
        assert_eq!(editor.selected_paths(), ["Panel"]);

        editor.drag(at(&editor, -1.0, 0.0), at(&editor, -1.5, 0.0));
        assert!(size(&editor).abs_diff_eq(Vec2::new(1.5, 1.0), 1e-3), "{}", size(&editor));
        editor.drag(at(&editor, 1.5, -0.5), at(&editor, 0.5, -1.0));
        assert!(size(&editor).abs_diff_eq(Vec2::new(0.5, 2.0), 1e-3), "{}", size(&editor));
        editor.start_drag(at(&editor, 0.0, 1.0), at(&editor, 0.0, -1.0));
        assert_eq!(size(&editor).y, LEAST_SIDE as f32);
        editor.tap(&[Key::Escape]);
        editor.release(crate::input::Button::Left);
        (0..2).for_each(|_| editor.run("undo").unwrap());
        assert_eq!(size(&editor), Vec2::ONE);
    }

    #[test]
    fn a_radius_follows_its_handle() {
        let mut editor = TestEditor::new();
        let bulb = PointLight { radius: 0.5, ..PointLight::default() };
        editor.spawn("Bulb", None, (Transform::at(FAR), bulb));
        editor.look(FAR + DVec3::Z * 4.0, FAR);
        editor.click(editor.pixel_of(FAR));
        let rim = |radius: f64| editor.pixel_of(FAR - DVec3::new(1.0, 1.0, 0.0).normalize() * radius);
        let (from, to) = (rim(0.5), rim(0.8));
        editor.drag(from, to);
        let radius = editor.world().query::<&PointLight>().iter().next().unwrap().radius;
        assert!((radius - 0.8).abs() < 1e-3, "{radius}");
    }
}
