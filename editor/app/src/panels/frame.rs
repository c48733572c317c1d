//! The Frame panel: the passes of the last frame with their times, and any image that they made.

use glam::{UVec2, Vec2};
use imgui::{MouseButton, Ui};
use longshot_render::{Excerpt, Levels, Numbers};
use longshot_session::Session;

use crate::App;
use crate::diagnostics::Profile;
use crate::graphics::{FrameImages, ImageFacts, Pictures, Request};
use crate::ui::paint::{self, Rect};
use crate::ui::parts::{Panel, Slot};
use crate::ui::widgets::{self, Button};
use crate::ui::{probe, theme};

/// The passes, the settings and the picture stand side by side where the panel is this wide.
const WIDE: f32 = 440.0;
const STACKED_HEIGHT: f32 = 180.0;
const FIRST_SHOWN: &str = "Light";
/// The most pixels that a texel can be zoomed to.
const LARGEST_TEXEL: f32 = 64.0;

/// Which image is looked at, and how.
struct Look {
    name: String,
    mip: u32,
    layer: u32,
    levels: Levels,
    /// Whether the range is to be set from the image, once its extremes are known.
    is_fitting: bool,
    /// At 1 all of the image shows. The centre is a part of its size.
    zoom: f32,
    centre: Vec2,
}

