//! Showing the selection alone. It is a way of looking: nothing is written, and exports show everything.

use longshot_ecs::Entity;

use crate::selected::selected_tops;
use crate::{Command, CommandResult, Session, State};

/// The selection's revision when it was last made visible, while something is isolated.
type Isolated = State<Option<u64>>;

pub(super) fn register(session: &mut Session) {
    let isolated = Isolated::default();
    let command = Command::new("isolate", "Isolate Selection", move |session| toggle(session, isolated))
        .help("Draw only the selection, and what you add or select, until you choose this again. Lights stay on.")
        .needs(move |session| session[isolated].is_some() || !session.selection.is_empty(), "nothing is selected")
        .checked(move |session| session[isolated].is_some());
    session.commands.add(command.menu("View").group(1).keys(&["/", "J"]));
    session.hooks.step.push(move |session, _| {
        let now = session.selection.revision();
        if session[isolated].is_some_and(|seen| seen != now) {
            let chosen = chosen(session);
            session.document.bring_back(chosen);
            session[isolated] = Some(now);
        }
    });
    session.hooks.document_replaced.push(move |session| session[isolated] = None);
}

/// The selection and all under it.
fn chosen(session: &Session) -> Vec<Entity> {
    selected_tops(session).into_iter().flat_map(|top| session.active().world().subtree(top)).collect()
}

fn toggle(session: &mut Session, isolated: Isolated) -> CommandResult {
    if session[isolated].take().is_some() {
        let all = session.active().scene().aside().collect();
        session.document.bring_back(all);
    } else {
        let mut stays = vec![false; session.active().world().index_limit()];
        chosen(session).into_iter().for_each(|entity| stays[entity.id() as usize] = true);
        session.document.set_aside(|entity| stays[entity.id() as usize]);
        session[isolated] = Some(session.selection.revision());
    }
    Ok(())
}
