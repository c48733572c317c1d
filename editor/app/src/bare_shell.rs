//! A window that is all viewport.

use glam::DVec2;
use imgui::{Context, Ui};
use longshot_session::{Presence, Rect, Request, Session, ViewportId};

pub(crate) struct Shell {
    quit: bool,
    has_fonts: bool,
}

pub(crate) struct OutputLayer;

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for OutputLayer {}

pub(crate) fn register(_: &mut Session) {}

pub(crate) fn draw(ui: &Ui, _: &Session) {
    let texture = crate::graphics::viewport_texture(ViewportId::MAIN);
    ui.get_background_draw_list().add_image(texture, [0.0; 2], ui.io().display_size).build();
}

impl Shell {
    pub(crate) fn new(imgui: &mut Context, _: &mut Session) -> Self {
        imgui.set_ini_filename(None);
        Self { quit: false, has_fonts: false }
    }

    pub(crate) fn greet(&mut self, _: &mut Session) {}

    pub(crate) fn prepare(&mut self, _: &mut Context, _: &mut Session, _: f32) -> bool {
        !std::mem::replace(&mut self.has_fonts, true)
    }

    pub(crate) fn frame(&mut self, ui: &Ui, session: &mut Session) {
        self.quit |= session.take_requests().contains(&Request::Quit);
        let rect = Rect { origin: DVec2::ZERO, size: ui.io().display_size.map(f64::from).into() };
        session.viewports.main_mut().lay_out(rect, Presence { hovered: true, focused: true });
    }

    pub(crate) fn drop_file(&mut self, _: std::path::PathBuf) {}

    pub(crate) fn wants_exit(&self, _: &Session) -> bool {
        self.quit
    }

    pub(crate) fn title(&self, session: &Session) -> String {
        format!("{} - Longshot", session.document.title())
    }

    pub(crate) fn shut_down(&mut self, _: &mut Context, _: &Session) {}
}

pub(crate) mod probe {
    pub(crate) struct Rect {
        pub(crate) min: [f32; 2],
        pub(crate) max: [f32; 2],
    }

    pub(crate) fn find(_: &str) -> Vec<(String, Rect)> {
        Vec::new()
    }
}
