//! What a viewport says of its picture, in its bottom left corner: the samples that ultra has gathered.

use imgui::{StyleColor, StyleVar, Ui, WindowFlags};
use longshot_session::{Session, State, ViewportId};

use crate::App;
use crate::graphics::Pictures;
use crate::ui::{probe, theme};

const MARGIN: f32 = 8.0;
const PADDING: [f32; 2] = [8.0, 4.0];

pub(crate) fn plugin(app: &mut App) {
    let pictures = app.shared::<Pictures>();
    app.add_to_viewports(move |ui, session, id| draw(ui, session, pictures, id));
}

fn draw(ui: &Ui, session: &Session, pictures: State<Pictures>, id: ViewportId) {
    let Some(viewport) = session.viewports.get(id).filter(|viewport| viewport.has_overlays()) else { return };
    let Some((done, of)) = session[pictures].reading(id).and_then(|reading| reading.samples) else { return };
    let text = if done < of { format!("Sample {done} of {of}") } else { format!("{of} samples") };
    let [width, height] = ui.calc_text_size(&text);
    let size = [width + 2.0 * PADDING[0], height + 2.0 * PADDING[1]];
    let (origin, extent) = (viewport.rect.origin.as_vec2(), viewport.rect.size.as_vec2());
    ui.set_cursor_screen_pos([origin.x + MARGIN, origin.y + extent.y - MARGIN - size[1]]);
    // A child window, so that it lies over the picture, which is added later.
    let _background = ui.push_style_color(StyleColor::ChildBg, theme::faded(theme::CHROME, 0.82));
    let _padding = ui.push_style_var(StyleVar::WindowPadding(PADDING));
    let flags = WindowFlags::NO_SCROLLBAR | WindowFlags::NO_INPUTS | WindowFlags::ALWAYS_USE_WINDOW_PADDING;
    ui.child_window("samples").size(size).flags(flags).build(|| {
        ui.text(&text);
        probe::item(ui, format_args!("viewport{}/samples/{done}", id.0));
    });
}
