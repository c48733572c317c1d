//! The commands that make an array of the selection, and that reset and release one.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};
use longshot_ecs::{Component, Edit, Entity, Reflect, Result, World};
use longshot_scene::components::{Array, ArrayCopy, ArrayLayout, Path, Transform};
use longshot_scene::{Bounds, Scene, relative_to, reparent, world_transform};

use super::align::boxes_of;
use super::arranging;
use super::prefabs::{prefab_for, refuse_part};
use crate::actions::shared::{NOTHING_MOVABLE, edit_selection, select, selected};
use crate::selected::selected_tops;
use crate::timeline::playhead::animated_properties;
use crate::tools::{Hull, Summary, Target, targets};
use crate::{CommandError, CommandResult, Session};

const MENU: &str = "Arrange/Array";
/// New copies are this many of their own sizes apart.
const APART: f64 = 1.5;
/// Of a large selection, this many are looked at to tell whether there is an array in it.
const SAMPLED: usize = 64;

pub(super) fn register(session: &mut Session) {
    let layouts = [
        ("array_line", "Array in a Line", ArrayLayout::Line, "Repeat the selection in a row."),
        ("array_grid", "Array in a Grid", ArrayLayout::Grid, "Repeat the selection in rows and columns."),
        (
            "array_circle",
            "Array in a Circle",
            ArrayLayout::Circle,
            "Repeat the selection round its pivot, if that is set.",
        ),
        (
            "array_path",
            "Array Along Path",
            ArrayLayout::Path,
            "Repeat the selection along the selected path, or the nearest.",
        ),
    ];
    for (id, label, layout, help) in layouts {
        let command = arranging(id, label, 20, move |session| make(session, layout));
        session.commands.add(command.menu(MENU).help(format!("{help} The Inspector has the numbers.")));
    }
    let commands = [
        arranging("reset_array", "Reset Copies", 21, reset)
            .help("Fill the array's gaps, and put pinned copies back."),
        arranging("release_array", "Release Copies", 21, release)
            .help("Leave the copies as they are, in a plain group."),
    ];
    let has_array = |session: &Session| {
        selected(session).take(SAMPLED).any(|entity| array_of(session.active().world(), entity).is_some())
    };
    for command in commands {
        session.commands.add(command.menu(MENU).needs(has_array, "no array is selected"));
    }
}

/// The array that an entity is, or is a copy in.
fn array_of(world: &World, entity: Entity) -> Option<Entity> {
    let above = world.parent(entity).filter(|_| world.has::<ArrayCopy>(entity));
    [entity].into_iter().chain(above).find(|&array| world.has::<Array>(array))
}

/// Makes one step of changing each copy of the selected arrays, and then each array.
fn edit_arrays(
    session: &mut Session,
    verb: &str,
    copy: fn(&mut Edit, Entity) -> Result<()>,
    array: fn(&mut Edit, Entity) -> Result<()>,
) -> CommandResult {
    let world = session.active().world();
    let arrays: indexmap::IndexSet<_> =
        selected(session).filter_map(|entity| array_of(world, entity)).collect();
    let children = arrays.iter().flat_map(|&array| world.children(array)).copied();
    let copies = Vec::from_iter(children.filter(|&child| world.has::<ArrayCopy>(child)));
    Ok(edit_selection(session, verb, |edit| {
        copies.into_iter().try_for_each(|entity| copy(edit, entity))?;
        arrays.into_iter().try_for_each(|entity| array(edit, entity))
    })?)
}

fn reset(session: &mut Session) -> CommandResult {
    edit_arrays(
        session,
        "Reset",
        |edit, copy| edit.update(copy, |copy: &mut ArrayCopy| copy.pinned = false),
        |edit, array| edit.update(array, |array: &mut Array| array.filled = [0; 3]),
    )
}

fn release(session: &mut Session) -> CommandResult {
    edit_arrays(
        session,
        "Release",
        |edit, copy| edit.remove::<ArrayCopy>(copy),
        |edit, array| edit.remove::<Array>(array),
    )
}

