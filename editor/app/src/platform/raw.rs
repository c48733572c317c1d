//! What is read from SDL without the sdl2 crate, which panics at text that is not UTF-8 and mangles such file names.
#![allow(unsafe_code, reason = "the binding gives no way to SDL's own bytes")]

use std::ffi::{CStr, c_char, c_int};
use std::path::PathBuf;

use sdl2::event::Event;
use sdl2::keyboard::Scancode;
use sdl2::sys::{self, SDL_EventType as Kind};

/// An event, as far as it is kept.
pub(super) enum Arrival {
    Text(String),
    Dropped(PathBuf),
    Other(Event),
}

/// The next event, after waiting for one up to `milliseconds`.
pub(super) fn next_event(_: &mut sdl2::EventPump, milliseconds: c_int) -> Option<Arrival> {
    let mut event = sys::SDL_Event { padding: [0; size_of::<sys::SDL_Event>()] };
    // SAFETY: the pump proves that this is SDL's thread, and SDL fills the event if it returns 1.
    unsafe { (sys::SDL_WaitEventTimeout(&raw mut event, milliseconds) == 1).then(|| read(event)) }
}

/// # Safety
/// `event` must be as SDL fills one, and must not be read again.
unsafe fn read(mut event: sys::SDL_Event) -> Arrival {
    // SAFETY: each member of the union is read only for its own type of event.
    unsafe {
        let is = |kind: Kind| event.type_ == kind as u32;
        if is(Kind::SDL_TEXTINPUT) {
            let bytes = event.text.text.map(|byte| byte as u8);
            return Arrival::Text(text(bytes.split(|byte| *byte == 0).next().unwrap_or_default()));
        } else if is(Kind::SDL_DROPFILE) {
            return Arrival::Dropped(path(take(event.drop.file)));
        } else if is(Kind::SDL_TEXTEDITING) {
            // The input method shows what is being composed, and SDL may cut it in the middle of a character.
            event.edit.text.fill(0);
        } else if is(Kind::SDL_KEYDOWN) || is(Kind::SDL_KEYUP) {
            // A newer SDL knows keys that the binding's enum does not.
            let scancode = (&raw mut event.key.keysym.scancode).cast::<i32>();
            if Scancode::from_i32(*scancode).is_none() {
                *scancode = 0;
            }
        }
    }
    Arrival::Other(Event::from_ll(event))
}

/// Where the pointer is from the window's corner, as the desktop has it. Wayland does not tell.
pub(super) fn pointer_in(window: &sdl2::video::Window) -> Option<[i32; 2]> {
    let ((left, top), mut x, mut y) = (window.position(), 0, 0);
    // SAFETY: the window proves that video has started, and SDL writes one number to each.
    unsafe { sys::SDL_GetGlobalMouseState(&raw mut x, &raw mut y) };
    (window.subsystem().current_video_driver() != "wayland").then_some([x - left, y - top])
}

pub(super) fn clipboard_text(_: &sdl2::clipboard::ClipboardUtil) -> String {
    // SAFETY: the argument proves that video has started, and the string is the caller's to free.
    text(&unsafe { take(sys::SDL_GetClipboardText()) })
}

/// # Safety
/// `string` must be null, or one that SDL allocated and nothing else frees.
unsafe fn take(string: *mut c_char) -> Vec<u8> {
    if string.is_null() {
        return Vec::new();
    }
    // SAFETY: as the caller promises.
    unsafe {
        let bytes = CStr::from_ptr(string).to_bytes().to_vec();
        sys::SDL_free(string.cast());
        bytes
    }
}

fn text(bytes: &[u8]) -> String {
    longshot_files::text(bytes).into_owned()
}

#[cfg(unix)]
fn path(bytes: Vec<u8>) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
}

#[cfg(not(unix))]
fn path(bytes: Vec<u8>) -> PathBuf {
    text(&bytes).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arrival(kind: u32, fill: impl FnOnce(&mut sys::SDL_Event)) -> Arrival {
        let mut event = sys::SDL_Event { padding: [0; size_of::<sys::SDL_Event>()] };
        event.type_ = kind;
        fill(&mut event);
        // SAFETY: the members that are not zero are filled as SDL would.
        unsafe { read(event) }
    }

    #[test]
    fn broken_text_and_unknown_keys_and_events_are_read() {
        let latin_1 = std::array::from_fn(|index| b"caf\xE9".get(index).map_or(0, |byte| *byte as c_char));
        let typed = arrival(Kind::SDL_TEXTINPUT as u32, |event| event.text.text = latin_1);
        assert!(matches!(typed, Arrival::Text(text) if text == "caf\u{FFFD}"));
        let composed = arrival(Kind::SDL_TEXTEDITING as u32, |event| event.edit.text = latin_1);
        assert!(matches!(composed, Arrival::Other(Event::TextEditing { .. })));
        // SAFETY: the number is written as a number, and is never read as the enum.
        let fill = |event: &mut sys::SDL_Event| unsafe { *(&raw mut event.key.keysym.scancode).cast() = 400 };
        let pressed = arrival(Kind::SDL_KEYDOWN as u32, fill);
        assert!(matches!(pressed, Arrival::Other(Event::KeyDown { scancode: None, .. })));
        assert!(matches!(arrival(0x207, |_| {}), Arrival::Other(Event::Unknown { type_: 0x207, .. })));
    }

    #[test]
    #[cfg(unix)]
    fn a_dropped_file_keeps_the_bytes_of_its_name() {
        // SAFETY: a terminated string, copied by SDL's allocator.
        let name = unsafe { sys::SDL_strdup(c"/caf\xE9.glb".as_ptr()) };
        let Arrival::Dropped(path) = arrival(Kind::SDL_DROPFILE as u32, |event| event.drop.file = name)
        else {
            panic!("it is not a drop");
        };
        assert_eq!(path.as_os_str().as_encoded_bytes(), b"/caf\xE9.glb");
    }
}
