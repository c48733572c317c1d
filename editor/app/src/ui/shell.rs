//! The whole user interface, as the frame loop sees it.

use std::path::PathBuf;

use imgui::{ConfigFlags, Context, StyleColor, Ui};
use longshot_session::settings::WORKSPACE;
use longshot_session::{Command, Request, Session};

use super::chrome::{self, welcome};
use super::dialogs::DialogStack;
use super::dock::Dock;
use super::fonts::Fonts;
use super::registry::LEVEL;
use super::{Registry, dialogs, edits, features, files, layout_file, native, panels, pointer, probe, theme};

/// Draws the window, and does what the session asks of it.
pub(crate) struct Shell {
    registry: Registry,
    dock: Dock,
    dialogs: DialogStack,
    fonts: Fonts,
    dropped: Vec<PathBuf>,
    had_keys: bool,
}

/// Gives the session the window's commands and settings, which a session without a window has too.
pub(crate) fn register(session: &mut Session) -> Registry {
    let mut registry = Registry::default();
    registry.workspace(LEVEL);
    features::register(&mut registry);

    for &name in &registry.workspaces {
        let switch = move |session: &mut Session| Ok(session.settings.set(WORKSPACE, name)?);
        let command = Command::new(chrome::workspace_command(name), format!("{name} Workspace"), switch);
        let is_current = move |session: &Session| session.settings.text(WORKSPACE) == name;
        session.commands.add(command.menu("Window").checked(is_current));
    }
    for panel in &registry.panels {
        let id = format!("show_{}", panel.title.to_lowercase().replace(' ', "_"));
        let command = asking(id, panel.title, Request::Dialog(panel.title));
        session
            .commands
            .add(command.menu("Window").group(1).help("Shows this panel. Right-click its tab to close it."));
    }
    let reset = asking("reset_layout", "Reset Layout", Request::ResetLayout);
    session.commands.add(reset.menu("Window").group(9).help("Puts every panel back where it began."));

    edits::add_to(session);
    files::add_to(session);
    super::terrain::add_to(session);
    dialogs::add_to(session);
    panels::outliner::add_to(session);
    panels::assets::add_to(session);
    welcome::add_to(session);
    registry
}

/// A command that only hands a request to the window.
pub(crate) fn asking(id: impl Into<String>, label: &str, request: Request) -> Command {
    Command::new(id, label, move |session: &mut Session| {
        session.ask(request.clone());
        Ok(())
    })
}

impl Shell {
    pub(crate) fn new(imgui: &mut Context, session: &mut Session) -> Self {
        theme::apply(imgui.style_mut());
        imgui.set_ini_filename(None);
        let io = imgui.io_mut();
        io.config_flags |= ConfigFlags::DOCKING_ENABLE;
        io.config_windows_move_from_title_bar_only = true;
        // A blinking cursor would keep an idle editor drawing.
        io.config_input_text_cursor_blink = false;

        let registry = register(session);
        files::prompt_on_failed_saves(session);
        let dock = Dock::new(layout_file::load(imgui, session));
        Self {
            registry,
            dock,
            dialogs: DialogStack::default(),
            fonts: Fonts::default(),
            dropped: Vec::new(),
            had_keys: false,
        }
    }

    /// Offers what a crash left behind and, on the first run, the welcome card. Scripts are spared both.
    pub(crate) fn greet(&mut self, session: &mut Session) {
        files::offer_recovery(session);
        welcome::show_if_new(session);
    }

    /// Call before each frame. True if the font atlas changed, and must be uploaded again.
    pub(crate) fn prepare(&mut self, imgui: &mut Context, session: &mut Session, scale: f32) -> bool {
        if std::mem::take(&mut imgui.io_mut().want_save_ini_settings) {
            self.shut_down(imgui, session);
        }
        self.fonts.update(imgui, scale)
    }

    /// Lays out one frame. Returns whether a dialog or a panel was opened in it.
    pub(crate) fn frame(&mut self, ui: &Ui, session: &mut Session) -> bool {
        session.begin_frame();
        probe::begin_frame();
        files::take_dropped(session, std::mem::take(&mut self.dropped));
        files::poll(session);
        let mut opened = false;
        for request in session.take_requests() {
            opened |= matches!(request, Request::Dialog(_));
            self.answer(ui, session, request);
        }

        let tint = if session.running.is_some() { theme::PLAY_CHROME } else { theme::CHROME };
        let roles = [
            StyleColor::MenuBarBg,
            StyleColor::TitleBg,
            StyleColor::TitleBgActive,
            StyleColor::DockingEmptyBg,
        ];
        let tinted = roles.map(|role| ui.push_style_color(role, tint));
        chrome::draw(ui, session, &self.registry, tint);
        self.dock.draw(ui, session, &mut self.registry.panels, tint);
        drop(tinted);
        welcome::draw(ui, session);
        self.dialogs.draw(ui, session, &mut self.registry.dialogs);
        edits::end_abandoned_drag(ui, session);

        // The key that ends an edit or closes a menu must not reach the camera or a shortcut as well.
        let has_keys = ui.io().want_text_input || native::any_popup_open(ui) || edits::is_dragging(session);
        session.input.ui_has_keys = has_keys || std::mem::replace(&mut self.had_keys, has_keys);
        self.had_keys = has_keys;
        pointer::watch(ui, session);
        if self.fonts.lack_glyphs() {
            session.request_frame();
        }
        opened
    }

    fn answer(&mut self, ui: &Ui, session: &mut Session, request: Request) {
        match request {
            Request::Dialog(id) if files::answer(session, id) => {}
            Request::Dialog(id) => match self.registry.panels.iter().find(|panel| panel.title == id) {
                Some(panel) => self.dock.show(panel, session),
                None => self.dialogs.open(id),
            },
            Request::ResetLayout => self.dock.reset(),
            Request::SetClipboard(text) => ui.set_clipboard_text(text),
            Request::Paste => session.paste(&ui.clipboard_text().unwrap_or_default()),
            Request::Quit => files::quit(session),
            _ => {}
        }
    }

    /// A file that the desktop dropped on the window. Those of one frame are taken together.
    pub(crate) fn drop_file(&mut self, path: PathBuf) {
        self.dropped.push(path);
    }

    /// Whether the user has quit, and answered any question about unsaved work.
    pub(crate) fn wants_exit(&self, session: &Session) -> bool {
        files::has_quit(session)
    }

    pub(crate) fn title(&self, session: &Session) -> String {
        let unsaved = if session.document.is_unsaved() { "*" } else { "" };
        format!("{}{unsaved} - Longshot", session.document.title())
    }

    /// Stores the layout.
    pub(crate) fn shut_down(&mut self, imgui: &mut Context, session: &Session) {
        layout_file::store(imgui, session, self.dock.choices());
    }
}
