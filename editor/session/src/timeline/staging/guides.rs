//! Aids to framing in a camera's view: a mask of another aspect, thirds and safe areas. None reaches the film.

use glam::DVec2;

use crate::overlay::{Color, Overlay, Shape, Stroke};
use crate::{Command, Session, Setting};

const MENU: &str = "Camera/Guides";
const THIRDS: Setting<bool> =
    Setting::flag("guides.thirds", "Thirds", false).help("Divides a camera's view into nine.");
const SAFE_AREAS: Setting<bool> = Setting::flag("guides.safe_areas", "Safe Areas", false).help(
    "Outlines the 93% of a camera's view that is safe for action, and the 90% that is safe for titles.",
);
const MASKS: [&str; 8] = ["none", "2.39:1", "1.85:1", "16:9", "4:3", "1:1", "4:5", "9:16"];
const MASK: Setting<String> = Setting::choice("guides.mask", "Aspect mask", MASKS[0], &MASKS)
    .help("Dims what a crop to this aspect would lose.");
const SAFE_SHARES: [f64; 2] = [0.93, 0.9];

pub(super) fn register(session: &mut Session) {
    for (id, setting) in [("guide_thirds", THIRDS), ("guide_safe_areas", SAFE_AREAS)] {
        session.settings.declare(&setting);
        let toggle = move |session: &mut Session| {
            Ok(session.settings.set(setting, !session.settings.flag(setting))?)
        };
        let command = Command::new(id, setting.label, toggle).help(setting.help).menu(MENU).group(4);
        session.commands.add(command.checked(move |session| session.settings.flag(setting)));
    }
    session.settings.declare(&MASK);
    for mask in MASKS {
        let label = if mask == MASKS[0] { "No Mask".into() } else { format!("Mask {mask}") };
        let id = format!("guide_mask_{}", mask.replace([':', '.'], "_"));
        let command = Command::new(id, label, move |session| Ok(session.settings.set(MASK, mask)?));
        session.commands.add(
            command
                .help(MASK.help)
                .menu(MENU)
                .group(5)
                .checked(move |session| session.settings.text(MASK) == mask),
        );
    }
}

/// Draws those that are on over a viewport that is a film's frame. Lines keep inside the mask.
pub(crate) fn draw(session: &Session, overlay: &mut Overlay) {
    let (whole, sides) = (overlay.size(), session.settings.text(MASK).split_once(':'));
    let aspect =
        sides.and_then(|(width, height)| Some(width.parse::<f64>().ok()? / height.parse::<f64>().ok()?));
    let size =
        aspect.map_or(whole, |aspect| whole.min(DVec2::new(whole.y * aspect, whole.x / aspect)).round());
    let corner = ((whole - size) * 0.5).round();
    let corners = |min: DVec2, max: DVec2| vec![min, min.with_x(max.x), max, min.with_y(max.y)];
    if corner != DVec2::ZERO {
        let bar = DVec2::select(corner.cmpgt(DVec2::ZERO), corner, whole);
        for min in [DVec2::ZERO, whole - bar] {
            overlay
                .add(Shape::Polygon { points: corners(min, min + bar), color: Color([0.0, 0.0, 0.0, 0.8]) });
        }
    }
    // Light on dark, to show on any picture.
    let mut line = |points: Vec<DVec2>| {
        let points: Vec<_> = points.into_iter().map(|share| (corner + share * size).round()).collect();
        for stroke in [Stroke::new(Color::SHADOW.faded(0.35), 3.0), Stroke::new(Color::WHITE.faded(0.7), 1.0)]
        {
            overlay.add(Shape::Polyline { points: points.clone(), stroke });
        }
    };
    for third in [1.0 / 3.0, 2.0 / 3.0].into_iter().filter(|_| session.settings.flag(THIRDS)) {
        line(vec![DVec2::new(third, 0.0), DVec2::new(third, 1.0)]);
        line(vec![DVec2::new(0.0, third), DVec2::new(1.0, third)]);
    }
    for share in SAFE_SHARES.into_iter().filter(|_| session.settings.flag(SAFE_AREAS)) {
        let min = DVec2::splat(0.5 - 0.5 * share);
        line([corners(min, 1.0 - min), vec![min]].concat());
    }
}
