//! Letting things fall on what is below them.

use glam::{DQuat, DVec2, DVec3, I64Vec2, Vec3Swizzles};
use longshot_scene::Bounds;
use longshot_scene::components::Transform;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::align::{boxes_of, shift_each};
use super::arranging;
use crate::actions::shared::place_each;
use crate::picking::feelers;
use crate::selected::is_apart;
use crate::tools::{Hull, Target, targets};
use crate::{CommandResult, Session};

/// Ground that strays from a plane by more than this part of a thing's width is an edge or a step, and no slope.
const ROUGH: f64 = 0.06;

pub(super) fn register(session: &mut Session) {
    let commands = [
        arranging("drop_to_ground", "Drop to Ground", 10, drop_to_ground)
            .help("Lower each, as it is turned, onto whatever is below it or onto the grid.")
            .keys(&["End"]),
        arranging("drop_to_rest", "Drop to Rest", 10, drop_to_rest)
            .help("Let each lie on its lowest side, lean with a slope, and stack on the others.")
            .keys(&["Shift+End"]),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command));
}

/// What `read` makes of the points of ground under each box. Where there is none, the grid is the ground.
fn feel<T: Send>(
    session: &Session,
    boxes: &[Bounds],
    read: impl Fn(&Bounds, &[DVec3]) -> T + Sync,
) -> Vec<T> {
    let scene = session.active().scene();
    let (mesh_under, ground) =
        (scene.heights_under(boxes, is_apart(session)), scene.look().ground.map(|g| g.height));
    let under = |point: DVec3| {
        let heights = mesh_under(point).into_iter().chain(ground.filter(|&height| height <= point.y));
        heights.reduce(f64::max).map(|height| point.with_y(height))
    };
    let feel = |points: &mut Vec<DVec3>, bounds: &Bounds| {
        points.clear();
        points.extend(feelers(bounds).filter_map(under));
        if points.is_empty() {
            points.push(bounds.centre().with_y(ground.unwrap_or(0.0)));
        }
        read(bounds, points)
    };
    boxes.par_iter().map_init(Vec::new, feel).collect()
}

fn highest(points: &[DVec3]) -> f64 {
    points.iter().map(|point| point.y).fold(f64::MIN, f64::max)
}

fn drop_to_ground(session: &mut Session) -> CommandResult {
    let targets = targets(session);
    let boxes = boxes_of(session.active().scene(), &targets);
    let falls = feel(session, &boxes, |bounds, ground| highest(ground) - bounds.min.y);
    shift_each(session, "Drop", &targets, 1, falls)
}

/// A plane to lie on: its height under a thing's centre, and its normal.
type Bed = (f64, DVec3);

/// The plane that fits the ground best, raised until no point is above it. Broken ground gives a level one.
fn bed(bounds: &Bounds, ground: &[DVec3]) -> Bed {
    let centre = bounds.centre();
    let across = |point: &DVec3| (point - centre).xz();
    let (moment, spread) = ground.iter().fold((DVec2::ZERO, DVec2::ZERO), |(moment, spread), point| {
        (moment + across(point) * (point.y - ground[0].y), spread + across(point) * across(point))
    });
    let slope = moment / spread.max(DVec2::splat(f64::MIN_POSITIVE));
    let heights = ground.iter().map(|point| point.y - slope.dot(across(point)));
    let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)));
    let is_even =
        ground.len() == feelers(bounds).count() && high - low <= ROUGH * bounds.size().xz().max_element();
    if is_even && (1e-6..=1.0).contains(&slope.length()) {
        (high, DVec3::new(-slope.x, 1.0, -slope.y).normalize())
    } else {
        (highest(ground), DVec3::Y)
    }
}

