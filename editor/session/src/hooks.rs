//! Where features join the session's frame without the session knowing them.

use std::sync::Arc;

use glam::DVec2;
use longshot_scene::{Ray, View};

use crate::input::Modifiers;
use crate::overlay::Overlay;
use crate::{CommandResult, Session, ViewportId};

/// The pointer in a viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pointer {
    pub viewport: ViewportId,
    pub view: View,
    /// Of the viewport, in logical pixels.
    pub size: DVec2,
    /// From the viewport's top left corner. A drag can take it outside.
    pub pixel: DVec2,
    pub modifiers: Modifiers,
}

impl Pointer {
    pub fn ray(&self) -> Ray {
        self.view.ray(self.pixel, self.size)
    }
}

/// A press of the left button in a viewport that the camera did not want.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Press {
    pub pointer: Pointer,
    /// 2 for the second press of a double click.
    pub clicks: u8,
}

/// What owns the mouse from a press to its release. Exactly one of `finish` and `cancel` is called.
pub trait Drag {
    /// Called once a frame, and once more before `finish`.
    fn update(&mut self, session: &mut Session, pointer: &Pointer, dt: f64);

    fn finish(self: Box<Self>, session: &mut Session);

    /// Escape, focus loss or a hidden viewport: put everything back.
    fn cancel(self: Box<Self>, session: &mut Session);

    fn draw(&self, _session: &Session, _overlay: &mut Overlay) {}
}

/// Takes a press by returning the drag that it starts.
pub type PressHook = fn(&mut Session, &Press) -> Option<Box<dyn Drag>>;

/// Takes pasted text that it knows by returning what came of it.
pub(crate) type PasteHook = fn(&mut Session, &str) -> Option<CommandResult>;

/// Functions that the session calls, each list in order.
#[derive(Default)]
#[non_exhaustive]
pub struct Hooks {
    /// Once a frame, after the camera and tools, with the seconds since the last.
    pub step: Vec<fn(&mut Session, f64)>,
    /// For each viewport that shows helpers.
    pub overlay: Vec<fn(&Session, &mut Overlay)>,
    /// Asked before the gizmo and selection.
    pub pointer: Vec<PressHook>,
    /// Escape while the mouse is free; the first to return true uses it up.
    pub escape: Vec<fn(&mut Session) -> bool>,
    /// Asked before the text is taken for entities.
    pub(crate) paste: Vec<PasteHook>,
    pub document_replaced: Vec<fn(&mut Session)>,
    pub shut_down: Vec<fn(&mut Session)>,
}

/// Wakes a sleeping editor from any thread, so that it takes a step.
#[derive(Clone, Default)]
pub struct Waker(pub(crate) Arc<std::sync::OnceLock<Box<dyn Fn() + Send + Sync>>>);

impl Waker {
    pub fn wake(&self) {
        if let Some(wake) = self.0.get() {
            wake();
        }
    }
}
