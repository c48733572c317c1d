//! The Land workspace: its toolbar button and its panel of brushes, layers and terrain settings.

use imgui::Ui;
use longshot_ecs::Entity;
use longshot_scene::terrain::{Road, ScatterMix, Terrain, TerrainStore};
use longshot_session::settings::SettingKind;
use longshot_session::terrain::{self, TerrainTool};
use longshot_session::{Command, Session, Setting};

use crate::App;
use crate::files::choose;
use crate::inspector::{Fields, PREFIX};
use crate::ui::file_choice::Choice;
use crate::ui::hints::{Hints, Rank};
use crate::ui::icon::Icon;
use crate::ui::owner::Owner;
use crate::ui::parts::{Panel, Slot};
use crate::ui::widgets::{self, Button, thousands};
use crate::ui::{edits, theme};

const ICON: Icon = Icon::Png(include_bytes!("../../../../assets/editor/ui/navigation/land.png"));
const ADDERS: [(&str, &str, Icon); 3] = [
    ("add_terrain", "Flat", Icon::Grid),
    ("add_terrain_noise", "Noise", ICON),
    ("add_terrain_heightmap", "Heightmap", Icon::Image),
];

pub(super) fn add_to(app: &mut App) {
    app.add_workspace(terrain::WORKSPACE, ICON)
        .add_panel(Panel::new("Land", Slot::Right, draw).workspace(terrain::WORKSPACE))
        .add_hints(Hints::<Road>::new(Icon::Path).editor(draw_road))
        .add_hints(Hints::<ScatterMix>::new(Icon::Brush))
        .add_hints(Hints::<Terrain>::new(ICON).marks_entities_as(Rank::Shape, theme::GOOD));
    let command = Command::new("add_terrain_heightmap", "Add Terrain from Heightmap…", |session| {
        let choice = Choice::open("Choose a Heightmap").of("Heightmaps", &["png", "tif", "tiff", "exr"]);
        choose(session, choice, terrain::add_from_heightmap);
        Ok(())
    });
    app.add_command(command.help("Add ground from a 16-bit PNG or TIFF, or an EXR.").menu("Add").group(3));
}

fn draw(ui: &Ui, session: &mut Session) {
    let Some(terrain) = terrain::current_terrain(session) else {
        draw_adders(ui, session);
        return widgets::placeholder(
            ui,
            ICON,
            &["There is no terrain", "Add one to sculpt, paint and plant."],
        );
    };
    if widgets::section(ui, "land/brushes", Icon::Brush, "Brushes") {
        draw_brushes(ui, session, terrain);
    }
    if widgets::section(ui, "land/road", Icon::Path, "Road") {
        draw_setting(ui, session, terrain::ROAD_WIDTH);
        draw_button(ui, session, ("First", "add_path", "Draw a Path"));
        draw_button(ui, session, ("Then", "lay_road", "Lay Road"));
    }
    let title = session.active().world().name(terrain).to_owned();
    if widgets::section(ui, "land/terrain", ICON, &title) {
        draw_terrain(ui, session, terrain);
    }
    if widgets::section(ui, "land/layers", Icon::Material, "Layers") {
        Fields::of::<Terrain>("land", Owner::Entity(terrain))
            .show_only(ui, session, |field| field == "layers");
    }
    if widgets::section(ui, "land/add", Icon::Add, "Another terrain") {
        draw_adders(ui, session);
    }
}

fn draw_adders(ui: &Ui, session: &mut Session) {
    ui.set_next_item_width(ui.content_region_avail()[0]);
    widgets::columns(ui, ADDERS.len(), |index| {
        let (command, label, icon) = ADDERS[index];
        let id = format!("land/{command}");
        widgets::command_button(
            ui,
            session,
            command,
            Button::new(&id, label).icon(icon).width(ui.calc_item_width()),
        );
    });
}

fn draw_brushes(ui: &Ui, session: &mut Session, terrain: Entity) {
    for tools in TerrainTool::ALL.chunks(3) {
        ui.set_next_item_width(ui.content_region_avail()[0]);
        widgets::columns(ui, tools.len(), |index| {
            let (tool, id) = (tools[index], format!("land/{}", tools[index].label()));
            let button = Button::new(&id, tool.label()).width(ui.calc_item_width());
            widgets::command_button(ui, session, &tool.command(), button);
        });
    }
    let current = TerrainTool::in_hand(session);
    widgets::note(ui, current.map_or("Choose a brush, then drag over the ground.", TerrainTool::help));
    terrain::BRUSH_SETTINGS.into_iter().for_each(|setting| draw_setting(ui, session, setting));
    match current {
        Some(TerrainTool::Paint) => draw_layer_choice(ui, session, terrain),
        Some(TerrainTool::Scatter) => {
            draw_mix(ui, session, terrain);
            terrain::SCATTER_SETTINGS.into_iter().for_each(|setting| draw_setting(ui, session, setting));
            draw_button(ui, session, ("Everywhere", "land_fill", "Fill Terrain"));
        }
        _ => {}
    }
}

