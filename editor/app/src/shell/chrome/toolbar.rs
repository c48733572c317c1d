//! The toolbar: tools on the left, workspaces in the middle, Play on the right.

use imgui::Ui;
use longshot_session::Session;

use crate::menus;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::parts::Workspace;
use crate::ui::{fonts, probe, theme, widgets};

pub(super) const HEIGHT: f32 = 40.0;
const BUTTON_HEIGHT: f32 = 32.0;
const ARROW_WIDTH: f32 = 20.0;
const SPACE: f32 = 10.0;

/// A command's id, its label and its icon.
type Tool<'a> = (&'a str, &'a str, Icon);

const TOOLS: &[Tool] = &[
    ("tool_select", "Select", Icon::Select),
    ("tool_move", "Move", Icon::Move),
    ("tool_rotate", "Rotate", Icon::Rotate),
    ("tool_scale", "Scale", Icon::Scale),
];
const BLOCK: Tool = ("add_block", "Block", Icon::Block);
const FOCUS: Tool = ("focus", "Focus", Icon::Focus);
const PLAY: &[Tool] = &[
    ("play", "Play", Icon::Play),
    ("pause", "Pause", Icon::Pause),
    ("stop", "Stop", Icon::Stop),
    ("step", "Step", Icon::Step),
];

struct Toolbar<'a> {
    ui: &'a Ui,
    session: &'a mut Session,
    top: f32,
    /// A narrow window has room for the icons alone.
    labelled: bool,
}

pub(super) fn draw(ui: &Ui, session: &mut Session, workspaces: &[Workspace]) {
    let workspaces: Vec<Tool> =
        workspaces.iter().map(|workspace| (&*workspace.command, workspace.name, workspace.icon)).collect();

    let mut room = Rect::new(ui.window_pos(), ui.window_size()).inset(theme::PADDING, 0.0);
    let middle = room.min[0] + room.width() / 2.0;
    let mut bar = Toolbar { ui, session, top: room.min[1] + 2.0, labelled: true };
    let groups = [TOOLS, &[BLOCK], &[FOCUS], &workspaces, PLAY];
    bar.labelled =
        groups.iter().map(|group| bar.width(group) + SPACE).sum::<f32>() + ARROW_WIDTH <= room.width();

    bar.group(room.cut_left(bar.width(TOOLS) + SPACE).min[0], TOOLS, 0.0);
    let block = room.cut_left(bar.width(&[BLOCK]) + ARROW_WIDTH + SPACE);
    bar.group(block.min[0], &[BLOCK], ARROW_WIDTH);
    bar.add_menu(block.max[0] - SPACE - ARROW_WIDTH);
    bar.group(room.cut_left(bar.width(&[FOCUS]) + SPACE).min[0], &[FOCUS], 0.0);
    bar.group(room.cut_right(bar.width(PLAY)).min[0], PLAY, 0.0);
    bar.group((middle - bar.width(&workspaces) / 2.0).max(room.min[0]).round(), &workspaces, 0.0);
}

impl Toolbar<'_> {
    fn button_width(&self, (id, label, _): Tool) -> f32 {
        match self.session.commands.get(id) {
            Some(_) if self.labelled => 48.0 + paint::text_width(self.ui, label).ceil(),
            Some(_) => 36.0,
            None => 0.0,
        }
    }

    fn width(&self, tools: &[Tool]) -> f32 {
        tools.iter().map(|tool| self.button_width(*tool)).sum()
    }

    fn group(&mut self, left: f32, tools: &[Tool], extra: f32) {
        let mut rect = Rect::new([left, self.top], [self.width(tools) + extra, BUTTON_HEIGHT]);
        if rect.width() > 0.0 {
            paint::fill(self.ui, rect, theme::PANEL);
        }
        for tool in tools {
            self.button(rect.cut_left(self.button_width(*tool)), *tool);
        }
    }

    fn button(&mut self, mut rect: Rect, (id, label, icon): Tool) {
        let (ui, Some(command)) = (self.ui, self.session.commands.get(id)) else { return };
        let on = command.is_checked(self.session) == Some(true);
        let disabled = ui.begin_disabled(!command.is_enabled(self.session) && !on);
        let clicked = self.face(id, rect, on) && command.is_enabled(self.session);
        let ink = if on { theme::BRIGHT } else { theme::TEXT };
        let large = fonts::title(ui);
        paint::icon(ui, rect.cut_left(36.0), if icon == Icon::Play && !on { theme::GOOD } else { ink }, icon);
        drop(large);
        paint::text(ui, rect, ink, label);
        disabled.end();
        widgets::command_tip(ui, self.session, id);
        if clicked {
            self.session.invoke(id);
        }
    }

    fn face(&self, id: &str, rect: Rect, on: bool) -> bool {
        self.ui.set_cursor_screen_pos(rect.min);
        let clicked = self.ui.invisible_button(id, rect.size());
        probe::item(self.ui, format_args!("toolbar/{id}"));
        if on {
            paint::fill(
                self.ui,
                rect,
                if id.starts_with("workspace") { theme::BUTTON_HOVERED } else { theme::PRIMARY },
            );
        } else if self.ui.is_item_hovered() {
            paint::fill(self.ui, rect, theme::BUTTON);
        }
        clicked
    }

    /// The arrow beside Block, which offers the other shapes, lights and cameras.
    fn add_menu(&mut self, left: f32) {
        let (ui, rect) = (self.ui, Rect::new([left, self.top], [ARROW_WIDTH, BUTTON_HEIGHT]));
        if self.face("add", rect, false) {
            ui.open_popup("add");
        }
        paint::icon(ui, rect, theme::LABEL, Icon::Down);
        widgets::tooltip(ui, "Add another shape, a light or a camera");
        widgets::popup(ui, "add", || menus::items(ui, self.session, "Add"));
    }
}
