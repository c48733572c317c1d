//! Drawing into a window that has already ended in this frame.
//!
//! Beginning it a second time would do, but ImGui aborts if the window was docked or undocked in between.
#![allow(unsafe_code, reason = "ImGui's binding has no way to a window's draw list by name")]

use std::ffi::CString;

use imgui::{Ui, sys};

/// Puts the current window back, even if drawing panics.
struct Restore(*mut sys::ImGuiWindow);

impl Drop for Restore {
    fn drop(&mut self) {
        // SAFETY: it is only made inside a frame, and holds what was current then.
        unsafe { (*sys::igGetCurrentContext()).CurrentWindow = self.0 }
    }
}

/// Makes the window of this title current for `draw`, which may add shapes but no widgets. Does nothing if
/// the window was not shown in this frame.
pub(crate) fn draw_into(_: &Ui, title: &str, draw: impl FnOnce()) {
    let title = CString::new(title).unwrap_or_default();
    // SAFETY: the `Ui` proves that a frame is open; windows live as long as the context, and the draw list
    // of an active one takes shapes until the frame is rendered.
    let _restore = unsafe {
        let window = sys::igFindWindowByName(title.as_ptr());
        if window.is_null() || !(*window).Active {
            return;
        }
        Restore(std::ptr::replace(&raw mut (*sys::igGetCurrentContext()).CurrentWindow, window))
    };
    draw();
}

/// Opens the next menu with its top left corner at `position`.
pub(super) fn place_next(_: &Ui, position: [f32; 2]) {
    // SAFETY: inside a frame.
    unsafe { sys::igSetNextWindowPos(position.into(), sys::ImGuiCond_Appearing as i32, sys::ImVec2::zero()) }
}
