//! One layer's states in a row, with its transitions as arcs: forward ones above, backward ones below. The live
//! state shows how far it has played, and the transition being taken lights up.

use glam::Vec2;
use imgui::{StyleColor, Ui};
use longshot_animation::machine::LayerStatus;
use longshot_scene::timeline::{Layer, State};

use super::machine::Selected;
use crate::ui::paint::{self, Rect};
use crate::ui::{probe, theme};

pub(super) const ANY_STATE: &str = "Any state";
const NODE: Vec2 = Vec2::new(104.0, 34.0);
const LEAST_GAP: f32 = 14.0;
const ARC_POINTS: usize = 24;
/// How many pixels a click may miss an arc by.
const REACH: f32 = 7.0;

pub(super) fn draw(
    ui: &Ui,
    layer: &Layer,
    status: Option<LayerStatus>,
    selected: &mut Selected,
    problem: Option<&str>,
) {
    let background = ui.push_style_color(StyleColor::ChildBg, theme::FIELD);
    let canvas = ui.child_window("canvas").horizontal_scrollbar(true).begin();
    background.pop();
    let Some(_canvas) = canvas else { return };
    let any = usize::from(layer.transitions.iter().any(|transition| transition.from.is_empty()));
    let count = (layer.states.len() + any).max(1) as f32;
    let [width, height] = ui.content_region_avail();
    let area = Rect::new(ui.cursor_screen_pos(), [width.max(count * (NODE.x + LEAST_GAP)), height.max(60.0)]);
    let clicked = ui.invisible_button("canvas", area.size());
    let (pointer, pitch) = (Vec2::from(ui.io().mouse_pos), (area.width() / count).min(NODE.x * 1.7));
    let middle = (Vec2::from(area.min) + Vec2::from(area.max)) / 2.0;
    let centre = |slot: usize| (middle + Vec2::X * pitch * (slot as f32 - (count - 1.0) / 2.0)).round();
    let node = |slot| Rect::new((centre(slot) - NODE / 2.0).into(), NODE.into());
    let slot = |name: &str| match name {
        "" => Some(0),
        _ => layer.states.iter().position(|state| state.name == name).map(|index| index + any),
    };

    let mut under_pointer = Selected::Layer;
    for (index, transition) in layer.transitions.iter().enumerate() {
        let Some((from, to)) = slot(&transition.from).zip(slot(&transition.to)) else { continue };
        let twins = layer.transitions[..index]
            .iter()
            .filter(|other| (&other.from, &other.to) == (&transition.from, &transition.to));
        let rise = (18.0 + 10.0 * (from.abs_diff(to) + twins.count()) as f32)
            .min((area.height() - NODE.y) / 2.0 - 5.0);
        let points = arc(centre(from), centre(to), rise);
        if points.iter().any(|point| point.distance(pointer) < REACH) {
            under_pointer = Selected::Transition(index);
        }
        let is_live = status.and_then(|status| status.fade).is_some_and(|fade| fade.transition == index);
        let is_selected = *selected == Selected::Transition(index);
        arrow(
            ui,
            &points,
            if is_live {
                theme::GOOD
            } else if is_selected {
                theme::WARNING
            } else {
                theme::DIM
            },
        );
        probe::area(
            ui,
            format_args!("machine/transition/{index}"),
            Rect::new(points[ARC_POINTS / 2].into(), [0.0; 2]).inset(-4.0, -4.0),
        );
    }
    if any == 1 {
        paint::outline(ui, node(0), theme::LINE);
        paint::text_centred(ui, node(0), theme::DIM, ANY_STATE);
    }
    for (index, state) in layer.states.iter().enumerate() {
        let rect = node(index + any);
        if rect.contains(pointer.into()) {
            under_pointer = Selected::State(index);
        }
        draw_state(ui, rect, state, index == 0, status.and_then(|status| playing(status, index)));
        if *selected == Selected::State(index) {
            paint::outline(ui, rect.inset(-1.0, -1.0), theme::WARNING);
        }
        probe::area(ui, format_args!("machine/state/{}", state.name), rect);
    }
    if let Some(problem) = problem {
        let mut area = area;
        paint::text(ui, area.cut_bottom(theme::ROW_HEIGHT).inset(6.0, 0.0), theme::WARNING, problem);
    }
    if clicked {
        *selected = under_pointer;
    }
}

/// The weight and the phase of a state that is playing.
fn playing(status: LayerStatus, state: usize) -> Option<(f64, f64)> {
    match status.fade {
        _ if status.state == state => Some((status.fade.map_or(1.0, |fade| fade.progress), status.phase)),
        Some(fade) if fade.from == state => Some((1.0 - fade.progress, fade.phase)),
        _ => None,
    }
}

fn draw_state(ui: &Ui, rect: Rect, state: &State, is_first: bool, playing: Option<(f64, f64)>) {
    paint::fill(ui, rect, theme::BUTTON);
    if let Some((weight, phase)) = playing {
        paint::fill(ui, rect, theme::faded(theme::PRIMARY, weight as f32));
        let played = if state.looping { phase.rem_euclid(1.0) } else { phase.abs().min(1.0) };
        let mut bar = rect.inset(5.0, 3.0).cut_bottom(2.0);
        paint::fill_square(ui, bar, theme::faded(theme::BRIGHT, 0.18));
        paint::fill_square(ui, bar.cut_left(bar.width() * played as f32), theme::BRIGHT);
    }
    if is_first {
        let [x, y] = [rect.min[0], rect.min[1] + rect.height() / 2.0];
        ui.get_window_draw_list()
            .add_triangle([x - 7.0, y - 5.0], [x, y], [x - 7.0, y + 5.0], theme::GOOD)
            .filled(true)
            .build();
    }
    paint::text_centred(ui, rect.inset(5.0, 0.0), theme::BRIGHT, &state.name);
}

/// From the edge of one node to that of another, or round to the same one.
fn arc(from: Vec2, to: Vec2, rise: f32) -> [Vec2; ARC_POINTS + 1] {
    let way = if to.x < from.x { -1.0 } else { 1.0 };
    let (edge, inward) = (Vec2::Y * -way * NODE.y / 2.0, Vec2::X * way * NODE.x * 0.2);
    let (start, end) = (from + edge + inward, to + edge - inward);
    std::array::from_fn(|step| {
        let angle = std::f32::consts::PI * step as f32 / ARC_POINTS as f32;
        start.lerp(end, (1.0 - angle.cos()) / 2.0) - Vec2::Y * way * rise.max(6.0) * angle.sin()
    })
}

fn arrow(ui: &Ui, points: &[Vec2], color: theme::Color) {
    let list = ui.get_window_draw_list();
    list.add_polyline(points.iter().map(Vec2::to_array).collect(), color).thickness(1.8).build();
    let (tip, before) = (points[points.len() - 1], points[points.len() - 4]);
    let along = (tip - before).normalize_or(Vec2::Y);
    let [a, b] = [-4.5, 4.5].map(|side| (tip - along * 9.0 + along.perp() * side).to_array());
    list.add_triangle(tip.to_array(), b, a, color).filled(true).build();
}
