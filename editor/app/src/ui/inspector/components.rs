//! The Inspector's section for each component, and the button that adds one.

use imgui::Ui;
use longshot_ecs::{ComponentInfo, Entity};
use longshot_session::Session;

use super::change::{Action, Change, Subject};
use super::{hints, sheet};
use crate::ui::icon::Icon;
use crate::ui::panels::lights;
use crate::ui::theme;
use crate::ui::widgets::{self, Button, sentence_case};

const MATERIAL: &str = "MaterialOverride";
/// These come from model files, and mean nothing when added by hand.
const IMPORTED: &[&str] = &["Mesh", "Model", "ModelNode", "Morph", "Skin"];

fn icon_of(component: &str) -> Icon {
    match component {
        "Transform" => Icon::Move,
        "Block" => Icon::Block,
        "Mesh" | "Morph" => Icon::Mesh,
        "Model" => Icon::Model,
        "Prefab" => Icon::Prefab,
        "Skin" | "StateMachine" => Icon::Bone,
        "PointLight" => Icon::Light,
        "SpotLight" => Icon::Spot,
        "DirectionalLight" => Icon::Sun,
        "Camera" | "MainCamera" => Icon::Camera,
        "CameraTrack" | "Keyframes" | "Animation" => Icon::Key,
        "Environment" => Icon::Globe,
        "Fog" => Icon::Fog,
        "Rendering" => Icon::Image,
        "Terrain" => Icon::Land,
        "Spin" | "Orbit" => Icon::Rotate,
        "Hidden" => Icon::EyeClosed,
        "Locked" => Icon::Lock,
        MATERIAL | "MaterialVariant" => Icon::Material,
        _ => Icon::Component,
    }
}

/// The components that all of `shown` have.
pub(super) fn draw(ui: &Ui, session: &mut Session, shown: &[Entity]) {
    let world = session.active().world();
    let mut common = world.components(shown[0]);
    common.retain(|info| {
        !info.hidden && shown.iter().all(|entity| world.component(*entity, info.name).is_some())
    });
    common.sort_by_key(|info| {
        (info.name != "Transform", hints::has_own_panel(info.name), info.name == MATERIAL)
    });
    let unknown: Vec<_> =
        world.unknown_components(shown[0]).into_iter().flat_map(|all| all.keys().cloned()).collect();

    for info in &common {
        let _id = ui.push_id(info.name);
        let open = widgets::section(
            ui,
            &format!("inspector/{}", info.name),
            icon_of(info.name),
            &sentence_case(info.name),
        );
        widgets::tooltip(ui, info.schema.doc);
        draw_menu(ui, session, info, shown);
        if open {
            lights::draw_presets(ui, session, "inspector", info.name);
            sheet::component(ui, session, "inspector", Subject::Selection, info.name);
            lights::draw_aiming(ui, session, "inspector", info.name);
            if info.schema.fields.is_empty() {
                widgets::note(ui, info.schema.doc);
            }
        }
    }
    if common.iter().all(|info| info.name != MATERIAL)
        && hints::draws_something(session.active().scene(), shown[0])
        && widgets::section(ui, "inspector/material", Icon::Material, "Material")
    {
        widgets::row(ui, "Override", "Change colour, roughness and more for this entity alone.");
        if Button::new("inspector/material/add", "Edit Material").width(ui.calc_item_width()).show(ui) {
            Subject::Selection.add_component(session, MATERIAL);
        }
    }
    for name in unknown {
        if widgets::section(ui, &format!("inspector/{name}"), Icon::Warning, &name) {
            widgets::note(ui, "This editor does not know the component. It is kept, and saved as it was.");
        }
    }
}

fn draw_menu(ui: &Ui, session: &mut Session, info: &ComponentInfo, shown: &[Entity]) {
    ui.same_line_with_pos(ui.content_region_max()[0] - 20.0);
    if widgets::icon_button(ui, &format!("inspector/{}:menu", info.name), Icon::More, "") {
        ui.open_popup("component");
    }
    widgets::popup(ui, "component", || {
        let world = session.active().world();
        let overridden = shown.iter().any(|entity| world.is_overridden(*entity, info.name));
        let actions = [
            (overridden, "revert", "Revert to Prefab", Action::Revert),
            (overridden, "apply", "Apply to Prefab", Action::ApplyToBase),
            (true, "reset", "Reset to Defaults", Action::Set(info.default.to_value())),
            (true, "remove", "Remove Component", Action::Remove),
        ];
        for (offered, id, label, action) in actions {
            if offered && widgets::menu_item(ui, format_args!("component/{id}"), label, "") {
                Change::new(info.name, action).apply(session, Subject::Selection);
            }
        }
    });
}

pub(super) fn draw_adder(filter: &mut String, ui: &Ui, session: &mut Session, shown: &[Entity]) {
    ui.dummy([0.0, theme::GAP]);
    if Button::new("inspector/add", "Add Component")
        .icon(Icon::Add)
        .width(ui.content_region_avail()[0])
        .show(ui)
    {
        ui.open_popup("add component");
        filter.clear();
    }
    widgets::popup(ui, "add component", || {
        if ui.is_window_appearing() {
            ui.set_keyboard_focus_here();
        }
        ui.set_next_item_width(240.0);
        widgets::search(ui, "inspector/add/search", filter, "Search");
        let (world, wanted) = (session.active().world(), filter.to_lowercase().replace(' ', ""));
        let offered = world.registry().iter().filter(|info| {
            let all_have_it = shown.iter().all(|entity| world.component(*entity, info.name).is_some());
            !info.hidden
                && !IMPORTED.contains(&info.name)
                && !all_have_it
                && info.name.to_lowercase().contains(&wanted)
        });
        let mut chosen = None;
        for (index, info) in offered.enumerate() {
            let label = format!("{}  {}", icon_of(info.name), sentence_case(info.name));
            let clicked =
                widgets::menu_item(ui, format_args!("inspector/add/{}", info.name), &label, info.schema.doc);
            if clicked || (index == 0 && widgets::enter_pressed(ui)) {
                chosen = Some(info.name);
            }
        }
        if let Some(component) = chosen {
            Subject::Selection.add_component(session, component);
            ui.close_current_popup();
        }
    });
}
