//! The grid of previews.

use std::collections::HashMap;
use std::sync::Arc;

use imgui::{MouseButton, TextureId, Ui};
use longshot_ecs::{Component, Uuid};
use longshot_scene::asset::HandleKey;
use longshot_scene::materials::Surface;
use longshot_session::materials::{self, Source};
use longshot_session::{Session, State};

use super::dragging;
use super::preview::Subject;
use crate::graphics::Pictures;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::{self, contains};
use crate::ui::{probe, theme};

const LEAST_TILE: f32 = 64.0;
const CAPTION: f32 = 22.0;

pub(super) struct Tiles {
    pictures: State<Pictures>,
    dragged: State<Option<Source>>,
    previews: HashMap<Key, Preview>,
    library: Arc<[(String, Source)]>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Scene(Uuid),
    Library(String),
}

struct Preview {
    subject: Arc<Subject>,
    /// What the scene made of it, which is new too when a file is read again.
    finish: Option<HandleKey>,
    /// Shown until `subject` has been drawn.
    earlier: Option<Arc<Subject>>,
}

impl Tiles {
    pub(super) fn new(pictures: State<Pictures>, dragged: State<Option<Source>>) -> Self {
        let library = longshot_scene::library::all();
        let library =
            library.map(|(name, surface)| (name.into(), Source::New(name.into(), surface.into()))).collect();
        Self { pictures, dragged, previews: HashMap::new(), library }
    }

    /// Those whose names contain `wanted`. Gives the one that was right-clicked.
    pub(super) fn draw(&mut self, ui: &Ui, session: &mut Session, wanted: &str) -> Option<Source> {
        let world = session.active().world();
        self.previews.retain(|key, _| !matches!(key, Key::Scene(id) if world.entity(*id).is_none()));
        let own =
            world.entities_with(Surface::ID).map(|entity| (world.name(entity).to_owned(), world.id(entity)));
        let mut own: Vec<_> = own.collect();
        own.sort();
        if own.is_empty() {
            widgets::note(
                ui,
                "Drag a material onto a thing, or drop a picture, a folder or a zip of maps there.",
            );
        }
        let own: Vec<_> = own.into_iter().map(|(name, id)| (name, Source::Scene(id))).collect();
        let (in_scene, library) =
            (self.draw_grid(ui, session, "materials", &own, wanted), self.library.clone());
        let is_open = widgets::section(ui, "materials:library", Icon::Material, "Library");
        in_scene.or(is_open.then(|| self.draw_grid(ui, session, "library", &library, wanted)).flatten())
    }

    fn draw_grid(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        id: &str,
        all: &[(String, Source)],
        wanted: &str,
    ) -> Option<Source> {
        let room = ui.content_region_avail()[0] + theme::GAP;
        let columns = ((room / (LEAST_TILE + theme::GAP)) as usize).max(1);
        let (side, mut menu_of) = (((room / columns as f32).floor() - theme::GAP).max(8.0), None);
        for (index, (name, source)) in all.iter().filter(|(name, _)| contains(name, wanted)).enumerate() {
            if index % columns > 0 {
                ui.same_line_with_spacing(0.0, theme::GAP);
            }
            ui.invisible_button(format!("{id}{index}"), [side, side + CAPTION]);
            if ui.is_item_visible() {
                probe::item(ui, format_args!("{id}/{name}"));
                if ui.is_item_hovered() && ui.is_mouse_released(MouseButton::Right) {
                    menu_of = Some(source.clone());
                }
                self.draw_tile(ui, session, name, source);
            }
        }
        menu_of
    }

    fn draw_tile(&mut self, ui: &Ui, session: &mut Session, name: &str, source: &Source) {
        let (preview, mut picture) = (self.preview(session, source), Rect::of_item(ui));
        let caption = picture.cut_bottom(CAPTION);
        paint::fill(ui, picture, theme::FIELD);
        match preview {
            Some(texture) => {
                ui.get_window_draw_list()
                    .add_image_rounded(texture, picture.min, picture.max, theme::ROUNDING)
                    .build();
                probe::area(ui, format_args!("materials:preview/{name}"), picture);
            }
            None => paint::icon(ui, picture, theme::DIM, Icon::Material),
        }
        let is_selected = matches!(source, Source::Scene(id) if session.selection.contains(*id));
        if is_selected || ui.is_item_hovered() {
            paint::outline(ui, picture, theme::ACCENT);
        }
        paint::text_centred(ui, caption, if is_selected { theme::TEXT } else { theme::LABEL }, name);
        let advice = match source {
            Source::Scene(_) => "Drag it onto a thing, or click to edit it.",
            Source::New(..) => "Drag it onto a thing, or double-click to put it on the selection.",
        };
        widgets::tooltip(ui, &format!("{name}\n{advice}"));

        let (is_hovered, is_let_go) = (ui.is_item_hovered(), ui.is_item_deactivated());
        if dragging::carry(ui, session, (source, self.dragged), name, preview) || !is_hovered {
            return;
        }
        match source {
            &Source::Scene(id) if is_let_go => session.selection.set([id]),
            Source::New(..) if ui.is_mouse_double_clicked(MouseButton::Left) => {
                let done = materials::put_on(session, source, &materials::selection_spots(session));
                session.report(done);
            }
            _ => {}
        }
    }

    fn preview(&mut self, session: &mut Session, source: &Source) -> Option<TextureId> {
        let (scene, world) = (session.document.scene(), session.document.world());
        let (key, surface, finish) = match source {
            Source::New(name, surface) => (Key::Library(name.clone()), Surface::clone(surface), None),
            &Source::Scene(id) => {
                let entity = world.entity(id)?;
                // A keyed material has another finish in each frame.
                let is_keyed = world.has::<longshot_scene::timeline::Keyframes>(entity);
                let finish = scene.finish(entity).filter(|_| !is_keyed).map(|finish| finish.in_metres.key());
                (Key::Scene(id), world.cloned::<Surface>(entity)?, finish)
            }
        };
        let subject = || Arc::new(Subject { surface: surface.clone(), registry: world.registry().clone() });
        let preview =
            self.previews.entry(key).or_insert_with(|| Preview { subject: subject(), finish, earlier: None });
        // One at a time, and none while a value is dragged.
        let may_change = preview.earlier.is_none() && !session.document.has_open_step();
        if may_change && (preview.finish != finish || preview.subject.surface != surface) {
            (preview.earlier, preview.finish) =
                (Some(std::mem::replace(&mut preview.subject, subject())), finish);
        }
        let mut picture_of = |subject: &Arc<Subject>| {
            Pictures::thumbnail_from(self.pictures, session, subject, Subject::stage)
        };
        match picture_of(&preview.subject) {
            None => picture_of(preview.earlier.as_ref()?),
            drawn => {
                preview.earlier = None;
                drawn
            }
        }
    }
}
