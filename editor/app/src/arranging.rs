//! The window's side of arranging: arrays and pivots in the Inspector, and the list to replace from.

use imgui::{Key, Ui};
use longshot_ecs::{Entity, Prefab};
use longshot_scene::components::{Array, ArrayCopy, ArrayLayout, Path, Pivot};
use longshot_session::{Request, Session, arranging};

use crate::App;
use crate::inspector::{Fields, PREFIX};
use crate::ui::hints::Hints;
use crate::ui::icon::Icon;
use crate::ui::kind::icon_of;
use crate::ui::owner::Owner;
use crate::ui::parts::{Dialog, asking, keeping};
use crate::ui::widgets::{self, Button, List, contains, thousands};
use crate::ui::{paint, theme};

const REPLACE: &str = "replace";

pub(crate) fn plugin(app: &mut App) {
    let array = Hints::<Array>::new(Icon::Grid).marks_entities().editor(array).shows(matters);
    let replace = asking(REPLACE, "Replace…", Request::Dialog(REPLACE))
        .help("Put a model or a prefab of the scene in the place of each selected thing.")
        .needs(|session| !session.selection.is_empty(), "nothing is selected");
    app.add_to_registry(arranging::register_components)
        .add_setup(arranging::register)
        .add_hints(array.switched_on(|_, _| Array { every: Some(10.0), ..Array::default() }))
        .add_hints(Hints::<ArrayCopy>::new(Icon::Grid).imported().editor(copy))
        .add_hints(Hints::<Pivot>::new(Icon::Rotate))
        .add_dialog(Dialog::new(REPLACE, "Replace With", keeping(choose_replacement)).size(420.0, 420.0))
        .add_command(replace.menu("Arrange").group(30));
}

fn matters(array: &Array, field: &str) -> bool {
    use ArrayLayout::{Circle, Grid, Line, Path};
    let layouts: &[_] = match field {
        "count" if array.every.is_some() => &[Line, Circle],
        "count" => &[Line, Circle, Path],
        "step" => &[Line],
        "columns" | "rows" | "layers" | "spacing" => &[Grid],
        "radius" | "sweep" => &[Circle],
        "every" | "aside" | "both_sides" => &[Path],
        "turn_along" => &[Circle, Path],
        _ => return true,
    };
    layouts.contains(&array.layout)
}

fn array(ui: &Ui, session: &mut Session) {
    let (world, own) = (session.active().world(), Owner::Selection.get::<Array>(session));
    let Some(entity) = Owner::Selection.entities(session, 1).pop() else { return };
    let has_path = world.parent(entity).is_some_and(|parent| world.has::<Path>(parent));
    if world.entity(own.source).is_none() {
        widgets::note(ui, "Choose a source to repeat.");
    } else if own.layout == ArrayLayout::Path && !has_path {
        widgets::note(ui, "Drag it under a path in the Outliner.");
    }
    widgets::row(ui, &format!("{} in all", thousands(world.children(entity).len())), "");
    let width = (ui.calc_item_width() - theme::GAP) / 2.0;
    widgets::command_button(
        ui,
        session,
        "reset_array",
        Button::new("inspector/Array/reset", "Reset").width(width),
    );
    ui.same_line_with_spacing(0.0, theme::GAP);
    let release = Button::new("inspector/Array/release", "Release").width(width);
    widgets::command_button(ui, session, "release_array", release);
    Fields::of::<Array>(PREFIX, Owner::Selection).show(ui, session);
}

fn copy(ui: &Ui, session: &mut Session) {
    Fields::of::<ArrayCopy>(PREFIX, Owner::Selection).show(ui, session);
    widgets::row(ui, "Array", "It has the count, the spacing and the variation.");
    let button = Button::new("inspector/ArrayCopy/array", "Select").width(ui.calc_item_width());
    widgets::command_button(ui, session, "select_parent", button);
}

#[derive(Default)]
struct Choosing {
    text: String,
    current: usize,
    list: List,
}

fn choose_replacement(
    Choosing { text, current, list }: &mut Choosing,
    ui: &Ui,
    session: &mut Session,
) -> bool {
    if ui.is_window_appearing() {
        text.clear();
        ui.set_keyboard_focus_here();
    }
    ui.set_next_item_width(-1.0);
    if widgets::search(ui, "replace/text", text, "Filter") || ui.is_window_appearing() {
        *current = 0;
    }
    let (world, wanted) = (session.active().world(), text.trim().to_lowercase());
    let mut prefabs =
        Vec::from_iter(world.query_with_templates::<(Entity, &Prefab)>().iter().map(|(e, _)| e));
    if prefabs.is_empty() {
        widgets::placeholder(ui, Icon::Model, &["No models or prefabs", "Import a model, or make a prefab."]);
        return true;
    }
    prefabs.retain(|prefab| contains(world.name(*prefab), &wanted));
    prefabs.sort_by_key(|prefab| (world.name(*prefab), prefab.id()));
    for (key, step) in [(Key::DownArrow, 1), (Key::UpArrow, prefabs.len().saturating_sub(1))] {
        if ui.is_key_pressed(key) && !prefabs.is_empty() {
            *current = (*current + step) % prefabs.len();
            list.reveal(*current);
        }
    }
    let mut chosen = widgets::enter_pressed(ui).then_some(*current);
    list.show(ui, "replace/list", 0.0, prefabs.len(), |index, mut rect| {
        let (name, (icon, color)) = (world.name(prefabs[index]), icon_of(world, prefabs[index]));
        if widgets::list_row(ui, format_args!("replace/{name}"), rect, index == *current) {
            chosen = Some(index);
        }
        paint::icon(ui, rect.cut_left(28.0), color, icon);
        paint::text(ui, rect, theme::TEXT, name);
    });
    let Some(&prefab) = chosen.and_then(|index| prefabs.get(index)) else { return true };
    let result = session.replace_selection(prefab);
    session.report(result);
    false
}
