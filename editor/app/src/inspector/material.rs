//! The Inspector's sections for a material, and for what a thing is made of.

use imgui::Ui;
use longshot_ecs::{Component, Entity, Reflect, Schema};
use longshot_formats::materials::IMAGE_EXTENSIONS;
use longshot_scene::Scene;
use longshot_scene::components::{Block, MaterialOverride, Shape};
use longshot_scene::materials::{AlphaUse, Mapping, MaterialSwaps, RoomFaces, Surface, material_of};
use longshot_session::Session;
use longshot_session::materials::{self, Source};

use super::Fields;
use crate::App;
use crate::ui::file_choice::Choice;
use crate::ui::hints::{Hints, Place};
use crate::ui::icon::Icon;
use crate::ui::owner::Owner;
use crate::ui::theme;
use crate::ui::widgets::{self, Button};

/// Each heading, and what the names of its fields start with. The other fields come before them.
const GROUPS: [(&str, &[&str]); 5] = [
    (
        "Mapping",
        &[
            "mapping",
            "tile",
            "repeat",
            "offset",
            "rotation",
            "edges",
            "pixelated",
            "uv_set",
            "occlusion_uv_set",
        ],
    ),
    ("Emission", &["emission", "unlit"]),
    ("Opacity", &["opacity", "alpha", "double_sided"]),
    ("Glass", &["ior", "transmission", "thickness", "attenuation", "dispersion"]),
    ("Layers", &["specular", "clearcoat", "sheen", "anisotropy", "iridescence"]),
];

pub(super) fn add_hints(app: &mut App) {
    let mut surface =
        Hints::<Surface>::new(Icon::Material).marks_entities().shows(matters).editor(draw_surface);
    let Schema::Struct(schema) = Surface::schema() else { return };
    for field in schema.fields.iter().filter(|field| field.schema == Schema::Asset) {
        surface =
            surface.file(field.name, |_| Choice::open("Choose a Picture").of("Pictures", IMAGE_EXTENSIONS));
    }
    app.add_hints(surface)
        .add_hints(Hints::<RoomFaces>::new(Icon::Material).place(Place::Late))
        .add_hints(Hints::<MaterialSwaps>::new(Icon::Material).place(Place::Late));
}

fn matters(surface: &Surface, field: &str) -> bool {
    let starts = |start: &str| field.starts_with(start);
    match field {
        "metallic_roughness_texture" => !surface.metallic_roughness_texture.is_empty(),
        "normal_convention" => {
            !surface.normal_texture.is_empty() || !surface.clearcoat_normal_texture.is_empty()
        }
        "tile" => surface.mapping != Mapping::Coordinates,
        "uv_set" => surface.mapping != Mapping::Metres,
        "occlusion_uv_set" => surface.mapping != Mapping::Metres && !surface.occlusion_texture.is_empty(),
        "alpha_cutoff" => surface.alpha == AlphaUse::Cutout || !surface.opacity_texture.is_empty(),
        "sheen_color" => true,
        _ if starts("emission_") => surface.emission > 0.0,
        _ if starts("transmission_") || field == "thickness" => surface.transmission > 0.0,
        _ if starts("thickness_") || starts("attenuation") || starts("dispersion") => {
            surface.transmission > 0.0 && surface.thickness > 0.0
        }
        _ if starts("clearcoat_") => surface.clearcoat > 0.0,
        _ if starts("sheen_") => surface.sheen_color.max_element() > 0.0,
        _ if starts("anisotropy_") => surface.anisotropy > 0.0,
        _ if starts("iridescence_") => surface.iridescence > 0.0,
        _ => true,
    }
}

fn draw_surface(ui: &Ui, session: &mut Session) {
    let fields = Fields::of::<Surface>(super::PREFIX, Owner::Selection);
    let is_in = |starts: &[&str], field: &str| starts.iter().any(|start| field.starts_with(start));
    fields.show_only(ui, session, |field| GROUPS.iter().all(|(_, starts)| !is_in(starts, field)));
    for (heading, starts) in GROUPS {
        widgets::heading(ui, heading);
        fields.show_only(ui, session, |field| is_in(starts, field));
    }
}