/// The radians about +Y that take +X to the level part of `right`.
fn heading_of(right: DVec3) -> f64 {
    (-right.z).atan2(right.x)
}

/// The point of a path nearest to `to`, and the way that it runs there.
fn nearest_on(scene: &Scene, path: Entity, to: DVec3) -> Option<(DVec3, DVec3)> {
    let (frame, route) = (scene.world_transform(path), scene.world().get::<Path>(path)?.route(DVec3::ONE)?);
    let points = Vec::from_iter(route.outline(16).map(|point| frame.transform_point3(point)));
    let nearest = points.windows(2).map(|ends| {
        let way = ends[1] - ends[0];
        (
            ends[0]
                + way
                    * ((to - ends[0]).dot(way) / way.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0),
            way,
        )
    });
    nearest.min_by(|a, b| a.0.distance(to).total_cmp(&b.0.distance(to)))
}

/// The selected path or the nearest, and the way that it runs by `foot`.
fn path_for(session: &Session, things: &[Target], foot: DVec3) -> Result<(Entity, DVec3), CommandError> {
    let (scene, world) = (session.active().scene(), session.active().world());
    let mut paths = Vec::from_iter(selected(session).filter(|&entity| world.has::<Path>(entity)));
    if paths.is_empty() {
        paths.extend(world.query::<(Entity, &Path)>().iter().map(|(path, _)| path));
        paths.retain(|&path| !scene.is_hidden(path));
    }
    paths.retain(|&path| !things.iter().any(|thing| world.is_within(path, thing.entity)));
    let near = paths.into_iter().filter_map(|path| Some((path, nearest_on(scene, path, foot)?)));
    let nearest = near.min_by(|a, b| a.1.0.distance(foot).total_cmp(&b.1.0.distance(foot)));
    Ok(nearest
        .map(|(path, (_, way))| (path, way))
        .ok_or("There is no path of two points; Add > Path draws one")?)
}

/// What a new array is to be.
struct Plan {
    array: Array,
    parent: Option<Entity>,
    /// The array's place in the world; `None` for its parent's.
    frame: Option<DAffine3>,
    /// The frame in the world that the selection now stands in.
    stand: DAffine3,
}

fn plan(session: &Session, things: &[Target], layout: ArrayLayout) -> Result<Plan, CommandError> {
    let (scene, world) = (session.active().scene(), session.active().world());
    let (heading, hull) = match things {
        [only] => {
            let heading = heading_of(only.placed.orientation() * DVec3::X);
            (heading, Hull::of(scene, only.entity, DQuat::from_rotation_y(heading)))
        }
        _ => (0.0, Hull::upright(&boxes_of(scene, things).into_iter().collect::<Bounds>())),
    };
    let (foot, size, pivot) =
        (hull.in_world(hull.foot()), hull.bounds.size(), Summary::of(session).chosen_pivot());
    // A pivot is a circle's centre, and otherwise says where the thing stands.
    let foot = pivot.filter(|_| layout != ArrayLayout::Circle).map_or(foot, |pivot| pivot.with_y(foot.y));
    let standing = |heading, at| DAffine3::from_rotation_translation(DQuat::from_rotation_y(heading), at);
    let least = Some(size.max_element() * 0.25).filter(|least| *least > 0.0).unwrap_or(1.0);
    let spacing = (size.max(DVec3::splat(least)) * APART).map(two_digits);
    let mut array = Array { layout, step: spacing * DVec3::X, spacing, ..Array::default() };
    array.radius = two_digits(spacing.x.max(spacing.z) * 1.5);
    let mut above = world.ancestors(things[0].entity);
    let mut parent = above.find(|&above| things.iter().all(|thing| world.is_within(thing.entity, above)));
    let (mut frame, mut stand) = (Some(standing(heading, foot)), standing(heading, foot));
    match layout {
        ArrayLayout::Line | ArrayLayout::Grid => {}
        ArrayLayout::Circle => {
            let from_pivot = pivot.map(|pivot| (foot - pivot).with_y(0.0));
            let out = from_pivot.filter(|out| out.length() > 1e-3 * least);
            let out = out.unwrap_or(hull.axes * DVec3::Z * array.radius);
            (array.count, array.radius) = (8, out.length());
            stand = standing(out.x.atan2(out.z), foot);
            frame = Some(DAffine3 { translation: foot - out, ..stand });
        }
        ArrayLayout::Path => {
            let (path, way) = path_for(session, things, foot)?;
            // What was roughly along the path or across it will be so exactly.
            let quarters = ((heading - heading_of(way.cross(DVec3::Y))) / FRAC_PI_2).round();
            (array.count, array.on_ground) = (10, true);
            (parent, frame, stand) = (Some(path), None, standing(heading - quarters * FRAC_PI_2, foot));
        }
    }
    Ok(Plan { array, parent, frame, stand })
}

