//! The Inspector: the selection's components, generated from their reflection.

mod angles;
mod built_in;
mod change;
mod components;
mod fields;
mod keyed;
mod material;
mod model;
mod pairs;
mod picker;
mod sheet;
mod size;

use imgui::Ui;
use longshot_ecs::{Entity, World};
use longshot_scene::components::Model;
use longshot_session::{Session, State};

pub use self::sheet::Fields;
use crate::App;
use crate::ui::icon::Icon;
use crate::ui::kind::icon_of;
use crate::ui::owner::Owner;
use crate::ui::paint::{self, Rect};
use crate::ui::parts::{Panel, Slot};
use crate::ui::widgets::{self, Button, thousands};
use crate::ui::{edits, theme};

/// What the ids of its widgets begin with.
pub(crate) const PREFIX: &str = "inspector";

#[derive(Default)]
struct Inspector {
    component_filter: String,
    relation: String,
}

/// Settings of what is no entity, such as a key. Each returns whether it had any to show.
#[derive(Clone, Default)]
struct Above(Vec<fn(&Ui, &mut Session) -> bool>);

/// Has `draw` come before the selection's components.
pub(crate) fn add_above(app: &mut App, draw: fn(&Ui, &mut Session) -> bool) {
    let above = app.shared::<Above>();
    app.add_setup(move |session| session[above].0.push(draw));
}

pub(crate) fn plugin(app: &mut App) {
    let (mut inspector, above) = (Inspector::default(), app.shared());
    app.add_panel(Panel::new("Inspector", Slot::Right, move |ui, session| {
        draw(&mut inspector, above, ui, session)
    }));
    app.add_setting(size::IN_PROPORTION);
    built_in::add_hints(app);
    material::add_hints(app);
}

fn draw(inspector: &mut Inspector, above: State<Above>, ui: &Ui, session: &mut Session) {
    let has_others = session[above].clone().0.into_iter().filter(|draw| draw(ui, session)).count() > 0;
    let shown = Owner::Selection.sample(session);
    if has_others && shown.is_empty() {
        return;
    } else if has_others {
        widgets::heading(ui, "Selection");
    }
    let Some(&primary) = shown.first() else {
        return widgets::placeholder(
            ui,
            Icon::Select,
            &["Nothing is selected", "Click something in the view or the Outliner."],
        );
    };
    draw_heading(ui, session, primary);
    if shown.len() == 1 {
        draw_base(ui, session, primary);
    }
    size::draw(ui, session);
    components::draw(ui, session, &shown);
    if shown.len() == 1 {
        pairs::draw(&mut inspector.relation, ui, session, primary);
    }
    components::draw_adder(&mut inspector.component_filter, ui, session, &shown);
}

fn draw_heading(ui: &Ui, session: &mut Session, entity: Entity) {
    let world = session.active().world();
    let (icon, color) = icon_of(world, entity);
    ui.dummy([20.0, theme::FIELD_HEIGHT]);
    paint::icon(ui, Rect::of_item(ui), color, icon);
    ui.same_line();
    if session.selection.len() > 1 {
        ui.align_text_to_frame_padding();
        return ui.text(format!("{} entities", thousands(session.selection.len())));
    }
    ui.set_next_item_width(-1.0);
    let _id = ui.push_id_usize(entity.id() as usize);
    if let Some(name) = widgets::text_field(ui, "inspector/name", world.name(entity), "Name") {
        edits::once(session, &format!("Rename {}", world.name(entity)), |edit| {
            edit.rename(entity, name.trim())
        });
    }
}

/// Says what an instance inherits from.
fn draw_base(ui: &Ui, session: &mut Session, entity: Entity) {
    let world: &World = session.active().world();
    let Some(base) = world.instance_root(entity).and_then(|root| world.base(root)) else { return };
    let label = if world.is_part(entity) { "Part of" } else { "Instance of" };
    let (base_id, is_model, name) = (world.id(base), world.has::<Model>(base), world.name(entity).to_owned());
    widgets::row_with_margin(
        ui,
        label,
        "Fields that differ from it are marked in blue.",
        theme::FIELD_HEIGHT + theme::GAP,
    );
    let button = Button::new("inspector/base", world.name(base)).icon(if is_model {
        Icon::Model
    } else {
        Icon::Prefab
    });
    if button.width(ui.calc_item_width()).show(ui) {
        session.selection.set([base_id]);
    }
    widgets::tooltip(ui, "Select it");
    ui.same_line_with_spacing(0.0, theme::GAP);
    if widgets::icon_button(ui, "inspector/revert_all", Icon::Undo, "Revert every override") {
        edits::once(session, &format!("Revert {name}"), |edit| edit.revert_all(entity));
    }
}
