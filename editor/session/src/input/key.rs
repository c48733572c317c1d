//! Keys and modifiers, and the names that settings files and menus know them by.

use std::fmt;

macro_rules! keys {
    ($($key:ident $name:literal)*) => {
        /// A key, named after what a US keyboard prints on it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Key { $($key,)* }

        impl Key {
            pub const ALL: &[Key] = &[$(Key::$key,)*];

            pub fn name(self) -> &'static str {
                match self { $(Key::$key => $name,)* }
            }
        }
    };
}

keys! {
    A "A" B "B" C "C" D "D" E "E" F "F" G "G" H "H" I "I" J "J" K "K" L "L" M "M"
    N "N" O "O" P "P" Q "Q" R "R" S "S" T "T" U "U" V "V" W "W" X "X" Y "Y" Z "Z"
    Digit0 "0" Digit1 "1" Digit2 "2" Digit3 "3" Digit4 "4"
    Digit5 "5" Digit6 "6" Digit7 "7" Digit8 "8" Digit9 "9"
    F1 "F1" F2 "F2" F3 "F3" F4 "F4" F5 "F5" F6 "F6" F7 "F7" F8 "F8" F9 "F9" F10 "F10" F11 "F11" F12 "F12"
    Keypad0 "Keypad 0" Keypad1 "Keypad 1" Keypad2 "Keypad 2" Keypad3 "Keypad 3" Keypad4 "Keypad 4"
    Keypad5 "Keypad 5" Keypad6 "Keypad 6" Keypad7 "Keypad 7" Keypad8 "Keypad 8" Keypad9 "Keypad 9"
    KeypadPeriod "Keypad ." KeypadMinus "Keypad -" KeypadEnter "Keypad Enter"
    Escape "Escape" Enter "Enter" Tab "Tab" Space "Space" Backspace "Backspace" Delete "Delete"
    Insert "Insert" Home "Home" End "End" PageUp "PageUp" PageDown "PageDown" PrintScreen "PrintScreen"
    Left "Left" Right "Right" Up "Up" Down "Down"
    Minus "-" Equals "=" LeftBracket "[" RightBracket "]" Backslash "\\" Semicolon ";" Apostrophe "'"
    Grave "`" Comma "," Period "." Slash "/"
    LeftCtrl "Left Ctrl" RightCtrl "Right Ctrl" LeftShift "Left Shift" RightShift "Right Shift"
    LeftAlt "Left Alt" RightAlt "Right Alt"
}

impl Key {
    /// The key of this name, in any letter case. SDL's names for scancodes and keycodes are understood.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let name = if name.eq_ignore_ascii_case("Return") { "Enter" } else { name };
        Self::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(name))
    }

    /// The modifier that this key is, if any.
    pub(crate) fn modifier(self) -> Option<Modifiers> {
        match self {
            Key::LeftCtrl | Key::RightCtrl => Some(Modifiers::CTRL),
            Key::LeftShift | Key::RightShift => Some(Modifiers::SHIFT),
            Key::LeftAlt | Key::RightAlt => Some(Modifiers::ALT),
            _ => None,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One key of the user's keyboard: where it sits, and what is printed on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keystroke {
    /// Fly keys go by this, so that they form the same shape on every layout.
    pub physical: Key,
    /// Shortcuts go by this.
    pub printed: Key,
}

impl Keystroke {
    /// From the names of a scancode and its keycode.
    ///
    /// The digit row stays digits (AZERTY prints symbols there), and a letter of another alphabet
    /// counts as the Latin one in its place.
    pub fn from_names(physical: &str, printed: &str) -> Option<Self> {
        let (physical, printed) = (Key::from_name(physical), Key::from_name(printed));
        let physical = physical.or(printed)?;
        let in_digit_row = (Key::Digit0..=Key::Digit9).contains(&physical);
        Some(Self { physical, printed: printed.filter(|_| !in_digit_row).unwrap_or(physical) })
    }
}

impl From<Key> for Keystroke {
    fn from(key: Key) -> Self {
        Self { physical: key, printed: key }
    }
}

/// Which modifiers are down, on either side of the keyboard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    pub ctrl: bool,
    pub shift: bool,
    pub alt: bool,
}

impl Modifiers {
    pub const NONE: Self = Self { ctrl: false, shift: false, alt: false };
    pub const CTRL: Self = Self { ctrl: true, ..Self::NONE };
    pub const SHIFT: Self = Self { shift: true, ..Self::NONE };
    pub const ALT: Self = Self { alt: true, ..Self::NONE };

    pub fn with(self, other: Self) -> Self {
        Self { ctrl: self.ctrl || other.ctrl, shift: self.shift || other.shift, alt: self.alt || other.alt }
    }

    pub fn contains(self, other: Self) -> bool {
        self.with(other) == self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_layouts_keep_their_letters_and_the_digit_row() {
        let stroke = |physical, printed| Keystroke::from_names(physical, printed).unwrap();
        assert_eq!(stroke("W", "Z"), Keystroke { physical: Key::W, printed: Key::Z });
        assert_eq!(stroke("6", "-"), Key::Digit6.into());
        assert_eq!(stroke("Z", "Я"), Key::Z.into());
        assert_eq!(stroke("CapsLock", "Left Ctrl"), Key::LeftCtrl.into());
        assert_eq!(stroke("Return", "Return"), Key::Enter.into());
    }
}
