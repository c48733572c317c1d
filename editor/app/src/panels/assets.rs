//! The Assets panel: the scene's models and prefabs, ready to be dragged into a view.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, Vec2};
use imgui::{MouseButton, TextureId, Ui};
use longshot_ecs::{AssetRef, ChangeCursor, Entity, Prefab, Registry, World};
use longshot_scene::components::Model;
use longshot_scene::{Scene, asset, file};
use longshot_session::{Session, State, ViewportId};

use crate::graphics::Pictures;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::parts::{Panel, Slot};
use crate::ui::widgets::{self, Button, contains};
use crate::ui::{edits, native, probe, theme};
use crate::{App, files};

const DRAG_KIND: &str = "asset";
/// More meshes than a thumbnail has pixels would cost as much memory again as the scene, and show no more.
const MOST_IN_THUMBNAIL: usize = 50_000;
const LEAST_TILE: f32 = 64.0;
const CAPTION: f32 = 22.0;

struct Assets {
    pictures: State<Pictures>,
    filter: String,
    /// What the thumbnails of prefabs show. One lasts as long as its copy.
    copies: HashMap<Entity, Arc<PrefabCopy>>,
    copied_at: Option<(u64, ChangeCursor)>,
    menu_of: Option<Entity>,
}

/// A prefab with all that it needs to be drawn on its own, on another thread.
struct PrefabCopy {
    text: String,
    components: Registry,
    models: Vec<(AssetRef, Arc<asset::Model>)>,
}

impl PrefabCopy {
    fn new(scene: &Scene, prefab: Entity) -> Self {
        Self {
            text: file::copy(scene.world(), &[prefab]).unwrap_or_default(),
            components: scene.world().registry().clone(),
            models: scene.assets().models().map(|(path, model)| (path.clone(), model.clone())).collect(),
        }
    }

    fn stage(self: Arc<Self>) -> Option<Scene> {
        let mut scene = Scene::with_registry(self.components.clone()).with_automatic_exposure();
        let prefab = *file::paste(&mut scene.world_mut().edit(), &self.text, None).ok()?.first()?;
        for (path, model) in &self.models {
            if !scene.model_prefabs(path).is_empty() {
                scene.add_model(path.clone(), model.clone()).ok()?;
            }
        }
        scene.world_mut().edit().instantiate("", None, prefab).ok()?;
        Some(scene)
    }
}

fn stage_model(model: Arc<asset::Model>) -> Option<Scene> {
    let mut scene = Scene::new().with_automatic_exposure();
    let model = if model.nodes.len() > MOST_IN_THUMBNAIL {
        Arc::new(model.thinned(MOST_IN_THUMBNAIL))
    } else {
        model
    };
    scene.place_model(AssetRef::new("thumbnail"), model).ok()?;
    Some(scene)
}

pub(crate) fn plugin(app: &mut App) {
    let (filter, copies, copied_at, menu_of) = Default::default();
    let mut assets = Assets { pictures: app.shared(), filter, copies, copied_at, menu_of };
    app.add_panel(Panel::new("Assets", Slot::LowerLeft, move |ui, session| assets.draw(ui, session)))
        .add_to_viewports(accept_drop);
}

/// The file of a prefab that is a model's own.
fn model_file(world: &World, prefab: Entity) -> Option<AssetRef> {
    world.get::<Model>(prefab).filter(|_| world.base(prefab).is_none()).map(|model| model.path.clone())
}

impl Assets {
    fn draw(&mut self, ui: &Ui, session: &mut Session) {
        ui.set_next_item_width(-theme::FIELD_HEIGHT - theme::GAP);
        widgets::search(ui, "assets:filter", &mut self.filter, "Filter");
        ui.same_line_with_spacing(0.0, theme::GAP);
        widgets::command_button(
            ui,
            session,
            "import_models",
            Button::new("assets:import", "").icon(Icon::Import).flat(),
        );
        self.forget_changed(session);

        let (world, wanted) = (session.active().world(), self.filter.trim().to_lowercase());
        let mut prefabs: Vec<_> =
            world.query_with_templates::<(Entity, &Prefab)>().iter().map(|(e, _)| e).collect();
        if prefabs.is_empty() {
            return widgets::placeholder(
                ui,
                Icon::Model,
                &["No models or prefabs", "Drop a model on the window."],
            );
        }
        prefabs.retain(|prefab| contains(world.name(*prefab), &wanted));
        prefabs.sort_by_key(|prefab| (world.name(*prefab), prefab.id()));
        let mut menu_of = None;
        ui.child_window("tiles").build(|| {
            let room = ui.content_region_avail()[0] + theme::GAP;
            let columns = ((room / (LEAST_TILE + theme::GAP)) as usize).max(1);
            for (index, prefab) in prefabs.into_iter().enumerate() {
                if index % columns > 0 {
                    ui.same_line_with_spacing(0.0, theme::GAP);
                }
                self.draw_tile(ui, session, prefab, ((room / columns as f32).floor() - theme::GAP).max(8.0));
                if ui.is_item_hovered() && ui.is_mouse_released(MouseButton::Right) {
                    menu_of = Some(prefab);
                }
            }
        });
        if menu_of.is_some() {
            self.menu_of = menu_of;
            ui.open_popup("asset");
        }
        widgets::popup(ui, "asset", || {
            self.menu_of.into_iter().for_each(|prefab| draw_menu(ui, session, prefab))
        });
    }

