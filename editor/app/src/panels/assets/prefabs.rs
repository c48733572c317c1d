//! The tiles of the models and prefabs that the scene has.

use std::collections::HashMap;
use std::sync::Arc;

use imgui::{MouseButton, TextureId, Ui};
use longshot_ecs::{AssetRef, ChangeCursor, Entity, Prefab, World};
use longshot_scene::components::Model;
use longshot_session::import::Asset;
use longshot_session::{Session, State};

use super::pictures::{PrefabCopy, stage_model};
use super::{dragging, tiles};
use crate::files;
use crate::graphics::Pictures;
use crate::ui::edits;
use crate::ui::icon::Icon;
use crate::ui::widgets::{self, contains};

pub(super) struct Prefabs {
    pictures: State<Pictures>,
    listed: Vec<Entity>,
    /// What the thumbnails of prefabs show. One lasts as long as its copy.
    copies: HashMap<Entity, Arc<PrefabCopy>>,
    copied_at: Option<(u64, ChangeCursor)>,
    menu_of: Option<Entity>,
}

/// The file of a prefab that is a model's own.
fn model_file(world: &World, prefab: Entity) -> Option<AssetRef> {
    world.get::<Model>(prefab).filter(|_| world.base(prefab).is_none()).map(|model| model.path.clone())
}

impl Prefabs {
    pub(super) fn new(pictures: State<Pictures>) -> Self {
        Self { pictures, listed: Vec::new(), copies: HashMap::new(), copied_at: None, menu_of: None }
    }

    /// Says whether there are any. A file that is being carried over a view is left out until it is dropped.
    pub(super) fn follow(&mut self, session: &Session) -> bool {
        self.forget_changed(session);
        let world = session.active().world();
        if session.carried().is_some() {
            self.listed.retain(|prefab| world.contains(*prefab));
        } else {
            self.listed.clear();
            self.listed
                .extend(world.query_with_templates::<(Entity, &Prefab)>().iter().map(|(prefab, _)| prefab));
            self.listed.sort_by_key(|prefab| (world.name(*prefab), prefab.id()));
        }
        !self.listed.is_empty()
    }

    /// Those whose names contain `wanted`. Gives the one that was right-clicked.
    pub(super) fn draw(&mut self, ui: &Ui, session: &mut Session, wanted: &str) -> Option<Entity> {
        let (world, mut menu_of) = (session.active().world(), None);
        let shown: Vec<_> =
            self.listed.iter().copied().filter(|prefab| contains(world.name(*prefab), wanted)).collect();
        tiles::grid(ui, "prefabs", shown.len(), |index| {
            if ui.is_item_hovered() && ui.is_mouse_released(MouseButton::Right) {
                menu_of = Some(shown[index]);
            }
            self.draw_tile(ui, session, shown[index]);
        });
        menu_of
    }

    pub(super) fn draw_menu(&mut self, ui: &Ui, session: &mut Session, opened: Option<Entity>) {
        if opened.is_some() {
            self.menu_of = opened;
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
            let components = (!model.payloads.is_empty()).then(|| scene.world().registry().clone());
            return Pictures::thumbnail(self.pictures, session, &model, |model| {
                stage_model(model, components)
            });
        }
        let copy = self.copies.entry(prefab).or_insert_with(|| Arc::new(PrefabCopy::new(scene, prefab)));
        Pictures::thumbnail(self.pictures, session, copy, PrefabCopy::stage)
    }

    fn draw_tile(&mut self, ui: &Ui, session: &mut Session, prefab: Entity) {
        let thumbnail = self.thumbnail(session, prefab);
        let (scene, world) = (session.active().scene(), session.active().world());
        let (name, file) = (world.name(prefab).to_owned(), model_file(world, prefab));
        let (icon, advice) = match file.as_ref().is_some_and(|path| scene.assets().model(path).is_none()) {
            true => (Icon::Warning, "It is missing: right-click to relink it."),
            false => (Icon::Prefab, "Drag it into a view to place it."),
        };
        tiles::paint(ui, "assets", &name, thumbnail, icon);
        widgets::tooltip(ui, &format!("{}\n{advice}", file.as_ref().map_or(&*name, AssetRef::as_str)));
        if ui.is_item_hovered() && ui.is_mouse_double_clicked(MouseButton::Left) {
            place(session, prefab);
        } else {
            let asset = Asset::Prefab(world.id(prefab));
            dragging::carry(ui, session, asset, &name, thumbnail);
        }
    }
}

fn draw_menu(ui: &Ui, session: &mut Session, prefab: Entity) {
    let world = session.active().world();
    let (id, name, file) = (world.id(prefab), world.name(prefab).to_owned(), model_file(world, prefab));
    let instances: Vec<_> = world.heirs(prefab).map(|heir| world.id(heir)).collect();
    if widgets::menu_item(ui, "asset/place", "Place in View", "") {
        place(session, prefab);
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

fn place(session: &mut Session, prefab: Entity) {
    let placed = session.place(prefab, None).map(drop);
    session.report(placed);
}
