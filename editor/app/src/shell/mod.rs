//! The window as the frame loop sees it: menus, toolbar, docked panels, dialogs and status bar.

mod chrome;
mod dialog_stack;
mod dock;
mod layout_file;

use std::path::PathBuf;

use imgui::{ConfigFlags, Context, StyleColor, Ui};
use longshot_session::settings::LEVEL;
use longshot_session::{Request, Session, State};

use self::chrome::welcome;
use self::dialog_stack::DialogStack;
use self::dock::Dock;
use crate::App;
use crate::files::{self, Files};
use crate::ui::fonts::Fonts;
use crate::ui::icon::Icon;
use crate::ui::parts::{Parts, asking};
use crate::ui::{edits, native, pointer, probe, theme, widgets};

/// Draws the window, and does what the session asks of it.
pub(crate) struct Shell {
    parts: Parts,
    files: State<Files>,
    welcome: State<welcome::Card>,
    dock: Dock,
    dialogs: DialogStack,
    fonts: Fonts,
    dropped: Vec<PathBuf>,
    had_keys: bool,
}

/// What the window has whatever its panels are.
pub(crate) fn plugin(app: &mut App) {
    let reset = asking("reset_layout", "Reset Layout", Request::ResetLayout);
    app.add_workspace(LEVEL, Icon::Level)
        .add_command(reset.menu("Window").group(9).help("Puts every panel back where it began."));
    welcome::plugin(app);
}

impl Shell {
    pub(crate) fn new(app: &mut App, imgui: &mut Context, session: &mut Session) -> Self {
        theme::apply(imgui.style_mut());
        imgui.set_ini_filename(None);
        let io = imgui.io_mut();
        io.config_flags |= ConfigFlags::DOCKING_ENABLE;
        io.config_windows_move_from_title_bar_only = true;
        // A blinking cursor would keep an idle editor drawing.
        io.config_input_text_cursor_blink = false;

        let files = app.shared();
        files::prompt_on_failed_saves(session, files);
        let dock = Dock::new(layout_file::load(imgui, session));
        Self {
            parts: std::mem::take(&mut app.parts),
            files,
            welcome: app.shared(),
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
        welcome::show_if_new(session, self.welcome);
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
        widgets::show_lengths_in(session.units());
        files::take_dropped(ui, session, self.files, std::mem::take(&mut self.dropped));
        files::note_recent(session, self.files);
        let mut opened = false;
        for request in session.take_requests() {
            opened |= matches!(request, Request::Dialog(_));
            self.answer(ui, session, request);
        }

        let tint = if session.document.is_running() { theme::PLAY_CHROME } else { theme::CHROME };
        let roles = [
            StyleColor::MenuBarBg,
            StyleColor::TitleBg,
            StyleColor::TitleBgActive,
            StyleColor::DockingEmptyBg,
        ];
        let tinted = roles.map(|role| ui.push_style_color(role, tint));
        chrome::draw(ui, session, &mut self.parts, tint);
        self.dock.draw(ui, session, &mut self.parts, tint);
        drop(tinted);
        welcome::draw(ui, session, self.welcome);
        self.dialogs.draw(ui, session, &mut self.parts.dialogs);
        edits::end_abandoned_drag(ui, session);

        // The key that ends an edit or closes a menu must not reach the camera or a shortcut as well.
        let has_keys = ui.io().want_text_input || native::any_popup_open(ui) || edits::is_dragging();
        session.input.ui_has_keys = has_keys || std::mem::replace(&mut self.had_keys, has_keys);
        self.had_keys = has_keys;
        pointer::watch(ui, session);
        if self.fonts.lack_glyphs() {
            session.request_frame();
        }
        opened
    }

    /// Adds what plugins draw over the viewports' pictures.
    pub(crate) fn draw_over_viewports(&mut self, ui: &Ui, session: &mut Session) {
        let visible = session.viewports.iter().filter(|viewport| viewport.visible);
        for (id, title) in Vec::from_iter(visible.map(|viewport| (viewport.id, viewport.title()))) {
            let hooks = self.parts.over_viewports.iter_mut();
            crate::viewport::draw_into(ui, &title, || hooks.for_each(|draw| draw(ui, session, id)));
        }
    }

    fn answer(&mut self, ui: &Ui, session: &mut Session, request: Request) {
        match request {
            Request::Dialog(id) if files::answer(session, self.files, id) => {}
            Request::Dialog(id) => match self.parts.panels.iter().find(|panel| panel.title == id) {
                Some(panel) => self.dock.show(panel, session),
                None => self.dialogs.open(id),
            },
            Request::ResetLayout => self.dock.reset(),
            Request::SetClipboard(text) => ui.set_clipboard_text(text),
            Request::Paste => session.paste(&ui.clipboard_text().unwrap_or_default()),
            Request::Quit => files::quit(session, self.files),
            Request::Open(path) => files::open_for_user(session, self.files, &path),
            _ => {}
        }
    }

    /// A file that the desktop dropped on the window. Those of one frame are taken together.
    pub(crate) fn drop_file(&mut self, path: PathBuf) {
        self.dropped.push(path);
    }

    /// Whether the user has quit, and answered any question about unsaved work.
    pub(crate) fn wants_exit(&self, session: &Session) -> bool {
        session[self.files].has_quit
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
