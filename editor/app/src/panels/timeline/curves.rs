//! The curve editor: keyed numbers over time, whose keys and tangents are dragged.

use std::rc::Rc;

use imgui::{MouseButton, Ui};
use longshot_scene::timeline::{Slopes, Tangents};
use longshot_session::Session;
use longshot_session::timeline::sheet::{AnyKey, KeyRef, Sheet, TrackRef};
use longshot_session::timeline::{properties, selected, track};

use super::TimelinePanel;
use super::gesture::{Gesture, Held, Pointer};
use super::keys::{self, BoxSelect, KeyDrag, Picked, REACH};
use super::menu::Subject;
use super::plot::{Height, Plot};
use super::ruler::Scale;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::Edited;
use crate::ui::{edits, probe, theme};

/// More tracks than this cannot be told apart.
const MOST_TRACKS: usize = 12;
const HANDLE_PIXELS: f32 = 38.0;
const PIXELS_PER_PIECE: usize = 3;

#[derive(Default)]
pub(super) struct Curves {
    tracks: Vec<TrackRef>,
    /// The selection's revision when a row was chosen. Any later selection chooses the tracks itself.
    chosen_at: Option<u64>,
    plots: Vec<Rc<Plot>>,
    /// The world's revision when those were made.
    made_at: Option<u64>,
    /// Each plot has its own, which keeps still during a drag.
    heights: Vec<Height>,
}

/// A key on one curve of one plot, or one of its handles: 0 is the arriving one.
#[derive(Clone, Copy)]
struct Spot {
    plot: usize,
    key: usize,
    curve: usize,
    handle: Option<usize>,
    at: [f32; 2],
}

impl Curves {
    /// Shows these tracks, until the selection changes.
    pub(super) fn show(&mut self, session: &Session, tracks: &[TrackRef]) {
        (self.tracks, self.chosen_at, self.made_at) =
            (tracks.into(), Some(session.selection.revision()), None);
    }

    fn refresh(&mut self, session: &Session, scale: &Scale, rect: Rect, is_held: bool) {
        let world = session.active().world();
        if self.chosen_at != Some(session.selection.revision()) && !is_held {
            let selected = session.selection.ids().rev().take(MOST_TRACKS).filter_map(|id| world.entity(id));
            let mut tracks: Vec<_> = selected.flat_map(|entity| TrackRef::all_of(world, entity)).collect();
            if tracks.is_empty() {
                tracks.extend(
                    track::current_camera(session).into_iter().flat_map(|own| TrackRef::all_of(world, own)),
                );
            }
            self.made_at.take_if(|_| self.tracks != tracks);
            self.tracks = tracks;
        }
        if self.made_at.replace(world.revision()) != Some(world.revision()) {
            let mut plots: Vec<_> =
                self.tracks.iter().filter_map(|track| Plot::all_of(world, track)).flatten().collect();
            // What never changes would only be in the way, unless there is nothing else.
            let was_shown = |plot: &Plot| is_held && self.plots.iter().any(|old| old.label == plot.label);
            let has_moving = plots.iter().any(|plot| !plot.is_constant());
            plots.retain(|plot| !plot.is_constant() || was_shown(plot) || !has_moving);
            self.plots = plots.into_iter().take(MOST_TRACKS).map(Rc::new).collect();
        }
        if !is_held || self.heights.len() != self.plots.len() {
            let fit = |plot: &Rc<Plot>| {
                let samples = columns(rect).step_by(4).map(|x| plot.at(scale.time(x).max(0.0)));
                let seen =
                    plot.keys.iter().filter(|key| (rect.min[0]..rect.max[0]).contains(&scale.x(key.time)));
                let values = samples.chain(seen.map(|key| key.value));
                Height::fitting(values.flat_map(|value| value.to_array().into_iter().take(plot.width)), rect)
            };
            self.heights = self.plots.iter().map(fit).collect();
        }
    }

