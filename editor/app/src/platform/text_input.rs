//! SDL's text input, which is on only round a text field: while it is, an input method takes the fly keys.
#![allow(unsafe_code, reason = "the binding's event watch panics at text that is not UTF-8")]

use std::ffi::{c_int, c_void};

use sdl2::keyboard::{Keycode, Mod, TextInputUtil};
use sdl2::sys::{self, SDL_EventType as Kind};

/// After this many frames with no field and no queued events, none is about to appear.
const FRAMES_TO_STOP: u8 = 3;

pub(super) struct TextInput {
    sdl: TextInputUtil,
    has_field: bool,
    quiet_frames: u8,
}

impl TextInput {
    pub(super) fn new(video: &sdl2::VideoSubsystem) -> Self {
        let sdl = video.text_input();
        sdl.stop();
        // SAFETY: the function takes no data, and SDL forgets it on quitting.
        unsafe { sys::SDL_AddEventWatch(Some(expect_typing), std::ptr::null_mut()) };
        Self { sdl, has_field: false, quiet_frames: 0 }
    }

    pub(super) fn is_on(&self) -> bool {
        self.sdl.is_active()
    }

    /// Call once a frame. Stopping drops queued text, so that waits while `busy`. Returns whether it needs another
    /// frame.
    pub(super) fn follow(&mut self, has_field: bool, busy: bool) -> bool {
        if has_field && !self.has_field {
            self.sdl.start();
        }
        self.has_field = has_field;
        self.quiet_frames = if has_field || busy || !self.is_on() { 0 } else { self.quiet_frames + 1 };
        if self.quiet_frames == FRAMES_TO_STOP {
            self.sdl.stop();
        }
        self.is_on() && !has_field
    }
}

/// SDL makes text of a key as it queues it, which during a slow frame is before the field that an earlier click or
/// shortcut opens. So text is let through from that event on.
unsafe extern "C" fn expect_typing(_: *mut c_void, event: *mut sys::SDL_Event) -> c_int {
    let function_keys = Keycode::F1.into_i32()..=Keycode::F12.into_i32();
    // SAFETY: SDL passes a whole event, and each member of the union is read only for its own type.
    unsafe {
        let may_open_field = if (*event).type_ == Kind::SDL_KEYDOWN as u32 {
            super::keys::is_shortcut(Mod::from_bits_truncate((*event).key.keysym.mod_))
                || function_keys.contains(&(*event).key.keysym.sym)
        } else {
            (*event).type_ == Kind::SDL_MOUSEBUTTONUP as u32
                && u32::from((*event).button.button) == sys::SDL_BUTTON_LEFT
        };
        // A screen keyboard must not come up at every click.
        let no = sys::SDL_bool::SDL_FALSE;
        if may_open_field && sys::SDL_IsTextInputActive() == no && sys::SDL_HasScreenKeyboardSupport() == no {
            sys::SDL_StartTextInput();
        }
    }
    0
}
