//! Clicks and boxes. A press is a click until the pointer moves away, and then a box or a body drag.

use glam::{DVec2, DVec3};
use indexmap::IndexSet;
use longshot_ecs::{Entity, Uuid, World};
use rayon::prelude::*;

use super::body::BodyDrag;
use super::icons;
use super::options::Tool;
use super::typing::Typing;
use crate::input::Key;
use crate::overlay::{Color, Overlay, Shape};
use crate::picking::drawn_at;
use crate::selected::BATCH;
use crate::{Drag, Pointer, Press, Session};

/// A press that moves fewer pixels than this is a click.
const CLICK_SLOP: f64 = 4.0;

/// The icon or unlocked mesh under the pointer, and the point grabbed.
fn under(session: &Session, pointer: &Pointer) -> Option<(Entity, DVec3)> {
    let scene = session.active().scene();
    icons::under(session, pointer).or_else(|| {
        let hit = drawn_at(scene, &pointer.view, pointer.pixel, pointer.size, |e| !scene.is_locked(e))?;
        Some((hit.entity, hit.position))
    })
}

/// The model or prefab instance that an entity is a part of, else the entity.
fn whole(world: &World, entity: Entity) -> Entity {
    world.instance_root(entity).unwrap_or(entity)
}

/// What a click on an entity selects: the whole model, unless the selection is inside that model already.
fn chooser(session: &Session) -> impl Fn(Entity) -> Uuid {
    let world = session.active().world();
    let primary = session.selection.primary().and_then(|id| world.entity(id));
    let entered = primary.filter(|entity| world.is_part(*entity)).map(|part| whole(world, part));
    move |entity| {
        world.id(Some(whole(world, entity)).filter(|whole| Some(*whole) != entered).unwrap_or(entity))
    }
}

/// Whether a double click here would select something that is not selected yet.
pub(super) fn can_go_inside(session: &Session, pointer: &Pointer) -> bool {
    let world = session.active().world();
    under(session, pointer).is_some_and(|(e, _)| world.is_part(e) && !session.selection.contains(world.id(e)))
}

/// Selects what is under the pointer, unless that is selected already or there is nothing.
pub(crate) fn select_under(session: &mut Session, pointer: &Pointer) {
    let click = Click::new(session, &Press { pointer: *pointer, clicks: 1 });
    if let Some((id, _)) = click.target.filter(|_| !click.on_selection) {
        session.selection.set([id]);
    }
}

pub(super) struct Click {
    pressed: Pointer,
    /// What a click would select, and the point grabbed.
    target: Option<(Uuid, DVec3)>,
    /// Whether the press was on something selected, or under something selected.
    on_selection: bool,
    became: Option<Box<dyn Drag>>,
}

impl Click {
    pub(super) fn new(session: &Session, press: &Press) -> Self {
        let (world, under) = (session.active().world(), under(session, &press.pointer));
        let choose = |entity| if press.clicks >= 2 { world.id(entity) } else { chooser(session)(entity) };
        let is_selected = |entity| session.selection.contains(world.id(entity));
        Self {
            pressed: press.pointer,
            target: under.map(|(entity, point)| (choose(entity), point)),
            on_selection: under
                .is_some_and(|(entity, _)| is_selected(entity) || world.ancestors(entity).any(is_selected)),
            became: None,
        }
    }

    fn become_drag(&self, session: &mut Session) -> Box<dyn Drag> {
        match self.target.filter(|_| session.tools.current == Tool::Move) {
            Some((id, grabbed)) => {
                if !self.on_selection {
                    session.selection.set([id]);
                }
                Box::new(BodyDrag::new(session, grabbed, &self.pressed))
            }
            None => Box::new(BoxSelect { from: self.pressed.pixel, to: self.pressed }),
        }
    }
}

impl Drag for Click {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, dt: f64) {
        if self.became.is_none() && pointer.pixel.distance(self.pressed.pixel) >= CLICK_SLOP {
            self.became = Some(self.become_drag(session));
        }
        if let Some(drag) = &mut self.became {
            drag.update(session, pointer, dt);
        }
    }

    fn key(&mut self, session: &mut Session, key: Key) {
        let holds_a_body = session.tools.current == Tool::Move && self.target.is_some();
        if self.became.is_none() && holds_a_body && Typing::default().take(key) {
            self.became = Some(self.become_drag(session));
        }
        if let Some(drag) = &mut self.became {
            drag.key(session, key);
        }
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        let (id, modifiers) = (self.target.map(|(id, _)| id), self.pressed.modifiers);
        match self.became {
            Some(drag) => drag.finish(session),
            None if modifiers.ctrl => id.into_iter().for_each(|id| session.selection.toggle(id)),
            None if modifiers.shift => session.selection.extend(id),
            None => session.selection.set(id),
        }
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        if let Some(drag) = self.became {
            drag.cancel(session);
        }
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        if let Some(drag) = &self.became {
            drag.draw(session, overlay);
        }
    }
}

/// Selects all that reaches into a rectangle, seen or not, but for what is larger than that: the floor, or the room.
struct BoxSelect {
    from: DVec2,
    to: Pointer,
}

impl Drag for BoxSelect {
    fn update(&mut self, _: &mut Session, pointer: &Pointer, _: f64) {
        self.to = *pointer;
        self.to.pixel = pointer.pixel.clamp(DVec2::ZERO, pointer.size);
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        let (Pointer { view, size, pixel, modifiers, .. }, scene) = (self.to, session.active().scene());
        let corners = [self.from.min(pixel), self.from.max(pixel)];
        let meshes = scene.entities_in_rect(&view, size, corners);
        let (choose, longest) = (chooser(session), (corners[1] - corners[0]).max_element());
        let touched: IndexSet<_> = meshes.into_iter().filter(|e| !scene.is_locked(*e)).map(&choose).collect();
        let fits = |id: &Uuid| {
            scene
                .world()
                .entity(*id)
                .is_some_and(|entity| !scene.is_larger_in_view(entity, &view, size, longest))
        };
        let fitting: Vec<_> =
            Vec::from_iter(touched).into_par_iter().with_min_len(BATCH).filter(fits).collect();
        let icons = icons::within(session, &self.to, corners).into_iter().map(&choose);
        let found: IndexSet<_> = fitting.into_iter().chain(icons).collect();
        drop(choose);
        if modifiers.ctrl {
            let added: Vec<_> = found.iter().copied().filter(|id| !session.selection.contains(*id)).collect();
            session.selection.retain(|id| !found.contains(&id));
            session.selection.extend(added);
        } else if modifiers.shift {
            session.selection.extend(found);
        } else {
            session.selection.set(found);
        }
    }

    fn cancel(self: Box<Self>, _: &mut Session) {}

    fn draw(&self, _: &Session, overlay: &mut Overlay) {
        let (from, to) = (self.from.round() + 0.5, self.to.pixel.round() + 0.5);
        let points = vec![from, from.with_x(to.x), to, from.with_y(to.y), from];
        overlay.add(Shape::Polygon { points: points[..4].into(), color: Color::SELECTED.faded(0.12) });
        overlay.add(Shape::Polyline { points, stroke: Color::SELECTED.into() });
    }
}