fn draw_setting(ui: &Ui, session: &mut Session, setting: Setting<f64>) {
    let (SettingKind::Number([least, most]), mut value) = (setting.kind, session.settings.number(setting))
    else {
        return;
    };
    widgets::row(ui, setting.label, setting.help);
    let id = setting.key.replace('.', "/");
    if widgets::number(&id).unit(setting.unit).range(least, most).show(ui, &mut value).changed() {
        set(session, setting, value);
    }
}

fn set(session: &mut Session, setting: Setting<f64>, value: f64) {
    let result = session.settings.set(setting, value).map_err(Into::into);
    session.report(result);
}

fn draw_layer_choice(ui: &Ui, session: &mut Session, terrain: Entity) {
    let Some(Terrain { layers, .. }) = session.active().world().cloned(terrain) else { return };
    let names = layers.each_ref().map(|layer| layer.name.as_str());
    widgets::row(ui, "Layer", "What the brush lays on.");
    if let Some(chosen) =
        widgets::chips(ui, "land/layer", Some(session.settings.number(terrain::LAYER) as usize - 1), &names)
    {
        set(session, terrain::LAYER, (chosen + 1) as f64);
    }
}

fn draw_button(ui: &Ui, session: &mut Session, (row, command, label): (&str, &str, &str)) {
    widgets::row(ui, row, "");
    let id = format!("land/{command}");
    widgets::command_button(ui, session, command, Button::new(&id, label).width(ui.calc_item_width()));
}

fn draw_road(ui: &Ui, session: &mut Session) {
    Fields::of::<Road>(PREFIX, Owner::Selection).show(ui, session);
    draw_button(ui, session, ("Ground", "lay_road", "Lay Again"));
}

/// A weight for each of the scene's prefabs.
fn draw_mix(ui: &Ui, session: &mut Session, terrain: Entity) {
    let world = session.active().world();
    let (prefabs, mix) = (terrain::scatter_choices(world), terrain::scatter_mix(world, terrain));
    if prefabs.is_empty() {
        return widgets::note(ui, "There is nothing to scatter yet: import a model, or make a prefab.");
    }
    let total: f64 = mix.iter().map(|(_, weight)| weight).sum();
    widgets::heading(ui, "Mix");
    for prefab in prefabs {
        let _id = ui.push_id_usize(prefab.id() as usize);
        let name = session.active().world().name(prefab).to_owned();
        let mut weight = mix.iter().find(|(own, _)| *own == prefab).map_or(0.0, |(_, weight)| *weight);
        let label =
            if weight > 0.0 { format!("{:.0}% {name}", weight / total * 100.0) } else { name.clone() };
        widgets::row(ui, &label, "How often it is chosen, beside the others. 0 leaves it out.");
        let edited =
            widgets::number(&format!("land/mix/{name}")).range(0.0, 1e6).step(0.05).show(ui, &mut weight);
        edits::apply(session, "Scatter Mix", edited, |edit| {
            terrain::set_weight(edit, terrain, prefab, weight)
        });
    }
    widgets::heading(ui, "Where and how");
}

fn draw_terrain(ui: &Ui, session: &mut Session, terrain: Entity) {
    let Some(field) = session.active().scene().extracted::<TerrainStore>(terrain).cloned() else { return };
    let has_picture = !field.terrain().heightmap.is_empty();
    let wanted =
        |field: &str| field != "layers" && !(has_picture && ["noise", "resolution"].contains(&field));
    Fields::of::<Terrain>("land", Owner::Entity(terrain)).show_only(ui, session, wanted);
    let [columns, rows] = field.heights().size().to_array().map(|count| thousands(count as usize));
    widgets::note(ui, &format!("{columns} × {rows} samples, {:.3} m apart", field.spacing().max_element()));
    if let Some(error) = session
        .active()
        .scene()
        .extractor::<TerrainStore>()
        .and_then(|store| store.error_of(&field.terrain().heightmap))
    {
        widgets::note(ui, &format!("{} {error}", Icon::Warning));
    }
    if !field.terrain().sculpt.is_empty() && widgets::button(ui, "land/clear", "Clear Sculpting and Paint") {
        let clear = |terrain: &mut Terrain| terrain.sculpt = Default::default();
        let result = session.active_mut().edit("Clear Sculpting", |edit| edit.update(terrain, clear));
        session.report(result.map_err(Into::into));
    }
}
