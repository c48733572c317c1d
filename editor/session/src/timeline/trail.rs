//! The way that a selected entity's keys take it, drawn in the viewport.

use glam::DVec3;
use longshot_ecs::{Entity, World};
use longshot_scene::components::Transform;
use longshot_scene::timeline::{Channel, KeyedProperty, Keyframes, parent_frame};

use super::playhead::is_within;
use super::properties::SAME_TIME;
use crate::Session;
use crate::overlay::{Color, Overlay, Stroke};

const POSITION: &str = "Transform.translation";
const TRAIL: Color = Color([1.0, 0.8, 0.42, 1.0]);
/// Of a large selection, this many of the entities selected last get a trail.
const MOST: usize = 32;
const POINTS_PER_LEG: usize = 16;
/// About how many dots mark equal times along it, which shows the speed.
const TICKS: f64 = 48.0;

/// The trails, kept until the world or the selection changes.
#[derive(Default)]
pub(super) struct Trails {
    made_for: Option<(u64, u64)>,
    all: Vec<Trail>,
}

/// In the frame of the entity's parent.
struct Trail {
    entity: Entity,
    line: Vec<DVec3>,
    ticks: Vec<DVec3>,
    keys: Vec<DVec3>,
}

pub(super) fn refresh(session: &mut Session) {
    let world = session.active().world();
    let wanted = Some((world.revision(), session.selection.revision()));
    if session.timeline.trails.made_for != wanted {
        let selected = session.selection.ids().rev().take(MOST).filter_map(|id| world.entity(id));
        let all = selected.filter_map(|entity| Trail::of(world, entity)).collect();
        session.timeline.trails = Trails { made_for: wanted, all };
    }
}

impl Trail {
    fn of(world: &World, entity: Entity) -> Option<Self> {
        let (keyframes, rest) =
            (world.get::<Keyframes>(entity)?, world.get::<Transform>(entity)?.translation);
        let tracks = keyframes.tracks.iter().filter(|track| is_within(&track.property, POSITION));
        let channels = tracks.filter_map(|track| {
            let property = KeyedProperty::find(world, entity, &track.property).ok()?;
            Some((property.numbers(), Channel::new(&property, track).ok()?))
        });
        let channels: Vec<_> = channels.collect();
        let mut times: Vec<_> = channels.iter().flat_map(|(_, keys)| keys.keys().map(|key| key.1)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let (first, last) = (*times.first()?, *times.last()?);
        let at = |time: f64| {
            let mut place = rest;
            for (axes, channel) in &channels {
                // A track that loops is back at its start at the very end.
                let numbers = channel.sample(time.min(last - SAME_TIME)).unwrap_or_default().to_array();
                axes.clone().zip(numbers).for_each(|(axis, number)| place[axis] = number);
            }
            place
        };
        let legs = times.windows(2).flat_map(|leg| {
            (0..=POINTS_PER_LEG).map(|step| leg[0] + (leg[1] - leg[0]) * step as f64 / POINTS_PER_LEG as f64)
        });
        let apart = ((last - first) / TICKS).max(1.0 / 16.0).log2().ceil().exp2();
        let ticks = (0..((last - first) / apart) as u32).map(|tick| at(first + f64::from(tick + 1) * apart));
        let (line, keys) = (legs.map(at).collect(), times.iter().copied().map(at).collect());
        (last > first).then(|| Self { entity, line, ticks: ticks.collect(), keys })
    }
}

pub(super) fn draw(session: &Session, overlay: &mut Overlay) {
    let scene = session.active().scene();
    for trail in session.timeline.trails.all.iter().filter(|trail| scene.world().contains(trail.entity)) {
        let frame = parent_frame(scene, trail.entity);
        let placed = |point: &DVec3| frame.transform_point3(*point);
        overlay.polyline(trail.line.iter().map(placed), Stroke::new(TRAIL.faded(0.8), 1.5));
        trail.ticks.iter().for_each(|tick| overlay.dot(placed(tick), 1.5, TRAIL));
        trail.keys.iter().for_each(|key| overlay.dot(placed(key), 4.0, TRAIL));
    }
}
