//! Commands for looking inside the renderer, and work that needs the window or the GPU to itself.

use std::time::Duration;

use longshot_gpu::RenderDoc;
use longshot_render::Culling;
use longshot_render::DebugView;
use longshot_session::{Command, Session};

use super::{Display, Editor};
use crate::cli::describe;
use crate::graphics::{Finish, Graphics, Inspection};
use crate::platform::Window;

const DEBUG_VIEWS: [(&str, &str, DebugView); 6] = [
    ("shaded", "Shaded", DebugView::None),
    ("wireframe", "Wireframe", DebugView::Wireframe),
    ("normals", "Normals", DebugView::Normals),
    ("base_color", "Base Colour", DebugView::BaseColor),
    ("depth", "Depth", DebugView::Depth),
    ("overdraw", "Overdraw", DebugView::Overdraw),
];

type Switch = fn(&mut Culling) -> &mut bool;

const CULLING: [(&str, &str, Switch); 4] = [
    ("frustum", "Frustum Culling", |stages| &mut stages.frustum),
    ("occlusion", "Occlusion Culling", |stages| &mut stages.occlusion),
    ("small_objects", "Small-Object Culling", |stages| &mut stages.small_objects),
    ("lod", "Levels of Detail", |stages| &mut stages.levels_of_detail),
];

type Job = fn(&mut Session, &mut Window, &mut Graphics) -> anyhow::Result<()>;

/// A session's state: a job that gets the window and the GPU between two frames, with the views' targets freed.
#[derive(Default)]
pub(crate) struct Takeover(Option<Job>);

impl Takeover {
    pub(crate) fn request(&mut self, job: Job) {
        self.0 = Some(job);
    }
}

/// A session's state.
#[derive(Default)]
struct Wanted {
    capture: bool,
}

pub(super) fn register(session: &mut Session) {
    session.add_state(Wanted::default());
    session.add_state(Takeover::default());

    for (id, label, view) in DEBUG_VIEWS {
        let command = Command::new(format!("shading_{id}"), label, move |session| {
            session.state_mut::<Inspection>().view = view;
            Ok(())
        });
        let is_shown = move |session: &Session| session.state::<Inspection>().view == view;
        session.commands.add(command.menu("View/Shading").group(80).checked(is_shown));
    }
    for (id, label, switch) in CULLING {
        let command = Command::new(format!("culling_{id}"), label, move |session| {
            *switch(&mut session.state_mut::<Inspection>().culling) ^= true;
            Ok(())
        });
        let is_on = move |session: &Session| *switch(&mut { session.state::<Inspection>().culling });
        let help = "Switch this stage off to measure it, or to rule it out";
        session.commands.add(command.menu("View/Debug").group(81).help(help).checked(is_on));
    }
    let capture = Command::new("capture_frame", "Capture Frame in RenderDoc", |session| {
        RenderDoc::connect()?;
        session.state_mut::<Wanted>().capture = true;
        Ok(())
    });
    let help = "Draws every view afresh inside a capture. Longshot must have been started under RenderDoc";
    session.commands.add(capture.menu("View/Debug").group(82).keys(&["F12"]).help(help));
}

impl Editor {
    /// Does what commands and watchers have asked for since the last frame.
    pub(super) fn run_tools(&mut self, session: &mut Session) -> anyhow::Result<()> {
        if std::mem::take(&mut session.state_mut::<Wanted>().capture) {
            self.capture_frame(session)?;
        }
        if let Some(graphics) = &mut self.graphics {
            self.shaders.follow(&self.context.device, graphics, session);
        }
        if session.needs_frame() && self.due.is_none() {
            self.step_within(Duration::ZERO);
        }
        if let Some(job) = session.state_mut::<Takeover>().0.take() {
            self.take_over(session, job);
        }
        Ok(())
    }

    /// Captures a whole frame: to the file that `--capture` named, or else to RenderDoc's own folder.
    pub(super) fn capture_frame(&mut self, session: &mut Session) -> anyhow::Result<()> {
        let (mut renderdoc, file) = match self.context.capture.take() {
            Some((renderdoc, file)) => (renderdoc, Some(file)),
            None => (RenderDoc::connect()?, None),
        };
        self.open_headless_graphics()?;
        // Uploads and conversions that happen once are not part of a frame.
        self.step(session, Finish::Unseen)?;
        self.graphics.iter_mut().for_each(Graphics::release_views);
        let (drawn, saved) = renderdoc.capture(file.as_deref(), || self.step(session, Finish::Complete));
        match saved {
            Ok(saved) => session.notify(format!("Captured {}", saved.display())),
            Err(error) if file.is_some() => return Err(error.into()),
            Err(error) => session.report(Err(error.into())),
        }
        self.step_within(Duration::ZERO);
        drawn
    }

    fn take_over(&mut self, session: &mut Session, job: Job) {
        let result = match (&mut self.display, &mut self.graphics) {
            (Display::Windowed(desk), Some(graphics)) => {
                session.release_mouse();
                graphics.release_views();
                let result = job(session, &mut desk.window, graphics);
                graphics.forget_scene();
                desk.window.forget_input(&mut session.input, desk.imgui.io_mut());
                result
            }
            _ => Err(anyhow::anyhow!("that needs a window")),
        };
        session.report(result.map_err(|error| describe(&error).into()));
        self.last_step = std::time::Instant::now();
        self.step_within(Duration::ZERO);
    }
}
