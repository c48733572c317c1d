//! Laying a road along the selected path, and keeping scattered things off roads.

use std::path::PathBuf;

use glam::{DAffine3, DVec2, DVec3, I64Vec2, Vec3Swizzles};
use longshot_ecs::Entity;
use longshot_scene::components::Path;
use longshot_scene::library::Pattern;
use longshot_scene::materials::{MADE_OF, material_of};
use longshot_scene::sweep::Line;
use longshot_scene::terrain::{Footing, Heightfield, Road, Terrain, TerrainStore};
use longshot_scene::{Scene, relative_to};
use rustc_hash::FxHashSet;

use super::standing::{foot_of, things_on};
use crate::materials::Source;
use crate::{Command, CommandResult, Session, Setting};

pub const ROAD_WIDTH: Setting<f64> =
    Setting::number("land.road_width", "Width", 6.0, 0.01..=1e4).unit("m").help("Of a new road.");
/// The layer that is painted under a road: earth, on a new terrain.
const VERGE: usize = 1;
/// A new road gets another point where it would be more than this part of its width above or below the ground,
const STRAY: f64 = 0.2;
/// unless that would leave pieces shorter than this many widths.
const SHORTEST_PIECE: f64 = 2.0;
/// A road is worked on in pieces of half its width, and can have this many.
const MOST_PIECES: f64 = 200_000.0;

pub(super) fn register(session: &mut Session, scratch: PathBuf) {
    let command = Command::new("lay_road", "Lay Road", move |session| lay(session, &scratch))
        .help("Make the selected path a road, and bring the ground to it. Lay it again after changing it.")
        .needs(|session| selected_path(session).is_some(), "no path is selected");
    session.commands.add(command.menu("Edit/Land").group(44));
}

fn selected_path(session: &Session) -> Option<Entity> {
    let world = session.active().world();
    world.entity(session.selection.primary()?).filter(|&entity| world.has::<Path>(entity))
}

/// A road's middle in a terrain's frame, at every half of its width, and the road as it is in that frame.
fn course(path: &Path, road: Road, to_ground: &DAffine3) -> Option<(Vec<DVec3>, Road)> {
    let line = Line::of(path)?;
    let pieces = Some((line.length() / road.width * 2.0).ceil()).filter(|pieces| *pieces <= MOST_PIECES)?;
    let mut distances: Vec<_> =
        (0..pieces as u32).map(|nth| line.length() * f64::from(nth) / pieces).collect();
    distances.extend(line.corners.iter().map(|corner| corner.distance));
    distances.sort_by(f64::total_cmp);
    let points =
        distances.into_iter().map(|distance| to_ground.transform_point3(line.station(distance).point));
    Some((points.collect(), Road { width: road.width * to_ground.x_axis.length() }))
}

/// Where the roads are on one terrain.
pub(super) struct Corridors(Vec<(f64, FxHashSet<I64Vec2>)>);

impl Corridors {
    pub(super) fn on(scene: &Scene, terrain: Entity) -> Self {
        let mut roads = scene.world().query::<(Entity, &Road, &Path)>();
        let squares = |(entity, road, path): (Entity, &Road, &Path)| {
            let to_ground = relative_to(&scene.world_transform(terrain), &scene.world_transform(entity))?;
            let (points, road) = course(path, *road, &to_ground)?;
            // The squares a quarter of its width wide that are within three of its middle.
            let side = road.width / 4.0;
            let round = (-3..=3)
                .flat_map(|y| (-3..=3).map(move |x| I64Vec2 { x, y }))
                .filter(|by| by.length_squared() <= 10);
            let near = points
                .into_iter()
                .flat_map(|at| round.clone().map(move |by| (at.xz() / side).floor().as_i64vec2() + by));
            Some((side, near.collect()))
        };
        Self(roads.iter().filter_map(squares).collect())
    }

    pub(super) fn cover(&self, at: DVec2) -> bool {
        self.0.iter().any(|(side, squares)| squares.contains(&(at / side).floor().as_i64vec2()))
    }
}

