//! The card that names the keys a newcomer needs. It floats in the window's lower right corner, clear of the
//! view, until it is dismissed.

use imgui::{Condition, StyleColor, StyleVar, Ui, WindowFlags};
use longshot_session::{Command, Session, Setting, State};

use crate::App;
use crate::dialogs::keys::key_caps;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::{self, Button};
use crate::ui::{fonts, theme};

const DISMISSED: Setting<bool> = Setting::flag("ui.welcomed", "Welcome card dismissed", false).hidden();
const WIDTH: f32 = 330.0;
/// The actions whose keys a line shows, and what it says of them.
const LINES: &[(&[&str], &str)] = &[
    (&["look"], "Hold to look around"),
    (&["fly_forward", "fly_left", "fly_back", "fly_right"], "Fly; Shift is faster"),
    (&["focus"], "Frame the selection"),
    (&["add_camera_key"], "Add a camera key here"),
    (&["command_palette"], "Find any command"),
];

#[derive(Default)]
pub(crate) struct Card {
    shown: bool,
}

pub(crate) fn plugin(app: &mut App) {
    let state = app.shared::<Card>();
    let show = Command::new("welcome", "Welcome Card", move |session| {
        session[state].shown = true;
        Ok(())
    });
    app.add_setting(DISMISSED).add_command(show.menu("Help"));
}

pub(crate) fn show_if_new(session: &mut Session, state: State<Card>) {
    session[state].shown = !session.settings.flag(DISMISSED);
}

pub(crate) fn draw(ui: &Ui, session: &mut Session, state: State<Card>) {
    let view = session.viewports.main();
    if !session[state].shown || !view.visible || !view.has_overlays() {
        return;
    }
    let [width, height] = ui.io().display_size;
    let corner = [width - 12.0, height - 40.0];
    let _style = [StyleVar::WindowPadding([18.0, 16.0]), StyleVar::WindowBorderSize(1.0)]
        .map(|v| ui.push_style_var(v));
    let _background = ui.push_style_color(StyleColor::WindowBg, theme::faded(theme::PANEL, 0.97));
    let flags = WindowFlags::NO_DECORATION
        | WindowFlags::NO_MOVE
        | WindowFlags::NO_DOCKING
        | WindowFlags::NO_SAVED_SETTINGS;
    let card =
        ui.window("Welcome").flags(flags).focus_on_appearing(false).size([WIDTH, 0.0], Condition::Always);
    card.position(corner, Condition::Always).position_pivot([1.0, 1.0]).build(|| {
        let large = fonts::title(ui);
        ui.text_colored(theme::BRIGHT, "Welcome to Longshot");
        drop(large);
        widgets::note(ui, "Five keys take you from a scene to a film.");
        ui.spacing();
        for (actions, meaning) in LINES {
            let keys: Vec<_> = actions.iter().map(|action| session.keymap.label(action)).collect();
            ui.dummy([ui.content_region_avail()[0], theme::FIELD_HEIGHT]);
            let mut line = Rect::of_item(ui);
            key_caps(ui, line.cut_left(118.0), keys.iter().map(String::as_str));
            paint::text(ui, line, theme::TEXT, meaning);
        }
        let buttons =
            [Button::new("welcome/keys", "All Keys"), Button::new("welcome/dismiss", "Got It").primary()];
        match widgets::button_row(ui, &buttons) {
            Some(0) => session.invoke("show_keys"),
            Some(_) => {
                session[state].shown = false;
                let remembered = session.settings.set(DISMISSED, true).map_err(Into::into);
                session.report(remembered);
            }
            None => {}
        }
    });
}
