//! From the pointer to the numbers that the user means: round ones, in line with what is built already.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use longshot_ecs::Entity;
use longshot_scene::components::Path;
use longshot_scene::sweep::Line;
use longshot_scene::timeline::point_in;
use longshot_scene::walls::Walls;
use longshot_scene::{Ray, Scene};

use crate::overlay::{Color, Overlay, Shape, Stroke, pixel_size};
use crate::tools::Typing;
use crate::units::Units;
use crate::{Pointer, Session};

/// How many pixels the pointer may miss a handle, a corner or a line by.
pub(super) const REACH: f64 = 8.0;
/// Lengths go in the least round step that is this many pixels long.
const STEP_PIXELS: f64 = 3.0;
/// Walls whose feet are within this many metres of each other's height are on one storey.
const STOREY: f64 = 1.0;

pub(super) fn metres_a_pixel(pointer: &Pointer, at: DVec3) -> f64 {
    pixel_size(&pointer.view, pointer.size, at)
}

/// The step that a length near `at` keeps to: the grid's while Snap is on.
pub(super) fn step_at(session: &Session, pointer: &Pointer, at: DVec3) -> f64 {
    const INCH: f64 = 0.0254;
    let least = metres_a_pixel(pointer, at) * STEP_PIXELS;
    let decimal = |unit: f64| {
        let decade = unit * 10_f64.powf((least / unit).log10().floor());
        decade * if decade * 5.0 >= least { 5.0 } else { 10.0 }
    };
    session.grid_step(pointer.modifiers.ctrl).unwrap_or_else(|| match session.units() {
        Units::Metric => decimal(1.0),
        Units::Imperial => {
            let mut steps = [0.125, 0.5, 1.0, 3.0, 6.0].into_iter().map(|inches| inches * INCH);
            steps.find(|step| *step >= least).unwrap_or(decimal(12.0 * INCH))
        }
    })
}

/// To the nearest multiple of `step`, and without the dust that multiplying leaves in the last digits.
pub(super) fn rounded(number: f64, step: f64) -> f64 {
    dusted((number / step).round() * step)
}

/// Far from the origin, differences of positions are only good to about a micrometre.
pub(super) fn dusted(metres: f64) -> f64 {
    (metres * 1e6).round() / 1e6 + 0.0
}

pub(super) fn on_plane(pointer: &Pointer, point: DVec3, normal: DVec3) -> Option<DVec3> {
    let ray = pointer.ray();
    Some(ray.at(ray.meets_plane(point, normal)?))
}

/// How many times `way` the pointer is from `point`, along the line through that. `None` if it is seen end on.
pub(super) fn along_line(pointer: &Pointer, point: DVec3, way: DVec3) -> Option<f64> {
    let Ray { origin, direction } = pointer.ray();
    let across = way.reject_from_normalized(direction);
    (across.length() > way.length() * 0.05).then(|| (origin - point).dot(across) / across.length_squared())
}

/// The pointer, if it is over the viewport that `overlay` is for and nothing is being dragged.
pub(super) fn hovering(session: &Session, overlay: &Overlay) -> Option<Pointer> {
    session.pointer().filter(|pointer| pointer.viewport == overlay.viewport() && !session.is_dragging())
}

pub(super) fn misses(pointer: &Pointer, point: DVec3) -> f64 {
    pointer.view.project(point, pointer.size).map_or(f64::INFINITY, |pixel| pixel.distance(pointer.pixel))
}

pub(super) fn say(overlay: &mut Overlay, pointer: &Pointer, text: impl Into<String>) {
    let at = pointer.pixel + DVec2::new(20.0, 22.0);
    overlay.add(Shape::Text { at, anchor: DVec2::ZERO, text: text.into(), color: Color::WHITE });
}

/// Under what is [said](say).
pub(super) fn echo(overlay: &mut Overlay, pointer: &Pointer, typing: &Typing) {
    let (at, anchor) = (pointer.pixel + DVec2::new(20.0, 46.0), DVec2::ZERO);
    typing
        .shown()
        .into_iter()
        .for_each(|text| overlay.add(Shape::Text { at, anchor, text, color: Color::HOT }));
}

/// The corners and lines of the walls of one storey.
pub(super) struct Plan {
    pub(super) corners: Vec<DVec3>,
    lines: Vec<(DAffine3, Line, f64)>,
}

/// Where a corner would go.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub(super) point: DVec3,
    /// Whether it is on a wall of the plan.
    pub(super) joins: bool,
    /// The corners that it is in line with.
    guides: [Option<DVec3>; 2],
}

impl Aim {
    /// The same way from `from`, at another distance.
    pub(super) fn at_length(self, from: DVec3, length: f64) -> Self {
        let point = from + (self.point - from).normalize_or(DVec3::X) * length;
        Self { point, joins: self.joins && point.distance(self.point) < 1e-4, guides: [None; 2] }
    }
}

impl Plan {
    pub(super) fn at(scene: &Scene, height: f64, but: Option<Entity>) -> Self {
        let (mut corners, mut lines) = (Vec::new(), Vec::new());
        for (entity, walls, path) in &mut scene.world().query::<(Entity, &Walls, &Path)>() {
            let frame = scene.world_transform(entity);
            let own = path.points.iter().map(|point| frame.transform_point3(*point));
            if Some(entity) != but
                && !scene.is_hidden(entity)
                && own.clone().any(|at| (at.y - height).abs() < STOREY)
            {
                corners.extend(own);
                lines.extend(Line::of(path).map(|line| (frame, line, walls.thickness)));
            }
        }
        Self { corners, lines }
    }

    /// For a pointer that is at `raw` on the floor. Lengths are round ones `from` the corner before.
    pub(super) fn aim(&self, session: &Session, pointer: &Pointer, raw: DVec3, from: Option<DVec3>) -> Aim {
        let (step, reach) = (step_at(session, pointer, raw), REACH * metres_a_pixel(pointer, raw));
        let zero = from.filter(|_| session.grid_step(pointer.modifiers.ctrl).is_none()).unwrap_or_default();
        let (mut point, mut guides) =
            ((zero + (raw - zero).map(|part| rounded(part, step))).with_y(raw.y), [None; 2]);
        for (guide, axis) in guides.iter_mut().zip([0, 2]) {
            let miss = |corner: &&DVec3| (corner[axis] - raw[axis]).abs();
            *guide = self
                .corners
                .iter()
                .filter(|own| miss(own) < reach)
                .min_by(|a, b| miss(a).total_cmp(&miss(b)))
                .copied();
            point[axis] = guide.map_or(point[axis], |corner| corner[axis]);
        }
        let on_wall = self.lines.iter().find_map(|(frame, line, thickness)| {
            let nearest =
                |point| Some(frame.transform_point3(line.nearest(point_in(frame, point)?.xz()).point));
            nearest(point).filter(|_| {
                nearest(raw).is_some_and(|on| on.xz().distance(raw.xz()) < thickness / 2.0 + reach)
            })
        });
        Aim { point: on_wall.map_or(point, |on| on.with_y(raw.y)), joins: on_wall.is_some(), guides }
    }
}

impl Aim {
    pub(super) fn draw(&self, overlay: &mut Overlay) {
        for (corner, axis) in
            self.guides.into_iter().zip([2, 0]).filter_map(|(guide, axis)| Some((guide?, axis)))
        {
            overlay.line(
                corner.with_y(self.point.y),
                self.point,
                Stroke::new(Color::AXES[axis].faded(0.8), 1.0),
            );
        }
        overlay.dot(self.point, if self.joins { 5.0 } else { 3.5 }, Color::HOT);
    }
}
