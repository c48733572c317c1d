//! Named commands: the one registry behind menus, toolbar, palette, keys and the control channel.

use std::fmt;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::Session;

/// Why a command did nothing, in words for the user. Any error or string converts to it.
#[derive(Debug)]
pub struct CommandError(String);

impl<E: Into<Box<dyn std::error::Error>>> From<E> for CommandError {
    fn from(error: E) -> Self {
        Self(error.into().to_string())
    }
}

impl fmt::Display for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What running a command gives.
pub type CommandResult = Result<(), CommandError>;

type Run = Rc<dyn Fn(&mut Session) -> CommandResult>;
type Test = Rc<dyn Fn(&Session) -> bool>;

/// Something that the user can ask for by name.
#[derive(Clone)]
#[non_exhaustive]
pub struct Command {
    pub id: String,
    pub label: String,
    pub help: String,
    /// Its menu and submenus, such as `View/Bookmarks`; empty for none.
    pub menu: String,
    /// Items of a menu are sorted by this, with a separator between groups.
    pub group: i32,
    pub(crate) keys: Vec<String>,
    pub(crate) needs_free_mouse: bool,
    pub(crate) on_release: bool,
    pub(crate) run: Run,
    needs: Vec<(Test, &'static str)>,
    checked: Option<Test>,
}

impl Command {
    pub fn new(
        id: impl Into<String>,
        label: impl Into<String>,
        run: impl Fn(&mut Session) -> CommandResult + 'static,
    ) -> Self {
        Self {
            id: id.into(),
            label: label.into(),
            help: String::new(),
            menu: String::new(),
            group: 0,
            keys: Vec::new(),
            needs_free_mouse: false,
            on_release: false,
            run: Rc::new(run),
            needs: Vec::new(),
            checked: None,
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn menu(self, menu: impl Into<String>) -> Self {
        Self { menu: menu.into(), ..self }
    }

    pub fn group(self, group: i32) -> Self {
        Self { group, ..self }
    }

    /// Default shortcuts, such as `Ctrl+D`.
    pub fn keys(self, keys: &[&str]) -> Self {
        Self { keys: keys.iter().map(|key| (*key).into()).collect(), ..self }
    }

    /// Its shortcuts do not work while the camera has the mouse.
    pub(crate) fn needs_free_mouse(self) -> Self {
        Self { needs_free_mouse: true, ..self }
    }

    /// Its shortcuts fire when the key comes up.
    pub(crate) fn on_release(self) -> Self {
        Self { on_release: true, ..self }
    }

    /// It is available only while `test` passes. `otherwise` tells the user why not, as in `nothing is selected`.
    pub fn needs(mut self, test: impl Fn(&Session) -> bool + 'static, otherwise: &'static str) -> Self {
        self.needs.push((Rc::new(test), otherwise));
        self
    }

    pub fn checked(self, test: impl Fn(&Session) -> bool + 'static) -> Self {
        Self { checked: Some(Rc::new(test)), ..self }
    }

    pub fn is_enabled(&self, session: &Session) -> bool {
        self.obstacle(session).is_none()
    }

    /// Why it is not available, if it is not.
    pub fn obstacle(&self, session: &Session) -> Option<&'static str> {
        self.needs.iter().find(|(test, _)| !test(session)).map(|(_, otherwise)| *otherwise)
    }

    /// While `applies` holds, it is available and does `run` in place of its own work.
    pub(crate) fn unless(
        self,
        applies: fn(&Session) -> bool,
        run: fn(&mut Session) -> CommandResult,
    ) -> Self {
        let waive = |(test, otherwise): (Test, _)| -> (Test, _) {
            (Rc::new(move |session| applies(session) || test(session)), otherwise)
        };
        let own = self.run;
        Self {
            run: Rc::new(move |session| if applies(session) { run(session) } else { own(session) }),
            needs: self.needs.into_iter().map(waive).collect(),
            ..self
        }
    }

    /// `None` for a command that is not a switch.
    pub fn is_checked(&self, session: &Session) -> Option<bool> {
        self.checked.as_ref().map(|test| test(session))
    }
}

/// All commands, in the order added.
#[derive(Default)]
pub struct Commands {
    by_id: IndexMap<String, Command>,
    /// Ids whose default keys the keymap has yet to learn.
    fresh: Vec<String>,
}

impl Commands {
    /// Replaces any command of the same id.
    pub fn add(&mut self, command: Command) {
        self.fresh.push(command.id.clone());
        self.by_id.insert(command.id.clone(), command);
    }

    pub fn get(&self, id: &str) -> Option<&Command> {
        self.by_id.get(id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Command> {
        self.by_id.values()
    }

    pub(crate) fn take_fresh(&mut self) -> impl Iterator<Item = &Command> {
        self.fresh.drain(..).filter_map(|id| self.by_id.get(&id))
    }
}
