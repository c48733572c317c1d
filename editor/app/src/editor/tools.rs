//! Commands for looking inside the renderer, and work that needs the window or the GPU to itself.

use longshot_gpu::RenderDoc;
use longshot_render::Culling;
use longshot_render::DebugView;
use longshot_session::{Command, Session};

use super::{Display, Editor};
use crate::App;
use crate::diagnostics::describe;
use crate::graphics::exclusive::Job;
use crate::graphics::{Finish, Graphics, Inspection};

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

/// Whether a frame is to be captured after this one.
#[derive(Default)]
pub(super) struct CaptureWanted(bool);

pub(super) fn add_commands(app: &mut App) {
    let (inspection, wanted) = (app.shared::<Inspection>(), app.shared::<CaptureWanted>());
    for (id, label, view) in DEBUG_VIEWS {
        let command = Command::new(format!("shading_{id}"), label, move |session| {
            session[inspection].view = view;
            Ok(())
        });
        let is_shown = move |session: &Session| session[inspection].view == view;
        app.add_command(command.menu("View/Shading").group(80).checked(is_shown));
    }
    for (id, label, switch) in CULLING {
        let command = Command::new(format!("culling_{id}"), label, move |session| {
            *switch(&mut session[inspection].culling) ^= true;
            Ok(())
        });
        let is_on = move |session: &Session| *switch(&mut { session[inspection].culling });
        let help = "Switch this stage off to measure it, or to rule it out";
        app.add_command(command.menu("View/Debug").group(81).help(help).checked(is_on));
    }
    let capture = Command::new("capture_frame", "Capture Frame in RenderDoc", move |session| {
        RenderDoc::connect()?;
        session[wanted].0 = true;
        Ok(())
    });
    let help = "Draws every view afresh inside a capture. Longshot must have been started under RenderDoc";
    app.add_command(capture.menu("View/Debug").group(82).keys(&["F12"]).help(help));
}

impl Editor {
    /// Does what commands and watchers have asked for since the last frame.
    pub(super) fn run_tools(&mut self, session: &mut Session) -> anyhow::Result<()> {
        if std::mem::take(&mut session[self.capture_wanted].0) {
            self.capture_frame(session)?;
        }
        if let Some(graphics) = &mut self.graphics {
            self.shaders.follow(&self.context.device, graphics, session);
        }
        if session.needs_frame() && self.pace.is_idle() {
            self.pace.step_now();
        }
        if let Some(job) = session[self.exclusive_job].0.take() {
            self.run_exclusively(session, job);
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
        self.pace.step_now();
        drawn
    }

    fn run_exclusively(&mut self, session: &mut Session, job: Job) {
        let result = match (&mut self.display, &mut self.graphics) {
            (Display::Windowed(screen), Some(graphics)) => {
                session.release_mouse();
                graphics.release_views();
                let result = job(session, &mut screen.window, graphics);
                graphics.forget_scene();
                screen.window.forget_input(&mut session.input, screen.imgui.io_mut());
                result
            }
            _ => Err(anyhow::anyhow!("that needs a window")),
        };
        session.report(result.map_err(|error| describe(&error).into()));
        self.pace.restart_clock();
        self.pace.step_now();
    }
}