    /// Every key in sight, then the handles of those that are picked.
    fn spots(&self, scale: &Scale, rect: Rect, picked: &Picked) -> Vec<Spot> {
        let (mut keys, mut handles) = (Vec::new(), Vec::new());
        let seconds_per_pixel = scale.time(1.0) - scale.time(0.0);
        for (place, (plot, height)) in self.plots.iter().zip(&self.heights).enumerate() {
            let seen = plot
                .keys
                .iter()
                .enumerate()
                .filter(|(_, key)| (rect.min[0]..rect.max[0]).contains(&scale.x(key.time)));
            for ((order, key), curve) in seen.flat_map(|key| (0..plot.width).map(move |curve| (key, curve))) {
                let at = [scale.x(key.time) + 0.5, height.y(key.value[curve])];
                let spot = Spot { plot: place, key: order, curve, handle: None, at };
                keys.push(spot);
                let slopes = key.slopes.filter(|_| picked.has(&plot.track, key.index));
                for (side, slope) in slopes.into_iter().flatten().enumerate() {
                    let way = glam::DVec2::new(1.0, -slope[curve] * seconds_per_pixel / height.per_pixel);
                    let reach = way.normalize_or_zero().as_vec2() * [-HANDLE_PIXELS, HANDLE_PIXELS][side];
                    let has_leg = [order > 0, order + 1 < plot.keys.len()][side];
                    handles.extend(has_leg.then_some(Spot {
                        handle: Some(side),
                        at: [at[0] + reach.x, at[1] + reach.y],
                        ..spot
                    }));
                }
            }
        }
        keys.append(&mut handles);
        keys
    }

    fn key_ref(&self, spot: &Spot) -> KeyRef {
        self.plots[spot.plot].track.key(self.plots[spot.plot].keys[spot.key].index)
    }
}

fn columns(rect: Rect) -> impl Iterator<Item = f32> {
    (rect.min[0] as i32..rect.max[0] as i32 + PIXELS_PER_PIECE as i32)
        .step_by(PIXELS_PER_PIECE)
        .map(|x| x as f32)
}

pub(super) fn draw(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session, rect: Rect) {
    let TimelinePanel { curves: Some(curves), scale, held, menu, .. } = panel else { return };
    ui.set_cursor_screen_pos(rect.min);
    ui.invisible_button("curves", rect.size().map(|side| side.max(1.0)));
    probe::item(ui, "timeline/graph");
    curves.refresh(session, scale, rect, held.is_some());
    let picked = Picked::of(session);
    let (spots, at) = (curves.spots(scale, rect, &picked), glam::Vec2::from(ui.io().mouse_pos));
    let miss = |spot: &&Spot| at.distance(spot.at.into());
    let pointed = spots.iter().filter(|spot| miss(spot) <= REACH).min_by(|a, b| miss(a).total_cmp(&miss(b)));
    if ui.is_item_activated() {
        let gesture = match pointed {
            Some(spot) => Some(take(curves, ui, session, spot, &picked)),
            None if ui.is_mouse_double_clicked(MouseButton::Left) && add_key(curves, scale, ui, session) => {
                None
            }
            None => {
                let keys: Vec<_> = spots
                    .iter()
                    .filter(|spot| spot.handle.is_none())
                    .map(|spot| (spot.at, curves.key_ref(spot)))
                    .collect();
                let within = move |_: &Scale, _: &_, rect: Rect| {
                    keys.iter().filter(|(at, _)| rect.contains(*at)).map(|(_, key)| key.clone()).collect()
                };
                Some(Box::new(BoxSelect::new(session, within)) as Box<dyn Gesture>)
            }
        };
        *held = gesture.map(|gesture| Held::new(ui, scale, gesture));
    } else if ui.is_item_hovered() {
        scale.navigate(ui, true);
        if ui.is_mouse_clicked(MouseButton::Right) {
            let key = pointed.map(|spot| curves.key_ref(spot));
            menu.open(if key.is_some() { Subject::Keys } else { Subject::Lane(curves.tracks.clone()) });
            key.filter(|key| !picked.has(&key.track, key.index))
                .into_iter()
                .for_each(|key| selected::pick_keys(session, vec![key]));
        }
    }

    paint::fill(ui, rect, theme::FIELD);
    scale.draw_behind(ui, session, rect);
    if curves.plots.is_empty() {
        paint::text_centred(ui, rect, theme::DIM, "Click a row with keys to see its curves");
    }
    // The numbers at the side are those of one plot: the one pointed at, or one with a picked key.
    let with_picked =
        curves.plots.iter().position(|plot| picked.keys.iter().any(|key| key.track == plot.track));
    let main = pointed
        .filter(|_| ui.is_item_hovered() || held.is_some())
        .map(|spot| spot.plot)
        .or(with_picked)
        .unwrap_or(0);
    curves.plots.get(main).into_iter().for_each(|plot| draw_axis(ui, rect, plot, &curves.heights[main]));
    scale.draw_over(ui, session, rect);
    draw_curves(curves, scale, ui, rect, (&spots, &picked), main);
}

