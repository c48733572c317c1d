//! The one table from keys and buttons to named actions, which the user can rebind.

mod binding;

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::input::{Button, Key, Keystroke, Modifiers};
pub use binding::{Binding, Trigger, UnknownKey};

/// How an action is used, which decides what its bindings mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    /// Runs the command of the same id. Goes by the printed letter, with exactly these modifiers.
    Shortcut,
    /// Lasts while a key is down and Ctrl is not. Goes by the key's position.
    Held,
    /// A drag in a viewport. Further modifiers may be down.
    Gesture,
}

/// Something that keys can be bound to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Action {
    pub id: String,
    pub label: String,
    pub kind: ActionKind,
    pub bindings: Vec<Binding>,
    defaults: Vec<Binding>,
}

impl Action {
    pub fn is_default(&self) -> bool {
        self.bindings == self.defaults
    }
}

/// Two actions that one press would start. Only `winner` does start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conflict<'a> {
    pub binding: Binding,
    pub winner: &'a str,
    pub loser: &'a str,
}

/// All actions and their bindings.
#[derive(Debug, Default)]
pub struct Keymap {
    actions: IndexMap<String, Action>,
    /// The user's own bindings, as the file has them.
    chosen: BTreeMap<String, Vec<String>>,
    listening: Option<(String, usize)>,
    revision: u64,
}

impl Keymap {
    pub(crate) fn with_chosen(chosen: BTreeMap<String, Vec<String>>) -> Self {
        Self { chosen, ..Self::default() }
    }

    pub(crate) fn chosen(&self) -> &BTreeMap<String, Vec<String>> {
        &self.chosen
    }

    /// Goes up whenever the user rebinds something.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Adds an action, or changes its defaults. Commands are added without this.
    pub fn declare(&mut self, id: &str, label: &str, kind: ActionKind, defaults: &[impl AsRef<str>]) {
        let defaults = parse_all(id, defaults);
        let bindings = self.chosen.get(id).map_or_else(|| defaults.clone(), |chosen| parse_all(id, chosen));
        self.actions
            .insert(id.into(), Action { id: id.into(), label: label.into(), kind, bindings, defaults });
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.actions.values()
    }

    pub fn bindings(&self, id: &str) -> &[Binding] {
        self.actions.get(id).map_or(&[], |action| &action.bindings)
    }

    /// The first binding as a menu shows it; empty if there is none.
    pub fn label(&self, id: &str) -> String {
        self.bindings(id).first().map(Binding::to_string).unwrap_or_default()
    }

    pub fn rebind(&mut self, id: &str, bindings: Vec<Binding>) {
        let Some(action) = self.actions.get_mut(id) else { return };
        action.bindings = bindings;
        if action.is_default() {
            self.chosen.remove(id);
        } else {
            self.chosen.insert(id.into(), action.bindings.iter().map(Binding::to_string).collect());
        }
        self.revision += 1;
    }

    pub fn reset(&mut self, id: &str) {
        if let Some(action) = self.actions.get(id) {
            self.rebind(id, action.defaults.clone());
        }
    }

    /// Makes the next press the binding of `id` at `index`, or a further one past the end. Escape gives up.
    pub fn listen(&mut self, id: &str, index: usize) {
        self.listening = self.actions.contains_key(id).then(|| (id.into(), index));
    }

    pub fn listening(&self) -> Option<(&str, usize)> {
        self.listening.as_ref().map(|(id, index)| (id.as_str(), *index))
    }

    pub fn stop_listening(&mut self) {
        self.listening = None;
    }

    /// Offers a key press to [`listen`](Self::listen).
    pub(crate) fn hear_key(&mut self, key: Keystroke, modifiers: Modifiers) {
        match self.listening_kind() {
            _ if key.printed == Key::Escape => self.stop_listening(),
            Some(ActionKind::Held) => self.hear(Modifiers::NONE, Trigger::Key(key.physical)),
            Some(ActionKind::Shortcut) if key.printed.modifier().is_none() => {
                self.hear(modifiers, Trigger::Key(key.printed));
            }
            _ => {}
        }
    }

    /// Offers a button press to [`listen`](Self::listen). A plain left click, which selects, gives up.
    pub(crate) fn hear_button(&mut self, button: Button, modifiers: Modifiers) {
        let plain_click = button == Button::Left && modifiers == Modifiers::NONE;
        match self.listening_kind() {
            Some(ActionKind::Gesture) if !plain_click => self.hear(modifiers, Trigger::Button(button)),
            _ => self.stop_listening(),
        }
    }

    fn listening_kind(&self) -> Option<ActionKind> {
        Some(self.actions.get(self.listening()?.0)?.kind)
    }

