//! A key or mouse button with its modifiers, written as menus show it: `Ctrl+Shift+Z`.

use std::fmt;
use std::str::FromStr;

use crate::input::{Button, Key, Modifiers};

const BUTTONS: [(Button, &str); 3] =
    [(Button::Left, "Left Mouse"), (Button::Right, "Right Mouse"), (Button::Middle, "Middle Mouse")];

/// What is pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trigger {
    Key(Key),
    Button(Button),
}

/// One way to start an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub modifiers: Modifiers,
    pub trigger: Trigger,
}

/// Text that names no binding.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a key or a mouse button")]
pub struct UnknownKey(String);

impl FromStr for Binding {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Self, UnknownKey> {
        let unknown = || UnknownKey(text.into());
        let mut parts = text.rsplit('+').map(str::trim);
        let name = parts.next().ok_or_else(unknown)?;
        let button = BUTTONS.iter().find(|(_, known)| known.eq_ignore_ascii_case(name));
        let trigger = Key::from_name(name).map(Trigger::Key).or(button.map(|(b, _)| Trigger::Button(*b)));
        let modifiers = parts.try_fold(Modifiers::NONE, |all, part| match &*part.to_ascii_lowercase() {
            "ctrl" => Some(all.with(Modifiers::CTRL)),
            "shift" => Some(all.with(Modifiers::SHIFT)),
            "alt" => Some(all.with(Modifiers::ALT)),
            _ => None,
        });
        Ok(Self { modifiers: modifiers.ok_or_else(unknown)?, trigger: trigger.ok_or_else(unknown)? })
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Modifiers { ctrl, shift, alt } = self.modifiers;
        for (_, name) in [(ctrl, "Ctrl+"), (alt, "Alt+"), (shift, "Shift+")].iter().filter(|(down, _)| *down)
        {
            f.write_str(name)?;
        }
        f.write_str(match self.trigger {
            Trigger::Key(key) => key.name(),
            Trigger::Button(button) => BUTTONS[button as usize].1,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_binding_reads_back_as_written() {
        let keys = Key::ALL.iter().map(|key| Trigger::Key(*key));
        for trigger in keys.chain(BUTTONS.map(|(button, _)| Trigger::Button(button))) {
            let binding = Binding { modifiers: Modifiers::CTRL.with(Modifiers::ALT), trigger };
            assert_eq!(binding.to_string().parse::<Binding>().unwrap(), binding);
        }
        assert!(["", "Ctrl+", "Hyper+A"].iter().all(|text| text.parse::<Binding>().is_err()));
    }
}
