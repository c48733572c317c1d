//! The user's settings. Each is declared once, for the file, the settings page and the control channel.

mod setting;

use indexmap::IndexMap;
use serde_json::{Map, Value};

pub use setting::{Setting, SettingKind};

/// Why a setting could not be read or written.
#[derive(Debug, thiserror::Error, PartialEq)]
#[non_exhaustive]
pub enum SettingError {
    #[error("there is no setting `{0}`")]
    Unknown(String),
    #[error("`{key}` must be {expected}, not {found}")]
    Invalid { key: String, expected: String, found: Value },
}

/// All declared settings and their values.
#[derive(Debug, Default)]
pub struct Settings {
    declared: IndexMap<&'static str, Setting>,
    /// What the user chose. Keys that this build does not declare are kept for one that does.
    chosen: Map<String, Value>,
    revision: u64,
}

impl Settings {
    pub(crate) fn with_chosen(chosen: Map<String, Value>) -> Self {
        Self { chosen, ..Self::default() }
    }

    pub(crate) fn chosen(&self) -> &Map<String, Value> {
        &self.chosen
    }

    /// Adds a setting. A stored value that it does not accept is dropped, with a warning.
    pub fn declare(&mut self, setting: Setting) {
        if let Some(Err(error)) = self.chosen.get(setting.key).map(|value| check(&setting, value)) {
            tracing::warn!("settings.json: {error}; the default is used");
            self.chosen.shift_remove(setting.key);
        }
        self.declared.insert(setting.key, setting);
    }

    /// In the order of declaration.
    pub fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.declared.values()
    }

    /// Goes up with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn get(&self, key: &str) -> Result<&Value, SettingError> {
        let setting = self.declaration(key)?;
        let preset = || {
            let (choice, values) = setting.preset.as_ref()?;
            values.iter().find(|(option, _)| *option == self.text(choice)).map(|(_, value)| value)
        };
        Ok(self.chosen.get(key).or_else(preset).unwrap_or(&setting.default))
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), SettingError> {
        let value = value.into();
        check(self.declaration(key)?, &value)?;
        self.reset(key);
        self.chosen.insert(key.into(), value);
        Ok(())
    }

    /// Goes back to the default, along with every setting that `key` presets.
    pub fn reset(&mut self, key: &str) {
        for setting in self.declared.values() {
            if setting.key == key || setting.preset.as_ref().is_some_and(|(choice, _)| *choice == key) {
                self.chosen.shift_remove(setting.key);
            }
        }
        self.revision += 1;
    }

    pub fn is_default(&self, key: &str) -> bool {
        !self.chosen.contains_key(key)
    }

    /// False unless `key` is a flag that is on.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key).ok().and_then(Value::as_bool).unwrap_or_default()
    }

    /// Zero unless `key` is a number.
    pub fn number(&self, key: &str) -> f64 {
        self.get(key).ok().and_then(Value::as_f64).unwrap_or_default()
    }

    /// Empty unless `key` is a choice or a text.
    pub fn text(&self, key: &str) -> &str {
        self.get(key).ok().and_then(Value::as_str).unwrap_or_default()
    }

    /// Empty unless `key` is a list.
    pub fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.get(key).ok().and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    fn declaration(&self, key: &str) -> Result<&Setting, SettingError> {
        self.declared.get(key).ok_or_else(|| SettingError::Unknown(key.into()))
    }
}

fn check(setting: &Setting, value: &Value) -> Result<(), SettingError> {
    if setting.accepts(value) {
        return Ok(());
    }
    Err(SettingError::Invalid {
        key: setting.key.into(),
        expected: setting.expectation(),
        found: value.clone(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn settings(stored: Value) -> Settings {
        let mut settings = Settings::with_chosen(stored.as_object().unwrap().clone());
        settings.declare(Setting::choice("size", "Size", "small", &["small", "large"]));
        settings.declare(Setting::number("width", "Width", 1.0, 0.0..=10.0).preset("size", "large", 5.0));
        settings
    }

    #[test]
    fn a_preset_moves_defaults_and_each_stays_independent() {
        let mut settings = settings(json!({"size": "large"}));
        assert_eq!(settings.number("width"), 5.0);
        settings.set("width", 7).unwrap();
        assert_eq!((settings.number("width"), settings.text("size")), (7.0, "large"));
        settings.set("size", "small").unwrap();
        assert_eq!(settings.number("width"), 1.0);
    }

    #[test]
    fn bad_values_change_nothing_and_unknown_keys_survive() {
        let mut settings = settings(json!({"width": "wide", "plugin.speed": 3}));
        for value in [json!(11), json!(null), json!("2")] {
            assert!(settings.set("width", value).unwrap_err().to_string().contains("from 0 to 10"));
        }
        assert_eq!(settings.set("nope", 1), Err(SettingError::Unknown("nope".into())));
        assert_eq!((settings.number("width"), settings.revision()), (1.0, 0));
        assert_eq!(settings.chosen(), json!({"plugin.speed": 3}).as_object().unwrap());
    }
}
