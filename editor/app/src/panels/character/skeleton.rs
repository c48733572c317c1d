//! The tree of bones, and attaching things to one.

use imgui::Ui;
use longshot_ecs::Entity;
use longshot_scene::components::{Camera, ModelNode, Transform};
use longshot_session::Session;
use longshot_session::timeline::character;

use crate::ui::icon::Icon;
use crate::ui::widgets::{self, Button, List};
use crate::ui::{paint, theme};

/// The menu lists no more than this; anything else can be selected along with the bone.
const MOST_CANDIDATES: usize = 24;

#[derive(Default)]
pub(super) struct SkeletonPanel {
    list: List,
    filter: String,
    snap: bool,
    revealed: u64,
}

pub(super) fn draw(panel: &mut SkeletonPanel, ui: &Ui, session: &mut Session) {
    let Some(character) = super::current(ui, session) else { return };
    ui.set_next_item_width(-1.0);
    widgets::search(ui, "skeleton/filter", &mut panel.filter, "Find a bone");
    let (world, filter) = (session.active().world(), panel.filter.to_lowercase());
    let shown = |entity| world.contains(entity) && world.name(entity).to_lowercase().contains(&filter);
    let bones: Vec<_> = character.bones.iter().filter(|bone| shown(bone.entity)).collect();
    let selected = bones.iter().rposition(|bone| session.selection.contains(world.id(bone.entity)));
    if std::mem::replace(&mut panel.revealed, session.selection.revision()) != session.selection.revision() {
        selected.inspect(|row| panel.list.reveal(*row));
    }
    let mut clicked = None;
    panel.list.show(ui, "skeleton/bones", -theme::FIELD_HEIGHT - theme::GAP, bones.len(), |row, mut rect| {
        let (id, name) = (world.id(bones[row].entity), world.name(bones[row].entity));
        if widgets::list_row(ui, format_args!("skeleton/{name}"), rect, session.selection.contains(id)) {
            clicked = Some(id);
        }
        let depth = if filter.is_empty() { bones[row].depth } else { 0 };
        rect.cut_left((depth as f32 * 9.0).min(rect.width() * 0.45));
        paint::icon(ui, rect.cut_left(22.0), theme::LABEL, Icon::Bone);
        if world.children(bones[row].entity).iter().any(|child| !world.has::<ModelNode>(*child)) {
            paint::icon(ui, rect.cut_right(22.0), theme::ACCENT, Icon::Link);
        }
        paint::text(ui, rect, theme::TEXT, name);
    });
    let bone = selected.map(|row| bones[row].entity);
    match clicked {
        Some(id) if ui.io().key_ctrl => session.selection.toggle(id),
        Some(id) => session.selection.set([id]),
        None => {}
    }
    attach_menu(panel, ui, session, bone);
}

fn attach_menu(panel: &mut SkeletonPanel, ui: &Ui, session: &mut Session, bone: Option<Entity>) {
    const MENU: &str = "attach";
    let button = Button::new("skeleton/attach", "Attach to Bone…")
        .icon(Icon::Link)
        .width(ui.content_region_avail()[0]);
    if button.enabled(bone.is_some()).show(ui) {
        ui.open_popup(MENU);
    }
    widgets::tooltip(ui, "Make an entity or a camera move with the selected bone.");
    let Some(bone) = bone else { return };
    widgets::popup(ui, MENU, || {
        panel.snap = widgets::checkbox(ui, "skeleton/snap", Some(panel.snap)).unwrap_or(panel.snap);
        ui.same_line();
        ui.align_text_to_frame_padding();
        ui.text("Move it onto the bone");
        ui.separator();
        let world = session.active().world();
        let selected = session.selection.ids().filter_map(|id| world.entity(id));
        let cameras: Vec<_> = world.query::<(Entity, &Camera)>().iter().map(|(camera, _)| camera).collect();
        let free = |entity: &Entity| {
            let placed = world.has::<Transform>(*entity) || world.has::<Camera>(*entity);
            placed
                && !world.is_part(*entity)
                && !world.is_template(*entity)
                && !world.is_within(bone, *entity)
        };
        let all = selected.chain(cameras).chain(world.roots().iter().copied()).filter(free);
        let candidates: indexmap::IndexSet<_> =
            all.filter(|entity| world.parent(*entity) != Some(bone)).take(MOST_CANDIDATES).collect();
        if candidates.is_empty() {
            ui.text_disabled("The scene has nothing else to attach");
        }
        let chosen = candidates.into_iter().filter(|&entity| {
            let path = world.path(entity);
            widgets::menu_item(ui, format_args!("skeleton/attach/{path}"), &path, "")
        });
        if let Some(entity) = chosen.fold(None, |_, entity| Some(entity)) {
            let attached = character::attach(session, entity, bone, panel.snap);
            session.report(attached);
        }
    });
}