/// The hull turned about its centre until a side lies on the bed.
fn laid(hull: &Hull, (height, normal): Bed) -> Hull {
    let (side, size) = (hull.side_toward(normal), hull.bounds.size());
    let turn = DQuat::from_rotation_arc(hull.axes * side, normal);
    let axes = if size == DVec3::ZERO { hull.axes } else { (turn * hull.axes).normalize() };
    let centre = hull.centre().with_y(height + side.abs().dot(size) * 0.5 / normal.y);
    Hull { origin: centre - axes * hull.bounds.centre(), axes, ..*hull }
}

fn drop_to_rest(session: &mut Session) -> CommandResult {
    let (scene, targets) = (session.active().scene(), targets(session));
    let hull = |target: &Target| Hull::of(scene, target.entity, target.placed.orientation());
    let hulls: Vec<_> = targets.par_iter().map(hull).collect();
    let boxes = Vec::from_iter(hulls.iter().map(Hull::world_bounds));
    let mut resting =
        Vec::from_iter(hulls.iter().zip(feel(session, &boxes, bed)).map(|(hull, bed)| laid(hull, bed)));

    // Each falls on those whose tops were below its middle, so that a chair does not climb onto its table.
    let sorted = |height: fn(&Bounds) -> f64| {
        let mut order = Vec::from_iter(0..boxes.len());
        order.sort_by(|&a, &b| height(&boxes[a]).total_cmp(&height(&boxes[b])));
        order.into_iter()
    };
    let (mut pile, mut below) = (Pile::for_boxes(&boxes), sorted(|own| own.max.y).peekable());
    for nth in sorted(|own| own.centre().y) {
        while let Some(other) = below.next_if(|&other| boxes[other].max.y < boxes[nth].centre().y) {
            pile.add(resting[other].world_bounds());
        }
        if let Some(top) = pile.top_within(&resting[nth].world_bounds()) {
            resting[nth] = laid(&hulls[nth], (top, DVec3::Y));
        }
    }
    let mut places = hulls.iter().zip(resting);
    place_each(session, "Drop", &targets, |Target { placed, .. }| {
        places.next().map_or(placed.local, |(before, after)| Transform {
            rotation: placed.facing(after.axes).rotation,
            ..placed.moved(after.origin - before.origin)
        })
    })
}

/// The boxes that have come to rest, by the squares of ground that they cover.
struct Pile {
    square: f64,
    /// The highest last.
    squares: FxHashMap<I64Vec2, Vec<Bounds>>,
}

impl Pile {
    /// With squares of this size, the boxes cover no more than a few each on average.
    fn for_boxes(boxes: &[Bounds]) -> Self {
        let area = boxes.iter().map(|own| own.size().length_squared()).sum::<f64>() / boxes.len() as f64;
        Self { square: if area > 0.0 { area.sqrt() } else { 1.0 }, squares: FxHashMap::default() }
    }

    fn squares_of(&self, bounds: &Bounds) -> impl Iterator<Item = I64Vec2> + use<> {
        let [low, high] =
            [bounds.min, bounds.max].map(|corner| (corner.xz() / self.square).floor().as_i64vec2());
        (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| I64Vec2::new(x, y)))
    }

    fn add(&mut self, bounds: Bounds) {
        // Neighbours that only touch are not under each other.
        let bounds = Bounds::around(bounds.centre(), bounds.size() * DVec3::new(0.499, 0.5, 0.499));
        for square in self.squares_of(&bounds) {
            let list = self.squares.entry(square).or_default();
            list.insert(list.partition_point(|other| other.max.y <= bounds.max.y), bounds);
        }
    }

    /// The highest top that is over the bottom of `bounds` and within its footprint.
    fn top_within(&self, bounds: &Bounds) -> Option<f64> {
        let column = Bounds { max: bounds.max.with_y(f64::INFINITY), ..*bounds };
        let top = |list: &Vec<Bounds>| {
            let mut higher = list.iter().rev().take_while(|other| other.max.y > bounds.min.y);
            higher.find(|other| other.intersects(&column)).map(|other| other.max.y)
        };
        self.squares_of(bounds).filter_map(|square| top(self.squares.get(&square)?)).reduce(f64::max)
    }
}
