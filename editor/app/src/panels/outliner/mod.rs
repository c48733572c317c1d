//! The Outliner: the scene as a tree, for selecting, naming, arranging, hiding and locking.

mod arrange;
mod filter;
mod row;
mod rows;

use imgui::{Key, MouseButton, Ui, WindowFocusedFlags};
use longshot_ecs::Entity;
use longshot_session::{Command, Request, Session, State};

use self::arrange::Place;
use self::filter::Filter;
use self::row::Gesture;
use self::rows::{Row, Rows};
use crate::ui::icon::Icon;
use crate::ui::paint::Rect;
use crate::ui::parts::{Panel, Slot};
use crate::ui::widgets::{self, List};
use crate::ui::{edits, native, theme};
use crate::{App, menus};

const TITLE: &str = "Outliner";
const CONTEXT_MENU: &[&[&str]] = &[
    &["rename", "focus"],
    &["cut", "copy", "paste", "duplicate", "delete"],
    &["group", "make_prefab", "drop_to_ground"],
    &["hide", "lock"],
];

/// What commands have asked of the panel.
#[derive(Default)]
struct Asked {
    rename: bool,
    unfold_all: Option<bool>,
}

#[derive(Default)]
struct Outliner {
    asked: State<Asked>,
    rows: Rows,
    filter: Filter,
    list: List,
    document: Option<u64>,
    /// The selection's revision when it was last made or revealed here.
    selection_seen: u64,
    /// Where a range that is picked with Shift starts.
    anchor: Option<Entity>,
    /// The entity whose name is being typed, and for how many frames.
    renaming: Option<(Entity, u32)>,
}

pub(crate) fn plugin(app: &mut App) {
    let mut outliner = Outliner::default();
    let asked = outliner.asked;
    app.add_panel(Panel::new(TITLE, Slot::Left, move |ui, session| outliner.draw(ui, session)));
    let command = |id, label, ask: fn(&mut Asked)| {
        Command::new(id, label, move |session: &mut Session| {
            ask(&mut session[asked]);
            session.ask(Request::Dialog(TITLE));
            Ok(())
        })
    };
    let rename = command("rename", "Rename", |asked| asked.rename = true).keys(&["F2"]);
    app.add_command(
        rename.menu("Edit").group(30).needs(|session| !session.selection.is_empty(), "nothing is selected"),
    );
    app.add_command(command("expand_all", "Expand All", |asked| asked.unfold_all = Some(true)));
    app.add_command(command("collapse_all", "Collapse All", |asked| asked.unfold_all = Some(false)));
}