fn draw_axis(ui: &Ui, rect: Rect, plot: &Plot, height: &Height) {
    let step = height.step(26.0);
    let decimals = (-step.log10().floor()).clamp(0.0, 9.0) as usize;
    let first = (height.value(rect.max[1] - 2.0) / step).ceil();
    let values = (0..100).map(|index| (first + f64::from(index)) * step + 0.0);
    for value in values.take_while(|value| height.y(*value) > rect.min[1] + 14.0) {
        let y = height.y(value).round();
        paint::fill_square(
            ui,
            Rect::new([rect.min[0], y], [rect.width(), 1.0]),
            theme::faded(theme::LINE, 0.55),
        );
        let label = Rect::new([rect.min[0], y - 16.0], [rect.width() - 4.0, 16.0]);
        paint::text_right(ui, label, theme::DIM, &format!("{value:.decimals$}{}", plot.unit));
    }
    paint::text(
        ui,
        Rect::new([rect.min[0] + 26.0, rect.min[1]], [rect.width() - 90.0, 20.0]),
        theme::LABEL,
        &plot.label,
    );
}

fn draw_curves(
    curves: &Curves,
    scale: &Scale,
    ui: &Ui,
    rect: Rect,
    (spots, picked): (&[Spot], &Picked),
    main: usize,
) {
    let list = ui.get_window_draw_list();
    let ink = |plot: usize, curve| {
        theme::faded(curves.plots[plot].color(curve), if plot == main { 1.0 } else { 0.4 })
    };
    list.with_clip_rect_intersect(rect.min, rect.max, || {
        for (place, (plot, height)) in curves.plots.iter().zip(&curves.heights).enumerate() {
            let samples: Vec<_> = columns(rect).map(|x| (x, plot.at(scale.time(x).max(0.0)))).collect();
            for curve in 0..plot.width {
                let line = samples.iter().map(|(x, value)| [*x, height.y(value[curve])]).collect();
                list.add_polyline::<_, [f32; 2]>(line, ink(place, curve)).thickness(1.5).build();
            }
        }
        for spot in spots.iter().rev() {
            let (plot, color) = (&curves.plots[spot.plot], ink(spot.plot, spot.curve));
            let key = &plot.keys[spot.key];
            if spot.handle.is_some() {
                let own = [scale.x(key.time) + 0.5, curves.heights[spot.plot].y(key.value[spot.curve])];
                list.add_line(own, spot.at, theme::faded(theme::TEXT, 0.7)).build();
                list.add_circle(spot.at, 4.0, theme::TEXT).filled(true).build();
                list.add_circle(spot.at, 2.5, color).filled(true).build();
            } else {
                let ring = if picked.has(&plot.track, key.index) { theme::WARNING } else { theme::FIELD };
                list.add_circle(spot.at, 6.0, ring).num_segments(4).filled(true).build();
                list.add_circle(spot.at, 4.0, color).num_segments(4).filled(true).build();
            }
            let (name, part) = (plot.track.property.as_deref().unwrap_or(&plot.label), ["/in", "/out"]);
            let id = format_args!(
                "timeline/curve/{name}.{}/{}{}",
                spot.curve,
                spot.key + 1,
                spot.handle.map_or("", |side| part[side])
            );
            probe::area(ui, id, Rect::new(spot.at, [0.0; 2]).inset(-4.0, -4.0));
        }
    });
}

fn take(curves: &Curves, ui: &Ui, session: &mut Session, spot: &Spot, picked: &Picked) -> Box<dyn Gesture> {
    let (plot, height, key) =
        (curves.plots[spot.plot].clone(), curves.heights[spot.plot], curves.key_ref(spot));
    if spot.handle.is_some() {
        let sheet = Sheet::of(session.active().world(), &[key]);
        return Box::new(HandleDrag { sheet, plot, height, spot: *spot, before: picked.keys.clone() });
    }
    let keys = KeyDrag::begin(ui, session, vec![key], plot.keys[spot.key].time, picked, selected::pick_keys);
    Box::new(PointDrag { keys, plot, height, spot: *spot })
}