    /// Drops the copies once a prefab has changed, though not on every frame of a drag.
    fn forget_changed(&mut self, session: &Session) {
        let (document, world) = (&session.document, session.document.world());
        if !document.has_open_step() {
            let before = self.copied_at.replace((document.id(), world.change_cursor()));
            let changes =
                before.filter(|(id, _)| *id == document.id()).and_then(|(_, at)| world.changes_since(at));
            if changes.is_none_or(|changes| changes.iter().any(|change| world.is_template(change.entity))) {
                self.copies.clear();
            }
        }
    }

    fn thumbnail(&mut self, session: &mut Session, prefab: Entity) -> Option<TextureId> {
        let scene = session.active().scene();
        if let Some(path) = model_file(scene.world(), prefab) {
            let model = scene.assets().model(&path)?.clone();
            return Pictures::thumbnail(self.pictures, session, &model, stage_model);
        }
        let copy = self.copies.entry(prefab).or_insert_with(|| Arc::new(PrefabCopy::new(scene, prefab)));
        Pictures::thumbnail(self.pictures, session, copy, PrefabCopy::stage)
    }

    fn draw_tile(&mut self, ui: &Ui, session: &mut Session, prefab: Entity, side: f32) {
        let _id = ui.push_id_usize(prefab.id() as usize);
        ui.invisible_button("tile", [side, side + CAPTION]);
        if !ui.is_item_visible() {
            return;
        }
        let (thumbnail, mut picture) = (self.thumbnail(session, prefab), Rect::of_item(ui));
        let (scene, world) = (session.active().scene(), session.active().world());
        let (name, file, caption) =
            (world.name(prefab), model_file(world, prefab), picture.cut_bottom(CAPTION));
        let missing = file.as_ref().is_some_and(|path| scene.assets().model(path).is_none());
        probe::item(ui, format_args!("assets/{name}"));
        paint::fill(ui, picture, theme::FIELD);
        match thumbnail {
            Some(texture) => {
                ui.get_window_draw_list()
                    .add_image_rounded(texture, picture.min, picture.max, theme::ROUNDING)
                    .build();
                probe::area(ui, format_args!("assets:thumbnail/{name}"), picture);
            }
            None if missing => paint::icon(ui, picture, theme::WARNING, Icon::Warning),
            None => paint::icon(ui, picture, theme::DIM, Icon::Prefab),
        }
        if ui.is_item_hovered() {
            paint::outline(ui, picture, theme::ACCENT);
        }
        paint::text_centred(ui, caption, if missing { theme::WARNING } else { theme::LABEL }, name);
        let advice = if missing {
            "It is missing: right-click to relink it."
        } else {
            "Drag it into a view to place it."
        };
        widgets::tooltip(ui, &format!("{}\n{advice}", file.as_ref().map_or(name, AssetRef::as_str)));

        if ui.is_item_hovered() && ui.is_mouse_double_clicked(MouseButton::Left) {
            place(session, prefab, None);
        } else {
            native::drag_source(ui, DRAG_KIND, prefab, || {
                thumbnail.inspect(|texture| imgui::Image::new(*texture, [LEAST_TILE; 2]).build(ui));
                ui.text(name);
            });
        }
    }
}

fn draw_menu(ui: &Ui, session: &mut Session, prefab: Entity) {
    let world = session.active().world();
    let (id, name, file) = (world.id(prefab), world.name(prefab).to_owned(), model_file(world, prefab));
    let instances: Vec<_> = world.heirs(prefab).map(|heir| world.id(heir)).collect();
    if widgets::menu_item(ui, "asset/place", "Place in View", "") {
        place(session, prefab, None);
    }
    if widgets::menu_item(ui, "asset/inspect", "Inspect", "") {
        session.selection.set([id]);
    }
    if let Some(old) =
        file.filter(|_| widgets::menu_item(ui, "asset/relink", "Relink…", "Use another file for it."))
    {
        files::relink(session, old);
    }
    if instances.is_empty() && widgets::menu_item(ui, "asset/remove", "Remove from Scene", "") {
        edits::once(session, &format!("Remove {name}"), |edit| edit.despawn(prefab));
    } else if !instances.is_empty() && widgets::menu_item(ui, "asset/select", "Select Instances", "") {
        session.selection.set(instances);
    }
}

fn place(session: &mut Session, prefab: Entity, at: Option<DVec3>) {
    let placed = session.place(prefab, at).map(drop);
    session.report(placed);
}

/// Lets the viewport of the current window take an asset that is dropped on it.
fn accept_drop(ui: &Ui, session: &mut Session, viewport: ViewportId) {
    let Some(view) = session.viewports.get(viewport).map(|viewport| viewport.rect) else { return };
    let rect = Rect::new(view.origin.as_vec2().into(), view.size.as_vec2().into());
    if let Some(prefab) = native::drop_target(ui, rect, DRAG_KIND) {
        let at = session.placement_at(viewport, Vec2::from(ui.io().mouse_pos).as_dvec2() - view.origin);
        place(session, prefab, Some(at));
    }
}
