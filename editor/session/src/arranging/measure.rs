//! The tape measure: two clicks or a drag, each end snapping to geometry.

use glam::{DVec2, DVec3};

use crate::landmarks::Landmark;
use crate::overlay::{Color, Overlay, Shape};
use crate::tools::dimensions;
use crate::{Drag, Pointer, Session, State, ViewportTool};

const ID: &str = "tape_measure";
/// A press that moves fewer pixels than this is a click.
const CLICK_SLOP: f64 = 4.0;

/// What has been measured since the tool was picked up.
#[derive(Default)]
struct Tape {
    done: Vec<[DVec3; 2]>,
    from: Option<DVec3>,
}

pub(super) fn register(session: &mut Session) {
    let tape = State::<Tape>::default();
    let tool = ViewportTool::new(ID, "Measure", move |session, press| {
        let is_first = session[tape].from.is_none();
        if is_first {
            session[tape].from = Some(Landmark::or_place(session, &press.pointer).position);
        }
        Some(Box::new(Pull { tape, pressed: press.pointer.pixel, pointer: press.pointer, is_first }))
    });
    let help =
        "Click two points, or drag between them. They snap to vertices and edges, unless Ctrl is down.";
    session.add_tool(tool.help(help).overlay(move |session, overlay| draw(session, &session[tape], overlay)));
    if let Some(command) = session.commands.get(ID).cloned() {
        session.commands.add(command.menu("Arrange").group(40).keys(&["M"]));
    }
    session
        .hooks
        .escape
        .push(move |session| session[tape].from.take().inspect(|_| session.request_frame()).is_some());
    session.hooks.step.push(move |session, _| {
        if session.tool_in_hand() != Some(ID)
            && (session[tape].from.is_some() || !session[tape].done.is_empty())
        {
            session[tape] = Tape::default();
        }
    });
}

/// A press with the tape in hand. Its release is the second end, unless it was a click on the first.
struct Pull {
    tape: State<Tape>,
    pressed: DVec2,
    pointer: Pointer,
    is_first: bool,
}

impl Drag for Pull {
    fn update(&mut self, _: &mut Session, pointer: &Pointer, _: f64) {
        self.pointer = *pointer;
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        if self.is_first && self.pointer.pixel.distance(self.pressed) < CLICK_SLOP {
            return;
        }
        let Some(from) = session[self.tape].from.take() else { return };
        let to = end(session, from, &self.pointer).position;
        session[self.tape].done.push([from, to]);
        let length = |metres| session.units().length(metres);
        let [x, y, z] = (to - from).abs().to_array().map(length);
        session.notify(format!("Measured {} (X {x}, Y {y}, Z {z})", length(from.distance(to))));
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        session[self.tape].from = None;
    }
}

/// With Shift, only the longest of its three legs is kept.
fn end(session: &Session, from: DVec3, pointer: &Pointer) -> Landmark {
    let mark = Landmark::or_place(session, pointer);
    let way = mark.position - from;
    let straight = from + way * DVec3::AXES[way.abs().max_position()];
    if pointer.modifiers.shift { Landmark { position: straight, ..mark } } else { mark }
}

fn draw(session: &Session, tape: &Tape, overlay: &mut Overlay) {
    let pointer = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport());
    let mark = pointer
        .map(|at| tape.from.map_or_else(|| Landmark::or_place(session, &at), |from| end(session, from, &at)));
    let open = tape.from.zip(mark).map(|(from, mark)| [from, mark.position]);
    if let Some([from, to]) = open.or(tape.done.last().copied()) {
        // Across the ground first, and then up. A leg that is all but the whole, or all but nothing, says no more.
        let corners = [from, from.with_x(to.x), to.with_y(from.y), to];
        for (leg, axis) in corners.windows(2).zip([0, 2, 1]) {
            if (0.05..0.998).contains(&(leg[0].distance(leg[1]) / from.distance(to))) {
                dimensions::draw(
                    session,
                    overlay,
                    [leg[0], leg[1]],
                    (["X ", "Y ", "Z "][axis], None),
                    Color::AXES[axis],
                );
            }
        }
    }
    for &ends in tape.done.iter().chain(&open).filter(|[from, to]| from != to) {
        dimensions::draw(session, overlay, ends, ("", None), Color::HOT);
    }
    tape.from.into_iter().for_each(|from| overlay.dot(from, 3.0, Color::HOT));
    mark.into_iter().for_each(|mark| mark.draw(overlay));
    if let Some(pointer) = pointer.filter(|_| tape.from.is_none() && tape.done.is_empty()) {
        let (at, text) = (pointer.pixel + DVec2::new(20.0, 22.0), "Click where to measure from".into());
        overlay.add(Shape::Text { at, anchor: DVec2::ZERO, text, color: Color::WHITE });
    }
}
