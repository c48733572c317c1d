//! What a viewport says of its picture, on plates in its bottom left corner: ultra's samples, an exposure that the
//! meter has moved, the histogram, and the legend of false colour.

use imgui::{StyleColor, StyleVar, Ui, WindowFlags};
use longshot_render::{FALSE_COLORS, Histogram};
use longshot_session::{Session, State, ViewportId};

use crate::App;
use crate::graphics::Pictures;
use crate::ui::paint::{self, Rect};
use crate::ui::{probe, theme};

const MARGIN: f32 = 8.0;
const PADDING: [f32; 2] = [8.0, 4.0];
const SCOPE_WIDTH: f32 = 256.0;
const HISTOGRAM_HEIGHT: f32 = 80.0;
const LINE: f32 = theme::TEXT_SIZE;

pub(crate) fn plugin(app: &mut App) {
    let pictures = app.shared::<Pictures>();
    app.add_to_viewports(move |ui, session, id| draw(ui, session, pictures, id));
}

fn draw(ui: &Ui, session: &Session, pictures: State<Pictures>, id: ViewportId) {
    let Some((viewport, reading)) = session.viewports.get(id).zip(session[pictures].reading(id)) else {
        return;
    };
    let (origin, size) = (viewport.rect.origin.as_vec2(), viewport.rect.size.as_vec2());
    let mut plates = Plates { ui, id, room: Rect::new(origin.into(), size.into()).inset(MARGIN, MARGIN) };
    if viewport.shows.false_color {
        plates.add("legend", [SCOPE_WIDTH, 2.0 * LINE + 14.0], |rect| legend(ui, rect));
    }
    if let Some(counts) = reading.histogram.as_ref().filter(|_| viewport.shows.histogram) {
        plates.add("histogram", [SCOPE_WIDTH, HISTOGRAM_HEIGHT], |rect| histogram(ui, rect, counts));
    }
    if !viewport.has_overlays() {
        return;
    }
    let own = session.active().scene().look().exposure.ev100;
    if let Some(ev100) = reading.ev100.filter(|ev100| *ev100 != own) {
        // Adding zero takes the sign off one that was rounded from below.
        plates.add_text("exposure", &format!("Auto EV100 {:.1}", (ev100 * 10.0).round() / 10.0 + 0.0));
    }
    if let Some((done, of)) = reading.samples {
        let text = if done < of { format!("Sample {done} of {of}") } else { format!("{of} samples") };
        plates.add_text(&format!("samples/{done}"), &text);
    }
}

/// Stacks plates from the bottom up, as long as they fit.
struct Plates<'a> {
    ui: &'a Ui,
    id: ViewportId,
    room: Rect,
}

impl Plates<'_> {
    fn add(&mut self, name: &str, inner: [f32; 2], fill: impl FnOnce(Rect)) {
        let (ui, size) = (self.ui, [0, 1].map(|axis| inner[axis] + 2.0 * PADDING[axis]));
        if size[0] > self.room.width() || size[1] > self.room.height() {
            return;
        }
        let rect = self.room.cut_bottom(size[1]).cut_left(size[0]);
        self.room.cut_bottom(theme::GAP);
        ui.set_cursor_screen_pos(rect.min);
        // A child window, so that it lies over the picture, which is added later.
        let _background = ui.push_style_color(StyleColor::ChildBg, theme::faded(theme::CHROME, 0.82));
        let _padding = ui.push_style_var(StyleVar::WindowPadding([0.0; 2]));
        let (kind, flags) =
            (name.split('/').next().unwrap_or(name), WindowFlags::NO_SCROLLBAR | WindowFlags::NO_INPUTS);
        ui.child_window(kind).size(size).flags(flags).build(|| {
            probe::area(ui, format_args!("viewport{}/{name}", self.id.0), rect);
            fill(rect.inset(PADDING[0], PADDING[1]));
        });
    }

    fn add_text(&mut self, name: &str, text: &str) {
        let ui = self.ui;
        self.add(name, [paint::text_width(ui, text).ceil(), LINE], |rect| {
            _ = paint::text(ui, rect, theme::TEXT, text)
        });
    }
}

fn histogram(ui: &Ui, rect: Rect, counts: &Histogram) {
    // Black and white are left out of the scale, so that clipping runs off the top.
    let inner = counts.iter().flat_map(|bins| &bins[1..bins.len() - 1]);
    let tallest = inner.fold(0.01_f32, |most, &part| most.max(part));
    let (mut rest, width) = (rect, rect.width() / counts[0].len() as f32);
    for bin in 0..counts[0].len() {
        let column = rest.cut_left(width);
        let heights =
            counts.each_ref().map(|bins| ((bins[bin] / tallest).sqrt().min(1.0) * rect.height()).ceil());
        let mut tallest_first = heights;
        tallest_first.sort_by(|a, b| b.total_cmp(a));
        // Each stretch of the column has the sum of the channels that reach it.
        for height in tallest_first {
            let [red, green, blue] = heights.map(|own| if own >= height { 0.82 } else { 0.25 });
            paint::fill_square(ui, { column }.cut_bottom(height), [red, green, blue, 1.0]);
        }
    }
}

fn legend(ui: &Ui, mut rect: Rect) {
    let (labels, mut bar) = (rect.cut_bottom(LINE), rect.cut_bottom(12.0));
    paint::text(ui, rect, theme::LABEL, "Stops from middle grey");
    let width = bar.width() / FALSE_COLORS.len() as f32;
    for (stops, color) in FALSE_COLORS {
        let (band, [red, green, blue]) = (bar.cut_left(width), color.map(|byte| f32::from(byte) / 255.0));
        paint::fill_square(ui, band, [red, green, blue, 1.0]);
        if stops.is_finite() {
            let label = Rect::new([band.min[0] - width, labels.min[1]], [2.0 * width, LINE]);
            paint::text_centred(ui, label, theme::TEXT, &stops.to_string());
        }
    }
}
