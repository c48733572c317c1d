//! Work that needs the window and the GPU to itself.

use longshot_session::Session;

use super::Graphics;
use crate::platform::Window;

pub(crate) type Job = fn(&mut Session, &mut Window, &mut Graphics) -> anyhow::Result<()>;

/// The job, if any, that is to get the window and the GPU between two frames, with the views' targets freed.
#[derive(Default)]
pub(crate) struct ExclusiveJob(pub(crate) Option<Job>);