impl Outliner {
    fn draw(&mut self, ui: &Ui, session: &mut Session) {
        self.draw_bar(ui, session);
        self.follow(session);
        if let Some(error) = self.filter.error.as_ref().filter(|_| self.filter.is_active()) {
            widgets::note(ui, error);
        }
        if self.len() == 0 {
            let lines: &[_] = match self.filter.is_active() {
                true => &["Nothing matches"],
                false => &["The scene is empty", "Add a Block, or drop a model."],
            };
            return widgets::placeholder(ui, Icon::Group, lines);
        }

        let (mut list, mut gesture) = (std::mem::take(&mut self.list), None);
        let mut below = Rect::new(ui.cursor_screen_pos(), ui.content_region_avail());
        list.show(ui, "outliner", 0.0, self.len(), |index, rect| {
            gesture = self.draw_row(ui, session, index, rect).or(gesture.take());
            below.min[1] = rect.max[1];
            if index + 1 == self.len() && below.height() > 0.0 {
                gesture = draw_empty_space(ui, below).or(gesture.take());
            }
        });
        self.list = list;
        self.scroll_during_drag(ui, session);
        if let Some(gesture) = gesture.or_else(|| self.read_keys(ui, session)) {
            self.act(ui, session, gesture);
        }
        widgets::popup(ui, "context", || {
            for (index, group) in CONTEXT_MENU.iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                group.iter().for_each(|id| menus::command_item(ui, session, id));
            }
        });
    }

    fn draw_bar(&mut self, ui: &Ui, session: &mut Session) {
        ui.set_next_item_width(-2.0 * theme::FIELD_HEIGHT - theme::GAP);
        if widgets::search(ui, "outliner:filter", &mut self.filter.text, "Name or query") {
            let unfolded = session.active_mut().unfold_for_query(&self.filter.text);
            session.report(unfolded.map_err(Into::into));
            self.filter.invalidate();
            self.list.reveal(0);
        }
        widgets::tooltip(ui, "Part of a name, or a query such as\nPointLight, (ChildOf, Room)");
        ui.same_line_with_spacing(0.0, theme::GAP);
        if widgets::icon_button(ui, "outliner:add", Icon::Add, "Add an entity") {
            ui.open_popup("add");
        }
        ui.same_line_with_spacing(0.0, 0.0);
        if widgets::icon_button(ui, "outliner:more", Icon::More, "") {
            ui.open_popup("more");
        }
        widgets::popup(ui, "add", || menus::items(ui, session, "Add"));
        widgets::popup(ui, "more", || {
            ["expand_all", "collapse_all", "show_all"]
                .iter()
                .for_each(|id| menus::command_item(ui, session, id));
            if self.filter.is_active()
                && widgets::menu_item(ui, "outliner:select_matches", "Select Matches", "")
            {
                let world = session.active().world();
                let ids: Vec<_> = self.filter.matches.iter().map(|entity| world.id(*entity)).collect();
                session.selection.set(ids);
            }
        });
    }

    /// Catches up with the world, the selection and the commands.
    fn follow(&mut self, session: &mut Session) {
        let asked = std::mem::take(&mut session[self.asked]);
        let world = session.active().world();
        if self.document.replace(session.active().id()) != Some(session.active().id()) {
            self.rows.invalidate();
            self.filter.invalidate();
            self.renaming = None;
        }
        if let Some(unfold) = asked.unfold_all {
            self.rows.unfold_all(unfold);
        }
        self.rows.follow(world);
        let put_off = if self.filter.is_active() { self.filter.follow(world) } else { None };

        let reselected =
            std::mem::replace(&mut self.selection_seen, session.selection.revision()) != self.selection_seen;
        if let Some(primary) = primary(session).filter(|_| reselected || asked.rename) {
            self.anchor = Some(primary);
            self.renaming = asked.rename.then_some((primary, 0));
            if !self.filter.is_active() {
                self.rows.uncover(world, primary);
            }
            self.position(primary).inspect(|row| self.list.reveal(*row));
        }
        put_off.inspect(|time| session.wake_in(time.as_secs_f64()));
    }

    fn len(&self) -> usize {
        if self.filter.is_active() { self.filter.matches.len() } else { self.rows.all().len() }
    }

    fn row(&self, index: usize) -> Row {
        if self.filter.is_active() {
            Row { entity: self.filter.matches[index], depth: 0 }
        } else {
            self.rows.all()[index]
        }
    }

    fn position(&self, entity: Entity) -> Option<usize> {
        match self.filter.is_active() {
            true => self.filter.matches.iter().position(|other| *other == entity),
            false => self.rows.position(entity),
        }
    }

    fn scroll_during_drag(&mut self, ui: &Ui, session: &mut Session) {
        const ROWS_A_SECOND: f64 = 20.0;
        let (list, pointer) = (Rect::of_item(ui), ui.io().mouse_pos);
        if native::is_dragging(ui, native::ENTITY)
            && list.contains(pointer)
            && !list.inset(0.0, 14.0).contains(pointer)
        {
            let direction = (pointer[1] - list.min[1] - list.height() / 2.0).signum();
            self.list.scroll_by(f64::from(direction * ui.io().delta_time.min(0.1)) * ROWS_A_SECOND);
            session.request_frame();
        }
    }

    fn read_keys(&self, ui: &Ui, session: &Session) -> Option<Gesture> {
        let has_keys =
            ui.is_window_focused_with_flags(WindowFocusedFlags::CHILD_WINDOWS) && !session.input.ui_has_keys;
        let keys = [Key::UpArrow, Key::DownArrow, Key::LeftArrow, Key::RightArrow];
        let key = keys.into_iter().find(|key| has_keys && !ui.io().key_ctrl && ui.is_key_pressed(*key))?;
        let (entity, world) = (primary(session)?, session.active().world());
        let row = self.position(entity)?;
        let open = self.rows.is_unfolded(entity) && !world.children(entity).is_empty();
        Some(match key {
            Key::UpArrow => Gesture::Select(row.saturating_sub(1)),
            Key::DownArrow => Gesture::Select((row + 1).min(self.len() - 1)),
            Key::LeftArrow if !open => Gesture::Select(self.position(world.parent(entity)?)?),
            _ => Gesture::Unfold(entity, key == Key::RightArrow),
        })
    }

    fn act(&mut self, ui: &Ui, session: &mut Session, gesture: Gesture) {
        let world = session.active().world();
        match gesture {
            Gesture::Select(row) => self.select(ui, session, row),
            Gesture::Deselect => session.selection.clear(),
            Gesture::Focus => session.invoke("focus"),
            Gesture::Unfold(entity, unfold) => self.rows.unfold(world, entity, unfold, ui.io().key_shift),
            Gesture::Menu(row) => {
                if let Some(row) =
                    row.filter(|row| !session.selection.contains(world.id(self.row(*row).entity)))
                {
                    self.select(ui, session, row);
                }
                // The menu is about the rows, even if a key was clicked since they were.
                longshot_session::timeline::selected::let_go(session);
                ui.open_popup(if row.is_some() { "context" } else { "add" });
            }
            Gesture::Rename(entity, name) => {
                edits::once(session, &format!("Rename {}", world.name(entity)), |edit| {
                    edit.rename(entity, name.trim())
                });
            }
            Gesture::Switch(entity, switch) => {
                let (name, entities) = (switch.step_name(world, entity), with_selection(session, entity));
                let on = !switch.is_on(world, entity);
                edits::once(session, &name, |edit| {
                    entities.iter().try_for_each(|e| switch.set(edit, *e, on))
                });
            }
            Gesture::Drag => {}
            Gesture::Drop(entity, place) => {
                let (name, entities) =
                    (format!("Rearrange {}", world.name(entity)), with_selection(session, entity));
                edits::once(session, &name, |edit| arrange::move_to(edit, &entities, place));
                if let Place::Inside(parent) = place
                    && !self.rows.is_unfolded(parent)
                {
                    self.rows.unfold(session.active().world(), parent, true, false);
                }
            }
        }
        session.request_frame();
    }

    fn select(&mut self, ui: &Ui, session: &mut Session, row: usize) {
        let (world, entity) = (session.active().world(), self.row(row).entity);
        let start = self.anchor.filter(|_| ui.io().key_shift).and_then(|anchor| self.position(anchor));
        let mut ids: Vec<_> = match start {
            Some(start) => {
                (start.min(row)..=start.max(row)).map(|index| world.id(self.row(index).entity)).collect()
            }
            None => vec![world.id(entity)],
        };
        // The row that was clicked is the primary one.
        if start > Some(row) {
            ids.reverse();
        }
        match (ui.io().key_ctrl, start) {
            (true, None) => session.selection.toggle(ids[0]),
            (true, Some(_)) => session.selection.extend(ids),
            (false, _) => session.selection.set(ids),
        }
        self.anchor = if start.is_some() { self.anchor } else { Some(entity) };
        self.selection_seen = session.selection.revision();
        self.list.reveal(row);
    }
}

fn primary(session: &Session) -> Option<Entity> {
    session.active().world().entity(session.selection.primary()?)
}

/// What is done to a selected row is done to the whole selection.
fn with_selection(session: &Session, entity: Entity) -> Vec<Entity> {
    let world = session.active().world();
    if session.selection.contains(world.id(entity)) {
        return session.selection.ids().filter_map(|id| world.entity(id)).collect();
    }
    vec![entity]
}

fn draw_empty_space(ui: &Ui, rect: Rect) -> Option<Gesture> {
    ui.set_cursor_screen_pos(rect.min);
    let clicked = ui.invisible_button("empty", rect.size().map(|side| side.max(1.0)));
    crate::ui::probe::item(ui, "outliner:empty");
    if let Some(dragged) = native::drop_target(ui, rect, native::ENTITY) {
        return Some(Gesture::Drop(dragged, Place::End));
    }
    let menu = ui.is_item_hovered() && ui.is_mouse_released(MouseButton::Right);
    clicked.then_some(Gesture::Deselect).or(menu.then_some(Gesture::Menu(None)))
}
