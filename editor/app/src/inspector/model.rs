//! The Inspector's section for a model: its file, and how that is read.

use imgui::Ui;
use longshot_scene::asset::Stated;
use longshot_scene::components::Model;
use longshot_session::Session;

use super::Fields;
use crate::ui::owner::Owner;
use crate::ui::reading;

pub(super) fn draw(ui: &Ui, session: &mut Session) {
    Fields::of::<Model>(super::PREFIX, Owner::Selection).show(ui, session);
    let scene = session.active().scene();
    let shown = session.selection.primary().and_then(|id| scene.world().entity(id));
    let Some(Model { path, reading: mut own, .. }) = shown.and_then(|shown| scene.world().cloned(shown))
    else {
        return;
    };
    let model = scene.assets().model(&path);
    let (stated, choices) = model.map_or((Stated::BOTH, &[][..]), |model| (model.stated, &model.choices));
    if reading::rows(ui, "inspector/Model", &mut own, stated, choices) {
        let changed = session.read_model_as(&path, &own);
        session.report(changed);
    }
}
