//! A number and an axis that are typed during a drag, and overrule the pointer.

use glam::{DQuat, DVec3};

use super::change::Change;
use crate::input::Key;
use crate::units::{Units, evaluate};

#[derive(Clone, Default)]
pub(crate) struct Typing {
    text: String,
    is_negative: bool,
    axis: Option<usize>,
    /// What the text last meant, which holds while a unit is half typed.
    amount: Option<f64>,
}

impl Typing {
    /// Returns whether the key meant anything.
    pub(super) fn take(&mut self, key: Key) -> bool {
        let name = key.name().trim_start_matches("Keypad ");
        match name {
            "X" | "Y" | "Z" => {
                let axis = "XYZ".find(name);
                self.axis = axis.filter(|_| axis != self.axis);
            }
            "-" => self.is_negative ^= true,
            "Backspace" => self.is_negative &= self.text.pop().is_some(),
            "." | "," => self.text.push('.'),
            _ if name.parse::<u8>().is_ok() => self.text.push_str(name),
            _ if self.text.is_empty() => return false,
            "Space" => self.text.push(' '),
            "/" | "'" | "C" | "F" | "I" | "K" | "M" | "N" | "T" => self.text.push_str(&name.to_lowercase()),
            _ => return false,
        }
        true
    }

    /// As [`take`](Self::take), for a length, which has no axis and no sign.
    pub(crate) fn take_length(&mut self, key: Key, units: Units) -> bool {
        let is_taken = !["X", "Y", "Z", "-", "Keypad -"].contains(&key.name()) && self.take(key);
        self.amount = units.parse(&self.text).or(self.amount.filter(|_| !self.text.is_empty()));
        is_taken
    }

    /// In metres. A zero is only the start of `0.5`.
    pub(crate) fn length(&self) -> Option<f64> {
        self.amount.filter(|length| *length > 0.0)
    }

    /// What has been typed, to show beside the pointer.
    pub(crate) fn shown(&self) -> Option<String> {
        let axis = self.axis.map_or("", |axis| ["Along X  ", "Along Y  ", "Along Z  "][axis]);
        let sign = if self.is_negative { "-" } else { "" };
        Some(format!("{axis}{sign}{}|", self.text)).filter(|shown| shown != "|")
    }

    /// `dragged` as the typing has it. The handle acts along the axes of `orientation` that are 1 in `free`.
    pub(super) fn over(&mut self, dragged: Change, free: DVec3, orientation: DQuat, units: Units) -> Change {
        let read = match dragged {
            Change::Move(_) => units.parse(&self.text),
            _ => evaluate(&self.text, ""),
        };
        self.amount = read.or(self.amount.filter(|_| !self.text.is_empty()));
        let amount = self.amount.map(|amount| if self.is_negative { -amount } else { amount });
        let chosen = self.axis.map(|axis| DVec3::AXES[axis]);
        match dragged {
            _ if amount.is_none() && chosen.is_none() => dragged,
            Change::Move(offset) => {
                let axis = chosen.or(Some(free).filter(|free| free.element_sum() == 1.0));
                let way = axis.map_or(offset.normalize_or(DVec3::X), |axis| orientation * axis);
                Change::Move(way * amount.unwrap_or(offset.dot(way)))
            }
            Change::Turn { axis, angle } => Change::Turn {
                axis: chosen.map_or(axis, |axis| orientation * axis),
                angle: amount.map_or(angle, f64::to_radians),
            },
            Change::Scale { orientation, factors } => {
                // A zero is the start of `0.5`, and nothing is meant to be squashed flat.
                let factor = amount.filter(|factor| *factor != 0.0).unwrap_or(factors[free.max_position()]);
                let along = chosen.unwrap_or(free).cmpgt(DVec3::ZERO);
                Change::Scale { orientation, factors: DVec3::select(along, DVec3::splat(factor), DVec3::ONE) }
            }
        }
    }
}
