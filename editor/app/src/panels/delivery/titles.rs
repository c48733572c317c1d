//! Titles and image overlays in a viewport: all of them while it shows the film, and otherwise those selected.

use glam::Vec2;
use imgui::Ui;
use longshot_session::timeline::film;
use longshot_session::{Session, State, ViewportId};

use crate::App;
use crate::diagnostics::describe;
use crate::film::overlays::Overlays;
use crate::graphics::Pictures;
use crate::ui::paint::{self, Rect};
use crate::ui::{probe, theme};

#[derive(Default)]
struct Shown {
    overlays: Overlays,
    document: u64,
    /// What the user was last told of one that cannot be drawn.
    problem: Option<String>,
}

pub(super) fn plugin(app: &mut App) {
    let (mut shown, pictures) = (Shown::default(), app.shared());
    app.add_over_viewports(move |ui, session, id| draw(&mut shown, ui, session, id, pictures));
}

fn draw(shown: &mut Shown, ui: &Ui, session: &mut Session, id: ViewportId, pictures: State<Pictures>) {
    let is_film = session.shows_film(id);
    let Some(viewport) = session.viewports.get(id).filter(|_| is_film || id == ViewportId::MAIN) else {
        return;
    };
    if shown.document != session.active().id() {
        *shown = Shown { document: session.active().id(), ..Shown::default() };
    }
    let (scene, time, scale) =
        (session.active().scene(), session.clock().time(), ui.io().display_framebuffer_scale[0]);
    let room = if is_film { viewport.rect } else { viewport.rect.fit(film::format(session).aspect()) };
    let size = room.size.as_vec2();
    let frame = Rect::new(room.origin.as_vec2().into(), size.into());
    let level = |entity, cue: longshot_scene::timeline::Cue| match is_film {
        true => cue.level(time),
        false => f32::from(session.selection.contains(scene.world().id(entity)) && viewport.has_overlays()),
    };
    let result =
        shown.overlays.lay_out(scene, film::current(session), (size * scale).round().as_uvec2(), level);
    if let Some(problem) =
        result.err().map(|error| describe(&error)).filter(|new| shown.problem.as_ref() != Some(new))
    {
        session.report(Err(shown.problem.insert(problem).clone().into()));
    }
    if !is_film && !shown.overlays.placed().is_empty() {
        paint::outline(ui, frame, theme::faded(theme::ACCENT, 0.6));
    }
    for placed in shown.overlays.placed() {
        let corner = Vec2::from(frame.min) + placed.origin.as_vec2() / scale;
        let rect = Rect::new(corner.into(), (placed.bitmap.size.as_vec2() / scale).into());
        let (list, texture) = (ui.get_window_draw_list(), session[pictures].bitmap(&placed.bitmap));
        let tint = [1.0, 1.0, 1.0, placed.opacity];
        list.with_clip_rect_intersect(frame.min, frame.max, || {
            list.add_image(texture, rect.min, rect.max).col(tint).build()
        });
        probe::area(ui, "overlay", rect);
    }
}
