//! Dragging a corner of the selected walls: it stays on the floor, and lines up with the others.

use glam::{DAffine3, DVec3};
use longshot_ecs::Uuid;
use longshot_scene::components::Path;
use longshot_scene::timeline::point_in;
use longshot_scene::walls::Walls;

use super::aim::{self, Aim, Plan};
use crate::overlay::{Color, Overlay};
use crate::{Drag, Pointer, Press, Session};

struct CornerDrag {
    id: Uuid,
    frame: DAffine3,
    index: usize,
    start: DVec3,
    neighbours: Vec<DVec3>,
    plan: Plan,
    pressed: Pointer,
    aim: Option<Aim>,
}

/// With Ctrl or Shift the press is left to the path, which removes or lifts the point.
pub(super) fn press(session: &mut Session, Press { pointer, .. }: &Press) -> Option<Box<dyn Drag>> {
    session.viewports.get(pointer.viewport).filter(|viewport| viewport.shows.helpers)?;
    let (scene, keys) = (session.active().scene(), pointer.modifiers);
    let id = session.selection.primary().filter(|_| !keys.ctrl && !keys.shift)?;
    let entity = scene.world().entity(id).filter(|&own| !scene.is_locked(own) && !scene.is_hidden(own))?;
    let path = scene.world().cloned::<Path>(entity).filter(|_| scene.world().has::<Walls>(entity))?;
    let frame = scene.world_transform(entity);
    let mut corners: Vec<_> = path.points.iter().map(|point| frame.transform_point3(*point)).collect();
    let index = corners.iter().position(|corner| aim::misses(pointer, *corner) <= aim::REACH + 1.0)?;
    let (count, last) = (corners.len(), corners.len() - 1);
    let beside = [
        (index > 0 || path.closed).then_some(index + last),
        (index < last || path.closed).then_some(index + 1),
    ];
    let neighbours = beside.into_iter().flatten().map(|at| corners[at % count]).collect();
    let start = corners.remove(index);
    let mut plan = Plan::at(scene, start.y, Some(entity));
    plan.corners.extend(corners);
    session.active_mut().begin("Move Corner");
    Some(Box::new(CornerDrag { id, frame, index, start, neighbours, plan, pressed: *pointer, aim: None }))
}

impl Drag for CornerDrag {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, _: f64) {
        let has_left = self.aim.is_some() || pointer.pixel.distance(self.pressed.pixel) > 3.0;
        let Some(raw) = aim::on_plane(pointer, self.start, DVec3::Y).filter(|_| has_left) else { return };
        let aim = self.plan.aim(session, pointer, raw.with_y(self.start.y), self.neighbours.first().copied());
        let Some(point) = point_in(&self.frame, aim.point) else { return };
        let set = |path: &mut Path| {
            path.points.get_mut(self.index).into_iter().for_each(|own| *own = point.map(aim::dusted))
        };
        if session.active_mut().amend(|edit| edit.update(edit.require(self.id)?, set)).is_ok() {
            self.aim = Some(aim);
        }
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        super::close_step(session, self.aim.is_some_and(|aim| aim.point != self.start));
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        session.active_mut().cancel();
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        let Some(aim) = self.aim else { return };
        aim.draw(overlay);
        for other in &self.neighbours {
            overlay.label(
                other.midpoint(aim.point),
                session.units().length(other.distance(aim.point)),
                Color::WHITE,
            );
        }
    }
}
