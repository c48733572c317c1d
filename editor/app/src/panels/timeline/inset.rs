//! Picture-in-picture: what the selected Camera sees, in a corner of the main viewport.

use glam::DVec2;
use imgui::Ui;
use longshot_session::timeline::film;
use longshot_session::{Session, State, ViewportId};

use crate::graphics::Pictures;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::{Button, command_button};
use crate::ui::{probe, theme};

const MARGIN: f32 = 12.0;
const BAR: f32 = 28.0;

pub(super) fn draw(ui: &Ui, session: &mut Session, id: ViewportId, pictures: State<Pictures>) {
    if id != ViewportId::MAIN {
        return;
    }
    let Some((camera, shot)) = session.inset_camera() else { return };
    let viewport = session.viewports.main().rect;
    let [room_x, room_y] = viewport.size.as_vec2().to_array();
    let aspect = film::format(session).aspect();
    let width = (room_x * 0.3).min(room_y * 0.4 * aspect as f32).clamp(180.0, 480.0).round();
    let size = [width, (width / aspect as f32).min((room_y * 0.4).max(102.0)).round() + BAR];
    if size[0] * 1.5 > room_x || size[1] * 1.5 > room_y {
        return;
    }
    let corner = (viewport.origin + viewport.size).as_vec2();
    ui.set_cursor_screen_pos([corner.x - size[0] - MARGIN, corner.y - size[1] - MARGIN]);
    ui.child_window("inset").size(size).scroll_bar(false).scrollable(false).build(|| {
        let whole = Rect::new(ui.window_pos(), size);
        paint::fill(ui, whole, theme::CHROME);
        let mut picture = whole;
        let mut bar = picture.cut_bottom(BAR).inset(2.0, 2.0);
        let [origin, size] = [picture.min, picture.size()].map(|pair| DVec2::from(pair.map(f64::from)));
        let frame = longshot_session::Rect { origin: origin + 1.0, size: size - 2.0 }.fit(aspect);
        let picture = Rect::new(frame.origin.as_vec2().into(), frame.size.as_vec2().into());
        let texture =
            session[pictures].show("Picture in picture", shot, DVec2::from(picture.size().map(f64::from)));
        ui.get_window_draw_list().add_image(texture, picture.min, picture.max).build();
        probe::area(ui, "inset", picture);
        paint::outline(ui, whole, theme::LINE);
        for (command, button) in [
            ("preview", Button::new("inset/preview", "").icon(Icon::Play).flat()),
            ("pilot_camera", Button::new("inset/pilot", "Pilot").flat()),
        ] {
            ui.set_cursor_screen_pos(bar.cut_right(button.outer_width(ui)).min);
            command_button(ui, session, command, button);
        }
        paint::icon(ui, bar.cut_left(26.0), theme::LABEL, Icon::Camera);
        paint::text(ui, bar, theme::TEXT, session.active().world().name(camera));
    });
}
