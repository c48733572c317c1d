//! The Materials panel: the scene's materials and the library's, ready to be dragged onto things.

mod dragging;
pub(super) mod preview;
mod tiles;

use imgui::Ui;
use longshot_formats::materials::IMAGE_EXTENSIONS;
use longshot_session::materials::{self, Source};
use longshot_session::{Command, Session};

use crate::ui::file_choice::Choice;
use crate::ui::icon::Icon;
use crate::ui::parts::{Panel, Slot};
use crate::ui::widgets::{self, Button};
use crate::ui::{edits, theme};
use crate::{App, files};
use tiles::Tiles;

struct Materials {
    tiles: Tiles,
    filter: String,
    menu_of: Option<Source>,
}

pub(crate) fn plugin(app: &mut App) {
    let dragged = app.add_state(None);
    let mut panel =
        Materials { tiles: Tiles::new(app.shared(), dragged), filter: String::new(), menu_of: None };
    let files = Command::new("import_material", "From Images or a Zip…", |session: &mut Session| {
        let choice =
            Choice::open("Import a Material").of("Maps and archives", &[IMAGE_EXTENSIONS, &["zip"]].concat());
        files::choose_many(session, choice, |session, paths| materials::import(session, paths, None));
        Ok(())
    });
    let folder = Command::new("import_material_folder", "From a Folder…", |session: &mut Session| {
        files::choose(session, Choice::folder("Import a Material"), |session, folder| {
            materials::import(session, vec![folder.into()], None)
        });
        Ok(())
    });
    let help = "Makes a material of maps that are named as ambientCG and Poly Haven name them.";
    app.add_to_registry(longshot_formats::materials::register)
        .add_setup(materials::register)
        .add_command(files.help(help).menu("Add/Material"))
        .add_command(folder.help(help).menu("Add/Material"))
        .add_panel(Panel::new("Materials", Slot::LowerLeft, move |ui, session| panel.draw(ui, session)))
        .add_to_viewports(move |ui, session, viewport| dragging::accept(ui, session, viewport, dragged));
}

impl Materials {
    fn draw(&mut self, ui: &Ui, session: &mut Session) {
        ui.set_next_item_width(-2.0 * (theme::FIELD_HEIGHT + theme::GAP));
        widgets::search(ui, "materials:filter", &mut self.filter, "Filter");
        for (command, id, icon) in [
            ("new_material", "materials:new", Icon::Add),
            ("import_material", "materials:import", Icon::Import),
        ] {
            ui.same_line_with_spacing(0.0, theme::GAP);
            widgets::command_button(ui, session, command, Button::new(id, "").icon(icon).flat());
        }
        draw_missing(ui, session);

        let wanted = self.filter.trim().to_lowercase();
        if let Some(source) =
            ui.child_window("tiles").build(|| self.tiles.draw(ui, session, &wanted)).flatten()
        {
            self.menu_of = Some(source);
            ui.open_popup("material");
        }
        widgets::popup(ui, "material", || {
            self.menu_of.iter().for_each(|source| draw_menu(ui, session, source))
        });
    }
}

/// Offers to relink the first picture that is missing, which usually finds the others.
fn draw_missing(ui: &Ui, session: &mut Session) {
    let mut missing = materials::missing(session.active().scene());
    let count = missing.len();
    let Some((old, cause)) = missing.pop_first() else { return };
    let name = old.path().file_name().unwrap_or_default().display().to_string();
    let label =
        if count == 1 { format!("Relink {name}…") } else { format!("Relink {count} missing pictures…") };
    let pressed = Button::new("materials:relink", &label)
        .icon(Icon::Warning)
        .width(ui.content_region_avail()[0])
        .show(ui);
    widgets::tooltip(
        ui,
        &format!("{cause}\nChoose where {name} is now. Others are looked for in the same place."),
    );
    if pressed {
        let choice = Choice { name, ..Choice::open("Relink a Picture").of("Pictures", IMAGE_EXTENSIONS) };
        files::choose(session, choice, move |session, new| materials::relink(session, &old, new));
    }
}

fn draw_menu(ui: &Ui, session: &mut Session, source: &Source) {
    let spots = materials::selection_spots(session);
    if !spots.is_empty() && widgets::menu_item(ui, "material/put_on", "Put on Selection", "") {
        let done = materials::put_on(session, source, &spots);
        session.report(done);
    }
    let &Source::Scene(id) = source else {
        if widgets::menu_item(ui, "material/add", "Add to Scene", "") {
            let done = materials::put_on(session, source, &[]);
            session.report(done);
        }
        return;
    };
    let world = session.active().world();
    let Some(material) = world.entity(id) else { return };
    let name = world.name(material).to_owned();
    if widgets::menu_item(ui, "material/wearers", "Select Wearers", "") {
        let wearers = longshot_scene::materials::wearers(world, material).into_iter();
        let wearers: Vec<_> = wearers.filter(|&own| own != material).map(|own| world.id(own)).collect();
        session.selection.set(wearers);
    }
    for (command, label) in [("new_material_variant", "New Variant"), ("duplicate", "Duplicate")] {
        if widgets::menu_item(ui, format_args!("material/{command}"), label, "") {
            session.selection.set([id]);
            session.invoke(command);
        }
    }
    if widgets::menu_item(ui, "material/delete", "Delete", "") {
        edits::once(session, &format!("Delete {name}"), |edit| edit.despawn(material));
    }
}
