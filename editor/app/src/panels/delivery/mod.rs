//! Getting pictures out of the editor, and the titles and sound that go with them.

mod export;
mod form;
mod media;
mod queue;
mod still;
mod titles;

use longshot_session::State;

use crate::App;
use crate::app::DeviceOptions;
use crate::film::queue::Queue;

/// What the dialogs share.
#[derive(Clone, Copy)]
struct States {
    queue: State<Queue>,
    device: State<DeviceOptions>,
}

pub(crate) fn plugin(app: &mut App) {
    let states = States { queue: app.add_state(Queue::default()), device: app.shared() };
    export::plugin(app, states);
    still::plugin(app, states);
    queue::plugin(app, states);
    media::plugin(app);
    titles::plugin(app);
}
