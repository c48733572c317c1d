//! The Profiler: frame times, and where the last frame that drew the scene spent its time and memory.

use std::fmt::Display;

use imgui::Ui;

use crate::App;
use crate::diagnostics::spans::SpanTime;
use crate::diagnostics::{FrameCost, Profile};
use crate::ui::paint::{self, Rect};
use crate::ui::parts::{Panel, Slot};
use crate::ui::{probe, theme, widgets};

const GRAPH_HEIGHT: f32 = 96.0;
const LINE_HEIGHT: f32 = 19.0;
const LEAST_COLUMN_WIDTH: f32 = 230.0;
const VALUE_WIDTH: f32 = 76.0;
const CPU: theme::Color = theme::ACCENT;
const GPU: theme::Color = theme::GOOD;

type Section = fn(&Ui, &Profile);

pub(crate) fn plugin(app: &mut App) {
    let profile = app.shared::<Profile>();
    app.add_panel(
        Panel::new("Profiler", Slot::Bottom, move |ui, session| draw(ui, &session[profile])).closed(),
    );
}

fn draw(ui: &Ui, profile: &Profile) {
    let sections: [Section; 4] = [frames, cpu, gpu, contents];
    let columns = ((ui.content_region_avail()[0] / LEAST_COLUMN_WIDTH) as usize).clamp(1, sections.len());
    let Some(_table) = ui.begin_table("sections", columns) else { return };
    for section in sections {
        ui.table_next_column();
        section(ui, profile);
    }
}

fn milliseconds(time: f64) -> String {
    format!("{time:.*} ms", if time < 100.0 { 2 } else { 0 })
}

fn bytes(count: u64) -> String {
    match count {
        0..1024 => format!("{count} B"),
        1024..0x10_0000 => format!("{:.1} KiB", count as f64 / 1024.0),
        _ => format!("{:.1} MiB", count as f64 / f64::from(1 << 20)),
    }
}

/// A name and its value, over a bar that is the `share` of the width given with its colour.
fn line(ui: &Ui, depth: usize, name: &str, value: impl Display, bar: Option<(f64, theme::Color)>) {
    line_in(ui, "profiler", depth, name, value, bar);
}

fn line_in(
    ui: &Ui,
    id: &str,
    depth: usize,
    name: &str,
    value: impl Display,
    bar: Option<(f64, theme::Color)>,
) {
    let _tight = ui.push_style_var(imgui::StyleVar::ItemSpacing([0.0; 2]));
    ui.dummy([ui.content_region_avail()[0] - theme::PADDING, LINE_HEIGHT]);
    probe::item(ui, format_args!("{id}/{name}"));
    let mut rect = Rect::of_item(ui);
    if let Some((share, color)) = bar.filter(|bar| bar.0 > 0.0) {
        paint::fill_square(
            ui,
            rect.inset(0.0, 1.0).cut_left(rect.width() * share.min(1.0) as f32),
            theme::faded(color, 0.2),
        );
    }
    paint::text_right(ui, rect.cut_right(VALUE_WIDTH), theme::TEXT, &value.to_string());
    rect.cut_left(theme::GAP + 10.0 * depth as f32);
    paint::text(ui, rect, theme::LABEL, name);
}

fn frames(ui: &Ui, profile: &Profile) {
    widgets::heading(ui, "Frames");
    ui.dummy([ui.content_region_avail()[0] - theme::PADDING, GRAPH_HEIGHT]);
    probe::item(ui, "profiler/graph");
    widgets::tooltip(ui, "The last frames drawn. An editor at rest draws none.");
    let rect = Rect::of_item(ui);
    paint::fill(ui, rect, theme::FIELD);
    let longest = profile
        .history
        .iter()
        .map(|cost| cost.cpu_milliseconds.max(cost.gpu_milliseconds))
        .fold(1.0, f64::max);
    let top = 2_f64.powf(longest.log2().ceil());
    type Time = fn(&FrameCost) -> f64;
    let series: [(&str, _, Time); 2] =
        [("Main thread", CPU, |cost| cost.cpu_milliseconds), ("GPU", GPU, |cost| cost.gpu_milliseconds)];
    for (name, color, time) in series {
        let point = |(age, cost): (usize, &FrameCost)| {
            let x = rect.max[0] - rect.width() * age as f32 / Profile::HISTORY as f32;
            [x, rect.max[1] - rect.height() * (time(cost) / top) as f32]
        };
        let points: Vec<_> = profile.history.iter().rev().enumerate().map(point).collect();
        ui.get_window_draw_list().add_polyline(points, color).build();
        let last = profile.history.back().map_or(0.0, time);
        line(ui, 0, name, milliseconds(last), Some((last / top, color)));
    }
    paint::text(
        ui,
        Rect::new(rect.min, [rect.width(), LINE_HEIGHT]).inset(theme::GAP, 0.0),
        theme::DIM,
        &format!("{top} ms"),
    );
    widgets::note(ui, &profile.device_name);
}

fn cpu(ui: &Ui, profile: &Profile) {
    fn below(ui: &Ui, spans: &[SpanTime], parent: Option<usize>, depth: usize) {
        for (index, span) in spans.iter().enumerate().filter(|(_, span)| span.parent == parent) {
            let mut name = widgets::sentence_case(span.name);
            if span.calls > 1 {
                name += &format!(" ×{}", span.calls);
            }
            line(
                ui,
                depth,
                &name,
                milliseconds(span.milliseconds),
                Some((span.milliseconds / spans[0].milliseconds, CPU)),
            );
            below(ui, spans, Some(index), depth + 1);
        }
    }
    widgets::heading(ui, "CPU spans");
    below(ui, &profile.spans, None, 0);
}

fn gpu(ui: &Ui, profile: &Profile) {
    widgets::heading(ui, "GPU passes");
    passes(ui, "profiler", profile);
}

/// A line for each pass, known as `id/name`.
pub(super) fn passes(ui: &Ui, id: &str, profile: &Profile) {
    let total = profile.passes.milliseconds;
    line_in(ui, id, 0, "All passes", milliseconds(total), Some((1.0, GPU)));
    for (name, time, draws) in profile.pass_totals() {
        line_in(ui, id, 1, name, milliseconds(time), Some((time / total, GPU)));
        widgets::tooltip(ui, &format!("{name}\nDraws: {draws}"));
    }
}

fn contents(ui: &Ui, profile: &Profile) {
    widgets::heading(ui, "Scene");
    let (scene, culling) = (profile.scene, profile.scene.culling);
    for (name, count) in [
        ("Draws", scene.draws.into()),
        ("Triangles", scene.triangles),
        ("Instances drawn", culling.drawn.into()),
        ("Outside the view", culling.outside.into()),
        ("Too small", culling.too_small.into()),
        ("Occluded", culling.occluded.into()),
    ] {
        line(ui, 0, name, widgets::thousands(count as usize), None);
    }
    line(
        ui,
        0,
        "Uploaded, last frame",
        bytes(profile.history.back().map_or(0, |cost| cost.uploaded_bytes)),
        None,
    );
    line(ui, 0, "Uploaded in all", bytes(profile.uploaded_bytes), None);

    widgets::heading(ui, "GPU memory");
    let total = profile.device.total_memory();
    for (kind, size) in profile.device.memory() {
        line(ui, 0, &format!("{kind:?}"), bytes(size), Some((size as f64 / total as f64, theme::VIOLET)));
    }
    line(ui, 0, "Vulkan objects", profile.device.objects, None);
}
