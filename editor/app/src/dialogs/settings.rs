//! The settings: a page for each section of the declared ones, and one for the keymap.

use imgui::Ui;
use longshot_session::Session;
use longshot_session::settings::{Declaration, SettingKind, UI_SCALE};
use serde_json::Value;

use super::keys::KeymapPage;
use crate::ui::icon::Icon;
use crate::ui::widgets::{self, List, sentence_case};
use crate::ui::{paint, theme};

const KEYS: &str = "keys";
const SCALES: [f64; 9] = [0.0, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0];

#[derive(Default)]
pub(super) struct Page {
    current: usize,
    sections: List,
    keymap: KeymapPage,
}

fn section_of(setting: &Declaration) -> &'static str {
    setting.key.split('.').next().unwrap_or_default()
}

pub(super) fn draw(page: &mut Page, ui: &Ui, session: &mut Session) -> bool {
    let settings: Vec<_> = session.settings.iter().filter(|setting| !setting.hidden).copied().collect();
    let mut sections = Vec::new();
    for section in settings.iter().map(section_of).chain([KEYS]) {
        if !sections.contains(&section) {
            sections.push(section);
        }
    }
    ui.child_window("sections").size([160.0, 0.0]).build(|| {
        page.sections.show(ui, "settings/sections", 0.0, sections.len(), |index, rect| {
            if widgets::list_row(
                ui,
                format_args!("settings/{}", sections[index]),
                rect,
                index == page.current,
            ) {
                page.current = index;
            }
            paint::text(ui, rect.inset(theme::PADDING, 0.0), theme::TEXT, &sentence_case(sections[index]));
        });
    });
    ui.same_line_with_spacing(0.0, 16.0);
    ui.child_window("page").build(|| match sections.get(page.current) {
        Some(&KEYS) | None => page.keymap.draw(ui, session),
        Some(section) => {
            settings
                .iter()
                .filter(|setting| section_of(setting) == *section)
                .for_each(|s| setting_row(ui, session, s));
        }
    });
    true
}

fn setting_row(ui: &Ui, session: &mut Session, setting: &Declaration) {
    let (id, value) = (format!("settings/{}", setting.key), session.settings.value(setting));
    let (mut number, text) = (value.as_f64().unwrap_or_default(), value.as_str().unwrap_or_default());
    let label = widgets::row_with_margin(ui, setting.label, "", theme::FIELD_HEIGHT + theme::GAP);
    let field_left = ui.cursor_screen_pos()[0];
    let chosen: Option<Value> = match &setting.kind {
        // A list, because a field that is dragged would move under the pointer.
        SettingKind::Number(_) if setting.key == UI_SCALE.key => {
            let name = |scale: f64| {
                if scale == 0.0 { "Follow the display".into() } else { format!("{:.0}%", scale * 100.0) }
            };
            widgets::choice(ui, &id, &name(number), &SCALES.map(name)).map(|index| SCALES[index].into())
        }
        SettingKind::Flag => widgets::checkbox(ui, &id, value.as_bool()).map(Into::into),
        SettingKind::Number([least, most]) => {
            let field = widgets::number(&id).unit(setting.unit).range(*least, *most);
            field.show(ui, &mut number).changed().then(|| number.into())
        }
        SettingKind::Choice(options) => {
            let names: Vec<_> = options.iter().map(|option| sentence_case(option)).collect();
            widgets::choice(ui, &id, &sentence_case(text), &names).map(|index| options[index].into())
        }
        SettingKind::Text => widgets::text_field(ui, &id, text, "").map(Into::into),
        SettingKind::List => {
            let joined = value
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join("; ");
            let typed = widgets::text_field(ui, &id, &joined, "Separated by semicolons");
            typed.map(|text| text.split(';').map(str::trim).filter(|item| !item.is_empty()).collect())
        }
    };
    if let Some(value) = chosen {
        let set = session.settings.set_value(setting, value).map_err(Into::into);
        session.report(set);
    }
    if !session.settings.is_default(setting) {
        ui.same_line_with_pos(ui.content_region_max()[0] - theme::FIELD_HEIGHT);
        if widgets::icon_button(ui, &format!("{id}/reset"), Icon::Undo, "Reset to the default") {
            session.settings.reset(setting);
        }
    }
    if !setting.help.is_empty() {
        ui.indent_by(field_left - label.min[0]);
        widgets::note(ui, setting.help);
        ui.unindent_by(field_left - label.min[0]);
    }
    ui.spacing();
}
