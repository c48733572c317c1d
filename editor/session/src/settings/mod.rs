//! The user's settings. Each is declared once, for the file, the settings page and the control channel.

mod setting;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use setting::Literal;
pub use setting::{Declaration, Setting, SettingKind};

/// The workspace that the editor starts in.
pub const LEVEL: &str = "Level";
pub const WORKSPACE: Setting<String> = Setting::text("ui.workspace", "Workspace", LEVEL).hidden();
pub const UI_SCALE: Setting<f64> =
    Setting::number("ui.scale", "Interface scale", 0.0, 0.0..=4.0).help("0 follows the display.");
pub const AUTOSAVE_SECONDS: Setting<f64> =
    Setting::number("autosave.seconds", "Journal unsaved edits within", 2.0, 0.0..=86_400.0).unit("s");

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
    declared: IndexMap<&'static str, Declaration>,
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

    /// Gives a setting to the settings page and the control channel. A stored value that it does not accept is
    /// dropped, with a warning.
    pub fn declare(&mut self, setting: &Declaration) {
        if let Some(Err(error)) = self.chosen.get(setting.key).map(|value| check(setting, value)) {
            tracing::warn!("settings.json: {error}; the default is used");
            self.chosen.shift_remove(setting.key);
        }
        self.declared.insert(setting.key, *setting);
    }

    /// In the order of declaration.
    pub fn iter(&self) -> impl Iterator<Item = &Declaration> {
        self.declared.values()
    }

    /// Goes up with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn flag(&self, setting: Setting<bool>) -> bool {
        let default = || matches!(self.default_of(&setting), Literal::Flag(true));
        self.accepted(&setting).and_then(Value::as_bool).unwrap_or_else(default)
    }

    pub fn number(&self, setting: Setting<f64>) -> f64 {
        let Literal::Number(default) = self.default_of(&setting) else {
            unreachable!("it is made with a number")
        };
        self.accepted(&setting).and_then(Value::as_f64).unwrap_or(default)
    }

    pub fn text(&self, setting: Setting<String>) -> &str {
        let Literal::Text(default) = self.default_of(&setting) else {
            unreachable!("it is made with a text")
        };
        self.accepted(&setting).and_then(Value::as_str).unwrap_or(default)
    }

    pub fn list(&self, setting: Setting<Vec<String>>) -> impl Iterator<Item = &str> {
        self.accepted(&setting).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn set<T: Into<Value>>(
        &mut self,
        setting: Setting<T>,
        value: impl Into<T>,
    ) -> Result<(), SettingError> {
        self.set_value(&setting, value.into().into())
    }

    /// For the settings page and the control channel, which take every setting alike.
    pub fn value(&self, setting: &Declaration) -> Value {
        self.accepted(setting).cloned().unwrap_or_else(|| match self.default_of(setting) {
            Literal::Flag(flag) => flag.into(),
            Literal::Number(number) => number.into(),
            Literal::Text(text) => text.into(),
            Literal::EmptyList => Value::Array(Vec::new()),
        })
    }

    /// As [`set`](Self::set), with the type checked as it runs.
    pub fn set_value(&mut self, setting: &Declaration, value: Value) -> Result<(), SettingError> {
        check(setting, &value)?;
        self.reset(setting);
        self.chosen.insert(setting.key.into(), value);
        Ok(())
    }

    /// Goes back to the default, along with every setting that this one presets.
    pub fn reset(&mut self, setting: &Declaration) {
        let is_preset =
            |other: &&Declaration| other.preset.is_some_and(|preset| preset.choice.key == setting.key);
        for other in self.declared.values().filter(is_preset).chain([setting]) {
            self.chosen.shift_remove(other.key);
        }
        self.revision += 1;
    }

    pub fn is_default(&self, setting: &Declaration) -> bool {
        self.accepted(setting).is_none()
    }

    /// What the user chose. It is checked here too, since a setting can be read before it is declared.
    fn accepted(&self, setting: &Declaration) -> Option<&Value> {
        self.chosen.get(setting.key).filter(|value| setting.accepts(value))
    }

    fn default_of(&self, setting: &Declaration) -> Literal {
        let preset = setting.preset.filter(|preset| self.text(*preset.choice) == preset.option);
        preset.map_or(setting.default, |preset| preset.value)
    }

    /// The setting that a script means by `key`.
    pub(crate) fn named(&self, key: &str) -> Result<Declaration, SettingError> {
        self.declared.get(key).copied().ok_or_else(|| SettingError::Unknown(key.into()))
    }
}

fn check(setting: &Declaration, value: &Value) -> Result<(), SettingError> {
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

    const SIZE: Setting<String> = Setting::choice("size", "Size", "small", &["small", "large"]);
    const WIDTH: Setting<f64> =
        Setting::number("width", "Width", 1.0, 0.0..=10.0).preset(&SIZE, "large", 5.0);

    fn settings(stored: Value) -> Settings {
        let mut settings = Settings::with_chosen(stored.as_object().unwrap().clone());
        settings.declare(&SIZE);
        settings.declare(&WIDTH);
        settings
    }

    #[test]
    fn a_preset_moves_defaults_and_each_stays_independent() {
        let mut settings = settings(json!({"size": "large"}));
        assert_eq!(settings.number(WIDTH), 5.0);
        settings.set(WIDTH, 7).unwrap();
        assert_eq!((settings.number(WIDTH), settings.text(SIZE)), (7.0, "large"));
        settings.set(SIZE, "small").unwrap();
        assert_eq!(settings.number(WIDTH), 1.0);
    }

    #[test]
    fn bad_values_change_nothing_and_unknown_keys_survive() {
        let mut settings = settings(json!({"width": "wide", "plugin.speed": 3}));
        for value in [json!(11), json!(null), json!("2")] {
            assert!(settings.set_value(&WIDTH, value).unwrap_err().to_string().contains("from 0 to 10"));
        }
        assert_eq!(settings.named("nope").unwrap_err(), SettingError::Unknown("nope".into()));
        assert_eq!((settings.number(WIDTH), settings.revision()), (1.0, 0));
        assert_eq!(settings.chosen(), json!({"plugin.speed": 3}).as_object().unwrap());
    }

    #[test]
    fn a_setting_that_is_not_declared_reads_as_its_default() {
        let settings =
            Settings::with_chosen(json!({"width": -4, "size": "large"}).as_object().unwrap().clone());
        assert_eq!((settings.number(WIDTH), settings.number(AUTOSAVE_SECONDS)), (5.0, 2.0));
    }
}
