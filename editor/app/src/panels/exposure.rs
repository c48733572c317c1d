//! The exposure's rows, which two panels show, and locking what was metered.

use imgui::Ui;
use longshot_scene::components::{Environment, Quality};
use longshot_session::{Command, Session, State};

use crate::App;
use crate::graphics::Pictures;
use crate::inspector::Fields;
use crate::ui::icon::Icon;
use crate::ui::owner::Owner;
use crate::ui::widgets::{self, Button, Edited};

const LOCK: &str = "lock_exposure";

pub(crate) fn plugin(app: &mut App) {
    let pictures = app.shared::<Pictures>();
    let lock = Command::new(LOCK, "Lock Exposure", move |session| {
        let ev100 = metered(session, pictures).ok_or("Nothing has been metered")?;
        let lock = |environment: &mut Environment| environment.lock_exposure((ev100 * 100.0).round() / 100.0);
        Owner::of_scene::<Environment>(session).update(session, "Lock the exposure", Edited::Done, lock);
        let drawn = session[pictures].reading(session.viewports.active().id).map(|reading| reading.quality);
        if drawn < Some(Quality::High) && session.active().scene().look().rendering.quality >= Quality::High {
            session.report(Err(
                "Locked as metered without traced light: a render of a room will be darker".into()
            ));
        }
        Ok(())
    });
    let lock = lock.help("Makes the exposure manual, at the EV100 that the active view has metered.");
    let is_metered = move |session: &Session| metered(session, pictures).is_some();
    app.add_command(lock.menu("View").group(3).needs(is_metered, "the view shows no automatic exposure"));
}

fn metered(session: &Session, pictures: State<Pictures>) -> Option<f32> {
    let reading = session[pictures].reading(session.viewports.active().id);
    reading?.ev100.filter(|_| session.active().scene().look().exposure.automatic)
}

pub(super) fn rows(ui: &Ui, session: &mut Session, prefix: &str, pictures: State<Pictures>) {
    let owner = Owner::of_scene::<Environment>(session);
    let fields = Fields::of::<Environment>(prefix, owner).inside("exposure");
    if !owner.get::<Environment>(session).exposure.automatic {
        return fields.show(ui, session);
    }
    fields.show_only(ui, session, |field| field == "automatic");
    widgets::row(ui, "EV100", "What the active view has metered. Higher is darker.");
    widgets::columns(ui, 2, |column| {
        if column == 0 {
            let text = metered(session, pictures).map_or_else(String::new, |ev100| format!("{ev100:.2}"));
            return widgets::readout(ui, &format!("{prefix}/metered"), &text);
        }
        let id = format!("{prefix}/{LOCK}");
        let button = Button::new(&id, "Lock").icon(Icon::Lock).width(ui.calc_item_width());
        widgets::command_button(ui, session, LOCK, button);
    });
    let fields = Fields::of::<Environment>(prefix, Owner::of_scene::<Environment>(session));
    fields.inside("exposure").show_only(ui, session, |field| !["automatic", "ev100"].contains(&field));
}
