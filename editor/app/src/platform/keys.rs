//! SDL's keys as Dear ImGui's.

use imgui::Key as Ui;
use sdl2::keyboard::{Keycode as Sdl, Mod, Scancode};

#[rustfmt::skip]
const KEYS: &[(Sdl, Ui)] = &[
    (Sdl::TAB, Ui::Tab), (Sdl::LEFT, Ui::LeftArrow), (Sdl::RIGHT, Ui::RightArrow), (Sdl::UP, Ui::UpArrow),
    (Sdl::DOWN, Ui::DownArrow), (Sdl::PAGEUP, Ui::PageUp), (Sdl::PAGEDOWN, Ui::PageDown), (Sdl::HOME, Ui::Home),
    (Sdl::END, Ui::End), (Sdl::INSERT, Ui::Insert), (Sdl::DELETE, Ui::Delete), (Sdl::BACKSPACE, Ui::Backspace),
    (Sdl::SPACE, Ui::Space), (Sdl::RETURN, Ui::Enter), (Sdl::KP_ENTER, Ui::KeypadEnter), (Sdl::ESCAPE, Ui::Escape),
    (Sdl::LCTRL, Ui::LeftCtrl), (Sdl::LSHIFT, Ui::LeftShift), (Sdl::LALT, Ui::LeftAlt), (Sdl::LGUI, Ui::LeftSuper),
    (Sdl::RCTRL, Ui::RightCtrl), (Sdl::RSHIFT, Ui::RightShift), (Sdl::RALT, Ui::RightAlt), (Sdl::RGUI, Ui::RightSuper),
    (Sdl::APPLICATION, Ui::Menu), (Sdl::COMMA, Ui::Comma), (Sdl::MINUS, Ui::Minus), (Sdl::PERIOD, Ui::Period),
    (Sdl::SLASH, Ui::Slash), (Sdl::EQUALS, Ui::Equal), (Sdl::LEFTBRACKET, Ui::LeftBracket),
    (Sdl::RIGHTBRACKET, Ui::RightBracket),
];

/// Runs that both libraries number consecutively: the first of each, and how many follow.
const RUNS: [(Sdl, Ui, i32); 3] = [(Sdl::A, Ui::A, 26), (Sdl::NUM_0, Ui::Alpha0, 10), (Sdl::F1, Ui::F1, 12)];

/// What is printed on a key. A character that is not ASCII counts as the letter that a US keyboard has in its place.
pub(super) fn in_latin(printed: Option<Sdl>, physical: Option<Scancode>) -> Option<Sdl> {
    /// Marks a key that prints no character.
    const NO_CHARACTER: i32 = 1 << 30;
    let plain = printed.filter(|key| key.into_i32() < 0x80 || key.into_i32() & NO_CHARACTER != 0);
    plain.or_else(|| {
        let offset = Some(physical? as i32 - Scancode::A as i32).filter(|offset| (0..26).contains(offset))?;
        Sdl::from_i32(Sdl::A.into_i32() + offset)
    })
}

pub(super) fn ui_key(key: Sdl) -> Option<Ui> {
    let in_run = RUNS.iter().find_map(|&(first, ui_first, count)| {
        let offset = key.into_i32() - first.into_i32();
        let wanted = (0..count).contains(&offset).then(|| ui_first as i32 + offset)?;
        Ui::VARIANTS.into_iter().find(|&key| key as i32 == wanted)
    });
    in_run.or_else(|| KEYS.iter().find(|pair| pair.0 == key).map(|pair| pair.1))
}

/// Every key that is ever reported.
pub(super) fn ui_keys() -> impl Iterator<Item = Ui> {
    let keyboard = Ui::VARIANTS.into_iter().filter(|&key| key as u32 <= Ui::KeypadEqual as u32);
    keyboard.chain(ui_modifiers(Mod::NOMOD).map(|(modifier, _)| modifier))
}

/// Ctrl with Alt is AltGr, which types.
pub(super) fn is_shortcut(held: Mod) -> bool {
    held.intersects(Mod::LCTRLMOD | Mod::RCTRLMOD) && !held.intersects(Mod::LALTMOD | Mod::RALTMOD)
}

/// Each modifier, and whether it is down.
pub(super) fn ui_modifiers(held: Mod) -> [(Ui, bool); 4] {
    [
        (Ui::ModCtrl, Mod::LCTRLMOD | Mod::RCTRLMOD),
        (Ui::ModShift, Mod::LSHIFTMOD | Mod::RSHIFTMOD),
        (Ui::ModAlt, Mod::LALTMOD | Mod::RALTMOD),
        (Ui::ModSuper, Mod::LGUIMOD | Mod::RGUIMOD),
    ]
    .map(|(key, either)| (key, held.intersects(either)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_end_where_they_should() {
        let keys = [Sdl::Z, Sdl::NUM_9, Sdl::F12, Sdl::ESCAPE, Sdl::PRINTSCREEN].map(ui_key);
        assert_eq!(keys, [Some(Ui::Z), Some(Ui::Alpha9), Some(Ui::F12), Some(Ui::Escape), None]);
    }
}
