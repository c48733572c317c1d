//! The list of what a session is made of. Menus and key conflicts go by this order.

use crate::Session;

pub(crate) fn register(session: &mut Session) {
    crate::preferences::register(session);
    crate::document::register(session);
    crate::control::register(session);
    crate::backdrop::register(session);
    crate::routing::register(session);
    crate::camera::commands::register(session);
    crate::camera::memory::register(session);
    crate::import::register(session);
    crate::actions::register(session);
    crate::play::register(session);
    crate::timeline::register(session);
    crate::tools::register(session);
}
