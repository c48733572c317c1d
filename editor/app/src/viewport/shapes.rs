//! Draws an overlay's shapes with ImGui.

use glam::DVec2;
use imgui::{DrawListMut, Ui};
use longshot_session::Rect;
use longshot_session::overlay::{Color, Shape};

use super::{from_ui, to_ui};
use crate::ui::{fonts, theme};

/// Between a label and the edge of its plate.
const PLATE_MARGIN: DVec2 = DVec2::new(6.0, 2.0);

pub(super) fn draw(ui: &Ui, list: &DrawListMut<'_>, viewport: Rect, shape: &Shape) {
    let place = |pixel: &DVec2| to_ui(viewport.origin + *pixel);
    match shape {
        Shape::Polyline { points, stroke } => {
            list.add_polyline(points.iter().map(place).collect(), stroke.color.0)
                .thickness(stroke.width)
                .build();
        }
        Shape::Polygon { points, color } => {
            // ImGui smooths the edge of a polygon outward only if it runs clockwise.
            let edges = points.iter().zip(points.iter().cycle().skip(1));
            let mut corners: Vec<_> = points.iter().map(place).collect();
            if edges.map(|(from, to)| from.perp_dot(*to)).sum::<f64>() < 0.0 {
                corners.reverse();
            }
            list.add_polyline(corners, color.0).filled(true).build();
        }
        Shape::Disc { centre, radius, color } => {
            list.add_circle(place(centre), *radius as f32, color.0).filled(true).build()
        }
        Shape::Text { at, anchor, text, color } => {
            fonts::require(text);
            let size = from_ui(ui.calc_text_size(text)) + PLATE_MARGIN * 2.0;
            let corner = (*at - size * *anchor).min(viewport.size - size).max(DVec2::ZERO).round();
            let plate = list.add_rect(place(&corner), place(&(corner + size)), Color::SHADOW.0);
            plate.filled(true).rounding(theme::ROUNDING).build();
            list.add_text(place(&(corner + PLATE_MARGIN)), color.0, text);
        }
    }
}