impl Look {
    fn suiting(image: &ImageFacts) -> Self {
        let count = image.channels.len();
        let is_color = count >= 3 && image.numbers == Numbers::Floats;
        let is_light = is_color && format!("{:?}", image.format).contains("FLOAT");
        let channels = std::array::from_fn(|channel| channel < count.min(3));
        let levels = Levels { range: [0.0, 1.0], channels, gamma: if is_light { 2.2 } else { 1.0 } };
        Self {
            name: image.name.clone(),
            mip: 0,
            layer: 0,
            levels,
            is_fitting: !is_color,
            zoom: 1.0,
            centre: Vec2::splat(0.5),
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let (profile, pictures, mut look) = (app.shared::<Profile>(), app.shared::<Pictures>(), None);
    let draw = move |ui: &Ui, session: &mut Session| {
        let [width, _] = ui.content_region_avail();
        let column = |id: &str, share: f32, contents: &mut dyn FnMut()| {
            let size = if width < WIDE { [0.0, STACKED_HEIGHT] } else { [(width * share).min(280.0), 0.0] };
            ui.child_window(id).size(size).build(contents);
            if width >= WIDE {
                ui.same_line();
            }
        };
        column("passes", 0.36, &mut || super::profiler::passes(ui, "frame/pass", &session[profile]));
        let (shared, mut image) = (&mut session[pictures].frame, None);
        (shared.is_open, shared.request) = (true, None);
        column("settings", 0.27, &mut || {
            image = choose(ui, &mut look, shared);
            image.iter().zip(&mut look).for_each(|(image, look)| settings(ui, image, look, shared));
        });
        match image.zip(look.as_mut()) {
            Some((image, look)) => picture(ui, &image, look, shared),
            None => widgets::note(ui, "The viewport's picture, as it is drawn now, has no such image."),
        }
    };
    app.add_panel(Panel::new("Frame", Slot::Bottom, draw).closed());
}

/// Gives the chosen image, if the viewport has it.
fn choose(ui: &Ui, look: &mut Option<Look>, shared: &mut FrameImages) -> Option<ImageFacts> {
    let names: Vec<_> = shared.images.iter().map(|image| image.name.as_str()).collect();
    let first = names.iter().position(|&name| look.is_none() && name == FIRST_SHOWN);
    ui.set_next_item_width(ui.content_region_avail()[0]);
    let current = look.as_ref().map_or("", |look| &look.name);
    if let Some(index) = widgets::choice(ui, "frame/image", current, &names).or(first) {
        (*look, shared.value, shared.extremes) = (Some(Look::suiting(&shared.images[index])), None, None);
    }
    shared.images.iter().find(|image| look.as_ref().is_some_and(|look| look.name == image.name)).cloned()
}

fn settings(ui: &Ui, image: &ImageFacts, look: &mut Look, shared: &mut FrameImages) {
    let Levels { range, channels, gamma } = &mut look.levels;
    if let Some(extremes) = shared.extremes.take().filter(|_| look.is_fitting) {
        let shown = extremes.iter().zip(*channels).filter_map(|(extremes, on)| on.then_some(extremes));
        let [least, most] =
            shown.fold([f64::MAX, f64::MIN], |all, own| [all[0].min(own[0]), all[1].max(own[1])]);
        *range = if least < most { [least as f32, most as f32] } else { [0.0, most.max(1.0) as f32] };
        look.is_fitting = false;
    }

    ui.set_next_item_width(ui.content_region_avail()[0]);
    let letters: Vec<_> = image.channels.chars().map(String::from).collect();
    widgets::columns(ui, letters.len(), |channel| {
        let id = format!("frame/channel/{}", letters[channel]);
        if Button::new(&id, &letters[channel]).width(ui.calc_item_width()).on(channels[channel]).show(ui) {
            channels[channel] = !channels[channel];
            // Alpha has no colour of its own to be shown in.
            if channel == 3 {
                *channels = [!channels[3], !channels[3], !channels[3], channels[3]]
            } else {
                channels[3] = false
            }
        }
    });
    ui.set_next_item_width(ui.content_region_avail()[0]);
    let step = f64::from(range[1] - range[0]).abs().max(1e-9) / 200.0;
    widgets::columns(ui, 2, |end| {
        // By way of text, or 0.4 would show as 0.4000000059604645.
        let mut value = format!("{:.5e}", range[end]).parse().unwrap_or_default();
        if widgets::number(["frame/black", "frame/white"][end]).step(step).show(ui, &mut value).changed() {
            range[end] = (value as f32).clamp(f32::MIN, f32::MAX);
        }
        widgets::tooltip(ui, ["The value that is shown as black.", "The value that is shown as white."][end]);
    });
    ui.set_next_item_width(ui.content_region_avail()[0]);
    widgets::columns(ui, 2, |column| {
        if column == 0 {
            look.is_fitting |= Button::new("frame/fit", "Fit range").width(ui.calc_item_width()).show(ui);
        } else if Button::new("frame/gamma", "Gamma").width(ui.calc_item_width()).on(*gamma > 1.0).show(ui) {
            *gamma = if *gamma > 1.0 { 1.0 } else { 2.2 };
        }
    });
    let mut parts = [("layer", image.layers, &mut look.layer), ("mip", image.mips, &mut look.mip)];
    parts.iter_mut().for_each(|(_, count, index)| **index = (*count - 1).min(**index));
    let mut parts: Vec<_> = parts.into_iter().filter(|(_, count, _)| *count > 1).collect();
    if !parts.is_empty() {
        ui.set_next_item_width(ui.content_region_avail()[0]);
    }
    widgets::columns(ui, parts.len(), |column| {
        let (name, count, index) = &mut parts[column];
        let options: Vec<_> =
            (0..*count).map(|index| format!("{} {index}", widgets::sentence_case(name))).collect();
        let chosen = widgets::choice(ui, &format!("frame/{name}"), &options[**index as usize], &options);
        **index = chosen.map_or(**index, |chosen| chosen as u32);
    });
    ui.dummy([ui.content_region_avail()[0], theme::TEXT_SIZE]);
    paint::text(ui, Rect::of_item(ui), theme::DIM, &format!("{:?}", image.format));
}

/// The wheel zooms about the pointer, a drag moves, and a double click shows all again.
fn picture(ui: &Ui, image: &ImageFacts, look: &mut Look, shared: &mut FrameImages) {
    let room = Vec2::from(ui.content_region_avail()).max(Vec2::splat(64.0));
    ui.invisible_button("picture", room.to_array());
    let mut area = Rect::of_item(ui);
    let caption = area.cut_bottom(theme::ROW_HEIGHT);
    paint::fill_square(ui, area, theme::FIELD);
    let (io, size) = (ui.io(), image.size_of(look.mip).as_vec2());
    let (start, room, pointer) = (Vec2::from(area.min), Vec2::from(area.size()), Vec2::from(io.mouse_pos));
    let (middle, fitting) = (start + room / 2.0, (room / size).min_element());
    let is_hovered = ui.is_item_hovered();
    if is_hovered && io.mouse_wheel != 0.0 {
        let zoom = (look.zoom * 1.5_f32.powf(io.mouse_wheel)).clamp(1.0, (LARGEST_TEXEL / fitting).max(1.0));
        look.centre += (pointer - middle) / (size * fitting) * (look.zoom.recip() - zoom.recip());
        look.zoom = zoom;
    }
    if is_hovered && ui.is_mouse_double_clicked(MouseButton::Left) {
        look.zoom = 1.0;
    }
    // Logical pixels to a texel.
    let scale = fitting * look.zoom;
    if ui.is_item_active() && !ui.is_item_activated() {
        look.centre -= Vec2::from(io.mouse_delta) / (size * scale);
    }
    let half = (room / (size * scale)).min(Vec2::ONE) / 2.0;
    look.centre = look.centre.clamp(half, 1.0 - half);

    let origin = middle - look.centre * size * scale;
    let (min, max) = (origin.max(start).round(), (origin + size * scale).min(start + room).round());
    let shown = Rect { min: min.into(), max: max.max(min + 1.0).into() };
    ui.get_window_draw_list().add_image(FrameImages::TEXTURE, shown.min, shown.max).build();
    probe::area(ui, "frame/picture", shown);
    let texel = ((pointer - origin) / scale).as_uvec2().min(size.as_uvec2() - 1);
    let probe = (is_hovered && shown.contains(io.mouse_pos)).then_some(texel);
    match shared.value.filter(|_| probe.is_some()) {
        Some((texel, value)) => {
            let text = describe(image, look, texel, value);
            probe::area(ui, format_args!("frame/value/{text}"), caption);
            paint::text(ui, caption, theme::TEXT, &text)
        }
        None => paint::text(
            ui,
            caption,
            theme::DIM,
            &format!("{} × {}. Point to read, scroll to zoom.", size.x, size.y),
        ),
    };

    let density = io.display_framebuffer_scale[0];
    let excerpt = Excerpt {
        mip: look.mip,
        layer: look.layer,
        corner: (min - origin) / scale,
        step: (scale * density).recip(),
        size: (Vec2::from(shown.size()) * density).round().as_uvec2(),
    };
    let (name, levels, wants_extremes) = (image.name.clone(), look.levels, look.is_fitting);
    shared.request = Some(Request { name, excerpt, levels, probe, wants_extremes });
}

/// Of the channels that are shown.
fn describe(image: &ImageFacts, look: &Look, texel: UVec2, value: [f64; 4]) -> String {
    let shown = image
        .channels
        .chars()
        .zip(value)
        .zip(look.levels.channels)
        .filter_map(|(channel, on)| on.then_some(channel));
    let channels = shown.map(|(letter, value)| match image.numbers {
        Numbers::Floats if value != 0.0 && !(1e-3..1e5).contains(&value.abs()) => {
            format!("{letter} {value:.3e}")
        }
        Numbers::Floats => format!("{letter} {value:.*}", if value.abs() < 0.1 { 5 } else { 3 }),
        _ => format!("{letter} {value}"),
    });
    format!("{}, {}:  {}", texel.x, texel.y, channels.collect::<Vec<_>>().join("  "))
}
