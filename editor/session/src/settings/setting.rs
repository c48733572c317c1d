//! The declaration of one setting: what the settings page shows and what a value is checked against.

use std::marker::PhantomData;
use std::ops::{Deref, RangeInclusive};

use serde_json::Value;

/// The values that a setting takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SettingKind {
    Flag,
    /// The least and the greatest.
    Number([f64; 2]),
    Choice(&'static [&'static str]),
    Text,
    /// Of strings.
    List,
}

/// A value that a constant can hold.
#[derive(Clone, Copy, Debug)]
pub(super) enum Literal {
    Flag(bool),
    Number(f64),
    Text(&'static str),
    EmptyList,
}

/// The default of a setting while a choice has one of its options.
#[derive(Clone, Copy, Debug)]
pub(super) struct Preset {
    pub(super) choice: &'static Setting<String>,
    pub(super) option: &'static str,
    pub(super) value: Literal,
}

/// A [`Setting`] of any type. The part of its key before the dot is its section on the settings page.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name in the file and on the control channel.
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub unit: &'static str,
    pub kind: SettingKind,
    /// Remembered like any other, but not shown on the settings page.
    pub hidden: bool,
    pub(super) default: Literal,
    pub(super) preset: Option<Preset>,
}

/// A setting that holds a `T`. It is a constant, which code reads and writes it by.
///
/// ```
/// use longshot_session::settings::{Setting, Settings};
///
/// const WIDTH: Setting<f64> = Setting::number("pen.width", "Width", 2.0, 1.0..=9.0).unit("px");
///
/// let mut settings = Settings::default();
/// settings.declare(&WIDTH);
/// assert_eq!(settings.number(WIDTH), 2.0);
/// ```
#[derive(Debug)]
pub struct Setting<T>(Declaration, PhantomData<fn() -> T>);

impl<T> Clone for Setting<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Setting<T> {}

impl<T> Deref for Setting<T> {
    type Target = Declaration;

    fn deref(&self) -> &Declaration {
        &self.0
    }
}

impl<T> Setting<T> {
    const fn new(key: &'static str, label: &'static str, kind: SettingKind, default: Literal) -> Self {
        Self(
            Declaration { key, label, help: "", unit: "", kind, hidden: false, default, preset: None },
            PhantomData,
        )
    }

    pub const fn help(mut self, help: &'static str) -> Self {
        self.0.help = help;
        self
    }

    pub const fn unit(mut self, unit: &'static str) -> Self {
        self.0.unit = unit;
        self
    }

    pub const fn hidden(mut self) -> Self {
        self.0.hidden = true;
        self
    }
}

impl Setting<bool> {
    pub const fn flag(key: &'static str, label: &'static str, default: bool) -> Self {
        Self::new(key, label, SettingKind::Flag, Literal::Flag(default))
    }

    /// Makes `value` the default while `choice` is `option`. Setting that choice resets this setting.
    pub const fn preset(
        mut self,
        choice: &'static Setting<String>,
        option: &'static str,
        value: bool,
    ) -> Self {
        self.0.preset = Some(Preset { choice, option, value: Literal::Flag(value) });
        self
    }
}

impl Setting<f64> {
    pub const fn number(
        key: &'static str,
        label: &'static str,
        default: f64,
        range: RangeInclusive<f64>,
    ) -> Self {
        Self::new(key, label, SettingKind::Number([*range.start(), *range.end()]), Literal::Number(default))
    }

    /// Makes `value` the default while `choice` is `option`. Setting that choice resets this setting.
    pub const fn preset(
        mut self,
        choice: &'static Setting<String>,
        option: &'static str,
        value: f64,
    ) -> Self {
        self.0.preset = Some(Preset { choice, option, value: Literal::Number(value) });
        self
    }
}

impl Setting<String> {
    pub const fn choice(
        key: &'static str,
        label: &'static str,
        default: &'static str,
        options: &'static [&'static str],
    ) -> Self {
        Self::new(key, label, SettingKind::Choice(options), Literal::Text(default))
    }

    pub const fn text(key: &'static str, label: &'static str, default: &'static str) -> Self {
        Self::new(key, label, SettingKind::Text, Literal::Text(default))
    }
}

impl Setting<Vec<String>> {
    pub const fn list(key: &'static str, label: &'static str) -> Self {
        Self::new(key, label, SettingKind::List, Literal::EmptyList)
    }
}

impl Declaration {
    pub(super) fn accepts(&self, value: &Value) -> bool {
        match &self.kind {
            SettingKind::Flag => value.is_boolean(),
            SettingKind::Number([least, most]) => {
                value.as_f64().is_some_and(|number| (*least..=*most).contains(&number))
            }
            SettingKind::Choice(options) => value.as_str().is_some_and(|option| options.contains(&option)),
            SettingKind::Text => value.is_string(),
            SettingKind::List => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
        }
    }

    pub(super) fn expectation(&self) -> String {
        match &self.kind {
            SettingKind::Flag => "true or false".into(),
            SettingKind::Number([least, most]) => format!("a number from {least} to {most}"),
            SettingKind::Choice(options) => format!("one of {}", options.join(", ")),
            SettingKind::Text => "a string".into(),
            SettingKind::List => "a list of strings".into(),
        }
    }
}
