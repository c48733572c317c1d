//! The dock: the default layout, and the windows of the panels and viewports in it.

use imgui::{Condition, Direction, MouseButton, StyleColor, StyleVar, Ui, WindowFlags};
use longshot_session::settings::{LEVEL, WORKSPACE};
use longshot_session::{Session, ViewportId};

use super::layout_file::Choices;
use crate::ui::native::{self, DockNode};
use crate::ui::parts::{DrawInViewport, Panel, Parts, Slot};
use crate::ui::{probe, theme, widgets};

const MAIN_VIEWPORT: &str = "###viewport0";
const TAB_MENU: &str = "tab menu";

pub(super) struct Dock {
    choices: Choices,
    reset: bool,
    /// Windows to bring to the front, one a frame, because ImGui follows only one change of focus a frame.
    to_focus: Vec<&'static str>,
    workspace: String,
    viewports: Vec<ViewportId>,
    /// The panel whose tab was right-clicked.
    menu_of: &'static str,
}

impl Dock {
    pub(super) fn new(choices: Choices) -> Self {
        Self {
            choices,
            reset: false,
            to_focus: Vec::new(),
            workspace: String::new(),
            viewports: Vec::new(),
            menu_of: "",
        }
    }

    pub(super) fn choices(&self) -> &Choices {
        &self.choices
    }

    pub(super) fn reset(&mut self) {
        self.reset = true;
    }

    /// Opens a panel and brings it to the front, in its own workspace if it has one.
    pub(super) fn show(&mut self, panel: &Panel, session: &mut Session) {
        self.choices.insert(panel.title.into(), true);
        self.to_focus.push(panel.title);
        if let Some(workspace) = panel.workspace {
            let switched = session.settings.set(WORKSPACE, workspace).map_err(Into::into);
            session.report(switched);
            self.workspace = workspace.into();
        }
    }

    fn is_open(&self, panel: &Panel) -> bool {
        let chosen = self.choices.get(panel.title).copied().unwrap_or(panel.open_at_first);
        chosen && panel.workspace.is_none_or(|workspace| workspace == self.workspace)
    }

    pub(super) fn draw(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        Parts { panels, in_viewports, .. }: &mut Parts,
        chrome: theme::Color,
    ) {
        let area = native::work_area(ui);
        let host_style =
            [StyleVar::WindowPadding([0.0; 2]), StyleVar::WindowRounding(0.0)].map(|v| ui.push_style_var(v));
        let gaps =
            [StyleColor::WindowBg, StyleColor::Separator].map(|role| ui.push_style_color(role, chrome));
        let flags = WindowFlags::NO_DECORATION | WindowFlags::NO_MOVE | WindowFlags::NO_DOCKING;
        let host = ui
            .window("Dock")
            .flags(flags | WindowFlags::NO_BRING_TO_FRONT_ON_FOCUS | WindowFlags::NO_SAVED_SETTINGS);
        host.position(area.min, Condition::Always).size(area.size(), Condition::Always).build(|| {
            if std::mem::take(&mut self.reset) || !DockNode::root_exists(ui) {
                self.choices.clear();
                self.workspace.clear();
                default_layout(ui, session, panels, area.size());
            }
            DockNode::resize(ui, area.size(), share);
            // Narrow enough that a workspace's tab fits beside the four on the right.
            let tab_padding = [5.0, ui.clone_style().frame_padding[1]];
            let _tabs = [StyleVar::FramePadding(tab_padding), StyleVar::ItemInnerSpacing([3.0, theme::GAP])]
                .map(|v| ui.push_style_var(v));
            DockNode::show_root(ui);
        });
        drop((host_style, gaps));

        if self.workspace != session.settings.text(WORKSPACE) {
            self.enter_workspace(session.settings.text(WORKSPACE), panels);
        }
        for index in 0..panels.len() {
            if self.is_open(&panels[index]) {
                self.draw_panel(ui, session, panels, index);
            }
        }
        draw_viewports(ui, session, &mut self.viewports, in_viewports);
        if !self.to_focus.is_empty() {
            native::focus_window(ui, self.to_focus.remove(0));
            session.request_frame();
        }
        widgets::popup(ui, TAB_MENU, || {
            if widgets::menu_item(ui, "tab/close", "Close Panel", "") {
                self.choices.insert(self.menu_of.into(), false);
            }
        });
    }

    /// Brings each slot's leading panel to the front: the workspace's own, else the first.
    fn enter_workspace(&mut self, workspace: &str, panels: &[Panel]) {
        self.workspace = workspace.into();
        for slot in [Slot::Left, Slot::LowerLeft, Slot::Right, Slot::Bottom] {
            let shown = panels.iter().filter(|panel| panel.slot == slot && self.is_open(panel));
            let leading = shown.min_by_key(|panel| panel.workspace.is_none_or(|own| own == LEVEL));
            self.to_focus.extend(leading.map(|panel| panel.title));
        }
        self.to_focus.push(MAIN_VIEWPORT);
    }

