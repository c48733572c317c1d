//! Where features join the session's frame without the session knowing them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec2;
use longshot_scene::{Ray, View};

use crate::input::{Key, Modifiers};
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

    /// A key was pressed meanwhile. Enter is not passed on: it finishes the drag.
    fn key(&mut self, _session: &mut Session, _key: Key) {}

    fn finish(self: Box<Self>, session: &mut Session);

    /// Escape, focus loss or a hidden viewport: put everything back.
    fn cancel(self: Box<Self>, session: &mut Session);

    fn draw(&self, _session: &Session, _overlay: &mut Overlay) {}
}

/// The drag of a press that has done its work already. It keeps the rest of the click from the selection.
pub struct Clicked;

impl Drag for Clicked {
    fn update(&mut self, _: &mut Session, _: &Pointer, _: f64) {}
    fn finish(self: Box<Self>, _: &mut Session) {}
    fn cancel(self: Box<Self>, _: &mut Session) {}
}

type OnStep = dyn FnMut(&mut Session, f64);
type OnOverlay = dyn FnMut(&Session, &mut Overlay);
pub(crate) type OnPress = dyn FnMut(&mut Session, &Press) -> Option<Box<dyn Drag>>;
type OnEscape = dyn FnMut(&mut Session) -> bool;
type OnPaste = dyn FnMut(&mut Session, &str) -> Option<CommandResult>;
type OnEvent = dyn FnMut(&mut Session);

/// Closures that the session calls, each list in order. A closure owns what is moved into it, and several share a
/// [`State`](crate::State).
#[derive(Default)]
#[non_exhaustive]
pub struct Hooks {
    /// Once a frame, after the camera and tools, with the seconds since the last.
    pub step: HookList<OnStep>,
    /// For each viewport that shows helpers.
    pub overlay: HookList<OnOverlay>,
    /// Asked after the tool in hand, and before the gizmo and selection. One takes a press by returning its drag.
    pub pointer: HookList<OnPress>,
    /// Escape while the mouse is free; the first to return true uses it up.
    pub escape: HookList<OnEscape>,
    /// Asked before the text is taken for entities. One takes text that it knows by returning what came of it.
    pub(crate) paste: HookList<OnPaste>,
    pub document_replaced: HookList<OnEvent>,
    pub shut_down: HookList<OnEvent>,
}

/// One of the lists of [`Hooks`]. A hook that brings about its own event is not called again from within itself.
pub struct HookList<F: ?Sized>(Vec<Rc<RefCell<F>>>);

impl<F: ?Sized> Default for HookList<F> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Each list has a `push` of its own, so that a closure's argument types are inferred.
macro_rules! push {
    ($($signature:tt)*) => {
        impl HookList<dyn $($signature)*> {
            pub fn push(&mut self, hook: impl $($signature)* + 'static) {
                self.0.push(Rc::new(RefCell::new(hook)));
            }
        }
    };
}

push!(FnMut(&mut Session, f64));
push!(FnMut(&Session, &mut Overlay));
push!(FnMut(&mut Session, &Press) -> Option<Box<dyn Drag>>);
push!(FnMut(&mut Session) -> bool);
push!(FnMut(&mut Session, &str) -> Option<CommandResult>);
push!(FnMut(&mut Session));

impl HookList<OnOverlay> {
    pub(crate) fn draw(&self, session: &Session, overlay: &mut Overlay) {
        self.0
            .iter()
            .filter_map(|hook| hook.try_borrow_mut().ok())
            .for_each(|mut hook| hook(session, overlay));
    }
}

impl Session {
    /// Calls each hook of a list until one gives an answer.
    pub(crate) fn ask_hooks<F: ?Sized, R>(
        &mut self,
        list: fn(&Hooks) -> &HookList<F>,
        mut call: impl FnMut(&mut F, &mut Self) -> Option<R>,
    ) -> Option<R> {
        (0..list(&self.hooks).0.len()).find_map(|index| {
            let hook = list(&self.hooks).0.get(index)?.clone();
            call(&mut *hook.try_borrow_mut().ok()?, self)
        })
    }

    pub(crate) fn call_hooks<F: ?Sized>(
        &mut self,
        list: fn(&Hooks) -> &HookList<F>,
        call: impl Fn(&mut F, &mut Self),
    ) {
        self.ask_hooks(list, |hook, session| {
            call(hook, session);
            None::<()>
        });
    }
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

#[cfg(test)]
mod tests {
    use crate::State;
    use crate::test_editor::TestEditor;

    #[test]
    fn a_hook_keeps_what_it_owns_and_is_not_called_from_within_itself() {
        let (mut editor, seen, mut scenes) = (TestEditor::new(), State::<u32>::default(), 0);
        editor.hooks.document_replaced.push(move |session| {
            scenes += 1;
            session.new_scene();
            session[seen] = scenes;
        });
        editor.new_scene();
        editor.new_scene();
        assert_eq!(editor[seen], 2);
    }
}