    fn hear(&mut self, modifiers: Modifiers, trigger: Trigger) {
        let Some((id, index)) = self.listening.take() else { return };
        let (mut bindings, binding) = (self.bindings(&id).to_vec(), Binding { modifiers, trigger });
        if !bindings.contains(&binding) {
            match bindings.get_mut(index) {
                Some(slot) => *slot = binding,
                None => bindings.push(binding),
            }
            self.rebind(&id, bindings);
        }
    }

    /// Every press that two actions claim. Held actions win, then the one declared first.
    pub fn conflicts(&self) -> Vec<Conflict<'_>> {
        let mut all: Vec<_> = self.actions().flat_map(|a| a.bindings.iter().map(move |b| (a, *b))).collect();
        all.sort_by_key(|(action, _)| action.kind != ActionKind::Held);
        let mut conflicts = Vec::new();
        for (index, (winner, first)) in all.iter().enumerate() {
            for (loser, second) in &all[index + 1..] {
                let reserved = winner.kind == ActionKind::Held && !second.modifiers.ctrl;
                let clash = first == second || (reserved && first.trigger == second.trigger);
                if clash && winner.id != loser.id {
                    conflicts.push(Conflict { binding: *second, winner: &winner.id, loser: &loser.id });
                }
            }
        }
        conflicts
    }

    /// Whether one of the `physical` keys holds the action `id`.
    pub fn is_held(&self, id: &str, physical: &[Key]) -> bool {
        self.bindings(id).iter().any(|b| matches!(b.trigger, Trigger::Key(key) if physical.contains(&key)))
    }

    /// −1, 0 or 1, from two held actions.
    pub fn axis(&self, negative: &str, positive: &str, physical: &[Key]) -> f64 {
        f64::from(self.is_held(positive, physical)) - f64::from(self.is_held(negative, physical))
    }

    /// The commands that a key press names.
    pub(crate) fn shortcuts(&self, printed: Key, modifiers: Modifiers) -> impl Iterator<Item = &str> {
        let pressed = Binding { modifiers, trigger: Trigger::Key(printed) };
        let named = move |a: &&Action| a.kind == ActionKind::Shortcut && a.bindings.contains(&pressed);
        self.actions().filter(named).map(|action| action.id.as_str())
    }

    /// The gesture that a button press starts, and the modifiers that chose it: as many as possible.
    pub(crate) fn gesture(&self, button: Button, held: Modifiers) -> Option<(&str, Modifiers)> {
        self.actions()
            .filter(|action| action.kind == ActionKind::Gesture)
            .flat_map(|action| action.bindings.iter().map(move |binding| (action.id.as_str(), binding)))
            .filter(|(_, binding)| {
                binding.trigger == Trigger::Button(button) && held.contains(binding.modifiers)
            })
            .map(|(id, binding)| (id, binding.modifiers))
            .min_by_key(|(_, m)| [m.ctrl, m.shift, m.alt].iter().filter(|down| !**down).count())
    }
}

fn parse_all(id: &str, texts: &[impl AsRef<str>]) -> Vec<Binding> {
    let parse = |text: &str| text.parse().inspect_err(|error| tracing::warn!("keys of `{id}`: {error}")).ok();
    texts.iter().filter_map(|text| parse(text.as_ref())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keymap() -> Keymap {
        let mut keymap = Keymap::default();
        keymap.declare("save", "Save", ActionKind::Shortcut, &["Ctrl+S"]);
        keymap.declare("focus", "Focus", ActionKind::Shortcut, &["F"]);
        keymap.declare("back", "Back", ActionKind::Held, &["S"]);
        keymap
    }

    #[test]
    fn conflicts_name_both_actions_and_fly_keys_win() {
        let mut keymap = keymap();
        assert_eq!(keymap.conflicts(), []);
        for (text, winner) in [("Ctrl+S", "save"), ("Shift+S", "back")] {
            let binding = text.parse().unwrap();
            keymap.rebind("focus", vec![binding]);
            assert_eq!(keymap.conflicts(), [Conflict { binding, winner, loser: "focus" }]);
        }
        keymap.reset("focus");
        assert!(keymap.chosen().is_empty());
    }

    #[test]
    fn listening_takes_the_letter_for_a_shortcut_and_the_position_for_a_fly_key() {
        let (mut keymap, azerty) = (keymap(), Keystroke { physical: Key::W, printed: Key::Z });
        for id in ["focus", "back"] {
            keymap.listen(id, 0);
            keymap.hear_key(azerty, Modifiers::CTRL);
        }
        assert_eq!([keymap.label("focus"), keymap.label("back")], ["Ctrl+Z", "W"]);
        keymap.listen("focus", 0);
        keymap.hear_key(Key::Escape.into(), Modifiers::NONE);
        assert_eq!((keymap.listening(), keymap.label("focus").as_str()), (None, "Ctrl+Z"));
    }
}
