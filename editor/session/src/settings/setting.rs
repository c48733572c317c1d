//! The declaration of one setting: what the settings page shows and what a value is checked against.

use std::ops::RangeInclusive;

use serde_json::Value;

/// The values that a setting takes.
#[derive(Clone, Debug, PartialEq)]
pub enum SettingKind {
    Flag,
    Number(RangeInclusive<f64>),
    Choice(&'static [&'static str]),
    Text,
    /// Of strings.
    List,
}

/// One setting. The part of its key before the dot is its section on the settings page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setting {
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub unit: &'static str,
    pub kind: SettingKind,
    /// Remembered like any other, but not shown on the settings page.
    pub hidden: bool,
    pub(super) default: Value,
    /// The key of a choice that presets this setting, and the default under each option that has its own.
    pub(super) preset: Option<(&'static str, Vec<(&'static str, Value)>)>,
}

impl Setting {
    fn new(key: &'static str, label: &'static str, kind: SettingKind, default: Value) -> Self {
        Self { key, label, help: "", unit: "", kind, hidden: false, default, preset: None }
    }

    pub fn flag(key: &'static str, label: &'static str, default: bool) -> Self {
        Self::new(key, label, SettingKind::Flag, default.into())
    }

    pub fn number(key: &'static str, label: &'static str, default: f64, range: RangeInclusive<f64>) -> Self {
        Self::new(key, label, SettingKind::Number(range), default.into())
    }

    pub fn choice(
        key: &'static str,
        label: &'static str,
        default: &'static str,
        options: &'static [&'static str],
    ) -> Self {
        Self::new(key, label, SettingKind::Choice(options), default.into())
    }

    pub fn text(key: &'static str, label: &'static str, default: &str) -> Self {
        Self::new(key, label, SettingKind::Text, default.into())
    }

    pub fn list(key: &'static str, label: &'static str) -> Self {
        Self::new(key, label, SettingKind::List, Value::Array(Vec::new()))
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub fn hidden(self) -> Self {
        Self { hidden: true, ..self }
    }

    /// Makes `value` the default while the choice `key` is `option`. Setting that choice resets this setting.
    pub fn preset(mut self, key: &'static str, option: &'static str, value: impl Into<Value>) -> Self {
        self.preset.get_or_insert((key, Vec::new())).1.push((option, value.into()));
        self
    }

    pub(super) fn accepts(&self, value: &Value) -> bool {
        match &self.kind {
            SettingKind::Flag => value.is_boolean(),
            SettingKind::Number(range) => value.as_f64().is_some_and(|number| range.contains(&number)),
            SettingKind::Choice(options) => value.as_str().is_some_and(|option| options.contains(&option)),
            SettingKind::Text => value.is_string(),
            SettingKind::List => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
        }
    }

    pub(super) fn expectation(&self) -> String {
        match &self.kind {
            SettingKind::Flag => "true or false".into(),
            SettingKind::Number(range) => format!("a number from {} to {}", range.start(), range.end()),
            SettingKind::Choice(options) => format!("one of {}", options.join(", ")),
            SettingKind::Text => "a string".into(),
            SettingKind::List => "a list of strings".into(),
        }
    }
}