/// Keys a property where its curve is under the pointer. False if none is.
fn add_key(curves: &Curves, scale: &Scale, ui: &Ui, session: &mut Session) -> bool {
    let (time, y) = (scale.pointed(ui), ui.io().mouse_pos[1]);
    let found = curves.plots.iter().zip(&curves.heights).find_map(|(plot, height)| {
        let value = plot.at(time).to_array()[..plot.width].to_vec();
        let (entity, property) =
            (session.active().world().entity(plot.track.entity)?, plot.track.property.as_ref()?);
        value.iter().any(|number| (height.y(*number) - y).abs() <= REACH).then_some((entity, property, value))
    });
    let Some((entity, property, value)) = found else { return false };
    edits::once(session, "Set key", |edit| properties::set_key(edit, entity, property, time, value));
    true
}

/// Moves the picked keys in time, and those of one curve up or down. Shift keeps to one of the two.
struct PointDrag {
    keys: KeyDrag,
    plot: Rc<Plot>,
    height: Height,
    spot: Spot,
}

impl Gesture for PointDrag {
    fn drag(&mut self, pointer: &Pointer, session: &mut Session, edited: Edited) {
        let ([across, down], io) =
            ([0, 1].map(|axis| pointer.at()[axis] - pointer.from[axis]), pointer.ui.io());
        let (mut sheet, own) =
            (self.keys.sheet.clone(), self.plot.keys[self.spot.key].value[self.spot.curve]);
        let mut value = own;
        if down != 0.0 && !(io.key_shift && across.abs() > down.abs()) {
            let (exact, per_unit) =
                (own - f64::from(down) * self.height.per_pixel, self.height.step(0.5).recip());
            value = if io.key_ctrl { exact } else { (exact * per_unit).round() / per_unit };
            self.plot.raise(&mut sheet, self.spot.curve, value - own);
        }
        let stays = across == 0.0 || (io.key_shift && across.abs() <= down.abs());
        self.keys.shift(session, sheet, if stays { 0.0 } else { pointer.moved(self.keys.time()) }, edited);
        if edited == Edited::Dragging {
            pointer.ui.tooltip_text(format!("{}{}", (value * 1e6).round() / 1e6, self.plot.unit));
        }
    }

    fn click(&mut self, pointer: &Pointer, session: &mut Session) {
        self.keys.click(pointer, session);
    }
}

/// Sets a key's slope on one curve. Its two handles stay in line, unless Alt or an earlier drag has parted them.
struct HandleDrag {
    sheet: Sheet,
    plot: Rc<Plot>,
    height: Height,
    spot: Spot,
    before: Vec<KeyRef>,
}

impl Gesture for HandleDrag {
    fn drag(&mut self, pointer: &Pointer, session: &mut Session, edited: Edited) {
        let (Spot { key, curve, handle: Some(side), .. }, [x, y]) = (self.spot, pointer.at()) else { return };
        let (key, scale, mut sheet) = (&self.plot.keys[key], pointer.scale, self.sheet.clone());
        // A handle cannot pass over its key.
        let x = if side == 0 { x.min(scale.x(key.time) - 2.0) } else { x.max(scale.x(key.time) + 2.0) };
        let slope = (self.height.value(y) - key.value[curve]) / (scale.time(x) - key.time);
        let mut slopes = key.slopes.unwrap_or_default();
        self.plot.use_angles(&mut sheet);
        sheet.change(&self.plot.track, |_, is_chosen, own| {
            let (AnyKey::Property(own), true) = (own, is_chosen) else { return };
            let was_parted =
                matches!(own.tangents, Tangents::Slopes(_)) && slopes[0][curve] != slopes[1][curve];
            slopes[side][curve] = slope;
            if !was_parted && !pointer.ui.io().key_alt {
                slopes[1 - side][curve] = slope;
            }
            let [arriving, leaving] = slopes.map(|slope| slope.to_array()[..self.plot.width].to_vec());
            own.tangents = Tangents::Slopes(Slopes { arriving, leaving });
        });
        keys::write(session, "Set tangent", edited, sheet, &self.before);
    }
}