fn two_digits(length: f64) -> f64 {
    format!("{length:.1e}").parse().unwrap_or(length)
}

fn make(session: &mut Session, layout: ArrayLayout) -> CommandResult {
    let (world, mut things) = (session.active().world(), targets(session));
    let is_along = layout == ArrayLayout::Path;
    things.retain(|thing| !(is_along && world.has::<Path>(thing.entity)));
    if things.is_empty() {
        let has_path = is_along && selected_tops(session).iter().any(|&top| world.has::<Path>(top));
        return Err(
            if has_path { "Select what is to be repeated along the path" } else { NOTHING_MOVABLE }.into()
        );
    }
    things.iter().try_for_each(|thing| refuse_part(world, thing.entity))?;
    let Plan { array, parent, frame, stand } = plan(session, &things, layout)?;
    let first = things[0].entity;
    let step = crate::selected::step_name(session, "Make an array of", things.iter().map(|thing| thing.id));
    let made = session.active_mut().edit(&step, |edit| {
        let above = parent.map_or(DAffine3::IDENTITY, |parent| world_transform(edit, parent));
        let local = |place: &DAffine3| Transform::from_affine(&relative_to(&above, place).unwrap_or(*place));
        let name = if things.len() == 1 { edit.name(first).to_owned() } else { "Group".into() };
        let holder = edit.spawn(&format!("{name} Array"), parent, (local(&stand),))?;
        if edit.parent(first) == parent {
            edit.move_before(holder, parent, Some(first))?;
        }
        // Keys are in the frame of the parent, so what they move needs one of its own in each copy.
        let is_alone = things.len() == 1 && animated_properties(edit, first).is_empty();
        let inside = if is_alone { holder } else { edit.spawn(&name, Some(holder), (Transform::IDENTITY,))? };
        things.iter().try_for_each(|thing| reparent(edit, thing.entity, Some(inside)).map(drop))?;
        let copy = if is_alone { first } else { inside };
        let mut each = edit.cloned::<Transform>(copy).unwrap_or_default();
        let place = frame.as_ref().map_or(Transform::IDENTITY, local);
        // A scaled path has scaled the pattern, and need not scale the copies.
        let undone = local(&stand).scale / place.scale;
        (each.translation, each.scale) = (each.translation * undone, each.scale * undone);
        // What rounding has left of a zero would show in the Inspector.
        each.translation = each.translation.map(|metres| if metres.abs() < 1e-12 { 0.0 } else { metres });
        let source = prefab_for(edit, copy)?;
        edit.set_component(copy, Transform::NAME, &each.to_value())?;
        edit.set(copy, ArrayCopy::default())?;
        edit.set(holder, place)?;
        let source = edit.id(source).into();
        edit.set(holder, Array { source, each, filled_with: source, ..array }).map(|()| holder)
    })?;
    select(session, [made]);
    Ok(())
}
