//! Keeps the settings and the keymap in the user's folder.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::keymap::Keymap;
use crate::settings::{AUTOSAVE_SECONDS, Settings, UI_SCALE, WORKSPACE};
use crate::{Notice, Session, State, folders};

const SETTINGS_FILE: &str = "settings.json";
const KEYMAP_FILE: &str = "keymap.json";

#[derive(Default, Serialize, Deserialize)]
struct SettingsFile {
    settings: Map<String, Value>,
}

#[derive(Default, Serialize, Deserialize)]
struct KeymapFile {
    keys: BTreeMap<String, Vec<String>>,
}

/// The revisions that the files hold.
#[derive(Default)]
struct Stored {
    settings: u64,
    keymap: u64,
}

pub(crate) fn register(session: &mut Session) {
    session.settings = Settings::with_chosen(load::<SettingsFile>(session, SETTINGS_FILE).settings);
    session.keymap = Keymap::with_chosen(load::<KeymapFile>(session, KEYMAP_FILE).keys);
    [&*UI_SCALE, &crate::units::UNITS, &AUTOSAVE_SECONDS, &WORKSPACE]
        .into_iter()
        .for_each(|setting| session.settings.declare(setting));
    let stored = State::default();
    session.hooks.step.push(move |session, _| {
        // A slider being dragged changes its setting every frame.
        if !session.input.held().button(crate::input::Button::Left) {
            store_changes(session, stored);
        }
    });
    session.hooks.shut_down.push(move |session| store_changes(session, stored));
}

fn load<T: DeserializeOwned + Default>(session: &mut Session, name: &str) -> T {
    folders::load(&session.folders.config.join(name))
        .inspect_err(|set_aside| session.notices.post(Notice::warning(set_aside.to_string())))
        .ok()
        .flatten()
        .unwrap_or_default()
}

fn store_changes(session: &mut Session, state: State<Stored>) {
    let now = Stored { settings: session.settings.revision(), keymap: session.keymap.revision() };
    let (stored, folder) = (&session[state], &session.folders.config);
    if stored.settings != now.settings {
        folders::store(
            &folder.join(SETTINGS_FILE),
            &SettingsFile { settings: session.settings.chosen().clone() },
        );
    }
    if stored.keymap != now.keymap {
        folders::store(&folder.join(KEYMAP_FILE), &KeymapFile { keys: session.keymap.chosen().clone() });
    }
    session[state] = now;
}

#[cfg(test)]
mod tests {
    use crate::camera::navigation::{FREE_UP, PROFILE};
    use crate::{Folders, Session};

    #[test]
    fn settings_and_keys_come_back_and_a_corrupt_file_gets_a_notice() {
        let home = tempfile::tempdir().unwrap();
        let start = || Session::new(Folders::under(&home));
        let mut first = start();
        first.settings.set(PROFILE, "drone").unwrap();
        first.keymap.rebind("focus", vec!["Ctrl+.".parse().unwrap()]);
        first.shut_down();

        let second = start();
        assert!(second.settings.flag(FREE_UP));
        assert_eq!(second.keymap.label("focus"), "Ctrl+.");

        std::fs::write(second.folders.config.join("settings.json"), "{ oops").unwrap();
        let third = start();
        assert_eq!(third.settings.text(PROFILE), "direct");
        assert!(third.notices.current().unwrap().text.contains("settings.json.corrupt"));
    }
}