fn draws_something(scene: &Scene, entity: Entity) -> bool {
    scene.world().subtree(entity).take(64).any(|entity| scene.instance(entity).is_some())
}

/// The section of things that are drawn.
pub(super) fn draw(ui: &Ui, session: &mut Session, shown: &[Entity]) {
    if !draws_something(session.active().scene(), shown[0])
        || !widgets::section(ui, "inspector/material", Icon::Material, "Material")
    {
        return;
    }
    draw_made_of(ui, session, shown);
    let (scene, world) = (session.active().scene(), session.active().world());
    let is_bare_room = |&entity: &Entity| {
        world.get::<Block>(entity).is_some_and(|block| block.shape == Shape::Room)
            && !world.has::<RoomFaces>(entity)
    };
    let (has_faces, has_own) = (shown.iter().all(is_bare_room), materials::can_extract(scene, shown[0]));
    let lacks_override = !shown.iter().all(|&entity| world.has::<MaterialOverride>(entity));
    let button = |label, help, id, text| {
        widgets::row(ui, label, help);
        Button::new(id, text).width(ui.calc_item_width()).show(ui)
    };
    if has_faces
        && button(
            "Faces",
            "Give the floor, the ceiling and each wall a material.",
            "inspector/material/faces",
            "Choose Each",
        )
    {
        Owner::Selection.add_component(session, RoomFaces::NAME);
    }
    if has_own
        && button(
            "Model's own",
            "Make its materials ones that you can edit.",
            "inspector/material/extract",
            "Extract",
        )
    {
        session.invoke("extract_materials");
    }
    if lacks_override
        && button(
            "Override",
            "Change colour, roughness and more for this entity alone.",
            "inspector/material/add",
            "Adjust This One",
        )
    {
        Owner::Selection.add_component(session, MaterialOverride::NAME);
    }
}

fn draw_made_of(ui: &Ui, session: &mut Session, shown: &[Entity]) {
    const ID: &str = "inspector/material/made_of";
    let world = session.active().world();
    let worn = material_of(world, shown[0]);
    let is_mixed = shown.iter().any(|&entity| material_of(world, entity) != worn);
    let current =
        if is_mixed { "Mixed" } else { worn.map_or("None", |material| world.name(material)) }.to_owned();
    let edited = worn.filter(|_| !is_mixed).map(|material| world.id(material));
    let margin = edited.map_or(0.0, |_| theme::FIELD_HEIGHT + theme::GAP);
    widgets::row_with_margin(ui, "Made of", "The material that it and those below it wear.", margin);
    widgets::dropdown(ui, ID, &current, || {
        let world = session.active().world();
        let mut all: Vec<_> =
            world.entities_with(Surface::ID).map(|own| (world.name(own).to_owned(), world.id(own))).collect();
        all.sort();
        if widgets::menu_item(ui, format_args!("{ID}:new"), "New Material", "") {
            session.invoke("new_material");
        }
        if (worn.is_some() || is_mixed) && widgets::menu_item(ui, format_args!("{ID}:none"), "None", "") {
            let done = materials::take_off(session);
            session.report(done);
        }
        for (index, (name, id)) in all.into_iter().enumerate() {
            let _id = ui.push_id_usize(index);
            if widgets::menu_item(ui, format_args!("{ID}/{name}"), &format!("{}  {name}", Icon::Material), "")
            {
                let done =
                    materials::put_on(session, &Source::Scene(id), &materials::selection_spots(session));
                session.report(done);
            }
        }
    });
    if let Some(material) = edited {
        ui.same_line_with_spacing(0.0, theme::GAP);
        if widgets::icon_button(
            ui,
            "inspector/material/edit",
            Icon::Right,
            "Edit the material, for all that wear it",
        ) {
            session.selection.set([material]);
        }
    }
}
