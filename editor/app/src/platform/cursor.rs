//! The mouse cursor: its shape, and its capture while the camera has the mouse.

use glam::DVec2;
use imgui::MouseCursor as Shape;
use longshot_session::input::{CursorRequest, Event, Input};
use sdl2::mouse::{Cursor, SystemCursor};

use super::Window;

#[derive(Default)]
pub(super) struct CursorState {
    captured: bool,
    /// SDL shows a cursor only while it is kept.
    shown: Option<(Shape, Option<Cursor>)>,
}

impl Window {
    /// Does what the session asks with the cursor.
    pub(crate) fn move_cursor(&mut self, request: CursorRequest, input: &mut Input) {
        let mouse = self.sdl.mouse();
        let warp =
            |to: DVec2| mouse.warp_mouse_in_window(&self.raw, to.x.round() as i32, to.y.round() as i32);
        match request {
            CursorRequest::Capture { relative } => {
                mouse.set_relative_mouse_mode(relative);
                if relative && !mouse.relative_mouse_mode() {
                    input.push(Event::RelativeMouseRefused);
                }
                self.raw.set_mouse_grab(true);
                self.cursor.captured = true;
            }
            CursorRequest::Warp(to) => warp(to),
            CursorRequest::Release(at) => {
                // Warping after leaving relative mode would report a large false movement.
                warp(at);
                mouse.set_relative_mouse_mode(false);
                self.raw.set_mouse_grab(false);
                self.cursor.captured = false;
            }
        }
        mouse.show_cursor(!self.cursor.captured);
    }

    /// Gives the cursor the shape that the panels ask for; `None` hides it.
    pub(crate) fn shape_cursor(&mut self, shape: Option<Shape>) {
        self.sdl.mouse().show_cursor(shape.is_some() && !self.cursor.captured);
        let current = self.cursor.shown.as_ref().map(|shown| shown.0);
        let Some(shape) = shape.filter(|_| shape != current) else { return };
        let cursor = Cursor::from_system(match shape {
            Shape::Arrow => SystemCursor::Arrow,
            Shape::TextInput => SystemCursor::IBeam,
            Shape::ResizeAll => SystemCursor::SizeAll,
            Shape::ResizeNS => SystemCursor::SizeNS,
            Shape::ResizeEW => SystemCursor::SizeWE,
            Shape::ResizeNESW => SystemCursor::SizeNESW,
            Shape::ResizeNWSE => SystemCursor::SizeNWSE,
            Shape::Hand => SystemCursor::Hand,
            Shape::NotAllowed => SystemCursor::No,
        });
        let cursor = cursor.ok().inspect(Cursor::set);
        self.cursor.shown = Some((shape, cursor));
    }

    pub(super) fn is_captured(&self) -> bool {
        self.cursor.captured
    }
}