/// The path on the ground, with points added where it would cut through a hill or fly over a valley.
fn draped(mut path: Path, road: &Road, field: &Heightfield, to_ground: &DAffine3) -> Path {
    let from_ground = to_ground.inverse();
    let grounded = |point: DVec3| {
        let at = to_ground.transform_point3(point).xz();
        let round =
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| at + way * road.width);
        let mean = round.into_iter().map(|at| field.point_at(at).y).sum::<f64>() / 5.0;
        let on_ground = from_ground.transform_point3(field.point_at(at).with_y(mean + road.depth()));
        if field.covers(at) { point.with_y((on_ground.y * 1e3).round() / 1e3) } else { point }
    };
    path.points.dedup();
    path.points = path.points.into_iter().map(grounded).collect();
    // Each round halves the pieces that stray.
    for _ in 0..10 {
        let line = Vec::from_iter(path.route(DVec3::ONE).iter().flat_map(|route| route.outline(8)));
        let strays = |piece: &[DVec3]| {
            piece[0].distance(piece[8]) > 2.0 * SHORTEST_PIECE * road.width
                && piece.iter().any(|point| (grounded(*point).y - point.y).abs() > STRAY * road.width)
        };
        let mut added = line.windows(9).step_by(8).map(|piece| strays(piece).then(|| grounded(piece[4])));
        path.points =
            path.points.iter().flat_map(|point| [Some(*point), added.next().flatten()]).flatten().collect();
    }
    path
}

fn lay(session: &mut Session, scratch: &std::path::Path) -> CommandResult {
    let (scene, world) = (session.active().scene(), session.active().world());
    let entity = selected_path(session).ok_or("No path is selected")?;
    let (path, laid) = (world.cloned::<Path>(entity).unwrap_or_default(), world.cloned::<Road>(entity));
    let (road, frame) =
        (laid.unwrap_or(Road { width: session.settings.number(ROAD_WIDTH) }), scene.world_transform(entity));
    let (points, _) = match Line::of(&path) {
        Some(_) => {
            course(&path, road, &DAffine3::IDENTITY).ok_or("The path is too long for so narrow a road")?
        }
        None => return Err("A road needs a path of two points or more".into()),
    };
    let crossed = scene.extracts::<TerrainStore>().filter_map(|(terrain, field, place)| {
        let to_ground = relative_to(place, &frame).filter(|_| !scene.is_locked(terrain))?;
        let is_crossed = points.iter().any(|point| field.covers(to_ground.transform_point3(*point).xz()));
        is_crossed.then(|| (terrain, field.clone(), to_ground))
    });
    let crossed: Vec<_> = crossed.collect();
    // A road that has been laid keeps the heights that it has been given since.
    let path = crossed
        .iter()
        .filter(|_| laid.is_none())
        .fold(path, |path, (_, field, to_ground)| draped(path, &road, field, to_ground));
    let is_bare = material_of(world, entity).is_none();

    let (document, mut sculpts) = (session.active_mut(), Vec::new());
    for (terrain, field, to_ground) in &crossed {
        let Some(((line, road), store)) =
            course(&path, road, to_ground).zip(document.extractor_mut::<TerrainStore>())
        else {
            continue;
        };
        sculpts.push((*terrain, store.keep(&field.graded(&line, &road, VERGE), scratch)));
    }
    document.begin("Lay Road");
    let laid = document.amend(|edit| {
        if is_bare {
            let asphalt = Source::New("Asphalt".into(), Pattern::Asphalt.surface().into()).material(edit)?;
            edit.relate(entity, MADE_OF, asphalt)?;
        }
        edit.set(entity, path)?;
        edit.set(entity, road)?;
        sculpts
            .into_iter()
            .try_for_each(|(terrain, sculpt)| edit.update::<Terrain>(terrain, |own| own.sculpt = sculpt))
    });
    let (scene, world) = (document.scene(), document.world());
    let in_the_way = crossed.iter().flat_map(|&(terrain, ..)| {
        let roads = Corridors::on(scene, terrain);
        let scattered = things_on(world, terrain).filter(|(thing, _)| world.has::<Footing>(*thing));
        scattered
            .filter(move |(thing, place)| roads.cover(foot_of(world, *thing, place).xz()))
            .map(|(thing, _)| thing)
    });
    let in_the_way: Vec<_> = in_the_way.collect();
    let laid = laid.and_then(|()| document.amend(|edit| edit.despawn_all(&in_the_way)));
    if laid.is_ok() {
        document.commit()
    } else {
        document.cancel()
    }
    laid?;
    session.put_down_tool();
    session.notify(match in_the_way.len() {
        0 => "Laid the road".into(),
        count => format!("Laid the road, and cleared {count} scattered things off it"),
    });
    Ok(())
}