    fn draw_panel(&mut self, ui: &Ui, session: &mut Session, panels: &mut [Panel], index: usize) {
        let (title, slot) = (panels[index].title, panels[index].slot);
        let docked = native::docked(ui, title);
        if docked.is_none() {
            let mut neighbours = panels.iter().filter(|panel| panel.slot == slot);
            let place = neighbours.find_map(|panel| native::docked(ui, panel.title));
            place.inspect(|place| place.node.suggest_for_next_window(ui));
        }
        let mut open = true;
        let window = ui.window(title).size([340.0, 420.0], Condition::FirstUseEver).collapsible(false);
        // Tabs go without close buttons, which would leave no room for their names.
        let window = if docked.is_some() { window } else { window.opened(&mut open) };
        let border = ui.push_style_var(StyleVar::WindowBorderSize(if docked.is_some() { 0.0 } else { 1.0 }));
        let shown = window.focus_on_appearing(false).begin();
        border.pop();
        if let Some(_window) = shown {
            (panels[index].draw)(ui, session);
        }
        if let Some(docked) = docked {
            probe::record(format_args!("tab/{title}"), docked.tab);
            if ui.is_mouse_released(MouseButton::Right)
                && docked.tab.contains(ui.io().mouse_pos)
                && !native::any_popup_open(ui)
            {
                self.menu_of = title;
                ui.open_popup(TAB_MENU);
            }
        }
        if !open {
            self.choices.insert(title.into(), false);
        }
    }
}

/// How much of a dock of this size the panels on one side get at first.
fn share(side: Direction, [width, height]: [f32; 2]) -> f32 {
    let exact = match side {
        Direction::Left => (width * 0.175).clamp(220.0, 340.0).min(width * 0.24),
        Direction::Right => (width * 0.23).clamp(352.0, 430.0).min(width * 0.36),
        _ => (height * 0.25).clamp(230.0, 280.0).min(height * 0.33),
    };
    exact.round().max(1.0)
}

fn default_layout(ui: &Ui, session: &Session, panels: &[Panel], [width, height]: [f32; 2]) {
    let [left, right, bottom] =
        [Direction::Left, Direction::Right, Direction::Down].map(|side| share(side, [width, height]));
    DockNode::rebuild(ui, [width, height], |mut centre| {
        let mut upper_left = centre.split(ui, Direction::Left, (left / width).min(0.5));
        let lower_left = upper_left.split(ui, Direction::Down, 0.38);
        let right = centre.split(ui, Direction::Right, (right / (width - left).max(1.0)).min(0.5));
        let bottom = centre.split(ui, Direction::Down, (bottom / height).min(0.5));
        for panel in panels {
            let node = match panel.slot {
                Slot::Left => upper_left,
                Slot::LowerLeft => lower_left,
                Slot::Right => right,
                Slot::Bottom => bottom,
            };
            node.dock(ui, panel.title);
        }
        session.viewports.iter().for_each(|viewport| centre.dock(ui, &viewport.title()));
    });
}

/// `known` has the viewports of the last frame. One that is new gets half of the main one's place.
fn draw_viewports(
    ui: &Ui,
    session: &mut Session,
    known: &mut Vec<ViewportId>,
    extras: &mut [DrawInViewport],
) {
    let viewports: Vec<_> =
        session.viewports.iter().map(|viewport| (viewport.id, viewport.title())).collect();
    let known = std::mem::replace(known, viewports.iter().map(|(id, _)| *id).collect());
    for (id, title) in viewports {
        if !known.is_empty()
            && !known.contains(&id)
            && let Some(mut main) = native::docked(ui, MAIN_VIEWPORT)
        {
            main.node.split_off(ui, &title);
        }
        let mut open = true;
        let flags = WindowFlags::NO_SCROLLBAR | WindowFlags::NO_SCROLL_WITH_MOUSE | WindowFlags::NO_COLLAPSE;
        let window = ui.window(&title).flags(flags).size([640.0, 400.0], Condition::FirstUseEver);
        let window = if id == ViewportId::MAIN { window } else { window.opened(&mut open) };
        let padding = ui.push_style_var(StyleVar::WindowPadding([0.0; 2]));
        let shown = window.begin();
        padding.pop();
        if let Some(_window) = shown {
            crate::viewport::layout(ui, session, id);
            extras.iter_mut().for_each(|draw| draw(ui, session, id));
        }
        if let Some(docked) = native::docked(ui, &title) {
            probe::record(format_args!("tab/viewport{}", id.0), docked.tab);
        }
        if !open {
            session.viewports.close(id);
        }
    }
}
